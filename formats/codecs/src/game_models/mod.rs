//! The models of Quake, Quake 2, Quake 3 and Half-Life. They are Z up, face +X, count map units and wind clockwise.
//!
//! Those that are animated by their vertices are read in one pose.

mod bsp;
mod half_life;
mod md2;
mod md3;
mod quake;

use std::sync::Arc;

use glam::{Mat3, Vec2, Vec3};
use transom_core::bytes::Reader;
use transom_core::model::{Links, Mesh, Part, Vertex};
use transom_core::{AssetPath, Material, Model, Opacity, ReadError, Texture, text};

use crate::map::UNITS_PER_METRE;
use crate::sprite::{Palette, Sprite, quake_palette};

/// So that it faces -Z, as entities do.
const TO_OUR_AXES: Mat3 = Mat3::from_cols(Vec3::NEG_Z, Vec3::NEG_X, Vec3::Y);
const MAX_SIDE: u32 = 4096;
/// Quake's colours from here on are drawn at full brightness.
const FIRST_GLOWING: u8 = 224;

/// What a model's own file leaves open.
pub struct Pose {
    /// One that the model lacks is its first.
    pub frame: u32,
    /// For Quake's.
    pub palette: Palette,
}

impl Pose {
    fn frame_among(&self, frames: u64) -> u64 {
        Some(self.frame.into()).filter(|frame| *frame < frames).unwrap_or(0)
    }
}

/// In its first frame, and with the usual palette.
pub fn read(bytes: &[u8], path: &AssetPath, links: &mut dyn Links) -> Result<Model, ReadError> {
    read_posed(bytes, path, &Pose { frame: 0, palette: quake_palette() }, links)
}

/// Goes by content, since two formats end in `.mdl`.
pub fn read_posed(bytes: &[u8], path: &AssetPath, pose: &Pose, links: &mut dyn Links) -> Result<Model, ReadError> {
    let (file, mut header) = (Reader::new(bytes), Reader::new(bytes));
    let mut model = match (&header.array::<4>()?, header.u32()?) {
        (b"IDPO", 6) => quake::read(file, pose),
        (b"IDST", 10) => half_life::read(file, path, links),
        (b"IDP2", 8) => md2::read(file, path, pose, links),
        (b"IDP3", 15) => md3::read(file, path, pose, links),
        ([version @ (29 | 30), 0, 0, 0], _) => bsp::read(file, (*version == 29).then_some(&pose.palette), links),
        (b"IDST", 44..) => Err(ReadError::at_offset(4, "a model of the Source engine, which cannot be read")),
        (b"IDSQ", _) => Err(ReadError::new("it holds only sequences: use the model whose name lacks the number")),
        (b"IDPO" | b"IDST" | b"IDP2" | b"IDP3", version) => {
            Err(ReadError::at_offset(4, format!("version {version} of this format is unknown")))
        }
        _ => Err(ReadError::at_offset(0, "not a model of Quake, Quake 2, Quake 3 or Half-Life")),
    }?;
    model.parts.retain(|part| !part.mesh.indices.is_empty());
    if model.parts.is_empty() {
        return Err(ReadError::new("it has no triangles"));
    }
    model.stored_triangles = model.parts.iter().map(|part| part.mesh.triangle_count()).sum();
    model.checked()
}

/// Two crossed panes, a unit to a pixel, so that it shows from every side.
pub fn of_sprite(sprite: &Sprite, frame: u32) -> Model {
    let image = &sprite.images[sprite.image_index((frame as usize % sprite.frames.len()) as f32, 0.0)];
    let (half, mut mesh) = (Vec2::new(image.width as f32, image.height as f32) / 2.0, Mesh::default());
    for (across, normal) in [(Vec3::Y, Vec3::X), (Vec3::NEG_X, Vec3::Y)] {
        mesh.push_polygon([Vec2::Y, Vec2::ONE, Vec2::X, Vec2::ZERO].map(|uv| {
            let offset = (uv * 2.0 - 1.0) * half;
            Vertex::new(in_metres(across * offset.x - Vec3::Z * offset.y), TO_OUR_AXES * normal, uv)
        }));
    }
    let plain = Material::textured(image.clone().into());
    let material = Material { opacity: Opacity::Cutout(0.5), two_sided: true, unlit: true, ..plain };
    Model { stored_triangles: mesh.triangle_count(), ..with_skins(mesh, vec![material]) }
}

fn in_metres(point: Vec3) -> Vec3 {
    TO_OUR_AXES * point / UNITS_PER_METRE as f32
}

fn counts<const N: usize>(reader: &mut Reader) -> Result<[u64; N], ReadError> {
    let mut counts = [0; N];
    for count in &mut counts {
        *count = reader.u32()?.into();
    }
    Ok(counts)
}

