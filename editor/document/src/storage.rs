//! Opening and saving.

use std::collections::BTreeSet;
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use transom_formats::assets::{Folder, Source};
use transom_formats::level::{self, ENDING, Settings};
use transom_formats::{AssetPath, AssetRef, Assets, FileError, Level, read_file, stream_file, write_file};
use xxhash_rust::xxh3::{Xxh3, xxh3_64};

use crate::file_swaps::AssetSwap;
use crate::history::Swap;
use crate::{AssetEdits, Document, Environment, Refusal};

/// Absolute, with `..` folded away, and with links left as they are.
pub fn absolute(path: &Path) -> PathBuf {
    path_clean::clean(std::path::absolute(path).unwrap_or_else(|_| path.to_owned()))
}

pub(crate) fn root_text(folder: &Path) -> String {
    folder.to_string_lossy().replace('\\', "/")
}

/// A root as the file of a level in `project` has it, made absolute.
pub(crate) fn absolute_root(project: &Path, root: &str) -> String {
    root_text(&absolute(&project.join(root.replace('\\', "/"))))
}

pub(crate) fn folder_of(file: &Path) -> PathBuf {
    absolute(file).parent().map(Path::to_owned).unwrap_or_default()
}

fn strip_ending<'a>(name: &'a str, ending: &str) -> Option<&'a str> {
    let (stem, end) = name.split_at_checked(name.len().checked_sub(ending.len())?)?;
    end.eq_ignore_ascii_case(ending).then_some(stem)
}

/// A level file's name without its ending.
pub fn level_name(path: &Path) -> String {
    let name = path.file_name().unwrap_or_default().to_string_lossy();
    [ENDING, ".json", ".level"].iter().find_map(|ending| strip_ending(&name, ending)).unwrap_or(&name).to_owned()
}

pub fn with_level_ending(path: &Path) -> PathBuf {
    let has_it = strip_ending(&path.to_string_lossy(), ENDING).is_some();
    if has_it { path.to_owned() } else { path.with_file_name(level_name(path) + ENDING) }
}

/// Hashes what passes through it.
struct Stamping<'a> {
    file: &'a mut dyn Write,
    hash: &'a mut Xxh3,
}

impl Write for Stamping<'_> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        let written = self.file.write(bytes)?;
        self.hash.update(&bytes[..written]);
        Ok(written)
    }

    fn flush(&mut self) -> io::Result<()> {
        self.file.flush()
    }
}

/// A snapshot of what a save writes. It can be written on any thread.
pub struct PendingSave {
    path: PathBuf,
    level: Level,
    assets: Assets,
    /// An untitled level's own files.
    copied: BTreeSet<AssetPath>,
    /// The old project, if that becomes an asset root.
    kept_root: Option<String>,
}

/// For [`Document::finish_save`].
pub struct WrittenSave {
    path: PathBuf,
    stamp: u64,
    kept_root: Option<String>,
}

impl PendingSave {
    /// `confirm` is called just before the level's file is replaced, and can prevent that.
    pub fn write(self, confirm: impl FnOnce() -> io::Result<()>) -> Result<WrittenSave, FileError> {
        let Self { path, level, assets, copied, kept_root } = self;
        for file in &copied {
            write_file(&folder_of(&path).join(file.as_str()), &assets.read(file)?)?;
        }
        let mut hash = Xxh3::new();
        stream_file(&path, |file| {
            level::stream(&level, &mut Stamping { file, hash: &mut hash })?;
            confirm()
        })?;
        Ok(WrittenSave { path, stamp: hash.digest(), kept_root })
    }
}

fn keep_root(settings: &mut Arc<Settings>, root: Option<&String>) {
    if let Some(root) = root.filter(|root| !settings.asset_roots.contains(root)) {
        Arc::make_mut(settings).asset_roots.insert(0, root.clone());
    }
}

impl Document {
    pub fn open(path: &Path, environment: &Environment) -> Result<Self, FileError> {
        let project = folder_of(path);
        let (level, stamp) = Self::read_level(path, &project)?;
        let document =
            Self::within_limits(level, &project, environment).map_err(|cause| FileError::new(path.display(), cause))?;
        Ok(document.belonging_at(path, Some(stamp)))
    }

    /// A level in the same folder, as it is saved. None if there is no such file.
    pub fn open_sibling(&self, name: &str) -> Option<Result<Self, Refusal>> {
        let (file, environment) = (self.sibling_level(name)?, self.environment.clone());
        Some(self.progress.abandoning(move |_| Ok(Self::open(&file, &environment)?)))
    }

    /// Says where a level that was not read from its own file is to be saved, and what [`Self::stamp`] it had.
    pub fn belonging_at(self, path: &Path, stamp: Option<u64>) -> Self {
        let mut document = self;
        (document.path, document.stamp) = (Some(absolute(path)), stamp);
        document
    }

