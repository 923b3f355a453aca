//! Which system of particles runs for which emitter, and which emitters sleep.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;
use std::sync::Arc;

use foldhash::HashMap;
use glam::{Quat, Vec3};
use serde::{Deserialize, Serialize};
use transom_codecs::aurora::Effect;
use transom_core::{Bounds, Dialect, Id};
use transom_geometry::SpatialIndex;

use super::Showing;
use super::surroundings::Level;
use crate::clock::TICK;
use crate::entities::Entities;
use crate::entities::components::Emitter;
use crate::entities::instance::EntityInstance;
use crate::particles::{
    Extent, ParticleBatch, ParticleDrawParams, ParticleSimulation, Sampler, Source, Space, SystemId,
};
use crate::scene::StaticScene;
use crate::sim::Simulation;

/// For how many ticks the particles of an emitter that is gone may live on.
const LINGERING: i64 = 30 * 64;
/// For how many an emitter stays awake once no view wants it.
const WAKEFUL: i64 = 64;
/// In steps of plain particles, which is about a millisecond.
const WAKING_A_FRAME: f32 = 40_000.0;
/// A frame that comes later than this after the last, in seconds, is a cut, and wakes all that it needs.
const LONGEST_FRAME: f64 = 0.2;
const NEVER: i64 = i64::MAX;

/// An entity, or the number of an effect that was fired.
type Owner = Result<Id, u64>;
/// The address of an effect, which its simulation keeps in use, and the bits of its scale.
pub(super) type SimulationKey = (usize, u32);

#[derive(Clone, Copy)]
pub(super) struct Parts<'a> {
    pub scene: &'a StaticScene,
    pub entities: &'a Entities,
    pub sim: &'a Simulation,
}

impl<'a> Parts<'a> {
    fn level(self, space: Space) -> Level<'a> {
        Level { scene: self.scene, entities: self.entities, sim: self.sim, space }
    }

    fn now(self) -> i64 {
        self.entities.clock.ticks as i64
    }
}

#[derive(Clone, Serialize, Deserialize)]
pub(super) struct Running {
    pub key: SimulationKey,
    /// None while it sleeps.
    system: Option<SystemId>,
    seed: u64,
    /// The entity of the level that it shows as.
    original: Id,
    is_classic: bool,
    source: Source,
    /// The ticks for which it was last on.
    emitted: Range<i64>,
    /// The last tick in which it has its entity, or emits.
    until: i64,
    /// Up to this tick some of its particles may come of a move or a burst.
    disturbed_until: i64,
    wanted_at: i64,
}

/// All the systems of one script.
#[derive(Clone)]
pub(super) struct Shared {
    pub space: Space,
    pub simulation: ParticleSimulation,
    extent: Option<Extent>,
    users: usize,
}

impl Shared {
    pub fn new(space: Space, simulation: ParticleSimulation) -> Self {
        Self { space, extent: Extent::of(&simulation.effect().script), simulation, users: 0 }
    }

    fn reach(&self, source: &Source) -> Option<Bounds> {
        let Bounds { min, max } = self.extent?.bounds;
        Some(Bounds { min: min + source.position, max: max + source.position }.transformed(&self.space.matrix()))
    }
}

/// An emitter that sleeps unless a view wants it.
#[derive(Clone, Copy)]
pub struct Sleeper {
    pub id: Id,
    /// Its particles stay in here.
    pub reach: Bounds,
    /// Of its largest particle, in metres.
    pub size: f32,
    /// Of a tick, in plain particles.
    pub cost: f32,
}

#[derive(Clone, Default)]
pub(super) struct Systems {
    pub shared: BTreeMap<SimulationKey, Shared>,
    pub running: HashMap<Owner, Running>,
    pub fired: u64,
    /// Those that a tick must look at: the awake, and those whose entity is gone.
    busy: BTreeSet<Owner>,
    /// Of those that may sleep.
    reaches: SpatialIndex<Id>,
    /// The time of the last frame.
    shown_at: Option<f64>,
}

impl Emitter {
    fn key(&self) -> SimulationKey {
        (Arc::as_ptr(&self.effect).addr(), self.space.units_per_metre.to_bits())
    }
}

