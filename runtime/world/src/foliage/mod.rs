//! Plants: which a view draws, and with which model.

mod grass;
mod looks;
mod trees;

use std::collections::BTreeMap;
use std::f32::consts::TAU;
use std::sync::Arc;

use bytemuck::{Pod, Zeroable};
use glam::{Vec2, Vec3, Vec3Swizzles};
use transom_formats::level::Foliage;
use transom_formats::level::foliage::Sapling;
use transom_formats::model::FarLods;
use transom_formats::{Assets, Bounds, Depth, Id, Overlay};

use self::looks::Looks;
use crate::crowds::Sight;
use crate::terrains::Terrains;
use crate::{Copies, View, World};

/// As the vertex shader reads it.
#[repr(C)]
#[derive(Clone, Copy, Debug, PartialEq, Pod, Zeroable)]
pub struct Plant {
    pub root: Vec3,
    pub scale: f32,
    rotation: [i16; 4],
    /// Of its model.
    height: f32,
    band: u32,
}

/// The values of `Plant::band` after the three of trees, as in mesh.wgsl.
const GRASS: u32 = 3;
/// In a whole block of far trees, of which the shader leaves out those within [`Bands::reach`].
const IN_BLOCK: u32 = 4;
/// How far past a border, as a share of its distance, the camera must go before a tree changes.
const HYSTERESIS: f32 = 0.03;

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

/// Plants that share a model.
pub struct Planted {
    /// Of the model, once, under the id of the species.
    pub copies: Copies,
    pub plants: Arc<Vec<Plant>>,
    /// The same list comes frame after frame, so it is worth keeping on the GPU.
    pub is_lasting: bool,
}

struct Stand {
    id: Id,
    foliage: Foliage,
    looks: Looks,
    blocks: trees::Blocks,
    tiles: grass::Tiles,
}

impl Stand {
    /// None where it has no ground.
    fn plant(&self, sapling: Sapling, band: u32, terrains: &Terrains) -> Option<Plant> {
        let (root, rotation) = sapling.pose(self.looks.species.align, |at| terrains.surface(at))?;
        let rotation = rotation.to_array().map(|it| (it * f32::from(i16::MAX)) as i16);
        Some(Plant { root, scale: sapling.scale, rotation, height: self.looks.height, band })
    }

    /// With room for them to lean and sway.
    fn bounds_of(&self, plants: &[Plant]) -> Bounds {
        let largest = plants.iter().map(|plant| plant.scale).fold(0.0, f32::max);
        Bounds::of(plants.iter().map(|plant| plant.root)).grown(self.looks.radius * largest * 1.1)
    }

    fn add_to(&self, view: &mut View, level: usize, plants: Arc<Vec<Plant>>, is_lasting: bool) {
        let copies = || Copies::in_place(self.looks.pieces[level].clone(), Some(self.id));
        view.plants.extend((!plants.is_empty()).then(|| Planted { copies: copies(), plants, is_lasting }));
    }
}

/// One for each species.
#[derive(Default)]
pub(crate) struct Stands(BTreeMap<Id, Stand>);

impl Stands {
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
            |old: &Stand| old.foliage.seed == foliage.seed && old.looks.is_of(&foliage.species(), far, assets);
        let mut stand = old.filter(is_alike).unwrap_or_else(|| Stand {
            id,
            foliage: Foliage::default(),
            looks: Looks::new(foliage.species(), far, assets),
            blocks: Default::default(),
            tiles: Default::default(),
        });
        let before = std::mem::replace(&mut stand.foliage, foliage.clone());
        let changed = foliage.plots_changed_from(&before.chunks);
        stand.forget_changed_grass(&changed, &before);

        stand.replant_trees(changed, terrains);
        self.0.insert(id, stand);
    }

    /// Something that plants may stand on has changed there. Of trees, only those on terrain follow.
    pub fn disturb(&mut self, place: Bounds, changed_terrain: Option<&Terrains>) {
        let [first, last] = [place.min, place.max].map(|corner| transom_formats::level::foliage::plot_of(corner.xz()));
        let is_there = |plot: [i32; 2]| (0..2).all(|axis| (first[axis]..=last[axis]).contains(&plot[axis]));
        for stand in self.0.values_mut() {
            stand.forget_grass_in(place);
            if let Some(terrains) = changed_terrain {
                stand
                    .replant_trees(stand.foliage.chunks.keys().copied().filter(|it| is_there(*it)).collect(), terrains);
            }
        }
    }

    pub fn bounds(&self) -> Option<Bounds> {
        self.0.values().flat_map(|stand| stand.blocks.values().map(|it| it.bounds)).reduce(Bounds::union)
    }

    /// The foot, the radius and the height of each trunk near a place.
    pub fn trunks(&self, around: Vec2, reach: f32, terrains: &Terrains) -> Vec<(Vec3, f32, f32)> {
        let mut trunks = Vec::new();
        for stand in self.0.values().filter(|stand| stand.looks.species.trunk > 0.0) {
            let near =
                stand.foliage.saplings([around - reach, around + reach]).filter(|it| it.at.distance(around) < reach);
            let plants = near.filter_map(|sapling| stand.plant(sapling, 0, terrains));
            trunks.extend(plants.map(|it| (it.root, stand.looks.species.trunk * it.scale, it.height * it.scale)));
        }
        trunks
    }
}

impl World {
    /// Grass casts no shadow, so a shadow's view has none.
    pub(crate) fn show_foliage(&self, sight: &Sight, is_flat: bool, is_picture: bool, view: &mut View) {
        for stand in self.stands.0.values() {
            match (stand.looks.species.is_grass, sight.eye) {
                (false, _) => stand.show_trees(sight, [is_flat, is_picture], &self.settings.bands, view),
                (true, Some(eye)) if is_picture => stand.show_grass(self, eye, sight.cull, view),
                _ => {}
            }
        }
    }

    /// Adds a ring on the ground where grass starts to shrink, and at each border between bands.
    pub fn draw_bands(&self, eye: Vec3, overlay: &mut Overlay) {
        let Bands { grass_whole, borders: [near, far], .. } = self.settings.bands;
        let rings = [(grass_whole, [90, 220, 110, 255]), (near, [245, 215, 70, 255]), (far, [245, 130, 60, 255])];
        for (distance, color) in rings.into_iter().filter(|_| !self.stands.0.is_empty()) {
            let point = |step: u32| {
                let toward = Vec2::from_angle(step as f32 / 128.0 * TAU);
                // The ground's height depends on the radius, and the radius on that height.
                let refine = |point: Vec3, _| {
                    let at = eye.xz() + toward * (distance.powi(2) - (eye.y - point.y).powi(2)).max(0.0).sqrt();
                    Vec3::new(at.x, self.terrains.surface(at).map_or(0.0, |it| it.0) + 0.1, at.y)
                };
                (0..4).fold(eye, refine)
            };
            let ring = Vec::from_iter((0..128).map(point));
            overlay.outline(&ring, color, 2.0, Depth::OnTop);
            overlay.labels.extend(ring.iter().step_by(16).map(|at| (*at, format!("{distance} m"))));
        }
    }
}
