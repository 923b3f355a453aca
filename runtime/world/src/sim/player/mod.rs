//! The first-person character.

mod arrival;
mod body;

use glam::{Quat, Vec2, Vec3};
use rapier3d::prelude::{Collider, Cuboid, Pose, QueryPipeline, RigidBodyHandle};
use serde::{Deserialize, Serialize};
use transom_core::model::is_sane;
use transom_core::{Id, Material};
use transom_geometry::Camera;
use transom_level::replay::Input;

use super::physics::id_of;
use crate::clock::TICK;
use crate::scene::settings::Settings;

pub(crate) use self::body::{Body, SKIN, pose_at};

const CROUCHED: f32 = 0.6;
/// The share of the player's height at which the eyes are.
const EYES: f32 = 0.92;
/// How quickly the speed follows the keys, a second.
const GROUND_GRIP: f32 = 14.0;
const AIR_GRIP: f32 = 3.0;
const WATER_GRIP: f32 = 4.0;
pub(crate) const TERMINAL_SPEED: f32 = 60.0;
/// The share of the way back to upright that the view goes in a tick, after a portal has turned it.
const RIGHTING: f32 = 0.1;
/// Of the walking speed.
const SWIM_SPEED: f32 = 0.65;
const CLIMB_SPEED: f32 = 0.6;
/// Looking further down than this, in radians, walking forward climbs down a ladder.
const LOOKING_DOWN: f32 = -0.6;

/// Where and how the player begins. Angles are in radians, as [`Camera::new`] takes them.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Start {
    pub feet: Vec3,
    pub yaw: f32,
    pub pitch: f32,
}

impl Start {
    pub(crate) fn is_usable(&self) -> bool {
        is_sane(self.feet) && self.yaw.is_finite() && self.pitch.is_finite()
    }

    pub(crate) fn at(pose: &Pose) -> Self {
        let (yaw, pitch) = Camera::angles_of(pose.rotation * Vec3::NEG_Z);
        Self { feet: pose.translation, yaw, pitch }
    }

    pub(crate) fn under(camera: &Camera, settings: &Settings) -> Self {
        let (yaw, pitch) = Camera::angles_of(camera.forward());
        Self { feet: camera.position - Vec3::Y * settings.player_height * EYES, yaw, pitch }
    }

    pub(crate) fn camera(&self, settings: &Settings) -> Camera {
        let eye = self.feet + Vec3::Y * settings.player_height * EYES;
        Camera { field_of_view: settings.field_of_view, ..Camera::new(eye, self.yaw, self.pitch) }
    }
}

/// What the player is in.
#[derive(Clone, Copy)]
pub struct Medium {
    pub at_ladder: bool,
    pub in_portal: bool,
    /// Whether there is water at the knees, and at the chest.
    pub wet: [bool; 2],
}

/// What the player stands on.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Ground {
    pub id: Id,
    #[serde(skip)]
    pub body: Option<RigidBodyHandle>,
    pub friction: f32,
}

impl Ground {
    pub fn of(collider: &Collider) -> Self {
        Self { id: id_of(collider), body: collider.parent(), friction: collider.friction() }
    }
}

/// The velocity of a ground at a point.
pub type GroundVelocity<'a> = &'a dyn Fn(&Ground, Vec3) -> Vec3;

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Player {
    pub feet: Vec3,
    /// Over its ground while it has one, and else through the world.
    pub velocity: Vec3,
    pub yaw: f32,
    pub pitch: f32,
    pub grounded: bool,
    pub crouched: bool,
    pub health: f32,
    pub climbing: bool,
    pub swimming: bool,
    /// It flies through everything, and nothing senses it.
    pub noclip: bool,
    pub(crate) ground: Option<Ground>,
    /// The velocity of its ground. In the air it is that of the last, which the keys steer from.
    base: Vec3,
    /// What it walked into in the last tick, each with the normal there.
    pub(crate) walls: Vec<(Id, Vec3)>,
    /// Trails the body on steps and when crouching.
    pub(crate) eye: Vec3,
    previous_eye: Vec3,
    /// How far a portal has left the view from upright, and the eye from its place: a tick ago, and now.
    tilt: [Quat; 2],
    drift: [Vec3; 2],
}

fn shape(settings: &Settings, crouched: bool) -> Cuboid {
    let height = settings.player_height * if crouched { CROUCHED } else { 1.0 };
    Cuboid::new(Vec3::new(settings.player_radius, height / 2.0, settings.player_radius) - SKIN)
}

