//! The one render pass in which all views are shaded.

use super::portal::Portals;
use crate::context::{Context, Pass, Phase};
use crate::encoder::{Encoder, clear};

/// What shows where no sky is drawn, in linear light. `portal.wgsl` has it too.
const BACKDROP: wgpu::Color = wgpu::Color { r: 0.01, g: 0.0116, b: 0.0153, a: 1.0 };

pub(super) struct ScenePass(Portals);

impl ScenePass {
    pub fn new(before_portals: Vec<Box<dyn Phase>>, after_portals: Vec<Box<dyn Phase>>) -> Self {
        Self(Portals::new(before_portals, after_portals))
    }
}

impl Pass for ScenePass {
    fn encode(&mut self, context: &mut Context, encoder: &mut Encoder) {
        let target = context.target;
        let colors = [(&target.hdr, BACKDROP), (context.layer, wgpu::Color::TRANSPARENT)]
            .map(|(buffer, color)| clear(&buffer.resolved, buffer.multisampled.as_ref(), color));
        let mut pass = encoder.begin(&context.scene.layouts.lit_view, &colors, Some(&target.depth));
        self.0.draw_views(context, &mut pass);
    }
}
