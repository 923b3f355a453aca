//! The forest template, and the rock, ruin and campfire that stand in it.

use std::f32::consts::TAU;
use std::sync::Arc;

use glam::{FloatExt, IVec2, Vec2, Vec3, Vec3Swizzles, Vec4};
use transom_codecs::dse::Dse;
use transom_core::model::{Mesh, Part, Vertex};
use transom_core::{Bounds, Id, Value};
use transom_level::foliage::{Cover, Footing, chance, span};
use transom_level::{Entity, Foliage, Kind, Level, Object, Settings, Terrain};

use crate::levels::{emitter, placed, prop};
use crate::noise::{clouds, random};
use crate::scenery::ramp;
use crate::shapes::{Builder, Paint};

const HALF: f32 = 192.0;
const RUIN: Vec2 = Vec2::new(-6.0, -34.0);

fn in_stone(mesh: Mesh) -> Dse {
    Dse { skins: vec![vec!["rock".into()]], lods: vec![vec![Part::new(mesh, 0)]], ..Dse::default() }
}

/// Flat faces, with the texture laid along the axis that each most nearly faces.
fn face(mesh: &mut Mesh, corners: [Vec3; 3]) {
    let normal = (corners[1] - corners[0]).cross(corners[2] - corners[0]).normalize_or(Vec3::Y);
    let uv = |at: Vec3| [at.zy(), at.xz(), at.xy()][normal.abs().max_position()] / 2.0;
    mesh.push_polygon(corners.map(|at| Vertex::new(at, normal, uv(at))));
}

fn rock() -> Dse {
    let corner = |row: u32, column: u32| {
        let (down, around) = (row as f32 / 10.0 * TAU, (column as f32 + row as f32 * 0.5) / 8.0 * TAU);
        let bump = if row.is_multiple_of(5) { 0.9 } else { 0.75 + 0.4 * random(row, column % 8, 3) };
        Vec3::new(down.sin() * around.sin(), down.cos() * 0.65, down.sin() * around.cos() * 0.8) * bump + Vec3::Y * 0.25
    };
    let mut mesh = Mesh::default();
    for (row, column) in (0..5).flat_map(|row| (0..8).map(move |column| (row, column))) {
        let [a, b, c, d] = [(0, 0), (1, 0), (1, 1), (0, 1)].map(|(down, across)| corner(row + down, column + across));
        [(row > 0, [a, b, d]), (row < 4, [b, c, d])]
            .into_iter()
            .filter(|triangle| triangle.0)
            .for_each(|triangle| face(&mut mesh, triangle.1));
    }
    in_stone(mesh)
}

/// A round tower with a doorway toward +Z, and a wall that runs down to nothing on either side.
fn ruin() -> Dse {
    let mut mesh = Mesh::default();
    let mut block = |index: u32, course: u32, at: Vec2, yaw: f32| {
        let half = Vec3::new(0.6, 0.33, 0.4 + 0.1 * random(index, course, 5));
        let mut one = Mesh::cuboid(Bounds { min: -half, max: half });
        let turn = glam::Quat::from_rotation_y(yaw + (random(index, course, 6) - 0.5) * 0.1);
        one.transform(&glam::Affine3A::from_rotation_translation(
            turn,
            Vec3::new(at.x, course as f32 * 0.68 - 0.4, at.y),
        ));
        let (first, shift) = (mesh.vertices.len() as u32, random(index, course, 7));
        mesh.indices.extend(one.indices.iter().map(|index| index + first));
        mesh.vertices.extend(one.vertices.into_iter().map(|vertex| Vertex { uv: vertex.uv * 0.4 + shift, ..vertex }));
    };
    for (course, index) in (0..17).flat_map(|course| (0..20).map(move |index| (course, index))) {
        let along = index as f32 + 0.5 * (course % 2) as f32;
        let (sin, cos) = (along / 20.0 * TAU).sin_cos();
        let is_opening = cos > 0.93 && !(5..8).contains(&course) && course < 10;
        if (course as f32) < 12.0 - 4.0 * sin + 2.0 * random(index, 0, 8) && !is_opening {
            block(index, course, Vec2::new(sin, cos) * 4.0, along / 20.0 * TAU);
        }
        if (course as f32) < 7.0 - ((along - 9.75).abs() * 0.6) + 1.5 * random(index, 0, 9) {
            block(index + 20, course, Vec2::new((along - 9.75) * 1.23 + 4.3 * (along - 9.75).signum(), 0.0), 0.0);
        }
    }
    in_stone(mesh)
}

