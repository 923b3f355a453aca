//! Clicking and box selection.

use glam::Vec2;
use transom_formats::{Depth, Overlay};

use super::decorations::SELECTED;
use super::transform::Drag;
use super::{Context, Flow, Gesture, Gizmo, Handle, Options, Pointer, Step};
use crate::{Document, Hit, Viewport};

/// A click becomes a drag only after this many points, so that selecting never moves anything.
pub(super) const DRAG_THRESHOLD: f32 = 4.0;
pub(super) const HINT: &str = "Click: select  ·  Ctrl+click: add  ·  Drag: box select or transform  ·  Ctrl+drag: duplicate  ·  \
     Right-drag: look, with W A S D to fly  ·  Middle-drag: orbit";

/// The button is down, and it is not yet known what for.
pub(super) struct Press {
    at: Pointer,
    gizmo: Option<Gizmo>,
    handle: Option<Handle>,
    hit: Option<Hit>,
}

impl Press {
    pub fn start(document: &Document, options: &Options, pointer: &Pointer) -> Self {
        let gizmo = Gizmo::of_selection(document, options, &pointer.viewport);
        let handle = gizmo.and_then(|gizmo| gizmo.handle_at(&pointer.viewport, pointer.pixel));
        Self { at: *pointer, gizmo, handle, hit: document.under(&pointer.viewport, pointer.pixel).next() }
    }
}

impl Gesture for Press {
    fn moved(&mut self, context: &mut Context, pointer: &Pointer) -> Step {
        if pointer.pixel.distance(self.at.pixel) < DRAG_THRESHOLD {
            return Ok(Flow::Continue);
        }
        let on_selection = self.hit.filter(|hit| context.document.selection().contains(&hit.id));
        let grip = match (self.gizmo, self.handle, on_selection) {
            (Some(gizmo), Some(handle), _) => Some((gizmo, handle, gizmo.pivot.as_vec3())),
            (Some(gizmo), None, Some(hit)) => Some((gizmo, gizmo.body_handle(&pointer.viewport), hit.point)),
            _ => None,
        };
        Ok(Flow::Become(match grip {
            Some((gizmo, handle, held)) => Box::new(Drag::start(context.document, gizmo, handle, held, &self.at)?),
            None => Box::new(BoxSelect { corners: [self.at.pixel, pointer.pixel] }),
        }))
    }

    fn released(&mut self, context: &mut Context, _: &Pointer) -> Step {
        match self.hit {
            Some(hit) if self.at.ctrl => context.document.toggle_selected(hit.id),
            None if self.at.ctrl || self.handle.is_some() => {}
            hit => context.document.select(hit.map(|hit| hit.id)),
        }
        Ok(Flow::Finish)
    }

    fn draw(&self, viewport: &Viewport, overlay: &mut Overlay) {
        self.gizmo.iter().for_each(|gizmo| gizmo.draw(viewport, self.handle, overlay));
    }

    fn hint(&self) -> &'static str {
        HINT
    }
}

struct BoxSelect {
    corners: [Vec2; 2],
}

impl Gesture for BoxSelect {
    fn moved(&mut self, _: &mut Context, pointer: &Pointer) -> Step {
        self.corners[1] = pointer.pixel;
        Ok(Flow::Continue)
    }

    fn released(&mut self, context: &mut Context, pointer: &Pointer) -> Step {
        let mut ids = context.document.within(&pointer.viewport, self.corners);
        ids.extend(context.document.selection().iter().filter(|_| pointer.ctrl));
        context.document.select(ids);
        Ok(Flow::Finish)
    }

    fn draw(&self, viewport: &Viewport, overlay: &mut Overlay) {
        let [a, b] = self.corners;
        let corners = [a, Vec2::new(b.x, a.y), b, Vec2::new(a.x, b.y)].map(|pixel| viewport.ray(pixel).at(1.0));
        overlay.polygon(&corners, [255, 171, 41, 28], Depth::OnTop);
        overlay.outline(&corners, SELECTED, 1.0, Depth::OnTop);
    }

    fn hint(&self) -> &'static str {
        "Release: select what is wholly inside  ·  Ctrl: add to the selection  ·  Esc: cancel"
    }
}
