//! Lets all who need a brush's solid share one.

use std::sync::{Arc, Mutex, MutexGuard, PoisonError, Weak};

use foldhash::HashMap;
use glam::DVec3;
use smallvec::SmallVec;
use xxhash_rust::xxh3::xxh3_128;

use crate::{Solid, SolidError};

/// Finds a solid by the points of its planes, for as long as someone else holds it. Clones are the same cache.
#[derive(Clone, Default)]
pub struct SolidCache(Arc<Mutex<HashMap<u128, Weak<Solid>>>>);

impl SolidCache {
    /// As [`Solid::new`].
    pub fn solve(&self, points: impl IntoIterator<Item = [DVec3; 3]>) -> Result<Arc<Solid>, SolidError> {
        let points = SmallVec::<[_; 8]>::from_iter(points);
        let key = xxh3_128(bytemuck::cast_slice(&points));
        if let Some(solid) = self.entries().get(&key).and_then(Weak::upgrade) {
            return Ok(solid);
        }
        // Solved with the lock released, since baking does this on every core.
        let solid = Arc::new(Solid::new(points)?);
        let mut entries = self.entries();
        if entries.len() == entries.capacity() {
            entries.retain(|_, solid| solid.strong_count() > 0);
            // So that the next sweep is as many insertions away as this one kept entries.
            let kept = entries.len();
            entries.reserve(kept);
        }
        entries.insert(key, Arc::downgrade(&solid));
        Ok(solid)
    }

    fn entries(&self) -> MutexGuard<'_, HashMap<u128, Weak<Solid>>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn tetrahedron(size: f64) -> [[DVec3; 3]; 4] {
        let [o, x, y, z] = [DVec3::ZERO, DVec3::X, DVec3::Y, DVec3::Z].map(|corner| corner * size);
        [[o, y, x], [o, x, z], [o, z, y], [x, y, z]]
    }

    #[test]
    fn the_same_planes_give_the_same_solid() {
        let cache = SolidCache::default();
        let [first, again, other] = [1.0, 1.0, 2.0].map(|size| cache.clone().solve(tetrahedron(size)).unwrap());
        assert!(Arc::ptr_eq(&first, &again));
        assert_eq!(*other, Solid::new(tetrahedron(2.0)).unwrap());
    }

    #[test]
    fn a_long_drag_leaves_nothing_behind() {
        let cache = SolidCache::default();
        let held = cache.solve(tetrahedron(0.5)).unwrap();
        for step in 1..1000 {
            cache.solve(tetrahedron(step.into())).unwrap();
        }
        assert!(cache.entries().len() < 16);
        assert!(Arc::ptr_eq(&held, &cache.solve(tetrahedron(0.5)).unwrap()));
    }
}
