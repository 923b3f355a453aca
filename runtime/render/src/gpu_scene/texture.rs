//! Uploads images, with their mipmaps.

use transom_codecs::sprite::Sprite;
use transom_core::texture::{BlockCache, BlockFormat, Blocks, MapUse};
use transom_core::{CubeMap, Texture};
use wgpu::TextureFormat::{Bc1RgbaUnorm, Bc3RgbaUnorm, Bc5RgUnorm, Rgba8Unorm, Rgba8UnormSrgb};
use wgpu::TextureViewDimension::{self, Cube, D2, D2Array};
use wgpu::util::{DeviceExt, TextureDataOrder};

use crate::gpu::{Gpu, texture_descriptor};

/// Of all the images of a sprite together. Beyond it, each is halved.
const MAX_SPRITE_TEXELS: u32 = 1 << 26;

/// None for a map that the device takes as plain texels.
pub(super) fn block_format(gpu: &Gpu, texture: &Texture, usage: MapUse) -> Option<BlockFormat> {
    BlockFormat::of(texture, usage).filter(|_| gpu.device.features().contains(wgpu::Features::TEXTURE_COMPRESSION_BC))
}

pub(super) fn upload_map(
    gpu: &Gpu,
    texture: &Texture,
    usage: MapUse,
    max_side: u32,
    cache: Option<&dyn BlockCache>,
) -> wgpu::TextureView {
    let max_side = max_side.min(gpu.device.limits().max_texture_dimension_2d);
    let in_use = |format: wgpu::TextureFormat| if usage.is_color() { format.add_srgb_suffix() } else { format };
    let blocks = block_format(gpu, texture, usage).and_then(|_| Blocks::of(texture, usage, cache)?.within(max_side));
    let Some(blocks) = blocks else { return upload(gpu, in_use(Rgba8Unorm), D2, &[texture.mipmaps(usage, max_side)]) };
    let format = in_use([Bc1RgbaUnorm, Bc3RgbaUnorm, Bc5RgUnorm][blocks.format as usize]);
    let descriptor = wgpu::TextureDescriptor {
        mip_level_count: blocks.level_count(),
        ..texture_descriptor(blocks.size.into(), format)
    };
    let texture =
        gpu.device.create_texture_with_data(&gpu.queue, &descriptor, TextureDataOrder::LayerMajor, &blocks.bytes);
    texture.create_view(&Default::default())
}

pub(super) fn upload_sky(gpu: &Gpu, sky: &CubeMap) -> wgpu::TextureView {
    upload(
        gpu,
        Rgba8UnormSrgb,
        Cube,
        &Vec::from_iter(sky.faces.iter().map(|face| face.mipmaps(MapUse::Color, u32::MAX))),
    )
}

/// An array with a layer for each image. A quad stretches any image over itself, so all can take one size.
pub(super) fn upload_sprite(gpu: &Gpu, sprite: &Sprite) -> wgpu::TextureView {
    let side = |of: fn(&Texture) -> u32| sprite.images.iter().map(of).max().unwrap_or(1);
    let (mut width, mut height) = (side(|image| image.width), side(|image| image.height));
    while width * height > MAX_SPRITE_TEXELS / sprite.images.len().max(2) as u32 {
        (width, height) = (width.div_ceil(2), height.div_ceil(2));
    }
    // OpenGL takes a single layer for a plain texture.
    let images = sprite.images.iter().cycle().take(sprite.images.len().max(2));
    let layers = Vec::from_iter(
        images.map(|image| image.premultiplied().resized(width, height).mipmaps(MapUse::Data, u32::MAX)),
    );
    upload(gpu, Rgba8Unorm, D2Array, &layers)
}

/// Takes the mipmap levels of each layer.
pub(super) fn upload(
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
