//! Giving up on a PVS that takes too much work, and saying what would help.
//!
//! Work is counted and never timed, so that a level has the same PVS on every machine.

use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;

use transom_core::Id;

use super::flood::Flood;
use super::polygon;
use super::space::Space;
use super::structure::{Divider, Structure};

/// A brush with no larger face, in square metres, hides little.
const SMALL_FACE: f64 = 4.0;

/// Shared by the threads of one stage. What is reused from an earlier run is charged as if it were done again.
pub struct Budget {
    limit: usize,
    spent: AtomicUsize,
}

impl Budget {
    pub fn new(limit: usize) -> Self {
        Self { limit, spent: AtomicUsize::new(0) }
    }

    /// None once it has run out.
    #[must_use]
    pub fn spend(&self, work: usize) -> Option<()> {
        (self.spent.fetch_add(work, Relaxed) + work <= self.limit).then_some(())
    }
}

/// The structural brushes that cost much and hide little: the small and the slanted, or failing those the smaller half.
/// If space was divided, none of them seals the level.
pub fn best_as_detail(structure: &Structure, divided: Option<(&Space, &Flood)>) -> Vec<Id> {
    let is_sealing = |brush: &Divider| {
        divided.is_some_and(|(space, flood)| {
            let is_beyond =
                |point| space.cell_at(point).is_some_and(|cell| flood.outdoors[cell] && !flood.reached[cell]);
            brush.faces().any(|(plane, face)| {
                let center = polygon::center(face);
                let points = face.iter().map(|corner| corner.lerp(center, 0.02)).chain([center]);
                points.map(|point| point + plane.normal * 0.01).any(is_beyond)
            })
        })
    };
    let mut brushes =
        Vec::from_iter(structure.dividers.iter().filter(|(_, brush)| !brush.is_hint() && !is_sealing(brush)));
    brushes.sort_by_cached_key(|(_, brush)| brush.largest_face().to_bits());
    let is_costly = |brush: &Divider| {
        brush.largest_face() <= SMALL_FACE
            || brush.faces().any(|(plane, _)| plane.normal.abs().max_element() < 1.0 - 1e-9)
    };
    if brushes.iter().any(|(_, brush)| is_costly(brush)) {
        brushes.retain(|(_, brush)| is_costly(brush));
    } else {
        brushes.truncate(brushes.len().div_ceil(2));
    }
    brushes.into_iter().map(|(id, _)| *id).collect()
}
