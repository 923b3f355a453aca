//! Two chambers of puzzles, under skylights, and the replay that solves them. The way leads along -Z.

use std::sync::Arc;

use transom_core::{ClassSchema, Id};
use transom_level::{Entity, Level, Target, Wire};
use transom_scene::visibility::{ENCLOSURE, OUTDOOR};
use transom_world::World;

use crate::levels::{brush, emitter, placed};
use crate::pilot::Pilot;
use crate::puzzle::{Draft, at, decal, volume, wire};

const WALL: &str = "plaster";
const FLOOR: &str = "measure_dark";
const TOP: f64 = 5.5;

impl Draft {
    /// Across the way, with room for a door in its middle.
    fn partition(&mut self, z: f64) {
        let pieces = [(-6.0, 0.0, -1.25), (1.25, 0.0, 6.0), (-1.25, 3.0, 1.25)];
        self.0.extend(
            pieces.map(|(from, y, to)| brush("Partition", [from, y, z - 0.25], [to, TOP, z + 0.25], "concrete")),
        );
    }

    fn beam(&mut self, z: f64) {
        self.0.push(brush("Beam", [-6.0, 4.75, z - 0.5], [6.0, 5.25, z + 0.5], "steel.material"));
    }
}

pub fn level() -> Level {
    let mut draft = Draft::default();
    shell(&mut draft);
    draft.add("Store", volume("storage_box", [9.0, 0.0, -8.0], [13.0, 3.0, -4.0]));
    let cube = draft.add("Cube", at("prop", [10.25, 0.0, -6.0], 0.0));
    let ball = draft.add("Ball", at("energy_ball", [11.75, 0.5, -6.0], 0.0));
    let glow = at("point_light", [11.75, 1.0, -6.0], 0.0).with("color", vec![1.0, 0.85, 0.45]).with("range", 4.0);
    draft.add("Ball's glow", glow.with("shadows", false).with(ClassSchema::FOLLOWS, ball.to_value()));
    gallery(&mut draft);
    first_chamber(&mut draft, cube);
    second_chamber(&mut draft, cube, ball);
    draft.add("", Entity::new("sun", placed([3.0, 8.0, 6.0], -62.0, 25.0)));
    draft.add("", Entity::new("player_start", placed([0.0, 2.0, 12.5], -8.0, 0.0)));
    roof(&mut draft);
    let mut level = Level::from_objects(draft.0);
    Arc::make_mut(&mut level.settings).properties.extend([
        ("ambient".into(), 2.0.into()),
        ("exposure".into(), 1.5.into()),
        (ENCLOSURE.into(), OUTDOOR.into()),
    ]);
    level
}

fn shell(draft: &mut Draft) {
    draft.0.extend([
        brush("Floor", [-6.0, -0.5, -14.0], [6.0, 0.0, 14.0], FLOOR),
        brush("Floor", [-6.0, -0.5, -16.0], [2.5, 0.0, -14.0], FLOOR),
        brush("Floor", [4.5, -0.5, -16.0], [6.0, 0.0, -14.0], FLOOR),
        brush("Floor", [-6.0, -0.5, -24.0], [6.0, 0.0, -16.0], FLOOR),
        brush("West wall", [-6.5, -0.5, -24.0], [-6.0, TOP, 14.0], WALL),
        brush("East wall", [6.0, -0.5, -24.0], [6.5, TOP, 14.0], WALL),
        brush("South wall", [-6.5, -0.5, 14.0], [6.5, TOP, 14.5], WALL),
        brush("North wall", [-6.5, -0.5, -24.5], [6.5, TOP, -24.0], WALL),
        brush("Passage", [-2.0, 0.0, -24.0], [-1.5, 3.5, -18.5], "concrete"),
        brush("Exit light", [-1.0, 0.25, -24.0], [1.0, 2.5, -23.875], "lamp.material"),
        brush("Passage", [1.5, 0.0, -24.0], [2.0, 3.5, -18.5], "concrete"),
    ]);
}

