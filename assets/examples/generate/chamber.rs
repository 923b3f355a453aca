//! A portal puzzle. The player starts between two facing portals, takes the gun on a balcony, flings across the hall,
//! gets a cube out of a pit, and leaves by a door.

use std::sync::Arc;

use transom_level::{Entity, Level, Target, Wire};
use transom_scene::visibility::{ENCLOSURE, OUTDOOR};
use transom_world::World;

use crate::levels::{brush, placed, prop};
use crate::pilot::{FORWARD, Pilot};
use crate::puzzle::{Draft, at, decal, volume, wire};

const LIGHT: &str = "panel_light";
const DARK: &str = "panel_dark";
const TOP: f64 = 12.0;

pub fn level() -> Level {
    let mut draft = Draft::default();
    antechamber(&mut draft);
    hall(&mut draft);
    platform(&mut draft);
    draft.add("", Entity::new("sun", placed([9.0, 14.0, 8.0], -58.0, -38.0)));
    draft.add("", Entity::new("player_start", placed([0.125, 6.0, 11.5], -8.0, -4.0)));
    let hint = draft.say("Hint", [0.0, 8.5, 11.5], "The portal gun is on the balcony, through the doorway behind you.");
    draft.add(
        "Opening",
        volume("trigger", [-1.0, 6.0, 11.0], [1.0, 8.0, 12.0]).wired(Wire { limit: 1, ..wire("enter", hint, "play") }),
    );
    roofs(&mut draft);
    let mut level = Level::from_objects(draft.0);
    Arc::make_mut(&mut level.settings).properties.extend([
        ("ambient".into(), 2.0.into()),
        ("exposure".into(), 1.3.into()),
        (ENCLOSURE.into(), OUTDOOR.into()),
    ]);
    level
}

fn antechamber(draft: &mut Draft) {
    draft.0.extend([
        brush("Antechamber floor", [-2.0, 5.5, 9.0], [3.0, 6.0, 16.0], DARK),
        brush("Antechamber wall", [-2.5, 5.5, 8.5], [-2.0, 9.5, 16.5], LIGHT),
        brush("Antechamber wall", [-2.0, 5.5, 8.5], [2.5, 9.5, 9.0], LIGHT),
        brush("Antechamber wall", [-2.0, 5.5, 16.0], [2.5, 9.5, 16.5], LIGHT),
        brush("Light strip", [-2.0, 6.25, 9.0], [-1.9375, 6.375, 16.0], "indicator_idle.material"),
    ]);
    draft.0.extend([prop("Barrel", [-1.375, 6.0, 9.625], 0.0, ""), prop("Bench", [-1.5, 6.0, 12.0], 90.0, "")]);
    let behind =
        draft.add("Orange portal", at("portal", [0.0, 7.125, 16.0], 180.0).with("color", vec![1.0, 0.55, 0.12]));
    draft.add("Blue portal", at("portal", [0.0, 7.125, 9.0], 0.0).with("linked", behind.to_value()));
    let camera = draft.add("Hall camera", Entity::new("camera", placed([15.0, 9.0, 8.0], -24.0, 28.0)));
    draft.add(
        "Monitor",
        screen("monitor", [2.484375, 7.75, 10.75], -90.0, [2.0, 1.25]).with("camera", camera.to_value()),
    );
    draft.add("Mirror", screen("mirror", [-1.984375, 7.625, 14.25], 90.0, [1.5, 2.0]));
}

/// The hall stays open to the sky.
fn roofs(draft: &mut Draft) {
    draft.0.extend([
        brush("Antechamber roof", [-2.5, 9.5, 8.5], [2.5, 10.0, 16.5], DARK),
        brush("Passage roof", [9.0, 7.5, -14.5], [13.0, 8.0, -8.5], "plaster"),
    ]);
    for z in [10.75, 14.25] {
        draft.ceiling_lamp([0.25, 9.5, z], 6.0);
    }
}

fn screen(class: &str, position: [f64; 3], yaw: f64, [width, height]: [f64; 2]) -> Entity {
    let mut entity = at(class, position, yaw);
    entity.transform.scale = [width, height, 0.03125].into();
    entity
}

fn hall(draft: &mut Draft) {
    draft.0.extend([
        brush("Floor", [3.0, -0.5, 6.0], [16.0, 0.0, 16.0], LIGHT),
        brush("West wall", [2.5, -0.5, -8.0], [3.0, TOP, 13.5], DARK),
        brush("West wall", [2.5, -0.5, 13.5], [3.0, 5.5, 16.0], DARK),
        brush("West wall", [2.5, 8.75, 13.5], [3.0, TOP, 16.0], DARK),
        brush("East wall", [16.0, -0.5, -8.0], [16.5, TOP, 16.0], DARK),
        brush("South wall", [2.5, -0.5, 16.0], [16.5, TOP, 16.5], DARK),
        brush("High panel", [10.0, 9.0, 15.75], [13.0, 11.5, 16.0], LIGHT),
        brush("Balcony", [3.0, 0.0, 13.0], [7.0, 6.0, 16.0], DARK),
        brush("Light strip", [15.9375, 8.0, -8.0], [16.0, 8.25, 16.0], "indicator_idle.material"),
        brush("Light strip", [3.0, 8.0, -8.0], [3.0625, 8.25, 13.0], "indicator_idle.material"),
    ]);
    let mut ladder = at("ladder", [4.0, 3.0, 12.75], 180.0);
    ladder.transform.scale = [0.75, 6.0, 0.5].into();
    draft.add("", ladder);
    let advice = draft.say(
        "Advice",
        [4.5, 8.5, 14.5],
        "Light panels take portals. What falls fast into one flies fast out of the other.",
    );
    draft.add("Gun", at("portal_gun", [4.5, 6.0, 14.75], 40.0).wired(wire("taken", advice, "play")));
}

