//! Wires and logic entities.

use transom_world::PLAYER;

use super::*;
use crate::support::pilot::Pilot;

#[test]
fn wires_carry_values_wait_count_and_find_their_targets() {
    let mut yard = Yard::new();
    let relay = yard.add("Relay", at("relay", [0.0; 3]));
    let [a, b, other] = ["Count A", "count b", "Other"].map(|name| yard.add(name, at("counter", [0.0; 3])));
    *yard.wire(relay, "triggered", a, "add") =
        Wire { limit: 2, ..Wire::new("triggered", Target::Name("COUNT*".into()), "add") };
    let late = yard.wire(relay, "triggered", other, "add");
    (late.delay, late.value) = (1.0, "10".into());
    *yard.wire(relay, "", a, "") = Wire::new("triggered", Target::Activator, "hurt");
    *yard.wire(other, "", a, "") = Wire::new("reached", Target::Itself, "disable");
    let mut world = yard.play();
    (0..3).for_each(|_| world.send(relay, "trigger", "4"));
    assert_eq!([a, b, other].map(|id| now(&world, id).state), ["count 8", "count 8", "count 0"]);
    assert_eq!(world.me().health, 88.0);
    world.run_for(0.95);
    assert_eq!(now(&world, other).state, "count 0");
    world.run_for(0.1);
    assert!(!now(&world, other).enabled && now(&world, other).state == "count 30");
}

#[test]
fn autos_timers_gates_and_branches_do_as_their_help_says() {
    let mut yard = Yard::new();
    let [auto, gate, branch] = ["auto", "gate", "branch"].map(|class| yard.add(class, at(class, [0.0; 3])));
    let timer = yard.add("timer", at("timer", [0.0; 3]).with("interval", 1.0).with("repeats", false));
    let lamp = yard.add("lamp", at("point_light", [0.0, 2.0, 0.0]).with("on", false));
    yard.wire(auto, "started", gate, "set_1");
    yard.wire(timer, "elapsed", gate, "set_2");
    yard.wire(gate, "true", branch, "toggle");
    yard.wire(gate, "true", branch, "test");
    yard.wire(branch, "true", lamp, "enable");
    let (mut world, lights) = (yard.play(), |world: &World| frame(world, [0.0, 2.0, 5.0], [0.0; 3]).main.lights.len());
    assert_eq!(lights(&world), 0);
    world.run_for(5.0);
    let expected = [
        "auto.started gate.set_1",
        "timer.elapsed gate.set_2",
        "gate.true branch.toggle",
        "gate.true branch.test",
        "branch.true lamp.enable",
    ];
    assert_eq!((events(&world), lights(&world)), (expected.map(String::from).into(), 1));
}

#[test]
fn loops_and_floods_are_cut_off_and_named() {
    for (delay, kind) in [(0.0, "wire-loop"), (0.01, "wire-flood")] {
        let mut yard = Yard::new();
        let [ping, pong] = ["Ping", "Pong"].map(|name| yard.add(name, at("relay", [0.0; 3])));
        for (from, to) in [(ping, pong), (ping, pong), (pong, ping), (pong, ping)] {
            yard.wire(from, "triggered", to, "trigger").delay = delay;
        }
        let mut world = yard.play();
        world.send(ping, "trigger", "");
        world.run_for(0.5);
        let fault = &world.faults()[0];
        assert!(fault.kind.name() == kind && (delay > 0.0 || fault.message.ends_with("Ping, Pong")), "{fault}");
    }
}

#[test]
fn a_trigger_of_any_brush_filters_and_tells_entering_from_leaving() {
    let mut yard = Yard::new();
    let trigger = yard.add("T", at("trigger", [0.0; 3]).with("senses", "both").with("only_named", "Red*"));
    let brush = yard.brush([-2.0, 0.0, 4.0], [2.0, 2.0, 6.0], "starter/tools/trigger.png");
    yard.object(brush).parent = Some(trigger);
    let [red, _] = [("Red cube", 1.5), ("Blue cube", -1.5)].map(|(name, x)| yard.add(name, at("prop", [x, 0.0, 5.0])));
    let log = yard.add("L", at("relay", [0.0; 3]));
    ["enter", "leave", "all_left"].into_iter().for_each(|output| _ = yard.wire(trigger, output, log, "trigger"));
    let mut world = yard.play();
    world.walk_to(0.0, 2.0);
    world.send(red, "remove", "");
    world.run_for(0.1);
    world.send(trigger, "disable", "");
    world.walk_to(0.0, 8.0);
    assert_eq!(
        events(&world),
        ["enter", "enter", "leave", "leave", "all_left"].map(|output| format!("T.{output} L.trigger"))
    );
}

