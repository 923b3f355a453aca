//! Internal to Transom: turns a level into a scene, edit by edit, and scenes into packs and maps.

mod convert;
mod export;
mod map;
mod models;
mod regions;
mod surfaces;

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

pub use convert::{Converted, to_dse, to_glb};
pub use export::{Exported, pack};
pub use map::{MapExport, map};
pub use models::Pace;
use transom_formats::level::{Entity, Kind, Tree};
use transom_formats::{AssetKind, Assets, Changes, Id, Level, Patch, Scene, SceneKind, SceneObject, Schemas};

use self::models::Models;
use self::regions::Regions;
use self::surfaces::Surfaces;

/// The viewport, Play and export all get their scenes from here. It remembers the level that it last saw.
pub struct Baker {
    schemas: Arc<Schemas>,
    assets: Assets,
    tree: Tree,
    surfaces: Surfaces,
    regions: Regions,
    models: Models,
}

/// From nothing.
pub fn bake(level: &Level, schemas: &Arc<Schemas>, assets: &Assets) -> Scene {
    Baker::start(level, schemas, assets, Pace::Wait).1
}

fn is_excluded(tree: &Tree, id: Id) -> bool {
    tree.lineage(id).any(|(_, object)| object.group().is_some_and(|group| group.excluded))
}

impl Baker {
    pub fn start(level: &Level, schemas: &Arc<Schemas>, assets: &Assets, pace: Pace) -> (Self, Scene) {
        let (tree, surfaces, regions) = Default::default();
        let mut baker = Self {
            schemas: schemas.clone(),
            assets: assets.clone(),
            tree,
            surfaces,
            regions,
            models: Models::new(pace),
        };
        let everything =
            Changes { objects: level.objects.keys().copied().collect(), settings: true, ..Changes::default() };
        let scene = baker.patch(level, &everything).into();
        (baker, scene)
    }

    /// Bakes again what the changes touch: those objects, the faces of their neighbours, and their regions.
    pub fn patch(&mut self, level: &Level, changes: &Changes) -> Patch {
        let touched = self.tree.follow(level, &changes.objects, &self.assets);
        // Of an object that is listed twice, the first entry has what it was before.
        let before: BTreeMap<Id, _> = touched.into_iter().rev().collect();
        for (id, old) in &before {
            for (object, change) in [(self.tree.get(*id), 1), (old.as_ref(), -1)] {
                if let Some(Kind::Model(placement)) = object.map(|object| &object.kind) {
                    self.models.count(&placement.model, change);
                }
            }
        }
        changes.assets.iter().filter(|it| it.kind == AssetKind::Model).for_each(|it| self.models.reloaded(&it.path));
        let touched: BTreeSet<Id> = before.into_keys().collect();
        for id in self.surfaces.update(&touched, &self.tree) {
            self.regions.set(id, self.surfaces.faces(id));
        }
        Patch {
            objects: touched.into_iter().map(|id| (id, self.object(id))).collect(),
            regions: self.regions.take_rebuilt(),
            models: self.models.take_baked(&self.assets),
            settings: changes.settings.then(|| Arc::new(self.schemas.settings.resolve(&level.settings.properties).0)),
            assets: changes.assets.clone(),
        }
    }

    /// Whether a later patch will bring more, even with no changes.
    pub fn is_busy(&self) -> bool {
        self.models.is_busy()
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
