//! What a class can declare itself to be, and the properties that each of those reads.

use glam::Vec2;

use crate::{Id, Property};

/// Systems, checks and exporters ask a class for these, and never go by its name or by those of its properties.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Component {
    /// Drawn as [`MODEL`], with [`CLIP`] and [`SKIN`] if the class has those. This is the part that moves.
    Model,
    /// Drawn with [`FRAME`], which stays put around the moving part.
    Frame,
    /// Wires enable and disable it. The flag says how it starts.
    Switch(Property<bool>),
    /// Its moving part is not drawn in Play while it is disabled.
    HiddenWhenOff,
    /// Its models collide, though it owns no brushes: always, or if a flag says so.
    Collider(Option<Property<bool>>),
    /// A dynamic body, by [`MASS`], [`FRICTION`], [`BOUNCE`] and [`CARRIED`].
    Prop,
    /// A round and weightless dynamic body.
    Ball,
    /// A dynamic body that neither volumes nor the player notice.
    Debris,
    /// Its volume senses the player and props, until its behaviour says otherwise.
    Trigger,
    /// The AI grid leads through it. With [`SEALS`], it blocks sight while it is shut.
    Door,
    /// The AI grid leads from each of its stops to the other, where `lower` and `raise` send it.
    Lift,
    /// Goes along the points that [`PATH`] and then each [`NEXT`] name.
    PathFollower,
    /// The AI grid leads from its volume to [`DESTINATION`].
    Teleport,
    /// Where a teleport sends things.
    Destination,
    /// Copies [`TEMPLATE`] when a wire tells it to, or [`AT_START`].
    Spawner,
    Ladder,
    /// Play begins here, unless it is a [`CHECKPOINT`].
    PlayerStart,
    /// With [`FIELD_OF_VIEW`] and [`LOOK_AT`].
    Camera,
    /// With [`COLOR`], [`BRIGHTNESS`] and [`SHADOWS`].
    Sun,
    /// As a sun, with [`RANGE`], [`FALLOFF`], [`RADIUS`] and [`PATTERN_OF_LIGHT`].
    PointLight,
    /// As a point light, with [`CONE`] and [`SOFTNESS`].
    SpotLight,
    LightVolume,
    /// What is in its box mirrors the surroundings of its middle.
    ReflectionProbe,
    /// No plant shows in its box.
    FoliageExclusion,
    SkyBox,
    Clouds,
    Decal,
    /// Plays [`SCRIPT`].
    Emitter,
    /// The draw condition [`ZONE`] holds in its volume.
    ParticleZone,
    /// Paired by [`LINKED`] or [`PAIRS_WITH_GUN`], and sized by [`WIDTH`] and [`HEIGHT`].
    Portal,
    Mirror,
    /// Shows what [`CAMERA`] sees.
    Monitor,
    /// Its volume stops the portal gun's shots.
    PortalBlocker,
    /// The AI grid spreads from here, as far as [`REACH`].
    NavSeed,
    /// It walks on the AI grid, and so is no obstacle there.
    NavAgent,
    Sliceable,
    /// Goes off as far as [`BLAST`].
    Explosive,
    /// Its volume holds air at [`PRESSURE`].
    Air,
}

/// Of the path point that a spline is baked to: its points, at even steps.
pub const CURVE: &str = "curve";

/// Declares each key under the name that levels store it by.
macro_rules! keys {
    ($($key:ident: $value:ty = $name:literal;)*) => { $(pub const $key: Property<$value> = Property::new($name);)* };
}

keys! {
    MODEL: String = "model";
    FRAME: String = "frame";
    CLIP: String = "clip";
    SKIN: f32 = "skin";
    MATERIAL_OVERRIDE: String = "material_override";
    ENABLED: bool = "enabled";
    ON: bool = "on";

    MASS: f32 = "mass";
    FRICTION: f32 = "friction";
    BOUNCE: f32 = "bounce";
    CARRIED: bool = "carried";

    SEALS: bool = "seals";
    PATH: Option<Id> = "path";
    NEXT: Option<Id> = "next";
    CURVE_LENGTH: f32 = "curve_length";
    CURVE_IS_LOOP: bool = "curve_is_loop";
    DESTINATION: Option<Id> = "destination";
    CHECKPOINT: bool = "checkpoint";
    FIELD_OF_VIEW: f32 = "field_of_view";
    LOOK_AT: Option<Id> = "look_at";
    REACH: f32 = "reach";
    TEMPLATE: Option<Id> = "template";
    AT_START: bool = "at_start";

    COLOR: [f32; 3] = "color";
    BRIGHTNESS: f32 = "brightness";
    SHADOWS: bool = "shadows";
    RANGE: f32 = "range";
    FALLOFF: String = "falloff";
    RADIUS: f32 = "radius";
    PATTERN_OF_LIGHT: String = "pattern";
    CONE: f32 = "cone";
    SOFTNESS: f32 = "softness";
    AMBIENT: f32 = "ambient";
    REFLECTIONS: f32 = "reflections";
    FOG: f32 = "fog";
    FOG_COLOR: [f32; 3] = "fog_color";
    SOFT_EDGE: f32 = "soft_edge";

    IMAGE: String = "image";
    MATERIAL: String = "material";
    TINT: [f32; 3] = "tint";
    OPACITY: f32 = "opacity";
    SIZE: f32 = "size";
    SPEED: f32 = "speed";

    SCRIPT: String = "script";
    DIALECT: String = "dialect";
    CLASSIC: bool = "classic";
    UNITS_PER_METRE: f32 = "units_per_metre";
    ZONE: String = "zone";

    LINKED: Option<Id> = "linked";
    PAIRS_WITH_GUN: bool = "pairs_with_gun";
    WIDTH: f32 = "width";
    HEIGHT: f32 = "height";
    CAMERA: Option<Id> = "camera";

    HELD: String = "held";
    DENSITY: f32 = "density";
    CAN_BE_CUT: bool = "can_be_cut";
    INSIDE: String = "inside";
    JOINT_STRENGTH: f32 = "joint_strength";
    RIND: f32 = "rind";
    PIECES: f32 = "pieces";
    PATTERN: f32 = "pattern";
    BLAST: f32 = "blast";
    PRESSURE: f32 = "pressure";
}

// Level settings.
keys! {
    PORTAL_WIDTH: f32 = "portal_width";
    PORTAL_HEIGHT: f32 = "portal_height";
}

/// From a portal's own width and height, where 0 stands for the level's.
pub fn portal_half_size(own: [f32; 2], usual: [f32; 2]) -> Vec2 {
    Vec2::select(Vec2::from(own).cmpgt(Vec2::ZERO), own.into(), usual.into()) / 2.0
}
