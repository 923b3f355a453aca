use transom_document::ops;
use transom_level::Motion;
use transom_world::{Doors, Waypoint};

use super::*;

fn seeded() -> Yard {
    let mut yard = Yard::new();
    yard.add("", at("ai_seed", [0.0, 0.0, 5.0]));
    yard
}

fn path(world: &World, from: [f32; 3], to: [f32; 3]) -> Option<Vec<Waypoint>> {
    world.find_path(from.into(), to.into(), Doors::AsTheyAre)
}

fn length(path: &[Waypoint]) -> f32 {
    path.windows(2).filter(|pair| pair[1].jump.is_none()).map(|pair| pair[0].position.distance(pair[1].position)).sum()
}

/// A deck 3 m up, along X over the middle of the floor, with steep stairs at its east end.
fn bridge() -> Yard {
    let mut yard = seeded();
    yard.brush([-6.0, 2.75, -1.0], [6.0, 3.0, 1.0], GREY);
    (0..5).map(f64::from).for_each(|step| {
        _ = yard.brush([6.0 + step / 2.0, 0.0, -1.0], [6.5 + step / 2.0, 2.5 - step / 2.0, 1.0], GREY)
    });
    yard
}

#[test]
fn a_bridge_is_a_second_floor_that_is_reached_by_its_stairs_and_walked_under() {
    let world = bridge().play();
    let under = path(&world, [0.0, 0.0, 5.0], [0.0, 0.0, -5.0]).unwrap();
    assert!(under.iter().all(|waypoint| waypoint.position.y.abs() < 0.01) && length(&under) < 11.0);
    let up = path(&world, [0.0; 3], [0.0, 3.0, 0.0]).unwrap();
    assert!(up.iter().any(|waypoint| waypoint.position.x > 7.5) && (up.last().unwrap().position.y - 3.0).abs() < 0.01);
    let grid = world.walk_grid().unwrap();
    assert_eq!((grid.column(glam::IVec2::ZERO).count(), grid.cells.iter().map(|cell| cell.island).max()), (2, Some(0)));
    for setting in [("grid_step", 0.4), ("grid_height", 2.8)] {
        let world = play(&level_with(&bridge(), &[(setting.0, setting.1.into())]), &assets_with([]));
        let lengths =
            [[0.0, 3.0, 0.0], [0.0, 0.0, -5.0]].map(|to| path(&world, [0.0, 0.0, 5.0], to).map(|path| length(&path)));
        assert!(if setting.0 == "grid_step" { lengths[0].is_none() } else { lengths[1] > Some(15.0) }, "{lengths:?}");
    }
}

#[test]
fn a_closed_door_bars_a_path_until_it_opens_and_a_walker_opens_one_that_it_may() {
    let mut yard = seeded();
    yard.partition(true);
    let door = yard.add("Door", at("sliding_door", [0.0, 0.0, -0.125]));
    let (from, to, mut world) = ([0.0, 0.0, 5.0], [3.0, 0.0, -5.0], yard.play());
    assert_eq!(path(&world, from, to), None);
    world.send(door, "open", "");
    world.run_for(2.0);
    assert!(path(&world, from, to).unwrap().iter().any(|waypoint| waypoint.door == Some(door)));

    yard.object(door).entity_mut().unwrap().properties.insert("moved_by".into(), "use".into());
    let point = yard.add("", at("path_point", to.map(f64::from)));
    let walker = yard.add("", at("walker", [0.0, 0.0, 4.0]).with("path", point.to_value()));
    let mut world = yard.play();
    world.run_for(12.0);
    assert!(
        now(&world, walker).position.distance(to.into()) < 0.6 && now(&world, door).state == "opened",
        "{:?}",
        now(&world, walker)
    );
}

