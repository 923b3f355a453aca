//! The shapes that the brush tool fits into a box.

use std::f64::consts::{PI, TAU};

use glam::{DVec2, DVec3};
use transom_level::Brush;

use super::{Options, Primitive};
use crate::error::EditError;
use crate::model::csg;
use crate::model::snapping::Snapping;

const MAX_STEPS: f64 = 256.0;

/// The box has opposite corners `from` and `to`, and was drawn on a surface across the axis `normal`.
/// Wedges and stairs rise along the footprint's longer level side, the way that it was dragged.
pub(super) fn build(options: &Options, from: DVec3, to: DVec3, normal: usize) -> Result<Vec<Brush>, EditError> {
    let (cuboid, size) = (Brush::cuboid(from, to, &options.material), (to - from).abs());
    let run = if normal == 2 || normal == 1 && size.x >= size.z { 0 } else { 2 };
    let (from, to) = (from.with_y(from.y.min(to.y)), to.with_y(from.y.max(to.y)));
    // An outline across two axes, in shares of the box, drawn out along the third.
    let prism = |[u, v]: [usize; 2], outline: Vec<DVec2>| {
        let corners = outline.into_iter().flat_map(|share| {
            [from, to].map(|mut corner| {
                for (axis, share) in [(u, share.x), (v, share.y)] {
                    let exact = from[axis] + (to[axis] - from[axis]) * share;
                    corner[axis] = from[axis] + Snapping::FINE.length(exact - from[axis]);
                }
                corner
            })
        });
        csg::hull(&[&cuboid], corners)
    };
    match options.primitive {
        Primitive::Box => Ok(vec![cuboid]),
        Primitive::Wedge => Ok(vec![prism([run, 1], vec![DVec2::ZERO, DVec2::X, DVec2::ONE])?]),
        Primitive::Cylinder => Ok(vec![prism([(normal + 1) % 3, (normal + 2) % 3], polygon(options.cylinder_sides))?]),
        Primitive::Arch => {
            let radii = DVec2::new(size[run] / 2.0, size.y);
            let inner = (1.0 - options.arch_thickness / radii).max(DVec2::splat(0.2));
            let joint = |index: u32, reach: DVec2| {
                let turned = DVec2::from_angle(PI * f64::from(index) / f64::from(options.arch_segments)) * reach;
                DVec2::new(0.5 + turned.x / 2.0, turned.y)
            };
            let segment =
                |index| [index, index + 1].into_iter().flat_map(|at| [joint(at, DVec2::ONE), joint(at, inner)]);
            (0..options.arch_segments).map(|index| prism([run, 1], segment(index).collect())).collect()
        }
        Primitive::Stairs => {
            let count = (size.y / options.step_height - 1e-9).ceil().clamp(1.0, MAX_STEPS);
            let step = |index: f64| {
                let (near, far) = (index / count, (index + 1.0) / count);
                prism([run, 1], [(near, 0.0), (far, 0.0), (far, far), (near, far)].map(DVec2::from).to_vec())
            };
            (0..count as u32).map(f64::from).map(step).collect()
        }
    }
}

/// Filling the unit square, with a side along its edge so that it can stand against a wall.
fn polygon(sides: u32) -> Vec<DVec2> {
    let corners = (0..sides).map(|index| DVec2::from_angle(TAU * (f64::from(index) + 0.5) / f64::from(sides)));
    let (min, max) =
        corners.clone().fold((DVec2::ZERO, DVec2::ZERO), |(min, max), corner| (min.min(corner), max.max(corner)));
    corners.map(|corner| (corner - min) / (max - min)).collect()
}
