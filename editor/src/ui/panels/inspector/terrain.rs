//! Terrain: adding it, its layers, and its heightmap.

use egui::Ui;
use lucide_icons::Icon;
use transom_core::{AssetKind, AssetPath, Id};
use transom_document::tools::Tool;
use transom_document::{Sculpt, ops};
use transom_level::Terrain;
use transom_level::terrain::{CELLS, LayerRule, MAX_HEIGHT, MAX_LAYERS, MIN_LAYERS};

use crate::ui::context::EditorContext;
use crate::ui::files::{self, Purpose};
use crate::ui::panels::fields::{self, Number, row};
use crate::ui::widgets::{self, heading};

const MORE_LAYERS: [&str; MAX_LAYERS - MIN_LAYERS] = ["cliff.material", "gravel.material", "moss.png", "snow.png"];

/// What the Inspector shows while the terrain tool is in hand.
pub(super) fn page(ctx: &EditorContext, ui: &mut Ui) {
    let document = ctx.document();
    let all = || document.indexes().landscape.terrains().map(|(id, _)| id);
    let current = all().find(|id| document.selection().contains(id)).or(all().next());
    if let Some(id) = current {
        show(ctx, ui, id);
    }
    heading(ui, if current.is_some() { "Add another terrain" } else { "Add a terrain" });
    ui.horizontal_wrapped(|ui| {
        for chunks in [2, 4, 8, 16, 32] {
            if widgets::button(ui, Icon::Plus, &format!("{} m", chunks * CELLS)).clicked() {
                ctx.edit(move |document| document.transact(|tx| ops::add_terrain(tx, chunks)).map(drop));
            }
        }
    });
}

pub(super) fn show(ctx: &EditorContext, ui: &mut Ui, id: Id) {
    let Some(before) = ctx.document().level().get(id).and_then(|object| object.terrain()).cloned() else { return };
    let (mut terrain, size) = (before.clone(), before.cells().as_vec2() * before.spacing);
    heading(ui, &format!("Terrain of {} × {} m", size.x, size.y));
    let corner = Number { name: "Corner", unit: "", speed: 0.1, range: super::ANYWHERE };
    if let Some((axis, value)) =
        corner.triple(ui, "Where its grid begins, in metres.", |axis| Some(before.position[axis]))
    {
        terrain.position[axis] = value;
    }
    let metres = |ui: &mut Ui, name, help, range, value: &mut f32| {
        let number = Number { name, unit: "m", speed: 0.05, range };
        *value = row(ui, name, help, |ui| number.show(ui, ui.available_width(), Some((*value).into())))
            .map_or(*value, |edited| edited as f32);
    };
    metres(ui, "Cell", "Between its heights. Changing it stretches the terrain.", 0.1..=32.0, &mut terrain.spacing);

    heading(ui, "Layers");
    for (index, layer) in terrain.layers.iter_mut().enumerate() {
        ui.horizontal(|ui| {
            let options = &ctx.tools.options;
            let is_chosen = options.tool == Tool::Terrain && options.painting.sculpt == Sculpt::Layer(index);
            if widgets::icon_button(ui, Icon::Paintbrush, &format!("Paint layer {}", index + 1), is_chosen)
                .on_hover_text("Paint with this layer")
                .clicked()
            {
                ctx.update(move |ctx| {
                    ctx.tools.options.painting.sculpt = Sculpt::Layer(index);
                    ctx.tools.choose(Tool::Terrain);
                });
            }
            ui.weak((index + 1).to_string());
            let chosen = ui.push_id(index, |ui| {
                fields::asset(ctx, ui, &format!("Layer {}", index + 1), AssetKind::Material, Some(layer))
            });
            *layer = chosen.inner.unwrap_or(layer.clone());
        });
    }
    ui.horizontal_wrapped(|ui| {
        if terrain.layers.len() < MAX_LAYERS && widgets::button(ui, Icon::Plus, "Add a layer").clicked() {
            terrain.layers.push(format!("starter/ground/{}", MORE_LAYERS[terrain.layers.len() - MIN_LAYERS]).into());
        }
        if terrain.layers.len() > MIN_LAYERS && widgets::button(ui, Icon::Trash2, "Remove the last").clicked() {
            terrain.remove_last_layer();
        }
    });
    rules(ui, &mut terrain);
    if terrain != before {
        ctx.edit_field("Change terrain", move |tx| ops::change_terrain(tx, id, |stored| stored.clone_from(&terrain)));
    }

    heading(ui, "Heightmap");
    let mut painting = ctx.tools.options.painting.clone();
    for (name, value) in ["Black", "White"].into_iter().zip(&mut painting.height_range) {
        metres(
            ui,
            name,
            "The height that it stands for in an import.",
            -f64::from(MAX_HEIGHT)..=f64::from(MAX_HEIGHT),
            value,
        );
    }
    super::set_painting(ctx, painting);
    ui.horizontal_wrapped(|ui| {
        if widgets::button(ui, Icon::Import, "Import heights…").clicked() {
            files::ask_for_path(ctx, Purpose::ImportHeights(id));
        }
        if widgets::button(ui, Icon::Save, "Export heights…").clicked() {
            files::ask_for_path(ctx, Purpose::ExportHeights(id));
        }
    });
}

fn rules(ui: &mut Ui, terrain: &mut Terrain) {
    heading(ui, "Layers by slope and height");
    let named = |(index, layer): (usize, &AssetPath)| (index.to_string(), format!("{}: {}", index + 1, layer.stem()));
    let (layers, mut removed) = (Vec::from_iter(terrain.layers.iter().enumerate().skip(1).map(named)), None);
    for (index, rule) in terrain.rules.iter_mut().enumerate() {
        ui.push_id(index, |ui| {
            let name = format!("Rule {}", index + 1);
            let chosen = row(ui, &name, "Ground of the first layer wears this one where both ranges hold.", |ui| {
                removed = widgets::small_button(ui, Icon::X, &format!("Remove {name}"), false)
                    .clicked()
                    .then_some(index)
                    .or(removed);
                fields::choice(ui, &name, Some(&rule.layer.to_string()), &layers)
            });
            rule.layer = chosen.and_then(|layer| layer.parse().ok()).unwrap_or(rule.layer);
            let heights = -f64::from(MAX_HEIGHT)..=f64::from(MAX_HEIGHT);
            for (name, unit, range, limits) in
                [("Slope", "°", 0.0..=90.0, &mut rule.slope), ("Height", "m", heights, &mut rule.height)]
            {
                let field = Number { name, unit, speed: 0.2, range };
                if let Some((end, value)) =
                    field.several(ui, "From and to.", &["from", "to"], |end| Some(limits[end].into()))
                {
                    limits[end] = value as f32;
                }
            }
        });
    }
    removed.map(|index| terrain.rules.remove(index));
    if terrain.rules.len() < MAX_LAYERS && widgets::button(ui, Icon::Plus, "Add a rule").clicked() {
        // The level parts of the upper half, which the rule for cliffs leaves.
        let middle = (terrain.bounds().center().y - terrain.position.y as f32).ceil() + 2.0;
        let rule = LayerRule::for_cliffs(terrain.layers.len() - 1);
        terrain.rules.push(LayerRule { slope: [0.0, 30.0], height: [middle, MAX_HEIGHT], ..rule });
    }
}
