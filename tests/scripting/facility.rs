//! The templates that have it, and their solutions.

use serde_json::Value;

use super::*;

fn report(folder: &std::path::Path, arguments: &str) -> Value {
    let output = transom(folder, &format!("{arguments} --json"));
    assert!(output.status.success(), "{arguments}: {}", String::from_utf8_lossy(&output.stderr));
    serde_json::from_slice(&output.stdout).unwrap()
}

#[test]
fn its_replay_finishes_it_in_order_with_one_hash_from_the_level_and_from_its_pack() {
    let folder = tempfile::tempdir().unwrap();
    let run = |arguments: &str| report(folder.path(), arguments);
    run("new . --template facility");
    assert_eq!(run("export facility.level.json -o facility.tpack")["problems"], Value::Array(Vec::new()));
    let solve = |scene: &str| run(&format!("simulate {scene} --replay solution.replay.json --must-finish"));
    let of_level = solve("facility.level.json");
    assert!(of_level["faults"][0].is_null(), "{of_level}");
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
    assert_eq!(solve("facility.tpack"), of_level);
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
    let run = |arguments: &str| report(folder.path(), arguments);
    run("new . --template showcase");
    assert_eq!(run("export showcase.level.json -o showcase.tpack")["problems"], Value::Array(Vec::new()));
    let solve = |scene: &str| run(&format!("simulate {scene} --replay solution.replay.json --must-finish"));
    let of_level = solve("showcase.level.json");
    assert!(of_level["faults"][0].is_null(), "{of_level}");
    let mut senders = of_level["events"].as_array().unwrap().iter().map(|event| &event["from"]);
    let steps = ["Cutter", "Weighing plate", "Gun", "Hall button", "In the lobby", "Key", "Receiver", "Reactor"];
    assert!(steps.iter().all(|step| senders.any(|sender| sender == step)), "{of_level}");
    assert_eq!(solve("showcase.tpack"), of_level);
}
