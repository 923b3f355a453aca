//! Saving a run, and going on from a saved game or a snapshot.

use std::collections::BTreeSet;

use glam::Vec3;
use transom_assets::Assets;
use transom_core::{Id, ReadError};
use transom_scene::Scene;
use transom_scene::saved_game::{Header, SavedGame};

use super::World;
use crate::sim::context::types::Error;
use crate::sim::physics::saving::hash_of_level;
use crate::sim::registry::Registry;
use crate::sim::saving::exact::Exact;
use crate::sim::saving::state::State;
use crate::sim::saving::{Snapshot, numbers};
use crate::sim::{editing, navigation, scripts, spawning};

struct LevelHash(u64);

fn level_hash(world: &World) -> u64 {
    world.cached(|| LevelHash(hash_of_level(&world.scene))).0
}

/// Of a world in Play. Fails if a game's own class cannot be saved.
pub fn save(world: &World) -> Result<SavedGame, Error> {
    let World { scene, entities, sim, .. } = world;
    let (snapshot, mut state) = (Snapshot::of(scene, entities, sim)?, Vec::new());
    ciborium::into_writer(&State::of(&snapshot, scene, &sim.registry), &mut state).map_err(Error::new)?;
    let exact = rmp_serde::to_vec(&Exact::of(snapshot, scene, level_hash(world))).map_err(Error::new)?;
    let header = Header { level: sim.level.clone(), ticks: entities.clock.ticks, build: Exact::build() };
    SavedGame::new(header, state, exact).map_err(|error| Error::new(error.cause))
}

/// Whether this build wrote it for this user. Any other goes on from its plain state, and not bit for bit.
pub fn is_exact(saved: &SavedGame) -> bool {
    saved.header.build == Exact::build() && !saved.exact.is_empty()
}

fn damaged(error: ReadError) -> Error {
    Error::new(format!("its state is damaged: {}", error.cause))
}

/// A world that goes on from a saved game. `baked` is the level that its header names, which may have been edited since.
pub fn load(saved: &SavedGame, baked: &Scene, assets: &Assets, registry: &Registry) -> Result<World, Error> {
    if !is_exact(saved) {
        numbers::check(&saved.state).map_err(damaged)?;
    }
    let state: State = ciborium::from_reader(&saved.state[..]).map_err(|error| match error {
        ciborium::de::Error::Semantic(_, cause) => Error::new(format!("its state is damaged: {cause}")),
        _ => Error::new("its state is damaged"),
    })?;
    let mut world = World::new(baked, assets, registry);
    prepare(&mut world);
    let exact = is_exact(saved).then(|| rmp_serde::from_slice::<Exact>(&saved.exact).ok());
    let exact = exact.flatten().filter(|exact| exact.level_hash == level_hash(&world));
    resume(&mut world, state, exact)?;
    world.sim.spoil_recording("a saved game was loaded");
    Ok(world)
}

/// What Play does to the level itself.
pub(super) fn prepare(world: &mut World) {
    // Flooded now, while all is as the level has it, and as a pack has it.
    navigation::walk_grid(&world.scene, &world.entities, &world.sim);
    world.hide_stored();
    world.sim.is_playing = true;
}

pub(super) fn resume(world: &mut World, state: State, exact: Option<Exact>) -> Result<(), Error> {
    let snapshot = state.into_snapshot(exact, &world.scene, &world.sim.registry);
    restore(world, snapshot.map_err(damaged)?)
}

/// Goes back to a snapshot, and then takes what has been edited since.
pub(super) fn restore(world: &mut World, snapshot: Snapshot) -> Result<(), Error> {
    let World { scene, entities, sim, .. } = world;
    snapshot.restore(scene, entities, sim)?;
    sim.physics.world.gravity = Vec3::NEG_Y * scene.settings.gravity;
    let has_level_changed = sim.physics.follow_level(scene);
    scripts::redeclare_all(scene, entities, sim);
    let is_edited = |id: &Id| match (scene.baked.objects.get(id), entities.get(*id)) {
        // A model in a storage box, which Play has made an entity of.
        (Some(object), _) if object.entity().is_none() => false,
        (Some(object), Some(entity)) => *object != entity.source,
        (Some(object), None) => {
            !sim.removed.contains(id) && object.entity().is_some_and(|data| sim.registry.class(&data.class).is_some())
        }
        (None, _) => spawning::is_of_level(sim, *id),
    };
    let ids = scene.baked.objects.keys().copied().chain(entities.iter().map(|(id, _)| id));
    let edited = BTreeSet::from_iter(ids.filter(is_edited));
    for id in &edited {
        editing::edit_entity(scene, entities, sim, *id);
    }
    if has_level_changed || !edited.is_empty() {
        sim.spoil_recording("the level changed");
    }
    Ok(())
}
