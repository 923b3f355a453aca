//! Transom's classes as those of Quake, Quake 2 and 3, and Half-Life. It is the reverse of the import's table.

use std::collections::HashSet;

use glam::DVec3;
use transom_codecs::map::UNITS_PER_METRE;
use transom_core::component::{NEXT, PATH};
use transom_core::{Component, Id, Schemas, Transform};
use transom_geometry::extent_of;
use transom_level::Placement;

use super::lights;
use super::own::{Counterpart, Naming, Own, TRIGGER_MATERIAL, placed_box};
use crate::game::Engine;
use crate::map::keys::Keys;
use crate::map_keys;

const STARTS_OPEN: i64 = 1;
const TOGGLES: i64 = 32;
const USE_ONLY: i64 = 256;

/// None if the game has no such class.
pub(super) fn convert(own: &Own) -> Option<Counterpart> {
    let name = own.class.name.strip_prefix(Schemas::BUILT_IN).unwrap_or(&own.class.name);
    let (engine, facing) = (own.engine, |class: &str| Keys::of_class(class).facing(own.entity.transform.orientation()));
    match name {
        _ if own.class.is_custom => None,
        "point_light" | "spot_light" => lights::lamp(own),
        "sun" if own.is_valve() => Some(lights::sun(own)),
        "player_start" if !own.flag("checkpoint") => {
            let stated = own.source.settings.0.get(map_keys::START_HEIGHT).and_then(|height| height.as_f64());
            let lift = stated.unwrap_or(engine.player().origin_height) / UNITS_PER_METRE;
            Some(Counterpart::point(facing("info_player_start"), own.position() + DVec3::Y * lift))
        }
        "destination" => {
            let is_later = matches!(engine, Engine::Quake2 | Engine::Quake3);
            let class = if is_later { "misc_teleporter_dest" } else { "info_teleport_destination" };
            Some(Counterpart { naming: Naming::Always, ..Counterpart::point(facing(class), own.position()) })
        }
        "relay" => Some(logic(own, relay(engine)).signals(&["triggered"], &["trigger"])),
        "counter" if matches!(engine, Engine::Quake | Engine::Quake2) => {
            // The flag keeps it from printing how many are left.
            let count = own.number("goal") - own.number("start");
            let keys = Keys::of_class("trigger_counter").with_number("count", count).with_flag(1, true);
            Some(logic(own, keys).signals(&["reached"], &["add"]))
        }
        "timer" if matches!(engine, Engine::Quake2 | Engine::Quake3) && own.flag("repeats") => {
            let spread = own.number("random") / 2.0;
            let keys = Keys::of_class("func_timer").with_number("wait", own.number("interval") + spread);
            let keys = keys.with_unless("random", spread, 0.0).with_flag(1, own.flag("enabled"));
            Some(logic(own, keys).signals(&["elapsed"], &switching(own.flag("enabled"))))
        }
        "auto" => Some(auto(own)?.signals(&["started"], &[])),
        "path_point" => Some(path_point(own)),
        "sliding_door" => door(own, slider(own, "func_door", slide(own))),
        "turning_door" => turning_door(own),
        "wall_button" | "floor_button" => button(own, name == "floor_button"),
        "lift" => lift(own),
        "train" => train(own),
        "rotator" if engine != Engine::Quake => rotator(own),
        "breakable" if own.is_valve() || engine == Engine::Quake2 => {
            let keys = Keys::of_class(if own.is_valve() { "func_breakable" } else { "func_explosive" });
            Some(own.solid(keys.with_number("health", own.number("strength")))?.signals(&["broken"], &["break"]))
        }
        "ladder" if own.is_valve() => own.solid(Keys::of_class("func_ladder")),
        "trigger" | "hurt" | "push" | "teleport" | "change_level" => volume(own, name),
        _ => None,
    }
}

