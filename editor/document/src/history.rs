//! The one undo mechanism: a transaction is a list of swaps, and applying it again takes it back.

use std::collections::BTreeSet;
use std::sync::Arc;

use transom_formats::Id;
use transom_formats::level::{Motion, Object, Settings};

use crate::file_swaps::AssetSwap;
use crate::selection::Picked;

/// A place, and what to put there. Applying it leaves in it what was there before.
pub(crate) enum Swap {
    Object(Id, Option<Arc<Object>>),
    Settings(Arc<Settings>),
    Asset(Box<AssetSwap>),
}

pub(crate) struct Transaction {
    /// Tells this one from every other of the same document.
    pub serial: u64,
    pub label: String,
    pub swaps: Vec<Swap>,
    /// Swapped too, but never a change by itself.
    pub selection: Picked,
    pub repeatable: Option<Repeatable>,
}

impl Swap {
    pub fn asset_mut(&mut self) -> Option<&mut AssetSwap> {
        if let Self::Asset(swap) = self { Some(swap) } else { None }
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
pub(crate) struct History {
    pub done: Vec<Transaction>,
    pub undone: Vec<Transaction>,
    /// The state that is on disk, if undo and redo can reach one.
    pub saved: Option<u64>,
    pub last_serial: u64,
}

impl History {
    /// Names the present state: 0 before any transaction.
    pub fn state(&self) -> u64 {
        self.done.last().map_or(0, |transaction| transaction.serial)
    }

    pub fn swaps_mut(&mut self) -> impl Iterator<Item = &mut Swap> {
        self.done.iter_mut().chain(&mut self.undone).flat_map(|transaction| &mut transaction.swaps)
    }

    pub fn settings_mut(&mut self) -> impl Iterator<Item = &mut Arc<Settings>> {
        self.swaps_mut().filter_map(|swap| if let Swap::Settings(settings) = swap { Some(settings) } else { None })
    }
}
