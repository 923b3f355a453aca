//! The questions that keep work from being lost.

use std::path::{Path, PathBuf};
use std::time::SystemTime;

use egui::{Align, Layout, Ui};
use lucide_icons::Icon;
use transom_document::{Keep, PrefabConflict};

use super::{Dialog, Purpose, State, buttons, closed_if, some_lines};
use crate::backups::{self, Backup};
use crate::recovery::WorkFolder;
use crate::ui::opening::Leave;
use crate::ui::widgets::{self, Row, primary_button};
use crate::ui::{App, theme};

pub(in crate::ui) fn unsaved(then: Leave) -> Dialog {
    let mut then = Some(then);
    Dialog::new("Save your changes?", 400.0, move |app, ui| {
        ui.label(format!("{} has changes that are not saved.", app.document().name()));
        edited_assets(app, ui, "Discarding them also takes back what was done to these files:");
        let chosen = buttons(ui, &["Save changes", "Cancel", "Discard changes"]);
        match chosen {
            Some(0) => app.save_then(then.take()),
            Some(2) => {
                if let Some(leave) = then.take() {
                    app.discard_and_leave(leave);
                }
            }
            _ => {}
        }
        closed_if(chosen.is_some())
    })
}

fn edited_assets(app: &App, ui: &mut Ui, introduction: &str) {
    let names = Vec::from_iter(app.document().asset_edits().names());
    if !names.is_empty() {
        ui.add_space(6.0);
        ui.label(introduction);
        some_lines(ui, &names);
    }
}

pub(in crate::ui) fn prefab_conflict(conflict: PrefabConflict) -> Dialog {
    Dialog::new("The prefab has changed on disk", 520.0, move |app, ui| {
        let (trouble, lines, outcome) = match &conflict.details {
            Ok(lines) => ("You have both changed:", &lines[..], "All other changes of both are kept."),
            Err(cause) => ("It cannot be read now:", std::slice::from_ref(cause), "The other is dropped."),
        };
        ui.label(format!("{} was changed outside Transom while you were editing it. {trouble}", conflict.prefab));
        some_lines(ui, lines);
        ui.add_space(6.0);
        ui.label(format!("Choose whose version to keep. {outcome} Undo takes the choice back."));
        let chosen = buttons(ui, &["Go on editing", "Keep mine", "Keep theirs"]);
        if let Some(choice @ 1..) = chosen {
            let (conflict, keep) = (conflict.clone(), if choice == 1 { Keep::Mine } else { Keep::Theirs });
            app.errand("Close prefab", move |app| app.document_mut().settle_prefab_conflict(&conflict, keep));
        }
        closed_if(chosen.is_some())
    })
}

/// None if there is nothing to recover.
pub(in crate::ui) fn recover(found: Vec<WorkFolder>) -> Option<Dialog> {
    let mut found = Vec::from_iter(found.into_iter().map(|work| (work.level_name(), work.edited_assets(), work)));
    let (is_needed, mut has_tried) = (!found.is_empty(), false);
    let body = move |app: &mut App, ui: &mut Ui| {
        // If that failed, the others are still on offer.
        if has_tried && !app.on_start_screen {
            return State::Closed;
        }
        ui.label("Transom closed before this work was saved, and kept it.");
        ui.add_space(6.0);
        let mut chosen = None;
        for (index, (name, assets, work)) in found.iter().enumerate() {
            ui.horizontal(|ui| {
                ui.label(widgets::icon(Icon::History).color(theme::FAINT));
                ui.label(name);
                ui.weak(age(work.saved_at()));
                ui.with_layout(Layout::right_to_left(Align::Center), |ui| {
                    let (keep, discard) = (primary_button(ui, "Recover").clicked(), ui.button("Discard").clicked());
                    chosen = chosen.or((keep || discard).then_some((index, keep)));
                });
            });
            if !assets.is_empty() {
                ui.add(
                    egui::Label::new(egui::RichText::new(format!("With edits to {}", assets.join(", "))).weak())
                        .truncate(),
                );
            }
        }
        match chosen {
            Some((index, true)) => {
                has_tried = true;
                app.leave(Leave::Recover(found.remove(index).2.into()));
            }
            Some((index, false)) => app.discard_abandoned(found.remove(index).2),
            None => {}
        }
        ui.add_space(12.0);
        closed_if(ui.button("Ask again next time").clicked() || found.is_empty())
    };
    is_needed.then(|| Dialog::new("Recover unsaved work", 460.0, body))
}

