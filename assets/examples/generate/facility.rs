//! A small game. The player gets a key out of a guarded store, leads a laser through a turret and a pair of portals to
//! its receiver, and shuts a reactor down.

use std::sync::Arc;

use glam::{DVec2, DVec3, Vec3};
use transom_core::{Id, Properties, Transform};
use transom_level::{Brush, Entity, Group, Kind, Level, Object, Wire};
use transom_world::World;

use crate::levels::{brush, placed, prop};
use crate::puzzle::{Draft, Site, at, decal, volume, wire};

const WALL: &str = "panel_light";
const DARK: &str = "panel_dark";
const FLOOR: &str = "polished_floor.material";
const TREAD: &str = "tread_plate.material";
const TRIM: &str = "painted_steel.material";
const BLUE: &str = "indicator_idle.material";
const THICKNESS: f64 = 0.5;
/// Up to here walls are dark.
const DADO: f64 = 1.0;
const WARM: [f64; 3] = [1.0, 0.85, 0.66];
const COOL: [f64; 3] = [0.92, 0.96, 1.0];

/// In a wall: from and to along it, and from and to upward.
type Opening = ([f64; 2], [f64; 2]);
const DOORWAY: Opening = ([-1.25, 1.25], [0.0, 3.0]);

/// Each has a lit sign.
pub const ROOMS: [&str; 4] = ["lab", "store", "reactor", "station"];

pub fn lit_sign(word: &str) -> Properties {
    let image = format!("starter/signs/{word}.png");
    [("color_map".into(), image.as_str().into()), ("glow_map".into(), image.into()), ("glow".into(), 1.2.into())].into()
}

/// The objectives.
struct Tasks {
    key: Id,
    laser: Id,
    reactor: Id,
}

pub fn level() -> Level {
    let mut draft = Draft::default();
    let tasks = layer(&mut draft, "Objectives", objectives);
    let door = layer(&mut draft, "Lobby", lobby);
    layer(&mut draft, "Store", |draft| store(draft, &tasks));
    layer(&mut draft, "Lab", lab);
    layer(&mut draft, "Laser puzzle", |draft| puzzle(draft, &tasks, door));
    layer(&mut draft, "Reactor hall", |draft| reactor_hall(draft, &tasks));
    let mut level = Level::from_objects(draft.0);
    Arc::make_mut(&mut level.settings).properties.extend([
        ("exposure".into(), 1.2.into()),
        ("game_title".into(), "Facility".into()),
        ("game_subtitle".into(), "Find the way out".into()),
    ]);
    level
}

fn layer<T>(draft: &mut Draft, name: &str, fill: impl FnOnce(&mut Draft) -> T) -> T {
    draft.0.push(Object::new(name, Kind::Group(Group { layer: true, ..Group::default() })));
    let first = draft.0.len();
    let result = fill(draft);
    draft.0[first..].iter_mut().for_each(|object| object.parent = object.parent.or(Some(Id(first as u64))));
    result
}

fn objectives(draft: &mut Draft) -> Tasks {
    let mut task = |name, x, text: &str, at_start: bool| {
        draft.add(name, at("starter_objective", [x, 2.5, 11.0], 0.0).with("text", text).with("at_start", at_start))
    };
    Tasks {
        reactor: task("Reactor task", 2.0, "Shut the reactor down", true),
        key: task("Key task", 3.0, "Find the key to the lab", true),
        laser: task("Laser task", 4.0, "Lead the laser to its receiver", false),
    }
}

fn detail(draft: &mut Draft, name: &str, from: [f64; 3], to: [f64; 3], material: &str) {
    let mut object = brush(name, from, to, material);
    object.brush_mut().into_iter().for_each(|brush| brush.detail = true);
    draft.0.push(object);
}