impl Player {
    /// False for what a damaged saved game may hold.
    pub(crate) fn is_usable(&self) -> bool {
        let vectors = [self.velocity, self.base, self.eye, self.previous_eye].into_iter().chain(self.drift);
        Start { feet: self.feet, yaw: self.yaw, pitch: self.pitch }.is_usable()
            && vectors.chain(self.walls.iter().map(|(_, normal)| *normal)).all(Vec3::is_finite)
            && self.tilt.iter().all(|tilt| tilt.is_finite())
            && self.health.is_finite()
    }

    /// At a start, or as near to it as there is room.
    pub(crate) fn new(start: Start, queries: QueryPipeline, settings: &Settings) -> Self {
        Self::arriving(start, false, queries, settings).unwrap_or_else(|| Self::at(start, false, settings))
    }

    /// The same, crouched if it was or has to be. None if there is no room.
    pub(crate) fn arriving(start: Start, crouched: bool, queries: QueryPipeline, settings: &Settings) -> Option<Self> {
        let mut ways = arrival::places_near(&queries, start.feet).flat_map(|feet| [(feet, crouched), (feet, true)]);
        let (feet, crouched) = ways.find(|(feet, low)| Body { shape: shape(settings, *low), queries }.fits(*feet))?;
        Some(Self::at(Start { feet, ..start }, crouched, settings))
    }

    fn at(Start { feet, yaw, pitch }: Start, crouched: bool, settings: &Settings) -> Self {
        let eye = feet + Vec3::Y * settings.player_height * EYES * if crouched { CROUCHED } else { 1.0 };
        Self { feet, yaw, pitch, crouched, health: settings.player_health, eye, previous_eye: eye, ..Self::default() }
    }

    /// Through the world, whatever it stands on.
    pub(crate) fn world_velocity(&self) -> Vec3 {
        if self.ground.is_some() { self.velocity + self.base } else { self.velocity }
    }

    /// Takes a ground that has this velocity, or leaves its own. It keeps the speed of one that it leaves, skids
    /// to a stop on one that is still, and grips one that moves at once, so that a small platform can be landed on.
    pub(crate) fn stand_on(&mut self, ground: Option<(Ground, Vec3)>) {
        match (self.ground, ground) {
            (Some(_), None) => self.velocity += self.base,
            (None, Some((_, base))) if base != Vec3::ZERO => self.velocity -= self.base,
            _ => {}
        }
        self.base = ground.map_or(self.base, |(_, base)| base);
        (self.ground, self.grounded) = (ground.map(|(ground, _)| ground), ground.is_some());
    }

    pub(crate) fn hull(&self, settings: &Settings) -> (Pose, Cuboid) {
        let shape = shape(settings, self.crouched);
        (pose_at(self.feet, &shape), shape)
    }

    pub(crate) fn aim(&self) -> Vec3 {
        Camera::new(self.eye, self.yaw, self.pitch).forward()
    }

    fn turned(&self, degrees: Vec2) -> (f32, f32) {
        let yaw = (self.yaw - degrees.x.to_radians()) % std::f32::consts::TAU;
        (yaw, (self.pitch + degrees.y.to_radians()).clamp(-1.55, 1.55))
    }

    /// `turn` has come in since the last tick, and shows at once.
    pub(crate) fn camera(&self, blend: f32, turn: Vec2, settings: &Settings) -> Camera {
        let (yaw, pitch) = self.turned(turn);
        let upright =
            Camera::new((self.previous_eye + self.drift[0]).lerp(self.eye + self.drift[1], blend), yaw, pitch);
        let tilt = if self.tilt[0] == self.tilt[1] { self.tilt[1] } else { self.tilt[0].lerp(self.tilt[1], blend) };
        Camera { field_of_view: settings.field_of_view, orientation: upright.orientation * tilt, ..upright }
    }

    /// Goes through a portal. The body is upright at once, and the view goes on as it was.
    pub(crate) fn pass(&mut self, passage: &Pose, feet: Vec3, velocity: Vec3, settings: &Settings) {
        let before = [0.0, 1.0]
            .map(|blend| self.camera(blend, Vec2::ZERO, settings).moved(passage.rotation, passage.translation));
        let aim = Camera {
            orientation: passage.rotation * Camera::new(Vec3::ZERO, self.yaw, self.pitch).orientation,
            ..before[1]
        };
        // Looking nearly straight up or down, the top of the picture tells the heading.
        let (forward, is_steep) =
            (aim.forward(), aim.forward().y.abs() > 0.95 && (passage.rotation * Vec3::Y).y < 0.99);
        self.yaw = Camera::angles_of(if is_steep { aim.up() * -forward.y } else { forward }).0;
        self.pitch = Camera::angles_of(forward).1.clamp(-1.55, 1.55);
        let upright = Camera::new(Vec3::ZERO, self.yaw, self.pitch).orientation;
        (self.eye, self.feet, self.velocity) = (feet + self.eye - self.feet, feet, velocity);
        (self.previous_eye, self.base) = (self.eye, Vec3::ZERO);
        self.tilt = before.map(|camera| (upright.inverse() * camera.orientation).normalize());
        self.drift = before.map(|camera| camera.position - self.eye);
        self.grounded &= (passage.rotation * Vec3::Y).y > 0.99;
    }

