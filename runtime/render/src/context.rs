//! What a pass is, and what it is given.

use transom_core::Overlay;
use transom_world::{Frame, View};

use crate::encoder::{Encoder, RenderPass, load};
use crate::gpu::Gpu;
use crate::gpu_scene::GpuScene;
use crate::pipelines::{PipelineState, Pipelines};
use crate::target::{Backdrop, ColorBuffer, Effects, Target};
use crate::views::ViewBindings;

/// Records any number of render passes.
pub(crate) trait Pass: Send + Sync {
    fn encode(&mut self, context: &mut Context, encoder: &mut Encoder);
}

/// Draws one kind of thing for one view, within a render pass that shows many views through portals.
pub(crate) trait Phase: Send + Sync {
    fn draw(&mut self, context: &mut Context, pass: &mut RenderPass, view: ViewId);
}

/// A view's place in [`Frame::views`].
pub(crate) type ViewId = usize;
pub(crate) const MAIN_VIEW: ViewId = 0;

/// All that passes know of the picture being drawn.
pub(crate) struct Context<'a> {
    pub gpu: &'a Gpu,
    pub frame: &'a Frame,
    pub overlay: &'a Overlay,
    pub scene: &'a mut GpuScene,
    pub views: Vec<&'a View>,
    pub bindings: ViewBindings,
    pub target: &'a Target,
    /// None if ambient occlusion and bloom are off.
    pub effects: Option<&'a Effects>,
    /// None unless the main view has water that can use it.
    pub backdrop: Option<&'a Backdrop>,
    /// The target's sRGB layer for this picture.
    pub layer: &'a ColorBuffer,
    pub output: &'a wgpu::TextureView,
    /// Whether the target's mask was drawn for this picture.
    pub has_mask: bool,
}

impl Context<'_> {
    /// Begins a pass with the main view bound, and no depth.
    pub fn begin_2d<'e>(
        &self,
        encoder: &'e mut Encoder,
        color: Option<wgpu::RenderPassColorAttachment>,
    ) -> RenderPass<'e> {
        let mut pass = encoder.begin(&self.scene.layouts.unlit_view, &[color], None);
        pass.raw.set_bind_group(0, &self.bindings.unlit[MAIN_VIEW], &[]);
        pass
    }

    /// Runs a fragment shader over all of `into`.
    pub fn fullscreen(
        &self,
        encoder: &mut Encoder,
        pipelines: &mut Pipelines,
        state: PipelineState,
        inputs: &[wgpu::BindingResource],
        into: &wgpu::TextureView,
    ) {
        let mut pass = self.begin_2d(encoder, load(into));
        pass.set_pipeline(pipelines, state);
        pass.set_inputs(pipelines, inputs);
        pass.draw(3, 1);
    }
}
