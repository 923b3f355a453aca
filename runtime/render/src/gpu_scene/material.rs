use bytemuck::{Pod, Zeroable};
use glam::{Vec2, Vec3, Vec4};
use transom_core::{Material, Opacity};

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
    is_blend: f32,
    parallax: f32,
    has_mappings: f32,
    occlusion: f32,
    water: Vec4,
    /// For each map: the columns of its matrix; and its offset, and whether it takes the second UVs.
    mappings: [[Vec4; 2]; 5],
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
            is_blend: material.is_blend.into(),
            water: material
                .water
                .map_or(Vec4::ZERO, |water| [water.clarity, water.waves, water.wavelength, water.flow].into()),
            parallax: material.parallax,
            has_mappings: material.mappings.iter().any(|mapping| !mapping.is_direct()).into(),
            occlusion: material.occlusion_map.as_ref().map_or(0.0, |_| material.occlusion_strength),
            mappings: material.mappings.map(|mapping| {
                let offset = mapping.transform.translation.extend(mapping.uses_second_uvs.into());
                [mapping.transform.matrix2.to_cols_array().into(), offset.extend(0.0)]
            }),
            has_maps: (material.surface_map.is_some() || material.glow_map.is_some()).into(),
        }
    }
}
