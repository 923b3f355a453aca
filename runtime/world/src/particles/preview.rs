//! One effect by itself, which can be stepped, scrubbed and counted.

use std::sync::Arc;
use std::time::{Duration, Instant};

use glam::{Quat, Vec3};
use transom_codecs::aurora::{Effect, MAX_POOL, Script};
use transom_core::{Bounds, Id};

use super::{Ground, ParticleBatch, ParticleDrawParams, ParticleSimulation, Sampler, Source, Space, SystemId};
use crate::clock::TICK;

const SPACE: Space = Space { units_per_metre: 32.0 };
/// Of particles, in one call that catches up. A longer way takes several.
const STEPS_AT_ONCE: usize = 1_000_000;

/// What the emitter does.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Motion {
    #[default]
    Still,
    Moving,
    Turning,
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct PreviewSettings {
    pub seed: u64,
    pub motion: Motion,
    /// Of the emitter over the floor, in metres.
    pub height: f32,
}

/// Each by type, after one step.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct ParticleCounts {
    pub live: Vec<usize>,
    /// Since the start.
    pub refused: Vec<u64>,
}

pub struct EffectPreview {
    settings: PreviewSettings,
    simulation: ParticleSimulation,
    system: SystemId,
    /// How many steps it has run.
    step: usize,
    /// For each step that has ever been run.
    pub history: Vec<ParticleCounts>,
    /// Around all that it has shown, in the world.
    pub bounds: Bounds,
    /// The time that those took, and their particles.
    pub cost: (Duration, usize),
}

impl EffectPreview {
    pub fn new(effect: Arc<Effect>, settings: PreviewSettings) -> Self {
        let (simulation, system) = Self::start(effect, &settings);
        Self {
            settings,
            simulation,
            system,
            step: 0,
            history: Vec::new(),
            bounds: Bounds::around(Vec3::ZERO, 0.25),
            cost: Default::default(),
        }
    }

    fn start(effect: Arc<Effect>, settings: &PreviewSettings) -> (ParticleSimulation, SystemId) {
        let mut simulation = ParticleSimulation::new(effect);
        let system = simulation.add(Sampler::seeded(settings.seed), settings.source(0), &settings.ground());
        (simulation, system)
    }

    pub fn effect(&self) -> &Arc<Effect> {
        self.simulation.effect()
    }

    pub fn settings(&self) -> PreviewSettings {
        self.settings
    }

    pub fn step(&self) -> usize {
        self.step
    }

    /// The emitter's position and its +X, in the world.
    pub fn emitter(&self) -> [Vec3; 2] {
        let source = self.settings.source(self.step);
        [SPACE.to_world(source.position), SPACE.to_world(source.rotation * Vec3::X).normalize()]
    }

    /// The same step is the same picture, however it is reached. False if it must be called again to get there.
    pub fn go_to(&mut self, step: usize) -> bool {
        if step < self.step {
            ((self.simulation, self.system), self.step) = (Self::start(self.effect().clone(), &self.settings), 0);
        }
        let mut work = 0;
        while self.step < step && work < STEPS_AT_ONCE {
            self.step += 1;
            self.simulation.drive(self.system, self.settings.source(self.step), false);
            let started = Instant::now();
            self.simulation.step(&self.settings.ground());
            work += self.simulation.count();
            if self.history.len() < self.step {
                self.cost = (self.cost.0 + started.elapsed(), self.cost.1 + self.simulation.slots_used(self.system));
                self.history
                    .push(ParticleCounts { live: self.simulation.live(), refused: self.simulation.refused().into() });
                if self.step.is_multiple_of(8) {
                    self.bounds = self.bounds.union(self.simulation.bounds(SPACE, 1.0)[0]);
                }
            }
        }
        self.step == step
    }

    pub fn batch(&self, keeps_order: bool) -> ParticleBatch {
        let params = ParticleDrawParams {
            space: SPACE,
            blend: 1.0,
            time: self.step as f32 * TICK,
            surroundings: &self.settings.ground(),
        };
        let quads = self.simulation.quads(&[1.0], &params).pop().unwrap_or_default();
        ParticleBatch { emitter: Id(0), bounds: self.bounds, effect: self.effect().clone(), keeps_order, quads }
    }
}

impl PreviewSettings {
    fn ground(&self) -> Ground {
        Ground(-self.height * SPACE.units_per_metre)
    }

    fn source(&self, step: usize) -> Source {
        const RADIUS: f32 = 64.0;
        let turn = Quat::from_rotation_z(step as f32 * TICK * 1.5);
        match self.motion {
            Motion::Still => Source::AT_ORIGIN,
            Motion::Turning => Source { rotation: turn, ..Source::AT_ORIGIN },
            Motion::Moving => Source { position: turn * Vec3::NEG_Y * RADIUS, rotation: turn, on: true },
        }
    }
}

/// The pool that a script really needs.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum PoolEstimate {
    Slots(usize),
    /// It was still growing, as one that sprays itself or never dies does.
    Unbounded,
}

impl PoolEstimate {
    /// The peak of runs with no limit, for several seeds, and a twentieth more if those differ.
    pub fn of(script: &Script, settings: PreviewSettings) -> Self {
        let lives = || script.types.iter().map(|kind| kind.lifetime.greatest().max(0.0));
        let steps = ((lives().sum::<f32>() * 2.0 + 8.0).min(240.0) / TICK) as usize;
        let effect = Arc::new(Effect { script: Script { pool: MAX_POOL, ..script.clone() }, sprites: Vec::new() });
        let mut peaks = Vec::new();
        for seed in 0..4 {
            let ((mut simulation, system), mut used) =
                (EffectPreview::start(effect.clone(), &PreviewSettings { seed, ..settings }), Vec::new());
            while used.len() < steps && used.last() != Some(&MAX_POOL) {
                simulation.step(&settings.ground());
                used.push(simulation.slots_used(system));
            }
            let (early, late) = used.split_at(used.len() / 2);
            let peak = late.iter().chain(early).copied().max().unwrap_or(1);
            if peak == MAX_POOL || late.iter().min() > early.iter().max() && late.last() > Some(&(late[0] * 3 / 2)) {
                return Self::Unbounded;
            }
            peaks.push(peak.max(1));
        }
        let most = peaks.iter().copied().max().unwrap_or(1);
        Self::Slots(if peaks.iter().all(|peak| *peak == most) { most } else { most + most.div_ceil(20) }.min(MAX_POOL))
    }
}
