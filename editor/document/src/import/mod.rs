//! Files from outside any project: lone assets, and the maps of other editors.

mod brushes;
mod game;
mod instances;
mod lights;
mod logic;
mod lone;
mod map;
mod sheets;
mod skyx;

pub(crate) use logic::targets_in_keys;
pub use lone::LoneAsset;
pub use map::{MapSummary, import_map, is_map, read_map_file};
pub use skyx::is_skyx_level;
