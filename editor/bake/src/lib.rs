//! Internal to Transom: turns a level into a scene, edit by edit, and scenes into packs and maps.

mod export;
mod map;
mod regions;
mod surfaces;

use std::collections::BTreeSet;
use std::sync::Arc;

pub use export::{Exported, pack};
pub use map::{MapExport, map};
use transom_formats::level::{Entity, Kind, Tree};
use transom_formats::{Assets, Changes, Id, Level, Patch, Scene, SceneKind, SceneObject, Schemas};

use self::regions::Regions;
use self::surfaces::Surfaces;

/// The viewport, Play and export all get their scenes from here. It remembers the level that it last saw.
pub struct Baker {
    schemas: Arc<Schemas>,
    assets: Assets,
    tree: Tree,
    surfaces: Surfaces,
    regions: Regions,
}

/// From nothing.
pub fn bake(level: &Level, schemas: &Arc<Schemas>, assets: &Assets) -> Scene {
    Baker::start(level, schemas, assets).1
}

fn is_excluded(tree: &Tree, id: Id) -> bool {
    tree.lineage(id).any(|(_, object)| object.group().is_some_and(|group| group.excluded))
}

impl Baker {
    pub fn start(level: &Level, schemas: &Arc<Schemas>, assets: &Assets) -> (Self, Scene) {
        let (tree, surfaces, regions) = Default::default();
        let mut baker = Self { schemas: schemas.clone(), assets: assets.clone(), tree, surfaces, regions };
        let everything =
            Changes { objects: level.objects.keys().copied().collect(), settings: true, ..Changes::default() };
        let scene = baker.patch(level, &everything).into();
        (baker, scene)
    }

    /// Bakes again what the changes touch: those objects, the faces of their neighbours, and their regions.
    pub fn patch(&mut self, level: &Level, changes: &Changes) -> Patch {
        let touched = self.tree.follow(level, &changes.objects, &self.assets);
        let touched: BTreeSet<Id> = touched.into_iter().map(|(id, _)| id).collect();
        for id in self.surfaces.update(&touched, &self.tree) {
            self.regions.set(id, self.surfaces.faces(id));
        }
        Patch {
            objects: touched.into_iter().map(|id| (id, self.object(id))).collect(),
            regions: self.regions.take_rebuilt(),
            settings: changes.settings.then(|| Arc::new(self.schemas.settings.resolve(&level.settings.properties).0)),
            assets: changes.assets.clone(),
        }
    }

    /// None for what only organises others, and for a brush that nothing collides with.
    fn object(&self, id: Id) -> Option<Arc<SceneObject>> {
        let object = self.tree.get(id)?;
        let kind = match &object.kind {
            Kind::Brush(_) | Kind::Mesh(_) => SceneKind::Collider(self.surfaces.collider(id)?),
            Kind::Model(placement) => SceneKind::Model(placement.clone()),
            Kind::Entity(entity) => SceneKind::Entity(match self.schemas.class(&entity.class) {
                Some(class) => Entity { properties: class.resolve(&entity.properties).0, ..entity.clone() },
                None => entity.clone(),
            }),
            Kind::Group(_) | Kind::Prefab(_) => return None,
        };
        Some(Arc::new(SceneObject { name: object.name.clone(), excluded: is_excluded(&self.tree, id), kind }))
    }
}
