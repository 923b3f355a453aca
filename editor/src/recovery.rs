//! What an autosave holds, and finding what a run that died has left.
//!
//! Each open level has a folder of its own, locked while its editor runs and removed when the level closes.

use std::fs::File;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::SystemTime;

use serde::{Deserialize, Serialize};
use transom_core::{FileError, read_file, write_file};
use transom_document::{AssetEdits, Document, Drafts, Environment, level_name, ops, storage};
use transom_interop::map::MapSource;
use transom_level::Level;

/// The newest, and the one before, for when that is damaged.
const AUTOSAVES: [&str; 2] = ["autosave.level.json", "previous.level.json"];
/// The `.map` that the level was opened from, as it was then.
const MAP_SOURCE: &str = "source.map";
const NOTES: &str = "notes.json";
/// Locked while the level is open. The folder's own lock is also held by an editor that only offers to recover it.
const OPEN: &str = "open";

/// What goes with the level.
#[derive(Default, Serialize, Deserialize)]
struct Notes {
    /// The level's own file; none for an untitled one.
    origin: Option<PathBuf>,
    stamp: Option<u64>,
    drafts: Drafts,
    #[serde(default)]
    asset_edits: AssetEdits,
}

impl Notes {
    fn of(document: &Document) -> Self {
        Self {
            origin: document.file().path().map(Path::to_owned),
            stamp: document.file().stamp(),
            drafts: document.drafts().clone(),
            asset_edits: document.asset_edits().clone(),
        }
    }

    /// If they are damaged, the level comes back untitled.
    fn read(folder: &Path) -> Self {
        read_file(&folder.join(NOTES)).ok().and_then(|bytes| serde_json::from_slice(&bytes).ok()).unwrap_or_default()
    }

    fn write(&self, folder: &Path) -> Result<(), FileError> {
        let file = folder.join(NOTES);
        write_file(&file, &serde_json::to_vec(self).map_err(|error| FileError::new(file.display(), error))?)
    }
}

/// The work at one moment. Taking it costs nothing, whatever the size of the level.
pub(crate) struct Snapshot {
    folder: PathBuf,
    level: Level,
    notes: Notes,
    map_source: Option<Arc<MapSource>>,
    pub is_unsaved: bool,
    /// In a drag or a spell of typing.
    pub is_midway: bool,
}

impl Snapshot {
    pub fn remove_autosaves(&self) {
        for name in AUTOSAVES.iter().rev() {
            std::fs::remove_file(self.folder.join(name)).ok();
        }
    }

    pub fn write(&self) -> Result<(), FileError> {
        let ([newest, previous], bytes) =
            (AUTOSAVES.map(|name| self.folder.join(name)), transom_level::write(&self.level));
        // The level can be recovered without its notes.
        let noted = self.notes.write(&self.folder);
        if let Some(source) = self.map_source.as_ref().filter(|_| !self.folder.join(MAP_SOURCE).exists()) {
            write_file(&self.folder.join(MAP_SOURCE), source.bytes())?;
        }
        std::fs::rename(&newest, previous).ok();
        write_file(&newest, &bytes).and(noted)
    }
}

/// Clones share the locks.
#[derive(Clone)]
pub struct WorkFolder {
    folder: PathBuf,
    /// None if another editor holds it, or if the folder could not be made, which the first autosave reports.
    lock: Option<Arc<File>>,
    open_lock: Option<Arc<File>>,
    /// The file that other editors have been told that this one has open.
    announced: Option<PathBuf>,
    /// The revision and the stamp of the last snapshot, and whether it was unsaved and midway.
    last_snapshot: Option<(u64, Option<u64>, bool, bool)>,
}

fn folders_in(home: &Path) -> impl Iterator<Item = PathBuf> {
    std::fs::read_dir(home.join("work")).into_iter().flatten().flatten().map(|entry| entry.path())
}

impl WorkFolder {
    pub fn create(home: &Path) -> Self {
        let folder = home.join("work").join(format!("{:016x}", fastrand::u64(..)));
        std::fs::create_dir_all(folder.join("project")).ok();
        let mut work = Self::lock(folder);
        work.mark_open();
        work
    }

    fn lock(folder: PathBuf) -> Self {
        let lock = File::create(folder.join("lock")).ok().filter(|file| file.try_lock().is_ok()).map(Arc::new);
        Self { folder, lock, open_lock: None, announced: None, last_snapshot: None }
    }

