//! Editing, rewinding and saving a run, with the pointer.

use egui::{Key, vec2};
use egui_kittest::kittest::Queryable;
use transom_level::{Kind, Object, Target, Wire};

use crate::support::driver::*;
use crate::support::pilot::Pilot;
use crate::support::yard::{at, now};

fn tick(editor: &Driver) -> u64 {
    editor.app().session().play_in_progress().unwrap().tick()
}

fn walk(editor: &mut Driver, frames: usize) {
    editor.key_state(Key::W, true);
    editor.harness.run_steps(frames);
    editor.key_state(Key::W, false);
}

#[test]
fn what_is_edited_in_play_is_kept_or_discarded_when_it_stops() {
    let mut editor = Driver::with_floor();
    editor.fill("Find entity class", "Cube");
    editor.drag_in("Cube class", [0.0, 0.0, 1.0]);
    let (prop, before) = (*editor.document().selection().first().unwrap(), editor.document().level().clone());
    for (answer, is_saved) in [("Discard", false), ("Discard", true), ("Keep", true)] {
        if is_saved && editor.document().file().path().is_none() {
            editor.save_as("kept");
        }
        editor.keys(&[Key::F6]);
        editor.fill("Mass", "33");
        editor.settle();
        assert_eq!(Vec::from_iter(editor.app().session().world().loose_masses()), [33.0]);
        editor.click("Stop");
        assert!(editor.shows("Changed Cube: Mass"));
        editor.click(answer);
        assert_eq!(*editor.document().level() == before, answer == "Discard");
        assert_eq!(editor.document().is_unsaved(), answer == "Keep" || !is_saved);
    }

    let lift = transom_level::Motion::Move(glam::DVec3::Y * 3.0);
    editor.app_mut().document_mut().transact(|tx| transom_document::ops::apply_motion(tx, [prop], lift)).unwrap();
    editor.keys(&[Key::F6]);
    editor.harness.run_steps(12);
    editor.click("Keep this position");
    let (kept, running) = (editor.transform().position.as_vec3(), now(editor.app().session().world(), prop).position);
    assert!(kept.y < 0.5 && kept.distance(running) < 0.05, "{kept} {running}");
}

#[test]
fn the_gizmo_shows_in_a_running_game_except_to_the_player() {
    let mut editor = Driver::with_floor();
    editor.fill("Find entity class", "Cube");
    editor.drag_in("Cube class", [0.0, 0.0, 1.0]);
    let red_after = |keys: &[Key]| {
        editor.keys(keys);
        editor.settle();
        let picture = editor.picture();
        let is_red = |[red, green, blue, _]: &&[u8; 4]| *red > 200 && *green < 110 && *blue < 110;
        picture.texels.iter().filter(is_red).count()
    };
    let [editing, simulating, playing] = [&[][..], &[Key::F6], &[Key::F6]].map(red_after);
    assert!(editing > 200 && simulating > 200 && playing < 20, "{editing} {simulating} {playing}");
}

#[test]
fn the_timeline_rewinds_and_the_run_plays_on_or_is_taken_over() {
    let mut editor = Driver::with("Room");
    editor.keys(&[Key::F5]);
    walk(&mut editor, 24);
    editor.keys(&[Key::F7]);
    let (end, hash) = (tick(&editor), editor.app().session().world().state_hash());
    editor.click_at(editor.find("Timeline") - vec2(40.0, 0.0));
    editor.settle();
    assert!((end / 4..end / 2).contains(&tick(&editor)), "{} of {end}", tick(&editor));
    editor.click("Play on");
    editor.harness.run_steps(30);
    assert_eq!((tick(&editor), editor.app().session().world().state_hash()), (end, hash));

    editor.keys(&[Key::R]);
    editor.settle();
    assert_eq!(tick(&editor), end - 128);
    editor.click("Take over");
    assert!(editor.app().is_in_player() && !editor.app().session().play_in_progress().unwrap().is_replaying());
}

#[test]
fn a_quick_save_and_a_slot_are_loaded_in_play_and_from_editing() {
    let mut editor = Driver::with("Room");
    editor.keys(&[Key::F5]);
    walk(&mut editor, 3);
    editor.harness.run_steps(4);
    editor.keys(&[Key::F7, Key::F10]);
    editor.settle();
    let feet = |editor: &Driver| editor.app().session().world().me().feet;
    let first = feet(&editor);
    editor.keys(&[Key::F7]);
    walk(&mut editor, 3);
    editor.harness.run_steps(4);
    editor.keys(&[Key::F7]);
    editor.click("Saved games…");
    editor.click("Save in Slot 2");
    editor.settle();
    let second = feet(&editor);
    editor.keys(&[Key::F9]);
    editor.settle();
    assert!(feet(&editor).distance(first) < 0.01 && first.distance(second) > 0.3);

    editor.keys(&[Key::Escape]);
    editor.command("Saved games");
    editor.click("Load Slot 2");
    editor.settle();
    assert!(editor.app().is_in_player() && feet(&editor).distance(second) < 0.01);

    editor.keys(&[Key::Escape]);
    editor.command("Saved games");
    for slot in ["Quick save", "Slot 2"] {
        assert!(editor.shows("saved just now") || editor.shows("ago"));
        editor.click(&format!("Delete {slot}"));
        editor.click(&format!("Delete {slot} for good"));
    }
    assert!(editor.shows("Slot 2") && !editor.shows("saved just now") && !editor.shows("ago"));
}

#[test]
fn a_flat_view_leaves_the_player_and_shows_the_running_game() {
    let mut editor = Driver::with("Room");
    editor.keys(&[Key::F5]);
    editor.keys(&[Key::F7]);
    editor.click("Top view");
    assert!(editor.app().session().is_playing() && !editor.app().is_in_player() && editor.app().view().is_flat());
    editor.keys(&[Key::F6]);
    assert!(editor.app().is_in_player() && !editor.app().view().is_flat());
}

#[test]
fn pointing_at_a_mark_of_the_timeline_names_its_event() {
    let mut editor = Driver::with_floor();
    let mut timer = at("timer", [0.0; 3]).with("interval", 1.0);
    timer.wires.push(Wire { limit: 1, ..Wire::new("elapsed", Target::Player, "heal") });
    editor.app_mut().document_mut().transact(|tx| tx.add([Object::new("Clock", Kind::Entity(timer))])).unwrap();
    editor.keys(&[Key::F6]);
    editor.harness.run_steps(8);
    editor.keys(&[Key::F7]);
    let (track, share) = (editor.harness.get_by_label("Timeline").rect().shrink(8.0), 64.0 / tick(&editor) as f32);
    editor.move_to(track.lerp_inside([share, 0.5]));
    editor.harness.run_steps(8);
    assert!(editor.shows("0:01.0  Clock: elapsed"), "{:?}", editor.app().session().world().events());
}
