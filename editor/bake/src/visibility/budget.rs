//! Giving up on a stage that takes too much work.
//!
//! Work is counted and never timed, so that a level has the same PVS on every machine.

use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;

/// Shared by the threads of one stage. What is reused from an earlier run is charged as if it were done again.
pub struct Budget {
    limit: usize,
    spent: AtomicUsize,
}

impl Budget {
    pub fn new(limit: usize) -> Self {
        Self { limit, spent: AtomicUsize::new(0) }
    }

    /// None once it has run out.
    #[must_use]
    pub fn spend(&self, work: usize) -> Option<()> {
        (self.spent.fetch_add(work, Relaxed) + work <= self.limit).then_some(())
    }
}
