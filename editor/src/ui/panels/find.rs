//! The materials, models, prefabs and classes that the level uses: to select their users, or replace them.

use egui::{ScrollArea, Ui};
use lucide_icons::Icon;
use transom_document::{Usage, ops};

use super::Panel;
use crate::ui::context::EditorContext;
use crate::ui::prompts;
use crate::ui::widgets::{self, Row, asset_icon, class_icon, counted};

fn describe(usage: &Usage) -> (&str, &'static str) {
    match usage {
        Usage::Asset(asset) => (asset.path.as_str(), asset.kind.noun()),
        Usage::Class(class) => (class, "class"),
    }
}

#[derive(Default)]
pub(super) struct FindPanel {
    query: String,
}

impl Panel for FindPanel {
    fn show(&mut self, ctx: &EditorContext, ui: &mut Ui) {
        ui.horizontal(|ui| {
            widgets::search_field(ui, &mut self.query, "Find material, model or class", 260.0);
            ui.weak("Click one to select what uses it.");
        });
        let is_wanted = |(name, noun): (&str, &str)| widgets::matches(&self.query, &format!("{name} {noun}"));
        let found: Vec<_> =
            ctx.document().indexes().usage.usages().filter(|(usage, _)| is_wanted(describe(usage))).collect();
        if found.is_empty() {
            return widgets::empty_state(ui, Icon::Search, "The level uses nothing that matches.");
        }
        widgets::list(ui, ScrollArea::vertical(), found.len(), |ui, index| {
            let (usage, count) = &found[index];
            let (name, noun) = describe(usage);
            let icon = match usage {
                Usage::Asset(asset) => asset_icon(asset.kind),
                Usage::Class(class) => ctx.document().schemas().class(class).map_or(Icon::Puzzle, class_icon),
            };
            widgets::line(ui, |ui| {
                ui.add_space(10.0);
                if widgets::small_button(ui, Icon::Replace, &format!("Replace {name}"), false).clicked() {
                    ctx.open_dialog(prompts::replace(usage.clone()));
                }
                let note = format!("{noun} of {}", counted(*count, "object", "objects"));
                if (Row { note: &note, ..Row::new(icon, name) }).show(ui).clicked() {
                    let usage = usage.clone();
                    ctx.update(move |ctx| ops::select_users(ctx.document_mut(), &usage));
                }
            });
        });
    }
}