/// What is left of an entity that has no counterpart: its brushes or its model, if it has any.
pub(super) fn scenery(own: &Own) -> Option<Counterpart> {
    if own.has_brushes() && own.class.body == transom_core::Body::Solid {
        let class = if own.engine == Engine::Quake3 { "func_static" } else { "func_wall" };
        return own.solid(Keys::of_class(class));
    }
    let path = own.class.model(&own.entity.properties)?;
    Some(Counterpart { model: Some(Placement::new(&path, own.entity.transform)), ..Counterpart::default() })
}

pub(super) fn relay(engine: Engine) -> Keys {
    match engine {
        Engine::Quake3 => Keys::of_class("target_relay"),
        // Without the key it turns its targets off.
        Engine::HalfLife | Engine::Source => Keys::of_class("trigger_relay").with("triggerstate", "2"),
        _ => Keys::of_class("trigger_relay"),
    }
}

/// It may stand outside the level, which `_nofill` keeps ericw-tools from taking for a leak.
fn logic(own: &Own, keys: Keys) -> Counterpart {
    let is_ericw = matches!(own.engine, Engine::Quake | Engine::Quake2);
    Counterpart::point(if is_ericw { keys.with("_nofill", "1") } else { keys }, own.position())
}

/// The inputs that do what the first firing of a switch does.
pub(super) fn switching(is_on: bool) -> [&'static str; 2] {
    ["switch", if is_on { "disable" } else { "enable" }]
}

fn auto(own: &Own) -> Option<Counterpart> {
    Some(match own.engine {
        Engine::HalfLife | Engine::Source => logic(own, Keys::of_class("trigger_auto").with("triggerstate", "2")),
        Engine::Quake2 | Engine::Quake3 => logic(own, Keys::of_class("trigger_always")),
        // Quake has none, so the player starts in a trigger.
        Engine::Quake | Engine::Other => {
            let around = Transform::at(own.source.inside()?);
            let brush = Some(placed_box([DVec3::splat(-0.5), DVec3::splat(0.5)], &around, TRIGGER_MATERIAL));
            Counterpart { keys: Keys::of_class("trigger_once"), brush, ..Counterpart::default() }
        }
    })
}

/// Which way it slides, and how many units.
fn slide(own: &Own) -> (DVec3, f64) {
    let direction = own.axis(match own.text("direction").as_str() {
        "up" => DVec3::Y,
        "down" => DVec3::NEG_Y,
        "left" => DVec3::NEG_X,
        "right" => DVec3::X,
        "forward" => DVec3::NEG_Z,
        _ => DVec3::Z,
    });
    let distance = own.units("distance");
    (direction, if distance > 0.0 { distance } else { size_along(own, direction) * 0.96 })
}

/// In units.
fn size_along(own: &Own, direction: DVec3) -> f64 {
    let [min, max] = extent_of(own.corners().into_iter().map(|corner| DVec3::splat(corner.dot(direction))));
    (max.x - min.x).max(0.0) * UNITS_PER_METRE
}

/// The games move it by its own size less its lip, and take a lip of 0 for their default.
fn slider(own: &Own, class: &str, (direction, distance): (DVec3, f64)) -> Keys {
    let lip = size_along(own, direction) - distance;
    let lip = if lip.abs() < 0.001 { 0.001 } else { lip };
    Keys::of_class(class).heading(direction).with_number("lip", lip).with_number("speed", own.units("speed"))
}

fn wait(own: &Own) -> f64 {
    Some(own.number("wait")).filter(|wait| *wait > 0.0).unwrap_or(-1.0)
}

fn door(own: &Own, keys: Keys) -> Option<Counterpart> {
    let (cause, starts_open) = (own.text("moved_by"), own.flag("starts_there"));
    let toggles = own.number("wait") == 0.0 && own.source.is_sent(own.id, "toggle") && own.engine != Engine::Quake3;
    let keys = keys.with_number("wait", wait(own)).with_flag(STARTS_OPEN, starts_open).with_flag(TOGGLES, toggles);
    let door = own.solid(keys.with_flag(USE_ONLY, own.is_valve() && cause == "use"))?.waiting(cause == "wires");
    Some(match starts_open {
        true => door.signals(&["closing", "closed"], &["close", "toggle"]),
        false => door.signals(&["opening", "opened"], &["open", "toggle"]),
    })
}

