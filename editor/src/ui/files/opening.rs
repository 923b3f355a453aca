//! Leaving one level for another.

use std::error::Error;
use std::path::{Path, PathBuf};

use egui::ViewportCommand;
use tracing::{error, info, warn};
use transom_document::tools::Options;
use transom_document::{Document, EditError, has_map_ending, ops, query, storage};
use transom_interop::{ImportRequest, MapSummary};
use transom_jobs::{Progress, drop_in_background};
use transom_level::Level;
use transom_starter::Template;

use super::import_report::import_report;
use super::saving::{has_rival, unsaved_dialog};
use crate::recovery::WorkFolder;
use crate::setup::FileKind;
use crate::ui::context::{EditorContext, OpenLevel, PanelMessage, bake_mode};
use crate::ui::dialogs::{self, alert_failure, alert_on_failure};
use crate::ui::layout::PanelId;
use crate::ui::{camera, play};
use crate::{Session, Setup, backups};

/// What the open level is left for.
#[derive(Clone)]
pub enum Leave {
    New(&'static Template),
    /// A level, or a lone asset to show in one.
    Open(PathBuf),
    Recover(WorkFolder),
    /// The open level as a backup has it, unsaved.
    Restore(PathBuf),
    Close,
    Quit,
}

/// Asks first if there is unsaved work.
pub fn leave(ctx: &mut EditorContext, target: Leave) {
    play::stop(ctx);
    ctx.cancel_gesture();
    if ctx.document().is_unsaved() { ctx.open_dialog(unsaved_dialog(target)) } else { leave_now(ctx, target) }
}

/// Another editor may have the same map open. What it saves is read again, unless that would lose or interrupt something.
pub fn follow_map_file(ctx: &mut EditorContext) {
    let document = ctx.document();
    let Some(path) =
        document.file().path().filter(|_| storage::saves_as_map(document) && document.file().is_changed_on_disk())
    else {
        return;
    };
    let is_busy = ctx.session().is_playing() || ctx.has_dialog() || ctx.tools.is_busy() || ctx.level.is_compiling();
    if document.is_unsaved() || is_busy {
        warn!("{} has been changed by another program. Open it again to see that", path.display());
    } else {
        leave_now(ctx, Leave::Open(path.to_owned()));
    }
}

/// If the next level cannot be opened, the present one stays.
pub fn leave_now(ctx: &mut EditorContext, target: Leave) {
    go_to(ctx, target, Vec::new());
    alert_on_failure(ctx, "Cannot open", Ok(()));
}

/// The same, with the assets first taken back to how they were at the last save.
pub fn discard_and_leave(ctx: &mut EditorContext, target: Leave) {
    let doubts = discard_asset_edits(&ctx.home, &mut ctx.level.session.document);
    go_to(ctx, target, doubts);
    ctx.catch(Ok(()), |ctx, failure| {
        ctx.document_mut().cancel();
        alert_failure(ctx, "Cannot open", failure);
    });
}

/// Leaves the transaction open. What the files held is kept as backups.
pub fn discard_asset_edits(home: &Path, document: &mut Document) -> Vec<String> {
    document.begin("Discard changes");
    for file in document.asset_edits().files() {
        // Discarding was asked for, with or without one.
        backups::keep(home, file).ok();
    }
    ops::discard_asset_edits(&mut document.transaction())
}

pub fn report_undiscarded(doubts: Vec<String>) {
    for doubt in doubts {
        error!("Not taken back: {doubt}");
    }
}

/// `doubts` are reported once the level has been left.
fn go_to(ctx: &mut EditorContext, target: Leave, doubts: Vec<String>) {
    ctx.preferences.forget_missing();
    let name = match &target {
        Leave::Quit => {
            report_undiscarded(doubts);
            ctx.is_quitting = true;
            return ctx.egui.send_viewport_cmd(ViewportCommand::Close);
        }
        Leave::Close => "an empty level".into(),
        Leave::New(_) => "the template".into(),
        Leave::Open(path) => path.file_name().unwrap_or_default().to_string_lossy().into_owned(),
        Leave::Restore(_) => "the backup".into(),
        Leave::Recover(_) => "the autosave".into(),
    };
    let document = ctx.document();
    let request = OpenRequest {
        target: target.clone(),
        setup: ctx.setup.clone(),
        project: document.file().project().to_owned(),
        file: document.file().path().map(Path::to_owned),
        stamp: document.file().stamp(),
    };
    let (home, reading) = (ctx.home.clone(), format!("Reading {name}…"));
    let open = move |progress: &Progress| {
        progress.begin_stage(&reading, 0.1)?;
        let (document, summary, work) = request.read_with_work_folder(&home, progress)?;
        progress.begin_stage("Building its geometry…", 0.5)?;
        let session = Session::new(document, &request.setup.registry, bake_mode(&home));
        // Checking loads the textures, which would otherwise stall the first frame.
        progress.begin_stage("Loading its textures…", 0.8)?;
        let mut level = OpenLevel::new(session, work);
        level.update_problems();
        Ok((level, summary))
    };
    ctx.start_job("Open", open, move |ctx, (level, summary)| {
        switch_to(ctx, level);
        match target {
            Leave::Close => ctx.on_start_screen = true,
            Leave::Open(path) if summary.is_some() => ctx.preferences.remember(&transom_document::absolute(&path)),
            Leave::Recover(_) => ctx.level.work.mark_open(),
            _ => {}
        }
        if let Some(report) = summary.and_then(|summary| import_report(ctx, name, summary)) {
            ctx.queue_dialog(report);
        }
        report_undiscarded(doubts);
        Ok(())
    });
}

/// The last three are the open level's, which a backup of it takes over.
struct OpenRequest {
    target: Leave,
    setup: Setup,
    project: PathBuf,
    file: Option<PathBuf>,
    stamp: Option<u64>,
}

impl OpenRequest {
    /// The folder of a job that is cancelled later holds no autosave, so the next start clears it away.
    fn read_with_work_folder(
        &self,
        home: &Path,
        progress: &Progress,
    ) -> Result<(Document, Option<MapSummary>, WorkFolder), Box<dyn Error>> {
        if let Leave::Recover(work) = &self.target {
            return Ok((work.recover(&self.setup.environment)?, None, work.clone()));
        }
        let mut work = WorkFolder::create(home);
        let (document, summary) = self.read(&work.project(), progress).inspect_err(|_| work.discard())?;
        Ok((document, summary, work))
    }

