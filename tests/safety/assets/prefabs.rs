use egui::Key;
use transom_document::{Keep, Snapping, ops, storage};

use super::*;
use crate::support::driver::Driver;

const PREFAB: &str = "prefabs/pair.prefab";

fn pair(first: &str, second: &str) -> Level {
    Level::from_objects([first, second].map(|name| Object::new(name, Kind::Entity(at("relay", [0.0; 3])))))
}

/// With its one instance open, and the first member renamed.
fn edit_in(document: &mut Document) {
    assert!(ops::open_group(document, Id(1)).unwrap());
    document.edit("Rename", |tx| tx.change([Id(1).member(Id(1))], |object| object.name = "Mine".into())).unwrap();
}

fn with_instance() -> Level {
    let instance = transom_level::Instance::new(&PREFAB.into(), transom_core::Transform::at([3.0, 0.0, 0.0].into()));
    Level::from_objects([Object::new("", Kind::Prefab(instance))])
}

fn editing() -> (Folder, Document) {
    let folder = Folder::new();
    folder.write(PREFAB, transom_level::write(&pair("A", "B")));
    let mut document = folder.save_and_open("a.level.json", &with_instance());
    edit_in(&mut document);
    (folder, document)
}

#[test]
fn closing_a_prefab_keeps_what_a_pull_changed_even_if_the_level_was_closed_meanwhile() {
    for reopens in [false, true] {
        let (folder, mut document) = editing();
        storage::save_as(&mut document, &folder.path("a.level.json")).unwrap();
        let mut pulled = pair("A", "Theirs");
        pulled.objects.insert_mut(Id(9), Object::new("Added", Kind::Entity(at("relay", [1.0; 3]))).into());
        folder.write(PREFAB, transom_level::write(&pulled));
        if reopens {
            document = folder.open("a.level.json");
        }
        ops::close_group(&mut document).unwrap();
        let merged = folder.level(PREFAB);
        assert_eq!(Vec::from_iter(merged.objects.values().map(|object| &*object.name)), ["Mine", "Theirs", "Added"]);
        assert_eq!(*document.level(), with_instance());
        document.undo().unwrap();
        assert_eq!(folder.level(PREFAB), pulled);
    }
}

#[test]
fn a_prefab_that_does_not_merge_stays_open_until_a_side_is_chosen() {
    for (keep, name) in [(Keep::Mine, "Mine"), (Keep::Theirs, "Theirs")] {
        let (folder, mut document) = editing();
        folder.write(PREFAB, "<<<<<<< ours");
        assert!(ops::close_group(&mut document).is_err());
        let stale = ops::take_prefab_conflict(&mut document).unwrap();
        folder.write(PREFAB, transom_level::write(&pair("Theirs", "C")));
        assert!(
            ops::settle_prefab_conflict(&mut document, &stale, keep).is_err(),
            "that answer was about another version"
        );
        assert_eq!(folder.level(PREFAB), pair("Theirs", "C"));
        let conflict = ops::take_prefab_conflict(&mut document).unwrap();
        ops::settle_prefab_conflict(&mut document, &conflict, keep).unwrap();
        assert_eq!((folder.level(PREFAB), document.opened()), (pair(name, "C"), None));
    }
}

#[test]
fn the_editor_asks_about_a_prefab_that_does_not_merge() {
    let mut editor = Driver::with("Empty");
    write(&editor.path(&format!("p/{PREFAB}")), transom_level::write(&pair("A", "B")));
    write(&editor.path("p/a.level.json"), transom_level::write(&with_instance()));
    editor.drop_file("p/a.level.json");
    edit_in(editor.app_mut().document_mut());
    write(&editor.path(&format!("p/{PREFAB}")), transom_level::write(&pair("Theirs", "C")));
    editor.move_to(editor.at([0.0; 3]));
    editor.keys(&[Key::Q, Key::Escape]);
    editor.settle();
    editor.click("Keep mine");
    assert_eq!(std::fs::read(editor.path(&format!("p/{PREFAB}"))).unwrap(), transom_level::write(&pair("Mine", "C")));
}

#[test]
fn undoing_make_prefab_removes_its_file_and_redo_brings_it_back() {
    let folder = Folder::new();
    let mut document = folder.save_and_open("a.level.json", &pair("A", "B"));
    ops::select_all(&mut document);
    document.transact(|tx| ops::make_prefab(tx, "pair", Snapping::FINE)).unwrap();
    let made = folder.text(PREFAB);
    document.undo().unwrap();
    assert!(!folder.path("prefabs").exists() && !document.is_unsaved());
    document.redo().unwrap();
    assert!(folder.text(PREFAB) == made && lacks_nothing(&document));
}
