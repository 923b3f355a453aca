//! The level's own settings.

use egui::{Align, Label, Layout, Ui};
use lucide_icons::Icon;
use transom_core::{ClassSchema, Presentation, Word};
use transom_document::ops;
use transom_interop::map_keys;

use super::{Panel, fields, keys};
use crate::ui::command_id::CommandId;
use crate::ui::commands::labelled_button;
use crate::ui::context::EditorContext;
use crate::ui::widgets::{self, heading};
use crate::ui::{files, theme};

pub(super) struct SettingsPanel;

impl Panel for SettingsPanel {
    fn show(&mut self, ctx: &EditorContext, ui: &mut Ui) {
        let (schemas, settings) = (ctx.document().schemas().clone(), ctx.document().level().settings.clone());
        game(ctx, ui);
        if let Some(world) = settings.properties.get(map_keys::WORLD) {
            heading(ui, "The map's world keys");
            if let Some(world) =
                ui.push_id("world", |ui| keys::nested(ctx, ui, "worldspawn", world, &["classname"])).inner
            {
                ctx.edit_field("Change world key", |tx| tx.set_setting(map_keys::WORLD, world));
            }
        }
        let (words, others): (Vec<_>, Vec<_>) = schemas.settings.properties.iter().cloned().partition(Word::is_setting);
        let (shipped, others) = others.into_iter().partition(|property| property.group == Presentation::GROUP);
        // A map's game has defaults of its own.
        let (shown, is_map) = (ctx.document().playable().settings, ctx.document().is_map());
        let form = |ui: &mut Ui, properties| {
            fields::form(ctx, ui, &ClassSchema { properties, ..ClassSchema::default() }, &shown.properties)
        };
        let changed = form(ui, shipped);
        let section = ui.collapsing("The game's words", |ui| form(ui, words));
        section.header_response.on_hover_text("Reword or translate what the HUD and the menus say.");
        let changed = changed.or(section.body_returned.flatten()).or(form(ui, others));
        if let Some((property, value)) = changed {
            let label = format!("Change {}", property.label.to_lowercase());
            ctx.edit_field(&label, move |tx| {
                tx.change_settings(|settings| {
                    if is_map {
                        settings.properties.insert(property.name, value);
                    } else {
                        property.store(&mut settings.properties, value);
                    }
                })
            });
        }
        heading(ui, "Asset roots");
        roots(ctx, ui);
    }

    fn scrolls(&self) -> bool {
        true
    }
}

/// The other game that the level is made for, if any.
fn game(ctx: &EditorContext, ui: &mut Ui) {
    let level = &ctx.document().indexes().game;
    let names = ctx
        .setup
        .environment
        .games
        .saved()
        .into_iter()
        .map(|game| (game.profile.name.clone(), game.profile.name.clone()));
    let lacking =
        level.name.iter().filter(|_| level.game.is_none()).map(|name| (name.clone(), format!("{name} (no profile)")));
    let options = Vec::from_iter([(String::new(), "No other game".into())].into_iter().chain(names).chain(lacking));
    let forced =
        level.game.as_ref().filter(|game| game.is_forced).map(|game| format!("{} (by --game)", game.profile.name));
    let help = "Its profile gives the level that game's classes, textures and models.";
    fields::row(ui, "Made for", help, |ui| {
        ui.spacing_mut().item_spacing.x = 0.0;
        let size = egui::vec2(ui.available_width() - theme::ROW_HEIGHT, theme::ROW_HEIGHT);
        let shown = forced.as_deref().or(level.name.as_deref()).unwrap_or_default();
        let choice = |ui: &mut Ui| {
            ui.add_enabled_ui(forced.is_none(), |ui| fields::choice(ui, "Made for", Some(shown), &options)).inner
        };
        if let Some(name) = ui.allocate_ui(size, choice).inner {
            ctx.edit(move |document| document.transact(|tx| ops::set_game(tx, &name)));
        }
        if widgets::small_button(ui, Icon::Settings, "Set up games", false).clicked() {
            ctx.open_dialog(files::games_dialog(ctx));
        }
    });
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
    for root in document.environment.game_roots(&document.level().settings) {
        line(ui, Icon::Gamepad2, &root.display().to_string(), false);
    }
    line(ui, Icon::Package, "Starter content (built in)", false);
    labelled_button(ctx, ui, CommandId::ADD_ASSET_ROOT);
}
