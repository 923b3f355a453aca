//! Uploads images, with their mipmaps.

use transom_codecs::sprite::Sprite;
use transom_core::{CubeMap, Texture};
use wgpu::TextureFormat::{Rgba8Unorm, Rgba8UnormSrgb};
use wgpu::TextureViewDimension::{self, Cube, D2, D2Array};
use wgpu::util::{DeviceExt, TextureDataOrder};

use crate::gpu::{Gpu, texture_descriptor};

/// Particles are never drawn large enough to need more.
const MAX_SPRITE_SIDE: u32 = 512;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum ColorSpace {
    Linear,
    Srgb,
}

pub(super) fn upload_map(gpu: &Gpu, texture: &Texture, space: ColorSpace) -> wgpu::TextureView {
    let largest = gpu.device.limits().max_texture_dimension_2d;
    let levels = mip_chain(texture.clone()).skip_while(|level| level.width.max(level.height) > largest);
    upload(gpu, if space == ColorSpace::Srgb { Rgba8UnormSrgb } else { Rgba8Unorm }, D2, &[levels.collect()])
}

pub(super) fn upload_sky(gpu: &Gpu, sky: &CubeMap) -> wgpu::TextureView {
    upload(gpu, Rgba8UnormSrgb, Cube, &Vec::from_iter(sky.faces.iter().map(|face| mip_chain(face.clone()).collect())))
}

/// An array with a layer for each image. A quad stretches any image over itself, so all can take one size.
pub(super) fn upload_sprite(gpu: &Gpu, sprite: &Sprite) -> wgpu::TextureView {
    let side = |of: fn(&Texture) -> u32| sprite.images.iter().map(of).max().unwrap_or(1).min(MAX_SPRITE_SIDE);
    let (width, height) = (side(|image| image.width), side(|image| image.height));
    // OpenGL takes a single layer for a plain texture.
    let images = sprite.images.iter().cycle().take(sprite.images.len().max(2));
    let layers = Vec::from_iter(images.map(|image| mip_chain(image.premultiplied().resized(width, height)).collect()));
    upload(gpu, Rgba8Unorm, D2Array, &layers)
}

fn mip_chain(largest: Texture) -> impl Iterator<Item = Texture> {
    std::iter::successors(Some(largest), Texture::halved)
}

/// Takes the mipmap levels of each layer.
fn upload(
    gpu: &Gpu,
    format: wgpu::TextureFormat,
    dimension: TextureViewDimension,
    layers: &[Vec<Texture>],
) -> wgpu::TextureView {
    let mut descriptor = texture_descriptor([layers[0][0].width, layers[0][0].height], format);
    descriptor.size.depth_or_array_layers = layers.len() as u32;
    descriptor.mip_level_count = layers[0].len() as u32;
    let texels = Vec::from_iter(layers.iter().flatten().map(|level| level.texels.as_flattened())).concat();
    let texture = gpu.device.create_texture_with_data(&gpu.queue, &descriptor, TextureDataOrder::LayerMajor, &texels);
    texture.create_view(&wgpu::TextureViewDescriptor { dimension: Some(dimension), ..Default::default() })
}
