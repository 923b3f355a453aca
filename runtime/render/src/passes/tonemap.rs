//! Composites the HDR target, the sRGB layer and the bloom, tone-maps them, and encodes the output as sRGB.

use wgpu::BindingResource::{Sampler, TextureView};

use crate::context::{Context, Pass};
use crate::encoder::Encoder;
use crate::gpu::Gpu;
use crate::layouts::{IMAGE, SAMPLER};
use crate::pipelines::{PipelineState, Pipelines};

pub(super) struct Tonemap(Pipelines);

impl Tonemap {
    pub fn new(gpu: &Gpu) -> Self {
        Self(Pipelines::new(include_str!("tonemap.wgsl"), Some(gpu.layout(&[IMAGE, IMAGE, IMAGE, SAMPLER]))))
    }
}

impl Pass for Tonemap {
    fn encode(&mut self, context: &mut Context, encoder: &mut Encoder) {
        let (hdr, layer) = (&context.target.hdr.resolved, &context.layer.resolved);
        let (entry, bloom) = context.effects.map_or(("plain", hdr), |effects| ("with_bloom", &effects.bloom[0]));
        let inputs = [TextureView(hdr), TextureView(layer), TextureView(bloom), Sampler(&context.scene.clamped)];
        context.fullscreen(encoder, &mut self.0, PipelineState::new("corner", entry), &inputs, context.output);
    }
}
