use std::sync::{Arc, Mutex};
use std::time::Duration;

use egui::{Event, Key, Modifiers, PointerButton, Pos2};
use transom_bake::{BakeMode, Baker};
use transom_core::ClassSchema;
use transom_document::{Motion, ops, query, storage};
use transom_level::{Foliage, Kind, Object};
use transom_scene::Changes;
use transom_world::Maker;

use super::*;
use crate::support::driver::*;

/// On the start screen. It calls `on_make` whenever it builds a world with an entity of the class `gated`, as
/// `gated.level.json` has.
fn editor_with_class(on_make: impl Fn() + Send + Sync + 'static) -> Driver {
    struct Idle;
    impl transom_runtime::Behaviour for Idle {}
    let maker: Maker = Arc::new(move || {
        on_make();
        Box::new(Idle)
    });
    let mut setup = SETUP.clone();
    let schema = ClassSchema::new("gated", "Gated", "", "").completed("Test");
    setup.registry = setup.registry.with([(schema, Some(maker))]);
    setup.environment.schemas = setup.registry.schemas().clone();
    let editor = Driver::start_with(setup, tempfile::tempdir().unwrap().into(), 1.0);
    let level = scenes::level_of([Kind::Entity(yard::at("gated", [0.0; 3]))]);
    write(&editor.path("gated.level.json"), transom_level::write(&level));
    editor
}

/// No world with a `gated` entity can be built while the gate is held.
fn gated_editor() -> (Driver, Arc<Mutex<()>>) {
    let gate = Arc::new(Mutex::new(()));
    let shared = gate.clone();
    (editor_with_class(move || drop(shared.lock())), gate)
}

fn raise(editor: &mut Driver) {
    editor
        .app_mut()
        .document_mut()
        .transact(|tx| ops::move_selected(tx, "Raise", Motion::Move(glam::DVec3::Y)))
        .unwrap();
}

#[test]
fn cancelling_an_open_does_not_wait_for_it_and_keeps_the_work_that_was_to_be_discarded() {
    let (mut editor, gate) = gated_editor();
    editor.click("Empty");
    editor.command("New material");
    let (level, steps) = (editor.document().level().clone(), editor.document().history().steps().1);
    let material = editor.document().file().project().join(editor.app().tools().options.material.as_str());
    let _held = gate.lock().unwrap();
    editor.app_mut().set_time_budget(Duration::ZERO);
    for by_click in [true, false] {
        editor.drop_file("gated.level.json");
        editor.click("Discard changes");
        editor.wait_until("it shows its progress", |editor| editor.shows("Building its geometry…"));
        editor.settle();
        assert!(!material.exists());
        if by_click {
            editor.click("Cancel")
        } else {
            editor.keys(&[Key::Escape])
        }
        editor.settle();
        assert!(editor.shows("Cancelled") && !editor.shows("Building its geometry…") && material.exists());
        assert!(*editor.document().level() == level && editor.document().history().steps().1 == steps);
    }
}

#[test]
fn keys_that_are_typed_and_files_that_are_dropped_during_a_job_take_effect_after_it() {
    let (mut editor, gate) = gated_editor();
    let held = gate.lock().unwrap();
    editor.app_mut().set_time_budget(Duration::ZERO);
    editor.drop_file("gated.level.json");
    editor.chord(CTRL, Key::A);
    assert!(editor.shows("Cancel") && editor.document().selection().is_empty());
    drop(held);
    editor.wait_until("all is selected", |editor| editor.document().selection().len() == 1);

    let held = gate.lock().unwrap();
    editor.keys(&[Key::F5]);
    let outside = tempfile::tempdir().unwrap();
    write(&outside.path().join("box.dse"), built_in(CRATE));
    editor.drop_file(outside.path().join("box.dse").to_str().unwrap());
    assert!(editor.shows("Cancel") && !editor.app().has_dialog());
    drop(held);
    editor.wait_until("it is offered", |editor| editor.shows("Copy into the project?"));
}

#[test]
fn a_save_that_is_cancelled_leaves_the_file_and_the_work_unsaved() {
    let mut editor = Driver::with_block();
    editor.save_as("a");
    let (file, saved) = (editor.path("a.level.json"), editor.document().level().clone());
    raise(&mut editor);
    let level = editor.document().level().clone();
    let pending = storage::begin_save(editor.app_mut().document_mut(), &file).unwrap();
    assert!(pending.write(|| Err(std::io::Error::other("cancelled"))).is_err());
    assert!(read_level(&file) == saved && editor.document().is_unsaved());

    // Esc races with the writing. Whichever wins, the editor knows what the file holds.
    editor.app_mut().set_time_budget(Duration::ZERO);
    editor.send_at_once([tap(CTRL, Key::S), tap(Modifiers::NONE, Key::Escape)].concat());
    editor.wait_until("it has ended", |editor| editor.shows("Cancelled") || !editor.document().is_unsaved());
    assert!(*editor.document().level() == level && !editor.document().file().is_changed_on_disk());
    assert!(read_level(&file) == if editor.document().is_unsaved() { saved } else { level });
}

