//! The keys that say which way an entity faces. They differ by class.

use glam::{DQuat, DVec3, EulerRot};
use transom_codecs::map::{Z_UP_TO_Y_UP, numbers};
use transom_core::{Properties, Transform};

use super::{spaced, text_of};

/// With brushes, these move or push along their `angle`. For any other it would turn the brushes a second time.
const DIRECTED: [&str; 7] = [
    "func_door",
    "func_door_secret",
    "func_button",
    "func_water",
    "func_conveyor",
    "trigger_push",
    "trigger_monsterjump",
];

#[derive(Clone, Copy, PartialEq)]
pub enum Facing {
    /// `angles`, or `angle` alone.
    Angles,
    /// Pitch, yaw and roll in another key.
    Key(&'static str),
    /// `mangle` as Quake's lights have it: yaw, and then pitch upward.
    Mangle,
    /// `angles` and `pitch` as Valve's lights have them, with pitch upward.
    Pitch,
}

/// Pitch, yaw and roll as a turn of Transom's axes.
pub fn turn_of([pitch, yaw, roll]: [f64; 3]) -> DQuat {
    let axes = DQuat::from_mat3(&Z_UP_TO_Y_UP);
    axes * DQuat::from_euler(EulerRot::ZYX, yaw.to_radians(), pitch.to_radians(), roll.to_radians()) * axes.inverse()
}

/// An entity faces its own -Z in Transom, and +X in a map.
fn forward_turn() -> DQuat {
    DQuat::from_rotation_y(-std::f64::consts::FRAC_PI_2)
}

impl Facing {
    pub fn of(class: &str, keys: &Properties) -> Self {
        let has = |key: &&str| text_of(keys, key).and_then(numbers::<3>).is_some();
        match class {
            "light_spot" | "light_environment" | "light_dynamic" => Self::Pitch,
            _ if class.starts_with("light") && has(&"mangle") => Self::Mangle,
            _ => ["movedir", "pushdir", "mangle"].into_iter().find(has).map_or(Self::Angles, Self::Key),
        }
    }

    /// False where a turn has no key to go to. A Quake light's `angle` is the width of its beam.
    pub fn can_turn(self, class: &str, keys: &Properties, has_brushes: bool) -> bool {
        match self {
            Self::Angles if has_brushes => {
                DIRECTED.contains(&class)
                    || text_of(keys, "angle").and_then(numbers).is_some_and(|[angle]| angle != 0.0)
            }
            Self::Angles => class != "light" || keys.contains_key("angles"),
            _ => true,
        }
    }

    pub fn rotation(self, keys: &Properties) -> DVec3 {
        let (one, three) = (|key| text_of(keys, key).and_then(numbers), |key| text_of(keys, key).and_then(numbers));
        let level = one("angle").map(|[angle]| match angle {
            -1.0 => [-90.0, 0.0, 0.0],
            -2.0 => [90.0, 0.0, 0.0],
            yaw => [0.0, yaw, 0.0],
        });
        let plain @ [pitch, yaw, _] = three("angles").or(level).unwrap_or_default();
        let angles = match self {
            Self::Angles => plain,
            Self::Key(key) => three(key).unwrap_or_default(),
            Self::Mangle => three("mangle").map_or(plain, |[yaw, pitch, roll]| [-pitch, yaw, roll]),
            Self::Pitch => [-one("pitch").filter(|[own]| *own != 0.0).map_or(pitch, |[own]| own), yaw, 0.0],
        };
        let mut transform = Transform::default();
        transform.set_orientation(turn_of(angles) * forward_turn());
        transform.rotation
    }

    pub fn store(self, keys: &mut Properties, transform: &Transform, has_brushes: bool) {
        let axes = DQuat::from_mat3(&Z_UP_TO_Y_UP);
        let turn = axes.inverse() * transform.orientation() * forward_turn().inverse() * axes;
        let (yaw, pitch, roll) = turn.to_euler(EulerRot::ZYX);
        let [pitch, yaw, roll] = [pitch, yaw, roll].map(|angle| (angle.to_degrees() * 1e4).round() / 1e4 + 0.0);
        let mut set = |key: &str, text: String| drop(keys.insert(key.into(), text.into()));
        match self {
            Self::Key(key) => set(key, spaced([pitch, yaw, roll])),
            Self::Mangle => set("mangle", spaced([yaw, -pitch, roll])),
            Self::Pitch => {
                set("angles", spaced([-pitch, yaw, 0.0]));
                set("pitch", spaced([-pitch]));
            }
            Self::Angles => {
                // Brushes only move along it, so their roll means nothing.
                let angle = match pitch {
                    _ if keys.contains_key("angles") => None,
                    -90.0 if has_brushes => Some(-1.0),
                    90.0 if has_brushes => Some(-2.0),
                    0.0 if has_brushes || roll == 0.0 => Some(yaw.rem_euclid(360.0)),
                    _ => None,
                };
                keys.remove("angle");
                let (key, text) =
                    angle.map_or(("angles", spaced([pitch, yaw, roll])), |angle| ("angle", spaced([angle])));
                keys.insert(key.into(), text.into());
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_quarter_turn_goes_to_the_key_that_the_class_reads() {
        let cases = [
            ("monster_ogre", false, ("angle", "0"), ("angle", "90")),
            ("func_door", true, ("angle", "-1"), ("angle", "-1")),
            ("func_door", true, ("movedir", "0 270 0"), ("movedir", "0 0 0")),
            ("light", false, ("mangle", "0 -45 0"), ("mangle", "90 -45 0")),
            ("info_intermission", false, ("mangle", "20 0 0"), ("mangle", "20 90 0")),
            ("light_spot", false, ("pitch", "-30"), ("angles", "-30 90 0")),
        ];
        for (class, has_brushes, (key, text), (wanted_key, wanted)) in cases {
            let mut keys = Properties::from([(key.into(), text.into())]);
            let facing = Facing::of(class, &keys);
            let mut transform = Transform { rotation: facing.rotation(&keys), ..Transform::default() };
            transform.set_orientation(DQuat::from_rotation_y(90f64.to_radians()) * transform.orientation());
            facing.store(&mut keys, &transform, has_brushes);
            assert_eq!(keys[wanted_key], wanted, "{class}");
        }
    }
}
