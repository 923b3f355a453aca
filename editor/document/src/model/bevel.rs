//! Bevels and insets. Each only adds planes to a brush, so what it gives is convex and closed.

use glam::DVec3;
use transom_geometry::{Plane, Solid};
use transom_level::{Brush, Face};

use super::csg;
use crate::error::EditError;

/// Of a cut corner's width: how far the edges around it are rounded.
const CORNER_ROUNDING: f64 = 0.35;
/// In degrees.
const USUAL_SMOOTH: f64 = 40.0;

fn is_at(one: DVec3, other: DVec3) -> bool {
    one.abs_diff_eq(other, 1e-5)
}

/// Like `model`, whose texture it continues.
fn face_through(points: [DVec3; 3], outward: DVec3, model: &Face) -> Face {
    let [a, b, c] = points;
    let points = if (b - a).cross(c - a).dot(outward) > 0.0 { points } else { [a, c, b] };
    let mut face = Face::new(points, &model.material);
    face.wrap_from(model);
    face
}

fn points_on(Plane { normal, distance }: Plane, near: DVec3) -> [DVec3; 3] {
    let (origin, (u, v)) = (near - normal * (near.dot(normal) - distance), normal.any_orthonormal_pair());
    [origin, origin + u, origin + v]
}

/// Refuses faces that others would cut away, or cut to slivers.
fn with_added(brush: &Brush, added: Vec<Face>) -> Result<Brush, EditError> {
    let faces = [&brush.faces[..], &added].concat();
    let solid = Solid::new(faces.iter().map(|face| face.points)).ok().filter(Solid::is_closed);
    let solid = solid.filter(|solid| solid.faces[brush.faces.len()..].iter().all(|corners| !corners.is_empty()));
    solid.map(|solid| csg::bounding(brush, faces, &solid)).ok_or(EditError::BevelTooWide)
}

/// Rounds those of a brush's edges that are among `edges`, from `width` into each face.
pub(crate) fn bevel_edges(
    brush: &Brush,
    solid: &Solid,
    edges: &[[DVec3; 2]],
    width: f64,
    segments: u32,
) -> Result<Brush, EditError> {
    let is_chosen = |[from, to]: &[DVec3; 2]| {
        edges.iter().any(|[a, b]| is_at(*a, *from) && is_at(*b, *to) || is_at(*a, *to) && is_at(*b, *from))
    };
    let (mut added, mut sharpest) = (Vec::new(), 0.0f64);
    for ([from, to], sides) in solid.seams().filter(|(edge, _)| is_chosen(edge)) {
        let (along, normals) = (to - from, sides.map(|side| solid.planes[side].normal));
        let depth = |side: usize| {
            let gaps = solid.polygon(side).map(|corner| (corner - from).reject_from(along).length());
            gaps.fold(0.0, f64::max)
        };
        if sides.into_iter().any(|side| width > depth(side) + 1e-9) {
            return Err(EditError::BevelTooWide);
        }
        // The arc that touches both faces at that width from the edge.
        let angle = normals[0].angle_between(normals[1]);
        let radius = width / (angle / 2.0).tan();
        let center = from - (normals[0] + normals[1]) * radius / (1.0 + angle.cos());
        let turned = |steps: f64| normals[0].rotate_towards(normals[1], angle * steps / f64::from(segments));
        let half = segments.div_ceil(2);
        // Each half takes its texture from the face on its side.
        let halves = [Vec::from_iter(0..half), Vec::from_iter((half..segments).rev())];
        for (side, steps) in sides.into_iter().zip(halves) {
            let mut last = brush.faces[side].clone();
            for step in steps.into_iter().map(f64::from) {
                let [near, far] = [step, step + 1.0].map(|steps| center + turned(steps) * radius);
                last = face_through([near, far, near + along], turned(step + 0.5), &last);
                added.push(last.clone());
            }
        }
        sharpest = sharpest.max(angle.to_degrees() / f64::from(segments));
    }
    let mut result = with_added(brush, added)?;
    if segments > 1 {
        result.smooth = (sharpest.ceil() + 1.0).clamp(USUAL_SMOOTH, Brush::MAX_SMOOTH).max(brush.smooth);
    }
    Ok(result)
}

/// Cuts off those of its corners that are among `corners`, no further than `width` along any edge.
pub(crate) fn bevel_corners(
    brush: &Brush,
    solid: &Solid,
    corners: &[DVec3],
    width: f64,
    segments: u32,
) -> Result<Brush, EditError> {
    let mut added = Vec::new();
    let chosen = solid.vertices.iter().enumerate().filter(|(_, own)| corners.iter().any(|other| is_at(**own, *other)));
    for (index, &corner) in chosen {
        let around = Vec::from_iter((0..solid.faces.len()).filter(|face| solid.faces[*face].contains(&(index as u32))));
        let normal = around.iter().map(|face| solid.planes[*face].normal).sum::<DVec3>().normalize_or_zero();
        let arms =
            Vec::from_iter(solid.edges().filter(|edge| edge.contains(&corner)).map(|[a, b]| a + b - 2.0 * corner));
        let Some(model) = around.first().filter(|_| arms.iter().all(|arm| width <= arm.length() + 1e-9)) else {
            return Err(EditError::BevelTooWide);
        };
        let depth = arms.iter().map(|arm| -arm.normalize().dot(normal) * width).fold(width, f64::min);
        let plane = Plane::at(corner - normal * depth, normal);
        added.push(face_through(points_on(plane, corner), normal, &brush.faces[*model]));
    }
    let count = added.len();
    let cut = with_added(brush, added)?;
    if segments < 2 {
        return Ok(cut);
    }
    let solid = Solid::new(cut.planes()).map_err(EditError::NotSolid)?;
    let is_new = |side: &usize| *side >= cut.faces.len() - count;
    let edges = solid.seams().filter(|(_, sides)| sides.iter().any(is_new)).map(|(edge, _)| edge);
    bevel_edges(&cut, &solid, &Vec::from_iter(edges), width * CORNER_ROUNDING, segments - 1)
}

