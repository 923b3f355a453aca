//! The half of a saved game that lets the same build resume bit for bit: contacts, islands and particles.

use rapier3d::prelude::{MassProperties, RigidBodyHandle};
use serde::{Deserialize, Serialize};
use transom_core::Id;

use super::Snapshot;
use crate::entities::Entities;
use crate::entities::instance::EntityInstance;
use crate::scene::StaticScene;
use crate::sim::effects::Effects;
use crate::sim::effects::saving::SavedEffects;
use crate::sim::physics::Physics;
use crate::sim::physics::saving::{ExactPhysics, SavedShape};
use crate::sim::player::Player;

#[derive(Serialize, Deserialize)]
struct Bodies {
    id: Id,
    handles: [Option<RigidBodyHandle>; 2],
    /// Of a body of parts, which keeps its shape until the tick after a cut.
    shape: Option<(SavedShape, MassProperties)>,
}

#[derive(Serialize, Deserialize)]
pub(crate) struct Exact {
    /// Of the level's colliders. It means nothing with others.
    pub level_hash: u64,
    physics: ExactPhysics,
    bodies: Vec<Bodies>,
    ground: Option<RigidBodyHandle>,
    effects: SavedEffects,
}

impl Exact {
    /// What a build must have in common with the one that wrote it.
    pub fn build() -> String {
        let (version, sources) = (env!("CARGO_PKG_VERSION"), env!("TRANSOM_SOURCES"));
        format!("{version} {sources}, rapier {}, {}", rapier3d::VERSION, std::env::consts::ARCH)
    }

    pub fn of(snapshot: Snapshot, scene: &StaticScene, level_hash: u64) -> Self {
        let bodies = |(id, entity): (Id, &EntityInstance)| Bodies {
            id,
            handles: entity.bodies,
            shape: entity
                .inertia
                .and_then(|inertia| Some((entity.solids(&scene.objects)[0].as_ref()?.into(), inertia))),
        };
        Self {
            level_hash,
            bodies: snapshot.entities.iter().filter(|(_, entity)| entity.bodies != [None; 2]).map(bodies).collect(),
            ground: snapshot.run.player.ground.and_then(|ground| ground.body),
            physics: ExactPhysics::of(snapshot.physics),
            effects: SavedEffects::of(snapshot.effects, &scene.assets),
        }
    }

    /// None, with nothing changed, if it does not fit.
    pub(super) fn into_parts(
        self,
        scene: &StaticScene,
        entities: &mut Entities,
        player: &mut Player,
    ) -> Option<(Physics, Effects)> {
        let physics = self.physics.into_physics(scene)?;
        if self.bodies.iter().any(|bodies| entities.get(bodies.id).is_none()) {
            return None;
        }
        for Bodies { id, handles, shape } in self.bodies {
            let entity = entities.get_mut(id)?;
            entity.bodies = handles;
            if let Some((shape, inertia)) = shape {
                entity.take_shape(shape.into(), inertia);
            }
        }
        if let Some(ground) = &mut player.ground {
            ground.body = self.ground;
        }
        Some((physics, self.effects.into_effects(&scene.assets)))
    }
}
