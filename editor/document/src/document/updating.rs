//! Keeps the indexes and the checks in step with the level and its assets.

use std::collections::BTreeSet;
use std::sync::Arc;

use transom_core::{AssetKind, AssetRef, Id};
use transom_level::Object;

use super::Document;
use crate::checks::Change;
use crate::model::level_game::LevelGame;

const FEWEST_IN_BULK: usize = 512;

impl Document {
    /// Looks at the asset files and the game's again, and gives the assets that changed.
    pub fn reload_assets(&mut self) -> BTreeSet<AssetRef> {
        self.environment.games.refresh();
        self.follow_files(false)
    }

    pub(super) fn update_roots(&mut self) {
        self.follow_files(true);
    }

    fn follow_files(&mut self, has_other_roots: bool) -> BTreeSet<AssetRef> {
        let (project, settings) = (&self.file.project, &self.level.settings);
        let old = std::mem::replace(&mut self.indexes.game, LevelGame::new(project, settings, &self.environment));
        let changed = match has_other_roots || !old.has_sources_of(&self.indexes.game) {
            true => self.indexes.assets.replace_sources(self.environment.sources_for(project, settings)),
            false => self.indexes.assets.refresh(),
        };
        // No object names the models that a game's classes show.
        let has_other_classes = !Arc::ptr_eq(&old.definitions, &self.indexes.game.definitions);
        if has_other_classes || changed.iter().any(|asset| asset.kind == AssetKind::Model) {
            for id in self.indexes.games_entities() {
                self.refresh(id, self.tree().get(id).cloned());
                self.changes.objects.insert(id);
            }
        }
        self.assets_changed(&changed);
        changed
    }

    fn assets_changed(&mut self, changed: &BTreeSet<AssetRef>) {
        self.playable.note_rules();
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
                self.refresh(id, self.tree().get(id).cloned());
            }
        }
        self.changes.assets.extend(changed.iter().filter(|asset| **asset != classes).cloned());
        self.checks.of_usage.take();
        // Another level may have come or gone.
        self.checks.of_wiring.take();
        self.revision += 1;
    }

    /// For so many changes at once. Objects are checked only when the indexes have followed them all.
    pub(super) fn checking_once<T>(&mut self, count: usize, changes: impl FnOnce(&mut Self) -> T) -> T {
        if count < FEWEST_IN_BULK || self.unchecked.is_some() {
            return changes(self);
        }
        self.unchecked = Some(Vec::with_capacity(count));
        let result = changes(self);
        let (unchecked, indexes) = (self.unchecked.take().unwrap_or_default(), &self.indexes);
        let checks = &mut self.checks;
        rayon::join(|| checks.update_all(&unchecked, indexes), || indexes.shapes.surfaces.prepare());
        result
    }

    /// Brings what is derived from one of the level's own objects up to date.
    pub(super) fn derive(&mut self, id: Id) {
        for (id, before) in self.indexes.tree.update(id, self.level.get(id), &self.indexes.assets) {
            self.refresh(id, before);
        }
    }

    fn refresh(&mut self, id: Id, before: Option<Arc<Object>>) {
        let (place, usage_revision) = (self.indexes.shapes.surfaces.get(id), self.indexes.usage.revision);
        let fault = self.indexes.update(id, before.as_deref(), self.owns(id)).err();
        if self.indexes.usage.revision != usage_revision {
            self.checks.of_usage.take();
        }
        let change = Change { id, before, place, fault };
        match &mut self.unchecked {
            Some(unchecked) => unchecked.push(change),
            None => self.checks.update_all(&[change], &self.indexes),
        }
        self.selection.summary.take();
    }
}
