//! Saving, discarding and quitting in the editor.

use egui::Key;
use transom_document::{Snapping, ops};

use super::*;
use crate::support::driver::{CTRL, Driver};

const LEVEL: &str = "p/a.level.json";

fn opened() -> Driver {
    let mut editor = Driver::with("Empty");
    write(&editor.path(&format!("p/{WALL}")), material_with(GREY));
    write(&editor.path("p/box.dse"), built_in(CRATE));
    write(&editor.path("p/fx.aur"), blob_script([1, 0, 0]));
    let mut yard = Yard::new();
    yard.brush([0.0; 3], [1.0; 3], WALL);
    yard.push("", Kind::Model(scenes::model("box.dse", [3.0, 0.0, 0.0])));
    write(&editor.path(LEVEL), transom_level::write(&yard.level()));
    editor.drop_file(LEVEL);
    editor
}

fn edit_every_kind(editor: &mut Driver) {
    let document = editor.app_mut().document_mut();
    set_roughness(document, 0.2);
    ops::change_setup(&mut document.transaction(), &"box.dse".into(), |setup| setup.scale = Some(2.0)).unwrap();
    ops::set_draft(document, &"fx.aur".into(), blob_script([0, 1, 0]));
    ops::save_drafts(document).unwrap();
    document.select([Id(3)]);
    document.transact(|tx| ops::make_prefab(tx, "wall", Snapping::FINE)).unwrap();
    document.transact(|tx| ops::rename_asset(tx, &"box.dse".into(), "chest")).unwrap();
    ops::change_setup(&mut document.transaction(), &"chest.dse".into(), |setup| setup.scale = Some(3.0)).unwrap();
    editor.settle();
}

/// As the system ends it, with no question. Gives the next editor, which offers recovery.
fn ended(mut editor: Driver) -> Driver {
    eframe::App::on_exit(editor.harness.state_mut());
    let folder = editor.folder.clone();
    drop(editor);
    let mut next = Driver::start_in(folder.clone());
    // A program that another test is just starting holds a copy of the lock for a moment.
    wait_until("recovery is offered", || {
        next.shows("Recover") || std::mem::replace(&mut next, Driver::start_in(folder.clone())).shows("Recover")
    });
    next
}

#[test]
fn discarding_changes_takes_back_edits_to_assets_even_after_a_recovery() {
    let ways: [fn(Driver) -> Driver; 3] = [
        |editor| editor,
        |editor| {
            let mut editor = ended(editor);
            editor.click("Recover");
            editor
        },
        ended,
    ];
    for way in ways {
        let mut editor = opened();
        let before = files_under(&editor.path("p"));
        edit_every_kind(&mut editor);
        let mut editor = way(editor);
        if editor.shows("Recover unsaved work") {
            editor.click("Discard");
        } else {
            editor.chord(CTRL, Key::N);
            editor.settle();
            editor.click("Discard changes");
        }
        let after = files_under(&editor.path("p"));
        assert!(after == before, "{:?}", after.keys());
    }
}

#[test]
fn discarding_spares_what_was_saved_or_changed_outside_and_waits_for_the_next_level_to_open() {
    let mut editor = opened();
    set_roughness(editor.app_mut().document_mut(), 0.4);
    editor.chord(CTRL, Key::S);
    let saved = std::fs::read(editor.path(&format!("p/{WALL}"))).unwrap();
    edit_every_kind(&mut editor);
    write(&editor.path("p/fx.aur"), blob_script([0, 0, 1]));
    let edited = files_under(&editor.path("p"));
    write(&editor.path("broken.level.json"), "{");
    editor.drop_file("broken.level.json");
    editor.click("Discard changes");
    editor.click("OK");
    assert!(files_under(&editor.path("p")) == edited);

    editor.chord(CTRL, Key::Q);
    editor.settle();
    editor.click("Discard changes");
    assert_eq!(std::fs::read(editor.path(&format!("p/{WALL}"))).unwrap(), saved);
    assert_eq!(std::fs::read_to_string(editor.path("p/fx.aur")).unwrap(), blob_script([0, 0, 1]));
}

#[test]
fn saving_as_the_levels_own_file_asks_about_a_change_on_disk() {
    let mut editor = opened();
    write(&editor.path(LEVEL), "theirs");
    editor.save_as(LEVEL);
    assert!(editor.shows("changed on disk") && std::fs::read(editor.path(LEVEL)).unwrap() == b"theirs");
}

#[test]
fn a_level_whose_work_is_on_offer_is_not_said_to_be_open_twice() {
    let mut editor = opened();
    editor.app_mut().document_mut().mark_unsaved();
    let mut editor = ended(editor);
    let mut second = Driver::start_in(editor.folder.clone());
    second.drop_file(LEVEL);
    assert!(second.document().file().name() == "a" && !second.shows("another Transom"));
    editor.click("Recover");
    assert!(editor.shows("another Transom"));
}

#[test]
fn backups_of_a_level_and_its_assets_follow_a_moved_project_but_not_a_copy() {
    let mut editor = opened();
    set_roughness(editor.app_mut().document_mut(), 0.4);
    editor.chord(CTRL, Key::S);
    for (file, bytes) in files_under(&editor.path("p")) {
        write(&editor.path("copy").join(file.strip_prefix(editor.path("p")).unwrap()), bytes);
    }
    editor.drop_file("copy/a.level.json");
    editor.command("Restore a backup");
    assert!(!editor.shows("save back"));
    editor.click("Close");

    std::fs::rename(editor.path("p"), editor.path("moved")).unwrap();
    editor.drop_file("moved/a.level.json");
    editor.command("Restore a backup");
    assert!(editor.shows("1 save back"));
    editor.click(&Path::new("art").join("wall.material").display().to_string());
    assert_eq!(std::fs::read_to_string(editor.path(&format!("moved/{WALL}"))).unwrap(), material_with(GREY));
}

#[test]
fn backups_with_no_note_of_their_file_are_found_and_those_of_a_file_long_gone_are_dropped() {
    let editor = opened();
    let (folder, backups) = (editor.folder.clone(), editor.path("home/backups"));
    let hash = xxhash_rust::xxh3::xxh3_64(editor.path(LEVEL).as_os_str().as_encoded_bytes());
    drop(editor);
    std::fs::remove_dir_all(&backups).unwrap();
    write(&backups.join(format!("a-{hash:016x}/1.level.json")), transom_level::write(&template("room")));
    for (name, since) in [("gone", r#"{"secs_since_epoch": 1, "nanos_since_epoch": 0}"#), ("unplugged", "null")] {
        write(&backups.join(name).join("1.level.json"), "");
        write(
            &backups.join(name).join("origin.json"),
            format!(r#"{{"path": "/none/{name}", "missing_since": {since}}}"#),
        );
    }
    for number in 1..=3 {
        write(&backups.join(format!("vast/{number}.level.json")), "");
        let file = std::fs::File::options().write(true).open(backups.join(format!("vast/{number}.level.json")));
        file.unwrap().set_len(900 << 20).unwrap();
    }
    let mut editor = Driver::start_in(folder);
    wait_until("they are pruned", || !backups.join("vast/1.level.json").exists());
    let is_kept =
        ["gone", "unplugged", "vast/1.level.json", "vast/2.level.json"].map(|name| backups.join(name).exists());
    assert_eq!(is_kept, [false, true, false, true]);
    editor.drop_file(LEVEL);
    editor.command("Restore a backup");
    editor.click("1 save back");
    assert_eq!(*editor.document().level(), template("room"));
}
