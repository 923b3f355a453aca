//! Making shapes to collide with, and taking them apart.

use glam::Vec3;
use rapier3d::parry::bounding_volume::Aabb;
use rapier3d::prelude::{Pose, Shape, SharedShape, Triangle, TypedShape};
use transom_core::{Bounds, Collider};

use super::{Hull, convex};

/// One triangle mesh, or any number of hulls.
pub(crate) fn shape_of(colliders: &[Collider], place: impl Fn(Vec3) -> Vec3) -> Option<SharedShape> {
    let points = |collider: &Collider| Vec::from_iter(collider.points.iter().copied().map(&place));
    if let Some(mesh) = colliders.iter().find(|collider| !collider.triangles.is_empty()) {
        let [x, y, z] = Vec3::AXES.map(|axis| place(axis) - place(Vec3::ZERO));
        let is_mirrored = x.cross(y).dot(z) < 0.0;
        let triangles = mesh.triangles.iter().map(|&[a, b, c]| if is_mirrored { [a, c, b] } else { [a, b, c] });
        return Bounds::of(points(mesh))
            .valid()
            .and_then(|_| SharedShape::trimesh(points(mesh), triangles.collect()).ok());
    }
    let hulls =
        colliders.iter().filter(|collider| collider.points.len() >= 4).filter_map(|collider| convex(&points(collider)));
    let mut hulls: Vec<_> = hulls.map(|hull| (Pose::IDENTITY, hull)).collect();
    if hulls.len() > 1 { Some(SharedShape::compound(hulls)) } else { hulls.pop().map(|(_, hull)| hull) }
}

/// A tree's, from its foot, its radius and its height.
pub fn trunk((foot, radius, height): (Vec3, f32, f32)) -> (Pose, SharedShape) {
    (Pose::from_translation(foot + Vec3::Y * (height / 2.0 - radius)), SharedShape::capsule_y(height / 2.0, radius))
}

/// Many as one shape. Of those that are alike and stand within a few centimetres, one is enough.
pub(crate) fn trunks(mut all: Vec<(Vec3, f32, f32)>) -> Option<SharedShape> {
    let mut seen = foldhash::HashSet::default();
    all.retain(|(foot, radius, height)| {
        seen.insert([foot.x, foot.y, foot.z, *radius, *height].map(|metres| (metres * 32.0).round() as i32))
    });
    (!all.is_empty()).then(|| SharedShape::compound(all.into_iter().map(trunk).collect()))
}

/// The edges of a shape, for showing it.
pub fn edges(shape: &SharedShape, add: &mut dyn FnMut([Vec3; 2])) {
    if let Some(compound) = shape.as_compound() {
        for (pose, part) in compound.shapes() {
            edges(part, &mut |ends| add(ends.map(|end| pose.transform_point(end))));
        }
    } else if let Some((points, edges)) =
        shape.as_cuboid().map(|cuboid| cuboid.to_outline()).or(shape.as_capsule().map(|capsule| capsule.to_outline(8)))
    {
        for ends in edges {
            add(ends.map(|end| points[end as usize]));
        }
    } else if let Some(hull) = shape.as_convex_polyhedron() {
        let creases = hull.edges_adj_to_face().iter().map(|edge| hull.edges()[*edge as usize].vertices);
        creases.for_each(|ends| add(ends.map(|end| hull.points()[end as usize])));
    } else if let Some(hull) = shape.as_shape::<Hull>() {
        hull.creases().for_each(add);
    } else if let Some(mesh) = shape.as_trimesh() {
        mesh.triangles().for_each(|triangle| {
            [[triangle.a, triangle.b], [triangle.b, triangle.c], [triangle.c, triangle.a]]
                .into_iter()
                .for_each(&mut *add)
        });
    }
}

