//! The particles of a world: which system runs for which emitter, and what the level means to them.

use std::collections::BTreeMap;
use std::hash::Hasher;
use std::sync::Arc;

use glam::{Affine3A, Quat, Vec3};
use transom_formats::aurora::{Contents, Dialect, Effect};
use transom_formats::{Bounds, Id};
use transom_geometry::Ray;

use crate::actors::affine;
use crate::particles::{ParticleBatch, Sampler, Space, Stagecraft, Surroundings, Swarm, SystemId};
use crate::portals::first_entered;
use crate::{TICK, World};

/// For how many ticks the particles of an emitter that is gone may live on.
const LINGERING: u64 = 30 * 64;

/// What an emitter asks for.
#[derive(Clone)]
pub(crate) struct Emission {
    pub effect: Arc<Effect>,
    pub space: Space,
    /// It is drawn as the script's own games would.
    pub is_classic: bool,
    /// Another starts it again.
    pub seed: u64,
    /// For the next tick: whether it has been put somewhere else, and how many each burst has, if not as its script
    /// says.
    pub has_jumped: bool,
    pub bursts: Vec<Option<usize>>,
}

struct Running {
    key: SwarmKey,
    system: SystemId,
    seed: u64,
    /// The entity of the level that it shows as.
    original: Id,
    is_classic: bool,
    /// The last tick in which it emits, as far as is known.
    until: u64,
}

/// The address of an effect, which its swarm keeps in use, and the bits of its scale.
type SwarmKey = (usize, u32);

#[derive(Default)]
pub(crate) struct Effects {
    swarms: BTreeMap<SwarmKey, (Space, Swarm)>,
    /// By actor, or for one that was fired, by a number of its own.
    running: BTreeMap<Result<Id, u64>, Running>,
    fired: u64,
}

impl Emission {
    pub fn new(effect: Arc<Effect>, units_per_metre: f32, seed: u64) -> Self {
        Self {
            effect,
            space: Space { units_per_metre },
            is_classic: false,
            seed,
            has_jumped: false,
            bursts: Vec::new(),
        }
    }

    fn key(&self) -> SwarmKey {
        (Arc::as_ptr(&self.effect).addr(), self.space.units_per_metre.to_bits())
    }
}

impl Effects {
    fn swarm_of(&self, running: &Running) -> Option<&Swarm> {
        self.swarms.get(&running.key).map(|(_, swarm)| swarm)
    }

    pub fn is_spent(&self, actor: Id) -> bool {
        self.running.get(&Ok(actor)).is_some_and(|it| self.swarm_of(it).is_none_or(|swarm| swarm.is_spent(it.system)))
    }

    /// Whether an emitter has any particle but its roots.
    pub fn is_moving_for(&self, actor: Id) -> bool {
        let running = self.running.get(&Ok(actor)).and_then(|it| Some((it.system, self.swarm_of(it)?)));
        running.is_some_and(|(system, swarm)| swarm.slots_used(system) > swarm.effect().script.roots.len())
    }

    /// Of the effects that no emitter plays.
    pub fn fired_count(&self) -> usize {
        self.running.range(Err(0)..).count()
    }

    pub fn count(&self) -> usize {
        self.swarms.values().map(|(_, swarm)| swarm.count()).sum()
    }

    pub fn is_moving(&self) -> bool {
        self.swarms.values().any(|(_, swarm)| swarm.is_moving())
    }

    pub fn is_running(&self, actor: Id, emission: &Emission) -> bool {
        self.running.get(&Ok(actor)).is_some_and(|it| (it.key, it.seed) == (emission.key(), emission.seed))
    }

    /// With its particles.
    pub fn end(&mut self, actor: Id) {
        if let Some(old) = self.running.remove(&Ok(actor))
            && let Some((_, swarm)) = self.swarms.get_mut(&old.key)
        {
            swarm.remove(&[old.system]);
        }
    }

