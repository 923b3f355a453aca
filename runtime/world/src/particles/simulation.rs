//! Steps all the systems of one script together.

use std::cmp::Reverse;
use std::sync::Arc;

use glam::Vec3;
use serde::{Deserialize, Serialize};
use transom_codecs::aurora::{Effect, Occasion, Spray};

use super::birth::Parent;
use super::pool::{NEVER, Particle, Pool};
use super::{Sampler, Source, Surroundings};
use crate::clock::TICK;

/// A bounce leaves a particle this far off the surface, in script units, so that its next trace starts outside.
const CLEARANCE: f32 = 1.0 / 32.0;
/// A slower touch, in units a second, is lying on a surface and not hitting it.
const LEAST_IMPACT: f32 = 16.0;
/// Late enough for a system to have started before it.
const FIRST_STEP: u32 = 1 << 16;
/// One look at so many steps of a particle's way can spare all their traces.
const LOOK_AHEAD: u32 = 8;
/// Warming up ends early after this many steps of particles.
const MAX_WARMING: usize = 20_000_000;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct SystemId(pub(super) u32);

impl SystemId {
    pub(crate) fn index(self) -> usize {
        self.0 as usize
    }
}

/// One emitter's share of a simulation.
#[derive(Clone, Serialize, Deserialize)]
struct System {
    source: Source,
    sampler: Sampler,
    started: u32,
    slots_used: usize,
    births: u64,
    /// A bit for each of the script's roots that lives.
    roots: u32,
    is_emitting: bool,
    /// Its lifetime or its kill condition has ended emission for good.
    is_stopped: bool,
    /// Its next move gives it no speed.
    has_jumped: bool,
}

#[derive(Clone, Copy, Serialize, Deserialize)]
enum Happening {
    /// With the normal of the surface.
    Hit(Vec3),
    Due(usize),
    Death,
}

#[derive(Clone, Copy, Serialize, Deserialize)]
struct Event {
    system: u32,
    serial: u64,
    pool: usize,
    index: usize,
    what: Happening,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct ParticleSimulation {
    #[serde(skip, default = "Effect::placeholder")]
    effect: Arc<Effect>,
    /// Ignores the script's top-level `lifetime` and `killcondition`.
    pub is_endless: bool,
    systems: Vec<Option<System>>,
    free: Vec<u32>,
    /// One for each type, and then one for each root.
    pools: Vec<Pool>,
    now: u32,
    /// By type, how many births a full pool has refused.
    refused: Vec<u64>,
    events: Vec<Event>,
}

impl ParticleSimulation {
    pub fn new(effect: Arc<Effect>) -> Self {
        let types = &effect.script.types;
        let kinds = (0..types.len()).chain(effect.script.roots.iter().copied());
        let timed = |kind: usize| if types[kind].children().next().is_some() { types[kind].sprays.len() } else { 0 };
        let (pools, refused) = (kinds.map(|kind| Pool::new(kind, timed(kind))).collect(), vec![0; types.len()]);
        Self {
            effect,
            is_endless: false,
            systems: Vec::new(),
            free: Vec::new(),
            pools,
            now: FIRST_STEP,
            refused,
            events: Vec::new(),
        }
    }

    /// After it has been read from a saved game, which leaves that out.
    pub(crate) fn with_effect(self, effect: Arc<Effect>) -> Self {
        Self { effect, ..self }
    }

    pub fn effect(&self) -> &Arc<Effect> {
        &self.effect
    }

    pub fn add(&mut self, sampler: Sampler, source: Source, surroundings: &impl Surroundings) -> SystemId {
        let steps = if source.on { (self.effect.script.prewarm / TICK) as u32 } else { 0 };
        self.add_older(sampler, source, steps, steps, surroundings)
    }

    /// One that has run for so many steps already, and was on for the first of them.
    pub(crate) fn add_older(
        &mut self,
        sampler: Sampler,
        source: Source,
        steps: u32,
        steps_on: u32,
        surroundings: &impl Surroundings,
    ) -> SystemId {
        let system = System {
            source,
            sampler,
            started: self.now - steps,
            slots_used: 0,
            births: 0,
            roots: 0,
            is_emitting: false,
            is_stopped: false,
            has_jumped: false,
        };
        let slot = self.free.pop().unwrap_or(self.systems.len() as u32);
        self.systems.resize_with(self.systems.len().max(slot as usize + 1), || None);
        self.systems[slot as usize] =
            if steps == 0 { Some(system) } else { self.warmed(system, slot, steps_on, surroundings) };
        self.drive(SystemId(slot), source, false);
        SystemId(slot)
    }

