//! Packs and glTF, a game's own classes, and the runtime's API.

use std::path::Path;
use std::process::{Command, Stdio};

use egui::{Key, Modifiers};
use glam::DVec3;
use serde_json::Value;
use transom::export::{Exporter, Format};
use transom_core::Id;
use transom_document::{Document, Motion, ops, storage};
use transom_level::{Group, Kind, Object};
use transom_runtime::{Behaviour, Class, Classes, Context, Entity, Game, Input, Spawn};
use transom_scene::pack::Pack;
use transom_starter::TEMPLATES;

use crate::support::driver::Driver;
use crate::support::scenes::{self, block, level_of, model};
use crate::support::yard::{Yard, at, boxed};
use crate::support::{SETUP, built_in, exported, pack_of, session, session_in, template, transom, wait_until, write};

const COIN_CLASS: &str = include_str!("../runtime/examples/classes.json");

fn run(folder: &Path, arguments: &str) -> Value {
    let output = transom(folder, &format!("{arguments} --json"));
    assert!(output.status.success(), "{arguments}: {}", String::from_utf8_lossy(&output.stderr));
    serde_json::from_slice(&output.stdout).unwrap()
}

#[test]
fn each_templates_pack_looks_and_plays_the_same_with_its_sources_gone_and_owes_nothing_to_edits() {
    for name in TEMPLATES.iter().map(|template| template.name) {
        let (folder, level) = (tempfile::tempdir().unwrap(), format!("p/{name}.level.json"));
        let home = folder.path();
        run(home, &format!("new p --template {name}"));
        let mut document = storage::open(&home.join(&level), &SETUP.environment).unwrap();
        let added = document
            .edit("Add", |tx| {
                tx.add([Object::new("", block([-1.0, 20.0, 0.0], [0.0, 21.0, 1.0], "starter/materials/concrete.png"))])
            })
            .unwrap();
        document.edit("Move", |tx| ops::apply_motion(tx, added, Motion::Move(DVec3::X))).unwrap();
        storage::save_as(&mut document, &home.join(&level)).unwrap();
        write(
            &home.join("walk.replay.json"),
            r#"{"format": "transom-replay", "format_version": 1, "inputs": [{"ticks": 96, "walk": [0, 1]}]}"#,
        );
        std::fs::create_dir(home.join("elsewhere")).unwrap();
        run(&home.join("elsewhere"), &format!("export ../{level} -o ../a.tpack"));
        assert!(exported(&document, Format::Pack) == std::fs::read(home.join("a.tpack")).unwrap(), "{name}");
        let outcome = |scene: &str| {
            run(home, &format!("render {scene} -o a.png --size 160x90 --time 0.5"));
            (
                std::fs::read(home.join("a.png")).unwrap(),
                run(home, &format!("simulate {scene} --replay walk.replay.json"))["state_hash"].clone(),
            )
        };
        let of_level = outcome(&level);
        std::fs::remove_dir_all(home.join("p")).unwrap();
        assert!(of_level == outcome("a.tpack"), "{name}");
    }
}

#[test]
fn a_pack_has_all_that_can_be_reached_and_no_more() {
    let folder = tempfile::tempdir().unwrap();
    let prefab = level_of([block([0.0; 3], [1.0; 3], "in_prefab.png")]);
    let files = [
        ("fx.aur", b"maintype a { name a sprite in_script.png }".to_vec()),
        ("hut.prefab", transom_level::write(&prefab)),
        ("stored.obj", b"v 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3\n".to_vec()),
    ];
    let images = ["in_script.png", "in_prefab.png", "unused.png", "excluded.png"]
        .map(|name| (name, built_in("starter/sprites/glow.png")));
    files.into_iter().chain(images).for_each(|(name, bytes)| write(&folder.path().join(name), bytes));
    let mut yard = Yard::new();
    yard.add("", at("emitter", [0.0; 3]).with("script", "fx.aur"));
    yard.push("", Kind::Prefab(transom_level::Instance::new(&"hut.prefab".into(), Default::default())));
    yard.add("", boxed("storage_box", [30.0; 3], [34.0; 3]));
    yard.push("", Kind::Model(model("stored.obj", [32.0; 3])));
    let (layer, hidden) = (
        yard.push("", Kind::Group(Group { layer: true, excluded: true, ..Group::default() })),
        yard.brush([5.0; 3], [6.0; 3], "excluded.png"),
    );
    yard.object(hidden).parent = Some(layer);
    let pack = Pack::read(&exported(&session_in(yard.level(), folder.path()).document, Format::Pack)).unwrap();
    let own = Vec::from_iter(pack.files.keys().map(|path| path.as_str()).filter(|path| !path.starts_with("starter/")));
    assert_eq!(own, ["fx.aur", "in_prefab.png", "in_script.png", "stored.obj"]);
}

