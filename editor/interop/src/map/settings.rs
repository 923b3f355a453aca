//! A map's level settings. Its world's keys are among them, and those that only Transom has are keys of the world too.

use std::path::{Path, PathBuf};

use transom_assets::{WadFile, absolute, root_text};
use transom_codecs::map::{Alignment, MapEntity, UNITS_PER_METRE};
use transom_core::{ClassSchema, Properties, Value};
use transom_level::{Names, Settings};
use transom_scene::visibility;

use super::conform::{Unsupported, check_keys};
use super::keys::Keys;
use super::{MapFormat, own_classes};
use crate::game::{self, GAME, PlayerSize, WADS};
use crate::{Environment, map_keys};

/// Games pass over keys that begin with an underscore.
const OWN_PREFIX: &str = "_transom_";
/// Folders and archives of assets, from the map's own folder.
const ROOTS: &str = "_transom_roots";

pub(crate) fn of_world(world: &MapEntity, schema: &ClassSchema) -> Properties {
    let (mut keys, mut settings) = (map_keys::properties(world, &["classname", "mapversion"]), Properties::new());
    for name in schema.properties.iter().map(|property| &property.name) {
        settings.extend(keys.remove(&format!("{OWN_PREFIX}{name}")).map(|value| (name.clone(), value)));
    }
    own_classes::restore_types(&mut settings, schema, &Names::default());
    settings.insert(map_keys::WORLD.into(), keys.into_iter().collect());
    settings
}

pub(super) fn world_entity(settings: &Properties) -> MapEntity {
    let (Keys(mut keys), format) = (Keys::of_world(settings), MapFormat::of(settings));
    if format.is_none_or(|format| format.alignment == Some(Alignment::Valve220)) {
        keys.insert("mapversion".into(), "220".into());
    }
    let is_own = |name: &str| format.is_some() && ![map_keys::WORLD, MapFormat::SETTING, GAME].contains(&name);
    for (name, value) in settings.iter().filter(|(name, _)| is_own(name)) {
        // As JSON, where a list of lists would be run together.
        let is_nested = value.get(0).is_some_and(Value::is_array);
        keys.insert(format!("{OWN_PREFIX}{name}"), if is_nested { value.to_string().into() } else { value.clone() });
    }
    map_keys::of_properties("worldspawn", &keys)
}

/// What its game makes of a level, short of the light.
pub(super) fn of_game(player: PlayerSize) -> Properties {
    let lengths = [
        ("player_height", player.height),
        ("player_radius", player.width / 2.0),
        ("step_height", 18.0),
        ("jump_height", 45.0),
        ("walk_speed", player.speed),
        ("gravity", player.gravity),
    ];
    let lengths = lengths.map(|(name, units)| (name, Value::from(units / UNITS_PER_METRE)));
    let others =
        [(map_keys::START_HEIGHT, player.origin_height.into()), (visibility::ENCLOSURE, visibility::INDOOR.into())];
    lengths.into_iter().chain(others).map(|(name, value)| (name.into(), value)).collect()
}

/// Sets the asset roots that the world's keys and the game give.
pub(crate) fn find_roots(settings: &mut Settings, file: &Path, environment: &Environment) {
    let (world, game) = (Keys::of_world(&settings.properties), environment.game(settings));
    let roots = game::asset_roots(&world.0, file, game.as_deref());
    let added = listed(&world, ROOTS).map(|root| absolute(&file.with_file_name(root)));
    let added = Vec::from_iter(added.filter(|root| !roots.contains(root)));
    settings.asset_roots = added.iter().chain(&roots).map(|root| root_text(root)).collect();
}

fn listed<'a>(world: &'a Keys, key: &str) -> impl Iterator<Item = &'a str> {
    world.text(key).split(';').map(str::trim).filter(|name| !name.is_empty())
}

/// Holds changed settings to what the map at `file` can say. An asset root that is added or removed goes to the
/// world's keys, and the roots and the engine then follow from those and the game.
pub fn conform_settings(
    before: &Settings,
    mut settings: Settings,
    file: &Path,
    environment: &Environment,
) -> Result<Settings, Unsupported> {
    let Some(mut format) = MapFormat::of(&settings.properties).filter(|format| format.alignment.is_some()) else {
        return Ok(settings);
    };
    let (mut world, folder) = (Keys::of_world(&settings.properties), file.parent().unwrap_or(file));
    let only_in = |one: &Settings, other: &Settings| {
        Vec::from_iter(one.asset_roots.iter().filter(|root| !other.asset_roots.contains(root)).map(PathBuf::from))
    };
    let (added, removed) = (only_in(&settings, before), only_in(before, &settings));
    for key in [WADS, ROOTS] {
        let name_of = |path: &Path| path.file_name().map(|name| name.to_ascii_lowercase());
        let is_removed = |name: &str| {
            removed.iter().any(|root| name_of(root) == name_of(&absolute(&folder.join(name.replace('\\', "/")))))
        };
        let new = added.iter().filter(|root| WadFile::is_named_by(root) == (key == WADS));
        let new = new.map(|root| root_text(&pathdiff::diff_paths(root, folder).unwrap_or(root.clone())));
        let names = Vec::from_iter(listed(&world, key).filter(|name| !is_removed(name)).map(str::to_owned).chain(new));
        if !names.iter().eq(listed(&world, key)) {
            world.0.remove(key);
            world.0.extend((!names.is_empty()).then(|| (key.into(), names.join(";").into())));
        }
    }
    settings.properties.insert(map_keys::WORLD.into(), world.0.into_iter().collect());
    check_keys(&world_entity(&settings.properties).keys, &world_entity(&before.properties).keys)?;
    format.engine =
        environment.game(&settings).filter(|game| game.knows_engine).map_or(format.engine, |game| game.profile.engine);
    format.store(&mut settings.properties);
    find_roots(&mut settings, file, environment);
    Ok(settings)
}
