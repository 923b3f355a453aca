//! The only way to change a level.

use std::ops::Deref;
use std::path::PathBuf;
use std::sync::Arc;

use rayon::prelude::*;
use transom_core::{AssetPath, Id, Value};
use transom_level::{Brush, Level, Motion, Object, Settings, check_object_count};

use super::{Document, map_edits};
use crate::error::EditError;
use crate::model::file_swaps::{AssetSwap, FileSwap};
use crate::model::history::{Repeatable, Swap, UndoStep};

/// Changes that make one undo step. It reads as its [`Document`], whose indexes follow each change at once.
pub struct Transaction<'a> {
    pub(super) document: &'a mut Document,
}

impl Deref for Transaction<'_> {
    type Target = Document;

    fn deref(&self) -> &Document {
        self.document
    }
}

impl Transaction<'_> {
    fn step(&mut self) -> &mut UndoStep {
        self.document.history.open_step(&self.document.selection.picked)
    }

    /// The first name stands, so that an edit made of others keeps its own.
    pub fn name_step(&mut self, label: &str) {
        self.step().label.get_or_insert_with(|| label.into());
    }

    pub(crate) fn record(&mut self, mut swap: Swap) -> Result<(), EditError> {
        // Opened first, to keep the selection as it was before.
        self.step();
        self.document.apply(&mut swap)?;
        self.document.history.record(swap);
        Ok(())
    }

    /// Replaces or adds all of the objects, or none if one is invalid. In a map they become what it can hold.
    pub fn put(&mut self, objects: impl IntoIterator<Item = (Id, Object)>) -> Result<(), EditError> {
        let is_changed = |level: &Level, (id, object): &(Id, Object)| level.get(*id).map(Arc::as_ref) != Some(object);
        let mut changed = Vec::from_iter(objects.into_iter().filter(|entry| is_changed(&self.level, entry)));
        if self.is_map() {
            changed = map_edits::conformed(self.document, changed)?;
            changed.retain(|entry| is_changed(&self.level, entry));
        }
        let replaced: usize = changed.iter().map(|(id, _)| self.tree().count_of(*id)).sum();
        check_object_count(self.tree().count() - replaced, changed.iter().map(|(_, object)| object), self.assets())
            .map_err(EditError::TooManyObjects)?;
        let indexes = self.indexes();
        let solids_of = |(id, object): &(Id, Object)| {
            object.check().map_err(EditError::Invalid)?;
            let is_reshaped = |brush: &&Brush| indexes.brush(*id).is_none_or(|old| !old.planes().eq(brush.planes()));
            let parts = object.parts(*id).map_err(EditError::Invalid)?;
            let brushes =
                object.brush().filter(is_reshaped).into_iter().chain(parts.iter().filter_map(|(_, part)| part.brush()));
            brushes.map(|brush| indexes.shapes.solids.solve(brush.planes()).map_err(EditError::NotSolid)).collect()
        };
        // Held until the shape index has taken them from the cache.
        let solids: Vec<Result<Vec<_>, _>> = changed.par_iter().with_min_len(256).map(solids_of).collect();
        let _solids = solids.into_iter().collect::<Result<Vec<_>, _>>()?;
        self.document.checking_once(changed.len(), |document| {
            let mut tx = Transaction { document };
            changed.into_iter().try_for_each(|(id, object)| tx.record(Swap::Object(id, Some(Arc::new(object)))))
        })
    }

    /// Only that object: its children are the caller's to remove or move.
    pub(crate) fn remove(&mut self, id: Id) -> Result<(), EditError> {
        self.record(Swap::Object(id, None))?;
        self.document.selection.picked.objects.remove(&id);
        Ok(())
    }

    pub fn change_settings(&mut self, change: impl FnOnce(&mut Settings)) -> Result<(), EditError> {
        let mut settings = Settings::clone(&self.level.settings);
        change(&mut settings);
        self.record(Swap::Settings(map_edits::conformed_settings(self, settings)?.into()))
    }

    pub fn set_setting(&mut self, key: &str, value: impl Into<Value>) -> Result<(), EditError> {
        self.change_settings(|settings| drop(settings.properties.insert(key.into(), value.into())))
    }

    /// Gives the objects new ids, puts them where new objects go, and selects them.
    pub fn add(&mut self, objects: impl IntoIterator<Item = Object>) -> Result<Vec<Id>, EditError> {
        let objects: Vec<_> = objects.into_iter().map(|object| (self.new_id(), object.under(self.home()))).collect();
        let ids: Vec<Id> = objects.iter().map(|(id, _)| *id).collect();
        self.put(objects)?;
        self.select(ids.iter().copied());
        Ok(ids)
    }

    /// Changes those of the objects that are the level's own.
    pub fn change(
        &mut self,
        ids: impl IntoIterator<Item = Id>,
        mut change: impl FnMut(&mut Object),
    ) -> Result<(), EditError> {
        let mut objects =
            Vec::from_iter(ids.into_iter().filter_map(|id| Some((id, Object::clone(self.level.get(id)?)))));
        for (_, object) in &mut objects {
            change(object);
        }
        self.put(objects)
    }

    /// Where the file is, or for a built-in or a new one, in the project.
    pub(crate) fn rewrite_asset(&mut self, path: &AssetPath, contents: impl Into<Arc<[u8]>>) -> Result<(), EditError> {
        let file = self.assets().location(path).unwrap_or_else(|| self.file().project().join(path.as_str()));
        self.rewrite_file(file, contents)
    }

    pub fn rewrite_file(&mut self, file: PathBuf, contents: impl Into<Arc<[u8]>>) -> Result<(), EditError> {
        self.record(Swap::Asset(AssetSwap::File(FileSwap::new(file, contents)).into()))
    }

    /// Says what the open transaction does, in a form that can be done to something else.
    pub(crate) fn note_repeatable(&mut self, duplicates: bool, motion: Motion) {
        let earlier = self.history().done.last().and_then(|last| last.repeatable.as_ref());
        let mut run =
            earlier.filter(|run| !duplicates && run.subject == *self.selection()).cloned().unwrap_or_default();
        run.duplicates |= duplicates;
        run.motions.push(motion);
        run.subject = self.selection().clone();
        self.set_repeatable(run);
    }

    pub(crate) fn set_repeatable(&mut self, run: Repeatable) {
        self.step().repeatable = Some(run);
    }

    pub fn select(&mut self, ids: impl IntoIterator<Item = Id>) {
        self.document.select(ids);
    }

    pub(crate) fn deselect_unseen(&mut self) {
        super::hiding::deselect_unseen(self.document);
    }

    pub(crate) fn set_current_layer(&mut self, layer: Option<Id>) {
        self.document.selection.layer = layer;
    }

    pub(crate) fn new_id(&mut self) -> Id {
        self.document.new_id()
    }

    pub(crate) fn reload_assets(&mut self) {
        self.document.reload_assets();
    }

    pub(crate) fn edit_draft(&mut self, path: &AssetPath, shown: &str, text: String) {
        self.document.edit_draft(path, shown, text);
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::{cube, document};

    #[test]
    fn an_open_brush_is_refused_with_all_that_came_with_it() {
        let (mut document, mut open) = (document([]), cube(4.0));
        open.brush_mut().unwrap().faces.pop();
        let result = document.transaction().add([cube(0.0), open]);
        assert_eq!(result, Err(EditError::NotSolid(transom_geometry::SolidError::Open)));
        assert!(document.level().objects.is_empty());
    }

    #[test]
    fn a_solid_is_shared_and_undo_does_not_hold_it() {
        let mut document = document([cube(0.0)]);
        let shared = document.shapes().solids.solve(cube(0.0).brush().unwrap().planes()).unwrap();
        document.edit("Rename", |tx| tx.change([Id(1)], |object| object.name = "Wall".into())).unwrap();
        assert!(std::ptr::eq(&*shared, document.shapes().solid(Id(1)).unwrap()));
        document.edit("Move", |tx| tx.put([(Id(1), cube(4.0))])).unwrap();
        assert_eq!(Arc::strong_count(&shared), 1);
    }
}
