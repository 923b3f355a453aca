//! The two tools that only point at places: the measuring tape, and the one that sets the pivot.

use glam::DVec3;
use transom_formats::{Depth, Overlay};

use super::gizmo::HOT;
use super::{AXIS_COLORS, Context, Flow, Gesture, Pointer, Snapping, Step, Tool, decorations, short};
use crate::{Document, Viewport};

pub(super) const HINT: &str = "Drag: measure between two corners or grid points  ·  G: snap on or off  ·  Esc: back";
pub(super) const PIVOT_HINT: &str = "Click: put the pivot on a corner or a grid point  ·  Esc: leave the tool";

/// A nearby corner, or else a point of the grid on the surface.
pub(super) fn point_at(document: &Document, snapping: Snapping, pointer: &Pointer) -> DVec3 {
    let corner = document.corner_near(&pointer.viewport, pointer.pixel, |_| snapping.on);
    corner.unwrap_or_else(|| document.spot(&pointer.viewport, pointer.pixel, snapping, None).0)
}

/// The straight line, and how far it goes along each axis.
pub(super) fn draw([from, to]: [DVec3; 2], viewport: &Viewport, overlay: &mut Overlay) {
    let mut stretch = |from: DVec3, to: DVec3, color, width| {
        overlay.line(from.as_vec3(), to.as_vec3(), color, width, Depth::OnTop);
        overlay.labels.push((from.midpoint(to).as_vec3(), format!("{} m", short(from.distance(to)))));
    };
    let (axes, mut at) = (Vec::from_iter([0, 2, 1].into_iter().filter(|axis| from[*axis] != to[*axis])), from);
    for axis in axes.iter().copied().filter(|_| axes.len() > 1) {
        let start = at;
        at[axis] = to[axis];
        stretch(start, at, AXIS_COLORS[axis], 1.0);
    }
    stretch(from, to, HOT, 2.0);
    for end in [from, to] {
        decorations::dot(end.as_vec3(), viewport, HOT, overlay);
    }
}

pub(super) struct Tape(DVec3);

impl Tape {
    pub fn start(context: &Context, pointer: &Pointer) -> Self {
        Self(point_at(context.document, context.options.snapping, pointer))
    }
}

impl Gesture for Tape {
    fn moved(&mut self, context: &mut Context, pointer: &Pointer) -> Step {
        let mut end = point_at(context.document, context.options.snapping, pointer);
        if pointer.viewport.is_flat() {
            end[pointer.viewport.depth_axis()] = self.0[pointer.viewport.depth_axis()];
        }
        context.pending.measured = Some([self.0, end]).filter(|_| end != self.0);
        Ok(Flow::Continue)
    }

    fn hint(&self) -> &'static str {
        HINT
    }
}

pub(super) struct PlacePivot;

impl Gesture for PlacePivot {
    fn moved(&mut self, _: &mut Context, _: &Pointer) -> Step {
        Ok(Flow::Continue)
    }

    fn released(&mut self, context: &mut Context, pointer: &Pointer) -> Step {
        context.document.set_pivot(Some(point_at(context.document, context.options.snapping, pointer)));
        context.options.tool = Tool::Rotate;
        Ok(Flow::Finish)
    }

    fn hint(&self) -> &'static str {
        PIVOT_HINT
    }
}
