//! The HUD, captions, labels and menus, over a finished picture. Each text is set on the CPU, and kept as a texture.

mod layout;
mod typesetter;

use std::collections::HashMap;
use std::sync::Arc;

use bytemuck::{Pod, Zeroable};
use glam::{UVec2, Vec2};
use transom_core::{Rgba, Texture};
use wgpu::BindingResource::{Sampler, TextureView};
use wgpu::TextureFormat::{R8Unorm, Rgba8Unorm};
use wgpu::util::DeviceExt;
use wgpu::vertex_attr_array;

use self::layout::{Fill, Quad};
use self::typesetter::Typesetter;
use crate::context::{Context, Pass};
use crate::encoder::{Encoder, load};
use crate::gpu::{Gpu, texture_descriptor};
use crate::layouts::{IMAGE, SAMPLER};
use crate::pipelines::{PipelineState, Pipelines, VertexLayout, per_instance};

/// A larger picture is halved, since it has no mipmaps.
const MAX_PICTURE_SIDE: u32 = 3840;
const QUAD: VertexLayout = per_instance::<QuadData>(&vertex_attr_array![
    0 => Float32x2, 1 => Float32x2, 2 => Float32x2, 3 => Float32x2, 4 => Unorm8x4, 5 => Unorm8x4, 6 => Float32, 7 => Uint32
]);

#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
struct QuadData {
    corner: Vec2,
    size: Vec2,
    screen: Vec2,
    /// The share of the texture that shows, about its middle.
    crop: Vec2,
    colors: [Rgba; 2],
    radius: f32,
    is_picture: u32,
}

impl QuadData {
    fn new(&Quad { rect, colors, radius, ref fill }: &Quad, screen: Vec2) -> Self {
        let picture = if let Fill::Picture(texture) = fill { Some(texture) } else { None };
        let stretch =
            picture.map_or(Vec2::ONE, |texture| rect.size / UVec2::new(texture.width, texture.height).as_vec2());
        let (crop, is_picture) = (stretch / stretch.max_element(), picture.is_some().into());
        Self { corner: rect.corner, size: rect.size, screen, crop, colors, radius, is_picture }
    }
}

pub(super) struct TextRenderer {
    pipelines: Pipelines,
    typesetter: Typesetter,
    /// Those of the last picture, by the address of what they show, which the fill keeps from being reused.
    textures: HashMap<usize, (Fill, wgpu::TextureView)>,
}

impl TextRenderer {
    pub fn new(gpu: &Gpu) -> Self {
        let pipelines = Pipelines::new(include_str!("text.wgsl"), Some(gpu.layout(&[IMAGE, SAMPLER])));
        Self { pipelines, typesetter: Typesetter::new(), textures: HashMap::new() }
    }
}

impl Pass for TextRenderer {
    fn encode(&mut self, context: &mut Context, encoder: &mut Encoder) {
        let screen = UVec2::from(context.target.size).as_vec2();
        // The caches stay, since another pane of the editor may be using them.
        if !context.overlay.has_text() {
            return;
        }
        self.typesetter.use_font(context.overlay.font.as_ref());
        let quads = layout::quads(
            &mut self.typesetter,
            context.overlay,
            context.frame.main.to_clip_from(glam::Vec3::ZERO),
            screen,
            context.target.scale,
        );
        self.typesetter.sweep();
        let mut earlier = std::mem::take(&mut self.textures);
        let mut pass = context.begin_2d(encoder, load(context.output));
        let state = PipelineState::blended("corner", "shade");
        pass.set_pipeline(
            &mut self.pipelines,
            PipelineState { buffers: &[QUAD], color_writes: wgpu::ColorWrites::COLOR, ..state },
        );
        for run in quads.chunk_by(|one, next| address(&one.fill) == address(&next.fill)) {
            let fill = &run[0].fill;
            let (_, texture) = self.textures.entry(address(fill)).or_insert_with_key(|key| {
                earlier.remove(key).unwrap_or_else(|| (fill.clone(), upload(context.gpu, fill)))
            });
            pass.set_inputs(&self.pipelines, &[TextureView(texture), Sampler(&context.scene.clamped)]);
            // They are no part of the scene's statistics.
            let counted = pass.stats.draw_calls;
            pass.draw_instances(6, &Vec::from_iter(run.iter().map(|quad| QuadData::new(quad, screen))));
            pass.stats.draw_calls = counted;
        }
    }
}

fn address(fill: &Fill) -> usize {
    match fill {
        Fill::Plain => 0,
        Fill::Text(ink) => Arc::as_ptr(ink).addr(),
        Fill::Picture(texture) => Arc::as_ptr(texture).addr(),
    }
}

fn upload(gpu: &Gpu, fill: &Fill) -> wgpu::TextureView {
    let create = |size: [u32; 2], format, bytes: &[u8]| {
        let descriptor = texture_descriptor(size, format);
        let texture = gpu.device.create_texture_with_data(&gpu.queue, &descriptor, Default::default(), bytes);
        texture.create_view(&Default::default())
    };
    match fill {
        Fill::Plain => create([1, 1], R8Unorm, &[255]),
        Fill::Text(ink) => create(ink.size.into(), R8Unorm, &ink.coverage),
        Fill::Picture(texture) => {
            let mut sizes = std::iter::successors(Some(texture.full().premultiplied()), Texture::halved);
            let fitting = sizes.find(|picture| picture.width.max(picture.height) <= MAX_PICTURE_SIDE);
            let picture = fitting.expect("halving ends at one texel");
            create([picture.width, picture.height], Rgba8Unorm, picture.texels.as_flattened())
        }
    }
}