fn age(time: Option<SystemTime>) -> String {
    match time.and_then(|time| time.elapsed().ok()).unwrap_or_default().as_secs() / 60 {
        0 => "just now".into(),
        minutes @ ..120 => widgets::counted(minutes as usize, "minute ago", "minutes ago"),
        minutes @ ..2880 => format!("{} hours ago", minutes / 60),
        minutes => format!("{} days ago", minutes / 1440),
    }
}

/// `doubt` says why the file may hold another's work.
pub(in crate::ui) fn overwrite(path: PathBuf, doubt: &'static str, mut then: Option<Leave>) -> Dialog {
    Dialog::new("Overwrite the file?", 520.0, move |app, ui| {
        ui.label(format!("{} {doubt}.", path.display()));
        ui.weak("If you overwrite it, what it holds now is kept under File > Restore a backup.");
        edited_assets(app, ui, "Dropping yours also takes back what was done to these files:");
        let chosen = buttons(ui, &["Save as another…", "Cancel", "Overwrite", "Drop mine, and reload"]);
        match chosen {
            Some(0) => app.ask_for_path(Purpose::Save(then.take())),
            Some(2) => app.overwrite_then(path.clone(), then.take()),
            Some(3) => app.discard_and_leave(Leave::Open(path.clone())),
            _ => {}
        }
        closed_if(chosen.is_some())
    })
}

pub(in crate::ui) fn restore(app: &App) -> Dialog {
    let all = app.document().path().map(|path| backups::list(&app.home, path)).unwrap_or_default();
    let assets = backups::list_assets(&app.home, &app.document().roots());
    Dialog::new("Restore a backup", 460.0, move |app, ui| {
        ui.weak(match all.is_empty() {
            true => "The level has none yet. Each save keeps what its file held before.",
            false => "Each is what the level held before a save. It opens as unsaved work.",
        });
        let mut is_chosen = false;
        for (back, backup) in (1..).zip(&all) {
            if backup_row(ui, &widgets::counted(back, "save back", "saves back"), backup) {
                app.leave(Leave::Restore(backup.file.clone()));
                is_chosen = true;
            }
        }
        if !assets.is_empty() {
            widgets::heading(ui, "Assets");
            ui.weak("As they were before a save, or when their changes were discarded. Undo takes a restore back.");
            ui.allocate_ui(egui::vec2(ui.available_width(), theme::ROW_HEIGHT * assets.len().min(7) as f32), |ui| {
                let area = egui::ScrollArea::vertical().id_salt("assets").min_scrolled_height(0.0);
                widgets::list(ui, area, assets.len(), |ui, index| {
                    let (file, backup) = &assets[index];
                    let name = file.strip_prefix(app.document().project()).unwrap_or(file);
                    if backup_row(ui, &name.display().to_string(), backup) {
                        restore_asset(app, file, backup);
                        is_chosen = true;
                    }
                })
            });
        }
        closed_if(buttons(ui, &["Close"]).is_some() || is_chosen)
    })
}

/// True if it was clicked.
fn backup_row(ui: &mut Ui, text: &str, backup: &Backup) -> bool {
    let note = format!("replaced {}", age(backup.made_at));
    (Row { note: &note, ..Row::new(Icon::History, text) }).show(ui).clicked()
}

fn restore_asset(app: &mut App, file: &Path, backup: &Backup) {
    let (file, backup) = (file.to_owned(), backup.file.clone());
    app.errand("Restore a backup", move |app| {
        let (contents, name) = (transom_formats::read_file(&backup)?, file.file_name().unwrap_or_default().display());
        app.document_mut()
            .edit(&format!("Restore {name}"), |document| document.rewrite_file(file.clone(), contents))?;
        app.log.info(format!("Restored {name}"));
        Ok(())
    });
}
