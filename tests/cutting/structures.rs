use super::*;

#[test]
fn a_beam_anchored_at_both_ends_stays_up_after_one_cut_and_its_middle_falls_after_two() {
    let mut yard = Yard::new();
    [-4.0, 3.0].into_iter().for_each(|x| _ = yard.brush([x, 0.0, -1.0], [x + 1.0, 4.0, 1.0], GREY));
    let beam = yard.module("Beam", &[[[-3.0, 3.0, -0.25], [3.0, 3.5, 0.25]]], STEEL);
    yard.listen(beam, &["freed"]);
    let mut world = yard.play();
    let mut heights_after = |x: f32| {
        assert!(world.slice(beam, Vec3::X * x, Vec3::X));
        world.run_for(2.0);
        (
            Vec::from_iter(parts_of(&world, beam).iter().map(|part| (part.center.y * 4.0).round() / 4.0)),
            heard(&world).len(),
        )
    };
    assert_eq!(heights_after(-1.0), (vec![3.25, 3.25], 0));
    assert_eq!(heights_after(1.0), (vec![3.25, 0.25, 3.25], 1));
}

#[test]
fn each_overlap_of_faces_is_one_strip_which_a_cut_splits_and_an_edge_is_none() {
    let mut yard = Yard::new();
    let base = yard.module("Base", &[[[0.0, 5.0, 0.0], [4.0, 6.0, 1.0]]], STEEL);
    yard.set(base, "held", "anchored");
    let top = yard.module("Top", &[[[2.0, 6.0, 0.5], [7.0, 7.0, 2.0]]], STEEL);
    let corner = yard.module("Corner", &[[[-1.0, 4.0, 0.0], [0.0, 5.0, 1.0]]], STEEL);
    let sunk = yard.module("Sunk", &[[[0.25, 5.5, 0.25], [0.75, 7.0, 0.75]]], STEEL);
    let mut world = yard.play();
    let areas = |world: &World, id| {
        Vec::from_iter(
            parts_of(world, id).iter().map(|part| part.joints.iter().map(|area| *area as f32).collect::<Vec<_>>()),
        )
    };
    assert_eq!((areas(&world, top), areas(&world, corner)), (vec![vec![1.0]], vec![vec![]]));
    assert_eq!([top, sunk, corner].map(|id| parts_of(&world, id)[0].structure), [base, base, corner]);
    [3.5, 5.0].into_iter().for_each(|x| _ = world.slice(top, Vec3::X * x, Vec3::X));
    assert_eq!(areas(&world, top), [vec![0.75], vec![0.25], vec![]]);
    assert_eq!(Vec::from_iter(parts_of(&world, top).iter().map(|part| part.is_anchored)), [true, true, false]);
    world.send(sunk, "detach", "");
    assert_eq!([sunk, base].map(|id| parts_of(&world, id)[0].is_anchored), [false, true]);
    world.send(top, "release", "");
    world.run_for(0.3);
    let (base, top) = (&parts_of(&world, base)[0], &parts_of(&world, top)[0]);
    assert!(base.body == top.body && base.velocity.y < -3.0, "they fall as one: {base:?}");
}

#[test]
fn a_precut_model_is_one_body_until_it_is_told_to_fall_apart() {
    let mut yard = Yard::new();
    let block = yard.add("Block", at("sliceable", [0.0; 3]).with("pieces", 9.0));
    let mut world = yard.play();
    world.run_for(0.5);
    assert_eq!((world.parts().count(), bodies(&world), world.loose_masses().count()), (9, 1, 0));
    world.send(block, "fall_apart", "");
    world.run_for(1.0);
    assert_eq!((bodies(&world), world.loose_masses().count()), (9, 9));
    assert!((mass(&world) - 300.0).abs() < 0.03);
}

#[test]
fn a_stored_one_is_spawned_where_its_spawner_is_and_what_follows_one_moves_with_it() {
    let mut yard = Yard::new();
    let block = yard.store("Block", "sliceable");
    let lamp = yard.add("", at("point_light", [30.0, 2.0, 0.0]).with("follows", block.to_value()));
    let spawner = yard.add("", at("spawner", [0.0, 3.0, 0.0]).with("template", block.to_value()));
    let mut world = yard.play();
    assert_eq!(world.parts().count(), 0);
    world.send(spawner, "spawn", "");
    world.run_for(2.0);
    let part = world.parts().next().unwrap();
    assert!(part.center.distance(Vec3::Y * 0.5) < 0.05, "{part:?}");
    assert!(copies(&world, lamp)[0].position.distance(Vec3::Y * 1.5) < 0.05);
    world.remove(part.body);
    assert_eq!((world.parts().count(), copies(&world, block).len(), copies(&world, lamp).len()), (0, 0, 0));
}

#[test]
fn the_templates_replay_salvages_its_quota_and_keeps_its_mass_from_the_level_and_from_its_pack() {
    let folder = tempfile::tempdir().unwrap();
    let run = |arguments: &str| -> serde_json::Value {
        serde_json::from_slice(&transom(folder.path(), &format!("{arguments} --json")).stdout).unwrap()
    };
    run("new . --template salvage");
    assert_eq!(run("export salvage.level.json -o salvage.tpack")["problems"], serde_json::json!([]));
    let [level, pack] =
        ["level.json", "tpack"].map(|ending| run(&format!("simulate salvage.{ending} --replay solution.replay.json")));
    assert!(level["finished"] == true && level["salvaged"].as_f64().unwrap() > 150.0, "{level}");
    assert_eq!(level, pack);
    let before = run("simulate salvage.tpack --seconds 0")["mass"].as_f64().unwrap();
    assert!((level["mass"].as_f64().unwrap() / before - 1.0).abs() < 1e-4);
}

#[test]
fn a_joint_breaks_under_a_load_that_its_area_cannot_bear() {
    // A shelf of 30 kg that is joined to a post by 100 square centimetres, which hold 100 kg.
    let hangs_on = |load: f64, strength: f64| {
        let mut yard = Yard::new();
        yard.brush([-0.1, 0.0, 0.0], [0.0, 2.0, 0.1], GREY);
        let shelf = yard.module("Shelf", &[[[0.0, 1.0, -0.45], [1.0, 1.1, 0.55]]], WOOD);
        yard.set(shelf, "joint_strength", strength);
        yard.add("", at("prop", [0.6, 1.1, 0.0]).with("mass", load));
        let mut world = yard.play();
        world.run_for(2.0);
        parts_of(&world, shelf)[0].is_anchored
    };
    assert_eq!([hangs_on(20.0, 100.0), hangs_on(90.0, 100.0), hangs_on(900.0, 0.0)], [true, false, true]);
}

#[test]
fn what_a_cut_leaves_hanging_by_a_sliver_breaks_off() {
    for (left, holds) in [(0.3, true), (0.03, false)] {
        let mut yard = Yard::new();
        let beam = yard.module("Beam", &[[[0.0, 2.0, 0.0], [2.0, 2.5, 0.5]]], WOOD);
        // Its joint to the ceiling is the first half metre.
        yard.brush([0.0, 2.5, 0.0], [0.5, 3.0, 0.5], GREY);
        yard.set(beam, "joint_strength", 20.0);
        let mut world = yard.play();
        assert!(world.slice(beam, Vec3::X * (0.5 - left), Vec3::X));
        world.run_for(0.25);
        assert_eq!(Vec::from_iter(parts_of(&world, beam).iter().map(|part| part.is_anchored)), [true, holds]);
    }
}
