use egui::{Key, Modifiers};
use glam::{DVec2, DVec3};
use transom_core::Role;
use transom_level::Face;

use crate::support::driver::{CTRL, Driver};

const SHIFT: Modifiers = Modifiers::SHIFT;
const NONE: Modifiers = Modifiers::NONE;

/// The face of the block that looks along an axis.
fn face(editor: &Driver, normal: DVec3) -> Face {
    let document = editor.document();
    let block = document
        .level()
        .objects
        .keys()
        .find(|id| document.shapes().extent_of([**id]).is_some_and(|extent| extent[1].y == 2.0));
    document
        .indexes()
        .brush(*block.unwrap())
        .unwrap()
        .faces
        .iter()
        .find(|face| face.normal() == normal)
        .unwrap()
        .clone()
}

#[test]
fn faces_are_painted_sampled_and_wrapped_round_an_edge() {
    let mut editor = Driver::with_block();
    editor.keys(&[Key::T]);
    editor.click("brick.png");
    editor.drag_with(NONE, [0.0, 1.0, 1.0], [0.0, 2.0, 0.0]);
    let painted = |editor: &Driver| DVec3::AXES.map(|normal| face(editor, normal).material.stem() == "brick");
    assert_eq!(painted(&editor), [false, true, true]);
    editor.pick(CTRL, [3.0, 0.0, 3.0]);
    assert_eq!(editor.app().tools().options.material.stem(), "measure_grey");

    editor.pick(CTRL, [0.0, 1.0, 1.0]);
    editor.pick(SHIFT, [1.0, 1.0, 0.0]);
    let (front, side, edge) = (face(&editor, DVec3::Z), face(&editor, DVec3::X), DVec3::new(1.0, 0.5, 1.0));
    assert_eq!((painted(&editor), side.texel_at(edge)), ([true; 3], front.texel_at(edge)));
    assert_eq!(side.texel_at(edge - DVec3::Z), front.texel_at(edge + DVec3::X));
}

#[test]
fn a_texture_is_slid_turned_scaled_fitted_and_locked() {
    let mut editor = Driver::with_block();
    editor.pick(SHIFT, [0.0, 1.0, 1.0]);
    let texel = |editor: &Driver, x: f64, y: f64| face(editor, DVec3::Z).texel_at(DVec3::new(x, y, 1.0));
    editor.keys(&[Key::ArrowRight]);
    editor.chord(CTRL, Key::ArrowUp);
    assert_eq!(texel(&editor, 0.25, 0.0), DVec2::new(0.0, 1.0));
    editor.keys(&[Key::PageUp]);
    assert!((face(&editor, DVec3::Z).texture_angle() - 15.0).abs() < 1e-9);
    editor.fill("Turn", "0");
    editor.fill("Tiling U", "2");
    assert!((texel(&editor, 1.0, 0.0) - texel(&editor, 0.0, 0.0)).abs_diff_eq(DVec2::X * 64.0, 1e-6));
    editor.click("Reset texture");
    editor.click("Fit texture");
    assert_eq!([texel(&editor, -1.0, 2.0), texel(&editor, 1.0, 0.0)], [DVec2::ZERO, DVec2::splat(256.0)]);

    editor.pick(NONE, [0.0, 1.0, 1.0]);
    editor.keys(&[Key::ArrowRight]);
    assert_eq!(texel(&editor, -0.75, 2.0), DVec2::ZERO);
    editor.chord(SHIFT, Key::L);
    editor.keys(&[Key::ArrowRight]);
    assert_eq!((texel(&editor, -0.75, 2.0), editor.extents()[0][0][0]), (DVec2::ZERO, -0.5));
}

#[test]
fn a_flat_surface_is_selected_whole_and_a_trigger_is_picked_only_by_its_edges() {
    let mut editor = Driver::with_block();
    editor.drag_with(CTRL | SHIFT, [1.0, 1.0, 0.0], [3.0, 1.0, 0.0]);
    editor.hold(SHIFT);
    editor.double_click([0.0, 1.0, 1.0]);
    editor.hold(NONE);
    assert_eq!(editor.document().selected_faces().len(), 2);

    editor.pick(NONE, [2.0, 1.0, 1.0]);
    editor.click("Detail");
    editor.click("Material");
    editor.enter("tools trigger");
    let trigger = editor.selected().brush().unwrap().clone();
    assert!(trigger.detail && trigger.content() == Role::Trigger && !editor.shows("Collides"));
    editor.pick(NONE, [-3.0, 0.0, 3.0]);
    editor.pick(NONE, [2.2, 0.6, 1.0]);
    assert_eq!(editor.extents()[0][1], [4.0, 0.0, 4.0], "the floor behind it");
    editor.pick(NONE, [3.0, 1.0, 1.0]);
    assert_eq!(editor.selected().brush(), Some(&trigger));
}
