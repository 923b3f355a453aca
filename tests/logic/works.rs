//! The template, and its solution.

use serde_json::Value;

use super::*;

#[test]
fn its_replay_finishes_it_in_order_with_one_hash_from_the_level_and_from_its_pack() {
    let folder = tempfile::tempdir().unwrap();
    let run = |arguments: &str| {
        let output = transom(folder.path(), &format!("{arguments} --json"));
        (output.status.success(), serde_json::from_slice::<Value>(&output.stdout).unwrap())
    };
    assert!(run("new . --template works").0);
    assert_eq!(run("export works.level.json -o works.tpack").1["problems"], Value::Array(Vec::new()));
    let solve = |scene: &str| run(&format!("simulate {scene} --replay solution.replay.json --must-finish"));
    let (passed, first) = solve("works.level.json");
    assert!(passed && first["finished"] == true && first["faults"][0].is_null(), "{first}");
    let text = |event: &Value| ["from", "to", "input"].map(|key| event[key].as_str().unwrap()).join(" > ");
    let expected = [
        "Gallery exit > Welcome > play",
        "Foot of the stairs > Stairs > break",
        "Button > First door > open",
        "Switch > Launcher > enable",
        "Catcher > Second dropper > enable",
        "Cube falls > Thanks > play",
        "Cube burns > Exit door > open",
        "Cube is gone > Cube > remove",
        "Goal > Farewell > play",
    ];
    assert_eq!(Vec::from_iter(first["events"].as_array().unwrap().iter().map(text)), expected);
    assert_eq!([solve("works.level.json").1, solve("works.tpack").1], [first.clone(), first]);
    assert!(!run("simulate works.tpack --replay solution.replay.json --seconds 5 --must-finish").0);
}

#[test]
fn its_start_has_triggers_in_view_and_its_stairs_fall_apart() {
    let mut world = play(&template("works"), &assets_with([]));
    let (mut overlay, viewing) =
        (transom_core::Overlay::default(), transom_world::ViewSettings::new(world.player_camera().unwrap(), 1.6));
    transom_overlays::draw_marks(
        &world,
        &viewing,
        transom_overlays::Marks { triggers: true, ..Default::default() },
        &[],
        &mut overlay,
    );
    assert!(overlay.labels.iter().any(|(_, text)| text == "Gallery exit"), "{:?}", overlay.labels);
    let before = world.loose_masses().count();
    pilot::Pilot::walk_to(&mut world, 0.0, 1.0);
    // Seven steps, and the first cube.
    assert_eq!(world.loose_masses().count(), before + 8);
    assert!(world.captions()[0].starts_with("Welcome"));
}
