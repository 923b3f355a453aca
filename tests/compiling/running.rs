use std::fs::File;
use std::path::Path;
use std::sync::Arc;

use egui::Key;
use serde_json::{Value, json};

use super::yard_map;
use crate::command_line::json_of;
use crate::support::driver::Driver;
use crate::support::*;

/// What the tests' profiles run in place of a compiler. It takes a mode and a map after `--`.
#[test]
#[ignore = "other tests run it as a program"]
fn stand_in() {
    let arguments = Vec::from_iter(std::env::args().skip_while(|argument| argument != "--").skip(1));
    let [mode, map, ..] = &arguments[..] else { return };
    let (map, text) = (Path::new(map), std::fs::read_to_string(map).unwrap_or_default());
    let line_of = |word: &str| text.lines().position(|line| line.contains(word)).unwrap() + 1;
    println!();
    match mode.as_str() {
        "build" => {
            println!("\x1b[33mWARNING:\x1b[0m {}[line {}]: odd bush", map.display(), line_of("bush"));
            eprintln!("Warning: Entity 3, Brush 0: odd door");
            write(&map.with_extension("bsp"), &text);
        }
        "fail" => {
            println!("************ ERROR ************\n{}[line {}]: bad key", map.display(), line_of("sounds"));
            std::process::exit(3);
        }
        "leak" => write(&map.with_extension("pts"), "0 0 24\n0 0 100\n0 0 200\n300 0 200\n"),
        "hang" => {
            let held = File::create("held").unwrap();
            held.lock().unwrap();
            println!("Thinking");
            std::thread::sleep(std::time::Duration::from_secs(120));
        }
        _ => write(Path::new("started"), arguments[1..].join("|")),
    }
}

/// Each preset is named as the mode of its tool.
fn write_profile(folder: &Path, home: &str) {
    let run = |rest: &str| format!("compiling::running::stand_in --exact --ignored --nocapture -- {rest}");
    let preset = |mode: &str| {
        json!({ "name": mode, "steps": [
            { "step": "export", "to": "${MAP_FULL_NAME}" },
            { "step": "tool", "program": "${qbsp}", "arguments": run(&format!("{mode} ${{MAP_FULL_NAME}}")) },
            { "step": "copy", "from": "*.bsp", "to": "${GAME_DIR_PATH}/${MODS[-1]}/maps" },
            { "step": "launch", "program": "${qbsp}", "arguments": run("game ${MAP_BASE_NAME} ${GAME_DIR_PATH} $HOME;x") },
        ] })
    };
    let mut presets = Vec::from(["build", "fail", "leak", "hang"].map(preset));
    presets.push(json!({ "name": "Final", "steps": presets[0]["steps"] }));
    let over = |step: Value| json!({ "name": step["step"], "steps": [{ "step": "export", "to": "a.map" }, step] });
    presets.push(over(json!({ "step": "export", "to": "${MAP_DIR_PATH}/a.map" })));
    presets.push(over(json!({ "step": "copy", "from": "a.map", "to": "${MAP_DIR_PATH}" })));
    let compile = json!({ "programs": { "qbsp": std::env::current_exe().unwrap() }, "presets": presets });
    let profile = json!({
        "format": "transom-game", "format_version": 1, "name": "Test", "folder": folder.join("my game"), "base": "id1",
        "compile": compile,
    });
    std::fs::create_dir_all(folder.join("my game/id1")).unwrap();
    write(&folder.join(home).join("games/test.json"), profile.to_string());
}

fn map_text() -> String {
    format!("// Game: Test\n// Format: Standard\n{}", yard_map())
}

pub fn project() -> tempfile::TempDir {
    let folder = tempfile::tempdir().unwrap();
    write_profile(folder.path(), ".home");
    write(&folder.path().join("a.map"), map_text());
    folder
}

