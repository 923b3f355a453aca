//! One model by itself: its clips, its skeleton, and its levels of detail side by side.

mod clips;
pub(super) mod setup;

use egui::{Align2, Rect, TextStyle, Ui, vec2};
use glam::Vec3;
use lucide_icons::Icon;
use transom_core::{AssetKind, AssetPath, Depth, Model, Overlay, Transform};
use transom_level::{Kind, Object, Placement};

use super::Panel;
use super::fields::{self, Number, row};
use crate::ui::context::{EditorContext, PanelMessage};
use crate::ui::files::{self, Purpose};
use crate::ui::preview::{self, Preview, SUBJECT, Wheel};
use crate::ui::{theme, widgets};

const CONTROLS_WIDTH: f32 = 310.0;

#[derive(Default)]
pub(super) struct ModelPanel {
    preview: Option<Preview>,
    path: Option<AssetPath>,
    clip: Option<usize>,
    /// How long the clip has played, in seconds.
    played: f64,
    is_paused: bool,
    skin: u32,
    /// Skeleton, hitboxes and physics shape.
    overlays: [bool; 3],
    /// The time within the clip that was last drawn.
    drawn: Option<f32>,
}

impl ModelPanel {
    fn choose(&mut self, path: &AssetPath) {
        if self.path.as_ref() != Some(path) {
            (self.path, self.clip, self.skin) = (Some(path.clone()), None, 0);
        }
    }
}

impl Panel for ModelPanel {
    fn show(&mut self, ctx: &EditorContext, ui: &mut Ui) {
        let Some(path) = self.path.clone() else {
            return widgets::empty_state(ui, Icon::PersonStanding, "Select a model in the level or in Assets.");
        };
        let (model, whole) = (ctx.document().assets().model(&path), ui.available_rect_before_wrap());
        let (picture, controls) =
            whole.split_left_right_at_x((whole.right() - CONTROLS_WIDTH).max(whole.left() + 60.0));
        ui.scope_builder(egui::UiBuilder::new().max_rect(controls.with_min_x(controls.left() + 10.0)), |ui| {
            egui::ScrollArea::vertical()
                .auto_shrink(false)
                .show(ui, |ui| ui.push_id(&path, |ui| self::controls(self, ctx, ui, &path, &model)))
        });
        pictures(self, ctx, ui, picture, &path, &model);
    }

    fn receive(&mut self, ctx: &EditorContext, message: &PanelMessage) {
        match message {
            PanelMessage::Changed(changes) => self.preview.iter_mut().for_each(|preview| preview.follow(changes)),
            PanelMessage::ChooseModel(path) => self.choose(path),
            PanelMessage::Inspect(id) => match ctx.document().object(*id).map(|object| &object.kind) {
                Some(Kind::Model(placement)) => self.choose(&placement.model),
                Some(Kind::Foliage(foliage)) => foliage.species().models[0].iter().for_each(|path| self.choose(path)),
                _ => {}
            },
            _ => {}
        }
    }
}

fn controls(panel: &mut ModelPanel, ctx: &EditorContext, ui: &mut Ui, path: &AssetPath, model: &Model) {
    if let Some(chosen) = row(ui, "File", "", |ui| fields::asset(ctx, ui, "Edited model", AssetKind::Model, Some(path)))
    {
        panel.choose(&chosen);
    }
    let save =
        |ui: &mut Ui| widgets::button(ui, Icon::Save, "Save as DSE…").on_hover_text("With everything here applied.");
    if row(ui, "", "", save).clicked() {
        files::ask_for_path(ctx, Purpose::SaveModel(path.clone()));
    }
    ui.horizontal(|ui| {
        ui.weak("Show");
        ui.spacing_mut().item_spacing.x = 2.0;
        let available = [!model.skeleton.bones.is_empty(), !model.hitboxes.is_empty(), true];
        for ((name, is_on), is_available) in
            ["Skeleton", "Hitboxes", "Physics shape"].into_iter().zip(&mut panel.overlays).zip(available)
        {
            ui.add_enabled_ui(is_available, |ui| ui.toggle_value(is_on, name));
        }
    });
    if model.skins.len() > 1 {
        let number =
            Number { name: "Previewed skin", unit: "", speed: 0.05, range: 0.0..=model.skins.len() as f64 - 1.0 };
        let skin = row(ui, "Skin", "Which set of materials it wears here.", |ui| {
            number.show(ui, ui.available_width(), Some(panel.skin.into()))
        });
        panel.skin = skin.map_or(panel.skin, |skin| skin.round() as u32);
    }
    if !model.skeleton.bones.is_empty() {
        clips::show(panel, ctx, ui, path, model);
    }
    setup::show(ctx, ui, path);
}

