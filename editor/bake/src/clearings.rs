//! Foliage without the plants that stand on roads, in brushes and in exclusion volumes, kept up to date chunk by chunk.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use glam::{Vec2, Vec3, Vec3Swizzles};
use transom_core::{Bounds, Id};
use transom_geometry::SpatialIndex;
use transom_level::foliage::{Plot, PlotId};
use transom_level::terrain::{Area, Corridor};
use transom_level::{Clearing, Foliage, Terrain};

use crate::visibility::Sources;

/// More than a clearing reaches beyond its object, in metres.
const MARGIN: f32 = 1.0;

struct Cleared {
    source: Foliage,
    result: Foliage,
}

#[derive(Default)]
pub(crate) struct Clearings {
    corridors: BTreeMap<Id, Arc<Corridor>>,
    volumes: SpatialIndex<Id>,
    terrains: BTreeMap<Id, Terrain>,
    species: BTreeMap<Id, Cleared>,
}

fn seen_from_above(place: [Vec3; 2]) -> Area {
    [place[0].xz() - MARGIN, place[1].xz() + MARGIN]
}

fn column_over([min, max]: Area) -> [Vec3; 2] {
    [(min - MARGIN).extend(f32::MIN).xzy(), (max + MARGIN).extend(f32::MAX).xzy()]
}

impl Clearings {
    pub fn foliage(&self, id: Id) -> Option<&Foliage> {
        Some(&self.species.get(&id)?.result)
    }

    /// `brushes` has where fixed ones were and are. Gives the species that now show other plants.
    pub fn update(&mut self, touched: &BTreeSet<Id>, brushes: &[[Vec3; 2]], sources: &Sources) -> Vec<Id> {
        let mut areas = Vec::new();
        touched.iter().for_each(|id| self.note(*id, sources, &mut areas));
        let added = touched.iter().filter(|id| sources.tree.get(**id).is_some_and(|object| object.foliage().is_some()));
        let all = BTreeSet::from_iter(self.species.keys().chain(added).copied());
        let mut changed = Vec::new();
        for id in all {
            let known = self.species.remove(&id);
            let Some(source) = sources.tree.get(id).and_then(|object| object.foliage()) else { continue };
            let of_brushes = source.species().keeps_out.then_some(brushes).into_iter().flatten();
            let areas = areas.iter().copied().chain(of_brushes.copied().map(seen_from_above));
            let result = self.cleared(source, known.as_ref(), areas, sources);
            changed.extend(known.is_none_or(|known| !Arc::ptr_eq(&known.result.chunks, &result.chunks)).then_some(id));
            self.species.insert(id, Cleared { source: source.clone(), result });
        }
        changed
    }

    /// Adds the areas in which an object now clears other plants.
    fn note(&mut self, id: Id, Sources { tree, schemas, surfaces, .. }: &Sources, areas: &mut Vec<Area>) {
        let (object, corridor) = (tree.get(id), tree.corridors().get(&id));
        areas.extend(Corridor::differences([self.corridors.remove(&id).as_deref(), corridor.map(Arc::as_ref)]));
        self.corridors.extend(corridor.map(|corridor| (id, corridor.clone())));

        let is_volume = |object: &&Arc<_>| Clearing::of(object, schemas).is_some() && !tree.is_excluded(id);
        let volume =
            object.filter(|object| object.entity().is_some()).filter(is_volume).and_then(|object| object.transform());
        let place = volume.map(|transform| Bounds::around(Vec3::ZERO, 0.5).transformed(&transform.matrix()).into());
        areas.extend(self.volumes.get(id).into_iter().chain(place).map(seen_from_above));
        self.volumes.set(id, place);

        // Ground that rises or falls takes plants into a brush or out of it.
        let both = [self.terrains.remove(&id), object.and_then(|object| object.terrain()).cloned()];
        let layout = |terrain: &Terrain| (terrain.position, terrain.spacing, terrain.cells());
        match &both {
            [Some(old), Some(new)] if layout(old) == layout(new) => {
                let changed =
                    (0..new.chunks.len()).filter(|index| !Arc::ptr_eq(&old.chunks[*index], &new.chunks[*index]));
                let has_any = |area: &Area| {
                    let column = column_over(*area);
                    surfaces.fixed_in(column).chain(self.volumes.overlapping(column)).next().is_some()
                };
                areas.extend(changed.map(|index| seen_from_above(new.chunk_bounds(index).into())).filter(has_any));
            }
            _ => areas.extend(both.iter().flatten().map(|terrain| seen_from_above(terrain.bounds().into()))),
        }
        let [_, now] = both;
        self.terrains.extend(now.map(|terrain| (id, terrain)));
    }

    fn cleared(
        &self,
        source: &Foliage,
        known: Option<&Cleared>,
        areas: impl Iterator<Item = Area>,
        sources: &Sources,
    ) -> Foliage {
        let (species, known) = (source.species(), known.filter(|known| known.source.properties == source.properties));
        let mut chunks = known.map_or(&source.chunks, |known| &known.result.chunks).clone();
        let mut stale = BTreeSet::<PlotId>::new();
        match known {
            Some(known) if Arc::ptr_eq(&known.source.chunks, &source.chunks) => {}
            Some(known) => stale.extend(source.plots_changed_from(&known.source.chunks)),
            None => stale.extend(source.chunks.keys()),
        }
        stale.extend(areas.flat_map(|area| source.plots_in(area).map(|(id, _)| id)));
        let ground = |at: Vec2| self.terrains.values().find_map(|terrain| Some(terrain.surface(at)?.0));
        for id in stale {
            let Some(plot) = source.chunks.get(&id) else {
                Arc::make_mut(&mut chunks).remove(&id);
                continue;
            };
            let plot = plot.cleared(id, &species, &self.in_area(Plot::area(id), species.keeps_out, sources), ground);
            if chunks.get(&id) != Some(&plot) {
                Arc::make_mut(&mut chunks).insert(id, plot);
            }
        }
        Foliage { chunks, ..source.clone() }
    }

    fn in_area(&self, area: Area, has_brushes: bool, sources: &Sources) -> Vec<Clearing> {
        let column = column_over(area);
        let brushes = has_brushes.then(|| sources.surfaces.fixed_in(column)).into_iter().flatten();
        let objects = self.volumes.overlapping(column).chain(brushes).filter_map(|id| sources.tree.get(id));
        let of_corridors = self.corridors.values().flat_map(|corridor| Clearing::along(corridor, area));
        objects.filter_map(|object| Clearing::of(object, sources.schemas)).chain(of_corridors).collect()
    }
}
