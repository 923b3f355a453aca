//! What is selected, which group is open, and where new objects go.

use std::collections::BTreeSet;
use std::sync::{Arc, OnceLock};

use glam::DVec3;
use transom_formats::Id;
use transom_formats::level::{Kind, Object};

use crate::Document;
use crate::survey::Survey;

/// A brush, and the index of one of its faces.
pub type FaceId = (Id, usize);

/// Objects or faces, never both.
#[derive(Clone, Default)]
pub(crate) struct Picked {
    pub objects: BTreeSet<Id>,
    faces: BTreeSet<FaceId>,
}

#[derive(Default)]
pub(crate) struct Selection {
    pub picked: Picked,
    /// The group or brush entity whose children a click selects one by one.
    opened: Option<Id>,
    layer: Option<Id>,
    /// Set by the designer, in place of the selection's own.
    pivot: Option<DVec3>,
    /// Dropped by any change to what is picked, or to an object.
    pub survey: OnceLock<Survey>,
}

impl Selection {
    fn pick(&mut self, picked: Picked) {
        (self.picked, self.survey) = (picked, OnceLock::new());
    }
}

fn is_prefab_being_edited(object: &Object) -> bool {
    object.group().is_some_and(|group| group.editing.is_some())
}

impl Document {
    pub fn selection(&self) -> &BTreeSet<Id> {
        &self.selection.picked.objects
    }

    pub fn selected(&self) -> impl Iterator<Item = (Id, &Object)> + Clone {
        self.selection().iter().filter_map(|id| Some((*id, self.object(*id)?)))
    }

    /// The selection and everything in it, the members of prefab instances included.
    pub fn affected(&self) -> BTreeSet<Id> {
        self.tree.families(self.selection().iter().copied())
    }

    /// Those of [`Self::affected`] that are brushes and can be edited.
    pub fn selected_brushes(&self) -> Vec<Id> {
        self.affected()
            .into_iter()
            .filter(|id| self.is_edited_with_selection(*id) && self.solid(*id).is_some())
            .collect()
    }

    /// Of an affected object. A model's occluders move with it, but are painted and reshaped only by themselves.
    pub fn is_edited_with_selection(&self, id: Id) -> bool {
        let parent = || self.object(self.object(id)?.parent?);
        self.owns(id)
            && (!parent().is_some_and(|parent| matches!(parent.kind, Kind::Model(_))) || self.selection().contains(&id))
    }

    /// Whether it is only water and volumes, which a camera can stand in.
    pub fn is_selection_open(&self) -> bool {
        let is_open = |id: &Id| match self.object(*id).and_then(|it| it.brush()) {
            Some(brush) => !brush.content().collides(),
            None => self.is_volume(*id) || self.shape(*id).is_none() || self.tree.is_container(*id),
        };
        let affected = &self.survey().affected;
        !affected.is_empty() && affected.iter().all(is_open)
    }

    /// As [`Self::selected_brushes`] would tell, but stopping at the first.
    pub fn has_selected_brushes(&self) -> bool {
        fn holds_brush(document: &Document, id: Id) -> bool {
            document.is_edited_with_selection(id)
                && (document.solid(id).is_some() || document.tree.children(id).any(|it| holds_brush(document, it)))
        }
        self.selection().iter().any(|id| holds_brush(self, *id))
    }

    /// Whether it is selected, or in something that is.
    pub fn is_affected(&self, id: Id) -> bool {
        self.tree.lineage(id).any(|(id, _)| self.selection().contains(&id))
    }

    /// The selected objects that are not within others that are.
    pub(crate) fn selection_roots(&self) -> Vec<Id> {
        let roots = self.selected().filter(|(_, object)| object.parent.is_none_or(|parent| !self.is_affected(parent)));
        roots.map(|(id, _)| id).collect()
    }

    /// Selecting outside the open group closes it.
    pub fn select(&mut self, ids: impl IntoIterator<Item = Id>) {
        let objects = ids.into_iter().filter(|id| self.is_selectable(*id)).collect();
        self.selection.pick(Picked { objects, ..Picked::default() });
        if self.selection.opened.is_some_and(|opened| self.selection().iter().any(|id| !self.is_inside(*id, opened))) {
            self.selection.opened = None;
        }
    }

    /// What clicks on these objects would select.
    pub fn select_units(&mut self, ids: impl IntoIterator<Item = Id>) {
        let units: Vec<Id> = ids.into_iter().map(|id| self.unit_of(id)).collect();
        self.select(units);
    }