    /// `scratch` is the project of an untitled level. A map comes with how its import went.
    fn read(&self, scratch: &Path, progress: &Progress) -> Result<(Document, Option<MapSummary>), EditError> {
        let (setup, environment) = (&self.setup, &self.setup.environment);
        let document = match &self.target {
            Leave::New(template) => Document::new(template.create_in(scratch)?, scratch, environment),
            Leave::Open(file) => match FileKind::of(file) {
                FileKind::Level => storage::open(file, environment)?,
                FileKind::Map => {
                    return setup.open_map(file, scratch, progress).map(|(map, summary)| (map, Some(summary)));
                }
                FileKind::Asset => setup.import(file, None, scratch)?,
                FileKind::Pack => {
                    let cause = "a pack cannot be edited; play it with transom-play";
                    return Err(transom_core::FileError::new(file.display(), cause).into());
                }
            },
            Leave::Restore(backup) => {
                let file = self.file.as_ref().ok_or(EditError::Untitled)?;
                let restored = if has_map_ending(file) {
                    let request = ImportRequest { progress, ..ImportRequest::new(file, scratch, environment) };
                    storage::open_map(&request, transom_core::read_file(backup)?)?.0
                } else {
                    Document::new(storage::read_level(backup, &self.project)?.0, &self.project, environment)
                };
                let mut restored = storage::belonging_at(restored, file, self.stamp);
                restored.mark_unsaved();
                restored
            }
            Leave::Close | Leave::Quit | Leave::Recover(_) => Document::new(Level::default(), scratch, environment),
        };
        Ok((document, None))
    }
}

fn switch_to(ctx: &mut EditorContext, level: OpenLevel) {
    camera::remember(ctx);
    ctx.tools.choose(ctx.tools.options.tool);
    ctx.tools.options.sight_marker = None;
    let document = &level.session.document;
    // A map's game has none of the starter's materials, and another project may lack the current one.
    if let Some(material) = query::most_used_material(document).filter(|_| document.is_map()) {
        ctx.tools.options.material = material.clone();
    } else if document.assets().find(&ctx.tools.options.material).is_none() {
        ctx.tools.options.material = Options::default().material;
    }
    if let Some(path) = document.file().path() {
        ctx.preferences.remember(path);
        backups::follow(&ctx.home, path, document.file().stamp());
        info!("{} {}", if document.is_unsaved() { "Recovered work on" } else { "Opened" }, path.display());
    }
    let mut left = std::mem::replace(&mut ctx.level, level);
    ctx.autosave.forget();
    left.work.discard();
    drop_in_background((left.session, left.outline));
    ctx.on_start_screen = false;
    ctx.viewport.invalidations += 1;
    ctx.show_in(PanelId::Viewport, PanelMessage::LevelOpened);
    if ctx.document().is_map() {
        ctx.send(PanelMessage::ShowMaterials);
    }
    camera::choose_first_view(ctx);
    ctx.level.last_pack = ctx.document().file().path().and_then(|path| ctx.preferences.last_packs.get(path)).cloned();
    if has_rival(ctx) {
        let name = ctx.document().file().name();
        let message = format!("{name} is open in another Transom too. You will be asked before you save over it.");
        ctx.queue_dialog(dialogs::alert("Open twice", message));
    }
}
