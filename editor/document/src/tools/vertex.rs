//! Moving the corners, edges and faces of the selected brushes, and the points of meshes. A handle stands for the corners that it has.

use glam::{DVec3, Vec2, Vec3};
use transom_core::{Depth, Id, Overlay, Rgba};
use transom_geometry::Solid;
use transom_interop::map::{control_net, reshaped_sheet, sheet_handles};
use transom_level::{Kind, Object};

use super::gizmo::HOT;
use super::select::{BoxSelect, DRAG_THRESHOLD};
use super::transform::Drag;
use super::{Context, Flow, Gesture, Gizmo, Grips, Handle, Mode, Pointer, Started, Step, Tools, decorations};
use crate::document::{Document, Transaction};
use crate::error::EditError;
use crate::model::csg;
use crate::model::viewport::Viewport;
use crate::{ops, query};

const HINT: &str = "Click: pick a handle, or a brush  ·  Ctrl+click: add  ·  Drag: move, or box select  ·  \
                               1, 2, 3: vertices, edges, faces  ·  Delete: remove corners  ·  Esc: back";
pub(super) const IDLE: Rgba = [235, 240, 250, 255];
pub(super) const PICKED: Rgba = [255, 84, 92, 255];
const NET: Rgba = [235, 240, 250, 110];
pub(super) const GRAB: f32 = 9.0;

pub(super) struct VertexTool;

impl Mode for VertexTool {
    fn press(&self, context: &mut Context, pointer: &Pointer) -> Started {
        Ok(Box::new(Press::start(context, pointer)))
    }

    fn hint(&self, _: &Tools) -> &'static str {
        HINT
    }

    fn draw(&self, tools: &Tools, document: &Document, viewport: &Viewport, overlay: &mut Overlay) {
        let (grips, picked) = (tools.options.grips, &tools.pending.corners);
        let hot = tools.hovering().map(|pointer| corners_at(document, grips, pointer)).unwrap_or_default();
        for (_, object) in document.selected() {
            let Kind::Mesh(sheet) = &object.kind else { continue };
            for [from, to] in control_net(sheet) {
                overlay.line(from.as_vec3(), to.as_vec3(), NET, 1.0, Depth::OnTop);
            }
        }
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

    fn gizmo(&self, tools: &Tools, document: &Document, viewport: &Viewport) -> Option<Gizmo> {
        gizmo(document, &tools.pending.corners, viewport)
    }

    fn shows_grid(&self) -> bool {
        true
    }
}

fn holds(points: &[DVec3], point: DVec3) -> bool {
    points.iter().any(|other| other.abs_diff_eq(point, 1e-5))
}

fn center(corners: &[DVec3]) -> DVec3 {
    corners.iter().sum::<DVec3>() / corners.len() as f64
}

pub(super) fn handles_of(solid: &Solid, grips: Grips) -> Vec<Vec<DVec3>> {
    match grips {
        Grips::Vertices => solid.vertices.iter().map(|vertex| vec![*vertex]).collect(),
        Grips::Edges => solid.edges().map(Vec::from).collect(),
        Grips::Faces => solid.sides().map(|(face, _)| solid.polygon(face).collect()).collect(),
    }
}

fn handles(document: &Document, grips: Grips) -> Vec<Vec<DVec3>> {
    query::selected_brushes(document)
        .into_iter()
        .filter_map(|id| document.shapes().solid(id))
        .flat_map(|solid| handles_of(solid, grips))
        .chain(selected_meshes(document).flat_map(|(_, points)| points).map(|point| vec![point]))
        .collect()
}