#[test]
fn a_pack_keeps_every_setting_of_a_placed_model() {
    let (clip, plain) = ("walk".into(), model(crate::support::FIGURE, [0.0; 3]));
    let placement = transom_level::Placement { portalable: true, solid: false, clip, ..plain };
    let bytes = exported(&session(level_of([Kind::Model(placement.clone())])).document, Format::Pack);
    let (_, scene) = &Pack::read(&bytes).unwrap().levels[0];
    assert_eq!(scene.objects[&Id(1)].kind, transom_scene::SceneKind::Model(placement));
}

#[test]
fn a_damaged_or_escaping_entry_is_refused_by_name() {
    let mut pack = Pack::read(&exported(&session(template("room")).document, Format::Pack)).unwrap();
    let (mut bytes, name) = (pack.write(), b"levels/0/geometry.bin");
    let inside = bytes.windows(name.len()).position(|window| window == name).unwrap() + 200;
    bytes[inside] ^= 0x55;
    assert!(Pack::read(&bytes).unwrap_err().cause.contains("entry levels/0/geometry.bin"));
    pack.files.insert("../../evil".into(), [1].into());
    assert!(Pack::read(&pack.write()).unwrap_err().cause.contains("evil: its name leads outside"));
}

#[test]
fn an_export_that_fails_or_is_stopped_midway_leaves_the_old_pack() {
    let folder = tempfile::tempdir().unwrap();
    for (name, image) in [("a", "glow"), ("b", "spark")] {
        write(
            &folder.path().join(format!("{name}/{name}.level.json")),
            transom_level::write(&level_of([block([0.0; 3], [1.0; 3], "wall.png")])),
        );
        write(&folder.path().join(format!("{name}/wall.png")), built_in(&format!("starter/sprites/{image}.png")));
    }
    run(folder.path(), "export a/a.level.json -o out.tpack");
    let before = std::fs::read(folder.path().join("out.tpack")).unwrap();
    let failed = transom(folder.path(), "export a/a.level.json b/b.level.json -o out.tpack");
    assert!(
        failed.status.code() == Some(1) && String::from_utf8_lossy(&failed.stderr).contains("mean different files")
    );
    assert!(
        std::fs::read(folder.path().join("out.tpack")).unwrap() == before
            && std::fs::read_dir(folder.path()).unwrap().count() == 3
    );
    let stop = transom_jobs::Progress::default();
    stop.cancel();
    assert!(Exporter::new(&[&session(template("room")).document], Format::Pack).unwrap().run(&stop).is_err());
}

fn glb_json(name: &str) -> Value {
    glb_json_of(&session(template(name)).document)
}

fn glb_json_of(document: &Document) -> Value {
    crate::support::glb_json(&exported(document, Format::Glb))
}

