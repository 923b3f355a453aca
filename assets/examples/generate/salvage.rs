//! A small ship adrift beside a dock, with no gravity and no air. The player cuts pieces off it and brings them to a
//! bay.

use std::sync::Arc;

use glam::{DVec3, Vec3};
use transom_core::{ClassSchema, Id};
use transom_level::{Entity, Kind, Level, Object};
use transom_scene::visibility::{ENCLOSURE, OUTDOOR};
use transom_world::World;

use crate::levels::{brush, placed};
use crate::pilot::Pilot;
use crate::puzzle::{Draft, at, decal, volume, wire};

const HULL: &str = "hull.material";
const STEEL: &str = "steel.material";
const MASTS: [f64; 2] = [1.0, -1.0];
const BAY: [f32; 3] = [-6.5, 1.5, 3.0];

impl Draft {
    fn module(&mut self, name: &str, entity: Entity, brushes: impl IntoIterator<Item = Object>) -> Id {
        let brushes = Vec::from_iter(brushes);
        let points =
            brushes.iter().filter_map(Object::brush).flat_map(|brush| &brush.faces).flat_map(|face| face.points);
        let position = (points.clone().sum::<DVec3>() / points.count() as f64 * 8.0).round() / 8.0;
        let id =
            self.add(name, Entity { transform: transom_core::Transform::at(position), ..entity.with("model", "") });
        self.0.extend(brushes.into_iter().map(|brush| brush.under(Some(id))));
        id
    }
}

fn sliceable() -> Entity {
    at("sliceable", [0.0; 3], 0.0)
}

/// A box along X whose end at `x` is smaller by a factor.
fn tapered(mut object: Object, x: f64, factor: f64) -> Object {
    let axis = DVec3::new(x, 2.25, -4.0);
    for point in object.brush_mut().into_iter().flat_map(|brush| &mut brush.faces).flat_map(|face| &mut face.points) {
        *point = if point.x == x { axis.lerp(*point, factor) } else { *point };
    }
    object
}

pub fn level() -> Level {
    let mut draft = Draft::default();
    dock(&mut draft);
    ship(&mut draft);
    melons(&mut draft);
    draft.add("", Entity::new("sun", placed([4.0, 8.0, 6.0], -32.0, 28.0)));
    draft.add("", at("skybox", [6.0, 8.0, 6.0], 0.0).with("image", "starter/sky/stars.png"));
    draft.add("", Entity::new("player_start", placed([0.0, 0.25, 6.5], 4.0, 0.0)));
    let mut level = Level::from_objects(draft.0);
    Arc::make_mut(&mut level.settings).properties.extend([
        ("gravity".into(), 0.0.into()),
        ("outside_pressure".into(), 0.0.into()),
        ("ambient".into(), 5.0.into()),
        (ENCLOSURE.into(), OUTDOOR.into()),
    ]);
    level
}

fn dock(draft: &mut Draft) {
    draft.0.extend([
        brush("Dock", [-8.5, -0.5, 1.0], [5.0, 0.0, 8.0], "panel_dark"),
        brush("Dock light", [-8.5, -0.3125, 0.9375], [5.0, -0.1875, 1.0], "indicator_idle.material"),
        brush("Bay wall", [-8.5, 0.0, 1.0], [-8.0, 3.5, 5.0], "panel_dark"),
        brush("Bay roof", [-8.0, 3.25, 1.0], [-5.0, 3.5, 5.0], "panel_dark"),
        brush("Bay light", [-8.0, 0.5, 1.5], [-7.9375, 2.75, 4.5], "indicator_lit.material"),
    ]);
    draft.add("", decal("hazard", [-6.5, 0.0, 3.0], [3.0, 4.0]));
    let advice = draft.say(
        "Advice",
        [0.0, 2.5, 4.5],
        "Cut the masts, and carry both panels to the bay. Open the valve before you cut the cabin.",
    );
    draft.add("Cutter", at("cutter", [0.0, 0.0, 4.0], 60.0).wired(wire("taken", advice, "play")));
    let goal = draft.add("Goal", volume("goal", [-8.375, 3.0, 2.875], [-8.125, 3.25, 3.125]));
    let bay = volume("salvage", [-8.0, 0.0, 1.0], [-5.0, 3.25, 5.0]).with("quota", 150.0);
    draft.add("Bay", bay.wired(wire("quota_met", goal, "finish")));
}

