//! Internal to Transom: the level as a designer edits it, its file, and merging.

pub mod foliage;
pub mod heightmap;
pub mod replay;
pub mod species;
pub mod terrain;

mod brush;
mod face_record;
mod file;
mod landscape_motion;
mod merge;
mod merge_values;
mod motion;
mod names;
mod object;
mod packed;
mod spelling;
mod terrain_mesh;
mod tree;
mod wire;

use std::sync::Arc;

pub use brush::{Brush, Face};
pub use file::{ENDING, FORMAT_VERSION, json_schema, read, stream, write};
pub use foliage::Foliage;
pub use merge::{Conflict, merge, record_conflicts};
pub use motion::Motion;
pub use names::Names;
pub use object::{Entity, Group, Instance, Kind, Object, Placement, Sheet};
use rpds::RedBlackTreeMapSync;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
pub use species::Species;
pub use terrain::Terrain;
pub use tree::{Omission, Prefabs, Touched, Tree, check_object_count};
pub use wire::{MAX_DELAY, Target, Wire, renaming};

use transom_core::{Id, Properties, Unknown};

/// The settings that say where cells of the AI grid are painted in and out.
pub const PAINTED: [&str; 2] = ["painted_in", "painted_out"];

/// A persistent map of shared objects: cloning a level costs nothing.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Level {
    pub settings: Arc<Settings>,
    pub objects: RedBlackTreeMapSync<Id, Arc<Object>>,
    pub unknown: Arc<Unknown>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Settings {
    /// Folders searched for assets after the level's own, relative to it.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub asset_roots: Vec<String>,
    #[serde(flatten)]
    pub properties: Properties,
}

impl Level {
    /// Numbers the objects in order, as templates and imports do.
    pub fn from_objects(objects: impl IntoIterator<Item = Object>) -> Self {
        Self { objects: (1..).map(Id).zip(objects.into_iter().map(Arc::new)).collect(), ..Self::default() }
    }

    pub fn get(&self, id: Id) -> Option<&Arc<Object>> {
        self.objects.get(&id)
    }
}
