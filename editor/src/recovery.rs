//! Autosave, and finding what a run that died has left.
//!
//! Each open level has a folder of its own, locked while its editor runs and removed when the level closes.

use std::fs::File;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, PoisonError};
use std::thread::JoinHandle;
use std::time::SystemTime;

use serde::{Deserialize, Serialize};
use transom_document::{Document, Drafts, Environment, level_name};
use transom_formats::{FileError, Level, level, read_file, write_file};

/// Seconds from the first change that is not yet autosaved until it is.
const DELAY: f64 = 5.0;
/// How many more it waits for a drag or a spell of typing to end.
const GRACE: f64 = 3.0;
/// The newest, and the one before, for when that is damaged.
const AUTOSAVES: [&str; 2] = ["autosave.level.json", "previous.level.json"];
const NOTES: &str = "notes.json";

/// What goes with the level.
#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
struct Notes {
    /// The level's own file; none for an untitled one.
    origin: Option<PathBuf>,
    stamp: Option<u64>,
    drafts: Drafts,
}

impl Notes {
    fn of(document: &Document) -> Self {
        Self { origin: document.path().map(Path::to_owned), stamp: document.stamp(), drafts: document.drafts().clone() }
    }

    fn write(&self, folder: &Path) -> Result<(), FileError> {
        let file = folder.join(NOTES);
        write_file(&file, &serde_json::to_vec(self).map_err(|error| FileError::new(file.display(), error))?)
    }
}

/// Unsaved work at one moment. Taking it costs nothing, whatever the size of the level.
#[derive(Clone)]
struct Snapshot {
    folder: PathBuf,
    level: Level,
    notes: Notes,
}

impl Snapshot {
    fn write(&self) -> Result<(), FileError> {
        let ([newest, previous], bytes) = (AUTOSAVES.map(|name| self.folder.join(name)), level::write(&self.level));
        // The level can be recovered without its notes.
        let noted = self.notes.write(&self.folder);
        std::fs::rename(&newest, previous).ok();
        write_file(&newest, &bytes).and(noted)
    }
}

/// The latest unsaved work of a window, for whoever learns that it is about to die.
#[derive(Clone, Default)]
pub(crate) struct Lifeboat(Arc<Mutex<Option<Snapshot>>>);

impl Lifeboat {
    pub fn load(&self, work: &WorkFolder, document: &Document) {
        *self.0.lock().unwrap_or_else(PoisonError::into_inner) = document.is_unsaved().then(|| work.snapshot(document));
    }

    pub fn launch(&self) {
        // The panic may have come while it was being loaded.
        match self.0.try_lock().ok().and_then(|held| Some(held.as_ref()?.write())) {
            Some(Ok(())) => eprintln!("Your unsaved work is kept, and Transom will offer it at its next start."),
            Some(Err(error)) => eprintln!("error: unsaved work could not be kept: {error}"),
            None => {}
        }
    }

    /// For a panic of this thread.
    pub fn launch_on_panic(&self) {
        let (boat, thread, next) = (Arc::downgrade(&self.0), std::thread::current().id(), std::panic::take_hook());
        std::panic::set_hook(Box::new(move |panic| {
            if let Some(it) = boat.upgrade().filter(|_| std::thread::current().id() == thread) {
                Self(it).launch();
            }
            next(panic);
        }));
    }
}