    /// It waits for any editor that is just looking.
    pub(crate) fn mark_open(&mut self) {
        self.open_lock = File::create(self.folder.join(OPEN)).ok().filter(|file| file.lock().is_ok()).map(Arc::new);
    }

    /// Those with an autosave whose editor no longer runs, newest first. Abandoned ones without are cleared away.
    pub(crate) fn abandoned(home: &Path) -> Vec<Self> {
        let (mut saved, empty): (Vec<_>, Vec<_>) = folders_in(home)
            .map(Self::lock)
            .filter(|work| work.lock.is_some())
            .partition(|work| work.saved_at().is_some());
        for mut work in empty {
            work.discard();
        }
        saved.sort_by_key(|work| std::cmp::Reverse(work.saved_at()));
        saved
    }

    /// Whether another running editor with the same home has a file open.
    pub(crate) fn has_rival(&self, home: &Path, file: &Path) -> bool {
        let real = |path: &Path| std::fs::canonicalize(path).unwrap_or_else(|_| path.to_owned());
        let is_open = |folder: &PathBuf| {
            File::open(folder.join(OPEN))
                .is_ok_and(|file| matches!(file.try_lock_shared(), Err(std::fs::TryLockError::WouldBlock)))
        };
        let mut others = folders_in(home).filter(|folder| *folder != self.folder).filter(is_open);
        others.any(|folder| Notes::read(&folder).origin.is_some_and(|origin| real(&origin) == real(file)))
    }

    /// Where an untitled level keeps its own assets.
    pub fn project(&self) -> PathBuf {
        self.folder.join("project")
    }

    pub(crate) fn saved_at(&self) -> Option<SystemTime> {
        AUTOSAVES
            .iter()
            .find_map(|name| std::fs::metadata(self.folder.join(name)).and_then(|metadata| metadata.modified()).ok())
    }

    pub(crate) fn level_name(&self) -> String {
        Notes::read(&self.folder).origin.map_or_else(|| "Untitled".into(), |path| level_name(&path))
    }

    /// The names of the asset files that were edited along with the level.
    pub(crate) fn edited_assets(&self) -> Vec<String> {
        Notes::read(&self.folder).asset_edits.names().into_iter().collect()
    }

    pub(crate) fn recover(&self, environment: &Environment) -> Result<Document, FileError> {
        let Notes { origin, stamp, drafts, asset_edits } = Notes::read(&self.folder);
        let project = origin.as_deref().and_then(Path::parent).map_or_else(|| self.project(), Path::to_owned);
        let read = |name| storage::read_level(&self.folder.join(name), &project);
        let (level, _) = read(AUTOSAVES[0]).or_else(|newest| read(AUTOSAVES[1]).map_err(|_| newest))?;
        let mut document = Document::new(level, &project, environment);
        if let Some(path) = origin {
            document = storage::belonging_at(document, &path, stamp);
        }
        if let Ok(bytes) = read_file(&self.folder.join(MAP_SOURCE)) {
            document = storage::with_map_source(document, bytes)?;
        }
        ops::restore_drafts(&mut document, drafts);
        ops::restore_asset_edits(&mut document, asset_edits);
        document.mark_unsaved();
        Ok(document)
    }

    pub(crate) fn has_announced(&self, document: &Document) -> bool {
        self.announced.as_deref() == document.file().path()
    }

    /// Tells other editors which file this one has open.
    pub(crate) fn announce(&mut self, document: &Document) -> Result<(), FileError> {
        (self.announced, self.last_snapshot) = (document.file().path().map(Path::to_owned), None);
        Notes::of(document).write(&self.folder)
    }

    /// None if nothing has changed since the last.
    pub(crate) fn take_snapshot(&mut self, document: &Document) -> Option<Snapshot> {
        let (is_unsaved, is_midway) = (document.is_unsaved(), document.history().editing().is_some());
        let state = (document.revision(), document.file().stamp(), is_unsaved, is_midway);
        (self.last_snapshot.replace(state) != Some(state)).then(|| Snapshot {
            folder: self.folder.clone(),
            level: document.level().clone(),
            notes: Notes::of(document),
            map_source: document.file().map_source().cloned(),
            is_unsaved,
            is_midway,
        })
    }

    /// Once autosave has forgotten it. Not done on drop: a panic must leave the autosave behind.
    pub fn discard(&mut self) {
        (self.lock, self.open_lock) = (None, None);
        std::fs::remove_dir_all(&self.folder).ok();
    }
}
