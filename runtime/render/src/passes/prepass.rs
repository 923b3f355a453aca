//! Depth at half size, through portals too, for ambient occlusion and soft particles.

use super::portal::Portals;
use crate::batching::MeshPass;
use crate::context::{Context, Pass, Phase, ViewId};
use crate::encoder::{Encoder, RenderPass};

pub(super) struct Prepass(Portals);

impl Prepass {
    pub fn new() -> Self {
        Self(Portals::new(vec![Box::new(Occluders)], Vec::new()))
    }
}

impl Pass for Prepass {
    fn encode(&mut self, context: &mut Context, encoder: &mut Encoder) {
        let Some(effects) = context.effects else { return };
        let mut pass = encoder.begin(&context.scene.layouts.unlit_view, &[], Some(&effects.depth));
        self.0.draw_views(context, &mut pass);
    }
}

struct Occluders;

impl Phase for Occluders {
    fn draw(&mut self, context: &mut Context, pass: &mut RenderPass, view: ViewId) {
        MeshPass::DEPTH.draw_view(context, pass, view);
    }
}
