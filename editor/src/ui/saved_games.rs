//! Saved games in Play. They are kept away from the project, in slots of the open level.

use std::path::PathBuf;

use egui::{Align, Button, Layout, RichText, Ui};
use lucide_icons::Icon;
use tracing::info;
use transom_core::FileError;
use transom_core::files::plain_cause;
use transom_document::EditError;
use transom_scene::saved_game::{EXTENSION, SavedGame, SigningKey};
use transom_world::{TICK, saving};
use xxhash_rust::xxh3::xxh3_64;

use crate::ui::context::{Dialog, EditorContext};
use crate::ui::dialogs::{self, closed_if};
use crate::ui::{play, theme, widgets};

#[derive(Clone, Copy, PartialEq)]
pub enum Slot {
    Quick,
    /// The last that the player has reached.
    Checkpoint,
    Numbered(u8),
}

impl Slot {
    fn label(self) -> String {
        match self {
            Self::Quick => "Quick save".into(),
            Self::Checkpoint => "Checkpoint".into(),
            Self::Numbered(number) => format!("Slot {number}"),
        }
    }

    fn file(self, ctx: &EditorContext) -> PathBuf {
        let (level, name) = (ctx.document().file(), self.label().to_lowercase().replace(' ', "_"));
        let project = xxh3_64(level.project().as_os_str().as_encoded_bytes());
        ctx.home.join(format!("saves/{}-{project:016x}/{name}.{EXTENSION}", level.name()))
    }
}

pub fn save(ctx: &mut EditorContext, slot: Slot) -> Result<(), EditError> {
    let (saved, file) = (saving::save(ctx.session().world()), slot.file(ctx));
    let (saved, key) = (saved.map_err(|error| error.to_string()), SigningKey::kept_in(&ctx.home));
    ctx.start_job(
        "Save the game",
        move |progress| {
            let saved = saved?;
            progress.commit()?;
            Ok(saved.write(&file, &key)?)
        },
        move |_, ()| {
            info!("{}: the game was saved", slot.label());
            Ok(())
        },
    );
    Ok(())
}

/// Starts Play if need be, in the level as it is now.
pub fn load(ctx: &mut EditorContext, slot: Slot) -> Result<(), EditError> {
    let file = slot.file(ctx);
    if !file.exists() {
        info!("{} is empty: save a game in Play first", slot.label());
        return Ok(());
    }
    play::resume(ctx, SavedGame::open(&file, &SigningKey::kept_in(&ctx.home))?, file);
    Ok(())
}

fn delete(ctx: &mut EditorContext, slot: Slot) -> Result<(), EditError> {
    let file = slot.file(ctx);
    let removed = std::fs::remove_file(&file).map_err(|error| FileError::new(file.display(), plain_cause(&error)));
    ctx.open_dialog(dialog(ctx));
    Ok(removed?)
}

type SlotAction = fn(&mut EditorContext, Slot) -> Result<(), EditError>;

struct Row {
    slot: Slot,
    /// What it holds, or why that cannot be loaded. None if it is empty.
    contents: Option<Result<String, String>>,
}

impl Row {
    fn of(ctx: &EditorContext, slot: Slot) -> Self {
        let file = slot.file(ctx);
        let contents = file.metadata().ok().map(|metadata| {
            let header = SavedGame::open(&file, &SigningKey::kept_in(&ctx.home)).map_err(|error| error.cause)?.header;
            let (played, age) = (play::clock(header.ticks as f32 * TICK), widgets::age(metadata.modified().ok()));
            Ok(format!("{}, {played}  ·  saved {age}", header.level))
        });
        Self { slot, contents }
    }

    /// From right to left. True if the dialog is to close. `doomed` is the slot whose deleting awaits an answer.
    fn show(&self, ctx: &EditorContext, ui: &mut Ui, doomed: &mut Option<Slot>) -> bool {
        let (slot, label, has_file) = (self.slot, self.slot.label(), self.contents.is_some());
        let is_doomed = *doomed == Some(slot);
        let trash = |ui: &mut Ui| widgets::icon_button(ui, Icon::Trash2, &format!("Delete {label}"), is_doomed);
        if ui.add_enabled_ui(has_file, trash).inner.clicked() {
            *doomed = Some(slot);
        }
        let mut button = |text: &str, is_enabled: bool, name: String| {
            widgets::named(ui.add_enabled(is_enabled, Button::new(text).min_size(egui::vec2(64.0, 0.0))), &name)
                .clicked()
        };
        let mut action: Option<SlotAction> = None;
        if is_doomed {
            doomed.take_if(|_| button("Keep", true, format!("Keep {label}")));
            if button("Delete", true, format!("Delete {label} for good")) {
                action = Some(delete);
            }
        } else {
            if button("Load", matches!(self.contents, Some(Ok(_))), format!("Load {label}")) {
                action = Some(load);
            }
            let can_save = ctx.session().is_playing() && slot != Slot::Checkpoint;
            if button(if has_file { "Replace" } else { "Save" }, can_save, format!("Save in {label}")) {
                action = Some(save);
            }
        }
        let text = match &self.contents {
            _ if is_doomed => RichText::new("Delete it? This cannot be undone.").color(theme::WARNING),
            Some(Ok(text) | Err(text)) => RichText::new(text).weak(),
            None => RichText::new("Empty").weak(),
        };
        ui.with_layout(Layout::left_to_right(Align::Center), |ui| ui.add(egui::Label::new(text).truncate()));
        action.map(|action| ctx.queue(move |ctx| action(ctx, slot))).is_some()
    }
}

pub fn dialog(ctx: &EditorContext) -> Dialog {
    let slots = [Slot::Quick, Slot::Checkpoint].into_iter().chain((1..=5).map(Slot::Numbered));
    let (rows, mut doomed) = (Vec::from_iter(slots.map(|slot| Row::of(ctx, slot))), None);
    Dialog::new("Saved games", 580.0, move |ctx, ui| {
        let mut is_done = false;
        for row in &rows {
            ui.horizontal(|ui| {
                ui.allocate_ui_with_layout(egui::vec2(90.0, 26.0), Layout::left_to_right(Align::Center), |ui| {
                    ui.set_min_width(90.0);
                    ui.label(row.slot.label());
                });
                ui.with_layout(Layout::right_to_left(Align::Center), |ui| is_done |= row.show(ctx, ui, &mut doomed));
            });
        }
        closed_if(dialogs::buttons(ui, &["Close"]).is_some() || is_done)
    })
}
