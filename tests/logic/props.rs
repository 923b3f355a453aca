//! Props, storage, spawners and fizzlers.

use transom_level::replay::Input;

use super::*;
use crate::support::pilot::{FORWARD, Pilot};

#[test]
fn a_prop_at_fifty_metres_a_second_does_not_skip_a_thin_trigger() {
    for step in 0..8 {
        let (mut yard, z) = (Yard::new(), -3.0 - 0.1 * f64::from(step));
        let mut small = at("prop", [0.0, 3.0, 0.0]);
        small.transform.scale = DVec3::splat(0.1);
        let prop = yard.add("Prop", small);
        let trigger = yard.add("Thin", boxed("trigger", [-2.0, 0.0, z - 0.01], [2.0, 5.0, z]).with("senses", "props"));
        let log = yard.add("Log", at("relay", [0.0; 3]));
        ["enter", "leave"].into_iter().for_each(|output| _ = yard.wire(trigger, output, log, "trigger"));
        let mut world = yard.play();
        world.send(prop, "launch", "50");
        world.run_for(0.2);
        assert!(now(&world, prop).velocity.z < -49.0);
        assert_eq!(events(&world), ["Thin.enter Log.trigger", "Thin.leave Log.trigger"]);
    }
}

#[test]
fn a_fizzler_under_a_dropper_never_leaves_two_cubes_in_a_hundred_cycles() {
    let mut yard = Yard::new();
    let cube = yard.store("Cube", "prop");
    let dropper = yard.add("", at("dropper", [0.0, 4.0, 0.0]).with("template", cube.to_value()).with("pause", 0.0));
    let fizzler = yard.add("", boxed("fizzler", [-1.0, 2.0, -1.0], [1.0, 2.1, 1.0]));
    let count = yard.add("", at("counter", [0.0; 3]));
    yard.wire(fizzler, "fizzled", count, "add");
    yard.wire(fizzler, "fizzled", dropper, "spawn");
    let mut world = yard.play();
    while now(&world, count).state != "count 100" {
        world.step(&Input::default());
        assert!(copies(&world, cube).len() <= 1 && world.time() < 200.0);
    }
}

#[test]
fn a_button_weighs_what_is_on_it_and_a_cube_that_is_fizzled_there_releases_it() {
    let mut yard = Yard::new();
    let [button, heavy] = [(0.0, 5.0), (5.0, 21.0)]
        .map(|(x, needs)| yard.add("", at("floor_button", [x, 0.0, 0.0]).with("threshold", needs)));
    [0.0, 5.0].into_iter().for_each(|x| _ = yard.add("", at("prop", [x, 0.5, 0.0])));
    let fizzler = yard.add("", boxed("fizzler", [-1.0, 0.0, -0.1], [1.0, 2.0, 0.1]).with("enabled", false));
    let mut world = yard.play();
    world.run_for(3.0);
    assert_eq!([button, heavy].map(|id| now(&world, id).state), ["pressed", "released"]);
    world.send(fizzler, "enable", "");
    world.run_for(0.1);
    assert_eq!(now(&world, button).state, "released");
    world.walk_to(0.0, 0.0);
    assert_eq!(now(&world, button).state, "pressed");
}

#[test]
fn what_is_stored_is_not_drawn_felt_or_heard_and_its_copies_keep_followers_and_wires() {
    let mut yard = Yard::new();
    let cube = yard.store("Cube", "prop");
    let follows = |class| at(class, [30.0, 1.5, 0.0]).with("follows", cube.to_value());
    let (lamp, _) = (yard.add("Lamp", follows("point_light")), yard.add("Hum", follows("sound").with("range", 0.0)));
    yard.push("", Kind::Model(model(CRATE, [29.0, 0.0, 0.0])));
    yard.wire(cube, "dissolved", lamp, "disable");
    let trigger = yard.add("", boxed("trigger", [20.0, -9.0, -9.0], [50.0, 9.0, 9.0]).with("senses", "props"));
    let spawner = yard.add("", at("spawner", [0.0, 2.0, 0.0]).with("template", cube.to_value()).with("cap", 2.0));
    let mut world = yard.play();
    world.run_for(1.0);
    let (view, ears) = (frame(&world, [30.0, 1.5, 9.0], [30.0, 1.5, 0.0]).main, world.player_camera().unwrap());
    assert!(
        view.copies.iter().all(|copies| copies.places().all(|place| place.bounds.max.x < 25.0))
            && view.lights.is_empty()
    );
    assert!(
        world.heard(&ears).is_empty() && world.loose_masses().count() == 0 && now(&world, trigger).state == "0 inside"
    );

    for _ in 0..3 {
        world.send(spawner, "spawn", "");
        world.run_for(1.0);
    }
    assert!(
        copies(&world, cube).len() == 2
            && world.heard(&ears).len() == 2
            && world.faults()[0].kind.name() == "spawner-cap"
    );
    let first = copies(&world, cube)[0].clone();
    world.send(first.id, "dissolve", "");
    let off: Vec<_> = world.inspect(lamp).into_iter().filter(|lamp| !lamp.enabled).collect();
    assert!(matches!(&off[..], [lamp] if (lamp.position.distance(first.position) - 1.0).abs() < 0.05), "{off:?}");
    world.run_for(1.0);
    assert!(copies(&world, lamp).len() == 1 && world.heard(&ears).len() == 1 && now(&world, cube).stored);
}

