//! Internal to Transom: the simulation, and what each view of it sees. No GPU and no interface.

pub mod particles;

mod actors;
mod animation;
mod class;
mod classes;
mod crowds;
mod decals;
mod effects;
mod fixtures;
mod foliage;
mod logic_view;
mod matter;
mod occlusion;
mod physics;
mod pieces;
mod play;
mod player;
mod portals;
mod props;
mod regions;
mod settings;
mod shadows;
pub mod slicing;
mod terrains;
mod view;
mod world;

pub use actors::PLAYER;
pub use class::Registry;
pub use classes::custom::{Call, Hook, Maker};
pub use crowds::Placed;
pub use fixtures::{Clouds, Light, SkyBox, Sun, Volume};
pub use foliage::{Bands, Plant, Planted};
pub use logic_view::Marks;
pub use matter::{Element, PartState};
pub use occlusion::{CellColors, CellCounts, CellKind};
pub use particles::{ParticleBatch, Quad};
pub use pieces::{Piece, Source};
pub use play::{Described, Event, Heard, Inspected, Party};
pub use player::{Player, Start};
pub use portals::{Fit, Misfit, Pane, Window};
pub use settings::Sky;
pub use shadows::{Quality, Shadow};
pub use view::{Copies, Culled, Frame, View, Viewing};
pub use world::{TICK, World};
