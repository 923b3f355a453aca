use egui::{Key, Modifiers};
use glam::DVec3;
use transom_level::Kind;

use crate::support::driver::{CTRL, Driver};

#[test]
fn the_inspector_edits_many_objects_in_one_undo_step() {
    let mut editor = Driver::with_floor();
    editor.drag_in("crate.dse", [2.0, 0.0, 2.0]);
    editor.drag_in("barrel.dse", [-2.0, 0.0, 0.0]);
    let before = editor.document().level().clone();
    editor.hold(CTRL);
    editor.click("crate");
    editor.hold(Modifiers::NONE);
    editor.fill("Position X", "1,5");
    let positions = |editor: &Driver| {
        editor.document().selected().map(|(_, object)| object.transform().unwrap().position).sum::<DVec3>()
    };
    assert_eq!(positions(&editor), DVec3::new(3.0, 0.0, 2.0));
    editor.keys(&[Key::F2]);
    editor.enter("Cargo");
    assert!(editor.document().selected().all(|(_, object)| object.name == "Cargo"));
    editor.chord(CTRL, Key::D);
    assert!(editor.shows("Cargo 2") && editor.shows("Cargo 3"));
    editor.chord(CTRL, Key::Z);
    editor.fill("Scale Y", "0");
    assert!(editor.shows("a scale must be"));
    (0..2).for_each(|_| editor.chord(CTRL, Key::Z));
    assert_eq!(*editor.document().level(), before);
}

#[test]
fn a_brush_is_sized_and_painted() {
    let mut editor = Driver::with_floor();
    editor.pick(Modifiers::NONE, [2.0, 0.0, -2.0]);
    editor.fill("Size X", "10");
    assert_eq!(editor.extents(), [[[-4.0, -1.0, -4.0], [6.0, 0.0, 4.0]]]);
    let painted = |editor: &Driver, name: &str| match editor.selected().kind {
        Kind::Brush(brush) => brush.faces.iter().filter(|face| face.material.stem() == name).count(),
        _ => 0,
    };
    editor.click("Materials");
    editor.drag_in("brick.png", [1.0, 0.0, 1.0]);
    editor.hold(Modifiers::SHIFT);
    editor.drag_in("concrete.png", [1.0, 0.0, 1.0]);
    editor.hold(Modifiers::NONE);
    assert_eq!([painted(&editor, "brick"), painted(&editor, "concrete")], [5, 1]);
    editor.click("Material");
    editor.enter("planks");
    assert_eq!(painted(&editor, "planks"), 6);
    editor.fill("Find asset", "plaster");
    editor.drag(editor.find("plaster.png"), editor.find("Material"));
    assert_eq!(painted(&editor, "plaster"), 6);
}

#[test]
fn entities_and_settings_reach_the_world_and_can_be_undone() {
    let mut editor = Driver::with_floor();
    editor.fill("Find entity class", "su");
    assert!(!editor.shows("Player start class"));
    editor.drag_in("Sun class", [1.0, 0.0, 1.0]);
    editor.fill("Brightness", "3");
    editor.click("Level Settings tab");
    editor.fill("Height", "1");
    let seen = |editor: &Driver| {
        let world = editor.app().session().world();
        let camera = world.player_camera().unwrap();
        (
            world.frame(&transom_world::ViewSettings::new(camera, 1.0)).sun.unwrap().light.x.round(),
            camera.position.y < 1.0,
        )
    };
    assert_eq!(seen(&editor), (3.0, true));
    (0..2).for_each(|_| editor.chord(CTRL, Key::Z));
    assert_eq!(seen(&editor), (1.0, false));
}

#[test]
fn a_closed_panel_comes_back_by_its_command_or_by_a_reset() {
    let mut editor = Driver::with("Empty");
    for command in ["Log", "Reset layout"] {
        editor.click_with(egui::PointerButton::Secondary, editor.find("Log tab"));
        editor.click("Close");
        assert!(!editor.shows("Log tab"));
        editor.click("Window");
        editor.click(command);
        assert!(editor.shows("Log tab"));
    }
}

fn stroke(key: Key, modifiers: Modifiers) -> [egui::Event; 2] {
    [true, false].map(|pressed| egui::Event::Key { key, physical_key: Some(key), pressed, repeat: false, modifiers })
}

#[test]
fn what_is_typed_ahead_of_a_dialog_goes_where_it_was_meant_to() {
    let mut editor = Driver::with_block();

    let command = |name: &str| {
        let letters = name.chars().flat_map(|letter| {
            let [down, up] = stroke(Key::from_name(&letter.to_string()).unwrap(), Modifiers::NONE);
            [down, egui::Event::Text(letter.into()), up]
        });
        Vec::from_iter(stroke(Key::P, CTRL).into_iter().chain(letters).chain(stroke(Key::Enter, Modifiers::NONE)))
    };
    let before = editor.document().level().objects.size();
    let given_up = [stroke(Key::P, CTRL), stroke(Key::Escape, Modifiers::NONE)].concat();
    editor.send_at_once([given_up, command("duplicate"), command("duplicate")].concat());
    assert_eq!((editor.document().level().objects.size(), editor.app().has_dialog()), (before + 2, false));
}

#[test]
fn a_drop_in_the_viewport_takes_the_keyboard_from_the_search_field() {
    let mut editor = Driver::with_floor();
    editor.click("Find entity class");
    editor.send(egui::Event::Text("cube".into()));
    editor.settle();
    editor.drag_in("Cube class", [1.0, 0.0, 1.0]);
    editor.keys(&[Key::K]);
    assert_eq!(editor.app().tools().options.tool, transom_document::tools::Tool::Connect);
}

#[test]
fn help_shows_over_a_field_as_over_its_label() {
    let mut editor = Driver::with_floor();
    editor.drag_in("crate.dse", [2.0, 0.0, 2.0]);
    assert!(!editor.shows("In metres. Y is up."));
    editor.move_to(editor.find("Position Y"));
    editor.harness.run_steps(12);
    assert!(editor.shows("In metres. Y is up."));
}

#[test]
fn a_slow_frame_keeps_a_click_after_its_keys_and_with_its_modifiers() {
    use egui::Event;
    let mut editor = Driver::with_block();

    let click = |pos, modifiers| {
        let [down, up] = [true, false].map(|pressed| Event::PointerButton {
            pos,
            button: egui::PointerButton::Primary,
            pressed,
            modifiers,
        });
        [Event::PointerMoved(pos), down, up]
    };
    let sun = editor.find("Sun");
    let held = |modifiers| [Event::ModifiersChanged(modifiers)];
    editor.send_at_once([&held(CTRL)[..], &click(sun, CTRL), &held(Modifiers::NONE)].concat());
    assert_eq!(editor.document().selection().len(), 2);

    let keys = [stroke(Key::P, CTRL), stroke(Key::Escape, Modifiers::NONE), stroke(Key::Delete, Modifiers::NONE)];
    editor.send_at_once([&keys.concat()[..], &click(editor.find("Player start"), Modifiers::NONE)].concat());
    assert_eq!((editor.document().level().objects.size(), editor.document().selection().len()), (2, 1));
}

#[test]
fn the_palette_opens_in_play_unless_the_player_has_the_keys() {
    let mut editor = Driver::with_floor();
    editor.keys(&[Key::F5]);
    editor.chord(CTRL, Key::P);
    assert!(!editor.app().has_dialog());
    editor.keys(&[Key::F6]);
    editor.command("Freeze culling");
    assert!(editor.shows("Thaw culling"));
}
