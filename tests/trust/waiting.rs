use std::sync::mpsc::{Sender, channel};
use std::sync::{Arc, Mutex};
use std::time::Duration;

use egui::{Event, Key, Modifiers, PointerButton, Pos2};
use transom::ui::App;
use transom_bake::{Baker, Pace};
use transom_document::{Motion, Refusal};
use transom_formats::level::{Foliage, Kind, Object};
use transom_formats::{Changes, ClassSchema};
use transom_world::Maker;

use super::*;
use crate::support::driver::*;

type Work = fn(&mut App) -> Result<(), Refusal>;

/// The errand does its work once the sender is dropped.
fn begin_slow(editor: &mut Driver, work: Work) -> Sender<()> {
    let (sender, receiver) = channel();
    editor.app_mut().errand("Something slow", move |app| {
        receiver.recv().ok();
        work(app)
    });
    editor.harness.state_mut().patience = Duration::ZERO;
    editor.harness.run_steps(6);
    assert!(editor.shows("Something slow") && editor.harness.state().app().is_none());
    sender
}

fn finish(editor: &mut Driver, sender: Sender<()>) {
    drop(sender);
    editor.harness.state_mut().patience = Duration::MAX;
    editor.settle();
    assert!(!editor.shows("Something slow"));
}

fn raise(app: &mut App) -> Result<(), Refusal> {
    app.document_mut().move_selected("Raise", Motion::Move(glam::DVec3::Y))
}

#[test]
fn a_long_command_keeps_the_picture_and_the_keys_that_are_typed_meanwhile() {
    let mut editor = Driver::with_block();
    editor.move_to(editor.at([0.0; 3]));
    let before = editor.picture();
    let sender = begin_slow(&mut editor, raise);
    let during = editor.picture();
    let kept = before.texels.iter().zip(&during.texels).filter(|(a, b)| a == b).count();
    assert!((before.texels.len() * 9 / 10..before.texels.len()).contains(&kept));
    editor.chord(CTRL, Key::D);
    finish(&mut editor, sender);
    assert!(editor.document().steps().0.ends_with(&["Raise", "Duplicate"]));
}

#[test]
fn cancelling_an_edit_an_undo_or_a_save_leaves_the_level_its_history_and_its_file() {
    let mut editor = Driver::with_block();
    editor.save_as("a");
    let (file, saved) = (editor.path("a.level.json"), editor.document().level().clone());
    raise(editor.app_mut()).unwrap();
    let (level, steps) = (editor.document().level().clone(), editor.document().steps().1);
    let works: [Work; 4] = [
        raise,
        |app| app.document_mut().delete_selected(),
        |app| app.document_mut().undo().map(drop),
        |app| {
            let file = app.document().path().unwrap().to_owned();
            Ok(app.document_mut().save_as(&file)?)
        },
    ];
    for (index, work) in works.into_iter().enumerate() {
        let sender = begin_slow(&mut editor, work);
        if index % 2 == 0 {
            editor.click("Cancel")
        } else {
            editor.keys(&[Key::Escape])
        }
        finish(&mut editor, sender);
        assert!(*editor.document().level() == level && editor.document().steps().1 == steps, "{index}");
        assert!(read_level(&file) == saved && editor.document().is_unsaved());
    }
    editor.chord(CTRL, Key::Z);
    assert!(*editor.document().level() == saved);
}

/// Runs the work, which says when it has come to where it waits, and shows its card.
fn begin_until(editor: &mut Driver, work: impl FnOnce(&mut App, Sender<()>) -> Result<(), Refusal> + Send + 'static) {
    let (arrived, has_arrived) = channel();
    editor.app_mut().errand("Something slow", |app| work(app, arrived));
    editor.harness.state_mut().patience = Duration::ZERO;
    editor.harness.step();
    has_arrived.recv().unwrap();
    editor.harness.run_steps(6);
}

#[test]
fn cancelling_does_not_wait_for_work_that_cannot_be_interrupted() {
    let mut editor = Driver::with_block();
    let (_never, receiver) = channel::<()>();
    begin_until(&mut editor, |app, arrived| {
        app.document().progress.abandoning(move |progress| {
            progress.enter("Reading a.map…", 0.1)?;
            arrived.send(()).unwrap();
            receiver.recv().map_err(|_| "The test is over".into())
        })
    });
    assert!(editor.shows("Reading a.map…"));
    editor.click("Cancel");
    editor.wait_until("it is back", |it| it.harness.state().app().is_some() && it.shows("Cancelled"));
}

