//! The first-person character.

use glam::{Quat, Vec2, Vec3};
use rapier3d::control::{CharacterLength, KinematicCharacterController};
use rapier3d::parry::query::ShapeCastOptions;
use rapier3d::prelude::{Cuboid, PhysicsWorld, Pose, QueryFilter};
use transom_formats::replay::Input;
use transom_geometry::Camera;

use crate::TICK;
use crate::settings::Settings;

const CROUCHED: f32 = 0.6;
/// The share of the player's height at which the eyes are.
const EYES: f32 = 0.92;
/// The gap kept between the body and the world, in metres.
const SKIN: f32 = 0.01;
const STEEPEST_FLOOR: f32 = 46f32.to_radians();
/// How quickly the speed follows the keys, a second.
const GROUND_GRIP: f32 = 14.0;
const AIR_GRIP: f32 = 3.0;
const TERMINAL_SPEED: f32 = 60.0;

/// Where and how the player begins. Angles are in radians, as [`Camera::new`] takes them.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Start {
    pub feet: Vec3,
    pub yaw: f32,
    pub pitch: f32,
}

impl Start {
    pub(crate) fn under(camera: &Camera, settings: &Settings) -> Self {
        let (yaw, pitch) = Camera::angles_of(camera.forward());
        Self { feet: camera.position - Vec3::Y * settings.player_height * EYES, yaw, pitch }
    }

    pub(crate) fn camera(&self, settings: &Settings) -> Camera {
        let eye = self.feet + Vec3::Y * settings.player_height * EYES;
        Camera { field_of_view: settings.field_of_view, ..Camera::new(eye, self.yaw, self.pitch) }
    }
}

#[derive(Clone, Debug)]
pub struct Player {
    pub feet: Vec3,
    pub velocity: Vec3,
    pub yaw: f32,
    pub pitch: f32,
    pub grounded: bool,
    pub crouched: bool,
    /// Trails the body on steps and when crouching.
    eye: Vec3,
    previous_eye: Vec3,
}

/// A box that never turns, as in the games whose maps Transom imports: it neither slides off ledges nor up them.
struct Body<'a> {
    shape: Cuboid,
    physics: &'a PhysicsWorld,
}

impl<'a> Body<'a> {
    fn new(physics: &'a PhysicsWorld, settings: &Settings, crouched: bool) -> Self {
        let height = settings.player_height * if crouched { CROUCHED } else { 1.0 };
        let half = Vec3::new(settings.player_radius, height / 2.0, settings.player_radius);
        Self { shape: Cuboid::new(half - SKIN), physics }
    }

    fn pose(&self, feet: Vec3) -> Pose {
        Pose::from_translation(feet + Vec3::Y * (self.shape.half_extents.y + SKIN))
    }

    fn fits(&self, feet: Vec3) -> bool {
        self.physics.intersect_shape(self.pose(feet), &self.shape, QueryFilter::default()).next().is_none()
    }

    /// Where the feet end up after sliding along whatever is in the way, and the normals of what was.
    fn slide(&self, feet: Vec3, by: Vec3) -> (Vec3, Vec<Vec3>) {
        let controller = KinematicCharacterController {
            offset: CharacterLength::Absolute(SKIN),
            max_slope_climb_angle: STEEPEST_FLOOR,
            min_slope_slide_angle: STEEPEST_FLOOR,
            snap_to_ground: None,
            ..KinematicCharacterController::default()
        };
        let mut normals = Vec::new();
        let queries = self.physics.query_pipeline();
        let moved =
            controller.move_shape(TICK, &queries, &self.shape, &self.pose(feet), by, |it| normals.push(it.hit.normal1));
        (feet + moved.translation, normals)
    }

    /// How far the body can go straight up or down, and the normal of what stops it.
    fn sweep(&self, feet: Vec3, direction: Vec3, reach: f32) -> Option<(f32, Vec3)> {
        let options = ShapeCastOptions {
            max_time_of_impact: reach + SKIN,
            target_distance: 0.0,
            stop_at_penetration: false,
            compute_impact_geometry_on_penetration: true,
        };
        let (_, hit) = self.physics.query_pipeline().cast_shape(&self.pose(feet), direction, &self.shape, options)?;
        // A little more than the controller's own gap, so that walking never grazes the floor or its seams.
        Some((hit.time_of_impact - SKIN * 1.5, hit.normal1))
    }

    /// The feet put on a floor that is at most `reach` below them.
    fn land(&self, feet: Vec3, reach: f32) -> Option<Vec3> {
        let (drop, normal) = self.sweep(feet, Vec3::NEG_Y, reach)?;
        is_floor(normal).then(|| feet - Vec3::Y * drop)
    }

