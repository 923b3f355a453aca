//! What is hidden. Hiding affects neither Play nor an export.

use std::collections::{BTreeSet, HashSet};
use std::sync::Arc;

use transom_core::Id;
use transom_level::Tree;

use super::shapes::ShapeIndex;

#[derive(Default)]
pub struct VisibilityIndex {
    /// For as long as the level is open. A layer's own switch is saved with it.
    pub(crate) hidden: HashSet<Id>,
    cut_height: Option<f32>,
    /// What lay wholly above that when it was set. What is put there later stays in sight.
    cut_away: HashSet<Id>,
    /// The kinds of entity whose icons are not shown.
    pub(crate) iconless: BTreeSet<String>,
    /// Those, hidden groups and layers, and all that lies in any of them.
    unseen: Arc<HashSet<Id>>,
}

impl VisibilityIndex {
    pub(super) fn update(&mut self, id: Id, tree: &Tree, shapes: &ShapeIndex) {
        if self.cut_away.contains(&id) && !self.is_above_cut(id, shapes) {
            self.cut_away.remove(&id);
        }
        self.refresh(id, tree);
    }

    fn is_above_cut(&self, id: Id, shapes: &ShapeIndex) -> bool {
        self.cut_height.zip(shapes.shape(id)).is_some_and(|(height, shape)| shape.bounds().min.y > height - 1e-3)
    }

    fn refresh(&mut self, id: Id, tree: &Tree) {
        let is_unseen = self.cut_away.contains(&id)
            || tree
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
            self.refresh(id, tree);
        }
    }

    pub(crate) fn set_cut_height(&mut self, height: Option<f32>, tree: &Tree, shapes: &ShapeIndex) {
        self.cut_height = height;
        let reaches_above = |[_, max]: [glam::Vec3; 2]| height.is_some_and(|height| max.y > height - 1e-3);
        let high = [&shapes.surfaces, &shapes.entities].into_iter().flat_map(|index| index.matching(reaches_above));
        let above = HashSet::from_iter(high.filter(|id| self.is_above_cut(*id, shapes)));
        let changed = Vec::from_iter(above.symmetric_difference(&self.cut_away).copied());
        self.cut_away = above;
        changed.into_iter().for_each(|id| self.refresh(id, tree));
    }

    pub fn is_cut_away(&self, id: Id) -> bool {
        self.cut_away.contains(&id)
    }

    pub fn cut_height(&self) -> Option<f32> {
        self.cut_height
    }

    pub fn shows_icons_of(&self, kind: &str) -> bool {
        !self.iconless.contains(kind)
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
