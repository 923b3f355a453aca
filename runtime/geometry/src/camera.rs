use glam::dcamera::rh::proj::directx;
use glam::{Affine3A, DMat4, DVec2, EulerRot, Mat4, Quat, Vec2, Vec3, Vec4};

use crate::Ray;

const NEAR: f32 = 0.05;

/// A camera that looks along its own -Z. Pixels count from the top left of a picture of `size`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Camera {
    pub position: Vec3,
    pub orientation: Quat,
    /// Vertical, in radians.
    pub field_of_view: f32,
    /// Makes it orthographic, with a picture this many metres tall.
    pub flat_height: Option<f32>,
}

impl Camera {
    /// How far an orthographic camera sees, in metres.
    pub const FLAT_DEPTH: f32 = 4096.0;

    /// Level with the horizon. Yaw turns left from -Z, and pitch up.
    pub fn new(position: Vec3, yaw: f32, pitch: f32) -> Self {
        Self {
            position,
            orientation: Quat::from_euler(EulerRot::YXZ, yaw, pitch, 0.0),
            field_of_view: 60f32.to_radians(),
            flat_height: None,
        }
    }

    pub fn looking_at(position: Vec3, target: Vec3) -> Self {
        let (yaw, pitch) = Self::angles_of(target - position);
        Self::new(position, yaw, pitch)
    }

    /// Looks along `direction` from as far back as shows a whole sphere.
    pub fn framing(center: Vec3, radius: f32, direction: Vec3, aspect: f32) -> Self {
        let mut camera = Self::looking_at(Vec3::ZERO, direction);
        let half_angle = ((camera.field_of_view / 2.0).tan() * aspect.min(1.0)).atan();
        camera.position = center - camera.forward() * (radius / half_angle.sin()).max(radius + 2.0 * NEAR);
        camera
    }

    /// The yaw and pitch that look along a direction.
    pub fn angles_of(direction: Vec3) -> (f32, f32) {
        ((-direction.x).atan2(0.0 - direction.z), direction.y.atan2(direction.x.hypot(direction.z)))
    }

    /// Turned about the origin, and then shifted.
    pub fn moved(self, rotation: Quat, translation: Vec3) -> Self {
        Self {
            position: rotation * self.position + translation,
            orientation: (rotation * self.orientation).normalize(),
            ..self
        }
    }

    pub fn forward(&self) -> Vec3 {
        self.orientation * Vec3::NEG_Z
    }

    pub fn right(&self) -> Vec3 {
        self.orientation * Vec3::X
    }

    pub fn up(&self) -> Vec3 {
        self.orientation * Vec3::Y
    }

    /// The unit vector from a point toward the viewer.
    pub fn toward_eye(&self, point: Vec3) -> Vec3 {
        if self.flat_height.is_some() { -self.forward() } else { (self.position - point).normalize_or(-self.forward()) }
    }

    /// Depth is reversed: 1 at the near plane, and 0 infinitely far. Single precision would shake far from the origin.
    pub fn world_to_clip(&self, aspect: f32) -> DMat4 {
        let (turn, aspect) = (self.orientation.inverse().as_dquat(), f64::from(aspect));
        let view = DMat4::from_quat(turn) * DMat4::from_translation(-self.position.as_dvec3());
        let projection = match self.flat_height.map(|height| DVec2::new(aspect, 1.0) * f64::from(height) / 2.0) {
            Some(half) => directx::orthographic(-half.x, half.x, -half.y, half.y, Self::FLAT_DEPTH.into(), 0.0),
            None => directx::perspective_infinite_reverse(self.field_of_view.into(), aspect, NEAR.into()),
        };
        projection * view
    }

    fn focal_length(&self, size: Vec2) -> f32 {
        size.y / 2.0 / (self.field_of_view / 2.0).tan()
    }

