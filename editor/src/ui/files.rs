//! Saving, importing and exporting, with the questions that go with them.

use std::path::{Path, PathBuf};

use transom_document::import::LoneAsset;
use transom_document::tools::Tool;
use transom_document::{Placeable, Refusal};
use transom_formats::replay::Replay;
use transom_formats::wad::WadFile;
use transom_formats::{AssetKind, AssetPath};

use super::App;
use super::dialogs::{self, Purpose};
use super::opening::Leave;
use super::panels::Panel;
use super::widgets::counted;
use crate::backups;
use crate::export::{self, Format};
use crate::setup::FileKind;

impl App {
    pub(super) fn has_rival(&self) -> bool {
        self.document().path().is_some_and(|path| self.level.work.has_rival(&self.home, path))
    }

    pub(super) fn alert(&mut self, title: &'static str, refusal: Refusal) {
        self.log.error(&refusal);
        self.dialog = Some(dialogs::alert(title, refusal.0));
    }

    /// For work whose refusal must not be missed. Having cancelled it is no news.
    pub(super) fn alerting(
        &mut self,
        title: &'static str,
        work: impl FnOnce(&mut Self) -> Result<(), Refusal>,
    ) -> Result<(), Refusal> {
        match work(self) {
            Err(refusal) if !self.document().progress.is_cancelled() => self.alert(title, refusal),
            cancelled_or_done => cancelled_or_done?,
        }
        Ok(())
    }

    pub(super) fn ask_for_path(&mut self, purpose: Purpose) {
        self.dialog = Some(dialogs::path(self, purpose));
    }

    pub(super) fn save_then(&mut self, then: Option<Leave>) {
        let Some(path) = self.document().path().map(Path::to_owned) else {
            return self.ask_for_path(Purpose::Save(then));
        };
        self.errand("Save", |app| {
            match app.doubt_about_saving() {
                Some(doubt) => app.dialog = Some(dialogs::overwrite(path, doubt, then)),
                None => app.overwrite_then(path, then),
            }
            Ok(())
        });
    }