fn campfire() -> Dse {
    let mut builder = Builder::default();
    for stone in 0..9 {
        let (at, side) = (Vec2::from_angle(stone as f32 / 9.0 * TAU) * 0.55, 0.2 + 0.1 * random(stone, 0, 4));
        builder.block([at.x, 0.06, at.y], [side, side * 0.8, side], Paint::Stone);
    }
    builder.lathe(&[(0.42, 0.0), (0.3, 0.06)], Paint::Ember);
    for offset in [-0.13, 0.13] {
        builder.block([offset, 0.1, 0.0], [0.11, 0.11, 0.7], Paint::DarkWood);
        builder.block([0.0, 0.2, offset], [0.7, 0.11, 0.11], Paint::DarkWood);
    }
    builder.finish()
}

pub fn models() -> [(&'static str, Dse); 3] {
    [("rock", rock()), ("ruin", ruin()), ("campfire", campfire())]
}

fn patches(at: Vec2, cells: u32, seed: u32) -> f32 {
    clouds((at + HALF) / (2.0 * HALF + 1.0), cells, seed)
}

/// From the path's middle, or from the trodden ground about the fire.
fn off_path(at: Vec2) -> f32 {
    let middle = 2.5 + (at.y * 0.07).sin() * 9.0 + (at.y * 0.021).sin() * 3.0;
    ((at.x - middle).abs() * 0.9).min(at.length() - 1.6)
}

/// Hills that rise toward the rim, so that the edge of the world is never seen from the valley.
fn height(at: Vec2) -> f32 {
    let hills =
        (patches(at, 5, 80) - 0.42) * 34.0 * ramp(at.length(), 6.0, 90.0) + 42.0 * ramp(at.length(), 50.0, HALF);
    hills.lerp(1.5, ramp(at.distance(RUIN), 30.0, 13.0))
}

/// 0 in the glade and on the path.
fn woodedness(at: Vec2) -> f32 {
    let glade =
        ramp(at.length(), 7.0, 13.0) * ramp(at.distance(RUIN), 12.0, 19.0) * ramp(at.distance(RUIN / 2.0), 8.0, 13.0);
    glade * ramp(off_path(at), 2.0, 4.0) * ramp(patches(at, 8, 81), 0.3, 0.45).max(ramp(at.length(), 70.0, 40.0))
}

fn terrain() -> Terrain {
    let mut terrain = Terrain::flat(6, 1.0);
    terrain.change_all(|_, at, sample| {
        // Coarser steps than it could hold keep the file small.
        sample.set_height((height(at) * 128.0).round() / 128.0);
        let slope = Vec2::new(height(at + Vec2::X) - height(at), height(at + Vec2::Y) - height(at)).length();
        let layers = [
            (3, woodedness(at) * ramp(patches(at, 24, 82), 0.4, 0.65) * 0.8),
            (2, ramp(slope, 0.65, 0.95)),
            (1, ramp(off_path(at), 1.6, 0.5)),
        ];
        let weights =
            layers.into_iter().fold(Vec4::X, |weights, (layer, share)| weights.lerp(Vec4::AXES[layer], share));
        sample.weights[..4].copy_from_slice(&((weights * 15.0).round() * 17.0).to_array().map(|weight| weight as u8));
    });
    terrain
}

fn species(name: &str, seed: u32, properties: &[(&str, Value)], share: impl Fn(Vec2) -> f32) -> Object {
    let model = [("model", format!("starter/plants/{}.dse", name.to_lowercase()).into())];
    let properties = properties.iter().chain(&model).map(|(key, value)| ((*key).to_owned(), value.clone())).collect();
    let mut foliage = Foliage { properties, seed, ..Foliage::default() };
    let species = foliage.species();
    let side = if species.is_grass { 1.0 } else { species.density.sqrt().recip() };
    let last = IVec2::splat((HALF / side) as i32);
    for cell in span([-last, last - 1]) {
        let ([x, z, rank, _], [scale, yaw, ..]) = (chance(seed, cell), chance(!seed, cell));
        let at = (cell.as_vec2() + if species.is_grass { Vec2::splat(0.5) } else { Vec2::new(x, z) }) * side;
        if species.is_grass {
            foliage.set_cover(cell, Cover { footing: Footing::TERRAIN, share: (share(at) * 5.0).round() as u32 * 51 });
        } else if rank < share(at) {
            foliage.add(species.sapling(at, Footing::TERRAIN, Vec3::Y, [scale, yaw]));
        }
    }
    Object::new(name, Kind::Foliage(foliage))
}

pub fn level() -> Level {
    let on_ground = |x: f32, z: f32| [x, (height(Vec2::new(x, z)) * 16.0).round() / 16.0, z].map(f64::from);
    let pines = |at: Vec2| ramp(patches(at, 6, 83) + height(at) * 0.008, 0.42, 0.6);
    let tree = |density: f64, trunk: f64| [("density", density.into()), ("trunk", trunk.into())];
    let grass = [("kind", "grass".into()), ("density", 5.0.into()), ("align", 0.7.into()), ("min_scale", 0.6.into())];
    let mut objects = vec![
        Object::new("", Kind::Terrain(terrain())),
        species("Pine", 1, &tree(0.025, 0.25), |at| woodedness(at) * pines(at).max(0.25)),
        species("Oak", 2, &tree(0.008, 0.35), |at| woodedness(at) * (1.0 - pines(at) * 0.9)),
        species("Birch", 3, &tree(0.012, 0.15), |at| woodedness(at) * (1.0 - pines(at) * 0.8)),
        species("Bush", 4, &tree(0.03, 0.0), |at| {
            (woodedness(at) + 0.25) * ramp(off_path(at), 2.0, 5.0) * ramp(at.length(), 130.0, 60.0)
        }),
        species("Grass", 5, &grass, |at| {
            ramp(off_path(at), 0.9, 2.0) * (1.0 - woodedness(at) * ramp(patches(at, 24, 82), 0.35, 0.6) * 0.8)
        }),
        prop("Ruin", on_ground(RUIN.x, RUIN.y), 15.0, ""),
        prop("Campfire", on_ground(0.0, 0.0), 0.0, ""),
        prop("Figure", on_ground(-1.75, -0.75), -130.0, "wave"),
        prop("Crate", on_ground(-3.25, 0.75), 25.0, ""),
        emitter("Fire", [0.0, 0.25, 0.0], 0.0),
        emitter("Smoke", [0.0, 1.25, 0.0], 0.0),
    ];
    let rocks = [
        (5.75, -3.0, 1.3),
        (6.75, -1.5, 0.6),
        (-5.0, -6.0, 1.6),
        (-3.5, 4.0, 0.5),
        (4.0, -15.0, 2.0),
        (-14.0, -24.0, 1.5),
        (12.0, 14.0, 1.8),
    ];
    objects.extend(rocks.map(|(x, z, scale)| {
        let mut rock = prop("Rock", on_ground(x, z), f64::from(x) * 20.0, "");
        if let Some(transform) = rock.transform_mut() {
            transform.scale *= scale;
        }
        rock
    }));
    let entities = [
        Entity::new("sun", placed([4.0, 16.0, 4.0], -42.0, 35.0)).with("color", vec![1.0, 0.94, 0.82]),
        Entity::new("clouds", placed([0.0, 16.0, 4.0], 0.0, 60.0)),
        Entity::new("point_light", placed([0.0, 0.75, 0.0], 0.0, 0.0))
            .with("color", vec![1.0, 0.6, 0.3])
            .with("range", 5.0)
            .with("shadows", false),
        Entity::new("player_start", placed(on_ground(2.5, 6.5), 0.0, 10.0)),
    ];
    objects.extend(entities.map(|entity| Object::new("", Kind::Entity(entity))));
    let first = objects.len() as u64 + 1;
    let round = [(4.0, 2.0), (1.0, -10.0), (RUIN.x + 1.5, RUIN.y + 7.0), (-4.0, -2.5)];
    for (index, (x, z)) in (0..).zip(round) {
        let point = Entity::new("path_point", placed(on_ground(x, z), 0.0, 0.0)).with("wait", 2.0);
        objects.push(Object::new(
            "Patrol point",
            Kind::Entity(point.with("next", Id(first + (index + 1) % 4).to_value())),
        ));
    }
    let ranger = Entity::new("walker", placed(on_ground(2.0, -4.0), 0.0, 180.0)).with("path", Id(first).to_value());
    objects.push(Object::new("Ranger", Kind::Entity(ranger)));
    let settings = Settings { properties: [("fog".to_owned(), 0.04.into())].into(), ..Settings::default() };
    Level { settings: Arc::new(settings), ..Level::from_objects(objects) }
}
