//! What a user has set up for one game, and its file.

use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};
use transom_assets::absolute;
use transom_core::{ReadError, Role, Unknown, json};

use super::{Engine, PlayerSize, compile};

const FORMAT: &str = "transom-game";
const VERSION: u32 = 1;
/// As a map's `// Format:` line has them.
pub const MAP_FORMATS: [&str; 7] =
    ["Valve", "Standard", "Quake2", "Quake2 (Valve)", "Quake3 (legacy)", "Quake3 (Valve)", "Hexen2"];

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Profile {
    /// As a map's `// Game:` line has it.
    pub name: String,
    pub engine: Engine,
    /// The one that holds `id1` or its like. Empty if it is not known.
    pub folder: PathBuf,
    /// The folder within that which has the game's own files, such as `id1`. Empty for that folder itself.
    pub base: String,
    /// Folders beside the base. A later one hides an earlier one.
    pub mods: Vec<String>,
    /// TrenchBroom's `GameConfig.cfg`, or empty.
    pub configuration: PathBuf,
    /// FGDs, which are read together.
    pub definitions: Vec<PathBuf>,
    /// Of new maps: one of [`MAP_FORMATS`].
    pub map_format: String,
    /// Patterns of textures' names, with what a face that has one is for. The first that fits counts.
    pub tool_textures: Vec<(String, Role)>,
    pub player: PlayerSize,
    /// Whether a level for this game shows its lengths in map units, and not in metres.
    pub map_units: bool,
    #[serde(skip_serializing_if = "json::is_default")]
    pub compile: compile::Settings,
    #[serde(flatten)]
    pub unknown: Unknown,
}

impl Default for Profile {
    fn default() -> Self {
        Self::new("", Engine::default())
    }
}

impl Profile {
    pub fn new(name: &str, engine: Engine) -> Self {
        let map_format = match engine {
            Engine::Quake2 => "Quake2",
            Engine::Quake3 => "Quake3 (legacy)",
            _ => "Valve",
        };
        Self {
            name: name.into(),
            engine,
            folder: PathBuf::new(),
            base: String::new(),
            mods: Vec::new(),
            configuration: PathBuf::new(),
            definitions: Vec::new(),
            map_format: map_format.into(),
            tool_textures: Vec::new(),
            player: engine.player(),
            map_units: true,
            compile: compile::Settings::default(),
            unknown: Unknown::default(),
        }
    }

    /// Its paths may count from `folder`, where its file is.
    pub fn read(bytes: &[u8], folder: &Path) -> Result<Self, ReadError> {
        let mut profile: Self = json::read_versioned(bytes, FORMAT, VERSION)?;
        profile.check().map_err(ReadError::new)?;
        if !json::read_versioned::<serde_json::Map<_, _>>(bytes, FORMAT, VERSION)?.contains_key("player") {
            profile.player = profile.engine.player();
        }
        profile.unknown.retain(|key, _| !["format", "format_version"].contains(&key.as_str()));
        for path in [&mut profile.folder, &mut profile.configuration].into_iter().chain(&mut profile.definitions) {
            if !path.as_os_str().is_empty() {
                *path = absolute(&folder.join(&path));
            }
        }
        Ok(profile)
    }

    /// Says what is wrong with it.
    pub fn check(&self) -> Result<(), &'static str> {
        let PlayerSize { width, height, speed, gravity, origin_height } = self.player;
        let paths = [&self.folder, &self.configuration]
            .into_iter()
            .chain(&self.definitions)
            .chain(self.compile.programs.values());
        if self.name.trim().is_empty() || self.name.contains(char::is_control) {
            Err("a game needs a name, on one line")
        } else if ![width, height, speed, gravity, origin_height + 1.0].iter().all(|own| (1.0..=1e4).contains(own)) {
            Err("the player's width, height, speed and gravity must be from 1 to 10000 units")
        } else if paths.map(|path| path.to_str()).any(|text| text.is_none()) {
            Err("a path is not Unicode")
        } else {
            Ok(())
        }
    }

    /// Of one that passes [`Self::check`].
    pub(super) fn write(&self) -> Vec<u8> {
        json::write_versioned(self, FORMAT, VERSION)
    }
}
