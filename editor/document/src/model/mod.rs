//! Plain data and pure functions, which know of no document.

pub mod alignment;
pub mod bevel;
pub mod csg;
pub mod drafts;
pub mod erosion;
pub mod file_swaps;
pub mod history;
pub mod level_file;
pub mod level_game;
pub mod prefab_conflict;
pub mod selection;
pub mod snapping;
pub mod units;
pub mod viewport;
