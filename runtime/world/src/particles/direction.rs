//! Which way sprays and wind point. The families disagree, and scripts were tuned to their own.

use glam::{Affine3A, Mat3, Quat, Vec3};
use transom_core::Dialect;

use super::Source;

fn sin_cos(degrees: f32) -> (f32, f32) {
    let (sin, cos) = f64::from(degrees).to_radians().sin_cos();
    (sin as f32, cos as f32)
}

pub(super) fn spray(dialect: Dialect, pitch: f32, yaw: f32, entity: Quat) -> Vec3 {
    match dialect {
        Dialect::Spirit => {
            // Rounded, or an entity at 89.99999 degrees would lose a whole one to truncation.
            let degrees = |radians: f32| (radians.to_degrees() * 100.0).round() / 100.0;
            let forward = entity * Vec3::X;
            let [entity_pitch, entity_yaw] =
                if forward == Vec3::X { [0.0; 2] } else { angles_of(forward).map(degrees) };
            let ((sin_p, cos_p), (sin_y, cos_y)) =
                (sin_cos((pitch - entity_pitch).trunc()), sin_cos((yaw - entity_yaw).trunc()));
            Vec3::new(cos_p * cos_y, -cos_p * sin_y, sin_p)
        }
        Dialect::Xash => {
            let ((sin_p, cos_p), (sin_y, cos_y)) = (sin_cos(pitch), sin_cos(yaw));
            entity * Vec3::new(cos_p * cos_y, cos_p * sin_y, -sin_p)
        }
    }
}

pub(super) fn wind(dialect: Dialect, yaw: f32, entity: Quat) -> Vec3 {
    let (sin, cos) = sin_cos(yaw.trunc());
    match dialect {
        Dialect::Spirit => Vec3::new(cos, -sin, 0.0),
        Dialect::Xash if yaw == 0.0 => entity * Vec3::X,
        Dialect::Xash => entity * Vec3::new(-sin, cos, 0.0),
    }
}

/// Pitch, downward, and yaw.
fn angles_of(forward: Vec3) -> [f32; 2] {
    [(-forward.z).atan2(forward.x.hypot(forward.y)), forward.y.atan2(forward.x)]
}

/// Turns +X to a direction, with no roll.
pub(super) fn facing(direction: Vec3) -> Quat {
    let [pitch, yaw] = angles_of(direction);
    Quat::from_rotation_z(yaw) * Quat::from_rotation_y(pitch)
}

/// From Aurora's axes to Transom's.
const Z_UP_TO_Y_UP: Mat3 = Mat3::from_cols(Vec3::X, Vec3::NEG_Z, Vec3::Y);

/// A script's units and axes, as against the world's.
#[derive(Clone, Copy, PartialEq)]
pub struct Space {
    pub units_per_metre: f32,
}

impl Space {
    pub fn source(self, position: Vec3, rotation: Quat, on: bool) -> Source {
        let axes = Quat::from_mat3(&Z_UP_TO_Y_UP);
        Source { position: self.to_script(position), rotation: axes.inverse() * rotation * axes, on }
    }

    pub fn to_script(self, vector: Vec3) -> Vec3 {
        Z_UP_TO_Y_UP.transpose() * vector * self.units_per_metre
    }

    pub fn to_world(self, vector: Vec3) -> Vec3 {
        Z_UP_TO_Y_UP * vector / self.units_per_metre
    }

    pub fn matrix(self) -> Affine3A {
        Affine3A::from_mat3(Z_UP_TO_Y_UP / self.units_per_metre)
    }
}
