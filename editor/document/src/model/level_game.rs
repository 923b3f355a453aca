//! What a level has of the game that it is made for.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use transom_core::{AssetPath, FileError, texture};
use transom_interop::game::{Engine, Game, LoadedDefinitions};
use transom_interop::{Environment, map_keys};
use transom_level::Settings;

use super::units::Units;

#[derive(Clone, Default)]
pub struct LevelGame {
    /// As the level names it, whether or not it has a profile.
    pub name: Option<String>,
    pub game: Option<Arc<Game>>,
    pub definitions: Arc<LoadedDefinitions>,
    /// The level is in its game's terms.
    pub is_map: bool,
    /// Those that the world names, each with where it is.
    pub wads: Vec<(String, Option<PathBuf>)>,
    /// The game's folders and archives.
    roots: Vec<PathBuf>,
    /// Of the user's profiles that cannot be read, one of which may be the level's.
    pub profile_errors: Vec<FileError>,
}

impl LevelGame {
    pub(crate) fn new(project: &Path, settings: &Settings, environment: &Environment) -> Self {
        Self {
            name: Environment::game_name(settings).map(Into::into),
            game: environment.game(settings),
            definitions: environment.loaded_definitions(settings),
            is_map: settings.properties.contains_key(map_keys::WORLD),
            wads: environment.wads(project, settings).into_iter().map(|(name, found)| (name.into(), found)).collect(),
            roots: environment.game_roots(settings),
            profile_errors: environment.games.errors(),
        }
    }

    /// Whether the two give a level the same places to look for assets in.
    pub(crate) fn has_sources_of(&self, other: &Self) -> bool {
        self.game.as_ref().map(Arc::as_ptr) == other.game.as_ref().map(Arc::as_ptr)
            && (&self.wads, &self.roots) == (&other.wads, &other.roots)
    }

    pub fn units(&self) -> Units {
        let has_map_units = self.game.as_ref().map_or(self.is_map, |game| game.profile.map_units);
        if has_map_units { Units::Map } else { Units::Metres }
    }

    /// What a face stores for a material. In a map that is the game's name for it, and not its file's.
    pub fn stored_material(&self, material: &AssetPath) -> AssetPath {
        if !self.is_map || !texture::EXTENSIONS.contains(&material.extension().as_str()) {
            return material.clone();
        }
        let has_bare_names = match &self.game {
            Some(game) if game.knows_engine => matches!(game.profile.engine, Engine::Quake | Engine::HalfLife),
            _ => !self.wads.is_empty(),
        };
        match material.as_str().split_once('/').map(|(top, rest)| (top.to_lowercase(), AssetPath::new(rest))) {
            Some((top, _)) if top == "wad" => material.stem().into(),
            // Loose copies of Quake's textures spell out what a file's name cannot hold.
            Some((top, _)) if top == "textures" && has_bare_names => {
                material.stem().trim_end_matches("_fbr").replace("star_", "*").replace("plus_", "+").into()
            }
            Some((top, rest)) if top == "textures" || top == "materials" => rest.sibling(rest.stem()),
            _ => material.clone(),
        }
    }
}
