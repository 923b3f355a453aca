//! Batches faces by material and by cube of space, rebuilding only the batches that an edit touches.
//!
//! The batches are the only copy of the faces: a rebuilt one takes what has not changed from the old one.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use foldhash::HashMap;
use rayon::prelude::*;
use transom_core::Id;
use transom_core::model::{Mesh, Vertex};
use transom_scene::{Batch, BatchKey, Region, RegionId};

use crate::surfaces::Faces;

/// In metres. Larger means fewer draw calls, and more to copy for each edit.
const REGION_SIZE: f32 = 16.0;

/// Each with where the vertices of each of its ranges end.
type Batches = BTreeMap<BatchKey, (Batch, Vec<u32>)>;
/// The objects that have come, changed or gone.
type Changes = BTreeMap<Id, Option<Faces>>;

#[derive(Default)]
pub(crate) struct Regions {
    cells: HashMap<RegionId, Batches>,
    /// With the key of its faces.
    homes: HashMap<Id, (RegionId, u64)>,
    stale: HashMap<RegionId, Changes>,
}

impl Regions {
    pub fn set(&mut self, id: Id, faces: Option<Faces>) {
        let place = faces.as_ref().map(|faces| {
            let cube = RegionId::Cube((faces.center / REGION_SIZE).floor().as_ivec3().to_array());
            (faces.owner.map_or(cube, RegionId::Entity), faces.key)
        });
        let old = if let Some(place) = place { self.homes.insert(id, place) } else { self.homes.remove(&id) };
        if old == place {
            return;
        }
        for ((home, _), faces) in [old.zip(Some(None)), place.zip(Some(faces))].into_iter().flatten() {
            self.stale.entry(home).or_default().insert(id, faces);
        }
    }

    /// The regions that have changed since this was last called.
    pub fn take_rebuilt(&mut self) -> Vec<(RegionId, Option<Arc<Region>>)> {
        let with_batches = |(home, changes)| (home, self.cells.remove(&home).unwrap_or_default(), changes);
        let mut stale = Vec::from_iter(std::mem::take(&mut self.stale).into_iter().map(with_batches));
        stale.sort_by_key(|(home, ..)| *home);
        let rebuilt: Vec<_> =
            stale.into_par_iter().with_min_len(16).map(|(home, old, changes)| (home, rebuilt(old, &changes))).collect();
        let region = |(home, batches): (RegionId, Batches)| {
            let region = Region { batches: batches.values().map(|(batch, _)| batch.clone()).collect() };
            self.cells.extend((!batches.is_empty()).then_some((home, batches)));
            (home, (!region.batches.is_empty()).then(|| region.into()))
        };
        rebuilt.into_iter().map(region).collect()
    }
}

fn rebuilt(mut batches: Batches, changes: &Changes) -> Batches {
    let loses_any = |batch: &Batch| batch.ranges.iter().any(|(id, _)| changes.contains_key(id));
    let mut keys = BTreeSet::from_iter(changes.values().flatten().flat_map(Faces::keys));
    keys.extend(batches.values().filter(|(batch, _)| loses_any(batch)).map(|(batch, _)| batch.key.clone()));
    for key in keys {
        let old = batches.remove(&key);
        let kept = old.iter().flat_map(parts_of).filter(|part| !changes.contains_key(&part.id));
        let new = changes.iter().filter_map(|(&id, faces)| {
            let Mesh { vertices, indices, .. } = faces.as_ref()?.mesh(&key)?;
            Some(Part { id, vertices, indices, first_vertex: 0 })
        });
        let parts = Vec::from_iter(kept.chain(new));
        batches.extend((!parts.is_empty()).then(|| (key.clone(), batch(key, parts))));
    }
    batches
}

/// One object's share of a batch.
struct Part<'a> {
    id: Id,
    vertices: &'a [Vertex],
    indices: &'a [u32],
    /// What its indices call its first vertex.
    first_vertex: u32,
}

fn parts_of((Batch { mesh, ranges, .. }, ends): &(Batch, Vec<u32>)) -> impl Iterator<Item = Part<'_>> {
    ranges.iter().zip([0].iter().chain(ends).zip(ends)).map(|((id, range), (&first_vertex, &end))| Part {
        id: *id,
        vertices: &mesh.vertices[first_vertex as usize..end as usize],
        indices: &mesh.indices[range.start as usize..range.end as usize],
        first_vertex,
    })
}

fn batch(key: BatchKey, mut parts: Vec<Part>) -> (Batch, Vec<u32>) {
    parts.sort_by_key(|part| part.id);
    let total = |count: fn(&Part) -> usize| parts.iter().map(count).sum();
    let mut mesh = Mesh::with_capacity(total(|part| part.vertices.len()), total(|part| part.indices.len()));
    let (mut ranges, mut ends) = (Vec::with_capacity(parts.len()), Vec::with_capacity(parts.len()));
    for part in parts {
        let (first_vertex, first_index) = (mesh.vertices.len() as u32, mesh.indices.len() as u32);
        mesh.vertices.extend_from_slice(part.vertices);
        mesh.indices.extend(part.indices.iter().map(|index| index - part.first_vertex + first_vertex));
        ranges.push((part.id, first_index..mesh.indices.len() as u32));
        ends.push(mesh.vertices.len() as u32);
    }
    (Batch { key, mesh: Arc::new(mesh), ranges }, ends)
}
