//! Levels, scenes and models as other programs' files.

pub mod compiler;
pub mod glb;
pub mod model;