/// The brush under the middle of a face, and then a mitred frame of others around it.
pub(crate) fn inset(brush: &Brush, solid: &Solid, face: usize, width: f64) -> Result<Vec<Brush>, EditError> {
    let (normal, corners) = (solid.planes[face].normal, Vec::from_iter(solid.polygon(face)));
    let sides = corners.iter().zip(corners.iter().cycle().skip(1));
    let sides = Vec::from_iter(sides.map(|(from, to)| Plane::at(*from, (to - from).cross(normal).normalize())));
    let cut = |plane: Plane| {
        let points = points_on(plane, solid.face_center(face));
        brush.faces[face].on_plane(face_through(points, plane.normal, &brush.faces[face]).points)
    };
    let inner = |side: &Plane| Plane { distance: side.distance - width, ..*side };
    let piece = |planes: Vec<Plane>| {
        csg::with_faces(brush, brush.faces.iter().cloned().chain(planes.into_iter().map(cut)).collect())
    };
    let middle = piece(sides.iter().map(inner).collect()).filter(|middle| middle.faces.contains(&brush.faces[face]));
    let frame = sides.iter().map(|side| {
        // Beyond each of these, another side is nearer.
        let mitres = sides.iter().filter(|other| *other != side).map(|other| {
            let (normal, length) = (other.normal - side.normal).normalize_and_length();
            Plane { normal, distance: (other.distance - side.distance) / length }
        });
        piece(mitres.chain([inner(side).flipped()]).collect())
    });
    std::iter::once(middle).chain(frame).collect::<Option<_>>().ok_or(EditError::InsetTooWide)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn solid_of(brush: &Brush) -> Solid {
        Solid::new(brush.planes()).unwrap()
    }

    #[test]
    fn a_bevel_takes_the_volume_that_its_arc_leaves() {
        let cube = Brush::cuboid(DVec3::ZERO, DVec3::ONE, &"a.png".into());
        let volume = |segments| {
            solid_of(&bevel_edges(&cube, &solid_of(&cube), &[[DVec3::Y, DVec3::ZERO]], 0.5, segments).unwrap()).volume()
        };
        assert!((volume(1) - 0.875).abs() < 1e-9);
        assert!((volume(16) - (0.75 + std::f64::consts::PI / 16.0)).abs() < 1e-3);
        let too_wide = bevel_edges(&cube, &solid_of(&cube), &[[DVec3::Y, DVec3::ZERO]], 1.5, 1);
        assert_eq!(too_wide, Err(EditError::BevelTooWide));
    }

    #[test]
    fn any_bevel_or_inset_gives_closed_solids_or_a_refusal() {
        let (mut random, mut made) = (fastrand::Rng::with_seed(26), [0; 3]);
        let cube = Brush::cuboid(DVec3::ZERO, DVec3::ONE, &"a.png".into());
        for _ in 0..300 {
            let points = Vec::from_iter((0..8).map(|_| DVec3::from([(); 3].map(|()| f64::from(random.u8(..5))))));
            let Ok(brush) = csg::hull(&[&cube], points) else { continue };
            let (solid, width, segments) = (solid_of(&brush), random.f64().powi(3) * 2.0 + 0.004, random.u32(1..6));
            let edges = Vec::from_iter(solid.edges().filter(|_| random.bool()));
            let corners = Vec::from_iter(solid.vertices.iter().copied().filter(|_| random.bool()));
            let results = [
                bevel_edges(&brush, &solid, &edges, width, segments).map(|one| vec![one]),
                bevel_corners(&brush, &solid, &corners, width, segments).map(|one| vec![one]),
                inset(&brush, &solid, 0, width),
            ];
            for (kind, pieces) in results.into_iter().enumerate().filter_map(|(kind, all)| Some((kind, all.ok()?))) {
                let solids = Vec::from_iter(pieces.iter().map(solid_of));
                let lost = solid.volume() - solids.iter().map(Solid::volume).sum::<f64>();
                assert!(solids.iter().all(Solid::is_closed), "{kind}: {brush:?}");
                assert!(lost > -1e-6 && (kind < 2 || lost < 1e-6), "{kind} loses {lost}");
                made[kind] += 1;
            }
        }
        assert!(made.iter().all(|count| *count > 100), "{made:?}");
    }
}