/// Of a command that fails.
#[track_caller]
fn failure(folder: &Path, arguments: &str) -> Value {
    let output = transom(folder, &format!("{arguments} --json"));
    assert_eq!(output.status.code(), Some(1), "{}", String::from_utf8_lossy(&output.stderr));
    serde_json::from_slice(&output.stdout).unwrap()
}

/// The same command, with the code that its refusal gives.
#[track_caller]
pub fn accepting(folder: &Path, arguments: &str) -> String {
    format!("{arguments} --accept {}", failure(folder, arguments)["accept"].as_str().unwrap())
}

fn places(report: &Value) -> Vec<(&str, u64)> {
    let place = |problem: &'_ Value| u64::from_str_radix(problem["object"].as_str().unwrap_or("0"), 16).unwrap();
    report["problems"]
        .as_array()
        .unwrap()
        .iter()
        .map(|problem| (problem["kind"].as_str().unwrap(), place(problem)))
        .collect()
}

#[test]
fn nothing_runs_until_its_exact_commands_are_accepted() {
    let project = project();
    let (folder, bsp) = (project.path(), project.path().join("my game/id1/maps/a.bsp"));
    json_of(folder, "check a.map");
    let refusal = failure(folder, "compile a.map");
    assert!(refusal["commands"][1].as_str().unwrap().ends_with("-- build a.map"), "{refusal}");
    assert!(refusal["error"].as_str().unwrap().contains("--accept"));
    failure(folder, "compile a.map --accept 0123456789abcdef");
    assert!(!bsp.exists() && !folder.join(".home/compiled").exists());

    let command = accepting(folder, "compile a.map");
    // The bush is the second brush, and the door's the seventh object.
    assert_eq!(places(&json_of(folder, &command)), [("compile", 2), ("compile", 7)]);
    assert!(std::fs::read_to_string(&bsp).unwrap().starts_with(&map_text()));
    json_of(folder, "compile a.map");
    assert!(!folder.join("my game/started").exists());

    // Neither a changed profile nor a map's own choice of a mod is covered.
    write(&folder.join("a.map"), map_text().replacen("\"\n{", "\"\n\"_tb_mod\" \"other\"\n{", 1));
    assert!(failure(folder, &command)["commands"][2].as_str().unwrap().contains("other"));
    write(&folder.join("a.map"), map_text().replacen("\"\n{", "\"\n\"_tb_mod\" \"../up\"\n{", 1));
    assert!(failure(folder, &command)["error"].as_str().unwrap().contains("no plain name"));
    write(&folder.join("a.map"), map_text());
    let profile = folder.join(".home/games/test.json");
    write(&profile, std::fs::read_to_string(&profile).unwrap().replace("-- build", "-- fail"));
    assert!(failure(folder, &command)["accept"].is_string());
}

#[test]
fn a_maps_name_is_one_argument_and_no_option_and_there_is_no_shell() {
    let project = project();
    let folder = project.path();
    write(&folder.join("-x;+quit.map"), map_text());
    json_of(folder, &accepting(folder, "compile ./-x;+quit.map --launch"));
    let expected = format!("_x__quit|{}|$HOME;x", folder.join("my game").display());
    wait_until("the game", || {
        std::fs::read_to_string(folder.join("my game/started")).is_ok_and(|text| text == expected)
    });
}

#[test]
fn an_error_or_a_leak_ends_the_run_and_leads_to_its_entity() {
    let project = project();
    let folder = project.path();
    let failed = failure(folder, &accepting(folder, "compile a.map --preset fail"));
    assert_eq!(places(&failed), [("compile", 6), ("compile", 0)]);
    let leaked = failure(folder, &accepting(folder, "compile a.map --preset leak"));
    assert_eq!(places(&leaked), [("leak", 3)]);
    assert!(!folder.join("my game/id1/maps").exists());
    // The old trail is not taken for the next run's.
    json_of(folder, &accepting(folder, "compile a.map"));
    assert!(failure(folder, "compile a.map --preset none")["error"].as_str().unwrap().contains("only build, fail"));
}

