use std::sync::Arc;

use rpds::RedBlackTreeMapSync;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use transom_core::{Id, Properties, Unknown};

use crate::Object;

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
