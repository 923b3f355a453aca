//! A puzzle, built and debugged with the pointer.

use egui::Key;
use transom_document::query;

use crate::support::driver::*;
use crate::support::*;

fn place(editor: &mut Driver, class: &str, point: [f32; 3]) {
    editor.fill("Find entity class", class);
    editor.drag_in(&format!("{class} class"), point);
}

fn center(editor: &Driver, label: &str) -> egui::Pos2 {
    let document = editor.document();
    editor.at(document
        .indexes()
        .center_of(document.indexes().entities().find(|(id, _)| document.indexes().label_of(*id) == label).unwrap().0)
        .unwrap())
}

#[test]
fn a_small_puzzle_is_built_saved_reopened_played_and_recorded() {
    let mut editor = Driver::with_floor();
    place(&mut editor, "Floor button", [3.0, 0.0, 1.0]);
    place(&mut editor, "Door", [0.0, 0.0, -1.0]);
    place(&mut editor, "Voice line", [-3.0, 0.0, 2.0]);
    place(&mut editor, "Cube dropper", [3.0, 0.2, 1.0]);
    editor.draw("Draw box", [-3.0, 0.0, -4.0], [2.0, 0.0, -3.0], "1");
    editor.chord(CTRL, Key::T);
    editor.click("Tie to Goal");
    assert!(editor.shows("Problems") && editor.document().problems()[0].kind.name() == "no-effect");

    editor.click("Connect entities");
    editor.click_at(center(&editor, "Floor button"));
    editor.move_to(center(&editor, "Door"));
    let labels = editor.app().tools().overlay(editor.document(), &editor.app().view(), &[]).labels;
    assert!(labels.iter().any(|(_, text)| text.starts_with("To Door: pressed → open")), "{labels:?}");
    editor.click_at(center(&editor, "Door"));
    assert!(editor.shows("pressed → Door: open") && editor.shows("released → Door: close"));
    editor.fill("Add a wire", "voice");
    editor.fill("Delay", "0.25");
    editor.fill("Limit", "1");
    assert_eq!(editor.document().problems(), []);

    editor.save_as("puzzle/small");
    let built = editor.document().level().clone();
    editor.command("Templates and recent");
    editor.click("small");
    assert!(*editor.document().level() == built);
    editor.keys(&[Key::F5]);
    editor.harness.run_steps(16);
    assert!(editor.shows("Please proceed to the exit."));
    editor.key_state(Key::W, true);
    editor.harness.run_steps(8);
    editor.key_state(Key::W, false);
    assert!(editor.shows("Level finished"));
    editor.keys(&[Key::Escape]);

    editor.click("Events tab");
    editor.click("Floor button: pressed  →  Door: open");
    assert_eq!(editor.document().selection().len(), 2);
    editor.click("Save the last run as a replay…");
    editor.keys(&[Key::Enter]);
    assert!(
        transom(&editor.path("puzzle"), "simulate small.level.json --replay solution.replay.json --must-finish")
            .status
            .success()
    );
}

