//! Grass, grown tile by tile as the camera comes near, and the same every time.

use std::collections::HashMap;
use std::sync::{Arc, Mutex, PoisonError};

use glam::{IVec2, Vec2, Vec3, Vec3Swizzles};
use transom_core::Bounds;
use transom_geometry::Ray;
use transom_level::Foliage;
use transom_level::foliage::{Footing, PLOT, PlotId, chance, span};

use super::{FoliageLayer, GRASS, Plant};
use crate::scene::StaticScene;

/// In metres.
pub(crate) const TILE: i32 = 16;
/// How far above or below its cell's height a tuft looks for a brush or a model to stand on.
pub(crate) const SEARCH: f32 = 1.0;

pub type Tiles = Mutex<HashMap<IVec2, (Bounds, Arc<Vec<Plant>>)>>;

pub(crate) fn plot_of(tile: IVec2) -> PlotId {
    tile.div_euclid(IVec2::splat(PLOT / TILE)).to_array()
}

pub(crate) fn tile_of(at: Vec2) -> IVec2 {
    (at / TILE as f32).floor().as_ivec2()
}

pub(crate) fn cells_of(tile: IVec2) -> impl Iterator<Item = IVec2> {
    span([tile * TILE, (tile + 1) * TILE - 1])
}

impl FoliageLayer {
    pub(crate) fn forget_grass_in(&mut self, place: Bounds) {
        let [first, last] = [place.min, place.max].map(|corner| tile_of(corner.xz()));
        self.tiles
            .get_mut()
            .unwrap_or_else(PoisonError::into_inner)
            .retain(|tile, _| tile.clamp(first, last.max(first)) != *tile);
    }

    pub(crate) fn forget_changed_grass(&mut self, plots: &[PlotId], before: &Foliage) {
        let now = &self.foliage;
        let is_same = |tile: IVec2| {
            let [old, new] =
                [before, now].map(|foliage| foliage.chunks.get(&plot_of(tile)).map_or(&[][..], |plot| &plot.stems));
            old == new && cells_of(tile).all(|cell| before.cover(cell) == now.cover(cell))
        };
        self.tiles
            .get_mut()
            .unwrap_or_else(PoisonError::into_inner)
            .retain(|tile, _| !plots.contains(&plot_of(*tile)) || is_same(*tile));
    }

    pub(crate) fn grow(&self, tile: IVec2, scene: &StaticScene) -> Vec<Plant> {
        let (Some(plot), species, seed) =
            (self.foliage.chunks.get(&plot_of(tile)), &self.models.species, self.foliage.seed)
        else {
            return Vec::new();
        };
        let stems =
            plot.stems.iter().map(|stem| stem.sapling(plot_of(tile))).filter(|sapling| tile_of(sapling.at) == tile);
        let cells = cells_of(tile).flat_map(|cell| {
            let cover = self.foliage.cover(cell);
            let count = (species.density * cover.share as f32 / 255.0 + chance(seed, cell)[0]) as u32;
            (1..=count).filter_map(move |tuft| {
                let [x, z, scale, yaw] = chance(seed.wrapping_add(tuft), cell);
                let at = cell.as_vec2() + Vec2::new(x, z);
                let (footing, normal) = match cover.footing.height() {
                    None => (Footing::TERRAIN, Vec3::Y),
                    Some(height) => {
                        let ray = Ray { origin: Vec3::new(at.x, height + SEARCH, at.y), direction: Vec3::NEG_Y };
                        scene
                            .objects
                            .cast(&ray, 2.0 * SEARCH)
                            .map(|hit| (Footing::at(ray.at(hit.distance).y), hit.normal))?
                    }
                };
                Some(species.sapling(at, footing, normal, [scale, yaw]))
            })
        });
        stems.chain(cells).filter_map(|sapling| self.plant(sapling, GRASS, &scene.terrains)).collect()
    }
}
