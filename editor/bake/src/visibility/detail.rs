//! Structure that costs much and hides little, and so is treated as detail. Leaving out an occluder is always safe.

use foldhash::HashMap;
use glam::I64Vec3;
use transom_core::Id;

use super::flood::Flood;
use super::polygon;
use super::space::Space;
use super::structure::Divider;

/// A brush with no larger face, in square metres, hides little.
const SMALL_FACE: f64 = 4.0;
/// Rubble is so many small and slanted brushes in a cube of this side, in metres, and the 26 around it.
const RUBBLE_COUNT: usize = 24;
const RUBBLE_CUBE: f64 = 8.0;

pub type Dividers<'a> = Vec<(Id, &'a Divider)>;

fn is_small(brush: &Divider) -> bool {
    brush.largest_face <= SMALL_FACE
}

fn slanted_faces(brush: &Divider) -> usize {
    brush.faces().filter(|(plane, _)| plane.normal.abs().max_element() < 1.0 - 1e-9).count()
}

/// In id order, as they are given.
pub fn rubble(dividers: &Dividers) -> Vec<Id> {
    let cube_of = |brush: &Divider| (brush.extent[0] / RUBBLE_CUBE).floor().as_i64vec3();
    let pieces = dividers.iter().filter(|(_, brush)| !brush.is_hint() && is_small(brush) && slanted_faces(brush) >= 4);
    let (pieces, mut counts) = (Vec::from_iter(pieces), HashMap::<I64Vec3, usize>::default());
    for (_, brush) in &pieces {
        *counts.entry(cube_of(brush)).or_default() += 1;
    }
    let around = |cube: I64Vec3| {
        let cubes = (0..27).map(|index| cube + I64Vec3::new(index % 3, index / 3 % 3, index / 9) - 1);
        cubes.filter_map(|cube| counts.get(&cube)).sum::<usize>()
    };
    pieces.into_iter().filter(|(_, brush)| around(cube_of(brush)) >= RUBBLE_COUNT).map(|(id, _)| *id).collect()
}

/// Whether it borders on the space outside a sealed level.
pub fn seals(brush: &Divider, space: &Space, flood: &Flood) -> bool {
    let is_beyond = |point| space.cell_at(point).is_some_and(|cell| flood.outdoors[cell] && !flood.reached[cell]);
    brush.faces().any(|(plane, face)| {
        let center = polygon::center(&face);
        let points = face.iter().map(|corner| corner.lerp(center, 0.02)).chain([center]);
        points.map(|point| point + plane.normal * 0.01).any(is_beyond)
    })
}

/// The small and the slanted, or failing those the smaller half, the smallest first.
pub fn least_worth(mut brushes: Dividers) -> Vec<Id> {
    brushes.retain(|(_, brush)| !brush.is_hint());
    brushes.sort_by_key(|(_, brush)| brush.largest_face.to_bits());
    let is_costly = |brush: &Divider| is_small(brush) || slanted_faces(brush) > 0;
    if brushes.iter().any(|(_, brush)| is_costly(brush)) {
        brushes.retain(|(_, brush)| is_costly(brush));
    } else {
        brushes.truncate(brushes.len().div_ceil(2));
    }
    brushes.into_iter().map(|(id, _)| id).collect()
}
