//! The one undo mechanism: a step is a list of swaps, and applying it again takes it back.

use std::collections::{BTreeSet, HashSet};
use std::sync::Arc;

use transom_core::Id;
use transom_level::{Level, Motion, Object, Settings};

use super::file_swaps::AssetSwap;
use super::selection::Picked;

/// A place, and what to put there. Applying it leaves in it what was there before.
pub(crate) enum Swap {
    Object(Id, Option<Arc<Object>>),
    Settings(Arc<Settings>),
    Asset(Box<AssetSwap>),
}

impl Swap {
    pub fn asset_mut(&mut self) -> Option<&mut AssetSwap> {
        if let Self::Asset(swap) = self { Some(swap) } else { None }
    }
}

/// What a transaction leaves in the history.
#[derive(Default)]
pub(crate) struct UndoStep {
    /// Tells this one from every other of the same document.
    serial: u64,
    pub label: Option<String>,
    pub swaps: Vec<Swap>,
    /// Swapped too, but never a change by itself.
    pub selection: Picked,
    pub repeatable: Option<Repeatable>,
}

impl UndoStep {
    fn label(&self) -> &str {
        self.label.as_deref().unwrap_or("Edit")
    }

    fn has_effect(&self, level: &Level) -> bool {
        self.swaps.iter().any(|swap| match swap {
            Swap::Object(id, before) => before.as_ref() != level.get(*id),
            Swap::Settings(before) => *before != level.settings,
            Swap::Asset(swap) => swap.has_effect(),
        })
    }
}

/// A run of duplicating and transforming that "Repeat last" can do again.
#[derive(Clone, Default)]
pub(crate) struct Repeatable {
    pub duplicates: bool,
    pub motions: Vec<Motion>,
    /// What was selected after it. A transform of the same objects carries the run on.
    pub subject: BTreeSet<Id>,
}

#[derive(Default)]
pub struct History {
    pub(crate) done: Vec<UndoStep>,
    pub(crate) undone: Vec<UndoStep>,
    /// That of the open transaction.
    pub(crate) open: Option<UndoStep>,
    /// The objects that it has a swap for. A drag keeps only the first of each, however long it lasts.
    swapped: HashSet<Id>,
    /// The state that is on disk, if undo and redo can reach one.
    saved: Option<u64>,
    last_serial: u64,
}

impl History {
    /// The label of the open transaction.
    pub fn editing(&self) -> Option<&str> {
        self.open.as_ref().map(UndoStep::label)
    }

    /// The labels of what undo and redo would do next.
    pub fn undo_redo_labels(&self) -> [Option<&str>; 2] {
        [&self.done, &self.undone].map(|stack| stack.last().map(UndoStep::label))
    }

    /// The label of every step, oldest first, and how many of them are done.
    pub fn steps(&self) -> (Vec<&str>, usize) {
        (self.done.iter().chain(self.undone.iter().rev()).map(UndoStep::label).collect(), self.done.len())
    }

    /// Opens one if none is open.
    pub(crate) fn open_step(&mut self, selection: &Picked) -> &mut UndoStep {
        self.open.get_or_insert_with(|| {
            self.last_serial += 1;
            self.swapped = HashSet::new();
            UndoStep { serial: self.last_serial, selection: selection.clone(), ..UndoStep::default() }
        })
    }

    /// Adds an applied swap to the open step, unless an earlier one already takes that place back.
    pub(crate) fn record(&mut self, swap: Swap) {
        let Some(UndoStep { swaps, .. }) = &mut self.open else { return };
        let is_first = match &swap {
            Swap::Object(id, _) => self.swapped.insert(*id),
            Swap::Settings(_) => !swaps.iter().any(|earlier| matches!(earlier, Swap::Settings(_))),
            Swap::Asset(swap) => !swap.fold_into(swaps.iter_mut().filter_map(Swap::asset_mut)),
        };
        if is_first {
            swaps.push(swap);
        }
    }

    /// A step that changed nothing leaves no trace.
    pub(crate) fn commit(&mut self, level: &Level) {
        if let Some(step) = self.open.take().filter(|step| step.has_effect(level)) {
            self.done.push(step);
            self.undone.clear();
        }
    }

    /// Names the present state: 0 before any step.
    fn state(&self) -> u64 {
        self.done.last().map_or(0, |step| step.serial)
    }

    pub(crate) fn set_saved(&mut self, is_saved: bool) {
        self.saved = is_saved.then(|| self.state());
    }

    pub(crate) fn is_unsaved(&self, level: &Level) -> bool {
        self.saved != Some(self.state()) || self.open.as_ref().is_some_and(|step| step.has_effect(level))
    }

    pub(crate) fn swaps_mut(&mut self) -> impl Iterator<Item = &mut Swap> {
        self.done.iter_mut().chain(&mut self.undone).flat_map(|step| &mut step.swaps)
    }
}
