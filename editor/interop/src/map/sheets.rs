//! Quake 3's patches and Source's displacements, as meshes.

use glam::{DVec2, DVec3};
use transom_codecs::map::{Displacement, MapPatch, UNITS_PER_METRE};
use transom_core::{AssetPath, Unknown};
use transom_level::{Face, Sheet};

use crate::map_keys;

/// Into how many parts a curved Bézier piece is cut, each way.
const CURVE_STEPS: usize = 4;
/// In metres.
const STRAIGHT: f64 = 1.5e-4;

type Control = (DVec3, DVec2);
type Grid = Vec<Vec<Control>>;

fn transposed(rows: &[Vec<Control>]) -> Grid {
    (0..rows[0].len()).map(|at| rows.iter().map(|row| row[at]).collect()).collect()
}

fn blend<const N: usize>(controls: [Control; N], weights: [f64; N]) -> Control {
    let weighted = controls.into_iter().zip(weights).map(|((point, uv), weight)| (point * weight, uv * weight));
    weighted.fold(Control::default(), |sum, part| (sum.0 + part.0, sum.1 + part.1))
}

fn subdivided(row: &[Control]) -> Vec<Control> {
    let pieces = row.windows(3).step_by(2).flat_map(|piece| {
        let shares = (1..=CURVE_STEPS).map(|step| step as f64 / CURVE_STEPS as f64);
        shares.map(|t| blend([piece[0], piece[1], piece[2]], [(1.0 - t) * (1.0 - t), 2.0 * t * (1.0 - t), t * t]))
    });
    std::iter::once(row[0]).chain(pieces).collect()
}

/// What [`subdivided`] was given.
fn controls(row: &[Control]) -> Vec<Control> {
    let pieces = row.windows(CURVE_STEPS + 1).step_by(CURVE_STEPS).flat_map(|piece| {
        [blend([piece[0], piece[CURVE_STEPS / 2], piece[CURVE_STEPS]], [-0.5, 2.0, -0.5]), piece[CURVE_STEPS]]
    });
    std::iter::once(row[0]).chain(pieces).collect()
}

fn each_way(rows: &[Vec<Control>], change: fn(&[Control]) -> Vec<Control>) -> Grid {
    let changed = Vec::from_iter(rows.iter().map(|row| change(row)));
    transposed(&changed).iter().map(|column| change(column)).collect()
}

/// None unless it has the points of whole Bézier pieces.
fn grid_of(sheet: &Sheet) -> Option<Grid> {
    let points = Vec::from_iter(sheet.points.iter().copied().zip(sheet.uvs.iter().copied()));
    let is_whole = [sheet.columns, points.len() / sheet.columns].iter().all(|side| side % CURVE_STEPS == 1);
    is_whole.then(|| points.chunks(sheet.columns).map(<[_]>::to_vec).collect())
}

fn sheet_of(material: AssetPath, grid: Grid) -> Sheet {
    let (points, uvs) = grid.iter().flatten().copied().unzip();
    Sheet { material, columns: grid[0].len(), points, uvs, unknown: Unknown::new() }
}

/// Every piece is cut alike, so that the control points can be had again however the sheet is moved.
pub(crate) fn patch(source: &MapPatch, image_size: DVec2) -> Sheet {
    let mut grid = each_way(&source.rows, subdivided);
    for (point, uv) in grid.iter_mut().flatten() {
        (*point, *uv) = (map_keys::position_of((*point).into()), *uv * image_size);
    }
    sheet_of(source.material.as_str().into(), grid)
}

pub(crate) fn map_patch(sheet: &Sheet, image_size: DVec2) -> Option<MapPatch> {
    let mut rows = each_way(&grid_of(sheet)?, controls);
    for (point, uv) in rows.iter_mut().flatten() {
        (*point, *uv) = (map_keys::origin_of(*point), *uv / image_size);
    }
    Some(MapPatch { line: 0, material: sheet.material.to_string(), rows })
}

/// None for a sheet that is no patch, such as a displacement.
fn controls_of(sheet: &Sheet) -> Option<Grid> {
    let controls = each_way(&grid_of(sheet)?, controls);
    let again = each_way(&controls, subdivided).into_iter().flatten();
    again.zip(&sheet.points).all(|((one, _), other)| one.abs_diff_eq(*other, STRAIGHT)).then_some(controls)
}

/// Those by which it is reshaped: a patch's control points, or any other sheet's own.
pub fn sheet_handles(sheet: &Sheet) -> Vec<DVec3> {
    let points = |grid: Grid| grid.into_iter().flatten().map(|(point, _)| point).collect();
    controls_of(sheet).map_or_else(|| sheet.points.clone(), points)
}

/// With each of its [`sheet_handles`] where `place` puts it.
pub fn reshaped_sheet(sheet: &Sheet, place: impl Fn(DVec3) -> DVec3) -> Sheet {
    let points = match controls_of(sheet) {
        Some(mut grid) => {
            grid.iter_mut().flatten().for_each(|(point, _)| *point = place(*point));
            each_way(&grid, subdivided).into_iter().flatten().map(|(point, _)| point).collect()
        }
        None => sheet.points.iter().copied().map(place).collect(),
    };
    Sheet { points, ..sheet.clone() }
}

/// A patch without the points inside those pieces that are straight in every row.
pub(super) fn thinned(sheet: &Sheet) -> Option<Sheet> {
    let thin = |rows: Grid| {
        let is_needed = |at: &usize| {
            let start = at - at % CURVE_STEPS;
            let sag = |row: &Vec<Control>| {
                row[start].0.midpoint(row[start + CURVE_STEPS].0).distance(row[start + CURVE_STEPS / 2].0)
            };
            start == *at || rows.iter().any(|row| sag(row) > STRAIGHT)
        };
        let columns = (0..rows[0].len()).filter(is_needed);
        Grid::from_iter(columns.map(|at| rows.iter().map(|row| row[at]).collect()))
    };
    Some(sheet_of(sheet.material.clone(), thin(thin(grid_of(sheet)?))))
}

/// `corners` are the face's, counter-clockwise from outside. None unless there are four.
pub(crate) fn displacement(source: &Displacement, face: &Face, corners: Vec<DVec3>) -> Option<Sheet> {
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
