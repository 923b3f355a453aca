//! Bodies, rays and particles in portals.

use glam::{DQuat, DVec3};
use transom_core::Transform;
use transom_geometry::{Camera, Ray};

use super::*;

const NORTH: [f64; 3] = [0.0, 1.125, -5.0];
const EAST: [f64; 3] = [5.0, 1.125, 0.0];

fn cube_center(world: &World, cube: Id) -> Vec3 {
    now(world, cube).center
}

#[test]
fn a_thousand_entries_keep_their_speed_and_nothing_leaves_the_room() {
    let mut shell = room([0.0, 0.0, 0.0]);
    shell.brush([-2.0, 2.95, 1.0], [2.0, 3.0, 4.0], PANEL);
    let (assets, mut random) = (assets_with([]), fastrand::Rng::with_seed(7));
    let (empty, mut crossings, mut entries) = (play(&shell.level(), &assets), 0, 0);
    while entries < 1000 {
        let mut signed = || random.f32() * 2.0 - 1.0;
        let mut shot = || {
            // Half are aimed at corners, and so come to lie flush in them.
            let (aim, is_cornered) = (Vec3::new(signed(), signed(), signed()), signed() > 0.0);
            let (origin, aim) =
                (Vec3::new(0.0, 3.0 + 2.0 * signed(), 0.0), if is_cornered { aim.signum() + aim * 0.2 } else { aim });
            let direction = (aim * Vec3::new(5.0, 3.0, 5.0) + Vec3::Y * 3.0 - origin).normalize();
            empty.fit_portal(&Ray { origin, direction }, None, false).filter(|fit| fit.error.is_none())
        };
        let Some(ends) = shot().zip(shot()).map(<[_; 2]>::from).filter(|[a, b]| a.position.distance(b.position) > 3.0)
        else {
            continue;
        };
        let (is_player, is_clean, normal) = (entries % 2 == 0, entries % 4 < 2, ends[0].orientation * Vec3::Z);
        let offset = ends[0].orientation * Vec3::new(signed(), signed(), 0.0) * if is_clean { 0.1 } else { 0.7 };
        let (start, speed) = (ends[0].position + normal * 1.3 + offset * 0.5, 6.0 + signed().abs() * 50.0);
        let is_on_platform = (start - Vec3::new(0.0, 3.0, 2.5)).abs().cmplt(Vec3::new(2.45, 0.95, 1.95)).all();
        if is_on_platform || !is_in_room(start, 0.4) || !(0.95..5.05).contains(&start.y) {
            continue;
        }
        let placed = |position: Vec3, turn: DQuat| {
            let mut transform = Transform::at(position.as_dvec3());
            transform.set_orientation(turn);
            transform
        };
        let mut yard = Yard(shell.0.clone());
        let [a, b] = ends.map(|end| Entity::new("portal", placed(end.position, end.orientation.as_dquat())));
        pair(&mut yard, a, b);
        let heading = DQuat::from_rotation_arc(DVec3::Y, (ends[0].position + offset - start).normalize().as_dvec3());
        let push = Entity::new("push", Transform { scale: DVec3::splat(0.1), ..placed(start, heading) });
        yard.add("", push.with("speed", speed).with("once", true));
        let cube = yard.add(
            "",
            at("prop", if is_player { [50.0, 0.0, 0.0] } else { (start - Vec3::Y * 0.3125).as_dvec3().into() }),
        );
        let level =
            level_with(&yard, &[("gravity", if is_clean { 0.1 } else { 18.0 }.into()), ("walk_speed", 0.1.into())]);
        let scene = transom_bake::bake(&level, &SETUP.environment.schemas, &assets);
        let eye = Camera::new(if is_player { start + Vec3::Y * 0.756 } else { Vec3::splat(40.0) }, signed() * 3.0, 0.0);
        let mut world = World::new(&scene, &assets, &SETUP.registry).into_play(Some(&eye));
        let state = |world: &World| match is_player {
            true => (world.me().feet + Vec3::Y * 0.9, world.me().velocity.length()),
            false => (cube_center(world, cube), now(world, cube).velocity.length()),
        };
        for _ in 0..64 {
            let (before, count) = (state(&world).1, world.events().len());
            world.step(&Input::default());
            let (center, after) = state(&world);
            assert!(
                is_in_room(center, -0.01),
                "entry {entries} left the room at {center}, through {ends:?} at {speed} m/s"
            );
            if count == 0 && world.events().len() == 1 {
                crossings += 1;
                assert!(
                    !is_clean || (after / before - 1.0).abs() < 0.001,
                    "entry {entries}: {before} became {after} through {ends:?}"
                );
            }
        }
        assert!(
            !is_clean || !world.events().is_empty(),
            "entry {entries} did not cross {ends:?} from {start} at {speed} m/s"
        );
        entries += 1;
    }
    assert!(crossings > 700, "{crossings}");
}

