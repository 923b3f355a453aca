//! The two tools that only point at places: the measuring tape, and the one that sets the pivot.

use glam::DVec3;
use transom_core::{Depth, Overlay};

use super::gizmo::HOT;
use super::{
    AXIS_COLORS, Context, Flow, Gesture, Mode, Options, Pointer, Started, Step, Tool, Tools, decorations, push,
};
use crate::document::Document;
use crate::model::snapping::Snapping;
use crate::model::units::Units;
use crate::model::viewport::Viewport;
use crate::{ops, query};

const HINT: &str = "Drag: measure between two corners or grid points  ·  G: snap on or off  ·  Esc: back";
const PIVOT_HINT: &str = "Click: put the pivot on a corner or a grid point  ·  Esc: leave the tool";

pub(super) struct MeasureTool;

impl Mode for MeasureTool {
    fn press(&self, context: &mut Context, pointer: &Pointer) -> Started {
        Ok(Box::new(Tape(point_at(context.document, context.options.snapping, pointer))))
    }

    fn hint(&self, _: &Tools) -> &'static str {
        HINT
    }

    fn draw(&self, tools: &Tools, document: &Document, viewport: &Viewport, overlay: &mut Overlay) {
        if let Some(ends) = tools.pending.measured {
            draw(ends, query::units(document), viewport, overlay);
        }
    }

    fn cursor(&self, document: &Document, options: &Options, pointer: &Pointer) -> Option<DVec3> {
        Some(point_at(document, options.snapping, pointer))
    }

    fn shows_grid(&self) -> bool {
        true
    }
}

/// A nearby corner, or else a point of the grid on the surface.
fn point_at(document: &Document, snapping: Snapping, pointer: &Pointer) -> DVec3 {
    let corner = query::corner_near(document, &pointer.viewport, pointer.pixel, |_| snapping.on);
    corner.unwrap_or_else(|| query::spot_under(document, &pointer.viewport, pointer.pixel, snapping, None).0)
}

/// The straight line, and how far it goes along each axis.
fn draw([from, to]: [DVec3; 2], units: Units, viewport: &Viewport, overlay: &mut Overlay) {
    let mut stretch = |from: DVec3, to: DVec3, color, width| {
        overlay.line(from.as_vec3(), to.as_vec3(), color, width, Depth::OnTop);
        overlay.labels.push((from.midpoint(to).as_vec3(), units.length(from.distance(to))));
    };
    let (axes, mut at) = (Vec::from_iter([0, 2, 1].into_iter().filter(|axis| from[*axis] != to[*axis])), from);
    if axes.len() > 1 {
        for axis in axes {
            let start = at;
            at[axis] = to[axis];
            stretch(start, at, AXIS_COLORS[units.axis(axis)], 1.0);
        }
    }
    stretch(from, to, HOT, 2.0);
    for end in [from, to] {
        decorations::dot(end.as_vec3(), viewport, HOT, overlay);
    }
}

struct Tape(DVec3);

impl Gesture for Tape {
    fn moved(&mut self, context: &mut Context, pointer: &Pointer) -> Step {
        let mut end = point_at(context.document, context.options.snapping, pointer);
        if pointer.viewport.is_flat() {
            end[pointer.viewport.depth_axis()] = self.0[pointer.viewport.depth_axis()];
        }
        context.pending.measured = (end != self.0).then_some([self.0, end]);
        Ok(Flow::Continue)
    }

    fn hint(&self) -> &'static str {
        HINT
    }
}

pub(super) struct PivotTool;

impl Mode for PivotTool {
    fn press(&self, _: &mut Context, _: &Pointer) -> Started {
        Ok(Box::new(PlacePivot))
    }

    fn hint(&self, _: &Tools) -> &'static str {
        PIVOT_HINT
    }

    fn draw(&self, tools: &Tools, document: &Document, _: &Viewport, overlay: &mut Overlay) {
        push::draw_target(tools, document, overlay);
    }

    fn cursor(&self, document: &Document, options: &Options, pointer: &Pointer) -> Option<DVec3> {
        Some(point_at(document, options.snapping, pointer))
    }

    fn shows_grid(&self) -> bool {
        true
    }
}

struct PlacePivot;

impl Gesture for PlacePivot {
    fn moved(&mut self, _: &mut Context, _: &Pointer) -> Step {
        Ok(Flow::Continue)
    }

    fn released(&mut self, context: &mut Context, pointer: &Pointer) -> Step {
        ops::set_pivot(context.document, Some(point_at(context.document, context.options.snapping, pointer)));
        context.options.tool = Tool::Rotate;
        Ok(Flow::Finish)
    }

    fn hint(&self) -> &'static str {
        PIVOT_HINT
    }
}
