//! Mirroring, aligning, distributing, and dropping to the floor.

use glam::{DQuat, DVec3, Vec3};
use transom_core::Id;
use transom_geometry::Ray;
use transom_level::Motion;

use super::objects;
use crate::document::{Document, Transaction};
use crate::error::EditError;
use crate::query;

/// Which part of each object is lined up.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Side {
    Least,
    Middle,
    Greatest,
}

impl Side {
    fn of(self, [min, max]: [DVec3; 2]) -> DVec3 {
        [min, min.midpoint(max), max][self as usize]
    }
}

pub fn mirror_selected(tx: &mut Transaction, axis: usize) -> Result<(), EditError> {
    let pivot = query::pivot(tx).ok_or(EditError::NothingToMirror)?;
    let factors = DVec3::ONE - DVec3::AXES[axis] * 2.0;
    objects::move_selected(tx, "Mirror", Motion::Scale { pivot, frame: DQuat::IDENTITY, factors })
}

fn selected_extents(document: &Document) -> Vec<(Id, [DVec3; 2])> {
    let roots = query::selection_roots(document).into_iter();
    roots.filter_map(|id| Some((id, document.shapes().extent_of(document.tree().families([id]))?))).collect()
}

fn shift_along(tx: &mut Transaction, label: &str, axis: usize, distances: Vec<(Id, f64)>) -> Result<(), EditError> {
    tx.name_step(label);
    distances.into_iter().try_for_each(|(id, by)| objects::apply_motion(tx, [id], Motion::Move(DVec3::AXES[axis] * by)))
}

/// Lines the objects up with that side of the whole selection.
pub fn align_selected(tx: &mut Transaction, axis: usize, side: Side) -> Result<(), EditError> {
    let extents = selected_extents(tx);
    let (Some(whole), [_, _, ..]) = (tx.shapes().extent_of(tx.affected()), &extents[..]) else {
        return Err(EditError::TooFewToAlign);
    };
    let target = side.of(whole)[axis];
    shift_along(
        tx,
        "Align",
        axis,
        extents.into_iter().map(|(id, extent)| (id, target - side.of(extent)[axis])).collect(),
    )
}

/// Makes the gaps equal. The first and the last stay where they are.
pub fn distribute_selected(tx: &mut Transaction, axis: usize) -> Result<(), EditError> {
    let mut spans: Vec<_> =
        selected_extents(tx).into_iter().map(|(id, extent)| (id, extent[0][axis], extent[1][axis])).collect();
    spans.sort_by(|a, b| (a.1 + a.2).total_cmp(&(b.1 + b.2)));
    let [(_, mut at, _), _, .., (_, _, end)] = spans[..] else {
        return Err(EditError::TooFewToDistribute);
    };
    let gap = (end - at - spans.iter().map(|(_, min, max)| max - min).sum::<f64>()) / (spans.len() - 1) as f64;
    let distances = spans.into_iter().map(|(id, min, max)| {
        let by = at - min;
        at += max - min + gap;
        (id, by)
    });
    shift_along(tx, "Distribute", axis, distances.collect())
}

/// Each object goes straight down, or up if it is sunk, to rest on the highest thing under its footprint.
pub fn drop_selected(tx: &mut Transaction) -> Result<(), EditError> {
    let fall = |(id, [min, max]): (Id, [DVec3; 2])| {
        // Just inside the corners, so that a wall beside it is not taken for the floor.
        let shares = [0.01, 0.25, 0.5, 0.75, 0.99];
        let origins = shares.into_iter().flat_map(|x| shares.map(|z| min + (max - min) * DVec3::new(x, 0.5, z)));
        let floors = origins.filter_map(|origin| {
            let ray = Ray { origin: origin.as_vec3() + Vec3::Y * 0.01, direction: Vec3::NEG_Y };
            let hit = query::cast(tx, &ray, 0.0, |other| !tx.is_affected(other))?;
            Some(tx.shapes().onto_surface(&hit, origin, 1).y)
        });
        Some((id, floors.reduce(f64::max)? - min.y))
    };
    let falls: Vec<_> = selected_extents(tx).into_iter().filter_map(fall).collect();
    if falls.is_empty() {
        return Err(EditError::NoFloor);
    }
    shift_along(tx, "Drop to floor", 1, falls)
}
