//! Saving a run, and going on from the file.

use std::path::Path;

use transom_level::replay::{Input, Replay};
use transom_runtime::{Behaviour, Class, Classes, Context, Game, Spawn, save_with_serde};
use transom_scene::saved_game::{SavedGame, SigningKey};
use transom_starter::{TEMPLATES, Template};
use transom_world::saving;

use super::*;
use crate::support::pilot::{FORWARD, Pilot};

/// Through its bytes, into a new world.
fn reloaded(world: &World, change: impl FnOnce(&mut SavedGame)) -> World {
    let key = SigningKey::random();
    let mut saved = SavedGame::from_bytes(&saving::save(world).unwrap().to_bytes(&key), &key).unwrap();
    change(&mut saved);
    saving::load(&saved, world.baked(), &world.scene.assets, &SETUP.registry).unwrap()
}

fn as_of_another_build(saved: &mut SavedGame) {
    saved.header.build = "an older one".into();
}

pub fn solutions() -> impl Iterator<Item = (&'static Template, Vec<Input>)> {
    let solved = TEMPLATES.iter().filter_map(|template| Some((template, template.solution?)));
    solved.map(|(template, text)| (template, Replay::read(text.as_bytes()).unwrap().ticks().collect()))
}

/// In a project with the template's own files.
pub fn begun(template: &Template, folder: &Path) -> World {
    let project = folder.join(template.name);
    let mut session = session_in(template.create_in(&project).unwrap(), &project);
    session.play(None);
    let world = session.world();
    World::new(world.baked(), &world.scene.assets, &SETUP.registry).into_play(None)
}

#[test]
fn saving_at_any_tick_and_loading_gives_the_hash_of_the_unbroken_run() {
    let (folder, mut count) = (tempfile::tempdir().unwrap(), 0);
    for (template, inputs) in solutions() {
        let mut unbroken = begun(template, folder.path());
        let mut broken = reloaded(&unbroken, |_| {});
        let (mut random, mut last_use) = (fastrand::Rng::with_seed(23), 0);
        for (tick, input) in inputs.iter().enumerate() {
            unbroken.step(input);
            broken.step(input);
            assert_eq!(broken.state_hash(), unbroken.state_hash(), "{} at tick {tick}", template.name);
            // Most is under way just after a shot, a cut or the use key.
            last_use = if input.interact || input.shoot > 0 { tick } else { last_use };
            if random.usize(..if tick - last_use < 3 { 2 } else { 40 }) == 0 {
                broken = reloaded(&broken, |_| {});
            }
        }
        assert!(broken.is_finished(), "{}", template.name);
        count += 1;
    }
    assert!(count >= 4);
}

/// With its wall, its ship and what it spawns.
pub fn busy_yard() -> (Yard, [Id; 3]) {
    let mut yard = Yard::new();
    let wall = yard.add("Wall", at("breakable", [-4.0, 0.0, 0.0]));
    let ship = yard.add("Ship", at("sliceable", [4.0, 1.0, 0.0]).with("pieces", 6.0));
    let (template, spawner) = (yard.store("Cube", "prop"), yard.add("", at("spawner", [0.0, 3.0, 4.0])));
    yard.object(spawner).entity_mut().unwrap().properties.insert("template".into(), template.to_value());
    let (timer, bomb) =
        (yard.add("", at("timer", [0.0; 3]).with("interval", 0.2)), yard.add("", at("explosion", [4.0, 1.0, 1.0])));
    yard.add("", boxed("fizzler", [-1.0, 0.0, 3.0], [1.0, 1.0, 5.0]));
    yard.wire(timer, "elapsed", spawner, "spawn");
    yard.wire(timer, "elapsed", wall, "break").delay = 0.3;
    yard.wire(timer, "elapsed", bomb, "explode").limit = 1;
    (yard, [wall, ship, template])
}

#[test]
fn a_busy_yard_resumes_bit_for_bit_from_every_tick() {
    let (yard, [wall, ship, template]) = busy_yard();
    let (mut unbroken, mut broken) = (yard.play(), yard.play());
    for tick in 0..100 {
        broken = reloaded(&broken, |_| {});
        [&mut unbroken, &mut broken].into_iter().for_each(|world| world.step(&FORWARD));
        assert_eq!(broken.state_hash(), unbroken.state_hash(), "at tick {tick}");
    }
    assert!(!copies(&broken, wall).is_empty() && !copies(&broken, template).is_empty());
    assert!(broken.parts().filter(|part| part.module == ship).any(|part| !part.is_anchored));
}

