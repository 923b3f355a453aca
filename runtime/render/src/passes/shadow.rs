//! Draws each shadow's view into its tile of a shadow map, unless the tile has just that picture already.

use std::collections::HashSet;
use std::sync::Arc;

use glam::DMat4;
use transom_core::Id;
use transom_world::{Copies, Shadow};

use crate::batching::MeshPass;
use crate::context::{Context, Pass};
use crate::encoder::Encoder;
use crate::pipelines::{PipelineState, Pipelines};

pub(super) struct Shadows {
    clearing: Pipelines,
    /// For each of a frame's two sets.
    drawn: [Option<Drawn>; 2],
}

/// What a map holds.
struct Drawn {
    /// The map, and the target that it was drawn for.
    textures: [wgpu::TextureView; 2],
    hidden: Arc<HashSet<Id>>,
    tiles: Vec<([u32; 3], DMat4, Vec<Copies>)>,
}

impl Shadows {
    pub fn new() -> Self {
        Self { clearing: Pipelines::new(include_str!("shadow.wgsl"), None), drawn: Default::default() }
    }
}

/// Plants sway, and a shader may do anything.
fn is_still(shadow: &Shadow) -> bool {
    let is_plain = |copies: &Copies| copies.piece.parts.iter().all(|part| copies.material(part).shader.is_none());
    shadow.view.plants.is_empty() && shadow.view.copies.iter().all(is_plain)
}

fn is_same(one: &Copies, other: &Copies) -> bool {
    Arc::ptr_eq(&one.piece, &other.piece)
        && one.material_override.as_ref().map(Arc::as_ptr) == other.material_override.as_ref().map(Arc::as_ptr)
        && one.pose.as_ref().map(|pose| pose.as_ptr()) == other.pose.as_ref().map(|pose| pose.as_ptr())
        && (one.skin, one.clip_plane, &one.picked) == (other.skin, other.clip_plane, &other.picked)
        && (Arc::ptr_eq(&one.placed, &other.placed) || one.placed == other.placed)
}

impl Pass for Shadows {
    fn encode(&mut self, context: &mut Context, encoder: &mut Encoder) {
        let (frame, casters) = (context.frame, MeshPass { two_sided: true, ..MeshPass::DEPTH });
        let first = 1 + frame.through.len();
        let sets = [(first, &frame.shadows), (first + frame.shadows.len(), &frame.further_shadows)];
        let clearing = PipelineState {
            fragment: None,
            depth_write: true,
            depth_test: false,
            ..PipelineState::new("furthest", "")
        };
        for (((first, shadows), map), slot) in
            sets.into_iter().zip(context.bindings.shadow_maps.clone()).zip(&mut self.drawn)
        {
            let Some(map) = map else { continue };
            let (textures, hidden) = ([map, context.target.depth.clone()], context.overlay.hidden.clone());
            let before = slot.take().filter(|before| before.textures == textures && before.hidden == hidden);
            let is_kept = |Shadow { view, tile, .. }: &Shadow| {
                before.iter().flat_map(|before| &before.tiles).any(|(own, world_to_clip, copies)| {
                    (own, *world_to_clip, copies.len()) == (tile, view.world_to_clip, view.copies.len())
                        && copies.iter().zip(&view.copies).all(|(one, other)| is_same(one, other))
                })
            };
            let stale =
                Vec::from_iter((first..).zip(shadows).filter(|(_, shadow)| !(is_still(shadow) && is_kept(shadow))));
            let keeps_any = stale.len() < shadows.len();
            if !stale.is_empty() {
                let layout = &context.scene.layouts.unlit_view;
                let mut pass = if keeps_any {
                    encoder.resume_depth(layout, &textures[0])
                } else {
                    encoder.begin(layout, &[], Some(&textures[0]))
                };
                for (view, shadow) in stale {
                    let [left, top, side] = shadow.tile.map(|texels| texels as f32);
                    pass.raw.set_viewport(left, top, side, side, 0.0, 1.0);
                    pass.raw.set_bind_group(0, &context.bindings.unlit[view], &[]);
                    if keeps_any {
                        pass.set_pipeline(&mut self.clearing, clearing);
                        pass.draw(3, 1);
                    }
                    casters.draw_view(context, &mut pass, view);
                    pass.stats.shadows += 1;
                }
            }
            let still = shadows.iter().filter(|shadow| is_still(shadow));
            let tiles =
                still.map(|shadow| (shadow.tile, shadow.view.world_to_clip, shadow.view.copies.clone())).collect();
            *slot = Some(Drawn { textures, hidden, tiles });
        }
    }
}