fn ship(draft: &mut Draft) {
    let mut plates = Vec::new();
    for (from, to) in [(-2.0, 0.0), (0.0, 2.0)] {
        plates.extend([
            brush("Deck", [from, 0.875, -5.625], [to, 1.0, -2.375], HULL),
            brush("Roof", [from, 3.5, -5.625], [to, 3.625, -2.375], HULL),
            brush("Side", [from, 1.0, -5.625], [to, 3.5, -5.5], HULL),
        ]);
    }
    plates.extend([
        brush("Side", [0.0, 1.0, -2.5], [2.0, 3.5, -2.375], HULL),
        brush("Side", [-2.0, 1.0, -2.5], [0.0, 2.0, -2.375], HULL),
        brush("Side", [-2.0, 3.0, -2.5], [0.0, 3.5, -2.375], HULL),
        brush("Bulkhead", [2.0, 0.875, -5.625], [2.25, 3.625, -2.375], "measure_orange"),
        tapered(brush("Nose", [-4.0, 0.875, -5.625], [-2.0, 3.625, -2.375], HULL), -4.0, 0.25),
    ]);
    let glass = transom_level::Brush::cuboid(
        [-2.0, 2.0, -2.5].into(),
        [0.0, 3.0, -2.375].into(),
        &"starter/tools/glass.png".into(),
    );
    plates.push(Object::new("Window", Kind::Brush(glass)));
    let hull =
        draft.module("Hull", sliceable().with("inside", "starter/materials/foam.material").with("rind", 0.025), plates);
    let riding = |entity: Entity| entity.with(ClassSchema::FOLLOWS, hull.to_value());
    draft.add("Cabin air", volume("air", [-2.0, 1.0, -5.5], [2.0, 3.5, -2.5]));
    draft.add("Valve", riding(at("valve", [1.0, 2.25, -2.375], 0.0)));
    draft.add("Cabin light", riding(at("point_light", [-0.5, 3.0, -4.0], 0.0).with("range", 3.5)));
    for (position, yaw) in [([-1.25, 2.0, -3.75], 25.0), ([0.5, 1.5, -4.5], -40.0)] {
        draft.add("Cargo", at("prop", position, yaw));
    }
    for x in MASTS {
        let brushes = [
            brush("Mast", [x - 0.125, 3.625, -4.125], [x + 0.125, 4.625, -3.875], STEEL),
            brush("Panel", [x - 0.75, 4.625, -4.0625], [x + 0.75, 6.125, -3.9375], "measure_blue"),
        ];
        draft.module("Solar panel", sliceable(), brushes);
    }
    let stern = [
        brush("Keel", [2.25, 1.25, -4.25], [6.0, 1.5, -3.75], HULL),
        tapered(brush("Engine", [6.0, 1.0, -5.25], [7.5, 3.5, -2.75], "panel_dark"), 7.5, 0.6),
        brush("Exhaust", [7.5, 1.75, -4.5], [7.625, 2.75, -3.5], "indicator_idle.material"),
    ];
    draft.module("Stern", sliceable().with("inside", "starter/materials/foam.material"), stern);
    let tank = at("sliceable", [4.5, 1.5, -4.0], 0.0).with("model", "starter/models/tank.dse");
    draft.add("Fuel tank", tank.with("blast", 2.5));
    let lengths =
        [2.25, 3.5, 4.75].map(|x| brush("Cable", [x, 1.75, -3.0], [x + 1.25, 1.875, -2.875], "brass.material"));
    draft.module("Live cable", sliceable(), lengths);
    draft.add("Battery", riding(volume("element_source", [2.25, 1.625, -3.125], [2.5, 2.0, -2.75])));
}

fn melons(draft: &mut Draft) {
    let planks = [
        ([2.0, 0.0, 2.0], [3.75, 0.125, 3.25]),
        ([2.0, 0.125, 2.0], [3.75, 0.5, 2.125]),
        ([2.0, 0.125, 3.125], [3.75, 0.5, 3.25]),
        ([2.0, 0.125, 2.125], [2.125, 0.5, 3.125]),
        ([3.625, 0.125, 2.125], [3.75, 0.5, 3.125]),
    ];
    draft.module("Crate", sliceable(), planks.map(|(min, max)| brush("Plank", min, max, "wood.material")));
    for (position, yaw) in [([2.5, 0.25, 2.625], 70.0), ([3.25, 0.25, 2.625], 100.0), ([2.875, 0.875, 2.625], 15.0)] {
        let melon = at("sliceable", position, yaw).with("model", "starter/models/melon.dse").with("held", "loose");
        draft.add("Melon", melon.with("inside", "starter/materials/melon_flesh.material").with("density", 100.0));
    }
}

pub fn solve(world: &mut World) {
    world.fly_to([0.0, 1.9, 3.9]);
    world.fly_to([1.0, 2.25, -0.75]);
    world.use_at([1.0, 2.25, -2.375]);
    for x in MASTS.map(|x| x as f32) {
        world.fly_to([x, 4.2, -0.5]);
        world.fly_to([x, 4.2, -1.9]);
        world.shoot_at(1, [x, 4.2, -4.0]);
        world.use_at([x, 5.1, -4.0]);
        world.fly_to([x, 6.0, -1.9]);
        world.fly_to([-3.0, 1.9, 3.0]);
        world.fly_to(Vec3::from(BAY) + Vec3::new(1.5, 0.4, 0.0));
        world.fly_to([-3.0, 1.9, 3.0]);
    }
}
