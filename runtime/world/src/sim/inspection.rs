//! The state of a run, for the editor, replays and tests.

use std::hash::Hasher;
use std::sync::Arc;

use glam::Vec3;
use transom_core::Id;
use xxhash_rust::xxh3::Xxh3;

use super::Simulation;
use crate::entities::Entities;
use crate::entities::instance::EntityInstance;

#[derive(Clone, Debug, PartialEq)]
pub struct Inspected {
    pub id: Id,
    pub class: Arc<str>,
    pub position: Vec3,
    pub center: Vec3,
    pub velocity: Vec3,
    pub enabled: bool,
    pub stored: bool,
    pub state: String,
}

/// The masses of the bodies that physics moves freely.
pub(crate) fn loose_masses(entities: &Entities) -> impl Iterator<Item = f32> {
    let loose = entities.loose.iter().filter_map(|id| entities.get(*id));
    loose.filter(|entity| entity.bodies[0].is_some()).filter_map(|entity| Some(entity.loose()?.mass))
}

/// An entity of the level and the copies of it, as they are now.
pub(crate) fn inspect(entities: &Entities, sim: &Simulation, original: Id) -> Vec<Inspected> {
    let all = entities.iter().filter(|(_, entity)| entity.original == original);
    let inspect = |(id, entity): (Id, &EntityInstance)| Inspected {
        id,
        class: Arc::from(entity.class.name.as_str()),
        position: entity.poses()[0].translation,
        center: entity.center(),
        velocity: sim.physics.body(entity).map_or(Vec3::ZERO, |body| body.linvel()),
        enabled: entity.enabled,
        stored: entity.stored,
        state: sim.destruction.state_of(id).or(sim.behaviours.state(id)).unwrap_or_default(),
    };
    all.map(inspect).collect()
}

/// The same scene and inputs give the same hash, on one build.
pub(crate) fn state_hash(entities: &Entities, sim: &Simulation) -> u64 {
    let mut hasher = Xxh3::new();
    hasher.write_u64(entities.clock.ticks);
    if let Some(player) = sim.is_playing.then_some(&sim.player) {
        let numbers =
            [player.feet.extend(player.yaw), player.velocity.extend(player.pitch), glam::Vec4::splat(player.health)];
        numbers.iter().flat_map(|four| four.to_array()).for_each(|number| hasher.write_u32(number.to_bits()));
        hasher.write(&[player.grounded.into(), player.crouched.into(), sim.finished.into()]);
        hasher.write_usize(entities.signals.waiting_count());
    }
    for (id, entity) in entities.active() {
        let pose = entity.poses()[0];
        hasher.write_u64(id.0 ^ u64::from(entity.enabled));
        pose.translation
            .to_array()
            .into_iter()
            .chain(pose.rotation.to_array())
            .for_each(|number| hasher.write_u32(number.to_bits()));
        hasher.write(sim.behaviours.state(id).unwrap_or_default().as_bytes());
    }
    hasher.write(sim.scripts.as_ref().map(|host| host.state()).unwrap_or_default().as_bytes());
    sim.player_state.hash(&mut hasher);
    sim.destruction.hash(&mut hasher);
    hasher.finish()
}
