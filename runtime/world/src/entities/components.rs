//! The state that an entity has for the components of its class.

use std::sync::Arc;

use glam::Vec3;
use rapier3d::prelude::Pose;
use serde::{Deserialize, Serialize};
use transom_assets::Assets;
use transom_codecs::aurora::Effect;
use transom_core::component::{BOUNCE, CARRIED, CLASSIC, COLOR, DIALECT, FRICTION, MASS, SCRIPT, UNITS_PER_METRE};
use transom_core::{Body, Bounds, ClassSchema, Component, Dialect, Resolved};
use transom_level::Names;

use crate::particles::Space;

/// In kilograms a cubic metre.
const DEBRIS_DENSITY: f32 = 600.0;

/// How an entity takes part in physics.
#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
pub enum BodyType {
    None,
    /// Only its behaviour moves it.
    Kinematic,
    Dynamic(DynamicBody),
}

impl BodyType {
    pub(super) fn of(class: &ClassSchema, values: &Resolved, bounds: Bounds) -> Self {
        let dynamic = |kind, [mass, friction, bounce]: [f32; 3], can_be_carried| {
            Some(Self::Dynamic(DynamicBody { kind, mass, friction, bounce, can_be_carried }))
        };
        let declared = class.components.iter().find_map(|component| match component {
            Component::Prop => {
                dynamic(BodyCategory::Prop, [MASS, FRICTION, BOUNCE].map(|key| values.get(key)), values.get(CARRIED))
            }
            Component::Ball => dynamic(BodyCategory::Ball, [1.0, 0.0, 1.0], false),
            Component::Debris => {
                let mass = (bounds.size().element_product() * DEBRIS_DENSITY).clamp(1.0, 500.0);
                dynamic(BodyCategory::Debris, [mass, 0.6, 0.1], false)
            }
            Component::Collider(flag) => flag.is_none_or(|key| values.get(key)).then_some(Self::Kinematic),
            _ => None,
        });
        declared.unwrap_or(if matches!(class.body, Body::Solid | Body::Storage) { Self::Kinematic } else { Self::None })
    }
}

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
pub struct DynamicBody {
    pub kind: BodyCategory,
    pub mass: f32,
    pub friction: f32,
    pub bounce: f32,
    pub can_be_carried: bool,
}

impl DynamicBody {
    pub(crate) fn is_usable(&self) -> bool {
        self.mass > 0.0 && Vec3::new(self.mass, self.friction, self.bounce).is_finite()
    }
}

/// What moves about, as volumes tell it apart.
#[derive(Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub enum BodyCategory {
    Player,
    Prop,
    /// It is round and weightless.
    Ball,
    /// A prop in all but that it passes through others of its kind, so that hundreds cost little.
    Shard,
    /// Neither volumes nor the player notice it.
    Debris,
}

/// What an entity's volume notices. Start from one of the constants, since more fields may come.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Senses {
    /// The player, while alive.
    pub player: bool,
    /// Props, and the loose pieces of what has been cut.
    pub props: bool,
    /// Energy balls.
    pub balls: bool,
    /// Of props and balls, only those of this name, unless it is empty. A `*` stands for any text.
    pub only_named: String,
}

impl Senses {
    /// How an entity with no volume starts.
    pub const NOTHING: Self = Self { player: false, props: false, balls: false, only_named: String::new() };
    /// How a game's volume starts.
    pub const PLAYER_AND_PROPS: Self = Self { player: true, props: true, balls: false, only_named: String::new() };

    pub(crate) fn accepts(&self, category: BodyCategory, name: &str) -> bool {
        let has_name = || self.only_named.is_empty() || Names::fits(&self.only_named, name);
        match category {
            BodyCategory::Player => self.player,
            BodyCategory::Prop | BodyCategory::Shard => self.props && has_name(),
            BodyCategory::Ball => self.balls && has_name(),
            BodyCategory::Debris => false,
        }
    }
}

/// A model that is stretched along straight pieces.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Beam {
    pub model: String,
    /// In the world.
    pub segments: Vec<[Vec3; 2]>,
}

/// What a behaviour has said of its moving part.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Mover {
    /// The offsets that it comes to rest at.
    pub stops: Vec<Pose>,
    /// Of a door: it is out of the way.
    pub is_open: bool,
    /// Of a door: it opens for whoever comes, so a path may lead through it while it is shut.
    pub opens_on_request: bool,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum PortalKind {
    /// The colour is in linear light.
    Portal {
        color: Vec3,
    },
    Mirror,
    Monitor,
    /// Where a shot has failed.
    Miss {
        color: Vec3,
    },
}

impl PortalKind {
    pub(super) fn of(class: &ClassSchema, values: &Resolved) -> Option<Self> {
        class.components.iter().find_map(|component| match component {
            Component::Portal => Some(Self::Portal { color: values.color(COLOR.name()) }),
            Component::Mirror => Some(Self::Mirror),
            Component::Monitor => Some(Self::Monitor),
            _ => None,
        })
    }
}

/// What an emitter asks for.
#[derive(Clone)]
pub struct Emitter {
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

impl Emitter {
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

    pub(super) fn of(values: &Resolved, assets: &Assets, seed: u64) -> Self {
        let dialect = values.get(DIALECT).parse().unwrap_or(Dialect::Spirit);
        let effect = values.path(SCRIPT.name()).map_or_else(Effect::placeholder, |path| assets.effect(&path, dialect));
        Self { is_classic: values.get(CLASSIC), ..Self::new(effect, values.get(UNITS_PER_METRE), seed) }
    }

    /// After an edit: its particles go on, unless its script has changed.
    pub(crate) fn continue_from(&mut self, old: &Self) {
        self.has_jumped = true;
        if Arc::ptr_eq(&self.effect, &old.effect) {
            self.seed = old.seed;
        }
    }
}