    /// A hash of its file, as that was last read or written here.
    pub fn stamp(&self) -> Option<u64> {
        self.stamp
    }

    /// Whether saving would overwrite what something else has written. A file that is gone loses nothing.
    pub fn is_changed_on_disk(&self) -> bool {
        self.path().and_then(|path| read_file(path).ok()).is_some_and(|bytes| Some(xxh3_64(&bytes)) != self.stamp)
    }

    /// With its asset roots absolute, as a document has them.
    pub fn read_level(file: &Path, project: &Path) -> Result<(Level, u64), FileError> {
        let bytes = read_file(file)?;
        let mut level = level::read(&bytes).map_err(|error| error.in_file(file.display()))?;
        for root in &mut Arc::make_mut(&mut level.settings).asset_roots {
            *root = absolute_root(project, root);
        }
        Ok((level, xxh3_64(&bytes)))
    }

    pub fn path(&self) -> Option<&Path> {
        self.path.as_deref()
    }

    /// The first asset root: the level's folder, or a scratch folder while it is untitled.
    pub fn project(&self) -> &Path {
        &self.project
    }

    pub fn name(&self) -> String {
        self.path().map_or_else(|| self.title.clone(), level_name)
    }

    pub(crate) fn named_after(mut self, imported: &Path) -> Self {
        self.title = imported.file_stem().map_or(self.title, |stem| stem.to_string_lossy().into());
        self
    }

    /// Keeps every reference. In another folder, the old project becomes an asset root; an untitled level's
    /// own assets are copied along. A failure leaves the document as it was.
    pub fn save_as(&mut self, path: &Path) -> Result<(), FileError> {
        let written = self.begin_save(path)?.write(|| Ok(()))?;
        self.finish_save(written);
        Ok(())
    }

    /// The document must not be edited until the save is finished or given up.
    pub fn begin_save(&mut self, path: &Path) -> Result<PendingSave, FileError> {
        self.commit();
        let project = folder_of(path);
        let own_files = if project == self.project { BTreeSet::new() } else { self.files_to_keep(&project)? };
        let is_untitled = self.path.is_none();
        let kept_root = (!is_untitled && !own_files.is_empty()).then(|| root_text(&self.project));
        let mut stored = self.level.clone();
        keep_root(&mut stored.settings, kept_root.as_ref());
        let roots = &mut Arc::make_mut(&mut stored.settings).asset_roots;
        roots.retain(|root| Path::new(root) != project);
        for root in roots {
            // On another drive there is no relative path.
            *root =
                pathdiff::diff_paths(&*root, &project).map_or_else(|| root.clone(), |relative| root_text(&relative));
        }
        let copied = if is_untitled { own_files } else { BTreeSet::new() };
        Ok(PendingSave { path: path.to_owned(), level: stored, assets: self.assets.clone(), copied, kept_root })
    }

    pub fn finish_save(&mut self, WrittenSave { path, stamp, kept_root }: WrittenSave) {
        let project = folder_of(&path);
        self.stamp = Some(stamp);
        // Earlier states need the old project as much as this one does.
        for settings in self.history.settings_mut().chain([&mut self.level.settings]) {
            keep_root(settings, kept_root.as_ref());
        }
        if self.path.is_none() {
            self.follow_copied_files(&project);
        }
        self.history.saved = Some(self.history.state());
        self.asset_edits = AssetEdits::default();
        self.path = Some(absolute(&path));
        if std::mem::replace(&mut self.project, project) != self.project {
            self.update_roots();
        }
    }

    /// The files of the present project that the level needs in a new one. Fails if any file there would take the
    /// place of one that the level uses.
    fn files_to_keep(&self, project: &Path) -> Result<BTreeSet<AssetPath>, FileError> {
        let (old, new) = (Folder(self.project.clone()), Folder(project.to_owned()));
        let reports: Vec<_> =
            self.used_assets().keys().chain([&AssetRef::classes()]).map(|asset| self.assets.report(asset)).collect();
        let mut files: BTreeSet<AssetPath> = reports.iter().flat_map(|report| report.files()).cloned().collect();
        if self.path.is_none() {
            files.extend(old.list());
        }
        for file in &files {
            if let Some(rival) = new.find(file)
                && new.read(&rival).ok() != self.assets.read(file).ok()
            {
                let cause = "this is not the file of that name that the level uses; save in another folder, or rename \
                             one of the two";
                return Err(FileError::new(project.join(rival.as_str()).display(), cause));
            }
        }
        files.retain(|file| old.find(file).is_some());
        Ok(files)
    }

    /// Makes undo rewrite the copies in the new project, and not the scratch files.
    fn follow_copied_files(&mut self, project: &Path) {
        for swap in self.history.swaps_mut().filter_map(Swap::asset_mut) {
            if let AssetSwap::File(file) = swap
                && let Ok(relative) = file.path.strip_prefix(&self.project)
            {
                file.path = project.join(relative);
            }
        }
    }
}
