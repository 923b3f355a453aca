//! Load, play and draw Transom level packs.
//!
//! ```no_run
//! use transom_runtime::{Game, Input, Pack};
//!
//! let pack = Pack::open("castle.tpack")?;
//! let mut game = Game::new(&pack);
//! let mut input = Input::default();
//! input.walk = [0.0, 1.0];
//! game.advance(0.25, &input);
//! println!("{:?}", game.player_position());
//! # Ok::<(), transom_runtime::Error>(())
//! ```
//!
//! A [`Renderer`] draws a game into a texture of your own wgpu device. With the feature `player`, `play` opens a
//! window that does all of this, and with the feature `sound` too it is heard.
#![warn(missing_docs)]

mod effect;
mod error;
mod game;
mod pack;
#[cfg(feature = "player")]
mod player;
mod renderer;

pub use effect::{Effect, EffectBuilder};
pub use error::Error;
pub use game::{Game, Input};
pub use pack::Pack;
#[cfg(feature = "player")]
pub use player::{play, player_main};
pub use renderer::Renderer;
/// The version that [`Renderer`] is built with. It may change between releases.
pub use wgpu;