    /// Runs a system by itself up to the present, and takes in its particles.
    fn warmed(&mut self, system: System, slot: u32, steps_on: u32, surroundings: &impl Surroundings) -> Option<System> {
        let (source, off_at) = (system.source, system.started + steps_on);
        let mut alone = Self {
            now: system.started,
            systems: vec![Some(system)],
            is_endless: self.is_endless,
            ..Self::new(self.effect.clone())
        };
        let mut work = 0;
        while alone.now < self.now && work < MAX_WARMING {
            alone.drive(SystemId(0), Source { on: alone.now < off_at, ..source }, false);
            alone.step(surroundings);
            work += alone.count();
        }
        let later = |step: u32| step.saturating_add(self.now - alone.now);
        for (from, to) in alone.pools.iter_mut().zip(&mut self.pools) {
            while let Some(last) = from.len().checked_sub(1) {
                for (own, timers) in from.timers.iter().zip(&mut to.timers) {
                    timers.push(super::pool::Timer { due: later(own[last].due), ..own[last] });
                }
                let mut row = from.remove(last);
                (row.system, row.dies, row.record.born) = (slot, later(row.dies), later(row.record.born));
                to.push(row);
            }
        }
        alone.systems.pop().flatten()
    }

    /// With all their particles.
    pub fn remove(&mut self, ids: &[SystemId]) {
        for id in ids {
            self.free.extend(self.systems[id.index()].take().map(|_| id.0));
        }
        if ids.is_empty() {
            return;
        }
        for pool in &mut self.pools {
            for index in (0..pool.len()).rev() {
                if self.systems[pool.systems[index] as usize].is_none() {
                    pool.remove(index);
                }
            }
        }
    }

    fn system(&self, id: SystemId) -> Option<&System> {
        self.systems.get(id.index())?.as_ref()
    }

    /// With `has_jumped`, the move gives the particles no speed.
    pub fn drive(&mut self, id: SystemId, source: Source, has_jumped: bool) {
        if let Some(system) = &mut self.systems[id.index()] {
            (system.source, system.has_jumped) = (source, has_jumped);
        }
    }

    /// It emits no more, whatever its source says.
    pub fn stop(&mut self, id: SystemId) {
        if let Some(system) = &mut self.systems[id.index()] {
            system.is_stopped = true;
        }
    }

    /// Sets off the bursts of a system's roots, on or off. A script with none gets a second's worth of each steady
    /// spray.
    pub fn burst(&mut self, id: SystemId, count: Option<usize>) {
        let effect = self.effect.clone();
        let sprays =
            || effect.script.roots.iter().flat_map(|root| effect.script.types[*root].children()).map(|child| child.1);
        let has_bursts = sprays().any(Spray::is_one_off);
        for spray in sprays().filter(|spray| spray.occasion == Occasion::Life && (spray.is_one_off() || !has_bursts)) {
            let Some(System { sampler, source, .. }) = &mut self.systems[id.index()] else { return };
            let rate = Some(sampler.sample(spray.rate)).filter(|rate| *rate >= 0.0).unwrap_or(1.0 / TICK);
            let own = sampler.count(spray).saturating_mul(if has_bursts { 1 } else { rate.ceil() as usize });
            let parent = Parent { position: source.position, velocity: Vec3::ZERO, heading: None, is_root: true };
            self.emit(id.0, spray, parent, count.unwrap_or(own));
        }
    }

    pub fn slots_used(&self, id: SystemId) -> usize {
        self.system(id).map_or(0, |system| system.slots_used)
    }

    pub fn is_spent(&self, id: SystemId) -> bool {
        self.system(id).is_none_or(|system| system.is_stopped && system.slots_used == 0)
    }

    /// Of particles, without their overlays.
    pub fn count(&self) -> usize {
        self.pools.iter().map(Pool::len).sum()
    }

    /// Whether stepping could change how it looks.
    pub fn is_moving(&self) -> bool {
        let script = &self.effect.script;
        let is_busy = |pool: &Pool| {
            script.types[pool.kind].sprite.is_some() && pool.len() > 0
                || pool.timers.iter().flatten().any(|timer| timer.due != NEVER)
        };
        let (free, roots) = self.pools.split_at(script.types.len());
        let is_starting = |system: &System| {
            !system.is_stopped && system.roots == 0 && (system.source.on || script.lifetime.is_some())
        };
        free.iter().any(|pool| pool.len() > 0)
            || roots.iter().any(is_busy)
            || self.systems.iter().flatten().any(is_starting)
    }

    pub(crate) fn capacity(&self) -> usize {
        self.systems.len()
    }

    /// By type.
    pub fn refused(&self) -> &[u64] {
        &self.refused
    }

