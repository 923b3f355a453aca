//! Trees in blocks. A block is drawn whole as far trees, so only those near the camera cost anything one by one.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;
use std::sync::Arc;
use std::sync::atomic::AtomicU8;
use std::sync::atomic::Ordering::Relaxed;

use glam::{IVec2, Vec3};
use transom_formats::Bounds;
use transom_formats::level::foliage::{PLOT, PlotId, span};

use super::{Bands, HYSTERESIS, IN_BLOCK, Plant, Stand};
use crate::View;
use crate::crowds::Sight;
use crate::terrains::Terrains;

/// Along a side of a block.
const PLOTS: i32 = 8;
const NO_BAND: u8 = u8::MAX;
/// The shader and this may round a distance differently, and a tree is better drawn twice than not at all.
const OVERLAP: f32 = 0.01;

pub(super) struct Block {
    pub bounds: Bounds,
    plants: Arc<Vec<Plant>>,
    plots: Vec<(PlotId, Bounds, Range<usize>)>,
    /// The band that each showed in last.
    bands: Vec<AtomicU8>,
}

pub(super) type Blocks = BTreeMap<[i32; 2], Block>;

fn band_at(distance: f32, bands: &Bands, last: &AtomicU8) -> usize {
    let passed = |slack: f32| bands.borders.iter().filter(|border| distance >= **border * slack).count() as u8;
    let band = match last.load(Relaxed) {
        NO_BAND => passed(1.0),
        before => before.clamp(passed(1.0 + HYSTERESIS), passed(1.0 - HYSTERESIS)),
    };
    last.store(band, Relaxed);
    band.into()
}

impl Stand {
    pub(super) fn replant_trees(&mut self, changed: Vec<PlotId>, terrains: &Terrains) {
        let changed = BTreeSet::from_iter(changed.into_iter().filter(|_| !self.looks.species.is_grass));
        for id in BTreeSet::from_iter(changed.iter().map(|plot| plot.map(|it| it.div_euclid(PLOTS)))) {
            let (first, old, mut plants, mut plots) =
                (IVec2::from(id) * PLOTS, self.blocks.remove(&id), Vec::new(), Vec::new());
            for (id, plot) in
                span([first, first + PLOTS - 1]).filter_map(|id| self.foliage.chunks.get_key_value(&id.to_array()))
            {
                let kept = old
                    .as_ref()
                    .filter(|_| !changed.contains(id))
                    .and_then(|old| Some((old, old.plots.iter().find(|it| it.0 == *id)?)));
                let start = plants.len();
                let bounds = if let Some((old, (_, bounds, range))) = kept {
                    plants.extend_from_slice(&old.plants[range.clone()]);
                    *bounds
                } else {
                    plants
                        .extend(plot.stems.iter().filter_map(|stem| self.plant(stem.sapling(*id), IN_BLOCK, terrains)));
                    self.bounds_of(&plants[start..])
                };
                plots.extend((plants.len() > start).then_some((*id, bounds, start..plants.len())));
            }
            if let Some(bounds) = plots.iter().map(|it| it.1).reduce(Bounds::union) {
                let bands = plants.iter().map(|_| NO_BAND.into()).collect();
                self.blocks.insert(id, Block { bounds, plants: plants.into(), plots, bands });
            }
        }
    }

    /// A drawing has only far trees, and a sight with no eye all at its one level.
    pub(super) fn show_trees(&self, sight: &Sight, [is_flat, is_picture]: [bool; 2], bands: &Bands, view: &mut View) {
        let reach = if is_flat { f32::MAX } else { bands.end.max(bands.reach()) };
        let column = |offset: f32| ((view.eye.x + offset) / (PLOTS * PLOT) as f32).floor() as i32;
        let (blocks, eye) = (self.blocks.range([column(-reach), i32::MIN]..=[column(reach), i32::MAX]), view.eye);
        let (mut near, close): ([Vec<Plant>; 3], _) =
            ([512, 2048, 256].map(Vec::with_capacity), bands.reach() + OVERLAP);
        for block in blocks
            .map(|(_, it)| it)
            .filter(|it| it.bounds.distance_to(eye) < reach && sight.cull.touches(it.bounds.into()))
        {
            if sight.eye.is_none() && !is_flat {
                let band = sight.level.min(2);
                near[usize::from(band)].extend(block.plants.iter().map(|it| Plant { band: band.into(), ..*it }));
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
}
