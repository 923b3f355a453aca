//! Terrain as roads and rivers leave it, kept up to date chunk by chunk.

use std::collections::BTreeMap;
use std::sync::Arc;

use glam::Vec3Swizzles;
use transom_core::Id;

use crate::terrain::{Area, Corridor};
use crate::{Kind, Object, Terrain};

struct Shaped {
    /// As the level has it.
    source: Arc<Object>,
    result: Arc<Object>,
}

#[derive(Default)]
pub(super) struct Ground {
    pub corridors: BTreeMap<Id, Arc<Corridor>>,
    terrains: BTreeMap<Id, Shaped>,
    /// Since the terrains were last shaped.
    changed_areas: Vec<Area>,
    new_sources: BTreeMap<Id, Arc<Object>>,
}

impl Ground {
    /// Notes what an object now is. What is excluded from the game shapes nothing.
    pub fn note(&mut self, id: Id, object: Option<&Arc<Object>>, is_excluded: bool) {
        let corridor = object.and_then(|object| object.spline()).filter(|_| !is_excluded).and_then(Corridor::new);
        let old = self.corridors.remove(&id);
        self.changed_areas.extend(Corridor::differences([old.as_deref(), corridor.as_ref()]));
        self.corridors.extend(corridor.map(|corridor| (id, corridor.into())));
        match object.filter(|object| object.terrain().is_some()) {
            Some(object) if self.terrains.get(&id).is_some_and(|known| Arc::ptr_eq(&known.result, object)) => {}
            Some(object) => drop(self.new_sources.insert(id, object.clone())),
            None => drop(self.terrains.remove(&id)),
        }
    }

    /// The terrains that may now be different.
    pub fn shape(&mut self) -> Vec<(Id, Arc<Object>)> {
        let (areas, mut sources) = (std::mem::take(&mut self.changed_areas), std::mem::take(&mut self.new_sources));
        for (id, known) in self.terrains.iter().filter(|_| !areas.is_empty()) {
            sources.entry(*id).or_insert_with(|| known.source.clone());
        }
        let shape = |(id, source): (Id, Arc<Object>)| {
            let result = match source.terrain().filter(|_| !self.corridors.is_empty()) {
                Some(terrain) => {
                    let kind = Kind::Terrain(self.shaped(terrain, self.terrains.get(&id), &areas));
                    Arc::new(Object { name: source.name.clone(), parent: source.parent, kind })
                }
                None => source.clone(),
            };
            self.terrains.insert(id, Shaped { source, result: result.clone() });
            (id, result)
        };
        sources.into_iter().map(shape).collect()
    }

    fn shaped(&self, terrain: &Terrain, known: Option<&Shaped>, areas: &[Area]) -> Terrain {
        let layout = |terrain: &Terrain| (terrain.position, terrain.spacing, terrain.cells(), terrain.layers.len());
        let known = known.and_then(|known| known.source.terrain().zip(known.result.terrain()));
        let known = known.filter(|(source, _)| layout(source) == layout(terrain));
        let chunk = |index: usize| {
            let bounds = terrain.chunk_bounds(index);
            let is_changed = |[min, max]: &Area| (min.cmple(bounds.max.xz()) & max.cmpge(bounds.min.xz())).all();
            let earlier = known.filter(|(source, _)| Arc::ptr_eq(&source.chunks[index], &terrain.chunks[index]));
            let earlier = earlier.map(|(_, result)| &result.chunks[index]);
            earlier.filter(|_| !areas.iter().any(is_changed)).cloned().unwrap_or_else(|| {
                let shaped = terrain.shaped_chunk(index, self.corridors.values().map(Arc::as_ref));
                earlier.filter(|earlier| **earlier == shaped).cloned().unwrap_or(shaped)
            })
        };
        Terrain { chunks: (0..terrain.chunks.len()).map(chunk).collect(), ..terrain.clone() }
    }
}
