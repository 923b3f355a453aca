//! The templates that have it, and their solutions.

use std::path::Path;

use serde_json::Value;

use super::*;
use crate::command_line::json_of;

/// Makes and exports a template with no problem, and gives the run of its solution, which has no fault.
fn solved(folder: &Path, name: &str) -> Value {
    json_of(folder, &format!("new . --template {name}"));
    assert_eq!(
        json_of(folder, &format!("export {name}.level.json -o {name}.tpack"))["problems"],
        Value::Array(Vec::new())
    );
    let of_level = solve(folder, &format!("{name}.level.json"));
    assert!(of_level["faults"][0].is_null(), "{of_level}");
    of_level
}

fn solve(folder: &Path, scene: &str) -> Value {
    json_of(folder, &format!("simulate {scene} --replay solution.replay.json --must-finish"))
}

#[test]
fn its_replay_finishes_it_in_order_with_one_hash_from_the_level_and_from_its_pack() {
    let folder = tempfile::tempdir().unwrap();
    let of_level = solved(folder.path(), "facility");
    let by_wire = of_level["events"].as_array().unwrap().iter().filter(|event| event["output"] != "");
    let mut steps = Vec::from_iter(by_wire.map(|event| ["from", "output"].map(|key| event[key].as_str().unwrap())));
    steps.dedup();
    let expected = [
        ["Key", "taken"],
        ["Checkpoint", "reached"],
        ["Receiver", "lit"],
        ["Controls", "used"],
        ["Reactor", "stopped"],
    ];
    assert_eq!(steps, expected);
    std::fs::remove_dir_all(folder.path().join("scripts")).unwrap();
    assert_eq!(solve(folder.path(), "facility.tpack"), of_level);
}

#[test]
fn a_new_project_leaves_a_script_of_the_same_name_alone() {
    let folder = tempfile::tempdir().unwrap();
    let (own, text) = (folder.path().join("scripts/reactor.luau"), class("reactor", ""));
    write(&own, &text);
    assert!(transom(folder.path(), "new . --template facility").status.success());
    assert!(std::fs::read_to_string(own).unwrap() == text && folder.path().join("scripts/terminal.luau").exists());
}

#[test]
fn the_showcase_has_no_problem_and_its_replay_finishes_it_from_the_level_and_from_its_pack() {
    let folder = tempfile::tempdir().unwrap();
    let of_level = solved(folder.path(), "showcase");
    let mut senders = of_level["events"].as_array().unwrap().iter().map(|event| &event["from"]);
    let steps = [
        "Cutter",
        "Weighing plate",
        "Gun",
        "Hall button",
        "Catcher",
        "On the catwalk",
        "Main switch",
        "In the lobby",
        "Key",
        "Receiver",
        "Reactor",
    ];
    assert!(steps.iter().all(|step| senders.any(|sender| sender == step)), "{of_level}");
    assert_eq!(solve(folder.path(), "showcase.tpack"), of_level);
}
