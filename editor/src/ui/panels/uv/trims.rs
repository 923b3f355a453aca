//! Marking the strips and rectangles of a trim sheet.

use egui::{Painter, Response};
use glam::DVec2;
use transom_core::{AssetPath, Material, material};
use transom_document::ops;

use super::canvas::View;
use crate::ui::context::EditorContext;
use crate::ui::theme;

/// A drag adds one, and a click removes one. `from` is the texel at which the drag began.
pub(super) fn mark(
    ctx: &EditorContext,
    (painter, response): (&Painter, &Response),
    view: View,
    (path, material): (&AssetPath, &Material),
    from: Option<DVec2>,
) {
    let (size, mut trims) = (material.image_size(), material.trims.clone());
    for rect in trims.iter().map(|trim| view.rect_of(trim.map(|corner| corner * size)).shrink(1.5)) {
        let is_hot = response.hover_pos().is_some_and(|pointer| rect.contains(pointer));
        let fill = theme::GO.gamma_multiply(if is_hot { 0.45 } else { 0.22 });
        painter.rect(rect, 0.0, fill, (2.0, theme::GO), egui::StrokeKind::Inside);
    }
    let Some(to) = response.interact_pointer_pos().map(|at| view.to_texel(at)) else { return };
    if let Some(from) = from {
        let snapped = |at: DVec2| at + DVec2::from([0, 1].map(|axis| view.snap(material, axis, &[at[axis]])));
        let [from, to] = [from, to].map(|corner| snapped(corner).clamp(DVec2::ZERO, size));
        painter.rect(
            view.rect_of([from, to]),
            0.0,
            theme::GO.gamma_multiply(0.2),
            (2.0, theme::GO),
            egui::StrokeKind::Middle,
        );
        if response.drag_stopped() && (to - from).abs().min_element() > 0.0 {
            trims.push([from.min(to) / size, from.max(to) / size]);
        }
    } else if response.clicked() {
        let is_under = |[min, max]: &[DVec2; 2]| (to / size).clamp(*min, *max) == to / size;
        trims.iter().rposition(is_under).map(|index| trims.remove(index));
    }
    if trims != material.trims {
        let (path, value) = (path.clone(), Material::trims_value(&trims));
        ctx.edit_field("Mark trims", move |tx| {
            ops::change_material(tx, &path, |stored| drop(stored.insert(material::TRIMS.into(), value)))
        });
    }
}
