use std::sync::Arc;

use glam::{DVec3, Vec2, Vec3};
use transom_assets::{Assets, Memory};
use transom_core::*;
use transom_level::replay::Input;
use transom_level::{Entity, Placement};
use transom_scene::{Scene, SceneKind, SceneObject};
use transom_world::{Registry, World};

const FORWARD: Input =
    Input { walk: Vec2::Y, turn: Vec2::ZERO, jump: false, crouch: false, interact: false, shoot: 0, swap: false };
const CUBE: &str = "v 0 0 0\nv 1 0 0\nv 1 1 0\nv 0 1 0\nv 0 0 1\nv 1 0 1\nv 1 1 1\nv 0 1 1\nf 4 3 2 1\nf 5 6 7 8\nf 1 \
                    2 6 5\nf 2 3 7 6\nf 3 4 8 7\nf 4 1 5 8\n";

fn hull(points: Vec<Vec3>) -> SceneKind {
    SceneKind::Collider(Collider { points, triangles: Vec::new() })
}

fn block(min: [f32; 3], max: [f32; 3]) -> SceneKind {
    hull(Bounds { min: min.into(), max: max.into() }.corners().to_vec())
}

fn model(min: [f32; 3], max: [f32; 3]) -> SceneKind {
    let [min, max] = [min, max].map(|corner| Vec3::from(corner).as_dvec3());
    SceneKind::Model(Placement::new(&"cube.obj".into(), Transform { scale: max - min, ..Transform::at(min) }))
}

fn floor() -> SceneKind {
    block([-200.0, -1.0, -200.0], [200.0, 0.0, 200.0])
}

/// The player has settled at the origin, turned `yaw` degrees from -Z.
fn world(yaw: f64, objects: impl IntoIterator<Item = SceneKind>) -> World {
    let start =
        SceneKind::Entity(Entity::new("player_start", Transform { rotation: DVec3::Y * yaw, ..Transform::default() }));
    let objects = objects.into_iter().chain([start]).map(|kind| Arc::new(SceneObject::new("", kind)));
    let scene = Scene { objects: (1..).map(Id).zip(objects).collect(), ..Scene::default() };
    let assets = Assets::new(vec![Arc::new(Memory::from_iter([("cube.obj".into(), CUBE.as_bytes())]))]);
    let mut world = World::new(&scene, &assets, &Registry::default()).into_play(None);
    world.run_for(0.25);
    world
}

/// The feet after each tick.
fn walk(world: &mut World, ticks: usize, input: Input) -> Vec<Vec3> {
    let mut step = |_| {
        world.step(&input);
        world.player().unwrap().feet
    };
    (0..ticks).map(&mut step).collect()
}

fn highest(path: &[Vec3]) -> f32 {
    path.iter().map(|feet| feet.y).fold(f32::MIN, f32::max)
}

#[test]
fn walking_keeps_its_speed_and_height_across_seams() {
    let tiles = |make: fn([f32; 3], [f32; 3]) -> SceneKind| {
        (0..900)
            .map(move |tile| ((tile % 30 - 15) as f32, (tile / 30 - 25) as f32))
            .map(move |(x, z)| make([x, -1.0, z], [x + 1.0, 0.0, z + 1.0]))
    };
    for yaw in [0.0, 17.0, 45.0] {
        for mut world in [world(yaw, [floor()]), world(yaw, tiles(block)), world(yaw, tiles(model))] {
            let path = walk(&mut world, 192, FORWARD);
            assert!(path.iter().all(|feet| (0.0..0.03).contains(&feet.y)), "{yaw}: {path:?}");
            assert!(
                path[64..].windows(2).all(|pair| (pair[0].distance(pair[1]) * 64.0 - 5.0).abs() < 0.1),
                "{yaw}: {path:?}"
            );
        }
    }
}

