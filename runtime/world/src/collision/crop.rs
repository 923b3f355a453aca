//! What lies within a box of a convex shape.

use std::ops::Range;

use glam::{DVec3, Vec3};
use rapier3d::parry::shape::{PackedFeatureId, PolygonalFeature, SupportMap};
use transom_core::Bounds;
use transom_geometry::Plane;

/// Faces whose cosine to a contact's normal is within this of the best face's bear on the contact too.
const ALIKE: f32 = 0.002;

pub(crate) struct Crop {
    /// From the middle of the box. Empty if the shape is not in it.
    pub corners: Vec<Vec3>,
    /// What is left of each triangle: its index, its normal and its corners.
    faces: Vec<(u32, Vec3, Range<usize>)>,
}

impl Crop {
    /// From the triangles of a solid, or from a single one, and a box around the origin.
    pub fn new(triangles: impl Iterator<Item = [DVec3; 3]>, half: Vec3) -> Self {
        let sides = [0, 1, 2].map(|axis| {
            [1.0, -1.0].map(|sign| Plane { normal: DVec3::AXES[axis] * sign, distance: half[axis].into() })
        });
        let mut crop = Self { corners: Vec::with_capacity(32), faces: Vec::new() };
        let (mut inside, mut is_solid) = (Vec::from(Bounds { min: -half, max: half }.corners()), false);
        let (mut polygon, mut spare) = (Vec::with_capacity(9), Vec::with_capacity(9));
        for (index, corners @ [a, b, c]) in (0..).zip(triangles) {
            let normal = (b - a).cross(c - a);
            inside.retain(|corner| normal.dot(corner.as_dvec3() - a) <= 0.0);
            is_solid = index > 0;
            let [min, max] = [a.min(b).min(c), a.max(b).max(c)];
            if min.cmpgt(half.into()).any() || max.cmplt((-half).into()).any() {
                continue;
            }
            polygon.clear();
            polygon.extend(corners);
            let is_crossed = |side: &&Plane| side.height_of(min).max(side.height_of(max)) > 0.0;
            for side in sides.as_flattened().iter().filter(is_crossed) {
                side.clip(&polygon, &mut spare);
                std::mem::swap(&mut polygon, &mut spare);
            }
            if polygon.len() >= 3 {
                let start = crop.corners.len();
                crop.corners.extend(polygon.iter().map(|corner| corner.as_vec3()));
                crop.faces.push((index, normal.normalize_or_zero().as_vec3(), start..crop.corners.len()));
            }
        }
        if is_solid {
            crop.corners.append(&mut inside);
        }
        crop
    }

    /// Whether the whole box is inside the shape.
    pub fn is_buried(&self) -> bool {
        self.faces.is_empty() && !self.corners.is_empty()
    }

    /// A contact's normal, made exact if it is that of a face. Parry's is rough where two shapes barely touch.
    pub fn trued(&self, normal: Vec3) -> Vec3 {
        let best = self.faces.iter().map(|(_, own, _)| *own).max_by(|a, b| a.dot(normal).total_cmp(&b.dot(normal)));
        best.filter(|own| own.dot(normal) > 1.0 - ALIKE).unwrap_or(normal)
    }

    /// The side that faces a direction, in pieces of the four corners that parry can take.
    pub fn side_toward(&self, direction: Vec3) -> Vec<PolygonalFeature> {
        let best = self.faces.iter().map(|(_, normal, _)| normal.dot(direction)).fold(f32::MIN, f32::max);
        let mut pieces = Vec::new();
        for (index, _, range) in self.faces.iter().filter(|(_, normal, _)| normal.dot(direction) >= best - ALIKE) {
            let corners = &self.corners[range.clone()];
            for start in (1..corners.len() - 1).step_by(2) {
                let fan = [0, start, start + 1, (start + 2).min(corners.len() - 1)];
                let ids = fan.map(|corner| index * 16 + corner as u32);
                pieces.push(PolygonalFeature {
                    vertices: fan.map(|corner| corners[corner]),
                    vids: ids.map(PackedFeatureId::vertex),
                    eids: ids.map(PackedFeatureId::edge),
                    fid: PackedFeatureId::face(ids[1]),
                    num_vertices: (corners.len() - start + 1).min(4),
                });
            }
        }
        pieces
    }
}

impl SupportMap for Crop {
    fn local_support_point(&self, direction: Vec3) -> Vec3 {
        rapier3d::parry::utils::point_cloud_support_point(direction, &self.corners)
    }
}
