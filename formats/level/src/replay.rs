//! The player's input, tick by tick.

use glam::Vec2;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use transom_core::ReadError;
use transom_core::json::{self, is_default};

pub const ENDING: &str = ".replay.json";
const FORMAT: &str = "transom-replay";
const FORMAT_VERSION: u32 = 1;

/// What the player does during one tick.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Input {
    /// To the right and forward, each from -1 to 1.
    #[serde(skip_serializing_if = "is_default")]
    #[schemars(with = "[f32; 2]")]
    pub walk: Vec2,
    /// Degrees to the right and up.
    #[serde(skip_serializing_if = "is_default")]
    #[schemars(with = "[f32; 2]")]
    pub turn: Vec2,
    #[serde(skip_serializing_if = "is_default")]
    pub jump: bool,
    #[serde(skip_serializing_if = "is_default")]
    pub crouch: bool,
    /// Presses a button, or picks up or drops a prop.
    #[serde(rename = "use", skip_serializing_if = "is_default")]
    pub interact: bool,
    /// Changes between the portal gun and the cutter.
    #[serde(skip_serializing_if = "is_default")]
    pub swap: bool,
    /// 1 or 2 shoots that portal. With the cutter, 1 cuts and 2 turns its blade.
    #[serde(skip_serializing_if = "is_default")]
    pub shoot: u8,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Replay {
    pub inputs: Vec<HeldInput>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct HeldInput {
    pub ticks: u32,
    #[serde(flatten)]
    pub input: Input,
}

impl Replay {
    pub fn read(bytes: &[u8]) -> Result<Self, ReadError> {
        json::read_versioned(bytes, FORMAT, FORMAT_VERSION)
    }

    pub fn misspellings(bytes: &[u8]) -> Vec<ReadError> {
        transom_core::spelling::in_file::<Self>(bytes)
    }

    pub fn write(&self) -> Vec<u8> {
        json::write_versioned(self, FORMAT, FORMAT_VERSION)
    }

    pub fn push(&mut self, input: Input) {
        match self.inputs.last_mut().filter(|last| last.input == input && last.ticks < u32::MAX) {
            Some(last) => last.ticks += 1,
            None => self.inputs.push(HeldInput { ticks: 1, input }),
        }
    }

    pub fn tick_count(&self) -> u64 {
        self.inputs.iter().map(|held| u64::from(held.ticks)).sum()
    }

    pub fn ticks(&self) -> impl Iterator<Item = Input> {
        self.inputs.iter().flat_map(|held| std::iter::repeat_n(held.input, held.ticks as usize))
    }
}
