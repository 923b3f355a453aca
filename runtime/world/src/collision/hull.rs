//! Convex shapes that are too large, or too gently creased, for parry's own polyhedron.

use glam::{DVec3, Vec3};
use rapier3d::parry::bounding_volume::{Aabb, BoundingSphere};
use rapier3d::parry::query::{PointProjection, PointQuery, Ray, RayCast, RayIntersection};
use rapier3d::parry::shape::{ConvexPolyhedron, FeatureId, PolygonalFeature, PolygonalFeatureMap, SupportMap};
use rapier3d::prelude::{MassProperties, Shape, ShapeType, SharedShape, Triangle, TypedShape};
use serde::{Deserialize, Serialize};
use transom_geometry::{Plane, hull_mesh};

use super::LARGE;

/// In metres: the thickness that a flat cloud is given, and how far from flat a face may be.
const FLATNESS: f32 = 0.001;

/// The convex hull of some points.
pub(crate) fn convex(cloud: &[Vec3]) -> Option<SharedShape> {
    let thickened = |point: &Vec3| [Vec3::ZERO, Vec3::X, Vec3::Y, Vec3::Z].map(|axis| *point - axis * FLATNESS);
    let (points, triangles) =
        hull_mesh(cloud).or_else(|| hull_mesh(&Vec::from_iter(cloud.iter().flat_map(thickened))))?;
    let aabb = Aabb::from_points(points.iter().copied());
    if aabb.extents().max_element() <= LARGE
        && let Some(plain) = ConvexPolyhedron::from_convex_mesh(points.clone(), &triangles).filter(has_flat_faces)
    {
        return Some(SharedShape::new(plain));
    }
    let plane = |corners: &[u32; 3]| {
        let [a, b, c] = corners.map(|corner| points[corner as usize].as_dvec3());
        Plane::at(a, (b - a).cross(c - a).normalize_or_zero())
    };
    Some(SharedShape::new(Hull { planes: triangles.iter().map(plane).collect(), points, triangles, aabb }))
}

/// Parry makes one face of triangles that are within 1.5° of each other.
fn has_flat_faces(plain: &ConvexPolyhedron) -> bool {
    plain.faces().len() >= 4
        && plain.faces().iter().all(|face| {
            let corners = &plain.vertices_adj_to_face()[face.first_vertex_or_edge as usize..]
                [..face.num_vertices_or_edges as usize];
            let height = |corner: &u32| face.normal.dot(plain.points()[*corner as usize]);
            corners.iter().all(|corner| (height(corner) - height(&corners[0])).abs() < FLATNESS)
        })
}

#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct Hull {
    pub points: Vec<Vec3>,
    pub triangles: Vec<[u32; 3]>,
    /// Of each triangle.
    planes: Vec<Plane>,
    aabb: Aabb,
}

impl Hull {
    pub fn faces(&self) -> impl Iterator<Item = [Vec3; 3]> {
        self.triangles.iter().map(|corners| corners.map(|corner| self.points[corner as usize]))
    }

    /// The edges between its sides, without those within one.
    pub fn creases(&self) -> impl Iterator<Item = [Vec3; 2]> {
        let sides = |[a, b, c]: [u32; 3]| [[a, b], [b, c], [c, a]];
        let edges = self.triangles.iter().zip(&self.planes);
        let edges = edges.flat_map(|(corners, plane)| sides(*corners).map(|edge| (edge, plane.normal)));
        let normals = std::collections::BTreeMap::from_iter(edges);
        let is_crease = |[from, to]: [u32; 2]| from < to && normals[&[from, to]].distance(normals[&[to, from]]) > 1e-4;
        let creases = Vec::from_iter(normals.keys().copied().filter(|edge| is_crease(*edge)));
        creases.into_iter().map(|ends| ends.map(|end| self.points[end as usize]))
    }

    /// The plane for which a measure is greatest, with its index.
    fn best_plane(&self, measure: impl Fn(&Plane) -> f64) -> (usize, &Plane) {
        let best = self.planes.iter().enumerate().max_by(|a, b| measure(a.1).total_cmp(&measure(b.1)));
        best.unwrap_or((0, &self.planes[0]))
    }
}

fn nearest_on_triangle([a, b, c]: [DVec3; 3], plane: &Plane, point: DVec3) -> DVec3 {
    let edges = [[a, b], [b, c], [c, a]];
    if edges.iter().all(|[from, to]| (to - from).cross(point - from).dot(plane.normal) >= 0.0) {
        return point - plane.normal * plane.height_of(point);
    }
    let on_edge = |[from, to]: [DVec3; 2]| {
        from.lerp(to, ((point - from).dot(to - from) / from.distance_squared(to)).clamp(0.0, 1.0))
    };
    edges.map(on_edge).into_iter().min_by(|a, b| a.distance(point).total_cmp(&b.distance(point))).unwrap_or(a)
}