#[test]
fn a_fall_of_five_minutes_levels_off_misses_no_crossing_and_can_be_steered_out_of() {
    let mut yard = room([0.0, 1.0, 0.0]);
    pair(&mut yard, portal([0.0; 3], -90.0, 0.0), portal([0.0, 6.0, 0.0], 90.0, 0.0));
    pair(&mut yard, portal([3.0, 0.0, 0.0], -90.0, 0.0), portal([3.0, 6.0, 0.0], 90.0, 0.0));
    let cube = yard.add("", at("prop", [3.0, 1.0, 0.0]));
    let mut world = yard.play();
    world.run_for(5.0);
    world.take_events();
    for frame in 0..300 * 60 {
        world.advance(if frame % 600 == 0 { 0.25 } else { 1.0 / 60.0 }, &Input::default());
        assert!(is_in_room(world.me().feet + Vec3::Y * 0.9, -0.01) && is_in_room(cube_center(&world, cube), -0.01));
        assert!(world.me().velocity.y == -60.0 && (now(&world, cube).velocity.y + 60.0).abs() < 0.5);
    }
    let expected = 2.0 * (world.time() - 5.0) * 60.0 / 6.0;
    assert!((world.events().len() as f64 / expected - 1.0).abs() < 0.003, "{} of {expected}", world.events().len());
    world.hold(Input { walk: Vec2::NEG_X, ..Input::default() }, 1.0);
    assert!(world.me().grounded && world.me().feet.x < -1.0, "{:?}", world.me());
}

#[test]
fn refiring_or_closing_either_end_around_a_player_with_a_cube_leaves_both_free() {
    for (shot, depth) in (0..3).flat_map(|shot| [-3.7, -4.3, -4.9, -5.1].map(|depth| (shot, depth))) {
        let mut yard = room([0.0, 0.0, 0.0]);
        let cube = yard.add("", at("prop", [0.0, 0.0, -1.5]));
        let mut world = armed(&yard);
        [(1, NORTH), (2, EAST)]
            .into_iter()
            .for_each(|(portal, at)| world.shoot_at(portal, DVec3::from(at).as_vec3() - Vec3::Y));
        world.use_at([0.0, 0.3, -1.5]);
        world.face([0.0, 1.65, -9.0]);
        let walked = |world: &World| if world.me().feet.x > 2.0 { world.me().feet.x - 10.0 } else { world.me().feet.z };
        while walked(&world) > depth {
            world.step(&Input { walk: Vec2::Y * 0.3, ..FORWARD });
            assert!(world.time() < 20.0 && world.held().is_some(), "{:?}", world.me());
        }
        if shot == 0 {
            world.send(transom_world::PLAYER, "close_portals", "");
            world.step(&Input::default());
        } else {
            world.step(&Input { turn: Vec2::new(0.0, 89.0), shoot: shot, ..Input::default() });
            assert!(world.messages().is_empty(), "{:?}", world.messages());
        }
        for _ in 0..64 {
            let (feet, center) = (world.me().feet, cube_center(&world, cube));
            assert!(
                is_in_room(feet + Vec3::Y * 0.9, 0.29) && is_in_room(center, 0.25),
                "{shot} at {depth}: {feet} {center}"
            );
            world.step(&Input::default());
        }
        assert!(world.inspect(cube).len() == 1 && world.me().grounded);
    }
}

#[test]
fn the_wall_is_gone_only_for_what_is_in_the_portal() {
    let mut yard = room([0.0, 3.0, 0.0]);
    yard.brush([-3.0, 2.95, -3.0], [3.0, 3.0, 3.0], PANEL);
    pair(&mut yard, portal([0.0, 2.95, 0.0], 90.0, 0.0), portal(NORTH, 0.0, 0.0));
    let [above, beside] = [[0.0, 3.2, 0.7], [1.0, 0.0, -4.0]].map(|place| yard.add("", at("prop", place)));
    let mut world = yard.play();
    world.send(beside, "launch", "9");
    world.run_for(2.0);
    assert!(world.me().feet.y > 2.99 && cube_center(&world, above).y > 3.3 && cube_center(&world, beside).z > -4.7);
    assert!(world.events().iter().all(|event| event.output.is_empty()));
}

