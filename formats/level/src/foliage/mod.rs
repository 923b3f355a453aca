//! One species of plant and where it grows: single stems, and for grass a cover that is grown on demand.

pub mod species;

use std::collections::{BTreeMap, BTreeSet, HashSet};
use std::f32::consts::TAU;
use std::sync::Arc;

use bytemuck::{Pod, Zeroable};
use glam::{IVec2, Quat, Vec2, Vec3, Vec3Swizzles};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use transom_core::{AssetKind, AssetRef, MAX_COORDINATE, Properties, Unknown};

use crate::foliage::species::{SCHEMA, Species};
use crate::packed::{pack, unpack, unpack_within};
use crate::three_way::{merge_sets, pick};

/// The side of a chunk, in metres, and in cells of cover.
pub const PLOT: i32 = 32;
const CELLS: usize = (PLOT * PLOT) as usize;
const MAX_STEMS: usize = 20_000_000;
const MAX_PLOTS: usize = 65_536;
/// Twice what the densest species is painted with. Play makes a collider for each trunk near the player.
const MAX_STEMS_IN_A_PLOT: usize = 100_000;
const TOO_MANY: &str =
    "a species may have at most 20 million plants, in 65,536 chunks of 32 m, with at most 100,000 in one chunk";

pub type PlotId = [i32; 2];
/// Shared, since an edit copies its object several times on the way to the world.
pub type Plots = Arc<BTreeMap<PlotId, Arc<Plot>>>;

/// What a plant stands on: the terrain, wherever that is, or a height in the world.
#[repr(transparent)]
#[derive(Clone, Copy, Debug, PartialEq, Eq, Pod, Zeroable)]
pub struct Footing(i32);

impl Footing {
    pub const TERRAIN: Self = Self(i32::MIN);

    pub fn at(height: f32) -> Self {
        Self(((height * 1024.0).round() as i32).max(i32::MIN + 1))
    }

    pub fn height(self) -> Option<f32> {
        (self != Self::TERRAIN).then_some(self.0 as f32 / 1024.0)
    }
}

#[repr(C)]
#[derive(Clone, Copy, Debug, PartialEq, Eq, Pod, Zeroable)]
pub struct Stem {
    /// Across its chunk.
    place: [u16; 2],
    pub footing: Footing,
    scale: u16,
    yaw: u16,
    /// The X and Z of the normal under it, unless that is the terrain's.
    lean: [i16; 2],
}

/// A stem in ordinary units.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Sapling {
    pub at: Vec2,
    pub footing: Footing,
    pub normal: Vec3,
    pub scale: f32,
    /// In radians.
    pub yaw: f32,
}

impl Sapling {
    /// Its root and its rotation, given the terrain's height and normal at a place. None where it has no ground.
    pub fn pose(&self, align: f32, terrain: impl FnOnce(Vec2) -> Option<(f32, Vec3)>) -> Option<(Vec3, Quat)> {
        let (height, normal) =
            self.footing.height().map(|height| (height, self.normal)).or_else(|| terrain(self.at))?;
        let up = Vec3::Y.lerp(normal, align).normalize();
        // The shortest turn from straight up, not yet of unit length.
        let lean = Quat::from_xyzw(up.z, 0.0, -up.x, 1.0 + up.y);
        Some((Vec3::new(self.at.x, height, self.at.y), (lean * Quat::from_rotation_y(self.yaw)).normalize()))
    }
}

impl Stem {
    pub(crate) fn place_in(self, plot: PlotId) -> Vec2 {
        (IVec2::from(plot).as_vec2() + Vec2::from(self.place.map(f32::from)) / 65536.0) * PLOT as f32
    }

    pub fn sapling(self, plot: PlotId) -> Sapling {
        let [x, z] = self.lean.map(|lean| f32::from(lean) / 127.0);
        Sapling {
            at: self.place_in(plot),
            footing: self.footing,
            normal: Vec3::new(x, (1.0 - x * x - z * z).max(0.01).sqrt(), z),
            scale: f32::from(self.scale) / 256.0,
            yaw: f32::from(self.yaw) / 256.0 * TAU,
        }
    }
}

