//! The triangles of a brush or a mesh, by how they are drawn.

use glam::DVec3;
use transom_core::Role;
use transom_core::model::{Mesh, Vertex};
use transom_geometry::{Polygon, Solid, triangulate};
use transom_level::{Blend, Brush, Face, Sheet};
use transom_scene::BatchKey;

use crate::blending::add_blend;
use crate::junctions::{self, Neighbour};
use crate::smoothing::Smoothing;

pub(crate) type Meshes = Vec<(BatchKey, Mesh)>;

pub(crate) fn brush_meshes(
    brush: &Brush,
    solid: &Solid,
    neighbours: &[Neighbour],
    smoothing: Option<&Smoothing>,
    excluded: bool,
) -> Meshes {
    let vertex = |face: &Face, flat: DVec3, corner: DVec3| {
        let normal = smoothing.map_or(flat, |smoothing| smoothing.normal_at(corner, flat));
        Vertex::new(corner.as_vec3(), normal.as_vec3(), face.texel_at(corner).as_vec2())
    };
    let mut blends = Meshes::new();
    let covering = Vec::from_iter(neighbours.iter().filter(|other| other.covers).map(|other| other.solid));
    // Each with the index of its face, and whether it is convex with no corners in line.
    let mut pieces = Vec::with_capacity(solid.faces.len());
    for (index, plane) in solid.sides() {
        let (face, polygon) = (&brush.faces[index], Polygon { plane: *plane, corners: solid.polygon(index).collect() });
        let key = |covered| BatchKey { covered, excluded, ..BatchKey::new(face.shown_material(), face.role) };
        let covered = !covering.is_empty() && polygon.is_covered_by(&covering);
        if let Some(blend) = face.blend.as_deref().filter(|_| !covered && face.role.is_drawn_in_game()) {
            let corners =
                Vec::from_iter(polygon.corners.iter().map(|at| (vertex(face, plane.normal, *at), blend.place_of(*at))));
            let fan = (2..corners.len()).map(|at| [corners[0], corners[at - 1], corners[at]]);
            add_blend(mesh_for(&mut blends, blend, excluded), blend, fan);
        }
        let has_seams = !covered && face.role.is_drawn_in_game() && !neighbours.is_empty();
        match has_seams.then(|| junctions::outline(&polygon, solid.center(), neighbours, &covering)).flatten() {
            Some(outline) => {
                pieces.push((key(false), index, false, outline.corners));
                pieces.extend(outline.notches.into_iter().map(|notch| (key(true), index, true, notch.into())));
            }
            None => pieces.push((key(covered), index, true, polygon.corners)),
        }
    }
    pieces.sort_by(|one, other| one.0.cmp(&other.0));
    let mesh_of = |alike: &[(BatchKey, usize, bool, Vec<DVec3>)]| {
        let corners: usize = alike.iter().map(|(.., corners)| corners.len()).sum();
        let mut mesh = Mesh::with_capacity(corners, (corners - 2 * alike.len()) * 3);
        for (key, index, is_plain, corners) in alike {
            let (face, normal) = (&brush.faces[*index], solid.planes[*index].normal);
            // A tool's label is read, not aligned.
            let label = (!face.role.is_drawn_in_game()).then(|| Face::new(face.points, &key.material));
            let vertices = corners.iter().map(|corner| vertex(label.as_ref().unwrap_or(face), normal, *corner));
            if *is_plain {
                mesh.push_polygon(vertices);
            } else {
                let first = mesh.vertices.len() as u32;
                mesh.vertices.extend(vertices);
                mesh.indices.extend(triangulate(corners, normal).flatten().map(|corner| first + corner));
            }
        }
        (alike[0].0.clone(), mesh)
    };
    let mut meshes = Vec::from_iter(pieces.chunk_by(|a, b| a.0 == b.0).map(mesh_of));
    meshes.extend(blends.into_iter().filter(|(_, mesh)| !mesh.indices.is_empty()));
    meshes.shrink_to_fit();
    meshes
}

pub(crate) fn sheet_mesh(sheet: &Sheet) -> Mesh {
    let mut normals = vec![DVec3::ZERO; sheet.points.len()];
    for corners in sheet.triangles().map(|corners| corners.map(|corner| corner as usize)) {
        let [a, b, c] = corners.map(|corner| sheet.points[corner]);
        for corner in corners {
            normals[corner] += (b - a).cross(c - a);
        }
    }
    let vertex = |index: usize| {
        Vertex::new(
            sheet.points[index].as_vec3(),
            normals[index].normalize_or(DVec3::Y).as_vec3(),
            sheet.uvs[index].as_vec2(),
        )
    };
    Mesh::new((0..normals.len()).map(vertex).collect(), sheet.triangles().flatten().collect())
}

pub(crate) fn sheet_meshes(sheet: &Sheet, role: Role, excluded: bool) -> Meshes {
    let (material, mut meshes, mesh) =
        (role.tool_material().unwrap_or_else(|| sheet.material.clone()), Meshes::new(), sheet_mesh(sheet));
    if let Some(blend) = sheet.blend.as_deref().filter(|_| role.is_drawn_in_game()) {
        let corner = |point: u32| (mesh.vertices[point as usize], blend.place_of(sheet.place_of(point)));
        add_blend(mesh_for(&mut meshes, blend, excluded), blend, sheet.triangles().map(|corners| corners.map(corner)));
    }
    meshes.retain(|(_, mesh)| !mesh.indices.is_empty());
    meshes.push((BatchKey { excluded, ..BatchKey::new(material, role) }, mesh));
    meshes
}

fn mesh_for<'a>(meshes: &'a mut Meshes, blend: &Blend, excluded: bool) -> &'a mut Mesh {
    let key = BatchKey { excluded, blend: true, ..BatchKey::new(blend.material.clone(), Role::Solid) };
    let place = meshes.iter().position(|(own, _)| *own == key).unwrap_or(meshes.len());
    meshes.resize(meshes.len().max(place + 1), (key, Mesh::default()));
    &mut meshes[place].1
}
