//! Quake 3's patches and Source's displacements, as meshes.

use glam::{DVec2, DVec3};
use transom_codecs::map::{Displacement, MapPatch, UNITS_PER_METRE};
use transom_core::Unknown;
use transom_level::{Face, Sheet};

use crate::map_keys;

/// Into how many parts a curved Bézier piece is cut, each way.
const CURVE_STEPS: usize = 4;

type Control = (DVec3, DVec2);

/// Whether each piece of a row of control points is a straight line.
fn straight_pieces(row: &[Control]) -> impl Iterator<Item = bool> {
    row.windows(3).step_by(2).map(|piece| piece[0].0.midpoint(piece[2].0).distance(piece[1].0) < 0.01)
}

/// Points along each row. A piece that is straight in every row is not cut.
fn subdivided(rows: &[Vec<Control>]) -> Vec<Vec<Control>> {
    let mut is_straight = vec![true; rows[0].len() / 2];
    for row in rows {
        is_straight.iter_mut().zip(straight_pieces(row)).for_each(|(all, this)| *all &= this);
    }
    let along = |row: &Vec<Control>| {
        let pieces = row.windows(3).step_by(2).zip(&is_straight).flat_map(|(piece, is_straight)| {
            let steps = if *is_straight { 1 } else { CURVE_STEPS };
            (1..=steps).map(move |step| {
                let t = step as f64 / steps as f64;
                let weights = [(1.0 - t) * (1.0 - t), 2.0 * t * (1.0 - t), t * t];
                let weighted = piece.iter().zip(weights).map(|((point, uv), weight)| (point * weight, uv * weight));
                weighted.fold(Control::default(), |sum, part| (sum.0 + part.0, sum.1 + part.1))
            })
        });
        std::iter::once(row[0]).chain(pieces).collect()
    };
    rows.iter().map(along).collect()
}

pub(super) fn patch(source: &MapPatch, image_size: DVec2) -> Sheet {
    let rows = subdivided(&source.rows);
    let columns: Vec<Vec<Control>> = (0..rows[0].len()).map(|at| rows.iter().map(|row| row[at]).collect()).collect();
    let grid = subdivided(&columns);

    let (points, uvs) =
        grid.iter().flatten().map(|(point, uv)| (map_keys::position_of((*point).into()), uv * image_size)).unzip();
    Sheet { material: source.material.as_str().into(), columns: grid[0].len(), points, uvs, unknown: Unknown::new() }
}

/// `corners` are the face's, counter-clockwise from outside. None unless there are four.
pub(super) fn displacement(source: &Displacement, face: &Face, corners: Vec<DVec3>) -> Option<Sheet> {
    let mut corners: [DVec3; 4] = corners.try_into().ok()?;
    corners.reverse();
    let start = map_keys::position_of(source.start.into());
    let first = (0..4).min_by(|a, b| corners[*a].distance(start).total_cmp(&corners[*b].distance(start)))?;
    corners.rotate_left(first);
    let lift = face.normal() * source.elevation / UNITS_PER_METRE;
    let point = |(index, shift): (usize, &DVec3)| {
        let [down, across] = [index / source.side, index % source.side].map(|at| at as f64 / (source.side - 1) as f64);
        let flat = corners[0].lerp(corners[1], down).lerp(corners[3].lerp(corners[2], down), across);
        (flat + map_keys::position_of((*shift).into()) + lift, face.texel_at(flat))
    };
    let (points, uvs) = source.shifts.iter().enumerate().map(point).unzip();
    Some(Sheet { material: face.material.clone(), columns: source.side, points, uvs, unknown: Unknown::new() })
}
