//! Collision, the player and movers, where they need a level. The rest is in the world's own tests.

use glam::{DVec3, Vec2, Vec3};
use transom_core::Transform;
use transom_document::ops;
use transom_level::foliage::{Footing, Sapling};
use transom_level::{Foliage, Kind, Motion};

use crate::support::scenes::*;
use crate::support::yard::*;
use crate::support::*;

#[test]
fn a_mirror_image_moves_as_the_mirror_image_of_the_original() {
    let mut yard = Yard(Vec::new());
    let end = yard.add("", at("path_point", [9.0, 2.0, -4.0]));
    let movers = [
        at("lift", [1.0, 0.0, 0.0]).with("direction", "right"),
        at("sliding_door", [2.0, 0.0, 6.0]).with("direction", "left"),
        at("sliding_door", [2.0, 0.0, 12.0]).with("direction", "forward"),
        at("turning_door", [3.0, 0.0, 18.0]),
        at("turning_door", [3.0, 0.0, 24.0]).with("hinge", "right"),
        at("rotator", [4.0, 0.0, 30.0]).with("axis", "x"),
        at("rotator", [4.0, 0.0, 36.0]).with("axis", "y"),
        at("rotator", [4.0, 0.0, 42.0]).with("axis", "z"),
        at("train", [5.0, 0.0, -9.0]).with("path", end.to_value()).with("turns", true),
    ];
    let mut pairs = Vec::new();
    for mut mover in movers {
        mover.transform.rotation.y = 20.0;
        let beside = mover.transform.position + DVec3::new(1.0, 2.0, 0.5);
        let mover = yard.add("", mover);
        pairs.push((mover, yard.add("", at("point_light", beside.into()).with("follows", mover.to_value()))));
    }
    let places = |scale: DVec3| {
        let motions = Motion::of(&Transform { scale, ..Transform::default() });
        let moved = yard.0.iter().map(|object| motions[0].applied_to(object, true));
        let mut world = Yard(moved.collect()).play();
        for (mover, input) in pairs.iter().zip(["raise", "open", "open", "open", "open"]) {
            world.send(mover.0, input, "");
        }
        world.run_for(1.0);
        Vec::from_iter(pairs.iter().map(|(_, lamp)| now(&world, *lamp).position * scale.as_vec3()))
    };
    let plain = places(DVec3::ONE);
    assert!(plain[0].distance(Vec3::new(2.0, 2.0, 0.5)) > 1.9);
    for scale in [[-1.0, 1.0, 1.0], [1.0, 1.0, -1.0], [-1.0, 1.0, -1.0]] {
        for (index, (image, plain)) in places(scale.into()).iter().zip(&plain).enumerate() {
            assert!(image.abs_diff_eq(*plain, 0.01), "{scale:?}, mover {index}: {image}, not {plain}");
        }
    }
}

#[test]
fn a_stored_model_is_spawned_and_a_spawner_with_nothing_to_copy_takes_it() {
    let mut yard = Yard::new();
    yard.add("Store", boxed("storage_box", [28.0, 0.0, -2.0], [32.0, 3.0, 2.0]));
    let tank = yard.push("Tank", Kind::Model(model("starter/models/tank.dse", [30.0, 0.0, 0.0])));
    let spawner = yard.add("", at("spawner", [0.0; 3]).with("at_start", true));
    let mut document = session(yard.level()).document;
    let problems = document.problems();
    assert_eq!(Vec::from_iter(problems.iter().map(|problem| problem.kind.name())), ["stored-unused", "no-template"]);
    assert!(ops::plan_connection(&document, spawner, tank).is_ok());
    document.transact(|tx| ops::fix_problem(tx, &problems[1], DVec3::ZERO)).unwrap();
    assert_eq!((document.problems(), document.level().objects.size()), (Vec::new(), yard.0.len()));

    let mut world = play(document.level(), &assets_with([]));
    world.run_for(0.5);
    let [copy] = &copies(&world, tank)[..] else { panic!("{:?}", world.faults()) };
    assert_eq!(copy.position, Vec3::ZERO);
    assert_eq!(world.sim.physics.cast(Vec3::Y * 9.0, Vec3::NEG_Y, 20.0).unwrap().0, copy.id);
}