fn pictures(panel: &mut ModelPanel, ctx: &EditorContext, ui: &mut Ui, whole: Rect, path: &AssetPath, model: &Model) {
    let clip = panel.clip.and_then(|clip| model.clips.get(clip));
    let placement = Placement {
        clip: clip.map(|clip| clip.name.clone()).unwrap_or_default(),
        skin: panel.skin,
        ..Placement::new(path, Transform::default())
    };
    let subject = Object::new("", Kind::Model(placement));
    let preview = panel.preview.get_or_insert_with(|| Preview::new(ctx));
    preview.present(ctx, subject);
    if !panel.is_paused && clip.is_some_and(|clip| clip.is_moving_after(panel.played)) {
        panel.played += f64::from(ui.input(|input| input.stable_dt).min(0.25));
        ui.request_repaint();
    }
    let time = clip.map(|clip| clip.time_after(panel.played));
    preview.world_mut().hold_pose(SUBJECT, Some(time.unwrap_or(0.0)));
    if std::mem::replace(&mut panel.drawn, time) != time {
        preview.touch();
    }
    preview.interact(ui, whole, "Model preview", Wheel::Zooms);
    let switches: Vec<f32> = std::iter::once(0.0).chain(model.lod_list().iter().map(|lod| lod.from)).collect();
    let columns = if switches.len() > 3 { switches.len().div_ceil(2) } else { switches.len() };
    let size = whole.size() / vec2(columns as f32, switches.len().div_ceil(columns) as f32);
    for (level, from) in switches.iter().enumerate() {
        let rect = Rect::from_min_size(
            whole.min + size * vec2((level % columns) as f32, (level / columns) as f32),
            size - vec2(2.0, 2.0),
        );
        let mut overlay = rig(model, clip.zip(time), panel.overlays);
        if panel.overlays[2] {
            transom_overlays::draw_hulls(preview.world(), &preview.viewing(rect, level), &mut overlay);
        }
        let triangles = preview::triangles(preview.paint(ctx, ui, (rect, level), None, overlay));
        let caption = if level == 0 { triangles } else { format!("From {from} m: {triangles}") };
        let place =
            widgets::paint_text(ui, rect.shrink(8.0), Align2::CENTER_BOTTOM, &caption, TextStyle::Body, theme::TEXT);
        widgets::named(ui.interact(place, ui.make_persistent_id(level), egui::Sense::hover()), &caption);
    }
}

fn rig(model: &Model, clip: Option<(&transom_core::model::Clip, f32)>, [bones, hitboxes, _]: [bool; 3]) -> Overlay {
    let (mut overlay, skeleton) = (Overlay::default(), &model.skeleton);
    let locals = skeleton.locals(clip);
    let (globals, pose) = (skeleton.globals(&locals), skeleton.skinning(&locals));
    if bones {
        for (bone, global) in skeleton.bones.iter().zip(&globals) {
            let (tip, reach) = (
                Vec3::from(global.translation),
                model.bounds(None).valid().map_or(0.01, |bounds| bounds.radius() * 0.012),
            );
            overlay.wire_box(transom_core::Bounds::around(tip, reach), [255, 226, 92, 255], 1.0, Depth::OnTop);
            if let Some(parent) = bone.parent {
                overlay.line(globals[parent].translation.into(), tip, [255, 171, 41, 255], 2.0, Depth::OnTop)
            }
        }
    }
    if hitboxes {
        for hitbox in &model.hitboxes {
            overlay.turned_box(&hitbox.placed(skeleton, &pose), [255, 96, 96, 230], 1.2, Depth::OnTop);
        }
    }
    overlay
}
