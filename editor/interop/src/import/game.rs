//! What a map's game would have supplied: its textures, and the size of its player.

use std::path::{Path, PathBuf};

use transom_assets::{Folder, Source, absolute};
use transom_codecs::map::{MapDialect, MapFile, UNITS_PER_METRE};
use transom_core::{AssetPath, Properties, read_file};

use crate::map_keys;

/// The WADs that the world names, where it says or beside the map, and one of the map's own name; then the
/// folder that holds a `textures` or `materials` folder, if one is near.
pub(super) fn asset_roots(map: &MapFile, file: &Path) -> Vec<PathBuf> {
    let folder = file.parent().unwrap_or(file);
    let beside = |path: AssetPath| Some(folder.join(Folder(folder.to_owned()).find(&path)?.as_str()));
    let named = map.entities.iter().take(1).filter_map(|world| world.get("wad")).flat_map(|list| list.split(';'));
    let found = named.map(str::trim).filter(|name| name.to_lowercase().ends_with(".wad")).filter_map(|name| {
        let as_given = Some(absolute(&folder.join(name.replace('\\', "/")))).filter(|path| path.is_file());
        as_given.or_else(|| beside(AssetPath::new(name).file_name().into()))
    });
    let namesake = file.with_extension("wad").file_name().and_then(|name| beside(name.to_str()?.into()));
    let has_textures = |folder: &&Path| ["textures", "materials"].iter().any(|name| folder.join(name).is_dir());
    let mut roots = Vec::new();
    for root in found.chain(namesake).chain(folder.ancestors().take(2).find(has_textures).map(Path::to_owned)) {
        roots.extend(Some(root).filter(|root| !roots.contains(root)));
    }
    roots
}

/// In a map's units.
pub(super) struct Player {
    width: f64,
    height: f64,
    speed: f64,
    gravity: f64,
    /// How far above the feet a start's origin lies.
    pub origin_height: f64,
}

impl Player {
    /// Only its WADs tell a Half-Life map from a Quake one.
    pub fn of(dialect: MapDialect, roots: &[PathBuf]) -> Self {
        let quake = Self { width: 32.0, height: 56.0, speed: 320.0, gravity: 800.0, origin_height: 24.0 };
        let is_half_life = || roots.iter().any(|root| read_file(root).is_ok_and(|wad| wad.starts_with(b"WAD3")));
        match dialect {
            MapDialect::Source => Self { height: 72.0, speed: 190.0, gravity: 600.0, origin_height: 0.0, ..quake },
            MapDialect::Quake3 => Self { width: 30.0, ..quake },
            _ if is_half_life() => Self { height: 72.0, origin_height: 36.0, ..quake },
            _ => quake,
        }
    }

    pub fn settings(&self) -> Properties {
        let lengths = [
            ("player_height", self.height),
            ("player_radius", self.width / 2.0),
            ("step_height", 18.0),
            ("jump_height", 45.0),
            ("walk_speed", self.speed),
            ("gravity", self.gravity),
        ];
        let settings = lengths.map(|(name, units)| (name, units / UNITS_PER_METRE)).into_iter();
        settings
            .chain([(map_keys::START_HEIGHT, self.origin_height)])
            .map(|(name, value)| (name.into(), value.into()))
            .collect()
    }
}
