//! What stands on what, and goes along with it.

use std::collections::BTreeSet;

use glam::Vec3;
use rapier3d::prelude::{Collider, ColliderHandle, QueryFilter};
use transom_formats::Id;

use super::pushing::carried;
use crate::actors::Actors;
use crate::physics::AS_PLAYER;
use crate::player::{Body, Ground};
use crate::{PLAYER, World};

impl Actors {
    /// How far a point of a ground has gone in this tick.
    pub fn carriage(&self, ground: &Ground, point: Vec3) -> Vec3 {
        self.get(ground.id).map_or(Vec3::ZERO, |actor| {
            let part = usize::from(actor.is_frame(ground.body));
            carried(&actor.previous[part], &actor.poses()[part], point)
        })
    }
}

impl World {
    pub(super) fn is_on_moving_part(&self, ground: &Ground) -> bool {
        self.actors.get(ground.id).is_some_and(|actor| !actor.is_frame(ground.body))
    }

    /// After physics has stepped: takes the player along with the loose body that it stands on.
    pub(super) fn ride_prop(&mut self) {
        let (player, physics) = (&self.play.player, &self.play.physics);
        let Some(ground) = player.ground.filter(|ground| self.actors.loose.contains(&ground.id)) else { return };
        let by = self.actors.carriage(&ground, player.feet);
        // One that has just gone through a portal is somewhere else.
        if by == Vec3::ZERO || physics.carvings.zones.contains_key(&ground.id) {
            return;
        }
        let is_firm = |_: ColliderHandle, other: &Collider| other.parent().is_none();
        let queries =
            physics.world.query_pipeline_with_filter(QueryFilter::default().groups(AS_PLAYER).predicate(&is_firm));
        let feet = Body { shape: player.hull(&self.settings).1, queries }.slid(player.feet, by);
        self.play.player.carry_to(feet);
    }

    /// Some actors, and the props and the player that lie on them, however high they are stacked.
    pub(crate) fn load_on(&self, bearers: impl IntoIterator<Item = Id>) -> BTreeSet<Id> {
        let (mut load, mut pending) = (BTreeSet::new(), Vec::from_iter(bearers));
        while let Some(id) = pending.pop() {
            let Some(actor) = self.actors.get(id).filter(|actor| actor.is_present()) else { continue };
            if load.insert(id) {
                let is_held = |prop: &Id| self.play.held.is_some_and(|held| held.id == *prop);
                pending.extend(self.play.physics.resting_on(actor).into_iter().filter(|prop| !is_held(prop)));
                let bears_player =
                    self.is_player_about() && self.play.player.ground.is_some_and(|ground| ground.id == id);
                pending.extend(bears_player.then_some(PLAYER));
            }
        }
        load
    }
}
