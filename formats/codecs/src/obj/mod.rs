//! Wavefront OBJ models and their material libraries.

mod material;

use std::cell::RefCell;
use std::sync::Arc;

use glam::{Vec2, Vec3};
use transom_core::model::{Links, Mesh, Part, Vertex};
use transom_core::texture::srgb_to_linear;
use transom_core::{Material, Model, ReadError, text};

pub(crate) use self::material::normals;

/// Cutting ears may take the square of this.
const MAX_CONCAVE_CORNERS: usize = 20_000;

pub fn read(bytes: &[u8], links: &mut dyn Links) -> Result<Model, ReadError> {
    let links = RefCell::new(links);
    let library = |name: &std::path::Path| {
        let name = name.to_string_lossy();
        let bytes = links.borrow_mut().file(&name);
        let read = |bytes: Arc<[u8]>| {
            with_line(&text::decode(&bytes), |unread| tobj::load_mtl_buf(unread))
                .map_err(|error| ReadError::new(error.in_file(&name)))
        };
        let (mut materials, names) = bytes.and_then(read).unwrap_or_else(|error| {
            links.borrow_mut().warn(error);
            Default::default()
        });
        // A texture's path is relative to its library.
        for source in &mut materials {
            source.unknown_param.insert(material::LIBRARY.into(), name.to_string());
        }
        Ok((materials, names))
    };
    let options =
        tobj::LoadOptions { ignore_points: true, ignore_lines: true, single_index: true, ..Default::default() };
    let text = text::decode(bytes);
    check_references(&text)?;
    let (objects, materials) = with_line(&text, |unread| tobj::load_obj_buf(unread, &options, library))?;

    let links = links.into_inner();
    let sources = materials.unwrap_or_default();
    let material_names = sources.iter().map(|source| source.name.clone()).collect();
    let mut materials: Vec<_> = sources.iter().map(|source| Arc::new(material::read(source, links))).collect();
    let plain = materials.len();
    materials.push(Arc::new(Material { color: Vec3::splat(0.6).extend(1.0), ..Material::default() }));
    let mut parts = Vec::new();
    for object in objects.iter().filter(|object| !object.mesh.indices.is_empty()) {
        parts.push(Part::new(mesh(&object.mesh)?, object.mesh.material_id.unwrap_or(plain)));
    }
    if parts.is_empty() {
        return Err(ReadError::new("not an OBJ model: it has no faces"));
    }
    let stored_triangles = parts.iter().map(|part| part.mesh.triangle_count()).sum();
    let mut model = Model { parts, skins: vec![materials], material_names, stored_triangles, ..Model::default() };
    model.apply_color_transforms();
    model.checked()
}

/// `tobj` gives no line with an error, but it stops reading there.
fn with_line<T>(text: &str, load: impl FnOnce(&mut &[u8]) -> Result<T, tobj::LoadError>) -> Result<T, ReadError> {
    let mut unread = text.as_bytes();
    load(&mut unread)
        .map_err(|error| ReadError::at_line(text[..text.len() - unread.len()].lines().count() as u32, error))
}

/// `tobj` overflows on an index that is huge or counts back past the start, and finds others only at an object's end.
fn check_references(text: &str) -> Result<(), ReadError> {
    let out_of_range = |index: i64, line| Err(ReadError::at_line(line, format!("the index {index} is out of range")));
    // For positions, UVs and normals: how many there are, and the highest index with its line.
    let (mut counts, mut highest) = ([0i64; 3], [(0i64, 0); 3]);
    for (line, number) in text.lines().zip(1..) {
        let mut words = line.split('#').next().unwrap_or(line).split_whitespace();
        match words.next() {
            Some("v") => counts[0] += 1,
            Some("vt") => counts[1] += 1,
            Some("vn") => counts[2] += 1,
            Some("f" | "l") => {
                for (kind, index) in words.flat_map(|corner| (0..3).zip(corner.split('/'))) {
                    match index.parse::<i64>() {
                        Ok(index) if !(-counts[kind]..=text.len() as i64).contains(&index) => {
                            return out_of_range(index, number);
                        }
                        Ok(index) if index > highest[kind].0 => highest[kind] = (index, number),
                        _ => {}
                    }
                }
            }
            _ => {}
        }
    }
    // Some exporters give indices of UVs or normals, and then write none.
    match (0..3).find(|kind| highest[*kind].0 > counts[*kind] && (*kind == 0 || counts[*kind] > 0)) {
        Some(kind) => out_of_range(highest[kind].0, highest[kind].1),
        None => Ok(()),
    }
}

/// A convex face becomes a fan, and any other is cut by its ears.
fn triangles(source: &tobj::Mesh, positions: &[[f32; 3]]) -> Vec<u32> {
    if source.face_arities.is_empty() {
        return source.indices.clone();
    }
    let (mut triangles, mut rest, mut earcut) = (Vec::new(), &source.indices[..], earcut::Earcut::new());
    for face in
        source.face_arities.iter().map_while(|arity| rest.split_off(..*arity as usize)).filter(|face| face.len() > 2)
    {
        let corners =
            Vec::from_iter(face.iter().map(|index| positions.get(*index as usize).copied().unwrap_or_default().into()));
        let turns = Vec::<Vec3>::from_iter(
            corners[1..].windows(2).map(|edge: &[Vec3]| (edge[0] - corners[0]).cross(edge[1] - corners[0])),
        );
        let (normal, mut cut) = (turns.iter().sum::<Vec3>().normalize_or_zero(), Vec::<u32>::new());
        if face.len() <= MAX_CONCAVE_CORNERS && turns.iter().any(|turn| turn.dot(normal) < 0.0) {
            let (right, up) = normal.any_orthonormal_pair();
            earcut.earcut(
                corners.iter().map(|corner| [right, up].map(|axis| f64::from((*corner - corners[0]).dot(axis)))),
                &[],
                &mut cut,
            );
        }
        for &[a, b, c] in cut.as_chunks().0 {
            let [at_a, at_b, at_c] = [a, b, c].map(|corner| corners[corner as usize]);
            let wound = if (at_b - at_a).cross(at_c - at_a).dot(normal) < 0.0 { [a, c, b] } else { [a, b, c] };
            triangles.extend(wound.map(|corner| face[corner as usize]));
        }
        if cut.is_empty() {
            triangles.extend(face[1..].windows(2).flat_map(|edge| [face[0], edge[0], edge[1]]));
        }
    }
    triangles
}

fn mesh(source: &tobj::Mesh) -> Result<Mesh, ReadError> {
    let (positions, normals) = (source.positions.as_chunks::<3>().0, source.normals.as_chunks::<3>().0);
    let (uvs, colors) = (source.texcoords.as_chunks::<2>().0, source.vertex_color.as_chunks::<3>().0);
    let vertices = positions.iter().enumerate().map(|(index, position)| Vertex {
        position: Vec3::from(*position),
        normal: normals.get(index).map_or(Vec3::Y, |normal| Vec3::from(*normal).normalize_or(Vec3::Y)),
        // OBJ counts v from the bottom.
        uv: uvs.get(index).map_or(Vec2::ZERO, |[u, v]| Vec2::new(*u, 1.0 - v)),
        color: colors
            .get(index)
            .map_or([255; 4], |[r, g, b]| [r, g, b, &1.0].map(|c| (srgb_to_linear(*c) * 255.0).round() as u8)),
    });
    let mut mesh = Mesh::new(vertices.collect(), triangles(source, positions));
    mesh.check_indices()?;
    if normals.len() != positions.len() {
        mesh.shade_flat();
    }
    Ok(mesh)
}
