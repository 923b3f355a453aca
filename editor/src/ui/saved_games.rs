//! Saved games in Play. They are kept away from the project, in slots of the open level.

use std::path::PathBuf;

use egui::{Align, Button, Layout, Ui};
use tracing::info;
use transom_document::EditError;
use transom_scene::saved_game::{EXTENSION, SavedGame};
use transom_world::{TICK, saving};
use xxhash_rust::xxh3::xxh3_64;

use crate::ui::context::{Dialog, EditorContext};
use crate::ui::dialogs::{self, closed_if};
use crate::ui::{play, widgets};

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
    let saved = saved.map_err(|error| error.to_string());
    ctx.start_job(
        "Save the game",
        move |progress| {
            let saved = saved?;
            progress.commit()?;
            Ok(saved.write(&file)?)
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
    play::resume(ctx, SavedGame::open(&file)?, file);
    Ok(())
}

/// What a slot holds, and whether that can be loaded.
fn describe(ctx: &EditorContext, slot: Slot) -> (String, bool) {
    let file = slot.file(ctx);
    match SavedGame::open(&file) {
        _ if !file.exists() => ("Empty".into(), false),
        Ok(SavedGame { header, .. }) => {
            (format!("{}, {}", header.level, play::clock(header.ticks as f32 * TICK)), true)
        }
        Err(error) => (error.cause, false),
    }
}

pub fn dialog(ctx: &EditorContext) -> Dialog {
    let slots = [Slot::Quick, Slot::Checkpoint].into_iter().chain((1..=5).map(Slot::Numbered));
    let rows = Vec::from_iter(slots.map(|slot| (slot, describe(ctx, slot))));
    Dialog::new("Saved games", 480.0, move |ctx, ui| {
        let mut is_done = false;
        for (slot, (contents, can_load)) in &rows {
            ui.horizontal(|ui| is_done |= row(ctx, ui, *slot, contents, *can_load));
        }
        closed_if(dialogs::buttons(ui, &["Close"]).is_some() || is_done)
    })
}

/// True if one of its buttons was clicked.
fn row(ctx: &EditorContext, ui: &mut Ui, slot: Slot, contents: &str, can_load: bool) -> bool {
    let label = slot.label();
    ui.allocate_ui_with_layout(egui::vec2(90.0, 24.0), Layout::left_to_right(Align::Center), |ui| {
        ui.set_min_width(90.0);
        ui.label(&label);
    });
    let buttons = |ui: &mut Ui| {
        let mut button = |text: &str, is_enabled: bool, name: String| {
            widgets::named(ui.add_enabled(is_enabled, Button::new(text).min_size(egui::vec2(64.0, 0.0))), &name)
                .clicked()
        };
        let loads = button("Load", can_load, format!("Load {label}"));
        let can_save = ctx.session().is_playing() && slot != Slot::Checkpoint;
        let saves = button(if can_load { "Replace" } else { "Save" }, can_save, format!("Save in {label}"));
        ui.with_layout(Layout::left_to_right(Align::Center), |ui| {
            ui.add(egui::Label::new(egui::RichText::new(contents).weak()).truncate())
        });
        (loads, saves)
    };
    let (loads, saves) = ui.with_layout(Layout::right_to_left(Align::Center), buttons).inner;
    if loads || saves {
        ctx.queue(move |ctx| if loads { load(ctx, slot) } else { save(ctx, slot) });
    }
    loads || saves
}
