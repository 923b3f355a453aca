use egui::{Event, Key, Modifiers, PointerButton, vec2};
use glam::{DVec3, Quat, Vec3};
use transom_core::Role;
use transom_document::tools::{Handle, Tool};
use transom_document::{ops, query};
use transom_level::{Brush, Kind, Object};

use crate::support::driver::{CTRL, Driver};

fn with_crate() -> Driver {
    let mut editor = Driver::with_floor();
    editor.drag_in("crate.dse", [2.0, 0.0, 2.0]);
    editor
}

#[test]
fn the_gizmos_move_turn_and_scale_in_steps() {
    let mut editor = with_crate();
    let grip = editor.grip(Handle::Plane(1), 0.0).midpoint(editor.grip(Handle::Plane(1), 0.5));
    editor.drag(editor.at(grip), editor.at(grip + Vec3::new(-1.05, 0.0, 0.47)));
    assert_eq!(editor.transform().position, DVec3::new(1.0, 0.0, 2.5));

    editor.keys(&[Key::E]);
    let pivot = editor.transform().position.as_vec3();
    let reach = Vec3::new(0.5, 0.0, 0.866) * editor.grip(Handle::Ring(1), 0.0).distance(pivot);
    editor.drag(editor.at(pivot + reach), editor.at(pivot + Quat::from_rotation_y(1.53) * reach));
    assert_eq!(editor.transform().rotation, DVec3::new(0.0, 90.0, 0.0));

    editor.keys(&[Key::R]);
    let tip = editor.grip(Handle::Axis(1), 1.0);
    editor.drag(editor.at(tip), editor.at(tip + (tip - pivot) * 0.52));
    assert_eq!(editor.transform().scale, DVec3::new(1.0, 1.5, 1.0));
    editor.keys(&[Key::PageUp, Key::ArrowRight]);
    assert_eq!(editor.transform().position, DVec3::new(1.25, 0.25, 2.5));
}

#[test]
fn a_drag_takes_an_axis_and_a_number_and_is_cancelled_in_every_way() {
    let mut editor = with_crate();
    let before = editor.document().level().clone();
    let begin = |editor: &mut Driver| {
        editor.begin_drag(PointerButton::Primary, editor.at([1.6, 0.9, 2.5]), editor.at([-1.0, 0.9, 2.5]));
        assert_ne!(*editor.document().level(), before);
    };
    let cancels: [fn(&mut Driver); 4] = [
        |editor| editor.keys(&[Key::Delete, Key::F5, Key::Escape]),
        |editor| editor.chord(CTRL, Key::Z),
        |editor| [true, false].into_iter().for_each(|pressed| editor.button(PointerButton::Secondary, pressed)),
        |editor| [false, true].into_iter().for_each(|focused| editor.send(Event::WindowFocused(focused))),
    ];
    for cancel in cancels {
        begin(&mut editor);
        cancel(&mut editor);
        editor.button(PointerButton::Primary, false);
        assert!(*editor.document().level() == before && !editor.app().session().is_playing());
    }
    begin(&mut editor);
    editor.keys(&[Key::Y, Key::Num1, Key::Period, Key::Num3, Key::Enter]);
    assert_eq!(editor.transform().position, DVec3::new(2.0, 1.3, 2.0));
}

#[test]
fn clicks_and_boxes_select_and_never_move() {
    let mut editor = with_crate();
    editor.drag_in("barrel.dse", [-2.0, 0.0, -2.0]);
    let (before, count) = (editor.document().level().clone(), |editor: &Driver| editor.document().selection().len());
    editor.keys(&[Key::Q]);
    editor.drag(editor.at([2.0, 1.0, 2.0]), editor.at([2.0, 1.0, 2.0]) + vec2(2.0, 2.0));
    assert_eq!(editor.transform().position, DVec3::new(2.0, 0.0, 2.0));
    editor.hold(CTRL);
    editor.click_at(editor.at([0.0, 0.0, 2.0]));
    editor.hold(Modifiers::NONE);
    assert_eq!(count(&editor), 2, "the crate and the player start");
    editor.keys(&[Key::Escape]);
    editor.drag(editor.at([-2.0, 0.0, -2.0]) - vec2(50.0, 50.0), editor.at([2.0, 0.0, 2.0]) + vec2(70.0, 60.0));
    assert_eq!(count(&editor), 3, "the floor is not wholly inside");
    editor.click_with(PointerButton::Secondary, editor.at([2.0, 1.0, 2.0]));
    editor.click("Brush");
    assert_eq!((editor.extents().len(), editor.document().level()), (1, &before));
}