#[test]
fn another_build_resumes_from_the_plain_state_and_can_finish() {
    let folder = tempfile::tempdir().unwrap();
    for (template, inputs) in solutions() {
        let mut world = begun(template, folder.path());
        let (early, late) = inputs.split_at(inputs.len() - 64);
        for (tick, input) in early.iter().enumerate() {
            world.step(input);
            if tick % 400 == 0 {
                let (mut exact, mut plain) = (reloaded(&world, |_| {}), reloaded(&world, as_of_another_build));
                [&mut exact, &mut plain].into_iter().for_each(|world| world.run_for(0.1));
                assert_eq!((plain.held(), plain.parts().count()), (exact.held(), exact.parts().count()));
                for (id, entity) in exact.entities.iter() {
                    let gap = plain.entities.get(id).unwrap().center().distance(entity.center());
                    assert!(gap < 0.05, "{}: {} is {gap} m off at tick {tick}", template.name, entity.label());
                }
            }
        }
        let mut plain = reloaded(&world, as_of_another_build);
        late.iter().for_each(|input| plain.step(input));
        assert!(plain.is_finished(), "{}", template.name);
    }
}

#[test]
fn the_saved_games_of_version_1_load_whole() {
    let (folder, data) = (tempfile::tempdir().unwrap(), Path::new(env!("CARGO_MANIFEST_DIR")).join("../tests/data"));
    let stored = |name: &str| {
        let saved = SavedGame::open(&data.join(format!("saves/{name}.tsave")), &SigningKey::random()).unwrap();
        let start = begun(TEMPLATES.iter().find(|template| template.name == name).unwrap(), folder.path());
        let mut world = saving::load(&saved, start.baked(), &start.scene.assets, &SETUP.registry).unwrap();
        let place = (world.time(), (world.me().feet * 10.0).round().as_ivec3().to_array());
        world.run_for(0.1);
        assert_eq!(world.faults(), []);
        (place, world)
    };
    let (place, facility) = stored("facility");
    assert_eq!((place, &facility.sim.player_state.items), ((16.0, [0, 0, -10]), &[("Red key".into(), 1)].into()));
    let (place, chamber) = stored("chamber");
    assert_eq!((place, chamber.loose_masses().sum::<f32>()), ((11.0, [83, 40, -25]), 20.0));
    let (place, salvage) = stored("salvage");
    assert_eq!((place, salvage.loose_masses().count()), ((14.0, [-33, 3, 30]), 6));

    for file in ["version1/everything.tpack", "saves/everything.tsave"].map(|name| data.join(name)) {
        std::fs::copy(&file, folder.path().join(file.file_name().unwrap())).unwrap();
    }
    let output = transom(folder.path(), "simulate everything.tpack --load everything.tsave --seconds 0 --json");
    let report = serde_json::from_slice::<serde_json::Value>(&output.stdout).unwrap();
    assert_eq!((report["bodies"].as_u64(), report["mass"].as_f64()), (Some(2), Some(21.0)));
}

#[test]
fn a_saved_game_goes_on_in_a_level_that_has_been_edited_since() {
    let mut yard = Yard::new();
    let [counter, gone, moved] =
        [("counter", 0.0), ("prop", 2.0), ("prop", 4.0)].map(|(class, x)| yard.add("", at(class, [x, 0.0, 0.0])));
    let mut world = yard.play();
    world.send(counter, "add", "5");
    world.remove(gone);
    world.hold(FORWARD, 0.5);
    let saved = saving::save(&world).unwrap();

    yard.object(moved).entity_mut().unwrap().transform.position.x = -6.0;
    let added = yard.add("", at("prop", [8.0, 0.0, 0.0]));
    yard.brush([-3.0, 0.0, 5.0], [3.0, 3.0, 6.0], GREY);
    let edited = yard.play();
    let mut loaded = saving::load(&saved, edited.baked(), &edited.scene.assets, &SETUP.registry).unwrap();
    assert_eq!(loaded.me().feet, world.me().feet);
    loaded.hold(FORWARD, 2.0);
    assert!(loaded.me().feet.z > 6.0 && loaded.inspect(gone).is_empty() && now(&loaded, counter).state == "count 5");
    assert_eq!([moved, added].map(|id| now(&loaded, id).position.x.round()), [-6.0, 8.0]);
}

