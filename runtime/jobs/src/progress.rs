use std::sync::atomic::Ordering::{Relaxed, SeqCst};
use std::sync::atomic::{AtomicU8, AtomicU32};
use std::sync::{Mutex, PoisonError};

const RUNNING: u8 = 0;
const CANCELLED: u8 = 1;
const COMMITTED: u8 = 2;

#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[error("Cancelled")]
pub struct Cancelled;

/// Shared by a job and its owner. The job reports to it, and the owner cancels through it.
#[derive(Default)]
pub struct Progress {
    state: AtomicU8,
    fraction_bits: AtomicU32,
    stage: Mutex<String>,
}

impl Progress {
    /// From 0 to 1.
    pub fn fraction(&self) -> f32 {
        f32::from_bits(self.fraction_bits.load(Relaxed))
    }

    pub fn set_fraction(&self, fraction: f32) {
        self.fraction_bits.store(fraction.to_bits(), Relaxed);
    }

    /// What the job is doing. Empty until it has said.
    pub fn stage(&self) -> String {
        self.stage.lock().unwrap_or_else(PoisonError::into_inner).clone()
    }

    /// Fails once the job is cancelled, so that `?` stops it between stages.
    pub fn begin_stage(&self, stage: &str, fraction: f32) -> Result<(), Cancelled> {
        stage.clone_into(&mut self.stage.lock().unwrap_or_else(PoisonError::into_inner));
        self.set_fraction(fraction);
        self.check()
    }

    /// Fails once the job is cancelled, so that `?` stops a long loop.
    pub fn check(&self) -> Result<(), Cancelled> {
        if self.is_cancelled() { Err(Cancelled) } else { Ok(()) }
    }

    /// Called before a side effect, such as replacing a file. Either this or [`Self::cancel`] succeeds, never both.
    pub fn commit(&self) -> Result<(), Cancelled> {
        if self.settle_on(COMMITTED) { Ok(()) } else { Err(Cancelled) }
    }

    /// False if the job has committed. Its result must then be waited for.
    pub fn cancel(&self) -> bool {
        self.settle_on(CANCELLED)
    }

    pub fn is_cancelled(&self) -> bool {
        self.state.load(SeqCst) == CANCELLED
    }

    pub fn is_committed(&self) -> bool {
        self.state.load(SeqCst) == COMMITTED
    }

    fn settle_on(&self, state: u8) -> bool {
        self.state.compare_exchange(RUNNING, state, SeqCst, SeqCst).map_or_else(|earlier| earlier == state, |_| true)
    }
}