fn turning_door(own: &Own) -> Option<Counterpart> {
    let [min, max] = extent_of(
        own.corners()
            .into_iter()
            .map(|corner| own.entity.transform.orientation().inverse() * (corner - own.position())),
    );
    let (size, side) = (max - min, own.entity.transform.scale.x.signum());
    let leftward = if size.x >= size.z { DVec3::NEG_X * side } else { DVec3::NEG_Z };
    let to_level = |point: DVec3| own.entity.transform.orientation() * point;
    if !own.is_valve() && own.engine != Engine::Quake2 {
        let way = to_level(leftward);
        let keys = slider(own, "func_door", (way, size_along(own, way) * 0.96)).with("speed", "100");
        return Some(door(own, keys)?.losing("no door turns, so it slides"));
    }
    let hinge = match own.text("hinge").as_str() {
        "left" => min.midpoint(max) + leftward * size / 2.0,
        "right" => min.midpoint(max) - leftward * size / 2.0,
        _ => DVec3::ZERO,
    };
    let angle = own.number("angle_open") * side;
    let keys = Keys::of_class("func_door_rotating").with_number("distance", angle.abs()).with_flag(2, angle < 0.0);
    let door = door(own, keys.with_number("speed", own.number("speed")))?;
    Some(Counterpart { pivot: Some(own.position() + to_level(hinge)), ..door })
}

fn button(own: &Own, is_on_floor: bool) -> Option<Counterpart> {
    let is_touched = is_on_floor || own.text("moved_by") == "touch";
    let keys = match is_on_floor {
        true => slider(own, "func_button", (own.axis(DVec3::NEG_Y), 2.0)).with("speed", "40").with("wait", "1"),
        false => slider(own, "func_button", slide(own)).with_number("wait", wait(own)),
    };
    let button = own.solid(keys.with_flag(256, own.is_valve() && is_touched))?.signals(&["pressed"], &["press"]);
    // In Quake 2 a button with a name cannot be touched.
    Some(if own.engine == Engine::Quake2 { button.waiting(false) } else { button })
}

fn lift(own: &Own) -> Option<Counterpart> {
    let ((direction, distance), is_built_there) = (slide(own), own.flag("built_there"));
    let (cause, whole_way) = (own.text("moved_by"), direction * distance / UNITS_PER_METRE);
    let (lift, shift) = if direction.y > 0.999 && cause == "ride" {
        // It is built at the top.
        let keys = Keys::of_class("func_plat").with_number("height", distance).with_number("speed", own.units("speed"));
        (own.solid(keys)?.waiting(false), if is_built_there { DVec3::ZERO } else { whole_way })
    } else {
        (
            door(own, slider(own, "func_door", (direction, distance)))?,
            if is_built_there { -whole_way } else { DVec3::ZERO },
        )
    };
    let outputs: &[&str] = if lift.outputs.is_empty() { &[] } else { &["raising", "raised"] };
    Some(Counterpart { shift, ..lift.signals(outputs, &["raise", "lower", "toggle"]) })
}

fn train(own: &Own) -> Option<Counterpart> {
    let is_going = own.flag("enabled");
    // In the games every train does.
    own.flag("snaps");
    let train = own.solid(Keys::of_class("func_train").with_number("speed", own.units("speed")))?;
    let pivot = (own.engine == Engine::Quake3).then(|| own.position());
    Some(Counterpart { link: own.link("path"), pivot, ..train.waiting(!is_going).signals(&[], &switching(is_going)) })
}

/// Transom puts a train's origin on its path, Quake its least corner, and Half-Life its middle.
fn train_offset(own: &Own) -> DVec3 {
    let source = own.source;
    let next = |id: &Id| Id::of_value(source.entity(*id)?.properties.get(NEXT.name())?);
    let mut trains = source.having(Component::PathFollower);
    let train = trains.find(|(_, train, class)| {
        let mut seen = HashSet::new();
        let path = std::iter::successors(class.get(PATH, &train.properties), next);
        !train.properties.contains_key(map_keys::IMPORTED)
            && path.take_while(|id| seen.insert(*id)).any(|id| id == own.id)
    });
    let Some((id, entity, class)) = train.filter(|_| own.engine != Engine::Quake3) else { return DVec3::ZERO };
    let corners = Own { id, entity, class, source, engine: own.engine, read: Default::default() }.corners();
    if corners.is_empty() {
        return DVec3::ZERO;
    }
    let [min, max] = extent_of(corners);
    (if own.is_valve() { min.midpoint(max) } else { min.with_z(max.z) }) - entity.transform.position
}

