use glam::Vec3;

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Ray {
    pub origin: Vec3,
    pub direction: Vec3,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct RayHit {
    /// In lengths of the ray's direction.
    pub distance: f32,
    pub normal: Vec3,
}

impl Ray {
    pub fn at(&self, distance: f32) -> Vec3 {
        self.origin + self.direction * distance
    }

    /// None if the plane is behind the ray, or so nearly edge-on that the point would fly off to the horizon.
    pub fn on_plane(&self, point: Vec3, normal: Vec3) -> Option<Vec3> {
        let closing = normal.dot(self.direction);
        let distance = normal.dot(point - self.origin) / closing;
        (closing.abs() > 0.01 && distance > 0.0).then(|| self.at(distance))
    }

    /// How far along a line its closest point to the ray lies. None if they are nearly parallel, or it is behind the
    /// ray.
    pub fn along_line(&self, point: Vec3, direction: Vec3) -> Option<f32> {
        let (offset, cosine) = (self.origin - point, self.direction.dot(direction));
        let sine_squared = 1.0 - cosine * cosine;
        let along = (offset.dot(direction) - cosine * offset.dot(self.direction)) / sine_squared;
        (sine_squared > 1e-3 && (direction * along - offset).dot(self.direction) > 0.0).then_some(along)
    }

    /// Hits either side; the normal faces the ray.
    pub fn on_triangle(&self, [a, b, c]: [Vec3; 3]) -> Option<RayHit> {
        let normal = (b - a).cross(c - a);
        let closing = -normal.dot(self.direction);
        let offset = self.origin - a;
        let across = offset.cross(self.direction) / closing;
        let (u, v, distance) = ((c - a).dot(across), -(b - a).dot(across), offset.dot(normal) / closing);
        (u >= 0.0 && v >= 0.0 && u + v <= 1.0 && distance > 0.0)
            .then(|| RayHit { distance, normal: normal.normalize_or(Vec3::Y) * closing.signum() })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const DOWN: Ray = Ray { origin: Vec3::new(3.0, 2.0, 1.0), direction: Vec3::NEG_Y };

    #[test]
    fn a_plane_is_met_unless_it_is_behind_or_nearly_edge_on() {
        assert_eq!(DOWN.on_plane(Vec3::ZERO, Vec3::Y), Some(Vec3::new(3.0, 0.0, 1.0)));
        assert_eq!(DOWN.on_plane(Vec3::Y * 5.0, Vec3::Y), None);
        assert_eq!(DOWN.on_plane(Vec3::ZERO, Vec3::new(1.0, 0.005, 0.0).normalize()), None);
    }

    #[test]
    fn a_line_has_a_closest_point_unless_it_is_behind_or_parallel() {
        assert_eq!(DOWN.along_line(Vec3::X, Vec3::X), Some(2.0));
        assert_eq!(DOWN.along_line(Vec3::Y * 5.0, Vec3::X), None);
        assert_eq!(DOWN.along_line(Vec3::ZERO, Vec3::Y), None);
    }
}
