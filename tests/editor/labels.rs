//! No text is cut off in a window of 1280 by 720.

use std::collections::BTreeSet;

use egui::{Key, Shape, vec2};
use transom_level::{Kind, Object};

use crate::support::driver::Driver;
use crate::support::{SETUP, yard};

/// What was painted with an ellipsis, or past the side of its panel.
fn cut_texts(editor: &Driver) -> Vec<String> {
    let shapes = editor.harness.output().shapes.iter();
    let cut = shapes.filter_map(|painted| {
        let Shape::Text(text) = &painted.shape else { return None };
        let (place, room) = (text.visual_bounding_rect(), painted.clip_rect.expand(1.0));
        let sticks_out = place.intersects(room) && (place.left() < room.left() || place.right() > room.right());
        (text.galley.elided || sticks_out).then(|| text.galley.text().to_owned())
    });
    cut.collect()
}

fn small(height: f32) -> Driver {
    let mut editor = Driver::with("Empty");
    editor.harness.set_size(vec2(1280.0, height));
    editor.settle();
    editor
}

#[test]
fn the_inspector_shows_every_class_whole() {
    // Tall, since what is scrolled out of view is not painted.
    let (mut editor, mut cut) = (small(1600.0), BTreeSet::new());
    for class in &SETUP.environment.schemas.classes {
        let entity = Object::new("", Kind::Entity(yard::at(&class.name, [0.0; 3])));
        editor.app_mut().document_mut().edit("Add", |tx| tx.add([entity])).unwrap();
        editor.settle();
        assert!(class.properties.first().is_none_or(|property| editor.shows(&property.label)), "{}", class.name);
        cut.extend(cut_texts(&editor));
        editor.app_mut().document_mut().undo().unwrap();
    }
    assert_eq!(cut, BTreeSet::new());
}

#[test]
fn every_panel_tool_and_dialog_shows_whole() {
    let mut cut = BTreeSet::new();

    let mut editor = small(720.0);
    editor.fill("Find asset", "fire.aur");
    editor.drag_in("fire.aur", [0.0; 3]);
    let panels =
        ["Level Settings", "Problems", "Log", "Layers", "History", "Find and Replace", "Events", "Sight Lines"];
    let benches = ["Model", "New material", "Particles", "Inspector"];
    let tools = ["Draw brush", "Sculpt terrain", "Paint foliage"];
    let dialogs = ["Open…", "Save as…", "Export pack as…", "Export glTF…", "Keys and mouse…", "Templates and recent"];
    for command in [&panels[..], &benches, &tools, &dialogs].concat() {
        editor.command(command);
        editor.settle();
        cut.extend(cut_texts(&editor).into_iter().map(|text| format!("{command}: {text}")));
        if editor.app().has_dialog() {
            editor.keys(&[Key::Escape]);
        }
    }
    assert_eq!(cut, BTreeSet::new());
}