    fn start(
        &mut self,
        emission: &Emission,
        (position, rotation, on): (Vec3, Quat, bool),
        original: Id,
        world: &World,
    ) -> Running {
        let (key, space) = (emission.key(), emission.space);
        let (_, swarm) = self.swarms.entry(key).or_insert_with(|| (space, Swarm::new(emission.effect.clone())));
        let system =
            swarm.add(Sampler::seeded(emission.seed), space.source(position, rotation, on), &Level { world, space });
        Running { key, system, seed: emission.seed, original, is_classic: emission.is_classic, until: world.ticks }
    }

    /// It does not depend on the order of the particles, or of the swarms.
    pub fn hash(&self, hasher: &mut dyn Hasher) {
        let particles = self.swarms.values().flat_map(|(_, swarm)| swarm.particles());
        let hashes = particles.map(|it| xxhash_rust::xxh3::xxh3_64(bytemuck::bytes_of(&it.position.extend(it.age))));
        hasher.write_u64(hashes.fold(0, u64::wrapping_add));
    }
}

impl World {
    /// Plays an effect once, at a place and along a direction, emitting for so many seconds.
    pub fn fire_effect(&mut self, effect: &Arc<Effect>, position: Vec3, direction: Vec3, seconds: f32) {
        let (yaw, pitch) = transom_geometry::Camera::angles_of(direction.normalize_or(Vec3::X));
        let rotation = Quat::from_rotation_y(yaw + std::f32::consts::FRAC_PI_2) * Quat::from_rotation_z(pitch);
        let mut effects = std::mem::take(&mut self.effects);
        effects.fired += 1;
        let running = effects.start(
            &Emission::new(effect.clone(), transom_formats::map::UNITS_PER_METRE as f32, effects.fired),
            (position, rotation, true),
            Id(0),
            self,
        );
        let until = self.ticks.saturating_add(((seconds / TICK) as u64).max(1));
        effects.running.insert(Err(effects.fired), Running { until, ..running });
        self.effects = effects;
    }

    /// Of all emitters, without overlays.
    pub fn particle_count(&self) -> usize {
        self.effects.count()
    }

    pub(crate) fn step_effects(&mut self) {
        let (mut effects, now) = (std::mem::take(&mut self.effects), self.ticks);
        for (id, actor, emission) in
            self.actors.behaviours().filter_map(|(id, actor, it)| Some((id, actor, it.emission()?)))
        {
            let (position, rotation) = (actor.pose.translation, actor.pose.rotation);
            if !effects.is_running(id, emission) {
                effects.end(id);
                let running = effects.start(emission, (position, rotation, actor.enabled), actor.original, self);
                effects.running.insert(Ok(id), running);
            }
            if let Some((running, (space, swarm))) =
                effects.running.get_mut(&Ok(id)).zip(effects.swarms.get_mut(&emission.key()))
            {
                (running.until, running.is_classic) = (now, emission.is_classic);
                swarm.drive(running.system, space.source(position, rotation, actor.enabled), emission.has_jumped);
                for count in &emission.bursts {
                    swarm.burst(running.system, *count);
                }
            }
        }
        let mut ended = BTreeMap::<SwarmKey, Vec<SystemId>>::new();
        effects.running.retain(|_, running| {
            let Some((_, swarm)) = effects.swarms.get_mut(&running.key).filter(|_| running.until < now) else {
                return true;
            };
            swarm.stop(running.system);
            let lingers = !swarm.is_spent(running.system) && now - running.until < LINGERING;
            ended.entry(running.key).or_default().extend((!lingers).then_some(running.system));
            lingers
        });
        for (key, (space, swarm)) in &mut effects.swarms {
            swarm.remove(ended.get(key).map_or(&[], Vec::as_slice));
            swarm.step(&Level { world: self, space: *space });
        }
        effects.swarms.retain(|_, (_, swarm)| !swarm.is_deserted());
        self.effects = effects;
    }

