use std::process::{Command, Stdio};

use egui::Key;
use transom_document::{ops, query};

use super::*;
use crate::support::driver::*;

/// The editor that starts next with the same home, once it offers recovery.
pub fn restart(editor: Driver) -> Driver {
    let folder = editor.folder.clone();
    drop(editor);
    let mut next = Driver::start_in(folder.clone());
    // A program that another test is just starting holds a copy of the lock for a moment.
    wait_until("recovery is offered", || {
        next.shows("Recover") || std::mem::replace(&mut next, Driver::start_in(folder.clone())).shows("Recover")
    });
    next
}

fn with_saved_block() -> Driver {
    let mut editor = Driver::with_block();
    editor.save_as("p/a");
    editor.move_to(editor.at([0.0; 3]));
    editor
}

#[test]
fn a_panic_or_a_lost_device_writes_the_latest_edit_and_a_scripts_draft_first() {
    for loses_device in [false, true] {
        let mut editor = Driver::with_block();
        let script = "starter/effects/fire.aur".into();
        ops::set_draft(editor.app_mut().document_mut(), &script, "particles 7".into());
        editor.keys(&[Key::PageUp]);
        let level = editor.document().level().clone();
        if loses_device {
            editor.app().device().destroy();
            editor.app().device().poll(wgpu::PollType::wait_indefinitely()).ok();
        } else {
            assert!(std::panic::catch_unwind(|| panic!("on purpose")).is_err());
        }
        let mut editor = restart(editor);
        editor.click("Recover");
        assert!(
            *editor.document().level() == level
                && query::script_text(editor.document(), &script).unwrap() == "particles 7"
        );
    }
}

#[test]
fn a_field_that_is_never_left_is_autosaved_with_no_frame_drawn_and_a_damaged_autosave_gives_way_to_the_one_before() {
    let mut editor = Driver::with_block();
    let autosave = editor.document().file().project().with_file_name("autosave.level.json");
    let holds = |text: &str| std::fs::read_to_string(&autosave).is_ok_and(|saved| saved.contains(text));
    editor.keys(&[Key::F2]);
    editor.settle();
    for word in ["Plinth", "Two"] {
        editor.send(egui::Event::Text(word.into()));
        assert!(editor.document().history().editing().is_some());
        // No more frames are drawn, as when one never ends.
        wait_until("it is autosaved", || holds(word));
    }
    write(&autosave, "{\"format\": ");
    let mut editor = restart(editor);
    editor.click("Recover");
    assert!(editor.document().level().objects.values().any(|object| object.name == "Plinth"));
}

#[test]
fn a_change_on_disk_is_asked_about_and_what_is_overwritten_is_among_ten_backups() {
    let mut editor = with_saved_block();
    for _ in 0..11 {
        editor.keys(&[Key::PageUp]);
        editor.chord(CTRL, Key::S);
    }
    let (file, theirs) = (editor.path("p/a.level.json"), template("works"));
    write(&file, transom_level::write(&theirs));
    editor.chord(CTRL, Key::S);
    assert!(editor.shows("changed on disk") && read_level(&file) == theirs);
    editor.click("Overwrite");
    assert!(read_level(&file) == *editor.document().level());
    editor.command("Restore a backup");
    assert!(editor.shows("10 saves back") && !editor.shows("11 saves back"));
    editor.click("1 save back");
    assert!(*editor.document().level() == theirs && editor.shows("Unsaved"));
    editor.chord(CTRL, Key::S);
    assert!(read_level(&file) == theirs);
}

#[test]
fn a_level_that_is_open_in_another_editor_is_noticed_on_opening_and_before_saving() {
    let mut first = with_saved_block();
    let mut second = Driver::start_in(first.folder.clone());
    second.drop_file("p/a.level.json");
    assert!(second.shows("is open in another Transom"));
    first.keys(&[Key::PageUp]);
    first.chord(CTRL, Key::S);
    first.click("Cancel");
    assert!(first.shows("Unsaved"));
}

