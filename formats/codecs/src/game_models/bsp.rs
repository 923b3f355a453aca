//! The compiled maps that Quake uses for its boxes of health and ammunition. Their lightmaps are left out.

use glam::{Vec2, Vec3};
use transom_core::bytes::Reader;
use transom_core::model::{Links, Mesh, Vertex};
use transom_core::{Material, Model, ReadError};

use super::{Budget, counts, in_metres, item, name, paletted, paletted_with_glow, pixels, u16s};
use crate::sprite::{Palette, read_palette};

#[derive(Clone, Copy)]
enum Lump {
    Textures = 2,
    Vertices = 3,
    Mappings = 6,
    Faces = 7,
    Edges = 12,
    FaceEdges = 13,
    Models = 14,
}

fn extent(file: &Reader, lump: Lump) -> Result<[u64; 2], ReadError> {
    counts(&mut file.seek(4 + lump as u64 * 8, "header")?)
}

fn records<T>(
    file: &Reader,
    lump: Lump,
    size: usize,
    read: impl Fn(&mut Reader) -> Result<T, ReadError>,
) -> Result<Vec<T>, ReadError> {
    let [start, length] = extent(file, lump)?;
    let record = |all: &mut Reader| read(&mut Reader::new(all.take(size)?));
    file.seek(start, "lumps")?.list(length / size as u64, size, "records", record)
}

/// With its name, and its size in texels.
fn texture(
    file: &Reader,
    start: u64,
    shared: Option<&Palette>,
    budget: &mut Budget,
    links: &mut dyn Links,
) -> Result<(String, Vec2, Material), ReadError> {
    let mut header = file.seek(start, "textures")?;
    let (name, [width, height, largest, _, _, smallest]) = (name(&mut header, 16)?, counts(&mut header)?);
    let size = Vec2::new(width as f32, height as f32).max(Vec2::ONE);
    if largest == 0 {
        let material = Material::textured(links.texture(&format!("wad/{name}.tga")));
        return Ok((name, size, material));
    }
    let pixels = pixels(&mut file.seek(start + largest, "pixels")?, [width, height])?;
    budget.spend(pixels.len())?;
    let material = if let Some(palette) = shared {
        paletted_with_glow(pixels, width, palette)
    } else {
        paletted(
            pixels,
            width,
            &read_palette(&mut file.seek(start + smallest + width / 8 * (height / 8), "palette")?, 0)?,
        )
    };
    Ok((name, size, material))
}

/// With no `shared` palette, each texture has its own, as in Half-Life.
pub(super) fn read(file: Reader, shared: Option<&Palette>, links: &mut dyn Links) -> Result<Model, ReadError> {
    let (mut budget, [textures_at, _]) = (Budget(file.remaining()), extent(&file, Lump::Textures)?);
    let mut directory = file.seek(textures_at, "textures")?;
    let [count] = counts(&mut directory)?;
    let textures = directory.list(count, 4, "textures", |entry| match entry.u32()? {
        u32::MAX => Ok((String::new(), Vec2::ONE, Material::default())),
        start => texture(&file, textures_at + u64::from(start), shared, &mut budget, links),
    })?;
    let points = records(&file, Lump::Vertices, 12, |point| point.vec3())?;
    let edges = records(&file, Lump::Edges, 4, u16s::<2>)?;
    let face_edges = records(&file, Lump::FaceEdges, 4, |edge| edge.i32())?;
    let mappings = records(&file, Lump::Mappings, 40, |own| {
        Ok(([(own.vec3()?, own.f32()?), (own.vec3()?, own.f32()?)], own.u32()?))
    })?;
    let faces = records(&file, Lump::Faces, 20, |face| Ok((counts::<2>(face)?[1], u16s::<2>(face)?)))?;
    let [first, count] =
        item(&records(&file, Lump::Models, 64, |model| counts(&mut model.seek(56, "faces")?))?, 0u8, "model")?;
    let mut meshes = vec![Mesh::default(); textures.len()];
    for face in first..first + count {
        let (first_edge, [sides, mapping]) = item(&faces, face, "face")?;
        let (axes, texture) = item(&mappings, mapping, "texture mapping")?;
        let (mesh, (_, size, _)) = (meshes.get_mut(texture as usize).zip(textures.get(texture as usize)))
            .ok_or_else(|| ReadError::new(format!("it uses texture {texture} of {}", textures.len())))?;
        budget.spend(sides.into())?;
        let corner = |side: u64| {
            let edge = item(&face_edges, side, "edge")?;
            item(&points, item(&edges, edge.unsigned_abs(), "edge")?[usize::from(edge < 0)], "vertex")
        };
        let corners = (first_edge..first_edge + u64::from(sides)).rev().map(corner).collect::<Result<Vec<_>, _>>()?;
        // A face may have corners in a line.
        let area: Vec3 = corners.iter().zip(corners.iter().cycle().skip(1)).map(|(from, to)| from.cross(*to)).sum();
        mesh.push_polygon(corners.into_iter().map(|corner| {
            let texel = Vec2::from(axes.map(|(axis, offset)| axis.dot(corner) + offset));
            Vertex::new(in_metres(corner), in_metres(area).normalize_or(Vec3::Y), texel / *size)
        }));
    }
    let (names, materials): (Vec<_>, Vec<_>) =
        textures.into_iter().map(|(name, _, material)| (name, material.into())).unzip();
    Ok(Model { material_names: names, ..Model::from_meshes(meshes.into_iter().map(Into::into).zip(materials)) })
}
