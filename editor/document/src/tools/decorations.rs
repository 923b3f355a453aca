//! What is drawn for the selection and for entities, whatever the tool.

use transom_formats::level::Kind;
use transom_formats::{Depth, Overlay, Rgba};

use crate::{Document, Viewport};

pub(super) const SELECTED: Rgba = [255, 171, 41, 255];
const SELECTED_BEHIND: Rgba = [255, 171, 41, 50];
const ARROW: Rgba = [235, 240, 250, 200];

pub(super) fn draw(document: &Document, viewport: &Viewport, overlay: &mut Overlay) {
    // Brushes show their edges instead, or a floor would swallow the outline of all that stands on it.
    overlay.outlined = document.selection().iter().copied().filter(|id| document.solid(*id).is_none()).collect();
    for solid in document.selection().iter().filter_map(|id| document.solid(*id)) {
        for [from, to] in solid.edges().map(|edge| edge.map(|end| end.as_vec3())) {
            overlay.line(from, to, SELECTED, 2.0, Depth::Tested);
            overlay.line(from, to, SELECTED_BEHIND, 1.0, Depth::OnTop);
        }
    }
    for marker in document.markers(viewport) {
        let Some(Kind::Entity(entity)) = document.object(marker.id).map(|object| &object.kind) else { continue };
        let Some(pointer) = document.schemas().class(&entity.class).and_then(|class| class.pointer) else { continue };
        let color = if document.selection().contains(&marker.id) { SELECTED } else { ARROW };
        let pixel = viewport.pixel_size(marker.position);
        let along = entity.transform.orientation().as_quat() * pointer * pixel;
        overlay.line(marker.position + along * 11.0, marker.position + along * 34.0, color, 1.5, Depth::OnTop);
        overlay.cone(marker.position + along * 33.0, marker.position + along * 43.0, 3.5 * pixel, color, Depth::OnTop);
    }
}
