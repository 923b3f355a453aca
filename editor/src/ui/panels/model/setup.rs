//! A model's units, levels of detail, physics shape, segmentation and materials.

use egui::{RichText, Ui};
use lucide_icons::Icon;
use transom_core::model::Setup;
use transom_core::model::setup::{Lod, LodSource, MAX_LODS, Physics};
use transom_core::{AssetKind, AssetPath, Model};
use transom_document::{ops, query};

use crate::ui::context::EditorContext;
use crate::ui::panels::fields::{self, Number, row};
use crate::ui::theme;
use crate::ui::widgets::{self, counted, heading};

/// Edits a copy of the setup, and writes it if anything changed.
pub(in crate::ui::panels) fn show(ctx: &EditorContext, ui: &mut Ui, path: &AssetPath) {
    let before = match query::setup_of(ctx.document(), path) {
        Ok(setup) => setup,
        Err(refusal) => return drop(ui.colored_label(theme::WARNING, refusal.to_string())),
    };
    let (assets, mut setup) = (ctx.document().assets().clone(), before.clone());
    let (model, file) = (assets.model(path), assets.model_file(path));
    heading(ui, &format!("All copies of {}", path.stem()));
    units(ui, &mut setup, &model);
    physics(ctx, ui, &mut setup.physics, path, &file);
    let help = "Splits a large, still model into pieces that are culled one by one.";
    if let Some(on) = (!model.is_skinned())
        .then(|| row(ui, "Segmented", help, |ui| fields::flag(ui, "Segmented", Some(setup.segmented == Some(true)))))
        .flatten()
    {
        setup.segmented = Some(on);
    }
    lods(ctx, ui, &mut setup, path, &file);
    materials(ctx, ui, &mut setup, &file);
    if setup != before {
        edit_setup(ctx, &format!("Set up {}", path.stem()), path, |stored| *stored = setup);
    }
}

fn options<'a>(labels: impl IntoIterator<Item = &'a str>) -> Vec<(String, String)> {
    labels.into_iter().map(|label| (label.into(), label.into())).collect()
}

fn units(ui: &mut Ui, setup: &mut Setup, model: &Model) {
    const UNITS: [(&str, f32); 4] =
        [("Metres", 1.0), ("Centimetres", 0.01), ("Inches", 0.0254), ("Quake units", 1.0 / 32.0)];
    let scale = setup.scale.unwrap_or(1.0);
    let current = UNITS.iter().find(|(_, size)| *size == scale).map_or("Other", |(name, _)| name);
    let chosen = row(ui, "Units", "What its file measures in.", |ui| {
        fields::choice(ui, "Units", Some(current), &options(UNITS.map(|unit| unit.0)))
    });
    let number = Number { name: "Model scale", unit: "", speed: f64::from(scale) * 0.005, range: 1e-4..=1e4 };
    let typed = row(ui, "Scale", "Metres for each of its units.", |ui| {
        number.show(ui, ui.available_width(), Some(scale.into()))
    });
    let unit = UNITS.iter().find(|(name, _)| Some(*name) == chosen.as_deref()).map(|(_, size)| *size);
    setup.scale = unit.or(typed.map(|scale| scale as f32)).or(setup.scale);
    if let Some((scale, unit)) = model.suggested_scale()
        && widgets::button(ui, Icon::Ruler, &format!("Use {unit}")).clicked()
    {
        setup.scale = Some(scale);
    }
}

fn share(ui: &mut Ui, name: &str, share: &mut f32) {
    let number = Number { name, unit: "%", speed: 0.2, range: 0.1..=100.0 };
    let percent = row(ui, "Keep", "How many of the triangles.", |ui| {
        number.show(ui, ui.available_width(), Some(f64::from(*share * 100.0)))
    });
    *share = percent.map_or(*share, |percent| percent as f32 / 100.0);
}

fn other_model(ctx: &EditorContext, ui: &mut Ui, name: &str, path: &mut AssetPath) {
    let chosen = row(ui, "Model", "In the same units, about the same origin.", |ui| {
        fields::asset(ctx, ui, name, AssetKind::ModelFile, Some(path))
    });
    if let Some(chosen) = chosen {
        *path = chosen;
    }
}

fn physics(ctx: &EditorContext, ui: &mut Ui, physics: &mut Physics, path: &AssetPath, file: &Model) {
    let own = if file.shapes.is_empty() {
        "Automatic".into()
    } else {
        format!("Its own {}", counted(file.shapes.len(), "shape", "shapes"))
    };
    let all = [
        (own.as_str(), Physics::Own),
        ("Its triangles", Physics::Triangles),
        ("Box", Physics::Box),
        ("Convex hull", Physics::Hull),
        ("Convex parts", Physics::Decomposition),
        ("Simplified mesh", Physics::Simplified(0.1)),
        ("Another model", Physics::Model(path.clone())),
    ];
    let current = all
        .iter()
        .find(|(_, option)| std::mem::discriminant(option) == std::mem::discriminant(physics))
        .map(|(label, _)| *label);
    let chosen = row(ui, "Physics", "What it collides as.", |ui| {
        fields::choice(ui, "Physics", current, &options(all.iter().map(|option| option.0)))
    });
    if let Some((_, kind)) = all.iter().find(|(label, _)| Some(*label) == chosen.as_deref() && Some(*label) != current)
    {
        *physics = kind.clone();
    }
    match physics {
        Physics::Simplified(kept) => share(ui, "Physics triangles", kept),
        Physics::Model(other) => other_model(ctx, ui, "Physics model", other),
        _ => {}
    }
}

