//! A model's clips: playing, scrubbing, changing and adding them.

use egui::Ui;
use lucide_icons::Icon;
use tracing::error;
use transom_core::model::Clip;
use transom_core::model::setup::ClipSetup;
use transom_core::{AssetKind, AssetPath, Model};
use transom_document::{ops, query};

use super::ModelPanel;
use super::setup::edit_setup;
use crate::ui::context::EditorContext;
use crate::ui::panels::fields::{self, Number, row};
use crate::ui::typing::as_typed;
use crate::ui::widgets::{self, Row, heading};

pub(super) fn show(panel: &mut ModelPanel, ctx: &EditorContext, ui: &mut Ui, path: &AssetPath, model: &Model) {
    heading(ui, "Clips");
    ui.allocate_ui(egui::vec2(ui.available_width(), 22.0 * (model.clips.len() + 1).min(7) as f32), |ui| {
        widgets::list(ui, egui::ScrollArea::vertical().id_salt("clips"), model.clips.len() + 1, |ui, index| {
            let index = index.checked_sub(1);
            let (name, note) = index.map_or(("Rest pose", String::new()), |clip| {
                (&model.clips[clip].name, format!("{:.2} s", model.clips[clip].duration))
            });
            let row = Row { selected: panel.clip == index, note: &note, ..Row::new(Icon::Film, name) }.show(ui);
            if widgets::named(row, &format!("{name} clip")).clicked() {
                (panel.clip, panel.played) = (index, 0.0);
            }
        })
    });
    if let Some(clip) = panel.clip.and_then(|clip| model.clips.get(clip)) {
        transport(panel, ui, clip);
        ui.push_id(panel.clip, |ui| settings(ctx, ui, path, model, clip));
    }
    let files = query::setup_of(ctx.document(), path).map(|setup| setup.clip_files).unwrap_or_default();
    for file in &files {
        widgets::line(ui, |ui| {
            if widgets::small_button(ui, Icon::X, &format!("Remove the clips of {}", file.file_name()), false).clicked()
            {
                let file = file.clone();
                edit_setup(ctx, "Remove clips", path, move |setup| setup.clip_files.retain(|listed| *listed != file));
            }
            Row::new(Icon::FileVideo2, file.file_name()).show(ui);
        });
    }
    let help = "Another model, or an animation-only DSE. Bones are matched by name.";
    let added = row(ui, "Add clips", help, |ui| {
        fields::asset(ctx, ui, "Add clips from", AssetKind::ModelFile, Some(&AssetPath::default()))
    });
    if let Some(file) = added.filter(|file| !files.contains(file)) {
        edit_setup(ctx, "Add clips", path, |setup| setup.clip_files.push(file));
    }
}

fn transport(panel: &mut ModelPanel, ui: &mut Ui, clip: &Clip) {
    ui.horizontal(|ui| {
        let is_playing = !panel.is_paused && clip.is_moving_after(panel.played);
        let (icon, name) = if is_playing { (Icon::Pause, "Pause the clip") } else { (Icon::Play, "Play the clip") };
        if widgets::icon_button(ui, icon, name, false).clicked() {
            panel.played = if clip.is_moving_after(panel.played) { panel.played } else { 0.0 };
            panel.is_paused = is_playing;
        }
        ui.spacing_mut().slider_width = ui.available_width() - 100.0;
        let (slider, frame) = as_typed(ui, "Frame", clip.time_after(panel.played) * clip.frame_rate, |ui, frame| {
            let slider = egui::Slider::new(frame, 0.0..=clip.frames.saturating_sub(1) as f32);
            ui.add(slider.fixed_decimals(1).prefix("frame ").clamping(egui::SliderClamping::Edits))
        });
        if slider.changed() && clip.direction != 0.0 {
            let time = frame / clip.frame_rate;
            (panel.is_paused, panel.played) = (
                true,
                f64::from(if clip.direction < 0.0 { clip.duration - time } else { time } / clip.direction.abs()),
            );
        }
    });
}

fn settings(ctx: &EditorContext, ui: &mut Ui, path: &AssetPath, model: &Model, clip: &Clip) {
    let renamed = model.setup.clips.iter().find(|(_, changes)| changes.name.as_ref() == Some(&clip.name));
    let own_name = renamed.map_or(&clip.name, |(own, _)| own);
    let change = |ctx: &EditorContext, label: &str, change: Box<dyn FnOnce(&mut ClipSetup)>| {
        let name = own_name.clone();
        edit_setup(ctx, label, path, |setup| change(setup.clips.entry(name).or_default()));
    };
    if let Some(name) = row(ui, "Clip name", "Whatever plays it follows, in every level of the project.", |ui| {
        fields::entered_text(ui, "Clip name", &clip.name, "")
    }) {
        if name.is_empty() || model.clips.iter().any(|other| other.name == name) {
            error!("A clip needs a name that no other has");
        } else {
            let (path, own_name, old) = (path.clone(), own_name.clone(), clip.name.clone());
            ctx.edit(move |document| {
                document.edit("Rename clip", |tx| {
                    let stored = (name != own_name).then(|| name.clone());
                    ops::change_setup(tx, &path, |setup| setup.clips.entry(own_name).or_default().name = stored)?;
                    ops::follow_clip_name(tx, &path, &old, &name)
                })
            });
        }
    }
    let help = "A figure that plays an activity picks among its clips at random.";
    if let Some(activity) = row(ui, "Activity", help, |ui| fields::entered_text(ui, "Activity", &clip.activity, "")) {
        change(ctx, "Change activity", Box::new(|clip| clip.activity = Some(activity)));
    }
    let speed = model.setup.clips.get(own_name).and_then(|changes| changes.speed).unwrap_or(1.0);
    let number = Number { name: "Speed", unit: "×", speed: 0.01, range: -100.0..=100.0 };
    if let Some(speed) = row(ui, "Speed", "Below zero it plays backward.", |ui| {
        number.show(ui, ui.available_width(), Some(speed.into()))
    }) {
        change(
            ctx,
            "Change clip's speed",
            Box::new(move |clip| clip.speed = Some(speed as f32).filter(|speed| *speed != 1.0)),
        );
    }
    if let Some(looped) = row(ui, "Loop", "", |ui| fields::flag(ui, "Loop", Some(clip.looped))) {
        change(ctx, "Change clip's loop", Box::new(move |clip| clip.looped = Some(looped)));
    }
}
