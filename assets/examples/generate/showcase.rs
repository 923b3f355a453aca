//! The valley and the facility as one game. The player gets a cutter from a ranger, cuts down a weight to open the
//! station, crosses its test hall by portals, and shuts the reactor down.

use std::path::Path;
use std::sync::Arc;

use glam::{DVec3, Vec2};
use transom_core::Id;
use transom_document::{Document, EditError, Environment, Motion, query};
use transom_geometry::Ray;
use transom_level::{Brush, Entity, Kind, Level, Object, Target, Wire};
use transom_world::World;

use crate::facility::{self, Arrival, BLUE, COOL, DARK, DOORWAY, FLOOR, TREAD, TRIM, WALL};
use crate::facility::{detail, lamp, layer, pipes, rib, room, sign, wall};
use crate::levels::{brush, emitter, placed, prop};
use crate::pilot::{FORWARD, Pilot};
use crate::puzzle::{Draft, Site, at, decal, volume, wire};
use crate::valley::{self, Additions, DECK};

/// Where the station's own origin is in the valley.
const STATION: DVec3 = DVec3::new(30.0, DECK, -60.0);
const PLOTS: &[[Vec2; 2]] =
    &[[Vec2::new(20.0, -92.0), Vec2::new(40.0, -19.0)], [Vec2::new(9.0, -60.0), Vec2::new(22.0, -46.0)]];
const HALL_HEIGHT: f64 = 9.0;
const ORANGE: &str = "safety_orange.material";

struct Tasks {
    cutter: Id,
    door: Id,
    hall: Id,
    key: Id,
}

/// `content` is the folder that holds `starter`.
pub fn level(content: &Path) -> Result<Level, EditError> {
    let mut draft = Draft::default();
    let key = facility::build(&mut draft, Arrival::FromTheSouth);
    let tasks = layer(&mut draft, "Way in", |draft| objectives(draft, key));
    layer(&mut draft, "Test hall", |draft| test_hall(draft, &tasks));
    layer(&mut draft, "Yard", |draft| yard(draft, &tasks));
    draft.0.iter_mut().for_each(|object| *object = Motion::Move(STATION).applied_to(object, true));
    let first_of_camp = draft.0.len() as u64 + 1;
    layer(&mut draft, "Camp", |draft| camp(draft, &tasks));
    let camp = first_of_camp..=draft.0.len() as u64;

    let east_road = [[33.0, -5.0], [31.5, -14.0], [30.0, -26.0]].map(|[x, z]| DVec3::new(x, DECK - 0.0625, z)).into();
    let start = placed([-17.0, 0.0, 42.0], 0.0, -14.0);
    let mut level = valley::with(content, Additions { objects: draft.0, plots: PLOTS, east_road, start })?;
    let is_start = |object: &Object| object.entity().is_some_and(|entity| entity.class == "player_start");
    let starts = level.objects.iter().filter(|(_, object)| is_start(object)).map(|(id, _)| *id);
    let standing = Vec::from_iter(camp.map(Id).chain(starts));
    set_on_ground(&mut level, standing, content);
    Arc::make_mut(&mut level.settings).properties.extend([
        ("adaptation".into(), 0.35.into()),
        ("game_title".into(), "Showcase".into()),
        ("game_subtitle".into(), "The station in the valley".into()),
    ]);
    Ok(level)
}

/// Their heights count from the terrain as the roads leave it.
fn set_on_ground(level: &mut Level, ids: Vec<Id>, content: &Path) {
    let document = Document::new(level.clone(), content, &Environment::default());
    let is_terrain = |id: Id| document.object(id).is_some_and(|object| object.terrain().is_some());
    let raised = |id: Id| {
        let object = document.object(id)?;
        let origin = object.transform()?.position.as_vec3().with_y(50.0);
        let ground = query::cast(&document, &Ray { origin, direction: glam::Vec3::NEG_Y }, 0.0, is_terrain)?.point.y;
        Some((id, Motion::Move(DVec3::Y * (f64::from(ground) * 64.0).ceil() / 64.0).applied_to(object, true)))
    };
    for (id, object) in ids.into_iter().filter_map(raised) {
        level.objects.insert_mut(id, object.into());
    }
}

