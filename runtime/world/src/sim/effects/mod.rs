//! The particles of a world. They are only ever looked at, so nothing that a game does depends on them.
//!
//! An emitter that stands still sleeps until a view wants it. It is then run for as long as its particles live, so
//! that it looks as if it had never stopped.

pub(crate) mod saving;
mod surroundings;
mod systems;

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use glam::{Quat, Vec3};
use transom_codecs::aurora::Effect;
use transom_core::{Bounds, Dialect, Id};

pub use self::systems::Sleeper;
use self::systems::{Parts, Systems};
use super::Simulation;
use crate::clock::TICK;
use crate::entities::Entities;
use crate::entities::components::Emitter;
use crate::particles::ParticleBatch;
use crate::scene::StaticScene;

/// A frame wakes emitters, though it only reads the world.
#[derive(Default)]
pub struct Effects {
    systems: Mutex<Systems>,
    /// Particles stand still while the game catches up.
    pub(crate) is_held: bool,
}

impl Clone for Effects {
    fn clone(&self) -> Self {
        Self { systems: Mutex::new(self.systems().clone()), is_held: false }
    }
}

impl Effects {
    fn systems(&self) -> MutexGuard<'_, Systems> {
        self.systems.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub fn is_spent(&self, entity: Id) -> bool {
        self.systems().of_emitter(entity).is_some_and(|(simulation, system)| simulation.is_spent(system))
    }

    /// Whether an emitter has any particle but its roots.
    pub fn is_moving_for(&self, entity: Id) -> bool {
        let systems = self.systems();
        let own = systems.of_emitter(entity);
        own.is_some_and(|(simulation, system)| simulation.slots_used(system) > simulation.effect().script.roots.len())
    }

    /// Of the effects that no emitter plays.
    pub fn fired_count(&self) -> usize {
        self.systems().fired_count()
    }

    /// Of the particles of those that are awake.
    pub fn count(&self) -> usize {
        self.systems().simulations().map(|simulation| simulation.count()).sum()
    }

    /// How many emitters and effects are awake, and how many sleep.
    pub fn awake_and_asleep(&self) -> [usize; 2] {
        self.systems().awake_and_asleep()
    }

    pub fn is_moving(&self) -> bool {
        self.systems().simulations().any(|simulation| simulation.is_moving())
    }

    pub fn is_running(&self, entity: Id, emitter: &Emitter) -> bool {
        self.systems().is_running(entity, emitter)
    }

    /// With its particles.
    pub fn end(&mut self, entity: Id) {
        self.systems().end(&[Ok(entity)]);
    }

    /// In metres, of any emitter that may sleep.
    pub fn largest_particle(&self) -> f32 {
        self.systems().largest_particle()
    }

    /// The emitters that may sleep, and whose particles can get into a box that passes a test.
    pub fn sleepers(&self, test: impl Fn([Vec3; 2]) -> bool) -> Vec<Sleeper> {
        self.systems().sleepers(test)
    }
}

/// Plays an effect once, at a place and along a direction, emitting for so many seconds.
pub fn fire_effect(
    scene: &StaticScene,
    entities: &Entities,
    sim: &mut Simulation,
    effect: &Arc<Effect>,
    position: Vec3,
    direction: Vec3,
    seconds: f32,
) {
    let (yaw, pitch) = transom_geometry::Camera::angles_of(direction.normalize_or(Vec3::X));
    let rotation = Quat::from_rotation_y(yaw + std::f32::consts::FRAC_PI_2) * Quat::from_rotation_z(pitch);
    let ticks = ((seconds / TICK) as u64).max(1);
    sim.effects.systems().fire(Parts { scene, entities, sim }, effect, (position, rotation), ticks);
}

pub(super) fn step_effects(scene: &StaticScene, entities: &Entities, sim: &Simulation) {
    let (parts, mut systems) = (Parts { scene, entities, sim }, sim.effects.systems());
    systems.follow_emitters(parts);
    if !sim.effects.is_held {
        systems.step(parts);
    }
}

/// Wakes emitters in this order, and keeps them awake for a while. While time flows, a frame wakes only a few.
pub(crate) fn wake(scene: &StaticScene, entities: &Entities, sim: &Simulation, wanted: impl IntoIterator<Item = Id>) {
    sim.effects.systems().show(Parts { scene, entities, sim }, wanted);
}

/// Of all emitters, which it wakes.
pub(crate) fn particle_count(scene: &StaticScene, entities: &Entities, sim: &Simulation) -> usize {
    sim.effects.systems().wake_all(Parts { scene, entities, sim });
    sim.effects.count()
}

/// What an emitter or an effect that is awake shows now.
pub struct Showing {
    /// The entity of the level that it shows as.
    pub original: Id,
    /// Around its particles.
    pub bounds: Bounds,
    /// Its entity, if it would sleep were it not seen.
    pub sleeper: Option<Id>,
}

/// `strength` says how strongly each shows, from 0 to 1.
pub fn particle_batches(
    scene: &StaticScene,
    entities: &Entities,
    sim: &Simulation,
    strength: impl Fn(&Showing) -> f32,
) -> Vec<Arc<ParticleBatch>> {
    sim.effects.systems().batches(Parts { scene, entities, sim }, strength)
}

/// As [`fire_effect`], with the script that a level setting names.
pub(super) fn fire_setting_effect(
    scene: &StaticScene,
    entities: &Entities,
    sim: &mut Simulation,
    setting: &str,
    position: Vec3,
    direction: Vec3,
    seconds: f32,
) {
    if let Some(path) = scene.setting_values.path(setting) {
        fire_effect(scene, entities, sim, &scene.assets.effect(&path, Dialect::Spirit), position, direction, seconds);
    }
}
