use glam::{Vec2, Vec3};
use transom_core::{Collider, Id};
use transom_level::Entity;
use transom_level::replay::Input;
use transom_world::World;

use crate::stage::*;

fn door(direction: &str, distance: f64, speed: f64) -> Entity {
    at("sliding_door", [0.0; 3]).with("direction", direction).with("distance", distance).with("speed", speed)
}

/// A platform of 4 by 4 m whose top is at 1 m.
fn platform(stage: &mut Stage, direction: &str, speed: f64) -> Id {
    stage.tie(door(direction, 90.0, speed), [-2.0, 0.75, -2.0], [2.0, 1.0, 2.0])
}

fn opened(stage: Stage, door: Id, seconds: f32) -> World {
    let mut world = stage.play();
    world.run_for(1.0);
    world.send(door, "open", "");
    world.run_for(seconds);
    world
}

#[test]
fn a_jump_keeps_the_speed_of_a_platform() {
    for (direction, speed) in
        [("forward", 2.0), ("forward", 4.0), ("right", 30.0), ("up", 4.0), ("up", 20.0), ("down", 8.0)]
    {
        let mut stage = Stage::default();
        stage.solid(corners([-9.0, -101.0, -9.0], [9.0, -100.0, 9.0]));
        stage.add(at("player_start", [0.0, 1.0, 0.0]));
        let train = platform(&mut stage, direction, speed);
        let mut world = opened(stage, train, 1.0);
        let aboard = |world: &World| feet(world) - now(world, train).position;
        world.step(&Input { jump: true, ..Input::default() });
        let heights = (0..64).map(|_| {
            world.step(&Input::default());
            aboard(&world).y - 1.0
        });
        let highest = heights.fold(0.0, f32::max);
        assert!((highest - 1.1).abs() < 0.02 + speed as f32 / 64.0, "{direction} {speed}: {highest}");
        assert!(aboard(&world).abs_diff_eq(Vec3::Y * 1.005, 0.02), "{direction} {speed}: {}", aboard(&world));
    }
}

#[test]
fn a_rider_on_cubes_on_a_mover_is_carried() {
    for (direction, speed, count) in
        [("forward", 2.0, 1), ("up", 4.0, 1), ("up", 4.0, 2), ("up", 12.0, 1), ("forward", 1.0, 2)]
    {
        let mut stage = Stage::with_start([0.0, 1.05 + CUBE * count as f32, 0.0]);
        let mover = platform(&mut stage, direction, speed);
        let cubes = Vec::from_iter((0..count).map(|level| stage.cube([0.0, 1.0 + CUBE * level as f32, 0.0])));
        let world = opened(stage, mover, 4.0);
        let (top, moved) = (now(&world, cubes[count - 1]).position + Vec3::Y * CUBE, now(&world, mover).position);
        assert!(feet(&world).abs_diff_eq(top, 0.03), "{direction} {speed}: {} {top}", feet(&world));
        assert!((top.y - moved.y - 1.0 - CUBE * count as f32).abs() < 0.03 && moved.length() > speed as f32 * 3.9);
    }
}

#[test]
fn a_lift_stops_when_the_rider_on_its_cube_meets_the_roof() {
    let mut stage = Stage::with_start([0.0, 1.7, 0.0]);
    let lift = platform(&mut stage, "up", 2.0);
    stage.cube([0.0, 1.0, 0.0]);
    stage.solid(corners([-9.0, 6.0, -9.0], [9.0, 6.02, 9.0]));
    let world = opened(stage, lift, 4.0);
    assert!(now(&world, lift).state == "blocked" && (4.1..4.22).contains(&feet(&world).y), "{}", feet(&world));
}

#[test]
fn a_floor_button_weighs_a_whole_stack() {
    for (threshold, has_player, state) in
        [(30.0, false, "pressed"), (50.0, false, "released"), (110.0, true, "pressed")]
    {
        let mut stage = Stage::with_start([if has_player { 0.0 } else { 5.0 }, 2.1, 0.0]);
        let button =
            stage.tie(at("floor_button", [0.0; 3]).with("threshold", threshold), [-1.0, 0.0, -1.0], [1.0, 0.2, 1.0]);
        let [_, upper] = [0.7, 1.4].map(|height| stage.cube([0.0, height, 0.0]));
        let mut world = stage.play();
        world.run_for(5.0);
        assert_eq!(now(&world, button).state, state, "{threshold}");
        world.remove(upper);
        world.run_for(2.0);
        assert_eq!(now(&world, button).state, "released", "{threshold}");
    }
}

#[test]
fn a_stack_stops_a_door() {
    for (count, speed) in [(1, 2.0), (2, 2.0), (3, 2.0), (3, 0.4), (3, 60.0)] {
        let mut stage = Stage::with_start([0.0, 0.0, 6.0]);
        let door = stage.tie(door("down", 3.0, speed), [-2.0, 3.0, -1.0], [2.0, 6.0, 1.0]);
        (0..count).for_each(|level| _ = stage.cube([0.0, 0.64 * level as f32, 0.0]));
        let door = now(&opened(stage, door, 5.0), door);
        let gap = 3.0 + door.position.y - CUBE * count as f32;
        assert!(door.state == "blocked" && (-0.04..0.08).contains(&gap), "{count} at {speed}: {gap} {door:?}");
    }
}

