//! Quake's `.mdl`.

use glam::Vec2;
use transom_core::bytes::Reader;
use transom_core::{Model, ReadError};

use super::{Pose, counts, item, packed_positions, paletted_with_glow, pixels, smooth_mesh, with_skins};
use crate::sprite::with_hole;

/// A flag of later engines: the last colour is clear.
const HAS_HOLES: u64 = 1 << 14;

pub(super) fn read(file: Reader, pose: &Pose) -> Result<Model, ReadError> {
    let mut header = file.seek(8, "header")?;
    let placement = [header.vec3()?, header.vec3()?];
    let mut body = file.seek(48, "header")?;
    let [skins, width, height, vertices, triangles, frames, _sync, flags, _size] = counts(&mut body)?;
    let palette = if flags & HAS_HOLES == 0 { pose.palette } else { with_hole(pose.palette) };
    let skins = body.list(skins, 5, "skins", |skin| {
        // Of a group, the first shows.
        let images = if skin.u32()? == 0 {
            vec![0.0]
        } else {
            skin.u32().and_then(|count| skin.list(count.into(), 4, "times", Reader::f32))?
        };
        let first = pixels(skin, [width, height])?;
        images.iter().skip(1).try_for_each(|_| skin.take(first.len()).map(drop))?;
        Ok(paletted_with_glow(first, width, &palette))
    })?;
    let texels =
        body.list(vertices, 12, "UVs", |uv| Ok((uv.u32()? != 0, Vec2::new(uv.i32()? as f32, uv.i32()? as f32))))?;
    let size = Vec2::new(width as f32, height as f32).max(Vec2::ONE);
    let triangles = body.list(triangles, 16, "triangles", |triangle| {
        let is_front = triangle.u32()? != 0;
        let mut corner = || {
            let index = triangle.u32()?;
            let (is_on_seam, texel) = item(&texels, index, "vertex")?;
            // The back is on the right half of the skin.
            let across = if is_on_seam && !is_front { (width / 2) as f32 } else { 0.0 };
            Ok::<_, ReadError>((index, (texel + Vec2::X * across + 0.5) / size))
        };
        Ok([corner()?, corner()?, corner()?])
    })?;
    for _ in 0..pose.frame_among(frames) {
        let (poses, size) = (poses_of_frame(&mut body)?, 24 + vertices as usize * 4);
        body.take(body.fits(poses, size, "poses")? * size)?;
    }
    poses_of_frame(&mut body)?;
    let _bounds_and_name = body.take(24)?;
    Ok(with_skins(smooth_mesh(&packed_positions(&mut body, vertices, placement)?, &triangles)?, skins))
}

/// Reads up to a frame's first pose. Only a group has several.
fn poses_of_frame(body: &mut Reader) -> Result<u64, ReadError> {
    if body.u32()? == 0 {
        return Ok(1);
    }
    let [poses, _, _] = counts(body)?;
    body.list(poses, 4, "times", Reader::f32).map(|_| poses)
}
