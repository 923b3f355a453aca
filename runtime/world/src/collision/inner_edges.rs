//! Each triangle of a mesh is collided with alone, so an edge within a floor would trip what slides over it.
//!
//! Parry's own cure needs a welded mesh that is wound one way, and makes a sheet's rim hold nothing up. This one looks
//! only at the surface around each contact.

use glam::Vec3;
use rapier3d::parry::query::PointQuery;
use rapier3d::prelude::{Pose, Shape, Triangle};
use transom_core::Bounds;

use super::shapes::triangles_near;

/// In metres. A triangle that is this near to a contact is part of the surface there.
const NEAR: f32 = 0.01;
/// The sine of the angle by which a surface must rise against a contact's normal to belie it.
const RISE: f32 = 0.02;

/// Whether a contact's normal points into the mesh's own surface. All is in the mesh's axes.
pub(super) fn is_on_inner_edge(mesh: &dyn Shape, point: Vec3, normal: Vec3, body: Vec3) -> bool {
    let (mut flush, mut rising) = (Vec::new(), Vec::new());
    triangles_near(mesh, &Pose::IDENTITY, Bounds::around(point, NEAR), &mut |corners| {
        let triangle = Triangle::from(corners.map(|corner| corner - point));
        let Some(own) = triangle.normal() else { return };
        let foot = triangle.project_local_point(Vec3::ZERO, true).point;
        let rises = |corner: &Vec3| (corner - foot).dot(normal) > (RISE * corner.distance(foot)).max(NEAR / 10.0);
        if foot.length() > NEAR {
            return;
        }
        if own.cross(normal).length() < RISE {
            flush.push(triangle);
        } else if triangle.vertices().iter().any(rises) {
            rising.push((foot, own * own.dot(body - point).signum()));
        }
    });
    // A floor is real beside a wall, but not a wall that is buried under a floor.
    rising.iter().any(|(foot, outward)| {
        flush.iter().flat_map(|triangle| triangle.vertices()).all(|corner| (corner - foot).dot(*outward) < NEAR)
    })
}
