//! The Aurora simulation, in the script's own units and axes (Z up).
//!
//! It keeps the games' quirks that scripts were tuned to (one spawn a step, each family's signs) and drops their
//! faults: overlays are layers of their parent, and the move that is really made is traced too.

mod direction;
mod draw;
mod particle;

use std::sync::Arc;

use glam::{Quat, Vec3};
use transom_formats::aurora::{Contents, Dialect, Effect, Range};

pub use particle::{Layer, Particle};

/// The entity that a system is tied to.
#[derive(Clone, Copy, Debug)]
pub struct Source {
    pub position: Vec3,
    pub rotation: Quat,
    pub on: bool,
}

impl Source {
    pub const AT_ORIGIN: Self = Self { position: Vec3::ZERO, rotation: Quat::IDENTITY, on: true };
}

pub trait Surroundings {
    /// The first point between two that is on a surface, and the surface's normal.
    fn trace(&self, _from: Vec3, _to: Vec3) -> Option<(Vec3, Vec3)> {
        None
    }

    /// If a move goes into a portal: how far along, and where that leads.
    fn passage(&self, _from: Vec3, _to: Vec3) -> Option<(f32, glam::Affine3A)> {
        None
    }

    fn contents(&self, _point: Vec3) -> Contents {
        Contents::Empty
    }
}

/// Nothing to collide with.
pub struct Void;

impl Surroundings for Void {}

pub enum Sampler {
    Random(fastrand::Rng),
    /// Every range gives its middle.
    Midpoint,
}

impl Sampler {
    pub fn seeded(seed: u64) -> Self {
        Self::Random(fastrand::Rng::with_seed(seed))
    }

    fn sample(&mut self, range: Range) -> f32 {
        match self {
            _ if range.0 == range.1 => range.0,
            Self::Random(random) => range.at(random.f32()),
            Self::Midpoint => range.at(0.5),
        }
    }
}

pub struct System {
    effect: Arc<Effect>,
    sampler: Sampler,
    /// Oldest first.
    particles: Vec<Particle>,
    slots_used: usize,
    has_main: bool,
    age: f32,
    /// Its lifetime or its kill condition has ended emission for good.
    stopped: bool,
    endless: bool,
}

impl System {
    pub fn new(effect: Arc<Effect>, sampler: Sampler) -> Self {
        Self {
            effect,
            sampler,
            particles: Vec::new(),
            slots_used: 0,
            has_main: false,
            age: 0.0,
            stopped: false,
            endless: false,
        }
    }

    /// Ignores the script's top-level `lifetime` and `killcondition`.
    pub fn endless(self) -> Self {
        Self { endless: true, ..self }
    }

    pub fn effect(&self) -> &Arc<Effect> {
        &self.effect
    }

    /// Oldest first.
    pub fn particles(&self) -> &[Particle] {
        &self.particles
    }

    pub fn slots_used(&self) -> usize {
        self.slots_used
    }

    pub fn is_spent(&self) -> bool {
        self.stopped && self.particles.is_empty()
    }

    /// Moves the main particle without giving it the speed of the jump.
    pub fn teleport(&mut self, position: Vec3) {
        self.particles.iter_mut().filter(|particle| particle.is_main).for_each(|main| main.position = position);
    }

    pub fn step(&mut self, dt: f32, source: &Source, surroundings: &impl Surroundings) {
        let effect = self.effect.clone();
        let script = &effect.script;
        self.age += dt;
        let lifetime = script.lifetime.filter(|_| !self.endless);
        let killer = script.kill_condition.filter(|_| !self.endless);
        self.stopped |= lifetime.is_some_and(|lifetime| self.age > lifetime)
            || killer.is_some_and(|killer| surroundings.contents(source.position) == killer);
        let on = !self.stopped && (source.on || lifetime.is_some());
        if on && !self.has_main && self.spawn(script.main, source.position, Vec3::ZERO, source) {
            self.has_main = true;
            self.particles.last_mut().into_iter().for_each(|main| main.is_main = true);
        }

        // Newest first, so that the main particle can use slots freed in this step. Children wait for the next.
        for index in (0..self.particles.len()).rev() {
            let particle = &mut self.particles[index];
            let kind = &script.types[particle.layer.kind];
            particle.age += dt;
            particle.previous_position = particle.position;
            if if particle.is_main { !on } else { particle.has_expired() } {
                particle.is_dead = true;
                self.has_main &= !particle.is_main;
                self.slots_used -= 1 + particle.overlays.len();
                continue;
            }
            if particle.is_main {
                let moved = source.position - particle.position;
                particle.velocity = match script.dialect {
                    Dialect::Spirit => moved / dt,
                    Dialect::Xash => source.rotation * Vec3::X * moved.length() * dt,
                };
                particle.position = source.position;
            } else {
                particle.travel(dt, kind, &mut self.sampler, surroundings);
            }
            particle.advance_ramps(dt);
            if let Some(child) = kind.spray.filter(|_| particle.age > particle.next_spray) {
                particle.next_spray = particle.age + 1.0 / self.sampler.sample(kind.spray_rate);
                let [force, pitch, yaw] =
                    [kind.spray_force, kind.spray_pitch, kind.spray_yaw].map(|it| self.sampler.sample(it));
                let velocity =
                    particle.velocity + direction::spray(script.dialect, pitch, yaw, source.rotation) * force;
                let position = particle.position;
                self.spawn(child, position, velocity, source);
            }
        }
        self.particles.retain(|particle| !particle.is_dead);
    }

    /// False if the pool is full.
    fn spawn(&mut self, kind: usize, position: Vec3, velocity: Vec3, source: &Source) -> bool {
        let script = &self.effect.script;
        let Some(spare) = script.pool.checked_sub(self.slots_used + 1) else { return false };
        let mut particle = Particle::born(script, kind, spare, source.rotation, &mut self.sampler);
        (particle.position, particle.previous_position, particle.velocity) = (position, position, velocity);
        self.slots_used += 1 + particle.overlays.len();
        self.particles.push(particle);
        true
    }
}
