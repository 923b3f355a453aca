//! The palette of entity classes.

use egui::{Response, Sense, Ui};
use lucide_icons::Icon;
use transom_document::Placeable;

use crate::ui::widgets::{self, Row, class_icon};
use crate::ui::{App, theme};

pub(super) fn show(app: &mut App, ui: &mut Ui) {
    widgets::search_field(ui, &mut app.level.panels.class_query, "Find entity class", f32::INFINITY);
    let (schemas, query) = (app.document().schemas().clone(), app.level.panels.class_query.clone());
    let found: Vec<_> =
        schemas.classes.iter().filter(|it| widgets::matches(&query, &format!("{} {}", it.label, it.name))).collect();
    ui.spacing_mut().item_spacing.y = 1.0;
    for class in &found {
        let row = Row { sense: Sense::click_and_drag(), ..Row::new(class_icon(class), &class.label) }.show(ui);
        let row = widgets::named(row, &format!("{} class", class.label))
            .on_hover_text(format!("{}\nDrag it into the viewport, or double-click.", class.help));
        placeable(app, &row, Placeable::Class(class.name.clone()), class_icon(class), &class.label);
    }
    ui.add_space(4.0);
    ui.label(
        egui::RichText::new(if found.is_empty() { "No class matches." } else { "Drag one into the viewport." })
            .small()
            .weak(),
    );
}

/// Lets a widget be dragged into the level, or double-clicked into the middle of the view.
pub(super) fn placeable(app: &mut App, response: &Response, placeable: Placeable, icon: Icon, label: &str) {
    if response.double_clicked() {
        let result = app.place(&placeable);
        app.report(result);
    } else if response.drag_started_by(egui::PointerButton::Primary) {
        egui::DragAndDrop::set_payload(&response.ctx, placeable);
    }
    // Over the viewport the thing itself follows the pointer.
    if response.dragged() && !app.tools.is_busy() && egui::DragAndDrop::has_any_payload(&response.ctx) {
        let tip = egui::Tooltip::always_open(
            response.ctx.clone(),
            response.layer_id,
            response.id,
            egui::PopupAnchor::Pointer,
        );
        tip.gap(14.0).show(|ui| {
            ui.horizontal(|ui| {
                ui.label(widgets::icon(icon).color(theme::ACCENT));
                ui.label(label);
            })
        });
    }
}
