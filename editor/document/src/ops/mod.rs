//! Edits, as functions on a [`Transaction`](crate::Transaction). Run one with `document.transact(ops::group_selected)`,
//! or several as one undo step with `document.edit(label, ..)`.
//!
//! Those that take the document instead make no undo step, as selecting and hiding do not, or make their own.

mod arranging;
mod assets;
mod brushes;
mod clipboard;
mod connecting;
mod copying;
mod faces;
mod fixes;
mod following;
mod grouping;
mod landscape;
mod maps;
mod model_nodes;
mod objects;
mod occluders;
mod placing;
mod planting;
mod prefabs;
mod project;
mod renaming;
mod replacing;
mod reverting;
mod scripts;
mod sculpting;
mod selecting;
mod sliceables;
mod storing;
mod wiring;

pub use self::arranging::*;
pub use self::assets::*;
pub use self::brushes::*;
pub use self::clipboard::*;
pub use self::connecting::*;
pub use self::copying::*;
pub use self::faces::*;
pub use self::fixes::*;
pub use self::following::*;
pub use self::grouping::*;
pub use self::landscape::*;
pub use self::maps::*;
pub(crate) use self::model_nodes::*;
pub use self::objects::*;
pub use self::occluders::*;
pub use self::placing::*;
pub use self::planting::*;
pub use self::prefabs::*;
pub use self::project::*;
pub use self::renaming::*;
pub use self::replacing::*;
pub use self::reverting::*;
pub use self::scripts::*;
pub use self::sculpting::*;
pub use self::selecting::*;
pub use self::sliceables::*;
pub use self::storing::*;
pub use self::wiring::*;
