use std::collections::HashMap;

use glam::{Vec2, Vec3, Vec3Swizzles};
use rapier3d::prelude::{ColliderBuilder, ColliderHandle, PhysicsWorld};
use transom_formats::Id;

use crate::TICK;
use crate::props::Props;

/// In metres.
const TRUNK_REACH: f32 = 40.0;

/// The rapier side of a world in Play. A collider's user data is its object's id.
pub(crate) struct Physics {
    pub world: PhysicsWorld,
    colliders: HashMap<Id, ColliderHandle>,
    /// Only those near the player, who was at this X and Z when they were chosen.
    trunks: Vec<ColliderHandle>,
    trunks_around: Option<Vec2>,
}

impl Physics {
    pub fn new(gravity: f32) -> Self {
        let mut world = PhysicsWorld::new();
        world.gravity = Vec3::NEG_Y * gravity;
        world.integration_parameters.dt = TICK;
        Self { world, colliders: HashMap::new(), trunks: Vec::new(), trunks_around: None }
    }

    /// Keeps colliders for the trunks near the player. `find` gives each one's foot, radius and height.
    pub fn follow(&mut self, player: Vec3, find: impl FnOnce(Vec2, f32) -> Vec<(Vec3, f32, f32)>) {
        if self.trunks_around.is_some_and(|around| around.distance(player.xz()) < TRUNK_REACH / 3.0) {
            return;
        }
        self.trunks_around = Some(player.xz());
        self.trunks.drain(..).for_each(|old| drop(self.world.remove_collider(old)));
        for (foot, radius, height) in find(player.xz(), TRUNK_REACH) {
            let trunk =
                ColliderBuilder::capsule_y(height / 2.0, radius).translation(foot + Vec3::Y * (height / 2.0 - radius));
            self.trunks.push(self.world.insert_collider(trunk, None));
        }
    }

    /// Gives an object the collider that its prop now has, or none. Queries see it after the next step.
    pub fn sync(&mut self, id: Id, props: &Props) {
        self.trunks_around = None;
        if let Some(old) = self.colliders.remove(&id) {
            self.world.remove_collider(old);
        }
        if let Some((pose, shape)) = props.collider(id) {
            let collider = ColliderBuilder::new(shape.clone()).position(*pose).user_data(id.0.into());
            self.colliders.insert(id, self.world.insert_collider(collider, None));
        }
    }
}
