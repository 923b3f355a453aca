//! Which plants a view draws, and with which model.

use std::sync::atomic::AtomicU8;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Arc, PoisonError};

use glam::{IVec2, Vec3, Vec3Swizzles};
use transom_level::foliage::{PLOT, span};

use super::batches::CullingInputs;
use super::occlusion::Cull;
use super::{Copies, View};
use crate::scene::StaticScene;
use crate::scene::foliage::grass::{TILE, tile_of};
use crate::scene::foliage::trees::{NO_BAND, PLOTS};
use crate::scene::foliage::{Bands, FoliageLayer, GRASS, HYSTERESIS, Plant};

/// The shader and this may round a distance differently, and a tree is better drawn twice than not at all.
const OVERLAP: f32 = 0.01;

fn band_at(distance: f32, bands: &Bands, last: &AtomicU8) -> usize {
    let passed = |slack: f32| bands.borders.iter().filter(|border| distance >= **border * slack).count() as u8;
    let band = match last.load(Relaxed) {
        NO_BAND => passed(1.0),
        before => before.clamp(passed(1.0 + HYSTERESIS), passed(1.0 - HYSTERESIS)),
    };
    last.store(band, Relaxed);
    band.into()
}

/// Plants that share a model.
pub struct Planted {
    /// Of the model, once, under the id of the species.
    pub copies: Copies,
    pub plants: Arc<Vec<Plant>>,
    /// The same list comes frame after frame, so it is worth keeping on the GPU.
    pub is_lasting: bool,
}

/// Grass casts no shadow, so a shadow's view has none.
pub(super) fn show_foliage(
    scene: &StaticScene,
    sight: &CullingInputs,
    is_flat: bool,
    is_picture: bool,
    view: &mut View,
) {
    for layer in scene.foliage.0.values() {
        match (layer.models.species.is_grass, sight.eye) {
            (false, _) => layer.show_trees(sight, [is_flat, is_picture], &scene.settings.bands, view),
            (true, Some(eye)) if is_picture => layer.show_grass(scene, eye, sight.cull, view),
            _ => {}
        }
    }
}

impl FoliageLayer {
    fn add_to(&self, view: &mut View, level: usize, plants: Arc<Vec<Plant>>, is_lasting: bool) {
        let copies = || Copies::in_place(self.models.pieces[level].clone(), Some(self.id));
        view.plants.extend((!plants.is_empty()).then(|| Planted { copies: copies(), plants, is_lasting }));
    }

    /// A drawing has only far trees, and a sight with no eye all at its one level.
    fn show_trees(&self, sight: &CullingInputs, [is_flat, is_picture]: [bool; 2], bands: &Bands, view: &mut View) {
        let reach = if is_flat { f32::MAX } else { bands.end.max(bands.reach()) };
        let column = |offset: f32| ((view.eye.x + offset) / (PLOTS * PLOT) as f32).floor() as i32;
        let (blocks, eye) = (self.blocks.range([column(-reach), i32::MIN]..=[column(reach), i32::MAX]), view.eye);
        let (mut near, close): ([Vec<Plant>; 3], _) =
            ([512, 2048, 256].map(Vec::with_capacity), bands.reach() + OVERLAP);
        for block in blocks
            .map(|(_, block)| block)
            .filter(|block| block.bounds.distance_to(eye) < reach && sight.cull.touches(block.bounds.into()))
        {
            if sight.eye.is_none() && !is_flat {
                let band = sight.level.min(2);
                near[usize::from(band)].extend(block.plants.iter().map(|plant| Plant { band: band.into(), ..*plant }));
                continue;
            }
            let mut left_out = 0;
            let plots = if !is_flat && block.bounds.distance_to(eye) < close { &block.plots[..] } else { &[] };
            for (_, bounds, range) in plots.iter().filter(|(_, bounds, _)| bounds.distance_to(eye) < close) {
                let is_seen = sight.cull.touches((*bounds).into());
                // A shadow's counts are never read.
                if !is_seen && !is_picture {
                    continue;
                }
                for (plant, last) in block.plants[range.clone()].iter().zip(&block.bands[range.clone()]) {
                    let distance = Vec3::distance(plant.root, eye);
                    left_out += usize::from(distance < close);
                    if is_seen {
                        let band = band_at(distance, bands, last);
                        near[band].extend((distance < close).then_some(Plant { band: band as u32, ..*plant }));
                    }
                }
            }
            view.plant_counts[2] += block.plants.len() - left_out;
            self.add_to(view, 2, block.plants.clone(), true);
        }
        for (band, plants) in near.into_iter().enumerate() {
            view.plant_counts[band] += plants.len();
            self.add_to(view, band, plants.into(), false);
        }
    }

    fn show_grass(&self, scene: &StaticScene, eye: Vec3, cull: Cull, view: &mut View) {
        let (reach, mut tiles) =
            (scene.settings.bands.borders[0], self.tiles.lock().unwrap_or_else(PoisonError::into_inner));
        let gap =
            |tile: IVec2| eye.xz().clamp((tile * TILE).as_vec2(), ((tile + 1) * TILE).as_vec2()).distance(eye.xz());
        // There is room for the tiles of a few eyes, since views through portals take turns with the main one.
        if tiles.len() as f32 > 3.0 * (2.0 * reach / TILE as f32 + 2.0).powi(2) {
            tiles.retain(|tile, _| gap(*tile) < reach + TILE as f32);
        }
        for tile in span([-reach, reach].map(|offset| tile_of(eye.xz() + offset))).filter(|tile| gap(*tile) < reach) {
            let (bounds, plants) = tiles.entry(tile).or_insert_with(|| {
                let plants = self.grow(tile, scene);
                (self.bounds_of(&plants), plants.into())
            });
            if !plants.is_empty() && bounds.distance_to(eye) < reach && cull.touches((*bounds).into()) {
                view.plant_counts[GRASS as usize] += plants.len();
                self.add_to(view, 0, plants.clone(), true);
            }
        }
    }
}
