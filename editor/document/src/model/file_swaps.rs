//! The swaps that change files on disk, and the record of those made since the level was saved.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use serde::{Deserialize, Serialize};
use transom_core::{AssetPath, FileError, read_file, write_file};
use xxhash_rust::xxh3::xxh3_64;

/// None stands for there being no such file.
type Contents = Option<Arc<[u8]>>;

fn hash_of(contents: &Contents) -> Option<u64> {
    contents.as_deref().map(xxh3_64)
}

fn contents_of(path: &Path) -> Result<Contents, FileError> {
    path.exists().then(|| read_file(path).map(Arc::from)).transpose()
}

#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct FileSwap {
    pub path: PathBuf,
    pub contents: Contents,
    /// A hash of what the file held when it was last read or written here.
    pub expected: Option<u64>,
}

impl FileSwap {
    pub fn new(path: PathBuf, contents: impl Into<Arc<[u8]>>) -> Self {
        Self { path, contents: Some(contents.into()), expected: None }
    }

    pub fn apply(&mut self) -> Result<(), FileError> {
        let before = contents_of(&self.path)?;
        match &self.contents {
            same if *same == before => {}
            Some(contents) => write_file(&self.path, contents)?,
            None => std::fs::remove_file(&self.path).map_err(|error| FileError::new(self.path.display(), error))?,
        }
        self.expected = hash_of(&std::mem::replace(&mut self.contents, before));
        Ok(())
    }

    fn has_effect(&self) -> bool {
        hash_of(&self.contents) != self.expected
    }
}

#[derive(Clone, Serialize, Deserialize)]
pub(crate) enum AssetSwap {
    File(FileSwap),
    Name(Renaming),
}

impl AssetSwap {
    fn file(&self) -> Option<&FileSwap> {
        if let Self::File(file) = self { Some(file) } else { None }
    }

    pub fn has_effect(&self) -> bool {
        self.file().is_none_or(FileSwap::has_effect)
    }

    /// The name of its file, if applying it again would overwrite what something else has written since.
    pub fn changed_outside(&self) -> Option<String> {
        let file = self.file()?;
        let now = contents_of(&file.path).ok()?;
        (hash_of(&now) != file.expected && now != file.contents)
            .then(|| file.path.file_name().unwrap_or_default().display().to_string())
    }

    /// Once applied, lets an earlier swap of the same file stand for it too. False if anything came between them.
    pub fn fold_into<'a>(&self, earlier: impl DoubleEndedIterator<Item = &'a mut Self>) -> bool {
        let Some(later) = self.file() else { return false };
        let mut files = earlier.rev().map_while(|swap| if let Self::File(file) = swap { Some(file) } else { None });
        match files.find(|file| file.path == later.path) {
            Some(file) if file.expected == hash_of(&later.contents) => {
                file.expected = later.expected;
                true
            }
            _ => false,
        }
    }
}

/// What takes the asset files back to how they were when the level was opened or saved. Oldest first.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct AssetEdits(pub(crate) Vec<AssetSwap>);

impl AssetEdits {
    pub(crate) fn note(&mut self, applied: &AssetSwap) {
        if let (Some(AssetSwap::Name(last)), AssetSwap::Name(renaming)) = (self.0.last(), applied)
            && last.change == renaming.change.reversed()
        {
            self.0.pop();
        } else if !applied.fold_into(self.0.iter_mut()) {
            self.0.push(applied.clone());
        }
        self.0.retain(AssetSwap::has_effect);
    }

    /// Those that were written, made or removed.
    pub fn files(&self) -> BTreeSet<&Path> {
        self.0.iter().filter_map(AssetSwap::file).map(|file| file.path.as_path()).collect()
    }

    /// The names of those, and of the files that were renamed.
    pub fn names(&self) -> BTreeSet<String> {
        let name = |swap: &AssetSwap| match swap {
            AssetSwap::File(file) => Some(file.path.file_name()?.display().to_string()),
            AssetSwap::Name(Renaming { change: NameChange::File { from, .. }, .. }) => Some(from.file_name().into()),
            AssetSwap::Name(_) => None,
        };
        self.0.iter().filter_map(name).collect()
    }

    /// What each file held before, for those that existed.
    pub fn originals(&self) -> Vec<(PathBuf, Arc<[u8]>)> {
        let oldest =
            BTreeMap::from_iter(self.0.iter().rev().filter_map(AssetSwap::file).map(|file| (&file.path, file)));
        oldest.into_values().filter_map(|file| Some((file.path.clone(), file.contents.clone()?))).collect()
    }
}

#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub(crate) enum NameChange {
    File { from: AssetPath, to: AssetPath },
    Clip { model: AssetPath, from: String, to: String },
}

impl NameChange {
    pub fn reversed(&self) -> Self {
        match self.clone() {
            Self::File { from, to } => Self::File { from: to, to: from },
            Self::Clip { model, from, to } => Self::Clip { model, from: to, to: from },
        }
    }
}

/// Each time that it is applied it looks for the uses anew, so undo keeps what has been written in a file since.
#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct Renaming {
    pub change: NameChange,
    /// What was rewritten last time. A file that is still as it was left gets its very bytes back.
    #[serde(skip)]
    pub rewritten: Vec<FileSwap>,
}
