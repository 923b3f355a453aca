//! Game profiles: setting one up, and its classes and art in a map.

use egui::Key;
use serde_json::{Value, json};
use transom_codecs::map::read_map;
use transom_interop::game::{Engine, Profile};

use crate::command_line::json_of;
use crate::exports::quake_wad;
use crate::support::driver::{CTRL, Driver};
use crate::support::map_text::{brush, entity, of_class, open, room};
use crate::support::*;

const FGD: &str = r#"
@BaseClass = Flagged [ spawnflags(flags) = [ 1 : "Ambush" : 0  4 : "Asleep" : 1 ] ]
@PointClass base(Flagged) size(-16 -16 -24, 16 16 40) color(220 0 0) model("progs/ogre.obj") = monster_ogre : "Throws things."
[
    health(integer) : "Health" : 200
    mood(choices) : "Mood" : 0 = [ 0 : "Calm" 2 : "Angry" ]
    output OnDeath(void) : "It has died."
    input Wake(void) : "Wakes it."
]
@PointClass = info_player_start []
@PointClass = light []
@SolidClass = func_wall []
"#;

const CONFIG: &str = r#"{
    "version": 9, "name": "Ogres", "fileformats": [ { "format": "Valve" }, { "format": "Standard" } ],
    // TrenchBroom allows comments.
    "filesystem": { "searchpath": "id1", "packageformat": { "extension": ".pak", "format": "idpak" } },
    "materials": { "root": "textures", "extensions": [".D"], "palette": "gfx/palette.lmp", "attribute": "wad" },
    "entities": { "definitions": [ "ogres.fgd" ], "defaultcolor": "0.6 0.6 0.6 1.0" }
}"#;

pub fn write_game(folder: &std::path::Path) {
    write(&folder.join("GameConfig.cfg"), CONFIG);
    write(&folder.join("ogres.fgd"), FGD);
    write(&folder.join("id1/progs/ogre.obj"), "v 0 0 0\nv 32 0 0\nv 0 32 0\nf 1 2 3\n");
}

fn ogre_map() -> String {
    let ogre = entity("classname=monster_ogre, targetname=bruno, origin=64 0 24, spawnflags=256", "");
    format!("// Game: Ogres\n{}{ogre}", room("wall", "").replace(") wall ", ") measure_grey "))
}

fn kinds(editor: &Driver) -> Vec<&'static str> {
    editor.document().problems().iter().map(|problem| problem.kind.name()).collect()
}

/// With the game set up from the problem that its map has.
fn with_ogre_map() -> Driver {
    let mut editor = Driver::with("Empty");
    write_game(&editor.path("game"));
    write(&editor.path("maps/a.map"), ogre_map());
    editor.drop_file("maps/a.map");
    assert_eq!(kinds(&editor), ["unknown-game", "unknown-class"]);
    editor.click("Problems tab");
    editor.click("Set it up…");
    editor.fill("Game's folder", &editor.path("game").display().to_string());
    assert!(editor.shows("4 entity classes"));
    editor.click("Save");
    editor
}

fn saved_keys(editor: &mut Driver, class: &str) -> Value {
    editor.chord(CTRL, Key::S);
    let map = read_map(&std::fs::read(editor.document().file().path().unwrap()).unwrap()).unwrap();
    let last = map.entities.iter().rfind(|entity| entity.class() == class).unwrap();
    json!(transom_interop::map_keys::properties(last, &["classname"]))
}

#[test]
fn a_game_is_set_up_by_its_folder_and_a_maps_first_line_picks_it_next_time() {
    let editor = with_ogre_map();
    assert_eq!(kinds(&editor), [""; 0]);
    let folder = editor.folder.clone();
    drop(editor);

    let mut editor = Driver::start_in(folder);
    editor.drop_file("maps/a.map");
    let (ogre, played) = (of_class(editor.document(), "monster_ogre"), editor.document().playable());
    let transom_level::Kind::Model(placement) = &played.get(ogre).unwrap().kind else { panic!("it shows no model") };
    assert_eq!((placement.model.as_str(), kinds(&editor).len()), ("progs/ogre.obj", 0));
}

