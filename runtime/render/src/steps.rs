//! The order of drawing within a pass: a view, and in the midst of it the views through its windows.

use glam::Vec2;
use transom_formats::{Depth, Shading};
use transom_world::{Frame, View};

use crate::draws::{Draw, DrawBuilder, Geometry};
use crate::overlay::OverlayData;
use crate::pipelines::{Pass, Stage, Style};
use crate::uniforms::WindowData;

/// Draws that share a view, a stencil value and a scissor.
pub(crate) struct Step {
    /// In the order of [`Frame::views`].
    pub view: usize,
    pub stencil: u8,
    pub scissor: [Vec2; 2],
    pub draws: Vec<Draw>,
}

impl Step {
    pub fn of(slot: usize, view: &View, draws: Vec<Draw>) -> Self {
        Self { view: slot, stencil: view.stencil_level, scissor: view.scissor, draws }
    }
}

impl DrawBuilder<'_> {
    /// Only the main view has the editor's `shapes` in it.
    pub fn steps(&mut self, frame: &Frame, slot: usize, pass: Pass, shapes: &mut OverlayData, steps: &mut Vec<Step>) {
        let (view, overlay) = (slot.checked_sub(1).map_or(&frame.main, |index| &frame.through[index]), self.overlay);
        let (layers, has_color) = (self.draws(view, pass), pass == Pass::Color);
        let sky =
            (has_color && !frame.flat && overlay.shading != Shading::Wireframe).then(|| Draw::generated(Style::Sky, 3));
        steps.push(Step::of(slot, view, layers.opaque.into_iter().chain(layers.decals).chain(sky).collect()));
        for window in view.windows.iter().filter(|window| !overlay.hidden.contains(&window.id)) {
            let index = self.data.windows.len() as u32;
            self.data.windows.push(WindowData::new(window, view));
            self.data.is_animated |=
                window.view.is_none() && matches!(window.kind, transom_world::PortalKind::Portal { .. });
            let step = |stage, deeper: u8, scissor| {
                let draw = Draw { geometry: Geometry::Window(index), ..Draw::generated(Style::Window(pass, stage), 0) };
                Step { view: slot, stencil: view.stencil_level + deeper, scissor, draws: vec![draw] }
            };
            if let Some(inner) = window.view {
                steps.extend([step(Stage::Mark, 0, window.scissor), step(Stage::Clear, 1, window.scissor)]);
                self.steps(frame, inner + 1, pass, shapes, steps);
                steps.push(step(Stage::Seal, 1, window.scissor));
            }
            // The rim reaches a little past the outline.
            let margin = (window.scissor[1] - window.scissor[0]) * 0.05 + 0.004;
            steps.extend(
                has_color.then(|| step(Stage::Dress, 0, [window.scissor[0] - margin, window.scissor[1] + margin])),
            );
        }
        let mut rest = Vec::new();
        if has_color && slot == 0 {
            rest.extend(overlay.grid.filter(|_| !frame.flat).map(|_| Draw::generated(Style::Grid, 6)));
            rest.extend(shapes.draws(overlay, Depth::Tested));
        }
        rest.extend(layers.translucent);
        steps.push(Step::of(slot, view, rest));
    }
}
