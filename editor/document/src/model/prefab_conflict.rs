//! Why a prefab could not be closed.

use std::sync::Arc;

use transom_core::{AssetPath, Id};

/// A prefab's file has changed while it was open, and the two versions do not merge.
#[derive(Clone)]
pub struct PrefabConflict {
    pub prefab: AssetPath,
    /// A line for each thing that both have changed, or why the file cannot be read.
    pub details: Result<Vec<String>, String>,
    /// What the file held. An answer is about that version alone.
    pub(crate) theirs: Arc<[u8]>,
    pub(crate) group: Id,
}
