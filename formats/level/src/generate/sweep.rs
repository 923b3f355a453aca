//! A profile drawn out along a spline. Each piece is a straight prism with mitred ends, and so is convex.

use std::f64::consts::TAU;

use glam::{DQuat, DVec2, DVec3};
use transom_core::Resolved;

use super::solids::{Finish, middle, running, sides};
use super::{MAX_PARTS, TOO_MANY};
use crate::Brush;
use crate::parameters::SIDES;
use crate::spline::{ASIDE, BEND, BOTH_SIDES, FLIPPED, HEIGHT, LIFT, PROFILE, Spline, Station, WIDTH};

const TOO_SHARP: &str = "the spline bends too sharply for a profile of this size";
/// Of a piece, at its shortest, in metres.
const LEAST_LENGTH: f64 = 1e-3;

/// Convex polygons, to the right and up from the spline.
fn profile(spline: &Spline, values: &Resolved) -> Vec<Vec<DVec2>> {
    let [width, height, aside, lift] = [WIDTH, HEIGHT, ASIDE, LIFT].map(|key| f64::from(values.get(key)));
    let sized = |pieces: &[&[[f64; 2]]]| {
        let corner = |at: &[f64; 2]| DVec2::from(*at) * DVec2::new(width, height);
        Vec::from_iter(pieces.iter().map(|piece| Vec::from_iter(piece.iter().map(corner))))
    };
    let bar = |half: f64, bottom: f64, top: f64| [[-half, bottom], [half, bottom], [half, top], [-half, top]];
    let mut pieces = match values.get(PROFILE).as_str() {
        "own" if !spline.outline.is_empty() => spline.outline.clone(),
        "beam" | "own" => sized(&[&bar(0.5, 0.0, 1.0)]),
        "rail" => sized(&[&bar(0.5, 0.0, 0.15), &bar(0.1, 0.15, 0.7), &bar(0.3, 0.7, 1.0)]),
        "kerb" => sized(&[&[[-0.5, 0.0], [0.5, 0.0], [0.5, 1.0], [-0.25, 1.0], [-0.5, 0.7]]]),
        "cornice" => sized(&[
            &[[0.0, 0.0], [0.0, -0.2], [1.0, -0.2], [1.0, 0.0]],
            &[[0.0, -0.2], [0.0, -0.4], [0.45, -0.4], [0.85, -0.2]],
            &[[0.0, -0.4], [0.0, -0.8], [0.2, -0.8], [0.45, -0.4]],
            &[[0.0, -0.8], [0.0, -1.0], [0.2, -1.0], [0.3, -0.9], [0.2, -0.8]],
        ]),
        _ => {
            let count = f64::from(values.get(SIDES)).round();
            let corner = |side: u32| DVec2::from_angle(TAU * (f64::from(side) + 0.5) / count) * width / 2.0;
            vec![(0..count as u32).map(corner).collect()]
        }
    };
    let flip = DVec2::new(if values.get(FLIPPED) { -1.0 } else { 1.0 }, 1.0);
    pieces.iter_mut().flatten().for_each(|corner| *corner = *corner * flip + DVec2::new(aside, lift));
    let mirrored = pieces.iter().map(|piece| piece.iter().map(|corner| corner.with_x(-corner.x)).collect());
    let mirrored = Vec::from_iter(mirrored.filter(|_| values.get(BOTH_SIDES) && aside != 0.0));
    [pieces, mirrored].concat()
}

fn is_convex(polygon: &[DVec2]) -> bool {
    let edges = Vec::from_iter(polygon.iter().zip(polygon.iter().cycle().skip(1)).map(|(from, to)| to - from));
    let turns = Vec::from_iter(edges.iter().zip(edges.iter().cycle().skip(1)).map(|(one, next)| one.angle_to(*next)));
    let total: f64 = turns.iter().sum();
    edges.iter().all(|edge| edge.length() > LEAST_LENGTH)
        && (total.abs() - TAU).abs() < 1e-6
        && turns.iter().all(|turn| (1e-6..TAU / 2.0 - 1e-3).contains(&(turn * total.signum())))
}

