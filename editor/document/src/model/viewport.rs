//! A view of the level, and what a ray through it hits.

use glam::{Vec2, Vec3, Vec4};
use transom_core::Id;
use transom_geometry::{Camera, Frustum, Ray};

use super::selection::FaceId;

/// A camera and the size of its picture, in interface points.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Viewport {
    pub camera: Camera,
    pub size: Vec2,
    /// How long clips have been playing, so that a figure is picked in the pose that it shows.
    pub time: f64,
    /// Of a view through a portal. Nothing shows from behind it.
    pub(crate) clip_plane: Option<Vec4>,
}

impl Viewport {
    pub fn new(camera: Camera, size: Vec2, time: f64) -> Self {
        Self { camera, size, time, clip_plane: None }
    }

    pub fn ray(&self, pixel: Vec2) -> Ray {
        let ray = self.camera.ray(pixel, self.size);
        let start = self.clip_plane.and_then(|plane| ray.on_plane(plane.truncate() * -plane.w, plane.truncate()));
        Ray { origin: start.unwrap_or(ray.origin), ..ray }
    }

    pub fn project(&self, point: Vec3) -> Option<Vec2> {
        let is_kept = self.clip_plane.is_none_or(|plane| plane.dot(point.extend(1.0)) >= 0.0);
        self.camera.project(point, self.size).filter(|_| is_kept)
    }

    pub fn pixel_size(&self, point: Vec3) -> f32 {
        self.camera.pixel_size(point, self.size)
    }

    /// Orthographic.
    pub fn is_flat(&self) -> bool {
        self.camera.flat_height.is_some()
    }

    /// The world axis that it most nearly looks along.
    pub fn depth_axis(&self) -> usize {
        self.camera.forward().abs().max_position()
    }

    pub(crate) fn frustum(&self) -> Frustum {
        let mut frustum = self.camera.frustum_of([Vec2::ZERO, self.size], self.size);
        frustum.0.extend(self.clip_plane);
        frustum
    }

    pub(crate) fn frustum_around(&self, pixel: Vec2, reach: f32) -> Frustum {
        self.camera.frustum_of([pixel - reach, pixel + reach], self.size)
    }

    /// A point in front of everything, for drawing at a pixel.
    pub(crate) fn in_front(&self, pixel: Vec2) -> Vec3 {
        self.ray(pixel).at(if self.is_flat() { 64.0 } else { 1.0 })
    }

    pub(crate) fn depth_of(&self, point: Vec3) -> f32 {
        (point - self.camera.position).dot(self.camera.forward())
    }

    /// The point of a segment that shows nearest a pixel, and how many points away it shows.
    pub(crate) fn nearest_on(&self, [from, to]: [Vec3; 2], pixel: Vec2) -> Option<(Vec3, f32)> {
        let along = self.ray(pixel).along_line(from, (to - from).try_normalize()?).unwrap_or(0.0);
        let point = from.lerp(to, (along / from.distance(to)).clamp(0.0, 1.0));
        Some((point, self.project(point)?.distance(pixel)))
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Hit {
    pub id: Id,
    pub point: Vec3,
    pub normal: Vec3,
    /// Of a brush.
    pub face: Option<usize>,
}

impl Hit {
    pub fn face_id(&self) -> Option<FaceId> {
        self.face.map(|face| (self.id, face))
    }
}