#[test]
fn stairs_are_climbed_and_descended_at_any_angle_on_brushes_and_models() {
    for make in [block, model] {
        for (rise, yaw) in [(0.1, 0.0), (0.25, 0.0), (0.25, 50.0), (0.5, 0.0), (0.5, 30.0)] {
            let steps =
                (1..=6).map(|step| make([-30.0, 0.0, -40.0], [30.0, rise * step as f32, -1.0 - 0.3 * step as f32]));
            let mut world = world(yaw, steps.chain([floor()]));
            let top = *walk(&mut world, 128, FORWARD).last().unwrap();
            assert!((top.y - rise * 6.0).abs() < 0.03 && top.with_y(0.0).length() > 9.0, "{rise} m at {yaw}: {top}");
            let bottom = *walk(&mut world, 160, Input { walk: Vec2::NEG_Y, ..FORWARD }).last().unwrap();
            assert!(bottom.y < 0.03, "{rise} m at {yaw}: {bottom}");
        }
    }
}

#[test]
fn a_wall_stops_the_player_who_slides_along_it_and_can_jump_onto_it() {
    let wall = || [floor(), block([-50.0, 0.0, -9.0], [50.0, 1.0, -1.0])];
    let slid = *walk(&mut world(45.0, wall()), 128, FORWARD).last().unwrap();
    assert!(slid.y < 0.03 && slid.z > -0.72 && slid.x < -5.0, "{slid}");
    let mut world = world(0.0, wall());
    walk(&mut world, 64, FORWARD);
    walk(&mut world, 1, Input { jump: true, ..FORWARD });
    let path = walk(&mut world, 64, FORWARD);
    assert!((highest(&path) - 1.1).abs() < 0.04 && (path[63].y - 1.0).abs() < 0.03, "{path:?}");
}

#[test]
fn gentle_slopes_are_walked_and_steep_ones_are_not() {
    let ramp = |height| {
        hull(
            [-9.0, 9.0]
                .into_iter()
                .flat_map(|x| [[x, 0.0, -1.0], [x, 0.0, -5.0], [x, height, -5.0]])
                .map(Vec3::from)
                .collect(),
        )
    };
    assert!(highest(&walk(&mut world(0.0, [floor(), ramp(3.0)]), 128, FORWARD)) > 2.9);
    assert!(highest(&walk(&mut world(0.0, [floor(), ramp(8.0)]), 128, FORWARD)) < 0.6);
}

#[test]
fn crouching_passes_under_a_beam_and_lasts_until_there_is_room() {
    let mut world = world(0.0, [floor(), block([-9.0, 1.25, -4.0], [9.0, 2.0, -1.0])]);
    assert!(walk(&mut world, 64, FORWARD)[63].z > -0.72);
    assert!(walk(&mut world, 40, Input { crouch: true, ..FORWARD })[39].z < -1.5);
    walk(&mut world, 8, Input::default());
    assert!(world.player().unwrap().crouched);
    walk(&mut world, 128, FORWARD);
    assert!(!world.player().unwrap().crouched);
}

#[test]
fn a_sunken_start_is_lifted_and_a_fall_into_the_void_starts_again() {
    assert!((world(0.0, [block([-4.0, -1.0, -4.0], [4.0, 0.75, 4.0])]).player().unwrap().feet.y - 0.75).abs() < 0.03);
    let path = walk(&mut world(0.0, []), 400, Input::default());
    assert!(path.iter().all(|feet| feet.y > -62.0) && highest(&path[100..]) > -1.0);
}

#[test]
fn turning_and_jumping_between_ticks_are_not_lost() {
    let mut world = world(0.0, [floor()]);
    world.advance(0.001, &Input { turn: Vec2::X * 60.0, jump: true, ..Input::default() });
    world.advance(0.001, &Input { turn: Vec2::new(30.0, 0.0), walk: Vec2::NAN, ..Input::default() });
    assert!(world.player_camera().unwrap().forward().abs_diff_eq(Vec3::X, 1e-4));
    world.advance(0.2, &Input::default());
    assert!(
        world.player_camera().unwrap().forward().abs_diff_eq(Vec3::X, 1e-4) && world.player().unwrap().feet.y > 0.5
    );
}
