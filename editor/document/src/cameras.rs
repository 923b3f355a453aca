//! The editor's own cameras: the flying one, and the orthographic views.

use std::f32::consts::{FRAC_PI_2, FRAC_PI_4};

use glam::{Vec2, Vec3, Vec3Swizzles};
use serde::{Deserialize, Serialize};
use transom_core::{Bounds, MAX_COORDINATE};
use transom_geometry::{Camera, Ray};

const RADIANS_PER_POINT: f32 = 0.005;
const STEEPEST: f32 = 1.56;
/// How far in front of a wall the camera stops, in metres.
const WALL_GAP: f32 = 0.3;
/// A box that shows less than this share of its largest face is seen edge-on.
const EDGE_ON: f32 = 0.35;

/// The editor's camera.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Viewpoint {
    position: Vec3,
    yaw: f32,
    pitch: f32,
    /// Of flying, in metres a second.
    pub speed: f32,
}

impl Default for Viewpoint {
    fn default() -> Self {
        let position = Vec3::new(6.0, 6.5, 10.0);
        let (yaw, pitch) = Camera::angles_of(-position);
        Self { position, yaw, pitch, speed: 8.0 }
    }
}

impl Viewpoint {
    pub fn go_to(&mut self, camera: &Camera) {
        (self.yaw, self.pitch) = Camera::angles_of(camera.forward());
        self.move_to(camera.position);
    }

    pub fn camera(&self) -> Camera {
        Camera::new(self.position, self.yaw, self.pitch)
    }

    /// `drag` is in interface points, to the right and down.
    pub fn look(&mut self, drag: Vec2) {
        self.yaw -= drag.x * RADIANS_PER_POINT;
        self.pitch = (self.pitch - drag.y * RADIANS_PER_POINT).clamp(-STEEPEST, STEEPEST);
    }

    /// Keeps the pivot where it is on the screen.
    pub fn orbit(&mut self, pivot: Vec3, drag: Vec2) {
        let offset = self.camera().orientation.inverse() * (self.position - pivot);
        self.look(drag);
        self.move_to(pivot + self.camera().orientation * offset);
    }

    /// Keeps the anchor under the pointer.
    pub fn pan(&mut self, anchor: Vec3, drag: Vec2, size: Vec2) {
        let camera = self.camera();
        self.move_to(
            self.position + (camera.up() * drag.y - camera.right() * drag.x) * camera.pixel_size(anchor, size),
        );
    }

    /// Each notch covers a share of the way to the target, and never so little that it stalls.
    pub fn dolly(&mut self, target: Vec3, notches: f32) {
        let toward = target - self.position;
        let distance = toward.length().max(1.0) * (1.0 - 0.85f32.powf(notches));
        self.move_to(self.position + toward.normalize_or(self.camera().forward()) * distance);
    }

    /// `wish` is to the right, straight up, and forward.
    pub fn fly(&mut self, wish: Vec3, seconds: f32) {
        let camera = self.camera();
        self.move_to(
            self.position
                + (camera.right() * wish.x + Vec3::Y * wish.y + camera.forward() * wish.z) * self.speed * seconds,
        );
    }

    pub fn change_speed(&mut self, notches: f32) {
        self.speed = (self.speed * 1.25f32.powf(notches)).clamp(0.25, 500.0);
    }

    pub fn frame(&mut self, bounds: Bounds, aspect: f32) {
        // Backing away while looking up would end under the floor.
        self.pitch = self.pitch.min(0.0);
        // Boxes seldom fill their spheres, so a wide view can stand closer.
        let radius = bounds.radius().max(1.0) * if aspect > 1.3 { 0.85 } else { 1.0 };
        let radius = radius.max(bounds.size().y * 0.55);
        self.move_to(Camera::framing(bounds.center(), radius, self.camera().forward(), aspect).position);
    }

