//! Connecting two entities, by two clicks or by one drag.

use transom_core::{Depth, Id, Overlay, Rgba};

use super::{Context, Flow, Gesture, Mode, Pointer, Started, Step, Tools, decorations};
use crate::document::Document;
use crate::error::EditError;
use crate::model::viewport::Viewport;
use crate::{ops, query};

const HINT: &str = "Click what sends, such as a button; or drag from it to what receives  ·  Esc: leave the tool";
const SECOND_HINT: &str = "Click what receives, such as a door or a second portal  ·  Esc: start again";
const FINE: Rgba = [90, 225, 150, 255];
const REFUSED: Rgba = [240, 110, 100, 255];

pub(super) struct ConnectTool;

impl Mode for ConnectTool {
    fn press(&self, context: &mut Context, pointer: &Pointer) -> Started {
        context.pending.sender = context.pending.sender.or_else(|| target(context.document, pointer));
        Ok(Box::new(Press))
    }

    fn hint(&self, tools: &Tools) -> &'static str {
        if tools.pending.sender.is_some() { SECOND_HINT } else { HINT }
    }

    fn draw(&self, tools: &Tools, document: &Document, viewport: &Viewport, overlay: &mut Overlay) {
        if let Some(pointer) = tools.pointer() {
            draw(document, tools.pending.sender, pointer, viewport, overlay);
        }
    }
}

/// The entity under the pointer, unless a wall is nearer. A volume counts wherever nothing else does.
fn target(document: &Document, pointer: &Pointer) -> Option<Id> {
    let Pointer { viewport, pixel, .. } = pointer;
    let mut hits = query::clicked(document, viewport, *pixel).take(if viewport.is_flat() { 64 } else { 1 });
    let volume = || query::cast_with_volumes(document, &viewport.ray(*pixel), viewport.time, |_| true);
    hits.find_map(|hit| document.indexes().entity_of(hit.id)).or_else(|| document.indexes().entity_of(volume()?.id))
}

/// What a click would do.
fn draw(document: &Document, sender: Option<Id>, pointer: &Pointer, viewport: &Viewport, overlay: &mut Overlay) {
    let target = target(document, pointer).filter(|id| Some(*id) != sender);
    let outcome = sender.zip(target).map(|(from, to)| ops::plan_connection(document, from, to));
    let color = if matches!(outcome, Some(Err(_))) { REFUSED } else { FINE };
    for bounds in
        sender.into_iter().chain(target).filter_map(|id| document.shapes().bounds_of(document.tree().families([id])))
    {
        overlay.wire_box(bounds.grown(0.04), color, 2.0, Depth::OnTop);
    }
    let end = target
        .and_then(|id| document.indexes().center_of(id))
        .unwrap_or_else(|| pointer.viewport.in_front(pointer.pixel));
    if let Some(start) = sender.and_then(|id| document.indexes().center_of(id)) {
        overlay.line(start, end, color, 2.0, Depth::OnTop);
        decorations::dot(start, viewport, color, overlay);
    }
    let text = target.map(|to| {
        let name = document.indexes().label_of(to);
        match &outcome {
            None => name.to_owned(),
            Some(Ok(connection @ ops::Connection::Wires(_, wires))) if ops::turns_off(document, wires, to) => {
                format!("To {name}: {connection}. It will start off")
            }
            Some(Ok(connection)) => format!("To {name}: {connection}"),
            Some(Err(error)) => error.to_string(),
        }
    });
    overlay.labels.extend(text.map(|text| (end + viewport.camera.up() * viewport.pixel_size(end) * 26.0, text)));
}

struct Press;

impl Gesture for Press {
    fn moved(&mut self, _: &mut Context, _: &Pointer) -> Step {
        Ok(Flow::Continue)
    }

    fn released(&mut self, context: &mut Context, pointer: &Pointer) -> Step {
        let result = match (context.pending.sender.take(), target(context.document, pointer)) {
            (Some(from), Some(to)) if from != to => context.document.transact(|tx| ops::connect(tx, from, to)),
            (None, None) => Err(EditError::NotAnEntity),
            (sender, target) => {
                context.pending.sender = if target.is_some() { sender } else { None };
                Ok(())
            }
        };
        Ok(result.map_or_else(Flow::Fail, |()| Flow::Finish))
    }

    fn hint(&self) -> &'static str {
        SECOND_HINT
    }
}