fn objectives(draft: &mut Draft, key: Id) -> Tasks {
    let mut task = |name, x, text: &str, at_start: bool| {
        draft.add(name, at("starter_objective", [x, 6.0, 28.0], 0.0).with("text", text).with("at_start", at_start))
    };
    Tasks {
        cutter: task("Cutter task", -1.0, "Get the cutter from the ranger", true),
        door: task("Door task", 0.0, "Open the station, beyond the gatehouse", false),
        hall: task("Hall task", 1.0, "Cross the test hall", false),
        key,
    }
}

fn message(draft: &mut Draft, name: &str, position: [f64; 3], text: &str) -> Id {
    draft.add(name, at("starter_message", position, 0.0).with("text", text))
}

fn once(trigger: Entity) -> Entity {
    trigger.with("once", true)
}

fn camp(draft: &mut Draft, tasks: &Tasks) {
    draft.0.extend([
        prop("Campfire", [-21.0, 0.0, 12.5], 0.0, ""),
        emitter("Fire", [-21.0, 0.25, 12.5], 0.0),
        emitter("Smoke", [-21.0, 1.25, 12.5], 0.0),
        prop("Bench", [-21.0, 0.0, 10.25], 0.0, ""),
        prop("Crate", [-23.25, -0.125, 9.5], 20.0, ""),
        prop("Barrel", [-19.0, -0.125, 10.5], 0.0, ""),
    ]);
    draft.add("Clearing", volume("foliage_exclusion", [-25.5, -2.0, 8.5], [-18.0, 2.0, 19.0]));
    let fire = at("point_light", [-21.0, 0.875, 12.5], 0.0).with("color", vec![1.0, 0.6, 0.3]).with("range", 5.0);
    draft.add("Firelight", fire.with("pattern", "flicker").with("shadows", false));
    let ranger = draft.add("Ranger", at("animated_prop", [-23.5, 0.0, 13.5], 170.0).with("clip", "wave"));
    let text = "Ranger: The station's reactor is running away. Take my cutter. You will need it at the door.";
    let greeting = message(draft, "Greeting", [-23.5, 2.5, 13.5], text);
    let trigger = volume("trigger", [-32.0, -2.0, 12.0], [-16.0, 4.0, 24.0]).wired(wire("enter", greeting, "show"));
    draft.add("Near the camp", once(trigger));
    let rest = Wire { value: "idle".into(), ..wire("taken", ranger, "play") };
    let cutter = at("cutter", [-25.0, 0.0, 14.5], 60.0).wired(wire("taken", tasks.cutter, "complete"));
    draft.add("Cutter", cutter.wired(wire("taken", tasks.door, "give")).wired(rest));
}

