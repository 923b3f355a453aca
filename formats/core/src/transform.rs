use glam::{Affine3A, DQuat, DVec3, EulerRot};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::json::is_default;

/// Nothing may lie further from the origin, in metres: beyond it an `f32` cannot hold a centimetre.
pub const MAX_COORDINATE: f64 = 100_000.0;
const SCALES: std::ops::RangeInclusive<f64> = 1e-4..=1e4;

/// Scales, then rotates, then moves.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Transform {
    /// In metres.
    #[serde(skip_serializing_if = "is_default")]
    #[schemars(with = "[f64; 3]")]
    pub position: DVec3,
    /// Degrees about X, Y and Z, applied in the order Z, X, Y.
    #[serde(skip_serializing_if = "is_default")]
    #[schemars(with = "[f64; 3]")]
    pub rotation: DVec3,
    #[serde(skip_serializing_if = "is_one")]
    #[schemars(with = "[f64; 3]")]
    pub scale: DVec3,
}

fn is_one(scale: &DVec3) -> bool {
    *scale == DVec3::ONE
}

impl Default for Transform {
    fn default() -> Self {
        Self::at(DVec3::ZERO)
    }
}

impl Transform {
    pub fn at(position: DVec3) -> Self {
        Self { position, rotation: DVec3::ZERO, scale: DVec3::ONE }
    }

    pub fn orientation(&self) -> DQuat {
        let radians = self.rotation.map(f64::to_radians);
        DQuat::from_euler(EulerRot::YXZ, radians.y, radians.x, radians.z)
    }

    /// Rounds to a ten-thousandth of a degree, so that quarter turns are exact and never drift.
    pub fn set_orientation(&mut self, orientation: DQuat) {
        let (y, x, z) = orientation.normalize().to_euler(EulerRot::YXZ);
        self.rotation = DVec3::new(x, y, z).map(|angle| match (angle.to_degrees() * 1e4).round() / 1e4 {
            -180.0 => 180.0,
            degrees => degrees + 0.0,
        });
    }

    pub fn matrix(&self) -> Affine3A {
        let rotation = self.orientation().as_quat();
        Affine3A::from_scale_rotation_translation(self.scale.as_vec3(), rotation, self.position.as_vec3())
    }

    pub fn check(&self) -> Result<(), &'static str> {
        check_point(self.position)?;
        if !self.rotation.is_finite() {
            return Err("a rotation must be a number");
        }
        if !self.scale.to_array().iter().all(|scale| SCALES.contains(&scale.abs())) {
            return Err("a scale must be between 0.0001 and 10,000");
        }
        Ok(())
    }
}

pub fn check_point(point: DVec3) -> Result<(), &'static str> {
    if point.abs().cmple(DVec3::splat(MAX_COORDINATE)).all() {
        Ok(())
    } else {
        Err("a position must be within 100 km of the origin")
    }
}
