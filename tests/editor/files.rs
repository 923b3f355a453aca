use std::io::Write;
use std::path::Path;

use egui::{Key, PointerButton};
use transom_level::{Entity, Kind, Object};

use crate::support::driver::{CTRL, Driver};
use crate::support::{CRATE, blob_script, built_in, write};

/// The pool size of the script that the world is running.
fn running_pool(editor: &Driver) -> Option<usize> {
    let frame =
        editor.app().session().world().frame(&transom_world::ViewSettings::new(editor.app().view().camera, 1.0));
    frame.main.particles.first().map(|batch| batch.effect.script.pool)
}

#[test]
fn a_script_reloads_however_it_is_saved_and_a_broken_one_keeps_running() {
    let mut editor = Driver::with("Empty");
    editor.save_as("p/a");
    editor.click("New particle script");
    editor.click("Viewport tab");
    editor.drag_in("new.aur", [0.0; 3]);
    let file = editor.path("p/effects/new.aur");
    let script = |pool: usize| blob_script([1, 0, 0]).replace("particles 9", &format!("particles {pool}"));
    let saves: [fn(&Path, String); 3] = [
        |file, text| std::fs::write(file, text).unwrap(),
        |file, text| write(file, text),
        |file, text| std::fs::remove_file(file).and_then(|()| std::fs::write(file, text)).unwrap(),
    ];
    for (pool, save) in (11..).zip(saves) {
        save(&file, script(pool));
        editor.wait_until("it reloads", |editor| running_pool(editor) == Some(pool));
    }

    let (text, mut open) = (script(20), std::fs::File::create(&file).unwrap());
    open.write_all(&text.as_bytes()[..100]).unwrap();
    editor.click("Problems tab");
    editor.wait_until("the half is reported", |editor| {
        editor.shows("effects/new.aur, line 3: the block that opens here is never closed")
    });
    assert_eq!(running_pool(&editor), Some(13));
    open.write_all(&text.as_bytes()[100..]).unwrap();
    editor.wait_until("the whole reloads", |editor| running_pool(editor) == Some(20) && editor.shows("No problems"));
}

#[test]
fn a_dropped_model_is_copied_reloaded_renamed_and_relinked() {
    let mut editor = Driver::with_floor();
    editor.save_as("p/a");
    write(&editor.path("outside/box.dse"), built_in(CRATE));
    editor.drop_file("outside/box.dse");
    editor.click("Copy into project");
    let model = |editor: &Driver| {
        if let Kind::Model(placement) = editor.selected().kind { placement.model.to_string() } else { String::new() }
    };
    assert_eq!(model(&editor), "models/box/box.dse");
    write(&editor.path("p/models/box/box.dse"), built_in("starter/models/pillar.dse"));
    editor.wait_until("the model reloads", |editor| editor.app().session().world().bounds().unwrap().max.y > 2.9);

    editor.click_with(PointerButton::Secondary, editor.find("box.dse"));
    editor.click("Duplicate file");
    editor.click_with(PointerButton::Secondary, editor.find("box.dse"));
    editor.click("Rename file…");
    editor.enter("column");
    assert_eq!(model(&editor), "models/box/column.dse");

    assert!(editor.shows("Open in the Model panel"));
    std::fs::remove_file(editor.path("p/models/box/column.dse")).unwrap();
    editor.click("Problems tab");
    editor.wait_until("the loss is reported", |editor| editor.shows("Relink…"));
    assert!(!editor.shows("Open in the Model panel"));
    editor.click("Relink…");
    editor.enter("box_2");
    assert_eq!((model(&editor).as_str(), editor.document().problems()), ("models/box/box_2.dse", Vec::new()));
}

#[test]
fn an_asset_root_is_added_and_removed() {
    let mut editor = Driver::with("Empty");
    write(&editor.path("library/anvil.dse"), built_in(CRATE));
    editor.command("Add asset root");
    editor.enter(editor.path("library"));
    editor.drag_in("anvil.dse", [0.0; 3]);
    editor.click("Level Settings tab");
    editor.click("Asset roots");
    editor.click(&format!("Remove {}", editor.document().level().settings.asset_roots[0]));
    assert_eq!(editor.document().problems()[0].kind.name(), "missing-model");
    editor.click("Undo");
    assert_eq!(editor.document().problems(), []);
}