/// The corners and the triangles of a box or a hull.
pub(crate) fn convex_mesh(shape: &dyn Shape) -> Option<(Vec<Vec3>, Vec<[u32; 3]>)> {
    match shape.as_typed_shape() {
        TypedShape::Cuboid(cuboid) => Some(cuboid.to_trimesh()),
        TypedShape::ConvexPolyhedron(hull) => Some(hull.to_trimesh()),
        _ => shape.as_shape::<Hull>().map(|hull| (hull.points.clone(), hull.triangles.clone())),
    }
}

/// The triangles of a shape that is made of boxes and hulls.
pub fn triangles(shape: &SharedShape, add: &mut dyn FnMut([Vec3; 3])) {
    for (pose, part) in shape.as_compound().into_iter().flat_map(|compound| compound.shapes()) {
        triangles(part, &mut |corners| add(corners.map(|corner| pose.transform_point(corner))));
    }
    let (points, indices) = convex_mesh(&**shape).unwrap_or_default();
    for corners in indices {
        add(corners.map(|corner| points[corner as usize]));
    }
}

/// The triangles of any shape that may reach into a box, in the world and counter-clockwise from outside.
pub(crate) fn triangles_near(shape: &dyn Shape, pose: &Pose, near: Bounds, add: &mut dyn FnMut([Vec3; 3])) {
    let local = || Aabb::new(near.min, near.max).transform_by(&pose.inverse());
    let corners_of = |triangle: &Triangle| [triangle.a, triangle.b, triangle.c];
    let mut placed = |corners: [Vec3; 3]| add(corners.map(|corner| pose.transform_point(corner)));
    match shape.as_typed_shape() {
        TypedShape::Compound(all) => {
            for (own, part) in all.shapes() {
                triangles_near(&**part, &(*pose * *own), near, add);
            }
        }
        TypedShape::TriMesh(mesh) => {
            mesh.bvh().intersect_aabb(&local()).for_each(|index| placed(corners_of(&mesh.triangle(index))))
        }
        TypedShape::HeightField(field) => {
            field.map_elements_in_local_aabb(&local(), &mut |_, triangle| placed(corners_of(triangle)))
        }
        _ => {
            let (points, indices) = convex_mesh(shape).unwrap_or_else(|| shape.compute_local_aabb().to_trimesh());
            for corners in indices {
                placed(corners.map(|corner| points[corner as usize]));
            }
        }
    }
}

/// Parry finds contacts within the first four corners of a face, so a prop would sink into the rest of a larger one
/// and rock there. Such a face gets a pyramid under each further four. Of what stays upright, only floors need them.
pub(crate) fn steadied(shape: &SharedShape, tumbles: bool) -> SharedShape {
    const LEAST_AREA: f32 = 0.02;
    let mut parts = shape
        .as_compound()
        .map_or_else(|| vec![(Pose::IDENTITY, shape.clone())], |compound| compound.shapes().to_vec());
    let mut pyramids = Vec::new();
    for (pose, hull) in parts.iter().filter_map(|(pose, part)| Some((pose, part.as_convex_polyhedron()?))) {
        let center = hull.points().iter().sum::<Vec3>() / hull.points().len() as f32;
        for face in
            hull.faces().iter().filter(|face| face.num_vertices_or_edges > 4 && (tumbles || face.normal.y > 0.7))
        {
            let corners = &hull.vertices_adj_to_face()[face.first_vertex_or_edge as usize..]
                [..face.num_vertices_or_edges as usize];
            for start in (3..corners.len() - 1).step_by(2) {
                let [a, b, c, d] = [0, start, start + 1, (start + 2).min(corners.len() - 1)]
                    .map(|at| hull.points()[corners[at] as usize]);
                let is_large = !tumbles || (c - a).cross(d - b).length() / 2.0 > LEAST_AREA;
                pyramids
                    .extend(is_large.then(|| convex(&[a, b, c, d, center])).flatten().map(|pyramid| (*pose, pyramid)));
            }
        }
    }
    if pyramids.is_empty() {
        return shape.clone();
    }
    parts.append(&mut pyramids);
    SharedShape::compound(parts)
}
