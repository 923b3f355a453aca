use std::collections::HashMap;

use glam::Vec3;
use rapier3d::prelude::{ColliderBuilder, ColliderHandle, PhysicsWorld};
use transom_formats::Id;

use crate::TICK;
use crate::props::Props;

/// The rapier side of a world in Play. A collider's user data is its object's id.
pub(crate) struct Physics {
    pub world: PhysicsWorld,
    colliders: HashMap<Id, ColliderHandle>,
}

impl Physics {
    pub fn new(gravity: f32) -> Self {
        let mut world = PhysicsWorld::new();
        world.gravity = Vec3::NEG_Y * gravity;
        world.integration_parameters.dt = TICK;
        Self { world, colliders: HashMap::new() }
    }

    /// Gives an object the collider that its prop now has, or none. Queries see it after the next step.
    pub fn sync(&mut self, id: Id, props: &Props) {
        if let Some(old) = self.colliders.remove(&id) {
            self.world.remove_collider(old);
        }
        if let Some((pose, shape)) = props.collider(id) {
            let collider = ColliderBuilder::new(shape.clone()).position(*pose).user_data(id.0.into());
            self.colliders.insert(id, self.world.insert_collider(collider, None));
        }
    }
}
