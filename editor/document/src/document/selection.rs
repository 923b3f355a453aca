//! Keeps the selection to what can be selected.

use std::collections::BTreeSet;

use transom_core::Id;
use transom_level::{Kind, Object};

use super::Document;
use crate::model::selection::{FaceId, Picked};

impl Document {
    pub fn selection(&self) -> &BTreeSet<Id> {
        &self.selection.picked.objects
    }

    pub fn selected(&self) -> impl Iterator<Item = (Id, &Object)> + Clone {
        self.selection().iter().filter_map(|id| Some((*id, self.object(*id)?)))
    }

    pub fn selected_faces(&self) -> &BTreeSet<FaceId> {
        &self.selection.picked.faces
    }

    /// The selection and everything in it, the members of prefab instances included.
    pub fn affected(&self) -> BTreeSet<Id> {
        self.tree().families(self.selection().iter().copied())
    }

    /// Whether it is selected, or in something that is.
    pub fn is_affected(&self, id: Id) -> bool {
        self.tree().lineage(id).any(|(id, _)| self.selection().contains(&id))
    }

    /// Selecting outside the open group closes it.
    pub fn select(&mut self, ids: impl IntoIterator<Item = Id>) {
        let objects = ids.into_iter().filter(|id| self.is_selectable(*id)).collect();
        self.selection.pick(Picked { objects, ..Picked::default() });
        if self
            .selection
            .opened
            .is_some_and(|opened| self.selection().iter().any(|id| !self.indexes().is_inside(*id, opened)))
        {
            self.selection.opened = None;
        }
    }

    pub fn select_faces(&mut self, faces: impl IntoIterator<Item = FaceId>) {
        let faces = faces.into_iter().filter(|face| self.is_selectable_face(*face)).collect();
        self.selection.pick(Picked { faces, ..Picked::default() });
    }

    pub(crate) fn is_selectable(&self, id: Id) -> bool {
        self.level.get(id).is_some_and(|object| !object.is_layer()) && !self.indexes().is_locked(id)
    }

    fn is_selectable_face(&self, (id, face): FaceId) -> bool {
        self.is_selectable(id)
            && self
                .shapes()
                .solid(id)
                .and_then(|solid| solid.faces.get(face))
                .is_some_and(|corners| !corners.is_empty())
    }

    /// Drops whatever can no longer be selected.
    pub(crate) fn prune_selection(&mut self) {
        let Picked { mut objects, mut faces } = std::mem::take(&mut self.selection.picked);
        objects.retain(|id| self.is_selectable(*id));
        faces.retain(|face| self.is_selectable_face(*face));
        self.selection.pick(Picked { objects, faces });
    }

    /// A prefab that is being edited counts as open wherever the selection is.
    pub fn opened(&self) -> Option<Id> {
        let is_container = |id: &Id| {
            self.level.get(*id).is_some_and(|object| {
                matches!(object.kind, Kind::Group(_) | Kind::Array(_) | Kind::Entity(_) | Kind::Model(_))
            })
        };
        self.selection.opened.filter(is_container).or_else(|| self.indexes.groups.edited_prefabs.first().copied())
    }

    /// None for the level's default layer.
    pub fn current_layer(&self) -> Option<Id> {
        self.selection.layer.filter(|layer| self.object(*layer).is_some_and(Object::is_layer))
    }

    /// The parent of new objects. Never a layer on which they could not be seen or selected.
    pub fn home(&self) -> Option<Id> {
        self.opened().or(self.current_layer()).filter(|home| self.is_seen(*home) && !self.indexes().is_locked(*home))
    }

    /// For as long as the level is open.
    pub fn set_hidden(&mut self, ids: Vec<Id>, is_hidden: bool) {
        self.indexes.visibility.set_hidden(ids, is_hidden, &self.indexes.tree);
        super::hiding::deselect_unseen(self);
    }
}