fn u16s<const N: usize>(reader: &mut Reader) -> Result<[u16; N], ReadError> {
    let mut numbers = [0; N];
    for number in &mut numbers {
        *number = reader.array().map(u16::from_le_bytes)?;
    }
    Ok(numbers)
}

/// In a field of a fixed length.
fn name(reader: &mut Reader, length: usize) -> Result<String, ReadError> {
    Ok(text::decode(reader.take(length)?.split(|byte| *byte == 0).next().unwrap_or_default()).into_owned())
}

fn item<T: Copy>(all: &[T], index: impl Into<u64>, what: &str) -> Result<T, ReadError> {
    let index = index.into();
    all.get(index as usize).copied().ok_or_else(|| ReadError::new(format!("it uses {what} {index} of {}", all.len())))
}

/// Records may point at the same bytes again and again, so the file's size is what bounds them all.
struct Budget(usize);

impl Budget {
    fn spend(&mut self, count: usize) -> Result<(), ReadError> {
        self.0 = self.0.checked_sub(count).ok_or_else(|| ReadError::new("its records overlap, or it is too large"))?;
        Ok(())
    }
}

fn pixels<'a>(reader: &mut Reader<'a>, [width, height]: [u64; 2]) -> Result<&'a [u8], ReadError> {
    if ![width, height].iter().all(|side| (1..=MAX_SIDE.into()).contains(side)) {
        return Err(
            reader.error(format!("a texture of {width} x {height} pixels; a side must be from 1 to {MAX_SIDE}"))
        );
    }
    reader.take((width * height) as usize)
}

fn image(pixels: &[u8], width: u64, color: impl Fn(u8) -> [u8; 4]) -> Arc<Texture> {
    let (width, height) = (width as u32, (pixels.len() as u64 / width) as u32);
    Texture::new(width, height, pixels.iter().map(|index| color(*index)).collect()).into()
}

/// Where the palette has a clear colour, it is cut out.
fn paletted(pixels: &[u8], width: u64, palette: &Palette) -> Material {
    let opacity = if palette[255][3] == 0 { Opacity::Cutout(0.5) } else { Opacity::Opaque };
    Material { opacity, ..Material::textured(image(pixels, width, |index| palette[usize::from(index)])) }
}

fn paletted_with_glow(pixels: &[u8], width: u64, palette: &Palette) -> Material {
    let glows = |index: u8| index >= FIRST_GLOWING && palette[usize::from(index)][3] > 0;
    let glow = |index: u8| if glows(index) { palette[usize::from(index)] } else { [0, 0, 0, 255] };
    let glow_map = pixels.iter().copied().any(glows).then(|| image(pixels, width, glow));
    Material { glow: Vec3::splat(glow_map.is_some().into()), glow_map, ..paletted(pixels, width, palette) }
}

/// A path from the top of the game's folder, as seen from a model's own.
fn from_game_folder(model: &AssetPath, path: &str) -> String {
    "../".repeat(model.as_str().matches('/').count()) + path
}

/// Of triangles whose corners are each the index of a position, with a UV. It is smooth where they share a position.
fn smooth_mesh(positions: &[Vec3], triangles: &[[(u32, Vec2); 3]]) -> Result<Mesh, ReadError> {
    let mut normals = vec![Vec3::ZERO; positions.len()];
    for corners in triangles {
        let [a, b, c] = corners.map(|(index, _)| item(positions, index, "vertex"));
        let (a, b, c) = (a?, b?, c?);
        corners.iter().for_each(|(index, _)| normals[*index as usize] += (c - a).cross(b - a));
    }
    let (mut mesh, mut known) = (Mesh::default(), std::collections::HashMap::new());
    for (index, uv) in triangles.as_flattened() {
        mesh.indices.push(*known.entry((*index, uv.to_array().map(f32::to_bits))).or_insert_with(|| {
            let normal = (TO_OUR_AXES * normals[*index as usize]).normalize_or(Vec3::Y);
            mesh.vertices.push(Vertex::new(in_metres(positions[*index as usize]), normal, *uv));
            mesh.vertices.len() as u32 - 1
        }));
    }
    mesh.flip_winding();
    Ok(mesh)
}

/// Of one mesh, with a skin for each material.
fn with_skins(mesh: Mesh, mut materials: Vec<Material>) -> Model {
    materials.extend(materials.is_empty().then(Material::default));
    Model {
        parts: vec![Part::new(mesh, 0)],
        skins: materials.into_iter().map(|material| vec![material.into()]).collect(),
        material_names: vec!["skin".into()],
        ..Model::default()
    }
}

/// A byte for each axis, and one for a normal.
fn packed_positions(reader: &mut Reader, count: u64, [scale, origin]: [Vec3; 2]) -> Result<Vec<Vec3>, ReadError> {
    reader.list(count, 4, "vertices", |vertex| {
        let [x, y, z, _] = vertex.array::<4>()?.map(f32::from);
        Ok(Vec3::new(x, y, z) * scale + origin)
    })
}
