//! Internal to Transom: the simulation, and what each view of it sees. No GPU and no interface.

pub mod particles;

mod class;
mod classes;
mod physics;
mod player;
mod props;
mod regions;
mod settings;
mod view;
mod world;

pub use class::Registry;
pub use player::{Player, Start};
pub use settings::{Sky, Sun};
pub use view::{Frame, Instance, ParticleBatch, Quad, Shows, View, Viewing};
pub use world::{TICK, World};
