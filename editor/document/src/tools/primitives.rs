//! What the brush tool fits into a box.

use glam::{DQuat, DVec3};
use transom_core::{Transform, Value};
use transom_level::parameters::{MATERIAL, SIDES, THICKNESS};
use transom_level::shape::{Form, SEGMENTS, STEP_HEIGHT};
use transom_level::{Brush, Kind, Shape};

use super::{Options, Primitive};
use crate::error::EditError;
use crate::model::csg;
use crate::model::snapping::Snapping;

/// The box has opposite corners `from` and `to`, and was drawn on a surface across the axis `normal`.
/// Wedges and stairs rise along the footprint's longer level side, the way that it was dragged.
pub(super) fn build(options: &Options, from: DVec3, to: DVec3, normal: usize) -> Result<Kind, EditError> {
    let (cuboid, size) = (Brush::cuboid(from, to, &options.material), (to - from).abs());
    let run = if normal == 2 || normal == 1 && size.x >= size.z { 0 } else { 2 };
    let form = match options.primitive {
        Primitive::Box => return Ok(Kind::Brush(cuboid)),
        Primitive::Wedge => {
            let [min, max] = [from.min(to), from.max(to)];
            let corners =
                (0..8).map(|bits| DVec3::select(glam::BVec3::new(bits & 1 > 0, bits & 2 > 0, bits & 4 > 0), max, min));
            return csg::hull(&[&cuboid], corners.filter(|at| at.y == min.y || at[run] == to[run])).map(Kind::Brush);
        }
        Primitive::Shape(form) => form,
    };
    let toward = |axis: usize| DVec3::AXES[axis] * (to - from)[axis].signum();
    let (up, turn) = match form {
        Form::Stairs | Form::Arch => (DVec3::Y, DQuat::from_rotation_y((-toward(run).z).atan2(toward(run).x))),
        Form::SpiralStairs => (DVec3::Y, DQuat::IDENTITY),
        Form::Cylinder | Form::Cone | Form::Dome => {
            (toward(normal), DQuat::from_rotation_arc(DVec3::Y, toward(normal)))
        }
    };
    // A half turn may be about any axis.
    let turn = if up == DVec3::NEG_Y { DQuat::from_rotation_x(std::f64::consts::PI) } else { turn };
    let scale = Snapping { grid: 1.0 / 65536.0, on: true }.point((turn.inverse() * size).abs());
    let mut shape = Shape::new(form, Transform { scale, ..Transform::at(from.midpoint(to) - up * scale.y / 2.0) });
    shape.transform.set_orientation(turn);
    let parameters: [(&str, Value); 5] = [
        (MATERIAL.name(), options.material.as_str().into()),
        (SIDES.name(), options.sides.into()),
        (SEGMENTS.name(), options.arch_segments.into()),
        (STEP_HEIGHT.name(), options.step_height.into()),
        (if form == Form::Arch { THICKNESS.name() } else { "" }, options.arch_thickness.into()),
    ];
    for (property, value) in
        parameters.into_iter().filter_map(|(name, value)| Some((form.schema().property(name)?, value)))
    {
        property.store(&mut shape.properties, value);
    }
    Ok(Kind::Shape(shape))
}
