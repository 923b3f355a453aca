//! Opening, saving, restoring and recovering a map in the window.

use egui::Key;
use egui_kittest::kittest::Queryable;

use super::*;
use crate::support::driver::{CTRL, Driver};
use crate::support::write;

fn with_gatehouse() -> Driver {
    let mut editor = Driver::with("Empty");
    write(&editor.path("maps/a.map"), "// By hand\n".to_owned() + &gatehouse());
    editor.drop_file("maps/a.map");
    editor.click("Start editing");
    editor
}

fn rename_gate(editor: &mut Driver) {
    editor.click("gate");
    editor.fill("Name", "hatch");
}

#[test]
fn a_map_is_saved_in_place_and_its_backup_is_restored() {
    let mut editor = with_gatehouse();
    let file = editor.path("maps/a.map");
    let original = std::fs::read_to_string(&file).unwrap();
    rename_gate(&mut editor);
    editor.chord(CTRL, Key::S);
    assert_eq!(std::fs::read_to_string(&file).unwrap(), original.replace("gate", "hatch"));
    editor.command("Restore a backup");
    editor.click("1 save back");
    editor.chord(CTRL, Key::S);
    assert_eq!(std::fs::read_to_string(&file).unwrap(), original);
}

#[test]
fn a_refused_edit_offers_to_save_as_a_level() {
    let mut editor = with_gatehouse();
    editor.command("Select all");
    editor.command("Flip portalability");
    assert!(editor.shows("A .map cannot hold which faces take portals."));
    editor.click("Save as a level…");
    editor.click("Save level");
    assert!(editor.path("maps/a.level.json").exists() && !editor.document().is_map());
}

#[test]
fn work_on_a_map_that_is_recovered_after_a_crash_still_keeps_its_bytes() {
    let mut editor = with_gatehouse();
    let (file, folder) = (editor.path("maps/a.map"), editor.folder.clone());
    let original = std::fs::read_to_string(&file).unwrap();
    rename_gate(&mut editor);
    let (work, level) = (editor.path("home/work"), transom_level::write(editor.document().level()));
    editor.wait_until("it is autosaved", |_| {
        let mut folders = std::fs::read_dir(&work).unwrap().flatten();
        folders.any(|folder| std::fs::read(folder.path().join("autosave.level.json")).is_ok_and(|bytes| bytes == level))
    });
    drop(editor);

    // A program that another test is just starting holds a copy of the lock for a moment.
    let mut editor = Driver::start_in(folder.clone());
    crate::support::wait_until("recovery is offered", || {
        editor.shows("Recover") || {
            editor = Driver::start_in(folder.clone());
            false
        }
    });
    editor.click("Recover");
    editor.chord(CTRL, Key::S);
    assert_eq!(std::fs::read_to_string(&file).unwrap(), original.replace("gate", "hatch"));
}

#[test]
fn the_place_of_a_skipped_brush_is_marked_until_something_is_selected_or_it_is_dismissed() {
    let mut editor = Driver::with("Empty");
    let open_brush = "{\n( 0 0 0 ) ( 0 64 0 ) ( 64 0 0 ) stone 0 0 0 1 1\n}\n";
    write(&editor.path("a.map"), gatehouse().replacen("\n{\n(", &format!("\n{open_brush}{{\n("), 1));
    editor.drop_file("a.map");
    editor.click("Start editing");
    let is_marked = |editor: &mut Driver| {
        let is_red = |[red, green, blue, _]: &&[u8; 4]| *red > 240 && *green < 40 && *blue < 40;
        editor.picture().texels.iter().filter(is_red).count() > 200
    };
    assert!(!is_marked(&mut editor));
    editor.command("Problems");
    let row = editor.harness.get_by_label_contains("this brush is skipped").rect();
    editor.click_at(row.center());
    editor.wait_until("it is marked", is_marked);
    editor.click("gate");
    editor.wait_until("the mark is gone", |editor| !is_marked(editor));

    let level = editor.path("b.level.json");
    transom_document::storage::save_as(editor.app_mut().document_mut(), &level).unwrap();
    editor.settle();
    let row = editor.harness.get_by_label_contains("this brush is skipped").rect();
    editor.click_at(row.center());
    editor.wait_until("it is marked again", is_marked);
    editor.click("Dismiss");
    editor.wait_until("the mark has gone with it", |editor| !is_marked(editor));
}
