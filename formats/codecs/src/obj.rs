//! Wavefront OBJ models and their material libraries.

use std::cell::RefCell;
use std::sync::Arc;

use glam::{Vec2, Vec3};
use transom_core::model::{Links, Mesh, Part, Vertex};
use transom_core::texture::srgb_to_linear;
use transom_core::{Material, Model, Opacity, ReadError, text};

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
        for texture in materials.iter_mut().filter_map(|material| material.diffuse_texture.as_mut()) {
            *texture = transom_core::AssetPath::new(&name).sibling(without_options(texture)).to_string();
        }
        Ok((materials, names))
    };
    let options = tobj::LoadOptions { ignore_points: true, ignore_lines: true, ..tobj::GPU_LOAD_OPTIONS };
    let text = text::decode(bytes);
    check_references(&text)?;
    let (objects, materials) = with_line(&text, |unread| tobj::load_obj_buf(unread, &options, library))?;

    let links = links.into_inner();
    let sources = materials.unwrap_or_default();
    let material_names = sources.iter().map(|source| source.name.clone()).collect();
    let mut materials: Vec<_> = sources.iter().map(|source| Arc::new(material(source, links))).collect();
    let plain = materials.len();
    materials.push(Arc::new(Material { color: Vec3::splat(0.6).extend(1.0), ..Material::default() }));
    let mut parts = Vec::new();
    for object in objects.iter().filter(|object| !object.mesh.indices.is_empty()) {
        parts.push(Part { mesh: mesh(&object.mesh)?.into(), material: object.mesh.material_id.unwrap_or(plain) });
    }
    if parts.is_empty() {
        return Err(ReadError::new("not an OBJ model: it has no faces"));
    }
    let stored_triangles = parts.iter().map(|part| part.mesh.triangle_count()).sum();
    Model { parts, skins: vec![materials], material_names, stored_triangles, ..Model::default() }.checked()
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

/// Options such as `-s 2 2 1` come before the file's name.
fn without_options(statement: &str) -> &str {
    if statement.starts_with('-') { statement.rsplit(' ').next().unwrap_or(statement) } else { statement }
}

fn material(source: &tobj::Material, links: &mut dyn Links) -> Material {
    let texture = source.diffuse_texture.as_deref().map(|name| links.texture(name));
    let diffuse = if texture.is_none() { source.diffuse } else { None };
    let tint = diffuse.map_or(Vec3::ONE, |rgb| Vec3::from(rgb).map(srgb_to_linear));
    let alpha = source.dissolve.unwrap_or(1.0);
    let opacity = match source.dissolve_texture {
        _ if alpha < 1.0 => Opacity::Blended,
        Some(_) => Opacity::Cutout(0.5),
        None => Opacity::Opaque,
    };
    Material { color: tint.extend(alpha), texture, opacity, ..Material::default() }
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
    let mut mesh = Mesh { vertices: vertices.collect(), influences: Vec::new(), indices: source.indices.clone() };
    mesh.check_indices()?;
    if normals.len() != positions.len() {
        mesh.shade_flat();
    }
    Ok(mesh)
}
