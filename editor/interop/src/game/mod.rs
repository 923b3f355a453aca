//! The games that maps are made for.

mod engine;

pub use engine::{Engine, PlayerSize};

/// The level setting that names its game's profile, as a map's `// Game:` line does.
pub const GAME: &str = "game";