    /// By type, the slots in use.
    pub fn live(&self) -> Vec<usize> {
        let (script, mut live) = (&self.effect.script, vec![0; self.refused.len()]);
        for pool in &self.pools {
            live[pool.kind] += pool.len();
            for (depth, kind) in script.layers(pool.kind).skip(1).enumerate() {
                live[kind] += pool.records.iter().filter(|record| record.overlays.len() > depth).count();
            }
        }
        live
    }

    /// In no particular order.
    pub fn particles(&self) -> impl Iterator<Item = Particle<'_>> {
        self.pools.iter().flat_map(|pool| (0..pool.len()).map(|index| pool.particle(index, self.now)))
    }

    pub fn step(&mut self, surroundings: &impl Surroundings) {
        self.now += 1;
        self.switch_roots(surroundings);
        let (mut events, now, types) = (std::mem::take(&mut self.events), self.now, &self.effect.script.types);
        for (at, pool) in self.pools.iter_mut().enumerate() {
            let event = |pool: &Pool, index: usize, what| Event {
                system: pool.systems[index],
                serial: pool.records[index].serial,
                pool: at,
                index,
                what,
            };
            if at >= types.len() {
                follow_sources(pool, &self.systems, now);
            } else {
                pool.integrate();
                let collides = types[pool.kind].collides;
                for index in (0..pool.len()).take_while(|_| collides || surroundings.has_portals()) {
                    let normal = meet_surroundings(pool, index, collides, now, surroundings);
                    events.extend(normal.map(|normal| event(pool, index, Happening::Hit(normal))));
                }
            }
            for (spray, timers) in pool.timers.iter().enumerate() {
                let due =
                    timers.iter().enumerate().filter(|(index, timer)| timer.due <= now && pool.dies[*index] > now);
                events.extend(due.map(|(index, _)| event(pool, index, Happening::Due(spray))));
            }
            events.extend(pool.dying(now).map(|index| event(pool, index, Happening::Death)));
        }
        // Newest first, as in the games, where a spray can use the slots that newer particles have just freed.
        events.sort_by_key(|event| (event.system, Reverse(event.serial)));
        let effect = self.effect.clone();
        events.retain(|event| self.handle(event, &effect));
        events.sort_unstable_by_key(|event| Reverse(event.index));
        for dead in events.drain(..) {
            self.pools[dead.pool].remove(dead.index);
        }
        self.events = events;
    }

    fn switch_roots(&mut self, surroundings: &impl Surroundings) {
        let effect = self.effect.clone();
        let (script, all) = (&effect.script, u32::MAX >> (32 - effect.script.roots.len()));
        let (lifetime, killer) = if self.is_endless { (None, None) } else { (script.lifetime, script.kill_condition) };
        for slot in 0..self.systems.len() {
            let Some(system) = &mut self.systems[slot] else { continue };
            system.is_stopped |= lifetime.is_some_and(|lifetime| (self.now - system.started) as f32 * TICK > lifetime)
                || killer.is_some_and(|killer| surroundings.contents(system.source.position) == killer);
            system.is_emitting = !system.is_stopped && (system.source.on || lifetime.is_some());
            if system.is_emitting && system.roots != all {
                let (known, position) = (system.roots, system.source.position);
                // Born a step ago, since it is stepped at once.
                let born = (0..script.roots.len()).filter(|root| {
                    known >> root & 1 == 0
                        && self.spawn(slot as u32, script.types.len() + root, self.now - 1, (position, Vec3::ZERO))
                });
                let born: u32 = born.map(|root| 1 << root).sum();
                if let Some(system) = &mut self.systems[slot] {
                    system.roots |= born;
                }
            }
        }
    }

    /// Whether the particle is dead now.
    fn handle(&mut self, event: &Event, effect: &Effect) -> bool {
        let (&Event { index, what, .. }, now, pool) = (event, self.now, &mut self.pools[event.pool]);
        let Some(system) = &mut self.systems[event.system as usize] else { return false };
        let (kind, root) = (&effect.script.types[pool.kind], event.pool.checked_sub(effect.script.types.len()));
        let velocity = pool.velocity(index);
        let mut parent = Parent {
            position: pool.position(index),
            velocity,
            heading: root.is_none().then_some(velocity),
            is_root: root.is_some(),
        };
        let (mut has_hit, mut is_dead) = (false, false);
        match what {
            Happening::Due(_) if pool.dies[index] <= now => {}
            Happening::Due(spray) => {
                let count = system.sampler.rewind(
                    &kind.sprays[spray],
                    &mut pool.timers[spray][index],
                    pool.records[index].born,
                    now,
                );
                self.emit(event.system, &kind.sprays[spray], parent, count);
                return false;
            }
            Happening::Hit(normal) => {
                let into = normal * velocity.dot(normal);
                let [friction, bounce] = [kind.bounce_friction, kind.bounce].map(|range| system.sampler.sample(range));
                (parent.velocity, parent.heading) =
                    ((velocity - into) * (1.0 - friction) - into * bounce, Some(normal));
                pool.place(index, parent.position, parent.velocity);
                let hits_left = &mut pool.records[index].hits_left;
                (has_hit, is_dead) = (*hits_left == 1 || into.length() > LEAST_IMPACT, *hits_left == 1);
                *hits_left = hits_left.saturating_sub(has_hit.into());
            }
            Happening::Death => is_dead = true,
        }
        if is_dead {
            pool.dies[index] = now;
            system.slots_used -= 1 + pool.records[index].overlays.len();
            system.roots &= !root.map_or(0, |root| 1 << root);
        }
        for (_, spray) in kind.children().filter(|(_, spray)| {
            spray.occasion == Occasion::Collision && has_hit || spray.occasion == Occasion::Death && is_dead
        }) {
            let count = self.systems[event.system as usize].as_mut().map_or(0, |system| system.sampler.count(spray));
            self.emit(event.system, spray, parent, count);
        }
        is_dead
    }