#[test]
fn cancelling_takes_back_the_steps_that_were_finished_before_it_came() {
    let mut editor = Driver::with_block();
    let (level, steps) = (editor.document().level().clone(), editor.document().steps().1);
    let works: [Work; 3] = [raise, |app| app.document_mut().undo().map(drop), |app| app.document_mut().go_to_step(0)];
    for (index, work) in works.into_iter().enumerate() {
        let (sender, receiver) = channel::<()>();
        begin_until(&mut editor, move |app, arrived| {
            work(app)?;
            arrived.send(()).unwrap();
            receiver.recv().ok();
            Ok(())
        });
        editor.click("Cancel");
        finish(&mut editor, sender);
        assert!(*editor.document().level() == level && editor.document().steps().1 == steps, "{index}");
        assert!(editor.shows("Cancelled") && is_shown_as_it_is(&editor));
    }
}

#[test]
fn a_click_or_an_escape_that_only_just_misses_the_card_still_cancels() {
    let mut editor = Driver::with_block();
    let (level, selection) = (editor.document().level().clone(), editor.document().selection().clone());
    for by_click in [true, false] {
        let sender = begin_slow(&mut editor, raise);
        let cancel = editor.find("Cancel");
        drop(sender);
        editor.harness.state_mut().patience = Duration::MAX;
        editor.harness.step();
        assert!(*editor.document().level() != level);
        editor.send_at_once(if by_click { stroke(cancel, cancel) } else { tap(Modifiers::NONE, Key::Escape) });
        assert!(*editor.document().level() == level && *editor.document().selection() == selection);
    }
    let sender = begin_slow(&mut editor, raise);
    finish(&mut editor, sender);
    editor.harness.run_steps(6);
    editor.keys(&[Key::Escape]);
    assert!(*editor.document().level() != level && editor.document().selection().is_empty());
}

#[test]
fn cancelling_a_save_loses_no_text_of_a_script() {
    let mut editor = Driver::with_block();
    let script = "starter/effects/fire.aur".into();
    editor.app_mut().document_mut().set_draft(&script, "particles 7".into());
    let sender = begin_slow(&mut editor, |app| app.document_mut().save_drafts());
    editor.click("Cancel");
    finish(&mut editor, sender);
    assert_eq!(editor.document().script_text(&script).unwrap(), "particles 7");
}

fn is_shown_as_it_is(editor: &Driver) -> bool {
    let (document, scene) = (editor.document(), editor.app().session().world().baked());
    let baked = transom_bake::bake(document.level(), document.schemas(), document.assets());
    baked.objects == scene.objects && baked.regions == scene.regions
}

#[test]
fn the_interface_is_free_while_a_vast_edit_is_baked() {
    // A world with an entity of this class cannot be built while the gate is held.
    static GATE: Mutex<()> = Mutex::new(());
    struct Idle;
    impl transom_runtime::Behaviour for Idle {}
    let maker: Maker = Arc::new(|| {
        drop(GATE.lock());
        Box::new(Idle)
    });
    let mut setup = SETUP.clone();
    let schema = ClassSchema::new("gated", "Gated", "", "").completed("Test");
    setup.registry = setup.registry.with([(schema, Some(maker))]);
    setup.environment.schemas = setup.registry.schemas().clone();

    let mut editor = Driver::start_with(setup, tempfile::tempdir().unwrap().into(), 1.0);
    let crates = (0..10_001)
        .map(|index| Kind::Model(scenes::model(CRATE, [index % 100, 0, index / 100].map(|it| f64::from(it) * 50.0))));
    let level = scenes::level_of(crates.chain([Kind::Entity(yard::at("gated", [0.0; 3]))]));
    write(&editor.path("many.level.json"), level::write(&level));
    editor.drop_file("many.level.json");
    editor.command("Select all");
    assert!(editor.shows("10,002 of 10,002 objects selected"));
    let (before, gate) = (editor.app().session().world().baked().clone(), GATE.lock().unwrap());

    editor.harness.state_mut().patience = Duration::from_millis(20);
    for steps in [1, 2] {
        editor.app_mut().errand("Raise", raise);
        editor
            .wait_until("it is back", |it| it.harness.state().app().is_some_and(|it| it.document().steps().1 == steps));
        editor.harness.step();
        assert!(editor.shows("Updating the view…") && editor.app().session().world().baked().objects == before.objects);
    }
    editor.chord(CTRL, Key::Z);
    editor.wait_until("it is undone", |it| it.harness.state().app().is_some_and(|it| it.document().steps().1 == 1));
    editor.keys(&[Key::F5]);
    editor.wait_until("Play waits for the bake", |it| it.shows("Cancel"));
    editor.keys(&[Key::Escape]);
    editor.wait_until("it is back", |it| it.harness.state().app().is_some_and(|it| !it.session().is_playing()));

    drop(gate);
    editor.harness.state_mut().patience = Duration::MAX;
    editor.settle();
    assert!(!editor.shows("Updating the view…") && is_shown_as_it_is(&editor));
}

