use glam::{Affine3A, Vec3, Vec4};
use serde::Serialize;

/// An axis-aligned box.
#[repr(C)]
#[derive(Clone, Copy, Debug, PartialEq, bytemuck::Pod, bytemuck::Zeroable, Serialize, serde::Deserialize)]
pub struct Bounds {
    pub min: Vec3,
    pub max: Vec3,
}

impl Bounds {
    pub const EMPTY: Self = Self { min: Vec3::INFINITY, max: Vec3::NEG_INFINITY };

    pub fn of(points: impl IntoIterator<Item = Vec3>) -> Self {
        points.into_iter().fold(Self::EMPTY, |bounds, point| bounds.union(Self::around(point, 0.0)))
    }

    pub fn around(center: Vec3, radius: f32) -> Self {
        Self { min: center - radius, max: center + radius }
    }

    /// None if empty or not finite.
    pub fn valid(self) -> Option<Self> {
        (self.min.cmple(self.max).all() && self.size().is_finite()).then_some(self)
    }

    pub fn union(self, other: Self) -> Self {
        Self { min: self.min.min(other.min), max: self.max.max(other.max) }
    }

    pub fn overlap(self, other: Self) -> Self {
        Self { min: self.min.max(other.min), max: self.max.min(other.max) }
    }

    pub fn grown(self, margin: f32) -> Self {
        Self { min: self.min - margin, max: self.max + margin }
    }

    pub fn center(self) -> Vec3 {
        (self.min + self.max) * 0.5
    }

    pub fn size(self) -> Vec3 {
        self.max - self.min
    }

    /// 0 from inside.
    pub fn distance_to(self, point: Vec3) -> f32 {
        point.max(self.min).min(self.max).distance(point)
    }

    pub fn touches(self, other: Self) -> bool {
        self.min.cmple(other.max).all() && self.max.cmpge(other.min).all()
    }

    pub fn radius(self) -> f32 {
        self.size().length() * 0.5
    }

    /// Bit 0 of a corner's index picks x, bit 1 y and bit 2 z.
    pub fn corners(self) -> [Vec3; 8] {
        std::array::from_fn(|i| Vec3::select(glam::BVec3::new(i & 1 != 0, i & 2 != 0, i & 4 != 0), self.max, self.min))
    }

    /// It holds the points p with dot(plane, (p, 1)) <= 0.
    pub fn planes(self) -> [Vec4; 6] {
        let [x, y, z] = Vec3::AXES.map(|axis| [axis.extend(-axis.dot(self.max)), (-axis).extend(axis.dot(self.min))]);
        [x[0], x[1], y[0], y[1], z[0], z[1]]
    }

    pub fn transformed(self, by: &Affine3A) -> Self {
        self.valid().map_or(Self::EMPTY, |bounds| Self::of(bounds.corners().map(|p| by.transform_point3(p))))
    }
}

impl From<Bounds> for [Vec3; 2] {
    fn from(bounds: Bounds) -> Self {
        [bounds.min, bounds.max]
    }
}