/// It runs along X or Z, whichever is longer.
fn wall(draft: &mut Draft, name: &str, from: [f64; 3], to: [f64; 3], material: &str, openings: &[Opening]) {
    let along = if to[0] - from[0] > to[2] - from[2] { 0 } else { 2 };
    let mut piece = |[start, end]: [f64; 2], [low, high]: [f64; 2]| {
        for (low, high, material) in [(low, high.min(DADO), DARK), (low.max(DADO), high, material)] {
            let (mut min, mut max) = (from, to);
            (min[along], min[1], max[along], max[1]) = (start, low, end, high);
            draft.0.extend((start < end && low < high).then(|| brush(name, min, max, material)));
        }
    };
    let mut reached = from[along];
    for &(span, [sill, lintel]) in openings {
        piece([reached, span[0]], [from[1], to[1]]);
        piece(span, [from[1], sill]);
        piece(span, [lintel, to[1]]);
        reached = span[1];
    }
    piece([reached, to[along]], [from[1], to[1]]);
}

/// The floor, the ceiling and the reflections of a room, which is given by X and Z.
fn room(draft: &mut Draft, name: &str, [west, north]: [f64; 2], [east, south]: [f64; 2], height: f64, floor: &str) {
    let half = THICKNESS / 2.0;
    let slab = |part: &str, y: f64, material| {
        let (from, to) = ([west - half, y, north - half], [east + half, y + THICKNESS, south + half]);
        brush(&format!("{name} {part}"), from, to, material)
    };
    draft.0.extend([slab("floor", -THICKNESS, floor), slab("ceiling", height, DARK)]);
    draft.add("", volume("reflection_probe", [west, 0.0, north], [east, height, south]));
}

/// A strip in a housing under a point of the ceiling, and its light.
fn lamp(draft: &mut Draft, [x, y, z]: [f64; 3], color: [f64; 3], brightness: f64, pattern: &str) {
    detail(draft, "Lamp housing", [x - 0.875, y - 0.125, z - 0.25], [x + 0.875, y, z + 0.25], TRIM);
    let tube = if color == WARM { "lamp.material" } else { "lamp_cool.material" };
    detail(draft, "Lamp", [x - 0.75, y - 0.15625, z - 0.125], [x + 0.75, y - 0.125, z + 0.125], tube);
    let spot = Entity::new("spot_light", placed([x, y - 0.25, z], -90.0, 0.0)).with("falloff", "inverse_square");
    let spot = spot.with("color", color.to_vec()).with("brightness", brightness).with("range", 16.0);
    let spot = spot.with("cone", 150.0).with("softness", 0.8);
    draft.add("", if pattern.is_empty() { spot } else { spot.with("pattern", pattern) });
}

fn glow(position: [f64; 3], color: [f64; 3], brightness: f64, range: f64) -> Entity {
    let light = at("point_light", position, 0.0).with("color", color.to_vec()).with("brightness", brightness);
    light.with("range", range).with("shadows", false)
}

/// On the face of a thin board that looks along `facing`.
fn sign(draft: &mut Draft, word: &str, from: [f64; 3], to: [f64; 3], facing: DVec3) {
    detail(draft, &format!("Sign: {word}"), from, to, TRIM);
    let faces = draft.0.last_mut().and_then(Object::brush_mut).into_iter().flat_map(|brush| &mut brush.faces);
    for face in faces.filter(|face| face.normal().dot(facing) > 0.5) {
        face.material = format!("starter/signs/{word}_lit.material").into();
        face.fit_texture([from, to].into_iter().map(Into::into), DVec2::new(256.0, 64.0));
    }
}

/// Two posts and a beam, across a room along X.
fn rib(draft: &mut Draft, [west, east]: [f64; 2], height: f64, z: f64) {
    for x in [west, east - 0.25] {
        detail(draft, "Post", [x, 0.0, z - 0.25], [x + 0.25, height - 0.375, z + 0.25], TRIM);
    }
    detail(draft, "Beam", [west, height - 0.375, z - 0.25], [east, height, z + 0.25], TRIM);
}

fn pipes(draft: &mut Draft, [x, y, z]: [f64; 3], count: u32) {
    for index in 0..count {
        let mut pipe = prop("Pipe", [x, y, z + 4.0 * f64::from(index)], 0.0, "");
        if let Kind::Model(placement) = &mut pipe.kind {
            placement.model = "starter/kit/pipe.dse".into();
        }
        draft.0.push(pipe);
    }
}

