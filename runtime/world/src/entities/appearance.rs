//! The models, skin and animation of an entity.

use std::sync::Arc;

use transom_core::component::{CLIP, SKIN};
use transom_core::{ClassSchema, Id, Material, Model, Properties};
use transom_scene::RegionId;

use super::Entities;
use super::instance::EntityInstance;
use crate::scene::StaticScene;
use crate::scene::animation::Animator;
use crate::scene::pieces::{Piece, Pieces};

#[derive(Clone, Default)]
pub struct Appearance {
    /// For the moving part, and for the frame.
    pub models: [Option<Arc<Pieces>>; 2],
    /// In place of its region, and like that, where the level has the entity.
    pub faces: Option<Arc<Piece>>,
    pub animator: Option<Animator>,
    pub skin: u32,
    pub material_override: Option<Arc<Material>>,
    /// Of the moving part.
    pub hidden: bool,
    pub fading_since: Option<f64>,
}

impl Appearance {
    pub fn animated(&self) -> Option<(&Animator, &Model)> {
        Some((self.animator.as_ref()?, &self.models[0].as_ref()?.model))
    }

    pub fn animated_mut(&mut self) -> Option<(&mut Animator, &Model)> {
        Some((self.animator.as_mut()?, &self.models[0].as_ref()?.model))
    }

    /// How long an entity takes to shrink away, in seconds.
    pub const FADE: f64 = 0.6;
}

pub(super) fn appearance_of(
    scene: &StaticScene,
    entities: &Entities,
    id: Id,
    schema: &ClassSchema,
    stored: &Properties,
) -> Appearance {
    let models = schema.models(stored).map(|path| Some(scene.objects.pieces_of(&path?, &scene.baked, &scene.assets)));
    let animated = models[0].as_ref().filter(|pieces| !pieces.model.clips.is_empty());
    let clip = schema.get(CLIP, stored);
    Appearance {
        animator: animated.map(|pieces| Animator::new(id, &pieces.model, &clip, entities.clock.time())),
        skin: schema.get(SKIN, stored) as u32,
        material_override: schema.material_override(stored).map(|path| scene.assets.material(&path)),
        models,
        ..Appearance::default()
    }
}

/// After its models have been reloaded in Play.
pub(crate) fn reload_appearance(scene: &StaticScene, entities: &mut Entities, id: Id) {
    let Some((class, source)) = entities.get(id).map(|entity| (entity.class.clone(), entity.source.clone())) else {
        return;
    };
    let Some(fresh) = source.entity().map(|data| appearance_of(scene, entities, id, &class, &data.properties)) else {
        return;
    };
    if let Some(EntityInstance { appearance, .. }) = entities.get_mut(id) {
        (appearance.models, appearance.animator) = (fresh.models, fresh.animator);
    }
}

pub(crate) fn faces_of(scene: &StaticScene, entity: &EntityInstance) -> Option<Arc<Piece>> {
    entity.appearance.faces.as_ref().or_else(|| scene.regions.get(RegionId::Entity(entity.original))).cloned()
}