#[test]
fn a_large_level_opens_in_the_background_whatever_the_order_of_its_keys() {
    let (mut editor, mut yard) = (Driver::with("Empty"), Yard::new());
    yard.add("", at("relay", [0.0; 3]).with("note", "long".repeat(1 << 20)));
    // By hand, with a brush's keys in another order.
    let text = String::from_utf8(transom_level::write(&yard.level())).unwrap();
    let text = text.replace(
        "\"id\": \"0000000000000001\", \"kind\": \"brush\",",
        "\"kind\": \"brush\", \"name\": \"Floor\", \"id\": \"1\",",
    );
    write(&editor.path("large.level.json"), text);
    editor.drop_file("large.level.json");
    editor.wait_until("it is open", |editor| editor.document().file().name() == "large");
    yard.object(Id(1)).name = "Floor".into();
    assert!(*editor.document().level() == yard.level());
}

/// The `soak` benchmark kills the editor's window in the same way.
#[cfg(unix)]
#[test]
fn a_save_that_is_killed_or_finds_no_room_leaves_the_old_or_the_new_level_whole() {
    let (folder, old, mut random) =
        (tempfile::tempdir().unwrap(), transom_level::write(&template("works")), fastrand::Rng::with_seed(13));
    let (file, program) = (folder.path().join("a.level.json"), env!("CARGO_BIN_EXE_transom"));
    write(&folder.path().join("base"), &old);
    write(&folder.path().join("theirs"), transom_level::write(&template("chamber")));
    let merge = |limit: &str| {
        write(&file, &old);
        let script = format!("trap '' XFSZ; ulimit -f {limit}; exec \"$0\" merge base a.level.json theirs");
        Command::new("sh")
            .args(["-c", &script, program])
            .current_dir(&folder)
            .stdout(Stdio::null())
            .stderr(Stdio::piped())
            .spawn()
            .unwrap()
    };
    let refused = merge("4").wait_with_output().unwrap();
    assert!(
        String::from_utf8_lossy(&refused.stderr).contains("a.level.json: cannot write")
            && std::fs::read(&file).unwrap() == old
    );
    let start = std::time::Instant::now();
    assert!(merge("unlimited").wait().unwrap().success());
    let (whole_run, new) = (start.elapsed(), std::fs::read(&file).unwrap());
    for _ in 0..200 {
        let mut child = merge("unlimited");
        std::thread::sleep(whole_run.mul_f32(random.f32() * 1.2));
        child.kill().and_then(|()| child.wait()).unwrap();
        assert!([&old, &new].contains(&&std::fs::read(&file).unwrap()));
    }
}

#[test]
fn a_level_that_import_replaces_is_kept_as_a_backup() {
    let folder = tempfile::tempdir().unwrap();
    write(&folder.path().join("a.level.json"), "precious");
    write(&folder.path().join("a.aur"), blob_script([1, 0, 0]));
    assert!(transom(folder.path(), "import a.aur -o a.level.json").status.success());
    let backups = std::fs::read_dir(folder.path().join(".home/backups")).unwrap().next().unwrap().unwrap().path();
    assert_eq!(std::fs::read(backups.join("1.level.json")).unwrap(), b"precious");
}

#[test]
fn a_folder_that_is_replaced_is_watched_again() {
    let folder = tempfile::tempdir().unwrap();
    let root = folder.path().join("project");
    write(&root.join("a.aur"), "");
    let watcher = transom::Watcher::new(vec![root.clone()], || {});
    // Up to three signals come with no save, as a watch begins or ends.
    let four_saves_are_seen = || {
        for _ in 0..4 {
            write(&root.join("a.aur"), "");
            wait_until("the save is seen", || watcher.take_changed());
        }
    };
    four_saves_are_seen();
    std::fs::rename(&root, folder.path().join("old")).unwrap();
    four_saves_are_seen();
}
