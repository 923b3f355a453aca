//! What Transom plays of a map: its doors, lights and the like as Transom's classes, and its targets as wires.
//!
//! A converted entity keeps its id, and has all its keys under [`map_keys::IMPORTED`].

mod classes;
mod entities;
pub(crate) mod lights;
mod surface_lights;
pub(crate) mod wires;
mod world;

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::sync::Arc;

use transom_assets::Assets;
use transom_core::{Id, Problem, Schemas};
use transom_level::{Entity, Level, Object, Tree};

pub(crate) use self::entities::{Converted, adopted};
use self::lights::Lighting;
use self::wires::{Family, Wiring};
use super::keys::Keys;
use super::{Map, MapFormat, Rules, settings};
use crate::game::Engine;
use crate::{Environment, map_keys};

/// Kept in step with a map edit by edit. An edit to a brush of the world costs nothing more than passing it on.
#[derive(Default)]
pub struct Translation {
    level: Level,
    /// The entities, and the groups that have keys.
    converted: BTreeMap<Id, Converted>,
    lighting: Lighting,
    wiring: Wiring,
    /// The objects that the map does not have, by what they are derived from.
    added: HashMap<Origin, Vec<Id>>,
    /// Even a map with no entities gets a sun.
    has_begun: bool,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Origin {
    Entity(Id),
    SurfaceLights,
    World,
}

/// From nothing, with its [`Translation::problems`]. A level that is no map is given back as it is.
pub fn translated(level: &Level, environment: &Environment, assets: &Assets) -> (Level, Vec<Problem>) {
    let schemas = environment.schemas.with(assets.classes().iter());
    let Some(rules) = Rules::new(&level.settings, environment, &schemas, assets) else {
        return (level.clone(), Vec::new());
    };
    let (mut tree, mut translation, all) =
        (Tree::default(), Translation::default(), level.objects.keys().copied().collect());
    tree.follow(level, &all, assets);
    translation.update(Map { level, tree: &tree, rules: &rules }, &all);
    let problems = translation.problems(&rules);
    (translation.level, problems)
}

/// The names that an entity targets by a map's keys: those that it came with, or else its own.
pub fn targets_in_keys(object: &Object, schemas: &Schemas) -> Vec<String> {
    let is_of_map = |entity: &Entity| {
        entity.properties.contains_key(map_keys::IMPORTED)
            || schemas.class(&entity.class).is_none_or(|class| class.inputs.is_empty())
    };
    if object.entity().is_some_and(is_of_map) { wires::targets(&Keys::of(object)) } else { Vec::new() }
}

impl Translation {
    pub fn level(&self) -> &Level {
        &self.level
    }

    /// What Play cannot do as the game would.
    pub fn problems(&self, rules: &Rules) -> Vec<Problem> {
        let of_models = self.converted.iter().filter_map(|(id, converted)| Some((*id, converted.model.as_ref()?)));
        let of_models = BTreeMap::from_iter(of_models.rev().map(|(id, model)| (model, id))).into_iter();
        let of_models = of_models.flat_map(|(model, id)| {
            rules.assets.report(model).problems.clone().into_iter().map(move |problem| problem.on(id))
        });
        of_models.chain(self.lighting.omissions(&self.converted)).chain(self.wiring.problem()).collect()
    }

    /// Follows changes to some objects and to the settings. Gives the objects of its own level that differ now.
    pub fn update(&mut self, map: Map, changed: &BTreeSet<Id>) -> BTreeSet<Id> {
        let (mut touched, mut stale) = (BTreeSet::new(), BTreeSet::new());
        let mut moves_surface_lights = false;
        for &id in changed {
            let [old, now] = [&self.level, map.level].map(|level| level.get(id).cloned());
            let mut versions = old.iter().chain(&now);
            stale.extend(
                versions
                    .clone()
                    .filter_map(|object| object.parent)
                    .filter(|parent| self.converted.contains_key(parent)),
            );
            moves_surface_lights |=
                versions.any(|object| object.brush().is_some_and(|brush| self.lighting.shines_from(brush)));
            if self.converted.contains_key(&id) || now.as_ref().is_some_and(|object| entities::has_keys(object)) {
                stale.insert(id);
            } else {
                self.set(id, now, &mut touched);
            }
        }
        let world = Keys::of_world(&map.level.settings.properties);
        if !std::mem::replace(&mut self.has_begun, true) || !stale.is_empty() || world != self.lighting.world {
            moves_surface_lights |= self.update_entities(map, world, stale, &mut touched);
        }
        if moves_surface_lights {
            let copies = self.lighting.surface_lights(map, &self.converted);
            self.add(Origin::SurfaceLights, copies, &mut touched);
        }
        let mut all = transom_level::Settings::clone(&map.level.settings);
        all.properties.remove(MapFormat::SETTING);
        let derived = settings::of_game(map.rules.player()).into_iter().chain(self.lighting.settings.clone());
        all.properties = derived.chain(all.properties).collect();
        if all != *self.level.settings {
            self.level.settings = all.into();
        }
        touched
    }

