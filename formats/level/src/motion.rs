use std::sync::Arc;

use glam::{DAffine3, DMat3, DQuat, DVec3};
use transom_core::Transform;

use crate::tidy::{tidy, tidy_matrix};
use crate::{Array, Brush, Kind, Object, Sheet, Spline, spline};

/// A move, a turn or a scaling, which applies to any kind of object.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Motion {
    Move(DVec3),
    Turn {
        pivot: DVec3,
        axis: DVec3,
        degrees: f64,
    },
    /// By a factor along each axis of `frame`. A negative one mirrors.
    Scale {
        pivot: DVec3,
        frame: DQuat,
        factors: DVec3,
    },
}

impl Motion {
    /// What a transform does, in order.
    pub fn of(transform: &Transform) -> [Self; 3] {
        let (axis, radians) = transform.orientation().to_axis_angle();
        [
            Self::Scale { pivot: DVec3::ZERO, frame: DQuat::IDENTITY, factors: transform.scale },
            Self::Turn { pivot: DVec3::ZERO, axis, degrees: radians.to_degrees() },
            Self::Move(transform.position),
        ]
    }

    pub fn inverse(self) -> Self {
        match self {
            Self::Move(offset) => Self::Move(-offset),
            Self::Turn { pivot, axis, degrees } => Self::Turn { pivot, axis, degrees: -degrees },
            Self::Scale { pivot, frame, factors } => Self::Scale { pivot, frame, factors: factors.recip() },
        }
    }

    pub fn affine(&self) -> DAffine3 {
        let about = |pivot: DVec3, matrix: DMat3| {
            let matrix = tidy_matrix(matrix);
            DAffine3::from_mat3_translation(matrix, pivot - matrix * pivot)
        };
        match *self {
            Self::Move(offset) => DAffine3::from_translation(offset),
            Self::Turn { pivot, axis, degrees } => about(pivot, DMat3::from_axis_angle(axis, degrees.to_radians())),
            Self::Scale { pivot, frame, factors } => about(pivot, along(frame, factors)),
        }
    }

    /// As [`Self::try_apply`], but what cannot follow stays as it is.
    pub fn applied_to(&self, object: &Object, texture_lock: bool) -> Object {
        self.try_apply(object, texture_lock).unwrap_or_else(|_| object.clone())
    }

    /// With `texture_lock`, every point of a brush keeps its texel; without, the texture stays put in the world.
    pub fn try_apply(&self, object: &Object, texture_lock: bool) -> Result<Object, &'static str> {
        let (affine, mut object) = (self.affine(), object.clone());
        if affine == DAffine3::IDENTITY {
            return Ok(object);
        }

        match &mut object.kind {
            Kind::Brush(brush) => move_brush(brush, &affine, texture_lock),
            Kind::Mesh(sheet) => move_sheet(sheet, &affine),
            Kind::Terrain(terrain) => *terrain = terrain.moved(&affine)?,
            Kind::Foliage(foliage) => *foliage = foliage.moved(&affine)?,
            Kind::Spline(spline) => move_spline(spline, &affine),
            Kind::Array(array) => move_array(array, &affine),
            _ => {}
        }
        if let Some(transform) = object.transform_mut() {
            transform.position = tidy(affine.transform_point3(transform.position));
            match *self {
                Self::Move(_) => {}
                Self::Turn { axis, degrees, .. } => {
                    transform
                        .set_orientation(DQuat::from_axis_angle(axis, degrees.to_radians()) * transform.orientation());
                }
                Self::Scale { frame, factors, .. } => scale_transform(transform, frame, factors),
            }
        }
        Ok(object)
    }
}

fn along(frame: DQuat, factors: DVec3) -> DMat3 {
    DMat3::from_quat(frame) * DMat3::from_diagonal(factors) * DMat3::from_quat(frame.inverse())
}

fn scale_transform(transform: &mut Transform, frame: DQuat, factors: DVec3) {
    // A transform cannot shear, so each of its axes takes the factor of the nearest one.
    let nearest = DVec3::AXES.map(|axis| (frame.inverse() * transform.orientation() * axis).abs().max_position());
    // A mirror image is the original flipped left for right, and then turned.
    let flip = DVec3::new(factors.element_product().signum(), 1.0, 1.0);
    if factors.min_element() < 0.0 {
        let turned =
            along(frame, factors.signum()) * DMat3::from_quat(transform.orientation()) * DMat3::from_diagonal(flip);
        transform.set_orientation(DQuat::from_mat3(&turned));
    }
    transform.scale = tidy(transform.scale * flip * DVec3::from(nearest.map(|axis| factors[axis].abs())));
}

pub(crate) fn move_brush(brush: &mut Brush, affine: &DAffine3, texture_lock: bool) {
    let covector = affine.matrix3.inverse().transpose();
    for face in &mut brush.faces {
        let mut points = face.points.map(|point| tidy(affine.transform_point3(point)));
        if affine.matrix3.determinant() < 0.0 {
            points.swap(1, 2);
        }
        face.blend.iter_mut().for_each(|blend| Arc::make_mut(blend).follow(affine));
        if !texture_lock {
            *face = crate::Face { blend: face.blend.clone(), ..face.on_plane(points) };
            continue;
        }
        face.points = points;
        for uv in [&mut face.u, &mut face.v] {
            uv.axis = tidy(covector * uv.axis);
            uv.offset -= affine.translation.dot(uv.axis) / uv.scale;
        }
    }
}

fn move_sheet(sheet: &mut Sheet, affine: &DAffine3) {
    for point in &mut sheet.points {
        *point = tidy(affine.transform_point3(*point));
    }
    if affine.matrix3.determinant() < 0.0 {
        sheet.flip();
    }
}

/// A profile keeps its size. In a mirror, what was to the right is to the left.
fn move_spline(spline: &mut Spline, affine: &DAffine3) {
    spline.points.iter_mut().for_each(|point| point.position = tidy(affine.transform_point3(point.position)));
    let schema = spline.purpose.schema();
    let sided = [spline::FLIPPED.name(), spline::ASIDE.name(), spline::YAW.name()].map(|name| schema.property(name));
    for property in sided.into_iter().flatten().filter(|_| affine.matrix3.determinant() < 0.0) {
        let value = property.value(&spline.properties);
        let other = value.as_f64().map_or_else(|| (*value == false).into(), |number| (0.0 - number).into());
        property.store(&mut spline.properties, other);
    }
}

fn move_array(array: &mut Array, affine: &DAffine3) {
    array.origin = tidy(affine.transform_point3(array.origin));
    array.offset = tidy(affine.transform_vector3(array.offset));
    let axis = affine.transform_vector3(array.axis).normalize_or(DVec3::Y);
    array.axis = tidy(axis);
    // In a mirror it winds the other way.
    let turn = array.layout.schema().property(crate::parameters::TURN.name());
    if let Some(turn) = turn.filter(|_| affine.matrix3.determinant() < 0.0) {
        let degrees = turn.value(&array.properties).as_f64().unwrap_or_default();
        turn.store(&mut array.properties, (0.0 - degrees).into());
    }
}
