//! Making transactions, and taking them back.

use std::collections::HashMap;

use transom_formats::Id;

use super::{Document, Refusal};
use crate::file_swaps::AssetSwap;
use crate::history::{History, Swap, Transaction};
use crate::progress::Progress;

/// A transaction that is still being made.
pub(super) struct Open {
    transaction: Transaction,
    /// Where each object's swap is, so that a drag keeps one for each however long it lasts.
    places: HashMap<Id, usize>,
}

impl Document {
    /// One whole transaction, rolled back if it is refused.
    pub fn edit<T>(&mut self, label: &str, edit: impl FnOnce(&mut Self) -> Result<T, Refusal>) -> Result<T, Refusal> {
        self.begin(label);
        let result = edit(self);
        if result.is_ok() {
            self.commit()
        } else {
            self.cancel()
        }
        result
    }

    /// Opens a transaction that lasts as long as a gesture, after committing any that is open.
    pub fn begin(&mut self, label: &str) {
        self.commit();
        self.open_transaction().transaction.label = label.into();
    }

    fn open_transaction(&mut self) -> &mut Open {
        self.open.get_or_insert_with(|| {
            self.history.last_serial += 1;
            let (serial, selection) = (self.history.last_serial, self.selection.picked.clone());
            Open {
                transaction: Transaction {
                    serial,
                    label: "Edit".into(),
                    swaps: Vec::new(),
                    selection,
                    repeatable: None,
                },
                places: HashMap::new(),
            }
        })
    }

    pub(crate) fn transaction_mut(&mut self) -> &mut Transaction {
        &mut self.open_transaction().transaction
    }

    /// The label of the open transaction.
    pub fn editing(&self) -> Option<&str> {
        self.open.as_ref().map(|open| open.transaction.label.as_str())
    }

    /// One that changed nothing leaves no trace.
    pub fn commit(&mut self) {
        if let Some(open) = self.open.take().filter(|open| self.has_effect(open)) {
            self.history.done.push(open.transaction);
            self.history.undone.clear();
        }
    }

    pub(super) fn has_effect(&self, open: &Open) -> bool {
        open.transaction.swaps.iter().any(|swap| match swap {
            Swap::Object(id, before) => before.as_ref() != self.level.get(*id),
            Swap::Settings(before) => *before != self.level.settings,
            Swap::Asset(swap) => swap.has_effect(),
        })
    }

    pub fn cancel(&mut self) {
        if let Some(mut open) = self.open.take() {
            // If a file will not go back, the transaction stands, and can be undone later.
            if self.reverse(&mut open.transaction, &Progress::default()).is_err() {
                self.open = Some(open);
                self.commit();
            }
        }
    }

    /// The labels of what undo and redo would do next.
    pub fn undo_redo_labels(&self) -> [Option<&str>; 2] {
        [&self.history.done, &self.history.undone].map(|stack| stack.last().map(|it| it.label.as_str()))
    }

    /// The label of every step, oldest first, and how many of them are done.
    pub fn steps(&self) -> (Vec<&str>, usize) {
        let History { done, undone, .. } = &self.history;
        (done.iter().chain(undone.iter().rev()).map(|it| it.label.as_str()).collect(), done.len())
    }

    /// Undoes or redoes until this many steps are done.
    pub fn go_to_step(&mut self, done: usize) -> Result<(), Refusal> {
        self.commit();
        while self.history.done.len() > done && self.undo()? {}
        while self.history.done.len() < done && self.redo()? {}
        Ok(())
    }

    /// False if there was nothing to undo. A step is undone without any file that was changed from outside since, and
    /// the error names that file.
    pub fn undo(&mut self) -> Result<bool, Refusal> {
        self.commit();
        self.travel(|history| (&mut history.done, &mut history.undone))
    }

    pub fn redo(&mut self) -> Result<bool, Refusal> {
        self.commit();
        self.travel(|history| (&mut history.undone, &mut history.done))
    }

    fn travel(
        &mut self,
        stacks: fn(&mut History) -> (&mut Vec<Transaction>, &mut Vec<Transaction>),
    ) -> Result<bool, Refusal> {
        let Some(mut transaction) = stacks(&mut self.history).0.pop() else { return Ok(false) };
        let result = self.reverse(&mut transaction, &self.progress.clone());
        let (from, to) = stacks(&mut self.history);
        if result.is_ok() { to } else { from }.push(transaction);
        let released = result?;
        match released.is_empty() {
            true => Ok(true),
            false => Err(Refusal(format!(
                "Changed outside Transom since that step, and so left alone: {}",
                released.join(", ")
            ))),
        }
    }

    /// Applies all of a transaction's swaps, last first, or none of them. It lets go of the files that something else
    /// has written since, and gives their names.
    fn reverse(&mut self, transaction: &mut Transaction, progress: &Progress) -> Result<Vec<String>, Refusal> {
        let (count, swaps, mut released) = (transaction.swaps.len(), &mut transaction.swaps, Vec::new());
        for (done, index) in (0..count).rev().enumerate() {
            if let Some(name) = swaps[index].asset_mut().and_then(|swap| swap.changed_outside()) {
                released.push(name);
                swaps.remove(index);
            } else if let Err(refusal) = progress.reach(done, count).and_then(|()| self.apply(&mut swaps[index])) {
                swaps[index + 1..].iter_mut().try_for_each(|swap| self.apply(swap))?;
                return Err(refusal);
            }
        }
        swaps.reverse();
        std::mem::swap(&mut transaction.selection, &mut self.selection.picked);
        self.prune_selection();
        Ok(released)
    }

    /// Every change to the level passes through here.
    fn apply(&mut self, swap: &mut Swap) -> Result<(), Refusal> {
        match swap {
            Swap::Object(id, object) => {
                match std::mem::replace(object, self.level.get(*id).cloned()) {
                    Some(object) => self.level.objects.insert_mut(*id, object),
                    None => drop(self.level.objects.remove_mut(id)),
                }
                self.derive(*id);
                self.changes.objects.insert(*id);
            }
            Swap::Settings(settings) => {
                std::mem::swap(settings, &mut self.level.settings);
                self.changes.settings = true;
                if settings.asset_roots != self.level.settings.asset_roots {
                    self.update_roots();
                }
            }
            Swap::Asset(swap) => {
                match &mut **swap {
                    AssetSwap::File(file) => {
                        file.apply()?;
                        if file.expected.is_none() {
                            self.remove_empty_folders(&file.path);
                        }
                    }
                    AssetSwap::Name(renaming) => renaming.apply(self)?,
                }
                self.asset_edits.note(swap);
                self.reload_assets();
            }
        }
        self.revision += 1;
        Ok(())
    }

    /// Makes a swap part of the open transaction.
    pub(crate) fn record(&mut self, mut swap: Swap) -> Result<(), Refusal> {
        self.open_transaction();
        self.apply(&mut swap)?;
        let Open { transaction: Transaction { swaps, .. }, places } = self.open_transaction();
        let is_first = match &swap {
            Swap::Object(id, _) => *places.entry(*id).or_insert(swaps.len()) == swaps.len(),
            Swap::Settings(_) => !swaps.iter().any(|earlier| matches!(earlier, Swap::Settings(_))),
            Swap::Asset(swap) => !swap.fold_into(swaps.iter_mut().filter_map(Swap::asset_mut)),
        };
        swaps.extend(is_first.then_some(swap));
        Ok(())
    }
}
