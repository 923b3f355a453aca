//! Keeps the tree, the shapes and the problems in step with the level and its assets.

use std::collections::BTreeSet;
use std::sync::Arc;

use transom_formats::level::Object;
use transom_formats::{AssetRef, Id};

use super::Document;

impl Document {
    /// Looks at the asset files again, and gives the assets that changed.
    pub fn reload_assets(&mut self) -> BTreeSet<AssetRef> {
        let changed = self.assets.refresh();
        self.assets_changed(&changed);
        changed
    }

    pub(crate) fn update_roots(&mut self) {
        let sources = self.environment.sources_for(&self.project, &self.level.settings.asset_roots);
        let changed = self.assets.replace_sources(sources);
        self.assets_changed(&changed);
    }

    /// Any entity may mean something else now.
    fn classes_changed(&mut self) {
        let (schemas, entities) =
            (self.environment.schemas.with(self.assets.classes().iter()), self.checks.classes.values().flatten());
        let entities = Vec::from_iter(entities.filter_map(|id| Some((*id, self.tree.get(*id)?.clone()))));
        for (id, object) in &entities {
            self.checks.update(*id, Some(object), None, None, &self.schemas, &self.assets);
        }
        self.schemas = schemas;
        for (id, _) in entities {
            self.refresh(id, None);
        }
    }

    fn assets_changed(&mut self, changed: &BTreeSet<AssetRef>) {
        if changed.contains(&AssetRef::classes()) {
            self.classes_changed();
        }
        let users: BTreeSet<Id> = changed.iter().flat_map(|asset| self.checks.users_of(asset)).collect();
        for id in users {
            if self.level.get(id).is_some_and(|object| object.instance().is_some()) {
                self.derive(id);
                self.changes.objects.insert(id);
            } else {
                self.refresh(id, self.tree.get(id).cloned().as_deref());
            }
        }
        self.changes.assets.extend(changed.iter().cloned());
        // Another level may have come or gone.
        self.checks.of_logic.take();
        self.revision += 1;
    }

    /// Brings what is derived from one of the level's own objects up to date.
    pub(super) fn derive(&mut self, id: Id) {
        for (id, before) in self.tree.update(id, self.level.get(id), &self.assets) {
            self.refresh(id, before.as_deref());
        }
    }

    fn refresh(&mut self, id: Id, before: Option<&Object>) {
        let (now, place) = (self.tree.get(id).map(Arc::as_ref), self.shapes.surfaces.get(id));
        let fault = self.shapes.update(id, now, &self.schemas, &self.assets).err();
        self.checks.update(id, before, now, fault, &self.schemas, &self.assets);
        self.visibility.update(id, &self.tree);
        self.selection.survey.take();
        self.recheck_logic(id, before, place);
    }
}
