//! The render pass in which all views are shaded. For water it breaks off once, to copy what has been drawn so far.

use wgpu::BindingResource::TextureView;

use super::portal::Portals;
use crate::context::{Context, MAIN_VIEW, Pass, Phase};
use crate::encoder::{Encoder, Part};
use crate::gpu::Gpu;
use crate::layouts::{DEPTHS, IMAGE};
use crate::pipelines::{PipelineState, Pipelines};

/// What shows where no sky is drawn, in linear light. `portal.wgsl` has it too.
const BACKGROUND: wgpu::Color = wgpu::Color { r: 0.01, g: 0.0116, b: 0.0153, a: 1.0 };

pub(super) struct ScenePass {
    portals: Portals,
    backdrop: Pipelines,
}

impl ScenePass {
    pub fn new(gpu: &Gpu, before_portals: Vec<Box<dyn Phase>>, after_portals: Vec<Box<dyn Phase>>) -> Self {
        let backdrop = Pipelines::new(include_str!("backdrop.wgsl"), Some(gpu.layout(&[IMAGE, DEPTHS])));
        Self { portals: Portals::new(before_portals, after_portals), backdrop }
    }
}

impl Pass for ScenePass {
    fn encode(&mut self, context: &mut Context, encoder: &mut Encoder) {
        let (target, layout) = (context.target, context.scene.layouts.lit_view.clone());
        let colors = [(&target.hdr, BACKGROUND), (context.layer, wgpu::Color::TRANSPARENT)];
        let Some(backdrop) = context.backdrop else {
            return self
                .portals
                .draw_views(context, &mut encoder.begin_scene(&layout, colors, &target.depth, Part::Whole));
        };
        self.portals.draw_opaque(
            context,
            &mut encoder.begin_scene(&layout, colors, &target.depth, Part::First),
            MAIN_VIEW,
        );
        let inputs = [TextureView(&target.hdr.resolved), TextureView(&backdrop.depths)];
        context.fullscreen(encoder, &mut self.backdrop, PipelineState::new("corner", "copy"), &inputs, &backdrop.image);
        self.portals.draw_rest(
            context,
            &mut encoder.begin_scene(&layout, colors, &target.depth, Part::Last),
            MAIN_VIEW,
        );
    }
}