#[test]
fn unsaved_work_is_marked_and_asked_about() {
    let mut editor = Driver::with_floor();
    assert!(editor.shows("Unsaved"));
    editor
        .harness
        .input_mut()
        .viewports
        .entry(egui::ViewportId::ROOT)
        .or_default()
        .events
        .push(egui::ViewportEvent::Close);
    editor.settle();
    editor.click("Cancel");
    assert_eq!(editor.document().level().objects.size(), 3);
    write(&editor.path("taken.level.json"), "precious");
    editor.chord(CTRL, Key::N);
    editor.click("Save changes");
    editor.enter(editor.path("taken"));
    assert!(editor.shows("exists already") && std::fs::read(editor.path("taken.level.json")).unwrap() == b"precious");
    editor.click("Replace");
    assert_eq!((editor.document().level().objects.size(), editor.shows("Unsaved")), (2, false));
    editor.drop_file("taken.level.json");
    assert_eq!(editor.document().level().objects.size(), 3);
}

#[test]
fn work_is_recovered_after_a_crash_but_not_while_its_editor_runs() {
    let mut editor = Driver::with_floor();
    editor.click("New particle script");
    editor.click("Viewport tab");
    editor.drag_in("new.aur", [0.0; 3]);
    editor.command("Animate while");
    let (level, folder) = (editor.document().level().clone(), editor.folder.clone());
    let autosave = editor.document().file().project().with_file_name("autosave.level.json");
    editor.wait_until("it is autosaved", |_| {
        std::fs::read(&autosave).is_ok_and(|bytes| bytes == transom_level::write(&level))
    });
    assert!(!Driver::start_in(folder.clone()).shows("Recover"));
    drop(editor);

    // A program that another test is just starting holds a copy of the lock for a moment.
    let mut editor = Driver::start_in(folder.clone());
    crate::support::wait_until("recovery is offered", || {
        editor.shows("Recover") || {
            editor = Driver::start_in(folder.clone());
            false
        }
    });
    editor.click("Recover");
    assert_eq!(
        (editor.document().level(), editor.document().problems(), editor.shows("Unsaved")),
        (&level, Vec::new(), true)
    );
}

#[test]
#[cfg(unix)]
fn a_whole_path_may_be_typed_after_the_suggested_folder() {
    let mut editor = Driver::with_floor();
    editor.chord(CTRL | egui::Modifiers::SHIFT, Key::S);
    editor.enter(format!("{}/{}", editor.path("elsewhere").display(), editor.path("a").display()));
    assert!(editor.path("a.level.json").is_file());
}

#[test]
fn the_start_screen_lists_no_deleted_level_and_the_next_level_opens_in_3d() {
    let mut editor = Driver::with("Empty");
    ["kept", "gone"].into_iter().for_each(|name| editor.save_as(name));
    editor.command("Front view");
    assert!(editor.app().view().is_flat());
    std::fs::remove_file(editor.path("gone.level.json")).unwrap();
    editor.command("Templates and recent");
    assert!(!editor.shows("gone"));
    editor.click("kept");
    assert!(!editor.app().view().is_flat());
}

#[test]
fn added_classes_show_at_once() {
    let mut editor = Driver::with("Empty");
    editor.save_as("hall");
    write(&editor.path("game.json"), include_str!("../../runtime/examples/classes.json"));
    editor.fill("Find entity class", "door");
    editor.command("entity classes");
    editor.enter(editor.path("game.json"));
    assert!(editor.shows("Coin class"));
}

#[test]
fn a_missing_file_of_a_setting_names_it_and_is_relinked() {
    let mut editor = Driver::with("Empty");
    editor.app_mut().document_mut().edit("Miss", |tx| tx.set_setting("miss_sound", "gone.wav")).unwrap();
    editor.click("Problems tab");
    editor.click("gone.wav: this sound is in none of the asset roots (\"Miss\" in Level Settings)");
    assert!(editor.shows("The game's words"));
    editor.click("Relink…");
    editor.enter("blast");
    assert_eq!(editor.document().level().settings.properties["miss_sound"], "starter/sounds/blast.wav");
    assert!(!editor.shows("gone.wav: this"));
}

#[test]
fn an_entity_of_an_unknown_class_is_given_another_in_the_inspector() {
    let mut editor = Driver::with("Empty");
    let entity = Entity::new("bal", Default::default()).with("mass", 3.0);
    editor.app_mut().document_mut().edit("Add", |tx| tx.add([Object::new("", Kind::Entity(entity))])).unwrap();
    editor.settle();
    editor.click("Class");
    editor.click("Ball catcher");
    let entity = editor.selected().entity().unwrap().clone();
    assert_eq!((entity.class.as_str(), entity.properties.len()), ("catcher", 1));
}
