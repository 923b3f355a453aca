//! Entities that move with another, or with one of its bones.

use glam::Affine3A;
use rapier3d::prelude::Pose;
use transom_core::{ClassSchema, Property};

use super::Entities;
use super::instance::{EntityInstance, affine};
use crate::scene::StaticScene;

/// From where the level has what an entity follows to where that is now.
fn carried_by(scene: &StaticScene, entities: &Entities, entity: &EntityInstance) -> Option<Pose> {
    let (id, bone) = (entity.carrier?, entity.text(Property::new(ClassSchema::BONE)));
    let (moved, rest, pieces, animator) = match (entities.get(id), scene.objects.get(id)) {
        (Some(carrier), _) => {
            let rest = affine(&carrier.rest) * Affine3A::from_scale(carrier.scale);
            (
                carrier.poses()[0] * carrier.rest.inverse(),
                rest,
                &carrier.appearance.models[0],
                &carrier.appearance.animator,
            )
        }
        (None, prop) => (Pose::IDENTITY, prop?.transform, &prop?.pieces, &prop?.animator),
    };
    let by_bone = || {
        let model = &pieces.as_ref()?.model;
        let index = model.skeleton.bones.iter().position(|own| !bone.is_empty() && own.name == bone)?;
        let now = model.skeleton.globals(&animator.as_ref()?.locals(model, entities.clock.time()))[index];
        let bent = rest * now * model.skeleton.rest()[index].inverse() * rest.inverse();
        let (origin, (_, rotation, _)) = (entity.rest.translation, bent.to_scale_rotation_translation());
        let rotation = rotation.normalize();
        Some(Pose::from_parts(bent.transform_point3(origin) - rotation * origin, rotation)).filter(Pose::is_finite)
    };
    Some(by_bone().map_or(moved, |bent| moved * bent))
}

/// Where what an entity follows has taken it.
pub(crate) fn followed_pose(scene: &StaticScene, entities: &Entities, entity: &EntityInstance) -> Option<Pose> {
    Some(carried_by(scene, entities, entity)? * entity.rest)
}