/// Each with the points that it is reshaped by.
fn selected_meshes(document: &Document) -> impl Iterator<Item = (Id, Vec<DVec3>)> {
    document.affected().into_iter().filter_map(|id| match &document.object(id)?.kind {
        Kind::Mesh(sheet) if document.owns(id) => Some((id, sheet_handles(sheet))),
        _ => None,
    })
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

/// Picked corners, and the brushes and meshes that have them, as they were before a move.
pub(super) struct Corners {
    pub picked: Vec<DVec3>,
    objects: Vec<(Id, Object, Vec<DVec3>)>,
}

impl Corners {
    /// None if nothing selected has any of them.
    pub fn picked(document: &Document, picked: &[DVec3]) -> Option<Self> {
        let brushes = query::selected_brushes(document).into_iter();
        let brushes = brushes.filter_map(|id| Some((id, document.shapes().solid(id)?.vertices.clone())));
        let all = brushes.chain(selected_meshes(document));
        let having = all.filter(|(_, corners)| corners.iter().any(|corner| holds(picked, *corner)));
        let objects =
            Vec::from_iter(having.filter_map(|(id, corners)| Some((id, document.object(id)?.clone(), corners))));
        let mut present: Vec<DVec3> = Vec::new();
        for corner in objects.iter().flat_map(|(.., corners)| corners) {
            present.extend(Some(corner).filter(|corner| holds(picked, **corner) && !holds(&present, **corner)));
        }
        (!objects.is_empty()).then_some(Self { picked: present, objects })
    }

    /// `place` gives a picked corner's new place, or None to remove it. All brushes change, or none.
    fn reshape(&self, tx: &mut Transaction, place: impl Fn(DVec3) -> Option<DVec3>) -> Result<(), EditError> {
        let mut objects = Vec::new();
        let placed = |corner: DVec3| if holds(&self.picked, corner) { place(corner) } else { Some(corner) };
        for (id, object, corners) in &self.objects {
            let (mut object, now) = (object.clone(), Vec::from_iter(corners.iter().copied().filter_map(placed)));
            match &mut object.kind {
                _ if now == *corners => {}
                Kind::Brush(brush) => *brush = csg::reshaped(brush, &now)?,
                Kind::Mesh(_) if now.len() < corners.len() => return Err(EditError::MeshKeepsPoints),
                Kind::Mesh(sheet) => *sheet = reshaped_sheet(sheet, |point| placed(point).unwrap_or(point)),
                _ => {}
            }
            objects.push((*id, object));
        }
        tx.put(objects)
    }

    /// Gives where the picked corners now are.
    pub fn apply(&self, tx: &mut Transaction, offset: DVec3) -> Result<Vec<DVec3>, EditError> {
        self.reshape(tx, |corner| Some(corner + offset))?;
        Ok(self.picked.iter().map(|corner| corner + offset).collect())
    }
}

pub(super) fn delete(document: &mut Document, picked: &[DVec3]) -> Result<(), EditError> {
    let corners = Corners::picked(document, picked).ok_or(EditError::NoCorners)?;
    document.edit("Remove corners", |tx| corners.reshape(tx, |_| None))
}

fn gizmo(document: &Document, picked: &[DVec3], viewport: &Viewport) -> Option<Gizmo> {
    Some(Gizmo::for_moving(center(&Corners::picked(document, picked)?.picked), query::units(document), viewport))
}

/// The button is down, and it is not yet known what for.
struct Press {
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
        let corners =
            if on_corners || self.handle.is_some() { Corners::picked(context.document, picked) } else { None };
        let Some(corners) = corners else {
            return Ok(Flow::Become(Box::new(BoxSelect::start(&self.at, pick_within))));
        };
        let gizmo = Gizmo::for_moving(center(&corners.picked), query::units(context.document), viewport);
        let (handle, held): (_, Vec3) = match self.handle {
            Some(handle) if !on_corners => (handle, gizmo.pivot.as_vec3()),
            _ => (gizmo.body_handle(viewport), center(&self.corners).as_vec3()),
        };
        Ok(Flow::Become(Box::new(Drag::of_corners(context.document, corners, gizmo, handle, held, &self.at))))
    }

    fn released(&mut self, context: &mut Context, _: &Pointer) -> Step {
        let Context { document, pending, .. } = context;
        let brush = query::hits_under(document, &self.at.viewport, self.at.pixel)
            .find(|hit| {
                hit.face.is_some() || document.object(hit.id).is_some_and(|object| matches!(object.kind, Kind::Mesh(_)))
            })
            .map(|hit| hit.id);
        match (self.corners.is_empty(), self.at.ctrl) {
            (false, true) if self.is_picked(&pending.corners) => {
                pending.corners.retain(|corner| !holds(&self.corners, *corner))
            }
            (false, true) => pending.corners.extend(&self.corners),
            (false, false) => pending.corners.clone_from(&self.corners),
            (true, true) => {
                if let Some(id) = brush {
                    ops::toggle_selected(document, id);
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
