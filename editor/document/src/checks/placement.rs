//! Entities that are inside walls, and portals that are on none.

use glam::{DVec3, Vec3};
use transom_core::Id;
use transom_geometry::Ray;
use transom_interop::map_keys;
use transom_level::Entity;

use crate::index::Indexes;

/// How far inside a brush a point must be to count as in it, in metres.
const DEPTH: f64 = 0.01;

/// Whether a portal has no surface right behind it. It works all the same, but is seldom meant to be there.
pub(crate) fn is_adrift(indexes: &Indexes, id: Id) -> bool {
    indexes.entity(id).is_some_and(|Entity { transform, .. }| {
        let (at, back) = (transform.position.as_vec3(), transform.orientation().as_quat() * Vec3::NEG_Z);
        !indexes.shapes.meets_other_than(id, &Ray { origin: at - back * 0.05, direction: back }, 0.1)
    })
}

/// Such an entity may serve what has no class here.
pub(crate) fn is_imported(indexes: &Indexes, id: Id) -> bool {
    indexes.entity(id).is_some_and(|entity| entity.properties.contains_key(map_keys::IMPORTED))
}

/// The solid brush that a point is in: the ways out through each of its faces.
fn exits(indexes: &Indexes, point: DVec3) -> Option<impl Iterator<Item = DVec3>> {
    let is_wall = |id: &Id| {
        indexes.object(*id).and_then(|object| object.brush()).is_some_and(|brush| brush.collides())
            && indexes.entity_of(*id).is_none()
    };
    let mut solids = indexes
        .shapes
        .surfaces
        .overlapping([point.as_vec3(); 2])
        .filter(is_wall)
        .filter_map(|id| indexes.shapes.solid(id));
    let solid = solids.find(|solid| solid.sides().all(|(_, plane)| plane.height_of(point) < -DEPTH))?;
    Some(
        solid.sides().map(move |(_, plane)| {
            plane.normal * (if plane.normal.y > 0.7 { 0.0 } else { 0.5 } - plane.height_of(point))
        }),
    )
}

/// For an entity in a wall, the shortest move out of it: into the open, if any leads there.
pub(crate) fn way_out(indexes: &Indexes, id: Id) -> Option<DVec3> {
    if indexes.tree.has_children(id) {
        return None;
    }
    let point = indexes.entity(id)?.transform.position;
    let cost = |by: &DVec3| by.length() + if exits(indexes, point + *by).is_some() { 1e6 } else { 0.0 };
    exits(indexes, point)?.min_by(|a, b| cost(a).total_cmp(&cost(b)))
}