fn lobby(draft: &mut Draft) -> Id {
    room(draft, "Lobby", [-5.0, 2.0], [5.0, 12.0], 4.0, FLOOR);
    wall(draft, "Lobby wall", [-5.0, 0.0, 12.0], [5.5, 4.0, 12.5], WALL, &[]);
    wall(draft, "Lobby wall", [5.0, 0.0, 2.0], [5.5, 4.0, 12.0], WALL, &[]);
    wall(draft, "Store door wall", [-5.5, 0.0, 2.0], [-5.0, 4.5, 12.5], WALL, &[([5.75, 8.25], [0.0, 2.75])]);
    for z in [4.5, 9.5] {
        rib(draft, [-5.0, 5.0], 4.0, z);
    }
    for [x, z] in [[-2.25, 3.25], [2.25, 3.25], [0.0, 7.0], [0.0, 10.75]] {
        lamp(draft, [x, 4.0, z], COOL, if x == 0.0 { 7.0 } else { 3.5 }, "");
    }
    detail(draft, "Light strip", [4.9375, 1.0, 2.0], [5.0, 1.0625, 12.0], BLUE);
    for x in [-1.0625, 1.0] {
        detail(draft, "Guide line", [x, 0.0, 3.25], [x + 0.0625, 0.0078125, 12.0], BLUE);
    }
    sign(draft, "lab", [-1.0, 3.1875, 2.0], [1.0, 3.6875, 2.0625], DVec3::Z);
    sign(draft, "store", [-5.0, 2.9375, 6.0], [-4.9375, 3.4375, 8.0], DVec3::X);
    pipes(draft, [4.125, 3.375, 4.0], 2);
    draft.0.extend([prop("Bench", [4.375, 0.0, 7.0], 90.0, ""), prop("Barrel", [-4.25, 0.0, 11.25], 0.0, "")]);
    draft.add("", decal("hazard", [0.0, 0.0, 2.625], [2.5, 1.0]));
    draft.add("", at("player_start", [0.0, 0.0, 10.5], 0.0));
    let note = "Night shift: the reactor is running away. I left the lab key in the store. The guard robot no longer knows us.";
    draft.add("Log", at("terminal", [2.5, 0.0, 5.25], 150.0).with("text", note));
    let opening = at("starter_message", [1.0, 2.5, 11.0], 0.0).with("at_start", true);
    draft.add("Opening", opening.with("text", "Everyone has left, and the reactor still runs."));
    draft.add("Lab door", at("starter_locked_door", [0.0, 0.0, 1.75], 0.0))
}

/// Shelves along X, with what they hold.
fn rack(draft: &mut Draft, [x, z]: [f64; 2]) {
    for (x, z) in [x, x + 2.4375, x + 4.875].into_iter().flat_map(|x| [(x, z - 0.625), (x, z + 0.5)]) {
        detail(draft, "Rack post", [x, 0.0, z], [x + 0.125, 3.25, z + 0.125], "safety_orange.material");
    }
    for y in [0.125, 1.625] {
        detail(draft, "Shelf", [x + 0.0625, y, z - 0.5625], [x + 4.9375, y + 0.125, z + 0.5625], TRIM);
    }
    let goods = [("Crate", 0.75, 0.25), ("Crate", 1.85, 0.25), ("Barrel", 3.1, 0.25), ("Barrel", 4.1, 0.25)];
    for (name, along, y) in goods.into_iter().chain([("Barrel", 1.0, 1.75), ("Crate", 3.75, 1.75)]) {
        draft.0.push(prop(name, [x + along, y, z], 0.0, ""));
    }
}

