//! Quake 2's `.md2`.

use glam::Vec2;
use transom_core::bytes::Reader;
use transom_core::model::Links;
use transom_core::{AssetPath, Material, Model, ReadError};

use super::{Pose, counts, from_game_folder, item, name, packed_positions, smooth_mesh, u16s, with_skins};

pub(super) fn read(file: Reader, path: &AssetPath, pose: &Pose, links: &mut dyn Links) -> Result<Model, ReadError> {
    let mut header = file.seek(8, "header")?;
    let [width, height, frame_size, skins, vertices, uvs, triangles, _commands, frames] = counts(&mut header)?;
    let [skins_at, uvs_at, triangles_at, frames_at] = counts(&mut header)?;
    let size = Vec2::new(width as f32, height as f32).max(Vec2::ONE);
    let uvs = file
        .seek(uvs_at, "UVs")?
        .list(uvs, 4, "UVs", |uv| Ok(Vec2::from(u16s(uv)?.map(|texel| f32::from(texel as i16))) / size))?;
    let triangles = file.seek(triangles_at, "triangles")?.list(triangles, 12, "triangles", |triangle| {
        let (corners, own) = (u16s::<3>(triangle)?, u16s::<3>(triangle)?);
        let corner = |at: usize| item(&uvs, own[at], "UV").map(|uv| (corners[at].into(), uv));
        Ok([corner(0)?, corner(1)?, corner(2)?])
    })?;
    let mut frame = file.seek(frames_at + pose.frame_among(frames) * frame_size, "frames")?;
    let (placement, _name) = ([frame.vec3()?, frame.vec3()?], frame.take(16)?);
    let mesh = smooth_mesh(&packed_positions(&mut frame, vertices, placement)?, &triangles)?;
    let skins = file.seek(skins_at, "skins")?.list(skins, 64, "skins", |skin| name(skin, 64))?;
    let material = |skin: String| Material::textured(links.texture(&from_game_folder(path, &skin)));
    Ok(with_skins(mesh, skins.into_iter().map(material).collect()))
}
