//! Internal to Transom: other programs' file formats, from bytes to plain data and back.

pub mod archive;
pub mod aurora;
pub mod dse;
pub mod expression;
pub mod fbx;
pub mod fgd;
pub mod game_config;
pub mod game_models;
pub mod gltf;
pub mod links;
pub mod map;
pub mod obj;
pub mod palette;
pub mod skyx;
pub mod sound;
pub mod sprite;
pub mod surface_script;
pub mod wad;
