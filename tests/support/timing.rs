//! Clocks and percentiles for the benchmarks that time the steps of one long run, such as ticks, frames and edits.
//! Divan times what can be repeated as it is.
#![allow(dead_code, reason = "each benchmark uses a part")]

use std::fmt;
use std::time::{Duration, Instant};

use cpu_time::{ProcessTime, ThreadTime};

/// The CPU time of this thread.
pub fn on_thread<T>(work: impl FnOnce() -> T) -> (Duration, T) {
    let (start, result) = (ThreadTime::now(), work());
    (start.elapsed(), result)
}

/// The CPU time of all threads.
pub fn on_process<T>(work: impl FnOnce() -> T) -> (Duration, T) {
    let (start, result) = (ProcessTime::now(), work());
    (start.elapsed(), result)
}

pub fn on_wall<T>(work: impl FnOnce() -> T) -> (Duration, T) {
    let (start, result) = (Instant::now(), work());
    (start.elapsed(), result)
}

/// By the wall clock.
pub fn milliseconds<T>(work: impl FnOnce() -> T) -> (f64, T) {
    let (time, result) = on_wall(work);
    (time.as_secs_f64() * 1e3, result)
}

/// Sorted, and never empty.
pub struct Spread(Vec<Duration>);

impl Spread {
    pub fn of(times: impl IntoIterator<Item = Duration>) -> Self {
        let mut times = Vec::from_iter(times);
        assert!(!times.is_empty(), "nothing was timed");
        times.sort();
        Self(times)
    }

    pub fn median(&self) -> Duration {
        self.0[self.0.len() / 2]
    }

    pub fn mean(&self) -> Duration {
        self.0.iter().sum::<Duration>() / self.0.len() as u32
    }

    pub fn worst(&self) -> Duration {
        self.0[self.0.len() - 1]
    }
}

impl fmt::Display for Spread {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "median {:.2?}", self.median())?;
        if self.0.len() >= 100 {
            write!(f, ", 99th percentile {:.2?}", self.0[(self.0.len() - 1) * 99 / 100])?;
        }
        write!(f, ", worst {:.2?} of {}", self.worst(), self.0.len())
    }
}
