//! Internal to Transom: the level being edited, and everything that edits it. No GPU and no interface.

pub mod import;
pub mod tools;

mod checks;
mod document;
mod edits;
mod history;
mod motion;
mod navigation;
mod picking;
mod placing;
mod project;
mod storage;

pub use document::{Document, Environment, Refusal};
pub use motion::Motion;
pub use navigation::Viewpoint;
pub use picking::{Hit, Marker, Viewport};
pub use placing::Placeable;
pub use storage::{level_name, with_level_ending};