#[test]
fn a_panic_in_a_job_is_reported_and_the_open_level_stays() {
    let mut editor = editor_with_class(|| panic!("on purpose"));
    editor.click("Empty");
    let project = editor.document().file().project().to_owned();
    editor.drop_file("gated.level.json");
    assert!(editor.shows("Cannot open") && editor.shows("on purpose") && editor.document().file().project() == project);
}

fn is_shown_as_it_is(editor: &Driver) -> bool {
    let (document, scene) = (editor.document(), editor.app().session().world().baked());
    let baked = transom_bake::bake(document.level(), document.schemas(), document.assets());
    baked.objects == scene.objects && baked.regions == scene.regions
}

#[test]
fn the_interface_is_free_while_a_vast_edit_is_baked() {
    let (mut editor, gate) = gated_editor();
    let crates = (0..10_001).map(|index| {
        Kind::Model(scenes::model(CRATE, [index % 100, 0, index / 100].map(|cell| f64::from(cell) * 50.0)))
    });
    let level = scenes::level_of(crates.chain([Kind::Entity(yard::at("gated", [0.0; 3]))]));
    write(&editor.path("many.level.json"), transom_level::write(&level));
    editor.drop_file("many.level.json");
    editor.command("Select all");
    assert!(editor.shows("10,002 of 10,002 objects selected"));
    let (before, held) = (editor.app().session().world().baked().clone(), gate.lock().unwrap());

    editor.app_mut().set_time_budget(Duration::from_millis(20));
    for _ in 0..2 {
        raise(&mut editor);
        editor.harness.step();
        assert!(editor.shows("Updating the view…") && editor.app().session().world().baked().objects == before.objects);
    }
    editor.chord(CTRL, Key::Z);
    assert_eq!(editor.document().history().steps().1, 1);
    editor.keys(&[Key::F5]);
    editor.wait_until("Play waits for the bake", |editor| editor.shows("Cancel"));
    editor.keys(&[Key::Escape]);
    assert!(editor.shows("Cancelled") && !editor.app().session().is_playing());

    drop(held);
    editor.app_mut().set_time_budget(Duration::MAX);
    editor.settle();
    assert!(!editor.shows("Updating the view…") && is_shown_as_it_is(&editor));
}

#[test]
fn a_view_keeps_its_picture_while_its_uploads_are_spread_over_frames() {
    let mut editor = Driver::with_floor();
    let block = |name| Object::new("", scenes::block([0.0; 3], [1.0; 3], &format!("starter/materials/{name}.png")));
    editor.app_mut().document_mut().transaction().add(["brick", "concrete", "planks", "plaster"].map(block)).unwrap();
    editor.app_mut().set_time_budget(Duration::ZERO);
    editor.wait_until("it is baked", |editor| !editor.app().session().is_behind());
    let before = editor.app().repaints();
    editor.settle();
    assert!(editor.shows("Updating the view…") && editor.app().repaints() == before);
    editor.wait_until("it is drawn", |editor| editor.app().repaints() > before && !editor.shows("Updating the view…"));
}

#[test]
fn an_edit_that_brings_a_new_model_or_tree_is_not_baked_in_place() {
    let prop = |path: &str| Kind::Model(scenes::model(path, [0.0; 3]));
    let tree = |path: &str| {
        Kind::Foliage(Foliage { properties: [("model".into(), path.into())].into(), ..Foliage::default() })
    };
    let (level, assets) = (scenes::level_of([prop(CRATE), tree(CRATE)]), scenes::assets_with([]));
    let (baker, _) = Baker::start(&level, &SETUP.environment.schemas, &assets, &Default::default(), BakeMode::Wait);
    let changes = Changes { objects: level.objects.keys().copied().collect(), ..Changes::default() };
    let is_small = |kinds: [Kind; 2]| baker.is_small(&scenes::level_of(kinds), &changes);
    let barrel = "starter/models/barrel.dse";
    assert!(is_small([prop(CRATE), tree(CRATE)]));
    assert!(!is_small([prop(barrel), tree(CRATE)]) && !is_small([prop(CRATE), tree(barrel)]));
}

#[test]
fn a_preview_shows_its_subject_though_no_frame_waits_for_the_bake() {
    let mut editor = Driver::with_floor();
    editor.drag_in("barrel.dse", [0.0, 0.0, -1.0]);
    editor.app_mut().set_time_budget(Duration::ZERO);
    let spot = editor.find("Open in the Model panel");
    editor.harness.input_mut().events.extend(stroke(spot, spot));
    editor.wait_until("the panel opens", |editor| editor.shows("Model preview"));
    editor.wait_until("it is drawn", |editor| !editor.shows("Loading…") && !editor.shows("Updating the view…"));
    let triangles = editor.document().assets().model(&"starter/models/barrel.dse".into()).stored_triangles;
    editor.find(&format!("{triangles} triangles"));
}