    /// The same move made from a step higher. The controller's own stepping misses steps met at a slant.
    fn step_up(&self, feet: Vec3, by: Vec3, step_height: f32) -> Option<(Vec3, Vec<Vec3>)> {
        let rise = self.sweep(feet, Vec3::Y, step_height + SKIN).map_or(step_height + SKIN, |(room, _)| room.max(0.0));
        let (moved, normals) = self.slide(feet + Vec3::Y * rise, by);
        Some((self.land(moved, rise + SKIN)?, normals))
    }
}

fn is_floor(normal: Vec3) -> bool {
    normal.y > STEEPEST_FLOOR.cos()
}

impl Player {
    /// A start that is sunk into something is lifted out of it.
    pub(crate) fn new(start: Start, physics: &PhysicsWorld, settings: &Settings) -> Self {
        let body = Body::new(physics, settings, false);
        let mut lifted = (0..256).map(|notch| start.feet + Vec3::Y * (SKIN + notch as f32 / 16.0));
        let feet = lifted.find(|feet| body.fits(*feet)).unwrap_or(start.feet);
        let eye = Start { feet, ..start }.camera(settings).position;
        let Start { yaw, pitch, .. } = start;
        Self { feet, velocity: Vec3::ZERO, yaw, pitch, grounded: false, crouched: false, eye, previous_eye: eye }
    }

    fn turned(&self, degrees: Vec2) -> (f32, f32) {
        let yaw = (self.yaw - degrees.x.to_radians()) % std::f32::consts::TAU;
        (yaw, (self.pitch + degrees.y.to_radians()).clamp(-1.55, 1.55))
    }

    /// `turn` has come in since the last tick, and shows at once.
    pub(crate) fn camera(&self, blend: f32, turn: Vec2, settings: &Settings) -> Camera {
        let (yaw, pitch) = self.turned(turn);
        Camera {
            field_of_view: settings.field_of_view,
            ..Camera::new(self.previous_eye.lerp(self.eye, blend), yaw, pitch)
        }
    }

    pub(crate) fn step(&mut self, input: &Input, physics: &PhysicsWorld, settings: &Settings) {
        (self.yaw, self.pitch) = self.turned(input.turn);
        self.crouched = input.crouch || self.crouched && !Body::new(physics, settings, false).fits(self.feet);
        let before = self.feet;
        self.accelerate(input, settings);
        self.travel(&Body::new(physics, settings, self.crouched), settings);

        self.previous_eye = self.eye;
        let height = settings.player_height * EYES * if self.crouched { CROUCHED } else { 1.0 };
        let carried = self.eye.y + if self.grounded { 0.0 } else { self.feet.y - before.y };
        self.eye = self.feet.with_y(carried + (self.feet.y + height - carried) * 0.3);
    }

    fn accelerate(&mut self, input: &Input, settings: &Settings) {
        let walk = input.walk.clamp_length_max(1.0) * settings.walk_speed * if self.crouched { 0.5 } else { 1.0 };
        let wanted = Quat::from_rotation_y(self.yaw) * Vec3::new(walk.x, self.velocity.y, -walk.y);
        self.velocity = self.velocity.lerp(wanted, TICK * if self.grounded { GROUND_GRIP } else { AIR_GRIP });
        if self.grounded && input.jump {
            // Half a tick of gravity more makes the discrete arc reach the full height.
            self.velocity.y = (2.0 * settings.gravity * settings.jump_height).sqrt() + settings.gravity * TICK / 2.0;
            self.grounded = false;
        }
        self.velocity.y =
            if self.grounded { 0.0 } else { (self.velocity.y - settings.gravity * TICK).max(-TERMINAL_SPEED) };
    }

    fn travel(&mut self, body: &Body, settings: &Settings) {
        let by = self.velocity * TICK;
        let (mut feet, mut normals) = body.slide(self.feet, by);
        if self.grounded && !normals.is_empty() {
            let progress = |to: Vec3| (to - self.feet).dot(by);
            let stepped = body.step_up(self.feet, by, settings.step_height);
            if let Some(stepped) = stepped.filter(|(to, _)| progress(*to) > progress(feet) + by.length_squared() * 0.01)
            {
                (feet, normals) = stepped;
            }
        }
        for normal in normals.into_iter().filter(|normal| !is_floor(*normal)) {
            self.velocity -= normal * self.velocity.dot(normal).min(0.0);
        }
        // Walking follows the floor down steps; falling lands only on touching it.
        let reach = if self.grounded { settings.step_height + 2.0 * SKIN } else { 2.0 * SKIN };
        let landed = body.land(feet, reach).filter(|_| self.grounded || self.velocity.y <= 0.0);
        self.grounded = landed.is_some();
        self.feet = landed.unwrap_or(feet);
    }
}
