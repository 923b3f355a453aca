//! Connecting two entities, by two clicks or by one drag.

use transom_formats::{Depth, Id, Overlay, Rgba};

use super::{Context, Flow, Gesture, Pointer, Step, decorations};
use crate::{Document, Viewport};

pub(super) const HINT: &str =
    "Click what sends, such as a button; or drag from it to what receives  ·  Esc: leave the tool";
pub(super) const SECOND_HINT: &str = "Click what receives, such as a door or a second portal  ·  Esc: start again";

const FINE: Rgba = [90, 225, 150, 255];
const REFUSED: Rgba = [240, 110, 100, 255];

/// The entity under the pointer, unless a wall is nearer. A volume counts wherever nothing else does.
fn target(document: &Document, pointer: &Pointer) -> Option<Id> {
    let Pointer { viewport, pixel, .. } = pointer;
    let mut hits = document.under(viewport, *pixel).take(if viewport.is_flat() { 64 } else { 1 });
    let volume = || document.cast_with_volumes(&viewport.ray(*pixel), viewport.time, |_| true);
    hits.find_map(|hit| document.entity_of(hit.id)).or_else(|| document.entity_of(volume()?.id))
}

/// What a click would do.
pub(super) fn draw(
    document: &Document,
    sender: Option<Id>,
    pointer: &Pointer,
    viewport: &Viewport,
    overlay: &mut Overlay,
) {
    let target = target(document, pointer).filter(|id| Some(*id) != sender);
    let outcome = sender.zip(target).map(|(from, to)| document.connection(from, to));
    let color = if matches!(outcome, Some(Err(_))) { REFUSED } else { FINE };
    for bounds in sender.into_iter().chain(target).filter_map(|id| document.bounds_of(document.tree.families([id]))) {
        overlay.wire_box(bounds.grown(0.04), color, 2.0, Depth::OnTop);
    }
    let end = target.and_then(|id| document.center_of(id)).unwrap_or_else(|| pointer.viewport.in_front(pointer.pixel));
    if let Some(start) = sender.and_then(|id| document.center_of(id)) {
        overlay.line(start, end, color, 2.0, Depth::OnTop);
        decorations::dot(start, viewport, color, overlay);
    }
    let text = outcome.map(|it| it.map_or_else(|refusal| refusal.0, |connection| connection.to_string()));
    let text = text.or(target.map(|id| document.label_of(id).to_owned()));
    overlay.labels.extend(text.map(|text| (end + viewport.camera.up() * viewport.pixel_size(end) * 26.0, text)));
}

pub(super) struct Press;

impl Press {
    pub fn start(context: &mut Context, pointer: &Pointer) -> Self {
        context.pending.sender = context.pending.sender.or_else(|| target(context.document, pointer));
        Self
    }
}

impl Gesture for Press {
    fn moved(&mut self, _: &mut Context, _: &Pointer) -> Step {
        Ok(Flow::Continue)
    }

    fn released(&mut self, context: &mut Context, pointer: &Pointer) -> Step {
        let result = match (context.pending.sender.take(), target(context.document, pointer)) {
            (Some(from), Some(to)) if from != to => context.document.connect(from, to),
            (None, None) => Err("That is no entity. To make brushes one, use Brush > Tie to entity".into()),
            (sender, target) => {
                context.pending.sender = sender.filter(|_| target.is_some());
                Ok(())
            }
        };
        Ok(result.map_or_else(Flow::Fail, |()| Flow::Finish))
    }

    fn hint(&self) -> &'static str {
        SECOND_HINT
    }
}
