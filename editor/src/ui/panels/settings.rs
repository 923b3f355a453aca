//! The level's own settings.

use egui::{Align, Label, Layout, Ui};
use lucide_icons::Icon;
use transom_formats::level::Settings;
use transom_formats::map::keys;
use transom_formats::{Properties, Value};

use super::{fields, inspector};
use crate::ui::widgets::{self, heading};
use crate::ui::{App, commands, theme};

pub(super) fn show(app: &mut App, ui: &mut Ui) {
    let (schemas, settings) = (app.document().schemas().clone(), app.document().level().settings.clone());
    if let Some((property, value)) = fields::form(app, ui, &schemas.settings, &settings.properties) {
        let label = format!("Change {}", property.label.to_lowercase());
        app.edit_field(&label, move |document| {
            document.change_settings(|settings| property.store(&mut settings.properties, value))
        });
    }
    heading(ui, "Asset roots");
    roots(app, ui);
    if let Some(world) = settings.properties.get(keys::WORLD).and_then(Value::as_object) {
        heading(ui, "The map's world keys");
        let mut world: Properties = world.clone().into_iter().collect();
        if let Some((key, value)) = inspector::entity::keys(ui, &[&world], |_| true) {
            world.remove(&key);
            world.extend(value.map(|value| (key, value)));
            let store = |settings: &mut Settings| {
                drop(settings.properties.insert(keys::WORLD.into(), world.into_iter().collect()))
            };
            app.edit_field("Change world key", |document| document.change_settings(store));
        }
    }
}

/// The folders that assets are looked for in, in that order.
pub(super) fn roots(app: &mut App, ui: &mut Ui) {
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
    let document = app.document();
    let project = document
        .path()
        .map_or_else(|| "The level's folder, once it is saved".into(), |_| document.project().display().to_string());
    line(ui, Icon::House, &project, false);
    for root in &document.level().settings.clone().asset_roots {
        if line(ui, Icon::Folder, root, true) {
            let root = root.clone();
            app.errand("Remove the asset root", move |app| app.document_mut().remove_root(&root));
        }
    }
    line(ui, Icon::Package, "Starter content (built in)", false);
    let add = commands::named("Add asset root…");
    if widgets::button(ui, add.icon, add.name).clicked() {
        add.run(app);
    }
}