/// The sun comes in through a skylight over each chamber, and lamps light the rest.
fn roof(draft: &mut Draft) {
    let slab =
        |[x, z]: [f64; 2], [far_x, far_z]: [f64; 2]| brush("Roof", [x, TOP, z], [far_x, TOP + 0.25, far_z], WALL);
    draft.0.extend([slab([-6.5, -24.5], [-1.0, 14.5]), slab([4.0, -24.5], [6.5, 14.5])]);
    draft.0.extend([(-24.5, -16.0), (-9.0, -3.0), (6.0, 14.5)].map(|(from, to)| slab([-1.0, from], [4.0, to])));
    draft.0.push(brush("Skylight bar", [-1.0, TOP, 1.25], [4.0, TOP + 0.25, 1.75], "steel.material"));
    for [x, z] in [[-3.5, 11.0], [3.5, 11.0], [-3.5, 3.0], [-3.5, -9.5], [0.0, -21.5]] {
        draft.ceiling_lamp([x, TOP, z], 7.0);
    }
    let warning = at("point_light", [0.0, 3.75, -17.25], 0.0).with("color", vec![1.0, 0.25, 0.15]).with("range", 6.0);
    draft.add("Exit warning", warning.with("pattern", "gentle_pulse").with("brightness", 1.5));
}

fn gallery(draft: &mut Draft) {
    draft.0.extend([
        brush("Gallery", [-6.0, 0.0, 8.0], [6.0, 2.0, 14.0], "concrete"),
        brush("Parapet", [-6.0, 2.0, 8.0], [-1.5, 2.75, 8.25], "steel.material"),
        brush("Parapet", [1.5, 2.0, 8.0], [6.0, 2.75, 8.25], "steel.material"),
        brush("Gatepost", [-1.5, 2.0, 8.0], [-1.25, 5.0, 8.5], "measure_orange"),
        brush("Gatepost", [1.25, 2.0, 8.0], [1.5, 5.0, 8.5], "measure_orange"),
        brush("Lintel", [-1.5, 5.0, 8.0], [1.5, 5.25, 8.5], "measure_orange"),
    ]);
    let welcome =
        draft.say("Welcome", [2.5, 4.0, 8.25], "Welcome to the works. Please use the stairs while they last.");
    let exit = volume("trigger", [-1.25, 2.0, 8.0], [1.25, 4.5, 8.5]).with("once", true);
    draft.add("Gallery exit", exit.wired(wire("enter", welcome, "play")));
    let stairs = draft.add("Stairs", at("breakable", [0.0, 0.875, 6.25], 0.0).with("model", ""));
    draft.0.extend((1..8).map(f64::from).map(|step| {
        let (top, z) = (step * 0.25, 4.0 + step * 0.5);
        brush("", [-1.25, top - 0.25, z], [1.25, top, z + 0.5], "planks").under(Some(stairs))
    }));
    let foot = volume("trigger", [-6.0, 0.0, 2.0], [6.0, 1.0, 3.0]).with("once", true);
    draft.add("Foot of the stairs", foot.wired(wire("enter", stairs, "break")));
}

fn first_chamber(draft: &mut Draft, cube: Id) {
    draft.beam(-1.0);
    draft.add("First dropper", at("dropper", [-3.5, 4.75, -1.0], 0.0).with("template", cube.to_value()));
    draft.partition(-6.25);
    let door = draft.add("First door", at("sliding_door", [0.0, 0.0, -6.25], 0.0));
    let button = at("floor_button", [3.5, 0.0, -2.0], 0.0);
    draft.add("Button", button.wired(wire("pressed", door, "open")).wired(wire("released", door, "close")));
    draft.add("", decal("arrow", [0.0, 0.0, -4.5], [1.5, 1.5]));
}

