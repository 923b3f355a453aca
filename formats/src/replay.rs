//! The player's input, tick by tick.

use glam::Vec2;
use serde::{Deserialize, Serialize};

use crate::{ReadError, json};

/// What the player does during one tick.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Input {
    /// To the right and forward, each from -1 to 1.
    pub walk: Vec2,
    /// Degrees to the right and up.
    pub turn: Vec2,
    pub jump: bool,
    pub crouch: bool,
}

#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
pub struct Replay {
    pub inputs: Vec<HeldInput>,
}

#[derive(Clone, Debug, PartialEq, Deserialize)]
pub struct HeldInput {
    pub ticks: u32,
    #[serde(flatten)]
    pub input: Input,
}

impl Replay {
    pub fn read(bytes: &[u8]) -> Result<Self, ReadError> {
        json::read_versioned(bytes, "transom-replay", 1)
    }

    pub fn tick_count(&self) -> u64 {
        self.inputs.iter().map(|held| u64::from(held.ticks)).sum()
    }

    pub fn ticks(&self) -> impl Iterator<Item = Input> {
        self.inputs.iter().flat_map(|held| std::iter::repeat_n(held.input, held.ticks as usize))
    }
}
