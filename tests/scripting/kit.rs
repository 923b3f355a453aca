//! The classes of the starter content, and the tools in the player's hand.

use glam::Vec3;
use transom_level::Entity;
use transom_world::{PLAYER, ViewSettings};

use super::*;
use crate::support::pilot::{FORWARD, Pilot};

fn turned(class: &str, position: [f64; 3], yaw: f64) -> Entity {
    let mut entity = at(class, position);
    entity.transform.rotation.y = yaw;
    entity
}

fn playing(yard: &Yard) -> Project {
    Project::playing(yard, &[])
}

/// Wires each of its outputs to a relay, so that [`fired`] lists them.
fn watch(yard: &mut Yard, id: Id, outputs: &[&str]) {
    let relay = yard.add("", at("relay", [0.0, 5.0, 0.0]));
    for output in outputs {
        yard.wire(id, output, relay, "trigger");
    }
}

fn fired(project: &mut Project) -> Vec<String> {
    assert_eq!(project.session.script_errors().next(), None);
    project
        .world()
        .take_events()
        .into_iter()
        .map(|event| event.output.to_string())
        .filter(|name| !name.is_empty())
        .collect()
}

#[test]
fn each_class_is_strict_has_help_and_runs_with_its_defaults() {
    let classes = session(Yard::new().level()).document.assets().class_scripts();
    assert_eq!(classes.len(), 11);
    let mut yard = Yard::new();
    for (index, script) in classes.iter().enumerate() {
        let schema = &script.schema;
        assert!(script.sources.values().all(|source| source.starts_with("--!strict")), "{}", schema.name);
        let signals = schema.inputs.iter().chain(&schema.outputs).map(|signal| &signal.help);
        assert!(schema.properties.iter().map(|property| &property.help).chain(signals).all(|help| !help.is_empty()));
        yard.add("", at(&schema.name, [index as f64 * 3.0 - 15.0, 0.0, 0.0]));
    }
    let mut project = playing(&yard);
    project.tick(64);
    assert_eq!(project.session.problems(), []);
}

#[test]
fn a_pack_holds_only_the_kit_that_is_placed_or_spawned() {
    let mut yard = Yard::new();
    yard.add("", at("starter_key", [0.0, 0.0, 0.0]));
    let maker = class("maker", "spawns = { 'starter_turret', 'prop' }");
    let project = Project::new(&yard, &[("maker", &maker)]);
    let pack =
        transom_scene::pack::Pack::read(&exported(&project.session.document, transom::export::Format::Pack)).unwrap();
    let scripts = pack.files.keys().filter_map(|path| path.as_str().strip_prefix("starter/scripts/"));
    let expected = ["key.luau", "lib/collectable.luau", "lib/enemy.luau", "lib/motion.luau", "turret.luau"];
    assert_eq!(Vec::from_iter(scripts), expected);
    let models = ["cube", "turret_legs", "chaser"].map(|name| format!("starter/kit/{name}.dse"));
    assert_eq!(models.map(|path| pack.files.contains_key(&path.as_str().into())), [true, true, false]);
}

#[test]
fn a_projects_class_takes_the_name_of_one_of_the_kit() {
    let mut yard = Yard::new();
    let id = yard.add("", at("starter_key", [0.0, 1.0, 0.0]));
    let project = Project::playing(&yard, &[("key", &class("starter_key", "state = { ours = true }"))]);
    project.assert_no_errors();
    assert_eq!(project.state(id), "{ours = true}");
}

#[test]
fn a_receiver_is_lit_while_a_beam_reaches_it() {
    let mut yard = Yard::new();
    let laser = yard.add("", turned("starter_laser", [-5.0, 0.0, 0.0], -90.0));
    let mirror = yard.add("", at("starter_laser_mirror", [0.0, 0.0, 0.0]));
    let receiver = yard.add("", at("starter_laser_receiver", [0.0, 0.0, -5.0]));
    watch(&mut yard, receiver, &["lit", "unlit"]);
    let mut project = playing(&yard);
    for (to, input, expected) in [
        (mirror, "turn", &["lit"][..]),
        (laser, "disable", &["unlit"]),
        (laser, "enable", &["lit"]),
        (laser, "remove", &["unlit"]),
    ] {
        project.world().send(to, input, "");
        project.tick(40);
        assert_eq!(fired(&mut project), expected, "{input}");
    }
}

#[test]
fn a_beam_burns_the_player_and_a_pickup_waits_until_that_has_happened() {
    let mut yard = Yard::new();
    let laser = yard.add("", turned("starter_laser", [0.0, 0.0, 0.0], 180.0).with("enabled", false));
    let pickup = yard.add("", at("starter_pickup", [0.0, 0.0, 10.0]).with("heals", 4.0));
    watch(&mut yard, pickup, &["taken"]);
    let mut project = playing(&yard);
    project.tick(16);
    assert_eq!(fired(&mut project), [""; 0]);
    project.world().send(laser, "enable", "");
    project.tick(8);
    assert_eq!((fired(&mut project), project.world().me().health), (vec!["taken".to_owned()], 94.0));
}