fn store(draft: &mut Draft, tasks: &Tasks) {
    room(draft, "Store", [-19.0, 2.0], [-5.5, 12.0], 4.5, "concrete");
    wall(draft, "Store wall", [-19.5, 0.0, 12.0], [-5.5, 4.5, 12.5], "concrete", &[]);
    wall(draft, "Store wall", [-19.5, 0.0, 1.5], [-8.5, 4.5, 2.0], "concrete", &[]);
    wall(draft, "Store wall", [-19.5, 0.0, 2.0], [-19.0, 4.5, 12.0], "concrete", &[]);
    for x in [-15.75, -8.25] {
        detail(draft, "Beam", [x - 0.25, 4.125, 2.0], [x + 0.25, 4.5, 12.0], TRIM);
    }
    rack(draft, [-14.5, 5.25]);
    rack(draft, [-14.5, 8.75]);
    for (z, pattern) in [(3.25, ""), (7.0, ""), (10.75, "flicker")] {
        lamp(draft, [-12.0, 4.5, z], WARM, 6.0, pattern);
    }
    lamp(draft, [-17.5, 4.5, 7.0], WARM, 7.0, "");
    pipes(draft, [-6.25, 4.25, 4.0], 2);
    draft.0.extend([
        prop("Crate", [-18.25, 0.0, 11.25], 0.0, ""),
        prop("Crate", [-18.25, 1.0, 11.25], 20.0, ""),
        prop("Barrel", [-18.375, 0.0, 2.75], 0.0, ""),
        prop("Barrel", [-6.25, 0.0, 11.25], 0.0, ""),
    ]);
    detail(draft, "Workbench", [-19.0, 0.625, 5.75], [-17.875, 0.75, 8.25], "planks");
    for z in [5.875, 8.0] {
        detail(draft, "Workbench leg", [-19.0, 0.0, z], [-18.0, 0.625, z + 0.125], TRIM);
    }
    draft.add("", decal("stain", [-8.0, 0.0, 8.5], [3.0, 3.0]));
    let chaser = draft.add("Guard", at("starter_chaser", [-12.0, 0.0, 10.75], -90.0).with("range", 7.0));
    let light = draft.add("Key light", glow([-17.75, 1.5, 7.0], [1.0, 0.2, 0.15], 1.0, 3.0));
    let key = at("starter_key", [-18.0, 0.75, 7.0], 0.0).wired(wire("taken", tasks.key, "complete"));
    draft.add("Key", key.wired(wire("taken", chaser, "alert")).wired(wire("taken", light, "fade_out")));
    draft.add("", at("starter_pickup", [-7.0, 0.0, 3.25], 0.0));
}

