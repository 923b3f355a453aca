//! Internal to Transom: the level as a designer edits it, its file, and merging.

pub mod foliage;
pub mod heightmap;
pub mod replay;
pub mod terrain;

mod brush;
mod file;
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

pub use brush::{Brush, Face};
pub use file::{ENDING, FORMAT_VERSION, json_schema, read, stream, write};
pub use foliage::Foliage;
pub use foliage::species::{self, Species};
pub use level::{Level, PAINTED, Settings};
pub use merge::{Conflict, merge, record_conflicts};
pub use motion::Motion;
pub use names::Names;
pub use object::{Entity, Group, Instance, Kind, Object, Placement, Sheet};
pub use terrain::Terrain;
pub use tree::{Omission, Prefabs, Touched, Tree, check_object_count, renaming};
pub use wire::{MAX_DELAY, Target, Wire};