impl Systems {
    pub fn simulations(&self) -> impl Iterator<Item = &ParticleSimulation> {
        self.shared.values().map(|shared| &shared.simulation)
    }

    /// None while it sleeps.
    pub fn of_emitter(&self, entity: Id) -> Option<(&ParticleSimulation, SystemId)> {
        let running = self.running.get(&Ok(entity))?;
        Some((&self.shared.get(&running.key)?.simulation, running.system?))
    }

    pub fn fired_count(&self) -> usize {
        self.busy.range(Err(0)..).count()
    }

    pub fn awake_and_asleep(&self) -> [usize; 2] {
        let awake = self.busy.iter().filter(|owner| self.running[*owner].system.is_some()).count();
        [awake, self.running.len() - awake]
    }

    pub fn is_running(&self, entity: Id, emitter: &Emitter) -> bool {
        let running = self.running.get(&Ok(entity));
        running
            .is_some_and(|running| (running.key, running.seed, running.until) == (emitter.key(), emitter.seed, NEVER))
    }

    /// Its simulation is there already.
    pub fn insert(&mut self, owner: Owner, running: Running) {
        let Some(shared) = self.shared.get_mut(&running.key) else { return };
        shared.users += 1;
        self.busy.extend((running.system.is_some() || running.until != NEVER).then_some(owner));
        if let Ok(id) = owner {
            self.reaches.set(id, shared.reach(&running.source).map(Into::into));
        }
        self.running.insert(owner, running);
    }

    /// With their particles.
    pub fn end(&mut self, owners: &[Owner]) {
        self.put_to_sleep(owners);
        for owner in owners {
            let Some(old) = self.running.remove(owner) else { continue };
            self.busy.remove(owner);
            owner.iter().for_each(|id| self.reaches.set(*id, None));
            self.shared.entry(old.key).and_modify(|shared| shared.users -= 1);
        }
    }

    fn put_to_sleep(&mut self, owners: &[Owner]) {
        let mut ended = BTreeMap::<SimulationKey, Vec<SystemId>>::new();
        for owner in owners {
            let Some(running) = self.running.get_mut(owner) else { continue };
            ended.entry(running.key).or_default().extend(running.system.take());
            if running.until == NEVER {
                self.busy.remove(owner);
            }
        }
        for (key, systems) in ended {
            self.shared.entry(key).and_modify(|shared| shared.simulation.remove(&systems));
        }
    }

    /// It first runs in the tick `first`.
    fn start(&mut self, parts: Parts, owner: Owner, emitter: &Emitter, source: Source, original: Id, first: i64) {
        let make = || Shared::new(emitter.space, ParticleSimulation::new(emitter.effect.clone()));
        let Shared { space, simulation, extent, .. } = self.shared.entry(emitter.key()).or_insert_with(make);
        let must_run = extent.is_none() || owner.is_err();
        let running = Running {
            key: emitter.key(),
            system: must_run.then(|| simulation.add(Sampler::seeded(emitter.seed), source, &parts.level(*space))),
            seed: emitter.seed,
            original,
            is_classic: emitter.is_classic,
            source,
            emitted: if source.on { first - (emitter.effect.script.prewarm / TICK) as i64..NEVER } else { 0..0 },
            until: NEVER,
            disturbed_until: if must_run { NEVER } else { -1 },
            wanted_at: first,
        };
        self.insert(owner, running);
    }

    pub fn fire(&mut self, parts: Parts, effect: &Arc<Effect>, (position, rotation): (Vec3, Quat), ticks: u64) {
        self.fired += 1;
        let emitter = Emitter::new(effect.clone(), transom_codecs::map::UNITS_PER_METRE as f32, self.fired);
        let (owner, source) = (Err(self.fired), emitter.space.source(position, rotation, true));
        self.start(parts, owner, &emitter, source, Id(0), parts.now() + 1);
        let until = parts.now().saturating_add_unsigned(ticks).min(NEVER - 1);
        self.running.entry(owner).and_modify(|running| running.until = until);
    }

