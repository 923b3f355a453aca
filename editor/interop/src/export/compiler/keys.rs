//! An entity's keys as a map has them, and how an edit changes those that it was imported with.

use std::collections::BTreeSet;

use glam::{DQuat, DVec3};
use transom_core::Transform;
use transom_level::Entity;

use crate::map::keys::Keys;
use crate::map_keys::{self, Facing};

const FLAGS: &str = "spawnflags";

/// Source's names for keys of the older games.
const ALIASES: [(&str, &str); 3] = [("speed", "maxspeed"), ("dmg", "damage"), ("count", "max")];

/// To a thousandth, which also keeps rounding errors from looking like edits.
pub(super) fn decimal(number: f64) -> String {
    ((number * 1e3).round() / 1e3 + 0.0).to_string()
}

pub(super) fn spaced(numbers: impl IntoIterator<Item = f64>) -> String {
    Vec::from_iter(numbers.into_iter().map(decimal)).join(" ")
}

/// In degrees, with a pitch above zero pointing up.
pub(super) fn yaw_and_pitch(direction: DVec3) -> [f64; 2] {
    let direction = map_keys::origin_of(direction).normalize_or_zero();
    let yaw = if direction.truncate().length() < 1e-6 { 0.0 } else { direction.y.atan2(direction.x) };
    [turn(yaw.to_degrees()), direction.z.clamp(-1.0, 1.0).asin().to_degrees()]
}

/// From 0 up to 360.
fn turn(degrees: f64) -> f64 {
    ((degrees * 1e3).round() / 1e3).rem_euclid(360.0)
}

impl Keys {
    pub(super) fn of_class(class: &str) -> Self {
        Self::default().with("classname", class)
    }

    pub(super) fn has(&self, key: &str) -> bool {
        self.0.contains_key(key)
    }

    pub(super) fn set(&mut self, key: &str, text: impl Into<String>) {
        self.0.insert(key.into(), text.into().into());
    }

    pub(super) fn remove(&mut self, key: &str) {
        self.0.retain(|name, _| !name.eq_ignore_ascii_case(key));
    }

    pub(super) fn with(mut self, key: &str, text: impl Into<String>) -> Self {
        self.set(key, text);
        self
    }

    pub(super) fn with_number(self, key: &str, number: f64) -> Self {
        self.with(key, decimal(number))
    }

    /// Left out if it is what the game assumes.
    pub(super) fn with_unless(self, key: &str, number: f64, default: f64) -> Self {
        if decimal(number) == decimal(default) { self } else { self.with_number(key, number) }
    }

    pub(super) fn with_flag(self, bit: i64, is_set: bool) -> Self {
        let flags = self.flags() | bit;
        if is_set { self.with(FLAGS, flags.to_string()) } else { self }
    }

    fn flags(&self) -> i64 {
        self.number(FLAGS, 0.0) as i64
    }

    /// The way that a door or a push goes.
    pub(super) fn heading(self, direction: DVec3) -> Self {
        let [yaw, pitch] = yaw_and_pitch(direction);
        match decimal(pitch).as_str() {
            "0" => self.with_number("angle", yaw),
            "90" => self.with("angle", "-1"),
            "-90" => self.with("angle", "-2"),
            _ => self.with("angles", spaced([-pitch, yaw, 0.0])),
        }
    }

    /// For what faces its own -Z in Transom, and +X in a map.
    pub(super) fn facing(mut self, orientation: DQuat) -> Self {
        let mut transform = Transform::default();
        transform.set_orientation(orientation);
        let facing = Facing::of(self.class(), &self.0);
        facing.store(&mut self.0, &transform, false);
        self.0.retain(|key, value| key != "angle" || value != "0");
        self
    }

    /// As its keys give it.
    pub(super) fn orientation(&self) -> DQuat {
        Transform { rotation: self.rotation(), ..Transform::default() }.orientation()
    }

    fn rotation(&self) -> DVec3 {
        Facing::of(self.class(), &self.0).rotation(&self.0)
    }

    /// Makes the changes that lead from `before` to `after`. The keys of a group only mean something together, so
    /// one change replaces them all.
    pub(super) fn apply_difference(&mut self, before: &Self, after: &Self, groups: &[&[&str]]) {
        let all = BTreeSet::from_iter(before.0.keys().chain(after.0.keys()).map(String::as_str));
        let mut changed = BTreeSet::from_iter(all.into_iter().filter(|key| before.text(key) != after.text(key)));
        for group in groups {
            if group.iter().any(|key| changed.contains(key)) {
                changed.extend(group.iter().copied());
            }
        }
        if changed.remove(FLAGS) {
            let flipped = before.flags() ^ after.flags();
            self.set(FLAGS, (self.flags() & !flipped | after.flags() & flipped).to_string());
        }
        // Source has keys of their own for the way that things move.
        if matches!(Facing::of(self.class(), &self.0), Facing::Key(_))
            && changed.remove("angle") | changed.remove("angles")
        {
            *self = std::mem::take(self).facing(after.orientation());
        }
        for key in changed {
            let alias = ALIASES.into_iter().find(|(older, alias)| *older == key && self.has(alias));
            let written = alias.map_or(key, |(_, alias)| alias);
            self.remove(written);
            if after.has(key) {
                self.set(written, after.text(key));
            }
        }
    }

    /// As an opened map has it. One with brushes has no `position`, and stands at its `origin` key if it has one.
    pub(super) fn into_entity(mut self, position: Option<DVec3>) -> Entity {
        let class = self.class().to_owned();
        let position = position.or(self.numbers("origin").map(map_keys::position_of)).unwrap_or_default();
        let transform = Transform { rotation: self.rotation(), ..Transform::at(position) };
        self.remove("classname");
        Entity { properties: self.0, ..Entity::new(&class, transform) }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn keys(pairs: &[(&str, &str)]) -> Keys {
        pairs.iter().fold(Keys::default(), |keys, (key, text)| keys.with(key, *text))
    }

    #[test]
    fn a_difference_touches_only_its_own_keys_flags_and_groups() {
        let mut door = keys(&[("spawnflags", "2049"), ("angles", "0 90 0"), ("speed", "100.0"), ("maxspeed", "5")]);
        let before = keys(&[("spawnflags", "1"), ("angle", "90"), ("speed", "5"), ("lip", "8")]);
        let after = keys(&[("spawnflags", "32"), ("angle", "-1"), ("speed", "7"), ("lip", "8")]);
        door.apply_difference(&before, &after, &[&["angle", "angles"]]);
        assert_eq!(door.0, keys(&[("spawnflags", "2080"), ("angle", "-1"), ("speed", "100.0"), ("maxspeed", "7")]).0);
    }
}
