//! The one editor of splines, whatever they are for.

use glam::{DVec3, Vec3};
use transom_core::{Depth, Id, Overlay};
use transom_level::spline::Point;
use transom_level::{Kind, Object, Spline};

use super::gizmo::HOT;
use super::select::DRAG_THRESHOLD;
use super::vertex::{GRAB, IDLE, PICKED};
use super::{Context, Flow, Gesture, GestureKey, Mode, Options, Pointer, Started, Step, Tools, decorations};
use crate::document::Document;
use crate::error::EditError;
use crate::model::snapping::Snapping;
use crate::model::viewport::Viewport;
use crate::{ops, query};

const HINT: &str = "Click: add a point, or insert one  ·  Drag a point: move it  ·  Shift+drag: raise it  ·  \
                    Ctrl+click: corner  ·  Delete: remove it  ·  Esc: begin another";
/// A point this near a surface, in metres, is dragged over surfaces. Any other keeps its height.
const RESTING: f32 = 0.3;

pub(super) struct SplineTool;

fn point_at(spline: &Spline, pointer: &Pointer) -> Option<usize> {
    let gap = |point: &Point| Some(pointer.viewport.project(point.position.as_vec3())?.distance(pointer.pixel));
    let gaps = spline.points.iter().enumerate().filter_map(|(index, point)| Some((gap(point)?, index)));
    gaps.filter(|(gap, _)| *gap <= GRAB).min_by(|a, b| a.0.total_cmp(&b.0)).map(|(_, index)| index)
}

/// The place on the curve under the pointer, and the index that a point there would have.
fn curve_at(spline: &Spline, pointer: &Pointer) -> Option<(DVec3, usize)> {
    let curve = spline.curve();
    let near = curve.pieces().filter_map(|[from, to]| {
        let (point, gap) = pointer.viewport.nearest_on([from, to].map(|end| end.position.as_vec3()), pointer.pixel)?;
        (gap <= GRAB).then(|| (gap, Snapping::FINE.point(point.as_dvec3()), from.span + 1))
    });
    near.min_by(|a, b| a.0.total_cmp(&b.0)).map(|(_, point, index)| (point, index))
}

/// On the surface under the pointer. A view from the side shows none, and there it is as deep as `last`.
fn place(document: &Document, options: &Options, pointer: &Pointer, own: Option<Id>, last: Option<DVec3>) -> DVec3 {
    let (viewport, ray) = (&pointer.viewport, pointer.viewport.ray(pointer.pixel));
    let axis = if viewport.is_flat() { viewport.depth_axis() } else { 1 };
    if let Some(hit) = query::ground_for_spline(document, &ray, own).filter(|_| axis == 1) {
        return document.shapes().snapped_on(&hit, options.snapping);
    }
    let level = last.unwrap_or_default();
    let on_level = ray.on_plane(level.as_vec3(), Vec3::AXES[axis]).filter(|point| point.distance(ray.origin) < 5000.0);
    options.snapping.point(on_level.unwrap_or(ray.at(8.0)).as_dvec3())
}

impl Mode for SplineTool {
    fn press(&self, Context { document, options, pending }: &mut Context, pointer: &Pointer) -> Started {
        let edited = query::selected_spline(document).map(|(id, spline)| (id, spline.clone()));
        let held = edited.as_ref().and_then(|(_, spline)| point_at(spline, pointer));
        let inserted = edited.as_ref().and_then(|(_, spline)| curve_at(spline, pointer));
        let mut splines = query::hits_under(document, &pointer.viewport, pointer.pixel).take(1);
        let other = splines.next().map(|hit| document.tree().source_of(hit.id));
        drop(splines);
        let is_spline = |id: &Id| edited.is_none() && document.object(*id).and_then(Object::spline).is_some();
        if let Some(other) = other.filter(is_spline) {
            document.select([other]);
            return Ok(Box::new(super::Click));
        }
        let (id, mut spline) = edited.unwrap_or_else(|| (document.new_id(), Spline::new(options.purpose, [])));
        let (label, index) = match (held, inserted) {
            (Some(index), _) if pointer.ctrl => {
                spline.points[index].corner ^= true;
                ("Change corner", index)
            }
            (Some(index), _) => ("Move point", index),
            (None, Some((position, index))) => {
                spline.points.insert(index, Point { width: spline.points[index - 1].width, ..Point::at(position) });
                ("Insert point", index)
            }
            (None, None) => {
                let index = if pending.point == Some(0) && spline.points.len() > 1 { 0 } else { spline.points.len() };
                let last = spline.points.get(index.saturating_sub(1));
                let position = place(document, options, pointer, Some(id), last.map(|last| last.position));
                let width = last.map_or(1.0, |last| last.width);
                spline.points.insert(index, Point { corner: pointer.ctrl, width, ..Point::at(position) });
                (if spline.points.len() == 1 { "Begin a spline" } else { "Add point" }, index)
            }
        };
        let (start, home) = (spline.points[index].position, document.home());
        let old =
            document.object(id).cloned().unwrap_or_else(|| Object::new("", Kind::Spline(spline.clone())).under(home));
        document.begin(label);
        let put = document.transaction().put([(id, Object { kind: Kind::Spline(spline), ..old })]);
        put.inspect_err(|_| document.cancel())?;
        document.select([id]);
        pending.point = Some(index);
        let seen = pointer.viewport.project(start.as_vec3()).map(|pixel| pointer.viewport.ray(pixel));
        let behind = seen.and_then(|ray| query::ground_for_spline(document, &ray, Some(id)));
        let rests = behind.is_some_and(|hit| (hit.point - start.as_vec3()).dot(hit.normal).abs() < RESTING);
        Ok(Box::new(Drag {
            id,
            index,
            start,
            from: *pointer,
            rests,
            axis: pointer.shift.then_some(1),
            has_begun: false,
        }))
    }

