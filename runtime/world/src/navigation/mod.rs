//! The AI grid of a world: keeping it up to date, finding paths on it, and drawing it.

mod drawing;
mod field;
mod flood;
mod paths;

use std::collections::BTreeMap;
use std::sync::{Arc, Mutex, OnceLock, PoisonError};

use transom_formats::grid::{self, WalkGrid};
use transom_formats::{Bounds, Id, Resolved};
use transom_geometry::SpatialIndex;

use self::field::{FINE, Tile};
pub use self::paths::{Doors, Waypoint};
use crate::World;
use crate::actors::affine;
use crate::class::Physique;

/// What an entity's moving part is to the grid.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum OnGrid {
    /// Floor and wall, where the level has it.
    Solid,
    /// The grid goes through it, and a path asks whether it may.
    Door,
    Ignored,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Walking {
    /// In metres, as are the next two.
    cell: f32,
    step: f32,
    height: f32,
    /// The least upward share of a floor's normal.
    level: f32,
}

impl Walking {
    pub fn new(values: &Resolved) -> Self {
        let [cell, step, height, slope] =
            [grid::CELL, "grid_step", "grid_height", "grid_slope"].map(|it| values.number(it));
        Self { cell, step, height, level: slope.to_radians().cos() - 1e-4 }
    }
}

type Tiles = BTreeMap<[i32; 2], Tile>;

#[derive(Default)]
pub(crate) struct Navigation {
    /// Flooded when first needed. None for a level without seeds.
    grid: OnceLock<Option<Arc<WalkGrid>>>,
    /// With the settings that they were made for.
    tiles: Mutex<(Option<Walking>, Tiles)>,
    /// The entities that are floor or wall.
    solids: SpatialIndex<Id>,
}

impl Navigation {
    /// What collides has changed in a box.
    pub fn disturb(&mut self, place: Bounds) {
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

impl World {
    pub fn walk_grid(&self) -> Option<&Arc<WalkGrid>> {
        let flood = || {
            let (mut kept, walking) =
                (self.navigation.tiles.lock().unwrap_or_else(PoisonError::into_inner), self.settings.walking);
            if kept.0.replace(walking) != Some(walking) {
                kept.1.clear();
            }
            self.flood(walking, &mut kept.1).map(Arc::new)
        };
        self.scene.grid.as_ref().or_else(|| self.navigation.grid.get_or_init(flood).as_ref())
    }

    /// How many tiles of the grid's geometry are ready. An edit drops those that it touches.
    pub fn grid_tiles(&self) -> usize {
        self.navigation.tiles.lock().unwrap_or_else(PoisonError::into_inner).1.len()
    }

    /// After an entity of the level has come, gone or changed.
    pub(crate) fn file_on_grid(&mut self, id: Id) {
        let actor = self
            .actors
            .get(id)
            .filter(|it| it.physique == Physique::Driven && it.on_grid != OnGrid::Ignored && !it.source.excluded);
        let with_frame = |it: &crate::actors::Actor| {
            let frame = it.looks.models[1]
                .iter()
                .map(|frame| frame.model.bounds(None).transformed(&glam::Affine3A::from_scale(it.scale)));
            frame.fold(it.bounds, Bounds::union).transformed(&affine(&it.rest))
        };
        let (now, navigation) = (actor.map(with_frame).and_then(Bounds::valid), &mut self.navigation);
        let before = navigation.solids.get(id).map(|[min, max]| Bounds { min, max });
        navigation.solids.set(id, now.map(Into::into));
        [before, now].into_iter().flatten().for_each(|place| navigation.disturb(place));
        navigation.flood_again();
    }
}
