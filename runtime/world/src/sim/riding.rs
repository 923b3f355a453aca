//! What stands on what, and goes along with it.

use std::collections::BTreeSet;

use glam::Vec3;
use rapier3d::prelude::{Collider, ColliderHandle, QueryFilter};
use transom_core::Id;

use super::Simulation;
use super::physics::AS_PLAYER;
use super::player::{Body, Ground};
use super::pushing::carried;
use crate::entities::{Entities, PLAYER};
use crate::scene::StaticScene;

impl Entities {
    /// How far a point of a ground has gone in this tick.
    pub fn carriage(&self, ground: &Ground, point: Vec3) -> Vec3 {
        self.get(ground.id).map_or(Vec3::ZERO, |entity| {
            let part = usize::from(entity.is_frame(ground.body));
            carried(&entity.previous[part], &entity.poses()[part], point)
        })
    }
}

pub(super) fn is_on_moving_part(entities: &Entities, ground: &Ground) -> bool {
    entities.get(ground.id).is_some_and(|entity| !entity.is_frame(ground.body))
}

/// After physics has stepped: takes the player along with the loose body that it stands on.
pub(super) fn ride_prop(scene: &StaticScene, entities: &Entities, sim: &mut Simulation) {
    let (player, physics) = (&sim.player, &sim.physics);
    let Some(ground) = player.ground.filter(|ground| entities.loose.contains(&ground.id)) else { return };
    let by = entities.carriage(&ground, player.feet);
    // One that has just gone through a portal is somewhere else.
    if by == Vec3::ZERO || physics.carvings.zones.contains_key(&ground.id) {
        return;
    }
    let is_firm = |_: ColliderHandle, other: &Collider| other.parent().is_none();
    let queries =
        physics.world.query_pipeline_with_filter(QueryFilter::default().groups(AS_PLAYER).predicate(&is_firm));
    let feet = Body { shape: player.hull(&scene.settings).1, queries }.slid(player.feet, by);
    sim.player.carry_to(feet);
}

/// Some entities, and the props and the player that lie on them, however high they are stacked.
pub(super) fn load_on(entities: &Entities, sim: &Simulation, bearers: impl IntoIterator<Item = Id>) -> BTreeSet<Id> {
    let (mut load, mut pending) = (BTreeSet::new(), Vec::from_iter(bearers));
    while let Some(id) = pending.pop() {
        let Some(entity) = entities.get(id).filter(|entity| entity.is_present()) else { continue };
        if load.insert(id) {
            let is_held = |prop: &Id| sim.held.is_some_and(|held| held.id == *prop);
            pending.extend(sim.physics.resting_on(entity).into_iter().filter(|prop| !is_held(prop)));
            let bears_player = sim.is_player_about() && sim.player.ground.is_some_and(|ground| ground.id == id);
            pending.extend(bears_player.then_some(PLAYER));
        }
    }
    load
}
