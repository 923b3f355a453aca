//! All that scripts remember from one callback to the next.

use std::collections::BTreeMap;
use std::fmt;

use serde::{Deserialize, Serialize};

use crate::data::{Data, Key};

pub const MAX_STATE_BYTES: usize = 256 << 10;
/// Of a timer's value, or one of the game's.
pub const MAX_VALUE_BYTES: usize = 64 << 10;
const MAX_GAME_BYTES: usize = 4 << 20;
const MAX_TIMERS: usize = 64;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Timer {
    /// A tick.
    pub due: u64,
    pub callback: String,
    pub value: Data,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct EntityState {
    /// `self.state`, as the last callback that ended well has left it.
    pub table: Data,
    /// The earliest first, and else in the order in which they were set.
    pub timers: Vec<Timer>,
    /// Of the generator behind `math.random`.
    pub seed: u64,
    /// It has turned its `tick` off.
    pub is_resting: bool,
}

impl EntityState {
    pub fn add_timer(&mut self, timer: Timer) -> Result<(), String> {
        if self.timers.len() == MAX_TIMERS {
            return Err(format!("an entity may have {MAX_TIMERS} timers at once"));
        }
        self.timers.insert(self.timers.partition_point(|other| other.due <= timer.due), timer);
        Ok(())
    }

    pub fn take_due_timer(&mut self, tick: u64) -> Option<Timer> {
        self.timers.first().is_some_and(|first| first.due <= tick).then(|| self.timers.remove(0))
    }

    /// After a reload: adds the fields that the class's `state` has gained, and leaves all others as they are.
    pub fn add_new_fields(&mut self, old_defaults: &Data, defaults: &Data) {
        let Data::Table(own) = &mut self.table else { return };
        for (key, value) in defaults.entries() {
            let find = |entries: &[(Key, Data)]| entries.binary_search_by(|(other, _)| other.cmp(key));
            if let (Err(_), Err(place)) = (find(old_defaults.entries()), find(own)) {
                own.insert(place, (key.clone(), value.clone()));
            }
        }
    }

    pub fn bytes(&self) -> usize {
        self.table.bytes() + self.timers.iter().map(|timer| timer.value.bytes()).sum::<usize>()
    }
}

impl fmt::Display for EntityState {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.table.fmt(f)?;
        for Timer { due, callback, value } in &self.timers {
            let value = if *value == Data::Nil { String::new() } else { value.to_string() };
            write!(f, ", {callback}({value}) at tick {due}")?;
        }
        Ok(())
    }
}

/// What `game.set` keeps, from level to level.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct GameValues {
    values: BTreeMap<String, Data>,
    bytes: usize,
}

impl GameValues {
    pub fn get(&self, name: &str) -> Data {
        self.values.get(name).cloned().unwrap_or_default()
    }

    pub fn set(&mut self, name: String, value: Data) -> Result<(), String> {
        let size = |value: &Data| if *value == Data::Nil { 0 } else { name.len() + value.bytes() };
        let bytes = self.bytes.saturating_sub(self.values.get(&name).map_or(0, size)).saturating_add(size(&value));
        if bytes > MAX_GAME_BYTES {
            return Err(format!("the game's values may take {} MiB in all", MAX_GAME_BYTES >> 20));
        }
        self.bytes = bytes;
        match value {
            Data::Nil => self.values.remove(&name),
            value => self.values.insert(name, value),
        };
        Ok(())
    }
}

/// Empty while there are none.
impl fmt::Display for GameValues {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.values.iter().try_for_each(|(name, value)| writeln!(f, "{name:?} = {value}"))
    }
}