pub struct WorkFolder {
    folder: PathBuf,
    /// None if another editor holds it, or if the folder could not be made, which the first autosave reports.
    lock: Option<File>,
    /// The file that other editors have been told that this one has open.
    announced: Option<PathBuf>,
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
        Self { folder, lock, announced: None, written_revision: None, due: None, writer: None }
    }

    fn all(home: &Path) -> impl Iterator<Item = Self> {
        std::fs::read_dir(home.join("work")).into_iter().flatten().flatten().map(|entry| Self::lock(entry.path()))
    }

    /// Those with an autosave whose editor no longer runs, newest first. Abandoned ones without are cleared away.
    pub(crate) fn abandoned(home: &Path) -> Vec<Self> {
        let (mut saved, empty): (Vec<_>, Vec<_>) =
            Self::all(home).filter(|it| it.lock.is_some()).partition(|it| it.saved_at().is_some());
        for mut work in empty {
            work.discard();
        }
        saved.sort_by_key(|work| std::cmp::Reverse(work.saved_at()));
        saved
    }

    /// Whether another running editor with the same home has a file open.
    pub(crate) fn has_rival(&self, home: &Path, file: &Path) -> bool {
        let real = |path: &Path| std::fs::canonicalize(path).unwrap_or_else(|_| path.to_owned());
        let mut running = Self::all(home).filter(|it| it.lock.is_none() && it.folder != self.folder);
        running.any(|it| it.notes().origin.is_some_and(|origin| real(&origin) == real(file)))
    }

    /// Where an untitled level keeps its own assets.
    pub fn project(&self) -> PathBuf {
        self.folder.join("project")
    }

    pub(crate) fn saved_at(&self) -> Option<SystemTime> {
        AUTOSAVES.iter().find_map(|name| std::fs::metadata(self.folder.join(name)).and_then(|it| it.modified()).ok())
    }

    /// If they are damaged, the level comes back untitled.
    fn notes(&self) -> Notes {
        read_file(&self.folder.join(NOTES))
            .ok()
            .and_then(|bytes| serde_json::from_slice(&bytes).ok())
            .unwrap_or_default()
    }

    pub(crate) fn level_name(&self) -> String {
        self.notes().origin.map_or_else(|| "Untitled".into(), |path| level_name(&path))
    }

    pub(crate) fn recover(&mut self, environment: &Environment) -> Result<Document, FileError> {
        let Notes { origin, stamp, drafts } = self.notes();
        let project = origin.as_deref().and_then(Path::parent).map_or_else(|| self.project(), Path::to_owned);
        let read = |name| Document::read_level(&self.folder.join(name), &project);
        let (level, _) = read(AUTOSAVES[0]).or_else(|newest| read(AUTOSAVES[1]).map_err(|_| newest))?;
        let mut document = Document::new(level, &project, environment);
        if let Some(path) = origin {
            document = document.belonging_at(&path, stamp);
        }
        document.restore_drafts(drafts);
        document.mark_unsaved();
        self.written_revision = Some(document.revision());
        Ok(document)
    }

    fn snapshot(&self, document: &Document) -> Snapshot {
        Snapshot { folder: self.folder.clone(), level: document.level().clone(), notes: Notes::of(document) }
    }

    /// Writes in the background, between transactions unless one lasts long. Gives the seconds until it wants to be
    /// called again.
    pub fn autosave(&mut self, document: &Document, now: f64) -> Result<Option<f64>, FileError> {
        if let Some(Ok(Err(error))) = self.writer.take_if(|writer| writer.is_finished()).map(JoinHandle::join) {
            self.written_revision = None;
            return Err(error);
        }
        if self.announced.as_deref() != document.path() {
            self.announced = document.path().map(Path::to_owned);
            Notes::of(document).write(&self.folder)?;
        }
        if !document.is_unsaved() {
            self.due = None;
            if self.writer.is_none() && self.written_revision.take().is_some() {
                for name in AUTOSAVES.iter().rev() {
                    std::fs::remove_file(self.folder.join(name)).ok();
                }
            }
        } else if self.written_revision != Some(document.revision()) {
            let due = *self.due.get_or_insert(now + DELAY) + if document.editing().is_some() { GRACE } else { 0.0 };
            if now < due || self.writer.is_some() {
                return Ok(Some((due - now).clamp(0.25, 1.0)));
            }
            (self.due, self.written_revision) = (None, Some(document.revision()));
            let snapshot = self.snapshot(document);
            self.writer = Some(std::thread::spawn(move || snapshot.write()));
        }
        Ok(self.writer.as_ref().map(|_| 0.25))
    }

    /// Not done on drop: a panic must leave the autosave behind.
    pub fn discard(&mut self) {
        self.writer.take().map(JoinHandle::join);
        self.lock = None;
        std::fs::remove_dir_all(&self.folder).ok();
    }
}
