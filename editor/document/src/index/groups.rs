//! Layers, arrays, and the prefabs that are open for editing.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use transom_core::Id;
use transom_level::Object;

use super::{set_entry, set_member};

#[derive(Default)]
pub struct GroupIndex {
    layers: BTreeMap<Id, Arc<Object>>,
    pub(crate) arrays: BTreeSet<Id>,
    pub(crate) edited_prefabs: BTreeSet<Id>,
}

impl GroupIndex {
    /// `own` is the object again, unless it is a member of a prefab instance.
    pub(super) fn update(&mut self, id: Id, now: Option<&Object>, own: Option<&Arc<Object>>) {
        set_entry(&mut self.layers, id, own.filter(|object| object.is_layer()).cloned());
        set_member(&mut self.arrays, id, own.is_some_and(|object| object.array().is_some()));
        set_member(
            &mut self.edited_prefabs,
            id,
            now.and_then(Object::group).is_some_and(|group| group.editing.is_some()),
        );
    }

    /// By name.
    pub fn layers(&self) -> Vec<(Id, &Object)> {
        let mut layers = Vec::from_iter(self.layers.iter().map(|(id, layer)| (*id, layer.as_ref())));
        layers.sort_by_cached_key(|(_, layer)| layer.name.to_lowercase());
        layers
    }
}
