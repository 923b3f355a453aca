//! What the player has and has been told. It goes along from level to level.

use std::collections::BTreeMap;
use std::hash::{Hash, Hasher};

use serde::{Deserialize, Serialize};

const MAX_ITEMS: usize = 64;
const MAX_ITEM_BYTES: usize = 64;
const MAX_OBJECTIVES: usize = 32;
const MAX_OBJECTIVE_BYTES: usize = 256;
const MAX_MESSAGES: usize = 4;
const MAX_MESSAGE_BYTES: usize = 1024;
const MAX_MESSAGE_SECONDS: f32 = 600.0;

#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct PlayerState {
    /// How many of each, by the name that the HUD shows.
    pub items: BTreeMap<String, u32>,
    /// In the order in which they were given.
    pub objectives: Vec<Objective>,
    /// Oldest first.
    pub messages: Vec<Message>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Objective {
    pub text: String,
    pub is_done: bool,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Message {
    pub text: String,
    /// The game's time at which it leaves the screen.
    pub until: f64,
}

fn check_length(what: &str, text: &str, limit: usize) -> Result<(), String> {
    if (1..=limit).contains(&text.len()) { Ok(()) } else { Err(format!("{what} must have 1 to {limit} bytes")) }
}

impl PlayerState {
    pub(crate) fn give(&mut self, item: &str, count: u32) -> Result<(), String> {
        check_length("an item's name", item, MAX_ITEM_BYTES)?;
        if self.items.len() >= MAX_ITEMS && !self.items.contains_key(item) {
            return Err(format!("the player may have {MAX_ITEMS} kinds of item"));
        }
        if count > 0 {
            let held = self.items.entry(item.into()).or_default();
            *held = held.saturating_add(count);
        }
        Ok(())
    }

    pub(crate) fn take(&mut self, item: &str, count: u32) -> bool {
        let Some(left) = self.items.get(item).unwrap_or(&0).checked_sub(count) else { return false };
        match left {
            0 => self.items.remove(item),
            left => self.items.insert(item.into(), left),
        };
        true
    }

    /// When the list is full, the oldest that is done makes room.
    pub(crate) fn set_objective(&mut self, text: &str, is_done: bool) -> Result<(), String> {
        check_length("an objective", text, MAX_OBJECTIVE_BYTES)?;
        if let Some(known) = self.objectives.iter_mut().find(|known| known.text == text) {
            known.is_done = is_done;
            return Ok(());
        }
        if self.objectives.len() >= MAX_OBJECTIVES {
            let done = self.objectives.iter().position(|known| known.is_done);
            self.objectives.remove(done.ok_or_else(|| format!("{MAX_OBJECTIVES} objectives are open already"))?);
        }
        self.objectives.push(Objective { text: text.into(), is_done });
        Ok(())
    }

    /// A text that shows already is not shown twice.
    pub(crate) fn show(&mut self, text: &str, now: f64, seconds: f32) -> Result<(), String> {
        check_length("a message", text, MAX_MESSAGE_BYTES)?;
        self.messages.retain(|message| message.text != text);
        if seconds > 0.0 {
            self.messages.push(Message { text: text.into(), until: now + f64::from(seconds.min(MAX_MESSAGE_SECONDS)) });
            self.messages.drain(..self.messages.len().saturating_sub(MAX_MESSAGES));
        }
        Ok(())
    }

    pub(crate) fn forget_ended(&mut self, now: f64) {
        self.messages.retain(|message| message.until > now);
    }

    /// Messages are left out, since nothing in a game depends on them.
    pub(crate) fn hash(&self, hasher: &mut impl Hasher) {
        self.items.iter().for_each(|item| item.hash(hasher));
        self.objectives.iter().for_each(|objective| (&objective.text, objective.is_done).hash(hasher));
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_list_keeps_to_its_limit() {
        let mut state = PlayerState::default();
        for number in 0..100 {
            let text = number.to_string();
            assert_eq!(state.give(&text, u32::MAX).and(state.give(&text, 1)).is_ok(), number < MAX_ITEMS);
            assert_eq!(state.set_objective(&text, number == 3).is_ok(), number <= MAX_OBJECTIVES);
            assert_eq!(state.show(&text, 1.0, f32::INFINITY), Ok(()));
        }
        assert!(state.items["0"] == u32::MAX && state.objectives.iter().all(|objective| !objective.is_done));
        assert_eq!(state.messages[0], Message { text: "96".into(), until: 601.0 });
        assert!(state.give("", 1).is_err() && state.show(&"x".repeat(1025), 0.0, 1.0).is_err());
    }

    #[test]
    fn an_item_is_taken_whole_or_not_at_all() {
        let mut state = PlayerState::default();
        assert!(state.give("Fuse", 2).is_ok() && !state.take("Fuse", 3) && state.take("Fuse", 1));
        assert!(state.take("Fuse", 1) && state.items.is_empty() && !state.take("Fuse", 1));
    }
}
