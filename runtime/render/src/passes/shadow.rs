//! Draws each shadow's view into its tile of a shadow map.

use crate::batching::MeshPass;
use crate::context::{Context, Pass};
use crate::encoder::Encoder;

pub(super) struct Shadows;

impl Pass for Shadows {
    fn encode(&mut self, context: &mut Context, encoder: &mut Encoder) {
        let (frame, casters) = (context.frame, MeshPass { two_sided: true, ..MeshPass::DEPTH });
        let first = 1 + frame.through.len();
        let sets = [(first, &frame.shadows), (first + frame.shadows.len(), &frame.further_shadows)];
        for ((first, shadows), map) in sets.into_iter().zip(context.bindings.shadow_maps.clone()) {
            let Some(map) = map else { continue };
            let mut pass = encoder.begin(&context.scene.layouts.unlit_view, &[], Some(&map));
            for (view, shadow) in (first..).zip(shadows) {
                let [left, top, side] = shadow.tile.map(|texels| texels as f32);
                pass.raw.set_viewport(left, top, side, side, 0.0, 1.0);
                pass.raw.set_bind_group(0, &context.bindings.unlit[view], &[]);
                casters.draw_view(context, &mut pass, view);
            }
        }
    }
}
