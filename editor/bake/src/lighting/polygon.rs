//! Convex polygons in a chart's own U and V, counter-clockwise.

use glam::{Vec2, Vec3};

pub(super) fn sides(corners: &[Vec2]) -> impl Iterator<Item = (Vec2, Vec2)> {
    corners.iter().copied().zip(corners.iter().copied().cycle().skip(1))
}

/// Negative if it is clockwise.
pub(super) fn area(corners: &[Vec2]) -> f32 {
    sides(corners).map(|(from, to)| (from - corners[0]).perp_dot(to - from)).sum::<f32>() / 2.0
}

pub(super) fn center(corners: &[Vec2]) -> Vec2 {
    corners.iter().sum::<Vec2>() / corners.len() as f32
}

pub(super) fn extent(corners: impl IntoIterator<Item = Vec2>) -> [Vec2; 2] {
    corners.into_iter().fold([Vec2::INFINITY, Vec2::NEG_INFINITY], |[min, max], at| [min.min(at), max.max(at)])
}

/// For each side, the line whose dot product with (u, v, 1) is the distance outside it.
pub(super) fn edges(corners: &[Vec2]) -> impl Iterator<Item = Vec3> {
    // The direction of a shorter side is mostly rounding.
    sides(corners).filter(|(from, to)| from.distance_squared(*to) > 1e-8).map(|(from, to)| {
        let outward = -(to - from).perp().normalize();
        outward.extend(-outward.dot(from))
    })
}

pub(super) fn box_edges([min, max]: [Vec2; 2]) -> [Vec3; 4] {
    [Vec3::new(-1.0, 0.0, min.x), Vec3::new(0.0, -1.0, min.y), Vec3::new(1.0, 0.0, -max.x), Vec3::new(0.0, 1.0, -max.y)]
}

/// What is inside all the edges.
pub(super) fn clipped(corners: &[Vec2], edges: impl IntoIterator<Item = Vec3>) -> Vec<Vec2> {
    let (mut kept, mut spare) = (corners.to_vec(), Vec::new());
    for edge in edges {
        let height = |corner: Vec2| edge.dot(corner.extend(1.0));
        if kept.iter().all(|corner| height(*corner) <= 0.0) {
            continue;
        }
        spare.clear();
        for (from, to) in sides(&kept) {
            let (leaving, arriving) = (height(from), height(to));
            spare.extend((leaving <= 0.0).then_some(from));
            spare.extend((leaving * arriving < 0.0).then(|| from.lerp(to, leaving / (leaving - arriving))));
        }
        std::mem::swap(&mut kept, &mut spare);
    }
    kept
}

/// A polygon of one corner is that point.
pub(super) fn nearest(corners: &[Vec2], point: Vec2) -> Vec2 {
    if corners.len() > 2 && sides(corners).all(|(from, to)| (to - from).perp_dot(point - from) >= 0.0) {
        return point;
    }
    let on_side = |(from, to): (Vec2, Vec2)| {
        from.lerp(to, ((point - from).dot(to - from) / from.distance_squared(to).max(1e-12)).clamp(0.0, 1.0))
    };
    let nearer = |a: Vec2, b: Vec2| if a.distance_squared(point) <= b.distance_squared(point) { a } else { b };
    sides(corners).map(on_side).reduce(nearer).unwrap_or(point)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_triangle_is_clipped_to_a_box_and_points_are_pulled_into_it() {
        let triangle = [Vec2::ZERO, Vec2::X * 2.0, Vec2::Y * 2.0];
        assert_eq!(area(&clipped(&triangle, box_edges([Vec2::X, Vec2::splat(3.0)]))), 0.5);
        assert_eq!(area(&clipped(&triangle, edges(&triangle))), 2.0);
        assert_eq!(
            [Vec2::splat(2.0), Vec2::splat(0.5)].map(|at| nearest(&triangle, at)),
            [Vec2::ONE, Vec2::splat(0.5)]
        );
    }
}