fn path_point(own: &Own) -> Counterpart {
    let next = own.link("next");
    // Quake gives up on a train whose next point leads nowhere, so the last leads to itself.
    let wait = if own.flag("stops") || next.is_none() { -1.0 } else { own.number("wait") };
    let mut keys = Keys::of_class("path_corner").with_unless("wait", wait, 0.0);
    if own.is_valve() || own.engine == Engine::Quake3 {
        keys = keys.with_unless("speed", own.units("speed"), 0.0);
    }
    let point = Counterpart::point(keys, own.position() + train_offset(own));
    Counterpart { link: next.or(Some(own.id)), naming: Naming::Always, ..point }
}

fn rotator(own: &Own) -> Option<Counterpart> {
    let axis = own.axis(match own.text("axis").as_str() {
        "x" => DVec3::X,
        "z" => DVec3::Z,
        _ => DVec3::Y,
    });
    let (nearest, is_on) = (axis.abs().max_position(), own.flag("enabled"));
    let speed = own.number("speed") * axis[nearest].signum();
    // The map's Y is the level's -Z.
    let speed = if nearest == 2 { -speed } else { speed };
    let keys = Keys::of_class("func_rotating").with_number("speed", speed.abs()).with_flag(1, is_on);
    let keys = keys.with_flag(2, speed < 0.0).with_flag(4, nearest == 0).with_flag(8, nearest == 2);
    let rotator = Counterpart { pivot: Some(own.position()), ..own.solid(keys)?.signals(&[], &switching(is_on)) };
    Some(if axis[nearest].abs() < 0.999 { rotator.losing("it can only turn about the nearest axis") } else { rotator })
}

fn volume(own: &Own, name: &str) -> Option<Counterpart> {
    let engine = own.engine;
    // What only props set off would go off for the player.
    if !["player", "both"].contains(&own.text("senses").as_str()) {
        return None;
    }
    match name {
        "trigger" => {
            let keys = match own.flag("once") {
                true if engine != Engine::Quake3 => Keys::of_class("trigger_once"),
                true => Keys::of_class("trigger_multiple").with("wait", "-1"),
                false => Keys::of_class("trigger_multiple").with_unless("wait", own.number("wait"), 0.0),
            };
            Some(own.solid(keys)?.signals(&["enter"], &[]))
        }
        "hurt" => {
            // The flag makes it hurt once a second, as the others do.
            let keys = Keys::of_class("trigger_hurt").with_number("dmg", own.number("damage"));
            own.solid(keys.with_flag(16, matches!(engine, Engine::Quake2 | Engine::Quake3)))
        }
        "push" if engine != Engine::Quake3 => {
            let speed = own.units("speed") / if own.is_valve() { 1.0 } else { 10.0 };
            let keys = Keys::of_class("trigger_push").heading(own.axis(DVec3::Y)).with_number("speed", speed);
            // The games take an angle of 0 for no direction.
            own.solid(if keys.text("angle") == "0" { keys.with("angle", "360") } else { keys })
        }
        "teleport" if engine != Engine::Quake2 => {
            let teleport =
                Counterpart { link: Some(own.link("destination")?), ..own.solid(Keys::of_class("trigger_teleport"))? };
            Some(match engine {
                Engine::Quake => teleport.waiting(!own.flag("enabled")).signals(&[], &["enable"]),
                _ => teleport,
            })
        }
        "change_level" if engine == Engine::Quake || own.is_valve() => {
            own.solid(Keys::of_class("trigger_changelevel").with("map", own.text("level")))
        }
        _ => None,
    }
}
