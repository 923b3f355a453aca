//! The level's own settings.

use egui::{Align, Label, Layout, Ui};
use lucide_icons::Icon;
use transom_core::{ClassSchema, Presentation, Properties, Value, Word};
use transom_document::ops;
use transom_interop::map_keys;
use transom_level::Settings;

use super::{Panel, fields, inspector};
use crate::ui::command_id::CommandId;
use crate::ui::commands::labelled_button;
use crate::ui::context::EditorContext;
use crate::ui::theme;
use crate::ui::widgets::{self, heading};

pub(super) struct SettingsPanel;

impl Panel for SettingsPanel {
    fn show(&mut self, ctx: &EditorContext, ui: &mut Ui) {
        let (schemas, settings) = (ctx.document().schemas().clone(), ctx.document().level().settings.clone());
        let (words, others): (Vec<_>, Vec<_>) = schemas.settings.properties.iter().cloned().partition(Word::is_setting);
        let (game, others) = others.into_iter().partition(|property| property.group == Presentation::GROUP);
        let form = |ui: &mut Ui, properties| {
            fields::form(ctx, ui, &ClassSchema { properties, ..ClassSchema::default() }, &settings.properties)
        };
        let changed = form(ui, game);
        let section = ui.collapsing("The game's words", |ui| form(ui, words));
        section.header_response.on_hover_text("Reword or translate what the HUD and the menus say.");
        let changed = changed.or(section.body_returned.flatten()).or(form(ui, others));
        if let Some((property, value)) = changed {
            let label = format!("Change {}", property.label.to_lowercase());
            ctx.edit_field(&label, move |tx| {
                tx.change_settings(|settings| property.store(&mut settings.properties, value))
            });
        }
        heading(ui, "Asset roots");
        roots(ctx, ui);
        if let Some(world) = settings.properties.get(map_keys::WORLD).and_then(Value::as_object) {
            heading(ui, "The map's world keys");
            let mut world: Properties = world.clone().into_iter().collect();
            if let Some((key, value)) = inspector::entity::keys(ui, &[&world], |_| true) {
                world.remove(&key);
                world.extend(value.map(|value| (key, value)));
                let store = |settings: &mut Settings| {
                    drop(settings.properties.insert(map_keys::WORLD.into(), world.into_iter().collect()))
                };
                ctx.edit_field("Change world key", |tx| tx.change_settings(store));
            }
        }
    }

    fn scrolls(&self) -> bool {
        true
    }
}

/// The folders that assets are looked for in, in that order.
pub(super) fn roots(ctx: &EditorContext, ui: &mut Ui) {
    let line = |ui: &mut Ui, symbol, text: &str, removable: bool| {
        let contents = |ui: &mut Ui| {
            let remove = removable
                && widgets::icon_button(ui, Icon::X, &format!("Remove {text}"), false)
                    .on_hover_text("Remove this root")
                    .clicked();
            ui.with_layout(Layout::left_to_right(Align::Center), |ui| {
                ui.label(widgets::icon(symbol).color(theme::FAINT));
                ui.add(Label::new(text).truncate());
            });
            remove
        };
        ui.allocate_ui_with_layout(
            egui::vec2(ui.available_width(), 26.0),
            Layout::right_to_left(Align::Center),
            contents,
        )
        .inner
    };
    let document = ctx.document();
    let project = document.file().path().map_or_else(
        || "The level's folder, once it is saved".into(),
        |_| document.file().project().display().to_string(),
    );
    line(ui, Icon::House, &project, false);
    for root in &document.level().settings.clone().asset_roots {
        if line(ui, Icon::Folder, root, true) {
            let root = root.clone();
            ctx.edit(move |document| document.transact(|tx| ops::remove_root(tx, &root)));
        }
    }
    line(ui, Icon::Package, "Starter content (built in)", false);
    labelled_button(ctx, ui, CommandId::ADD_ASSET_ROOT);
}
