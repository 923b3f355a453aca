//! Dragging a gizmo's handle, or the selection itself.

use glam::{DVec3, Vec2, Vec3};
use transom_core::{Depth, Id, Overlay};
use transom_level::{Kind, Motion, Object};

use super::gizmo::{ARM, AXIS_COLORS};
use super::vertex::Corners;
use super::{Context, Flow, Gesture, GestureKey, Gizmo, Handle, Pointer, Step, Tool, Typed, short};
use crate::document::Document;
use crate::error::EditError;
use crate::model::snapping::Snapping;
use crate::model::viewport::Viewport;
use crate::{ops, query};

const SNAP_DEGREES: f64 = 15.0;
const SNAP_FACTOR: f64 = 0.1;
const SMALLEST_FACTOR: f64 = 0.01;

pub(super) struct Drag {
    gizmo: Gizmo,
    handle: Handle,
    /// The point that was taken hold of.
    held: Vec3,
    from: Pointer,
    subject: Subject,
    /// The corner of the subject that snaps to the corners of other brushes.
    anchor: DVec3,
    /// The size of a selection of brushes alone, whose faces scaling keeps on the grid.
    brush_size: Option<DVec3>,
    typed: Typed,
    motion: Option<Motion>,
}

/// As it was at the start. Every step begins again from this, so that no error builds up.
enum Subject {
    Objects(Vec<(Id, Object)>, ops::Riders),
    Corners(Corners),
}

fn nearest(points: impl Iterator<Item = DVec3>, to: Vec3) -> Option<DVec3> {
    points.min_by(|a, b| a.distance(to.as_dvec3()).total_cmp(&b.distance(to.as_dvec3())))
}

impl Drag {
    pub fn start(
        document: &mut Document,
        gizmo: Gizmo,
        handle: Handle,
        held: Vec3,
        from: &Pointer,
    ) -> Result<Self, EditError> {
        document.begin(match gizmo.tool {
            _ if from.ctrl => "Duplicate",
            Tool::Rotate => "Rotate",
            Tool::Scale => "Scale",
            _ => "Move",
        });
        if from.ctrl {
            ops::add_copies_of_selected(&mut document.transaction())?;
        }
        let (ids, brushes) =
            (document.indexes().with_followers(document.selection().clone()), query::selected_brushes(document));
        let originals = query::copies_of(document, ids.iter().copied());
        let only_brushes = originals.iter().all(|(_, object)| matches!(object.kind, Kind::Brush(_) | Kind::Group(_)));
        let brush_size =
            if only_brushes { document.shapes().extent_of(brushes).map(|[min, max]| max - min) } else { None };
        let corners =
            ids.iter().filter_map(|id| document.shapes().solid(*id)).flat_map(|solid| solid.vertices.iter().copied());
        let anchor = nearest(corners, held).unwrap_or(gizmo.pivot);
        let subject = Subject::Objects(originals, ops::Riders::on(document, &ids));
        Ok(Self {
            gizmo,
            handle,
            held,
            from: *from,
            subject,
            anchor,
            brush_size,
            typed: Typed::default(),
            motion: None,
        })
    }

    pub fn of_corners(
        document: &mut Document,
        corners: Corners,
        gizmo: Gizmo,
        handle: Handle,
        held: Vec3,
        from: &Pointer,
    ) -> Self {
        document.begin("Move corners");
        let (anchor, subject) =
            (nearest(corners.picked.iter().copied(), held).unwrap_or(gizmo.pivot), Subject::Corners(corners));
        Self {
            gizmo,
            handle,
            held,
            from: *from,
            subject,
            anchor,
            brush_size: None,
            typed: Typed::default(),
            motion: None,
        }
    }

    /// An object moves by whole grid steps, and a corner onto the grid.
    fn snapped(&self, offset: DVec3, snapping: Snapping) -> DVec3 {
        match self.subject {
            Subject::Objects(..) => snapping.point(offset),
            Subject::Corners(_) => snapping.point(self.anchor + offset) - self.anchor,
        }
    }

