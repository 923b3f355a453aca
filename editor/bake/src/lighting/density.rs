//! The size of texels, and the grid of tiles that follows from it.

use glam::DVec3;
use transom_geometry::{Plane, extent_of};

use super::chart::{TILE, uv_axes};

/// Of one face or mesh.
const MAX_TEXELS_A_FACE: f64 = 16_384.0;

/// How large texels are, and how many rays they get.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(super) struct Density {
    pub texel: f32,
    /// Multiplies every size, where the level would have too many texels.
    pub scale: f32,
    /// Multiplies the number of rays.
    pub rays: f32,
}

impl Density {
    /// For a surface of this many square metres, which may have a size of its own.
    pub fn texel_for(self, area: f64, own: Option<f32>) -> f32 {
        let mut texel = own.unwrap_or(self.texel);
        while area / f64::from(texel).powi(2) > MAX_TEXELS_A_FACE {
            texel *= 2.0;
        }
        texel * self.scale
    }
}

/// A polygon cut by the grid of tiles across an axis, each part with its place in that grid.
pub(super) fn tiles(corners: Vec<DVec3>, axis: usize, texel: f32) -> Vec<([i32; 2], Vec<DVec3>)> {
    let (size, mut parts) = (f64::from(texel) * TILE, vec![([0; 2], corners)]);
    for (slot, across) in uv_axes(axis).into_iter().enumerate() {
        for (mut place, mut rest) in std::mem::take(&mut parts) {
            let [min, max] = extent_of(rest.iter().copied()).map(|corner| corner[across] / size);
            place[slot] = (min + 1e-6).floor() as i32;
            while f64::from(place[slot] + 1) < max - 1e-6 {
                let border = Plane { normal: DVec3::AXES[across], distance: f64::from(place[slot] + 1) * size };
                parts.push((place, border.keep_behind(rest.clone())));
                (rest, place[slot]) = (border.flipped().keep_behind(rest), place[slot] + 1);
            }
            parts.push((place, rest));
        }
        parts.retain(|(_, part)| part.len() > 2);
    }
    parts
}
