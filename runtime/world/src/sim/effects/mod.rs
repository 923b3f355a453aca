//! The particles of a world: which system runs for which emitter, and what the level means to them.

pub(crate) mod saving;

use std::collections::BTreeMap;
use std::hash::Hasher;
use std::sync::Arc;

use glam::{Affine3A, Quat, Vec3};
use serde::{Deserialize, Serialize};
use transom_codecs::aurora::{Contents, Effect};
use transom_core::component::ZONE;
use transom_core::{Bounds, Component, Dialect, Id};
use transom_geometry::Ray;
use transom_scene::lighting::LightModel;

use super::portals::first_entered;
use super::{Simulation, navigation};
use crate::clock::TICK;
use crate::entities::Entities;
use crate::entities::components::Emitter;
use crate::entities::instance::{EntityInstance, affine};
use crate::entities::lighting::LiveLighting;
use crate::particles::{ParticleBatch, ParticleDrawParams, ParticleSimulation, Sampler, Space, Surroundings, SystemId};
use crate::scene::StaticScene;
use crate::scene::components::Sun;

/// For how many ticks the particles of an emitter that is gone may live on.
const LINGERING: u64 = 30 * 64;

#[derive(Clone, Serialize, Deserialize)]
struct Running {
    key: SimulationKey,
    system: SystemId,
    seed: u64,
    /// The entity of the level that it shows as.
    original: Id,
    is_classic: bool,
    /// The last tick in which it emits, as far as is known.
    until: u64,
}

/// The address of an effect, which its simulation keeps in use, and the bits of its scale.
type SimulationKey = (usize, u32);

#[derive(Clone, Default)]
pub struct Effects {
    simulations: BTreeMap<SimulationKey, (Space, ParticleSimulation)>,
    /// By entity, or for one that was fired, by a number of its own.
    running: BTreeMap<Result<Id, u64>, Running>,
    fired: u64,
}

impl Emitter {
    fn key(&self) -> SimulationKey {
        (Arc::as_ptr(&self.effect).addr(), self.space.units_per_metre.to_bits())
    }
}

impl Effects {
    fn simulation_of(&self, running: &Running) -> Option<&ParticleSimulation> {
        self.simulations.get(&running.key).map(|(_, simulation)| simulation)
    }

    pub fn is_spent(&self, entity: Id) -> bool {
        self.running.get(&Ok(entity)).is_some_and(|running| {
            self.simulation_of(running).is_none_or(|simulation| simulation.is_spent(running.system))
        })
    }

    /// Whether an emitter has any particle but its roots.
    pub fn is_moving_for(&self, entity: Id) -> bool {
        let running =
            self.running.get(&Ok(entity)).and_then(|running| Some((running.system, self.simulation_of(running)?)));
        running
            .is_some_and(|(system, simulation)| simulation.slots_used(system) > simulation.effect().script.roots.len())
    }

    /// Of the effects that no emitter plays.
    pub fn fired_count(&self) -> usize {
        self.running.range(Err(0)..).count()
    }

    pub fn count(&self) -> usize {
        self.simulations.values().map(|(_, simulation)| simulation.count()).sum()
    }

    pub fn is_moving(&self) -> bool {
        self.simulations.values().any(|(_, simulation)| simulation.is_moving())
    }

    pub fn is_running(&self, entity: Id, emitter: &Emitter) -> bool {
        self.running
            .get(&Ok(entity))
            .is_some_and(|running| (running.key, running.seed) == (emitter.key(), emitter.seed))
    }

    /// With its particles.
    pub fn end(&mut self, entity: Id) {
        if let Some(old) = self.running.remove(&Ok(entity))
            && let Some((_, simulation)) = self.simulations.get_mut(&old.key)
        {
            simulation.remove(&[old.system]);
        }
    }

    fn start(
        &mut self,
        emitter: &Emitter,
        (position, rotation, on): (Vec3, Quat, bool),
        original: Id,
        (scene, entities, sim): (&StaticScene, &Entities, &Simulation),
    ) -> Running {
        let (key, space) = (emitter.key(), emitter.space);
        let (_, simulation) =
            self.simulations.entry(key).or_insert_with(|| (space, ParticleSimulation::new(emitter.effect.clone())));
        let system = simulation.add(
            Sampler::seeded(emitter.seed),
            space.source(position, rotation, on),
            &Level { scene, entities, sim, space },
        );
        Running {
            key,
            system,
            seed: emitter.seed,
            original,
            is_classic: emitter.is_classic,
            until: entities.clock.ticks,
        }
    }

