//! Moving the corners, edges and faces of the selected brushes. A handle stands for the corners that it has.

use glam::{DVec3, Vec2, Vec3};
use transom_formats::level::{Kind, Object};
use transom_formats::{Id, Overlay, Rgba};
use transom_geometry::Solid;

use super::gizmo::HOT;
use super::select::{BoxSelect, DRAG_THRESHOLD};
use super::transform::Drag;
use super::{Context, Flow, Gesture, Gizmo, Grips, Handle, Pointer, Step, decorations};
use crate::{Document, Refusal, Viewport, csg};

pub(super) const HINT: &str = "Click: pick a handle, or a brush  ·  Ctrl+click: add  ·  Drag: move, or box select  ·  \
                               1, 2, 3: vertices, edges, faces  ·  Delete: remove corners  ·  Esc: back";
const IDLE: Rgba = [235, 240, 250, 255];
const PICKED: Rgba = [255, 84, 92, 255];
const GRAB: f32 = 9.0;

fn holds(points: &[DVec3], point: DVec3) -> bool {
    points.iter().any(|it| it.abs_diff_eq(point, 1e-5))
}

fn center(corners: &[DVec3]) -> DVec3 {
    corners.iter().sum::<DVec3>() / corners.len() as f64
}

fn handles(document: &Document, grips: Grips) -> Vec<Vec<DVec3>> {
    let of_solid = |solid: &Solid| -> Vec<Vec<DVec3>> {
        match grips {
            Grips::Vertices => solid.vertices.iter().map(|vertex| vec![*vertex]).collect(),
            Grips::Edges => solid.edges().map(Vec::from).collect(),
            Grips::Faces => solid.sides().map(|(face, _)| solid.polygon(face).collect()).collect(),
        }
    };
    document.selected_brushes().into_iter().filter_map(|id| document.solid(id)).flat_map(of_solid).collect()
}

/// The corners of the handle under the pointer; in an orthographic view, of all that lie behind it too.
fn corners_at(document: &Document, grips: Grips, pointer: &Pointer) -> Vec<DVec3> {
    let viewport = &pointer.viewport;
    let measured = handles(document, grips).into_iter().filter_map(|handle| {
        let middle = center(&handle).as_vec3();
        Some((viewport.project(middle)?.distance(pointer.pixel).round(), viewport.depth_of(middle), handle))
    });
    let mut near: Vec<_> = measured.filter(|(distance, ..)| *distance <= GRAB).collect();
    near.sort_by(|a, b| a.0.total_cmp(&b.0).then(a.1.total_cmp(&b.1)));
    let first = near.chunk_by(|a, b| viewport.is_flat() && a.0 == b.0).next();
    first.into_iter().flatten().flat_map(|(.., handle)| handle.clone()).collect()
}

/// Picked corners, and the brushes that have them, as they were before a move.
pub(super) struct Corners {
    pub picked: Vec<DVec3>,
    brushes: Vec<(Id, Object, Vec<DVec3>)>,
}

impl Corners {
    /// None if no selected brush has any of them.
    pub fn picked(document: &Document, picked: &[DVec3]) -> Option<Self> {
        let brushes = document.selected_brushes().into_iter().filter_map(|id| {
            let corners = Some(&document.solid(id)?.vertices).filter(|it| it.iter().any(|it| holds(picked, *it)))?;
            Some((id, document.object(id)?.clone(), corners.clone()))
        });
        let brushes: Vec<_> = brushes.collect();
        let mut present: Vec<DVec3> = Vec::new();
        for corner in brushes.iter().flat_map(|(.., corners)| corners) {
            present.extend(Some(corner).filter(|it| holds(picked, **it) && !holds(&present, **it)));
        }
        (!brushes.is_empty()).then_some(Self { picked: present, brushes })
    }

    /// `place` gives a picked corner's new place, or None to remove it. All brushes change, or none.
    fn reshape(&self, document: &mut Document, place: impl Fn(DVec3) -> Option<DVec3>) -> Result<(), Refusal> {
        let mut objects = Vec::new();
        for (id, object, corners) in &self.brushes {
            let placed: Vec<_> =
                corners.iter().filter_map(|it| if holds(&self.picked, *it) { place(*it) } else { Some(*it) }).collect();
            let reshaped =
                object.brush().filter(|_| placed != *corners).map(|brush| csg::reshaped(brush, &placed)).transpose()?;
            objects.push((
                *id,
                Object { kind: reshaped.map_or_else(|| object.kind.clone(), Kind::Brush), ..object.clone() },
            ));
        }
        document.put(objects)
    }

