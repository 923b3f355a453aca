use std::sync::atomic::{AtomicBool, AtomicU32, Ordering};
use std::sync::mpsc::{RecvTimeoutError, channel};
use std::sync::{Arc, Mutex};
use std::time::Duration;

use crate::Refusal;

/// How far a long edit has come, for another thread to show and to cancel.
#[derive(Default)]
pub struct Progress {
    share_bits: AtomicU32,
    is_cancelled: AtomicBool,
    stage: Mutex<Option<String>>,
}

impl Progress {
    /// The refusal that cancelled work ends with.
    pub const CANCELLED: &str = "Cancelled";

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

    /// What is being done, if the work has said.
    pub fn stage(&self) -> Option<String> {
        self.stage.lock().ok()?.clone()
    }

    pub fn enter(&self, stage: &str, share: f32) -> Result<(), Refusal> {
        if let Ok(mut current) = self.stage.lock() {
            *current = Some(stage.into());
        }
        self.set_share(share)
    }

    pub(crate) fn reach(&self, done: usize, all: usize) -> Result<(), Refusal> {
        self.set_share(done as f32 / all as f32)
    }

    fn set_share(&self, share: f32) -> Result<(), Refusal> {
        self.share_bits.store(share.to_bits(), Ordering::Relaxed);
        self.go_on()
    }

    fn go_on(&self) -> Result<(), Refusal> {
        if self.is_cancelled() { Err(Self::CANCELLED.into()) } else { Ok(()) }
    }

    /// For work that seldom reports. Cancelling returns at once, and leaves the work to stop on its own thread.
    pub fn abandoning<T: Send + 'static>(
        self: &Arc<Self>,
        work: impl FnOnce(&Self) -> Result<T, Refusal> + Send + 'static,
    ) -> Result<T, Refusal> {
        let (progress, (sender, receiver)) = (self.clone(), channel());
        std::thread::spawn(move || drop(sender.send(work(&progress))));
        loop {
            match receiver.recv_timeout(Duration::from_millis(10)) {
                Ok(result) => return self.go_on().and(result),
                Err(RecvTimeoutError::Timeout) => self.go_on()?,
                Err(RecvTimeoutError::Disconnected) => return Err("It failed through a fault in Transom".into()),
            }
        }
    }
}