fn lab(draft: &mut Draft) {
    room(draft, "Lab", [-8.0, -16.0], [8.0, 1.5], 7.0, FLOOR);
    let windows = [([-4.25, -2.0], [DADO, 2.75]), DOORWAY, ([2.0, 4.25], [DADO, 2.75])];
    wall(draft, "Lab door wall", [-8.5, 0.0, 1.5], [8.5, 7.0, 2.0], WALL, &windows);
    for x in [-4.25, 2.0] {
        let pane = Brush::cuboid(
            [x, DADO, 1.71875].into(),
            [x + 2.25, 2.75, 1.78125].into(),
            &"starter/tools/glass.png".into(),
        );
        draft.0.push(Object::new("Window", Kind::Brush(pane)));
    }
    wall(draft, "Lab wall", [-8.5, 0.0, -16.0], [-8.0, 7.0, 1.5], WALL, &[]);
    wall(draft, "Lab wall", [8.0, 0.0, -16.0], [8.5, 7.0, 1.5], WALL, &[]);
    wall(draft, "Reactor door wall", [-8.5, 0.0, -16.5], [8.5, 8.0, -16.0], WALL, &[DOORWAY]);
    for z in [-14.0, -5.5, -1.0] {
        rib(draft, [-8.0, 8.0], 7.0, z);
    }
    for (x, z) in [-4.0, 4.0].into_iter().flat_map(|x| [(x, -11.5), (x, -3.25)]) {
        lamp(draft, [x, 7.0, z], COOL, 22.0, "");
    }
    for (west, east, edge) in [(-8.0, -5.5, -5.5), (5.5, 8.0, 5.4375)] {
        draft.0.push(brush("Gallery", [west, 3.25, -9.5], [east, 3.5, -5.75], TREAD));
        detail(draft, "Light strip", [edge, 3.3125, -9.5], [edge + 0.0625, 3.4375, -5.75], BLUE);
        let inner = if west < 0.0 { east - 0.375 } else { west + 0.125 };
        for z in [-9.375, -6.125] {
            detail(draft, "Gallery post", [inner, 0.0, z], [inner + 0.25, 3.25, z + 0.25], TRIM);
        }
    }
    for (from, to) in [
        ([-8.0, -16.0], [-7.96875, -10.0]),
        ([-8.0, -5.25], [-7.96875, 1.5]),
        ([7.96875, -16.0], [8.0, -10.0]),
        ([7.96875, -5.25], [8.0, 1.5]),
        ([-7.75, -16.0], [-2.0, -15.96875]),
        ([2.0, -16.0], [7.75, -15.96875]),
        ([-7.75, 1.46875], [7.75, 1.5]),
    ] {
        detail(draft, "Stripe", [from[0], 3.5, from[1]], [to[0], 4.0, to[1]], "safety_orange.material");
    }
    for x in [-1.0625, 1.0] {
        detail(draft, "Guide line", [x, 0.0, -14.75], [x + 0.0625, 0.0078125, -1.5], BLUE);
    }
    sign(draft, "reactor", [-1.5, 3.375, -16.0], [1.5, 4.125, -15.9375], DVec3::Z);
    for x in [-1.0, 0.0, 1.0] {
        pipes(draft, [x, 6.375, -14.0], 4);
    }
    draft.add("", decal("hazard", [0.0, 0.0, -15.375], [2.5, 1.0]));
    draft.0.extend([
        prop("Crate", [-7.0, 0.0, -15.125], 0.0, ""),
        prop("Crate", [-5.875, 0.0, -15.25], 12.0, ""),
        prop("Crate", [-6.5, 1.0, -15.125], -10.0, ""),
        prop("Barrel", [7.125, 0.0, -15.25], 0.0, ""),
        prop("Barrel", [7.25, 0.0, 0.625], 0.0, ""),
    ]);
}

fn puzzle(draft: &mut Draft, tasks: &Tasks, lab_door: Id) {
    let checkpoint = at("starter_checkpoint", [0.0, 0.0, -0.25], 0.0).with("width", 2.5);
    draft.add(
        "Checkpoint",
        checkpoint.wired(wire("reached", lab_door, "close")).wired(wire("reached", tasks.laser, "give")),
    );
    let note =
        "Lab notes: each mirror turns by hand. The beam goes through portals, and through that turret if given time.";
    draft.add("Notes", at("terminal", [3.0, 0.0, -2.0], 140.0).with("text", note));
    draft.add("Laser", at("starter_laser", [-7.0, 0.0, -4.0], -90.0));
    draft.add("First mirror", at("starter_laser_mirror", [-3.0, 0.0, -4.0], 0.0));
    draft.add("Second mirror", at("starter_laser_mirror", [-3.0, 0.0, -11.0], 0.0));
    draft.add("Turret", at("starter_turret", [3.0, 0.0, -11.0], 20.0).with("cone", 100.0).with("range", 8.0));
    let exit = at("portal", [-8.0, 4.625, -7.75], 90.0).with("color", vec![1.0, 0.55, 0.12]);
    let exit = draft.add("Orange portal", exit);
    draft.add("Blue portal", at("portal", [8.0, 1.125, -11.0], -90.0).with("linked", exit.to_value()));
    draft.add("", at("starter_pickup", [-6.5, 3.5, -6.5], 0.0));
    let door = draft.add("Reactor door", at("sliding_door", [0.0, 0.0, -16.25], 0.0));
    let receiver = at("starter_laser_receiver", [6.5, 3.5, -7.75], 0.0).with("stays_lit", true);
    draft.add("Receiver", receiver.wired(wire("lit", door, "open")).wired(wire("lit", tasks.laser, "complete")));
}

