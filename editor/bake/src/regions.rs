//! Batches faces by material and by cube of space, rebuilding only the batches that an edit touches.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use foldhash::HashMap;
use transom_core::Id;
use transom_core::model::Mesh;
use transom_scene::{Batch, BatchKey, Region, RegionId};

use crate::surfaces::Faces;

/// In metres. Larger means fewer draw calls, and more to copy for each edit.
const REGION_SIZE: f32 = 16.0;

#[derive(Default)]
struct Cell {
    members: BTreeMap<Id, Faces>,
    batches: BTreeMap<BatchKey, Batch>,
}

#[derive(Default)]
pub(crate) struct Regions {
    cells: HashMap<RegionId, Cell>,
    homes: HashMap<Id, RegionId>,
    stale: BTreeMap<RegionId, BTreeSet<BatchKey>>,
}

impl Regions {
    pub fn set(&mut self, id: Id, faces: Option<Faces>) {
        let old_home = self.homes.get(&id).and_then(|home| Some((*home, self.cells.get_mut(home)?)));
        if old_home.as_ref().and_then(|(_, cell)| cell.members.get(&id)) == faces.as_ref() {
            return;
        }
        if let Some((home, old)) = old_home.and_then(|(home, cell)| Some((home, cell.members.remove(&id)?))) {
            self.stale.entry(home).or_default().extend(old.keys());
            self.homes.remove(&id);
        }
        if let Some(faces) = faces {
            let cube = RegionId::Cube((faces.center / REGION_SIZE).floor().as_ivec3().to_array());
            let home = faces.owner.map_or(cube, RegionId::Entity);
            self.stale.entry(home).or_default().extend(faces.keys());
            self.cells.entry(home).or_default().members.insert(id, faces);
            self.homes.insert(id, home);
        }
    }

    /// The regions that have changed since this was last called.
    pub fn take_rebuilt(&mut self) -> Vec<(RegionId, Option<Arc<Region>>)> {
        let rebuild = |(home, keys): (RegionId, BTreeSet<BatchKey>)| {
            let Some(mut cell) = self.cells.remove(&home).filter(|cell| !cell.members.is_empty()) else {
                return (home, None);
            };
            for key in keys {
                cell.batches.remove(&key);
                cell.batches.extend(batch(&cell.members, &key).map(|batch| (key, batch)));
            }
            let region = Region { batches: cell.batches.values().cloned().collect() };
            self.cells.insert(home, cell);
            (home, Some(Arc::new(region)))
        };
        std::mem::take(&mut self.stale).into_iter().map(rebuild).collect()
    }
}

fn batch(members: &BTreeMap<Id, Faces>, key: &BatchKey) -> Option<Batch> {
    let parts = Vec::from_iter(members.iter().filter_map(|(id, faces)| Some((*id, faces.mesh(key)?))));
    let total = |count: fn(&Mesh) -> usize| parts.iter().map(|(_, part)| count(part)).sum();
    let mut mesh = Mesh::with_capacity(total(|mesh| mesh.vertices.len()), total(|mesh| mesh.indices.len()));
    let mut ranges = Vec::with_capacity(parts.len());
    for (id, part) in parts {
        let (first_vertex, first_index) = (mesh.vertices.len() as u32, mesh.indices.len() as u32);
        mesh.vertices.extend_from_slice(&part.vertices);
        mesh.indices.extend(part.indices.iter().map(|index| index + first_vertex));
        ranges.push((id, first_index..mesh.indices.len() as u32));
    }
    (!ranges.is_empty()).then(|| Batch { key: key.clone(), mesh: Arc::new(mesh), ranges })
}