impl PointQuery for Hull {
    fn project_local_point(&self, point: Vec3, solid: bool) -> PointProjection {
        let exact = point.as_dvec3();
        let (_, plane) = self.best_plane(|plane| plane.height_of(exact));
        if plane.height_of(exact) <= 0.0 {
            let depth = if solid { 0.0 } else { plane.height_of(exact) };
            return PointProjection::new(true, (exact - plane.normal * depth).as_vec3());
        }
        let facing = self.faces().zip(&self.planes).filter(|(_, plane)| plane.height_of(exact) > 0.0);
        let nearest = facing
            .map(|(corners, plane)| nearest_on_triangle(corners.map(|corner| corner.as_dvec3()), plane, exact))
            .min_by(|a, b| a.distance(exact).total_cmp(&b.distance(exact)));
        PointProjection::new(false, nearest.map_or(point, |nearest| nearest.as_vec3()))
    }

    fn project_local_point_and_get_feature(&self, point: Vec3) -> (PointProjection, FeatureId) {
        (self.project_local_point(point, false), FeatureId::Unknown)
    }
}

impl RayCast for Hull {
    fn cast_local_ray_and_get_normal(&self, ray: &Ray, reach: f32, solid: bool) -> Option<RayIntersection> {
        let (origin, direction) = (ray.origin.as_dvec3(), ray.dir.as_dvec3());
        let (mut enter, mut leave) = ((0.0, DVec3::ZERO), (f64::INFINITY, DVec3::ZERO));
        for plane in &self.planes {
            let (height, closing) = (plane.height_of(origin), -plane.normal.dot(direction));
            if closing > 0.0 && height / closing >= enter.0 {
                enter = (height / closing, plane.normal);
            } else if closing < 0.0 && height / closing < leave.0 {
                leave = (height / closing, -plane.normal);
            } else if closing == 0.0 && height > 0.0 {
                return None;
            }
        }
        let (time, normal) = if solid || enter.0 > 0.0 { enter } else { leave };
        (enter.0 <= leave.0 && time <= reach.into())
            .then(|| RayIntersection::new(time as f32, normal.as_vec3(), FeatureId::Unknown))
    }
}

impl SupportMap for Hull {
    fn local_support_point(&self, direction: Vec3) -> Vec3 {
        rapier3d::parry::utils::point_cloud_support_point(direction, &self.points)
    }
}

impl PolygonalFeatureMap for Hull {
    fn local_support_feature(&self, direction: Vec3, feature: &mut PolygonalFeature) {
        let (index, _) = self.best_plane(|plane| plane.normal.dot(direction.as_dvec3()));
        *feature = Triangle::from(self.triangles[index].map(|corner| self.points[corner as usize])).into();
    }
}

impl Shape for Hull {
    fn compute_local_aabb(&self) -> Aabb {
        self.aabb
    }

    fn compute_local_bounding_sphere(&self) -> BoundingSphere {
        self.aabb.bounding_sphere()
    }

    fn clone_dyn(&self) -> Box<dyn Shape> {
        Box::new(self.clone())
    }

    fn scale_dyn(&self, scale: Vec3, _: u32) -> Option<Box<dyn Shape>> {
        Some(convex(&Vec::from_iter(self.points.iter().map(|point| point * scale)))?.clone_dyn())
    }

    fn mass_properties(&self, density: f32) -> MassProperties {
        MassProperties::from_convex_polyhedron(density, &self.points, &self.triangles)
    }

    fn shape_type(&self) -> ShapeType {
        ShapeType::Custom
    }

    fn as_typed_shape(&self) -> TypedShape<'_> {
        TypedShape::Custom(self)
    }

    fn ccd_thickness(&self) -> f32 {
        self.aabb.half_extents().min_element()
    }

    fn ccd_angular_thickness(&self) -> f32 {
        std::f32::consts::FRAC_PI_4
    }

    fn is_convex(&self) -> bool {
        true
    }

    fn as_support_map(&self) -> Option<&dyn SupportMap> {
        Some(self)
    }

    fn as_polygonal_feature_map(&self) -> Option<(&dyn PolygonalFeatureMap, f32)> {
        Some((self, 0.0))
    }
}
