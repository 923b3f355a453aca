//! Low-polygon shapes, coloured from one small palette texture.

use std::f32::consts::TAU;

use glam::{Affine3A, Vec2, Vec3};
use transom_codecs::dse::Dse;
use transom_core::Texture;
use transom_core::model::{Influence, Mesh, Part, Vertex};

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
    /// What is added next is moved by this.
    pub placement: Affine3A,
    /// What is added next is a hull too.
    pub is_solid: bool,
    /// What is added next is in the second material, and its paint is not used.
    pub glows: bool,
    glowing: Mesh,
    hulls: Vec<Vec<Vec3>>,
}

impl Builder {
    fn polygon(&mut self, corners: &[Vec3], paint: Paint) {
        let corners: Vec<_> = corners.iter().map(|corner| self.placement.transform_point3(*corner)).collect();
        let area: Vec3 = corners.iter().zip(corners.iter().cycle().skip(1)).map(|(a, b)| a.cross(*b)).sum();
        let uv = Vec2::new((paint as usize as f32 + 0.5) / COLORS.len() as f32, 0.5);
        let mesh = if self.glows { &mut self.glowing } else { &mut self.mesh };
        mesh.push_polygon(corners.iter().map(|corner| Vertex::new(*corner, area.normalize_or(Vec3::Y), uv)));
        mesh.influences.extend(corners.iter().filter_map(|_| self.bone.map(Influence::rigid)));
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
        if self.is_solid {
            self.hulls.push(rings.iter().flatten().map(|point| self.placement.transform_point3(*point)).collect());
        }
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

    /// A box that collides, and is not drawn.
    pub fn hull(&mut self, center: [f32; 3], size: [f32; 3]) {
        let (center, half) = (Vec3::from(center), Vec3::from(size) / 2.0);
        self.hulls.push(transom_core::Bounds { min: center - half, max: center + half }.corners().into());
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
        self.finish_with(&[])
    }

    /// With a skin for each of the materials that what glows can have.
    pub fn finish_with(self, glows: &[&str]) -> Dse {
        let parts = [self.mesh, self.glowing].into_iter().enumerate().filter(|(_, mesh)| !mesh.indices.is_empty());
        let lods = vec![parts.map(|(material, mesh)| Part::new(mesh, material)).collect()];
        let mut skins: Vec<_> = glows.iter().map(|glow| vec![PALETTE_NAME.into(), (*glow).into()]).collect();
        skins.extend(skins.is_empty().then(|| vec![PALETTE_NAME.into()]));
        Dse { skins, lods, hulls: self.hulls, ..Dse::default() }
    }
}
