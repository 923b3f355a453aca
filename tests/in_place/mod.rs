//! Editing a `.map` in place, and playing it by its game's rules.

mod bytes;
mod edits;
mod rules;
mod window;

use transom_core::Id;
use transom_document::{Document, storage};

use crate::support::map_text::*;

fn saved(document: &mut Document) -> Vec<u8> {
    let file = document.file().path().unwrap().to_owned();
    storage::save_as(document, &file).unwrap();
    std::fs::read(file).unwrap()
}

/// The lines that only the first has, and those that only the second has.
fn changed_lines(old: &str, new: &[u8]) -> [Vec<String>; 2] {
    let new = String::from_utf8_lossy(new);
    let (mut gone, mut come) = (Vec::from_iter(old.lines().map(str::to_owned)), Vec::new());
    for line in new.lines() {
        match gone.iter().position(|old| old == line) {
            Some(at) => drop(gone.remove(at)),
            None => come.push(line.to_owned()),
        }
    }
    [gone, come]
}

fn named(document: &Document, name: &str) -> Id {
    *document.level().objects.iter().find(|(_, object)| object.name == name).unwrap().0
}

/// A door with a button, and a light that the door switches.
fn gatehouse() -> String {
    room("wall", "")
        + &entity(
            "targetname=gate, classname=func_door, angle=90, target=lamp",
            &brush([0, -32, 0], [16, 32, 96], "door"),
        )
        + &entity("classname=func_button, target=gate", &brush([-64, 64, 32], [-48, 80, 48], "button"))
        + &entity("classname=light, origin=64.000 0 96, targetname=lamp", "")
}

#[test]
fn a_counter_stands_where_its_brush_is() {
    let counter = entity("classname=trigger_counter", &brush([32, 0, 0], [96, 64, 64], "trigger"));
    let folder = tempfile::tempdir().unwrap();
    let document = open(&folder.path().join("a.map"), &(room("wall", "") + &counter));
    let played = document.playable();
    let counter =
        played.objects.values().filter_map(|object| object.entity()).find(|entity| entity.class == "counter").unwrap();
    assert!(counter.transform.position.distance([2.0, 1.0, -1.0].into()) < 1e-6, "{:?}", counter.transform);
}

#[test]
fn an_object_has_its_line_of_the_map_until_a_save_may_have_moved_it() {
    let (folder, text) = (tempfile::tempdir().unwrap(), gatehouse());
    let mut document = open(&folder.path().join("a.map"), &text);
    let opening_brace = |word: &str| text.lines().position(|line| line.contains(word)).map(|index| index as u32);
    let gate = named(&document, "gate");
    let leaf = *document.level().objects.iter().find(|(_, object)| object.parent == Some(gate)).unwrap().0;
    assert_eq!([gate, leaf].map(|id| document.file().line_of(id)), [opening_brace("gate"), opening_brace(" door ")]);

    document.select([named(&document, "lamp")]);
    document.edit("Delete", transom_document::ops::delete_selected).unwrap();
    assert!(document.file().line_of(gate).is_some());
    saved(&mut document);
    assert_eq!(document.file().line_of(gate), None);
}