#[test]
fn one_can_stand_in_a_portal_whose_rim_is_solid_and_what_is_at_the_exit_blocks_the_way() {
    let mut yard = room([0.0, 0.0, -4.0]);
    pair(&mut yard, portal(NORTH, 0.0, 0.0), portal(EAST, 0.0, -90.0));
    yard.brush([4.0, 0.0, -1.0], [4.8, 3.0, 1.0], GREY);
    let mut world = yard.play();
    world.hold(FORWARD, 1.0);
    assert!((world.me().feet.z + 4.9).abs() < 0.02 && world.me().grounded, "{:?}", world.me());
    world.hold(Input { walk: Vec2::X, ..FORWARD }, 1.0);
    assert!((world.me().feet.x - 0.325).abs() < 0.02 && world.me().grounded, "{:?}", world.me());
}

#[test]
fn a_cube_feels_gravity_on_each_side_and_pushes_what_is_at_the_exit() {
    // Its middle is still above the floor, but the part that is out of the wall tips it out.
    let mut yard = room([3.0, 0.0, 3.0]);
    pair(&mut yard, portal([0.0; 3], -90.0, 0.0), portal([0.0, 3.0, -5.0], 0.0, 0.0));
    let cube = yard.add("", at("prop", [0.0, -0.25, 0.0]));
    let mut world = yard.play();
    world.run_for(4.0);
    assert!(
        events(&world) == ["A.entered Log.trigger"] && (cube_center(&world, cube).y - 0.31).abs() < 0.02,
        "{:?}",
        now(&world, cube)
    );

    let mut yard = room([3.0, 0.0, 3.0]);
    pair(&mut yard, portal(NORTH, 0.0, 0.0), portal(EAST, 0.0, -90.0));
    let thrown = yard.add("", at("prop", [0.0, 0.0, -4.0]).with("friction", 0.0).with("bounce", 0.0));
    let struck = yard.add("", at("prop", [4.6, 0.0, 0.0]).with("friction", 0.0).with("bounce", 0.0));
    let mut world = yard.play();
    world.send(thrown, "launch", "2");
    while world.events().len() < 2 && world.time() < 2.0 {
        world.step(&Input::default());
    }
    let speeds = [thrown, struck].map(|id| now(&world, id).velocity.x);
    assert!(speeds.iter().all(|speed| (speed + 1.0).abs() < 0.25), "{speeds:?}");
}

#[test]
fn the_view_goes_on_as_it_was_and_then_rolls_upright() {
    let mut yard = room([0.0, 2.0, 0.0]);
    pair(&mut yard, portal([0.0; 3], -90.0, 70.0), portal([0.0, 3.0, -5.0], 0.0, 0.0));
    let mut world = yard.play();
    while world.events().is_empty() {
        world.step(&Input::default());
    }
    let roll = |world: &World| world.player_camera().unwrap().right().y.abs();
    world.run_for(4.0 * TICK);
    assert!(roll(&world) > 0.3, "{}", roll(&world));
    world.run_for(1.5);
    assert!(roll(&world) < 0.01 && world.me().feet.z > -3.0);
}

#[test]
fn a_moving_portal_gives_its_own_velocity() {
    let mut yard = room([3.0, 0.0, 3.0]);
    let piston = yard.add(
        "",
        at("sliding_door", [0.0; 3])
            .with("model", "")
            .with("frame", "")
            .with("direction", "back")
            .with("distance", 6.0)
            .with("speed", 3.0),
    );
    let brush = yard.brush([-1.5, 1.0, -4.0], [1.5, 5.0, -3.0], PANEL);
    yard.object(brush).parent = Some(piston);
    pair(
        &mut yard,
        portal([0.0, 3.0, -3.0], 0.0, 0.0).with("follows", piston.to_value()),
        portal([5.0, 3.0, 0.0], 0.0, -90.0),
    );
    let cube = yard.add("", at("prop", [0.0, 2.7, -1.0]));
    let mut world = play(&level_with(&yard, &[("gravity", 0.1.into())]), &assets_with([]));
    world.send(piston, "open", "");
    world.run_for(0.9);
    assert!(
        now(&world, cube).velocity.distance(Vec3::NEG_X * 3.0) < 0.15 && cube_center(&world, cube).x > 4.0,
        "{:?}",
        now(&world, cube)
    );
}

