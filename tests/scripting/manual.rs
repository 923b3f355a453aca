//! The game of `docs/scripting.md`, with its scripts as printed.

use transom::export::Format;
use transom_runtime::{Game, Pack};

use super::*;
use crate::support::pilot::{FORWARD, Pilot};

fn printed_scripts() -> Vec<(&'static str, &'static str)> {
    let blocks = include_str!("../../docs/scripting.md").split("```luau").skip(1);
    let texts = blocks.map(|block| block.split("```").next().unwrap().trim_start());
    texts.map(|text| (text.strip_prefix("-- scripts/").unwrap().split('.').next().unwrap(), text)).collect()
}

/// All of it lies straight ahead of the player.
fn coin_game() -> Project {
    let mut yard = Yard::new();
    let (referee, door) = (yard.add("", at("referee", [3.0, 1.0, 0.0])), yard.add("", at("sliding_door", [0.0; 3])));
    for z in [8.0, 6.0, 4.0] {
        let coin = yard.add("", at("coin", [0.0, 0.5, z]));
        yard.wire(coin, "taken", referee, "count");
    }
    yard.wire(referee, "won", door, "open");
    yard.add("", boxed("goal", [-1.0, 0.0, -4.0], [1.0, 2.0, -3.0]));
    Project::playing(&yard, &printed_scripts())
}

#[test]
fn the_manuals_game_is_won_with_one_hash_in_the_editor_from_the_level_and_from_the_pack() {
    let mut project = coin_game();
    assert_eq!(project.session.problems(), []);
    assert_eq!(project.world().messages(), ["3 coins left, 30 s"]);
    project.world().hold(FORWARD, 6.0);
    let messages = project.world().messages();
    assert!(messages.ends_with(&["You scored 30".into(), "Level finished".into()]), "{messages:?}");

    let (folder, world) = (project.folder.path(), project.session.world());
    write(&folder.join("run.replay.json"), world.recording().unwrap().write());
    write(&folder.join("a.level.json"), transom_level::write(project.session.document.level()));
    let (hash, pack) = (format!("{:016x}", world.state_hash()), exported(&project.session.document, Format::Pack));
    write(&folder.join("a.tpack"), &pack);
    for scene in ["a.level.json", "a.tpack"] {
        let output = transom(folder, &format!("simulate {scene} --replay run.replay.json --must-finish --json"));
        let report: serde_json::Value = serde_json::from_slice(&output.stdout).unwrap();
        assert!(output.status.success() && report["state_hash"] == hash, "{scene}: {report}");
        std::fs::remove_dir_all(folder.join("scripts")).ok();
    }

    let (mut game, mut input) = (Game::new(&Pack::from_bytes(&pack).unwrap()), transom_runtime::Input::default());
    input.walk = [0.0, 1.0];
    (0..24).for_each(|_| game.advance(0.25, &input));
    assert!(game.is_finished() && game.script_errors().next().is_none());
}

#[test]
fn the_manuals_game_is_lost_by_waiting() {
    let mut project = coin_game();
    project.world().run_for(29.5);
    assert_eq!(project.world().messages(), ["3 coins left, 1 s"]);
    project.world().hold(Default::default(), 1.0);
    project.world().hold(FORWARD, 6.0);
    assert_eq!(project.world().messages(), ["Too late"]);
}