    /// Everything that shows, within the open group if there is one.
    pub fn select_all(&mut self) {
        let opened = self.opened();
        let wanted = |id: &Id| self.is_seen(*id) && opened.is_none_or(|opened| self.is_inside(*id, opened));
        // What is in nothing needs no looking up.
        let unit = |(id, object): (&Id, &Arc<Object>)| match object.parent.is_none() && object.group().is_none() {
            true => Some(*id),
            false => Some(self.unit_of(*id)).filter(|unit| self.is_selectable(*unit)),
        };
        let objects = self.level.objects.iter().filter(|(id, _)| wanted(id)).filter_map(unit).collect();
        self.selection.pick(Picked { objects, ..Picked::default() });
    }

    pub fn toggle_selected(&mut self, id: Id) {
        self.select(self.selection() ^ &BTreeSet::from([id]));
    }

    fn is_selectable(&self, id: Id) -> bool {
        self.level.get(id).is_some_and(|object| !object.is_layer()) && !self.is_locked(id)
    }

    pub(crate) fn is_inside(&self, id: Id, outer: Id) -> bool {
        self.tree.lineage(id).skip(1).any(|(above, _)| above == outer)
    }

    /// Drops whatever can no longer be selected.
    pub(crate) fn prune_selection(&mut self) {
        let Picked { mut objects, mut faces } = std::mem::take(&mut self.selection.picked);
        objects.retain(|id| self.is_selectable(*id));
        faces.retain(|face| self.is_selectable_face(*face));
        self.selection.pick(Picked { objects, faces });
    }

    fn is_selectable_face(&self, (id, face): FaceId) -> bool {
        self.is_selectable(id)
            && self.solid(id).and_then(|solid| solid.faces.get(face)).is_some_and(|it| !it.is_empty())
    }

    pub fn selected_faces(&self) -> &BTreeSet<FaceId> {
        &self.selection.picked.faces
    }

    pub fn select_faces(&mut self, faces: impl IntoIterator<Item = FaceId>) {
        let faces = faces.into_iter().filter(|face| self.is_selectable_face(*face)).collect();
        self.selection.pick(Picked { faces, ..Picked::default() });
    }

    /// The outermost closed group, brush entity or prefab instance that it is in, or else itself.
    pub fn unit_of(&self, id: Id) -> Id {
        let is_open = |id: Id, object: &Object| {
            let holds_opened = self.selection.opened.is_some_and(|opened| opened == id || self.is_inside(opened, id));
            object.is_layer() || is_prefab_being_edited(object) || holds_opened && object.instance().is_none()
        };
        let closed = self.tree.lineage(id).skip(1).take_while(|(id, object)| !is_open(*id, object));
        closed.last().map_or(id, |(unit, _)| unit)
    }

    /// A prefab that is being edited counts as open wherever the selection is.
    pub fn opened(&self) -> Option<Id> {
        let is_container = |id: &Id| {
            self.level.get(*id).is_some_and(|it| matches!(it.kind, Kind::Group(_) | Kind::Entity(_) | Kind::Model(_)))
        };
        self.selection.opened.filter(is_container).or_else(|| self.checks.edited_prefabs.first().copied())
    }

    pub(crate) fn set_opened(&mut self, id: Option<Id>) {
        self.selection.opened = id.filter(|id| self.object(*id).is_some_and(|object| !object.is_layer()));
    }

    /// None for the level's default layer.
    pub fn current_layer(&self) -> Option<Id> {
        self.selection.layer.filter(|layer| self.object(*layer).is_some_and(Object::is_layer))
    }

    pub fn set_current_layer(&mut self, layer: Option<Id>) {
        self.selection.layer = layer;
    }

    /// The parent of new objects. Never a layer on which they could not be seen or selected.
    pub fn home(&self) -> Option<Id> {
        self.opened().or(self.current_layer()).filter(|home| self.is_seen(*home) && !self.is_locked(*home))
    }

    pub fn custom_pivot(&self) -> Option<DVec3> {
        self.selection.pivot
    }

    pub fn set_pivot(&mut self, pivot: Option<DVec3>) {
        self.selection.pivot = pivot;
    }

    /// A lone object's own origin, else the middle of the selection.
    pub fn selection_origin(&self) -> Option<DVec3> {
        let lone = self.selected().next().filter(|(id, _)| self.selection().len() == 1 && !self.tree.is_container(*id));
        let origin = lone.and_then(|(_, object)| object.transform()).map(|transform| transform.position);
        origin.or_else(|| self.survey().extent.map(|[min, max]| min.midpoint(max)))
    }

    /// What the selection turns, scales and mirrors about.
    pub fn pivot(&self) -> Option<DVec3> {
        self.selection_origin().map(|origin| self.selection.pivot.unwrap_or(origin))
    }
}