#[test]
fn a_stack_that_is_dropped_on_a_floor_button_presses_it_once() {
    let mut yard = Yard::new();
    let button = yard.add("Button", at("floor_button", [0.0; 3]).with("threshold", 30.0));
    let lamp = yard.add("Lamp", at("point_light", [0.0, 5.0, 0.0]));
    yard.wire(button, "pressed", lamp, "enable");
    yard.wire(button, "released", lamp, "disable");
    for height in [0.7, 1.4] {
        yard.add("", at("prop", [0.0, height, 0.0]));
    }
    let mut world = yard.play();
    world.run_for(5.0);
    assert_eq!(events(&world), ["Button.pressed Lamp.enable"]);
}

#[test]
fn props_at_one_spot_get_one_warning() {
    let mut yard = Yard::new();
    yard.add("", at("prop", [0.7, 1.0, 0.0]));
    let pile = Vec::from_iter((0..3000).map(|_| yard.add("", at("prop", [0.0, 1.0, 0.0]))));
    let problems = session(yard.level()).document.problems();
    let [problem] = &problems[..] else { panic!("{problems:?}") };
    assert_eq!(
        (problem.object, problem.message.as_str()),
        (Some(pile[0]), "Cube is one of 3000 props at the same spot")
    );
}

#[test]
fn too_many_plants_in_a_chunk_are_refused_by_the_name_of_the_limit() {
    for count in [100_000, 100_001] {
        let mut foliage = Foliage::default();
        let sapling = Sapling { at: Vec2::ONE, footing: Footing::at(0.0), normal: Vec3::Y, scale: 1.0, yaw: 0.0 };
        (0..count).for_each(|_| foliage.add(sapling));
        assert_eq!(foliage.check().is_ok(), count == 100_000);
        let error = serde_json::from_value::<Foliage>(serde_json::to_value(&foliage).unwrap()).err();
        assert_eq!(
            error.map(|error| error.to_string().contains("at most 100,000 in one chunk")),
            (count > 100_000).then_some(true)
        );
    }
}

#[test]
fn a_chunk_full_of_trunks_at_one_spot_stops_the_player_as_one_would() {
    let mut foliage = Foliage::default();
    foliage.properties.insert("trunk".into(), 0.25.into());
    let sapling = Sapling { at: Vec2::Y * 8.0, footing: Footing::at(0.0), normal: Vec3::Y, scale: 1.0, yaw: 0.0 };
    (0..100_000).for_each(|_| foliage.add(sapling));
    let mut yard = Yard::new();
    yard.push("", Kind::Foliage(foliage));
    let mut world = yard.play();
    (0..32).for_each(|_| world.step(&pilot::FORWARD));
    assert!((world.player().unwrap().feet.z - 8.55).abs() < 0.02, "{:?}", world.player());
}

#[test]
fn a_wall_shelters_from_a_blast() {
    for height in [0.0, 0.3, 4.0] {
        let mut yard = Yard::new();
        yard.brush([-9.0, -0.5, 8.0], [9.0, height, 9.0], GREY);
        let explosion = yard.add("", at("explosion", [0.0, 0.0, 6.0]).with("blast", 8.0));
        let [behind, before] = [10.0, 4.0].map(|z| yard.add("", at("prop", [2.0, 0.0, z])));
        let mut world = yard.play();
        world.run_for(1.0);
        world.send(explosion, "explode", "");
        world.run_for(1.0);
        let is_thrown = |id, z: f32| (now(&world, id).position.z - z).abs() > 0.05;
        let player = world.player().unwrap();
        assert!(is_thrown(before, 4.0));
        assert_eq!([player.health < 100.0, player.feet.z > 10.01], [height < 1.0; 2], "{height}");
        assert!(height == 0.3 || is_thrown(behind, 10.0) == (height == 0.0), "{height}");
    }
}