#[test]
fn the_use_key_a_carried_cube_an_energy_ball_and_particles_go_through() {
    let mut yard = room([0.0, 0.0, -4.0]);
    pair(&mut yard, portal(NORTH, 0.0, 0.0), portal(EAST, 0.0, -90.0));
    let cube = yard.add("", at("prop", [4.3, 0.0, 0.0]));
    let mut world = yard.play();
    world.use_at([0.0, 0.4, -5.7]);
    assert_eq!(world.held(), Some(cube));
    world.hold(Input { walk: Vec2::NEG_Y * 0.5, ..FORWARD }, 1.0);
    assert!(world.held().is_some() && cube_center(&world, cube).x.abs() < 0.1);
    world.hold(FORWARD, 1.2);
    assert!(
        world.held().is_some()
            && cube_center(&world, cube).x < world.me().feet.x - 0.5
            && world.me().feet.z.abs() < 0.1
    );

    let mut yard = room([-3.0, 0.0, 3.0]);
    pair(&mut yard, portal(NORTH, 0.0, 0.0), portal(EAST, 0.0, -90.0));
    let ball = yard.store("", "energy_ball");
    yard.add("", entity("launcher", [0.0, 1.5, -2.0], [0.0, 180.0, 0.0]).with("template", ball.to_value()));
    let catcher = yard.add("", entity("catcher", [-5.0, 1.5, 0.0], [0.0, 90.0, 0.0]));
    yard.add("", entity("emitter", [0.3, 0.5, -4.0], [0.0, 90.0, 0.0]).with("script", "jet.aur"));
    let script = "particles 99 maintype a { name a spraytype b sprayrate 20 sprayforce 64 } { name b sprite \
                  starter/sprites/glow.png lifetime 1 startsize 4 }";
    let mut world = play(&yard.level(), &assets_with([("jet.aur", script.into())]));
    world.run_for(4.0);
    assert_eq!(now(&world, catcher).state, "holds a ball");
    let view = world.frame(&transom_world::ViewSettings { culling: false, ..viewing([0.0, 3.0, 0.0], [0.0; 3]) }).main;
    let places: Vec<_> = view.particles[0].quads.iter().map(|(_, quad)| quad.position).collect();
    assert!(
        places.iter().all(|place| is_in_room(*place, -0.04)) && places.iter().any(|place| place.x > 4.0),
        "{places:?}"
    );
}

#[test]
fn a_carried_cube_comes_along_through_a_portal_in_the_floor_wherever_the_player_looks() {
    for (height, yaw) in [2.5, 1.5, 0.0, -3.0].into_iter().flat_map(|height| [(height, 0.0), (height, 90.0)]) {
        let mut yard = room([0.0, 0.0, 3.0]);
        pair(&mut yard, portal([0.0, 0.0, -1.0], -90.0, yaw), portal(EAST, 0.0, -90.0));
        let cube = yard.add("", at("prop", [0.0, 0.0, 1.5]));
        let mut world = yard.play();
        world.use_at([0.0, 0.3, 1.5]);
        world.face([0.0, height, -1.0]);
        while world.me().feet.x < 2.0 {
            let walk = if world.me().feet.z > -0.9 { Vec2::Y * 0.5 } else { Vec2::ZERO };
            world.step(&Input { walk, ..FORWARD });
            assert!(world.time() < 20.0, "{:?}", world.me());
        }
        world.run_for(1.5);
        let gap = cube_center(&world, cube).distance(world.me().feet);
        assert!(world.held() == Some(cube) && gap < 3.0, "{height} {yaw}: {gap}");
    }
}

#[test]
fn a_pair_opens_as_far_as_the_smaller_of_its_own_sizes() {
    for (exit_width, passes) in [(6.0, true), (0.0, false)] {
        let mut yard = room([2.0, 0.0, -4.0]);
        let large = |yaw, position| portal(position, 0.0, yaw).with("width", 6.0).with("height", 4.0);
        pair(&mut yard, large(0.0, [0.0, 2.0, -5.0]), large(-90.0, [5.0, 2.0, 0.0]).with("width", exit_width));
        let mut world = play(&yard.level(), &assets_with([]));
        let frame = world.frame(&transom_world::ViewSettings::new(world.player_camera().unwrap(), 1.0));
        let half = Vec2::new(if passes { 3.0 } else { 0.625 }, 2.0);
        assert!(frame.main.windows.iter().all(|window| window.half == half) && frame.through.is_empty() != passes);
        (0..48).for_each(|_| world.step(&Input { walk: Vec2::Y, ..Input::default() }));
        let feet = world.player().unwrap().feet;
        assert_eq!((feet.z + 2.0).abs() < 0.01, passes, "{feet}");
    }
}

#[test]
fn a_portal_is_walked_into_at_any_height_that_is_a_step() {
    for centimetres in [1, 2, 3, 4, 6, 10, 25, 40] {
        let mut yard = room([0.0, 0.0, -4.0]);
        let raised = [0.0, 1.125 + f64::from(centimetres) / 100.0, -5.0];
        pair(&mut yard, portal(raised, 0.0, 0.0), portal(EAST, 0.0, -90.0));
        let mut world = play(&yard.level(), &assets_with([]));
        world.hold(FORWARD, 1.0);
        assert!(world.player().unwrap().feet.z > -0.1, "{centimetres} cm: {:?}", world.player());
    }
}
