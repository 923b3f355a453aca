//! Asset roots on disk.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use transom_codecs::palette::Palette;

use crate::archive::ArchiveFile;
use crate::source::{Folder, Source};
use crate::wad::WadFile;

/// A folder, a WAD or an archive. A WAD of Quake's takes its colours from `palette`.
pub fn source_at(root: &Path, palette: Option<&Palette>) -> Arc<dyn Source> {
    match root.to_owned() {
        root if WadFile::is_named_by(&root) && !root.is_dir() => Arc::new(WadFile::new(root).with_palette(palette)),
        root if ArchiveFile::is_named_by(&root) && !root.is_dir() => Arc::new(ArchiveFile::new(root)),
        root => Arc::new(Folder(root)),
    }
}

/// Whether it is named as a file that can be a root.
pub fn is_root_file(path: &Path) -> bool {
    WadFile::is_named_by(path) || ArchiveFile::is_named_by(path)
}

/// Absolute, with `..` folded away, and with links left as they are.
pub fn absolute(path: &Path) -> PathBuf {
    path_clean::clean(std::path::absolute(path).unwrap_or_else(|_| path.to_owned()))
}

/// An asset root as a level's settings hold it.
pub fn root_text(folder: &Path) -> String {
    folder.to_string_lossy().replace('\\', "/")
}