#[test]
fn a_view_keeps_its_picture_while_its_uploads_are_spread_over_frames() {
    let mut editor = Driver::with_floor();
    let block = |name| Object::new("", scenes::block([0.0; 3], [1.0; 3], &format!("starter/materials/{name}.png")));
    editor.app_mut().document_mut().add(["brick", "concrete", "planks", "plaster"].map(block)).unwrap();
    editor.harness.state_mut().patience = Duration::ZERO;
    editor.wait_until("it is baked", |it| !it.app().session().is_behind());
    let before = editor.app().repaints();
    editor.settle();
    assert!(editor.shows("Updating the view…") && editor.app().repaints() == before);
    editor.wait_until("it is drawn", |it| it.app().repaints() > before && !it.shows("Updating the view…"));
}

#[test]
fn an_edit_that_brings_a_new_model_or_tree_is_not_baked_in_place() {
    let prop = |path: &str| Kind::Model(scenes::model(path, [0.0; 3]));
    let tree = |path: &str| {
        Kind::Foliage(Foliage { properties: [("model".into(), path.into())].into(), ..Foliage::default() })
    };
    let (level, assets) = (scenes::level_of([prop(CRATE), tree(CRATE)]), scenes::assets_with([]));
    let (baker, _) = Baker::start(&level, &SETUP.environment.schemas, &assets, Pace::Wait);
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
    editor.harness.state_mut().patience = Duration::ZERO;
    let spot = editor.find("Open in the Model panel");
    editor.harness.input_mut().events.extend(stroke(spot, spot));
    editor.wait_until("the panel opens", |it| it.shows("Model preview"));
    editor.wait_until("it is drawn", |it| !it.shows("Loading…") && !it.shows("Updating the view…"));
    let triangles = editor.document().assets().model(&"starter/models/barrel.dse".into()).stored_triangles;
    editor.find(&format!("{triangles} triangles"));
}

#[test]
fn a_panic_in_a_command_keeps_the_work() {
    let mut editor = Driver::with_block();
    let level = editor.document().level().clone();
    editor.app_mut().errand("Fail", |_| panic!("on purpose"));
    assert!(std::panic::catch_unwind(std::panic::AssertUnwindSafe(|| editor.settle())).is_err());
    let mut editor = super::saving::restart(editor);
    editor.click("Recover");
    assert!(*editor.document().level() == level);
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
fn typing_reaches_a_dialog_whose_command_outlasted_its_frame() {
    let mut editor = Driver::with_block();
    editor.harness.state_mut().patience = Duration::ZERO;
    let events = [tap(CTRL, Key::P), vec![Event::Text("Hollow".into())], tap(Modifiers::NONE, Key::Enter)];
    editor.send_at_once(events.concat());
    editor.wait_until("it is hollow", |it| it.harness.state().app().is_some() && it.extents().len() == 6);
}

#[test]
fn a_field_keeps_the_keyboard_and_a_dropped_file_is_kept_through_a_long_command() {
    let mut editor = Driver::with_floor();
    editor.drag_in("barrel.dse", [1.0, 0.0, 1.0]);
    editor.click("Position X");
    let sender = begin_slow(&mut editor, |_| Ok(()));
    editor.enter("3");
    finish(&mut editor, sender);
    editor.harness.run_steps(10);
    assert_eq!(editor.transform().position.x, 3.0);

    write(&editor.path("box.dse"), built_in(CRATE));
    let sender = begin_slow(&mut editor, |_| Ok(()));
    editor.drop_file("box.dse");
    finish(&mut editor, sender);
    editor.click("Copy into project");
    assert!(editor.document().project().join("models/box/box.dse").exists());
}

#[test]
fn a_vast_selection_is_shown_by_a_sample_and_edited_whole() {
    let mut editor = Driver::with("Empty");
    let relays = (0..4000).map(|index| Kind::Entity(yard::at("relay", [index.into(), 0.0, 0.0])));
    write(&editor.path("many.level.json"), level::write(&scenes::level_of(relays)));
    editor.drop_file("many.level.json");
    editor.command("Select all");
    let survey = editor.document().survey();
    assert!(survey.is_vast && survey.selected.len() < 1200 && editor.shows("4,000 of 4,000 objects selected"));
    editor.click("Enabled");
    let is_disabled = |it: &Object| it.entity().unwrap().properties.get("enabled") == Some(&false.into());
    assert!(editor.document().level().objects.values().all(|it| is_disabled(it)));
}
