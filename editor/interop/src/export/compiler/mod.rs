//! A level in its game's terms, as a compiler needs it. [`crate::map::write_for_compiler`] then makes the bytes.

mod brushes;
mod classes;
mod entities;
mod keys;
mod lights;
mod notes;
mod objects;
mod own;
mod source;
mod textures;
mod wad;
mod wad_key;
mod wires;

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use transom_assets::{Assets, WadFile};
use transom_codecs::palette::quake_palette;
use transom_core::{Id, Problem, Schemas};
use transom_level::{Kind, Level, Object, Settings};

use self::entities::{Converter, imported_keys};
use self::notes::Notes;
use self::objects::Objects;
use self::source::{Source, is_added};
use self::textures::Textures;
pub use self::wad::is_own_wad;
use crate::game::{self, Engine, LoadedDefinitions};
use crate::map::keys::Keys;
use crate::map::{self, Alignment, MapFormat, Rules};
use crate::{Environment, map_keys};

pub struct CompilerRequest<'a> {
    pub level: &'a Level,
    pub assets: &'a Assets,
    pub schemas: &'a Schemas,
    pub environment: &'a Environment,
    /// The level's own folder.
    pub project: &'a Path,
    /// Where a WAD of its textures would be written, which is beside the map.
    pub wad: &'a Path,
    /// Whether WADs are named by whole paths.
    pub is_absolute: bool,
    /// Whether it needs a sky around it.
    pub is_open: bool,
}

pub struct Compilable {
    /// What stands for one of the level's objects has its id.
    pub level: Level,
    /// Of the textures that the game does not have, if there are any.
    pub wad: Option<Vec<u8>>,
    /// What has no counterpart.
    pub notes: Vec<Problem>,
    /// The objects that the export has added, each with the one that it was made for.
    added: HashMap<Id, Option<Id>>,
}

impl Compilable {
    /// The object of the original level that one of its own comes from.
    pub fn original(&self, id: Id) -> Option<Id> {
        self.added.get(&id).copied().unwrap_or(Some(id))
    }
}

pub fn for_compiler(request: &CompilerRequest) -> Compilable {
    let CompilerRequest { level, assets, schemas, environment, .. } = *request;
    let definitions = &environment.definitions(&level.settings);
    let (source, mut notes) = (Source::new(level, schemas, definitions, assets), Notes::default());
    let (game, imported_from) = (environment.game(&level.settings), engine_of_origin(&source));
    let of_game = game.as_ref().filter(|game| game.knows_engine && !map::is_map(&level.settings));
    let engine = of_game.map_or(imported_from, |game| game.profile.engine);
    let format = MapFormat { engine, alignment: Some(Alignment::Valve220) };
    let rules = Rules::of(format, &level.settings, environment, schemas, assets);

    let baseline =
        baseline(request, &source, imported_from).map(|level| Source::new(&level, schemas, definitions, assets));
    // The editor's definitions leave out the classes that Transom has itself.
    let files = game.as_ref().map(|game| &game.profile.definitions).filter(|files| !files.is_empty());
    let defined =
        std::cell::LazyCell::new(|| files.map(|files| LoadedDefinitions::read(files, None, &Schemas::default())));
    let is_defined = &|class: &str| defined.as_ref().is_some_and(|defined| defined.classes.class(class).is_some());
    let converter = Converter { source: &source, baseline: baseline.as_ref(), engine, imported_from, is_defined };
    let mut nodes = converter.nodes(&mut notes);
    let relays = wires::connect(&source, engine, &mut nodes, &mut notes);

    let mut objects = Objects::new(&source, &rules, Textures::new(&source, &rules), &mut notes);
    objects.add_all(&nodes);
    objects.add_relays(relays);
    if request.is_open && engine != Engine::Other {
        objects.add_sky();
    }
    let Objects { objects, added, textures: Textures { entries, loose, .. }, .. } = objects;
    if !loose.is_empty() && engine != Engine::Other {
        let names = Vec::from_iter(loose.iter().map(|name| name.as_str())).join(", ");
        notes.add(format!("{} has no WADs, so its textures folder needs these: {names}", engine.label()), []);
    }
    if source.stored > 0 {
        notes.add(format!("What lies in a storage box is left out ({} in all)", source.stored), []);
    }

    let palette = (engine == Engine::Quake).then(|| game.as_ref().map_or_else(quake_palette, |game| game.palette()));
    let wad = (!entries.is_empty()).then(|| wad::write(&entries, palette.as_ref()));
    let mut world = source.world();
    if matches!(engine, Engine::Quake | Engine::Quake2) {
        lights::light_world(&mut world, &source, baseline.as_ref(), is_defined("sun"));
    }
    name_wads(&mut world, request, wad.is_some());
    let mut settings = Settings::clone(&level.settings);
    settings.properties.insert(map_keys::WORLD.into(), world.0.into_iter().collect());
    let level = Level { settings: settings.into(), objects: objects.into_iter().collect(), ..level.clone() };
    Compilable { level, wad, notes: notes.into_problems(&source), added }
}