fn reactor_hall(draft: &mut Draft, tasks: &Tasks) {
    room(draft, "Reactor hall", [-6.0, -30.0], [6.0, -16.5], 8.0, TREAD);
    wall(draft, "Reactor wall", [-6.5, 0.0, -30.5], [6.5, 8.0, -30.0], DARK, &[]);
    for x in [-6.5, 6.0] {
        wall(draft, "Reactor wall", [x, 0.0, -30.0], [x + THICKNESS, 8.0, -16.5], DARK, &[]);
    }
    for z in [-28.0, -22.0, -18.5] {
        rib(draft, [-6.0, 6.0], 8.0, z);
        for x in [-5.75, 5.6875] {
            detail(draft, "Light strip", [x, 1.0, z - 0.0625], [x + 0.0625, 6.5, z + 0.0625], BLUE);
        }
    }
    for x in [-4.5, -3.5, 3.5, 4.5] {
        pipes(draft, [x, 7.375, -28.0], 3);
    }
    lamp(draft, [0.0, 8.0, -20.0], COOL, 20.0, "");
    draft.0.extend([prop("Barrel", [5.0, 0.0, -29.0], 0.0, ""), prop("Crate", [-5.0, 0.0, -17.5], 0.0, "")]);
    for x in [-3.5, 3.5] {
        draft.add(
            "Steam",
            Entity::new("emitter", Transform { rotation: DVec3::Z * 90.0, ..Transform::at([x, 0.125, -26.5].into()) })
                .with("script", "starter/effects/steam.aur"),
        );
        draft.add("", decal("hazard", [x, 0.0, -26.5], [1.0, 1.0]));
    }
    let heat = glow([0.0, 2.75, -25.0], [1.0, 0.5, 0.15], 3.0, 10.0).with("fade_time", 4.0);
    let heat = draft.add("Core light", heat);
    let hum = draft.add("Hum", at("sound", [0.0, 2.0, -25.0], 0.0).with("range", 30.0));
    let thanks = at("starter_message", [2.0, 2.5, -20.0], 0.0).with("text", "The reactor is safe. You can go home.");
    let thanks = draft.add("Thanks", thanks);
    // Out of reach, since only its wire ends the game.
    let goal = draft.add("Goal", volume("goal", [2.5, 5.0, -24.5], [3.0, 5.5, -24.0]));
    let ending = Wire { delay: 2.0, ..wire("stopped", goal, "finish") };
    let reactor = at("reactor", [0.0, 0.0, -25.0], 0.0).wired(ending).wired(wire("stopped", tasks.reactor, "complete"));
    let reactor =
        draft.add("Reactor", reactor.wired(wire("stopped", hum, "stop")).wired(wire("stopped", thanks, "show")));
    let controls =
        at("terminal", [2.25, 0.0, -21.25], 160.0).with("prompt", "Shut down").with("text", "Lowering the core.");
    let cooling = Wire { value: "0.3 0.6 1".into(), ..wire("used", heat, "recolor") };
    draft.add("Controls", controls.wired(wire("used", reactor, "shut_down")).wired(cooling));
}

pub fn solve(world: &mut World) {
    solve_at(&mut Site { world, origin: Vec3::ZERO });
}

pub fn solve_at(site: &mut Site) {
    for (x, z) in [(-3.0, 7.0), (-17.5, 7.0), (-16.0, 3.25), (-8.0, 3.25), (-7.0, 7.0), (-2.0, 6.5), (0.0, 3.5)] {
        site.walk_to(x, z);
    }
    site.use_at([0.0, 1.4, 1.75]);
    site.world.run_for(0.25);
    site.walk_to(0.0, -1.0);
    // The far one first, while no beam is on it.
    site.walk_to(-1.5, -9.5);
    site.use_at([-3.0, 1.0, -11.0]);
    site.walk_to(-1.75, -2.75);
    site.use_at([-3.0, 1.0, -4.0]);
    site.face([6.5, 3.0, -9.0]);
    site.world.run_for(3.0);
    site.walk_to(0.0, -17.5);
    site.walk_to(1.0, -19.75);
    site.use_at([2.25, 1.2, -21.25]);
    site.face([0.0, 2.5, -25.0]);
    site.world.run_for(6.0);
}
