//! Internal to Transom: a cache of decoded assets over a stack of sources.
//!
//! An asset comes fully linked: a model holds its materials and they their textures. Each remembers what it asked
//! of the files, so [`Assets::refresh`] knows which to reload, and export knows which files a level needs.

pub mod packing;

mod cache;
mod environment;
mod roots;
mod source;
mod sync;
mod wad;

pub use cache::{Assets, Report};
pub use environment::{Environment, absolute, root_text};
pub use source::{Folder, Memory, Source, Stamp};
pub use wad::WadFile;
