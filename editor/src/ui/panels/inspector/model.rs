use std::collections::BTreeSet;
use std::sync::Arc;

use egui::Ui;
use lucide_icons::Icon;
use transom_core::{AssetKind, AssetRef};
use transom_document::Units;
use transom_document::ops;
use transom_level::{Kind, Object, Placement};

use crate::ui::context::{EditorContext, PanelMessage};
use crate::ui::layout::PanelId;
use crate::ui::panels::fields::{self, Number, row, shared};
use crate::ui::panels::model;
use crate::ui::widgets::{self, counted, heading};

fn change_models(ctx: &EditorContext, label: &str, change: impl Fn(&mut Placement) + 'static) {
    let change = move |object: &mut Object| {
        if let Kind::Model(placement) = &mut object.kind {
            change(placement);
        }
    };
    ctx.edit_field(label, |tx| ops::change_selected(tx, change));
}

pub(super) fn show(ctx: &EditorContext, ui: &mut Ui, objects: &[Arc<Object>]) {
    let all = || {
        objects
            .iter()
            .filter_map(|object| if let Kind::Model(placement) = &object.kind { Some(placement) } else { None })
    };
    let Some(first) = all().next() else { return };
    heading(ui, "Model");
    let path = shared(all().map(|placement| &placement.model));
    if let Some(path) = row(ui, "File", "", |ui| fields::asset(ctx, ui, "Model file", AssetKind::Model, path)) {
        change_models(ctx, "Change model", move |placement| {
            (placement.model, placement.clip) = (path.clone(), String::new())
        });
    }
    let model = ctx.document().assets().model(&first.model);
    if path.is_some() && !(model.clips.is_empty() && first.clip.is_empty()) {
        let clips = model.clips.iter().map(|clip| (clip.name.clone(), clip.name.clone()));
        let activities: BTreeSet<_> =
            model.clips.iter().map(|clip| &clip.activity).filter(|activity| !activity.is_empty()).collect();
        let activities = activities.into_iter().map(|name| (name.clone(), format!("Any of {name}")));
        let options: Vec<_> =
            std::iter::once((String::new(), "None (rest pose)".into())).chain(clips).chain(activities).collect();
        let clip = shared(all().map(|placement| placement.clip.as_str()));
        if let Some(clip) =
            row(ui, "Clip", "The animation that it plays.", |ui| fields::choice(ui, "Clip", clip, &options))
        {
            change_models(ctx, "Change clip", move |placement| placement.clip.clone_from(&clip));
        }
    }
    if path.is_some() && model.skins.len() > 1 {
        let number = Number { name: "Skin", unit: "", speed: 0.05, range: 0.0..=model.skins.len() as f64 - 1.0 };
        let skin = shared(all().map(|placement| f64::from(placement.skin)));
        if let Some(skin) =
            row(ui, "Skin", "Which set of materials it wears.", |ui| number.show(ui, ui.available_width(), skin))
        {
            change_models(ctx, "Change skin", move |placement| placement.skin = skin.round() as u32);
        }
    }
    let own = shared(all().map(|placement| placement.material.clone().unwrap_or_default()));
    let field =
        |ui: &mut Ui| fields::optional_asset(ctx, ui, "Material of this copy", AssetKind::Material, own.as_ref());
    if let Some(chosen) = row(ui, "Material", "Worn by this copy in place of all the model's own.", field) {
        let chosen = Some(chosen).filter(|path| !path.is_empty());
        change_models(ctx, "Change material", move |placement| placement.material.clone_from(&chosen));
    }
    let help = "Whether the player and particles collide with it.";
    if let Some(solid) =
        row(ui, "Solid", help, |ui| fields::flag(ui, "Solid", shared(all().map(|placement| placement.solid))))
    {
        change_models(ctx, "Change solidity", move |placement| placement.solid = solid);
    }
    // The rest would describe the placeholder.
    if ctx.document().assets().report(&AssetRef::new(AssetKind::Model, &first.model)).is_missing() {
        return;
    }
    if objects.len() == 1
        && let Some(bounds) = model.bounds(None).valid()
    {
        let (units, size) = (ctx.units(), bounds.size().as_dvec3() * first.transform.scale.abs());
        // To a centimetre, or to a whole unit.
        let steps = if units == Units::Map { units.per_metre() } else { 100.0 };
        let size = units.size_text((size * steps).round() / steps);
        let facts = format!("{size}  ·  {}", counted(model.stored_triangles, "triangle", "triangles"));
        ui.label(egui::RichText::new(facts).small().weak());
    }
    if let Some(path) = path {
        if widgets::button(ui, Icon::PersonStanding, "Open in the Model panel").clicked() {
            ctx.send(PanelMessage::ChooseModel(path.clone()));
            ctx.reveal(PanelId::Model);
        }
        model::setup::show(ctx, ui, path);
    }
}
