//! Low-polygon shapes, coloured from one small palette texture.

use std::f32::consts::TAU;

use glam::{Vec2, Vec3};
use transom_formats::Texture;
use transom_formats::dse::Dse;
use transom_formats::model::{Influence, Mesh, Part, Vertex};

pub const PALETTE_NAME: &str = "starter_palette";

#[derive(Clone, Copy)]
pub enum Paint {
    Wood,
    DarkWood,
    Iron,
    Teal,
    Stone,
    Ember,
    Ivory,
    Orange,
}

const COLORS: [[u8; 3]; 8] = [
    [190, 144, 92],
    [128, 88, 54],
    [58, 62, 70],
    [52, 130, 140],
    [186, 180, 168],
    [96, 34, 18],
    [226, 226, 220],
    [236, 130, 44],
];

pub fn palette() -> Texture {
    Texture::from_fn(128, 16, |x, _| {
        let [r, g, b] = COLORS[x as usize / 16];
        [r, g, b, 255]
    })
}

#[derive(Default)]
pub struct Builder {
    mesh: Mesh,
    /// What is added next follows this bone.
    pub bone: Option<u16>,
}

impl Builder {
    fn polygon(&mut self, corners: &[Vec3], paint: Paint) {
        let area: Vec3 = corners.iter().zip(corners.iter().cycle().skip(1)).map(|(a, b)| a.cross(*b)).sum();
        let uv = Vec2::new((paint as usize as f32 + 0.5) / COLORS.len() as f32, 0.5);
        self.mesh.push_polygon(corners.iter().map(|corner| Vertex::new(*corner, area.normalize_or(Vec3::Y), uv)));
        self.mesh.influences.extend(corners.iter().filter_map(|_| self.bone.map(Influence::rigid)));
    }

    /// Joins rings that run counter-clockwise seen from above, from the bottom up, and closes both ends.
    fn loft(&mut self, rings: &[Vec<Vec3>], paint: Paint) {
        for pair in rings.windows(2) {
            for side in 0..pair[0].len() {
                let next = (side + 1) % pair[0].len();
                self.polygon(&[pair[0][side], pair[0][next], pair[1][next], pair[1][side]], paint);
            }
        }
        self.polygon(&rings[0].iter().rev().copied().collect::<Vec<_>>(), paint);
        self.polygon(&rings[rings.len() - 1], paint);
    }

    /// A box with bevelled edges.
    pub fn block(&mut self, center: [f32; 3], size: [f32; 3], paint: Paint) {
        let half = Vec3::from(size) / 2.0;
        let bevel = (half.min_element() * 0.3).min(0.03);
        let ring = |y: f32, inset: f32| {
            let (x, z) = (half.x - inset, half.z - inset);
            let cut = bevel - inset * 0.9;
            let front = [(x - cut, z), (x, z - cut), (x, cut - z), (x - cut, -z)];
            let corners = front.into_iter().chain(front.map(|(x, z)| (-x, -z)));
            corners.map(|(x, z)| Vec3::from(center) + Vec3::new(x, y, z)).collect()
        };
        self.loft(
            &[ring(-half.y, bevel), ring(bevel - half.y, 0.0), ring(half.y - bevel, 0.0), ring(half.y, bevel)],
            paint,
        );
    }

    /// Turns a profile of radii and heights about the Y axis.
    pub fn lathe(&mut self, profile: &[(f32, f32)], paint: Paint) {
        let ring = |&(radius, y): &(f32, f32)| {
            let angles = (0..16).map(|side| side as f32 / 16.0 * TAU);
            angles.map(|angle| Vec3::new(angle.sin() * radius, y, angle.cos() * radius)).collect()
        };
        self.loft(&profile.iter().map(ring).collect::<Vec<_>>(), paint);
    }

    pub fn finish(self) -> Dse {
        let lods = vec![vec![Part { mesh: self.mesh.into(), material: 0 }]];
        Dse { skins: vec![vec![PALETTE_NAME.into()]], lods, ..Dse::default() }
    }
}
