//! The Inspector in Play: how the selected entities are now, and their inputs as buttons.

use egui::{RichText, Ui};
use lucide_icons::Icon;
use transom_formats::{ClassSchema, Id};
use transom_world::{Inspected, PLAYER};

use crate::ui::panels::fields::{self, row};
use crate::ui::panels::links::{self, Pick};
use crate::ui::widgets::heading;
use crate::ui::{App, theme};

const MAX_SHOWN: usize = 8;

pub(super) fn show(app: &mut App, ui: &mut Ui) {
    let (document, schemas) = (app.document(), app.document().schemas().clone());
    let is_here = |_: &Id| !app.session().world().sim.has_changed_level;
    let ids: Vec<Id> = document
        .affected()
        .into_iter()
        .filter(|id| document.class_of(*id).is_some())
        .filter(is_here)
        .take(MAX_SHOWN)
        .collect();
    let all = || {
        links::by_label(document, document.entities().map(|it| it.0))
            .into_iter()
            .map(|id| Pick::object(document, id, id))
            .collect()
    };
    let chosen = links::picker(ui, "Watch an entity", Pick::new((), Icon::Search, "Watch an entity…"), all);
    if let Some(id) = chosen {
        app.document_mut().select_holder(id);
    }
    let value = &mut app.level.panels.input_value;
    let edited = row(ui, "Value to send", "Sent with the input that you click.", |ui| {
        fields::text(ui, "Input value", Some(value), "", &[])
    });
    *value = edited.unwrap_or(value.clone());
    for id in ids {
        let (label, all) = (app.document().label_of(id).to_owned(), app.session().world().inspect(id));
        heading(ui, &label);
        if all.is_empty() {
            ui.weak("It is gone.");
        }
        for it in all.iter().take(MAX_SHOWN) {
            ui.label(RichText::new(state(it, id)).color(theme::GO));
            if let Some(class) = schemas.class(&it.class).filter(|_| !it.stored) {
                inputs(app, ui, it.id, class);
            }
        }
    }
    heading(ui, "Player");
    inputs(app, ui, PLAYER, &schemas.player);
}

fn state(it: &Inspected, original: Id) -> String {
    let flags = [
        (it.id != original, "a copy"),
        (it.stored, "stored"),
        (!it.enabled, "disabled"),
        (!it.state.is_empty(), &it.state),
    ];
    let words: Vec<_> = flags.into_iter().filter(|(is_so, _)| *is_so).map(|(_, word)| word).collect();
    if words.is_empty() { "enabled".into() } else { words.join(", ") }
}

fn inputs(app: &mut App, ui: &mut Ui, id: Id, class: &ClassSchema) {
    ui.horizontal_wrapped(|ui| {
        for input in &class.inputs {
            if ui.button(&input.name).on_hover_text(&input.help).clicked() {
                let level = &mut app.level;
                level.session.world_mut().send(id, &input.name, &level.panels.input_value);
                app.viewport.forget_picture();
            }
        }
    });
}
