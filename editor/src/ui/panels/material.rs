//! The current material, with a preview.

use egui::{Ui, vec2};
use lucide_icons::Icon;
use transom_document::Refusal;
use transom_formats::{AssetKind, AssetPath, AssetRef, Overlay, material};

use super::fields::{self, row};
use crate::ui::preview::{Preview, Wheel, ball};
use crate::ui::{App, chrome, theme, widgets};

#[derive(Default)]
pub(super) struct MaterialPanel {
    pub preview: Option<Preview>,
    shown: AssetPath,
}

pub(super) fn show(app: &mut App, ui: &mut Ui) {
    let path = app.tools.options.material.clone();
    preview(app, ui, &path);
    if let Some(chosen) = row(ui, "File", "The current material.", |ui| {
        fields::asset(app, ui, "Edited material", AssetKind::Material, Some(&path))
    }) {
        app.tools.options.material = chosen;
    }
    let report = app.document().assets().report(&AssetRef::new(AssetKind::Material, &path));
    for problem in &report.problems {
        ui.colored_label(theme::WARNING, &problem.message);
    }
    if path.extension() != material::EXTENSION {
        ui.weak("Only a .material file has settings. Make one from this to give it relief, shine or glow.");
        if widgets::button(ui, Icon::Palette, "Make a material from this")
            .on_hover_text("Whatever uses this then uses that.")
            .clicked()
        {
            app.errand("Make a material", move |app| replace_by_material(app, &path));
        }
        return chrome::text_button(app, ui, "New material", "New plain material");
    }
    let Ok(stored) = app.document().material_properties(&path) else { return };
    if let Some((property, value)) = ui.push_id(&path, |ui| fields::form(app, ui, &material::SCHEMA, &stored)).inner {
        let label = format!("Change material's {}", property.label.to_lowercase());
        app.edit_field(&label, move |document| document.change_material(&path, |stored| property.store(stored, value)));
    }
}

fn replace_by_material(app: &mut App, image: &AssetPath) -> Result<(), Refusal> {
    let made = app.new_material(Some(image))?;
    app.document_mut().relink(image, &made)
}

fn preview(app: &mut App, ui: &mut Ui, path: &AssetPath) {
    let mut preview = app.level.panels.material.preview.take().unwrap_or_else(|| Preview::new(app));
    preview.present(app, ball());
    let (material, panel) = (app.document().assets().material(path), &mut app.level.panels.material);
    let is_animated = material.shader.as_ref().is_some_and(|shader| shader.reads_time) && app.preferences.animate;
    if is_animated {
        preview.world_mut().advance(ui.input(|input| input.stable_dt), &Default::default());
        ui.request_repaint();
    }
    if std::mem::replace(&mut panel.shown, path.clone()) != *path || is_animated {
        preview.touch();
    }
    let rect = egui::Rect::from_min_size(ui.cursor().min, vec2(ui.available_width(), 150.0));
    preview.interact(ui, rect, "Material preview", Wheel::ScrollsThePage);
    preview.paint(&mut app.graphics, ui, (rect, 0), Some(material), Overlay::default());
    panel.preview = Some(preview);
}
