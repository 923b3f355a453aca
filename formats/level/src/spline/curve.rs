//! A spline as short straight pieces. Each span depends only on the four points around it, so an edit changes no others.

use glam::{DVec3, FloatExt};

use super::{Point, Spline};

/// Points that are nearer to each other, in metres, have no span between them.
const LEAST_SPAN: f64 = 1e-4;

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Station {
    pub position: DVec3,
    pub width: f64,
    /// From the start, in metres.
    pub distance: f64,
    /// The index of the point that the piece from here comes after.
    pub span: usize,
}

/// Never empty. A loop ends where it begins.
#[derive(Clone, Debug, PartialEq)]
pub struct Curve {
    pub stations: Vec<Station>,
    pub is_loop: bool,
}

impl Spline {
    /// Fine enough to draw and to move along.
    pub fn curve(&self) -> Curve {
        self.sampled(4.0, f64::INFINITY)
    }

    /// No joint within a span turns by much more than `degrees`, and no piece is much longer than `metres`.
    pub fn sampled(&self, degrees: f64, metres: f64) -> Curve {
        let first = self.points.first().map_or((DVec3::ZERO, 1.0), |point| (point.position, point.width));
        let mut stations = vec![Station { position: first.0, width: first.1, distance: 0.0, span: 0 }];
        for (span, [from, to]) in self.spans().enumerate() {
            if from.position.distance(to.position) < LEAST_SPAN {
                continue;
            }
            let [a, b, c, d] = self.bezier(span, [from, to]);
            let turn = ((b - a).angle_between(c - b) + (c - b).angle_between(d - c)).to_degrees();
            let count = (turn / degrees - 0.01).max(a.distance(d) / metres).ceil().max(1.0) as usize;
            for share in (1..=count).map(|step| step as f64 / count as f64) {
                let (ab, bc, cd) = (a.lerp(b, share), b.lerp(c, share), c.lerp(d, share));
                let position = ab.lerp(bc, share).lerp(bc.lerp(cd, share), share);
                let width = from.width.lerp(to.width, share * share * (3.0 - 2.0 * share));
                let Some(last) = stations.last_mut() else { continue };
                last.span = span;
                let distance = last.distance + last.position.distance(position);
                stations.push(Station { position, width, distance, span });
            }
        }
        Curve { stations, is_loop: self.is_loop() }
    }

    /// Halfway between the directions to its neighbours. None at a corner and at an end.
    fn tangent(&self, index: usize) -> Option<DVec3> {
        let (count, own) = (self.points.len(), &self.points[index]);
        if own.corner || !self.is_loop() && (index == 0 || index == count - 1) {
            return None;
        }
        let [before, after] = [count - 1, 1].map(|step| self.points[(index + step) % count].position);
        let [arriving, leaving] = [own.position - before, after - own.position].map(DVec3::normalize_or_zero);
        let mut tangent = (arriving + leaving).try_normalize()?;
        // A road must not dip before a hill, nor a river rise.
        if self.purpose.shapes_ground() {
            let gentlest = if arriving.y * leaving.y > 0.0 { arriving.y.abs().min(leaving.y.abs()) } else { 0.0 };
            tangent.y = tangent.y.clamp(-2.0 * gentlest, 2.0 * gentlest);
        }
        tangent.try_normalize()
    }

    /// Its handles are as long as an arc's, so that points on a circle give that circle.
    fn bezier(&self, span: usize, [from, to]: [&Point; 2]) -> [DVec3; 4] {
        let (chord, length) = (to.position - from.position).normalize_and_length();
        let [leaving, arriving] = [span, (span + 1) % self.points.len()].map(|index| self.tangent(index));
        let handle = |own: Option<DVec3>, other: Option<DVec3>| {
            let tangent = own.or(other.map(|other| -other.reflect(chord))).unwrap_or(chord);
            tangent * length / (1.5 * (1.0 + tangent.dot(chord).max(0.0)))
        };
        [from.position, from.position + handle(leaving, arriving), to.position - handle(arriving, leaving), to.position]
    }
}

impl Curve {
    pub fn length(&self) -> f64 {
        self.stations.last().map_or(0.0, |last| last.distance)
    }

    pub fn pieces(&self) -> impl Iterator<Item = [Station; 2]> {
        self.stations.windows(2).map(|pair| [pair[0], pair[1]])
    }

    /// The point at a distance from the start, and the direction there. A loop goes round again.
    pub fn at(&self, distance: f64) -> (DVec3, DVec3) {
        let length = self.length();
        if length == 0.0 {
            return (self.stations[0].position, DVec3::NEG_Z);
        }
        let distance = if self.is_loop { distance.rem_euclid(length) } else { distance.clamp(0.0, length) };
        let next = self.stations.partition_point(|station| station.distance <= distance).min(self.stations.len() - 1);
        let [from, to] = [self.stations[next - 1], self.stations[next]];
        let direction = (to.position - from.position).normalize_or(DVec3::NEG_Z);
        (from.position + direction * (distance - from.distance), direction)
    }

    /// How far from the start it comes nearest to a point.
    pub fn distance_nearest(&self, point: DVec3) -> f64 {
        let nearest = self.pieces().map(|[from, to]| {
            let (direction, length) = (to.position - from.position).normalize_and_length();
            let along = (point - from.position).dot(direction).clamp(0.0, length);
            (point.distance(from.position + direction * along), from.distance + along)
        });
        nearest.min_by(|a, b| a.0.total_cmp(&b.0)).map_or(0.0, |(_, distance)| distance)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::spline::Purpose;

    #[test]
    fn four_points_on_a_circle_give_that_circle_and_corners_a_square() {
        let around = [DVec3::X, DVec3::Z, DVec3::NEG_X, DVec3::NEG_Z].map(|axis| axis * 10.0);
        let mut spline = Spline { closed: true, ..Spline::new(Purpose::Path, around) };
        assert!(spline.curve().stations.iter().all(|station| (station.position.length() - 10.0).abs() < 0.01));
        assert!(spline.curve().at(spline.curve().length() * 1.5).0.abs_diff_eq(around[2], 1e-6));
        spline.points.iter_mut().for_each(|point| point.corner = true);
        assert_eq!(spline.curve().stations.len(), 5);
    }

    #[test]
    fn a_road_stays_level_between_level_points() {
        let road = Spline::new(Purpose::Road, [DVec3::ZERO, DVec3::X * 30.0, DVec3::new(40.0, 5.0, 10.0)]);
        let heights = Vec::from_iter(road.curve().stations.iter().map(|station| station.position.y));
        assert!(heights.is_sorted() && heights[1] == 0.0, "{heights:?}");
    }

    #[test]
    fn points_that_coincide_or_turn_back_give_finite_stations() {
        let spline = Spline::new(Purpose::Path, [DVec3::ZERO, DVec3::ZERO, DVec3::X, DVec3::ZERO]);
        assert!((spline.curve().length() - 2.0).abs() < 1e-9);
        assert_eq!(Spline::new(Purpose::Path, [DVec3::ONE]).curve().at(3.0).0, DVec3::ONE);
    }
}
