use std::f32::consts::{PI, TAU};

use glam::Vec3;

use crate::{ReadError, Texture, texture};

const MAX_SIDE: u32 = 2048;

/// A picture of everything around a point. Its faces are square, and as Direct3D has them: toward +X, -X, +Y, -Y,
/// +Z and -Z of a space whose Z is the opposite of ours.
#[derive(Debug, PartialEq)]
pub struct CubeMap {
    pub faces: Vec<Texture>,
    /// The mean light from above, from the sides and from below.
    pub means: [Vec3; 3],
}

impl CubeMap {
    /// A DDS cube map, or a panorama twice as wide as it is high whose middle lies toward -Z.
    pub fn read(bytes: &[u8], extension: &str) -> Result<Self, ReadError> {
        let faces = match texture::read_cube_faces(bytes)? {
            Some(faces) => faces,
            None => unfold(&Texture::read(bytes, extension)?)?,
        };
        if faces[0].width != faces[0].height {
            return Err(ReadError::new("the faces of a cube map must be square"));
        }
        let faces: Vec<_> = faces
            .into_iter()
            .map(|face| if face.width > MAX_SIDE { face.resized(MAX_SIDE, MAX_SIDE) } else { face })
            .collect();
        let sides = [0, 1, 4, 5].map(|face| faces[face].mean()).into_iter().sum::<Vec3>() / 4.0;
        Ok(Self { means: [faces[2].mean(), sides, faces[3].mean()], faces })
    }
}

fn unfold(panorama: &Texture) -> Result<Vec<Texture>, ReadError> {
    let Texture { width, height, .. } = *panorama;
    if width != height * 2 {
        return Err(ReadError::new("a sky must be a DDS cube map, or a panorama twice as wide as it is high"));
    }
    let side = (width / 4).clamp(1, MAX_SIDE);
    let face = |face: usize| {
        Texture::from_fn(side, side, |x, y| {
            let [u, v] = [x, y].map(|at| (at as f32 + 0.5) / side as f32 * 2.0 - 1.0);
            let toward = [[1.0, -v, -u], [-1.0, -v, u], [u, 1.0, v], [u, -1.0, -v], [u, -v, 1.0], [-u, -v, -1.0]];
            let toward = Vec3::from(toward[face]).normalize();
            let (across, down) = (toward.x.atan2(toward.z) / TAU + 0.5, toward.y.acos() / PI);
            panorama
                .at(((across * width as f32) as u32).min(width - 1), ((down * height as f32) as u32).min(height - 1))
        })
    };
    Ok((0..6).map(face).collect())
}