#[test]
fn a_fast_door_pushes_the_player_and_a_cube_ahead_of_it() {
    for speed in [3.0, 20.0, 40.0, 200.0] {
        let mut stage = Stage::with_start([0.0; 3]);
        let door = stage.tie(door("right", 10.0, speed), [-3.0, 0.0, -2.0], [-2.9, 3.0, 2.0]);
        let cube = stage.cube([0.0, 0.0, 1.2]);
        stage.solid(corners([12.0, 0.0, -9.0], [13.0, 50.0, 9.0]));
        let world = opened(stage, door, 10.0 / speed as f32 + 0.03);
        assert!((feet(&world).x - 7.4).abs() < 0.02, "{speed}: {}", feet(&world));
        assert!(now(&world, cube).center.x > 7.3, "{speed}: {:?}", now(&world, cube));
    }
}

#[test]
fn a_fast_door_stops_at_a_player_against_a_wall_or_behind_a_cube() {
    for has_cube in [false, true] {
        let mut stage = Stage::with_start([0.0; 3]);
        let door =
            stage.tie(door("right", 10.0, if has_cube { 2.0 } else { 200.0 }), [-3.0, 0.0, -2.0], [-2.9, 3.0, 2.0]);
        stage.cube([-1.5, 0.0, if has_cube { 0.0 } else { 5.0 }]);
        stage.solid(corners([2.0, 0.0, -9.0], [2.02, 3.0, 9.0]));
        let world = opened(stage, door, 4.0);
        assert!(now(&world, door).state == "blocked" && (1.6..1.72).contains(&feet(&world).x), "{}", feet(&world));
    }
}

#[test]
fn a_thin_trigger_senses_what_it_is_swept_over() {
    for speed in [40.0, 100.0, 200.0, 3600.0] {
        let mut stage = Stage::with_start([0.0; 3]);
        let (carrier, beam) = if speed > 200.0 {
            let rotator = at("rotator", [6.0, 6.0, 0.0]).with("speed", speed).with("enabled", false);
            (rotator, scaled(at("hurt", [6.0, 1.0, -5.0]), [0.05, 2.0, 4.0]))
        } else {
            (door("forward", 30.0, speed), scaled(at("hurt", [0.0, 1.0, 10.3]), [4.0, 2.0, 0.05]))
        };
        let carrier = stage.tie(carrier, [5.0, 6.0, -1.0], [7.0, 7.0, 1.0]);
        stage.add(beam.with("follows", carrier.to_value()));
        let mut world = stage.play();
        world.run_for(0.5);
        assert_eq!(world.player().unwrap().health, 100.0);
        world.send(carrier, if speed > 200.0 { "enable" } else { "open" }, "");
        world.run_for(if speed > 200.0 { 0.05 } else { 1.0 });
        assert!(world.player().unwrap().health < 100.0, "{speed}");
    }
}

#[test]
fn the_player_stands_in_a_steep_ditch_but_not_on_one_steep_face() {
    let bank = |side: f32, depth: f32| {
        let outline = [[0.0, -depth], [side * 0.75, -depth], [side * 0.75, 0.0]];
        Collider::hull(outline.into_iter().flat_map(|[x, y]| [-9.0, 9.0].map(|z| Vec3::new(x, y, z))).collect())
    };
    let ditch = |depth: f32, other: Collider| {
        let mut stage = Stage::default();
        for solid in [bank(1.0, depth), other, corners([0.75, -2.0, -9.0], [9.0, 0.0, 9.0])] {
            stage.solid(solid);
        }
        stage.add(at("player_start", [0.1, 0.5, 0.0]));
        let mut world = stage.play();
        world.run_for(2.0);
        world
    };
    for (depth, other) in
        [(1.0, bank(-1.0, 1.0)), (1.6, bank(-1.0, 1.6)), (1.6, corners([-2.0, -2.0, -9.0], [-0.25, 2.0, 9.0]))]
    {
        let mut world = ditch(depth, other);
        assert!(world.player().unwrap().grounded && feet(&world).y < -0.5, "{depth}: {:?}", world.player());
        hold(&mut world, 40, Input { walk: Vec2::Y, ..Input::default() });
        assert!(feet(&world).z < -2.5, "{depth}: {}", feet(&world));
        hold(&mut world, 64, Input { walk: Vec2::X, jump: true, ..Input::default() });
        world.run_for(1.0);
        assert!(feet(&world).x > 1.0 && (feet(&world).y - 0.005).abs() < 1e-3, "{depth}: {}", feet(&world));
    }

    let mut stage = Stage::with_start([0.0; 3]);
    let outline = [[1.0, 0.0], [21.0, 0.0], [21.0, 22.0]];
    stage.solid(Collider::hull(
        outline.into_iter().flat_map(|[x, y]| [-9.0, 9.0].map(|z| Vec3::new(x, y, z))).collect(),
    ));
    let mut world = stage.play();
    for _ in 0..400 {
        world.step(&Input { walk: Vec2::X, jump: true, ..Input::default() });
        assert!(feet(&world).y < if world.player().unwrap().grounded { 0.1 } else { 3.0 }, "{}", feet(&world));
    }
}

#[test]
fn a_teleport_never_lifts_the_player_through_a_roof() {
    for (headroom, edge, wanted) in [(1.25, 8.0, 10.0), (0.5, 9.5, 9.15), (0.5, 5.0, 0.0)] {
        let mut stage = Stage::with_start([0.0; 3]);
        stage.solid(corners([edge, headroom, -6.0], [15.0, headroom + 0.02, 6.0]));
        let destination = stage.add(at("destination", [10.0, 0.0, 0.0]));
        stage.add(scaled(at("teleport", [0.0; 3]).with("destination", destination.to_value()), [2.0; 3]));
        let mut world = stage.play();
        world.run_for(1.0);
        assert!(feet(&world).abs_diff_eq(Vec3::new(wanted, 0.005, 0.0), 0.06), "{headroom}: {}", feet(&world));
        assert_eq!(
            (world.player().unwrap().crouched, world.faults().len()),
            (headroom > 1.0, usize::from(wanted == 0.0))
        );
    }
}
