//! Saving, in three steps so that the writing can be a job.

use std::collections::BTreeSet;
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use transom_assets::{Assets, Folder, Source, root_text};
use transom_core::{AssetPath, FileError, stream_file, write_file};
use transom_interop::map::{self, MapFormat, MapSource};
use transom_level::{Level, Settings};
use xxhash_rust::xxh3::Xxh3;

use crate::document::Document;
use crate::model::level_file::{folder_of, has_map_ending};
use crate::ops;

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
    map_source: Option<Arc<MapSource>>,
    /// An untitled level's own files.
    copied: BTreeSet<AssetPath>,
    /// The old project, if that becomes an asset root.
    kept_root: Option<String>,
}

/// For [`finish_save`].
pub struct WrittenSave {
    path: PathBuf,
    stamp: u64,
    kept_root: Option<String>,
}

impl PendingSave {
    /// `confirm` is called just before the level's file is replaced, and can prevent that.
    pub fn write(self, confirm: impl FnOnce() -> io::Result<()>) -> Result<WrittenSave, FileError> {
        let Self { path, level, assets, map_source, copied, kept_root } = self;
        for file in &copied {
            write_file(&folder_of(&path).join(file.as_str()), &assets.read(file)?)?;
        }
        let mut hash = Xxh3::new();
        stream_file(&path, |file| {
            let mut file = Stamping { file, hash: &mut hash };
            if has_map_ending(&path) {
                file.write_all(&map::write(&level, map_source.as_deref(), &assets))?;
            } else {
                transom_level::stream(&level, &mut file)?;
            }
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

/// Keeps every reference. In another folder, the old project becomes an asset root; an untitled level's
/// own assets are copied along. A failure leaves the document as it was.
pub fn save_as(document: &mut Document, path: &Path) -> Result<(), FileError> {
    let written = begin_save(document, path)?.write(|| Ok(()))?;
    finish_save(document, written);
    Ok(())
}

/// Whether it can be saved as a `.map`, which only one that was opened as such can.
pub fn saves_as_map(document: &Document) -> bool {
    MapFormat::of(&document.level().settings.properties).is_some_and(|format| format.alignment.is_some())
}

/// The document must not be edited until the save is finished or given up. A map that is saved as a level is first
/// converted to one, as a step that can be undone.
pub fn begin_save(document: &mut Document, path: &Path) -> Result<PendingSave, FileError> {
    document.commit();
    let (assets, map_source) = (document.assets().clone(), document.file().map_source().cloned());
    if has_map_ending(path) {
        if !saves_as_map(document) {
            return Err(FileError::new(
                path.display(),
                "a level cannot be saved as a .map; File > Export .map writes one",
            ));
        }
        let (path, level) = (path.to_owned(), document.level().clone());
        return Ok(PendingSave { path, level, assets, map_source, copied: BTreeSet::new(), kept_root: None });
    }
    if document.is_map() {
        document.transact(ops::convert_to_level).map_err(|refusal| FileError::new(path.display(), refusal))?;
    }
    let project = folder_of(path);
    let own_files =
        if project == document.file().project() { BTreeSet::new() } else { files_to_keep(document, &project)? };
    let is_untitled = document.file().path().is_none();
    let kept_root = (!is_untitled && !own_files.is_empty()).then(|| root_text(document.file().project()));
    let mut stored = document.level().clone();
    keep_root(&mut stored.settings, kept_root.as_ref());
    let roots = &mut Arc::make_mut(&mut stored.settings).asset_roots;
    roots.retain(|root| Path::new(root) != project);
    for root in roots {
        // On another drive there is no relative path.
        *root = pathdiff::diff_paths(&*root, &project).map_or_else(|| root.clone(), |relative| root_text(&relative));
    }
    let copied = if is_untitled { own_files } else { BTreeSet::new() };
    Ok(PendingSave { path: path.to_owned(), level: stored, assets, map_source, copied, kept_root })
}

pub fn finish_save(document: &mut Document, WrittenSave { path, stamp, kept_root }: WrittenSave) {
    document.saved_to(&path, stamp, |settings| keep_root(settings, kept_root.as_ref()));
}

/// The files of the present project that the level needs in a new one. Fails if any file there would take the
/// place of one that the level uses.
fn files_to_keep(document: &Document, project: &Path) -> Result<BTreeSet<AssetPath>, FileError> {
    let (old, new) = (Folder(document.file().project().to_owned()), Folder(project.to_owned()));
    let reports: Vec<_> = document
        .indexes()
        .usage
        .used_assets()
        .keys()
        .chain(&document.assets().class_assets())
        .map(|asset| document.assets().report(asset))
        .collect();
    let mut files: BTreeSet<AssetPath> = reports.iter().flat_map(|report| report.files()).cloned().collect();
    if document.file().path().is_none() {
        files.extend(old.list());
    }
    for file in &files {
        if let Some(rival) = new.find(file)
            && new.read(&rival).ok() != document.assets().read(file).ok()
        {
            let cause = "this is not the file of that name that the level uses; save in another folder, or rename \
                         one of the two";
            return Err(FileError::new(project.join(rival.as_str()).display(), cause));
        }
    }
    files.retain(|file| old.find(file).is_some());
    Ok(files)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::{cube, document, environment};

    #[test]
    fn a_save_that_is_given_up_changes_nothing() {
        let (folder, mut document) = (tempfile::tempdir().unwrap(), document([cube(0.0)]));
        let path = folder.path().join("a.level.json");
        document.mark_unsaved();
        assert!(begin_save(&mut document, &path).unwrap().write(|| Err(io::Error::other("cancelled"))).is_err());
        assert!(!path.exists() && document.is_unsaved());
        save_as(&mut document, &path).unwrap();
        assert!(!document.is_unsaved() && !document.file().is_changed_on_disk());
        assert!(crate::storage::open(&path, &environment()).unwrap().level() == document.level());
    }
}
