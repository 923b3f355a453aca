//! Load, play and draw Transom level packs. Space is metres, right-handed, Y up.
//!
//! ```
//! use transom_runtime::{Game, Input, Pack};
//!
//! # let path = concat!(env!("CARGO_MANIFEST_DIR"), "/examples/yard.tpack");
//! let pack = Pack::open(path)?;
//! let mut game = Game::new(&pack);
//! let mut input = Input::default();
//! input.walk = [0.0, 1.0];
//! game.advance(0.25, &input);
//!
//! let door = game.find("Door")[0];
//! game.send(door, "open", "")?;
//! assert_eq!(game.take_events()[0].input, "open");
//! let floor = game.cast_ray([0.0, 2.0, 0.0], [0.0, -1.0, 0.0], 10.0);
//! assert!(floor.is_some_and(|hit| hit.distance < 2.1));
//! # Ok::<(), transom_runtime::Error>(())
//! ```
//!
//! [`Classes`] adds entity classes of your own, and an [`Effect`] is played with no emitter. [`data`] is for an engine that
//! draws and simulates a level by itself.
//!
//! | Feature | Adds |
//! |---|---|
//! | `render`, on by default | `Renderer`, which draws a game into a texture of your own wgpu device. Without it nothing needs a GPU |
//! | `player` | `play`, a window that does all of this, with menus, settings and saved games |
//! | `sound` | sound in that window, and `Speakers` for a loop of your own. A [`Mixer`] needs no feature |
//! | `gamepad` | gamepads in that window |

#![warn(missing_docs)]

pub mod data;

mod class;
mod effect;
mod game;
mod pack;
#[cfg(feature = "player")]
mod player;
#[cfg(feature = "render")]
mod renderer;
mod saving;
mod sound;
mod view;

pub use class::{Class, Classes};
pub use effect::{Effect, EffectBuilder};

pub use game::{Event, Game, Input, Waypoint};
pub use pack::Pack;
#[cfg(feature = "player")]
pub use player::{Player, play};
#[cfg(feature = "render")]
pub use renderer::Renderer;
pub use saving::SavedGame;
pub use sound::Mixer;
#[cfg(feature = "sound")]
pub use sound::Speakers;
#[cfg(feature = "render")]
pub use transom_world::Quality;
pub use transom_world::api::*;
pub use view::Camera;
/// The version that [`Renderer`] is built with. It may change between releases.
#[cfg(feature = "render")]
pub use wgpu;
