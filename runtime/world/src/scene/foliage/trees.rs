//! Trees in blocks. A block is drawn whole as far trees, so only those near the camera cost anything one by one.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;
use std::sync::Arc;
use std::sync::atomic::AtomicU8;

use glam::IVec2;
use transom_core::Bounds;
use transom_level::foliage::{PlotId, span};

use super::{FoliageLayer, IN_BLOCK, Plant};
use crate::scene::terrains::Terrains;

/// Along a side of a block.
pub(crate) const PLOTS: i32 = 8;
pub(crate) const NO_BAND: u8 = u8::MAX;

pub struct Block {
    pub bounds: Bounds,
    pub(crate) plants: Arc<Vec<Plant>>,
    pub(crate) plots: Vec<(PlotId, Bounds, Range<usize>)>,
    /// The band that each showed in last.
    pub(crate) bands: Vec<AtomicU8>,
}

pub type Blocks = BTreeMap<[i32; 2], Block>;

impl FoliageLayer {
    pub(crate) fn replant_trees(&mut self, changed: Vec<PlotId>, terrains: &Terrains) {
        if self.models.species.is_grass {
            return;
        }
        let changed = BTreeSet::from_iter(changed);
        for id in BTreeSet::from_iter(changed.iter().map(|plot| plot.map(|axis| axis.div_euclid(PLOTS)))) {
            let (first, old, mut plants, mut plots) =
                (IVec2::from(id) * PLOTS, self.blocks.remove(&id), Vec::new(), Vec::new());
            for (id, plot) in
                span([first, first + PLOTS - 1]).filter_map(|id| self.foliage.chunks.get_key_value(&id.to_array()))
            {
                let kept = (if changed.contains(id) { None } else { old.as_ref() })
                    .and_then(|old| Some((old, old.plots.iter().find(|known| known.0 == *id)?)));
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
            if let Some(bounds) = plots.iter().map(|plot| plot.1).reduce(Bounds::union) {
                let bands = plants.iter().map(|_| NO_BAND.into()).collect();
                self.blocks.insert(id, Block { bounds, plants: plants.into(), plots, bands });
            }
        }
    }
}
