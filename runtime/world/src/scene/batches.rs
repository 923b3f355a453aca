//! Copies of models, gathered by place and kind, so that a view can take or leave hundreds with one test.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::sync::atomic::AtomicU8;

use glam::Affine3A;
use transom_assets::Assets;
use transom_core::{AssetPath, Bounds, Id, Material};

use super::pieces::{Piece, Pieces};

/// In metres.
pub(crate) const CELL_SIZE: f32 = 64.0;
pub(crate) const NO_LEVEL: u8 = u8::MAX;

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Placed {
    pub id: Id,
    pub transform: Affine3A,
    pub bounds: Bounds,
}

/// What copies must share to be drawn together.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub struct InstanceKey {
    pub model: AssetPath,
    pub skin: u32,
    pub material: Option<AssetPath>,
    pub mirrored: bool,
    /// One that plays a clip has a pose of its own.
    pub animated: Option<Id>,
}

pub struct InstanceBatch {
    pub(crate) pieces: Arc<Pieces>,
    pub(crate) material_override: Option<Arc<Material>>,
    /// In id order, so that a picture owes nothing to the order of edits.
    pub(crate) placed: Arc<Vec<Placed>>,
    /// The level of detail that each showed last.
    pub(crate) levels: Vec<AtomicU8>,
    /// Loose after a removal, as are a cell's.
    pub(crate) bounds: Bounds,
}

pub struct Cell {
    pub(crate) bounds: Bounds,
    pub(crate) batches: BTreeMap<InstanceKey, InstanceBatch>,
}

#[derive(Default)]
pub struct InstanceBatches {
    pub(crate) cells: BTreeMap<[i32; 3], Cell>,
    pub(crate) count: usize,
}

pub(crate) fn cell_of(placed: &Placed) -> [i32; 3] {
    (placed.transform.translation / CELL_SIZE).floor().as_ivec3().to_array()
}

impl InstanceBatches {
    pub fn add(&mut self, kind: InstanceKey, placed: Placed, pieces: &Arc<Pieces>, assets: &Assets) {
        let cell =
            self.cells.entry(cell_of(&placed)).or_insert(Cell { bounds: Bounds::EMPTY, batches: BTreeMap::new() });
        let empty = || InstanceBatch {
            pieces: pieces.clone(),
            material_override: None,
            placed: Arc::default(),
            levels: Vec::new(),
            bounds: Bounds::EMPTY,
        };
        let material = kind.material.as_ref().map(|path| assets.material(path));
        let batch = cell.batches.entry(kind).or_insert_with(empty);
        batch.material_override = material;
        let at = batch.placed.partition_point(|other| other.id < placed.id);
        Arc::make_mut(&mut batch.placed).insert(at, placed);
        batch.levels.insert(at, NO_LEVEL.into());
        (cell.bounds, batch.bounds, batch.pieces) =
            (cell.bounds.union(placed.bounds), batch.bounds.union(placed.bounds), pieces.clone());
        self.count += 1;
    }

    pub fn remove(&mut self, kind: &InstanceKey, placed: &Placed) {
        let Some(cell) = self.cells.get_mut(&cell_of(placed)) else { return };
        let Some(batch) = cell.batches.get_mut(kind) else { return };
        let Ok(at) = batch.placed.binary_search_by_key(&placed.id, |other| other.id) else { return };
        Arc::make_mut(&mut batch.placed).remove(at);
        batch.levels.remove(at);
        self.count -= 1;
        if batch.placed.is_empty() && cell.batches.remove(kind).is_some() && cell.batches.is_empty() {
            self.cells.remove(&cell_of(placed));
        }
    }

    /// At full detail, each with where it lies.
    pub fn all_pieces(&self) -> impl Iterator<Item = (Bounds, &Piece)> {
        let batches = self.cells.values().flat_map(|cell| cell.batches.values());
        let copies = batches.flat_map(|batch| batch.placed.iter().map(move |placed| (batch, placed)));
        copies.flat_map(|(batch, placed)| {
            batch.pieces.levels[0].iter().map(|piece| (piece.bounds.transformed(&placed.transform), &**piece))
        })
    }
}
