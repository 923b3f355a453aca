use glam::{DVec2, DVec3};
use serde::{Deserialize, Serialize};

use crate::{Plane, Solid};

/// In square metres. What has less is rounding error.
const LEAST_AREA: f64 = 1e-9;

/// Convex, and counter-clockwise from the front of its plane.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Polygon {
    pub plane: Plane,
    pub corners: Vec<DVec3>,
}

impl Polygon {
    pub fn triangle(corners: [DVec3; 3]) -> Option<Self> {
        Some(Self { plane: Plane::through(corners)?, corners: corners.into() })
    }

    /// The least that holds some points of a plane.
    pub fn around(plane: Plane, points: impl IntoIterator<Item = DVec3>) -> Self {
        let (u, v) = plane.normal.any_orthonormal_pair();
        // Rounded, so that points in line are sorted along it.
        let flat = |point: DVec3| (DVec2::new(u.dot(point), v.dot(point)) * 1e7).round().as_i64vec2().to_array();
        let mut sorted = Vec::from_iter(points);
        sorted.sort_by_cached_key(|point| flat(*point));
        let half = |points: &mut dyn Iterator<Item = &DVec3>| {
            let mut chain: Vec<DVec3> = Vec::new();
            for &next in points {
                while let [.., a, b] = chain[..]
                    && (b - a).cross(next - a).dot(plane.normal) <= LEAST_AREA
                {
                    chain.pop();
                }
                chain.push(next);
            }
            chain.pop();
            chain
        };
        Self { plane, corners: [half(&mut sorted.iter()), half(&mut sorted.iter().rev())].concat() }
    }

    pub fn edges(&self) -> impl Iterator<Item = [DVec3; 2]> {
        self.corners.iter().zip(self.corners.iter().cycle().skip(1)).map(|(from, to)| [*from, *to])
    }

    pub fn area(&self) -> f64 {
        self.edges().map(|[from, to]| (from - self.corners[0]).cross(to - from).length()).sum::<f64>() / 2.0
    }

    pub fn center(&self) -> DVec3 {
        self.corners.iter().sum::<DVec3>() / self.corners.len() as f64
    }

    /// Whether it lies wholly inside solids, or against them.
    pub fn is_covered_by(&self, others: &[&Solid]) -> bool {
        const MAX_PIECES: usize = 64;
        let (own, mut pieces) = (self.plane, vec![self.corners.clone()]);
        for other in others {
            // A side flush with the face shuts it out, while one against it does not.
            let sides = other.sides().map(|(_, side)| side).filter(|side| !side.coincides_with(&own.flipped()));
            let is_outside =
                |piece: &[DVec3], side: &Plane| piece.iter().all(|corner| side.height_of(*corner) >= -Plane::THICKNESS);
            for piece in std::mem::take(&mut pieces) {
                if sides.clone().any(|side| is_outside(&piece, side)) {
                    pieces.push(piece);
                    continue;
                }
                sides.clone().fold(piece, |rest, side| {
                    if rest.iter().any(|corner| side.height_of(*corner) > Plane::THICKNESS) {
                        pieces.push(side.flipped().keep_behind(rest.clone()));
                    }
                    side.keep_behind(rest)
                });
            }
            if pieces.is_empty() || pieces.len() > MAX_PIECES {
                break;
            }
        }
        pieces.is_empty()
    }

    pub fn behind(&self, plane: &Plane) -> Option<Self> {
        self.within([*plane])
    }

    /// What lies behind all the planes.
    pub fn within(&self, planes: impl IntoIterator<Item = Plane>) -> Option<Self> {
        let corners = planes.into_iter().fold(self.corners.clone(), |corners, plane| plane.keep_behind(corners));
        Some(Self { plane: self.plane, corners }).filter(|polygon| polygon.area() > LEAST_AREA)
    }

    /// Upright on its edges, and facing out.
    fn fences(&self) -> impl Iterator<Item = Plane> {
        self.edges()
            .filter_map(|[from, to]| Some(Plane::at(from, (to - from).cross(self.plane.normal).try_normalize()?)))
    }

    /// Where another lies against it, face to face and no more than `gap` away.
    pub fn overlap(&self, other: &Self, gap: f64) -> Option<Self> {
        let is_opposite = self.plane.normal.dot(other.plane.normal) < -0.999;
        let overlap = is_opposite.then(|| self.within(other.fences()))??;
        (other.plane.height_of(overlap.center()).abs() <= gap).then_some(overlap)
    }

    /// What is left of it outside another in its plane, which counts as `margin` wider all round.
    pub fn without(&self, other: &Self, margin: f64) -> Vec<Self> {
        let fences = || other.fences().map(|fence| Plane { distance: fence.distance + margin, ..fence });
        if self.within(fences()).is_none() {
            return vec![self.clone()];
        }
        let (mut rest, mut outside) = (self.clone(), Vec::new());
        for fence in fences() {
            outside.extend(rest.behind(&fence.flipped()));
            rest.corners = fence.keep_behind(rest.corners);
        }
        outside
    }

    /// It cut by a grid whose lines are no more than `spacing` apart.
    pub fn cells(&self, spacing: f64) -> Vec<Self> {
        let Some([start, next]) = self.edges().next() else { return Vec::new() };
        let u = (next - start).normalize_or_zero();
        let v = self.plane.normal.cross(u);
        let flat = || self.corners.iter().map(|corner| DVec2::new(u.dot(corner - start), v.dot(corner - start)));
        let (least, most) = (flat().fold(DVec2::ZERO, DVec2::min), flat().fold(DVec2::ZERO, DVec2::max));
        let counts = ((most - least) / spacing).ceil().max(DVec2::ONE);
        let (cell, columns) = ((most - least) / counts, counts.x as u64);
        let cells = (0..counts.element_product() as u64)
            .map(|index| glam::u64vec2(index % columns, index / columns).as_dvec2());
        let sides = |place: DVec2| {
            let [low, high] = [place, place + 1.0].map(|at| least + at * cell).map(|at| start + u * at.x + v * at.y);
            [Plane::at(low, -u), Plane::at(low, -v), Plane::at(high, u), Plane::at(high, v)]
        };
        cells.filter_map(|place| self.within(sides(place))).collect()
    }
}
