//! What physics and joints need to know of a shell.

use std::collections::BTreeMap;

use glam::{DVec3, IVec3};
use parry3d::query::PointQuery;
use parry3d::shape::Triangle;

use super::Shell;
use crate::{Plane, Polygon};

/// A dent that is shallower than this share of a shell's size is filled in for physics.
const SHALLOW: f64 = 0.02;
/// How often a shell is halved, at most, to find convex parts.
const MAX_HALVINGS: u32 = 5;
const MAX_TRIED_PLANES: usize = 256;
const MAX_HULL_POINTS: usize = 100;

impl Shell {
    pub fn extent(&self) -> [DVec3; 2] {
        crate::extent_of(self.points.iter().copied())
    }

    /// The centre of its mass.
    pub fn center(&self) -> DVec3 {
        let apex = self.points[0];
        let cones = self.facets.iter().map(|facet| self.triangle(facet).map(|corner| corner - apex));
        apex + cones.map(|[a, b, c]| (a + b + c) * a.dot(b.cross(c))).sum::<DVec3>() / (24.0 * self.volume())
    }

    /// From its surface.
    pub fn distance_to(&self, point: DVec3) -> f64 {
        let triangles = self.facets.iter().map(|facet| self.triangle(facet).map(|corner| (corner - point).as_vec3()));
        let distances =
            triangles.map(|[a, b, c]| Triangle::new(a, b, c).distance_to_local_point(glam::Vec3::ZERO, true));
        distances.fold(f32::INFINITY, f32::min).into()
    }

    /// Its flat sides: each whole if it is convex, and else as its triangles.
    pub fn faces(&self) -> Vec<Polygon> {
        let mut flats = BTreeMap::<_, Vec<Polygon>>::new();
        for triangle in self.facets.iter().filter_map(|facet| Polygon::triangle(self.triangle(facet))) {
            let plane = triangle.plane.normal.extend(triangle.plane.height_of(self.points[0]));
            flats.entry((plane * 997.0).round().as_i64vec4().to_array()).or_default().push(triangle);
        }
        let merged = |triangles: Vec<Polygon>| {
            let whole = Polygon::around(
                triangles[0].plane,
                triangles.iter().flat_map(|triangle| triangle.corners.iter().copied()),
            );
            let is_convex = (triangles.iter().map(Polygon::area).sum::<f64>() / whole.area() - 1.0).abs() < 1e-4;
            if is_convex { vec![whole] } else { triangles }
        };
        flats.into_values().flat_map(merged).collect()
    }

    /// All its points, or of many, those that lie furthest out in some direction.
    pub fn outermost(&self) -> Vec<DVec3> {
        if self.points.len() <= MAX_HULL_POINTS {
            return self.points.clone();
        }
        let steps = (0..125).map(|index| IVec3::new(index % 5, index / 5 % 5, index / 25) - 2);
        let directions = steps.filter(|step| step.abs().max_element() == 2).map(|step| step.as_dvec3());
        let furthest = |along: DVec3| {
            let heights = self.points.iter().map(|point| point.dot(along)).enumerate();
            heights.fold((0, f64::MIN), |best, next| if next.1 > best.1 { next } else { best }).0
        };
        let found = std::collections::BTreeSet::from_iter(directions.map(furthest));
        found.into_iter().map(|index| self.points[index]).collect()
    }

    /// The plane of the facet that the rest of it reaches furthest beyond, if that is over a share of its size.
    fn deepest_dent(&self, outermost: &[DVec3], share: f64) -> Option<Plane> {
        let [min, max] = self.extent();
        let size = min.distance(max);
        // A sliver's plane is mostly rounding error.
        let is_broad = |[a, b, c]: &[DVec3; 3]| (b - a).cross(c - a).length() > size * size * 1e-5;
        let tried = self.facets.iter().step_by(self.facets.len().div_ceil(MAX_TRIED_PLANES).max(1));
        let planes = tried.map(|facet| self.triangle(facet)).filter(is_broad).filter_map(Plane::through);
        let depths =
            planes.map(|plane| (outermost.iter().map(|point| plane.height_of(*point)).fold(0.0, f64::max), plane));
        depths.filter(|(depth, _)| *depth > size * share).max_by(|a, b| a.0.total_cmp(&b.0)).map(|(_, plane)| plane)
    }

    pub fn is_convex(&self) -> bool {
        self.deepest_dent(&self.outermost(), 1e-3).is_none()
    }

    /// The corners of convex solids that together are much like it. It is cut along its dents to find them.
    pub fn hulls(&self) -> Vec<Vec<DVec3>> {
        self.hulls_within(MAX_HALVINGS)
    }

    fn hulls_within(&self, halvings: u32) -> Vec<Vec<DVec3>> {
        let outermost = self.outermost();
        match (halvings > 0).then(|| self.cut(&self.deepest_dent(&outermost, SHALLOW)?)).flatten() {
            Some(pieces) => pieces.iter().flat_map(|piece| piece.hulls_within(halvings - 1)).collect(),
            None => vec![outermost],
        }
    }
}
