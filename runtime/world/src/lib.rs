//! Internal to Transom: the simulation, and what each view of it sees. No GPU and no interface.
//!
//! Modules import one way: `scene` < `entities` < `sim` < `views` < `world`. `api` names what games may use of `sim`
//! and `entities`, and the built-in `classes` are written against that. The rest are leaves.

pub mod api;
pub mod collision;
pub mod entities;
pub mod particles;
pub mod scene;
pub mod sim;
pub mod slicing;
pub mod views;

mod classes;
mod clock;
mod random;
mod world;

pub use clock::TICK;
pub use entities::PLAYER;
pub use entities::components::PortalKind;
pub use entities::lighting::LiveLighting;
pub use entities::signals::{Event, EventEndpoint};
pub use particles::{ParticleBatch, Quad};
pub use scene::batches::Placed;
pub use scene::components::{Clouds, Light, SkyBox, Sun, Volume};
pub use scene::foliage::{Bands, Plant};
pub use scene::pieces::{Piece, Source};
pub use scene::settings::Sky;
pub use sim::destruction::PartState;
pub use sim::destruction::elements::Element;
pub use sim::inspection::Inspected;
pub use sim::navigation::paths::{Doors, Waypoint};
pub use sim::player::{Player, Start};
pub use sim::portals::fitting::{Fit, PlacementError};
pub use sim::registry::{Maker, Registry};
pub use sim::scripts::ScriptHost;
pub use sim::voices::AudibleSound;
pub use transom_codecs::sound::{Reader as SoundReader, Sound};
pub use views::foliage::Planted;
pub use views::portals::PortalView;
pub use views::scan::{Column, Marker, Scan, Scanning, Wall};
pub use views::shadows::{Quality, Shadow};
pub use views::{Copies, Culled, Frame, View, ViewSettings};
pub use world::rewind::Timeline;
pub use world::{World, saving};
