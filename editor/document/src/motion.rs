use glam::{DAffine3, DMat3, DQuat, DVec3};
use transom_formats::level::{Brush, Kind, Object};

/// A move, a turn or a scaling, which applies to any kind of object.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Motion {
    Move(DVec3),
    Turn {
        pivot: DVec3,
        axis: DVec3,
        degrees: f64,
    },
    /// By a factor along each axis of `frame`.
    Scale {
        pivot: DVec3,
        frame: DQuat,
        factors: DVec3,
    },
}

/// Drops the last bits, which sums of inexact fractions would otherwise litter the file with.
fn tidy(vector: DVec3) -> DVec3 {
    vector.map(|exact| {
        let round = (exact * 1e6).round() / 1e6 + 0.0;
        if (round - exact).abs() < 1e-11 { round } else { exact }
    })
}

impl Motion {
    fn affine(&self) -> DAffine3 {
        let about = |pivot: DVec3, matrix: DMat3| {
            // Tidying makes the matrix of a quarter turn exact.
            let matrix = DMat3::from_cols(tidy(matrix.x_axis), tidy(matrix.y_axis), tidy(matrix.z_axis));
            DAffine3::from_mat3_translation(matrix, pivot - matrix * pivot)
        };
        match *self {
            Self::Move(offset) => DAffine3::from_translation(offset),
            Self::Turn { pivot, axis, degrees } => about(pivot, DMat3::from_axis_angle(axis, degrees.to_radians())),
            Self::Scale { pivot, frame, factors } => about(
                pivot,
                DMat3::from_quat(frame) * DMat3::from_diagonal(factors) * DMat3::from_quat(frame.inverse()),
            ),
        }
    }

    pub fn applied_to(&self, object: &Object) -> Object {
        let (affine, mut object) = (self.affine(), object.clone());
        if affine == DAffine3::IDENTITY {
            return object;
        }
        let scales = matches!(object.kind, Kind::Model(_));
        if let Kind::Brush(brush) = &mut object.kind {
            // A scaled brush shows more of its texture instead of stretching it.
            move_brush(brush, &affine, !matches!(self, Self::Scale { .. }));
        }
        if let Some(transform) = object.transform_mut() {
            transform.position = tidy(affine.transform_point3(transform.position));
            match *self {
                Self::Turn { axis, degrees, .. } => {
                    transform
                        .set_orientation(DQuat::from_axis_angle(axis, degrees.to_radians()) * transform.orientation());
                }
                // A model cannot shear, so each of its axes takes the factor of the nearest one.
                Self::Scale { frame, factors, .. } if scales => {
                    let nearest =
                        DVec3::AXES.map(|axis| (frame.inverse() * transform.orientation() * axis).abs().max_position());
                    transform.scale = tidy(transform.scale * DVec3::from(nearest.map(|axis| factors[axis])));
                }
                _ => {}
            }
        }
        object
    }
}

fn move_brush(brush: &mut Brush, affine: &DAffine3, carry_texture: bool) {
    let covector = affine.matrix3.inverse().transpose();
    for face in &mut brush.faces {
        face.points = face.points.map(|point| tidy(affine.transform_point3(point)));
        if affine.matrix3.determinant() < 0.0 {
            face.points.swap(1, 2);
        }
        for uv in [&mut face.u, &mut face.v].into_iter().filter(|_| carry_texture) {
            uv.axis = tidy(covector * uv.axis);
            uv.offset -= affine.translation.dot(uv.axis) / uv.scale;
        }
    }
}
