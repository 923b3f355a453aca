//! Leaving one level for another.

use std::path::{Path, PathBuf};

use egui::ViewportCommand;
use transom_document::import::MapSummary;
use transom_document::{Document, Refusal};
use transom_formats::Level;
use transom_starter::Template;

use super::app::{OpenLevel, background};
use super::panels::{Panel, Panels};
use super::{App, dialogs};
use crate::bakery::drop_elsewhere;
use crate::recovery::WorkFolder;
use crate::setup::FileKind;
use crate::{Session, Setup, backups};

/// With how its import went, if it was a map.
type Read = Result<(Document, Option<MapSummary>), Refusal>;

/// A level that is ready to take the place of the open one.
struct Prepared {
    session: Session,
    panels: Panels,
    summary: Option<MapSummary>,
}

/// What the open level is left for.
pub(super) enum Leave {
    New(&'static Template),
    /// A level, or a lone asset to show in one.
    Open(PathBuf),
    Recover(Box<WorkFolder>),
    /// The open level as a backup has it, unsaved.
    Restore(PathBuf),
    Close,
    Quit,
}

impl App {
    /// Asks first if there is unsaved work.
    pub(super) fn leave(&mut self, leave: Leave) {
        self.stop_playing();
        self.let_go();
        if self.document().is_unsaved() { self.dialog = Some(dialogs::unsaved(leave)) } else { self.leave_now(leave) }
    }

    /// If the next level cannot be opened, the present one stays.
    pub(super) fn leave_now(&mut self, leave: Leave) {
        match leave {
            // A hidden window runs no errands.
            Leave::Quit => self.quit(),
            _ => self.errand("Open", |app| app.alerting("Cannot open", |app| app.go_to(leave))),
        }
    }

    /// The same, with the assets first taken back to how they were at the last save.
    pub(super) fn discard_and_leave(&mut self, leave: Leave) {
        self.errand("Discard changes", |app| {
            let doubts = discard_asset_edits(&app.home, &mut app.level.session.document);
            app.alerting("Cannot open", |app| {
                app.go_to(leave).inspect_err(|_| app.document_mut().cancel())?;
                app.report_undiscarded(doubts);
                Ok(())
            })
        });
    }

    /// For work that was offered for recovery.
    pub(super) fn discard_abandoned(&mut self, mut work: WorkFolder) {
        self.errand("Discard", move |app| {
            // A level that has been saved since may rely on the assets as they are now.
            if !work.edited_assets().is_empty()
                && let Ok(mut document) = work.recover(&app.setup.environment)
                && !document.is_changed_on_disk()
            {
                let doubts = discard_asset_edits(&app.home, &mut document);
                app.report_undiscarded(doubts);
                app.document_mut().reload_assets();
                // Taking a renaming back rewrites the level's file.
                if let Some(path) = app.document().path().filter(|path| Some(*path) == document.path())
                    && app.document().is_changed_on_disk()
                {
                    app.leave(Leave::Open(path.to_owned()));
                }
            }
            work.discard();
            Ok(())
        });
    }

    fn report_undiscarded(&mut self, doubts: Vec<String>) {
        for doubt in doubts {
            self.log.error(format!("Not taken back: {doubt}"));
        }
    }

    fn quit(&mut self) {
        self.is_quitting = true;
        self.context.send_viewport_cmd(ViewportCommand::Close);
    }

    fn go_to(&mut self, leave: Leave) -> Result<(), Refusal> {
        self.preferences.forget_missing();
        let anew = |level: Level| {
            move |setup: &Setup, project: &Path| Ok((Document::new(level, project, &setup.environment), None))
        };
        match leave {
            Leave::Quit => self.quit(),
            Leave::Close => {
                self.open_afresh("an empty level", anew(Level::default()))?;
                self.on_start_screen = true;
            }
            Leave::New(template) => self.open_afresh("the template", anew(template.level()))?,
            Leave::Open(path) => {
                let (name, file) = (path.file_name().unwrap_or_default().to_string_lossy(), path.clone());
                self.open_afresh(&name, move |setup, project| read(setup, &file, project))?;
                if FileKind::of(&path) == FileKind::Map {
                    self.preferences.remember(&transom_document::absolute(&path));
                }
            }
            Leave::Restore(backup) => {
                let (project, stamp) = (self.document().project().to_owned(), self.document().stamp());
                let path = self.document().path().ok_or("The level has no file")?.to_owned();
                self.open_afresh("the backup", move |setup, _| {
                    let level = Document::read_level(&backup, &project)?.0;
                    let mut restored = Document::new(level, &project, &setup.environment).belonging_at(&path, stamp);
                    restored.mark_unsaved();
                    Ok((restored, None))
                })?;
            }
            Leave::Recover(work) => {
                let environment = self.setup.environment.clone();
                let (document, mut work) =
                    self.document().progress.abandoning(move |_| Ok((work.recover(&environment)?, work)))?;
                let Prepared { session, panels, .. } = self.prepare("the autosave", |_| Ok((document, None)))?;
                work.mark_open();
                self.switch_to(OpenLevel::new(session, panels, *work));
            }
        }
        Ok(())
    }

