//! Saving the panels' places under a name, and going back to them.

use egui::Ui;
use lucide_icons::Icon;

use crate::ui::context::{Dialog, EditorContext};
use crate::ui::dialogs::{buttons, closed_if, focused_field};
use crate::ui::widgets::{self, Row};

pub fn layouts() -> Dialog {
    let mut typed = String::new();
    Dialog::new("Saved layouts", 380.0, move |ctx, ui| {
        let list = |ui: &mut Ui| ctx.preferences.layouts.keys().filter(|name| row(ctx, ui, name)).count() > 0;
        let is_chosen = egui::ScrollArea::vertical().max_height(220.0).show(ui, list).inner;
        widgets::heading(ui, "Save the present one as");
        focused_field(ui, &mut typed, "Layout name", f32::INFINITY, 0..0);
        let name = typed.trim().to_owned();
        let verb = if ctx.preferences.layouts.contains_key(&name) { "Replace layout" } else { "Save layout" };
        let chosen = buttons(ui, &[verb, "Close"]).filter(|chosen| *chosen != 0 || !name.is_empty());
        if chosen == Some(0) {
            ctx.update(|ctx| drop(ctx.preferences.layouts.insert(name, ctx.preferences.layout.clone())));
        }
        closed_if(is_chosen || chosen.is_some())
    })
}

/// True if it was chosen.
fn row(ctx: &EditorContext, ui: &mut Ui, name: &str) -> bool {
    let (is_deleted, is_chosen) = widgets::line(ui, |ui| {
        let is_deleted = widgets::small_button(ui, Icon::X, &format!("Delete {name}"), false).clicked();
        (is_deleted, Row::new(Icon::LayoutTemplate, name).show(ui).on_hover_text("Click to use it.").clicked())
    });
    let name = name.to_owned();
    if is_deleted {
        ctx.update(move |ctx| drop(ctx.preferences.layouts.remove(&name)));
    } else if let Some(layout) = ctx.preferences.layouts.get(&name).filter(|_| is_chosen).cloned() {
        ctx.update(|ctx| (ctx.preferences.layout, ctx.viewport.is_maximised) = (layout, false));
    }
    is_chosen
}
