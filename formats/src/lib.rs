//! Internal to Transom: bytes to plain data and back, and the plain types that the other crates share.

pub mod assets;
pub mod aurora;
pub mod class_file;
pub mod dse;
pub mod gltf;
pub mod grid;
pub mod heightmap;
pub mod level;
pub mod map;
pub mod material;
pub mod model;
pub mod obj;
pub mod pack;
pub mod replay;
pub mod shader;
pub mod skyx;
pub mod sound;
pub mod sprite;
pub mod text;
pub mod texture;
pub mod visibility;
pub mod wad;

mod bounds;
mod bytes;
mod class;
mod cube_map;
mod error;
mod files;
mod id;
mod json;

mod overlay;
mod path;
mod problem;
mod scene;

mod transform;

pub use assets::{AssetKind, AssetRef, Assets};
pub use bounds::Bounds;
pub use class::{
    Body, ClassSchema, Outline, Placing, Properties, PropertyKind, PropertySchema, Resolved, Schemas, Signal, Value,
};
pub use cube_map::CubeMap;
pub use error::{FileError, Place, ReadError};
pub use files::{read_file, stream_file, write_file};
pub use id::Id;
pub use level::Level;
pub use material::{Material, Opacity};
pub use model::Model;
pub use overlay::{Depth, Grid, Overlay, OverlayLine, OverlayTriangle, Rgba, Shading, Tint};
pub use path::AssetPath;
pub use problem::{Problem, Severity};
pub use scene::{Batch, Changes, Collider, Look, Patch, Region, RegionId, Scene, SceneKind, SceneObject};
pub use texture::Texture;
pub use transform::{MAX_COORDINATE, Transform};
pub use visibility::Visibility;
