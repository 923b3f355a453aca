//! The one undo mechanism: a transaction is a list of swaps, and applying it again takes it back.

use std::collections::BTreeSet;
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};
use std::path::PathBuf;
use std::sync::Arc;

use transom_formats::level::{Motion, Object, Settings};
use transom_formats::{AssetPath, Id};

use crate::selection::Picked;

/// A place, and what to put there. Applying it leaves in it what was there before.
pub(crate) enum Swap {
    Object(Id, Option<Arc<Object>>),
    Settings(Arc<Settings>),
    /// The contents of an asset file, or None for there being no such file.
    File(PathBuf, Option<Vec<u8>>),
    /// The name of an asset file: it now has the first, and gets the second.
    FileName(AssetPath, AssetPath),
}

pub(crate) struct Transaction {
    /// Tells this one from every other of the same document.
    pub serial: u64,
    pub label: String,
    pub swaps: Vec<Swap>,
    /// Swapped too, but never a change by itself.
    pub selection: Picked,
    pub repeatable: Option<Repeatable>,
    /// For each swap, a hash of its file as the transaction left it.
    pub left: Vec<Option<u64>>,
}

impl Swap {
    fn hash_of_file(&self) -> Option<u64> {
        let Self::File(path, _) = self else { return None };
        let bytes = transom_formats::read_file(path).ok()?;
        Some(BuildHasherDefault::<DefaultHasher>::default().hash_one(bytes))
    }
}

impl Transaction {
    pub fn note_files(&mut self) {
        self.left = self.swaps.iter().map(Swap::hash_of_file).collect();
    }

    /// Lets go of the files that something else has written since, and gives their names.
    pub fn release_changed_files(&mut self) -> Vec<String> {
        let mut left = self.left.iter().copied();
        let is_changed = |swap: &mut Swap| {
            let then = left.next().flatten();
            swap.hash_of_file().is_some_and(|now| then != Some(now))
        };
        let name =
            |swap| if let Swap::File(path, _) = swap { Some(path.file_name()?.display().to_string()) } else { None };
        let names = self.swaps.extract_if(.., is_changed).filter_map(name).collect();
        self.note_files();
        names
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

    pub fn settings_mut(&mut self) -> impl Iterator<Item = &mut Arc<Settings>> {
        let swaps = self.done.iter_mut().chain(&mut self.undone).flat_map(|transaction| &mut transaction.swaps);
        swaps.filter_map(|swap| if let Swap::Settings(settings) = swap { Some(settings) } else { None })
    }
}
