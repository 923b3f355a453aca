use std::time::Duration;

use transom_jobs::Job;

/// A resource that is made on first use, unless a job was started for it earlier.
pub(super) struct Upload<T> {
    job: Option<Job<T>>,
    result: Option<T>,
}

impl<T: Send + 'static> Upload<T> {
    pub fn new() -> Self {
        Self { job: None, result: None }
    }

    pub fn in_background(work: impl FnOnce() -> T + Send + 'static) -> Self {
        Self { job: Some(Job::spawn("upload", |_| work())), result: None }
    }

    pub fn is_unstarted(&self) -> bool {
        self.job.is_none() && self.result.is_none()
    }

    /// None until it has been made, or its job has been polled to its end.
    pub fn result(&self) -> Option<&T> {
        self.result.as_ref()
    }

    /// False if its job still runs once it is `time_budget` old.
    pub fn poll(&mut self, time_budget: Duration) -> bool {
        if let Some(outcome) = self.job.as_mut().and_then(|job| job.poll_within(time_budget)) {
            *self = Self { job: None, result: outcome.ok() };
        }
        self.job.is_none()
    }

    /// Waits for its job. With none, or one that failed, it does the work here.
    pub fn get(&mut self, work: impl FnOnce() -> T) -> &T {
        self.poll(Duration::MAX);
        self.result.get_or_insert_with(work)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_draw_takes_the_jobs_result_and_does_the_work_only_if_there_is_none() {
        let (release, gate) = std::sync::mpsc::channel();
        let mut upload = Upload::in_background(move || gate.recv().unwrap_or_default());
        assert!(!upload.poll(Duration::ZERO));
        release.send(1).expect("the job is waiting");
        assert_eq!(*upload.get(|| 2), 1);
        assert_eq!(*Upload::new().get(|| 2), 2);
        assert_eq!(*Upload::in_background(|| panic!("out of memory")).get(|| 2), 2);
    }
}
