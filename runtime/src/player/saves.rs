//! The slots that a game is saved in.

use std::path::PathBuf;
use std::time::SystemTime;

use crate::{Error, SavedGame};

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Slot {
    /// Written on quitting.
    Auto,
    Checkpoint,
    Quick,
    Numbered(u8),
}

impl Slot {
    pub fn numbered() -> impl Iterator<Item = Self> {
        (1..=5).map(Self::Numbered)
    }

    fn file_name(self) -> String {
        match self {
            Self::Auto => "auto.tsave".into(),
            Self::Checkpoint => "checkpoint.tsave".into(),
            Self::Quick => "quick.tsave".into(),
            Self::Numbered(number) => format!("slot-{number}.tsave"),
        }
    }
}

/// A slot that has a file.
pub(super) struct Entry {
    pub slot: Slot,
    /// The level, and the seconds played. None if the file cannot be read.
    pub summary: Option<(String, f64)>,
}

pub(super) struct Saves {
    /// None for a user with no home.
    folder: Option<PathBuf>,
    /// The newest first.
    entries: Vec<Entry>,
}

impl Saves {
    pub fn in_folder(folder: Option<PathBuf>) -> Self {
        let mut saves = Self { folder, entries: Vec::new() };
        let written = |slot| std::fs::metadata(saves.path(slot).ok()?).and_then(|file| file.modified()).ok();
        let slots = [Slot::Auto, Slot::Checkpoint, Slot::Quick].into_iter().chain(Slot::numbered());
        let mut found: Vec<(SystemTime, Slot)> = slots.filter_map(|slot| Some((written(slot)?, slot))).collect();
        found.sort_by_key(|(time, _)| std::cmp::Reverse(*time));
        let entry = |(_, slot)| Entry { slot, summary: saves.read(slot).ok().as_ref().map(summary) };
        saves.entries = found.into_iter().map(entry).collect();
        saves
    }

    pub fn entries(&self) -> &[Entry] {
        &self.entries
    }

    pub fn entry(&self, slot: Slot) -> Option<&Entry> {
        self.entries.iter().find(|entry| entry.slot == slot)
    }

    pub fn read(&self, slot: Slot) -> Result<SavedGame, Error> {
        SavedGame::open(self.path(slot)?)
    }

    pub fn write(&mut self, slot: Slot, saved: &SavedGame) -> Result<(), Error> {
        saved.write(self.path(slot)?)?;
        self.entries.retain(|entry| entry.slot != slot);
        self.entries.insert(0, Entry { slot, summary: Some(summary(saved)) });
        Ok(())
    }

    fn path(&self, slot: Slot) -> Result<PathBuf, Error> {
        let homeless = || Error::new("this user has no home folder, so set TRANSOM_HOME to a folder for saved games");
        Ok(self.folder.as_ref().ok_or_else(homeless)?.join(slot.file_name()))
    }
}

fn summary(saved: &SavedGame) -> (String, f64) {
    (saved.level().to_owned(), saved.time())
}
