use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::{Arc, Condvar, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use crate::progress::Progress;

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum JobError {
    #[error("Cancelled")]
    Cancelled,
    #[error("It failed through a fault in Transom: {0}")]
    Panicked(String),
    #[error("The system would not start a thread: {0}")]
    NoThread(String),
}

struct Slot<T> {
    is_finished: bool,
    result: Option<Result<T, JobError>>,
}

struct Shared<T> {
    progress: Progress,
    slot: Mutex<Slot<T>>,
    finished: Condvar,
}

impl<T> Shared<T> {
    fn finish(&self, result: Result<T, JobError>) {
        *self.slot.lock().unwrap_or_else(PoisonError::into_inner) = Slot { is_finished: true, result: Some(result) };
        self.finished.notify_all();
    }

    fn wait(&self, timeout: Duration) -> MutexGuard<'_, Slot<T>> {
        let slot = self.slot.lock().unwrap_or_else(PoisonError::into_inner);
        let waited = self.finished.wait_timeout_while(slot, timeout, |slot| !slot.is_finished);
        waited.unwrap_or_else(PoisonError::into_inner).0
    }
}

/// The owner's handle. Dropping it cancels the job without waiting, so storing a new job over an old one lets the
/// newest win.
#[must_use = "dropping a job cancels it"]
pub struct Job<T> {
    shared: Arc<Shared<T>>,
    started: Instant,
    cancels_on_drop: bool,
}

impl<T: Send + 'static> Job<T> {
    /// Each job has its own thread, so that one which blocks on a slow drive cannot hold up another. It logs to the
    /// caller's subscriber.
    pub fn spawn(name: &'static str, work: impl FnOnce(&Progress) -> T + Send + 'static) -> Self {
        let slot = Mutex::new(Slot { is_finished: false, result: None });
        let shared = Arc::new(Shared { progress: Progress::default(), slot, finished: Condvar::new() });
        let (worker, subscriber) = (shared.clone(), tracing::dispatcher::get_default(Clone::clone));
        let run = move || {
            let _subscriber = tracing::dispatcher::set_default(&subscriber);
            let _span = tracing::debug_span!("job", name).entered();
            worker.finish(catch_unwind(AssertUnwindSafe(|| work(&worker.progress))).map_err(|panic| {
                let literal = panic.downcast_ref::<&str>().map(|message| message.to_string());
                JobError::Panicked(literal.or(panic.downcast_ref::<String>().cloned()).unwrap_or_default())
            }));
        };
        if let Err(error) = std::thread::Builder::new().name(name.into()).spawn(run) {
            shared.finish(Err(JobError::NoThread(error.to_string())));
        }
        Self { shared, started: Instant::now(), cancels_on_drop: true }
    }

    /// A function that blocks until this job's thread is done, for another job to call.
    pub fn completion(&self) -> impl FnOnce() + Send + use<T> {
        let shared = self.shared.clone();
        move || drop(shared.wait(Duration::MAX))
    }
}

impl<T> Job<T> {
    pub fn progress(&self) -> &Progress {
        &self.shared.progress
    }

    /// Whether the work has returned. A cancelled job goes on until it notices.
    pub fn is_finished(&self) -> bool {
        self.shared.wait(Duration::ZERO).is_finished
    }

    /// None while it runs, and after its result has been taken. A cancelled job gives an error at once.
    pub fn poll(&mut self) -> Option<Result<T, JobError>> {
        self.poll_within(Duration::ZERO)
    }

    /// As [`Self::poll`], but waits until the job is `time_budget` old. So a quick job is back within the frame that
    /// started it, and a slow one delays only that frame.
    pub fn poll_within(&mut self, time_budget: Duration) -> Option<Result<T, JobError>> {
        if self.progress().is_cancelled() {
            return Some(Err(JobError::Cancelled));
        }
        self.shared.wait(time_budget.saturating_sub(self.started.elapsed())).result.take()
    }

    /// Blocks until it is done.
    pub fn wait(mut self) -> Result<T, JobError> {
        self.poll_within(Duration::MAX).unwrap_or(Err(JobError::Cancelled))
    }

    /// Lets it run to its end with no owner.
    pub fn detach(mut self) {
        self.cancels_on_drop = false;
    }
}

impl<T> Drop for Job<T> {
    fn drop(&mut self) {
        if self.cancels_on_drop {
            self.shared.progress.cancel();
        }
    }
}

/// Freeing a large level takes a good part of a second.
pub fn drop_in_background(large: impl Send + 'static) {
    Job::spawn("drop", move |_| drop(large)).detach();
}

#[cfg(test)]
mod tests {
    use std::sync::mpsc::channel;

    use super::*;
    use crate::progress::Cancelled;

    #[test]
    fn a_job_reports_its_progress_and_gives_its_result_once() {
        let ((reported, has_reported), (release, gate)) = (channel(), channel::<()>());
        let mut job = Job::spawn("test", move |progress| {
            reported.send(progress.begin_stage("Baking", 0.5)).ok();
            gate.recv().ok();
            7
        });
        assert_eq!(has_reported.recv(), Ok(Ok(())));
        assert_eq!((job.progress().stage().as_str(), job.progress().fraction()), ("Baking", 0.5));
        assert_eq!(job.poll_within(Duration::from_millis(1)), None);
        drop(release);
        job.completion()();
        assert_eq!([job.poll(), job.poll()], [Some(Ok(7)), None]);
    }

    #[test]
    fn a_panic_becomes_an_error() {
        let job = Job::<()>::spawn("test", |_| panic!("on purpose"));
        assert_eq!(job.wait(), Err(JobError::Panicked("on purpose".into())));
    }

    #[test]
    fn cancelling_does_not_wait_and_keeps_the_job_from_committing() {
        let ((committed, has_committed), (release, gate)) = (channel(), channel::<()>());
        let mut job = Job::spawn("test", move |progress| {
            gate.recv().ok();
            committed.send(progress.commit()).ok();
        });
        assert!(job.progress().cancel());
        assert_eq!(job.poll(), Some(Err(JobError::Cancelled)));
        drop(release);
        assert_eq!(has_committed.recv(), Ok(Err(Cancelled)));
    }

    #[test]
    fn a_job_that_has_committed_cannot_be_cancelled() {
        let job = Job::spawn("test", Progress::commit);
        job.completion()();
        assert!(!job.progress().cancel());
        assert_eq!(job.wait(), Ok(Ok(())));
    }

    #[test]
    fn dropping_cancels_and_detaching_does_not() {
        for is_detached in [false, true] {
            let ((seen, has_seen), (release, gate)) = (channel(), channel::<()>());
            let job = Job::spawn("test", move |progress| {
                gate.recv().ok();
                seen.send(progress.is_cancelled()).ok();
            });
            let end: fn(Job<()>) = if is_detached { Job::detach } else { drop };
            end(job);
            drop(release);
            assert_eq!(has_seen.recv(), Ok(!is_detached));
        }
    }
}
