//! Fields are edited live, a key at a time, and what is stored must not disturb what is being typed.

use egui::Key;
use egui::accesskit::Role;
use egui_kittest::kittest::Queryable;
use glam::DVec3;
use transom_document::query;

use crate::support::driver::Driver;

#[test]
fn a_size_is_typed_past_numbers_that_are_too_small_or_inexact_and_stretches_no_texture() {
    let mut editor = Driver::with_block();
    let texels = |editor: &Driver| {
        Vec::from_iter(
            editor.selected().brush().unwrap().faces.iter().map(|face| [face.u.texel_size(), face.v.texel_size()]),
        )
    };
    let before = texels(&editor);
    editor.fill("Corner Y", "-0.7");
    for size in [0.5, 0.15, 0.035, 12.25] {
        editor.fill("Size Y", &size.to_string());
        let [min, max] = editor.document().shapes().extent_of(editor.document().selection().clone()).unwrap();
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
    assert_eq!(editor.document().indexes().landscape.terrains().next().unwrap().1.spacing, 1.125);
}

#[test]
fn leaving_a_half_typed_number_for_another_object_changes_neither() {
    let mut editor = Driver::with_block();
    let before = editor.document().level().clone();
    editor.click("Size Y");
    editor.write("0");
    editor.click_at(editor.at([3.0, 0.0, 3.0]));
    editor.settle();
    assert!(*editor.document().level() == before);
}

#[test]
fn escape_takes_back_what_was_typed_into_that_field_alone() {
    let mut editor = Driver::with_block();
    let steps = editor.document().history().steps().1;
    editor.click("Size X");
    editor.write("3.5");
    editor.keys(&[Key::Tab]);
    editor.settle();
    let wide = editor.document().level().clone();
    editor.write("12");
    assert_eq!(editor.extents(), [[[-1.0, 0.0, -1.0], [2.5, 12.0, 1.0]]]);
    editor.keys(&[Key::Escape]);
    editor.settle();
    assert!(*editor.document().level() == wide && editor.document().history().steps().1 == steps + 1);
    assert_eq!(editor.document().selection().len(), 1);
}

#[test]
fn only_the_number_that_is_entered_can_be_refused() {
    let mut editor = Driver::with_block();
    editor.fill("Size Y", "-3");
    assert_eq!(editor.extents()[0][1], [1.0, 2.0, 1.0]);
    assert!(editor.shows("Size Y is at least 0.001"));
    editor.fill("Size Y", "0.5");
    editor.fill("Size X", "wide");
    assert!(editor.shows("Size X takes a number") && !editor.shows("at least"));
    editor.fill("Size Z", "1e9");
    assert!(editor.shows("Size Z is at most"));
    let (level, steps) = (editor.document().level().clone(), editor.document().history().steps().1);
    for (text, key) in [("500000", Key::Enter), ("4x", Key::Tab)] {
        editor.click("Corner X");
        editor.write(text);
        editor.keys(&[key]);
        editor.settle();
        assert!(*editor.document().level() == level && editor.document().history().steps().1 == steps, "{text}");
    }
    editor.fill("Tiling U", "0.5");
    assert!(!editor.shows("out of range"));
    editor.fill("Tiling U", "0");
    assert!(editor.shows("out of range"));
}

/// Otherwise the rest of what is typed would run as commands.
#[test]
fn every_field_keeps_the_keyboard_through_its_own_edits() {
    let mut editor = Driver::with_block();
    editor.harness.set_size(egui::vec2(1280.0, 1400.0));
    let mut tried = 0;
    for command in ["Inspector", "Level Settings", "New material", "New particle script"] {
        editor.command(command);
        let places = |editor: &Driver| {
            let roles = [Role::SpinButton, Role::TextInput, Role::MultilineTextInput];
            let fields = roles.into_iter().flat_map(|role| editor.harness.query_all_by_role(role));
            Vec::from_iter(fields.map(|field| field.rect().center()))
        };
        for place in places(&editor) {
            editor.click_at(place);
            let field = editor.harness.ctx.memory(|memory| memory.focused());
            if editor.harness.ctx.text_edit_focused() {
                editor.write("21");
                editor.settle();
                assert_eq!(editor.harness.ctx.memory(|memory| memory.focused()), field, "{command}, at {place}");
                editor.keys(&[Key::Backspace, Key::Backspace, Key::Escape]);
                tried += 1;
            }
        }
    }
    assert!(tried > 60, "{tried}");
}

#[test]
fn a_particle_type_cannot_take_the_name_of_another() {
    let mut editor = Driver::with("Empty");
    editor.command("New particle script");
    let script = |editor: &Driver| query::script_text(editor.document(), &"effects/new.aur".into()).unwrap();
    let before = script(&editor);
    editor.fill("name of source", "Mote");
    assert!(editor.shows("Another type is named Mote") && script(&editor) == before);
    editor.fill("name of source", "fountain");
    assert!(script(&editor).contains("maintype fountain"));
}