#[test]
fn gltf_has_what_is_seen_as_meshes_and_the_rest_in_extras() {
    let [works, forest, room] = ["works", "forest", "room"].map(glb_json);
    let nodes = |file: &Value| file["nodes"].as_array().unwrap().clone();
    let unseen = Vec::from_iter(nodes(&works).into_iter().filter(|node| {
        let extras = &node["extras"]["transom"];
        extras["class"] == "trigger" || extras["kind"] == "collider" || extras["stored"] == true
    }));
    assert!(
        unseen.len() > 10
            && unseen.iter().all(|node| node["mesh"].is_null() && node["extras"]["transom"]["id"].is_string())
    );
    assert!(unseen.iter().any(|node| node["extras"]["transom"]["wires"][0]["to"]["id"].is_string()));
    let body = |node: &Value| node["extensions"]["OMI_physics_body"].clone();
    let has_shape = |node: &Value, role: &str| {
        let children = node["children"]
            .as_array()
            .into_iter()
            .flatten()
            .map(|child| &works["nodes"][child.as_u64().unwrap() as usize]);
        children.chain([node]).any(|own| body(own)[role]["shape"].is_number())
    };
    for node in nodes(&works).iter().filter(|node| node["extras"]["transom"]["stored"] != true) {
        let extras = &node["extras"]["transom"];
        let motion = [("prop", "dynamic"), ("sliding_door", "kinematic")]
            .into_iter()
            .find(|(class, _)| extras["class"] == *class);
        assert!(motion.is_none_or(|(_, motion)| body(node)["motion"]["type"] == motion), "{node}");
        assert!(
            has_shape(node, "collider") || motion.is_none() && extras["kind"] != "collider" && extras["solid"] != true,
            "{node}"
        );
        assert!(has_shape(node, "trigger") || extras["class"] != "trigger", "{node}");
    }
    let instances = |node: &Value| node["extensions"]["EXT_mesh_gpu_instancing"]["attributes"]["TRANSLATION"].as_u64();
    let trees = nodes(&forest)
        .iter()
        .filter_map(instances)
        .map(|at| forest["accessors"][at as usize]["count"].as_u64().unwrap())
        .sum::<u64>();
    let trunks =
        nodes(&forest).iter().filter(|node| node["name"].is_null() && body(node)["collider"].is_object()).count();
    assert!(trees > 1000 && trunks > 1000 && nodes(&forest).len() < trunks + 300, "{trees} trees, {trunks} trunks");
    assert!(
        room["skins"].as_array().unwrap().len() == 1
            && room["animations"].as_array().unwrap().iter().any(|animation| animation["name"] == "Figure: wave")
    );
    let assets = scenes::assets_with([("room.glb", exported(&session(template("room")).document, Format::Glb))]);
    let bounds = assets.model(&"room.glb".into()).bounds(None);
    assert!(
        bounds.min.abs_diff_eq([-7.5, -0.5, -6.5].into(), 1e-4) && bounds.max.abs_diff_eq([7.5, 4.5, 6.5].into(), 1e-4),
        "{bounds:?}"
    );
}