#[test]
fn objects_are_duplicated_copied_pasted_and_deleted() {
    let mut editor = with_crate();
    let count = |editor: &Driver| editor.document().level().objects.size();
    editor.chord(CTRL, Key::D);
    editor.hold(CTRL);
    let grip = editor.grip(Handle::Axis(1), 0.7);
    editor.drag(editor.at(grip), editor.at(grip + Vec3::Y));
    editor.hold(Modifiers::NONE);
    assert_eq!((count(&editor), editor.transform().position), (6, DVec3::new(2.25, 1.0, 2.25)));
    editor.send(Event::Cut);
    editor.move_to(editor.at([-2.0, 0.0, 1.0]));
    editor.chord(CTRL, Key::V);
    assert_eq!((count(&editor), editor.transform().position), (6, DVec3::new(-2.0, 0.0, 1.0)));
    editor.chord(CTRL | Modifiers::SHIFT, Key::V);
    assert_eq!(editor.transform().position, DVec3::new(2.25, 1.0, 2.25));
    editor.chord(CTRL, Key::A);
    editor.keys(&[Key::Delete]);
    assert_eq!(count(&editor), 0);
    editor.click("Undo");
    assert_eq!((count(&editor), editor.document().selection().len()), (7, 7));
}

#[test]
fn the_camera_flies_by_key_position_orbits_and_frames() {
    let mut editor = with_crate();
    let (middle, camera) = (editor.at([0.0; 3]), |editor: &Driver| editor.app().view().camera);
    editor.keys(&[Key::E]);
    let start = camera(&editor);
    editor.begin_drag(PointerButton::Secondary, middle, middle + vec2(40.0, 0.0));
    // W's position on a French keyboard.
    let w = |pressed, repeat| Event::Key {
        key: Key::Z,
        physical_key: Some(Key::W),
        pressed,
        repeat,
        modifiers: Modifiers::NONE,
    };
    editor.send(w(true, false));
    editor.settle();
    editor.button(PointerButton::Secondary, false);
    [w(true, true), w(false, false)].into_iter().for_each(|event| editor.send(event));
    let flown = camera(&editor);
    assert!(flown.forward().dot(start.right()) > 0.1 && (flown.position - start.position).dot(flown.forward()) > 1.0);
    assert_eq!(editor.app().tools().options.tool, Tool::Rotate);

    editor.keys(&[Key::F]);
    let (center, framed) = (Vec3::new(2.0, 0.5, 2.0), camera(&editor));
    assert!(editor.at(center).distance(editor.find("Level view")) < 1.0);
    editor.begin_drag(PointerButton::Middle, middle, middle + vec2(150.0, 20.0));
    let orbited = camera(&editor);
    assert!(
        (orbited.position.distance(center) - framed.position.distance(center)).abs() < 1e-3
            && orbited.position.distance(framed.position) > 0.5
    );
}

#[test]
fn the_viewport_repaints_only_when_something_changes_or_moves() {
    let mut editor = with_crate();
    let repaints_in_idle_frames = |editor: &mut Driver| {
        let before = editor.app().repaints();
        editor.harness.run_steps(3);
        editor.app().repaints() - before
    };
    assert_eq!(repaints_in_idle_frames(&mut editor), 0);
    editor.drag_in("Particle emitter class", [0.0, 0.0, -1.0]);
    assert_eq!(repaints_in_idle_frames(&mut editor), 3);
    editor.command("Animate while");
    assert_eq!(repaints_in_idle_frames(&mut editor), 0);
}

#[test]
fn play_from_the_camera_starts_there() {
    let mut editor = Driver::with_floor();
    let eye = editor.app().view().camera;
    editor.chord(Modifiers::SHIFT, Key::F5);
    let player = editor.app().session().world().player_camera().unwrap();
    assert!(
        player.position.with_y(0.0).distance(eye.position.with_y(0.0)) < 0.01
            && player.forward().dot(eye.forward()) > 0.999
    );
}

#[test]
fn framing_stays_above_the_floor_and_the_status_bar_says_when_animation_is_off() {
    let mut editor = Driver::with_block();
    let middle = editor.find("Level view");
    editor.begin_drag(PointerButton::Secondary, middle, middle - egui::vec2(0.0, 250.0));
    editor.button(PointerButton::Secondary, false);
    assert!(editor.app().view().camera.forward().y > 0.2);
    editor.keys(&[Key::F]);
    assert!(editor.app().view().camera.position.y > 0.5);
    editor.command("Animate while editing");
    editor.click("Animation is off");
    assert!(!editor.shows("Animation is off"));
}

