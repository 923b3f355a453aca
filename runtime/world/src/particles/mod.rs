//! The Aurora simulation, in the script's own units and axes (Z up).
//!
//! It keeps the games' quirks that scripts were tuned to (one spawn a step, each family's signs) and drops their
//! faults: overlays are layers of their parent, and the move that is really made is traced too.
//!
//! All emitters of a script share one [`ParticleSimulation`], which has an array for each property of each type. Only position and
//! velocity are stepped. Whatever changes linearly is worked out from the age, when it is drawn.

mod birth;
mod direction;
mod draw;
mod extent;
mod pool;
mod preview;
mod simulation;

use glam::{Affine3A, Quat, Vec3};
use serde::{Deserialize, Serialize};
use transom_codecs::aurora::{Contents, Range};
use transom_core::Bounds;

pub use self::birth::fan;
pub use self::direction::Space;
pub(crate) use self::draw::ParticleDrawParams;
pub use self::draw::{ParticleBatch, Quad};
pub(crate) use self::extent::Extent;
pub use self::pool::{Layer, Particle};
pub use self::preview::{EffectPreview, Motion, ParticleCounts, PoolEstimate, PreviewSettings};
pub use self::simulation::{ParticleSimulation, SystemId};

/// The entity that a system is tied to.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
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

    /// Whether there is certainly no surface in a box.
    fn is_clear(&self, _bounds: Bounds) -> bool {
        false
    }

    fn has_portals(&self) -> bool {
        false
    }

    /// If a move goes into a portal, where that leads.
    fn passage(&self, _from: Vec3, _to: Vec3) -> Option<Affine3A> {
        None
    }

    fn contents(&self, _point: Vec3) -> Contents {
        Contents::Empty
    }

    fn is_in_spotlight(&self, _point: Vec3) -> bool {
        false
    }

    /// What a script with a `lightmodel` is multiplied by.
    fn light(&self, _point: Vec3) -> Vec3 {
        Vec3::ONE
    }
}

/// Nothing to collide with.
pub struct Void;

impl Surroundings for Void {}

/// A floor at this height.
pub struct Ground(pub f32);

impl Surroundings for Ground {
    fn trace(&self, from: Vec3, to: Vec3) -> Option<(Vec3, Vec3)> {
        (from.z >= self.0 && to.z < self.0).then(|| (from.lerp(to, (from.z - self.0) / (from.z - to.z)), Vec3::Z))
    }

    fn contents(&self, point: Vec3) -> Contents {
        if point.z < self.0 { Contents::Solid } else { Contents::Empty }
    }
}

#[derive(Clone, Serialize, Deserialize)]
pub enum Sampler {
    Random(#[serde(with = "crate::random")] fastrand::Rng),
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

    /// From 0 to 1.
    fn share(&mut self) -> f32 {
        self.sample(Range(0.0, 1.0))
    }
}
