//! The current material, with a preview.

use egui::{Ui, vec2};
use lucide_icons::Icon;
use transom_core::{AssetKind, AssetPath, AssetRef, Overlay, material};
use transom_document::{EditError, ops, query};

use super::Panel;
use super::fields::{self, row};
use crate::ui::command_id::CommandId;
use crate::ui::commands::text_button;
use crate::ui::context::{EditorContext, PanelMessage};
use crate::ui::preview::{Preview, Wheel};
use crate::ui::preview_scene::ball;
use crate::ui::{files, theme, widgets};

#[derive(Default)]
pub(super) struct MaterialPanel {
    preview: Option<Preview>,
    shown: AssetPath,
}

impl Panel for MaterialPanel {
    fn show(&mut self, ctx: &EditorContext, ui: &mut Ui) {
        let path = ctx.tools.options.material.clone();
        preview(self, ctx, ui, &path);
        if let Some(chosen) = row(ui, "File", "The current material.", |ui| {
            fields::asset(ctx, ui, "Edited material", AssetKind::Material, Some(&path))
        }) {
            set_current_material(ctx, chosen);
        }
        let report = ctx.document().assets().report(&AssetRef::new(AssetKind::Material, &path));
        for problem in &report.problems {
            ui.colored_label(theme::WARNING, &problem.message);
        }
        if path.extension() != material::EXTENSION {
            ui.weak("Only a .material file has settings. Make one from this to give it relief, shine or glow.");
            if widgets::button(ui, Icon::Palette, "Make a material from this")
                .on_hover_text("Whatever uses this then uses that.")
                .clicked()
            {
                ctx.queue(move |ctx| replace_by_material(ctx, &path));
            }
            return text_button(ctx, ui, CommandId::NEW_MATERIAL, "New plain material");
        }
        let Ok(stored) = query::material_properties(ctx.document(), &path) else { return };
        if let Some((property, value)) = ui.push_id(&path, |ui| fields::form(ctx, ui, &material::SCHEMA, &stored)).inner
        {
            let label = format!("Change material's {}", property.label.to_lowercase());
            ctx.edit_field(&label, move |tx| ops::change_material(tx, &path, |stored| property.store(stored, value)));
        }
    }

    fn receive(&mut self, _: &EditorContext, message: &PanelMessage) {
        if let (PanelMessage::Changed(changes), Some(preview)) = (message, &mut self.preview) {
            preview.follow(changes);
        }
    }

    fn scrolls(&self) -> bool {
        true
    }
}

pub(super) fn set_current_material(ctx: &EditorContext, material: AssetPath) {
    ctx.update(|ctx| ctx.tools.options.material = material);
}

fn replace_by_material(ctx: &mut EditorContext, image: &AssetPath) -> Result<(), EditError> {
    let made = files::new_material(ctx, Some(image))?;
    ctx.document_mut().transact(|tx| ops::relink(tx, image, &made))
}

fn preview(panel: &mut MaterialPanel, ctx: &EditorContext, ui: &mut Ui, path: &AssetPath) {
    let preview = panel.preview.get_or_insert_with(|| Preview::new(ctx));
    preview.present(ctx, ball());
    let material = ctx.document().assets().material(path);
    let is_animated = material.shader.as_ref().is_some_and(|shader| shader.reads_time) && ctx.preferences.animate;
    if is_animated {
        preview.world_mut().advance(ui.input(|input| input.stable_dt), &Default::default());
        ui.request_repaint();
    }
    if std::mem::replace(&mut panel.shown, path.clone()) != *path || is_animated {
        preview.touch();
    }
    let rect = egui::Rect::from_min_size(ui.cursor().min, vec2(ui.available_width(), 150.0));
    preview.interact(ui, rect, "Material preview", Wheel::ScrollsThePage);
    preview.paint(ctx, ui, (rect, 0), Some(material), Overlay::default());
}
