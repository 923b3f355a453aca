//! What lies in a storage box is no part of a level until a wire brings it.

use glam::{Affine3A, Vec3};
use transom_core::{Body, Bounds, Schemas};

use crate::{Scene, SceneKind, SceneObject};

/// The way into each box's unit cube.
pub struct Storage(Vec<Affine3A>);

fn is_box(object: &SceneObject, schemas: &Schemas) -> bool {
    object.entity().and_then(|entity| schemas.class(&entity.class)).is_some_and(|class| class.body == Body::Storage)
}

impl Storage {
    pub fn of(scene: &Scene, schemas: &Schemas) -> Self {
        let boxes =
            scene.objects.values().filter(|object| is_box(object, schemas)).filter_map(|object| object.entity());
        Self(boxes.map(|entity| entity.transform.matrix().inverse()).collect())
    }

    pub fn holds(&self, point: Vec3) -> bool {
        self.0.iter().any(|inward| Body::stores(inward.transform_point3(point)))
    }

    pub fn holds_object(&self, object: &SceneObject, schemas: &Schemas) -> bool {
        let position = match &object.kind {
            SceneKind::Model(placement) => placement.transform.position,
            SceneKind::Entity(entity) if !is_box(object, schemas) => entity.transform.position,
            _ => return false,
        };
        let around = Bounds::of(object.brushes.iter().flat_map(|(_, brush)| &brush.points).copied()).valid();
        self.holds(around.map_or(position.as_vec3(), Bounds::center))
    }
}
