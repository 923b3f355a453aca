//! What is hidden. Hiding affects neither Play nor an export.

use std::collections::HashSet;
use std::sync::Arc;

use transom_core::Id;
use transom_level::Tree;

#[derive(Default)]
pub struct VisibilityIndex {
    /// For as long as the level is open. A layer's own switch is saved with it.
    pub(crate) hidden: HashSet<Id>,
    /// Those, hidden groups and layers, and all that lies in any of them.
    unseen: Arc<HashSet<Id>>,
}

impl VisibilityIndex {
    pub(super) fn update(&mut self, id: Id, tree: &Tree) {
        let is_unseen = tree
            .lineage(id)
            .any(|(id, object)| self.hidden.contains(&id) || object.group().is_some_and(|group| group.hidden));
        if is_unseen && self.is_seen(id) {
            Arc::make_mut(&mut self.unseen).insert(id);
        } else if !is_unseen && !self.is_seen(id) {
            Arc::make_mut(&mut self.unseen).remove(&id);
        }
    }

    pub(crate) fn set_hidden(&mut self, ids: Vec<Id>, is_hidden: bool, tree: &Tree) {
        for id in &ids {
            if is_hidden {
                self.hidden.insert(*id);
            } else {
                self.hidden.remove(id);
            }
        }
        for id in tree.families(ids) {
            self.update(id, tree);
        }
    }

    pub fn unseen(&self) -> &Arc<HashSet<Id>> {
        &self.unseen
    }

    pub fn is_seen(&self, id: Id) -> bool {
        !self.unseen().contains(&id)
    }

    /// How many objects `show_all` would bring back.
    pub fn hidden_count(&self) -> usize {
        self.hidden.len()
    }
}
