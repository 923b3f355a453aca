//! A class in Luau, made and debugged with the pointer.

use egui::{Event, Key};

use crate::support::driver::*;
use crate::support::yard::now;
use crate::support::*;

#[test]
fn a_class_is_made_placed_wired_played_reloaded_and_rewound() {
    let mut editor = Driver::with_floor();
    editor.save_as("game/first");
    editor.command("New script");
    editor.enter("bad name");
    assert!(editor.shows("letters, digits and _"));
    editor.enter("spinner");
    let file = editor.path("game/scripts/spinner.luau");
    let example = std::fs::read_to_string(&file).unwrap();
    assert!(editor.path("game/transom.d.luau").is_file());

    editor.drag_in("Spinner class", [0.0, 0.0, 1.0]);
    let spinner = *editor.document().selection().first().unwrap();
    editor.fill("Speed", "64");
    editor.fill("Find entity class", "Door");
    editor.drag_in("Door class", [0.0, 0.0, -2.0]);
    let door = *editor.document().selection().first().unwrap();
    editor.click("Connect entities");
    for id in [spinner, door] {
        editor.click_at(editor.at(editor.document().indexes().center_of(id).unwrap()));
    }
    assert!(editor.shows("visited → Door: open"));
    assert_eq!(editor.app().session().problems(), []);

    editor.keys(&[Key::F5]);
    editor.key_state(Key::W, true);
    editor.harness.run_steps(8);
    editor.key_state(Key::W, false);
    editor.keys(&[Key::F6, Key::F7]);
    let state = |editor: &Driver| now(editor.app().session().world(), spinner).state;
    assert!(state(&editor).ends_with("visits = 1}"), "{}", state(&editor));
    assert!(editor.app().session().world().events().iter().any(|event| event.input == "open"));
    editor.click("Log tab");
    assert!(editor.shows("spinner.luau:23: Visit 1"));

    // Another program saves a mistake.
    write(&file, example.replace("self:place(", "self:plaec("));
    editor.wait_until("the script is reloaded", |editor| editor.shows("Reloaded scripts/spinner.luau"));
    editor.keys(&[Key::F8]);
    editor.click("Problems tab");
    editor.click("Edit script");
    editor.settle();
    assert!(editor.shows("scripts/spinner.luau, line 17: attempt to call missing method 'plaec'"));
    assert!(state(&editor).starts_with("stopped"));

    // The cursor is at the start of that line.
    editor.send(Event::Text("self.state.mended = true --".into()));
    editor.chord(CTRL, Key::S);
    editor.settle();
    assert!(std::fs::read_to_string(&file).unwrap().contains("\nself.state.mended = true --\t\tself:plaec("));
    editor.click("Problems tab");
    editor.keys(&[Key::F8]);
    assert!(state(&editor).ends_with("mended = true, visits = 1}"), "{}", state(&editor));
    assert!(editor.shows("No problems."));

    // Before the visit, and with the script as it is now.
    let timeline = editor.find("Timeline");
    editor.drag(timeline, egui::pos2(0.0, timeline.y));
    editor.settle();
    assert!(
        editor.app().session().world().time() == 0.0 && state(&editor).ends_with("visits = 0}"),
        "{}",
        state(&editor)
    );
    editor.click("Play on");
    editor.harness.run_steps(16);
    assert!(state(&editor).ends_with("mended = true, visits = 1}"), "{}", state(&editor));
}