#[test]
fn the_inspector_has_the_definitions_fields_flags_and_outputs_and_follows_its_file() {
    let mut editor = with_ogre_map();
    editor.click("bruno");
    assert!(editor.shows("Throws things."));
    editor.fill("Value of health", "350");
    editor.click("Choose mood");
    editor.click("Angry");
    editor.click("Ambush");
    editor.fill("New key", "note");
    editor.enter("cross");
    editor.click("Add an output");
    editor.fill("Target", "bruno");
    editor.fill("Input", "Wake");
    assert_eq!(
        saved_keys(&mut editor, "monster_ogre"),
        json!({
            "targetname": "bruno", "origin": "64 0 24", "health": "350", "mood": "2", "spawnflags": "257",
            "note": "cross", "OnDeath": "bruno,Wake,,0,-1",
        })
    );

    write(&editor.path("game/ogres.fgd"), FGD.replace("Throws things", "Hurls rocks") + "@PointClass = [\n");
    editor.wait_until("the FGD is read again", |editor| editor.shows("Hurls rocks."));
    let problems = editor.document().problems();
    assert!(problems.iter().any(|problem| problem.message.contains("ogres.fgd, line 13")), "{problems:?}");
}

#[test]
fn a_new_map_is_a_sealed_room_in_the_games_dialect_and_takes_its_classes_from_the_palette() {
    let mut editor = with_ogre_map();
    editor.command("New map");
    editor.click("Choose its file…");
    editor.enter(editor.path("maps/a"));
    assert!(editor.shows("it exists already"));
    editor.enter(editor.path("maps/b"));
    let (document, text) = (editor.document(), std::fs::read_to_string(editor.path("maps/b.map")).unwrap());
    assert!(text.starts_with("// Game: Ogres\n// Format: Valve\n") && text.contains(") measure_grey [ "), "{text}");
    assert!(text.contains(" ] 0 1 1\n") && text.matches("// entity 0").count() == 1, "{text}");
    assert!(transom_bake::leak(&document.playable(), document.schemas(), document.assets()).is_none());
    assert_eq!(kinds(&editor), [""; 0]);

    // The camera is within the start's box, which must not catch the drop.
    editor.click("Entities tab");
    editor.click("others");
    editor.drag_in("monster_ogre class", [0.0, 0.0, 0.0]);
    let keys = saved_keys(&mut editor, "monster_ogre");
    assert!(keys["spawnflags"] == "4" && keys["origin"].as_str().unwrap().ends_with(" 24"), "{keys}");
}

#[test]
fn own_classes_are_written_as_an_fgd_that_reads_back_whole() {
    let folder = tempfile::tempdir().unwrap();
    json_of(folder.path(), "fgd . -o own.fgd");
    let read =
        transom_interop::game::LoadedDefinitions::read(&[folder.path().join("own.fgd")], None, &Default::default());
    let (door, own) =
        (read.classes.class("sliding_door").unwrap(), SETUP.environment.schemas.class("sliding_door").unwrap());
    assert_eq!(read.errors, []);
    assert_eq!((door.inputs().len(), door.outputs().len()), (own.inputs.len(), own.outputs.len()));
    assert_eq!(door.key("direction").unwrap().rows.len(), 6);
}

#[test]
fn the_last_wad_wins_and_each_is_found_however_its_path_was_written() {
    let folder = tempfile::tempdir().unwrap();
    let mut second = quake_wad("wall");
    second[52..392].fill(200);
    write(&folder.path().join("wads/first.wad"), quake_wad("wall"));
    write(&folder.path().join("wads/second.wad"), second);
    let texel = |wads: &str| {
        let world = entity(&format!("classname=worldspawn, wad={wads}"), &brush([0; 3], [8; 3], "WALL"));
        let document = open(&folder.path().join("mapsrc/a.map"), world);
        assert!(document.problems().iter().all(|problem| !problem.kind.name().starts_with("missing")), "{wads}");
        document.assets().material(&"WALL".into()).texture.as_ref().unwrap().texels[0]
    };
    let [first, second] = ["../wads/first.wad", "../wads/second.wad"].map(texel);
    assert_ne!(first, second);
    assert_eq!(texel("../wads/first.wad;../wads/second.wad"), second);
    for spelling in ["wads/first.wad", "C:\\Sierra\\Half-Life\\wads\\first.wad", "../WADS/First.WAD"] {
        assert_eq!(texel(&format!("../wads/second.wad;{spelling}")), first, "{spelling}");
    }
}

