//! CPU time and memory to open, save, select and undo among 10,000 objects and among 100,000.

#[path = "../support/crowd.rs"]
mod crowd;

use std::alloc::System;
use std::error::Error;
use std::time::Instant;

use cap::Cap;
use cpu_time::ProcessTime;
use glam::DVec3;
use transom::{Session, Setup, WorkFolder};
use transom_document::{Document, Motion};
use transom_formats::Id;

#[global_allocator]
static ALLOCATOR: Cap<System> = Cap::new(System, usize::MAX);

const ROWS: [&str; 8] = [
    "open, ms",
    "of which reading",
    "memory, MB",
    "save, ms",
    "select all, ms",
    "undo of one move, ms",
    "undo of moving all, ms",
    "autosave holds, wall ms",
];

fn milliseconds<T>(work: impl FnOnce() -> T) -> (f64, T) {
    let start = ProcessTime::now();
    let result = work();
    (start.elapsed().as_secs_f64() * 1e3, result)
}

fn measure(count: u64) -> Result<[f64; 8], Box<dyn Error>> {
    let (setup, folder) = (Setup::new(&[]), tempfile::tempdir()?);
    let (file, before) = (folder.path().join("a.level.json"), ALLOCATOR.allocated());
    transom_formats::write_file(&file, &transom_formats::level::write(&crowd::level(count)))?;
    let (reading, document) = milliseconds(|| Document::open(&file, &setup.environment));
    let document = document?;
    let (baking, mut session) = milliseconds(|| Session::new(document, &setup.registry, Default::default()));
    let (listing, memory) = (milliseconds(|| session.problems()).0, (ALLOCATOR.allocated() - before) as f64 / 1e6);
    let (saving, saved) = milliseconds(|| session.document.save_as(&file));
    saved?;
    let undo = |session: &mut Session| -> Result<f64, Box<dyn Error>> {
        session.document.move_selected("Move", Motion::Move(DVec3::Y))?;
        session.sync();
        let (time, undone) =
            milliseconds(|| session.document.undo().inspect(|_| drop((session.sync(), session.problems()))));
        Ok(undone.map(|_| time)?)
    };
    session.document.select([Id(1)]);
    let (one, selecting) = (undo(&mut session)?, milliseconds(|| session.document.select_all()).0);
    let all = undo(&mut session)?;

    let mut work = WorkFolder::create(folder.path());
    session.document.mark_unsaved();
    work.autosave(&session.document, 0.0)?;
    let start = Instant::now();
    work.autosave(&session.document, 60.0)?;
    let holding = start.elapsed().as_secs_f64() * 1e3;
    work.discard();
    Ok([reading + baking + listing, reading, memory, saving, selecting, one, all, holding])
}

fn main() -> Result<(), Box<dyn Error>> {
    let best = |count| {
        (0..3).try_fold([f64::MAX; 8], |best, _| {
            measure(count).map(|it| std::array::from_fn(|row| best[row].min(it[row])))
        })
    };
    let (small, large) = (best(10_000)?, best(100_000)?);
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
