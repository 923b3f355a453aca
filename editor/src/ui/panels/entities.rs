//! The palette of entity classes.

use egui::{Response, Sense, Ui};
use lucide_icons::Icon;
use transom_document::Placeable;

use super::Panel;
use crate::ui::context::{EditorContext, PanelMessage};
use crate::ui::widgets::{self, Row, class_icon};
use crate::ui::{placing, theme};

#[derive(Default)]
pub(super) struct EntitiesPanel {
    query: String,
}

impl Panel for EntitiesPanel {
    fn show(&mut self, ctx: &EditorContext, ui: &mut Ui) {
        widgets::search_field(ui, &mut self.query, "Find entity class", f32::INFINITY);
        let (schemas, query) = (ctx.document().schemas().clone(), self.query.clone());
        let found: Vec<_> = schemas
            .classes
            .iter()
            .filter(|class| widgets::matches(&query, &format!("{} {} {}", class.label, class.name, class.group)))
            .collect();
        ui.spacing_mut().item_spacing.y = 1.0;
        for (index, group) in found.chunk_by(|a, b| a.group == b.group).enumerate() {
            let header = egui::CollapsingHeader::new(&group[0].group).default_open(index == 0);
            // Searching opens them all, and leaves them as they were.
            let header = if query.is_empty() { header } else { header.id_salt((index, "found")).open(Some(true)) };
            header.show_unindented(ui, |ui| group.iter().for_each(|class| class_row(ctx, ui, class)));
        }
        ui.add_space(4.0);
        ui.label(
            egui::RichText::new(if found.is_empty() { "No class matches." } else { "Drag one into the viewport." })
                .small()
                .weak(),
        );
    }

    fn receive(&mut self, _: &EditorContext, message: &PanelMessage) {
        if let PanelMessage::FindClasses(query) = message {
            self.query = query.to_string();
        }
    }

    fn scrolls(&self) -> bool {
        true
    }
}

fn class_row(ctx: &EditorContext, ui: &mut Ui, class: &transom_core::ClassSchema) {
    let row =
        Row { sense: Sense::click_and_drag(), indent: 10.0, ..Row::new(class_icon(class), &class.label) }.show(ui);
    let row = widgets::named(row, &format!("{} class", class.label))
        .on_hover_text(format!("{}\nDrag it into the viewport, or double-click.", class.help));
    placeable(ctx, &row, Placeable::Class(class.name.clone()), class_icon(class), &class.label);
}

/// Lets a widget be dragged into the level, or double-clicked into the middle of the view.
pub(super) fn placeable(ctx: &EditorContext, response: &Response, placeable: Placeable, icon: Icon, label: &str) {
    if response.double_clicked() {
        ctx.queue(move |ctx| placing::place(ctx, &placeable));
    } else if response.drag_started_by(egui::PointerButton::Primary) {
        egui::DragAndDrop::set_payload(&response.ctx, placeable);
    }
    // Over the viewport the thing itself follows the pointer.
    if response.dragged() && !ctx.tools.is_busy() && egui::DragAndDrop::has_any_payload(&response.ctx) {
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
