//! Where a level's assets and classes come from.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use transom_assets::{Assets, Source, WadFile, source_at};
use transom_core::class_script::ScriptReader;
use transom_core::{AssetPath, Schemas, Value};
use transom_level::Settings;

use crate::game::{self, Definitions, Game, Games, LoadedDefinitions};
use crate::map_keys;

/// What a level needs from the program around it.
#[derive(Clone, Default)]
pub struct Environment {
    pub schemas: Arc<Schemas>,
    /// Searched after the level's own roots and its game's, and never saved with it.
    pub sources: Vec<Arc<dyn Source>>,
    pub script_reader: Option<ScriptReader>,
    pub games: Games,
}

/// Of a key that repeats, the last.
fn world_key<'a>(settings: &'a Settings, key: &str) -> &'a str {
    let value = settings.properties.get(map_keys::WORLD).and_then(|world| world.get(key));
    value.and_then(|value| value.as_array().map_or(Some(value), |all| all.last())?.as_str()).unwrap_or_default()
}

impl Environment {
    /// The game that a level names, whether or not it has a profile.
    pub fn game_name(settings: &Settings) -> Option<&str> {
        settings.properties.get(game::GAME).and_then(Value::as_str).filter(|name| !name.is_empty())
    }

    /// Whether two levels look in the same places for their assets and classes.
    pub fn is_same_for(one: &Settings, other: &Settings) -> bool {
        let keys = |settings| [game::WADS, game::MODS, game::DEFINITIONS].map(|key| world_key(settings, key));
        one.asset_roots == other.asset_roots
            && Self::game_name(one) == Self::game_name(other)
            && keys(one) == keys(other)
    }

    pub fn game(&self, settings: &Settings) -> Option<Arc<Game>> {
        self.games.find(Self::game_name(settings))
    }

    /// The classes of the level's game. A map with no game gets those that maps usually have.
    pub fn definitions(&self, settings: &Settings) -> Arc<Definitions> {
        self.loaded_definitions(settings).classes.clone()
    }

    /// With what went wrong in reading them.
    pub fn loaded_definitions(&self, settings: &Settings) -> Arc<LoadedDefinitions> {
        let game = self.game(settings);
        if game.is_none() && !settings.properties.contains_key(map_keys::WORLD) {
            return LoadedDefinitions::none();
        }
        let chosen = world_key(settings, game::DEFINITIONS);
        self.games.definitions(game.as_deref(), chosen, &settings.asset_roots, &self.schemas)
    }

    pub fn assets_for(&self, project: &Path, settings: &Settings) -> Assets {
        Assets::new(self.sources_for(project, settings)).with_script_reader(self.script_reader)
    }

    /// Where a level in `project` looks for assets, in order: there, in the WADs that its world names, in its roots, and
    /// in its game's folders and archives.
    pub fn sources_for(&self, project: &Path, settings: &Settings) -> Vec<Arc<dyn Source>> {
        let (game, mods) = (self.game(settings), world_key(settings, game::MODS));
        let wads = self.wads(project, settings).into_iter().filter_map(|(_, found)| found);
        let own = settings.asset_roots.iter().map(PathBuf::from);
        let mut roots = vec![project.to_owned()];
        for root in wads.chain(own).chain(self.game_roots(settings)) {
            roots.extend(Some(root).filter(|root| !roots.contains(root)));
        }
        let palette = game.as_ref().filter(|_| roots.iter().any(|root| WadFile::is_named_by(root)));
        let palette = palette.map(|game| game.palette_with(mods));
        let sources = roots.iter().map(|root| source_at(root, palette.as_ref()));
        sources.chain(game.iter().flat_map(|game| game.other_sources())).chain(self.sources.clone()).collect()
    }

    /// The folders and archives of the level's game and its mods.
    pub fn game_roots(&self, settings: &Settings) -> Vec<PathBuf> {
        self.game(settings).map(|game| game.roots(world_key(settings, game::MODS))).unwrap_or_default()
    }

    /// Those that the world names, the last first, each with where it is.
    pub fn wads<'a>(&self, project: &Path, settings: &'a Settings) -> Vec<(&'a str, Option<PathBuf>)> {
        let game = self.game(settings);
        let find = |name: &str| {
            let named = AssetPath::new(name);
            let is_it = |root: &&String| AssetPath::new(root).file_name().eq_ignore_ascii_case(named.file_name());
            let among_roots = Vec::from_iter(settings.asset_roots.iter().filter(is_it).map(PathBuf::from));
            // What was found when the map was read stands, since the level may have been saved elsewhere since.
            match &among_roots[..] {
                [only] if only.is_file() => Some(only.clone()),
                _ => game::find_wad(name, project, game.as_deref()).or_else(|| among_roots.first().cloned()),
            }
        };
        game::wad_names(world_key(settings, game::WADS)).map(|name| (name, find(name))).collect()
    }
}
