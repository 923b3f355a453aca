use std::path::Path;

use serde_json::{Value, json};
use transom_core::Texture;

use crate::support::*;

/// The JSON of a command that succeeds.
#[track_caller]
pub fn json_of(folder: &Path, arguments: &str) -> Value {
    let output = transom(folder, &format!("{arguments} --json"));
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    serde_json::from_slice(&output.stdout).unwrap()
}

#[test]
fn a_project_is_made_checked_exported_and_is_the_same_from_its_pack() {
    let folder = tempfile::tempdir().unwrap();
    let (home, run) = (folder.path(), |arguments: &str| json_of(folder.path(), arguments));
    run("new yard --template room");
    assert!(home.join("yard/starter/effects/fire.aur").is_file());
    assert_eq!(run("check yard/room.level.json"), json!({ "problems": [] }));
    let objects = json!({ "brush": 16, "entity": 10, "model": 11 });
    assert_eq!(run("inspect yard/room.level.json"), json!({ "format_version": 1, "objects": objects }));

    write(
        &home.join("walk.json"),
        r#"{"format": "transom-replay", "format_version": 1, "inputs": [{"ticks": 32, "walk": [0, 1]}]}"#,
    );
    let look = |scene: &str, picture: &str| {
        run(&format!("render {scene} -o {picture} --size 96x64 --time 1 --eye 3,2,4 --target -1,1,-1"))
    };
    let (played, drawn) =
        (run("simulate yard/room.level.json --replay walk.json"), look("yard/room.level.json", "level.png"));
    assert!(played["player"][2].as_f64().unwrap() < 3.5 && drawn["particles"].as_u64().unwrap() > 50);
    assert_ne!(played["state_hash"], run("simulate yard/room.level.json --seconds 0.5")["state_hash"]);
    run("export yard/room.level.json -o first.tpack");
    run("export yard/room.level.json -o second.tpack");
    std::fs::remove_dir_all(home.join("yard")).unwrap();

    let bytes = |name| std::fs::read(home.join(name)).unwrap();
    assert!(bytes("first.tpack") == bytes("second.tpack"));
    assert_eq!((run("simulate first.tpack --replay walk.json"), look("first.tpack", "pack.png")), (played, drawn));
    assert_eq!(Texture::read(&bytes("pack.png"), "png"), Texture::read(&bytes("level.png"), "png"));
    let packed = run("inspect first.tpack");
    let holds = |file: &str| packed["files"].as_array().unwrap().contains(&file.into());
    assert!(
        packed["objects"] == objects
            && holds("starter/sprites/smoke.spr")
            && holds("starter/models/starter_palette.png")
    );
}

#[test]
fn a_lone_model_or_script_is_described_and_imported() {
    let folder = tempfile::tempdir().unwrap();
    let run = |arguments: &str| json_of(folder.path(), arguments);
    write(&folder.path().join("art/robot.DSE"), built_in(FIGURE));
    write(&folder.path().join("art/blob.aur"), blob_script([1, 0, 0]).replace("starter/sprites/glow.png", "own.png"));
    write(&folder.path().join("more/own.png"), built_in(GREY));
    let model = run("inspect art/robot.DSE --clip wave --frame 6");
    assert_eq!((&model["bones"], &model["animations"][1]), (&json!(11), &json!({ "name": "walk", "frames": 30 })));
    assert!(model["pose"]["max"][0].as_f64().unwrap() > model["bounds"]["max"][0].as_f64().unwrap() + 0.1);
    assert_eq!(run("import art/robot.DSE -o out/robot.level.json"), json!({ "problems": [] }));
    assert_eq!(run("import art/blob.aur -o out/bare.level.json")["problems"][0]["kind"], "missing-sprite");
    run("import art/blob.aur -o out/blob.level.json --assets more");
    assert_eq!(
        ["robot", "blob"].map(|name| run(&format!("check out/{name}.level.json"))["problems"].clone()),
        [json!([]), json!([])]
    );
    let particles = run("particles art/blob.aur --steps 64 --midpoint --copies 2");
    assert_eq!(
        (&particles["live"], &particles["oldest"]["rgba"]),
        (&json!({ "blob": 8, "source": 2 }), &json!([1.0, 0.0, 0.0, 1.0]))
    );
}

#[test]
fn failures_name_the_file_and_the_cause_and_set_the_status() {
    let folder = tempfile::tempdir().unwrap();
    json_of(folder.path(), "new . --template room");
    write(&folder.path().join("starter/effects/fire.aur"), "\n\nmaintype nothing");
    write(&folder.path().join("cut.dse"), &built_in(CRATE)[..900]);
    write(&folder.path().join("cut.png"), &built_in(GREY)[..90]);
    write(&folder.path().join("old.tpack"), "precious");
    write(&folder.path().join("new.level.json"), r#"{"format": "transom-level", "format_version": 9}"#);
    let cases = [
        ("check room.level.json", 1, "starter/effects/fire.aur, line 3: no block defines"),
        ("export room.level.json -o old.tpack", 1, "Not exported"),
        ("new . --template room", 1, "exists already"),
        ("inspect cut.dse", 1, "cut.dse, byte 240:"),
        ("inspect cut.png", 1, "cut.png:"),
        ("import cut.dse -o a.level.json", 1, "cut off"),
        ("render gone.level.json -o a.png", 1, "gone.level.json:"),
        ("simulate old.tpack", 1, "old.tpack: not a level pack"),
        ("check new.level.json", 1, "version 9 by a newer Transom"),
        ("new x --template castle", 2, "empty, showcase, room"),
        ("render room.level.json -o a.png --eye 1,nan,2", 2, "three numbers"),
        ("export room.level.json -o a.zip", 2, ".tpack"),
        ("render room.level.json -o old.tpack", 2, ".png"),
        ("import cut.dse -o old.tpack", 2, ".json"),
        ("convert cut.dse old.tpack", 2, ".glb"),
    ];
    for (arguments, status, complaint) in cases {
        let output = transom(folder.path(), arguments);
        let errors = String::from_utf8_lossy(&output.stderr);
        assert!(
            output.status.code() == Some(status) && errors.contains(complaint),
            "{arguments}: {:?}: {errors}",
            output.status
        );
        if status == 1 {
            let report = transom(folder.path(), &format!("{arguments} --json")).stdout;
            assert!(serde_json::from_slice::<serde_json::Value>(&report).unwrap()["error"].is_string(), "{arguments}");
        }
    }
    assert_eq!(std::fs::read(folder.path().join("old.tpack")).unwrap(), b"precious");
}