#[test]
fn a_portal_is_a_link_both_ways_while_it_is_open_and_a_teleport_one_way() {
    let mut yard = seeded();
    yard.partition(false);
    yard.brush([24.0, -1.0, -3.0], [30.0, 0.0, 3.0], GREY);
    let [near, far] = yard.portals();
    let destination = yard.add("", at("destination", [5.0, 0.0, -5.0]));
    let teleport =
        yard.add("", boxed("teleport", [4.0, 0.0, 4.0], [6.0, 2.0, 6.0]).with("destination", destination.to_value()));
    let (mut world, here) = (yard.play(), [0.0, 0.0, 5.0]);
    let jumps = |world: &World, from, to| {
        path(world, from, to).map(|path| Vec::from_iter(path.iter().filter_map(|waypoint| waypoint.jump)))
    };
    assert_eq!(
        [jumps(&world, here, [26.0, 0.0, 0.0]), jumps(&world, [26.0, 0.0, 0.0], here)],
        [Some(vec![near]), Some(vec![far])]
    );
    assert_eq!(
        [jumps(&world, here, [0.0, 0.0, -9.0]), jumps(&world, [0.0, 0.0, -9.0], here)],
        [Some(vec![teleport]), None]
    );
    world.send(far, "disable", "");
    world.run_for(0.1);
    assert_eq!(jumps(&world, here, [26.0, 0.0, 0.0]), None);
}

#[test]
fn an_edit_rebuilds_only_its_tiles_gives_the_grid_of_a_fresh_world_and_can_strand_a_patrol_point() {
    let mut yard = seeded();
    yard.partition(true);
    let plug = yard.brush([3.0, 0.0, 2.0], [6.0, 3.0, 2.5], GREY);
    let point = yard.add("Post", at("path_point", [0.0, 0.0, -8.0]));
    yard.add("Guard", at("walker", [0.0, 0.0, 8.0]).with("path", point.to_value()));
    let mut edited = session(yard.level());
    assert_eq!(edited.problems(), []);
    let all = edited.world().sim.navigation.tile_count();
    edited.document.edit("Move", |tx| ops::apply_motion(tx, [plug], Motion::Move([-4.5, 0.0, -2.0].into()))).unwrap();
    edited.sync();
    assert!((all - 4..all).contains(&edited.world().sim.navigation.tile_count()) && all >= 16);
    assert_eq!(edited.world().walk_grid(), session(edited.document.level().clone()).world().walk_grid());
    let problems = edited.problems();
    assert!(
        problems[0].object == Some(point) && problems[0].message.starts_with("Post is out of Guard's reach"),
        "{problems:?}"
    );
}

#[test]
fn the_grid_ships_in_the_pack_and_a_game_finds_paths_on_it() {
    let bytes = exported(&session(bridge().level()).document, transom::export::Format::Pack);
    let pack = transom_scene::pack::Pack::read(&bytes).unwrap();
    assert_eq!(pack.levels[0].1.grid.as_ref(), bridge().play().walk_grid());
    let game = transom_runtime::Game::new(&transom_runtime::Pack::from_bytes(&bytes).unwrap());
    assert!(game.find_path([0.0; 3], [0.0, 3.0, 0.0]).unwrap().len() > 15);
    assert_eq!([game.find_path([0.0; 3], [0.0, 30.0, 0.0]), game.find_path([f32::NAN; 3], [0.0; 3])], [None, None]);
}

#[test]
fn the_forests_ranger_walks_its_round_with_its_walk_clip() {
    let mut world = play(&template("forest"), &assets_with([]));
    let ranger = world.named("Ranger")[0];
    assert_eq!(world.grid_problems(), []);
    world.walk_to(6.0, 8.0);
    let (mut furthest, mut poses) = (0f32, std::collections::HashSet::new());
    for second in 0..40 {
        world.run_for(1.03);
        let (at, state) = (now(&world, ranger).position, now(&world, ranger).state);
        let frame = frame(&world, (at + Vec3::new(0.0, 1.0, 3.0)).into(), at.into());
        let own = frame.main.copies.iter().find(|copies| copies.places().any(|place| place.id == ranger)).unwrap();
        let swing =
            own.pose.iter().flat_map(|pose| pose.iter()).map(|joint| joint.translation.z.abs()).fold(0.0, f32::max);
        poses.extend((state == "walking" && swing > 0.2).then_some(second));
        furthest = furthest.max(-at.z);
    }
    assert!(furthest > 25.0 && poses.len() > 10, "{furthest}, {poses:?}");
}

