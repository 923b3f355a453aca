use glam::DVec3;
use smallvec::SmallVec;

use crate::{Plane, Ray, RayHit};

/// Half the side of the square that each face is cut from: beyond any allowed coordinate.
const REACH: f64 = 524_288.0;
const WELD_DISTANCE: f64 = 1e-5;

#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum SolidError {
    #[error("the three points of a face are in line")]
    CollinearPoints,
    #[error("its faces do not enclose it")]
    Open,
    #[error("it has no volume")]
    Empty,
}

/// A convex polyhedron.
#[derive(Clone, Debug, PartialEq)]
pub struct Solid {
    pub planes: Vec<Plane>,
    pub vertices: Vec<DVec3>,
    /// For each plane, indices of `vertices`, counter-clockwise from outside. Empty if the plane bounds nothing.
    pub faces: Vec<SmallVec<[u32; 4]>>,
}

fn planes_through(points: impl IntoIterator<Item = [DVec3; 3]>) -> Result<Vec<Plane>, SolidError> {
    points.into_iter().map(|points| Plane::through(points).ok_or(SolidError::CollinearPoints)).collect()
}

impl Solid {
    /// What lies behind all the planes through these triples of points.
    pub fn new(points: impl IntoIterator<Item = [DVec3; 3]>) -> Result<Self, SolidError> {
        Self::behind(planes_through(points)?)
    }

    fn behind(mut planes: Vec<Plane>) -> Result<Self, SolidError> {
        planes.shrink_to_fit();
        // By Euler's formula, a convex solid has no more corners.
        let vertices = Vec::with_capacity((planes.len() * 2).saturating_sub(4));
        let mut solid = Self { faces: Vec::with_capacity(planes.len()), planes, vertices };
        let mut scratch = [(); 2].map(|()| Vec::with_capacity(16));
        for index in 0..solid.planes.len() {
            solid.cut_face(index, &mut scratch);
            let mut face = SmallVec::from_iter(scratch[0].iter().map(|corner| solid.weld(*corner) as u32));
            face.dedup();
            if face.first() == face.last() {
                face.pop();
            }
            solid.faces.push(if face.len() < 3 { SmallVec::new() } else { face });
        }
        if solid.vertices.iter().any(|vertex| vertex.abs().max_element() > REACH / 4.0) {
            return Err(SolidError::Open);
        }
        let center = solid.center();
        if solid.vertices.len() < 4 || solid.planes.iter().any(|plane| plane.height_of(center) > -WELD_DISTANCE) {
            return Err(SolidError::Empty);
        }
        Ok(solid)
    }

    /// Leaves its corners in the first of two lists.
    fn cut_face(&self, index: usize, [polygon, spare]: &mut [Vec<DVec3>; 2]) {
        let plane = self.planes[index];
        polygon.clear();
        if self.planes[..index].iter().any(|earlier| earlier.coincides_with(&plane)) {
            return;
        }
        let (u, v) = plane.normal.any_orthonormal_pair();
        polygon.extend([u + v, v - u, -u - v, u - v].map(|corner| plane.normal * plane.distance + corner * REACH));
        for other in &self.planes {
            if polygon.iter().any(|corner| other.height_of(*corner) > Plane::THICKNESS) {
                other.clip(polygon, spare);
                std::mem::swap(polygon, spare);
            }
        }
    }

    fn weld(&mut self, corner: DVec3) -> usize {
        if let Some(known) = self.vertices.iter().position(|vertex| vertex.abs_diff_eq(corner, WELD_DISTANCE)) {
            return known;
        }
        // Cutting leaves errors near 1e-10, which would push corners off the grid.
        let corner = corner.map(|exact| {
            let [on_grid, typed] = [4096.0, 1e4].map(|steps| (exact * steps).round() / steps + 0.0);
            [on_grid, typed].into_iter().find(|round| (exact - round).abs() < 1e-8).unwrap_or(exact)
        });
        self.vertices.push(corner);
        self.vertices.len() - 1
    }

    /// The mean of the vertices, which lies inside.
    pub fn center(&self) -> DVec3 {
        self.vertices.iter().sum::<DVec3>() / self.vertices.len().max(1) as f64
    }

