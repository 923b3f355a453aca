//! A terrain's layers on the GPU: two arrays of images, and the numbers of each layer.

use std::sync::Arc;

use bytemuck::{Pod, Zeroable};
use glam::{Vec2, Vec3};
use transom_core::texture::MapUse;
use transom_core::{Material, Texture, UvAxis};
use wgpu::TextureFormat::{Rgba8Unorm, Rgba8UnormSrgb};
use wgpu::TextureViewDimension::D2Array;

use super::texture::upload;
use crate::gpu::Gpu;

/// Of the colours, and of the other maps.
const MAX_SIDES: [u32; 2] = [2048, 1024];
const MAX_LAYERS: usize = 8;

/// As `shaders/terrain.wgsl` declares `Layer`.
#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
struct LayerUniform {
    color: Vec3,
    roughness: f32,
    repeats: Vec2,
    relief: f32,
    metal: f32,
    has_maps: f32,
    padding: [f32; 3],
}

pub(super) struct GpuLayers {
    pub colors: wgpu::TextureView,
    pub maps: wgpu::TextureView,
    pub uniform: wgpu::Buffer,
}

/// The longest of some maps' sides, since all the images of an array have one size.
fn side_of<'a>(maps: impl Iterator<Item = &'a Arc<Texture>>, most: u32) -> u32 {
    maps.map(|map| map.full_size().max_element()).max().unwrap_or(1).next_power_of_two().min(most)
}

fn fitted(map: &Option<Arc<Texture>>, usage: MapUse, side: u32, blank: [u8; 4]) -> Texture {
    match map.as_ref().map(|map| map.mipmaps(usage, side).swap_remove(0)) {
        Some(image) if (image.width, image.height) == (side, side) => image,
        Some(image) => image.resized(side, side),
        None => Texture::from_fn(side, side, |_, _| blank),
    }
}

impl GpuLayers {
    pub fn upload(gpu: &Gpu, layers: &[Arc<Material>]) -> Self {
        let plain = Arc::new(Material::default());
        // OpenGL takes a single layer for a plain texture.
        let all = Vec::from_iter(layers.iter().chain([&plain; 2]).take(layers.len().clamp(2, MAX_LAYERS)));
        let side = side_of(all.iter().filter_map(|layer| layer.texture.as_ref()), MAX_SIDES[0]);
        let color =
            |layer: &&Arc<Material>| fitted(&layer.texture, MapUse::Color, side, [255; 4]).mipmaps(MapUse::Color, side);
        let colors = upload(gpu, Rgba8UnormSrgb, D2Array, &Vec::from_iter(all.iter().map(color)));

        let side =
            side_of(all.iter().flat_map(|layer| [&layer.normal_map, &layer.surface_map]).flatten(), MAX_SIDES[1]);
        let packed = |layer: &&Arc<Material>| {
            let normals = fitted(&layer.normal_map, MapUse::Normals, side, [128; 4]);
            let factors = fitted(&layer.surface_map, MapUse::Data, side, [255; 4]);
            let texels = normals
                .texels
                .iter()
                .zip(&factors.texels)
                .map(|([x, y, ..], [_, rough, metal, _])| [*x, *y, *rough, *metal]);
            Texture::new(side, side, texels.collect()).mipmaps(MapUse::Data, side)
        };
        let maps = upload(gpu, Rgba8Unorm, D2Array, &Vec::from_iter(all.iter().map(packed)));

        let mut numbers = [LayerUniform::zeroed(); MAX_LAYERS];
        for (uniform, layer) in numbers.iter_mut().zip(&all) {
            *uniform = LayerUniform {
                color: layer.color.truncate(),
                roughness: layer.roughness,
                repeats: (layer.image_size() * UvAxis::DEFAULT_SCALE).recip().as_vec2(),
                relief: layer.normal_map.as_ref().map_or(0.0, |_| layer.normal_strength),
                metal: layer.metal,
                has_maps: (layer.normal_map.is_some() || layer.surface_map.is_some()).into(),
                padding: [0.0; 3],
            };
        }
        Self { colors, maps, uniform: gpu.buffer(bytemuck::bytes_of(&numbers), wgpu::BufferUsages::UNIFORM) }
    }
}
