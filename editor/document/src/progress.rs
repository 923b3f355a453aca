use std::sync::atomic::{AtomicBool, AtomicU32, Ordering};

use crate::Refusal;

/// How far a long edit has come, for another thread to show and to cancel.
#[derive(Default)]
pub struct Progress {
    share_bits: AtomicU32,
    is_cancelled: AtomicBool,
}

impl Progress {
    /// From 0 to 1.
    pub fn share(&self) -> f32 {
        f32::from_bits(self.share_bits.load(Ordering::Relaxed))
    }

    /// The edit is refused at its next object, and so rolled back.
    pub fn cancel(&self) {
        self.is_cancelled.store(true, Ordering::Relaxed);
    }

    pub fn is_cancelled(&self) -> bool {
        self.is_cancelled.load(Ordering::Relaxed)
    }

    pub(crate) fn reach(&self, done: usize, all: usize) -> Result<(), Refusal> {
        self.share_bits.store((done as f32 / all as f32).to_bits(), Ordering::Relaxed);
        if self.is_cancelled() { Err("Cancelled".into()) } else { Ok(()) }
    }
}
