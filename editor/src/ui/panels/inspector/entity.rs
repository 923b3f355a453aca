//! The properties of entities: those that their class describes, and free-form keys.

use std::collections::BTreeSet;
use std::sync::Arc;

use egui::{RichText, TextEdit, Ui};
use lucide_icons::Icon;
use transom_core::component::FALLOFF;
use transom_core::{ClassSchema, Component, Falloff, Properties, Value};
use transom_document::{ops, query};
use transom_interop::map_keys;
use transom_level::{Kind, Object};

use crate::ui::context::{EditorContext, PanelMessage};
use crate::ui::layout::PanelId;
use crate::ui::panels::fields::{self, MIXED, row, shared};
use crate::ui::typing::as_typed;
use crate::ui::widgets::{self, heading};

/// A key, and its new value or None to remove it.
pub(super) type KeyEdit = (String, Option<Value>);

pub(super) fn show(ctx: &EditorContext, ui: &mut Ui, objects: &[Arc<Object>]) {
    let (schemas, entities) =
        (ctx.document().schemas().clone(), || objects.iter().filter_map(|object| object.entity()));
    for name in entities().map(|entity| entity.class.as_str()).collect::<BTreeSet<_>>() {
        let (class, all) =
            (schemas.class(name), entities().filter(|entity| entity.class == name).map(|entity| &entity.properties));
        heading(ui, class.map_or(name, |class| &class.label));
        let edit = ui.push_id(name, |ui| properties(ctx, ui, class, &all.collect::<Vec<_>>())).inner;
        let is_lamp = class.is_some_and(|class| class.has(Component::PointLight) || class.has(Component::SpotLight));
        if let Some((key, Some(Value::String(falloff)))) = &edit
            && is_lamp
            && key == FALLOFF.name()
        {
            store_falloff(ctx, name.to_owned(), Falloff::named(falloff));
        } else if let Some((key, value)) = edit {
            let value = value.filter(|value| {
                class.and_then(|class| class.property(&key)).is_none_or(|property| property.default != *value)
            });
            let name = name.to_owned();
            store(ctx, (key, value), move |object| object.entity().is_some_and(|entity| entity.class == name));
        }
        move_to_bone(ctx, ui);
        let has_script = class.is_some_and(|class| {
            class.properties.iter().any(|property| matches!(property.kind, transom_core::PropertyKind::Script { .. }))
        });
        if has_script && widgets::button(ui, Icon::Sparkles, "Edit its script").clicked() {
            if let Some(id) = ctx.document().selection().first().copied() {
                ctx.send(PanelMessage::Inspect(id));
            }
            ctx.reveal(PanelId::Particles);
        }
        if let Some(script) = ctx.document().assets().class_script(name)
            && ui.push_id((name, "script"), |ui| widgets::button(ui, Icon::FileCode, "Edit its class")).inner.clicked()
        {
            ctx.show_in(PanelId::Script, PanelMessage::OpenLuau(script.path.clone(), None));
        }
        let help =
            class.map_or("This class is unknown: it does nothing here, and keeps all its keys.", |class| &class.help);
        ui.label(RichText::new(help).small().weak());
    }
    let of_groups: Vec<_> =
        objects.iter().filter_map(|object| Some(&object.group()?.properties)).filter(|keys| !keys.is_empty()).collect();
    if !of_groups.is_empty() {
        heading(ui, "Imported keys");
        if let Some(edit) = keys(ui, &of_groups, |_| true) {
            store(ctx, edit, |object| matches!(object.kind, Kind::Group(_)));
        }
    }
}

/// Offered while the one selected entity is apart from the bone that it follows.
fn move_to_bone(ctx: &EditorContext, ui: &mut Ui) {
    let document = ctx.document();
    let [id] = query::selection_summary(document).selected[..] else { return };
    if document.indexes().way_to_bone(id).is_some_and(|way| way.length() > 1e-3)
        && widgets::button(ui, Icon::Bone, "Move to the bone").clicked()
    {
        ctx.edit(move |document| document.transact(|tx| ops::move_to_bone(tx, id)));
    }
}

