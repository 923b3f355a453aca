//! Internal to Transom: background work. A job takes a snapshot, runs on another thread, and gives one result.
//!
//! The owner polls a [`Job`], so results are applied on the owner's thread and need no locks.

mod job;
mod latest;
mod pool;
mod progress;

pub use job::{Job, JobError, drop_in_background};
pub use latest::Latest;
pub use pool::in_background_pool;
pub use progress::{Cancelled, Progress};
