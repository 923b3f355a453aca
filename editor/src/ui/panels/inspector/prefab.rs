//! A lone group or prefab instance, and what the instance overrides.

use egui::{RichText, Ui};
use lucide_icons::Icon;
use transom_formats::level::{Instance, Kind};
use transom_formats::{AssetKind, Id};

use super::entity;
use crate::ui::panels::fields::{self, row};
use crate::ui::widgets::{self, counted, heading};
use crate::ui::{App, chrome, theme};

pub(super) fn show(app: &mut App, ui: &mut Ui) {
    let document = app.document();
    let Some((id, object)) = document.selected().next().filter(|_| document.selection().len() == 1) else { return };
    let (count, is_entity) = (document.tree().children(id).count(), object.entity().is_some());
    if let Some(instance) = object.instance().cloned() {
        instance_fields(app, ui, id, &instance);
    } else if document.tree().is_container(id) {
        heading(ui, &format!("Holds {}", counted(count, "object", "objects")));
        ui.horizontal(|ui| {
            chrome::text_button(app, ui, "Open group or prefab", "Open");
            let (name, text) = if is_entity { ("Untie from entity", "Untie") } else { ("Ungroup", "Ungroup") };
            chrome::text_button(app, ui, name, text);
        });
    }
}

fn instance_fields(app: &mut App, ui: &mut Ui, id: Id, instance: &Instance) {
    heading(ui, "Prefab");
    if let Some(path) =
        row(ui, "File", "", |ui| fields::asset(app, ui, "Prefab file", AssetKind::Prefab, Some(&instance.prefab)))
    {
        let kind = Kind::Prefab(Instance::new(&path, instance.transform));
        app.edit_field("Change prefab", move |document| document.change([id], |object| object.kind = kind.clone()));
    }
    row(ui, "", "", |ui| {
        chrome::text_button(app, ui, "Open group or prefab", "Edit all copies");
        chrome::text_button(app, ui, "Unlink prefab", "Unlink");
    });
    let (schemas, prefab) = (app.document().schemas().clone(), app.document().assets().prefab(&instance.prefab));
    if !prefab.objects.values().any(|object| object.entity().is_some()) {
        ui.label(
            RichText::new("A copy can override the properties of a prefab's entities. This prefab has none.")
                .small()
                .weak(),
        );
    }
    for (own, object, source) in
        prefab.objects.iter().filter_map(|(own, object)| Some((*own, object, object.entity()?)))
    {
        let overrides = instance.overrides.get(&own).cloned().unwrap_or_default();

        let class = schemas.class(&source.class);
        heading(ui, &format!("{} in this copy", object.label(&schemas)));
        // As this copy has it, so that what it names can be shown.
        let merged = app.document().entity(id.member(own)).map(|it| it.properties.clone()).unwrap_or_default();
        let mut edit = ui.push_id(own, |ui| entity::properties(app, ui, class, &[&merged])).inner;
        ui.push_id((own, "wires"), |ui| super::wiring::show(app, ui, id.member(own)));
        for key in overrides.keys() {
            widgets::line(ui, |ui| {
                if widgets::small_button(ui, Icon::Undo2, &format!("Revert {key}"), true).clicked() {
                    edit = Some((key.clone(), None));
                }
                ui.label(RichText::new(format!("Overrides {key}")).small().color(theme::ACCENT));
            });
        }
        if let Some((key, value)) = edit {
            let inherited = class.and_then(|it| it.property(&key)).map(|it| it.value(&source.properties));
            let value = value.filter(|value| Some(value) != inherited.as_deref().or(source.properties.get(&key)));
            app.edit_field(&format!("Override {key}"), move |document| document.set_override(id, own, &key, value));
        }
    }
}
