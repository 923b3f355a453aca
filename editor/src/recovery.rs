//! Autosave, and finding what a run that died has left.
//!
//! Each open level has a folder of its own, locked while its editor runs and removed when the level closes.

use std::fs::File;
use std::path::{Path, PathBuf};
use std::thread::JoinHandle;
use std::time::SystemTime;

use transom_document::{Document, Environment, level_name};
use transom_formats::{FileError, level, read_file, write_file};

/// Seconds from the first change that is not yet autosaved until it is.
const DELAY: f64 = 5.0;
const AUTOSAVE: &str = "autosave.level.json";
/// Holds the path of the level's own file; empty for an untitled one.
const ORIGIN: &str = "origin.txt";

pub(crate) struct WorkFolder {
    folder: PathBuf,
    /// None if the folder could not be made, which the first autosave reports.
    lock: Option<File>,
    written_revision: Option<u64>,
    due: Option<f64>,
    writer: Option<JoinHandle<Result<(), FileError>>>,
}

impl WorkFolder {
    pub fn create(home: &Path) -> Self {
        let folder = home.join("work").join(format!("{:016x}", fastrand::u64(..)));
        std::fs::create_dir_all(folder.join("project")).ok();
        Self::lock(folder)
    }

    fn lock(folder: PathBuf) -> Self {
        let lock = File::create(folder.join("lock")).ok().filter(|file| file.try_lock().is_ok());
        Self { folder, lock, written_revision: None, due: None, writer: None }
    }

    /// Those with an autosave whose editor no longer runs, newest first. Abandoned ones without are cleared away.
    pub fn abandoned(home: &Path) -> Vec<Self> {
        let folders =
            std::fs::read_dir(home.join("work")).into_iter().flatten().flatten().map(|entry| Self::lock(entry.path()));
        let (mut saved, empty): (Vec<_>, Vec<_>) =
            folders.filter(|it| it.lock.is_some()).partition(|it| it.saved_at().is_some());
        empty.into_iter().for_each(|mut work| work.discard());
        saved.sort_by_key(|work| std::cmp::Reverse(work.saved_at()));
        saved
    }

    /// Where an untitled level keeps its own assets.
    pub fn project(&self) -> PathBuf {
        self.folder.join("project")
    }

    pub fn saved_at(&self) -> Option<SystemTime> {
        std::fs::metadata(self.folder.join(AUTOSAVE)).and_then(|metadata| metadata.modified()).ok()
    }

    fn origin(&self) -> Option<PathBuf> {
        std::fs::read_to_string(self.folder.join(ORIGIN)).ok().filter(|path| !path.is_empty()).map(PathBuf::from)
    }

    pub fn level_name(&self) -> String {
        self.origin().map_or_else(|| "Untitled".into(), |path| level_name(&path))
    }

    pub fn recover(&mut self, environment: &Environment) -> Result<Document, FileError> {
        let file = self.folder.join(AUTOSAVE);
        let level = level::read(&read_file(&file)?).map_err(|error| error.in_file(file.display()))?;
        let mut document = match self.origin() {
            Some(path) => Document::new(level, path.parent().unwrap_or(&path), environment).belonging_at(&path),
            None => Document::new(level, &self.project(), environment),
        };
        document.mark_unsaved();
        self.written_revision = Some(document.revision());
        Ok(document)
    }

    /// Writes in the background, between transactions. Gives the seconds until it wants to be called again.
    pub fn autosave(&mut self, document: &Document, now: f64) -> Result<Option<f64>, FileError> {
        if let Some(Ok(result)) = self.writer.take_if(|writer| writer.is_finished()).map(JoinHandle::join) {
            result?;
        }
        if self.writer.is_some() {
            return Ok(Some(0.25));
        }
        if !document.is_unsaved() {
            self.due = None;
            if self.written_revision.take().is_some() {
                std::fs::remove_file(self.folder.join(AUTOSAVE)).ok();
            }
            return Ok(None);
        }
        if self.written_revision == Some(document.revision()) {
            return Ok(None);
        }
        let due = *self.due.get_or_insert(now + DELAY);
        if now < due || document.editing().is_some() {
            return Ok(Some((due - now).max(0.25)));
        }
        (self.due, self.written_revision) = (None, Some(document.revision()));
        let (folder, level) = (self.folder.clone(), document.level().clone());
        let origin = document.path().map(|path| path.to_string_lossy().into_owned()).unwrap_or_default();
        self.writer = Some(std::thread::spawn(move || {
            write_file(&folder.join(ORIGIN), origin.as_bytes())?;
            write_file(&folder.join(AUTOSAVE), &level::write(&level))
        }));
        Ok(Some(0.25))
    }

    /// Not done on drop: a panic must leave the autosave behind.
    pub fn discard(&mut self) {
        self.writer.take().map(JoinHandle::join);
        self.lock = None;
        std::fs::remove_dir_all(&self.folder).ok();
    }
}