#[test]
fn a_destination_brings_the_stored_thing_itself() {
    let mut yard = Yard::new();
    let cube = yard.store("Cube", "prop");
    let there = yard.add("", at("destination", [3.0, 2.0, 0.0]).with("object", cube.to_value()));
    let mut world = yard.play();
    world.send(there, "bring", "");
    world.run_for(2.0);
    assert!(now(&world, cube).position.distance([3.0, 0.0, 0.0].into()) < 0.05 && copies(&world, cube).is_empty());
}

#[test]
fn a_cube_carried_past_a_disabled_fizzler_reaches_the_next_level_also_in_a_pack() {
    for enabled in [false, true] {
        let (folder, mut yard) = (tempfile::tempdir().unwrap(), Yard::new());
        write(&folder.path().join("second.level.json"), transom_level::write(&yard.level()));
        yard.add("", at("prop", [0.0, 0.0, 8.0]).with("mass", 7.0));
        yard.add("", boxed("fizzler", [-2.0, 0.0, 4.0], [2.0, 3.0, 4.2]).with("enabled", enabled));
        yard.add("", boxed("change_level", [-2.0, 0.0, 0.0], [2.0, 3.0, 1.0]).with("level", "second"));
        write(&folder.path().join("first.level.json"), transom_level::write(&yard.level()));

        let mut session = session_in(yard.level(), folder.path());
        session.play(None);
        session.world_mut().use_at([0.0, 0.4, 8.0]);
        session.world_mut().face([0.0, 1.6, 0.0]);
        (0..10).for_each(|_| session.advance(0.25, &FORWARD));
        assert!(session.world().sim.level == "second" && session.world().held().is_some() != enabled);

        write(&folder.path().join("run.replay.json"), session.world().recording().unwrap().write());
        assert!(transom(folder.path(), "export first.level.json -o both.tpack").status.success());
        let output = transom(folder.path(), "simulate both.tpack --replay run.replay.json --json");
        let report: serde_json::Value = serde_json::from_slice(&output.stdout).unwrap();
        assert_eq!(report["mass"], if enabled { 0.0 } else { 7.0 });
        assert_eq!(report["state_hash"], format!("{:016x}", session.world().state_hash()));
    }
}

#[test]
fn materials_give_friction_and_bounce() {
    let assets =
        assets_with([("ice.material", material(r#""friction": 0"#)), ("gel.material", material(r#""bounce": 1"#))]);
    let mut yard = Yard::new();
    // In two brushes, whose seam must not trip the prop.
    yard.brush([4.0, 0.0, -20.0], [6.0, 0.5, -1.0], "ice.material");
    yard.brush([4.0, 0.0, -1.0], [6.0, 0.5, 20.0], "ice.material");
    yard.brush([-6.0, 0.0, -2.0], [-4.0, 0.5, 2.0], "gel.material");
    let [plain, sliding, bouncing] =
        [[2.0, 0.0, 0.0], [5.0, 0.5, 0.0], [-5.0, 3.0, 0.0]].map(|place| yard.add("", at("prop", place)));
    let mut world = play(&yard.level(), &assets);
    [plain, sliding].into_iter().for_each(|id| world.send(id, "launch", "3"));
    world.run_for(0.9);
    let speeds = [plain, sliding, bouncing].map(|id| now(&world, id));
    assert!(
        speeds[0].velocity.length() < 0.1 && speeds[1].velocity.z < -2.95 && speeds[2].position.y > 1.5,
        "{speeds:?}"
    );
}

#[test]
fn a_prop_comes_to_rest_anywhere_on_a_face_of_many_corners() {
    let mut yard = Yard::new();
    let mut pillar = model("starter/kit/floor_button.dse", [0.0; 3]);
    pillar.transform.scale = DVec3::splat(5.0);
    yard.push("", Kind::Model(pillar));
    let cubes = [[2.0, 0.0], [0.0, 2.0], [-2.0, 0.0], [0.0, -2.0], [0.0, 0.0]]
        .map(|[x, z]| yard.add("", at("prop", [x, 1.2, z])));
    let mut world = yard.play();
    world.run_for(4.0);
    for cube in cubes.map(|id| now(&world, id)) {
        assert!((cube.position.y - 1.0).abs() < 0.01 && cube.velocity.length() < 0.01, "{cube:?}");
    }
}

#[test]
fn a_player_who_dies_as_the_level_changes_arrives_alive() {
    let (folder, mut yard) = (tempfile::tempdir().unwrap(), Yard::new());
    write(&folder.path().join("second.level.json"), transom_level::write(&yard.level()));
    yard.add("", boxed("change_level", [-2.0, 0.0, 8.0], [2.0, 3.0, 12.0]).with("level", "second"));
    yard.add("", boxed("hurt", [-2.0, 0.0, 8.0], [2.0, 3.0, 12.0]).with("damage", 10_000.0));
    let mut session = session_in(yard.level(), folder.path());
    session.play(None);
    session.advance(0.25, &Default::default());
    assert!(session.world().sim.level == "second" && session.world().me().health == 100.0);
}

#[test]
fn gravity_that_is_edited_during_play_pulls_props_too() {
    let mut yard = Yard::new();
    let cube = yard.add("", at("prop", [0.0, 5.0, 0.0]));
    let (mut world, weightless) = (yard.play(), level_with(&yard, &[("gravity", 0.0.into())]));
    let settings = Some(weightless.settings.properties.clone().into());
    world.apply(&transom_scene::Patch { settings, ..Default::default() });
    world.run_for(1.0);
    assert!(now(&world, cube).position.y > 4.9);
}
