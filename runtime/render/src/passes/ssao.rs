//! Screen-space ambient occlusion, from the prepass's depths.

use wgpu::BindingResource::TextureView;

use crate::context::{Context, Pass};
use crate::encoder::Encoder;
use crate::gpu::Gpu;
use crate::layouts::DEPTHS;
use crate::pipelines::{PipelineState, Pipelines};

pub(super) struct Ssao(Pipelines);

impl Ssao {
    pub fn new(gpu: &Gpu) -> Self {
        Self(Pipelines::new(include_str!("ssao.wgsl"), Some(gpu.layout(&[DEPTHS]))))
    }
}

impl Pass for Ssao {
    fn encode(&mut self, context: &mut Context, encoder: &mut Encoder) {
        let Some(effects) = context.effects else { return };
        let (state, inputs) = (PipelineState::new("corner", "occlusion"), [TextureView(&effects.depths)]);
        context.fullscreen(encoder, &mut self.0, state, &inputs, &effects.occlusion);
    }
}
