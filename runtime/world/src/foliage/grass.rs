//! Grass, grown tile by tile as the camera comes near, and the same every time.

use std::collections::HashMap;
use std::sync::{Arc, Mutex, PoisonError};

use glam::{IVec2, Vec2, Vec3, Vec3Swizzles};
use transom_formats::Bounds;
use transom_formats::level::Foliage;
use transom_formats::level::foliage::{Footing, PLOT, PlotId, chance, span};
use transom_geometry::Ray;

use super::{GRASS, Plant, Stand};
use crate::occlusion::Cull;
use crate::{View, World};

/// In metres.
const TILE: i32 = 16;
/// How far above or below its cell's height a tuft looks for a brush or a model to stand on.
const SEARCH: f32 = 1.0;

pub(super) type Tiles = Mutex<HashMap<IVec2, (Bounds, Arc<Vec<Plant>>)>>;

fn plot_of(tile: IVec2) -> PlotId {
    tile.div_euclid(IVec2::splat(PLOT / TILE)).to_array()
}

fn tile_of(at: Vec2) -> IVec2 {
    (at / TILE as f32).floor().as_ivec2()
}

fn cells_of(tile: IVec2) -> impl Iterator<Item = IVec2> {
    span([tile * TILE, (tile + 1) * TILE - 1])
}

impl Stand {
    pub(super) fn forget_grass_in(&mut self, place: Bounds) {
        let [first, last] = [place.min, place.max].map(|corner| tile_of(corner.xz()));
        self.tiles
            .get_mut()
            .unwrap_or_else(PoisonError::into_inner)
            .retain(|tile, _| tile.clamp(first, last.max(first)) != *tile);
    }

    pub(super) fn forget_changed_grass(&mut self, plots: &[PlotId], before: &Foliage) {
        let now = &self.foliage;
        let is_same = |tile: IVec2| {
            let [old, new] = [before, now].map(|it| it.chunks.get(&plot_of(tile)).map_or(&[][..], |plot| &plot.stems));
            old == new && cells_of(tile).all(|cell| before.cover(cell) == now.cover(cell))
        };
        self.tiles
            .get_mut()
            .unwrap_or_else(PoisonError::into_inner)
            .retain(|tile, _| !plots.contains(&plot_of(*tile)) || is_same(*tile));
    }

    pub(super) fn show_grass(&self, world: &World, eye: Vec3, cull: Cull, view: &mut View) {
        let (reach, mut tiles) =
            (world.settings.bands.borders[0], self.tiles.lock().unwrap_or_else(PoisonError::into_inner));
        let gap =
            |tile: IVec2| eye.xz().clamp((tile * TILE).as_vec2(), ((tile + 1) * TILE).as_vec2()).distance(eye.xz());
        // There is room for the tiles of a few eyes, since views through portals take turns with the main one.
        if tiles.len() as f32 > 3.0 * (2.0 * reach / TILE as f32 + 2.0).powi(2) {
            tiles.retain(|tile, _| gap(*tile) < reach + TILE as f32);
        }
        for tile in span([-reach, reach].map(|offset| tile_of(eye.xz() + offset))).filter(|tile| gap(*tile) < reach) {
            let (bounds, plants) = tiles.entry(tile).or_insert_with(|| {
                let plants = self.grow(tile, world);
                (self.bounds_of(&plants), plants.into())
            });
            if !plants.is_empty() && bounds.distance_to(eye) < reach && cull.touches((*bounds).into()) {
                view.plant_counts[GRASS as usize] += plants.len();
                self.add_to(view, 0, plants.clone(), true);
            }
        }
    }

    fn grow(&self, tile: IVec2, world: &World) -> Vec<Plant> {
        let (Some(plot), species, seed) =
            (self.foliage.chunks.get(&plot_of(tile)), &self.looks.species, self.foliage.seed)
        else {
            return Vec::new();
        };
        let stems = plot.stems.iter().map(|stem| stem.sapling(plot_of(tile))).filter(|it| tile_of(it.at) == tile);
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
                        world
                            .props
                            .cast(&ray, 2.0 * SEARCH)
                            .map(|hit| (Footing::at(ray.at(hit.distance).y), hit.normal))?
                    }
                };
                Some(species.sapling(at, footing, normal, [scale, yaw]))
            })
        });
        stems.chain(cells).filter_map(|sapling| self.plant(sapling, GRASS, &world.terrains)).collect()
    }
}
