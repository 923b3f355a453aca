//! The wiring graph, and the locked door that nothing unlocks.

use egui::{Key, PointerButton};
use transom_core::{Id, ProblemKind};
use transom_document::ops;
use transom_level::{Entity, Kind, Object, Target, Wire};

use crate::support::driver::{CTRL, Driver};
use crate::support::yard::at;

fn with<const N: usize>(entities: [(&str, Entity); N]) -> (Driver, Vec<Id>) {
    let mut editor = Driver::with_floor();
    let objects = entities.map(|(name, entity)| Object::new(name, Kind::Entity(entity)));
    let ids = editor.app_mut().document_mut().edit("Add", |tx| tx.add(objects)).unwrap();
    editor.app_mut().document_mut().select(ids.clone());
    editor.command("Wiring");
    (editor, ids)
}

#[test]
fn a_wire_is_dragged_edited_seen_to_fire_and_removed() {
    let (mut editor, ids) =
        with([("Start", at("auto", [2.0, 1.0, 0.0])), ("Gate", at("sliding_door", [0.0, 0.0, -2.0]))]);
    let output = editor.document().indexes().class_of(ids[0]).unwrap().outputs[0].name.clone();
    let wires = |editor: &Driver| editor.document().indexes().entity(ids[0]).unwrap().wires.clone();
    editor.drag(editor.find(&format!("Start: {output}")), editor.find("Gate node"));
    assert_eq!(wires(&editor), [Wire::new(&output, Target::Id(ids[1]), "open")]);
    assert!(editor.rect("Start node").right() < editor.rect("Gate node").left());
    editor.click("Input");
    editor.click("toggle");
    assert_eq!(wires(&editor)[0].input, "toggle");

    editor.keys(&[Key::F6]);
    editor.wait_until("it pulses", |editor| editor.shows("toggle, firing"));
    editor.wait_until("it rests", |editor| !editor.shows("firing"));
    editor.keys(&[Key::Escape]);
    editor.settle();
    editor.click_with(PointerButton::Secondary, editor.find(&format!("Start: {output} → Gate: toggle")));
    editor.click("Remove wire");
    assert_eq!(wires(&editor), []);
    editor.chord(CTRL, Key::Z);
    assert_eq!(wires(&editor).len(), 1);
}

#[test]
fn a_loop_and_a_dead_wire_are_laid_out_with_no_box_on_another() {
    let relay =
        |to: &str| at("relay", [0.0, 1.0, 0.0]).wired(Wire::new("triggered", Target::Name(to.into()), "trigger"));
    let (mut editor, _) = with([("A", relay("B")), ("B", relay("C")), ("C", relay("A")), ("D", relay("Nobody"))]);
    editor.click("Show the whole graph");
    let boxes = ["A", "B", "C", "D", "Nobody"].map(|name| editor.rect(&format!("{name} node")));
    assert!((0..5).all(|one| (0..one).all(|other| !boxes[one].intersects(boxes[other]))), "{boxes:?}");
}

#[test]
fn a_locked_door_is_a_problem_until_a_wire_enables_it() {
    let door = at("sliding_door", [0.0, 0.0, -2.0]).with("enabled", false);
    let (mut editor, ids) = with([("Button", at("floor_button", [2.0, 0.0, 0.0])), ("Door", door)]);
    let mut is_reported_with = |input: &str| {
        let (document, wire) = (editor.app_mut().document_mut(), Wire::new("pressed", Target::Id(ids[1]), input));
        document.edit("Wire", |tx| ops::change_wires(tx, ids[0], |wires| *wires = vec![wire.clone()])).unwrap();
        document
            .problems()
            .iter()
            .any(|problem| problem.kind == ProblemKind::NeverUnlocked && problem.object == Some(ids[1]))
    };
    assert_eq!(["open", "enable", "disable", "switch"].map(&mut is_reported_with), [true, false, true, false]);
}

#[test]
fn a_template_has_a_graph_that_can_be_read_and_a_selected_entity_comes_into_view() {
    let mut editor = Driver::with("Works");
    editor.command("Animate while editing");
    editor.command("Wiring");
    let document = editor.app_mut().document_mut();
    let sun = document.indexes().entities().find(|(_, class)| class.name == "sun").unwrap().0;
    document.select([sun]);
    editor.settle();
    let (node, [above, below]) = (editor.rect("Sun node"), ["Wiring tab", "Assets tab"].map(|tab| editor.rect(tab)));
    assert!(node.width() > 120.0 && node.top() > above.bottom() && node.bottom() < below.top(), "{node:?}");
}