    /// It does not depend on the order of the particles, or of the simulations.
    pub(crate) fn hash(&self, hasher: &mut dyn Hasher) {
        let particles = self.simulations.values().flat_map(|(_, simulation)| simulation.particles());
        let hashes = particles
            .map(|particle| xxhash_rust::xxh3::xxh3_64(bytemuck::bytes_of(&particle.position.extend(particle.age))));
        hasher.write_u64(hashes.fold(0, u64::wrapping_add));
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
    let mut effects = std::mem::take(&mut sim.effects);
    effects.fired += 1;
    let running = effects.start(
        &Emitter::new(effect.clone(), transom_codecs::map::UNITS_PER_METRE as f32, effects.fired),
        (position, rotation, true),
        Id(0),
        (scene, entities, sim),
    );
    let until = entities.clock.ticks.saturating_add(((seconds / TICK) as u64).max(1));
    effects.running.insert(Err(effects.fired), Running { until, ..running });
    sim.effects = effects;
}

pub(super) fn step_effects(scene: &StaticScene, entities: &Entities, sim: &mut Simulation) {
    let (mut effects, now) = (std::mem::take(&mut sim.effects), entities.clock.ticks);
    let active = |id: &Id| {
        let entity = entities.get(*id).filter(|entity| !entity.stored)?;
        Some((*id, entity, entity.emitter.as_deref()?))
    };
    for (id, entity, emitter) in entities.emitters.iter().filter_map(active) {
        let (position, rotation) = (entity.pose.translation, entity.pose.rotation);
        if !effects.is_running(id, emitter) {
            effects.end(id);
            let running =
                effects.start(emitter, (position, rotation, entity.enabled), entity.original, (scene, entities, sim));
            effects.running.insert(Ok(id), running);
        }
        if let Some((running, (space, simulation))) =
            effects.running.get_mut(&Ok(id)).zip(effects.simulations.get_mut(&emitter.key()))
        {
            (running.until, running.is_classic) = (now, emitter.is_classic);
            simulation.drive(running.system, space.source(position, rotation, entity.enabled), emitter.has_jumped);
            for count in &emitter.bursts {
                simulation.burst(running.system, *count);
            }
        }
    }
    let mut ended = BTreeMap::<SimulationKey, Vec<SystemId>>::new();
    effects.running.retain(|_, running| {
        if running.until >= now {
            return true;
        }
        let Some((_, simulation)) = effects.simulations.get_mut(&running.key) else { return true };
        simulation.stop(running.system);
        let lingers = !simulation.is_spent(running.system) && now - running.until < LINGERING;
        ended.entry(running.key).or_default().extend((!lingers).then_some(running.system));
        lingers
    });
    for (key, (space, simulation)) in &mut effects.simulations {
        simulation.remove(ended.get(key).map_or(&[], Vec::as_slice));
        simulation.step(&Level { scene, entities, sim, space: *space });
    }
    effects.simulations.retain(|_, (_, simulation)| !simulation.is_deserted());
    sim.effects = effects;
}

/// Of the emitters whose particles lie in a box that `shows`.
pub fn particle_batches(
    scene: &StaticScene,
    entities: &Entities,
    sim: &Simulation,
    shows: impl Fn(Id, Bounds) -> bool,
) -> Vec<Arc<ParticleBatch>> {
    let mut batches = BTreeMap::new();
    for (key, (space, simulation)) in &sim.effects.simulations {
        let (bounds, own) = (simulation.bounds(*space, entities.clock.blend()), || {
            sim.effects.running.iter().filter(|(_, running)| running.key == *key)
        });
        let mut is_wanted = vec![false; bounds.len()];
        for (_, Running { system, original, .. }) in own() {
            is_wanted[system.index()] = bounds[system.index()].valid().is_some_and(|bounds| shows(*original, bounds));
        }
        let surroundings = &Level { scene, entities, sim, space: *space };
        let mut quads = simulation.quads(
            &is_wanted,
            &ParticleDrawParams {
                space: *space,
                blend: entities.clock.blend(),
                time: entities.clock.time() as f32,
                surroundings,
            },
        );
        for (id, running) in own() {
            let (index, effect) = (running.system.index(), simulation.effect().clone());
            let (quads, keeps_order) =
                (std::mem::take(&mut quads[index]), running.is_classic && effect.script.dialect == Dialect::Spirit);
            let batch = ParticleBatch { emitter: running.original, bounds: bounds[index], effect, keeps_order, quads };
            batches.extend((!batch.quads.is_empty()).then(|| (*id, batch.into())));
        }
    }
    batches.into_values().collect()
}

/// A world, in a script's space.
struct Level<'a> {
    scene: &'a StaticScene,
    entities: &'a Entities,
    sim: &'a Simulation,
    space: Space,
}

