//! Moving terrain and plants. Both are stored on grids along the world's axes, so turning them resamples those.

use glam::{DAffine2, DAffine3, DMat2, DVec2, DVec3, IVec2, UVec2, Vec3Swizzles};

use crate::foliage::{Cover, Footing, PLOT, Sapling, span};
use crate::terrain::{CELLS, MAX_CHUNKS, Sample};
use crate::tidy::tidy;
use crate::{Foliage, Terrain};

/// Of the chunks of grass that a scaling may make.
const MAX_COVERED_PLOTS: f64 = 65_536.0;
/// In cells. Rounding must not add a row of chunks, nor blend samples that a quarter turn maps exactly.
const SLACK: f64 = 1e-4;

/// What a motion does to X and Z, unless it tilts.
fn seen_from_above(affine: &DAffine3) -> Result<DAffine2, &'static str> {
    let up = affine.matrix3.y_axis;
    let tilt = up.xz().length() + affine.matrix3.x_axis.y.abs() + affine.matrix3.z_axis.y.abs();
    if up.y <= 0.0 || tilt > 1e-6 {
        return Err("terrain and plants cannot be tilted or turned upside down");
    }
    let matrix = DMat2::from_cols(affine.matrix3.x_axis.xz(), affine.matrix3.z_axis.xz());
    Ok(DAffine2::from_mat2_translation(matrix, affine.translation.xz()))
}

/// The least and the greatest corner of the box around some squares, once they have moved.
fn extent(corners: impl Iterator<Item = DVec2>, side: f64, motion: &DAffine2) -> [DVec2; 2] {
    let all = corners.flat_map(|corner| [DVec2::ZERO, DVec2::X, DVec2::Y, DVec2::ONE].map(|at| corner + at * side));
    all.map(|corner| motion.transform_point2(corner))
        .fold([DVec2::MAX, DVec2::MIN], |[min, max], corner| [min.min(corner), max.max(corner)])
}

impl Terrain {
    /// Exact for moves, quarter turns, mirrors and even scalings. What the new grid has to spare is holes.
    pub(crate) fn moved(&self, affine: &DAffine3) -> Result<Self, &'static str> {
        let (flat, origin) = (seen_from_above(affine)?, affine.transform_point3(self.position));
        if affine.matrix3 == glam::DMat3::IDENTITY {
            return Ok(Self { position: tidy(origin), ..self.clone() });
        }
        let growth = flat.matrix2.determinant().abs().sqrt();
        // From old cells to new ones.
        let turn = DAffine2::from_mat2(flat.matrix2 * growth.recip());
        let is_square = turn.matrix2.x_axis.abs().min_element() < 1e-9;
        let cells = span([IVec2::ZERO, self.cells().as_ivec2() - 1]);
        // Holes left by an earlier turn are cropped, or each turn would make it larger.
        let solid = cells.filter(|cell| is_square || self.sample(cell.as_uvec2()).hole == 0);
        let [min, max] = extent(solid.map(|cell| cell.as_dvec2()), 1.0, &turn);
        let (min, max) = if min.x < max.x { (min, max) } else { (DVec2::ZERO, DVec2::ONE) };
        let size = ((max - min - SLACK) / f64::from(CELLS)).ceil().max(DVec2::ONE);
        if size.element_product() > MAX_CHUNKS as f64 {
            return Err("a terrain may have at most 4,096 chunks");
        }
        let spacing = f64::from(self.spacing) * growth;
        let mut moved = Self {
            position: tidy(origin + DVec3::new(min.x, 0.0, min.y) * spacing),
            spacing: spacing as f32,
            columns: size.x as u32,
            chunks: vec![self.chunks[0].clone(); size.element_product() as usize],
            ..self.clone()
        };
        let (back, cells) = (turn.inverse() * DAffine2::from_translation(min), moved.cells());
        moved.change_all(|place, _, sample| {
            *sample = self.sample_between(back.transform_point2(place.as_dvec2()));
            sample.set_height(sample.height() * affine.matrix3.y_axis.y as f32);
            let middle = back.transform_point2(place.as_dvec2() + 0.5);
            let is_inside = middle.cmpge(DVec2::ZERO).all() && middle.cmplt(self.cells().as_dvec2()).all();
            let is_hole = !is_inside || self.sample(middle.as_uvec2()).hole != 0;
            sample.hole = u32::from(is_hole && place.cmplt(cells).all());
        });
        Ok(moved)
    }

    /// The nearest sample, with a height blended from the four around.
    fn sample_between(&self, place: DVec2) -> Sample {
        let place = place.clamp(DVec2::ZERO, self.cells().as_dvec2());
        let mut sample = self.sample(place.round().as_uvec2());
        if !place.abs_diff_eq(place.round(), SLACK) {
            let (cell, within) = (place.as_uvec2(), place.fract().as_vec2());
            let along_x = |row: UVec2| {
                let [near, far] = [row, row + UVec2::X].map(|place| self.sample(place).height());
                near + (far - near) * within.x
            };
            let [near, far] = [cell, cell + UVec2::Y].map(along_x);
            sample.set_height(near + (far - near) * within.y);
        }
        sample
    }
}

impl Foliage {
    /// Grass goes to the nearest square metre.
    pub(crate) fn moved(&self, affine: &DAffine3) -> Result<Self, &'static str> {
        let flat = seen_from_above(affine)?;
        let (rise, lift) = (affine.matrix3.y_axis.y as f32, affine.translation.y as f32);
        let raised = |footing: Footing| footing.height().map_or(footing, |height| Footing::at(height * rise + lift));
        let covered = self.chunks.iter().filter(|(_, plot)| !plot.cover.is_empty());
        let areas = Vec::from_iter(covered.map(|(id, _)| {
            let corner = IVec2::from(*id).as_dvec2() * f64::from(PLOT);
            (corner, extent([corner].into_iter(), PLOT.into(), &flat))
        }));
        let area: f64 = areas.iter().map(|(_, [min, max])| (max - min).element_product()).sum();
        // A turn by 45 degrees doubles the box around a chunk.
        if area > 2.0 * MAX_COVERED_PLOTS * f64::from(PLOT * PLOT) {
            return Err("a species may have at most 65,536 chunks");
        }
        let mut moved = Self { chunks: Default::default(), ..self.clone() };
        let normals = affine.matrix3.inverse().transpose().as_mat3();
        for sapling in self.chunks.iter().flat_map(|(id, plot)| plot.stems.iter().map(|stem| stem.sapling(*id))) {
            let ahead = flat.transform_vector2(DVec2::new(sapling.yaw.sin().into(), sapling.yaw.cos().into()));
            moved.add(Sapling {
                at: flat.transform_point2(sapling.at.as_dvec2()).as_vec2(),
                footing: raised(sapling.footing),
                normal: (normals * sapling.normal).normalize(),
                scale: sapling.scale * rise,
                yaw: ahead.x.atan2(ahead.y) as f32,
            });
        }
        let back = flat.inverse();
        for (corner, [min, max]) in areas {
            for cell in span([min.floor().as_ivec2(), max.floor().as_ivec2()]) {
                let source = back.transform_point2(cell.as_dvec2() + 0.5).floor();
                if source.cmpge(corner).all() && source.cmplt(corner + f64::from(PLOT)).all() {
                    let cover = self.cover(source.as_ivec2());
                    moved.set_cover(cell, Cover { footing: raised(cover.footing), ..cover });
                }
            }
        }
        Ok(moved)
    }
}
