use glam::{DVec3, Vec3};
use parry3d::transformation::vhacd::{VHACD, VHACDParameters};

use crate::Plane;

/// Corners this close to a face count as on it, so that rounding does not split faces into slivers.
const FLATNESS: f64 = 1e-5;

/// The faces of the convex hull of a brush's corners, each as three of those corners. Empty if they lie in a plane.
///
/// It tries every triple, which for a brush's few corners is quick, keeps coplanar faces whole and moves no point.
pub fn convex_hull(points: &[DVec3]) -> Vec<[DVec3; 3]> {
    let mut faces: Vec<(Plane, [DVec3; 3])> = Vec::new();
    let area = |[a, b, c]: [DVec3; 3]| (b - a).cross(c - a).length_squared();
    for (first, &a) in points.iter().enumerate() {
        for (second, &b) in points.iter().enumerate().skip(first + 1) {
            for &c in &points[second + 1..] {
                let Some((plane, triple)) = facing_out([a, b, c], points) else { continue };
                let holds = |known: &Plane| {
                    known.normal.dot(plane.normal) > 0.0
                        && triple.iter().all(|point| known.height_of(*point).abs() <= FLATNESS)
                };
                match faces.iter_mut().find(|(known, _)| holds(known)) {
                    // The largest triangle fixes the plane best.
                    Some(face) if area(triple) > area(face.1) => *face = (plane, triple),
                    Some(_) => {}
                    None => faces.push((plane, triple)),
                }
            }
        }
    }
    faces.into_iter().map(|(_, triple)| triple).collect()
}

/// The triple wound so that all points lie behind it, if they lie to one side.
fn facing_out([a, b, c]: [DVec3; 3], points: &[DVec3]) -> Option<(Plane, [DVec3; 3])> {
    let is_broad = (b - a).cross(c - a).length() > FLATNESS * a.distance(b).max(a.distance(c));
    if !is_broad {
        return None;
    }
    let plane = Plane::through([a, b, c])?;
    let mut heights = points.iter().map(|point| plane.height_of(*point)).filter(|height| height.abs() > FLATNESS);
    let in_front = heights.next()? > 0.0;
    heights
        .all(|height| (height > 0.0) == in_front)
        .then(|| if in_front { (plane.flipped(), [a, c, b]) } else { (plane, [a, b, c]) })
}

/// The corners of convex solids that together are much like a mesh. It takes about a second.
pub fn convex_parts(points: &[Vec3], triangles: &[[u32; 3]]) -> Vec<Vec<Vec3>> {
    let parameters = VHACDParameters { max_convex_hulls: 64, ..VHACDParameters::default() };
    let parts = VHACD::decompose(&parameters, points, triangles, true).compute_exact_convex_hulls(points, triangles);
    parts.into_iter().map(|(corners, _)| corners).filter(|corners| corners.len() >= 4).collect()
}
