//! Convex polygons and convex regions, and cutting them with planes.

use glam::DVec3;
use transom_geometry::Plane;
pub use transom_geometry::extent_of;
use xxhash_rust::xxh3::xxh3_64;

/// A corner this near to a plane, in metres, lies on it. Mappers round slopes to an eighth of a unit, and compilers
/// seal the cracks that this leaves.
pub const ON_PLANE: f64 = 2e-4;

pub type Polygon = Vec<DVec3>;
/// The least and the greatest corner.
pub type Extent = [DVec3; 2];

pub fn center(points: &[DVec3]) -> DVec3 {
    points.iter().sum::<DVec3>() / points.len() as f64
}

pub fn edges(polygon: &[DVec3]) -> impl Iterator<Item = (DVec3, DVec3)> {
    (0..polygon.len()).map(|at| (polygon[at], polygon[if at + 1 == polygon.len() { 0 } else { at + 1 }]))
}

pub fn area(polygon: &[DVec3]) -> f64 {
    edges(polygon).map(|(from, to)| (from - polygon[0]).cross(to - polygon[0])).sum::<DVec3>().length() / 2.0
}

/// Of a long strip, and about half that of a square.
pub fn width(polygon: &[DVec3]) -> f64 {
    2.0 * area(polygon) / edges(polygon).map(|(from, to)| from.distance(to)).sum::<f64>().max(ON_PLANE)
}

/// Whether any corner is in front, and whether any is behind.
pub fn sides_of(polygon: &[DVec3], plane: &Plane) -> [bool; 2] {
    let heights = polygon.iter().map(|corner| plane.height_of(*corner));
    heights.fold([false; 2], |[front, back], height| [front | (height > ON_PLANE), back | (height < -ON_PLANE)])
}

/// The parts in front and behind. One that lies in the plane has neither.
pub fn cut(polygon: Polygon, plane: &Plane) -> [Option<Polygon>; 2] {
    match sides_of(&polygon, plane) {
        [false, false] => return [None, None],
        [true, false] => return [Some(polygon), None],
        [false, true] => return [None, Some(polygon)],
        [true, true] => {}
    }
    let [mut front, mut back] = [(); 2].map(|()| Vec::with_capacity(polygon.len() + 1));
    for (from, to) in edges(&polygon) {
        let (leaving, arriving) = (plane.height_of(from), plane.height_of(to));
        front.extend((leaving >= -ON_PLANE).then_some(from));
        back.extend((leaving <= ON_PLANE).then_some(from));
        if leaving.min(arriving) < -ON_PLANE && leaving.max(arriving) > ON_PLANE {
            let crossing = from + (to - from) * (leaving / (leaving - arriving));
            // Exactly on a plane that is square to an axis, so that cells come out the same however they were cut.
            let crossing = DVec3::select(plane.normal.abs().cmpeq(DVec3::ONE), plane.normal * plane.distance, crossing);
            front.push(crossing);
            back.push(crossing);
        }
    }
    [Some(front), Some(back)]
}

/// A convex part of space: its faces, each with a plane that faces out.
pub struct Region(Vec<(Plane, Polygon)>);

impl Region {
    pub fn new(extent: Extent) -> Self {
        let faces = (0..3).flat_map(|axis| [(0, -1.0), (1, 1.0)].map(|(end, sign)| (axis, extent[end], sign)));
        let face = |(axis, corner, sign): (usize, DVec3, f64)| {
            (Plane::at(corner, DVec3::AXES[axis] * sign), rectangle(extent, axis, corner[axis]))
        };
        Self(faces.map(face).collect())
    }

    pub fn corners(&self) -> impl Iterator<Item = DVec3> {
        self.0.iter().flat_map(|(_, face)| face).copied()
    }

    /// None for a polygon that lies outside, or on a face.
    pub fn clip(&self, polygon: Polygon) -> Option<Polygon> {
        self.0.iter().try_fold(polygon, |polygon, (plane, _)| cut(polygon, plane)[1].take())
    }

    pub fn section(&self, plane: &Plane, [min, max]: Extent) -> Option<Polygon> {
        let axis = plane.normal.abs().max_position();
        let mut sheet = rectangle([min - 1.0, max + 1.0], axis, 0.0);
        for corner in &mut sheet {
            corner[axis] = -plane.height_of(*corner) / plane.normal[axis];
        }
        self.clip(sheet)
    }

    /// The parts in front of its section by a plane, and behind.
    pub fn cut(self, plane: &Plane, section: &[DVec3]) -> [Self; 2] {
        let mut parts = [plane.flipped(), *plane].map(|outward| {
            let mut faces = Vec::with_capacity(self.0.len() + 1);
            faces.push((outward, section.to_vec()));
            faces
        });
        for (own, face) in self.0 {
            parts
                .iter_mut()
                .zip(cut(face, plane))
                .for_each(|(part, piece)| part.extend(piece.map(|corners| (own, corners))));
        }
        parts.map(Self)
    }
}

/// Across a box, at a place along an axis.
pub fn rectangle([min, max]: Extent, axis: usize, at: f64) -> Polygon {
    let (u, v) = ((axis + 1) % 3, (axis + 2) % 3);
    let corner = |(first, second): (DVec3, DVec3)| {
        let mut corner = DVec3::splat(at);
        (corner[u], corner[v]) = (first[u], second[v]);
        corner
    };
    [(min, min), (max, min), (max, max), (min, max)].map(corner).into()
}

/// The same for the same points in any order, and whatever rounding the way to them has left.
pub fn key_of(points: &[DVec3]) -> u64 {
    let key = |point: &DVec3| xxh3_64(bytemuck::bytes_of(&(*point * 65536.0 + 0.137).as_i64vec3()));
    xxh3_64(&points.iter().map(key).fold(0, u64::wrapping_add).to_le_bytes())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_cut_shares_out_the_area_and_what_only_touches_the_plane_stays_whole() {
        let floor = rectangle([DVec3::ZERO, DVec3::new(4.0, 0.0, 2.0)], 1, 0.0);
        let areas = |point: DVec3, normal: DVec3| {
            cut(floor.clone(), &Plane::at(point, normal)).map(|part| part.as_deref().map(area))
        };
        assert_eq!(areas(DVec3::X, DVec3::X), [Some(6.0), Some(2.0)]);
        assert_eq!(areas(DVec3::X * ON_PLANE / 2.0, DVec3::X), [Some(8.0), None]);
        assert_eq!(areas(DVec3::ZERO, DVec3::Y), [None, None]);
    }

    #[test]
    fn a_key_ignores_order_and_rounding_but_not_a_millimetre() {
        let key = key_of(&[DVec3::X, DVec3::Y]);
        assert_eq!(key_of(&[DVec3::Y + 1e-9, DVec3::X - 1e-9]), key);
        assert_ne!(key_of(&[DVec3::X, DVec3::Y + 1e-3]), key);
    }
}
