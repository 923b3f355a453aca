//! Finding room for a player who starts or arrives somewhere.

use glam::{Quat, Vec3};
use rapier3d::prelude::{FeatureId, QueryPipeline, Ray};

use super::SKIN;

/// In metres: between the places that are tried, and how far they go up and in any other direction.
const NOTCH: f32 = 1.0 / 16.0;
const LIFT: f32 = 16.0;
const ASIDE: f32 = 2.0;

/// How far it is to the first wall, floor or roof that is met from open space.
fn room(queries: &QueryPipeline, from: Vec3, direction: Vec3) -> f32 {
    let ray = Ray::new(from, direction);
    let hits = queries.intersect_ray(ray, LIFT, true).filter(|(_, collider, hit)| {
        // From under a mesh or a terrain, the way up is the way out.
        let is_sheet = collider.shape().as_heightfield().is_some()
            || collider.shape().as_trimesh().is_some() && hit.feature == FeatureId::Face(1);
        let is_loose = collider.parent().is_some_and(|body| queries.bodies[body].is_dynamic());
        let is_from_open = || queries.intersect_point(ray.point_at(hit.time_of_impact - SKIN)).next().is_none();
        !(is_loose || is_sheet && direction == Vec3::Y) && hit.time_of_impact > 0.0 && is_from_open()
    });
    hits.map(|(.., hit)| hit.time_of_impact).fold(LIFT, f32::min)
}

/// Places for the feet, best first. They lead up out of what a place is sunk into, but through no wall or roof.
pub(super) fn places_near(queries: &QueryPipeline, feet: Vec3) -> impl Iterator<Item = Vec3> {
    let feet = feet + Vec3::Y * SKIN;
    let headroom = room(queries, feet, Vec3::Y);
    let mut ways = vec![(Vec3::Y, headroom)];
    let is_firm = |collider: &rapier3d::prelude::Collider| {
        collider.parent().is_none_or(|body| !queries.bodies[body].is_dynamic())
    };
    if !queries.intersect_point(feet).any(|(_, collider)| is_firm(collider)) {
        let level = (0..8).map(|eighth| Quat::from_rotation_y(eighth as f32 * std::f32::consts::FRAC_PI_4) * Vec3::X);
        let others = level.chain((headroom < ASIDE).then_some(Vec3::NEG_Y));
        ways.extend(others.map(|direction| (direction, room(queries, feet, direction).min(ASIDE))));
    }
    let mut places = Vec::new();
    for (direction, reach) in ways {
        let distances = (1..).map(|notch| notch as f32 * NOTCH).take_while(|distance| *distance < reach);
        let cost = if direction == Vec3::Y { 1.0 } else { 2.0 };
        places.extend(distances.map(|distance| (distance * cost, feet + direction * distance)));
    }
    places.sort_by(|a, b| a.0.total_cmp(&b.0));
    std::iter::once(feet).chain(places.into_iter().map(|(_, place)| place))
}
