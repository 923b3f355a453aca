//! Clicking and box selection.

use std::collections::BTreeSet;

use glam::Vec2;
use transom_core::{Depth, Id, Overlay};

use super::decorations::SELECTED;
use super::push::{self, Push};
use super::transform::Drag;
use super::{Context, Flow, Gesture, Gizmo, Handle, Mode, Pointer, Started, Step, Tools, handles};
use crate::document::Document;
use crate::error::EditError;
use crate::model::viewport::{Hit, Viewport};
use crate::{ops, query};

/// A click becomes a drag only after this many points, so that selecting never moves anything.
pub(super) const DRAG_THRESHOLD: f32 = 4.0;
const HINT: &str = "Click: select  ·  Ctrl: add, or duplicate  ·  Drag: box select or move  ·  \
                               Shift+click: face  ·  Shift+drag: push or pull  ·  Ctrl+Shift+drag: extrude  ·  \
                               Right-drag: move the view";

pub(super) struct SelectTool;

impl Mode for SelectTool {
    fn press(&self, context: &mut Context, pointer: &Pointer) -> Started {
        Ok(match handles::Drag::start(context.document, pointer) {
            Some(drag) => Box::new(drag),
            None => Box::new(Press::start(context, pointer)),
        })
    }

    fn hint(&self, _: &Tools) -> &'static str {
        HINT
    }

    fn draw(&self, tools: &Tools, document: &Document, viewport: &Viewport, overlay: &mut Overlay) {
        push::draw_target(tools, document, overlay);
        handles::draw(tools, document, viewport, overlay);
    }

    fn gizmo(&self, tools: &Tools, document: &Document, viewport: &Viewport) -> Option<Gizmo> {
        Gizmo::of_selection(document, &tools.options, viewport)
    }
}

/// The button is down, and it is not yet known what for.
struct Press {
    at: Pointer,
    gizmo: Option<Gizmo>,
    handle: Option<Handle>,
    hit: Option<Hit>,
}

impl Press {
    pub fn start(context: &Context, pointer: &Pointer) -> Self {
        let Context { document, options, .. } = context;
        let gizmo = if pointer.shift { None } else { Gizmo::of_selection(document, options, &pointer.viewport) };
        let handle = gizmo.and_then(|gizmo| gizmo.handle_at(&pointer.viewport, pointer.pixel));
        Self { at: *pointer, gizmo, handle, hit: query::clicked(document, &pointer.viewport, pointer.pixel).next() }
    }

    /// The species of a tree that stands before the surface that was hit. Icons and handles show through trees.
    fn tree(&self, document: &Document) -> Option<Id> {
        let ray = self.at.viewport.ray(self.at.pixel);
        let is_on_top =
            self.handle.is_some() || self.hit.is_some_and(|hit| document.indexes().entity(hit.id).is_some());
        let limit = self.hit.map_or(f32::MAX, |hit| hit.point.distance(ray.origin));
        (!is_on_top).then(|| query::species_along(document, &ray, limit))?
    }
}

impl Gesture for Press {
    fn moved(&mut self, context: &mut Context, pointer: &Pointer) -> Step {
        if pointer.pixel.distance(self.at.pixel) < DRAG_THRESHOLD {
            return Ok(Flow::Continue);
        }
        let document = &mut *context.document;
        if let Some(push) = self.at.shift.then(|| Push::start(document, &self.at)).flatten() {
            return Ok(Flow::Become(Box::new(push)));
        }
        // In an orthographic view the selection can be taken hold of through whatever lies over it.
        let on_selection = query::hits_under(document, &self.at.viewport, self.at.pixel)
            .take(if self.at.viewport.is_flat() { 64 } else { 1 })
            .find(|hit| document.is_affected(hit.id));
        let is_by_body =
            self.handle.is_none() && on_selection.is_some() && !self.at.ctrl && !self.at.viewport.is_flat();
        if let Some(slide) = is_by_body.then(|| super::drop::slide(document)).flatten() {
            return Ok(Flow::Become(slide));
        }
        let grip = match (self.gizmo, self.handle, on_selection) {
            (Some(gizmo), Some(handle), _) => Some((gizmo, handle, gizmo.pivot.as_vec3())),
            (Some(gizmo), None, Some(hit)) => Some((gizmo, gizmo.body_handle(&pointer.viewport), hit.point)),
            _ => None,
        };
        Ok(Flow::Become(match grip {
            Some((gizmo, handle, held)) => Box::new(Drag::start(document, gizmo, handle, held, &self.at)?),
            None => Box::new(BoxSelect::start(&self.at, select_within)),
        }))
    }

