//! A WAD as an asset root.

use std::io;
use std::path::PathBuf;
use std::sync::{Arc, Mutex, PoisonError};

use transom_core::AssetPath;

use crate::source::{Memory, Source, Stamp};

/// A WAD on disk, read again whenever it has changed.
pub struct WadFile {
    path: PathBuf,
    loaded: Mutex<Option<(Option<Stamp>, Arc<Memory>)>>,
}

impl WadFile {
    pub fn new(path: PathBuf) -> Self {
        Self { path, loaded: Mutex::default() }
    }

    pub fn is_named_by(path: &std::path::Path) -> bool {
        path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("wad"))
    }

    fn file_stamp(&self) -> Option<Stamp> {
        let metadata = std::fs::metadata(&self.path).ok()?;
        Some((metadata.modified().ok()?, metadata.len()))
    }

    fn textures(&self) -> Arc<Memory> {
        let (mut loaded, stamp) = (self.loaded.lock().unwrap_or_else(PoisonError::into_inner), self.file_stamp());
        loaded.take_if(|(old, _)| *old != stamp);
        let load = || {
            transom_core::read_file(&self.path)
                .ok()
                .and_then(|bytes| transom_codecs::wad::read(&bytes).ok())
                .into_iter()
                .flatten()
                .collect()
        };
        loaded.get_or_insert_with(|| (stamp, Arc::new(load()))).1.clone()
    }
}

impl Source for WadFile {
    fn find(&self, path: &AssetPath) -> Option<AssetPath> {
        path.folder().eq_ignore_ascii_case("wad").then(|| self.textures().find(path)).flatten()
    }

    fn read(&self, path: &AssetPath) -> io::Result<Arc<[u8]>> {
        self.textures().read(path)
    }

    fn list(&self) -> Vec<AssetPath> {
        self.textures().list()
    }

    fn stamp(&self, _: &AssetPath) -> Option<Stamp> {
        self.file_stamp()
    }
}