    /// Gives where the picked corners now are.
    pub fn apply(&self, document: &mut Document, offset: DVec3) -> Result<Vec<DVec3>, Refusal> {
        self.reshape(document, |corner| Some(corner + offset))?;
        Ok(self.picked.iter().map(|corner| corner + offset).collect())
    }
}

pub(super) fn delete(document: &mut Document, picked: &[DVec3]) -> Result<(), Refusal> {
    let corners = Corners::picked(document, picked).ok_or("Pick the corners to remove, or leave the vertex tool")?;
    document.edit("Remove corners", |document| corners.reshape(document, |_| None))
}

pub(super) fn gizmo(document: &Document, picked: &[DVec3], viewport: &Viewport) -> Option<Gizmo> {
    Some(Gizmo::for_moving(center(&Corners::picked(document, picked)?.picked), viewport))
}

pub(super) fn draw(
    document: &Document,
    viewport: &Viewport,
    grips: Grips,
    picked: &[DVec3],
    pointer: Option<&Pointer>,
    overlay: &mut Overlay,
) {
    let hot = pointer.map(|pointer| corners_at(document, grips, pointer)).unwrap_or_default();
    for handle in handles(document, grips) {
        let is_among = |corners: &[DVec3]| handle.iter().all(|corner| holds(corners, *corner));
        let color = if is_among(&hot) {
            HOT
        } else if is_among(picked) {
            PICKED
        } else {
            IDLE
        };
        decorations::dot(center(&handle).as_vec3(), viewport, color, overlay);
    }
}

/// The button is down, and it is not yet known what for.
pub(super) struct Press {
    at: Pointer,
    corners: Vec<DVec3>,
    handle: Option<Handle>,
}

impl Press {
    pub fn start(context: &Context, pointer: &Pointer) -> Self {
        let gizmo = gizmo(context.document, &context.pending.corners, &pointer.viewport);
        let handle = gizmo.and_then(|gizmo| gizmo.handle_at(&pointer.viewport, pointer.pixel));
        Self { at: *pointer, corners: corners_at(context.document, context.options.grips, pointer), handle }
    }

    fn is_picked(&self, picked: &[DVec3]) -> bool {
        self.corners.iter().all(|corner| holds(picked, *corner))
    }
}

impl Gesture for Press {
    fn moved(&mut self, context: &mut Context, pointer: &Pointer) -> Step {
        if pointer.pixel.distance(self.at.pixel) < DRAG_THRESHOLD {
            return Ok(Flow::Continue);
        }
        let (picked, viewport) = (&mut context.pending.corners, &self.at.viewport);
        let on_corners = !self.corners.is_empty();
        if !self.is_picked(picked) {
            picked.retain(|_| self.at.ctrl);
            picked.extend(&self.corners);
        }
        let Some(corners) = Corners::picked(context.document, picked).filter(|_| on_corners || self.handle.is_some())
        else {
            return Ok(Flow::Become(Box::new(BoxSelect::start(&self.at, pick_within))));
        };
        let gizmo = Gizmo::for_moving(center(&corners.picked), viewport);
        let (handle, held): (_, Vec3) = match self.handle.filter(|_| !on_corners) {
            Some(handle) => (handle, gizmo.pivot.as_vec3()),
            None => (gizmo.body_handle(viewport), center(&self.corners).as_vec3()),
        };
        Ok(Flow::Become(Box::new(Drag::of_corners(context.document, corners, gizmo, handle, held, &self.at))))
    }

    fn released(&mut self, context: &mut Context, _: &Pointer) -> Step {
        let Context { document, pending, .. } = context;
        let brush = document.under(&self.at.viewport, self.at.pixel).find(|hit| hit.face.is_some()).map(|hit| hit.id);
        match (self.corners.is_empty(), self.at.ctrl) {
            (false, true) if self.is_picked(&pending.corners) => {
                pending.corners.retain(|it| !holds(&self.corners, *it))
            }
            (false, true) => pending.corners.extend(&self.corners),
            (false, false) => pending.corners.clone_from(&self.corners),
            (true, true) => {
                if let Some(id) = brush {
                    document.toggle_selected(id);
                }
            }
            (true, false) if self.handle.is_some() => {}
            (true, false) if !pending.corners.is_empty() => pending.corners.clear(),
            (true, false) => document.select(brush),
        }
        Ok(Flow::Finish)
    }

    fn hint(&self) -> &'static str {
        HINT
    }
}

fn pick_within(context: &mut Context, pointer: &Pointer, corners: [Vec2; 2]) {
    let frustum = pointer.viewport.camera.frustum_of(corners, pointer.viewport.size);
    let handles = handles(context.document, context.options.grips).into_iter();
    context.pending.corners.retain(|_| pointer.ctrl);
    context.pending.corners.extend(handles.filter(|handle| frustum.contains([center(handle).as_vec3(); 2])).flatten());
}
