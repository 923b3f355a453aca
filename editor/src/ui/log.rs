//! Keeps the messages that are logged with `tracing`, for the Log panel and the status bar.

use std::collections::VecDeque;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Instant;

use tracing::{Dispatch, Level};

const MAX_ENTRIES: usize = 2000;

pub struct Entry {
    pub at: Instant,
    pub text: String,
    pub is_error: bool,
}

#[derive(Clone)]
pub struct Log {
    pub started: Instant,
    entries: Arc<Mutex<VecDeque<Entry>>>,
}

impl Default for Log {
    fn default() -> Self {
        Self { started: Instant::now(), entries: Arc::default() }
    }
}

impl Log {
    /// Oldest first. Nothing may be logged while this is held.
    pub fn entries(&self) -> MutexGuard<'_, VecDeque<Entry>> {
        self.entries.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub fn subscriber(&self) -> Dispatch {
        let log = self.clone();
        crate::logging::subscriber(move |level, text| log.push(text, level != Level::INFO))
    }

    fn push(&self, text: String, is_error: bool) {
        let mut entries = self.entries();
        // A drag that is refused is refused at every step.
        entries.pop_back_if(|last| is_error && last.text == text);
        if entries.len() == MAX_ENTRIES {
            entries.pop_front();
        }
        entries.push_back(Entry { at: Instant::now(), text, is_error });
    }
}

#[cfg(test)]
mod tests {
    use tracing::{debug, error, info};
    use transom_jobs::Job;

    use super::*;

    #[test]
    fn it_keeps_our_messages_and_those_of_jobs_and_a_repeated_error_once() {
        let log = Log::default();
        tracing::dispatcher::with_default(&log.subscriber(), || {
            info!("Saved {}", "\"a\"");
            debug!("not for users");
            error!(target: "winit", "not ours");
            (0..2).for_each(|_| error!("Refused"));
            assert_eq!(Job::spawn("test", |_| info!("Baked")).wait(), Ok(()));
        });
        let entries = log.entries();
        let kept = Vec::from_iter(entries.iter().map(|entry| (entry.text.as_str(), entry.is_error)));
        assert_eq!(kept, [("Saved \"a\"", false), ("Refused", true), ("Baked", false)]);
    }
}
