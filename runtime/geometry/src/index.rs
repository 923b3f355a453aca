use std::hash::Hash;

use foldhash::HashMap;
use glam::Vec3;
use parry3d::bounding_volume::Aabb;
use parry3d::partitioning::Bvh;

use crate::Ray;

/// Boxes by key, in a tree that is edited in logarithmic time. Queries come in no particular order.
#[derive(Clone)]
pub struct SpatialIndex<K> {
    tree: Bvh,
    slots: HashMap<K, u32>,
    keys: Vec<K>,
    free: Vec<u32>,
}

impl<K> Default for SpatialIndex<K> {
    fn default() -> Self {
        Self { tree: Bvh::new(), slots: HashMap::default(), keys: Vec::new(), free: Vec::new() }
    }
}

impl<K: Copy + Eq + Hash> SpatialIndex<K> {
    /// Adds, moves or, given None, removes a box.
    pub fn set(&mut self, key: K, bounds: Option<[Vec3; 2]>) {
        if let Some(slot) = self.slots.remove(&key) {
            self.tree.remove(slot);
            self.free.push(slot);
        }
        let Some([min, max]) = bounds else { return };
        let slot = self.free.pop().unwrap_or_else(|| {
            self.keys.push(key);
            self.keys.len() as u32 - 1
        });
        self.keys[slot as usize] = key;
        self.slots.insert(key, slot);
        self.tree.insert(Aabb::new(min, max), slot);
    }

    pub fn count(&self) -> usize {
        self.slots.len()
    }

    pub fn get(&self, key: K) -> Option<[Vec3; 2]> {
        self.tree.leaf_node(*self.slots.get(&key)?).map(|leaf| [leaf.mins(), leaf.maxs()])
    }

    /// A box around everything; it may be loose after removals.
    pub fn extent(&self) -> Option<[Vec3; 2]> {
        (!self.slots.is_empty()).then(|| self.tree.root_aabb()).map(|aabb| [aabb.mins, aabb.maxs])
    }

    /// The keys whose boxes pass a test that every box around them would pass too.
    pub fn matching(&self, test: impl Fn([Vec3; 2]) -> bool) -> impl Iterator<Item = K> {
        self.tree.leaves(move |node| test([node.mins(), node.maxs()])).map(|slot| self.keys[slot as usize])
    }

    pub fn overlapping(&self, [low, high]: [Vec3; 2]) -> impl Iterator<Item = K> {
        self.matching(move |[min, max]| min.cmple(high).all() && max.cmpge(low).all())
    }

    /// The keys whose boxes a ray enters within `reach`, found one by one for a search that ends at any hit.
    pub fn crossed(&self, ray: &Ray, reach: f32) -> impl Iterator<Item = K> {
        self.crossed_slots(parry3d::query::Ray::new(ray.origin, ray.direction), reach)
            .map(|slot| self.keys[slot as usize])
    }

    fn crossed_slots(&self, ray: parry3d::query::Ray, reach: f32) -> impl Iterator<Item = u32> {
        self.tree.leaves(move |node| node.cast_ray(&ray, reach) < f32::MAX)
    }

    /// The keys whose boxes a ray enters within `reach`, nearest first, each with that distance.
    pub fn along(&self, ray: &Ray, reach: f32) -> Vec<(f32, K)>
    where
        K: Ord,
    {
        let ray = parry3d::query::Ray::new(ray.origin, ray.direction);
        let entry = |slot: u32| Some((self.tree.leaf_node(slot)?.cast_ray(&ray, reach), self.keys[slot as usize]));
        let mut entered = Vec::from_iter(self.crossed_slots(ray, reach).filter_map(entry));
        entered.sort_by(|a, b| a.0.total_cmp(&b.0).then(a.1.cmp(&b.1)));
        entered
    }
}
