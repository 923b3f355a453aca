//! A model as it is drawn: levels of detail, each in the pieces that are culled and sorted one by one.

use std::sync::Arc;

use foldhash::HashMap;
use glam::Vec3;
use transom_core::model::setup::MAX_LODS;
use transom_core::model::{BakedLod, BakedModel, Part, Subset};
use transom_core::{Bounds, Collider, Model};
use transom_scene::Region;

/// How far past a switch, as a share of its distance, the camera must go before the level changes.
const HYSTERESIS: f32 = 0.05;
/// A piece with fewer parts keeps the model's own meshes.
const MERGED_FROM: usize = 16;

#[derive(Clone, Debug, PartialEq)]
pub enum Source {
    /// Its level of detail, and its place among that level's pieces.
    Model {
        level: usize,
        index: usize,
    },
    /// It has a part for each batch. Their UVs count texels, so that baking needs no texture.
    Region(Arc<Region>),
    Decal,
    /// The part of one that lies on something translucent, with the point that this is sorted by.
    DecalOnGlass {
        center: Vec3,
    },
    Terrain {
        level: usize,
    },
    Plant,
}

pub struct Piece {
    /// For its materials.
    pub model: Arc<Model>,
    pub parts: Vec<Part>,
    pub bounds: Bounds,
    pub source: Source,
}

impl Piece {
    pub(crate) fn whole(model: Arc<Model>, source: Source) -> Self {
        Self { parts: model.parts.clone(), bounds: model.bounds(None), model, source }
    }
}

pub struct Pieces {
    pub model: Arc<Model>,
    pub baked: Option<Arc<BakedModel>>,
    pub levels: Vec<Vec<Arc<Piece>>>,
    /// Where each level after the first takes over.
    switches: Vec<f32>,
}

impl Pieces {
    /// Baking that does not suit the model, as in a damaged pack, is passed over.
    pub fn new(model: Arc<Model>, baked: Option<Arc<BakedModel>>) -> Self {
        let subset = |lod: &BakedLod, Subset { part, indices }: &Subset| {
            let whole = model.lod(lod.source as usize)?.get(*part as usize)?;
            Some(if whole.mesh.indices == *indices {
                whole.clone()
            } else {
                whole.with_mesh(whole.mesh.subset(indices)?)
            })
        };
        let pieces = |lod: &BakedLod| {
            lod.pieces.iter().map(|piece| piece.iter().map(|part| subset(lod, part)).collect()).collect()
        };
        let as_baked: Option<Vec<Vec<Vec<Part>>>> = baked
            .as_ref()
            .filter(|baked| !baked.lods.is_empty())
            .and_then(|baked| baked.lods.iter().map(pieces).collect());
        let whole = || std::iter::once(&model.parts).chain(&model.lods).map(|parts| vec![parts.clone()]).collect();
        let levels =
            as_baked.unwrap_or_else(whole).into_iter().take(MAX_LODS + 1).enumerate().map(|(level, pieces)| {
                let piece = |(index, parts): (usize, Vec<Part>)| {
                    let bounds = parts.iter().map(Part::bounds).fold(Bounds::EMPTY, Bounds::union);
                    Arc::new(Piece {
                        model: model.clone(),
                        parts: merged(parts),
                        bounds,
                        source: Source::Model { level, index },
                    })
                };
                pieces.into_iter().enumerate().map(piece).collect()
            });
        let levels: Vec<_> = levels.collect();
        let switches = model.lod_list().iter().map(|lod| lod.from).take(levels.len() - 1).collect();
        Self { model, baked, levels, switches }
    }

    /// The least and the greatest level that may show at a distance, depending on which showed before.
    pub fn levels_at(&self, distance: f32) -> [u8; 2] {
        [1.0 + HYSTERESIS, 1.0 - HYSTERESIS]
            .map(|slack| self.switches.iter().filter(|switch| distance >= **switch * slack).count() as u8)
    }

    pub fn level_at(&self, distance: f32, before: Option<u8>) -> u8 {
        let [least, greatest] = self.levels_at(distance);
        before.map_or_else(
            || self.switches.iter().filter(|switch| distance >= **switch).count() as u8,
            |level| level.clamp(least, greatest),
        )
    }

    /// None if it collides as its triangles or, in motion, as their hull.
    pub fn shapes(&self) -> Option<&[Collider]> {
        let baked = self.baked.as_ref().map(|baked| &baked.shapes[..]);
        baked.into_iter().chain([&self.model.shapes[..]]).find(|shapes| !shapes.is_empty())
    }
}

/// A file may have a part for each of thousands of nodes. Those of one material are drawn as one.
fn merged(parts: Vec<Part>) -> Vec<Part> {
    if parts.len() < MERGED_FROM {
        return parts;
    }
    let (mut merged, mut places) = (Vec::<Part>::new(), HashMap::default());
    for part in parts {
        let kind =
            (part.material, part.mesh.is_skinned(), part.mesh.second_uvs.is_empty(), part.mesh.tangents.is_empty());
        let place = if part.instances.is_some() { merged.len() } else { *places.entry(kind).or_insert(merged.len()) };
        match merged.get_mut(place) {
            Some(first) => Arc::make_mut(&mut first.mesh).append(&part.mesh),
            None => merged.push(part),
        }
    }
    merged
}