    /// True if the surface lights must be placed again.
    fn update_entities(&mut self, map: Map, world: Keys, mut stale: BTreeSet<Id>, touched: &mut BTreeSet<Id>) -> bool {
        let (mut is_rewired, mut has_surface_light, mut names) = (world != self.lighting.world, false, BTreeSet::new());
        for &id in &stale {
            let now =
                map.level.get(id).filter(|object| entities::has_keys(object)).map(|object| Converted::plain(object));
            let old = self.converted.remove(&id);
            is_rewired |= map.tree.has_children(id)
                || old.as_ref().zip(now.as_ref()).is_none_or(|(old, now)| !old.is_wired_like(now));
            for version in old.iter().chain(&now) {
                has_surface_light |= lights::surface_of(&version.keys).is_some();
                names.extend(Some(version.object.name.clone()).filter(|name| !name.is_empty()));
            }
            self.converted.extend(now.map(|now| (id, now)));
        }
        let old_rules = (self.lighting.model, std::mem::take(&mut self.lighting.world));
        self.lighting.update(map.rules.format.engine, world, &self.converted);
        let relights_all = old_rules.0 != self.lighting.model || old_rules.1 != self.lighting.world;
        // A spot light aims at its target.
        let is_relit = |keys: &Keys| lights::is_light(keys) && (relights_all || names.contains(keys.text("target")));
        stale.extend(self.converted.iter().filter(|(_, converted)| is_relit(&converted.keys)).map(|(id, _)| *id));

        let places = entities::places_by_name(map.level, &self.converted);
        let start = world::start(map, &self.converted);
        // Which of them is the player's depends on the others.
        stale.extend(
            self.converted.iter().filter(|(_, converted)| converted.keys.class() == world::START).map(|(id, _)| *id),
        );
        for &id in &stale {
            let converted =
                self.converted.contains_key(&id).then(|| entities::convert(map, id, &self.lighting, &places, start));
            let (converted, others) = converted.flatten().unzip();
            self.converted.extend(converted.map(|converted| (id, converted)));
            self.add(Origin::Entity(id), others.unwrap_or_default(), touched);
        }
        if is_rewired {
            let family = if map.rules.format.engine == Engine::Source { Family::Source } else { Family::Quake };
            let old =
                std::mem::replace(&mut self.wiring, Wiring::of(&self.converted, map.level, family, map.rules.schemas));
            stale.extend(old.differences(&self.wiring));
        }
        for id in stale {
            let object = self
                .converted
                .get(&id)
                .map(|converted| self.wiring.applied(id, &converted.object, map.rules.schemas).into());
            self.set(id, object.or_else(|| map.level.get(id).cloned()), touched);
        }
        self.add(Origin::World, world::added(map, &self.converted, &self.lighting, start), touched);
        has_surface_light || relights_all
    }

    fn set(&mut self, id: Id, object: Option<Arc<Object>>, touched: &mut BTreeSet<Id>) {
        if self.level.get(id) != object.as_ref() {
            touched.insert(id);
            match object {
                Some(object) => self.level.objects.insert_mut(id, object),
                None => drop(self.level.objects.remove_mut(&id)),
            }
        }
    }

    /// In place of those that were derived from the same thing before.
    fn add(&mut self, origin: Origin, objects: Vec<Object>, touched: &mut BTreeSet<Id>) {
        let base = match origin {
            Origin::Entity(id) => id,
            Origin::SurfaceLights => Id(u64::MAX),
            Origin::World => Id(u64::MAX - 1),
        };
        let ids = Vec::from_iter((0..objects.len() as u64).map(|index| base.member(Id(index))));
        for id in self.added.remove(&origin).into_iter().flatten().skip(ids.len()) {
            self.set(id, None, touched);
        }
        for (id, object) in ids.iter().zip(objects) {
            self.set(*id, Some(object.into()), touched);
        }
        self.added.extend((!ids.is_empty()).then_some((origin, ids)));
    }
}
