//! The games that maps are made for.

pub mod compile;

mod detect;
mod engine;
mod folders;
mod library;
mod loaded;
mod models;
mod own_fgd;
mod profile;
mod reads;
mod roots;

pub use engine::{Engine, PlayerSize};
pub(crate) use folders::{find_wad, find_within, is_half_life_wad, roots_above, wad_names};
pub use library::{Games, LoadedDefinitions};
pub use loaded::{Game, role_of};
pub use models::placement;
pub use own_fgd::{OwnFgd, own_fgd};
pub use profile::{MAP_FORMATS, Profile};
pub(crate) use roots::{asset_roots, engine_of};
pub use transom_codecs::fgd::{Definition, Definitions, EntityModel, Key};

/// The level setting that names its game's profile, as a map's `// Game:` line does.
pub const GAME: &str = "game";
/// The world's key that lists its WADs.
pub const WADS: &str = "wad";
/// The world's key that lists its mods' folders.
pub const MODS: &str = "_tb_mod";
/// The world's key that chooses its entity definitions.
pub const DEFINITIONS: &str = "_tb_def";
