//! What the use key would do now, for the HUD.

use super::{Simulation, carrying};
use crate::entities::Entities;
use crate::scene::StaticScene;

/// A few words, such as "Open", on what the player holds, or looks at within reach and can use.
pub fn current(scene: &StaticScene, entities: &Entities, sim: &Simulation) -> Option<String> {
    if !sim.is_playing || sim.died_at.is_some() || sim.cutscene.is_some() {
        return None;
    }
    if sim.held.is_some() {
        return Some("Drop".into());
    }
    let entity = entities.get(carrying::aim(scene, entities, sim).hit?)?;
    if entity.loose().is_some_and(|loose| loose.can_be_carried) {
        return Some("Pick up".into());
    }
    entity.prompt.clone().filter(|_| entity.enabled)
}