fn block(min: [f64; 3], max: [f64; 3]) -> Object {
    Object::new("", Kind::Brush(Brush::cuboid(min.into(), max.into(), &"a".into())))
}

#[test]
fn framing_goes_round_a_wall_and_holds_all_of_a_tall_thing() {
    let mut editor = Driver::with_floor();
    editor.draw("Draw box", [-4.0, 0.0, 1.0], [4.0, 0.0, 2.0], "2");
    editor.fill("Size Y", "20");
    editor.keys(&[Key::Escape]);
    let pole = block([0.0; 3], [0.25, 4.0, 0.25]);
    let id = editor.app_mut().document_mut().edit("Add", |tx| tx.add([pole])).unwrap()[0];
    editor.keys(&[Key::F]);
    let view = editor.app().view();
    assert_eq!(query::hits_under(editor.document(), &view, view.size / 2.0).next().unwrap().id, id);
    for end in [0.0, 4.0].map(|height| view.project(Vec3::Y * height).unwrap()) {
        assert!((0.0..view.size.y).contains(&end.y), "{end}");
    }
}

#[test]
fn framing_shows_a_flat_thing_from_its_face() {
    let mut editor = Driver::with("Empty");
    let (yaw, _) = transom_geometry::Camera::angles_of(editor.app().view().camera.forward());
    let id = editor.app_mut().document_mut().edit("Add", |tx| tx.add([block([0.0; 3], [0.05, 1.0, 1.0])])).unwrap()[0];
    editor.begin_drag(
        PointerButton::Secondary,
        editor.at(Vec3::ZERO),
        editor.at(Vec3::ZERO) + egui::vec2(yaw * 200.0, 0.0),
    );
    editor.button(PointerButton::Secondary, false);
    assert!(editor.app().view().camera.forward().x.abs() < 0.2);
    editor.keys(&[Key::F]);
    let view = editor.app().view();
    assert!(
        view.camera.forward().x.abs() > 0.35
            && query::hits_under(editor.document(), &view, view.size / 2.0).any(|hit| hit.id == id)
    );
}

#[test]
fn framing_looks_down_a_shaft() {
    let mut editor = Driver::with("Empty");

    let walls = [
        block([-9.0, -9.0, -9.0], [-1.0, 9.0, 9.0]),
        block([1.0, -9.0, -9.0], [9.0, 9.0, 9.0]),
        block([-1.0, -9.0, -9.0], [1.0, 9.0, -1.0]),
        block([-1.0, -9.0, 1.0], [1.0, 9.0, 9.0]),
    ];
    let lift = block([-1.0, 0.0, -1.0], [1.0, 0.5, 1.0]);
    editor.app_mut().document_mut().edit("Add", |tx| tx.add(walls).and_then(|_| tx.add([lift]))).unwrap();
    editor.command("Frame selection");
    let eye = editor.app().view().camera.position;
    assert!(eye.x.abs() < 1.0 && eye.z.abs() < 1.0 && eye.y > 2.0, "{eye}");
}

#[test]
fn framing_goes_into_water_that_fills_a_room_but_not_into_a_wall() {
    for (role, is_inside) in [(Role::Water, true), (Role::default(), false)] {
        let mut editor = Driver::with("Empty");
        let (room, mut filling) =
            (block([-5.0; 3], [5.0; 3]), Brush::cuboid([-4.75; 3].into(), [4.75; 3].into(), &"a".into()));
        filling.faces.iter_mut().for_each(|face| face.role = role);
        let document = editor.app_mut().document_mut();
        document.edit("Add", |tx| tx.add([room])).unwrap();
        document.transact(|tx| ops::hollow_selected(tx, 0.25)).unwrap();
        document.edit("Add", |tx| tx.add([Object::new("", Kind::Brush(filling))])).unwrap();
        editor.command("Frame selection");
        let eye = editor.app().view().camera.position;
        assert_eq!(eye.abs().max_element() < 4.75, is_inside, "{role:?}: {eye}");
    }
}

#[test]
fn each_tint_says_that_it_is_on_and_the_palette_stops_play() {
    let mut editor = with_crate();
    for (command, key) in [("Show levels of detail", "Green: full detail"), ("Show segments", "Showing segments")] {
        assert!(!editor.shows(key));
        editor.command(command);
        assert!(editor.shows(key));
    }
    editor.keys(&[Key::F6]);
    assert!(editor.app().session().is_playing());
    editor.command("stop");
    assert!(!editor.app().session().is_playing());
}
