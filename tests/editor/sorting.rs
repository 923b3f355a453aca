//! Telling things apart and keeping them in order: the Outliner's rows, folders, colours, replacing and exporting again.

use egui::Key;
use egui_kittest::kittest::Queryable;
use transom_core::{AssetKind, AssetRef};
use transom_document::{Snapping, Usage, ops};
use transom_level::{Kind, Object};

use crate::support::driver::{CTRL, Driver};
use crate::support::scenes::block;
use crate::support::{GREY, yard};

const BRICK: &str = "starter/materials/brick.png";

fn with_bricks() -> Driver {
    let mut editor = Driver::with_floor();
    let bricks =
        (0..5).map(|x| Object::new("", block([f64::from(x), 0.0, -2.0], [f64::from(x) + 0.5, 1.0, -1.0], BRICK)));
    editor.app_mut().document_mut().edit("Add", |tx| tx.add(bricks)).unwrap();
    editor.app_mut().document_mut().select([]);
    editor.click("Log tab");
    editor
}

#[test]
fn brushes_of_one_material_share_a_row_which_selects_them_and_unfolds() {
    let mut editor = with_bricks();
    editor.click("brick ×5");
    assert_eq!(editor.document().selection().len(), 5);
    editor.click("Fold brick");
    editor.click_at(editor.find("brick ×5") + egui::vec2(0.0, 44.0));
    assert_eq!(editor.extents().len(), 1);
    editor.click("Fold brick");
    editor.click_at(editor.find("brick ×5") + egui::vec2(0.0, 22.0));
    assert_eq!(editor.extents(), [[[-4.0, -1.0, -4.0], [4.0, 0.0, 4.0]]], "the floor is the next row again");
}

#[test]
fn replacing_everywhere_rewrites_prefabs_and_undo_restores_them() {
    let mut editor = with_bricks();
    editor.click("brick ×5");
    let document = editor.app_mut().document_mut();
    let path = document.transact(|tx| ops::make_prefab(tx, "row", Snapping { grid: 1.0, on: true })).unwrap();
    let (before, usage) =
        (document.assets().read(&path).unwrap(), Usage::Asset(AssetRef::new(AssetKind::Material, &BRICK.into())));
    let replace = |document: &mut transom_document::Document| {
        document.transact(|tx| ops::replace_usage(tx, &usage, GREY)).unwrap()
    };
    assert_eq!(replace(document).prefabs, 0, "its file is not within the selection");
    document.select([]);
    assert_eq!(replace(document), ops::Replaced { objects: 0, prefabs: 1 });
    assert_eq!(document.indexes().usage.users(&usage).len(), 0);
    document.undo().unwrap();
    assert_eq!((document.assets().read(&path).unwrap(), document.indexes().usage.users(&usage).len()), (before, 5));
}

#[test]
fn a_new_folder_takes_the_next_material() {
    let mut editor = Driver::with_floor();
    editor.save_as("game/a");
    editor.click("Folders");
    editor.click("New folder…");
    editor.enter("cave");
    assert!(editor.path("game/cave").is_dir() && !editor.shows("crate.dse"));
    editor.command("New material");
    assert!(editor.path("game/cave/new.material").exists());
    editor.click("Folders");
    editor.click("All folders");
    assert!(editor.shows("crate.dse"));
}

#[test]
fn a_colour_is_typed_in_hex_and_a_wrong_one_changes_nothing() {
    let mut editor = Driver::with_floor();
    let lamp = Object::new("", Kind::Entity(yard::at("point_light", [0.0, 1.0, 0.0])));
    let ids = editor.app_mut().document_mut().edit("Add", |tx| tx.add([lamp])).unwrap();
    editor.app_mut().document_mut().select(ids);
    editor.settle();
    let colour = |editor: &Driver| editor.selected().entity().unwrap().properties["color"].clone();
    editor.fill("Colour in hex", "ff8000");
    assert_eq!(colour(&editor), serde_json::json!([1.0, 0.502, 0.0]));
    editor.fill("Colour in hex", "#00f0z");
    assert!(colour(&editor) == serde_json::json!([1.0, 0.502, 0.0]) && editor.shows("hex digits"));

    editor.chord(CTRL, Key::D);
    editor.fill("Colour in hex", "00f");
    let lamps = editor.document().indexes().entities().filter(|(_, class)| class.name == "point_light");
    let lamps = Vec::from_iter(lamps.map(|(id, _)| id));
    editor.app_mut().document_mut().select(lamps);
    editor.settle();
    assert_eq!(editor.harness.get_by_label("Colour in hex").value().unwrap(), "");
}

#[test]
fn a_material_that_the_next_level_lacks_does_not_stay_current() {
    let mut editor = Driver::with_floor();
    editor.save_as("game/a");
    editor.command("New material");
    assert_ne!(editor.app().tools().options.material.as_str(), GREY);
    editor.chord(CTRL, Key::S);
    editor.command("New level");
    assert_eq!(editor.app().tools().options.material.as_str(), GREY);
}

#[test]
fn a_sign_is_offered_as_a_material() {
    let mut editor = Driver::with_block();
    editor.click("Material");
    editor.write("station_lit");
    editor.keys(&[Key::Enter]);
    assert_eq!(editor.selected().brush().unwrap().faces[0].material.as_str(), "starter/signs/station_lit.material");
}

#[test]
fn a_level_that_is_opened_again_is_exported_to_the_same_pack_with_no_question() {
    let mut editor = Driver::with_floor();
    editor.save_as("game/a");
    editor.chord(CTRL, Key::E);
    editor.keys(&[Key::Enter]);
    editor.settle();
    editor.enter(editor.path("out.tpack"));
    editor.keys(&[Key::Escape]);
    std::fs::remove_file(editor.path("out.tpack")).unwrap();
    editor.command("Templates and recent");
    editor.click("a");
    editor.chord(CTRL, Key::E);
    assert!(editor.path("out.tpack").exists() && !editor.app().has_dialog());
}
