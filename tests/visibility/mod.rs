//! Cells, the potentially visible set, leaks, and culling by them.

mod baking;
mod culling;
mod in_the_editor;

use glam::{DVec3, Vec3};
use transom_document::Motion;
use transom_level::{Entity, Kind, Level, Object};
use transom_world::World;

use crate::support::SETUP;
use crate::support::scenes::{assets_with, block, entity, level_of, model};

const WALL: &str = "starter/materials/measure_grey.png";
/// From one room to the next, in metres. Each is 3 m high.
const PITCH: f64 = 8.0;

/// Along X, or with `turned` along Z, from a corner of the grid. A doorway is 1.5 m wide, and starts so far along.
fn wall([x, z]: [f64; 2], turned: bool, doorway: Option<f64>) -> Vec<[[f64; 3]; 2]> {
    let whole = vec![[-0.25, PITCH + 0.25, 0.0]];
    let parts = doorway.map_or(whole, |at| vec![[-0.25, at, 0.0], [at, at + 1.5, 2.25], [at + 1.5, PITCH + 0.25, 0.0]]);
    let corner =
        |along: f64, y, across: f64| if turned { [x + across, y, z + along] } else { [x + along, y, z + across] };
    parts.into_iter().map(|[from, to, foot]| [corner(from, foot, -0.25), corner(to, 3.0, 0.25)]).collect()
}

/// Sealed rooms on a grid. `doorway` is asked about each inner wall.
fn rooms([columns, rows]: [u32; 2], mut doorway: impl FnMut([u32; 2], bool) -> Option<f64>) -> Vec<[[f64; 3]; 2]> {
    let [width, depth] = [columns, rows].map(|count| f64::from(count) * PITCH + 0.25);
    let mut boxes = vec![[[-0.25, -0.5, -0.25], [width, 0.0, depth]], [[-0.25, 3.0, -0.25], [width, 3.5, depth]]];
    for (x, z, turned) in (0..=columns).flat_map(|x| (0..=rows).flat_map(move |z| [(x, z, false), (x, z, true)])) {
        let (exists, is_inner) = if turned { (z < rows, x % columns != 0) } else { (x < columns, z % rows != 0) };
        if exists {
            boxes.extend(wall(
                [x, z].map(|index| f64::from(index) * PITCH),
                turned,
                is_inner.then(|| doorway([x, z], turned)).flatten(),
            ));
        }
    }
    boxes
}

/// Five rooms along X, whose doorways are at alternate ends, so that none sees past the next but one.
fn zigzag() -> Vec<[[f64; 3]; 2]> {
    rooms([5, 1], |[x, _], _| Some(if x % 2 == 0 { 0.5 } else { 6.0 }))
}

fn start() -> Kind {
    Kind::Entity(entity("player_start", [2.0, 0.0, 4.0], [0.0, -90.0, 0.0]))
}

fn built(boxes: Vec<[[f64; 3]; 2]>, more: impl IntoIterator<Item = Kind>) -> Level {
    level_of([start()].into_iter().chain(more).chain(boxes.into_iter().map(|[min, max]| block(min, max, WALL))))
}

fn lamp(at: [f64; 3], range: f64) -> Entity {
    entity("point_light", at, [0.0; 3]).with("shadows", false).with("range", range)
}

fn point_in_maze(random: &mut fastrand::Rng) -> Vec3 {
    Vec3::new(random.f32() * 32.0, random.f32() * 3.0, random.f32() * 24.0)
}

/// A slab at any angle.
fn rubble(random: &mut fastrand::Rng) -> Kind {
    let (at, half) = (point_in_maze(random).as_dvec3(), DVec3::new(random.f64() * 2.0, 1.5, random.f64()) + 0.1);
    let axis = if random.bool() { DVec3::Y } else { DVec3::new(random.f64(), 1.0, random.f64()).normalize() };
    let upright = Object::new("", block((at - half).into(), (at + half).into(), WALL));
    Motion::Turn { pivot: at, axis, degrees: random.f64() * 180.0 }.applied_to(&upright, true).kind
}

/// Twelve rooms with rubble, barrels and lamps, two linked portals and a mirror.
fn maze(random: &mut fastrand::Rng) -> Level {
    let boxes = rooms([4, 3], |_, _| (random.f32() < 0.75).then(|| 0.5 + random.f64() * 5.5));
    let mut more = vec![
        Kind::Entity(entity("portal", [4.0, 1.125, 0.25], [0.0; 3]).with("linked", transom_core::Id(3).to_value())),
        Kind::Entity(entity("portal", [31.75, 1.125, 20.0], [0.0, -90.0, 0.0])),
        Kind::Entity(crate::support::yard::boxed("mirror", [10.0, 0.5, 0.25], [14.0, 2.5, 0.28])),
    ];
    for room in 0..12 {
        let [x, z] = [room % 4, room / 4].map(|index| f64::from(index) * PITCH + 1.0 + random.f64() * 6.0);
        more.extend([
            Kind::Model(model("starter/models/barrel.dse", [x, 0.0, z])),
            Kind::Entity(lamp([x, 2.5, z], 9.0)),
            rubble(random),
        ]);
    }
    built(boxes, more)
}

fn world(level: &Level) -> World {
    let assets = assets_with([]);
    World::new(&transom_bake::bake(level, &SETUP.environment.schemas, &assets).shipped(), &assets, &SETUP.registry)
}
