//! Lets all who need a brush's solid share one.

use std::hash::{BuildHasher, Hasher};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError, Weak};

use foldhash::HashMap;
use foldhash::quality::FixedState;
use glam::DVec3;

use crate::solid::planes_through;
use crate::{Solid, SolidError};

/// Finds a solid by its planes for as long as someone else holds it. Clones are the same cache.
#[derive(Clone, Default)]
pub struct SolidCache(Arc<Mutex<HashMap<u64, Weak<Solid>>>>);

impl SolidCache {
    /// As [`Solid::new`].
    pub fn solve(&self, points: impl IntoIterator<Item = [DVec3; 3]>) -> Result<Arc<Solid>, SolidError> {
        let planes = planes_through(points)?;
        let mut hasher = FixedState::default().build_hasher();
        for number in planes.iter().flat_map(|plane| plane.normal.extend(plane.distance).to_array()) {
            hasher.write_u64(number.to_bits());
        }
        let key = hasher.finish();
        let known = self.entries().get(&key).and_then(Weak::upgrade);
        if let Some(solid) = known.filter(|solid| solid.planes == planes) {
            return Ok(solid);
        }
        // Solved with the lock released, since baking does this on every core.
        let solid = Arc::new(Solid::behind(planes)?);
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

    fn entries(&self) -> MutexGuard<'_, HashMap<u64, Weak<Solid>>> {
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
