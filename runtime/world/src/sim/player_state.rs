//! What the player has and has been told. It goes along from level to level.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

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
