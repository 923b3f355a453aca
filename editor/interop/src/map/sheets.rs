//! Quake 3's patches and Source's displacements, as meshes.

use glam::{DVec2, DVec3};
use transom_codecs::map::{Displacement, MapPatch, UNITS_PER_METRE};
use transom_core::AssetPath;
use transom_level::{Face, Sheet};

use crate::map_keys;

/// Into how many parts a curved Bézier piece is cut, each way.
const CURVE_STEPS: usize = 4;
/// In metres.
const STRAIGHT: f64 = 1.5e-4;

/// A point, and its texel.
pub type Control = (DVec3, DVec2);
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
    Sheet::new(&material, grid[0].len(), points, uvs)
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

/// From rows of control points, which are odd in number each way.
pub fn new_patch(material: &AssetPath, rows: &[Vec<Control>]) -> Sheet {
    sheet_of(material.clone(), each_way(rows, subdivided))
}

/// The same surface, with each piece halved along its rows or down its columns. None for a sheet that is no patch.
pub fn refined_patch(sheet: &Sheet, along_rows: bool) -> Option<Sheet> {
    let halved = |row: &Vec<Control>| {
        let weights = [[0.5, 0.5, 0.0], [0.25, 0.5, 0.25], [0.0, 0.5, 0.5], [0.0, 0.0, 1.0]];
        let pieces =
            row.windows(3).step_by(2).flat_map(|piece| weights.map(|own| blend([piece[0], piece[1], piece[2]], own)));
        Vec::from_iter(std::iter::once(row[0]).chain(pieces))
    };
    // These have the sheet's columns as their rows.
    let columns = controls_of(sheet)?;
    let refined = match along_rows {
        true => transposed(&Vec::from_iter(transposed(&columns).iter().map(halved))),
        false => columns.iter().map(halved).collect(),
    };
    let (mut blend, stretch) = (sheet.blend.clone(), if along_rows { 0 } else { 1 });
    blend.iter_mut().flat_map(|blend| &mut std::sync::Arc::make_mut(blend).grid).for_each(|axis| axis[stretch] /= 2.0);
    Some(Sheet { blend, unknown: sheet.unknown.clone(), ..new_patch(&sheet.material, &refined) })
}

/// How many control points it has along a row and down a column. None for a sheet that is no patch.
pub fn patch_size(sheet: &Sheet) -> Option<[usize; 2]> {
    controls_of(sheet).map(|columns| [columns.len(), columns[0].len()])
}

/// The lines between neighbouring control points of a patch.
pub fn control_net(sheet: &Sheet) -> Vec<[DVec3; 2]> {
    let Some(grid) = controls_of(sheet) else { return Vec::new() };
    let lines = [transposed(&grid), grid].concat();
    lines.iter().flat_map(|line| line.windows(2).map(|pair| [pair[0].0, pair[1].0])).collect()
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
    Some(Sheet::new(&face.material, source.side, points, uvs))
}