    fn emit(&mut self, slot: u32, spray: &Spray, parent: Parent, count: usize) {
        let Some(child) = spray.child else { return };
        for made in 0..count {
            let Some(system) = &mut self.systems[slot as usize] else { return };
            let (mut position, velocity) =
                system.sampler.launch(self.effect.script.dialect, spray, &parent, system.source.rotation);
            // Spread over the step, so that a fast parent leaves a line and not clumps.
            if spray.is_exact && spray.burst.is_none() {
                position += (velocity - parent.velocity) * TICK * (1.0 - (made + 1) as f32 / count as f32);
            }
            if !self.spawn(slot, child, self.now, (position, velocity)) {
                return self.refused[child] = self.refused[child].saturating_add((count - made) as u64);
            }
        }
    }

    /// False if the system's pool is full.
    fn spawn(&mut self, slot: u32, pool: usize, born: u32, (position, velocity): (Vec3, Vec3)) -> bool {
        let (script, is_root) = (&self.effect.script, pool >= self.refused.len());
        let (Some(system), pool) = (&mut self.systems[slot as usize], &mut self.pools[pool]) else { return false };
        let Some(spare) = script.pool.checked_sub(system.slots_used + 1) else { return false };
        let mut row = system.sampler.particle(script, pool.kind, born, spare, system.source.rotation);
        (row.position, row.velocity, row.system, row.record.serial) = (position, velocity, slot, system.births);
        row.dies = if is_root { NEVER } else { row.dies };
        system.births += 1;
        system.slots_used += 1 + row.record.overlays.len();
        pool.timers
            .iter_mut()
            .zip(&script.types[pool.kind].sprays)
            .for_each(|(timers, spray)| timers.push(system.sampler.timer(spray, born)));
        pool.push(row);
        true
    }
}

fn follow_sources(roots: &mut Pool, systems: &[Option<System>], now: u32) {
    for index in 0..roots.len() {
        let Some(System { source, is_emitting, has_jumped, .. }) = &systems[roots.systems[index] as usize] else {
            continue;
        };
        let moved = if *has_jumped { Vec3::ZERO } else { source.position - roots.position(index) };
        roots.place(index, source.position, moved / TICK);
        if !is_emitting {
            roots.dies[index] = now;
        }
    }
}

/// Takes a particle that has just moved through any portal, or to any surface that it has hit, whose normal it gives.
fn meet_surroundings(
    pool: &mut Pool,
    index: usize,
    collides: bool,
    now: u32,
    surroundings: &impl Surroundings,
) -> Option<Vec3> {
    let (position, velocity) = (pool.position(index), pool.velocity(index));
    let (from, ahead) = (position - velocity * TICK, position + velocity * TICK);
    if let Some(passage) = surroundings.passage(from, position) {
        pool.place(index, passage.transform_point3(position), passage.transform_vector3(velocity));
        pool.records[index].ahead = (0, false);
        return None;
    }
    if collides && pool.records[index].ahead.0 < now {
        let is_clear = pool.way_of(index, LOOK_AHEAD + 1).is_some_and(|way| surroundings.is_clear(way));
        pool.records[index].ahead = (now + LOOK_AHEAD, is_clear);
    }
    let is_free = !collides || pool.records[index].ahead.1;
    if is_free || pool.dies[index] <= now || !ahead.is_finite() || surroundings.passage(from, ahead).is_some() {
        return None;
    }
    // The games trace only the next move, and so let particles sink; this traces the one just made as well.
    let (point, normal) = surroundings.trace(from, ahead)?;
    pool.place(index, point + normal * CLEARANCE, velocity);
    pool.records[index].bounced = (now, from);
    Some(normal)
}