/// That of the map which a level is, or was imported from. An import leaves only its player and its faces to tell by.
fn engine_of_origin(source: &Source) -> Engine {
    let settings = &source.settings.0;
    let is = |engine: Engine, key: &str, units: fn(game::PlayerSize) -> f64| {
        settings.contains_key(map_keys::WORLD)
            && settings.get(key).and_then(|own| own.as_f64()) == Some(units(engine.player()))
    };
    let mut faces = source.objects.values().filter_map(|object| object.brush()).flat_map(|brush| &brush.faces);
    match MapFormat::of(settings) {
        Some(format) => format.engine,
        None if is(Engine::Source, map_keys::START_HEIGHT, |player| player.origin_height) => Engine::Source,
        None if is(Engine::HalfLife, map_keys::START_HEIGHT, |player| player.origin_height) => Engine::HalfLife,
        None if is(Engine::Quake3, "player_radius", |player| {
            player.width / 2.0 / transom_codecs::map::UNITS_PER_METRE
        }) =>
        {
            Engine::Quake3
        }
        None if faces.any(|face| face.unknown.contains_key(map_keys::FLAGS)) => Engine::Quake2,
        None => Engine::Quake,
    }
}

/// What an import would give today, with every imported entity made from its old keys where it now stands.
fn baseline(request: &CompilerRequest, source: &Source, engine: Engine) -> Option<Level> {
    let world =
        request.level.settings.properties.get(map_keys::WORLD).filter(|_| !map::is_map(&request.level.settings));
    if world.is_none() && source.entities().all(|(_, entity)| !entity.properties.contains_key(map_keys::IMPORTED)) {
        return None;
    }
    let as_it_came = |(id, object): (&Id, &Arc<Object>)| {
        let Some((entity, keys)) = object.entity().and_then(|entity| Some((entity, imported_keys(entity)?))) else {
            return (*id, object.clone());
        };
        let position = source.brushes_of(*id).is_empty().then_some(entity.transform.position);
        (*id, Object { kind: Kind::Entity(keys.into_entity(position)), ..Object::clone(object) }.into())
    };
    let objects = source.objects.iter().filter(|(_, object)| !object.entity().is_some_and(is_added)).map(as_it_came);
    let mut settings = Settings::clone(&request.level.settings);
    settings.properties.retain(|name, _| [map_keys::WORLD, game::GAME].contains(&name.as_str()));
    MapFormat { engine, alignment: None }.store(&mut settings.properties);
    let level = Level { settings: settings.into(), objects: objects.collect(), ..Level::default() };
    Some(map::translated(&level, request.environment, request.assets).0)
}

fn name_wads(world: &mut Keys, request: &CompilerRequest, has_own: bool) {
    let settings = &request.level.settings;
    let named = request.environment.wads(request.project, settings).into_iter().filter_map(|(_, found)| found);
    let mut roots = Vec::<PathBuf>::new();
    for root in named.chain(settings.asset_roots.iter().map(PathBuf::from)) {
        roots.extend(Some(root).filter(|root| WadFile::is_named_by(root) && root.is_file() && !roots.contains(root)));
    }
    let (own, folder) = (has_own.then_some(request.wad), request.wad.parent().unwrap_or(request.wad));
    let key = wad_key::wad_key(world.text(game::WADS), &roots, own, folder, request.is_absolute);
    if key != world.text(game::WADS) {
        world.remove(game::WADS);
        world.set(game::WADS, key);
    }
}
