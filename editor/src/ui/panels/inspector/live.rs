//! The Inspector in Play: how the selected entities are now, and their inputs as buttons.

use egui::{RichText, Ui};
use lucide_icons::Icon;
use transom_core::{ClassSchema, Id};
use transom_document::ops;
use transom_level::Motion;
use transom_world::{Inspected, PLAYER};

use crate::ui::context::EditorContext;
use crate::ui::panels::fields::{self, row};
use crate::ui::panels::links::{self, Pick};
use crate::ui::theme;
use crate::ui::widgets::{self, heading};

const MAX_SHOWN: usize = 8;

pub(super) fn show(ctx: &EditorContext, ui: &mut Ui, value: &mut String) {
    let (document, schemas) = (ctx.document(), ctx.document().schemas().clone());
    let is_here = |_: &Id| ctx.session().play_in_progress().is_some_and(|play| play.is_in_own_level());
    let ids: Vec<Id> = document
        .affected()
        .into_iter()
        .filter(|id| document.indexes().class_of(*id).is_some())
        .filter(is_here)
        .take(MAX_SHOWN)
        .collect();
    let all = || {
        links::by_label(document, document.indexes().entities().map(|entity| entity.0))
            .into_iter()
            .map(|id| Pick::object(document, id, id))
            .collect()
    };
    let chosen = links::picker(ui, "Watch an entity", Pick::new((), Icon::Search, "Watch an entity…"), all);
    if let Some(id) = chosen {
        ctx.update(move |ctx| ops::select_holder(ctx.document_mut(), id));
    }
    let edited = row(ui, "Value to send", "Sent with the input that you click.", |ui| {
        fields::text(ui, "Input value", Some(value), "", &[])
    });
    *value = edited.unwrap_or(value.clone());
    for &id in &ids {
        let (label, all) = (ctx.document().indexes().label_of(id).to_owned(), ctx.session().world().inspect(id));
        heading(ui, &label);
        if all.is_empty() {
            ui.weak("It is gone.");
        }
        for instance in all.iter().take(MAX_SHOWN) {
            ui.label(RichText::new(state(instance, id)).color(theme::GO));
            if !instance.stored
                && let Some(class) = schemas.class(&instance.class)
            {
                inputs(ctx, ui, instance.id, class, value);
            }
        }
        keep_pose(ctx, ui, id);
    }
    if document.selection().is_empty() || !ctx.can_edit() {
        heading(ui, "Player");
        inputs(ctx, ui, PLAYER, &schemas.player, value);
    }
}

/// For a prop that has fallen, rolled or been carried.
fn keep_pose(ctx: &EditorContext, ui: &mut Ui, id: Id) {
    let entity = ctx.session().world().entities.get(id).filter(|entity| entity.carrier.is_none() && !entity.stored);
    let Some((rest, now)) = entity.map(|entity| (entity.rest, entity.pose)).filter(|_| ctx.document().owns(id)) else {
        return;
    };
    let (axis, radians) = (now.rotation * rest.rotation.inverse()).as_dquat().normalize().to_axis_angle();
    let has_moved =
        now.translation.distance(rest.translation) > 0.005 || radians.sin().abs() > 0.01 || radians.cos() < 0.0;
    let help = "Puts it in the level where it is now in the game.";
    let button = ui.add_enabled_ui(has_moved, |ui| widgets::button(ui, Icon::Pin, "Keep this position")).inner;
    if button.on_hover_text(help).on_disabled_hover_text("It is where the level has it.").clicked() {
        let turn = Motion::Turn { pivot: rest.translation.as_dvec3(), axis, degrees: radians.to_degrees() };
        let motions = [turn, Motion::Move((now.translation - rest.translation).as_dvec3())];
        ctx.edit(move |document| {
            document.edit("Keep position", |tx| {
                motions.into_iter().try_for_each(|motion| ops::apply_motion(tx, [id], motion))
            })
        });
    }
}

fn state(instance: &Inspected, original: Id) -> String {
    let flags = [
        (instance.id != original, "a copy, made in Play"),
        (instance.stored, "stored, for spawners to copy"),
        (!instance.enabled, "disabled"),
        (!instance.state.is_empty(), &instance.state),
    ];
    let words: Vec<_> = flags.into_iter().filter(|(is_so, _)| *is_so).map(|(_, word)| word).collect();
    if words.is_empty() { "enabled".into() } else { words.join(", ") }
}

fn inputs(ctx: &EditorContext, ui: &mut Ui, id: Id, class: &ClassSchema, value: &str) {
    ui.horizontal_wrapped(|ui| {
        for input in &class.inputs {
            if ui.button(&input.name).on_hover_text(&input.help).clicked() {
                let (input, value) = (input.name.clone(), value.to_owned());
                ctx.update(move |ctx| {
                    ctx.level.session.world_mut().send(id, &input, &value);
                    ctx.viewport.invalidations += 1;
                });
            }
        }
    });
}
