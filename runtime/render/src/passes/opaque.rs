//! Shades what needs no sorting by depth: opaque meshes, plants, blends and decals.

use transom_core::{Material, Opacity, Shading};
use transom_world::Source;

use crate::batching::MeshPass;
use crate::context::{Context, Phase, ViewId};
use crate::encoder::RenderPass;

pub(super) struct Opaque;

impl Phase for Opaque {
    fn draw(&mut self, context: &mut Context, pass: &mut RenderPass, view: ViewId) {
        let editing = context.frame.editing;
        let accepts =
            |source: &_, material: &Material| (editing || !material.editor_only) && !is_sorted(source, material);
        shaded(context, &accepts).draw_view(context, pass, view);
    }
}

/// Whether it is left to the transparent phase.
pub(super) fn is_sorted(source: &Source, material: &Material) -> bool {
    material.opacity == Opacity::Blended && !material.is_blend && !matches!(source, Source::Decal | Source::Plant)
}

pub(super) fn shaded<'a>(context: &Context, accepts: &'a dyn Fn(&Source, &Material) -> bool) -> MeshPass<'a> {
    MeshPass {
        accepts,
        only: None,
        fragment: Some("shade"),
        discarding_fragment: "shade_clipped",
        shades: true,
        two_sided: false,
        wireframe: context.overlay.shading == Shading::Wireframe,
    }
}