fn second_chamber(draft: &mut Draft, cube: Id, ball: Id) {
    draft.beam(-14.0);
    let dropper = at("dropper", [-3.5, 4.75, -14.0], 0.0).with("template", cube.to_value()).with("enabled", false);
    let dropper = draft.add("Second dropper", dropper);
    let launcher = at("launcher", [-6.0, 3.0, -11.0], 90.0).with("template", ball.to_value()).with("enabled", false);
    let launcher = draft.add("Launcher", launcher);
    draft.add("Switch", at("wall_button", [-6.0, 1.5, -9.0], 90.0).wired(wire("pressed", launcher, "enable")));
    draft.add("Catcher", at("catcher", [6.0, 3.0, -11.0], -90.0).wired(wire("caught", dropper, "enable")));

    draft.partition(-18.25);
    let door = draft.add("Exit door", at("sliding_door", [0.0, 0.0, -18.25], 0.0));
    incinerator(draft, door);
    draft.add("Fizzler", volume("fizzler", [-1.5, 0.0, -20.125], [1.5, 3.0, -19.875]));
    let farewell = draft.say("Farewell", [0.0, 4.0, -22.5], "That is all. The works thank you for the cube.");
    draft.add("Goal", volume("goal", [-1.5, 0.0, -24.0], [1.5, 2.5, -22.0]).wired(wire("finished", farewell, "play")));
}

fn incinerator(draft: &mut Draft, door: Id) {
    let sides = [
        ([2.25, -16.25], [2.5, -13.75]),
        ([4.5, -16.25], [4.75, -13.75]),
        ([2.5, -16.25], [4.5, -16.0]),
        ([2.5, -14.0], [4.5, -13.75]),
    ];
    for (y, top) in [(-6.0, -0.5), (0.0, 0.75)] {
        draft.0.extend(sides.map(|([x, z], [far_x, far_z])| {
            brush("Incinerator", [x, y, z], [far_x, top, far_z], "rough_brick.material")
        }));
    }
    draft.0.push(brush("Incinerator", [2.25, -6.5, -16.25], [4.75, -6.0, -13.75], "indicator_lit.material"));
    draft.0.extend([emitter("Fire", [3.5, -0.75, -15.0], 0.0), emitter("Smoke", [3.5, 0.5, -15.0], 0.0)]);
    let glow = at("point_light", [3.5, -1.5, -15.0], 0.0).with("color", vec![1.0, 0.5, 0.2]).with("range", 5.0);
    draft.add("Embers", glow.with("shadows", false));
    draft.add("Furnace hum", at("sound", [3.5, -2.5, -15.0], 0.0).with("range", 9.0));

    let layer = |class, top: f64| volume(class, [2.5, top - 0.25, -16.0], [4.5, top, -14.0]);
    let thanks = draft.say("Thanks", [3.5, 2.5, -15.0], "The cube felt nothing. The exit is open.");
    let first = layer("trigger", -0.5).with("senses", "props").with("once", true);
    draft.add("Cube falls", first.wired(wire("enter", thanks, "play")));
    draft.add("Cube burns", layer("trigger", -2.0).with("senses", "props").wired(wire("enter", door, "open")));
    let last = layer("trigger", -4.0).with("senses", "props");
    draft.add("Cube is gone", last.wired(Wire::new("enter", Target::Activator, "remove")));
    draft.add("Heat", volume("hurt", [2.5, -6.0, -16.0], [4.5, -5.0, -14.0]).with("damage", 400.0));
}

pub fn solve(world: &mut World) {
    world.walk_to(0.0, 1.5);
    world.walk_to(-2.25, 0.0);
    world.use_at([-3.5, 0.35, -1.0]);
    world.walk_to(2.0, -2.0);
    world.use_at([3.5, 1.2, -2.0]);
    for (x, z) in [(0.0, -4.5), (0.0, -8.0), (-4.5, -9.0)] {
        world.walk_to(x, z);
    }
    world.use_at([-5.85, 1.5, -9.0]);
    world.walk_to(-2.25, -13.0);
    world.face([6.0, 3.0, -11.0]);
    world.run_for(3.5);
    world.use_at([-3.5, 0.35, -14.0]);
    world.walk_to(0.0, -15.0);
    world.walk_to(1.75, -15.0);
    world.use_at([3.5, 1.75, -15.0]);
    world.run_for(1.5);
    world.walk_to(0.0, -16.5);
    world.walk_to(0.0, -23.0);
}