#[test]
fn the_window_shows_triggers_as_they_are_and_a_simulation_pauses_steps_and_takes_inputs() {
    let mut editor = Driver::with("Empty");
    write(&editor.path("a.level.json"), transom_level::write(&crate::logic::pictures::showcase()));
    editor.drop_file("a.level.json");
    editor.click("Store");
    editor.click("Frame selection");
    editor.send(egui::Event::PointerMoved(editor.at([6.0, 1.0, 10.0])));
    editor.scroll(-7.0);
    editor.keys(&[Key::Escape, Key::F6]);
    editor.settle();
    editor.keys(&[Key::F7]);
    let (picture, corner) = (editor.picture(), editor.find("Level view") - egui::vec2(300.0, 130.0));
    let view = transom_core::Texture::from_fn(600, 260, |x, y| {
        picture.texels[((y + corner.y as u32) * picture.width + x + corner.x as u32) as usize]
    });
    scenes::assert_looks_like("logic_in_the_window", &view);

    let time = |editor: &Driver| editor.app().session().world().time();
    let paused_at = time(&editor);
    editor.keys(&[Key::F8, Key::F8]);
    assert_eq!(time(&editor), paused_at + 2.0 / 64.0);
    editor.click_at(center(&editor, "Spawner"));
    editor.click("spawn");
    editor.keys(&[Key::F8]);
    assert_eq!(editor.app().session().world().loose_masses().count(), 1);

    let button = editor.find("spawn");
    editor.keys(&[Key::F6, Key::F7, Key::N, Key::V]);
    editor.settle();
    editor.click_at(button);
    assert_eq!(
        editor.app().session().world().events().iter().filter(|event| event.output.is_empty()).count(),
        1,
        "a click in Play must reach no panel"
    );
    let world = editor.app().session().world();
    assert!(
        editor.app().is_in_player()
            && world.sim.third_person
            && world.player().unwrap().noclip
            && world.recording().is_err()
    );
}

