//! Brings the HDR picture and its bloom into the range of the output.

use wgpu::BindingResource::{Sampler, TextureView};

use crate::context::{Context, Pass};
use crate::encoder::Encoder;
use crate::gpu::Gpu;
use crate::layouts::{IMAGE, SAMPLER};
use crate::pipelines::{PipelineState, Pipelines};

pub(super) struct Tonemap(Pipelines);

impl Tonemap {
    pub fn new(gpu: &Gpu) -> Self {
        Self(Pipelines::new(include_str!("tonemap.wgsl"), Some(gpu.layout(&[IMAGE, IMAGE, SAMPLER]))))
    }
}

impl Pass for Tonemap {
    fn encode(&mut self, context: &mut Context, encoder: &mut Encoder) {
        let Some(effects) = context.effects else { return };
        let inputs = [TextureView(&effects.hdr), TextureView(&effects.bloom[0]), Sampler(&context.scene.clamped)];
        context.fullscreen(encoder, &mut self.0, PipelineState::new("corner", "present"), &inputs, context.output);
    }
}
