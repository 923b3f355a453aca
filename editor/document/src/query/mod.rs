//! Questions that need the selection, or several indexes.

mod assets;
mod ground;
mod picking;
mod portals;
mod selection;
mod summary;
mod trees;
mod wiring;

pub use self::assets::*;
pub(crate) use self::ground::{Foothold, Ground};
pub use self::picking::*;
pub use self::portals::*;
pub use self::selection::*;
pub use self::summary::*;
pub(crate) use self::trees::*;
pub use self::wiring::*;
