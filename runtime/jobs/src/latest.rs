use crate::job::{Job, JobError};
use crate::progress::Progress;

type Start<T> = Box<dyn FnOnce() -> Job<T> + Send>;

/// Runs one job at a time, and gives only the newest request's result. Requests that come faster than the work is done,
/// as in a drag, do not pile up threads.
pub struct Latest<T> {
    running: Option<Job<T>>,
    /// Starts once the running job, which is cancelled, has ended.
    waiting: Option<Start<T>>,
}

impl<T> Default for Latest<T> {
    fn default() -> Self {
        Self { running: None, waiting: None }
    }
}

impl<T: Send + 'static> Latest<T> {
    pub fn request(&mut self, name: &'static str, work: impl FnOnce(&Progress) -> T + Send + 'static) {
        if let Some(job) = &self.running {
            job.progress().cancel();
        }
        self.waiting = Some(Box::new(move || Job::spawn(name, work)));
        self.start_waiting();
    }

    pub fn poll(&mut self) -> Option<Result<T, JobError>> {
        self.start_waiting();
        if self.waiting.is_some() {
            return None;
        }
        let result = self.running.as_mut()?.poll()?;
        self.running = None;
        Some(result)
    }

    fn start_waiting(&mut self) {
        if self.running.as_ref().is_none_or(Job::is_finished)
            && let Some(start) = self.waiting.take()
        {
            self.running = Some(start());
        }
    }
}

#[cfg(test)]
mod tests {
    use std::sync::mpsc::channel;

    use super::*;

    #[test]
    fn the_newest_request_wins_and_those_between_never_run() {
        let (mut latest, (ran, have_run), (release, gate)) = (Latest::default(), channel(), channel::<()>());
        latest.request("test", move |_| gate.recv().map_or(1, |()| 1));
        for number in [2, 3] {
            let ran = ran.clone();
            latest.request("test", move |_| ran.send(number).map_or(0, |()| number));
        }
        assert_eq!(latest.poll(), None);
        drop((release, ran));
        assert_eq!(std::iter::repeat_with(|| latest.poll()).flatten().next(), Some(Ok(3)));
        assert_eq!(Vec::from_iter(have_run), [3]);
    }
}
