//! Levels, scenes and models as other programs' files.

pub mod glb;
pub mod map;
pub mod model;