    pub fn extent(&self) -> [DVec3; 2] {
        extent_of(self.vertices.iter().copied())
    }

    pub fn polygon(&self, face: usize) -> impl Iterator<Item = DVec3> + Clone {
        self.faces[face].iter().map(|vertex| self.vertices[*vertex as usize])
    }

    /// Each edge once.
    pub fn edges(&self) -> impl Iterator<Item = [DVec3; 2]> {
        let sides = self.faces.iter().flat_map(|face| face.iter().zip(face.iter().cycle().skip(1)));
        sides.filter(|(from, to)| from < to).map(|(from, to)| [from, to].map(|end| self.vertices[*end as usize]))
    }

    /// Each edge once, with the two faces that meet there.
    pub fn seams(&self) -> impl Iterator<Item = ([DVec3; 2], [usize; 2])> {
        let sides = move |face: usize| self.faces[face].iter().zip(self.faces[face].iter().cycle().skip(1));
        (0..self.faces.len()).flat_map(move |face| {
            sides(face).filter(|(from, to)| from < to).filter_map(move |(from, to)| {
                let other = (0..self.faces.len()).find(|other| sides(*other).any(|side| side == (to, from)))?;
                Some(([from, to].map(|end| self.vertices[*end as usize]), [face, other]))
            })
        })
    }

    /// Whether every edge has a face on each side. Rounding can open one whose corners nearly meet.
    pub fn is_closed(&self) -> bool {
        let sides = self.faces.iter().flat_map(|face| face.iter().zip(face.iter().cycle().skip(1)));
        let mut sides = Vec::from_iter(sides);
        sides.sort_unstable();
        sides.is_sorted_by(|a, b| a < b) && sides.iter().all(|(from, to)| sides.binary_search(&(to, from)).is_ok())
    }

    /// The planes that bound it.
    pub fn sides(&self) -> impl Iterator<Item = (usize, &Plane)> + Clone {
        self.planes.iter().enumerate().filter(|(index, _)| !self.faces[*index].is_empty())
    }

    pub fn face_center(&self, face: usize) -> DVec3 {
        self.polygon(face).sum::<DVec3>() / self.faces[face].len().max(1) as f64
    }

    pub fn area(&self, face: usize) -> f64 {
        let corners = Vec::from_iter(self.polygon(face));
        corners.windows(2).map(|edge| (edge[0] - corners[0]).cross(edge[1] - corners[0]).length() / 2.0).sum()
    }

    pub fn volume(&self) -> f64 {
        let center = self.center();
        let fans = self.faces.iter().flat_map(|face| face.windows(2).skip(1).map(|edge| [face[0], edge[0], edge[1]]));
        fans.map(|corners| corners.map(|corner| self.vertices[corner as usize] - center))
            .map(|[a, b, c]| a.dot(b.cross(c)) / 6.0)
            .sum()
    }

    /// Where a ray from outside enters, and through which face.
    pub fn cast(&self, ray: &Ray) -> Option<(RayHit, usize)> {
        let (origin, direction) = (ray.origin.as_dvec3(), ray.direction.as_dvec3());
        let (mut enter, mut leave, mut face) = (0.0, f64::INFINITY, None);
        for (index, plane) in self.sides() {
            let (height, closing) = (plane.height_of(origin), -plane.normal.dot(direction));
            if closing > 0.0 && height / closing > enter {
                (enter, face) = (height / closing, Some(index));
            } else if closing < 0.0 {
                leave = leave.min(height / closing);
            } else if closing == 0.0 && height > 0.0 {
                return None;
            }
        }
        if enter > leave {
            return None;
        }
        let face = face?;
        Some((RayHit { distance: enter as f32, normal: self.planes[face].normal.as_vec3() }, face))
    }
}

/// The least and the greatest corner of the box around them.
pub fn extent_of(points: impl IntoIterator<Item = DVec3>) -> [DVec3; 2] {
    points
        .into_iter()
        .fold([DVec3::INFINITY, DVec3::NEG_INFINITY], |[min, max], point| [min.min(point), max.max(point)])
}
