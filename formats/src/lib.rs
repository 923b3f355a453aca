//! Internal to Transom: the crates of `formats/` under one name.

mod map_keys;

pub use transom_assets::Assets;
pub use transom_codecs::{dse, gltf, links, obj, skyx, sprite};
pub use transom_core::*;
pub use transom_level::{Level, heightmap, replay};
pub use transom_scene::{
    Batch, Changes, Look, Patch, Region, RegionId, Scene, SceneKind, SceneObject, Visibility, visibility,
};

pub mod assets {
    pub use transom_assets::*;
    pub use transom_core::{AssetKind, AssetRef};
}
pub mod aurora {
    pub use transom_codecs::aurora::*;
    pub use transom_core::Dialect;
}
pub mod grid {
    pub use transom_level::PAINTED;
    pub use transom_scene::grid::*;
}
pub mod level {
    pub use transom_core::{PREFAB_EXTENSION, Role, Unknown, UvAxis};
    pub use transom_level::*;
}
pub mod map {
    pub use transom_codecs::map::*;
    pub mod keys {
        pub use crate::map_keys::*;
    }
}
pub mod pack {
    pub use transom_assets::packing::*;
    pub use transom_scene::pack::*;
}
pub mod sound {
    pub use transom_codecs::sound::*;
    pub use transom_core::SOUND_EXTENSIONS as EXTENSIONS;
}
pub mod wad {
    pub use transom_assets::WadFile;
    pub use transom_codecs::wad::*;
}
