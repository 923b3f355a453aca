//! Internal to Transom: a level as it is baked, the patches that change it, its PVS and light, and the files of packs and saved games.

mod blob;
pub mod grid;
pub mod lighting;
pub mod lightmap;
pub mod pack;
pub mod saved_game;
pub mod visibility;

mod scene;
mod storage;

pub use lighting::Lighting;
pub use scene::{Batch, BatchKey, Changes, Patch, Region, RegionId, Scene, SceneKind, SceneObject};
pub use storage::Storage;
pub use visibility::Visibility;