#[test]
fn no_step_replaces_the_map_itself() {
    let project = project();
    for preset in ["export", "copy"] {
        let report = failure(project.path(), &accepting(project.path(), &format!("compile a.map --preset {preset}")));
        assert!(report["error"].as_str().unwrap().contains("the file that is being read"), "{report}");
        assert_eq!(std::fs::read_to_string(project.path().join("a.map")).unwrap(), map_text());
    }
}

fn editor_with(preset: &str) -> Driver {
    let folder = Arc::new(tempfile::tempdir().unwrap());
    write_profile(folder.path(), "home");
    write(&folder.path().join("a.map"), map_text());
    let mut editor = Driver::start_in(folder);
    editor.drop_file("a.map");
    editor.click("Start editing");
    editor.click("Window");
    editor.click("Compile");
    editor.click("Preset");
    editor.click(preset);
    editor
}

#[test]
fn the_panel_compiles_unsaved_edits_once_accepted_and_a_warning_selects_its_brush() {
    let mut editor = editor_with("build");
    editor.click("Compile for the game");
    editor.keys(&[Key::Enter]);
    assert!(!editor.path("home/compiled").exists() && !editor.shows("Accept and run"));
    editor.click("Compile for the game");
    editor.click("Accept and run");
    editor.wait_until("the compile", |editor| editor.shows("Done in"));
    editor.click("2 problems");
    editor.click("Warning: Entity 3, Brush 0: odd door");
    let holder = editor.document().object(editor.selected().parent.unwrap()).unwrap();
    assert!(editor.selected().brush().is_some() && holder.entity().unwrap().class == "func_door");

    editor.command("Delete");
    editor.click("Compile for the game");
    let bsp = editor.path("my game/id1/maps/a.bsp");
    editor.wait_until("the edit", |_| !std::fs::read_to_string(&bsp).unwrap().contains("func_door"));
    assert_eq!(std::fs::read_to_string(editor.path("a.map")).unwrap(), map_text());
}

#[test]
fn a_leaks_trail_can_be_followed() {
    let mut editor = editor_with("leak");
    editor.click("Compile for the game");
    editor.click("Accept and run");
    editor.wait_until("the leak", |editor| editor.shows("It leaks"));
    editor.settle();
    editor.click("Follow");
    // The camera is at the start, and looks up the trail.
    assert!(editor.at([0.0, 6.25, 0.0]).distance(editor.find("Level view")) < 10.0);
}

#[test]
fn stop_ends_the_program() {
    let mut editor = editor_with("hang");
    editor.click("Compile for the game");
    editor.click("Accept and run");
    editor.wait_until("its output", |editor| editor.shows("Thinking"));
    let work = std::fs::read_dir(editor.path("home/compiled")).unwrap().flatten().find(|entry| entry.path().is_dir());
    let held = File::open(work.unwrap().path().join("held")).unwrap();
    assert!(held.try_lock().is_err());
    editor.click("Stop compiling");
    editor.wait_until("its end", |editor| editor.shows("Stopped") && held.try_lock().is_ok());
}

#[test]
fn a_missing_program_is_asked_for_and_kept_in_the_profile() {
    let mut editor = editor_with("build");
    editor.click("Compile steps…");
    editor.click("Use the usual presets");
    editor.click("Save steps");
    editor.click("Compile for the game");
    assert!(editor.shows("no program is chosen for \"vis\""));
    editor.click("Path of vis");
    editor.enter("/tools/vis");
    let profile: Value = serde_json::from_slice(&std::fs::read(editor.path("home/games/test.json")).unwrap()).unwrap();
    assert_eq!(
        (&profile["compile"]["programs"]["vis"], &profile["compile"]["presets"]),
        (&json!("/tools/vis"), &Value::Null)
    );
}
