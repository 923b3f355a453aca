//! Parry's queries, kept exact on shapes of any size.
//!
//! Its searches run in `f32`, and lose a centimetre's gap against corners that are hundreds of metres away. So a large
//! convex shape is first cropped, in `f64`, to the surroundings of what it is tested against.

pub mod shapes;

mod crop;
mod dispatcher;
mod hull;
mod inner_edges;

use glam::{Quat, Vec3};
use rapier3d::parry::query::{ContactManifold, PersistentQueryDispatcher, QueryDispatcher, ShapeCastOptions};
use rapier3d::prelude::{Pose, Shape};

pub(crate) use self::crop::Crop;
pub(crate) use self::dispatcher::Dispatcher;
pub(crate) use self::hull::{Hull, convex};

/// In metres. A convex shape or a triangle that is wider is cropped.
const LARGE: f32 = 32.0;

pub(crate) fn intersects(pose1: &Pose, shape1: &dyn Shape, pose2: &Pose, shape2: &dyn Shape) -> bool {
    Dispatcher.intersection_test(&pose1.inv_mul(pose2), shape1, shape2).is_ok_and(|test| test.intersecting)
}

/// How far through a straight move a shape first touches a still one, in whose axes the move is given.
pub(crate) fn time_of_impact(still: &dyn Shape, from: &Pose, by: Vec3, moving: &dyn Shape) -> Option<f32> {
    let options = ShapeCastOptions::with_max_time_of_impact(1.0);
    Some(Dispatcher.cast_shapes(from, by, still, moving, options).ok()??.time_of_impact)
}

/// For each part of one shape that another is in: the way out for the second, and how far that is.
pub(crate) fn overlaps(pose1: &Pose, shape1: &dyn Shape, pose2: &Pose, shape2: &dyn Shape) -> Vec<(Vec3, f32)> {
    let mut manifolds = Vec::<ContactManifold<(), ()>>::new();
    _ = Dispatcher.contact_manifolds(&pose1.inv_mul(pose2), shape1, shape2, 0.0, &mut manifolds, &mut None);
    let way_out = |manifold: &ContactManifold<(), ()>| {
        let part = manifold.subshape_pos1().map_or(Quat::IDENTITY, |part| part.rotation);
        Some((pose1.rotation * part * manifold.local_n1, -manifold.find_deepest_contact()?.dist))
    };
    manifolds.iter().filter_map(way_out).filter(|(_, depth)| *depth > 0.0).collect()
}

/// Part of the way from one pose to another, along the arc that a steady turn about one axis takes.
pub(crate) fn between(from: &Pose, to: &Pose, share: f32) -> Pose {
    if share >= 1.0 {
        return *to;
    }
    let (turn, chord) = (to.rotation * from.rotation.inverse(), to.translation - from.translation);
    let (axis, angle) = if turn.w < 0.0 { -turn } else { turn }.to_axis_angle();
    if angle < 1e-3 {
        return from.lerp(to, share);
    }
    let along = axis * axis.dot(chord);
    let across = Quat::from_axis_angle(axis, (share - 1.0) * angle / 2.0) * (chord - along);
    Pose::from_parts(
        from.translation + along * share + across * (share * angle / 2.0).sin() / (angle / 2.0).sin(),
        Quat::from_axis_angle(axis, share * angle) * from.rotation,
    )
}
