//! Keeps the indexes and the checks in step with the level and its assets.

use std::collections::BTreeSet;

use transom_core::{AssetRef, Id};
use transom_level::Object;

use super::Document;

impl Document {
    /// Looks at the asset files again, and gives the assets that changed.
    pub fn reload_assets(&mut self) -> BTreeSet<AssetRef> {
        let changed = self.indexes.assets.refresh();
        self.assets_changed(&changed);
        changed
    }

    pub(super) fn update_roots(&mut self) {
        let sources = self.environment.sources_for(&self.file.project, &self.level.settings);
        let changed = self.indexes.assets.replace_sources(sources);
        self.assets_changed(&changed);
    }

    fn assets_changed(&mut self, changed: &BTreeSet<AssetRef>) {
        // New schemas have the whole level baked again, which a change to a script's code alone must not.
        let classes = AssetRef::classes();
        let schemas = changed.contains(&classes).then(|| self.environment.schemas.with(self.assets().classes().iter()));
        if let Some(schemas) = schemas.filter(|schemas| schemas.classes != self.schemas().classes) {
            for id in self.indexes.set_schemas(schemas) {
                self.refresh(id, None);
            }
            self.changes.assets.insert(classes.clone());
        }
        let used = self.indexes.usage.used_assets();
        for id in BTreeSet::from_iter(changed.iter().filter_map(|asset| used.get(asset)).flatten().copied()) {
            if self.level.get(id).is_some_and(|object| object.instance().is_some()) {
                self.derive(id);
                self.changes.objects.insert(id);
            } else {
                self.refresh(id, self.tree().get(id).cloned().as_deref());
            }
        }
        self.changes.assets.extend(changed.iter().filter(|asset| **asset != classes).cloned());
        // Another level may have come or gone.
        self.checks.of_wiring.take();
        self.revision += 1;
    }

    /// Brings what is derived from one of the level's own objects up to date.
    pub(super) fn derive(&mut self, id: Id) {
        for (id, before) in self.indexes.tree.update(id, self.level.get(id), &self.indexes.assets) {
            self.refresh(id, before.as_deref());
        }
    }

    fn refresh(&mut self, id: Id, before: Option<&Object>) {
        let place = self.indexes.shapes.surfaces.get(id);
        let fault = self.indexes.update(id, before, self.owns(id)).err();
        self.checks.update(id, before, place, fault, &self.indexes);
        self.selection.summary.take();
    }
}