pub(super) fn brushes(spline: &Spline) -> Result<Vec<Brush>, &'static str> {
    let values = spline.purpose.schema().resolve(&spline.properties);
    let (finish, profile) = (Finish::new(&values, spline.role), profile(spline, &values));
    if !profile.iter().all(|piece| is_convex(piece)) {
        return Err("a profile must be made of convex polygons, with no side under a millimetre");
    }
    let curve = spline.sampled(values.get(BEND).into(), f64::INFINITY);
    let pieces = Vec::from_iter(curve.pieces());
    if pieces.len() * profile.len() > MAX_PARTS {
        return Err(TOO_MANY);
    }
    let directions = Vec::from_iter(pieces.iter().map(|[from, to]| (to.position - from.position).normalize()));
    // A round profile has no top, so it need not twist to keep one up.
    let stays_upright = values.get(PROFILE) != "pipe" || values.get(ASIDE) != 0.0 || values.get(LIFT) != 0.0;
    let (mut brushes, mut right) = (Vec::new(), DVec3::X);
    for (index, (ends, &ahead)) in pieces.iter().zip(&directions).enumerate() {
        let before =
            index.checked_sub(1).or(curve.is_loop.then_some(pieces.len() - 1)).map_or(ahead, |at| directions[at]);
        let after = directions.get(index + 1).or(directions.first().filter(|_| curve.is_loop)).unwrap_or(&ahead);
        let carried = if index == 0 { DVec3::X } else { DQuat::from_rotation_arc(before, ahead) * right };
        let is_level = (stays_upright || index == 0) && ahead.y.abs() < 0.999;
        right = if is_level { ahead.cross(DVec3::Y) } else { carried.reject_from(ahead) }.normalize();
        let mitres = [before + ahead, ahead + after];
        for piece in &profile {
            let offsets = Vec::from_iter(piece.iter().map(|corner| right * corner.x + right.cross(ahead) * corner.y));
            brushes.push(prism(&finish, ends, mitres, &offsets)?);
        }
    }
    Ok(brushes)
}

fn prism(finish: &Finish, ends: &[Station; 2], mitres: [DVec3; 2], offsets: &[DVec3]) -> Result<Brush, &'static str> {
    let ahead = (ends[1].position - ends[0].position).normalize();
    let [near, far] = [0, 1].map(|end| {
        let onto_mitre = |offset: &DVec3| offset - ahead * (offset.dot(mitres[end]) / ahead.dot(mitres[end]));
        Vec::from_iter(offsets.iter().map(|offset| ends[end].position + onto_mitre(offset)))
    });
    let is_whole = near.iter().zip(&far).all(|(from, to)| (to - from).dot(ahead) > LEAST_LENGTH);
    if !is_whole || mitres.iter().any(|mitre| mitre.dot(ahead) < 0.02) {
        return Err(TOO_SHARP);
    }
    let (inside, mut around) = (middle(&near).midpoint(middle(&far)), 0.0);
    let mut faces = Vec::from_iter([&near, &far].into_iter().filter_map(|end| finish.face(end, inside)));
    for corners @ [a, b, c, d] in sides(&near, &far) {
        let mut face = finish.face(&corners, inside).ok_or(TOO_SHARP)?;
        // Along its middle, the texture meets that of the pieces before and after.
        let (start, (across, width)) = (a.midpoint(b), (b - a).reject_from(ahead).normalize_and_length());
        let step = (c.midpoint(d) - start) / (ends[1].distance - ends[0].distance);
        let sign = face.normal().cross(ahead).dot(-across).signum();
        face.u = running(start, step, ends[0].distance, finish.texel);
        face.v = running(a, across * sign, around * sign, finish.texel);
        around += width;
        faces.push(face);
    }
    Ok(finish.brush(faces))
}