    /// After [`Self::frame`]: goes round the bounds, no further than it must, and nearer, until no wall is in the way
    /// and they are not seen edge-on.
    /// If they are walled in it stays put, or goes inside them if `is_open`, as water and triggers are. `to_wall` gives how
    /// far a ray gets, up to some distance.
    pub fn avoid_walls(&mut self, bounds: Bounds, is_open: bool, to_wall: impl Fn(&Ray, f32) -> f32) {
        let (origin, wanted) = (bounds.center(), self.position.distance(bounds.center()));
        let yaws = [0.0, 1.0, -1.0, 2.0, -2.0, 3.0, -3.0, 4.0].map(|eighths| self.yaw + eighths * FRAC_PI_4);
        // The last looks down a shaft.
        let angles = [self.pitch, -0.2, -0.7, -1.4].into_iter().flat_map(|pitch| yaws.map(|yaw| (yaw, pitch)));
        let sides = Vec::from_iter(angles.map(|(yaw, pitch)| {
            let ray = Ray { origin, direction: -Camera::new(origin, yaw, pitch).forward() };
            ((yaw, pitch), ray, to_wall(&ray, wanted + WALL_GAP) - WALL_GAP)
        }));
        let most = sides.iter().map(|side| side.2).fold(0.0, f32::max);
        let is_roomy = |(_, ray, room): &(_, Ray, f32)| {
            *room >= most * 0.95 && (is_open || bounds.distance_to(ray.at(*room)) > 0.0)
        };
        let faces = bounds.size().yzx() * bounds.size().zxy();
        let shows_a_face =
            |(_, ray, _): &&(_, Ray, f32)| ray.direction.abs().dot(faces) >= faces.max_element() * EDGE_ON;
        let roomy = Vec::from_iter(sides.into_iter().filter(is_roomy));
        if let Some(&(angles, ray, room)) = roomy.iter().find(shows_a_face).or(roomy.first()) {
            (self.yaw, self.pitch) = angles;
            self.move_to(ray.at(room));
        }
    }

    /// Rises out of a floor or a hill, and goes on looking at `target`. With no room above it stays.
    pub fn rise_out(&mut self, target: Vec3, is_buried: impl Fn(Vec3) -> bool) {
        let mut places = (0..400).map(|step| self.position + Vec3::Y * step as f32 * 0.25);
        if let Some(free) = places.find(|place| !is_buried(*place)).filter(|free| *free != self.position) {
            self.go_to(&Camera::looking_at(free, target));
        }
    }

    /// Turns to look along a direction, staying as far from the pivot.
    pub fn look_along(&mut self, direction: Vec3, pivot: Vec3) {
        let (yaw, pitch) = Camera::angles_of(direction);
        (self.yaw, self.pitch) = (yaw, pitch.clamp(-STEEPEST, STEEPEST));
        self.move_to(pivot - self.camera().forward() * self.position.distance(pivot));
    }

    fn move_to(&mut self, position: Vec3) {
        if position.abs().cmplt(Vec3::splat(2.0 * MAX_COORDINATE as f32)).all() {
            self.position = position;
        }
    }
}

/// What a pane of the viewport shows.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum Facing {
    #[default]
    Perspective,
    Top,
    Front,
    Side,
}

impl Facing {
    pub const ALL: [Self; 4] = [Self::Perspective, Self::Top, Self::Front, Self::Side];

    pub fn name(self) -> &'static str {
        ["3D", "Top", "Front", "Side"][self as usize]
    }
}

/// The three orthographic views, which share a centre and a zoom so that they line up.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct FlatViews {
    center: Vec3,
    metres_a_point: f32,
}

impl Default for FlatViews {
    fn default() -> Self {
        Self { center: Vec3::ZERO, metres_a_point: 1.0 / 24.0 }
    }
}

impl FlatViews {
    /// None for the perspective view.
    pub fn camera(&self, facing: Facing, size: Vec2) -> Option<Camera> {
        let (yaw, pitch) = match facing {
            Facing::Perspective => return None,
            Facing::Top => (0.0, -FRAC_PI_2),
            Facing::Front => (0.0, 0.0),
            Facing::Side => (FRAC_PI_2, 0.0),
        };
        let mut camera =
            Camera { flat_height: Some(size.y * self.metres_a_point), ..Camera::new(self.center, yaw, pitch) };
        camera.position -= camera.forward().round() * Camera::FLAT_DEPTH / 2.0;
        Some(camera)
    }

    pub fn pan(&mut self, camera: &Camera, drag: Vec2) {
        let center =
            self.center + (camera.up().round() * drag.y - camera.right().round() * drag.x) * self.metres_a_point;
        self.center = center.clamp_length_max(2.0 * MAX_COORDINATE as f32);
    }

    /// Keeps what is at `offset` from the pane's middle where it is.
    pub fn zoom(&mut self, camera: &Camera, offset: Vec2, notches: f32) {
        self.pan(camera, -offset);
        self.metres_a_point = (self.metres_a_point * 0.85f32.powf(notches)).clamp(1.0 / 1024.0, 16.0);
        self.pan(camera, offset);
    }

    pub fn frame(&mut self, bounds: Bounds, size: Vec2) {
        let reach = bounds.size().max_element().max(2.0) * 1.3;
        *self = Self { center: bounds.center(), metres_a_point: reach / size.min_element().max(1.0) };
    }
}