    /// Why the level's file may hold another's work.
    fn doubt_about_saving(&self) -> Option<&'static str> {
        if self.document().is_changed_on_disk() {
            return Some("has been changed on disk since it was opened or saved here");
        }
        (!self.level.knows_of_rival && self.has_rival()).then_some("is open in another Transom too")
    }

    pub(super) fn overwrite_then(&mut self, path: PathBuf, mut then: Option<Leave>) {
        self.level.knows_of_rival = self.has_rival();
        self.errand("Save", move |app| app.alerting("Not saved", |app| app.save_to(&path, &mut then)));
    }

    /// Takes `then` and goes on to it, if the level was saved.
    pub(super) fn save_to(&mut self, path: &Path, then: &mut Option<Leave>) -> Result<(), Refusal> {
        self.document_mut().save_drafts()?;
        self.document_mut().commit();
        // Those of an untitled level's own assets would be of files in its scratch folder.
        let scratch = self.level.work.project();
        let assets = self.document().asset_edits().originals().into_iter();
        let kept = (assets.filter(|(file, _)| !file.starts_with(&scratch)))
            .map(|(file, contents)| backups::keep_contents(&self.home, &file, &contents));
        for error in kept.chain([backups::keep(&self.home, path)]).filter_map(Result::err) {
            self.log.error(format!("No backup was kept: {error}"));
        }
        self.document_mut().save_as(path)?;
        let saved = self.document().path().unwrap_or(path).to_owned();
        backups::follow(&self.home, &saved, self.document().stamp());
        self.log.info(format!("Saved {}", saved.display()));
        self.preferences.remember(&saved);
        if let Some(leave) = then.take() {
            self.leave_now(leave);
        }
        Ok(())
    }

    /// With no questions, unless it is the first time, something now blocks it, or more assets are missing than then.
    pub(super) fn export_again(&mut self) {
        // The export reads every file anew, watched or not.
        self.document_mut().reload_assets();
        let again = self
            .level
            .last_pack
            .clone()
            .filter(|_| self.missing_assets() <= self.level.missing_at_export)
            .and_then(|(choice, path)| dialogs::export::run(self, choice, path, false).ok());
        self.dialog = Some(again.unwrap_or_else(|| dialogs::export::choose(self, Format::Pack)));
    }

    pub(super) fn missing_assets(&self) -> usize {
        self.document().problems().iter().filter(|it| it.kind.starts_with("missing") && it.file.is_some()).count()
    }

    pub(super) fn export_map_to(&mut self, path: &Path) -> Result<(), Refusal> {
        let warning = export::write_map(self.document(), path)?;
        self.log.info(format!(
            "Exported {}{}",
            path.display(),
            warning.map(|it| format!("; {it}")).unwrap_or_default()
        ));
        Ok(())
    }

    pub(super) fn replay(&self) -> Result<&Replay, Refusal> {
        let recording = self.session().run().ok_or("Play the level first")?.recording();
        recording.map_err(|reason| Refusal(format!("A replay would not repeat the last run, because {reason}")))
    }

    pub(super) fn save_replay_to(&mut self, path: &Path) -> Result<(), Refusal> {
        transom_formats::write_file(path, &self.replay()?.write())?;
        self.log.info(format!("Saved {}. Repeat it with: transom simulate LEVEL --replay FILE", path.display()));
        Ok(())
    }

    pub(super) fn save_model_to(&mut self, model: &AssetPath, path: &Path) -> Result<(), Refusal> {
        let warning = export::write_model(self.document().assets().model(model), path, &self.document().progress)?;
        self.log.info(format!("Saved {}{}", path.display(), warning.map(|it| format!("; {it}")).unwrap_or_default()));
        Ok(())
    }

    /// Like another, or plain.
    pub(super) fn new_material(&mut self, like: Option<&AssetPath>) -> Result<AssetPath, Refusal> {
        let path = self.document_mut().new_material(like)?;
        self.tools.options.material = path.clone();
        self.show_asset(&path);
        self.reveal(Panel::Material);
        Ok(path)
    }

    /// A file or folder that was dropped on the window, or chosen for import.
    pub(super) fn receive_file(&mut self, path: &Path) -> Result<(), Refusal> {
        self.stop_playing();
        if self.on_start_screen || FileKind::of(path) != FileKind::Asset {
            self.leave(Leave::Open(path.to_owned()));
            return Ok(());
        }
        self.alerting("Cannot import", |app| app.import(path))
    }

    fn import(&mut self, path: &Path) -> Result<(), Refusal> {
        if path.is_dir() || WadFile::is_named_by(path) {
            self.add_root(path)
        } else if dialogs::has_ending(path, &["green"]) {
            self.import_green(path)
        } else if let Some(asset) = self.document().asset_path_of(path) {
            self.adopt(&asset)
        } else {
            let (file, environment) = (path.to_owned(), self.setup.environment.clone());
            let lone = self.document().progress.abandoning(move |_| Ok(LoneAsset::new(&file, &environment)?))?;
            dialogs::offer_copy(self, lone)
        }
    }

    fn import_green(&mut self, file: &Path) -> Result<(), Refusal> {
        let (count, missing) = self.document_mut().import_green(file)?;
        let stand_ins: String =
            missing.iter().map(|model| format!("; {model} is missing and has a stand-in")).collect();
        self.log.info(format!("Imported {}{stand_ins}", counted(count, "plant", "plants")));
        Ok(())
    }

    pub(super) fn add_root(&mut self, folder: &Path) -> Result<(), Refusal> {
        self.document_mut().add_root(folder)?;
        let still = match self.missing_assets() {
            0 => String::new(),
            count => format!("; {} still missing", counted(count, "asset is", "assets are")),
        };
        self.log.info(format!("Added the asset root {}{still}", folder.display()));
        self.reveal(Panel::Assets);
        Ok(())
    }

    /// Shows a newly arrived asset in its panel, and places it if it can stand in a level. The foliage tool takes a model
    /// for a species.
    pub(super) fn adopt(&mut self, asset: &AssetPath) -> Result<(), Refusal> {
        self.show_asset(asset);
        match AssetKind::of(asset) {
            Some(AssetKind::Model) if self.tools.options.tool == Tool::Foliage => {
                self.document_mut().add_species(asset).map(drop)
            }
            Some(kind) if kind.is_placeable() => self.place(&Placeable::Asset(asset.clone())),
            _ => Ok(()),
        }
    }

    pub(super) fn new_script(&mut self) -> Result<(), Refusal> {
        let path =
            self.document_mut().create_asset(&"effects/new.aur".into(), transom_starter::NEW_SCRIPT.as_bytes())?;
        self.log.info(format!("Made {path}. Drag it into the level; right-click it to rename it."));
        self.show_asset(&path);
        self.edit_script(&path);
        Ok(())
    }

    /// A built-in asset is first copied into the project.
    pub(super) fn open_externally(&mut self, asset: AssetPath) {
        self.errand("Open externally", move |app| {
            let location = app.document_mut().editable_location(&asset)?;
            app.log.info(format!("Opening {}", location.display()));
            let no_program = |_| {
                Refusal(format!(
                    "The system has no program for .{} files. Open {} yourself.",
                    asset.extension(),
                    location.display()
                ))
            };
            open::that_detached(&location).map_err(no_program)
        });
    }
}