    /// Runs it up to the end of the tick `last`, and gives how much work that took.
    fn wake(&mut self, parts: Parts, id: Id, last: i64) -> f32 {
        let Some(running) = self.running.get_mut(&Ok(id)).filter(|running| running.system.is_none()) else {
            return 0.0;
        };
        let Some(Shared { space, simulation, extent: Some(extent), .. }) = self.shared.get_mut(&running.key) else {
            return 0.0;
        };
        let (Range { start, end }, period) = (running.emitted.clone(), i64::from(extent.period));
        // By whole periods, so that a drip keeps its time.
        let skipped = (last - i64::from(extent.life) - period - start).max(0) / period * period;
        let first = (start + skipped).min(last + 1);
        let [steps, steps_on] = [last + 1, end.min(last + 1)].map(|end| (end - first).max(0) as u32);
        let steps = if steps_on == 0 { 0 } else { steps };
        let sampler = Sampler::seeded(running.seed.wrapping_add(skipped as u64));
        running.system = Some(simulation.add_older(sampler, running.source, steps, steps_on, &parts.level(*space)));
        self.busy.insert(Ok(id));
        steps as f32 * extent.cost
    }

    pub fn wake_all(&mut self, parts: Parts) {
        let mut all = Vec::from_iter(self.reaches.matching(|_| true));
        all.sort_unstable();
        for id in all {
            self.want(parts, id);
        }
    }

    fn want(&mut self, parts: Parts, id: Id) -> f32 {
        self.running.entry(Ok(id)).and_modify(|running| running.wanted_at = parts.now());
        self.wake(parts, id, parts.now())
    }

    pub fn show(&mut self, parts: Parts, wanted: impl IntoIterator<Item = Id>) {
        let time = parts.entities.clock.shown_time();
        let is_flowing = self.shown_at.replace(time).is_some_and(|last| time > last && time - last < LONGEST_FRAME);
        let mut work_left = if is_flowing { WAKING_A_FRAME } else { f32::INFINITY };
        for id in wanted {
            if work_left > 0.0 || self.of_emitter(id).is_some() {
                work_left -= self.want(parts, id);
            }
        }
    }

    pub fn sleepers(&self, test: impl Fn([Vec3; 2]) -> bool) -> Vec<Sleeper> {
        let sleeper = |id: Id| {
            let (running, [min, max]) = (self.running.get(&Ok(id))?, self.reaches.get(id)?);
            let Shared { space, extent, .. } = self.shared.get(&running.key)?;
            let cost = if running.source.on || running.system.is_some() { extent.as_ref()?.cost } else { 1.0 };
            Some(Sleeper { id, reach: Bounds { min, max }, size: extent.as_ref()?.size / space.units_per_metre, cost })
        };
        self.reaches.matching(test).filter_map(sleeper).collect()
    }

    pub fn largest_particle(&self) -> f32 {
        let sizes = self.shared.values().filter_map(|shared| Some(shared.extent?.size / shared.space.units_per_metre));
        sizes.fold(0.0, f32::max)
    }

    /// It looks only at the entities that have changed.
    pub fn follow_emitters(&mut self, parts: Parts) {
        for id in BTreeSet::from_iter(parts.entities.changed()) {
            let entity = parts.entities.get(id).filter(|entity| !entity.stored);
            if let Some((entity, emitter)) = entity.and_then(|entity| Some((entity, entity.emitter.as_deref()?))) {
                self.drive(parts, id, entity, emitter);
            } else if let Some(running) = self.running.get_mut(&Ok(id)).filter(|running| running.until == NEVER) {
                (running.until, running.emitted.end) = (parts.now() - 1, running.emitted.end.min(parts.now()));
                running.source.on = false;
                self.busy.insert(Ok(id));
            }
        }
    }

