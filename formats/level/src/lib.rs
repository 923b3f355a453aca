//! Internal to Transom: the level as a designer edits it, its file, and merging.

pub mod array;
pub mod blend;
pub mod foliage;
pub mod heightmap;
pub mod parameters;
pub mod replay;
pub mod shape;
pub mod spline;
pub mod terrain;

mod brush;
mod clearing;
mod file;
mod generate;
mod landscape_motion;
mod level;
mod links;
mod merge;
mod motion;
mod names;
mod object;
mod packed;
mod spelling;
mod three_way;
mod tidy;
mod tree;
mod wire;

pub use array::Array;
pub use blend::Blend;
pub use brush::{Brush, Face};
pub use clearing::Clearing;
pub use file::{ENDING, FORMAT_VERSION, json_schema, read, stream, write};
pub use foliage::Foliage;
pub use foliage::species::{self, Species};
pub use level::{Level, PAINTED, Settings};
pub use merge::{Conflict, merge, record_conflicts};
pub use motion::Motion;
pub use names::Names;
pub use object::{Entity, Group, Instance, Kind, Object, Placement, Sheet};
pub use shape::Shape;
pub use spline::Spline;
pub use terrain::Terrain;
pub use tree::{Omission, Prefabs, Touched, Tree, check_object_count, renaming};
pub use wire::{MAX_DELAY, Target, Wire};
