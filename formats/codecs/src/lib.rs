//! Internal to Transom: other programs' file formats, from bytes to plain data and back.

pub mod aurora;
pub mod dse;
pub mod fgd;
pub mod game_models;
pub mod gltf;
pub mod links;
pub mod map;
pub mod obj;
pub mod skyx;
pub mod sound;
pub mod sprite;
pub mod wad;
