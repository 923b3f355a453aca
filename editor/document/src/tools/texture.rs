//! Painting faces, sampling one, and wrapping a texture round edges.

use transom_formats::level::Kind;
use transom_formats::{Depth, Id, Overlay};

use super::gizmo::HOT;
use super::{Context, Flow, Gesture, Pointer, Step, decorations};
use crate::{Document, Hit};

pub(super) const HINT: &str = "Click or drag: paint faces  ·  Ctrl+click: sample a face  ·  Shift+click: continue the \
                               last face's texture round the edge  ·  Esc: leave the tool";

/// The brush or mesh under the pointer. What has just been `painted` counts even if that made it a volume.
pub(super) fn target(document: &Document, pointer: &Pointer, painted: &[Id]) -> Option<Hit> {
    let takes_paint = |id: Id| {
        let blocks = !document.is_volume(id) || document.is_affected(id) || painted.contains(&id);
        blocks && document.object(id).is_some_and(|it| matches!(it.kind, Kind::Brush(_) | Kind::Mesh(_)))
    };
    document.cast_with_volumes(&pointer.viewport.ray(pointer.pixel), pointer.viewport.time, takes_paint)
}

pub(super) fn draw_target(document: &Document, pointer: &Pointer, overlay: &mut Overlay) {
    if let Some(face) = target(document, pointer, &[]).and_then(|hit| hit.face_id()) {
        overlay.outline(&decorations::corners(document, face), HOT, 2.0, Depth::OnTop);
    }
}

pub(super) struct Stroke {
    from: Pointer,
    painted: Vec<Id>,
}

impl Stroke {
    pub fn start(context: &mut Context, pointer: &Pointer) -> Self {
        context.document.begin("Paint");
        Self { from: *pointer, painted: Vec::new() }
    }
}

impl Gesture for Stroke {
    fn moved(&mut self, context: &mut Context, pointer: &Pointer) -> Step {
        let Context { document, options, pending } = context;
        let Some(hit) = target(document, pointer, &self.painted) else { return Ok(Flow::Continue) };
        self.painted.extend(Some(hit.id).filter(|id| !self.from.ctrl && self.painted.last() != Some(id)));
        match (hit.face_id(), &pending.source) {
            _ if self.from.ctrl => {}
            (Some(face), Some(source)) if self.from.shift && document.is_editable(hit.id) => {
                document.change_faces(vec![face], |face, _| face.wrap_from(source))?
            }
            _ => document.paint(hit.id, hit.face, &options.material)?,
        }
        pending.source = hit.face_id().and_then(|face| document.face(face)).cloned();
        if let Some(face) = pending.source.as_ref().filter(|_| self.from.ctrl) {
            options.material = face.material.clone();
        }
        Ok(Flow::Continue)
    }

    fn hint(&self) -> &'static str {
        "Drag on: paint more faces  ·  Esc or right-click: cancel"
    }
}
