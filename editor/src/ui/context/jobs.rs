//! Jobs that the user waits for: opening, saving, importing, exporting and starting Play.

use std::error::Error;
use std::time::Duration;

use egui::LayerId;
use tracing::error;
use transom_document::EditError;
use transom_jobs::{Cancelled, Job, JobError, Progress};

use super::EditorContext;

type Finish = Box<dyn FnOnce(&mut EditorContext) -> Result<(), EditError> + Send>;
type FailureHandler = Box<dyn FnOnce(&mut EditorContext, Failure)>;

pub enum Failure {
    /// This has been logged already.
    Cancelled,
    Refused(EditError),
}

pub struct ModalJob {
    pub title: String,
    job: Job<Result<Finish, EditError>>,
    on_failure: Option<FailureHandler>,
}

impl ModalJob {
    pub fn progress(&self) -> &Progress {
        self.job.progress()
    }
}

/// Where its progress is shown.
pub fn job_card_layer() -> LayerId {
    LayerId::new(egui::Order::Foreground, egui::Id::unique("job"))
}

impl EditorContext {
    /// `work` runs on another thread, and `finish` then applies its result here, unless it failed or was cancelled.
    pub fn start_job<T: Send + 'static>(
        &mut self,
        title: &str,
        work: impl FnOnce(&Progress) -> Result<T, Box<dyn Error>> + Send + 'static,
        finish: impl FnOnce(&mut Self, T) -> Result<(), EditError> + Send + 'static,
    ) {
        let job = Job::spawn("editor", |progress| {
            let result = work(progress).map_err(|error| EditError::JobFailed(error.to_string()))?;
            Ok(Box::new(|ctx: &mut Self| finish(ctx, result)) as Finish)
        });
        self.job = Some(ModalJob { title: title.into(), job, on_failure: None });
    }

    /// Handles the failure of what has just been done: now if that was refused, or later if it started a job that
    /// fails. The innermost handler wins.
    pub fn catch(&mut self, result: Result<(), EditError>, handler: impl FnOnce(&mut Self, Failure) + 'static) {
        match (result, &mut self.job) {
            (Err(refusal), _) => handler(self, Failure::Refused(refusal)),
            (Ok(()), Some(job)) if job.on_failure.is_none() => job.on_failure = Some(Box::new(handler)),
            (Ok(()), _) => {}
        }
    }

    /// False if the job is still running when its time budget is spent.
    pub fn finish_job(&mut self, time_budget: Duration) -> bool {
        let Some(outcome) = self.job.as_mut().and_then(|modal| modal.job.poll_within(time_budget)) else {
            return false;
        };
        let handler = self.job.take().and_then(|modal| modal.on_failure).unwrap_or(Box::new(|_, failure| {
            if let Failure::Refused(refusal) = failure {
                error!("{refusal}");
            }
        }));
        match outcome {
            Ok(result) => {
                let result = result.and_then(|finish| finish(self));
                self.catch(result, handler);
            }
            Err(JobError::Cancelled) => {
                error!("{Cancelled}");
                handler(self, Failure::Cancelled);
            }
            Err(fault) => handler(self, Failure::Refused(EditError::JobFailed(fault.to_string()))),
        }
        true
    }
}
