//! The properties of entities: those that their class describes, and free-form keys.

use std::collections::BTreeSet;
use std::sync::Arc;

use egui::{RichText, TextEdit, Ui};
use lucide_icons::Icon;
use transom_formats::level::{Kind, Object};
use transom_formats::{ClassSchema, Properties, Value, map};

use crate::ui::App;
use crate::ui::panels::fields::{self, MIXED, row, shared};
use crate::ui::typing::as_typed;
use crate::ui::widgets::{self, heading};

/// A key, and its new value or None to remove it.
pub(super) type KeyEdit = (String, Option<Value>);

pub(super) fn show(app: &mut App, ui: &mut Ui, objects: &[Arc<Object>]) {
    let (schemas, entities) =
        (app.document().schemas().clone(), || objects.iter().filter_map(|object| object.entity()));
    for name in entities().map(|entity| entity.class.as_str()).collect::<BTreeSet<_>>() {
        let (class, all) = (schemas.class(name), entities().filter(|it| it.class == name).map(|it| &it.properties));
        heading(ui, class.map_or(name, |class| &class.label));
        if let Some((key, value)) = ui.push_id(name, |ui| properties(app, ui, class, &all.collect::<Vec<_>>())).inner {
            let value =
                value.filter(|value| class.and_then(|it| it.property(&key)).is_none_or(|it| it.default != *value));
            let name = name.to_owned();
            store(app, (key, value), move |object| object.entity().is_some_and(|entity| entity.class == name));
        }
        move_to_bone(app, ui);
        let has_script = class.is_some_and(|it| {
            it.properties.iter().any(|it| matches!(it.kind, transom_formats::PropertyKind::Script { .. }))
        });
        if has_script && widgets::button(ui, Icon::Sparkles, "Edit its script").clicked() {
            if let Some(id) = app.document().selection().first().copied() {
                app.choose_script_of(id);
            }
            app.reveal(crate::ui::panels::Panel::Particles);
        }
        let help = class.map_or("This class is unknown: it does nothing here, and keeps all its keys.", |it| &it.help);
        ui.label(RichText::new(help).small().weak());
    }
    let of_groups: Vec<_> =
        objects.iter().filter_map(|it| Some(&it.group()?.properties)).filter(|it| !it.is_empty()).collect();
    if !of_groups.is_empty() {
        heading(ui, "Imported keys");
        if let Some(edit) = keys(ui, &of_groups, |_| true) {
            store(app, edit, |object| matches!(object.kind, Kind::Group(_)));
        }
    }
}

/// Offered while the one selected entity is apart from the bone that it follows.
fn move_to_bone(app: &mut App, ui: &mut Ui) {
    let document = app.document();
    let [id] = document.survey().selected[..] else { return };
    if document.way_to_bone(id).is_some_and(|way| way.length() > 1e-3)
        && widgets::button(ui, Icon::Bone, "Move to the bone").clicked()
    {
        app.errand("Move to the bone", move |app| app.document_mut().move_to_bone(id));
    }
}

fn store(app: &mut App, (key, value): KeyEdit, applies: impl Fn(&Object) -> bool + Send + 'static) {
    let label = format!("Change {key}");
    let set = move |object: &mut Object| {
        if let Some(properties) = applies(object).then(|| object.properties_mut()).flatten() {
            properties.remove(&key);
            properties.extend(value.clone().map(|value| (key.clone(), value)));
            // A map's keys for facing and the rotation say the same thing.
            let rotation = ["angle", "angles"].contains(&key.as_str()).then(|| map::keys::rotation_of(properties));
            object
                .transform_mut()
                .into_iter()
                .zip(rotation)
                .for_each(|(transform, rotation)| transform.rotation = rotation);
        }
    };
    app.edit_field(&label, |document| document.change_selected(set));
}

/// Of one or several entities of a class, which is None if unknown.
pub(super) fn properties(
    app: &mut App,
    ui: &mut Ui,
    class: Option<&ClassSchema>,
    all: &[&Properties],
) -> Option<KeyEdit> {
    let typed = class.iter().flat_map(|class| &class.properties).filter_map(|property| {
        let shown = shared(all.iter().map(|stored| property.value(stored)));
        let value = fields::property(app, ui, property, shown.as_deref())?;
        Some((property.name.clone(), Some(value)))
    });
    let typed = typed.last();
    let free =
        keys(ui, all, |key| key != map::keys::IMPORTED && class.is_none_or(|class| class.property(key).is_none()));
    typed.or(free).or(imported(ui, all)).or(class.is_none().then(|| new_key(ui, all)).flatten())
}

/// The keys that an entity had before the import converted it, which an export writes again.
fn imported(ui: &mut Ui, all: &[&Properties]) -> Option<KeyEdit> {
    let mut kept: Properties =
        shared(all.iter().map(|it| it.get(map::keys::IMPORTED)))??.as_object()?.clone().into_iter().collect();
    ui.label(egui::RichText::new("Export .map writes these keys, and not the properties above.").small().weak());
    let (key, value) = ui.collapsing("Keys in the imported file", |ui| keys(ui, &[&kept], |_| true)).body_returned??;
    kept.remove(&key);
    kept.extend(value.map(|value| (key, value)));
    Some((map::keys::IMPORTED.into(), Some(kept.into_iter().collect())))
}

/// A value that is no text, such as a key that repeats, is edited as JSON.
pub(in crate::ui::panels) fn keys(
    ui: &mut Ui,
    all: &[&Properties],
    is_shown: impl Fn(&str) -> bool,
) -> Option<KeyEdit> {
    let names: BTreeSet<&String> = all.iter().flat_map(|stored| stored.keys()).filter(|key| is_shown(key)).collect();
    let edits = names.into_iter().filter_map(|key| {
        let value = shared(all.iter().map(|stored| stored.get(key))).flatten();
        let is_text = value.is_none_or(Value::is_string);
        let stored = value.map(|it| it.as_str().map_or_else(|| it.to_string(), str::to_owned)).unwrap_or_default();
        let edit = row(ui, key, key, |ui| {
            ui.spacing_mut().item_spacing.x = 0.0;
            let (field, text) = as_typed(ui, &format!("Value of {key}"), stored, |ui, text| {
                let field = TextEdit::singleline(text).hint_text(if value.is_none() { MIXED } else { "" });
                ui.add(field.desired_width(ui.available_width() - 24.0))
            });
            let is_changed = field.changed();
            let is_removed = widgets::small_button(ui, Icon::X, &format!("Remove {key}"), false).clicked();
            let parsed =
                || serde_json::from_str(&text).ok().filter(|_| !is_text).unwrap_or_else(|| text.as_str().into());
            (is_changed || is_removed).then(|| is_changed.then(parsed))
        });
        edit.map(|value| (key.clone(), value))
    });
    edits.last()
}

fn new_key(ui: &mut Ui, all: &[&Properties]) -> Option<KeyEdit> {
    let key = fields::entered_text(ui, "New key", "", "Add a key, then Enter")?;
    (!all.iter().any(|stored| stored.contains_key(&key))).then(|| (key, Some("".into())))
}
