//! Wires between entities.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use transom_core::json::is_default;
use transom_core::{Id, Unknown};

pub const MAX_DELAY: f64 = 86_400.0;

/// When its entity fires `output`, it sends `input` to `to`.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Wire {
    pub output: String,
    pub to: Target,
    pub input: String,
    /// Empty passes on the output's own value.
    #[serde(default, skip_serializing_if = "is_default")]
    pub value: String,
    /// In seconds.
    #[serde(default, skip_serializing_if = "is_default")]
    pub delay: f64,
    /// How often it may fire; 0 for no limit.
    #[serde(default, skip_serializing_if = "is_default")]
    pub limit: u32,
    #[serde(flatten)]
    pub unknown: Unknown,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Target {
    Id(Id),
    /// Every entity of this name, in any letter case. A `*` stands for any text.
    Name(String),
    #[serde(rename = "self")]
    Itself,
    /// Whoever set off the chain of events, such as the prop that entered a trigger.
    Activator,
    Player,
}

impl Wire {
    pub fn new(output: &str, to: Target, input: &str) -> Self {
        let (value, unknown) = Default::default();
        Self { output: output.into(), to, input: input.into(), value, delay: 0.0, limit: 0, unknown }
    }

    pub(crate) fn check(&self) -> Result<(), &'static str> {
        if (0.0..=MAX_DELAY).contains(&self.delay) { Ok(()) } else { Err("a wire's delay must be from 0 to a day") }
    }
}