/// The station's front, and the crane whose weight opens its door.
fn yard(draft: &mut Draft, tasks: &Tasks) {
    draft.0.push(brush("Apron", [-8.5, -0.5, 30.25], [8.5, 0.0, 38.5], "concrete"));
    for x in [-8.625, -2.5, 2.0, 8.125] {
        detail(draft, "Pilaster", [x, 0.0, 30.5], [x + 0.5, HALL_HEIGHT, 30.875], TRIM);
    }
    detail(draft, "Fascia", [-8.75, HALL_HEIGHT, 30.25], [8.75, HALL_HEIGHT + 0.75, 31.0], ORANGE);
    detail(draft, "Canopy", [-2.5, 3.25, 30.875], [2.5, 3.5, 32.5], TRIM);
    sign(draft, "station", [-2.0, 4.0, 30.5], [2.0, 5.0, 30.625], DVec3::Z);
    for x in [-5.0, 5.0] {
        detail(draft, "Chimney", [x - 0.625, HALL_HEIGHT + 0.5, 25.0], [x + 0.625, 13.0, 26.25], "concrete");
        detail(draft, "Chimney rim", [x - 0.75, 13.0, 24.875], [x + 0.75, 13.375, 26.375], ORANGE);
        draft.0.push(emitter("Smoke", [x, 13.5, 25.625], 0.0));
    }
    draft.0.extend([prop("Barrel", [-7.5, 0.0, 31.75], 0.0, ""), prop("Crate", [-6.25, 0.0, 31.75], 10.0, "")]);
    draft.add("", decal("hazard", [0.0, 0.0, 31.25], [2.5, 1.0]));

    for x in [3.0, 6.75] {
        detail(draft, "Crane leg", [x, 0.0, 34.875], [x + 0.25, 4.5, 35.125], ORANGE);
    }
    detail(draft, "Crane beam", [2.75, 4.5, 34.8125], [7.25, 4.875, 35.1875], ORANGE);
    let weight = draft.add("Weight", at("sliceable", [5.0, 2.0, 35.0], 0.0).with("model", ""));
    let parts = [
        brush("Cable", [4.9375, 1.875, 34.9375], [5.0625, 4.5, 35.0625], "brass.material"),
        brush("Block", [4.625, 1.125, 34.625], [5.375, 1.875, 35.375], TREAD),
    ];
    draft.0.extend(parts.map(|part| part.under(Some(weight))));
    let door = draft.add("Station door", at("sliding_door", [0.0, 0.0, 30.25], 0.0));
    let plate = at("floor_button", [5.0, 0.0, 35.0], 0.0).with("threshold", 100.0);
    let plate = plate.wired(wire("pressed", door, "open")).wired(wire("pressed", tasks.door, "complete"));
    draft.add("Weighing plate", plate.wired(wire("pressed", tasks.hall, "give")));
    let text = "The plate needs more than your weight. Aim the cutter at the cable, and click.";
    let hint = message(draft, "Crane hint", [0.0, 2.5, 37.0], text);
    draft.add(
        "In the yard",
        once(volume("trigger", [-8.0, 0.0, 32.0], [8.0, 3.0, 40.0])).wired(wire("enter", hint, "show")),
    );

    let far = Id(draft.0.len() as u64 + 2);
    let near = draft.add("", at("path_point", [-3.5, 0.0, 34.0], 0.0).with("next", far.to_value()).with("wait", 2.0));
    draft.add("", at("path_point", [-7.0, 0.0, 37.0], 0.0).with("next", near.to_value()).with("wait", 2.0));
    draft.add("Watchman", at("walker", [-5.0, 0.0, 36.0], 0.0).with("path", near.to_value()).with("reach", 6.0));
}

