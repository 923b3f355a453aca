//! Culls the batches of model instances, and picks their levels of detail.

use std::sync::atomic::Ordering::Relaxed;

use glam::Vec3;
use transom_core::Id;

use super::occlusion::Cull;
use super::{Copies, SkinningMatrices, View};
use crate::scene::batches::{InstanceBatch, InstanceBatches, InstanceKey, NO_LEVEL};
use crate::scene::pieces::Pieces;

/// Culling and LOD inputs.
pub struct CullingInputs<'a> {
    pub cull: Cull<'a>,
    /// Where levels of detail are measured from. With none, all is at `level`.
    pub eye: Option<Vec3>,
    pub level: u8,
}

impl InstanceBatches {
    /// `pose` is asked only of what is in sight.
    pub fn show(
        &self,
        sight: &CullingInputs,
        view: &mut View,
        pose: &mut dyn FnMut(&Pieces, Option<Id>) -> SkinningMatrices,
    ) {
        let (mut shown, mut by_level) = (0, Vec::new());
        for cell in self.cells.values().filter(|cell| sight.cull.touches(cell.bounds.into())) {
            let is_inside = sight.cull.contains(cell.bounds.into());
            for (kind, batch) in
                cell.batches.iter().filter(|(_, batch)| is_inside || sight.cull.touches(batch.bounds.into()))
            {
                let is_inside = is_inside || sight.cull.contains(batch.bounds.into());
                batch.choose(sight, is_inside, &mut by_level);
                for (level, picked) in by_level.drain(..) {
                    let count = picked.as_ref().map_or(batch.placed.len(), Vec::len);
                    shown += count;
                    view.culled.lower_detail += if level > 0 { count } else { 0 };
                    let pose = pose(&batch.pieces, kind.animated);
                    batch.add_copies(level, picked, (kind, pose), (!is_inside).then_some(sight.cull), view);
                }
            }
        }
        view.culled.models_out_of_view += self.count - shown;
    }
}

impl InstanceBatch {
    /// Which copies show at which level of detail. None stands for all of them.
    fn choose(&self, sight: &CullingInputs, is_inside: bool, by_level: &mut Vec<(usize, Option<Vec<u32>>)>) {
        let shared = sight.eye.map_or(Some(sight.level.min(self.pieces.levels.len() as u8 - 1)), |eye| {
            let furthest = (self.bounds.min - eye).abs().max((self.bounds.max - eye).abs()).length();
            let ([least, _], [_, greatest]) =
                (self.pieces.levels_at(self.bounds.distance_to(eye)), self.pieces.levels_at(furthest));
            (least == greatest).then_some(least)
        });
        if let Some(level) = shared
            && is_inside
        {
            if sight.eye.is_some() && self.pieces.levels.len() > 1 {
                for last in &self.levels {
                    last.store(level, Relaxed);
                }
            }
            return by_level.push((level.into(), None));
        }
        let mut picked = vec![Vec::new(); self.pieces.levels.len()];
        for (index, (placed, last)) in (0..).zip(self.placed.iter().zip(&self.levels)) {
            if is_inside || sight.cull.touches(placed.bounds.into()) {
                let before = Some(last.load(Relaxed)).filter(|level| *level != NO_LEVEL);
                let level = shared
                    .or(sight.eye.map(|eye| self.pieces.level_at(placed.bounds.distance_to(eye), before)))
                    .unwrap_or(0);
                if sight.eye.is_some() {
                    last.store(level, Relaxed);
                }
                picked[usize::from(level)].push(index);
            }
        }
        by_level.extend(
            picked
                .into_iter()
                .enumerate()
                .filter(|(_, picked)| !picked.is_empty())
                .map(|(level, picked)| (level, Some(picked))),
        );
    }

    /// A model in several pieces has each tested against `cull`, if there is one.
    fn add_copies(
        &self,
        level: usize,
        mut picked: Option<Vec<u32>>,
        (kind, pose): (&InstanceKey, SkinningMatrices),
        cull: Option<Cull>,
        view: &mut View,
    ) {
        let pieces = &self.pieces.levels[level];
        for piece in pieces {
            let own = match (cull, &picked) {
                _ if pieces.len() == 1 => picked.take(),
                (Some(cull), Some(picked)) if pose.is_none() => {
                    let shows = |index: &u32| {
                        cull.touches(piece.bounds.transformed(&self.placed[*index as usize].transform).into())
                    };
                    let own: Vec<u32> = picked.iter().copied().filter(shows).collect();
                    view.culled.pieces_out_of_view += picked.len() - own.len();
                    Some(own)
                }
                _ => picked.clone(),
            };
            if own.as_ref().is_none_or(|own| !own.is_empty()) {
                let (piece, placed, pose) = (piece.clone(), self.placed.clone(), pose.clone());
                view.copies.push(Copies {
                    piece,
                    skin: kind.skin,
                    material_override: self.material_override.clone(),
                    mirrored: kind.mirrored,
                    pose,
                    clip_plane: None,
                    placed,
                    picked: own,
                    unseen: Vec::new(),
                });
            }
        }
    }
}