    /// Of the emitters whose particles lie in a box that `shows`.
    pub(crate) fn particle_batches(&self, shows: impl Fn(Id, Bounds) -> bool) -> Vec<Arc<ParticleBatch>> {
        let mut batches = BTreeMap::new();
        for (key, (space, swarm)) in &self.effects.swarms {
            let (bounds, own) =
                (swarm.bounds(*space, self.blend()), || self.effects.running.iter().filter(|(_, it)| it.key == *key));
            let mut is_wanted = vec![false; bounds.len()];
            for (_, Running { system, original, .. }) in own() {
                is_wanted[system.index()] =
                    bounds[system.index()].valid().is_some_and(|bounds| shows(*original, bounds));
            }
            let surroundings = &Level { world: self, space: *space };
            let mut quads = swarm.quads(
                &is_wanted,
                &Stagecraft { space: *space, blend: self.blend(), time: self.time() as f32, surroundings },
            );
            for (id, running) in own() {
                let (index, effect) = (running.system.index(), swarm.effect().clone());
                let (quads, keeps_order) =
                    (std::mem::take(&mut quads[index]), running.is_classic && effect.script.dialect == Dialect::Spirit);
                let batch =
                    ParticleBatch { emitter: running.original, bounds: bounds[index], effect, keeps_order, quads };
                batches.extend((!batch.quads.is_empty()).then(|| (*id, batch.into())));
            }
        }
        batches.into_values().collect()
    }
}

/// A world, in a script's space.
struct Level<'a> {
    world: &'a World,
    space: Space,
}

impl Surroundings for Level<'_> {
    fn trace(&self, from: Vec3, to: Vec3) -> Option<(Vec3, Vec3)> {
        let hit = self
            .world
            .props
            .cast(&Ray { origin: self.space.to_world(from), direction: self.space.to_world(to - from) }, 1.0)?;
        Some((from.lerp(to, hit.distance), self.space.to_script(hit.normal).normalize_or_zero()))
    }

    fn has_portals(&self) -> bool {
        !self.world.gates.is_empty()
    }

    fn passage(&self, from: Vec3, to: Vec3) -> Option<Affine3A> {
        let (_, gate) = first_entered(&self.world.gates, self.space.to_world(from), self.space.to_world(to))?;
        Some(self.space.matrix().inverse() * affine(&gate.passage()) * self.space.matrix())
    }

    fn contents(&self, point: Vec3) -> Contents {
        let (point, World { props, sensing, actors, .. }) = (self.space.to_world(point), self.world);
        let volumes = sensing.index.overlapping([point; 2]).filter_map(|id| actors.get(id)).filter(|it| it.enabled);
        let zones = volumes.filter_map(|it| {
            it.behaviour
                .as_ref()?
                .zone()
                .filter(|_| it.volume().is_some_and(|shape| shape.contains_point(&it.pose, point)))
        });
        match zones.min() {
            _ if props.is_solid_at(point) => Contents::Solid,
            Some(zone) => Contents::Special(zone),
            None if props.is_water_at(point) => Contents::Water,
            None => Contents::Empty,
        }
    }

    fn is_in_spotlight(&self, point: Vec3) -> bool {
        self.world.fixtures.lights_at(self.space.to_world(point)).any(|(light, _)| light.cone.is_some())
    }

    fn light(&self, point: Vec3) -> Vec3 {
        let (point, World { fixtures, props, settings, .. }) = (self.space.to_world(point), self.world);
        let sun =
            fixtures.sun().filter(|sun| props.cast(&Ray { origin: point, direction: -sun.direction }, 100.0).is_none());
        let around = fixtures
            .ambient_at(point)
            .unwrap_or((settings.sky.zenith + settings.sky.horizon) * 0.3 * settings.sky.ambient);
        let local: Vec3 = fixtures.lights_at(point).map(|(light, strength)| light.light * strength).sum();
        // Particles are blended in sRGB.
        (around + (local + sun.map_or(Vec3::ZERO, |sun| sun.light)) * 0.5).powf(1.0 / 2.2).min(Vec3::ONE)
    }
}