#[test]
fn a_locked_door_opens_only_for_its_key() {
    let mut yard = Yard::new();
    let door = yard.add("", at("starter_locked_door", [0.0, 0.0, 8.0]).with("takes_key", true));
    yard.add("", at("starter_key", [3.0, 0.0, 10.0]).with("item", "Blue key"));
    yard.add("", at("starter_key", [-3.0, 0.0, 10.0]));
    watch(&mut yard, door, &["refused", "unlocked", "opened"]);
    let mut project = playing(&yard);
    for (x, expected) in [(3.0, &["refused"][..]), (-3.0, &["unlocked", "opened"])] {
        project.world().walk_to(x, 10.0);
        project.world().walk_to(0.0, 10.0);
        project.world().use_at([0.0, 1.5, 8.0]);
        project.tick(40);
        assert_eq!(fired(&mut project), expected);
    }
    project.world().hold(FORWARD, 1.0);
    assert!(project.world().me().feet.z < 7.0);
    assert_eq!(project.world().sim.player_state.items, [("Blue key".into(), 1)].into());
}

#[test]
fn a_checkpoint_gives_an_objective_and_a_message() {
    let mut yard = Yard::new();
    let checkpoint = yard.add("", at("starter_checkpoint", [0.0, 0.0, 6.0]).with("message", ""));
    let objective = yard.add("", at("starter_objective", [0.0, 3.0, 0.0]).with("at_start", false));
    let message = yard.add("", at("starter_message", [0.0, 3.0, 0.0]));
    yard.wire(checkpoint, "reached", objective, "give");
    yard.wire(objective, "completed", message, "show");
    let mut project = playing(&yard);
    let world = project.world();
    world.walk_to(0.0, 3.0);
    assert!(!world.sim.player_state.objectives[0].is_done && world.sim.player_state.messages.is_empty());
    world.send(objective, "complete", "");
    world.send(objective, "give", "");
    world.send(PLAYER, "kill", "");
    world.run_for(2.0);
    assert!(world.sim.player_state.objectives[0].is_done && world.sim.player_state.messages[0].text == "Hello.");
    assert!((world.me().feet.z - 6.0).abs() < 0.1);
}

#[test]
fn a_turret_shoots_only_at_what_it_sees_ahead() {
    for (yaw, has_wall, is_hit) in [(180.0, false, true), (0.0, false, false), (180.0, true, false)] {
        let mut yard = Yard::new();
        let turret = yard.add("", turned("starter_turret", [2.0, 0.0, 0.0], yaw));
        watch(&mut yard, turret, &["destroyed"]);
        if has_wall {
            yard.brush([-5.0, 0.0, 4.0], [5.0, 3.0, 5.0], GREY);
        }
        let mut project = playing(&yard);
        project.tick(60);
        assert_eq!(project.world().me().health, 100.0);
        project.tick(30);
        project.world().send(turret, "hurt", "40");
        project.tick(64);
        assert_eq!(project.world().me().health, if is_hit { 88.0 } else { 100.0 });
        assert!(fired(&mut project) == ["destroyed"] && project.world().inspect(turret).is_empty());
    }
}

#[test]
fn a_chaser_goes_round_a_wall_strikes_and_goes_home() {
    let mut yard = Yard::new();
    yard.brush([-3.0, 0.0, 6.0], [3.0, 3.0, 7.0], GREY);
    let chaser = yard.add("", at("starter_chaser", [0.0, 0.0, 3.0]));
    watch(&mut yard, chaser, &["spotted", "lost"]);
    let mut project = playing(&yard);
    project.tick(64);
    assert_eq!(fired(&mut project), [""; 0]);
    project.world().send(chaser, "alert", "");
    let mut widest = 0.0f32;
    for _ in 0..6 * 64 {
        project.tick(1);
        widest = widest.max(now(project.world(), chaser).position.x.abs());
    }
    assert!(widest > 3.0 && project.world().me().health < 100.0, "{widest}");
    project
        .world()
        .context()
        .teleport(transom_world::api::Entity::PLAYER, transom_world::api::Pose::at([18.0, 0.0, -18.0]));
    project.world().run_for(22.0);
    assert_eq!(fired(&mut project), ["spotted", "lost"]);
    assert!(now(project.world(), chaser).position.distance(Vec3::Z * 3.0) < 1.2);
}

#[test]
fn a_tool_is_seen_only_from_the_eyes_and_stays_out_of_walls() {
    let mut yard = Yard::new();
    yard.brush([-3.0, 0.0, 8.0], [3.0, 3.0, 9.0], GREY);
    yard.brush([-3.0, 1.85, 9.0], [3.0, 3.0, 12.0], GREY);
    let mut world = yard.play();
    world.hold(FORWARD, 0.5);
    let tools = |world: &World, camera| {
        let frame = world.frame(&ViewSettings::new(camera, 1.6));
        let places = frame.main.copies.iter().flat_map(|copies| copies.places().map(move |placed| (copies, placed)));
        let held = places.filter(|(copies, placed)| placed.id == PLAYER && copies.pose.is_none());
        let points = |(copies, placed): (&transom_world::Copies, &transom_world::Placed)| {
            let vertices = copies.piece.parts.iter().flat_map(|part| &part.mesh.vertices);
            Vec::from_iter(vertices.map(|vertex| placed.transform.transform_point3(vertex.position)))
        };
        Vec::from_iter(held.map(points))
    };
    assert!(tools(&world, world.player_camera().unwrap()).is_empty());
    for (input, target) in
        [("give_gun", [0.0, 1.6, 0.0]), ("give_cutter", [-9.0, 1.6, 0.0]), ("give_gun", [0.0, 30.0, 0.0])]
    {
        world.send(PLAYER, input, "");
        world.face(target);
        let eyes = world.player_camera().unwrap();
        let [points] = &tools(&world, eyes)[..] else { panic!("one tool is in the hand") };
        assert!(points.iter().all(|point| point.z > 9.0 && point.y < 1.851), "{input}");
        assert!(tools(&world, transom_geometry::Camera { position: eyes.position + Vec3::Z, ..eyes }).is_empty());
    }
}
