//! Draws a view, and in the midst of it the views through its portals, mirrors and monitors.
//!
//! The stencil holds how many portals deep each pixel is. It is raised within a portal, that view is drawn, and it is
//! lowered again.

use bytemuck::{Pod, Zeroable};
use glam::{Affine3A, Vec2, Vec4};
use transom_world::{PortalKind, PortalView, View};
use wgpu::{ColorWrites, StencilOperation, vertex_attr_array};

use crate::context::{Context, MAIN_VIEW, Phase, ViewId};
use crate::encoder::RenderPass;
use crate::gpu_scene::{Rows, rows};
use crate::pipelines::{BLEND_LIGHT, PipelineState, Pipelines, VertexLayout, per_instance};

const PORTAL: VertexLayout = per_instance::<PortalData>(
    &vertex_attr_array![0 => Float32x4, 1 => Float32x4, 2 => Float32x4, 3 => Float32x4, 4 => Float32x4],
);

#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
struct PortalData {
    rows: Rows,
    shape: Vec4,
    color: Vec4,
}

impl PortalData {
    fn new(portal: &PortalView, view: &View) -> Self {
        let color = match portal.kind {
            PortalKind::Portal { color } => color.extend(0.0),
            PortalKind::Mirror => Vec4::W,
            PortalKind::Monitor => Vec4::W * 2.0,
            PortalKind::Miss { color } => color.extend(3.0),
        };
        let from_eye = Affine3A::from_translation(-view.eye) * portal.placement;
        Self {
            rows: rows(&from_eye.inverse()),
            shape: portal.half.extend(portal.progress).extend(portal.view.is_some().into()),
            color,
        }
    }
}

/// The steps of drawing a portal, in order. Its view comes after the second.
#[derive(Clone, Copy, PartialEq)]
enum Stage {
    /// Raises the stencil where it shows.
    Mark,
    /// Clears colour and depth there.
    Clear,
    /// Lowers the stencil again, and leaves the portal's own depth.
    Seal,
    /// Its rim or frame.
    Rim,
}

impl Stage {
    fn state(self, has_color: bool) -> PipelineState {
        let base = |fragment| PipelineState { buffers: &[PORTAL], ..PipelineState::new("corner", fragment) };
        let (color_writes, raise, lower) =
            (ColorWrites::empty(), StencilOperation::IncrementClamp, StencilOperation::DecrementClamp);
        let overwriting = |fragment| PipelineState { depth_test: false, depth_write: true, ..base(fragment) };
        match (self, has_color) {
            (Self::Mark, true) => PipelineState { color_writes, stencil: raise, ..base("mark") },
            (Self::Mark, false) => PipelineState { stencil: raise, ..base("mark_depth") },
            (Self::Clear, true) => overwriting("clear"),
            (Self::Clear, false) => PipelineState { fragment: None, ..overwriting("clear") },
            (Self::Seal, true) => PipelineState { color_writes, stencil: lower, ..overwriting("seal") },
            // Ambient occlusion wants the depths of what is seen through it.
            (Self::Seal, false) => PipelineState { fragment: None, stencil: lower, depth_test: false, ..base("seal") },
            (Self::Rim, _) => PipelineState { blend: Some(BLEND_LIGHT), ..base("rim") },
        }
    }
}

pub(super) struct Portals {
    pipelines: Pipelines,
    /// What each view draws before its portals, and after them.
    before: Vec<Box<dyn Phase>>,
    after: Vec<Box<dyn Phase>>,
}

impl Portals {
    pub fn new(before: Vec<Box<dyn Phase>>, after: Vec<Box<dyn Phase>>) -> Self {
        Self { pipelines: Pipelines::new(include_str!("portal.wgsl"), None), before, after }
    }

    pub fn draw_views(&mut self, context: &mut Context, pass: &mut RenderPass) {
        self.draw_view(context, pass, MAIN_VIEW);
    }

    fn draw_view(&mut self, context: &mut Context, pass: &mut RenderPass, id: ViewId) {
        self.draw_opaque(context, pass, id);
        self.draw_rest(context, pass, id);
    }

    /// What comes before a view's portals, and those with all that is seen through them.
    pub fn draw_opaque(&mut self, context: &mut Context, pass: &mut RenderPass, id: ViewId) {
        let (view, overlay) = (context.views[id], context.overlay);
        draw_phases(&mut self.before, context, pass, id);
        for portal in view.windows.iter().filter(|portal| !overlay.hidden.contains(&portal.id)) {
            if let Some(inner) = portal.view {
                self.draw_stage(context, pass, id, portal, Stage::Mark);
                self.draw_stage(context, pass, id, portal, Stage::Clear);
                self.draw_view(context, pass, inner + 1);
                self.draw_stage(context, pass, id, portal, Stage::Seal);
            }
            if pass.has_color() {
                self.draw_stage(context, pass, id, portal, Stage::Rim);
            }
            // A closed portal swirls.
            pass.stats.is_animated |= portal.view.is_none() && matches!(portal.kind, PortalKind::Portal { .. });
        }
    }

    pub fn draw_rest(&mut self, context: &mut Context, pass: &mut RenderPass, id: ViewId) {
        draw_phases(&mut self.after, context, pass, id);
    }

    fn draw_stage(&mut self, context: &Context, pass: &mut RenderPass, id: ViewId, portal: &PortalView, stage: Stage) {
        let (view, [min, max]) = (context.views[id], portal.scissor);
        let stencil = view.stencil_level + u8::from(matches!(stage, Stage::Clear | Stage::Seal));
        // The rim reaches a little past the outline.
        let margin = if stage == Stage::Rim { (max - min) * 0.05 + 0.004 } else { Vec2::ZERO };
        if select_view(context, pass, id, stencil, [min - margin, max + margin]) {
            pass.set_pipeline(&mut self.pipelines, stage.state(pass.has_color()));
            pass.draw_instances(3, &[PortalData::new(portal, view)]);
        }
    }
}

fn draw_phases(phases: &mut [Box<dyn Phase>], context: &mut Context, pass: &mut RenderPass, id: ViewId) {
    let view = context.views[id];
    if select_view(context, pass, id, view.stencil_level, view.scissor) {
        phases.iter_mut().for_each(|phase| phase.draw(context, pass, id));
    }
}

/// False if the scissor leaves nothing to draw.
fn select_view(context: &Context, pass: &mut RenderPass, id: ViewId, stencil: u8, scissor: [Vec2; 2]) -> bool {
    let groups = if pass.has_color() { &context.bindings.lit } else { &context.bindings.unlit };
    pass.raw.set_bind_group(0, &groups[id], &[]);
    pass.raw.set_stencil_reference(stencil.into());
    pass.set_scissor(scissor)
}
