//! Internal to Transom: the plain types that every other crate shares. Ids, maths, problems, schemas, meshes and materials.

pub mod bytes;
pub mod class_file;
pub mod class_list;
pub mod files;
pub mod json;
pub mod material;
pub mod model;
pub mod shader;
pub mod spelling;
pub mod text;
pub mod texture;

mod asset_ref;
mod bounds;
mod class;
mod cube_map;
mod error;
mod extensions;
mod id;
mod overlay;
mod path;
mod problem;
mod property;
mod role;
mod transform;
mod uv_axis;

pub use asset_ref::{AssetKind, AssetRef, Dialect};
pub use bounds::Bounds;
pub use class::{Body, ClassSchema, Outline, Placing, Schemas, Signal};
pub use cube_map::CubeMap;
pub use error::{FileError, Place, ReadError};
pub use extensions::{PREFAB_EXTENSION, SOUND_EXTENSIONS};
pub use files::{read_file, stream_file, write_file};
pub use id::Id;
pub use json::Unknown;
pub use material::{Material, Opacity};
pub use model::{Collider, Model};
pub use overlay::{Depth, Grid, Overlay, OverlayLine, OverlayTriangle, Rgba, Shading, Tint};
pub use path::{AssetPath, folded};
pub use problem::{Problem, Severity};
pub use property::{Properties, PropertyKind, PropertySchema, Resolved, Value};
pub use role::Role;
pub use texture::Texture;
pub use transform::{MAX_COORDINATE, Transform, check_point};
pub use uv_axis::UvAxis;