fn store_falloff(ctx: &EditorContext, class: String, falloff: Falloff) {
    ctx.edit_field("Change falloff", move |tx| {
        let lamps = tx.selected().filter(|(_, object)| object.entity().is_some_and(|entity| entity.class == class));
        Vec::from_iter(lamps.map(|(id, _)| id)).into_iter().try_for_each(|id| ops::set_falloff(tx, id, falloff))
    });
}

fn store(ctx: &EditorContext, (key, value): KeyEdit, applies: impl Fn(&Object) -> bool + 'static) {
    let label = format!("Change {key}");
    let set = move |object: &mut Object| {
        if let Some(properties) = applies(object).then(|| object.properties_mut()).flatten() {
            properties.remove(&key);
            properties.extend(value.clone().map(|value| (key.clone(), value)));
            // A map's keys for facing and the rotation say the same thing.
            let rotation = ["angle", "angles"].contains(&key.as_str()).then(|| map_keys::rotation_of(properties));
            object
                .transform_mut()
                .into_iter()
                .zip(rotation)
                .for_each(|(transform, rotation)| transform.rotation = rotation);
        }
    };
    ctx.edit_field(&label, |tx| ops::change_selected(tx, set));
}

/// Of one or several entities of a class, which is None if unknown.
pub(super) fn properties(
    ctx: &EditorContext,
    ui: &mut Ui,
    class: Option<&ClassSchema>,
    all: &[&Properties],
) -> Option<KeyEdit> {
    let typed = class.iter().flat_map(|class| &class.properties).filter_map(|property| {
        let shown = shared(all.iter().map(|stored| property.value(stored)));
        let value = fields::property(ctx, ui, property, shown.as_deref())?;
        Some((property.name.clone(), Some(value)))
    });
    let typed = typed.last();
    let is_free = |key: &str| key != map_keys::IMPORTED && class.is_none_or(|class| class.property(key).is_none());
    if class.is_some() && all.iter().flat_map(|stored| stored.keys()).any(|key| is_free(key)) {
        widgets::heading(ui, "Unknown keys");
    }
    let free = keys(ui, all, is_free);
    typed.or(free).or(imported(ui, all)).or(class.is_none().then(|| new_key(ui, all)).flatten())
}

/// The keys that an entity had before the import converted it, which an export writes again.
fn imported(ui: &mut Ui, all: &[&Properties]) -> Option<KeyEdit> {
    let mut kept: Properties =
        shared(all.iter().map(|stored| stored.get(map_keys::IMPORTED)))??.as_object()?.clone().into_iter().collect();
    ui.label(egui::RichText::new("Export .map writes these keys, and not the properties above.").small().weak());
    let (key, value) = ui.collapsing("Keys in the imported file", |ui| keys(ui, &[&kept], |_| true)).body_returned??;
    kept.remove(&key);
    kept.extend(value.map(|value| (key, value)));
    Some((map_keys::IMPORTED.into(), Some(kept.into_iter().collect())))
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
        let stored =
            value.map(|value| value.as_str().map_or_else(|| value.to_string(), str::to_owned)).unwrap_or_default();
        let edit = row(ui, key, key, |ui| {
            ui.spacing_mut().item_spacing.x = 0.0;
            let (field, text) = as_typed(ui, &format!("Value of {key}"), stored, |ui, text| {
                let field = TextEdit::singleline(text).hint_text(if value.is_none() { MIXED } else { "" });
                ui.add(field.desired_width(ui.available_width() - 24.0))
            });
            let is_changed = field.changed();
            let is_removed = widgets::small_button(ui, Icon::X, &format!("Remove {key}"), false).clicked();
            let parsed = || match serde_json::from_str(&text) {
                Ok(json) if !is_text => json,
                _ => text.as_str().into(),
            };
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
