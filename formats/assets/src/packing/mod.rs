//! What of a project's files goes into a pack.

mod contents;
mod privacy;

pub use contents::files_of;
pub use privacy::{file_without_own_paths, scene_without_own_paths};