    fn drive(&mut self, parts: Parts, id: Id, entity: &EntityInstance, emitter: &Emitter) {
        let (source, now) =
            (emitter.space.source(entity.pose.translation, entity.pose.rotation, entity.enabled), parts.now());
        if !self.is_running(id, emitter) {
            self.end(&[Ok(id)]);
            self.start(parts, Ok(id), emitter, source, entity.original, now);
        }
        let Some(before) = self.running.get(&Ok(id)).map(|running| running.source) else { return };
        let has_moved = (source.position, source.rotation) != (before.position, before.rotation);
        if has_moved && !emitter.has_jumped || !emitter.bursts.is_empty() {
            self.wake(parts, id, now - 1);
        }
        let Some((running, shared)) = self.running.get_mut(&Ok(id)).zip(self.shared.get_mut(&emitter.key())) else {
            return;
        };
        (running.source, running.is_classic) = (source, emitter.is_classic);
        if source.on != before.on {
            running.emitted = if source.on { now..NEVER } else { running.emitted.start..now };
        }
        if has_moved {
            self.reaches.set(id, shared.reach(&source).map(Into::into));
        }
        let Some(system) = running.system else { return };
        if let Some(extent) = shared.extent.filter(|_| has_moved || !emitter.bursts.is_empty()) {
            running.disturbed_until = now + i64::from(extent.life);
        }
        shared.simulation.drive(system, source, emitter.has_jumped);
        for count in &emitter.bursts {
            shared.simulation.burst(system, *count);
        }
    }

    pub fn step(&mut self, parts: Parts) {
        let (now, mut ended, mut unwanted) = (parts.now(), Vec::new(), Vec::new());
        for (owner, running) in self.busy.iter().map(|owner| (*owner, &self.running[owner])) {
            let Some(Shared { simulation, extent, .. }) = self.shared.get_mut(&running.key) else { continue };
            if running.until < now {
                running.system.into_iter().for_each(|system| simulation.stop(system));
                let life = extent.filter(|_| running.system.is_none()).map_or(LINGERING, |extent| extent.life.into());
                let is_spent = running.system.is_some_and(|system| simulation.is_spent(system));
                ended.extend((is_spent || now - running.until >= life).then_some(owner));
            } else if now > running.disturbed_until && now - running.wanted_at > WAKEFUL {
                unwanted.push(owner);
            }
        }
        self.end(&ended);
        self.put_to_sleep(&unwanted);
        self.shared.retain(|_, shared| shared.users > 0);
        for Shared { space, simulation, .. } in self.shared.values_mut() {
            simulation.step(&parts.level(*space));
        }
    }

    pub fn batches(&self, parts: Parts, strength: impl Fn(&Showing) -> f32) -> Vec<Arc<ParticleBatch>> {
        let mut awake = BTreeMap::<SimulationKey, Vec<_>>::new();
        for (owner, running) in self.busy.iter().map(|owner| (*owner, &self.running[owner])) {
            awake.entry(running.key).or_default().extend(running.system.map(|system| (owner, system.index(), running)));
        }
        let (clock, mut batches) = (parts.entities.clock, BTreeMap::new());
        for (own, Shared { space, simulation, .. }) in awake.iter().map(|(key, own)| (own, &self.shared[key])) {
            let bounds = simulation.bounds(*space, clock.blend());
            let mut strengths = vec![0.0; bounds.len()];
            for &(owner, index, running) in own.iter().filter(|(_, index, _)| bounds[*index].valid().is_some()) {
                let sleeper = owner.ok().filter(|_| parts.now() > running.disturbed_until);
                strengths[index] = strength(&Showing { original: running.original, bounds: bounds[index], sleeper });
            }
            let surroundings = &parts.level(*space);
            let params =
                ParticleDrawParams { space: *space, blend: clock.blend(), time: clock.time() as f32, surroundings };
            let mut quads = simulation.quads(&strengths, &params);
            for &(owner, index, running) in own {
                let (effect, quads) = (simulation.effect().clone(), std::mem::take(&mut quads[index]));
                let keeps_order = running.is_classic && effect.script.dialect == Dialect::Spirit;
                let batch =
                    ParticleBatch { emitter: running.original, bounds: bounds[index], effect, keeps_order, quads };
                batches.extend((!batch.quads.is_empty()).then(|| (owner, batch.into())));
            }
        }
        batches.into_values().collect()
    }
}