    fn released(&mut self, context: &mut Context, _: &Pointer) -> Step {
        let document = &mut *context.document;
        let clicked = self.tree(document).or(self.hit.map(|hit| hit.id));
        match (self.hit, clicked) {
            (Some(hit), _) if self.at.shift => {
                let kept = if self.at.ctrl { document.selected_faces().clone() } else { BTreeSet::new() };
                document.select_faces(&kept ^ &BTreeSet::from_iter(hit.face_id()));
            }
            (_, Some(id)) if self.at.ctrl => ops::toggle_selected(document, query::unit_of(document, id)),
            (_, None) if self.at.ctrl || self.handle.is_some() => {}
            _ => ops::select_units(document, clicked),
        }
        Ok(Flow::Finish)
    }

    fn draw(&self, viewport: &Viewport, overlay: &mut Overlay) {
        if viewport.camera == self.at.viewport.camera
            && let Some(gizmo) = self.gizmo
        {
            gizmo.draw(viewport, self.handle, overlay);
        }
    }

    fn hint(&self) -> &'static str {
        HINT
    }
}

pub(super) fn double_click(document: &mut Document, pointer: &Pointer) -> Result<(), EditError> {
    let hit = query::clicked(document, &pointer.viewport, pointer.pixel).next();
    match hit {
        Some(hit) if pointer.shift => {
            let mut faces = hit.face_id().map(|face| query::coplanar_surface(document, face)).unwrap_or_default();
            if pointer.ctrl {
                faces.extend(document.selected_faces());
            }
            document.select_faces(faces);
        }
        Some(hit) if !pointer.ctrl && ops::open_group(document, query::unit_of(document, hit.id))? => {
            ops::select_units(document, [hit.id])
        }
        Some(_) => {}
        None => ops::close_group(document)?,
    }
    Ok(())
}

fn select_within(context: &mut Context, pointer: &Pointer, corners: [Vec2; 2]) {
    let mut ids = query::objects_within(context.document, &pointer.viewport, corners);
    if pointer.ctrl {
        ids.extend(context.document.selection());
    }
    context.document.select(ids);
}

type Choose = fn(&mut Context, &Pointer, [Vec2; 2]);

pub(super) struct BoxSelect {
    viewport: Viewport,
    corners: [Vec2; 2],
    choose: Choose,
}

impl BoxSelect {
    pub fn start(from: &Pointer, choose: Choose) -> Self {
        Self { viewport: from.viewport, corners: [from.pixel; 2], choose }
    }
}

impl Gesture for BoxSelect {
    fn moved(&mut self, _: &mut Context, pointer: &Pointer) -> Step {
        (self.viewport, self.corners[1]) = (pointer.viewport, pointer.pixel);
        Ok(Flow::Continue)
    }

    fn released(&mut self, context: &mut Context, pointer: &Pointer) -> Step {
        (self.choose)(context, pointer, self.corners);
        Ok(Flow::Finish)
    }

    fn draw(&self, viewport: &Viewport, overlay: &mut Overlay) {
        if viewport.camera == self.viewport.camera {
            let [a, b] = self.corners;
            let corners = [a, Vec2::new(b.x, a.y), b, Vec2::new(a.x, b.y)].map(|pixel| viewport.in_front(pixel));
            overlay.polygon(&corners, [255, 171, 41, 28], Depth::OnTop);
            overlay.outline(&corners, SELECTED, 1.0, Depth::OnTop);
        }
    }

    fn hint(&self) -> &'static str {
        "Release: select what is wholly inside  ·  Ctrl: add to the selection  ·  Esc: cancel"
    }
}