fn button(pos: Pos2, pressed: bool) -> Event {
    Event::PointerButton { pos, button: PointerButton::Primary, pressed, modifiers: Modifiers::NONE }
}

fn stroke(from: Pos2, to: Pos2) -> Vec<Event> {
    let moved = (from != to).then_some(Event::PointerMoved(to));
    [Event::PointerMoved(from), button(from, true)].into_iter().chain(moved).chain([button(to, false)]).collect()
}

fn tap(modifiers: Modifiers, key: Key) -> Vec<Event> {
    [true, false].map(|pressed| Event::Key { key, physical_key: Some(key), pressed, repeat: false, modifiers }).into()
}

#[test]
fn a_drag_a_click_and_typing_within_one_slow_frame_all_reach_their_widgets() {
    let mut editor = Driver::with_floor();
    let (tile, spot) = (editor.find("barrel.dse"), editor.at([1.0, 0.0, 1.0]));
    editor.send_at_once(stroke(tile, spot));
    assert_eq!(editor.transform().position.x, 1.0);
    let field = editor.find("Position X");
    let typing = [tap(CTRL, Key::A), vec![Event::Text("3".into())], tap(Modifiers::NONE, Key::Enter)].concat();
    editor.send_at_once([stroke(field, field), vec![Event::PointerMoved(spot)], typing].concat());
    assert_eq!(editor.transform().position.x, 3.0);
}

#[test]
fn what_is_typed_within_one_slow_frame_follows_the_keyboard_from_field_to_field() {
    let mut editor = Driver::with_block();
    let typed = |text: &str, then| [vec![Event::Text(text.into())], tap(Modifiers::NONE, then)].concat();
    let field = editor.find("Size X");
    let size = [typed("3", Key::Tab), typed("4", Key::Tab), typed("5", Key::Enter)].concat();
    editor.send_at_once([stroke(field, field), size].concat());
    let [min, max] = editor.extents()[0];
    assert_eq!([0, 1, 2].map(|axis| max[axis] - min[axis]), [3.0, 4.0, 5.0]);

    let material = editor.find("Material");
    editor.send_at_once([stroke(material, material), typed("planks", Key::Enter)].concat());
    assert!(editor.shows("planks"));

    let tool = editor.app().tools().options.tool;
    editor.send_at_once([tap(CTRL, Key::F), tap(Modifiers::NONE, Key::R), typed("r", Key::Enter)].concat());
    assert_eq!(editor.app().tools().options.tool, tool);
}

#[test]
fn typing_reaches_a_dialog_that_was_opened_in_the_same_frame() {
    let mut editor = Driver::with_block();
    editor.app_mut().set_time_budget(Duration::ZERO);
    let events = [tap(CTRL, Key::P), vec![Event::Text("Hollow".into())], tap(Modifiers::NONE, Key::Enter)];
    editor.send_at_once(events.concat());
    editor.wait_until("it is hollow", |editor| editor.extents().len() == 6);
}

#[test]
fn a_vast_selection_is_shown_by_a_sample_and_edited_whole() {
    let mut editor = Driver::with("Empty");
    let relays = (0..4000).map(|index| Kind::Entity(yard::at("relay", [index.into(), 0.0, 0.0])));
    write(&editor.path("many.level.json"), transom_level::write(&scenes::level_of(relays)));
    editor.drop_file("many.level.json");
    editor.command("Select all");
    let survey = query::selection_summary(editor.document());
    assert!(survey.is_vast && survey.selected.len() < 1200 && editor.shows("4,000 of 4,000 objects selected"));
    editor.click("Enabled");
    let is_disabled = |object: &Object| object.entity().unwrap().properties.get("enabled") == Some(&false.into());
    assert!(editor.document().level().objects.values().all(|object| is_disabled(object)));
}

#[test]
fn the_picture_of_one_level_is_not_shown_for_the_next() {
    let (mut editor, gate) = gated_editor();
    editor.click("Empty");
    let level =
        scenes::level_of([Kind::Model(scenes::model(CRATE, [0.0; 3])), Kind::Entity(yard::at("gated", [0.0; 3]))]);
    write(&editor.path("next.level.json"), transom_level::write(&level));
    let is_loading = |editor: &Driver| {
        let says_so =
            |shape: &egui::Shape| matches!(shape, egui::Shape::Text(text) if text.galley.text() == "Loading the view…");
        editor.harness.output().shapes.iter().any(|clipped| says_so(&clipped.shape))
    };
    editor.app_mut().set_time_budget(Duration::ZERO);
    let held = gate.lock().unwrap();
    editor.drop_file("next.level.json");
    assert!(!is_loading(&editor));
    drop(held);
    editor.wait_until("the view is empty", |editor| is_loading(editor));
    editor.wait_until("it is drawn", |editor| !is_loading(editor));
}