fn lods(ctx: &EditorContext, ui: &mut Ui, setup: &mut Setup, path: &AssetPath, file: &Model) {
    heading(ui, "Levels of detail");
    let before = setup.lods.clone().unwrap_or_else(|| file.lod_list());
    let (mut lods, mut removed) = (before.clone(), None);
    for index in 0..lods.len() {
        let range = f64::from(index.checked_sub(1).map_or(0.0, |previous| lods[previous].from))
            ..=f64::from(lods.get(index + 1).map_or(1e6, |next| next.from));
        let (lod, name) = (&mut lods[index], format!("LOD {}", index + 1));
        ui.push_id(index, |ui| {
            let from = Number { name: &format!("{name} distance"), unit: "m", speed: 0.5, range };
            row(ui, &format!("{name} from"), "The distance at which it takes over.", |ui| {
                ui.spacing_mut().item_spacing.x = 0.0;
                lod.from = from
                    .show(ui, ui.available_width() - 22.0, Some(lod.from.into()))
                    .map_or(lod.from, |metres| metres as f32);
                removed = removed.or(widgets::small_button(ui, Icon::X, &format!("Remove {name}"), false)
                    .clicked()
                    .then_some(index));
            });
            source(ctx, ui, &name, &mut lod.source, (path, file));
        });
    }
    if let Some(index) = removed {
        lods.remove(index);
    }
    if lods.len() < MAX_LODS && widgets::button(ui, Icon::Plus, "Add a level of detail").clicked() {
        let from =
            lods.last().map_or(ctx.document().assets().model(path).first_switch(), |last| (last.from * 2.0).min(1e6));
        lods.push(Lod::new(from, LodSource::Generated(0.3f32.powi(lods.len() as i32 + 1).max(0.01))));
    }
    if lods != before {
        setup.lods = Some(lods);
    }
    let baked = ctx.session().world().baked().models.get(path);
    if !before.is_empty()
        && !ctx.session().is_behind()
        && !ctx.session().baker_status().has_stand_ins
        && let Some(baked) = baked
    {
        let counts = baked.lods.iter().map(|lod| {
            widgets::grouped(lod.pieces.iter().flatten().map(|subset| subset.indices.len()).sum::<usize>() / 3)
        });
        ui.label(RichText::new(format!("Triangles: {}", counts.collect::<Vec<_>>().join("  ·  "))).small().weak());
    }
}

fn source(ctx: &EditorContext, ui: &mut Ui, name: &str, source: &mut LodSource, (path, file): (&AssetPath, &Model)) {
    let own = (1..=file.lods.len()).map(|level| (format!("The file's level {level}"), LodSource::Own(level)));
    let all: Vec<_> =
        [("Generated".into(), LodSource::Generated(0.3)), ("Another model".into(), LodSource::Model(path.clone()))]
            .into_iter()
            .chain(own)
            .collect();
    let is_current = |option: &LodSource| {
        option == source
            || matches!(
                (option, &*source),
                (LodSource::Generated(_), LodSource::Generated(_)) | (LodSource::Model(_), LodSource::Model(_))
            )
    };
    let current = all.iter().find(|(_, option)| is_current(option)).map(|(label, _)| label.as_str());
    let chosen = row(ui, "Made from", "", |ui| {
        fields::choice(ui, &format!("{name} source"), current, &options(all.iter().map(|option| option.0.as_str())))
    });
    if let Some((_, kind)) =
        all.iter().find(|(label, _)| Some(label) == chosen.as_ref() && Some(label.as_str()) != current)
    {
        *source = kind.clone();
    }
    match source {
        LodSource::Generated(kept) => share(ui, &format!("{name} triangles"), kept),
        LodSource::Model(other) => other_model(ctx, ui, &format!("{name} model"), other),
        LodSource::Own(_) => {}
    }
}

fn materials(ctx: &EditorContext, ui: &mut Ui, setup: &mut Setup, file: &Model) {
    let used: std::collections::BTreeSet<&String> =
        file.parts.iter().filter_map(|part| file.material_names.get(part.material)).collect();
    if !used.is_empty() {
        heading(ui, "Replaced materials");
    }
    for name in used {
        let current = setup.materials.get(name).cloned().unwrap_or_default();
        match row(ui, name, name, |ui| {
            fields::optional_asset(ctx, ui, &format!("Material for {name}"), AssetKind::Material, Some(&current))
        }) {
            Some(path) if path.is_empty() => drop(setup.materials.remove(name)),
            chosen => setup.materials.extend(chosen.map(|path| (name.clone(), path))),
        }
    }
}

pub fn edit_setup(ctx: &EditorContext, label: &str, model: &AssetPath, change: impl FnOnce(&mut Setup) + 'static) {
    let model = model.clone();
    ctx.edit_field(label, move |tx| ops::change_setup(tx, &model, change));
}
