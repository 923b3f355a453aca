//! CPU time of the interface's thread for a frame among 100,000 objects, with the viewport behind another tab.
#![allow(clippy::unwrap_used)]

#[path = "../support/crowd.rs"]
mod crowd;
#[path = "../support/mod.rs"]
#[expect(dead_code, reason = "the tests use more of it")]
mod support;
#[path = "../support/timing.rs"]
mod timing;

use support::driver::Driver;
use timing::{Spread, on_thread};

fn scroll_outliner(editor: &mut Driver, case: &str) {
    editor.move_to(editor.find("Find object") + egui::vec2(20.0, 150.0));
    println!("{case}: {}", Spread::of((0..300).map(|_| on_thread(|| editor.scroll(-40.0)).0)));
}

fn main() {
    for count in [1000, 100_000] {
        let mut editor = Driver::with("Empty");
        support::write(&editor.path("a.level.json"), transom_level::write(&crowd::level(count)));
        editor.drop_file("a.level.json");
        editor.wait_until("it opens", |editor| editor.document().level().objects.size() as u64 == count);
        editor.command("Model");
        assert!(!editor.shows("Level view"));
        ["Fold brick", "Fold crate", "Fold Particle emitter"].into_iter().for_each(|fold| editor.click(fold));
        scroll_outliner(&mut editor, &format!("{count} rows"));
        editor.command("Select all");
        scroll_outliner(&mut editor, &format!("{count} rows, all selected"));
    }
}