    /// The move that puts the anchor on the corner of another brush that is under the pointer.
    fn onto_corner(&self, document: &Document, pointer: &Pointer) -> Option<Motion> {
        let wanted = pointer.to_corner && !matches!(self.gizmo.tool, Tool::Rotate | Tool::Scale);
        let corner = wanted.then(|| {
            query::corner_near(document, &pointer.viewport, pointer.pixel, |id| !document.is_affected(id))
        })??;
        let offset = corner - self.anchor;
        Some(Motion::Move(match self.handle {
            Handle::Axis(axis) => offset.project_onto_normalized(self.gizmo.axis(axis)),
            Handle::Plane(axis) if pointer.viewport.is_flat() => offset.reject_from_normalized(self.gizmo.axis(axis)),
            _ => offset,
        }))
    }

    /// None where the pointer says nothing usable, as across the horizon.
    fn motion(&self, pointer: &Pointer, snapping: Snapping) -> Option<Motion> {
        let Gizmo { pivot, frame, tool, units, .. } = self.gizmo;
        Some(match self.handle {
            Handle::Ring(axis) => {
                let step = if snapping.on { SNAP_DEGREES } else { 0.1 };
                let degrees = self
                    .typed
                    .value()
                    .map(|typed| typed * units.sign(axis))
                    .or_else(|| Some((self.angle(pointer, axis)? / step).round() * step))?;
                Motion::Turn { pivot, axis: self.gizmo.axis(axis), degrees }
            }
            _ if tool == Tool::Scale => Motion::Scale { pivot, frame, factors: self.factors(pointer, snapping)? },
            Handle::Axis(axis) => {
                let distance = self
                    .typed
                    .length(units)
                    .map(|typed| typed * units.sign(axis))
                    .or_else(|| Some(self.snapped(DVec3::splat(self.along(pointer, axis)?), snapping)[axis]))?;
                Motion::Move(self.gizmo.axis(axis) * distance)
            }
            Handle::Plane(axis) => {
                let local = frame.inverse() * self.across(pointer, axis)?;
                let mut offset = self.typed.length(units).map_or(self.snapped(local, snapping), |distance| {
                    let main = local.abs().max_position();
                    DVec3::AXES[main] * distance * local[main].signum()
                });
                offset[axis] = 0.0;
                Motion::Move(frame * offset)
            }
            Handle::Uniform => return None,
        })
    }

    fn rays(&self, pointer: &Pointer) -> [transom_geometry::Ray; 2] {
        [&self.from, pointer].map(|pointer| pointer.viewport.ray(pointer.pixel))
    }

    fn along(&self, pointer: &Pointer, axis: usize) -> Option<f64> {
        let [from, to] = self.rays(pointer).map(|ray| ray.along_line(self.held, self.gizmo.axis(axis).as_vec3()));
        Some((to? - from?).into())
    }

    fn across(&self, pointer: &Pointer, axis: usize) -> Option<DVec3> {
        let [from, to] = self.rays(pointer).map(|ray| ray.on_plane(self.held, self.gizmo.axis(axis).as_vec3()));
        Some((to? - from?).as_dvec3())
    }

    /// In degrees.
    fn angle(&self, pointer: &Pointer, axis: usize) -> Option<f64> {
        let (viewport, pivot, normal) =
            (&self.from.viewport, self.gizmo.pivot.as_vec3(), self.gizmo.axis(axis).as_vec3());
        let radians = if self.gizmo.facing(viewport, axis) > 0.25 {
            let [from, to] = self.rays(pointer).map(|ray| ray.on_plane(pivot, normal).map(|point| point - pivot));
            from?.cross(to?).dot(normal).atan2(from?.dot(to?))
        } else {
            // Seen edge-on, the ring is rolled like a wheel by its near side.
            let tangent = normal.cross(viewport.camera.toward_eye(pivot));
            let on_screen = Vec2::new(tangent.dot(viewport.camera.right()), -tangent.dot(viewport.camera.up()));
            (pointer.pixel - self.from.pixel).dot(on_screen.normalize_or_zero()) / ARM
        };
        Some(f64::from(radians).to_degrees())
    }

