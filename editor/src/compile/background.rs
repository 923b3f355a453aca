//! A run as a job, with what it has said so far.

use std::collections::VecDeque;
use std::path::PathBuf;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use transom_core::Severity;
use transom_jobs::{Job, JobError};

use super::{Accepted, Ending, Line, LineKind};

const MAX_LINES: usize = 5000;
const MAX_WARNINGS: usize = 500;
/// How long quitting waits for the program to be ended.
const STOPPING: Duration = Duration::from_millis(200);

#[derive(Default)]
pub struct Transcript {
    /// The last ones.
    pub lines: VecDeque<Line>,
    /// The first ones, with room left for errors.
    pub problems: Vec<Line>,
    /// How many lines there have been, and how many problems.
    pub totals: [usize; 2],
}

impl Transcript {
    fn add(&mut self, line: Line) {
        if let LineKind::Problem(severity, _) = line.kind {
            self.totals[1] += 1;
            if self.problems.len() < MAX_WARNINGS * if severity == Severity::Error { 2 } else { 1 } {
                self.problems.push(line.clone());
            }
        }
        self.totals[0] += 1;
        if self.lines.len() == MAX_LINES {
            self.lines.pop_front();
        }
        self.lines.push_back(line);
    }
}

/// Dropping it stops it.
pub struct Compilation {
    /// None while it runs.
    pub ending: Option<Ending>,
    pub took: Duration,
    pub folder: PathBuf,
    job: Job<Ending>,
    transcript: Arc<Mutex<Transcript>>,
    started: Instant,
}

impl Compilation {
    pub fn start(plan: Accepted) -> Self {
        let (transcript, folder) = (Arc::<Mutex<Transcript>>::default(), plan.0.folder.clone());
        let shared = transcript.clone();
        let job = Job::spawn("compile", move |progress| {
            plan.run(progress, &mut |line| shared.lock().unwrap_or_else(PoisonError::into_inner).add(line))
        });
        Self { ending: None, took: Duration::ZERO, folder, job, transcript, started: Instant::now() }
    }

    pub fn transcript(&self) -> MutexGuard<'_, Transcript> {
        self.transcript.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub fn stage(&self) -> String {
        self.job.progress().stage()
    }

    pub fn stop(&self) {
        self.job.progress().cancel();
    }

    /// Gives its ending once, when it has ended.
    pub fn poll(&mut self) -> Option<&Ending> {
        if self.ending.is_some() {
            return None;
        }
        self.took = self.started.elapsed();
        let ending = self.job.poll()?.unwrap_or_else(|error| match error {
            JobError::Cancelled => Ending::Stopped,
            fault => Ending::Failed(fault.to_string()),
        });
        Some(self.ending.insert(ending))
    }
}

impl Drop for Compilation {
    fn drop(&mut self) {
        self.stop();
        let stopped = Instant::now();
        while !self.job.is_finished() && stopped.elapsed() < STOPPING {
            std::thread::sleep(STOPPING / 40);
        }
    }
}

#[cfg(test)]
mod tests {
    use transom_core::ProblemKind;

    use super::*;

    #[test]
    fn a_flood_of_warnings_is_bounded_and_leaves_room_for_the_error() {
        let mut transcript = Transcript::default();
        for severity in std::iter::repeat_n(Severity::Warning, 6000).chain([Severity::Error]) {
            transcript.add(Line::new(LineKind::Problem(severity, ProblemKind::Compile), ""));
        }
        assert_eq!([transcript.lines.len(), transcript.problems.len(), transcript.totals[1]], [5000, 501, 6001]);
    }
}