    pub(crate) fn begin_tick(&mut self, turn: Vec2) {
        (self.yaw, self.pitch) = self.turned(turn);
        let is_level = self.tilt[1].xyz().length() < 1e-5;
        self.tilt =
            [self.tilt[1], if is_level { Quat::IDENTITY } else { self.tilt[1].slerp(Quat::IDENTITY, RIGHTING) }];
        self.drift = [self.drift[1], self.drift[1] * (1.0 - RIGHTING * 2.0)];
        self.previous_eye = self.eye;
    }

    /// As a mover does.
    pub(crate) fn carry_to(&mut self, feet: Vec3) {
        self.eye += feet - self.feet;
        self.feet = feet;
    }

    pub(crate) fn step(
        &mut self,
        input: &Input,
        queries: QueryPipeline,
        medium: Medium,
        ground_velocity: GroundVelocity,
        settings: &Settings,
    ) {
        let body = |crouched| Body { shape: shape(settings, crouched), queries };
        let (before, walk) = (self.feet, input.walk.clamp_length_max(1.0) * settings.walk_speed);
        let free = Camera::new(Vec3::ZERO, self.yaw, self.pitch).orientation * Vec3::new(walk.x, 0.0, -walk.y)
            + Vec3::Y * settings.walk_speed * (f32::from(input.jump) - f32::from(input.crouch));
        if self.noclip {
            (self.velocity, self.grounded, self.ground) = (free * 2.0, false, None);
            (self.feet, self.base) = (self.feet + self.velocity * TICK, Vec3::ZERO);
        } else {
            self.base = self.ground.map_or(self.base, |ground| ground_velocity(&ground, self.feet));
            self.swimming = medium.wet[1];
            let pushes = walk.y > 0.0 && (!self.walls.is_empty() || self.pitch > 0.4);
            self.climbing = medium.at_ladder
                && !input.jump
                && (pushes || !self.grounded && (self.climbing || self.velocity.y < 0.0));
            self.crouched = input.crouch && !self.swimming && !settings.is_weightless()
                || self.crouched && !body(false).fits(self.feet);
            if self.ground.is_none() && (self.swimming || self.climbing || settings.is_weightless()) {
                self.base = Vec3::ZERO;
            }
            let level = Quat::from_rotation_y(self.yaw) * Vec3::new(walk.x, 0.0, -walk.y);
            match () {
                _ if settings.is_weightless() => self.drift(free.clamp_length_max(settings.walk_speed)),
                _ if self.climbing => self.climb(level, walk.y),
                _ if self.swimming => self.swim(free.clamp_length_max(settings.walk_speed) * SWIM_SPEED),
                _ => self.walk(level * if self.crouched { 0.5 } else { 1.0 }, input.jump, settings),
            }
            if medium.wet[0] && !self.grounded && walk.y > 0.0 {
                self.climb_out(&body(self.crouched), settings);
            }
            self.travel(&body(self.crouched), medium.in_portal, ground_velocity, settings);
        }
        let height = settings.player_height * EYES * if self.crouched { CROUCHED } else { 1.0 };
        let carried = self.eye.y + if self.grounded { 0.0 } else { self.feet.y - before.y };
        self.eye = self.feet.with_y(carried + (self.feet.y + height - carried) * 0.3);
    }

    fn climb(&mut self, level: Vec3, forward: f32) {
        let rise = forward * CLIMB_SPEED * if self.pitch < LOOKING_DOWN { -1.0 } else { 1.0 };
        // Going down, the keys must not carry the player off the ladder.
        self.velocity = (level * if rise < 0.0 { 0.0 } else { CLIMB_SPEED }).with_y(rise);
        self.grounded &= rise <= 0.0;
    }

    /// On thrusters, which brake gently while no key is down.
    fn drift(&mut self, wanted: Vec3) {
        self.velocity = self.velocity.lerp(wanted, TICK * AIR_GRIP);
        (self.grounded, self.climbing) = (false, false);
    }

    fn swim(&mut self, wanted: Vec3) {
        let sinking = if wanted == Vec3::ZERO { Vec3::NEG_Y * 0.4 } else { Vec3::ZERO };
        self.velocity = self.velocity.lerp(wanted + sinking, TICK * WATER_GRIP);
        self.grounded &= self.velocity.y <= 0.0;
    }

