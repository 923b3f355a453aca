//! The materials, models, prefabs and classes that the level uses: to select their users, or replace them.

use egui::{ScrollArea, Ui};
use lucide_icons::Icon;
use transom_document::Usage;

use crate::ui::widgets::{self, Row, asset_icon, class_icon, counted};
use crate::ui::{App, dialogs};

fn describe(usage: &Usage) -> (&str, &'static str) {
    match usage {
        Usage::Asset(asset) => (asset.path.as_str(), asset.kind.noun()),
        Usage::Class(class) => (class, "class"),
    }
}

pub(super) fn show(app: &mut App, ui: &mut Ui) {
    ui.horizontal(|ui| {
        widgets::search_field(ui, &mut app.level.panels.usage_query, "Find material, model or class", 260.0);
        ui.weak("Click one to select what uses it.");
    });
    let is_wanted =
        |(name, noun): (&str, &str)| widgets::matches(&app.level.panels.usage_query, &format!("{name} {noun}"));
    let found: Vec<_> = app.document().usages().filter(|(usage, _)| is_wanted(describe(usage))).collect();
    if found.is_empty() {
        return widgets::empty_state(ui, Icon::Search, "The level uses nothing that matches.");
    }
    widgets::list(ui, ScrollArea::vertical(), found.len(), |ui, index| {
        let (usage, count) = &found[index];
        let (name, noun) = describe(usage);
        let icon = match usage {
            Usage::Asset(asset) => asset_icon(asset.kind),
            Usage::Class(class) => app.document().schemas().class(class).map_or(Icon::Puzzle, class_icon),
        };
        widgets::line(ui, |ui| {
            ui.add_space(10.0);
            if widgets::small_button(ui, Icon::Replace, &format!("Replace {name}"), false).clicked() {
                app.dialog = Some(dialogs::replace(usage.clone()));
            }
            let note = format!("{noun} of {}", counted(*count, "object", "objects"));
            if (Row { note: &note, ..Row::new(icon, name) }).show(ui).clicked() {
                let usage = usage.clone();
                app.errand("Select", move |app| {
                    app.document_mut().select_users(&usage);
                    Ok(())
                });
            }
        });
    });
}