impl Surroundings for Level<'_> {
    fn trace(&self, from: Vec3, to: Vec3) -> Option<(Vec3, Vec3)> {
        let ray = Ray { origin: self.space.to_world(from), direction: self.space.to_world(to - from) };
        let hit = if self.sim.is_playing {
            self.sim.physics.cast_from_outside(&ray, 1.0)
        } else {
            let of_entities = navigation::cast_at_solids(self.scene, self.entities, self.sim, &ray, 1.0);
            self.scene
                .objects
                .cast(&ray, 1.0)
                .into_iter()
                .chain(of_entities)
                .min_by(|a, b| a.distance.total_cmp(&b.distance))
        }?;
        Some((from.lerp(to, hit.distance), self.space.to_script(hit.normal).normalize_or_zero()))
    }

    fn has_portals(&self) -> bool {
        !self.sim.portals.is_empty()
    }

    fn passage(&self, from: Vec3, to: Vec3) -> Option<Affine3A> {
        let (_, portal) = first_entered(&self.sim.portals, self.space.to_world(from), self.space.to_world(to))?;
        Some(self.space.matrix().inverse() * affine(&portal.passage()) * self.space.matrix())
    }

    fn contents(&self, point: Vec3) -> Contents {
        let (point, props) = (self.space.to_world(point), &self.scene.objects);
        let volumes = self.entities.volumes.overlapping([point; 2]).filter_map(|id| self.entities.get(id));
        let holds = |zone: &&EntityInstance| {
            zone.enabled
                && zone.has(Component::ParticleZone)
                && zone.volume().is_some_and(|shape| shape.contains_point(&zone.pose, point))
        };
        let zones = volumes.filter(holds).map(|zone| zone.text(ZONE).parse().unwrap_or(1));
        match zones.min() {
            _ if props.is_solid_at(point) => Contents::Solid,
            Some(zone) => Contents::Special(zone),
            None if props.is_water_at(point) => Contents::Water,
            None => Contents::Empty,
        }
    }

    fn is_in_spotlight(&self, point: Vec3) -> bool {
        self.entities.scene_components.lamps_at(self.space.to_world(point)).any(|(_, lamp, _)| lamp.cone.is_some())
    }

    fn light(&self, point: Vec3) -> Vec3 {
        let (point, components) = (self.space.to_world(point), &self.entities.scene_components);
        let StaticScene { objects: props, settings, .. } = self.scene;
        let volume = components.ambient_at(point);
        let baked = LiveLighting::of(self.scene, self.entities).and_then(|live| live.at(self.entities, point));
        let unbaked = || {
            let is_open = |sun: &Sun| props.cast(&Ray { origin: point, direction: -sun.direction }, 100.0).is_none();
            let lamps = components.lamps_at(point).map(|(_, lamp, strength)| lamp.light * strength);
            let sky = (settings.sky.zenith + settings.sky.horizon) * 0.3 * settings.sky.ambient;
            [
                volume.map_or(sky, |_| Vec3::ZERO),
                lamps.chain(components.sun().filter(is_open).map(|sun| sun.light)).sum(),
            ]
        };
        let [around, direct] = baked.unwrap_or_else(unbaked);
        let light = (around + volume.unwrap_or_default() + direct * 0.5).max(Vec3::splat(settings.min_light));
        // Particles are blended in sRGB, in which Quake's light is already.
        light.powf(if settings.light_model == LightModel::Quake { 1.0 } else { 1.0 / 2.2 }).min(Vec3::ONE)
    }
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