/// A glass fence parts it, and only portals lead over that.
fn test_hall(draft: &mut Draft, tasks: &Tasks) {
    room(draft, "Test hall", [-8.0, 13.0], [8.0, 30.0], HALL_HEIGHT, FLOOR);
    draft.0.push(brush("Threshold", [-1.25, -0.5, 12.25], [1.25, 0.0, 12.75], FLOOR));
    wall(draft, "Hall wall", [-8.5, 0.0, 12.5], [8.5, HALL_HEIGHT, 13.0], "concrete", &[DOORWAY]);
    wall(draft, "Front wall", [-8.5, 0.0, 30.0], [8.5, HALL_HEIGHT, 30.5], "concrete", &[DOORWAY]);
    for x in [-8.5, 8.0] {
        wall(draft, "Hall wall", [x, 0.0, 13.0], [x + 0.5, HALL_HEIGHT, 30.0], "concrete", &[]);
    }
    for z in [16.75, 21.0, 28.5] {
        rib(draft, [-8.0, 8.0], HALL_HEIGHT, z);
    }
    for (x, z) in [-4.0, 4.0].into_iter().flat_map(|x| [(x, 15.25), (x, 25.0)]) {
        lamp(draft, [x, HALL_HEIGHT, z], COOL, 34.0, "");
    }
    for x in [-1.0, 0.0, 1.0] {
        pipes(draft, [x, HALL_HEIGHT - 0.625, 15.0], 4);
    }
    let fence = Brush::cuboid(
        [-7.75, 0.25, 20.96875].into(),
        [7.75, 2.625, 21.03125].into(),
        &"starter/tools/glass.png".into(),
    );
    draft.0.push(Object::new("Fence", Kind::Brush(fence)));
    for y in [0.0, 2.5] {
        detail(draft, "Fence rail", [-7.75, y, 20.875], [7.75, y + 0.25, 21.125], ORANGE);
    }
    draft.0.push(brush("Gallery", [3.5, 4.25, 13.0], [8.0, 4.5, 15.5], TREAD));
    detail(draft, "Light strip", [3.5, 4.3125, 15.5], [8.0, 4.4375, 15.5625], BLUE);
    detail(draft, "Gallery post", [3.625, 0.0, 15.125], [3.875, 4.25, 15.375], TRIM);
    for (from, to) in [
        ([-8.0, 0.0, 24.0], [-7.875, 3.0, 27.0]),
        ([4.0, 4.5, 13.0], [7.0, 7.5, 13.125]),
        ([7.875, 0.0, 17.5], [8.0, 3.0, 20.25]),
    ] {
        draft.0.push(brush("Portal panel", from, to, WALL));
    }
    detail(draft, "Fuse box", [-8.0, 2.0, 18.0], [-7.75, 3.0, 18.75], DARK);
    draft.0.push(emitter("Sparks", [-7.625, 2.5, 18.375], 0.0));

    let text = "White panels take portals: one with each mouse button. Q changes tools.";
    let advice = message(draft, "Gun hint", [0.0, 3.0, 26.0], text);
    draft.add("Gun", at("portal_gun", [0.0, 0.0, 26.5], 40.0).wired(wire("taken", advice, "show")));
    draft.add("Cube", at("prop", [7.25, 4.5, 14.5], 0.0));
    let door = draft.add("Lobby door", at("sliding_door", [0.0, 0.0, 12.75], 0.0));
    let button = at("floor_button", [-4.0, 0.0, 17.0], 0.0).wired(wire("pressed", door, "open"));
    draft.add("Hall button", button.wired(wire("released", door, "close")));
    draft.add("", decal("arrow", [0.0, 0.0, 14.5], [1.5, 1.5]));
    let disarm = Wire { value: "0".into(), ..Wire::new("enter", Target::Player, "give_gun") };
    let entered = once(volume("trigger", [-5.0, 0.0, 9.5], [5.0, 3.0, 10.5])).wired(disarm);
    draft.add(
        "In the lobby",
        entered.wired(wire("enter", tasks.hall, "complete")).wired(wire("enter", tasks.key, "give")),
    );
}

pub fn solve(world: &mut World) {
    let road = [(-21.5, 33.0), (-26.5, 20.0), (-25.4, 14.6), (-27.0, 5.0), (-21.0, 0.0), (28.0, 0.0), (33.0, -5.0)];
    road.into_iter().for_each(|(x, z)| world.walk_to(x, z));
    let site = &mut Site { world, origin: STATION.as_vec3() };
    site.walk_to(1.5, 46.0);
    site.walk_to(4.0, 38.0);
    site.shoot_at(1, [5.0, 2.5, 35.0]);
    site.world.run_for(2.0);
    for (x, z) in [(0.0, 34.0), (0.0, 27.0)] {
        site.walk_to(x, z);
    }
    site.shoot_at(1, [-7.875, 1.2, 25.5]);
    site.shoot_at(2, [5.5, 5.7, 13.125]);
    site.walk_to(-7.0, 25.5);
    site.face([-12.0, 1.6, 25.5]);
    site.world.hold(FORWARD, 0.45);
    site.world.run_for(0.5);
    site.use_at([7.25, 4.8, 14.5]);
    for (x, z) in [(5.5, 17.5), (0.0, 17.0), (-2.5, 17.0)] {
        site.walk_to(x, z);
    }
    site.use_at([-4.0, 1.2, 17.0]);
    site.walk_to(0.0, 15.0);
    site.walk_to(0.0, 10.0);
    facility::solve_at(site);
}
