//! Copies of a model along a spline.

use std::f64::consts::PI;

use glam::{DQuat, DVec3, IVec2};
use transom_core::Transform;

use super::copies::heading;
use super::{MAX_PARTS, TOO_MANY};
use crate::Placement;
use crate::foliage::chance;
use crate::spline::{ASIDE, BOTH_SIDES, LIFT, MODEL, SCALE, SPACING, Spline, TILTS, VARIATION, YAW};
use crate::tidy::tidy;

pub(super) fn models(spline: &Spline) -> Result<Vec<Placement>, &'static str> {
    let (values, curve) = (spline.purpose.schema().resolve(&spline.properties), spline.curve());
    let Some(model) = values.path(MODEL.name()) else { return Ok(Vec::new()) };
    let [spacing, yaw, scale, variation, aside, lift] =
        [SPACING, YAW, SCALE, VARIATION, ASIDE, LIFT].map(|key| f64::from(values.get(key)));
    let gaps = (curve.length() / spacing).round().max(1.0);
    let count = if curve.is_loop || curve.length() == 0.0 { gaps } else { gaps + 1.0 } as usize;
    let sides: &[i32] = if values.get(BOTH_SIDES) && aside != 0.0 { &[1, -1] } else { &[1] };
    if count * sides.len() > MAX_PARTS {
        return Err(TOO_MANY);
    }
    let place = |index: usize, side: i32| {
        let [turn, size, along, across] =
            chance(0, IVec2::new(index as i32, side)).map(|share| (f64::from(share) * 2.0 - 1.0) * variation);
        let (point, ahead) = curve.at((index as f64 + along * 0.4) * curve.length() / gaps);
        let (frame, side) = (heading(ahead), f64::from(side));
        let offset = frame * DVec3::X * (aside * side + across * spacing * 0.25) + DVec3::Y * lift;
        let tilt = DQuat::from_rotation_x(if values.get(TILTS) { ahead.y.clamp(-1.0, 1.0).asin() } else { 0.0 });
        let mut transform =
            Transform { scale: DVec3::splat(scale * 2f64.powf(size)), ..Transform::at(tidy(point + offset)) };
        transform.set_orientation(frame * tilt * DQuat::from_rotation_y(yaw.to_radians() * side + turn * PI));
        Placement::new(&model, transform)
    };
    Ok((0..count)
        .flat_map(|index| sides.iter().map(move |side| (index, *side)))
        .map(|(index, side)| place(index, side))
        .collect())
}
