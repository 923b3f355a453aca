//! A `.pak` or a `.pk3` as an asset root.

use std::collections::HashMap;
use std::fs::File;
use std::io::{self, BufReader};
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};

use transom_codecs::archive::{self, Archive};
use transom_core::files::plain_cause;
use transom_core::{AssetPath, FileError, ReadError, folded};

use crate::source::{Source, Stamp, stamp_of};
use crate::sync::lock;

/// An archive on disk, opened again whenever it has changed.
pub struct ArchiveFile {
    path: PathBuf,
    opened: Mutex<Option<Opened>>,
}

struct Opened {
    stamp: Option<Stamp>,
    archive: Result<Archive<BufReader<File>>, ReadError>,
    by_folded_path: HashMap<String, AssetPath>,
}

impl ArchiveFile {
    pub fn new(path: PathBuf) -> Self {
        Self { path, opened: Mutex::default() }
    }

    pub fn is_named_by(path: &Path) -> bool {
        path.extension().is_some_and(|own| archive::EXTENSIONS.iter().any(|known| own.eq_ignore_ascii_case(known)))
    }

    fn open(&self, stamp: Option<Stamp>) -> Opened {
        // A pipe would never open.
        let file = if self.path.is_file() { File::open(&self.path) } else { Err(io::ErrorKind::NotFound.into()) };
        let archive =
            file.map_err(|error| ReadError::new(plain_cause(&error))).map(BufReader::new).and_then(Archive::open);
        let paths = archive.iter().flat_map(Archive::paths);
        let by_folded_path = paths.map(|path| (folded(path.as_str()), path.clone())).collect();
        Opened { stamp, archive, by_folded_path }
    }

    fn with<T>(&self, work: impl FnOnce(&mut Opened) -> T) -> T {
        let (mut opened, stamp) = (lock(&self.opened), stamp_of(&self.path));
        opened.take_if(|opened| opened.stamp != stamp);
        work(opened.get_or_insert_with(|| self.open(stamp)))
    }
}

impl Source for ArchiveFile {
    fn find(&self, path: &AssetPath) -> Option<AssetPath> {
        self.with(|opened| opened.by_folded_path.get(&folded(path.as_str())).cloned())
    }

    fn read(&self, path: &AssetPath) -> io::Result<Arc<[u8]>> {
        let read = self.with(|opened| opened.archive.as_mut().ok()?.read(path)).ok_or(io::ErrorKind::NotFound)?;
        read.map(Arc::from).map_err(|error| io::Error::other(error.in_file(self.path.display())))
    }

    fn list(&self) -> Vec<AssetPath> {
        self.with(|opened| opened.by_folded_path.values().cloned().collect())
    }

    fn stamp(&self, _: &AssetPath) -> Option<Stamp> {
        stamp_of(&self.path)
    }

    fn file(&self) -> Option<&Path> {
        Some(&self.path)
    }

    fn errors(&self) -> Vec<FileError> {
        let errors = self.with(|opened| match &opened.archive {
            _ if opened.stamp.is_none() => Vec::new(),
            Ok(archive) => archive.errors.clone(),
            Err(error) => vec![error.clone()],
        });
        errors.into_iter().map(|error| error.in_file(self.path.display())).collect()
    }
}
