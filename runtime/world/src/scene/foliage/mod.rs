//! Plants: where each stands, and its models.

pub(crate) mod grass;
pub(crate) mod models;
pub(crate) mod trees;

use std::collections::BTreeMap;
use std::sync::Arc;

use bytemuck::{Pod, Zeroable};
use glam::{Vec2, Vec3, Vec3Swizzles};
use transom_assets::Assets;
use transom_core::model::FarLods;
use transom_core::{Bounds, Id};
use transom_level::Foliage;
use transom_level::foliage::Sapling;

use self::models::SpeciesModels;
use super::terrains::Terrains;

/// As the vertex shader reads it.
#[repr(C)]
#[derive(Clone, Copy, Debug, PartialEq, Pod, Zeroable)]
pub struct Plant {
    pub root: Vec3,
    pub scale: f32,
    pub(crate) rotation: [i16; 4],
    /// Of its model.
    pub(crate) height: f32,
    pub(crate) band: u32,
}

/// The values of `Plant::band` after the three of trees, as in mesh.wgsl.
pub(crate) const GRASS: u32 = 3;
/// In a whole block of far trees, of which the shader leaves out those within [`Bands::reach`].
pub(crate) const IN_BLOCK: u32 = 4;
/// How far past a border, as a share of its distance, the camera must go before a tree changes.
pub(crate) const HYSTERESIS: f32 = 0.03;

/// Distances from the camera, in metres.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Bands {
    pub grass_whole: f32,
    /// Where the first band ends, and grass with it, and where the second does.
    pub borders: [f32; 2],
    pub end: f32,
}

impl Bands {
    /// Within it, each tree's model is chosen by itself.
    pub fn reach(&self) -> f32 {
        self.borders[1] * (1.0 + HYSTERESIS)
    }
}

pub struct FoliageLayer {
    pub(crate) id: Id,
    pub(crate) foliage: Foliage,
    pub(crate) models: SpeciesModels,
    pub(crate) blocks: trees::Blocks,
    pub(crate) tiles: grass::Tiles,
}

impl FoliageLayer {
    /// None where it has no ground.
    fn plant(&self, sapling: Sapling, band: u32, terrains: &Terrains) -> Option<Plant> {
        let (root, rotation) = sapling.pose(self.models.species.align, |at| terrains.surface(at))?;
        let rotation = rotation.to_array().map(|component| (component * f32::from(i16::MAX)) as i16);
        Some(Plant { root, scale: sapling.scale, rotation, height: self.models.height, band })
    }

    /// The foot, the radius and the height of each trunk near a place.
    pub fn trunks(&self, around: Vec2, reach: f32, terrains: &Terrains) -> impl Iterator<Item = (Vec3, f32, f32)> {
        let radius = self.models.species.trunk;
        let saplings = (radius > 0.0).then(|| self.foliage.saplings([around - reach, around + reach]));
        let near = saplings.into_iter().flatten().filter(move |sapling| sapling.at.distance(around) < reach);
        let plants = near.filter_map(|sapling| self.plant(sapling, 0, terrains));
        plants.map(move |plant| (plant.root, radius * plant.scale, plant.height * plant.scale))
    }

    /// With room for them to lean and sway.
    pub(crate) fn bounds_of(&self, plants: &[Plant]) -> Bounds {
        let largest = plants.iter().map(|plant| plant.scale).fold(0.0, f32::max);
        Bounds::of(plants.iter().map(|plant| plant.root)).grown(self.models.radius * largest * 1.1)
    }
}

/// One for each species.
#[derive(Default)]
pub struct FoliageLayers(pub(crate) BTreeMap<Id, FoliageLayer>);

impl FoliageLayers {
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn set(
        &mut self,
        id: Id,
        source: Option<(&Foliage, Option<&Arc<FarLods>>)>,
        assets: &Assets,
        terrains: &Terrains,
    ) {
        let old = self.0.remove(&id);
        let Some((foliage, far)) = source else { return };
        let is_alike =
            |old: &FoliageLayer| old.foliage.seed == foliage.seed && old.models.is_of(&foliage.species(), far, assets);
        let mut layer = old.filter(is_alike).unwrap_or_else(|| FoliageLayer {
            id,
            foliage: Foliage::default(),
            models: SpeciesModels::new(foliage.species(), far, assets),
            blocks: Default::default(),
            tiles: Default::default(),
        });
        let before = std::mem::replace(&mut layer.foliage, foliage.clone());
        let changed = foliage.plots_changed_from(&before.chunks);
        layer.forget_changed_grass(&changed, &before);

        layer.replant_trees(changed, terrains);
        self.0.insert(id, layer);
    }

    /// Something that grass may stand on has changed there.
    pub fn invalidate(&mut self, place: Bounds) {
        self.0.values_mut().for_each(|layer| layer.forget_grass_in(place));
    }

    /// Puts the trees in these places back on the terrain.
    pub fn follow_terrain(&mut self, places: &[Bounds], terrains: &Terrains) {
        for layer in self.0.values_mut() {
            let plots = places.iter().flat_map(|place| layer.foliage.plots_in([place.min.xz(), place.max.xz()]));
            layer.replant_trees(plots.map(|(plot, _)| plot).collect(), terrains);
        }
    }

    pub fn bounds(&self) -> Option<Bounds> {
        self.0.values().flat_map(|layer| layer.blocks.values().map(|block| block.bounds)).reduce(Bounds::union)
    }

    pub(crate) fn has_trunks(&self) -> bool {
        self.0.values().any(|layer| layer.models.species.trunk > 0.0)
    }

    pub(crate) fn trunks(&self, around: Vec2, reach: f32, terrains: &Terrains) -> Vec<(Vec3, f32, f32)> {
        self.0.values().flat_map(|layer| layer.trunks(around, reach, terrains)).collect()
    }

    pub fn iter(&self) -> impl Iterator<Item = (&Id, &FoliageLayer)> {
        self.0.iter()
    }
}
