//! Terrain: adding it, its layers, and its heightmap.

use egui::Ui;
use lucide_icons::Icon;
use transom_document::Sculpt;
use transom_document::tools::Tool;
use transom_formats::level::terrain::{CELLS, MAX_HEIGHT};
use transom_formats::{AssetKind, Id};

use crate::ui::App;
use crate::ui::dialogs::Purpose;
use crate::ui::panels::fields::{self, Number, row};
use crate::ui::widgets::{self, heading};

/// What the Inspector shows while the terrain tool is in hand.
pub(super) fn page(app: &mut App, ui: &mut Ui) {
    let document = app.document();
    let all = || document.terrains().map(|(id, _)| id);
    let current = all().find(|id| document.selection().contains(id)).or(all().next());
    if let Some(id) = current {
        show(app, ui, id);
    }
    heading(ui, if current.is_some() { "Add another terrain" } else { "Add a terrain" });
    ui.horizontal_wrapped(|ui| {
        for chunks in [2, 4, 8, 16, 32] {
            if widgets::button(ui, Icon::Plus, &format!("{} m", chunks * CELLS)).clicked() {
                app.errand("Add a terrain", move |app| app.document_mut().add_terrain(chunks).map(drop));
            }
        }
    });
}

pub(super) fn show(app: &mut App, ui: &mut Ui, id: Id) {
    let Some(before) = app.document().object(id).and_then(|it| it.terrain()).cloned() else { return };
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
            .map_or(*value, |it| it as f32);
    };
    metres(ui, "Cell", "Between its heights. Changing it stretches the terrain.", 0.1..=32.0, &mut terrain.spacing);

    heading(ui, "Layers");
    for (index, layer) in terrain.layers.iter_mut().enumerate() {
        ui.horizontal(|ui| {
            let options = &mut app.tools.options;
            let is_chosen = options.tool == Tool::Terrain && options.painting.sculpt == Sculpt::Layer(index);
            if widgets::icon_button(ui, Icon::Paintbrush, &format!("Paint layer {}", index + 1), is_chosen)
                .on_hover_text("Paint with this layer")
                .clicked()
            {
                options.painting.sculpt = Sculpt::Layer(index);
                app.tools.choose(Tool::Terrain);
            }
            let chosen = ui.push_id(index, |ui| {
                fields::asset(app, ui, &format!("Layer {}", index + 1), AssetKind::Material, Some(layer))
            });
            *layer = chosen.inner.unwrap_or(layer.clone());
        });
    }
    if terrain != before {
        app.edit_field("Change terrain", move |document| document.change_terrain(id, |it| it.clone_from(&terrain)));
    }

    heading(ui, "Heightmap");
    for (name, value) in ["Black", "White"].into_iter().zip(&mut app.tools.options.painting.height_range) {
        metres(
            ui,
            name,
            "The height that it stands for in an import.",
            -f64::from(MAX_HEIGHT)..=f64::from(MAX_HEIGHT),
            value,
        );
    }
    ui.horizontal_wrapped(|ui| {
        if widgets::button(ui, Icon::Import, "Import heights…").clicked() {
            app.ask_for_path(Purpose::ImportHeights(id));
        }
        if widgets::button(ui, Icon::Save, "Export heights…").clicked() {
            app.ask_for_path(Purpose::ExportHeights(id));
        }
    });
}
