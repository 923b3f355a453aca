//! The steps that turn a map into what its game loads, as a profile holds them. Nothing here runs anything.

mod plan;
mod presets;
mod trenchbroom;

use std::collections::BTreeMap;
use std::path::PathBuf;

use serde::{Deserialize, Serialize};
use transom_core::json::is_default;

pub use self::plan::{Action, Command, PlanError, Variables, plain_name};
pub use self::trenchbroom::import_trenchbroom;
use super::Engine;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Settings {
    /// Each is a variable that the steps can use.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub programs: BTreeMap<String, PathBuf>,
    /// With none, the engine's usual ones.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub presets: Vec<Preset>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Preset {
    pub name: String,
    pub steps: Vec<Step>,
}

/// Its texts may hold `${VARIABLES}`. A path counts from the folder that the map is compiled in.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "step", rename_all = "snake_case")]
pub enum Step {
    Export {
        to: String,
    },
    Tool {
        program: String,
        #[serde(default)]
        arguments: String,
        /// The run goes on, whatever its status.
        #[serde(default, skip_serializing_if = "is_default")]
        may_fail: bool,
    },
    /// Into a folder. The name may hold `*` and `?`.
    Copy {
        from: String,
        to: String,
    },
    /// Starts the game in its own folder, and does not wait for it.
    Launch {
        program: String,
        #[serde(default)]
        arguments: String,
    },
}

impl Settings {
    /// Never empty.
    pub fn presets_for(&self, engine: Engine) -> Vec<Preset> {
        if self.presets.is_empty() { presets::usual(engine) } else { self.presets.clone() }
    }
}

/// The variables that stand for a step's program, in the order of their first use.
pub fn program_names(presets: &[Preset]) -> Vec<String> {
    let mut names = Vec::new();
    for step in presets.iter().flat_map(|preset| &preset.steps) {
        let (Step::Tool { program, .. } | Step::Launch { program, .. }) = step else { continue };
        let name = program.strip_prefix("${").and_then(|rest| rest.strip_suffix('}'));
        let is_new = |name: &&str| !name.contains('}') && !names.iter().any(|known| known == name);
        names.extend(name.filter(is_new).map(str::to_owned));
    }
    names
}
