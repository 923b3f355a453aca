//! Where an array's copies go.

use glam::{DQuat, DVec3};
use transom_core::Id;

use crate::Motion;
use crate::array::{Array, Layout, RISE, TURNS};
use crate::parameters::TURN;
use crate::spline::Spline;

/// The upright turn that takes -Z toward a direction.
pub(super) fn heading(ahead: DVec3) -> DQuat {
    DQuat::from_rotation_y(yaw_of(ahead))
}

fn yaw_of(ahead: DVec3) -> f64 {
    if ahead.with_y(0.0).length() < 1e-9 { 0.0 } else { (-ahead.x).atan2(-ahead.z) }
}

/// The id that an object has in one of an array's copies.
pub(crate) fn copy_id(array: Id, copy: usize, object: Id) -> Id {
    Id(object.0 ^ xxhash_rust::xxh3::xxh3_64_with_seed(&array.0.to_le_bytes(), copy as u64 + 1))
}

/// What takes the source to each copy. One that lacks its spline has none.
pub(crate) fn placements(array: &Array, spline: Option<&Spline>) -> Vec<[Motion; 2]> {
    let (values, count) = (array.layout.schema().resolve(&array.properties), array.count() as f64);
    let copies = (1..array.count()).map(|copy| copy as f64);
    let turn_about = |pivot, axis: DVec3, degrees| Motion::Turn { pivot, axis: axis.normalize(), degrees };
    match (array.layout, spline.map(Spline::curve)) {
        (Layout::Line, _) => {
            copies.map(|copy| [Motion::Move(DVec3::ZERO), Motion::Move(array.offset * copy)]).collect()
        }
        (Layout::Circle, _) => {
            let (turn, rise) = (f64::from(values.get(TURN)), f64::from(values.get(RISE)));
            // After whole turns on the level, the last copy would stand in the source.
            let step = turn / if turn % 360.0 == 0.0 && rise == 0.0 { count } else { count - 1.0 };
            let place = |copy: f64| {
                let lift = Motion::Move(array.axis.normalize() * rise * copy);
                [turn_about(array.origin + array.offset, array.axis, step * copy), lift]
            };
            copies.map(place).collect()
        }
        (Layout::Spline, Some(curve)) => {
            let (start, length) = (curve.distance_nearest(array.origin), curve.length());
            let reach = if start > length / 2.0 { -start } else { length - start };
            let (step, (from, facing)) =
                (if curve.is_loop { length / count } else { reach / (count - 1.0) }, curve.at(start));
            let place = |copy: f64| {
                let (to, ahead) = curve.at(start + step * copy);
                let turn = if values.get(TURNS) { yaw_of(ahead) - yaw_of(facing) } else { 0.0 };
                [turn_about(from, DVec3::Y, turn.to_degrees()), Motion::Move(to - from)]
            };
            copies.map(place).collect()
        }
        (Layout::Spline, None) => Vec::new(),
    }
}
