//! Opens transactions, and applies their swaps forward and back.

use super::{Document, Transaction, map_edits};
use crate::error::EditError;
use crate::model::file_swaps::AssetSwap;
use crate::model::history::{History, Swap, UndoStep};
use crate::references::renaming::{Project, apply_renaming};

impl Document {
    /// One whole transaction, rolled back if it fails. The edit names its undo step.
    pub fn transact<T>(&mut self, edit: impl FnOnce(&mut Transaction) -> Result<T, EditError>) -> Result<T, EditError> {
        self.commit();
        self.history.open_step(&self.selection.picked);
        let result = edit(&mut self.transaction());
        if result.is_ok() {
            self.commit();
        } else {
            self.cancel();
        }
        result
    }

    /// As [`Self::transact`], under a name of the caller's.
    pub fn edit<T>(
        &mut self,
        label: &str,
        edit: impl FnOnce(&mut Transaction) -> Result<T, EditError>,
    ) -> Result<T, EditError> {
        self.transact(|tx| {
            tx.name_step(label);
            edit(tx)
        })
    }

    /// Opens a transaction that lasts as long as a gesture, after committing any that is open.
    pub fn begin(&mut self, label: &str) {
        self.commit();
        self.transaction().name_step(label);
    }

    /// The open transaction, which lasts until [`Self::commit`] or [`Self::cancel`]. Its first change opens one if need be.
    pub fn transaction(&mut self) -> Transaction<'_> {
        Transaction { document: self }
    }

    pub fn commit(&mut self) {
        if self.history.open.is_some() && self.is_map() {
            // The edit itself stands, even if a copy of it cannot be made.
            map_edits::finish_step(&mut self.transaction()).ok();
        }
        self.history.commit(&self.level);
    }

    pub fn cancel(&mut self) {
        // If a file will not go back, the transaction stands, and can be undone later.
        if let Some(mut step) = self.history.open.take()
            && self.reverse(&mut step).is_err()
        {
            self.history.open = Some(step);
            self.commit();
        }
    }

    /// Undoes or redoes until this many steps are done.
    pub fn go_to_step(&mut self, done: usize) -> Result<(), EditError> {
        self.commit();
        while self.history.done.len() > done && self.undo()? {}
        while self.history.done.len() < done && self.redo()? {}
        Ok(())
    }

    /// False if there was nothing to undo. A step is undone without any file that was changed from outside since, and
    /// the error names that file.
    pub fn undo(&mut self) -> Result<bool, EditError> {
        self.travel(|history| [&mut history.done, &mut history.undone])
    }

    pub fn redo(&mut self) -> Result<bool, EditError> {
        self.travel(|history| [&mut history.undone, &mut history.done])
    }

    /// Reverses the top step of the first stack, and moves it to the second.
    fn travel(&mut self, stacks: fn(&mut History) -> [&mut Vec<UndoStep>; 2]) -> Result<bool, EditError> {
        self.commit();
        let Some(mut step) = stacks(&mut self.history)[0].pop() else { return Ok(false) };
        let objects = step
            .swaps
            .iter()
            .filter_map(|swap| if let Swap::Object(_, object) = swap { object.as_ref() } else { None });
        let _solids = self.shapes().solve_ahead(objects);
        let result = self.checking_once(step.swaps.len(), |document| document.reverse(&mut step));
        let [from, to] = stacks(&mut self.history);
        if result.is_ok() { to } else { from }.push(step);
        let skipped = result?;
        if skipped.is_empty() { Ok(true) } else { Err(EditError::ChangedOutside(skipped)) }
    }

    /// Applies all of a step's swaps, last first, or none of them. It drops those of files that something else has
    /// written since, and gives their names.
    fn reverse(&mut self, step: &mut UndoStep) -> Result<Vec<String>, EditError> {
        let (swaps, mut skipped) = (&mut step.swaps, Vec::new());
        for index in (0..swaps.len()).rev() {
            if let Some(name) = swaps[index].asset_mut().and_then(|swap| swap.changed_outside()) {
                skipped.push(name);
                swaps.remove(index);
            } else if let Err(error) = self.apply(&mut swaps[index]) {
                swaps[index + 1..].iter_mut().try_for_each(|swap| self.apply(swap))?;
                return Err(error);
            }
        }
        swaps.reverse();
        std::mem::swap(&mut step.selection, &mut self.selection.picked);
        self.prune_selection();
        Ok(skipped)
    }

    /// Every change to the level passes through here.
    pub(super) fn apply(&mut self, swap: &mut Swap) -> Result<(), EditError> {
        match swap {
            Swap::Object(id, object) => {
                match std::mem::replace(object, self.level.get(*id).cloned()) {
                    Some(object) => self.level.objects.insert_mut(*id, object),
                    None => drop(self.level.objects.remove_mut(id)),
                }
                self.derive(*id);
                self.playable.note_object(*id);
                self.changes.objects.insert(*id);
            }
            Swap::Settings(settings) => {
                std::mem::swap(settings, &mut self.level.settings);
                self.changes.settings = true;
                self.checks.of_usage.take();
                if !transom_interop::Environment::is_same_for(settings, &self.level.settings) {
                    self.update_roots();
                }
            }
            Swap::Asset(swap) => {
                match &mut **swap {
                    AssetSwap::File(file) => {
                        file.apply()?;
                        if file.expected.is_none() {
                            self.file.remove_empty_folders(&file.path);
                        }
                    }
                    AssetSwap::Name(renaming) => {
                        self.reload_assets();
                        let (file, roots, environment) =
                            (&self.file, &self.level.settings.asset_roots, &self.environment);
                        let project = Project { file, roots, environment, scope: self.indexes.scope() };
                        self.file.stamp = apply_renaming(renaming, project, &mut self.drafts)?;
                    }
                }
                self.asset_edits.note(swap);
                self.reload_assets();
            }
        }
        self.revision += 1;
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use transom_core::Id;

    use super::*;
    use crate::testing::{cube, document};

    #[test]
    fn a_failed_edit_leaves_no_trace() {
        let mut document = document([cube(0.0)]);
        document.select([Id(1)]);
        let before = document.level().clone();
        let result = document.edit("Add", |tx| tx.add([cube(4.0)]).and(Err::<(), _>(EditError::NoFloor)));
        assert_eq!(result, Err(EditError::NoFloor));
        assert!(*document.level() == before && !document.is_unsaved());
        assert_eq!(*document.selection(), [Id(1)].into());
    }

    #[test]
    fn a_drag_is_one_step_with_one_swap() {
        let mut document = document([cube(0.0)]);
        document.begin("Move");
        for x in [1.0, 2.0, 3.0] {
            document.transaction().put([(Id(1), cube(x))]).unwrap();
        }
        document.commit();
        assert_eq!(document.history.done[0].swaps.len(), 1);
        assert_eq!((document.undo(), document.object(Id(1))), (Ok(true), Some(&cube(0.0))));
        assert_eq!((document.redo(), document.object(Id(1))), (Ok(true), Some(&cube(3.0))));
    }
}