#[test]
fn textures_are_found_two_folders_above_a_map() {
    let folder = tempfile::tempdir().unwrap();
    write(&folder.path().join("assets/textures/stone/worn.png"), built_in(GREY));
    let text = room("wall", "").replace(") wall ", ") stone/worn ");
    assert_eq!(open(&folder.path().join("assets/maps/one/one.map"), text).problems(), []);
}

#[test]
fn quakes_gold_letters_survive_a_level() {
    let (folder, gold) = (tempfile::tempdir().unwrap(), b"\x90\xc7\xef\xec\xe4\x91");
    write(
        &folder.path().join("a.map"),
        [b"{\n\"classname\" \"worldspawn\"\n\"message\" \"", &gold[..], b"\"\n}\n"].concat(),
    );
    json_of(folder.path(), "import a.map -o a.level.json");
    json_of(folder.path(), "export a.level.json -o b.map");
    let exported = std::fs::read(folder.path().join("b.map")).unwrap();
    assert!(exported.windows(6).any(|bytes| bytes == gold), "{}", String::from_utf8_lossy(&exported));
}

#[test]
fn a_patch_is_reshaped_by_its_control_points() {
    let rows = [0, 32, 64].map(|y| format!("( {} )\n", [0, 32, 64].map(|x| format!("( {x} {y} 0 0 0 )")).join(" ")));
    let text = entity(
        "classname=worldspawn",
        &format!("{{\npatchDef2\n{{\nmeasure_grey\n( 3 3 0 0 0 )\n(\n{})\n}}\n}}\n", rows.concat()),
    );
    let mut editor = Driver::with("Empty");
    write(&editor.path("a.map"), &text);
    editor.drop_file("a.map");
    editor.command("Select all");
    editor.keys(&[Key::F, Key::V]);
    editor.settle();
    editor.pick(egui::Modifiers::NONE, [1.0, 0.0, -1.0]);
    editor.keys(&[Key::PageUp, Key::PageUp, Key::Delete]);
    assert!(editor.shows("not removed"));
    editor.chord(CTRL, Key::S);
    assert_eq!(std::fs::read_to_string(editor.path("a.map")).unwrap(), text.replace("( 32 32 0 ", "( 32 32 16 "));
}

#[test]
fn a_map_that_another_program_saves_is_read_again_unless_it_has_unsaved_edits() {
    let mut editor = with_ogre_map();
    write(&editor.path("maps/a.map"), ogre_map().replace("bruno", "hugo"));
    editor.wait_until("it is read again", |editor| editor.shows("hugo"));
    editor.fill("Find object", "ogre");
    editor.click("hugo");
    editor.click("Ambush");
    write(&editor.path("maps/a.map"), ogre_map());
    editor.wait_until("the warning", |editor| editor.shows("changed by another program"));
    assert_eq!(editor.selected().name, "hugo");
}

#[test]
fn a_lone_fgd_tells_its_engine_by_its_classes() {
    let folder = tempfile::tempdir().unwrap();
    let engine = |class: &str| {
        write(&folder.path().join("a.fgd"), format!("@PointClass = {class} []"));
        Profile::detect(&folder.path().join("a.fgd")).unwrap().engine
    };
    assert_eq!(
        ["logic_relay", "multi_manager", "crate"].map(engine),
        [Engine::Source, Engine::HalfLife, Engine::Other]
    );
}
