//! The outline of selected models: they are drawn into a mask, and then its edge into the picture.

use transom_world::Source;
use wgpu::BindingResource::TextureView;

use crate::batching::MeshPass;
use crate::context::{Context, MAIN_VIEW, Pass, Phase, ViewId};
use crate::encoder::{Encoder, RenderPass, clear};
use crate::gpu::Gpu;
use crate::layouts::IMAGE;
use crate::pipelines::{PipelineState, Pipelines};

pub(super) struct Mask;

impl Pass for Mask {
    fn encode(&mut self, context: &mut Context, encoder: &mut Encoder) {
        if context.overlay.outlined.is_empty() {
            return;
        }
        let selected = MeshPass {
            accepts: &|source, _| matches!(source, Source::Model { .. }),
            only: Some(&context.overlay.outlined),
            fragment: Some("cover"),
            discarding_fragment: "cover",
            ..MeshPass::DEPTH
        };
        let mut pass = context.begin_2d(encoder, clear(&context.target.mask, wgpu::Color::BLACK));
        let batches = selected.batches(context, &mut pass, MAIN_VIEW);
        selected.draw(context, &mut pass, &batches);
        context.has_mask = !batches.is_empty();
    }
}

pub(super) struct Outline(Pipelines);

impl Outline {
    pub fn new(gpu: &Gpu) -> Self {
        Self(Pipelines::new(include_str!("outline.wgsl"), Some(gpu.layout(&[IMAGE]))))
    }
}

impl Phase for Outline {
    fn draw(&mut self, context: &mut Context, pass: &mut RenderPass, view: ViewId) {
        if view == MAIN_VIEW && context.has_mask {
            let state = PipelineState { depth_test: false, ..PipelineState::blended("corner", "outline") };
            pass.set_pipeline(&mut self.0, state);
            pass.set_inputs(&self.0, &[TextureView(&context.target.mask)]);
            pass.draw(3, 1);
        }
    }
}