#[test]
fn gltf_says_which_materials_are_unlit() {
    let folder = tempfile::tempdir().unwrap();
    write(&folder.path().join("sign.material"), scenes::material(r#""unlit": true"#));
    let json = glb_json_of(&session_in(level_of([block([0.0; 3], [1.0; 3], "sign.material")]), folder.path()).document);
    let name = json["extensionsUsed"][0].as_str().unwrap();
    assert!(name == "KHR_materials_unlit" && json["materials"][0]["extensions"][name].is_object());
}

#[test]
fn watching_exports_again_on_each_save() {
    let folder = tempfile::tempdir().unwrap();
    let save = |count: usize| {
        write(&folder.path().join("a.level.json"), transom_level::write(&level_of(vec![scenes::sun(); count])))
    };
    save(1);
    let mut command = Command::new(env!("CARGO_BIN_EXE_transom"));
    let mut watching = command
        .current_dir(&folder)
        .args(["export", "a.level.json", "-o", "a.tpack", "--watch"])
        .stderr(Stdio::null())
        .spawn()
        .unwrap();
    let objects = || {
        std::fs::read(folder.path().join("a.tpack"))
            .map_or(0, |bytes| Pack::read(&bytes).unwrap().levels[0].1.objects.size())
    };
    wait_until("it exports", || objects() == 1);
    write(&folder.path().join("a.level.json"), "half saved");
    for count in [2, 3] {
        save(count);
        wait_until("it exports again", || objects() == count);
    }
    watching.kill().and_then(|()| watching.wait()).unwrap();
}

#[test]
fn watching_reports_a_fault_once() {
    let (folder, log) = (tempfile::tempdir().unwrap(), tempfile::NamedTempFile::new().unwrap());
    let level = folder.path().join("a.level.json");
    write(&level, "half saved");
    let mut command = Command::new(env!("CARGO_BIN_EXE_transom"));
    command.current_dir(&folder).args(["export", "a.level.json", "-o", "a.tpack", "--watch"]);
    let mut watching = command.stderr(log.reopen().unwrap()).spawn().unwrap();
    let said = || std::fs::read_to_string(&log).unwrap();
    wait_until("it complains", || said().contains("error:"));
    write(&level, transom_level::write(&level_of([scenes::sun()])));
    wait_until("it exports", || said().contains("Wrote"));
    watching.kill().and_then(|()| watching.wait()).unwrap();
    assert_eq!(said().matches("error:").count(), 1, "{}", said());
}

struct Coin;

impl Behaviour for Coin {
    fn touched(&mut self, context: &mut Context, visitor: Entity, _: bool) {
        context.fire("taken", "");
        context.send(visitor, "hurt", "5").unwrap();
        context.remove();
    }
}

#[test]
fn a_games_class_is_placed_and_wired_in_the_editor_exported_by_the_dialog_and_run_by_the_game()
-> Result<(), transom_runtime::Error> {
    let mut classes = Classes::default();
    let coin = || {
        Class::new("coin", "The player takes it by walking into it.", || Coin).volume().model("starter/models/ball.dse")
    };
    classes.add(
        coin().number("spin", 180.0, -720.0..=720.0, "In degrees a second.").output("taken", "The player has it."),
    )?;
    assert!(classes.to_json() == COIN_CLASS.replace("\r\n", "\n") && classes.add(coin()).is_err());

    let mut editor = Driver::with_floor();
    write(&editor.path("game.json"), classes.to_json());
    editor.command("Add entity classes");
    editor.enter(editor.path("game.json"));
    for (class, place) in [("Coin", [0.0, 0.25, 0.0]), ("Door", [3.0, 0.25, -2.0])] {
        editor.fill("Find entity class", class);
        editor.drag_in(&format!("{class} class"), place);
        if class == "Coin" {
            editor.fill("Spin", "90");
        }
        editor.click("Find entity class");
        editor.chord(Modifiers::COMMAND, Key::A);
        editor.keys(&[Key::Backspace, Key::Enter]);
    }
    editor.move_to(editor.find("Level view"));
    editor.keys(&[Key::K]);
    editor.drag(editor.at([0.0, 0.5, 0.0]), editor.at([3.0, 1.5, -2.0]));
    editor.save_as("game/first");
    write(&editor.path("game/second.level.json"), transom_level::write(&level_of([])));
    editor.chord(Modifiers::COMMAND, Key::E);
    editor.click("second");
    assert!(editor.shows("Warnings do not stop") && editor.shows("second: "));
    editor.click("Choose the file…");
    editor.enter(editor.path("game.tpack"));
    editor.wait_until("it reports", |editor| editor.shows("2 levels") && editor.shows("starter/models/ball.dse"));
    // The largest come first.
    editor.move_to(editor.find("starter/models/ball.dse"));
    editor.wait_until("the empty level is scrolled to", |editor| {
        editor.scroll(-1.0);
        editor.shows("Level: second")
    });

    let pack = transom_runtime::Pack::open(editor.path("game.tpack"))?;
    let (mut game, mut forward) = (Game::start(&pack, Some("first"), &classes)?, Input::default());
    let coin = game.find("Coin")[0];
    assert_eq!(game.get(coin).unwrap().number("spin"), Some(90.0));
    forward.walk = [0.0, 1.0];
    game.advance(0.5, &forward);
    assert_eq!(
        Vec::from_iter(game.take_events().iter().map(|event| (event.from, &*event.input))),
        [(Some(coin), "hurt"), (Some(coin), "open")]
    );
    let other = Game::new(&pack);
    assert!(game.get(coin).is_none() && other.get(coin).is_none(), "a handle is of one game");
    assert_eq!(other.get(other.find("Coin")[0]).unwrap().class(), "coin");
    Ok(())
}

#[test]
fn errors_block_the_dialog_and_lead_to_their_objects() {
    let mut editor = Driver::with("Empty");
    write(&editor.path("a.level.json"), transom_level::write(&level_of([Kind::Model(model("lost.dse", [0.0; 3]))])));
    editor.drop_file("a.level.json");
    editor.chord(Modifiers::COMMAND, Key::E);
    assert!(editor.shows("1 error must be mended") && !editor.shows("Choose the file"));
    editor.click("lost.dse: this model is in none of the asset roots");
    assert!(editor.document().selection().contains(&Id(1)) && !editor.shows("must be mended"));
}

#[test]
fn a_class_file_that_changes_or_breaks_is_followed() {
    let folder = tempfile::tempdir().unwrap();
    let mut session = session_in(
        level_of([Kind::Entity(at("coin", [0.0; 3])), Kind::Entity(at("player_start", [0.0; 3]))]),
        folder.path(),
    );
    let mut after = |contents: &str| {
        write(&folder.path().join("classes.json"), contents);
        session.document.reload_assets();
        session.sync();
        (
            Vec::from_iter(session.document.problems().into_iter().map(|problem| problem.message)).concat(),
            session.document.indexes().usage.used_assets().len(),
            session.world().inspect(Id(1)).len(),
        )
    };
    assert_eq!(after(COIN_CLASS), (String::new(), 1, 1));
    assert!(
        after(&COIN_CLASS.replace("180.0", "999"))
            .0
            .starts_with("classes.json: class \"coin\": the default of \"spin\" must be")
    );
    let (problems, assets, actors) = after(&COIN_CLASS.replace("\"coin\"", "\"gem\""));
    assert!(problems.contains("\"coin\" is unknown") && (assets, actors) == (0, 0));
    let mut misspelt: serde_json::Value = serde_json::from_str(COIN_CLASS).unwrap();
    misspelt["classes"][0]["icon"] = "coinz".into();
    after(&misspelt.to_string());
    assert!(
        session
            .problems()
            .iter()
            .any(|problem| problem.kind.name() == "unknown-icon" && problem.message.contains("coinz"))
    );
}

#[test]
fn a_game_finds_spawns_copies_casts_and_reloads() -> Result<(), transom_runtime::Error> {
    let mut yard = Yard::new();
    yard.store("Spare cube", "prop");
    let mut game = Game::new(&pack_of(&yard.level()));
    let (made, copy) = (
        game.spawn(Spawn::new("prop", [0.0, 1.0, 0.0]).number("mass", 3.0))?,
        game.spawn_copy(game.find("spare*")[0], [3.0, 1.0, 0.0])?,
    );
    let refusals = [
        Spawn::new("cow", [0.0; 3]),
        Spawn::new("prop", [f32::NAN; 3]),
        Spawn::new("prop", [0.0; 3]).number("mass", -1.0),
        Spawn::new("prop", [0.0; 3]).flag("moo", true),
    ];
    assert!(refusals.into_iter().all(|spawn| game.spawn(spawn).is_err()) && game.send(made, "moo", "").is_err());
    let mut sideways = Input::default();
    sideways.walk = [1.0, 0.0];
    game.advance(0.5, &sideways);
    let under = |x: f32| game.cast_ray([x, 5.0, 0.0], [0.0, -2.0, 0.0], 9.0).map(|hit| hit.entity);
    assert_eq!([0.0, 3.0, 6.0, 99.0].map(under), [Some(Some(made)), Some(Some(copy)), Some(None), None]);
    let (place, spare) = (game.player_position(), game.find("spare*")[0]);
    assert!(game.send(spare, "disable", "").is_err() && game.get(made).unwrap().number("friction").is_some());
    yard.add("New", at("relay", [0.0; 3]));
    game.reload(&pack_of(&yard.level()))?;
    assert!(
        place[0] > 1.0 && game.player_position() == place && game.find("New").len() == 1 && game.get(made).is_none()
    );
    assert!(game.get(spare).is_none() && game.find("spare*") != [spare]);
    Ok(())
}

/// Answers its own call, and leaves once that has arrived.
struct Echo;

impl Behaviour for Echo {
    fn receive(&mut self, context: &mut Context, _: &str, value: &str) {
        if value == "again" { context.remove() } else { context.send(context.entity(), "call", "again").unwrap() }
    }
}

#[test]
fn a_behaviour_gets_what_it_sends_to_itself_and_only_a_second_class_of_a_name_is_refused()
-> Result<(), transom_runtime::Error> {
    let mut classes = Classes::default();
    classes.add(Class::new("transom_echo", "", || Echo))?;
    assert!(classes.add(Class::new("transom_echo", "", || Echo)).is_err());
    classes.add(Class::new("echo", "", || Echo).input("call", ""))?;
    let mut game = Game::start(&pack_of(&Yard::new().level()), None, &classes)?;
    let echo = game.spawn(Spawn::new("echo", [0.0; 3]))?;
    game.send(echo, "call", "")?;
    game.advance(0.1, &Input::default());
    assert!(game.get(echo).is_none());
    Ok(())
}

#[test]
fn a_mistake_in_a_class_file_is_named() {
    for (kind, cause) in
        [("\"choice\", \"choices\": []", "has no choices"), ("\"number\", \"min\": 2, \"max\": 1", "above its max")]
    {
        let spoilt = COIN_CLASS.replacen(
            "\"properties\": [",
            &format!("\"properties\": [{{\"name\": \"a\", \"type\": {kind}}},"),
            1,
        );
        assert!(transom_core::class_file::read(spoilt.as_bytes()).unwrap_err().cause.contains(cause));
    }
    let mut editor = Driver::with("Empty");
    write(&editor.path("game.json"), COIN_CLASS.replace("\"coin\"", "\"sun\""));
    editor.command("Add entity classes");
    editor.enter(editor.path("game.json"));
    assert!(editor.document().problems().iter().any(|problem| problem.message.contains("replaces the built-in class")));
}

/// With one texture of 16 by 16 texels.
pub fn quake_wad(name: &str) -> Vec<u8> {
    let name = format!("{name:\0<16}").into_bytes();
    let words = |words: &[u32]| Vec::from_iter(words.iter().flat_map(|word| word.to_le_bytes()));
    let texture = [name.clone(), words(&[16, 16, 40, 296, 360, 376]), vec![1; 340]].concat();
    [b"WAD2".to_vec(), words(&[1, 392]), texture, words(&[12, 380, 380, 0x44]), name].concat()
}

#[test]
fn a_folder_brings_the_wads_that_help_and_losing_one_stops_a_silent_export() {
    let mut editor = Driver::with("Empty");
    write(&editor.path("p/a.level.json"), transom_level::write(&level_of([block([0.0; 3], [1.0; 3], "grate")])));
    for name in ["grate", "other"] {
        write(&editor.path(&format!("art/{name}.wad")), quake_wad(name));
    }
    editor.drop_file("p/a.level.json");
    let lacks_it =
        |editor: &Driver| editor.document().problems().iter().any(|problem| problem.kind.name() == "missing-texture");
    assert!(lacks_it(&editor));
    editor.drop_file("art");
    assert!(!lacks_it(&editor) && editor.document().level().settings.asset_roots.len() == 2);

    editor.chord(Modifiers::COMMAND, Key::E);
    editor.settle();
    editor.click("Choose the file…");
    editor.enter(editor.path("a.tpack"));
    editor.wait_until("it reports", |editor| editor.shows("SIZE IN THE PACK"));
    editor.keys(&[Key::Enter]);
    editor.settle();
    std::fs::remove_file(editor.path("art/grate.wad")).unwrap();
    editor.chord(Modifiers::COMMAND, Key::E);
    assert!(editor.shows("Warnings do not stop") && lacks_it(&editor));
}
