//! Internal to Transom: turns a level into a scene, edit by edit, and scenes into packs.

mod brush;
mod export;

use std::sync::Arc;

pub use export::{Exported, pack};
use transom_formats::level::{Entity, Kind, Object};
use transom_formats::{Changes, Level, Patch, Scene, SceneKind, SceneObject, Schemas};

/// The viewport, Play and export all get their scenes from here.
pub struct Baker {
    schemas: Arc<Schemas>,
}

impl Baker {
    pub fn new(schemas: &Arc<Schemas>) -> Self {
        Self { schemas: schemas.clone() }
    }

    /// From nothing.
    pub fn bake(&self, level: &Level) -> Scene {
        let everything =
            Changes { objects: level.objects.keys().copied().collect(), settings: true, ..Changes::default() };
        let mut scene = Scene::default();
        scene.apply(&self.patch(level, &everything));
        scene
    }

    /// Bakes again what the changes touch, and nothing else.
    pub fn patch(&self, level: &Level, changes: &Changes) -> Patch {
        Patch {
            objects: changes
                .objects
                .iter()
                .map(|id| (*id, level.get(*id).and_then(|object| self.object(object))))
                .collect(),
            settings: changes.settings.then(|| Arc::new(self.schemas.settings.resolve(&level.settings.properties).0)),
            assets: changes.assets.clone(),
        }
    }

    /// None for a brush that is no solid.
    fn object(&self, object: &Object) -> Option<Arc<SceneObject>> {
        let kind = match &object.kind {
            Kind::Brush(source) => SceneKind::Brush(brush::bake(source)?),
            Kind::Model(placement) => SceneKind::Model(placement.clone()),
            Kind::Entity(entity) => SceneKind::Entity(match self.schemas.class(&entity.class) {
                Some(class) => Entity { properties: class.resolve(&entity.properties).0, ..entity.clone() },
                None => entity.clone(),
            }),
        };
        Some(Arc::new(SceneObject { name: object.name.clone(), kind }))
    }
}
