//! Which way sprays and wind point. The families disagree, and scripts were tuned to their own.

use glam::{Quat, Vec3};
use transom_formats::aurora::Dialect;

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
            let entity_pitch = degrees((-forward.z).atan2(forward.x.hypot(forward.y)));
            let entity_yaw = degrees(forward.y.atan2(forward.x));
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