    fn factors(&self, pointer: &Pointer, snapping: Snapping) -> Option<DVec3> {
        let drag = pointer.pixel - self.from.pixel;
        let (scaled, free) = match self.handle {
            Handle::Axis(axis) => {
                let arm = f64::from(self.from.viewport.pixel_size(self.gizmo.pivot.as_vec3()) * ARM);
                (DVec3::AXES[axis], 1.0 + self.along(pointer, axis)? * self.gizmo.units.sign(axis) / arm)
            }
            _ => (DVec3::ONE, 2f64.powf(f64::from((drag.x - drag.y) / ARM / 1.5))),
        };
        let factor = match (self.typed.value(), self.brush_size) {
            (Some(typed), _) => typed,
            (None, Some(size)) => {
                let size = (size * scaled).max_element();
                (size + 2.0 * snapping.length((free - 1.0) * size / 2.0)).max(snapping.step().min(size)) / size
            }
            (None, None) => {
                let step = if snapping.on { SNAP_FACTOR } else { SMALLEST_FACTOR };
                ((free / step).round() * step).max(step)
            }
        };
        (factor != 0.0).then(|| DVec3::ONE + scaled * (factor - 1.0))
    }
}

impl Gesture for Drag {
    fn moved(&mut self, context: &mut Context, pointer: &Pointer) -> Step {
        let document = &mut *context.document;
        let motion = self.onto_corner(document, pointer).or_else(|| self.motion(pointer, context.options.snapping));
        let Some(motion) = motion.filter(|motion| self.motion != Some(*motion)) else { return Ok(Flow::Continue) };
        match &self.subject {
            Subject::Objects(originals, riders) => {
                let moved = |(id, object): &(_, _)| {
                    Ok((*id, ops::moved_object(document.indexes(), object, &motion, document.texture_lock)?))
                };
                let objects = originals.iter().map(moved).collect::<Result<Vec<_>, EditError>>()?;
                document.transaction().put(objects.into_iter().chain(riders.after(&motion)))?;
                document.transaction().note_repeatable(self.from.ctrl, motion);
            }
            Subject::Corners(corners) => {
                context.pending.corners = corners.apply(&mut document.transaction(), motion.affine().translation)?
            }
        }
        self.motion = Some(motion);
        Ok(Flow::Continue)
    }

    fn key(&mut self, _: &mut Context, key: GestureKey) -> Step {
        match key {
            GestureKey::Enter => return Ok(Flow::Finish),
            GestureKey::Axis(axis) if self.gizmo.tool == Tool::Rotate => {
                self.handle = Handle::Ring(self.gizmo.units.axis(axis))
            }
            GestureKey::Axis(axis) => self.handle = Handle::Axis(self.gizmo.units.axis(axis)),
            _ => self.typed.key(key),
        }
        Ok(Flow::Continue)
    }

    fn draw(&self, viewport: &Viewport, overlay: &mut Overlay) {
        let mut gizmo = Gizmo {
            tool: self.gizmo.tool,
            frame: self.gizmo.frame,
            ..Gizmo::for_moving(self.gizmo.pivot, self.gizmo.units, viewport)
        };
        if let Some(Motion::Move(offset)) = self.motion {
            gizmo.pivot += offset;
        }
        if let Handle::Axis(axis) = self.handle {
            let (pivot, reach) = (gizmo.pivot.as_vec3(), gizmo.axis(axis).as_vec3() * 500.0);
            overlay.line(pivot - reach, pivot + reach, AXIS_COLORS[gizmo.units.axis(axis)], 1.0, Depth::OnTop);
        }
        gizmo.draw(viewport, Some(self.handle), overlay);
    }

    fn hint(&self) -> &'static str {
        "X, Y, Z: limit to an axis  ·  Type a number, then Enter  ·  G: snap on or off  ·  Hold V: snap to corners  ·  \
         Esc or right-click: cancel"
    }

    fn readout(&self) -> Option<String> {
        let units = self.gizmo.units;
        Some(match (self.motion?, self.brush_size) {
            (Motion::Move(offset), _) => units.offset_text(offset),
            (Motion::Turn { degrees, .. }, _) => {
                let sign = if let Handle::Ring(axis) = self.handle { units.sign(axis) } else { 1.0 };
                format!("{}°", short(degrees * sign))
            }
            (Motion::Scale { factors, .. }, Some(size)) => units.size_text(size * factors),
            (Motion::Scale { factors, .. }, None) => {
                format!("× {}", [0, 1, 2].map(|axis| short(factors[units.axis(axis)])).join(",  "))
            }
        })
    }
}
