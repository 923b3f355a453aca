//! The sky and its clouds, wherever nothing opaque was drawn.

use transom_core::Shading;

use crate::context::{Context, Phase, ViewId};
use crate::encoder::RenderPass;
use crate::pipelines::{PipelineState, Pipelines};

pub(super) struct Sky(Pipelines);

impl Sky {
    pub fn new() -> Self {
        Self(Pipelines::new(include_str!("sky.wgsl"), None))
    }
}

impl Phase for Sky {
    fn draw(&mut self, context: &mut Context, pass: &mut RenderPass, _: ViewId) {
        if !context.frame.flat && context.overlay.shading != Shading::Wireframe {
            pass.set_pipeline(&mut self.0, PipelineState::new("corner", "shade"));
            pass.draw(3, 1);
        }
    }
}
