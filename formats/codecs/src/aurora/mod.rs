//! Aurora particle scripts, read as their games read them.

pub mod keys;

mod advice;
mod layout;
mod parse;
mod tokens;

use std::sync::{Arc, LazyLock};

use transom_core::Dialect;

pub use advice::{Advice, Fix};
pub use layout::{Block, Edit, Layout, Part, Setting};
pub use parse::{MAX_POOL, Study, read, study};
pub use tokens::{range, rename_sprite};

use transom_core::{AssetPath, ReadError};

use crate::sprite::Sprite;

/// The property of an emitter whose script must work in the games too.
pub const CLASSIC: &str = "classic";

/// `A..B`, sampled uniformly. A may be the greater.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Range(pub f32, pub f32);

impl Range {
    pub const fn fixed(value: f32) -> Self {
        Self(value, value)
    }

    pub fn at(self, fraction: f32) -> f32 {
        self.0 + fraction * (self.1 - self.0)
    }

    pub fn least(self) -> f32 {
        self.0.min(self.1)
    }

    pub fn greatest(self) -> f32 {
        self.0.max(self.1)
    }

    pub fn is_zero(self) -> bool {
        self == Self::fixed(0.0)
    }
}

/// A value that changes over a particle's life: toward `end` if there is one, else by `rate` a second.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Ramp {
    pub start: Range,
    pub end: Option<Range>,
    pub rate: Range,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum RenderMode {
    #[default]
    Additive,
    /// Alpha-blended.
    Solid,
    /// `texture` and `color`: as solid, but in Spirit alpha darkens instead of fading.
    Texture,
}

/// What fills a point of the world.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Contents {
    Empty,
    Solid,
    Water,
    Special(u8),
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum DrawCondition {
    #[default]
    Always,
    In(Contents),
    Spotlight,
}

/// When a spray goes off.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Occasion {
    /// At its rate, or with a burst and no rate, once at the start.
    #[default]
    Life,
    Collision,
    Death,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Shape {
    #[default]
    Point,
    Box,
    Sphere,
    /// Square to Z.
    Disc,
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Spray {
    /// An index of [`Script::types`].
    pub child: Option<usize>,
    pub rate: Range,
    pub force: Range,
    pub pitch: Range,
    pub yaw: Range,
    pub occasion: Occasion,
    /// How many at a time, if not one.
    pub burst: Option<Range>,
    /// Its rate is not held to one a step.
    pub is_exact: bool,
    pub shape: Shape,
    /// Half the shape along X, and along Y and Z where those differ.
    pub size: [Option<Range>; 3],
    /// In degrees from the direction.
    pub cone: Range,
    /// Its direction and its shape count from the way that the parent flies or faces.
    pub in_parent_space: bool,
    /// The share of the parent's velocity, if not as the dialect has it.
    pub inherit: Option<Range>,
}

impl Spray {
    pub fn is_one_off(&self) -> bool {
        self.occasion == Occasion::Life && self.burst.is_some() && self.rate.is_zero()
    }
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct ParticleType {
    pub name: String,
    pub lifetime: Range,
    pub sprite: Option<AssetPath>,
    pub render_mode: RenderMode,
    pub draw_condition: DrawCondition,
    pub size: Ramp,
    pub frame: Ramp,
    /// Red, green, blue and alpha.
    pub color: [Ramp; 4],
    pub angle: Range,
    pub angle_rate: Range,
    pub gravity: Range,
    pub drag: Range,
    pub wind_strength: Range,
    pub wind_yaw: Range,
    pub collides: bool,
    pub bounce: Range,
    pub bounce_friction: Range,
    /// Beside gravity, along the world's axes.
    pub acceleration: [Range; 3],
    /// It dies at this collision. 0 is never.
    pub hits: Range,
    pub sprays: Vec<Spray>,
    /// An index of [`Script::types`]. Chains of these have no cycles.
    pub overlay: Option<usize>,
}

impl ParticleType {
    fn named(name: &str) -> Self {
        let white = Ramp { start: Range::fixed(1.0), end: Some(Range::fixed(1.0)), ..Ramp::default() };
        Self {
            name: name.into(),
            color: [white; 4],
            angle: Range::fixed(45.0),
            sprays: vec![Spray::default()],
            ..Self::default()
        }
    }

    /// Those that name a type, each with that.
    pub fn children(&self) -> impl Iterator<Item = (usize, &Spray)> {
        self.sprays.iter().filter_map(|spray| Some((spray.child?, spray)))
    }
}

#[derive(Clone, Debug, PartialEq)]
pub struct Script {
    pub dialect: Dialect,
    /// How many particles and overlay layers can live at once.
    pub pool: usize,
    /// The types that are tied to the entity: the main one, and any that are added.
    pub roots: Vec<usize>,
    /// For how many seconds it has run already when it starts.
    pub prewarm: f32,
    pub types: Vec<ParticleType>,
    /// Which attachment of a parent model the effect starts from; 0 is the entity itself.
    pub attachment: i32,
    pub lit: bool,
    pub kill_condition: Option<Contents>,
    /// Seconds of emission.
    pub lifetime: Option<f32>,
    pub warnings: Vec<ReadError>,
    /// What the games would not understand.
    pub extensions: Vec<ReadError>,
    /// An unclosed quote or block. The games run such a script, but it is seldom what its author meant.
    pub damage: Option<ReadError>,
}

impl Script {
    /// A type, and then its overlays.
    pub fn layers(&self, kind: usize) -> impl Iterator<Item = usize> {
        std::iter::successors(Some(kind), |kind| self.types[*kind].overlay)
    }
}

/// A script with its sprites.
#[derive(Debug)]
pub struct Effect {
    pub script: Script,
    /// By type.
    pub sprites: Vec<Option<Arc<Sprite>>>,
}

impl Effect {
    /// The magenta puffs that stand in for a missing or broken script.
    pub fn placeholder() -> Arc<Self> {
        const TEXT: &str = "maintype source { name source spraytype puff sprayrate 8 sprayforce 24 spraypitch 90 }
            { name puff sprite dot lifetime 1 startsize 10 rendermode solid startgreen 0.1 endgreen 0.1 endalpha 0 }";
        static SHARED: LazyLock<Arc<Effect>> = LazyLock::new(|| {
            let script = read(TEXT.as_bytes(), Dialect::Spirit).expect("the text above is a valid script");
            Effect::link(script, |_| Sprite::placeholder()).into()
        });
        SHARED.clone()
    }

    pub fn link(script: Script, mut sprite: impl FnMut(&AssetPath) -> Arc<Sprite>) -> Self {
        Self { sprites: script.types.iter().map(|kind| kind.sprite.as_ref().map(&mut sprite)).collect(), script }
    }
}

impl std::fmt::Display for Range {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        if self.0 == self.1 { write!(f, "{}", self.0) } else { write!(f, "{}..{}", self.0, self.1) }
    }
}
