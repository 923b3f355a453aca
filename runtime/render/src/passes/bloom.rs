//! Blurs what is brighter than white, down a chain of smaller textures and up again.

use wgpu::BindingResource::{Sampler, TextureView};

use crate::context::{Context, Pass};
use crate::encoder::Encoder;
use crate::gpu::Gpu;
use crate::layouts::{IMAGE, SAMPLER};
use crate::pipelines::{PipelineState, Pipelines};

pub(super) struct Bloom(Pipelines);

impl Bloom {
    pub fn new(gpu: &Gpu) -> Self {
        Self(Pipelines::new(include_str!("bloom.wgsl"), Some(gpu.layout(&[IMAGE, IMAGE, SAMPLER]))))
    }
}

impl Pass for Bloom {
    fn encode(&mut self, context: &mut Context, encoder: &mut Encoder) {
        let Some(effects) = context.effects else { return };
        let mut step = |state, from, into| {
            let inputs = [TextureView(from), TextureView(&context.layer.resolved), Sampler(&context.scene.clamped)];
            context.fullscreen(encoder, &mut self.0, state, &inputs, into);
        };
        step(PipelineState::new("corner", "threshold"), &context.target.hdr.resolved, &effects.bloom[0]);
        for pair in effects.bloom.windows(2) {
            step(PipelineState::new("corner", "downsample"), &pair[0], &pair[1]);
        }
        for pair in effects.bloom.windows(2).rev() {
            step(PipelineState::blended("corner", "upsample"), &pair[1], &pair[0]);
        }
    }
}
