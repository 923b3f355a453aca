//! Painting faces, sampling one, and wrapping a texture round edges.

use transom_core::{Depth, Id, Overlay};
use transom_level::Kind;

use super::gizmo::HOT;
use super::{Context, Flow, Gesture, Mode, Pointer, Started, Step, Tools, decorations};
use crate::document::Document;
use crate::model::viewport::{Hit, Viewport};
use crate::{ops, query};

const HINT: &str = "Click or drag: paint faces  ·  Ctrl+click: sample a face  ·  Shift+click: continue the \
                               last face's texture round the edge  ·  Esc: leave the tool";

pub(super) struct TextureTool;

impl Mode for TextureTool {
    fn press(&self, context: &mut Context, pointer: &Pointer) -> Started {
        context.document.begin("Paint");
        Ok(Box::new(Stroke { from: *pointer, painted: Vec::new() }))
    }

    fn hint(&self, _: &Tools) -> &'static str {
        HINT
    }

    fn draw(&self, tools: &Tools, document: &Document, _: &Viewport, overlay: &mut Overlay) {
        if let Some(face) = tools.hovering().and_then(|pointer| target(document, pointer, &[])?.face_id()) {
            overlay.outline(&decorations::corners(document, face), HOT, 2.0, Depth::OnTop);
        }
    }
}

/// The brush or mesh under the pointer. What has just been `painted` counts even if that made it a volume.
pub(super) fn target(document: &Document, pointer: &Pointer, painted: &[Id]) -> Option<Hit> {
    let takes_paint = |id: Id| {
        let blocks = !document.shapes().is_volume(id) || document.is_affected(id) || painted.contains(&id);
        blocks && document.object(id).is_some_and(|object| matches!(object.kind, Kind::Brush(_) | Kind::Mesh(_)))
    };
    query::cast_with_volumes(document, &pointer.viewport.ray(pointer.pixel), pointer.viewport.time, takes_paint)
}

struct Stroke {
    from: Pointer,
    painted: Vec<Id>,
}

impl Gesture for Stroke {
    fn moved(&mut self, context: &mut Context, pointer: &Pointer) -> Step {
        let Context { document, options, pending } = context;
        let Some(hit) = target(document, pointer, &self.painted) else { return Ok(Flow::Continue) };
        self.painted.extend(Some(hit.id).filter(|id| !self.from.ctrl && self.painted.last() != Some(id)));
        match (hit.face_id(), &pending.source) {
            _ if self.from.ctrl => {}
            (Some(face), Some(source)) if self.from.shift && document.is_editable(hit.id) => {
                ops::change_faces(&mut document.transaction(), vec![face], |face, _| face.wrap_from(source))?
            }
            _ => ops::paint(&mut document.transaction(), hit.id, hit.face, &options.material)?,
        }
        pending.source = hit.face_id().and_then(|face| document.indexes().face(face)).cloned();
        if self.from.ctrl
            && let Some(face) = &pending.source
        {
            options.material = face.material.clone();
        }
        Ok(Flow::Continue)
    }

    fn hint(&self) -> &'static str {
        "Drag on: paint more faces  ·  Esc or right-click: cancel"
    }
}
