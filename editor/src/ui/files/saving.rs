//! Saving, and the questions that keep work from being lost.

use std::path::{Path, PathBuf};

use egui::Ui;
use tracing::{error, info};
use transom_document::{EditError, has_map_ending, ops, storage};
use transom_interop::map::Unsupported;
use transom_jobs::Progress;

use super::chooser::{Purpose, ask_for_path};
use super::opening::{Leave, discard_and_leave, leave_now};
use crate::backups;
use crate::ui::context::{Dialog, EditorContext};
use crate::ui::dialogs::{alert_on_failure, buttons, closed_if, some_lines};

/// Whether another running editor has the level open.
pub fn has_rival(ctx: &EditorContext) -> bool {
    ctx.document().file().path().is_some_and(|path| ctx.level.work.has_rival(&ctx.home, path))
}

/// Asks for a file if the level has none, and before overwriting another's work. Goes on to `then` once it is saved.
pub fn save(ctx: &mut EditorContext, then: Option<Leave>) {
    // A map that has been converted to a level no longer fits its file.
    let fits = |path: &&Path| !has_map_ending(path) || storage::saves_as_map(ctx.document());
    let Some(path) = ctx.document().file().path().filter(fits).map(Path::to_owned) else {
        return ask_for_path(ctx, Purpose::Save(then));
    };
    if ctx.document().file().is_changed_on_disk() {
        ctx.open_dialog(overwrite_dialog(path, "has been changed on disk since it was opened or saved here", then));
    } else if !ctx.level.knows_of_rival && has_rival(ctx) {
        ctx.open_dialog(overwrite_dialog(path, "is open in another Transom too", then));
    } else {
        overwrite(ctx, path, then);
    }
}

fn overwrite(ctx: &mut EditorContext, path: PathBuf, then: Option<Leave>) {
    ctx.level.knows_of_rival = has_rival(ctx);
    let result = save_to(ctx, path, then);
    alert_on_failure(ctx, "Not saved", result);
}

pub fn save_to(ctx: &mut EditorContext, path: PathBuf, then: Option<Leave>) -> Result<(), EditError> {
    ops::save_drafts(ctx.document_mut())?;
    let pending = storage::begin_save(ctx.document_mut(), &path)?;
    let (home, scratch) = (ctx.home.clone(), ctx.level.work.project());
    let (originals, file) = (ctx.document().asset_edits().originals(), path.clone());
    let write = move |progress: &Progress| {
        progress.begin_stage("Keeping a backup…", 0.1)?;
        // An untitled level's own assets lie in its scratch folder, which is about to go.
        let assets = originals.into_iter().filter(|(asset, _)| !asset.starts_with(&scratch));
        let kept = assets.map(|(asset, contents)| backups::keep_contents(&home, &asset, &contents));
        for cause in kept.chain([backups::keep(&home, &file)]).filter_map(Result::err) {
            error!("No backup was kept: {cause}");
        }
        progress.begin_stage("Writing…", 0.4)?;
        Ok(pending.write(|| progress.commit().map_err(std::io::Error::other))?)
    };
    ctx.start_job("Save", write, move |ctx, written| {
        let roots_before = ctx.document().level().settings.asset_roots.clone();
        storage::finish_save(ctx.document_mut(), written);
        let saved = ctx.document().file().path().unwrap_or(&path).to_owned();
        backups::follow(&ctx.home, &saved, ctx.document().file().stamp());
        match ctx.document().level().settings.asset_roots.iter().find(|root| !roots_before.contains(root)) {
            Some(root) => info!("Saved {}. It still uses the assets in {root}", saved.display()),
            None => info!("Saved {}", saved.display()),
        }
        ctx.preferences.remember(&saved);
        if let Some(target) = then {
            leave_now(ctx, target);
        }
        Ok(())
    });
    Ok(())
}

/// After a map has refused an edit, once the mouse has let go of it.
pub fn offer_level(ctx: &mut EditorContext) {
    if ctx.egui.input(|input| input.pointer.any_down()) || ctx.has_dialog() {
        return;
    }
    let Some(refusal) = ctx.document_mut().unsupported.take().filter(|refusal| *refusal != Unsupported::Text) else {
        return;
    };
    ctx.open_dialog(Dialog::new("Save as a level?", 460.0, move |ctx, ui| {
        ui.label(format!("{refusal}."));
        ui.weak("A Transom level can hold it. Saving as one leaves the map's file as it is, and makes its doors, triggers and lights Transom's own.");
        let chosen = buttons(ui, &["Keep it a map", "Save as a level…"]);
        if chosen == Some(1) {
            ask_for_path(ctx, Purpose::SaveAsLevel);
        }
        closed_if(chosen.is_some())
    }));
}

pub fn unsaved_dialog(target: Leave) -> Dialog {
    Dialog::new("Save your changes?", 400.0, move |ctx, ui| {
        ui.label(format!("{} has changes that are not saved.", ctx.document().file().name()));
        edited_assets(ctx, ui, "Discarding them also takes back what was done to these files:");
        let (chosen, target) = (buttons(ui, &["Save changes", "Cancel", "Discard changes"]), target.clone());
        match chosen {
            Some(0) => ctx.update(|ctx| save(ctx, Some(target))),
            Some(2) => ctx.update(|ctx| discard_and_leave(ctx, target)),
            _ => {}
        }
        closed_if(chosen.is_some())
    })
}

/// `doubt` says why the file may hold another's work.
fn overwrite_dialog(path: PathBuf, doubt: &'static str, then: Option<Leave>) -> Dialog {
    Dialog::new("Overwrite the file?", 520.0, move |ctx, ui| {
        ui.label(format!("{} {doubt}.", path.display()));
        ui.weak("If you overwrite it, what it holds now is kept under File > Restore a backup.");
        edited_assets(ctx, ui, "Dropping yours also takes back what was done to these files:");
        let chosen = buttons(ui, &["Save as another…", "Cancel", "Overwrite", "Drop mine, and reload"]);
        let (path, then) = (path.clone(), then.clone());
        match chosen {
            Some(0) => ask_for_path(ctx, Purpose::Save(then)),
            Some(2) => ctx.update(|ctx| overwrite(ctx, path, then)),
            Some(3) => ctx.update(|ctx| discard_and_leave(ctx, Leave::Open(path))),
            _ => {}
        }
        closed_if(chosen.is_some())
    })
}

fn edited_assets(ctx: &EditorContext, ui: &mut Ui, introduction: &str) {
    let names = Vec::from_iter(ctx.document().asset_edits().names());
    if !names.is_empty() {
        ui.add_space(6.0);
        ui.label(introduction);
        some_lines(ui, &names);
    }
}
