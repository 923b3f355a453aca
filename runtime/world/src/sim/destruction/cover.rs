//! Which parts of a flat patch have something solid before or behind them.

use glam::{DQuat, DVec3, Vec3};
use rapier3d::prelude::{Pose, Shape};
use transom_core::Bounds;
use transom_geometry::Polygon;

use crate::collision::Crop;
use crate::collision::shapes::triangles_near;

/// The triangles of each convex part of a shape that may reach into a box.
fn convex_parts(shape: &dyn Shape, pose: &Pose, near: Bounds, add: &mut dyn FnMut(&[[Vec3; 3]])) {
    if let Some(compound) = shape.as_compound() {
        let local = rapier3d::prelude::Aabb::new(near.min, near.max).transform_by(&pose.inverse());
        for (own, part) in compound.bvh().intersect_aabb(&local).map(|index| &compound.shapes()[index as usize]) {
            convex_parts(&**part, &(*pose * *own), near, add);
        }
    } else if shape.is_convex() {
        let mut triangles = Vec::new();
        triangles_near(shape, pose, near, &mut |corners| triangles.push(corners));
        add(&triangles);
    } else {
        triangles_near(shape, pose, near, &mut |corners| add(&[corners]));
    }
}

/// Around a patch and all that is within `depth` of it.
pub(super) fn surroundings(patch: &Polygon, depth: f32) -> Bounds {
    let across = patch.plane.normal.as_vec3() * depth;
    Bounds::of(patch.corners.iter().flat_map(|corner| [corner.as_vec3() - across, corner.as_vec3() + across]))
}

/// The outlines, on a patch's plane, of what lies within `depth` of it of a shape.
pub(super) fn shadows(patch: &Polygon, depth: f32, margin: f32, shape: &dyn Shape, pose: &Pose) -> Vec<Polygon> {
    let (center, frame) = (patch.center(), DQuat::from_rotation_arc(DVec3::Z, patch.plane.normal));
    let radius = patch.corners.iter().map(|corner| corner.distance(center)).fold(0.0, f64::max) as f32 + margin;
    let mut shadows = Vec::new();
    convex_parts(shape, pose, surroundings(patch, depth).grown(margin), &mut |triangles| {
        let local = |corner: Vec3| frame.inverse() * (corner.as_dvec3() - center);
        let crop = Crop::new(triangles.iter().map(|corners| corners.map(local)), Vec3::new(radius, radius, depth));
        let flat = crop.corners.iter().map(|corner| center + frame * corner.as_dvec3().with_z(0.0));
        shadows.push(Polygon::around(patch.plane, flat));
    });
    shadows.retain(|shadow| shadow.corners.len() >= 3);
    shadows
}
