use glam::Vec3;

use crate::ReadError;

#[derive(Clone, Debug, PartialEq)]
pub struct Collider {
    pub points: Vec<Vec3>,
    /// With none, it is the convex hull of the points.
    pub triangles: Vec<[u32; 3]>,
}

impl Collider {
    pub fn hull(points: Vec<Vec3>) -> Self {
        Self { points, triangles: Vec::new() }
    }

    pub fn checked(self) -> Result<Self, ReadError> {
        if !self.points.iter().copied().all(crate::model::is_sane) {
            return Err(ReadError::new("a collider has a point that is not a usable number"));
        }
        if self.triangles.iter().flatten().any(|corner| *corner as usize >= self.points.len()) {
            return Err(ReadError::new("a triangle uses a point that does not exist"));
        }
        Ok(self)
    }
}
