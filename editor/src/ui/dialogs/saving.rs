//! The questions that keep work from being lost.

use std::path::PathBuf;
use std::time::SystemTime;

use egui::{Align, Layout, Ui};
use lucide_icons::Icon;

use super::{Dialog, Purpose, State, buttons, closed_if};
use crate::backups;
use crate::recovery::WorkFolder;
use crate::ui::opening::Leave;
use crate::ui::widgets::{self, Row, primary_button};
use crate::ui::{App, theme};

pub(in crate::ui) fn unsaved(then: Leave) -> Dialog {
    let mut then = Some(then);
    Dialog::new("Save your changes?", 400.0, move |app, ui| {
        ui.label(format!("{} has changes that are not saved.", app.document().name()));
        let chosen = buttons(ui, &["Save changes", "Cancel", "Discard changes"]);
        match chosen {
            Some(0) => app.save_then(then.take()),
            Some(2) => {
                if let Some(leave) = then.take() {
                    app.leave_now(leave);
                }
            }
            _ => {}
        }
        closed_if(chosen.is_some())
    })
}

/// None if there is nothing to recover.
pub(in crate::ui) fn recover(mut found: Vec<WorkFolder>) -> Option<Dialog> {
    let (is_needed, mut has_tried) = (!found.is_empty(), false);
    let body = move |app: &mut App, ui: &mut Ui| {
        // If that failed, the others are still on offer.
        if has_tried && !app.on_start_screen {
            return State::Closed;
        }
        ui.label("Transom did not close properly, and kept this work.");
        ui.add_space(6.0);
        let mut chosen = None;
        for (index, work) in found.iter().enumerate() {
            ui.horizontal(|ui| {
                ui.label(widgets::icon(Icon::History).color(theme::FAINT));
                ui.label(work.level_name());
                ui.weak(age(work.saved_at()));
                ui.with_layout(Layout::right_to_left(Align::Center), |ui| {
                    let (keep, discard) = (primary_button(ui, "Recover").clicked(), ui.button("Discard").clicked());
                    chosen = chosen.or((keep || discard).then_some((index, keep)));
                });
            });
        }
        match chosen {
            Some((index, true)) => {
                has_tried = true;
                app.leave(Leave::Recover(found.remove(index).into()));
            }
            Some((index, false)) => found.remove(index).discard(),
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
        let chosen = buttons(ui, &["Save as another…", "Cancel", "Overwrite", "Drop mine, and reload"]);
        match chosen {
            Some(0) => app.ask_for_path(Purpose::Save(then.take())),
            Some(2) => app.overwrite_then(path.clone(), then.take()),
            Some(3) => app.leave_now(Leave::Open(path.clone())),
            _ => {}
        }
        closed_if(chosen.is_some())
    })
}

pub(in crate::ui) fn restore(app: &App) -> Dialog {
    let all = app.document().path().map(|path| backups::list(&app.home, path)).unwrap_or_default();
    Dialog::new("Restore a backup", 420.0, move |app, ui| {
        ui.weak(match all.is_empty() {
            true => "There are none yet. Each save keeps what the file held before.",
            false => "Each is what the file held before a save. It opens as unsaved work.",
        });
        let rows = (1..).zip(&all).filter(|(back, backup)| {
            let (text, note) =
                (widgets::counted(*back, "save back", "saves back"), format!("replaced {}", age(backup.made_at)));
            (Row { note: &note, ..Row::new(Icon::History, &text) }).show(ui).clicked()
        });
        let chosen = rows.last().map(|(_, backup)| app.leave(Leave::Restore(backup.file.clone())));
        closed_if(buttons(ui, &["Close"]).is_some() || chosen.is_some())
    })
}
