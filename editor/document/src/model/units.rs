//! How lengths and axes are shown. A level always stores metres, with Y up.

use glam::{DQuat, DVec3, EulerRot};
use transom_codecs::map::{UNITS_PER_METRE, Z_UP_TO_Y_UP};
use transom_core::Transform;
use transom_interop::map_keys;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Units {
    #[default]
    Metres,
    /// Quake's, with Z up.
    Map,
}

/// A number as a designer would write it.
pub fn short(number: f64) -> String {
    ((number * 1000.0).round() / 1000.0 + 0.0).to_string()
}

impl Units {
    pub fn per_metre(self) -> f64 {
        if self == Self::Map { UNITS_PER_METRE } else { 1.0 }
    }

    pub fn symbol(self) -> &'static str {
        if self == Self::Map { "u" } else { "m" }
    }

    pub fn name(self) -> &'static str {
        if self == Self::Map { "map units" } else { "metres" }
    }

    /// With its symbol.
    pub fn length(self, metres: f64) -> String {
        format!("{} {}", short(metres * self.per_metre()), self.symbol())
    }

    /// The same, to a tenth of a metre or to a whole unit.
    pub fn rough_length(self, metres: f32) -> String {
        let steps = if self == Self::Map { UNITS_PER_METRE } else { 10.0 };
        self.length((f64::from(metres) * steps).round() / steps)
    }

    /// A position or an offset.
    pub fn point(self, metres: DVec3) -> DVec3 {
        if self == Self::Map { Z_UP_TO_Y_UP.transpose() * metres * UNITS_PER_METRE + 0.0 } else { metres }
    }

    pub fn offset_text(self, metres: DVec3) -> String {
        format!("{} {}", self.point(metres).to_array().map(short).join(",  "), self.symbol())
    }

    pub fn size_text(self, metres: DVec3) -> String {
        format!("{} {}", self.point(metres).abs().to_array().map(short).join(" × "), self.symbol())
    }

    /// Pitch, yaw and roll, as a map has them.
    pub fn angles_of(transform: &Transform) -> [f64; 3] {
        let axes = DQuat::from_mat3(&Z_UP_TO_Y_UP);
        let turn = axes.inverse() * transform.orientation() * Self::orientation_of([0.0; 3]).inverse() * axes;
        let (yaw, pitch, roll) = turn.to_euler(EulerRot::ZYX);
        let [pitch, yaw, roll] = [pitch, yaw, roll].map(|angle| (angle.to_degrees() * 1e4).round() / 1e4 + 0.0);
        [pitch, yaw.rem_euclid(360.0), roll]
    }

    /// The other way round.
    pub fn orientation_of(angles: [f64; 3]) -> DQuat {
        map_keys::turn_of(angles) * DQuat::from_rotation_y(-std::f64::consts::FRAC_PI_2)
    }

    /// The shown axis that lies along one of the level's, and the other way round.
    pub fn axis(self, axis: usize) -> usize {
        if self == Self::Map { [0, 2, 1][axis] } else { axis }
    }

    /// -1 where the shown axis runs against this one of the level's.
    pub fn sign(self, axis: usize) -> f64 {
        if self == Self::Map && axis == 2 { -1.0 } else { 1.0 }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn axes_and_signs_agree_with_points() {
        let metres = DVec3::new(1.0, 2.0, 3.0);
        assert_eq!(Units::Map.offset_text(metres), "32,  -96,  64 u");
        for (units, axis) in
            [Units::Metres, Units::Map].into_iter().flat_map(|units| (0..3).map(move |axis| (units, axis)))
        {
            assert_eq!(units.point(metres)[units.axis(axis)], metres[axis] * units.sign(axis) * units.per_metre());
        }
    }
}
