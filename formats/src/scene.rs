//! What baking makes of a level, and how changes travel toward the world.

use std::collections::BTreeSet;
use std::sync::Arc;

use glam::Vec3;
use rpds::RedBlackTreeMapSync;

use crate::level::{Entity, Placement};
use crate::model::Mesh;
use crate::{AssetKind, AssetPath, AssetRef, Id, Properties, Schemas};

/// What transactions, undo or reloads touched.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Changes {
    pub objects: BTreeSet<Id>,
    pub settings: bool,
    pub assets: BTreeSet<AssetRef>,
}

impl Changes {
    pub fn is_empty(&self) -> bool {
        self.objects.is_empty() && !self.settings && self.assets.is_empty()
    }
}

/// Plain baked data: all that a world needs beside its assets. Cloning is free.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Scene {
    pub settings: Arc<Properties>,
    pub objects: RedBlackTreeMapSync<Id, Arc<SceneObject>>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct SceneObject {
    pub name: String,
    pub kind: SceneKind,
}

#[derive(Clone, Debug, PartialEq)]
pub enum SceneKind {
    Brush(BakedBrush),
    Model(Placement),
    /// With every property of its class filled in, so that a later change of defaults leaves packs alone.
    Entity(Entity),
}

#[derive(Clone, Debug, PartialEq)]
pub struct BakedBrush {
    pub surfaces: Vec<Surface>,
    /// It collides as the convex hull of these points.
    pub hull: Vec<Vec3>,
}

/// World-space triangles of one material, with UVs in texels.
#[derive(Clone, Debug, PartialEq)]
pub struct Surface {
    pub material: AssetPath,
    pub mesh: Arc<Mesh>,
}

/// The difference between two scenes, and the assets that were reloaded meanwhile.
#[derive(Clone, Debug, Default)]
pub struct Patch {
    /// None removes the object.
    pub objects: Vec<(Id, Option<Arc<SceneObject>>)>,
    pub settings: Option<Arc<Properties>>,
    pub assets: BTreeSet<AssetRef>,
}

impl Scene {
    pub fn apply(&mut self, patch: &Patch) {
        if let Some(settings) = &patch.settings {
            self.settings = settings.clone();
        }
        for (id, object) in &patch.objects {
            match object {
                Some(object) => self.objects.insert_mut(*id, object.clone()),
                None => drop(self.objects.remove_mut(id)),
            }
        }
    }
}

impl SceneObject {
    pub fn kind_name(&self) -> &'static str {
        match self.kind {
            SceneKind::Brush(_) => "brush",
            SceneKind::Model(_) => "model",
            SceneKind::Entity(_) => "entity",
        }
    }

    pub fn references(&self, schemas: &Schemas) -> Vec<AssetRef> {
        match &self.kind {
            SceneKind::Brush(brush) => {
                brush.surfaces.iter().map(|surface| AssetRef::new(AssetKind::Material, &surface.material)).collect()
            }
            SceneKind::Model(placement) => vec![placement.reference()],
            SceneKind::Entity(entity) => entity.references(schemas),
        }
    }
}
