//! The trials that take too long for the tests: `monkey` sends 10,000 random events to each template, and `kills` kills
//! the editor's window 200 times while it saves. With no such argument, it does both.
#![allow(clippy::unwrap_used)]

#[path = "../support/crowd.rs"]
mod crowd;
#[path = "../support/mod.rs"]
#[expect(dead_code, reason = "the tests use more of it")]
mod support;

use transom_starter::TEMPLATES;

#[cfg(target_os = "linux")]
fn kills() {
    use std::time::{Duration, Instant};

    use support::wait_until;
    use transom_level as level;
    use transom_level::Level;

    let (screen, folder, mut random) =
        (support::screen::Screen::new(), tempfile::tempdir().unwrap(), fastrand::Rng::with_seed(13));
    let (file, home) = (folder.path().join("a.level.json"), folder.path().join("home"));
    // Particles would keep a software adapter drawing.
    let old = Level::from_objects(
        crowd::level(3000).objects.values().filter(|object| object.brush().is_some()).map(|object| (**object).clone()),
    );
    // A save is over too soon for `wait_until`.
    let watch = |is_done: &dyn Fn() -> bool| {
        let start = Instant::now();
        while !is_done() {
            assert!(start.elapsed() < Duration::from_secs(90), "the save never came");
            std::thread::sleep(Duration::from_micros(100));
        }
    };
    let read = |path: &std::path::Path| level::read(&std::fs::read(path).ok()?).ok();
    let is_new = |level: &Level| {
        level.objects.size() == old.objects.size()
            && level.objects.iter().all(|(id, object)| old.get(*id) != Some(object))
    };
    let (mut saving, mut counts) = (None::<Duration>, [0; 4]);
    for round in 0..=200 {
        support::write(&file, level::write(&old));
        std::fs::remove_dir_all(&home).ok();
        let editor = screen.launch(env!("CARGO_BIN_EXE_transom"), folder.path(), "a.level.json", "^a.-.Transom");
        screen.xdotool("mousemove 700 300 key ctrl+a key Prior");
        wait_until("the level is marked unsaved", || screen.xdotool("search --name ^a[*]"));
        let autosave = || {
            std::fs::read_dir(home.join("work"))
                .unwrap()
                .find_map(|entry| read(&entry.unwrap().path().join("autosave.level.json")))
        };
        if round % 10 == 1 {
            wait_until("it is autosaved", || autosave().is_some());
        }
        let modified = || std::fs::metadata(&file).unwrap().modified().unwrap();
        let before = modified();
        let start = std::thread::scope(|scope| {
            scope.spawn(|| screen.xdotool("key --delay 0 ctrl+s"));
            // A save begins with its backup.
            watch(&|| home.join("backups").exists());
            Instant::now()
        });
        match saving {
            Some(whole) => std::thread::sleep(whole.mul_f32(random.f32() * 1.3)),
            None => {
                watch(&|| modified() != before);
                saving = Some(start.elapsed());
                continue;
            }
        }
        drop(editor);
        let found = read(&file).expect("the level is whole");
        assert!(found == old || is_new(&found));
        counts[usize::from(is_new(&found))] += 1;
        // A save's length follows the machine's load. This keeps about a third of the kills just past its end.
        saving = saving.map(|whole| whole.mul_f32(if is_new(&found) { 0.9 } else { 1.05 }));
        for entry in
            std::fs::read_dir(&folder).unwrap().flatten().filter(|entry| entry.path() != file && entry.path().is_file())
        {
            std::fs::remove_file(entry.path()).unwrap();
            counts[3] += 1;
        }
        if round % 10 == 1 && found == old {
            assert!(is_new(&autosave().expect("the edits can be recovered")));
            counts[2] += 1;
        }
    }
    let [old, new, recovered, writing] = counts;
    assert!(old >= 20 && new >= 20, "the kills missed the save: {counts:?}");
    println!(
        "200 kills, {writing} of them while the level's file was written: {old} left the old level and {new} the new \
         one; of those after an autosave, {recovered} needed it and had it"
    );
}

fn main() {
    let named = Vec::from_iter(std::env::args().skip(1).filter(|argument| !argument.starts_with('-')));
    let wants = |name: &str| named.is_empty() || named.iter().any(|argument| argument == name);
    for template in TEMPLATES.iter().filter(|template| wants("monkey") || wants(template.name)) {
        println!("{}: 10,000 events, {} steps undone", template.name, support::monkey::run(template, 13, 10_000));
    }
    #[cfg(target_os = "linux")]
    if wants("kills") {
        kills();
    }
}