/// A square metre of grass.
#[repr(C)]
#[derive(Clone, Copy, Debug, PartialEq, Eq, Pod, Zeroable)]
pub struct Cover {
    pub footing: Footing,
    /// Of the species' density, out of 255.
    pub share: u32,
}

impl Cover {
    pub const BARE: Self = Self { footing: Footing::TERRAIN, share: 0 };
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Plot {
    pub stems: Vec<Stem>,
    /// Row by row, or empty.
    pub cover: Vec<Cover>,
    pub unknown: Unknown,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Foliage {
    #[serde(default, skip_serializing_if = "Properties::is_empty")]
    pub properties: Properties,
    /// Decides where its plants may stand.
    #[serde(default)]
    pub seed: u32,
    #[serde(flatten)]
    pub unknown: Unknown,
    #[serde(default, with = "as_text")]
    #[schemars(with = "Vec<as_text::Record>")]
    pub chunks: Plots,
}

mod as_text {
    use serde::de::Error;

    use super::*;

    #[derive(Serialize, Deserialize, JsonSchema)]
    #[schemars(rename = "FoliageChunk")]
    pub struct Record {
        at: PlotId,
        #[serde(default, skip_serializing_if = "String::is_empty")]
        stems: String,
        #[serde(default, skip_serializing_if = "String::is_empty")]
        cover: String,
        #[serde(flatten)]
        unknown: Unknown,
    }

    pub fn serialize<S: serde::Serializer>(plots: &Plots, to: S) -> Result<S::Ok, S::Error> {
        to.collect_seq(plots.iter().map(|(at, plot)| Record {
            at: *at,
            stems: pack(&plot.stems),
            cover: pack(&plot.cover),
            unknown: plot.unknown.clone(),
        }))
    }

    pub fn deserialize<'de, D: serde::Deserializer<'de>>(from: D) -> Result<Plots, D::Error> {
        let (records, mut room) = (Vec::<Record>::deserialize(from)?, MAX_STEMS);
        let plot = |Record { at, stems, cover, unknown }: Record| {
            let stems = unpack_within(&stems, room.min(MAX_STEMS_IN_A_PLOT), TOO_MANY)?;
            let plot = Plot { stems, cover: unpack(&cover, CELLS)?, unknown };
            room -= plot.stems.len();
            let is_whole = [0, CELLS].contains(&plot.cover.len()) && plot.cover.iter().all(|cover| cover.share < 256);
            is_whole.then(|| (at, Arc::new(plot))).ok_or("a chunk of foliage is damaged")
        };
        // One too many is enough for the object's check to refuse it.
        records.into_iter().take(MAX_PLOTS + 1).map(plot).collect::<Result<_, _>>().map(Arc::new).map_err(Error::custom)
    }
}

pub fn plot_of(at: Vec2) -> PlotId {
    (at / PLOT as f32).floor().as_ivec2().to_array()
}

/// Every pair of whole numbers from one corner to the other, both included.
pub fn span([first, last]: [IVec2; 2]) -> impl Iterator<Item = IVec2> {
    (first.y..=last.y).flat_map(move |z| (first.x..=last.x).map(move |x| IVec2::new(x, z)))
}

/// Four numbers from 0 to 1 that depend on nothing but a seed and a place.
pub fn chance(seed: u32, place: IVec2) -> [f32; 4] {
    let hash = xxhash_rust::xxh3::xxh3_64_with_seed(bytemuck::bytes_of(&place), seed.into());
    [0, 16, 32, 48].map(|shift| f32::from((hash >> shift) as u16) / 65536.0)
}

impl Foliage {
    pub fn species(&self) -> Species {
        Species::new(&SCHEMA.resolve(&self.properties))
    }

    pub fn references(&self) -> Vec<AssetRef> {
        let species = self.species();
        let models = species.models.iter().flatten().map(|path| AssetRef::new(AssetKind::Model, path));
        models.chain([AssetRef::new(AssetKind::Shader, &species.shader)]).collect()
    }

    pub fn check(&self) -> Result<(), &'static str> {
        if self.chunks.keys().flatten().any(|at| (f64::from(*at) * f64::from(PLOT)).abs() > MAX_COORDINATE) {
            return Err("a plant is too far from the origin");
        }
        let is_crowded = self.chunks.values().any(|plot| plot.stems.len() > MAX_STEMS_IN_A_PLOT);
        if is_crowded || self.chunks.len() > MAX_PLOTS || self.stem_count() > MAX_STEMS {
            return Err(TOO_MANY);
        }
        Ok(())
    }

    /// The chunks that are not the very same in both, whether added, changed or removed.
    pub fn plots_changed_from(&self, before: &Plots) -> Vec<PlotId> {
        let (mut changed, mut old) = (Vec::new(), before.iter().peekable());
        for (id, plot) in self.chunks.iter() {
            changed.extend(std::iter::from_fn(|| old.next_if(|entry| entry.0 < id)).map(|(gone, _)| *gone));
            changed.extend(
                old.next_if(|entry| entry.0 == id).is_none_or(|entry| !Arc::ptr_eq(entry.1, plot)).then_some(*id),
            );
        }
        changed.extend(old.map(|(gone, _)| *gone));
        changed
    }

    pub fn stem_count(&self) -> usize {
        self.chunks.values().map(|plot| plot.stems.len()).sum()
    }

    pub fn add(&mut self, Sapling { at, footing, normal, scale, yaw }: Sapling) {
        let id = plot_of(at);
        let place = (at / PLOT as f32 - IVec2::from(id).as_vec2()) * 65536.0;
        let lean = if footing == Footing::TERRAIN { Vec2::ZERO } else { normal.xz() * 127.0 };
        Arc::make_mut(Arc::make_mut(&mut self.chunks).entry(id).or_default()).stems.push(Stem {
            place: place.to_array().map(|coordinate| coordinate as u16),
            footing,
            scale: (scale * 256.0).round() as u16,
            yaw: ((yaw / TAU).rem_euclid(1.0) * 256.0).round() as u16,
            lean: lean.to_array().map(|lean| lean as i16),
        });
    }

    pub fn plots_in(&self, area: [Vec2; 2]) -> impl Iterator<Item = (PlotId, &Arc<Plot>)> {
        let [first, last] = area.map(plot_of);
        let columns = self.chunks.range(first..=last.max(first));
        columns.filter(move |(id, _)| (first[1]..=last[1]).contains(&id[1])).map(|(id, plot)| (*id, plot))
    }

    /// Those of the chunks that an area touches.
    pub fn saplings(&self, area: [Vec2; 2]) -> impl Iterator<Item = Sapling> {
        self.plots_in(area).flat_map(|(id, plot)| plot.stems.iter().map(move |stem| stem.sapling(id)))
    }

    pub fn remove(&mut self, area: [Vec2; 2], goes: impl Fn(&Sapling) -> bool) {
        let touched = self.plots_in(area).filter(|(id, plot)| plot.stems.iter().any(|stem| goes(&stem.sapling(*id))));
        for id in Vec::from_iter(touched.map(|(id, _)| id)) {
            self.change_plot(id, |plot| plot.stems.retain(|stem| !goes(&stem.sapling(id))));
        }
    }

    /// The roots of those in an area that stand on something other than terrain. A cell of grass counts as one.
    pub fn raised_roots(&self, area: [Vec2; 2]) -> impl Iterator<Item = Vec3> {
        let stems = self.saplings(area).map(|sapling| (sapling.at, sapling.footing));
        let cells = self.plots_in(area).flat_map(|(id, plot)| {
            let corner = IVec2::from(id) * PLOT;
            span([corner, corner + PLOT - 1])
                .zip(&plot.cover)
                .map(|(cell, cover)| (cell.as_vec2() + 0.5, cover.footing))
        });
        stems.chain(cells).filter_map(|(at, footing)| Some(Vec3::new(at.x, footing.height()?, at.y)))
    }

    /// Takes out the plants with some of those roots, and gives them.
    pub fn split_off(&mut self, area: [Vec2; 2], goes: impl Fn(Vec3) -> bool) -> Self {
        let mut taken = Self { chunks: Plots::default(), ..self.clone() };
        let root = |at: Vec2, footing: Footing| Some(Vec3::new(at.x, footing.height()?, at.y));
        let is_taken = |sapling: &Sapling| root(sapling.at, sapling.footing).is_some_and(&goes);
        self.saplings(area).filter(is_taken).for_each(|sapling| taken.add(sapling));
        self.remove(area, is_taken);
        for cell in Vec::from_iter(self.raised_roots(area).map(|root| root.xz().floor().as_ivec2())) {
            let cover = self.cover(cell);
            if root(cell.as_vec2() + 0.5, cover.footing).is_some_and(&goes) {
                taken.set_cover(cell, cover);
                self.set_cover(cell, Cover::BARE);
            }
        }
        taken
    }

    /// Where both have grass, the other's stays.
    pub fn append(&mut self, other: &Self) {
        for (id, more) in other.chunks.iter() {
            self.change_plot(*id, |plot| {
                plot.stems.extend(&more.stems);
                plot.cover.resize(plot.cover.len().max(more.cover.len()), Cover::BARE);
                plot.cover
                    .iter_mut()
                    .zip(&more.cover)
                    .filter(|(_, new)| new.share > 0)
                    .for_each(|(old, new)| *old = *new);
            });
        }
    }

    /// By the whole metres of its corner toward -X and -Z.
    pub fn cover(&self, cell: IVec2) -> Cover {
        let (id, index) = place_of(cell);
        self.chunks.get(&id).and_then(|plot| plot.cover.get(index)).copied().unwrap_or(Cover::BARE)
    }

    pub fn set_cover(&mut self, cell: IVec2, cover: Cover) {
        let ((id, index), cover) = (place_of(cell), if cover.share == 0 { Cover::BARE } else { cover });
        if self.cover(cell) != cover {
            self.change_plot(id, |plot| {
                plot.cover.resize(CELLS, Cover::BARE);
                plot.cover[index] = cover;
                if cover.share == 0 && plot.cover.iter().all(|cell| cell.share == 0) {
                    plot.cover.clear();
                }
            });
        }
    }

    /// Plant by plant, and cell by cell of cover.
    pub(crate) fn merge_chunks(&mut self, sides: [&Self; 3], at_odds: &mut Vec<String>) {
        let bare = Arc::new(Plot::default());
        for id in BTreeSet::from_iter(sides.iter().flat_map(|side| side.chunks.keys().copied())) {
            let (plots, mut is_at_odds) = (sides.map(|side| side.chunks.get(&id).unwrap_or(&bare)), false);
            let merged = pick(plots).map(|plot| Plot::clone(plot)).unwrap_or_else(|| {
                let stems = plots.map(|plot| HashSet::<_>::from_iter(plot.stems.iter().map(bytemuck::bytes_of)));
                let cell = |index: usize| {
                    let all = plots.map(|plot| plot.cover.get(index).copied().unwrap_or(Cover::BARE));
                    is_at_odds |= pick(all).is_none();
                    pick(all).unwrap_or(all[1])
                };
                let cover =
                    Some(Vec::from_iter((0..CELLS).map(cell))).filter(|all| all.iter().any(|cover| cover.share > 0));
                let unknown = pick(plots.map(|plot| &plot.unknown));
                is_at_odds |= unknown.is_none();
                Plot {
                    unknown: unknown.unwrap_or(&plots[1].unknown).clone(),
                    stems: merge_sets(plots.map(|plot| &plot.stems[..]), |side, stem| {
                        stems[side].contains(bytemuck::bytes_of(stem))
                    }),
                    cover: cover.unwrap_or_default(),
                }
            });
            self.change_plot(id, |plot| *plot = merged);
            at_odds.extend(is_at_odds.then(|| format!("chunks.{id:?}")));
        }
    }

    fn change_plot(&mut self, id: PlotId, change: impl FnOnce(&mut Plot)) {
        let plot = Arc::make_mut(Arc::make_mut(&mut self.chunks).entry(id).or_default());
        change(plot);
        if plot.stems.is_empty() && plot.cover.is_empty() {
            Arc::make_mut(&mut self.chunks).remove(&id);
        }
    }
}

fn place_of(cell: IVec2) -> (PlotId, usize) {
    let own = cell.rem_euclid(IVec2::splat(PLOT));
    (cell.div_euclid(IVec2::splat(PLOT)).to_array(), (own.y * PLOT + own.x) as usize)
}