#[test]
fn the_targets_of_unknown_classes_show_as_arrows_and_rows_from_either_end() {
    let mut editor = Driver::with("Empty");
    let entity = |class: &str, x: i32, keys: &str| {
        format!("{{\n\"classname\" \"{class}\"\n\"origin\" \"{x} 0 0\"\n{keys}\n}}\n")
    };
    let map = [
        "{\n\"classname\" \"worldspawn\"\n}\n".into(),
        entity("monster_ogre", 0, r#""targetname" "ogre" "target" "count""#),
        entity("trigger_counter", 64, r#""targetname" "count" "target" "next""#),
        entity("trigger_relay", 128, r#""targetname" "next" "killtarget" "ogre""#),
    ];
    write(&editor.path("a.map"), map.concat());
    editor.drop_file("a.map");
    editor.wait_until("it opens", |editor| editor.document().is_map());
    editor.keys(&[Key::Escape]);
    let links = |editor: &Driver| {
        let document = editor.document();
        Vec::from_iter(
            query::selection_summary(document)
                .key_links
                .iter()
                .map(|ends| ends.map(|id| document.indexes().label_of(id)).join(" to ")),
        )
    };
    editor.click("ogre");
    assert_eq!(links(&editor), ["ogre to count", "next to ogre"]);
    editor.click("count: its target");
    assert_eq!(links(&editor), ["ogre to count", "count to next"]);
    editor.click("ogre: targets it");
    editor.fill("Value of target", "next");
    assert_eq!(links(&editor), ["ogre to next", "next to ogre"]);
}

#[test]
fn a_follower_is_moved_to_its_bone() {
    let mut editor = Driver::with_floor();
    place(&mut editor, "Animated prop", [2.0, 0.0, 1.0]);
    place(&mut editor, "Point light", [-2.0, 0.0, 1.0]);
    let placed = editor.transform().position;
    editor.fill("Follows", "animated");
    assert!(!editor.shows("Move to the bone"));
    editor.fill("Bone", "right_forearm");
    editor.click("Move to the bone");
    let offset = editor.transform().position - glam::DVec3::new(2.0, 1.2, 1.0);
    assert!((0.1..0.5).contains(&offset.length()) && !editor.shows("Move to the bone"), "{offset}");
    editor.chord(CTRL, Key::Z);
    assert_eq!(editor.transform().position, placed);
}

#[test]
fn a_follower_keeps_its_place_through_typed_values_and_a_wrong_bone_or_clip_is_a_problem() {
    let mut editor = Driver::with_floor();
    place(&mut editor, "Point light", [-2.0, 0.0, 1.0]);
    let lamp = *editor.document().selection().first().unwrap();
    place(&mut editor, "Animated prop", [2.0, 0.0, 1.0]);
    editor.fill("Clip", "jig");
    editor.click("Point light");
    editor.fill("Follows", "animated");
    editor.fill("Bone", "tail");
    assert_eq!(
        Vec::from_iter(editor.document().problems().iter().map(|problem| problem.kind.name())),
        ["missing-clip", "missing-bone"]
    );

    editor.click("Animated prop");
    assert!(editor.shows("Point light: moves with it"));
    let on_carrier = |editor: &Driver| {
        let position = editor.document().indexes().entity(lamp).unwrap().transform.position;
        editor.transform().matrix().inverse().transform_point3(position.as_vec3())
    };
    let placed = on_carrier(&editor);
    for (field, value) in [("Position X", "5"), ("Rotation Y", "70"), ("Rotation X", "20"), ("Scale Z", "2")] {
        let before = editor.transform();
        editor.fill(field, value);
        assert!(editor.transform() != before && on_carrier(&editor).abs_diff_eq(placed, 1e-4), "{field}");
    }
    editor.keys(&[Key::Delete]);
    assert_eq!(Vec::from_iter(editor.document().problems().iter().map(|problem| problem.kind.name())), ["dead-link"]);
}

#[test]
fn a_long_list_of_problems_is_searched() {
    let mut editor = Driver::with("Empty");
    let monsters = (0..20).map(|number| format!("{{\n\"classname\" \"monster_{number:02}\"\n}}\n"));
    write(&editor.path("a.map"), "{\n\"classname\" \"worldspawn\"\n}\n".to_owned() + &String::from_iter(monsters));
    editor.drop_file("a.map");
    editor.wait_until("it opens", |editor| editor.document().problems().len() >= 20);
    editor.keys(&[Key::Escape, Key::F4]);
    editor.settle();
    editor.fill("Find problem", "19 unknown");
    assert!(!editor.shows("The class \"monster_00\""));
    editor.click("The class \"monster_19\" is unknown: it is kept, and does nothing");
    assert_eq!(editor.selected().entity().unwrap().class, "monster_19");
    editor.command("Templates and recent");
    editor.click("a.map");
    editor.wait_until("it opens again", |editor| editor.document().problems().len() >= 20);
}

#[test]
fn the_particles_panel_follows_when_an_emitter_gets_another_script() {
    let mut editor = Driver::with_floor();
    place(&mut editor, "Particle emitter", [0.0; 3]);
    editor.click("Edit its script");
    assert!(!editor.shows("flake"));
    editor.fill("Script", "snow");
    assert!(editor.shows("flake"));
}

#[test]
fn what_a_first_wire_enables_starts_off() {
    for class in ["Particle emitter", "Point light"] {
        let mut editor = Driver::with_floor();
        place(&mut editor, "Floor button", [3.0, 0.0, 1.0]);
        place(&mut editor, class, [-2.0, 0.0, 1.0]);
        let (id, before) = (*editor.document().selection().first().unwrap(), editor.document().level().clone());
        editor.keys(&[Key::K]);
        editor.click_at(center(&editor, "Floor button"));
        editor.click_at(editor.at(editor.document().indexes().center_of(id).unwrap()));
        assert_eq!(editor.document().indexes().entity(id).unwrap().properties["on"], false, "{class}");
        editor.chord(CTRL, Key::Z);
        assert!(*editor.document().level() == before);
    }
}

#[test]
fn water_is_found_by_its_role_and_isolated_by_a_face() {
    let mut editor = Driver::with_block();
    editor.fill("Material", "tools/water");
    editor.keys(&[Key::Escape]);
    editor.fill("Find object", "water");
    editor.click("Water brush");
    assert_eq!(editor.volume(), 8.0);
    editor.pick(egui::Modifiers::SHIFT, [0.0, 2.0, 0.0]);
    editor.chord(egui::Modifiers::SHIFT, Key::H);
    assert_eq!((editor.volume(), editor.document().indexes().visibility.hidden_count()), (8.0, 3));
}
