//! CPU time from a transaction to the patched world, for moving one object and for undoing that.

#[path = "../support/crowd.rs"]
mod crowd;
#[path = "../support/timing.rs"]
mod timing;

use std::time::Duration;

use cpu_time::ThreadTime;
use glam::DVec3;
use timing::Spread;
use transom::{Session, Setup};
use transom_core::Id;
use transom_document::{Document, EditError, Motion, ops};

const EDITS: u64 = 3000;

/// Includes what the window does after every edit: listing the problems.
fn timed(
    session: &mut Session,
    edit: impl FnOnce(&mut Document) -> Result<(), EditError>,
) -> Result<Duration, EditError> {
    let start = ThreadTime::now();
    edit(&mut session.document)?;
    let changes = session.sync();
    std::hint::black_box(session.document.problems());
    let elapsed = start.elapsed();
    assert_eq!(changes.objects.len(), 1);
    Ok(elapsed)
}

/// The times of moving and of undoing. Every edit takes another object, so that none is in a warm cache.
fn measure(count: u64) -> Result<[Spread; 2], EditError> {
    let setup = Setup::new(&[]);
    let level = crowd::level(count);
    let mut session = Session::new(
        Document::new(level, "no project".as_ref(), &setup.environment),
        &setup.registry,
        Default::default(),
    );
    let [mut moves, mut undos] = [Vec::new(), Vec::new()];
    for edit in 0..EDITS {
        session.document.select([Id(edit * 7919 % count + 1)]);
        moves.push(timed(&mut session, |document| {
            document.transact(|tx| ops::move_selected(tx, "Move", Motion::Move(DVec3::new(0.25, 0.0, 0.5))))
        })?);
    }
    for _ in 0..EDITS {
        undos.push(timed(&mut session, |document| document.undo().map(drop))?);
    }
    Ok([moves, undos].map(Spread::of))
}

fn main() -> Result<(), EditError> {
    let (small, large) = (measure(1000)?, measure(100_000)?);
    for (name, (small, large)) in ["move", "undo"].into_iter().zip(small.iter().zip(&large)) {
        for (count, times) in [("1,000", small), ("100,000", large)] {
            println!("{name} among {count:>7}: mean {:.1?}, {times}", times.mean());
        }
        println!("{name}: ratio of means {:.2}", large.mean().div_duration_f64(small.mean()));
    }
    Ok(())
}
