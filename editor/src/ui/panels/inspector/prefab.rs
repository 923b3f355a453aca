//! A lone group or prefab instance, and what the instance overrides.

use egui::{RichText, Ui};
use lucide_icons::Icon;
use transom_core::{AssetKind, Id};
use transom_document::ops;
use transom_level::{Instance, Kind};

use super::entity;
use super::wiring::{self, OpenWire};
use crate::ui::command_id::CommandId;
use crate::ui::commands::text_button;
use crate::ui::context::EditorContext;
use crate::ui::panels::fields::{self, row};
use crate::ui::panels::keys::{self, HELD_BY_AN_ENTITY, KeyChange};
use crate::ui::theme;
use crate::ui::widgets::{self, counted, heading};

pub(super) fn show(ctx: &EditorContext, ui: &mut Ui, open_wire: &mut OpenWire) {
    let document = ctx.document();
    let (Some((id, object)), 1) = (document.selected().next(), document.selection().len()) else { return };
    let (count, is_entity) = (document.tree().children(id).count(), object.entity().is_some());
    if let Some(instance) = object.instance().cloned() {
        instance_fields(ctx, ui, id, &instance, open_wire);
    } else if document.tree().is_container(id) {
        heading(ui, &format!("Holds {}", counted(count, "object", "objects")));
        ui.horizontal(|ui| {
            text_button(ctx, ui, CommandId::OPEN_GROUP_OR_PREFAB, "Open");
            let (command, text) =
                if is_entity { (CommandId::UNTIE_FROM_ENTITY, "Untie") } else { (CommandId::UNGROUP, "Ungroup") };
            text_button(ctx, ui, command, text);
        });
    }
}

fn instance_fields(ctx: &EditorContext, ui: &mut Ui, id: Id, instance: &Instance, open_wire: &mut OpenWire) {
    heading(ui, "Prefab");
    if let Some(path) =
        row(ui, "File", "", |ui| fields::asset(ctx, ui, "Prefab file", AssetKind::Prefab, Some(&instance.prefab)))
    {
        let kind = Kind::Prefab(Instance::new(&path, instance.transform));
        ctx.edit_field("Change prefab", move |tx| tx.change([id], |object| object.kind = kind.clone()));
    }
    row(ui, "", "", |ui| {
        text_button(ctx, ui, CommandId::OPEN_GROUP_OR_PREFAB, "Edit all copies");
        text_button(ctx, ui, CommandId::UNLINK_PREFAB, "Unlink");
    });
    let (schemas, prefab) = (ctx.document().schemas().clone(), ctx.document().assets().prefab(&instance.prefab));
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
        let mut merged =
            ctx.document().indexes().entity(id.member(own)).map(|entity| entity.properties.clone()).unwrap_or_default();
        let mut edit = (ui.push_id(own, |ui| match class {
            Some(class) => entity::properties(ctx, ui, class, &[&merged]),
            None => {
                keys::show(ctx, ui, ctx.document().indexes().definition(&source.class), &[&merged], HELD_BY_AN_ENTITY)
            }
        }))
        .inner;
        ui.push_id((own, "wires"), |ui| wiring::show(ctx, ui, id.member(own), open_wire));
        for key in overrides.keys() {
            widgets::line(ui, |ui| {
                if widgets::small_button(ui, Icon::Undo2, &format!("Revert {key}"), true).clicked() {
                    edit = Some((key.clone(), KeyChange::Remove));
                }
                ui.label(RichText::new(format!("Overrides {key}")).small().color(theme::ACCENT));
            });
        }
        if let Some((key, change)) = edit {
            change.apply(&mut merged, &key);
            let inherited =
                class.and_then(|class| class.property(&key)).map(|property| property.value(&source.properties));
            let value =
                merged.remove(&key).filter(|value| Some(value) != inherited.as_deref().or(source.properties.get(&key)));
            ctx.edit_field(&format!("Override {key}"), move |tx| ops::set_override(tx, id, own, &key, value));
        }
    }
}