#[test]
fn the_player_is_pushed_teleported_hurt_and_starts_again_at_a_checkpoint() {
    let mut yard = Yard::new();
    yard.add("", boxed("push", [-1.0, 0.0, 9.0], [1.0, 1.0, 11.0]));
    let there = yard.add("", at("destination", [10.0, 0.0, 0.0]));
    yard.add("", boxed("teleport", [-1.0, 3.0, 9.0], [1.0, 3.1, 11.0]).with("destination", there.to_value()));
    let checkpoint = yard.add("", at("player_start", [-10.0, 0.0, 0.0]).with("checkpoint", true));
    yard.wire(there, "arrived", checkpoint, "activate");
    yard.add("", boxed("hurt", [9.0, 0.0, -1.0], [11.0, 2.0, 1.0]).with("damage", 50.0));
    let mut world = yard.play();
    world.run_for(1.0);
    assert!(world.me().feet.x == 10.0 && (40.0..70.0).contains(&world.me().health), "{:?}", world.me());
    world.run_for(1.5);
    assert_eq!(world.messages(), ["You died"]);
    world.run_for(1.5);
    assert!(world.me().feet.x == -10.0 && world.me().health == 100.0);
    world.send(PLAYER, "hurt", "nonsense");
    assert_eq!(world.me().health, 90.0);
}

#[test]
fn lines_take_turns_sounds_have_a_side_and_a_cutscene_holds_the_player() {
    let mut yard = Yard::new();
    let [one, two] =
        ["One", "Two"].map(|text| yard.add("", at("voice_line", [0.0; 3]).with("caption", text).with("sound", "")));
    yard.add("", at("sound", [4.0, 1.5, 10.0]));
    let camera = yard.add("", at("camera", [5.0, 5.0, 5.0]).with("duration", 1.0));
    let mut world = yard.play();
    world.run_for(0.1);
    let (mut mixer, mut frames) = (transom_audio::Mixer::default(), vec![[0.0; 2]; 4800]);
    mixer.follow(world.heard(&world.player_camera().unwrap()));
    mixer.fill(&mut frames);
    let [left, right] = [0, 1].map(|side| frames.iter().map(|frame| frame[side].abs()).sum::<f32>());
    assert!(left > 10.0 && right > left * 2.0, "{left} {right}");

    [one, two].into_iter().for_each(|line| world.send(line, "play", ""));
    world.send(camera, "activate", "");
    world.hold(pilot::FORWARD, 0.9);
    assert!(
        world.captions() == ["One"] && world.me().feet.z == 10.0 && world.player_camera().unwrap().position.x == 5.0
    );
    world.hold(pilot::FORWARD, 1.0);
    assert!(world.captions() == ["Two"] && world.me().feet.z < 8.0 && world.player_camera().unwrap().position.x == 0.0);
}

#[test]
fn lines_with_no_captions_take_turns_too() {
    let mut yard = Yard::new();
    let sound = SETUP.environment.schemas.class("sound").unwrap().property("sound").unwrap().default.clone();
    let line = at("voice_line", [0.0; 3]).with("caption", "").with("sound", sound);
    let lines = [line.clone(), line].map(|line| yard.add("", line));
    let mut world = yard.play();
    lines.into_iter().for_each(|line| world.send(line, "play", ""));
    world.run_for(0.1);
    assert_eq!(world.heard(&world.player_camera().unwrap()).len(), 1);
}

#[test]
fn a_flood_is_counted_by_its_receivers() {
    let mut yard = Yard::new();
    let wire = Wire { delay: 0.01, ..Wire::new("triggered", Target::Name("R*".into()), "trigger") };
    let relays = Vec::from_iter((0..200).map(|_| yard.add("R", at("relay", [0.0; 3]))));
    relays.iter().for_each(|relay| *yard.wire(*relay, "", *relay, "") = wire.clone());
    let mut world = yard.play();
    world.send(relays[0], "trigger", "");
    world.run_for(2.0 * transom_world::TICK);
    assert_eq!(world.faults()[0].kind.name(), "wire-flood");
}
