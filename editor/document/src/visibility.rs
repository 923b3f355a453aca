//! Hiding and locking. Neither affects Play or an export.

use std::collections::HashSet;
use std::sync::Arc;

use transom_formats::Id;
use transom_formats::level::Tree;

use crate::Document;

#[derive(Default)]
pub(crate) struct Visibility {
    /// For as long as the level is open. A layer's own switch is saved with it.
    hidden: HashSet<Id>,
    /// Those, hidden groups and layers, and all that lies in any of them.
    unseen: Arc<HashSet<Id>>,
}

impl Visibility {
    pub fn update(&mut self, id: Id, tree: &Tree) {
        let mut lineage = tree.lineage(id);
        let is_unseen = lineage.any(|(id, it)| self.hidden.contains(&id) || it.group().is_some_and(|it| it.hidden));
        if is_unseen != self.unseen.contains(&id) {
            let unseen = Arc::make_mut(&mut self.unseen);
            if is_unseen {
                unseen.insert(id)
            } else {
                unseen.remove(&id)
            };
        }
    }
}

impl Document {
    pub fn unseen(&self) -> &Arc<HashSet<Id>> {
        &self.visibility.unseen
    }

    pub fn is_seen(&self, id: Id) -> bool {
        !self.unseen().contains(&id)
    }

    pub fn is_locked(&self, id: Id) -> bool {
        self.tree.lineage(id).any(|(_, object)| object.group().is_some_and(|group| group.locked))
    }

    /// How many objects [`Self::show_all`] would bring back.
    pub fn hidden_count(&self) -> usize {
        self.visibility.hidden.len()
    }

    pub fn set_hidden(&mut self, ids: Vec<Id>, hidden: bool) {
        for id in &ids {
            if hidden {
                self.visibility.hidden.insert(*id)
            } else {
                self.visibility.hidden.remove(id)
            };
        }
        for id in self.tree.families(ids) {
            self.visibility.update(id, &self.tree);
        }
        self.deselect_unseen();
    }

    pub(crate) fn deselect_unseen(&mut self) {
        let faces = Vec::from_iter(self.selected_faces().iter().copied().filter(|(id, _)| self.is_seen(*id)));
        let objects = Vec::from_iter(self.selection().iter().copied().filter(|id| self.is_seen(*id)));
        if faces.is_empty() { self.select(objects) } else { self.select_faces(faces) }
    }

    /// Hides all but the selection.
    pub fn isolate(&mut self) {
        let mut kept = self.affected();
        kept.extend(self.selection().iter().flat_map(|id| self.tree.lineage(*id)).map(|(id, _)| id));
        // Layers stay, or whatever is drawn next would be hidden too.
        let others = self.level.objects.iter().filter(|(id, object)| !kept.contains(id) && !object.is_layer());
        self.set_hidden(others.map(|(id, _)| *id).collect(), true);
    }

    pub fn show_all(&mut self) {
        self.set_hidden(self.visibility.hidden.iter().copied().collect(), false);
    }
}
