//! The batched faces of brushes and meshes, ready to draw.

use std::collections::BTreeMap;
use std::sync::{Arc, OnceLock};

use foldhash::HashMap;
use transom_assets::Assets;
use transom_core::{AssetPath, Bounds, Id, Material, Model, Role};
use transom_geometry::SpatialIndex;
use transom_scene::{Batch, BatchKey, Region, RegionId};

use super::pieces::{Piece, Source};

/// One brush's or mesh's share of a region.
#[derive(Clone, Copy)]
pub struct Part {
    pub id: Id,
    pub bounds: Bounds,
    /// That the game draws.
    pub triangles: usize,
}

#[derive(Default)]
pub struct Regions {
    all: HashMap<RegionId, Arc<Piece>>,
    /// Of each that stays put, in id order. Found when first needed.
    parts: HashMap<RegionId, OnceLock<Vec<Part>>>,
    pub index: SpatialIndex<RegionId>,
    /// Each with the material that it was made from, so that a reload is noticed.
    variants: HashMap<(AssetPath, Role, bool), [Arc<Material>; 2]>,
}

fn is_drawn_as_it_is(key: &BatchKey, base: &Arc<Material>) -> bool {
    key.role == Role::Solid && !key.blend && !Arc::ptr_eq(base, &Material::placeholder())
}

pub(crate) fn material_of(key: &BatchKey, base: &Arc<Material>) -> Arc<Material> {
    if is_drawn_as_it_is(key, base) { base.clone() } else { key.dress(base).into() }
}

pub(crate) fn piece_of(region: &Arc<Region>, mut material: impl FnMut(&BatchKey) -> Arc<Material>) -> Piece {
    let model = Model::from_meshes(region.batches.iter().map(|batch| (batch.mesh.clone(), material(&batch.key))));
    Piece::whole(model.into(), Source::Region(region.clone()))
}

impl Regions {
    pub fn get(&self, id: RegionId) -> Option<&Arc<Piece>> {
        self.all.get(&id)
    }

    pub fn parts(&self, id: RegionId) -> &[Part] {
        let Some((parts, Source::Region(region))) =
            self.parts.get(&id).zip(self.all.get(&id).map(|piece| &piece.source))
        else {
            return &[];
        };
        parts.get_or_init(|| {
            let mut parts = BTreeMap::new();
            for (Batch { key, mesh, .. }, (id, range)) in
                region.batches.iter().flat_map(|batch| batch.ranges.iter().map(move |range| (batch, range)))
            {
                let part = parts.entry(*id).or_insert(Part { id: *id, bounds: Bounds::EMPTY, triangles: 0 });
                let corners = mesh.indices[range.start as usize..range.end as usize].iter();
                part.bounds =
                    part.bounds.union(Bounds::of(corners.map(|index| mesh.vertices[*index as usize].position)));
                part.triangles += if key.role.is_drawn_in_game() && !key.covered { range.len() / 3 } else { 0 };
            }
            parts.into_values().collect()
        })
    }

    pub fn all_parts(&self) -> impl Iterator<Item = &Part> {
        self.parts.keys().flat_map(|id| self.parts(*id))
    }

    pub(crate) fn len(&self) -> usize {
        self.index.count()
    }

    pub fn set(&mut self, id: RegionId, region: Option<&Arc<Region>>, assets: &Assets) {
        let drawn = region.map(|region| Arc::new(piece_of(region, |key| self.material(key, assets))));
        // An entity's is drawn wherever the entity is.
        let fixed = if matches!(id, RegionId::Cube(_)) { drawn.as_ref() } else { None };
        self.index.set(id, fixed.and_then(|drawn| drawn.bounds.valid()).map(Into::into));
        self.all.remove(&id);
        self.parts.remove(&id);
        self.parts.extend(fixed.map(|_| (id, OnceLock::new())));
        self.all.extend(drawn.map(|drawn| (id, drawn)));
    }

    fn material(&mut self, key: &BatchKey, assets: &Assets) -> Arc<Material> {
        let base = assets.material(&key.material);
        if is_drawn_as_it_is(key, &base) {
            return base;
        }
        let variant_key = (key.material.clone(), key.role, key.blend);
        let known = self.variants.remove(&variant_key).filter(|[source, _]| Arc::ptr_eq(source, &base));
        let [_, variant] = self
            .variants
            .entry(variant_key)
            .or_insert(known.unwrap_or_else(|| [base.clone(), material_of(key, &base)]));
        variant.clone()
    }
}
