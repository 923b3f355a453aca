//! Internal to Transom: the program. Its command line is a promise; the items here serve its binaries and tests.

pub mod cli;
pub mod export;
pub mod manual;
pub mod ui;

mod autosave;
mod backups;
mod bake_scheduler;
mod compile;
mod logging;
mod outputs;
mod profile;
mod recovery;
mod session;
mod setup;
mod shading;
mod terminal;
mod watch;

pub use autosave::Autosave;
pub use recovery::WorkFolder;
pub use session::Session;
pub use setup::Setup;
pub use watch::Watcher;

/// Opening a large level is millions of small allocations, on which the system's allocator spends a quarter of the
/// time.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;