/// A walker that starts at a place and has one point to go to.
fn with_walker(mut yard: Yard, from: [f64; 3], to: [f64; 3]) -> (World, transom_core::Id) {
    let point = yard.add("", at("path_point", to));
    let walker = yard.add("", at("walker", from).with("path", point.to_value()).with("speed", 3.0));
    (yard.play(), walker)
}

#[test]
fn a_walker_jumps_down_a_low_ledge_and_finds_no_way_up_it() {
    for (height, is_low) in [(1.5, true), (2.5, false)] {
        let mut yard = seeded();
        yard.brush([-2.0, 0.0, -2.0], [2.0, height, 2.0], GREY);
        let (mut world, walker) = with_walker(yard, [0.0, height, 0.0], [6.0, 0.0, 0.0]);
        assert_eq!(path(&world, [6.0, 0.0, 0.0], [0.0, height as f32, 0.0]), None);
        for _ in 0..256 {
            world.run_for(transom_world::TICK);
            let feet = now(&world, walker).position;
            assert!(feet.x.max(feet.z.abs()) > 2.0 || (feet.y - height as f32).abs() < 0.01, "{feet} is in the ledge");
        }
        assert_eq!(now(&world, walker).position.distance([6.0, 0.0, 0.0].into()) < 0.6, is_low);
    }
}

#[test]
fn a_walker_calls_a_lift_and_rides_it_either_way_unless_only_wires_move_that() {
    let (low, high) = ([0.0, 0.0, 6.0], [0.0, 4.0, -5.0]);
    for (from, to, moved_by) in [(low, high, "ride"), (high, low, "use"), (low, high, "wires")] {
        let mut yard = seeded();
        yard.brush([-4.0, 0.0, -8.0], [4.0, 4.0, -1.0], GREY);
        let lift =
            yard.add("", at("lift", [0.0; 3]).with("model", "").with("distance", 3.8).with("moved_by", moved_by));
        let deck = yard.brush([-1.0, 0.0, -0.95], [1.0, 0.2, 1.05], GREY);
        yard.object(deck).parent = Some(lift);
        let (mut world, walker) = with_walker(yard, from, to);
        for _ in 0..12 * 64 {
            world.run_for(transom_world::TICK);
            let (feet, top) = (now(&world, walker).position, now(&world, lift).position.y + 0.2);
            assert!(!(0.3..3.9).contains(&feet.y) || (feet.y - top).abs() < 0.1, "{feet} is in the air");
        }
        let has_arrived = now(&world, walker).position.as_dvec3().distance(to.into()) < 0.6;
        assert_eq!(has_arrived, moved_by != "wires", "{:?}", now(&world, walker));
    }
}

#[test]
fn a_walker_goes_round_a_prop_also_one_that_lands_in_its_way() {
    for height in [0.0, 5.0] {
        let mut yard = seeded();
        let prop = yard.add("", at("prop", [0.35, height, -3.0]));
        let (mut world, walker) = with_walker(yard, [0.35, 0.0, 6.0], [0.35, 0.0, -7.0]);
        world.run_for(2.5);
        let landed = now(&world, prop).position;
        assert!(landed.distance([0.35, 0.0, -3.0].into()) < 0.2 && now(&world, walker).position.z > -2.0);
        world.run_for(4.5);
        assert!(now(&world, walker).position.z < -6.5, "{:?}", now(&world, walker));
        assert!(now(&world, prop).position.distance(landed) < 0.01, "it was shoved");
    }
}
