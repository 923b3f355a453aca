//! Wall time and memory to open, save, select and undo among 10,000 objects and among 100,000.

#[path = "../support/crowd.rs"]
mod crowd;
#[path = "../support/timing.rs"]
mod timing;

use std::error::Error;
use std::path::Path;
use std::time::{Duration, Instant};

use glam::DVec3;
use timing::milliseconds;
use transom::{Autosave, Session, Setup, WorkFolder};
use transom_core::Id;
use transom_document::{Motion, ops, storage};

const ROWS: [&str; 11] = [
    "open, ms",
    "of which reading",
    "memory, MB",
    "save, ms",
    "select all, ms",
    "undo of one move, ms",
    "moving all, ms",
    "undo of moving all, ms",
    "of which held, ms",
    "then longest, ms",
    "autosave holds, ms",
];

/// NaN where the system does not tell.
fn resident_megabytes() -> f64 {
    let status = std::fs::read_to_string("/proc/self/status").unwrap_or_default();
    let line = status.lines().find_map(|line| line.strip_prefix("VmRSS:"));
    line.and_then(|line| line.trim_end_matches("kB").trim().parse().ok()).unwrap_or(f64::NAN) / 1e3
}

/// For how long the interface waits, with the window's time budget: for the step, and at most in a frame while it is baked.
fn holds_of_undoing(session: &mut Session) -> Result<[f64; 2], Box<dyn Error>> {
    session.document.redo()?;
    session.sync();
    session.time_budget = Duration::from_millis(25);
    let start = Instant::now();
    session.document.undo()?;
    drop((session.sync(), session.problems()));
    let (held, mut longest) = (start.elapsed(), Duration::ZERO);
    while session.is_behind() {
        std::thread::sleep(Duration::from_millis(16));
        let start = Instant::now();
        session.sync();
        longest = longest.max(start.elapsed());
    }
    Ok([held, longest].map(|time| time.as_secs_f64() * 1e3))
}

fn measure(file: &Path) -> Result<[f64; 11], Box<dyn Error>> {
    let (setup, folder) = (Setup::new(&[]), tempfile::tempdir()?);
    let before = resident_megabytes();
    let (reading, document) = milliseconds(|| storage::open(file, &setup.environment));
    let document = document?;
    let (baking, mut session) = milliseconds(|| Session::new(document, &setup.registry, Default::default()));
    let (listing, memory) = (milliseconds(|| session.problems()).0, resident_megabytes() - before);
    let (saving, saved) = milliseconds(|| storage::save_as(&mut session.document, file));
    saved?;
    let move_and_undo = |session: &mut Session| -> Result<[f64; 2], Box<dyn Error>> {
        let (moving, moved) = milliseconds(|| {
            let moved = session.document.transact(|tx| ops::move_selected(tx, "Move", Motion::Move(DVec3::Y)));
            moved.inspect(|_| drop((session.sync(), session.problems())))
        });
        moved?;
        let (undoing, undone) =
            milliseconds(|| session.document.undo().inspect(|_| drop((session.sync(), session.problems()))));
        Ok(undone.map(|_| [moving, undoing])?)
    };
    session.document.select([Id(1)]);
    let ([_, one], selecting) =
        (move_and_undo(&mut session)?, milliseconds(|| ops::select_all(&mut session.document)).0);
    let [moving, all] = move_and_undo(&mut session)?;
    let [held, longest] = holds_of_undoing(&mut session)?;

    let mut work = WorkFolder::create(folder.path());
    session.document.mark_unsaved();
    let autosave = Autosave::start(|| {});
    // The first change also writes the level's name, once.
    autosave.follow(&mut work, &session.document);
    session.document.edit("Move", |tx| ops::apply_motion(tx, [Id(1)], Motion::Move(DVec3::X)))?;
    let start = Instant::now();
    autosave.follow(&mut work, &session.document);
    let holding = start.elapsed().as_secs_f64() * 1e3;
    autosave.forget();
    work.discard();
    Ok([reading + baking + listing, reading, memory, saving, selecting, one, moving, all, held, longest, holding])
}

/// Each run is a process of its own, as opening a level is. The least of three counts.
fn least(count: u64) -> Result<[f64; 11], Box<dyn Error>> {
    let (folder, mut least) = (tempfile::tempdir()?, [f64::MAX; 11]);
    let file = folder.path().join("a.level.json");
    transom_core::write_file(&file, &transom_level::write(&crowd::level(count)))?;
    for _ in 0..3 {
        let output = std::process::Command::new(std::env::current_exe()?).arg(&file).output()?;
        let figures: [Option<f64>; 11] = serde_json::from_slice(&output.stdout)?;
        least = std::array::from_fn(|row| figures[row].map_or(f64::NAN, |figure| least[row].min(figure)));
    }
    Ok(least)
}

fn main() -> Result<(), Box<dyn Error>> {
    if let Some(file) = std::env::args().nth(1).filter(|argument| argument.ends_with(".json")) {
        println!("{}", serde_json::to_string(&measure(file.as_ref())?)?);
        return Ok(());
    }
    let (small, large) = (least(10_000)?, least(100_000)?);
    for (row, name) in ROWS.iter().enumerate() {
        println!(
            "{name:>24}: {:8.2} among 10,000, {:8.2} among 100,000, ratio {:.1}",
            small[row],
            large[row],
            large[row] / small[row]
        );
    }
    Ok(())
}
