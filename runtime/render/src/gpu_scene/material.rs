use std::sync::Arc;

use bytemuck::{Pod, Zeroable};
use glam::{Vec2, Vec3, Vec4};
use transom_core::{Material, Opacity, Texture};

use super::texture::ColorSpace::{self, Linear, Srgb};

/// As `shaders/mesh.wgsl` declares `Material`.
#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
pub(crate) struct MaterialUniform {
    color: Vec4,
    glow: Vec3,
    cutoff: f32,
    image_size: Vec2,
    roughness: f32,
    metal: f32,
    relief: f32,
    unlit: f32,
    blended: f32,
    has_maps: f32,
    is_layered: f32,
    parallax: f32,
    padding: Vec2,
}

impl MaterialUniform {
    pub fn new(material: &Material) -> Self {
        Self {
            color: material.color,
            glow: material.glow,
            cutoff: if let Opacity::Cutout(cutoff) = material.opacity { cutoff } else { -1.0 },
            image_size: material.image_size().as_vec2(),
            roughness: material.roughness.clamp(0.0, 1.0),
            metal: material.metal.clamp(0.0, 1.0),
            relief: material.normal_map.as_ref().map_or(0.0, |_| material.normal_strength),
            unlit: material.unlit.into(),
            blended: (material.opacity == Opacity::Blended).into(),
            is_layered: material.layers.is_some().into(),
            parallax: material.parallax,
            padding: Vec2::ZERO,
            has_maps: (material.surface_map.is_some() || material.glow_map.is_some()).into(),
        }
    }
}

/// In the order of their bindings.
pub(super) fn maps(material: &Material) -> [(Option<&Arc<Texture>>, ColorSpace); 4] {
    match &material.layers {
        Some(layers) => layers.each_ref().map(|layer| (Some(layer), Srgb)),
        None => [
            (material.texture.as_ref(), Srgb),
            (material.normal_map.as_ref(), Linear),
            (material.surface_map.as_ref(), Linear),
            (material.glow_map.as_ref(), Srgb),
        ],
    }
}
