//! What carries the player, and what the player moves through.

use super::*;
use crate::support::pilot::{FORWARD, Pilot};

#[test]
fn a_lift_and_a_train_carry_the_player_and_a_prop() {
    let mut yard = Yard::new();
    let lift = yard.add("", at("lift", [0.0, 0.0, 5.0]).with("wait", 0.0));
    let end = yard.add("", at("path_point", [14.0, 0.0, 0.0]));
    let bend = yard.add("", at("path_point", [10.0, 1.0, 0.0]).with("next", end.to_value()));
    yard.add("", at("train", [10.0, 0.0, 4.0]).with("path", bend.to_value()));
    let [lifted, carried] = [[0.8, 0.25, 4.2], [10.0, 0.25, 4.0]].map(|place| yard.add("", at("prop", place)));
    let mut world = yard.play();
    world.walk_to(0.0, 5.5);
    world.run_for(5.0);
    assert!(now(&world, lift).state == "raised" && (world.me().feet.y - 3.25).abs() < 0.05, "{:?}", world.me());
    assert!((now(&world, lifted).position.y - 3.25).abs() < 0.05, "{:?}", now(&world, lifted));
    assert!(now(&world, carried).position.distance([14.0, 0.25, 0.0].into()) < 0.7, "{:?}", now(&world, carried));

    let mut yard = Yard::new();
    let lift = yard.add("", at("lift", [0.0, 0.0, 10.0]).with("moved_by", "wires").with("wait", 0.5));
    let mut world = yard.play();
    world.send(lift, "raise", "");
    world.run_for(3.0);
    assert!(world.me().grounded && (1.0..1.5).contains(&world.me().feet.y), "{:?}", world.me());
}

#[test]
fn a_blocked_door_stops_goes_back_or_crushes() {
    for (rule, state, survivors) in [("stop", "blocked", 1), ("reverse", "opened", 1), ("crush", "closed", 0)] {
        for has_cube in [true, false] {
            let mut yard = Yard::new();
            let door =
                yard.add("", at("sliding_door", [0.0, 0.0, 8.0]).with("starts_there", true).with("when_blocked", rule));
            let cube = yard.add("", at("prop", [if has_cube { 0.0 } else { 5.0 }, 0.0, 8.0]));
            yard.brush([-9.0, 0.0, 8.5], [9.0, 3.0, 9.0], if has_cube { GREY } else { "starter/tools/skip.png" });
            let mut world = yard.play();
            if !has_cube {
                world.walk_to(0.0, 8.0);
            }
            world.send(door, "close", "");
            world.run_for(1.6);
            let alive = if has_cube { world.inspect(cube).len() } else { (world.me().health > 0.0).into() };
            assert_eq!((now(&world, door).state.as_str(), alive), (state, survivors), "{rule} {has_cube}");
        }
    }
}

#[test]
fn a_turning_door_opens_by_the_use_key_and_followers_go_with_movers_and_bones() {
    let mut yard = Yard::new();
    yard.add("", at("turning_door", [0.0, 0.0, 8.0]));
    let rotator = yard.add("", at("rotator", [10.0, 0.0, 0.0]).with("speed", 90.0));
    let figure = yard.add("", at("animated_prop", [-10.0, 0.0, 0.0]));
    let rider = yard.add("", at("point_light", [12.0, 1.0, 0.0]).with("follows", rotator.to_value()));
    let torch = yard
        .add("", at("point_light", [-9.7, 0.9, 0.0]).with("follows", figure.to_value()).with("bone", "right_forearm"));
    let mut world = yard.play();
    world.send(figure, "play", "wave");
    world.run_for(1.0);
    assert!(
        now(&world, rider).position.distance([10.0, 1.0, -2.0].into()) < 0.01 && now(&world, torch).position.y > 1.5
    );
    world.hold(FORWARD, 1.0);
    assert!(world.me().feet.z > 8.0);
    world.use_at([0.0, 1.5, 8.0]);
    world.run_for(1.0);
    world.walk_to(0.0, 5.0);
    assert!(world.me().feet.z < 5.5);
}

#[test]
fn a_looped_clip_plays_from_its_start_whenever_it_is_asked_for() {
    let [early, late] = [0.0, 0.7].map(|wait| {
        let mut yard = Yard::new();
        let figure = yard.add("", at("animated_prop", [-10.0, 0.0, 0.0]));
        let torch = yard.add(
            "",
            at("point_light", [-9.7, 0.9, 0.0]).with("follows", figure.to_value()).with("bone", "right_forearm"),
        );
        let mut world = yard.play();
        world.run_for(wait);
        world.send(figure, "play", "wave");
        world.run_for(0.5);
        now(&world, torch).position
    });
    assert!(early.distance(late) < 0.001, "{early}, {late}");
}

#[test]
fn a_ladder_is_climbed_and_water_is_swum_and_climbed_out_of() {
    let mut yard = Yard::new();
    yard.brush([-5.0, 0.0, 5.0], [5.0, 4.0, 8.0], GREY);
    yard.add("", boxed("ladder", [-0.5, 0.0, 8.0], [0.5, 4.0, 8.5]));
    yard.brush([-5.0, 0.0, -3.0], [5.0, 3.5, 5.0], "starter/tools/water.png");
    yard.brush([-5.0, 0.0, -19.0], [5.0, 4.0, -3.0], GREY);
    let mut world = yard.play();
    world.hold(FORWARD, 2.0);
    assert!((world.me().feet.y - 4.0).abs() < 0.1, "{:?}", world.me());
    world.walk_to(0.0, 2.0);
    assert!(world.me().swimming && world.me().feet.y > 0.3, "{:?}", world.me());
    world.hold(transom_level::replay::Input { jump: true, ..FORWARD }, 2.5);
    world.hold(FORWARD, 1.0);
    assert!(world.me().feet.z < -3.5 && (world.me().feet.y - 4.0).abs() < 0.1, "{:?}", world.me());
}
