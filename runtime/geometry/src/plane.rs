use glam::DVec3;
use serde::{Deserialize, Serialize};

/// The points p with dot(normal, p) = distance. The normal is a unit vector and points to the front.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Plane {
    pub normal: DVec3,
    pub distance: f64,
}

impl Plane {
    /// Points closer to a plane than this, in metres, lie on it.
    pub const THICKNESS: f64 = 1e-6;

    /// Through three points that run counter-clockwise seen from the front. None if they are in line.
    pub fn through([a, b, c]: [DVec3; 3]) -> Option<Self> {
        let cross = (b - a).cross(c - a);
        let length = cross.length();
        (length > 1e-12).then(|| Self::at(a, cross / length))
    }

    pub fn at(point: DVec3, normal: DVec3) -> Self {
        Self { normal, distance: normal.dot(point) }
    }

    pub fn flipped(self) -> Self {
        Self { normal: -self.normal, distance: -self.distance }
    }

    /// Positive in front.
    pub fn height_of(&self, point: DVec3) -> f64 {
        self.normal.dot(point) - self.distance
    }

    pub fn coincides_with(&self, other: &Self) -> bool {
        self.normal.abs_diff_eq(other.normal, 1e-9) && (self.distance - other.distance).abs() < Self::THICKNESS
    }

    /// The part of a convex polygon that lies behind or on the plane.
    pub fn keep_behind(&self, polygon: Vec<DVec3>) -> Vec<DVec3> {
        if polygon.iter().all(|corner| self.height_of(*corner) <= Self::THICKNESS) {
            return polygon;
        }
        let mut kept = Vec::with_capacity(polygon.len() + 1);
        self.clip(&polygon, &mut kept);
        kept
    }

    /// The same, into a list that is at hand.
    pub fn clip(&self, polygon: &[DVec3], kept: &mut Vec<DVec3>) {
        kept.clear();
        for (&from, &to) in polygon.iter().zip(polygon.iter().skip(1).chain(polygon.first())) {
            let (leaving, arriving) = (self.height_of(from), self.height_of(to));
            if leaving <= Self::THICKNESS {
                kept.push(from);
            }
            if leaving.min(arriving) < -Self::THICKNESS && leaving.max(arriving) > Self::THICKNESS {
                kept.push(from + (to - from) * (leaving / (leaving - arriving)));
            }
        }
    }
}