    pub fn ray(&self, pixel: Vec2, size: Vec2) -> Ray {
        let offset = pixel - size / 2.0;
        if let Some(height) = self.flat_height {
            let origin = self.position + (self.right() * offset.x - self.up() * offset.y) * height / size.y;
            // Rounded, since these look along an axis, and from so far that the least slant would show.
            return Ray { origin, direction: (self.forward() * 1e5).round() / 1e5 };
        }
        let direction = self.orientation * Vec3::new(offset.x, -offset.y, -self.focal_length(size));
        Ray { origin: self.position, direction: direction.normalize_or(self.forward()) }
    }

    /// None behind the camera.
    pub fn project(&self, point: Vec3, size: Vec2) -> Option<Vec2> {
        let local = self.orientation.inverse() * (point - self.position);
        (local.z < -NEAR / 2.0).then(|| size / 2.0 + Vec2::new(local.x, -local.y) / self.pixel_size(point, size))
    }

    /// How many metres a pixel covers at a point.
    pub fn pixel_size(&self, point: Vec3, size: Vec2) -> f32 {
        self.flat_height.map_or_else(
            || (point - self.position).dot(self.forward()).max(NEAR / 2.0) / self.focal_length(size),
            |height| height / size.y,
        )
    }

    /// What shows within a rectangle of pixels.
    pub fn frustum_of(&self, [min, max]: [Vec2; 2], size: Vec2) -> Frustum {
        let to_clip = |pixel: Vec2| (pixel / size * 2.0 - 1.0) * Vec2::new(1.0, -1.0);
        let (a, b) = (to_clip(min), to_clip(max));
        Frustum::within(self.world_to_clip(size.x / size.y), a.min(b), a.max(b))
    }
}

/// A convex region: the points p with dot(plane, (p, 1)) >= 0 for every plane.
#[derive(Clone, Debug, PartialEq)]
pub struct Frustum(pub Vec<Vec4>);

impl Frustum {
    pub fn new(world_to_clip: DMat4) -> Self {
        Self::within(world_to_clip, Vec2::NEG_ONE, Vec2::ONE)
    }

    fn within(world_to_clip: DMat4, min: Vec2, max: Vec2) -> Self {
        let [x, y, z, w] = [0, 1, 2, 3].map(|row| world_to_clip.row(row));
        let (min, max) = (min.as_dvec2(), max.as_dvec2());
        Self([x - w * min.x, w * max.x - x, y - w * min.y, w * max.y - y, z, w - z].map(|plane| plane.as_vec4()).into())
    }

    /// The same region, moved.
    pub fn transformed(&self, by: &Affine3A) -> Self {
        let matrix = Mat4::from(by.inverse()).transpose();
        Self(self.0.iter().map(|plane| matrix * *plane).collect())
    }

    /// The part of a convex polygon that lies inside.
    pub fn clip(&self, polygon: Vec<Vec3>) -> Vec<Vec3> {
        self.0.iter().fold(polygon, |polygon, plane| {
            if polygon.iter().all(|corner| plane.dot(corner.extend(1.0)) >= 0.0) {
                return polygon;
            }
            let mut kept = Vec::with_capacity(polygon.len() + 1);
            for (&from, &to) in polygon.iter().zip(polygon.iter().cycle().skip(1)) {
                let [leaving, arriving] = [from, to].map(|point| plane.dot(point.extend(1.0)));
                kept.extend((leaving >= 0.0).then_some(from));
                kept.extend(
                    ((leaving >= 0.0) != (arriving >= 0.0)).then(|| from.lerp(to, leaving / (leaving - arriving))),
                );
            }
            kept
        })
    }

    /// May say yes for a box just outside a corner; never says no for one inside.
    #[inline]
    pub fn touches(&self, bounds: [Vec3; 2]) -> bool {
        let [min, max] = bounds.map(|corner| corner.extend(1.0));
        self.0.iter().all(|plane| plane.dot(Vec4::select(plane.cmpge(Vec4::ZERO), max, min)) >= 0.0)
    }

    #[inline]
    pub fn contains(&self, bounds: [Vec3; 2]) -> bool {
        // Swapping the corners makes the test use the nearest one.
        self.touches([bounds[1], bounds[0]])
    }
}
