//! Internal to Transom: a cache of decoded assets over a stack of sources.
//!
//! An asset comes fully linked: a model holds its materials and they their textures. Each remembers what it asked
//! of the files, so [`Assets::refresh`] knows which to reload, and export knows which files a level needs.

pub mod packing;
pub mod scenery;

mod archive;
mod cache;
mod places;
mod roots;
mod source;
mod sync;
mod wad;

pub use archive::ArchiveFile;
pub use cache::{Assets, Report, path_of_frame};
pub use places::{absolute, is_root_file, root_text, source_at};
pub use source::{Folder, Memory, Renamed, Source, Stamp};
pub use wad::WadFile;
