//! The one render pass in which all views are shaded.

use super::portal::Portals;
use crate::context::{Context, Pass, Phase};
use crate::encoder::{Encoder, clear};

/// What shows where no sky is drawn.
const BACKDROP: wgpu::Color = wgpu::Color { r: 0.1, g: 0.11, b: 0.13, a: 1.0 };

pub(super) struct ScenePass(Portals);

impl ScenePass {
    pub fn new(before_portals: Vec<Box<dyn Phase>>, after_portals: Vec<Box<dyn Phase>>) -> Self {
        Self(Portals::new(before_portals, after_portals))
    }
}

impl Pass for ScenePass {
    fn encode(&mut self, context: &mut Context, encoder: &mut Encoder) {
        let target = context.target;
        let into = context.effects.map_or(context.output, |effects| &effects.hdr);
        let colors = [clear(into, target.multisampled(context.gpu, into.texture().format()), BACKDROP)];
        let mut pass = encoder.begin(&context.scene.layouts.lit_view, &colors, Some(&target.depth));
        self.0.draw_views(context, &mut pass);
    }
}
