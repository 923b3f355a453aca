//! Quake 3's `.md3`.

use std::f32::consts::TAU;

use glam::Vec3;
use transom_core::bytes::Reader;
use transom_core::model::{Links, Mesh, Vertex};
use transom_core::{AssetPath, Material, Model, ReadError};

use super::{Budget, Pose, TO_OUR_AXES, counts, from_game_folder, in_metres, name, u16s};

const SURFACE_BYTES: usize = 108;

/// Whatever ending a shader's name has, the game takes the first image that there is.
fn material(shader: &str, path: &AssetPath, links: &mut dyn Links) -> Material {
    if shader.is_empty() {
        return Material::default();
    }
    let named = from_game_folder(path, shader);
    let stem = named.rsplit_once('.').filter(|(_, ending)| !ending.contains('/')).map_or(&*named, |(stem, _)| stem);
    let images = ["tga", "jpg", "png"].map(|ending| format!("{stem}.{ending}"));
    let found = images.iter().find(|image| links.file(image).is_ok());
    Material::textured(links.texture(found.unwrap_or(if stem == named { &images[0] } else { &named })))
}

pub(super) fn read(file: Reader, path: &AssetPath, pose: &Pose, links: &mut dyn Links) -> Result<Model, ReadError> {
    let [surfaces, _skins, _frames_at, _tags_at, mut start] = counts(&mut file.seek(84, "header")?)?;
    let (mut budget, mut meshes, mut names) = (Budget(file.remaining()), Vec::new(), Vec::new());
    for _ in 0..file.fits(surfaces, SURFACE_BYTES, "surfaces")? {
        names.push(name(&mut file.seek(start + 4, "surfaces")?, 64)?);
        let mut header = file.seek(start + 72, "surfaces")?;
        let [frames, shaders, vertices, triangles, triangles_at, shaders_at, uvs_at, vertices_at, length] =
            counts(&mut header)?;
        let vertices_at = (pose.frame_among(frames) * vertices).saturating_mul(8).min(u32::MAX.into()) + vertices_at;
        let indices = file.seek(start + triangles_at, "triangles")?.list(triangles * 3, 4, "indices", Reader::u32)?;
        let mut uvs = file.seek(start + uvs_at, "UVs")?;
        let vertices = file.seek(start + vertices_at, "vertices")?.list(vertices, 8, "vertices", |vertex| {
            let position = Vec3::from(u16s(vertex)?.map(|steps| f32::from(steps as i16))) / 64.0;
            let [from_up, around] = vertex.array::<2>()?.map(|steps| f32::from(steps) * TAU / 256.0);
            let normal = Vec3::new(around.cos() * from_up.sin(), around.sin() * from_up.sin(), from_up.cos());
            Ok(Vertex::new(in_metres(position), TO_OUR_AXES * normal, uvs.vec2()?))
        })?;
        budget.spend(indices.len() + vertices.len())?;
        let mut mesh = Mesh::new(vertices, indices);
        mesh.flip_winding();
        let shader =
            if shaders == 0 { String::new() } else { name(&mut file.seek(start + shaders_at, "shaders")?, 64)? };
        meshes.push((mesh.into(), material(&shader, path, links).into()));
        start += length;
    }
    Ok(Model { material_names: names, ..Model::from_meshes(meshes) })
}
