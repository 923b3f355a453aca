//! The preview, and its controls.

use std::sync::Arc;

use egui::{Color32, Rect, Ui};
use glam::Vec3;
use lucide_icons::Icon;
use transom_core::{Bounds, Depth, Dialect, Overlay};
use transom_world::TICK;
use transom_world::particles::{EffectPreview, Motion, PreviewSettings};

use super::Studied;
use crate::ui::context::EditorContext;
use crate::ui::panels::fields::Number;
use crate::ui::preview::{Preview, Wheel};
use crate::ui::{theme, widgets};

/// In steps. After that the preview starts again.
pub(super) const LENGTH: usize = 8 * 64;

pub(super) struct Stage {
    pub rehearsal: Option<EffectPreview>,
    pub staging: PreviewSettings,
    /// In steps, and fractions of one.
    pub playhead: f32,
    pub is_paused: bool,
    preview: Option<Preview>,
    /// The script that the camera was last fitted to.
    framed: transom_core::AssetPath,
}

impl Default for Stage {
    fn default() -> Self {
        let staging = PreviewSettings { height: 1.0, ..PreviewSettings::default() };
        Self { rehearsal: None, staging, playhead: 0.0, is_paused: false, preview: None, framed: Default::default() }
    }
}

fn controls(ui: &mut Ui, stage: &mut Stage) {
    ui.spacing_mut().item_spacing.x = 2.0;
    let (symbol, name) =
        if stage.is_paused { (Icon::Play, "Play the preview") } else { (Icon::Pause, "Pause the preview") };
    stage.is_paused ^= widgets::small_button(ui, symbol, name, stage.is_paused).clicked();
    if widgets::small_button(ui, Icon::StepForward, "Step the preview", false).clicked() {
        (stage.is_paused, stage.playhead) = (true, stage.playhead.floor() + 1.0);
    }
    if widgets::small_button(ui, Icon::RotateCcw, "Restart the preview", false).clicked() {
        stage.playhead = 0.0;
    }
    for (motion, name) in [(Motion::Still, "Still"), (Motion::Moving, "Moving"), (Motion::Turning, "Turning")] {
        ui.selectable_value(&mut stage.staging.motion, motion, name).on_hover_text("What the emitter does.");
    }
    let staging = &mut stage.staging;
    widgets::small_button(ui, Icon::Dices, "Another seed", false).clicked().then(|| staging.seed += 1);
    let seed =
        Number { name: "Seed", unit: "", speed: 0.1, range: 0.0..=1e6 }.show(ui, 36.0, Some(staging.seed as f64));
    staging.seed = seed.map_or(staging.seed, |seed| seed as u64);
    ui.label(widgets::icon(Icon::ArrowDownToLine).color(theme::FAINT))
        .on_hover_text("How high the emitter is over the floor.");
    let height = Number { name: "Height over the floor", unit: "m", speed: 0.02, range: 0.01..=100.0 }.show(
        ui,
        52.0,
        Some(staging.height.into()),
    );
    staging.height = height.map_or(staging.height, |metres| metres as f32);
}

fn floor(rehearsal: &EffectPreview) -> Overlay {
    let (mut overlay, y, [at, ahead]) = (Overlay::default(), -rehearsal.settings().height, rehearsal.emitter());
    for line in (-6..=6).map(|line| line as f32) {
        overlay.line(Vec3::new(line, y, -6.0), Vec3::new(line, y, 6.0), [255, 255, 255, 26], 1.0, Depth::Tested);
        overlay.line(Vec3::new(-6.0, y, line), Vec3::new(6.0, y, line), [255, 255, 255, 26], 1.0, Depth::Tested);
    }
    overlay.line(at, at + ahead * 0.3, theme::ACCENT.to_array(), 1.5, Depth::Tested);
    overlay.cone(at + ahead * 0.3, at + ahead * 0.42, 0.035, theme::ACCENT.to_array(), Depth::Tested);
    overlay
}

pub(super) fn show(stage: &mut Stage, ctx: &EditorContext, ui: &mut Ui, studied: &Studied) {
    let (picture, bar) = ui.max_rect().split_top_bottom_at_y(ui.max_rect().bottom() - theme::ROW_HEIGHT - 6.0);
    let builder = egui::UiBuilder::new().max_rect(bar).layout(egui::Layout::left_to_right(egui::Align::Center));
    ui.scope_builder(builder, |ui| controls(ui, stage));
    let preview = stage.preview.get_or_insert_with(|| Preview::new(ctx));
    let Some(effect) = &studied.effect else {
        stage.rehearsal = None;
        ui.painter().rect_filled(picture, 4.0, Color32::BLACK);
        return;
    };
    let is_current = |rehearsal: &EffectPreview| {
        rehearsal.settings() == stage.staging
            && rehearsal.effect().script == effect.script
            && same_sprites(rehearsal.effect(), effect)
    };
    let was = stage.rehearsal.take_if(|old| !is_current(old)).map(|old| old.settings());
    let is_new = stage.rehearsal.is_none();
    let rehearsal = stage.rehearsal.get_or_insert_with(|| EffectPreview::new(effect.clone(), stage.staging));
    if is_new {
        // A look ahead fills the plot, and shows how much room it takes.
        rehearsal.go_to(LENGTH);
        if std::mem::replace(&mut stage.framed, studied.subject.path.clone()) != studied.subject.path {
            (preview.around, preview.zoom, stage.playhead) = (None, 1.0, 0.0);
        }
        if was.is_some_and(|old| old.motion != stage.staging.motion) {
            preview.around = None;
        }
        preview.around.get_or_insert(rehearsal.bounds.overlap(Bounds::around(Vec3::ZERO, 8.0)));
    }
    if !stage.is_paused {
        stage.playhead += ui.input(|input| input.stable_dt).min(0.25) / TICK;
        ui.request_repaint();
    }
    stage.playhead %= (LENGTH + 1) as f32;
    if is_new || rehearsal.step() != stage.playhead as usize {
        if !rehearsal.go_to(stage.playhead as usize) {
            ui.request_repaint();
        }
        preview.particles =
            vec![rehearsal.batch(studied.subject.is_classic && effect.script.dialect == Dialect::Spirit).into()];
        preview.touch();
    }
    let picture: Rect = picture.with_max_y(picture.bottom().max(picture.top() + 8.0));
    preview.interact(ui, picture, "Particle preview", Wheel::Zooms);
    preview.paint(ctx, ui, (picture, 0), None, floor(rehearsal));
}

fn same_sprites(one: &transom_codecs::aurora::Effect, other: &transom_codecs::aurora::Effect) -> bool {
    one.sprites.iter().flatten().map(Arc::as_ptr).eq(other.sprites.iter().flatten().map(Arc::as_ptr))
}