    /// With a new work folder, whose project folder `read` is given.
    fn open_afresh(
        &mut self,
        name: &str,
        read: impl FnOnce(&Setup, &Path) -> Read + Send + 'static,
    ) -> Result<(), Refusal> {
        let mut work = WorkFolder::create(&self.home);
        let project = work.project();
        let Prepared { session, panels, summary } =
            self.prepare(name, move |setup| read(setup, &project)).inspect_err(|_| work.discard())?;
        self.switch_to(OpenLevel::new(session, panels, work));
        if let Some(summary) = summary {
            dialogs::import_report(name.into(), summary).enqueue(&mut self.dialog);
        }
        Ok(())
    }

    /// All that takes long. It touches nothing of the app, so Cancel need not wait for it.
    fn prepare(&self, name: &str, read: impl FnOnce(&Setup) -> Read + Send + 'static) -> Result<Prepared, Refusal> {
        let (setup, pace, reading) = (self.setup.clone(), background(&self.home), format!("Reading {name}…"));
        self.document().progress.abandoning(move |progress| {
            progress.enter(&reading, 0.1)?;
            let (document, summary) = read(&setup)?;
            progress.enter("Building its geometry…", 0.5)?;
            let session = Session::new(document, &setup.registry, pace);
            // Checking loads the textures, which would otherwise stall the first frame.
            progress.enter("Loading its textures…", 0.8)?;
            session.problems();
            Ok(Prepared { panels: Panels::new(&session.document), session, summary })
        })
    }

    fn switch_to(&mut self, level: OpenLevel) {
        self.remember_cameras();
        self.tools.choose(self.tools.options.tool);
        self.tools.options.lookout = None;
        if let Some(path) = level.session.document.path() {
            self.preferences.remember(path);
            backups::follow(&self.home, path, level.session.document.stamp());
            let verb = if level.session.document.is_unsaved() { "Recovered work on" } else { "Opened" };
            self.log.info(format!("{verb} {}", path.display()));
        }
        let mut left = std::mem::replace(&mut self.level, level);
        self.autosave.forget();
        left.work.discard();
        drop_elsewhere(left.session);
        self.on_start_screen = false;
        self.viewport.forget_picture();
        self.reveal(Panel::Viewport);
        self.choose_first_view();
        if self.has_rival() {
            let message = format!(
                "{} is open in another Transom too. You will be asked before you save over it.",
                self.document().name()
            );
            dialogs::alert("Open twice", message).enqueue(&mut self.dialog);
        }
    }
}

/// Leaves the transaction open. What the files held is kept as backups.
fn discard_asset_edits(home: &Path, document: &mut Document) -> Vec<String> {
    document.begin("Discard changes");
    for file in document.asset_edits().files() {
        // Discarding was asked for, with or without one.
        backups::keep(home, file).ok();
    }
    document.discard_asset_edits()
}

fn read(setup: &Setup, file: &Path, project: &Path) -> Read {
    match FileKind::of(file) {
        FileKind::Level => Ok((Document::open(file, &setup.environment)?, None)),
        FileKind::Map => setup.import_map(file, project).map(|(document, summary)| (document, Some(summary))),
        FileKind::Asset => Ok((setup.import(file, None, project)?, None)),
        FileKind::Pack => {
            Err(Refusal(format!("{}: a pack cannot be edited; play it with transom-play", file.display())))
        }
    }
}
