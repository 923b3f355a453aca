//! A WAD as an asset root.

use std::io;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};

use transom_codecs::palette::{Palette, quake_palette};
use transom_codecs::wad::{self, Wad};
use transom_core::{AssetPath, FileError};

use crate::source::{Memory, Source, Stamp, stamp_of};
use crate::sync::lock;

/// A WAD on disk, read again whenever it has changed.
pub struct WadFile {
    path: PathBuf,
    palette: Palette,
    loaded: Mutex<Option<Arc<Loaded>>>,
}

struct Loaded {
    stamp: Option<Stamp>,
    textures: Memory<Vec<u8>>,
    damage: Option<FileError>,
}

impl WadFile {
    pub fn new(path: PathBuf) -> Self {
        Self { path, palette: quake_palette(), loaded: Mutex::default() }
    }

    pub fn with_palette(self, palette: Option<&Palette>) -> Self {
        Self { palette: palette.copied().unwrap_or(self.palette), ..self }
    }

    pub fn is_named_by(path: &Path) -> bool {
        path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("wad"))
    }

    fn load(&self, stamp: Option<Stamp>) -> Loaded {
        let read = |bytes: Vec<u8>| {
            wad::read_with(&bytes, &self.palette).unwrap_or_else(|error| Wad { damage: Some(error), ..Wad::default() })
        };
        let Wad { textures, damage } = transom_core::read_file(&self.path).map(read).unwrap_or_default();
        Loaded {
            stamp,
            textures: textures.into_iter().collect(),
            damage: damage.map(|error| error.in_file(self.path.display())),
        }
    }

    fn loaded(&self) -> Arc<Loaded> {
        let (mut loaded, stamp) = (lock(&self.loaded), stamp_of(&self.path));
        loaded.take_if(|old| old.stamp != stamp);
        loaded.get_or_insert_with(|| self.load(stamp).into()).clone()
    }
}

impl Source for WadFile {
    fn find(&self, path: &AssetPath) -> Option<AssetPath> {
        path.folder().eq_ignore_ascii_case("wad").then(|| self.loaded().textures.find(path)).flatten()
    }

    fn read(&self, path: &AssetPath) -> io::Result<Arc<[u8]>> {
        self.loaded().textures.read(path)
    }

    fn list(&self) -> Vec<AssetPath> {
        self.loaded().textures.list()
    }

    fn stamp(&self, _: &AssetPath) -> Option<Stamp> {
        stamp_of(&self.path)
    }

    fn file(&self) -> Option<&Path> {
        Some(&self.path)
    }

    fn errors(&self) -> Vec<FileError> {
        Vec::from_iter(self.loaded().damage.clone())
    }
}
