//! What each object of a level is in a scene.

use std::collections::BTreeMap;
use std::sync::Arc;

use transom_core::model::FarLods;
use transom_core::{Id, Model};
use transom_level::spline::Purpose;
use transom_level::{Entity, Foliage, Kind, species};
use transom_scene::{SceneKind, SceneObject};

use crate::clearings::Clearings;
use crate::paths;
use crate::visibility::Sources;

pub(crate) type FarLodsOf = (Arc<Model>, Arc<FarLods>);

pub(crate) struct ObjectSources<'a> {
    pub sources: &'a Sources<'a>,
    pub clearings: &'a Clearings,
    pub far_lods: &'a BTreeMap<Id, Option<FarLodsOf>>,
    pub followed: &'a BTreeMap<Id, isize>,
}

impl ObjectSources<'_> {
    /// None for what only organises others, and for a brush that nothing collides with.
    pub fn object(&self, id: Id) -> Option<Arc<SceneObject>> {
        let Sources { tree, surfaces, schemas, .. } = self.sources;
        let object = tree.get(id)?;
        let kind = match &object.kind {
            Kind::Brush(_) | Kind::Mesh(_) => surfaces.collider(id)?,
            Kind::Model(placement) => SceneKind::Model(placement.clone()),
            Kind::Entity(entity) => SceneKind::Entity(match schemas.class(&entity.class) {
                Some(class) => Entity { properties: class.resolve(&entity.properties).0, ..entity.clone() },
                None => entity.clone(),
            }),
            Kind::Terrain(terrain) => SceneKind::Terrain(terrain.clone()),
            Kind::Foliage(foliage) => SceneKind::Foliage(
                Foliage {
                    properties: species::SCHEMA.resolve(&foliage.properties).0,
                    ..self.clearings.foliage(id)?.clone()
                },
                self.far_lods.get(&id)?.as_ref().map(|(_, far)| far.clone()),
            ),
            Kind::Spline(spline)
                if self.followed.get(&id).is_some_and(|count| *count > 0) || spline.purpose == Purpose::Path =>
            {
                SceneKind::Entity(paths::path_point(spline, schemas))
            }
            Kind::Group(_) | Kind::Prefab(_) | Kind::Shape(_) | Kind::Spline(_) | Kind::Array(_) => return None,
        };
        let brushes = surfaces.body(id, tree);
        let surface = surfaces.surface(brushes.first().map_or(id, |(brush, _)| *brush));
        let faces = brushes.iter().map(|(brush, _)| *brush).chain([id]).flat_map(|id| surfaces.portalable(id));
        Some(Arc::new(SceneObject {
            portalable: faces.collect(),
            name: object.name.clone(),
            excluded: tree.is_excluded(id),
            is_opaque: surfaces.is_opaque(id, tree),
            kind,
            brushes,
            surface,
        }))
    }
}
