//! A portal chamber, built with the pointer.

use egui::{Key, PointerButton};
use transom_document::query;

use crate::support::driver::*;

#[test]
fn walls_are_marked_and_portals_placed_linked_saved_seen_through_and_walked_through() {
    let mut editor = Driver::with_floor();
    editor.draw("Draw box", [-4.0, 0.0, -3.0], [4.0, 0.0, -2.0], "3");
    editor.move_to(editor.at([0.0, 1.0, -2.0]));
    editor.keys(&[Key::P]);
    assert!(
        editor
            .selected()
            .brush()
            .unwrap()
            .faces
            .iter()
            .all(|face| face.portalable && face.material.stem() == "panel_light")
    );
    editor.chord(CTRL, Key::Z);
    assert!(query::portalabilities(editor.document()).all(|is_portalable| !is_portalable));
    editor.click("Portalable");

    editor.fill("Find entity class", "Portal");
    for x in [0.0, 3.875] {
        editor.drag_in("Portal class", [x, 0.25, -2.0]);
    }
    let place = editor.transform().position;
    assert!(place.distance([3.375, 1.125, -2.0].into()) < 0.005, "it is nudged into the corner, but is at {place}");
    assert_eq!(
        Vec::from_iter(editor.document().problems().iter().map(|problem| problem.kind.name())),
        ["unlinked-portal"; 2]
    );
    editor.keys(&[Key::K]);
    let ends: Vec<_> = editor
        .document()
        .indexes()
        .entities()
        .filter(|entity| entity.1.name == "portal")
        .map(|entity| editor.at(editor.document().indexes().center_of(entity.0).unwrap()))
        .collect();
    editor.drag(ends[0], ends[1]);
    editor.command("Show statistics");
    assert_eq!(editor.document().problems(), []);
    editor.settle();
    assert!(editor.shows("2 views through"));
    editor.keys(&[Key::Escape]);
    editor.pick(egui::Modifiers::NONE, [0.3, 0.3, -2.0]);
    let clicked = query::selection_bounds(editor.document()).unwrap();
    assert_eq!(clicked.max.y, 0.0, "the floor shows through it, but {:?} was clicked", editor.selected());
    editor.keys(&[Key::Escape]);
    editor.pick(egui::Modifiers::NONE, [-0.58, 1.9, -2.0]);
    assert!(
        editor.selected().entity().is_some_and(|entity| entity.link("linked").is_some()),
        "its rim picks it, and both ends name the other"
    );
    editor.keys(&[Key::F]);
    editor.drag(editor.at([-0.4, 1.9, -2.0]), editor.at([-1.5, 1.0, -2.0]));
    let slid = editor.transform().position;

    assert!(slid.x < -1.0 && slid.z == -2.0, "it slides along its wall, but is at {slid}");
    editor.fill("Position Z", "0");
    assert_eq!(editor.document().problems()[0].kind.name(), "portal-adrift");
    editor.chord(CTRL, Key::Z);
    editor.chord(CTRL, Key::Z);
    editor.click("Level Settings tab");
    editor.click("Gun");
    editor.click("Both colours");

    editor.save_as("chamber/small");
    let built = editor.document().level().clone();
    editor.command("Templates and recent");
    editor.click("small");
    assert!(*editor.document().level() == built);
    editor.keys(&[Key::F5]);
    editor.key_state(Key::W, true);
    editor.harness.run_steps(9);
    editor.key_state(Key::W, false);
    let player = editor.app().session().world().player().unwrap();
    assert!(player.feet.x > 3.0 && player.feet.z > -1.0 && player.yaw.cos() < -0.99 && player.grounded, "{player:?}");
    editor.key_state(Key::S, true);
    editor.harness.run_steps(8);
    editor.key_state(Key::S, false);
    editor.button(PointerButton::Secondary, true);
    editor.button(PointerButton::Secondary, false);
    let recorded = editor.app().session().world().recording().unwrap();
    assert!(recorded.inputs.iter().any(|held| held.input.shoot == 2));
}
