//! The properties of entities: those that their class describes, and free-form keys.

use std::collections::BTreeSet;
use std::sync::Arc;

use egui::{RichText, Ui};
use lucide_icons::Icon;
use transom_core::component::FALLOFF;
use transom_core::{ClassSchema, Component, Falloff, Properties, Value};
use transom_document::{ops, query};
use transom_interop::game::Definition;
use transom_interop::map_keys;
use transom_level::Object;

use crate::ui::context::{EditorContext, PanelMessage};
use crate::ui::layout::PanelId;
use crate::ui::panels::fields::{self, row, shared};
use crate::ui::panels::keys::{self, HELD_BY_AN_ENTITY, KeyChange, KeyEdit};
use crate::ui::widgets::{self, heading};

pub(super) fn show(ctx: &EditorContext, ui: &mut Ui, objects: &[Arc<Object>]) {
    let (schemas, entities) =
        (ctx.document().schemas().clone(), || objects.iter().filter_map(|object| object.entity()));
    for name in entities().map(|entity| entity.class.as_str()).collect::<BTreeSet<_>>() {
        let all = Vec::from_iter(entities().filter(|entity| entity.class == name).map(|entity| &entity.properties));
        let Some(class) = schemas.class(name) else {
            ui.push_id(name, |ui| games_keys(ctx, ui, name, &all));
            continue;
        };
        heading(ui, &class.label);
        let edit = ui.push_id(name, |ui| properties(ctx, ui, class, &all)).inner;
        if let Some((key, KeyChange::Set(Value::String(falloff)))) = &edit
            && (class.has(Component::PointLight) || class.has(Component::SpotLight))
            && key == FALLOFF.name()
        {
            store_falloff(ctx, name.to_owned(), Falloff::named(falloff));
        } else if let Some((key, change)) = edit {
            let is_default = matches!((&change, class.property(&key)), (KeyChange::Set(value), Some(property)) if property.default == *value);
            let (name, change) = (name.to_owned(), if is_default { KeyChange::Remove } else { change });
            store(ctx, (key, change), move |object| object.entity().is_some_and(|entity| entity.class == name));
        }
        move_to_bone(ctx, ui);
        let has_script =
            class.properties.iter().any(|property| matches!(property.kind, transom_core::PropertyKind::Script { .. }));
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
        ui.label(RichText::new(&class.help).small().weak());
    }
    keys_of_groups(ctx, ui, objects);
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

fn store(ctx: &EditorContext, (key, change): KeyEdit, applies: impl Fn(&Object) -> bool + 'static) {
    let classes = ctx.document().selection().iter().filter_map(|id| ctx.document().indexes().class_of(*id));
    let shown = classes.filter_map(|class| class.property(&key)).map(|property| property.label.to_lowercase()).next();
    let label = format!("Change {}", shown.as_ref().unwrap_or(&key));
    let set = move |object: &mut Object| {
        if let Some(properties) = applies(object).then(|| object.properties_mut()).flatten() {
            change.apply(properties, &key);
            object.entity_mut().into_iter().for_each(|entity| map_keys::follow_key(entity, &key));
        }
    };
    ctx.edit_field(&label, |tx| ops::change_selected(tx, set));
}

/// Of one or several entities of one of Transom's or the project's classes.
pub(super) fn properties(
    ctx: &EditorContext,
    ui: &mut Ui,
    class: &ClassSchema,
    all: &[&Properties],
) -> Option<KeyEdit> {
    let typed = class.properties.iter().filter_map(|property| {
        let shown = shared(all.iter().map(|stored| property.value(stored)));
        let value = fields::property(ctx, ui, property, shown.as_deref())?;
        Some((property.name.clone(), KeyChange::Set(value)))
    });
    let typed = typed.last();
    let is_free = |key: &str| key != map_keys::IMPORTED && class.property(key).is_none();
    if all.iter().flat_map(|stored| stored.keys()).any(|key| is_free(key)) {
        widgets::heading(ui, "Unknown keys");
    }
    let free = keys::free(ui, all, is_free);
    typed.or(free).or(imported(ctx, ui, all))
}

/// The keys that an entity had before the import converted it, which an export writes again.
fn imported(ctx: &EditorContext, ui: &mut Ui, all: &[&Properties]) -> Option<KeyEdit> {
    let kept = shared(all.iter().map(|stored| stored.get(map_keys::IMPORTED)))??;
    ui.label(egui::RichText::new("Export .map writes these keys, and not the properties above.").small().weak());
    let fields =
        |ui: &mut Ui| keys::nested(ctx, ui, kept["classname"].as_str().unwrap_or_default(), kept, HELD_BY_AN_ENTITY);
    let edited = ui.collapsing("Keys in the imported file", fields).body_returned??;
    Some((map_keys::IMPORTED.into(), KeyChange::Set(edited)))
}

/// Of a game's class, or an unknown one.
fn games_keys(ctx: &EditorContext, ui: &mut Ui, name: &str, all: &[&Properties]) {
    let (indexes, own) = (ctx.document().indexes(), name.to_owned());
    let applies = move |object: &Object| object.entity().is_some_and(|entity| entity.class == own);
    let class = indexes.definition(name);
    let has_brushes = || ctx.document().selection().iter().any(|id| indexes.tree.has_children(*id));
    let is_solid = class.map_or_else(has_brushes, |class| class.is_solid);
    // The classes that only mark their brushes are groups.
    let is_alike = |other: &&Definition| {
        other.is_solid == is_solid && !other.name.starts_with("func_detail") && other.name != "func_group"
    };
    let mut options =
        Vec::from_iter(indexes.definitions().filter(is_alike).map(|other| (other.name.clone(), other.name.clone())));
    // A class of the project may have been renamed, or mistyped in the file.
    if class.is_none() && !indexes.game.is_map {
        let own = indexes.schemas.classes.iter().filter(|other| !is_solid || other.body.owns_brushes());
        let mut own = Vec::from_iter(own.map(|other| (other.name.clone(), other.label.clone())));
        own.sort_by(|a, b| a.1.cmp(&b.1));
        options.extend(own);
    }
    if options.is_empty() {
        heading(ui, name);
    } else {
        heading(ui, "Keys");
        let help = "Another class keeps the keys that it has.";
        if let Some(chosen) = row(ui, "Class", help, |ui| fields::choice(ui, "Class", Some(name), &options)) {
            let applies = applies.clone();
            let change = move |object: &mut Object| {
                if let Some(entity) = applies(object).then(|| object.entity_mut()).flatten() {
                    entity.class.clone_from(&chosen);
                }
            };
            ctx.edit_field("Change class", |tx| ops::change_selected(tx, change));
        }
    }
    if let Some(edit) = keys::show(ctx, ui, class, all, HELD_BY_AN_ENTITY) {
        store(ctx, edit, applies);
    }
    keys::help(ui, class);
}

/// A map's `func_detail`, `func_group` and their like.
fn keys_of_groups(ctx: &EditorContext, ui: &mut Ui, objects: &[Arc<Object>]) {
    let all = Vec::from_iter(
        objects.iter().filter_map(|object| Some(&object.group()?.properties)).filter(|keys| !keys.is_empty()),
    );
    if all.is_empty() {
        return;
    }
    let name = shared(all.iter().map(|keys| keys.get("classname").and_then(Value::as_str))).flatten();
    heading(ui, name.unwrap_or("Imported keys"));
    let class = name.and_then(|name| ctx.document().indexes().definition(name));
    if let Some(edit) = keys::show(ctx, ui, class, &all, &["classname", "origin"]) {
        store(ctx, edit, |object| object.group().is_some_and(|group| !group.properties.is_empty()));
    }
    if class.is_some() {
        keys::help(ui, class);
    }
}
