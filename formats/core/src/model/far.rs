//! What baking makes of a tree for the bands that its species gives no model for.

use std::sync::Arc;

use glam::{Vec2, Vec3, Vec3Swizzles};

use super::{Mesh, Vertex};
use crate::{Bounds, Texture};

#[derive(Clone, Debug, PartialEq)]
pub struct FarLods {
    /// For each part of the model, fewer triangles over its vertices.
    pub simplified: Vec<Vec<u32>>,
    /// The views of [`Self::cards`], side by side.
    pub impostor: Arc<Texture>,
}

impl FarLods {
    /// Two crossed cards and a level one, each as its top left corner and its edges across and down.
    pub fn cards(bounds: Bounds) -> [[Vec3; 3]; 3] {
        let (radius, height) =
            (bounds.min.xz().abs().max(bounds.max.xz().abs()).max_element() * 1.04, bounds.size().y * 1.02);
        let (top, down) = (Vec3::Y * (bounds.min.y + height), Vec3::NEG_Y * height);
        let [x, z] = [Vec3::X, Vec3::Z].map(|axis| axis * radius.max(1e-3));
        [[top - x, x * 2.0, down], [top - z, z * 2.0, down], [top + down * 0.45 - x - z, x * 2.0, z * 2.0]]
    }

    /// Its normals lean out from the trunk, so that it is lit as something round.
    pub fn mesh(bounds: Bounds) -> Mesh {
        let mut mesh = Mesh::default();
        for (index, [corner, across, down]) in Self::cards(bounds).into_iter().enumerate() {
            mesh.push_polygon([Vec2::ZERO, Vec2::Y, Vec2::ONE, Vec2::X].map(|at| {
                let position = corner + across * at.x + down * at.y;
                let normal = (position.with_y(0.0).normalize_or_zero() + Vec3::Y).normalize();
                Vertex::new(position, normal, Vec2::new((index as f32 + at.x) / 3.0, at.y.clamp(0.004, 0.996)))
            }));
        }
        mesh
    }
}