#[test]
fn no_change_to_the_plain_state_makes_loading_or_playing_on_panic() {
    let folder = tempfile::tempdir().unwrap();
    let (template, inputs) = solutions().find(|(template, _)| template.name == "chamber").unwrap();
    let mut world = begun(template, folder.path());
    inputs[..inputs.len() / 2].iter().for_each(|input| world.step(input));
    let (mut saved, mut random, mut refused) = (saving::save(&world).unwrap(), fastrand::Rng::with_seed(1), 0);
    as_of_another_build(&mut saved);
    for _ in 0..150 {
        let mut changed = saved.clone();
        let at = random.usize(..changed.state.len());
        changed.state[at] = random.u8(..);
        match saving::load(&changed, world.baked(), &world.scene.assets, &SETUP.registry) {
            Ok(mut loaded) => loaded.hold(FORWARD, 0.05),
            Err(_) => refused += 1,
        }
    }
    assert!(refused > 50, "{refused}");
}

#[test]
fn simulate_saves_and_loads_and_refuses_a_damaged_file_with_the_reason() {
    let folder = tempfile::tempdir().unwrap();
    let run = |arguments: &str| transom(folder.path(), arguments);
    assert!(run("new game --template chamber").status.success());
    let level = std::fs::read_dir(folder.path().join("game")).unwrap().flatten().map(|entry| entry.file_name());
    let level = level.map(|name| name.into_string().unwrap()).find(|name| name.ends_with(".level.json")).unwrap();
    let simulate = |more: &str| run(&format!("simulate game/{level} --replay game/solution.replay.json --json{more}"));
    let hash =
        |more: &str| serde_json::from_slice::<serde_json::Value>(&simulate(more).stdout).unwrap()["state_hash"].clone();
    let (whole, early) = (hash(""), hash(" --seconds 6 --save half.tsave"));
    assert!(whole.is_string() && whole != early && hash(" --load half.tsave") == whole);
    let warns = || String::from_utf8_lossy(&simulate(" --load half.tsave").stderr).contains("another build or user");
    assert!(!warns());
    write(&folder.path().join(".home/saved_games.key"), "cut off");
    assert!(warns() && hash(" --load half.tsave").is_string());

    let mut bytes = std::fs::read(folder.path().join("half.tsave")).unwrap();
    write(&folder.path().join("short.tsave"), &bytes[..bytes.len() / 2]);
    bytes[400] ^= 1;
    write(&folder.path().join("bad.tsave"), bytes);
    for (more, reason) in [
        (" --load short.tsave", "short.tsave: not a saved game, or one that is cut off"),
        (" --load bad.tsave", "bad.tsave: damaged in state.cbor"),
        (" --save game/solution.replay.json", "solution.replay.json"),
    ] {
        let output = simulate(more);
        let said = String::from_utf8_lossy(&output.stderr).into_owned() + &String::from_utf8_lossy(&output.stdout);
        assert!(!output.status.success() && said.contains(reason), "{said}");
    }
}

#[test]
fn a_game_s_own_class_is_saved_with_serde_or_else_named() {
    #[derive(Default, serde::Serialize, serde::Deserialize)]
    struct Riser(f32);
    impl Behaviour for Riser {
        save_with_serde!();

        fn tick(&mut self, context: &mut Context) {
            self.0 += 1.0;
            context.place([0.0, self.0, 0.0], 0.0).unwrap();
        }
    }
    #[derive(Default)]
    struct Forgetful(#[allow(dead_code)] u8);
    impl Behaviour for Forgetful {}

    let mut classes = Classes::default();
    classes.add(Class::new("riser", "", Riser::default)).unwrap();
    classes.add(Class::new("forgetful", "", Forgetful::default)).unwrap();
    let mut game = Game::start(&pack_of(&Yard::new().level()), None, &classes).unwrap();
    let riser = game.spawn(Spawn::new("riser", [0.0; 3])).unwrap();
    game.advance(0.25, &Default::default());
    let saved = game.save().unwrap();
    game.advance(0.5, &Default::default());
    game.load(&saved).unwrap();
    game.advance(0.25, &Default::default());
    assert_eq!((saved.time(), game.get(riser).unwrap().position()[1]), (0.25, 32.0));

    game.spawn(Spawn::new("forgetful", [0.0; 3])).unwrap();
    assert!(game.save().err().unwrap().to_string().starts_with("an entity of the class forgetful cannot be saved"));
}
