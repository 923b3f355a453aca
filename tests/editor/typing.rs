//! Fields are edited live, a key at a time, and what is stored must not disturb what is being typed.

use egui::{Event, Key};
use glam::DVec3;

use crate::support::driver::{CTRL, Driver};

#[test]
fn a_size_is_typed_past_numbers_that_are_too_small_or_inexact_and_stretches_no_texture() {
    let mut editor = Driver::with_block();
    let texels = |editor: &Driver| {
        Vec::from_iter(editor.selected().brush().unwrap().faces.iter().map(|it| [it.u.texel_size(), it.v.texel_size()]))
    };
    let before = texels(&editor);
    editor.fill("Corner Y", "-0.7");
    for size in [0.5, 0.15, 0.035, 12.25] {
        editor.fill("Size Y", &size.to_string());
        let [min, max] = editor.document().extent_of(editor.document().selection().clone()).unwrap();
        assert!((max - min).abs_diff_eq(DVec3::new(2.0, size, 2.0), 1e-6), "{size}: {}", max - min);
    }
    assert_eq!(texels(&editor), before);
}

#[test]
fn a_number_that_is_kept_in_single_precision_takes_all_its_digits() {
    let mut editor = Driver::with("Empty");
    editor.command("Sculpt terrain");
    editor.click("128 m");
    editor.fill("Cell", "1.125");
    assert_eq!(editor.document().terrains().next().unwrap().1.spacing, 1.125);
}

#[test]
fn leaving_a_half_typed_number_for_another_object_changes_neither() {
    let mut editor = Driver::with_block();
    let before = editor.document().level().clone();
    editor.click("Size Y");
    editor.chord(CTRL, Key::A);
    editor.send(Event::Text("0".into()));
    editor.click_at(editor.at([3.0, 0.0, 3.0]));
    editor.settle();
    assert!(*editor.document().level() == before);
}
