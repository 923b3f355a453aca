//! From one level to the next. A level that is left keeps its state, for when the player comes back.

use transom_assets::Assets;
use transom_core::ProblemKind;
use transom_scene::Scene;

use super::{World, saving};
use crate::sim::context::types::Error;
use crate::sim::saved_state::SavedState;
use crate::sim::saving::Snapshot;
use crate::sim::saving::state::State;
use crate::sim::start;

fn state_of(World { scene, entities, sim, .. }: &World) -> Result<SavedState, Error> {
    SavedState::of(&State::of(&Snapshot::of(scene, entities, sim)?, scene, &sim.registry).of_level_alone())
}

/// A level that leads to itself starts again, and so does one whose state cannot be kept.
pub(super) fn enter(world: &mut World, name: String, baked: &Scene, assets: &Assets) {
    let carried = start::take_held(&world.scene, &mut world.entities, &mut world.sim);
    let mut left_levels = std::mem::take(&mut world.sim.left_levels);
    let (kept, clock) = (left_levels.remove(&name), world.entities.clock);
    if name != world.sim.level {
        match state_of(world) {
            Ok(state) => drop(left_levels.insert(world.sim.level.clone(), state.into())),
            Err(error) => note_restart(world, &world.sim.level.clone(), &error),
        }
    }
    let make = |old: &World| World::continuing(clock, old.sim.scripts.clone(), baked, assets, &old.sim.program);
    let resumed = kept.map(|state| {
        let mut next = make(world);
        saving::prepare(&mut next);
        saving::resume(&mut next, state.read()?, None).map(|()| next)
    });
    let resumed = resumed.and_then(|next| next.map_err(|error| note_restart(world, &name, &error)).ok());
    let is_new = resumed.is_none();
    let mut next = resumed.unwrap_or_else(|| make(world));
    next.entities.clock = clock;
    (next.sim.level, next.sim.left_levels) = (name, left_levels);
    (next.sim.entrance, next.sim.player_state) = (world.sim.entrance.clone(), world.sim.player_state.clone());
    if is_new {
        next = next.into_play(None);
    } else {
        start::place_player(&next.scene, &mut next.entities, &mut next.sim);
    }
    let left = std::mem::replace(world, next);
    start::carry_over(&world.scene, &mut world.entities, &mut world.sim, carried, left.entities, left.sim);
}

fn note_restart(world: &mut World, level: &str, cause: &Error) {
    let message = format!("The level \"{level}\" starts again when it is entered again: {cause}");
    world.entities.faults.add(ProblemKind::StateNotKept, None, message);
}
