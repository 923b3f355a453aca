//! The buttons that save or drop what has been typed into a script.

use egui::{RichText, Ui};
use transom_core::AssetPath;
use transom_document::{ops, query};

use crate::ui::context::EditorContext;
use crate::ui::{theme, widgets};

/// Shown while the script has a draft that can simply be saved. `outcome` says what saving leads to.
pub(super) fn buttons(ctx: &EditorContext, ui: &mut Ui, path: &AssetPath, outcome: &str) {
    if ctx.document().drafts().contains_key(path) && !query::has_draft_conflict(ctx.document(), path) {
        if widgets::primary_button(ui, "Save script").on_hover_text(outcome).clicked() {
            save_script(ctx, path.clone());
        }
        if ui.button("Revert").on_hover_text("Drops what you have typed.").clicked() {
            drop_draft(ctx, path.clone());
        }
    }
}

pub(super) fn save_script(ctx: &EditorContext, path: AssetPath) {
    ctx.edit(move |document| ops::save_draft(document, &path));
}

fn drop_draft(ctx: &EditorContext, path: AssetPath) {
    ctx.update(move |ctx| ctx.document_mut().drop_draft(&path));
}

pub(super) fn conflict(ctx: &EditorContext, ui: &mut Ui, path: &AssetPath) {
    if !query::has_draft_conflict(ctx.document(), path) {
        return;
    }
    ui.horizontal_wrapped(|ui| {
        ui.label(
            RichText::new(format!("{} was changed outside Transom, and you have unsaved edits.", path.file_name()))
                .color(theme::WARNING),
        );
        if ui.button("Save mine over it").on_hover_text("Undo brings the other back.").clicked() {
            save_script(ctx, path.clone());
        }
        if ui.button("Drop mine and load it").clicked() {
            drop_draft(ctx, path.clone());
        }
    });
}
