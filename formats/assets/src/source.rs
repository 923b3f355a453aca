use std::collections::{BTreeMap, HashMap};
use std::io;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::{Duration, SystemTime};

use transom_core::{AssetPath, FileError, folded};
use walkdir::{DirEntry, WalkDir};

/// Where asset files come from: a folder, an archive, the built-in content or a pack.
pub trait Source: Send + Sync {
    /// The path as stored: this very one, or failing that one in another letter case or Unicode form.
    fn find(&self, path: &AssetPath) -> Option<AssetPath>;

    fn read(&self, path: &AssetPath) -> io::Result<Arc<[u8]>>;

    fn list(&self) -> Vec<AssetPath>;

    /// Those in one folder at its top, at any depth.
    fn list_in(&self, folder: &str) -> Vec<AssetPath> {
        let is_inside = |path: &AssetPath| path.as_str().strip_prefix(folder).is_some_and(|rest| rest.starts_with('/'));
        self.list().into_iter().filter(is_inside).collect()
    }

    /// Equal stamps promise equal contents. None promises nothing.
    fn stamp(&self, path: &AssetPath) -> Option<Stamp>;

    /// The folder on disk, if it is one.
    fn folder(&self) -> Option<&Path> {
        None
    }

    /// The file on disk that holds it all, if one does.
    fn file(&self) -> Option<&Path> {
        None
    }

    /// What is damaged in that file.
    fn errors(&self) -> Vec<FileError> {
        Vec::new()
    }
}

pub type Stamp = (SystemTime, u64);

pub(crate) fn stamp_of(file: &Path) -> Option<Stamp> {
    let metadata = std::fs::metadata(file).ok()?;
    Some((metadata.modified().ok()?, metadata.len()))
}

pub struct Folder(pub PathBuf);

impl Folder {
    /// Far more than a project has. A level that is saved at the root of a disk must not walk all of it.
    const MAX_LISTED_ENTRIES: usize = 2_000_000;

    /// Whether a file or folder of this name is left out of listings.
    pub fn is_clutter(name: &str) -> bool {
        name.starts_with('.') || ["target", "node_modules"].contains(&name)
    }
}

impl Source for Folder {
    fn find(&self, path: &AssetPath) -> Option<AssetPath> {
        if self.0.join(path.as_str()).is_file() {
            return Some(path.clone());
        }
        let mut found = String::new();
        for part in folded(path.as_str()).split('/') {
            let entries = std::fs::read_dir(self.0.join(&found)).ok()?.flatten();
            let names = entries.filter_map(|entry| entry.file_name().into_string().ok());
            found = format!("{found}{}/", names.filter(|name| folded(name) == part).min()?);
        }
        Some(AssetPath::new(&found)).filter(|found| self.0.join(found.as_str()).is_file())
    }

    fn read(&self, path: &AssetPath) -> io::Result<Arc<[u8]>> {
        transom_core::files::read_regular(&self.0.join(path.as_str())).map(Arc::from)
    }

    fn list(&self) -> Vec<AssetPath> {
        let is_listed = |entry: &DirEntry| entry.file_name().to_str().is_some_and(|name| !Self::is_clutter(name));
        let mut entries =
            WalkDir::new(&self.0).min_depth(1).follow_links(true).into_iter().filter_entry(is_listed).flatten();
        let files = entries.by_ref().take(Self::MAX_LISTED_ENTRIES).filter(|entry| !entry.file_type().is_dir());
        let files =
            files.filter_map(|file| Some(AssetPath::new(file.path().strip_prefix(&self.0).ok()?.to_str()?))).collect();
        if entries.next().is_some() {
            tracing::warn!("{} has over 2 million files, and only so many are listed", self.0.display());
        }
        files
    }

    fn list_in(&self, folder: &str) -> Vec<AssetPath> {
        Self(self.0.join(folder)).list().iter().map(|path| format!("{folder}/{path}").into()).collect()
    }

    fn stamp(&self, path: &AssetPath) -> Option<Stamp> {
        let metadata = std::fs::metadata(self.0.join(path.as_str())).ok()?;
        let modified = metadata.modified().ok()?;
        // A fresh file could be written again within the same tick of the file system's clock.
        (modified.elapsed().ok()? > Duration::from_secs(3)).then_some((modified, metadata.len()))
    }

    fn folder(&self) -> Option<&Path> {
        Some(&self.0)
    }
}

/// A folder whose files are offered as if they lay in one of another name.
pub struct Renamed {
    pub folder: Folder,
    pub name: &'static str,
}

impl Renamed {
    fn inner(&self, path: &AssetPath) -> Option<AssetPath> {
        Some(path.as_str().strip_prefix(self.name)?.strip_prefix('/')?.into())
    }

    fn outer(&self, path: AssetPath) -> AssetPath {
        format!("{}/{path}", self.name).into()
    }
}

impl Source for Renamed {
    fn find(&self, path: &AssetPath) -> Option<AssetPath> {
        Some(self.outer(self.folder.find(&self.inner(path)?)?))
    }

    fn read(&self, path: &AssetPath) -> io::Result<Arc<[u8]>> {
        self.folder.read(&self.inner(path).ok_or(io::ErrorKind::NotFound)?)
    }

    fn list(&self) -> Vec<AssetPath> {
        self.folder.list().into_iter().map(|path| self.outer(path)).collect()
    }

    fn stamp(&self, path: &AssetPath) -> Option<Stamp> {
        self.folder.stamp(&self.inner(path)?)
    }
}

/// Files that never change. Embedded ones are copied only when they are read.
pub struct Memory<B> {
    files: BTreeMap<AssetPath, B>,
    by_folded_path: HashMap<String, AssetPath>,
}

impl<B> FromIterator<(AssetPath, B)> for Memory<B> {
    fn from_iter<I: IntoIterator<Item = (AssetPath, B)>>(files: I) -> Self {
        let files = BTreeMap::from_iter(files);
        let by_folded_path = files.keys().rev().map(|path| (folded(path.as_str()), path.clone())).collect();
        Self { files, by_folded_path }
    }
}

impl<B: Clone + Into<Arc<[u8]>> + Send + Sync> Source for Memory<B> {
    fn find(&self, path: &AssetPath) -> Option<AssetPath> {
        let exact = self.files.contains_key(path).then_some(path);
        exact.or_else(|| self.by_folded_path.get(&folded(path.as_str()))).cloned()
    }

    fn read(&self, path: &AssetPath) -> io::Result<Arc<[u8]>> {
        self.files.get(path).cloned().map(Into::into).ok_or_else(|| io::ErrorKind::NotFound.into())
    }

    fn list(&self) -> Vec<AssetPath> {
        self.files.keys().cloned().collect()
    }

    fn stamp(&self, _: &AssetPath) -> Option<Stamp> {
        Some((SystemTime::UNIX_EPOCH, 0))
    }
}
