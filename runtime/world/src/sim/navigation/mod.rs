//! The AI grid of a world: keeping it up to date, and finding paths on it.

pub mod field;
pub mod flood;
pub mod paths;

use std::collections::BTreeMap;
use std::sync::{Arc, Mutex, OnceLock, PoisonError};

use transom_core::{Bounds, Component, Id};
use transom_geometry::{Ray, RayHit, SpatialIndex};
use transom_scene::grid::WalkGrid;

use self::field::{FINE, Tile};
use super::Simulation;
use crate::entities::Entities;
use crate::entities::components::BodyType;
use crate::entities::instance::{EntityInstance, affine};
use crate::scene::StaticScene;
use crate::scene::settings::Walking;

type Tiles = BTreeMap<[i32; 2], Tile>;

#[derive(Default)]
pub struct Navigation {
    /// Flooded when first needed. None for a level without seeds.
    grid: OnceLock<Option<Arc<WalkGrid>>>,
    /// With the settings that they were made for.
    tiles: Mutex<(Option<Walking>, Tiles)>,
    /// The entities that are floor or wall.
    pub(super) solids: SpatialIndex<Id>,
}

impl Navigation {
    /// How many tiles of the grid's geometry are ready. An edit drops those that it touches.
    pub fn tile_count(&self) -> usize {
        self.tiles.lock().unwrap_or_else(PoisonError::into_inner).1.len()
    }

    /// What collides has changed in a box.
    pub fn invalidate(&mut self, place: Bounds) {
        let (Some(walking), tiles) = self.tiles.get_mut().unwrap_or_else(PoisonError::into_inner) else { return };
        let before = tiles.len();
        tiles.retain(|tile, _| !Tile::bounds((*tile).into(), walking.cell / FINE as f32).touches(place.grown(0.01)));
        if tiles.len() < before {
            self.grid.take();
        }
    }

    /// The tiles stay.
    pub fn flood_again(&mut self) {
        self.grid.take();
    }
}

pub fn walk_grid<'a>(scene: &'a StaticScene, entities: &'a Entities, sim: &'a Simulation) -> Option<&'a Arc<WalkGrid>> {
    let flood = || {
        let (mut kept, walking) =
            (sim.navigation.tiles.lock().unwrap_or_else(PoisonError::into_inner), scene.settings.walking);
        if kept.0.replace(walking) != Some(walking) {
            kept.1.clear();
        }
        flood::flood(scene, entities, sim, walking, &mut kept.1).map(Arc::new)
    };
    scene.baked.grid.as_ref().or_else(|| sim.navigation.grid.get_or_init(flood).as_ref())
}

/// While editing, the first door, lift or other such entity that a ray runs into from outside.
pub(crate) fn cast_at_solids(
    scene: &StaticScene,
    entities: &Entities,
    sim: &Simulation,
    ray: &Ray,
    reach: f32,
) -> Option<RayHit> {
    let query = rapier3d::prelude::Ray::new(ray.origin, ray.direction);
    let near = sim.navigation.solids.crossed(ray, reach).filter_map(|id| entities.get(id));
    let shapes = near.flat_map(|entity| entity.solids(&scene.objects).iter().zip(entity.poses()));
    let hits = shapes.filter_map(|(shape, pose)| shape.as_ref()?.cast_ray_and_get_normal(&pose, &query, reach, true));
    let nearest =
        hits.filter(|hit| hit.time_of_impact > 0.0).min_by(|a, b| a.time_of_impact.total_cmp(&b.time_of_impact));
    nearest.map(|hit| RayHit { distance: hit.time_of_impact, normal: hit.normal })
}

/// After an entity of the level has come, gone or changed.
pub(crate) fn file_on_grid(entities: &Entities, sim: &mut Simulation, id: Id) {
    let entity = entities.get(id).filter(|entity| {
        entity.body_type == BodyType::Kinematic && !entity.has(Component::NavAgent) && !entity.source.excluded
    });
    let with_frame = |entity: &EntityInstance| {
        let frame = entity.appearance.models[1]
            .iter()
            .map(|frame| frame.model.bounds(None).transformed(&glam::Affine3A::from_scale(entity.scale)));
        frame.fold(entity.bounds, Bounds::union).transformed(&affine(&entity.rest))
    };
    let (now, navigation) = (entity.map(with_frame).and_then(Bounds::valid), &mut sim.navigation);
    let before = navigation.solids.get(id).map(|[min, max]| Bounds { min, max });
    navigation.solids.set(id, now.map(Into::into));
    [before, now].into_iter().flatten().for_each(|place| navigation.invalidate(place));
    navigation.flood_again();
}