    /// A bank that is no higher than the player's head can be jumped onto from the water.
    fn climb_out(&mut self, body: &Body, settings: &Settings) {
        let Some((_, normal)) = self.walls.first() else { return };
        let (above, onward) =
            (self.feet + Vec3::Y * settings.player_height * 1.1, normal.with_y(0.0) * -settings.player_radius);
        if body.fits(above)
            && body.fits(above + onward)
            && let Some((bank, _)) = body.land(above + onward, above.y - self.feet.y)
        {
            self.velocity.y = (2.0 * settings.gravity * (bank.y - self.feet.y + 0.15)).sqrt();
        }
    }

    fn walk(&mut self, wanted: Vec3, jumps: bool, settings: &Settings) {
        let base = if self.ground.is_some() { Vec3::ZERO } else { self.base.with_y(0.0) };
        let level = self.velocity.with_y(0.0) - base;
        let steered = match self.ground {
            // Even ice lets the player get going.
            Some(Ground { friction, .. }) if self.grounded => {
                let grip =
                    (GROUND_GRIP * (friction / Material::FRICTION).min(1.0)).max(f32::from(wanted != Vec3::ZERO));
                level.lerp(wanted, TICK * grip)
            }
            // A fling can be steered and braked, but does not wear off.
            _ if level.length() > settings.walk_speed * 1.05 => {
                (level + wanted * TICK * AIR_GRIP).clamp_length_max(level.length())
            }
            _ => level.lerp(wanted, TICK * AIR_GRIP),
        };
        self.velocity = (base + steered).with_y(self.velocity.y);
        if self.grounded && jumps {
            // Half a tick of gravity more makes the discrete arc reach the full height.
            self.velocity.y = (2.0 * settings.gravity * settings.jump_height).sqrt() + settings.gravity * TICK / 2.0;
            self.grounded = false;
        }
        self.velocity.y =
            if self.grounded { 0.0 } else { (self.velocity.y - settings.gravity * TICK).max(-TERMINAL_SPEED) };
    }

    fn travel(&mut self, body: &Body, in_portal: bool, ground_velocity: GroundVelocity, settings: &Settings) {
        let by = self.velocity * TICK;
        let (mut feet, mut bumps) = body.slide(self.feet, by);
        // One who bobs in a floor portal can step out of it.
        let is_bobbing = in_portal && (-1.0..3.0).contains(&self.velocity.y);
        if (self.grounded || self.climbing || is_bobbing) && !bumps.is_empty() {
            let (level, progress) = (by.with_y(0.0), |to: Vec3| (to - self.feet).dot(by.with_y(0.0)));
            // A sill in a low opening leaves no room overhead for a whole step.
            let mut tries = [1.0, 0.5, 0.25]
                .into_iter()
                .filter_map(|share| body.step_up(self.feet, level, settings.step_height * share));
            if let Some(stepped) = tries.find(|(to, _)| progress(*to) > progress(feet) + level.length_squared() * 0.01)
            {
                (feet, bumps) = stepped;
                self.grounded = true;
            }
        }
        self.walls.clear();
        let is_on_slope = bumps.iter().any(|bump| bump.normal.y > 0.01);
        for bump in bumps.into_iter().filter(|bump| !bump.is_floor()) {
            self.velocity -= bump.normal * self.velocity.dot(bump.normal).min(0.0);
            if self.ground.is_none()
                && bump.normal.y.abs() < 0.7
                && body.queries.colliders[bump.collider].parent().is_none()
            {
                self.base -= bump.normal * self.base.dot(bump.normal).min(0.0);
            }
            self.walls
                .extend((bump.normal.y > -0.7).then(|| (id_of(&body.queries.colliders[bump.collider]), bump.normal)));
        }
        // Walking follows the floor down steps; falling lands only on touching it.
        let reach = if self.grounded { settings.step_height + 2.0 * SKIN } else { 2.0 * SKIN };
        let may_be_wedged = (self.grounded || is_on_slope) && self.velocity.y <= 0.0;
        let floor = body.land(feet, reach).or_else(|| if may_be_wedged { body.wedge(feet, reach) } else { None });
        let floor = floor.map(|(feet, floor)| (feet, Ground::of(&body.queries.colliders[floor])));
        let landed = floor
            .map(|(feet, ground)| (feet, (ground, ground_velocity(&ground, feet))))
            .filter(|(_, (_, base))| self.grounded || self.world_velocity().y <= base.y);
        self.stand_on(landed.map(|(_, ground)| ground));
        let feet = landed.map_or(feet, |(feet, _)| feet);
        // Getting out of an entity that has been forced into it must not take it into a wall or a roof.
        if feet == self.feet || body.fits(self.feet) || !body.is_in_wall(feet) || body.is_in_wall(self.feet) {
            self.feet = feet;
        }
    }
}