fn platform(draft: &mut Draft) {
    draft.0.extend([
        brush("Platform", [3.0, -0.5, -1.0], [16.0, 4.0, 6.0], DARK),
        brush("Platform", [3.0, -0.5, -4.0], [4.0, 4.0, -1.0], DARK),
        brush("Platform", [7.0, -0.5, -4.0], [16.0, 4.0, -1.0], DARK),
        brush("Platform", [3.0, -0.5, -14.0], [16.0, 4.0, -4.0], DARK),
        brush("Pit floor", [4.0, -0.5, -4.0], [7.0, 1.5, -1.0], LIGHT),
        brush("Edge light", [3.0, 3.625, 6.0], [16.0, 3.75, 6.0625], "indicator_lit.material"),
        // Its light side faces away from the balcony, so that the fling cannot be skipped.
        brush("Screen", [7.0, 4.0, 0.75], [10.0, 7.0, 1.0], DARK),
        brush("Screen panel", [7.25, 4.0, 0.5], [9.75, 6.75, 0.75], DARK),
        brush("Beam", [3.0, 9.0, -3.0], [16.0, 9.5, -2.0], "steel.material"),
        brush("North wall", [2.5, 4.0, -8.5], [9.75, TOP, -8.0], DARK),
        brush("North wall", [12.25, 4.0, -8.5], [16.5, TOP, -8.0], DARK),
        brush("North wall", [9.75, 7.0, -8.5], [12.25, TOP, -8.0], DARK),
        brush("Passage", [9.0, 4.0, -14.0], [9.5, 7.5, -8.5], "plaster"),
        brush("Passage", [12.5, 4.0, -14.0], [13.0, 7.5, -8.5], "plaster"),
        brush("Passage", [9.0, 4.0, -14.5], [13.0, 7.5, -14.0], "plaster"),
        brush("Exit light", [10.0, 4.25, -14.0], [12.0, 6.5, -13.875], "lamp.material"),
    ]);
    let panel =
        draft.0.iter_mut().filter(|object| object.name == "Screen panel").filter_map(|object| object.brush_mut());
    panel
        .flat_map(|brush| &mut brush.faces)
        .filter(|face| face.normal().z < -0.5)
        .for_each(|face| face.set_portalable(true));
    draft.add("Store", volume("storage_box", [19.0, 0.0, 0.0], [23.0, 3.0, 4.0]));
    let cube = draft.add("Cube", at("prop", [21.0, 0.0, 2.0], 0.0));
    draft.add("Dropper", at("dropper", [5.5, 9.0, -2.5], 0.0).with("template", cube.to_value()));
    let door = draft.add("Door", at("sliding_door", [11.0, 4.0, -8.25], 0.0));
    draft.add(
        "Button",
        at("floor_button", [14.0, 4.0, -4.0], 0.0)
            .wired(wire("pressed", door, "open"))
            .wired(wire("released", door, "close")),
    );
    draft.add("", decal("arrow", [11.0, 4.0, -6.5], [1.5, 1.5]));
    draft.add("Fizzler", volume("fizzler", [9.5, 4.0, -10.125], [12.5, 7.0, -9.875]));
    let goal = volume("goal", [9.5, 4.0, -14.0], [12.5, 6.5, -12.0]);
    draft.add("Goal", goal.wired(Wire { value: "0".into(), ..Wire::new("finished", Target::Player, "give_gun") }));
}

pub fn solve(world: &mut World) {
    world.walk_to(1.0, 14.75);
    world.walk_to(6.6, 14.5);
    world.shoot_at(1, [11.5, 10.25, 15.75]);
    world.shoot_at(2, [10.75, 0.0, 14.5]);
    world.face([16.0, 7.6, 14.5]);
    world.hold(FORWARD, 0.9);
    world.run_for(2.5);
    for (x, z) in [(11.5, 2.0), (11.5, -2.5), (7.4, -2.5)] {
        world.walk_to(x, z);
    }
    world.shoot_at(1, [8.5, 5.0, 0.5]);
    world.shoot_at(2, [5.9, 1.5, -2.5]);
    world.run_for(2.0);
    let cube = world.baked().objects.iter().find(|(_, object)| object.name == "Cube").map(|(id, _)| *id);
    let landed = cube
        .into_iter()
        .flat_map(|id| world.inspect(id))
        .find(|cube| !cube.stored)
        .map(|cube| cube.position)
        .unwrap_or_default();
    world.walk_to(landed.x + 0.2, landed.z - 1.4);
    world.use_at(landed);
    world.walk_to(11.0, -4.0);
    world.walk_to(12.5, -4.0);
    world.use_at([14.0, 5.2, -4.0]);
    world.walk_to(11.0, -6.5);
    world.walk_to(11.0, -13.0);
}
