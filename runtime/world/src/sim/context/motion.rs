//! Moving entities, and what stands on them.

use glam::{Quat, Vec3};
use rapier3d::prelude::Pose as RigidPose;
use transom_core::{Bounds, Id};

use super::Context;
use super::types::{Error, checked};
use crate::entities::PLAYER;
use crate::entities::components::BodyCategory;
use crate::entities::handle::{Entity, Pose};
use crate::entities::instance::affine;
use crate::sim::{moving, riding};

/// What has come of [`Context::move_to`].
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Moved {
    /// What could not give way.
    pub blocker: Option<Entity>,
    /// How much of the move was made, from 0 to 1.
    pub share: f32,
}

impl Context<'_> {
    /// Puts its own entity somewhere, turned so many degrees to the left from facing -Z.
    pub fn place(&mut self, position: [f32; 3], yaw: f32) -> Result<(), Error> {
        let (position, rotation) = (checked(position)?, Quat::from_rotation_y(yaw.to_radians()));
        let Some(own) = self.entities.get(self.id) else { return Ok(()) };
        let pose = RigidPose::from_parts(position, if rotation.is_finite() { rotation } else { own.pose.rotation });
        if self.id == PLAYER || own.stored || own.loose().is_some() {
            moving::teleport(self.scene, self.entities, self.sim, self.id, pose);
        } else {
            moving::put(self.scene, self.entities, self.sim, self.id, pose, own.offset);
        }
        Ok(())
    }

    /// Moves its moving part to an offset in its own axes, and with it what rides it or is in its way. If something
    /// cannot give way, it stops there.
    pub fn move_to(&mut self, offset: Pose) -> Moved {
        let (blocker, share) = offset
            .checked()
            .map_or((None, 0.0), |offset| moving::travel(self.scene, self.entities, self.sim, self.id, offset));
        Moved { blocker: blocker.map(|id| self.entities.handle(id)), share }
    }

    /// Puts its moving part at an offset at once, meeting nothing on the way.
    pub fn jump_to(&mut self, offset: Pose) {
        if let Some(offset) = offset.checked() {
            moving::jump_to(self.scene, self.entities, &mut self.sim.physics, self.id, offset);
        }
    }

    /// Moves an entity and its moving part, whatever is in the way.
    pub fn force(&mut self, entity: Entity, pose: Pose, offset: Pose) {
        if let (Some(id), Some(pose), Some(offset)) = (self.entities.id_of(entity), pose.checked(), offset.checked()) {
            moving::force(self.scene, self.entities, self.sim, id, pose, offset);
        }
    }

    /// Puts an entity somewhere at once, and takes it out of storage. False if it is gone, or if there is no room for
    /// the player.
    pub fn teleport(&mut self, entity: Entity, to: Pose) -> bool {
        match to.checked() {
            Some(to) if entity == Entity::PLAYER => moving::teleport_player(self.scene, self.entities, self.sim, to),
            Some(to) if self.get(entity).is_some() => {
                moving::teleport(self.scene, self.entities, self.sim, entity.id, to);
                true
            }
            _ => false,
        }
    }

    /// Of the player or of a prop, in metres a second. `change` is not called for what physics does not move.
    pub fn change_velocity(&mut self, entity: Entity, change: impl FnOnce([f32; 3]) -> [f32; 3]) {
        if let Some(id) = self.entities.id_of(entity) {
            moving::change_velocity(self.entities, &mut self.sim.physics, &mut self.sim.player, id, |velocity| {
                checked(change(velocity.into())).unwrap_or(velocity)
            });
        }
    }

    /// The offsets at which its moving part comes to rest. The editor draws a ghost at each.
    pub fn set_stops(&mut self, offsets: &[Pose]) {
        if let Some(own) = self.entities.get_mut(self.id) {
            own.mover.stops = offsets.iter().filter_map(|offset| offset.checked()).collect();
        }
    }

    /// Tells paths on the AI grid whether its door is out of the way, and whether a walker may send it `open`.
    pub fn set_door(&mut self, is_open: bool, opens_on_request: bool) {
        if let Some(own) = self.entities.get_mut(self.id) {
            (own.mover.is_open, own.mover.opens_on_request) = (is_open, opens_on_request);
        }
    }

    /// Whether the player is within some distance, along each axis, of where its moving part would be at an offset.
    pub fn is_player_within(&self, offset: Pose, reach: [f32; 3]) -> bool {
        let ((pose, hull), reach) = (self.sim.player.hull(&self.scene.settings), Vec3::from(reach));
        let player = Bounds {
            min: pose.translation - hull.half_extents - reach,
            max: pose.translation + hull.half_extents + reach,
        };
        let own = self.entities.get(self.id).zip(offset.checked());
        self.sim.is_player_about()
            && own.is_some_and(|(own, offset)| own.bounds.transformed(&affine(&(own.pose * offset))).touches(player))
    }

    /// Whether the player stands on it, or on props that do.
    pub fn is_ridden(&self) -> bool {
        let Some(ground) = self.sim.player.ground else { return false };
        ground.id == self.id
            || self.entities.loose.contains(&ground.id)
                && riding::load_on(self.entities, self.sim, [self.id]).contains(&PLAYER)
    }

    /// Its [visitors](Self::visitors), and whatever of the kind that it senses is stacked on those.
    pub fn load(&self) -> Vec<Entity> {
        let is_sensed = |id: &Id| {
            self.entities.get(self.id).zip(self.entities.get(*id)).is_some_and(|(own, other)| {
                own.senses.accepts(other.loose().map_or(BodyCategory::Player, |body| body.kind), &other.source.name)
            })
        };
        riding::load_on(self.entities, self.sim, self.sim.triggers.inside(self.id))
            .into_iter()
            .filter(is_sensed)
            .map(|id| self.entities.handle(id))
            .collect()
    }
}
