//! What a map's game would have supplied: its textures, and its engine.

use std::path::{Path, PathBuf};

use transom_codecs::map::MapDialect;
use transom_core::{Properties, Value};

use crate::game::{self, Engine, Game};

/// What a map needs beside its game's own folders, which the environment adds: the WADs that the world names, the last
/// first, and one of the map's own name; then the nearest folders above it that hold art, with their archives.
///
/// A WAD that is not found is a problem of the open level, which goes once it is.
pub(crate) fn asset_roots(world: &Properties, file: &Path, game: Option<&Game>) -> Vec<PathBuf> {
    let folder = file.parent().unwrap_or(file);
    let key = |name: &str| world.get(name).and_then(Value::as_str).unwrap_or_default();
    let named = game::wad_names(key(game::WADS)).filter_map(|name| game::find_wad(name, folder, game));
    let namesake =
        game::find_within(folder, &file.with_extension("wad").file_name().unwrap_or_default().to_string_lossy());
    // The level will not find by its name a game that only this run knows.
    let of_game = game.filter(|game| game.is_forced).map(|game| game.roots_near(folder, key(game::MODS)));
    let near =
        if game.is_some_and(|game| game.profile.folder.is_dir()) { Vec::new() } else { game::roots_above(folder) };
    let for_definitions = key(game::DEFINITIONS).starts_with("external:").then(|| folder.to_owned());
    let mut roots = Vec::new();
    for root in named.chain(namesake).chain(of_game.into_iter().flatten()).chain(near).chain(for_definitions) {
        roots.extend(Some(root).filter(|root| !roots.contains(root)));
    }
    roots
}

/// With no profile, only its WADs tell a Half-Life map from a Quake one.
pub(crate) fn engine_of(dialect: MapDialect, roots: &[PathBuf], game: Option<&Game>) -> Engine {
    match dialect {
        MapDialect::Source => Engine::Source,
        _ if let Some(game) = game.filter(|game| game.knows_engine) => game.profile.engine,
        MapDialect::Quake3 => Engine::Quake3,
        MapDialect::Quake2 => Engine::Quake2,
        _ if roots.iter().any(|root| game::is_half_life_wad(root)) => Engine::HalfLife,
        _ => Engine::Quake,
    }
}
