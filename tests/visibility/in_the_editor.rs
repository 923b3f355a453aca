use egui::{Key, Modifiers};
use glam::Vec3;

use super::culling::{tints, with_portals};
use super::*;
use crate::support::driver::Driver;
use crate::support::{count_color, write};

fn baked(editor: &mut Driver) {
    editor.wait_until("visibility is refined", |editor| !editor.app().session().is_baking());
    editor.settle();
}

fn opened(level: &Level) -> Driver {
    let mut editor = Driver::with("Empty");
    write(&editor.path("a.level.json"), transom_level::write(level));
    editor.drop_file("a.level.json");
    baked(&mut editor);
    editor
}

#[test]
fn the_window_shows_four_colours_frozen_culling_and_why_an_object_is_drawn() {
    let mut editor = opened(&with_portals(zigzag()));
    editor.command("Go to the player start");
    editor.move_to(editor.find("Level view"));
    editor.keys(&[Key::Num8]);
    assert!(editor.shows("The camera's own cell") && editor.shows("Click an object"));
    editor.pick(Modifiers::NONE, [7.75, 2.0, 5.0]);
    assert!(editor.shows("The selection is drawn"));
    editor.click("Fold the key");
    assert!(!editor.shows("The selection is drawn"));
    editor.click("Show the key");
    editor.click("Freeze culling here");
    editor.chord(Modifiers::COMMAND, Key::A);
    editor.command("Frame selection");
    editor.keys(&[Key::Escape]);
    let counts = tints(&editor.picture());
    assert!(counts.iter().all(|count| *count > 300), "{counts:?}");
    editor.keys(&[Key::F3]);
    assert!(!editor.shows("0 regions, 0 more brushes"));
    editor.click("Thaw culling");
    assert!(editor.shows("The camera is in no cell") && editor.shows("0 regions, 0 more brushes"));
    editor.command("Cull from outside too");
    assert!(editor.shows("The camera's own cell") && !editor.shows("0 regions, 0 more brushes"));
}

#[test]
fn a_hole_shows_as_a_leak_that_can_be_followed_and_undone() {
    let mut editor = opened(&built(rooms([1, 1], |_, _| None), []));
    editor.command("Go to the player start");
    assert!(!editor.shows("The level leaks"));
    editor.pick(Modifiers::NONE, [7.75, 1.5, 4.0]);
    editor.keys(&[Key::Delete]);
    baked(&mut editor);
    editor.command("Problems");
    assert!(editor.shows("The level leaks: Player start"));
    assert!(count_color(&editor.picture(), [1, 0, 0]) > 200);
    (0..3).for_each(|_| editor.click("Follow"));
    let eye = editor.app().view().camera.position;
    assert!(eye.x > 3.0 && eye.distance(Vec3::new(4.0, 0.3, 4.0)) < 1.0, "{eye}");
    editor.chord(Modifiers::COMMAND, Key::Z);
    baked(&mut editor);
    assert!(!editor.shows("The level leaks"));
}

#[test]
fn occluders_are_fitted_by_a_command_in_one_undo_step() {
    let mut editor = opened(&level_of([Kind::Model(model("starter/models/crate.dse", [0.0; 3]))]));
    editor.chord(Modifiers::COMMAND, Key::A);
    editor.click("Brush");
    editor.click("Fit occluders");
    assert!(matches!(editor.selected().kind, Kind::Model(_)) && !editor.extents().is_empty());
    editor.chord(Modifiers::COMMAND, Key::Z);
    assert!(editor.extents().is_empty());
}

/// So small a level is a race between its first scene and its visibility.
#[test]
fn a_leak_is_known_however_soon_it_is_found() {
    let level = built(rooms([1, 1], |_, _| None)[..5].to_vec(), []);
    for _ in 0..100 {
        let document = transom_document::Document::new(level.clone(), "nowhere".as_ref(), &SETUP.environment);
        let mut session =
            transom::Session::new(document, &SETUP.registry, transom_bake::BakeMode::Background { cache: None });
        session.settle();
        assert!(session.leak().is_some());
    }
}

#[test]
fn a_room_that_is_hollowed_around_the_start_leaks_once_its_ceiling_is_gone() {
    let mut editor = Driver::with("Empty");
    editor.draw("Draw box", [-4.0, 0.0, -4.0], [4.0, 0.0, 6.0], "4");
    editor.command("Hollow");
    let is_ceiling = |id: &_| editor.document().shapes().extent_of([*id]).is_some_and(|[min, _]| min.y == 3.75);
    let ceiling = editor.document().selection().iter().copied().find(is_ceiling);
    editor.app_mut().document_mut().select(ceiling);
    editor.keys(&[Key::Delete]);
    baked(&mut editor);
    assert!(editor.app().session().leak().is_some());
}
