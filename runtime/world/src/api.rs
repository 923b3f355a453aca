//! The entity API. `transom-runtime` exports all of it, so it is kept compatible.

pub use transom_core::Property;
pub use transom_core::PropertyValue;

pub use crate::entities::components::Senses;
pub use crate::entities::handle::{Entity, EntityInfo, Pose};
pub use crate::save_with_serde;
pub use crate::sim::behaviour::Behaviour;
pub use crate::sim::context::Context;
pub use crate::sim::context::motion::Moved;
pub use crate::sim::context::types::{Error, Hit, Spawn, Trace};
pub use crate::sim::saved_state::SavedState;
