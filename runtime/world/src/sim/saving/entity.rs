//! An entity in a saved game: what it was made from, and what the run has done to it.

use std::sync::Arc;

use rapier3d::prelude::Pose;
use serde::{Deserialize, Serialize};
use transom_core::{Bounds, Id, ReadError};
use transom_scene::{RegionId, SceneObject};

use super::objects::{ObjectTable, SavedFaces};
use crate::entities::Entities;
use crate::entities::components::BodyType;
use crate::entities::instance::{self, EntityInstance};
use crate::entities::state::{EntityState, is_usable};
use crate::scene::StaticScene;
use crate::sim::physics::Physics;
use crate::sim::physics::saving::Motion;
use crate::sim::registry::{ClassName, Registry};
use crate::sim::saved_state::SavedState;

#[derive(Serialize, Deserialize)]
pub(super) struct SavedEntity {
    pub id: Id,
    pub class: ClassName,
    /// An index of the saved objects.
    object: usize,
    original: Id,
    rest: Pose,
    bounds: Bounds,
    body_type: BodyType,
    carrier: Option<Id>,
    is_concave: bool,
    faces: Option<SavedFaces>,
    state: EntityState,
    pub has_bodies: bool,
    pub motion: Option<Motion>,
    pub behaviour: Option<SavedState>,
}

impl SavedEntity {
    pub fn of(
        (scene, registry, physics): (&StaticScene, &Registry, &Physics),
        objects: &mut ObjectTable,
        (id, entity): (Id, &EntityInstance),
        behaviour: Option<SavedState>,
    ) -> Option<Self> {
        let of_level = scene.regions.get(RegionId::Entity(entity.original));
        let own_faces =
            entity.appearance.faces.as_ref().filter(|faces| of_level.is_none_or(|own| !Arc::ptr_eq(own, faces)));
        Some(Self {
            id,
            class: registry.name_of(&entity.class),
            object: objects.index_of(&entity.source)?,
            original: entity.original,
            rest: entity.rest,
            bounds: entity.bounds,
            body_type: entity.body_type,
            carrier: entity.carrier,
            is_concave: entity.is_concave,
            faces: own_faces.and_then(|faces| SavedFaces::of(faces)),
            state: EntityState::of(entity),
            has_bodies: entity.bodies != [None; 2],
            motion: Motion::of(physics, entity),
            behaviour,
        })
    }

    /// With no bodies yet. None if the game no longer has its class.
    pub fn into_instance(
        self,
        (scene, registry, entities): (&StaticScene, &Registry, &Entities),
        objects: &[Arc<SceneObject>],
    ) -> Result<Option<EntityInstance>, ReadError> {
        let unusable = || ReadError::new(format!("the entity {} has a number that is not usable", self.id));
        let source = objects.get(self.object).ok_or_else(unusable)?;
        let has_usable_body = !matches!(self.body_type, BodyType::Dynamic(body) if !body.is_usable());
        let has_usable_place = is_usable(&self.rest) && self.bounds.min.is_finite() && self.bounds.max.is_finite();
        let has_usable_motion = self.motion.is_none_or(|motion| motion.is_usable());
        if !(has_usable_place && has_usable_body && has_usable_motion && self.state.is_usable()) {
            return Err(unusable());
        }
        // Opacity is worked out by the bake, and not saved.
        let is_same =
            |baked: &SceneObject| *baked == SceneObject { is_opaque: baked.is_opaque, ..SceneObject::clone(source) };
        let source = scene.baked.objects.get(&self.id).filter(|baked| is_same(baked)).unwrap_or(source);
        let made = registry
            .named(&self.class)
            .and_then(|class| instance::instantiate(scene, entities, self.id, source, &class.schema));
        let Some(mut entity) = made else { return Ok(None) };
        (entity.original, entity.rest, entity.bounds) = (self.original, self.rest, self.bounds);
        (entity.body_type, entity.carrier, entity.is_concave) = (self.body_type, self.carrier, self.is_concave);
        entity.appearance.faces = self.faces.map(|faces| faces.into_piece(&scene.assets)).transpose()?.map(Arc::new);
        self.state.apply(&mut entity);
        Ok(Some(entity))
    }
}
