//! Internal to Transom: the level being edited, and everything that edits it. No GPU and no interface.

pub mod import;
pub mod tools;

mod arranging;
mod asset_edits;
mod carving;
mod checks;
mod clipboard;
mod csg;
mod document;
mod edits;
mod faces;
mod grouping;
mod history;
mod landscape;
mod logic;
mod navigation;
mod occluders;
mod picking;
mod placing;
mod prefabs;
mod progress;
mod project;
mod scripts;
mod selection;
mod shapes;
mod sliceables;
mod storage;
mod survey;
mod usage;
mod visibility;

pub use arranging::Side;
pub use document::{Document, Environment, Refusal};
pub use faces::FaceView;
pub use landscape::{Dab, Sculpt};
pub use logic::Connection;
pub use navigation::{Facing, FlatViews, Viewpoint};
pub use picking::{Hit, Marker, Viewport};
pub use placing::Placeable;
pub use progress::Progress;
pub use scripts::Drafts;
pub use selection::FaceId;
pub use storage::{absolute, level_name, with_level_ending};
pub use survey::Survey;
pub use transom_formats::level::Motion;
pub use usage::Usage;
