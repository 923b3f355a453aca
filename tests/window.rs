//! The real programs in real windows.

use std::process::Command;

use crate::support::screen::Screen;
use crate::support::yard::{Yard, level_with};
use crate::support::{transom, wait_until, write};

#[test]
fn the_editor_draws_and_saves_a_brush_and_the_player_runs_its_pack() {
    let (screen, folder) = (Screen::new(), tempfile::tempdir().unwrap());
    let folder = folder.path();
    assert!(transom(folder, "new p").status.success());
    let mut editor = screen.launch(env!("CARGO_BIN_EXE_transom"), folder, "p/empty.level.json", "^empty.-.Transom");
    // Events keep their order however slowly frames come, so there is no need to pause between them.
    assert!(
        screen.xdotool("mousemove 600 300 key b mousedown 1 mousemove 700 400 mousemove 900 480 mouseup 1 key Return")
    );
    wait_until("the level is marked unsaved", || screen.xdotool("search --name ^empty[*]"));
    assert!(screen.xdotool("key ctrl+s"));
    wait_until("it is saved", || {
        std::fs::read_to_string(folder.join("p/empty.level.json")).unwrap().contains("\"brush\"")
    });
    screen.xdotool("key ctrl+q");
    wait_until("the editor quits", || {
        editor.0.try_wait().unwrap().inspect(|status| assert!(status.success())).is_some()
    });
    let preferences = std::fs::read_to_string(folder.join("home/preferences.ron")).unwrap();
    assert!(
        preferences.contains("empty.level.json") && preferences.contains("Outliner"),
        "recent levels and the layout are kept"
    );
    assert_eq!(
        std::fs::read_dir(folder.join("home/work")).unwrap().count(),
        0,
        "a clean exit leaves nothing to recover"
    );

    assert!(transom(folder, "export p/empty.level.json -o a.tpack").status.success());
    std::fs::rename(folder.join("p"), folder.join("renamed")).unwrap();
    let mut player = screen.launch(env!("CARGO_BIN_EXE_transom-play"), folder, "a.tpack", "^empty$");
    wait_until("the player quits on Escape", || {
        screen.xdotool("key Escape");
        player.0.try_wait().unwrap().inspect(|status| assert!(status.success())).is_some()
    });
}

#[test]
fn a_shipped_game_runs_with_its_project_deleted_and_keeps_its_saves_and_settings() {
    let (screen, folder) = (Screen::new(), tempfile::tempdir().unwrap());
    let folder = folder.path();
    let level = level_with(&Yard::new(), &[("game_title", "Deep Six".into())]);
    write(&folder.join("p/yard.level.json"), transom_level::write(&level));
    assert!(transom(folder, "ship p/yard.level.json -o out").status.success());
    std::fs::remove_dir_all(folder.join("p")).unwrap();
    std::fs::rename(folder.join("out"), folder.join("moved")).unwrap();

    let mut game = screen.launch(folder.join("moved/Deep Six").to_str().unwrap(), folder, "", "^Deep.Six$");
    let kept = |name: &str| folder.join("home/games/Deep Six").join(name).exists();
    // Settings, a quality, and back; then a new game, which is saved.
    assert!(screen.xdotool("key Down Return Right Escape Up Return F5"));
    wait_until("the game is saved", || kept("quick.tsave"));
    // Quit is the last row of the pause menu.
    screen.xdotool("key Escape Up Return");
    wait_until("it quits", || game.0.try_wait().unwrap().inspect(|status| assert!(status.success())).is_some());
    assert!(kept("settings.json") && kept("auto.tsave"));
}

#[test]
fn a_signal_to_end_autosaves_the_latest_edit() {
    use std::os::unix::process::ExitStatusExt;
    let screen = Screen::new();
    for signal in [1, 2, 15] {
        let folder = tempfile::tempdir().unwrap();
        let folder = folder.path();
        assert!(transom(folder, "new p").status.success());
        let mut editor = screen.launch(env!("CARGO_BIN_EXE_transom"), folder, "p/empty.level.json", "^empty.-.Transom");
        assert!(
            screen.xdotool(
                "mousemove 600 300 key b mousedown 1 mousemove 700 400 mousemove 900 480 mouseup 1 key Return"
            )
        );
        wait_until("the level is marked unsaved", || screen.xdotool("search --name ^empty[*]"));
        let kill = Command::new("sh").args(["-c", &format!("kill -{signal} {}", editor.0.id())]).status();
        assert!(kill.unwrap().success());
        assert_eq!(editor.0.wait().unwrap().signal(), Some(signal));
        let work = std::fs::read_dir(folder.join("home/work")).unwrap().next().unwrap().unwrap().path();
        assert!(std::fs::read_to_string(work.join("autosave.level.json")).unwrap().contains("\"brush\""));
    }
}

#[test]
fn with_no_display_the_programs_say_so() {
    let folder = tempfile::tempdir().unwrap();
    assert!(transom(folder.path(), "new .").status.success());
    for arguments in [&[][..], &["play", "empty.level.json"]] {
        let mut command = Command::new(env!("CARGO_BIN_EXE_transom"));
        command.args(arguments).current_dir(&folder).env("TRANSOM_HOME", folder.path());
        let output = command.env_remove("DISPLAY").env_remove("WAYLAND_DISPLAY").output().unwrap();
        assert!(
            output.status.code() == Some(1) && String::from_utf8_lossy(&output.stderr).contains("cannot open a window")
        );
    }
}
