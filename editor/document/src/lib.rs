//! Internal to Transom: the level being edited, and everything that edits it. No GPU and no interface.
//!
//! Each module imports only those before it: `error`, `model`, `references`, `index`, `checks`, `document`, `query`,
//! `ops`, and then `storage` and `tools`.

pub mod ops;
pub mod query;
pub mod storage;
pub mod tools;

mod cameras;
mod checks;
mod document;
mod error;
mod index;
mod model;
mod references;
#[cfg(test)]
mod testing;

pub use cameras::{Facing, FlatViews, Viewpoint};
pub use document::{Document, Transaction};
pub use error::EditError;
pub use index::usage::Usage;
pub use index::{Indexes, storage_boxes};
pub use model::drafts::Drafts;
pub use model::file_swaps::AssetEdits;
pub use model::history::History;
pub use model::level_file::{LevelFile, has_map_ending, level_name, with_level_ending};
pub use model::level_game::LevelGame;
pub use model::prefab_conflict::PrefabConflict;
pub use model::selection::{FaceId, SelectionSummary};
pub use model::snapping::Snapping;
pub use model::units::Units;
pub use model::viewport::{Hit, Viewport};
pub use ops::{Connection, Dab, FaceView, Keep, Placeable, Sculpt, Side};
pub use query::Marker;
pub use transom_assets::absolute;
pub use transom_interop::Environment;
pub use transom_level::Motion;
