use std::hash::Hash;
use std::sync::OnceLock;
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;

use foldhash::HashMap;
use glam::Vec3;
use parry3d::bounding_volume::Aabb;
use parry3d::partitioning::{Bvh, BvhBuildStrategy};

use crate::Ray;

/// Fewer boxes are never worth a new tree.
const FEWEST_REBUILT: usize = 256;

/// Boxes by key, in a tree that is edited in logarithmic time. Queries come in no particular order.
///
/// Building a tree is much quicker than filling one box by box, so it waits for the first query, and is given up when
/// many boxes are set with no query between them.
pub struct SpatialIndex<K> {
    tree: OnceLock<Bvh>,
    slots: HashMap<K, u32>,
    entries: Vec<(K, [Vec3; 2])>,
    free: Vec<u32>,
    sets_since_query: AtomicUsize,
}

impl<K> Default for SpatialIndex<K> {
    fn default() -> Self {
        let (tree, slots, entries, free, sets_since_query) = Default::default();
        Self { tree, slots, entries, free, sets_since_query }
    }
}

impl<K: Clone> Clone for SpatialIndex<K> {
    fn clone(&self) -> Self {
        let (tree, slots, entries) = (self.tree.clone(), self.slots.clone(), self.entries.clone());
        Self { tree, slots, entries, free: self.free.clone(), sets_since_query: AtomicUsize::new(0) }
    }
}

impl<K: Copy + Eq + Hash> SpatialIndex<K> {
    /// Adds, moves or, given None, removes a box.
    pub fn set(&mut self, key: K, bounds: Option<[Vec3; 2]>) {
        let old = self.slots.remove(&key);
        if old.is_none() && bounds.is_none() {
            return;
        }
        *self.sets_since_query.get_mut() += 1;
        if *self.sets_since_query.get_mut() > FEWEST_REBUILT.max(self.slots.len() / 8) {
            self.tree.take();
        }
        if let Some(slot) = old {
            self.tree.get_mut().into_iter().for_each(|tree| tree.remove(slot));
            self.free.push(slot);
        }
        let Some(bounds @ [min, max]) = bounds else { return };
        let slot = self.free.pop().unwrap_or_else(|| {
            self.entries.push((key, bounds));
            self.entries.len() as u32 - 1
        });
        self.entries[slot as usize] = (key, bounds);
        self.slots.insert(key, slot);
        self.tree.get_mut().into_iter().for_each(|tree| tree.insert(Aabb::new(min, max), slot));
    }

    fn tree(&self) -> &Bvh {
        // Only read on most calls, which may come from many threads.
        if self.sets_since_query.load(Relaxed) > 0 {
            self.sets_since_query.store(0, Relaxed);
        }
        self.tree.get_or_init(|| {
            let mut is_free = vec![false; self.entries.len()];
            self.free.iter().for_each(|slot| is_free[*slot as usize] = true);
            let leaves = self.entries.iter().enumerate().filter(|(slot, _)| !is_free[*slot]);
            let leaves = leaves.map(|(slot, (_, [min, max]))| (slot, Aabb::new(*min, *max)));
            if self.slots.len() >= FEWEST_REBUILT {
                return Bvh::from_iter(BvhBuildStrategy::Binned, leaves);
            }
            let mut tree = Bvh::new();
            leaves.for_each(|(slot, aabb)| tree.insert(aabb, slot as u32));
            tree
        })
    }

    /// Builds the tree now, so that no query has to.
    pub fn prepare(&self) {
        self.tree();
    }

    pub fn count(&self) -> usize {
        self.slots.len()
    }

    pub fn get(&self, key: K) -> Option<[Vec3; 2]> {
        Some(self.entries[*self.slots.get(&key)? as usize].1)
    }

    /// A box around everything; it may be loose after removals.
    pub fn extent(&self) -> Option<[Vec3; 2]> {
        (!self.slots.is_empty()).then(|| self.tree().root_aabb()).map(|aabb| [aabb.mins, aabb.maxs])
    }

    /// The keys whose boxes pass a test that every box around them would pass too.
    pub fn matching(&self, test: impl Fn([Vec3; 2]) -> bool) -> impl Iterator<Item = K> {
        self.tree().leaves(move |node| test([node.mins(), node.maxs()])).map(|slot| self.entries[slot as usize].0)
    }

    pub fn overlapping(&self, [low, high]: [Vec3; 2]) -> impl Iterator<Item = K> {
        self.matching(move |[min, max]| min.cmple(high).all() && max.cmpge(low).all())
    }

    /// The keys whose boxes a ray enters within `reach`, found one by one for a search that ends at any hit.
    pub fn crossed(&self, ray: &Ray, reach: f32) -> impl Iterator<Item = K> {
        self.crossed_slots(parry3d::query::Ray::new(ray.origin, ray.direction), reach)
            .map(|slot| self.entries[slot as usize].0)
    }

    fn crossed_slots(&self, ray: parry3d::query::Ray, reach: f32) -> impl Iterator<Item = u32> {
        self.tree().leaves(move |node| node.cast_ray(&ray, reach) < f32::MAX)
    }

    /// The keys whose boxes a ray enters within `reach`, nearest first, each with that distance.
    pub fn along(&self, ray: &Ray, reach: f32) -> Vec<(f32, K)>
    where
        K: Ord,
    {
        let ray = parry3d::query::Ray::new(ray.origin, ray.direction);
        let entry =
            |slot: u32| Some((self.tree().leaf_node(slot)?.cast_ray(&ray, reach), self.entries[slot as usize].0));
        let mut entered = Vec::from_iter(self.crossed_slots(ray, reach).filter_map(entry));
        entered.sort_by(|a, b| a.0.total_cmp(&b.0).then(a.1.cmp(&b.1)));
        entered
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn queries_are_right_whether_the_tree_was_edited_or_built_anew() {
        let (mut random, mut index, mut boxes) = (fastrand::Rng::with_seed(1), SpatialIndex::default(), [None; 900]);
        for sets in [2, 2000, 1, 30, 700, 3, 300, 40] {
            for _ in 0..sets {
                let (key, corner) = (random.usize(..boxes.len()), Vec3::new(random.f32(), 0.0, random.f32()) * 20.0);
                boxes[key] = (random.u8(..4) > 0).then_some([corner, corner + 1.0]);
                index.set(key, boxes[key]);
            }
            let mut found = Vec::from_iter(index.overlapping([Vec3::ZERO, Vec3::new(9.0, 1.0, 30.0)]));
            found.sort_unstable();
            assert_eq!(found, Vec::from_iter((0..900).filter(|key| boxes[*key].is_some_and(|[min, _]| min.x <= 9.0))));
            assert!((0..900).all(|key| index.get(key) == boxes[key]));
        }
    }
}