    fn hint(&self, _: &Tools) -> &'static str {
        HINT
    }

    fn draw(&self, tools: &Tools, document: &Document, viewport: &Viewport, overlay: &mut Overlay) {
        let Some((_, spline)) = query::selected_spline(document) else { return };
        let hot = tools.hovering().and_then(|pointer| point_at(spline, pointer));
        for (index, point) in spline.points.iter().enumerate() {
            let color = match Some(index) {
                own if own == hot => HOT,
                own if own == tools.pending.point => PICKED,
                _ => IDLE,
            };
            decorations::dot(point.position.as_vec3(), viewport, color, overlay);
        }
        let inserted = tools.hovering().filter(|_| hot.is_none()).and_then(|pointer| curve_at(spline, pointer));
        if let Some((point, _)) = inserted {
            let radius = viewport.pixel_size(point.as_vec3()) * 6.0;
            overlay.outline(
                &Overlay::circle(point.as_vec3(), viewport.camera.forward(), radius, 12),
                HOT,
                2.0,
                Depth::OnTop,
            );
        }
    }

    fn cursor(&self, document: &Document, options: &Options, pointer: &Pointer) -> Option<DVec3> {
        let (id, spline) = query::selected_spline(document).unzip();
        let is_free =
            spline.is_none_or(|spline| point_at(spline, pointer).is_none() && curve_at(spline, pointer).is_none());
        let last = spline.and_then(|spline| spline.points.last()).map(|last| last.position);
        is_free.then(|| place(document, options, pointer, id, last))
    }
}

/// The spline goes with its last point.
pub(super) fn delete(document: &mut Document, picked: &mut Option<usize>) -> Result<(), EditError> {
    match (query::selected_spline(document), *picked) {
        (Some((id, spline)), Some(index)) if spline.points.len() > index.max(1) => {
            document
                .edit("Remove point", |tx| ops::change_spline(tx, id, |spline| drop(spline.points.remove(index))))?;
            *picked = Some(index.saturating_sub(1));
            Ok(())
        }
        _ => document.transact(ops::delete_selected),
    }
}

struct Drag {
    id: Id,
    index: usize,
    start: DVec3,
    from: Pointer,
    /// Whether it began on a surface.
    rests: bool,
    axis: Option<usize>,
    has_begun: bool,
}

impl Gesture for Drag {
    fn moved(&mut self, Context { document, options, .. }: &mut Context, pointer: &Pointer) -> Step {
        self.has_begun |= pointer.pixel.distance(self.from.pixel) >= DRAG_THRESHOLD;
        let position = match self.axis {
            _ if !self.has_begun => None,
            None if self.rests => Some(place(document, options, pointer, Some(self.id), Some(self.start))),
            axis => {
                let offset =
                    super::handles::dragged(&self.from, pointer, self.start, axis.map(|axis| DVec3::AXES[axis]));
                offset.map(|offset| self.start + options.snapping.point(offset))
            }
        };
        if let Some(position) = position {
            ops::change_spline(&mut document.transaction(), self.id, |spline| {
                spline.points[self.index].position = position
            })?;
        }
        Ok(Flow::Continue)
    }

    fn key(&mut self, context: &mut Context, key: GestureKey) -> Step {
        if let GestureKey::Axis(axis) = key {
            self.axis = Some(query::units(context.document).axis(axis));
        }
        Ok(Flow::Continue)
    }

    fn hint(&self) -> &'static str {
        "X, Y, Z: limit to an axis  ·  G: snap on or off  ·  Esc or right-click: cancel"
    }
}
