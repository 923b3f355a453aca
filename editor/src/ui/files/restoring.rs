//! Getting work back from autosaves and backups.

use std::path::Path;

use egui::{Align, Layout, Ui};
use lucide_icons::Icon;
use tracing::info;
use transom_document::query;

use super::opening::{Leave, discard_asset_edits, leave, report_undiscarded};
use crate::backups::{self, Backup};
use crate::recovery::WorkFolder;
use crate::ui::context::{Dialog, DialogState, EditorContext};
use crate::ui::dialogs::{buttons, closed_if};
use crate::ui::theme;
use crate::ui::widgets::{self, Row, primary_button};

/// None if there is nothing to recover.
pub fn recovery_dialog(found: Vec<WorkFolder>) -> Option<Dialog> {
    let mut found = Vec::from_iter(found.into_iter().map(|work| (work.level_name(), work.edited_assets(), work)));
    let (is_needed, mut has_tried) = (!found.is_empty(), false);
    let body = move |ctx: &EditorContext, ui: &mut Ui| {
        // If that failed, the others are still on offer.
        if has_tried && !ctx.on_start_screen {
            return DialogState::Closed;
        }
        ui.label("Transom closed before this work was saved, and kept it.");
        ui.add_space(6.0);
        let mut chosen = None;
        for (index, (name, assets, work)) in found.iter().enumerate() {
            ui.horizontal(|ui| {
                ui.label(widgets::icon(Icon::History).color(theme::FAINT));
                ui.label(name);
                ui.weak(widgets::age(work.saved_at()));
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
        if let Some((index, keep)) = chosen {
            let (.., work) = found.remove(index);
            has_tried |= keep;
            ctx.update(move |ctx| if keep { leave(ctx, Leave::Recover(work)) } else { discard_abandoned(ctx, work) });
        }
        ui.add_space(12.0);
        closed_if(ui.button("Ask again next time").clicked() || found.is_empty())
    };
    is_needed.then(|| Dialog::new("Recover unsaved work", 460.0, body))
}

fn discard_abandoned(ctx: &mut EditorContext, mut work: WorkFolder) {
    if work.edited_assets().is_empty() {
        return work.discard();
    }
    let (environment, abandoned) = (ctx.setup.environment.clone(), work.clone());
    let read = move |_: &_| Ok(abandoned.recover(&environment).ok());
    ctx.start_job("Discard", read, move |ctx, document| {
        // A level that has been saved since may rely on the assets as they are now.
        if let Some(mut document) = document.filter(|document| !document.file().is_changed_on_disk()) {
            report_undiscarded(discard_asset_edits(&ctx.home, &mut document));
            ctx.document_mut().reload_assets();
            // Taking a renaming back rewrites the level's file.
            if let Some(path) = ctx.document().file().path().filter(|path| Some(*path) == document.file().path())
                && ctx.document().file().is_changed_on_disk()
            {
                leave(ctx, Leave::Open(path.to_owned()));
            }
        }
        work.discard();
        Ok(())
    });
}

pub fn restore_dialog(ctx: &EditorContext) -> Dialog {
    let all = ctx.document().file().path().map(|path| backups::list(&ctx.home, path)).unwrap_or_default();
    let assets = backups::list_assets(&ctx.home, &query::asset_roots(ctx.document()));
    Dialog::new("Restore a backup", 460.0, move |ctx, ui| {
        ui.weak(match all.is_empty() {
            true => "The level has none yet. Each save keeps what its file held before.",
            false => "Each is what the level held before a save. It opens as unsaved work.",
        });
        let mut is_chosen = false;
        for (back, backup) in (1..).zip(&all) {
            if backup_row(ui, &widgets::counted(back, "save back", "saves back"), backup) {
                let target = Leave::Restore(backup.file.clone());
                ctx.update(|ctx| leave(ctx, target));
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
                    let name = file.strip_prefix(ctx.document().file().project()).unwrap_or(file);
                    if backup_row(ui, &name.display().to_string(), backup) {
                        restore_asset(ctx, file, backup);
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
    let note = format!("replaced {}", widgets::age(backup.made_at));
    (Row { note: &note, ..Row::new(Icon::History, text) }).show(ui).clicked()
}

fn restore_asset(ctx: &EditorContext, file: &Path, backup: &Backup) {
    let (file, backup) = (file.to_owned(), backup.file.clone());
    ctx.queue(move |ctx| {
        let (contents, name) = (transom_core::read_file(&backup)?, file.file_name().unwrap_or_default().display());
        ctx.document_mut().edit(&format!("Restore {name}"), |tx| tx.rewrite_file(file.clone(), contents))?;
        info!("Restored {name}");
        Ok(())
    });
}
