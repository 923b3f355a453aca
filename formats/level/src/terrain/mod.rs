//! A heightfield in square chunks, each of which repeats the samples on its borders.

mod corridor;
mod layers;
mod mesh;

use std::sync::Arc;

use bytemuck::{Pod, Zeroable};
use glam::{DVec3, UVec2, Vec2, Vec3, Vec3Swizzles};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use transom_core::{AssetKind, AssetPath, AssetRef, Bounds, Unknown, check_point};

pub use self::corridor::{Area, Corridor, Stretch};
pub use self::layers::{LayerRule, noise, smoothstep};
use crate::packed::{pack, unpack};
use crate::three_way::pick;

/// Along a side of a chunk.
pub const CELLS: u32 = 64;
pub const MAX_CHUNKS: usize = 4096;
/// Above or below the terrain's position, in metres.
pub const MAX_HEIGHT: f32 = 8000.0;
pub const MIN_LAYERS: usize = 4;
pub const MAX_LAYERS: usize = 8;
const SIDE: u32 = CELLS + 1;
const STEPS_A_METRE: f32 = 1024.0;
const LAYERS: [&str; MIN_LAYERS] = ["meadow", "dirt", "rock", "forest_floor"];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Sample {
    steps: i32,
    /// Of the layers, as they are painted.
    pub weights: [u8; MAX_LAYERS],
    /// 1 if the cell toward +X and +Z of it is open.
    pub hole: u32,
}

impl Sample {
    pub fn height(self) -> f32 {
        self.steps as f32 / STEPS_A_METRE
    }

    pub fn set_height(&mut self, metres: f32) {
        self.steps = (metres.clamp(-MAX_HEIGHT, MAX_HEIGHT) * STEPS_A_METRE).round() as i32;
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Chunk {
    samples: Vec<Sample>,
    /// The lowest and the highest.
    extremes: [Sample; 2],
    pub has_holes: bool,
}

impl Chunk {
    fn new(samples: Vec<Sample>) -> Arc<Self> {
        let widen = |[low, high]: [Sample; 2], sample: &Sample| {
            [
                if sample.steps < low.steps { *sample } else { low },
                if sample.steps > high.steps { *sample } else { high },
            ]
        };
        let extremes = samples.iter().fold([samples[0]; 2], widen);
        Arc::new(Self { extremes, has_holes: samples.iter().any(|sample| sample.hole != 0), samples })
    }

    pub fn at(&self, place: UVec2) -> Sample {
        self.samples[(place.y * SIDE + place.x) as usize]
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Terrain {
    /// Of its corner toward -X and -Z, at height 0.
    #[schemars(with = "[f64; 3]")]
    pub position: DVec3,
    /// Between samples, in metres.
    pub spacing: f32,
    #[schemars(length(min = MIN_LAYERS, max = MAX_LAYERS))]
    pub layers: Vec<AssetPath>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub rules: Vec<LayerRule>,
    /// How many chunks lie along X.
    pub columns: u32,
    #[serde(flatten)]
    pub unknown: Unknown,
    /// Row by row.
    #[serde(with = "as_text")]
    #[schemars(with = "Vec<String>")]
    pub chunks: Vec<Arc<Chunk>>,
}

/// A chunk is its records, and after a space the weights of the last four layers, if it has any.
mod as_text {
    use serde::de::Error;

    use super::*;

    const COUNT: usize = (SIDE * SIDE) as usize;

    #[repr(C)]
    #[derive(Clone, Copy, Pod, Zeroable)]
    struct Record {
        /// From the height before.
        rise: i32,
        weights: [u8; MIN_LAYERS],
        hole: u32,
    }

    fn write(chunk: &Chunk) -> String {
        let (mut last, half) = (0, |sample: &Sample, half: usize| sample.weights.as_chunks::<MIN_LAYERS>().0[half]);
        let records = Vec::from_iter(chunk.samples.iter().map(|sample| Record {
            rise: sample.steps - std::mem::replace(&mut last, sample.steps),
            weights: half(sample, 0),
            hole: sample.hole,
        }));
        let more = Vec::from_iter(chunk.samples.iter().map(|sample| half(sample, 1)));
        if more.iter().all(|weights| *weights == [0; 4]) { pack(&records) } else { pack(&records) + " " + &pack(&more) }
    }

    fn read(text: &str) -> Result<Arc<Chunk>, &'static str> {
        let (records, more) = text.split_once(' ').unwrap_or((text, ""));
        let (records, more) = (unpack::<Record>(records, COUNT)?, unpack::<[u8; MIN_LAYERS]>(more, COUNT)?);
        let mut steps = 0i32;
        let samples = Vec::from_iter(records.iter().enumerate().map(|(index, record)| {
            steps = steps.wrapping_add(record.rise);
            let weights = bytemuck::cast([record.weights, more.get(index).copied().unwrap_or_default()]);
            Sample { steps, weights, hole: record.hole }
        }));
        let is_whole = samples.len() == COUNT
            && [0, COUNT].contains(&more.len())
            && samples.iter().all(|sample| sample.height().abs() <= MAX_HEIGHT);
        is_whole.then(|| Chunk::new(samples)).ok_or("a chunk of terrain is damaged")
    }

    pub fn serialize<S: serde::Serializer>(chunks: &[Arc<Chunk>], to: S) -> Result<S::Ok, S::Error> {
        to.collect_seq(chunks.iter().map(|chunk| write(chunk)))
    }

    pub fn deserialize<'de, D: serde::Deserializer<'de>>(from: D) -> Result<Vec<Arc<Chunk>>, D::Error> {
        let texts = Vec::<String>::deserialize(from)?;
        if texts.len() > MAX_CHUNKS {
            return Err(Error::custom("a terrain may have at most 4,096 chunks"));
        }
        texts.iter().map(|text| read(text)).collect::<Result<_, _>>().map_err(Error::custom)
    }
}

impl Terrain {
    /// Level, square and about the origin, in its first layer.
    pub fn flat(chunks_a_side: u32, spacing: f32) -> Self {
        let half = f64::from((chunks_a_side * CELLS) as f32 * spacing / 2.0);
        let sample = Sample { steps: 0, weights: [255, 0, 0, 0, 0, 0, 0, 0], hole: 0 };
        let chunk = Chunk::new(vec![sample; (SIDE * SIDE) as usize]);
        Self {
            position: DVec3::new(-half, 0.0, -half),
            spacing,
            layers: LAYERS.map(|name| format!("starter/ground/{name}.png").into()).into(),
            rules: Vec::new(),
            columns: chunks_a_side,
            unknown: Unknown::new(),
            chunks: vec![chunk; (chunks_a_side * chunks_a_side) as usize],
        }
    }

    pub fn check(&self) -> Result<(), &'static str> {
        let count = self.chunks.len();
        if !(1..=MAX_CHUNKS).contains(&count) || !count.is_multiple_of(self.columns as usize) {
            return Err("a terrain needs whole rows of chunks, at most 4,096 in all");
        }
        if !(0.1..=32.0).contains(&self.spacing) {
            return Err("a terrain's spacing must be from 0.1 to 32 m");
        }
        if !(MIN_LAYERS..=MAX_LAYERS).contains(&self.layers.len()) {
            return Err("a terrain must have from four to eight layers");
        }
        let is_sound = |rule: &LayerRule| {
            (1..self.layers.len()).contains(&rule.layer)
                && rule.slope.iter().chain(&rule.height).all(|limit| limit.is_finite())
        };
        if self.rules.len() > MAX_LAYERS || !self.rules.iter().all(is_sound) {
            return Err("a terrain may have at most eight rules, each for one of its layers after the first");
        }
        check_point(self.position)
    }

    pub fn references(&self) -> Vec<AssetRef> {
        self.layers.iter().map(|layer| AssetRef::new(AssetKind::Material, layer)).collect()
    }

    /// Along X and Z. There is one more sample each way.
    pub fn cells(&self) -> UVec2 {
        UVec2::new(self.columns, self.chunks.len() as u32 / self.columns) * CELLS
    }

    /// A chunk's first sample.
    pub fn corner_of(&self, chunk: usize) -> UVec2 {
        UVec2::new(chunk as u32 % self.columns, chunk as u32 / self.columns) * CELLS
    }

    /// A place beyond the far borders gives the sample on them.
    pub fn sample(&self, place: UVec2) -> Sample {
        let cells = self.cells();
        let chunk = place.min(cells - 1) / CELLS;
        self.chunks[(chunk.y * self.columns + chunk.x) as usize].at(place.min(cells) - chunk * CELLS)
    }

    /// In the world.
    pub fn point(&self, place: UVec2, height: f32) -> Vec3 {
        self.position.as_vec3() + Vec3::new(place.x as f32 * self.spacing, height, place.y as f32 * self.spacing)
    }

    pub fn chunk_bounds(&self, chunk: usize) -> Bounds {
        let (corner, [low, high]) = (self.corner_of(chunk), self.chunks[chunk].extremes);
        Bounds { min: self.point(corner, low.height()), max: self.point(corner + CELLS, high.height()) }
    }

    pub fn bounds(&self) -> Bounds {
        (0..self.chunks.len()).map(|chunk| self.chunk_bounds(chunk)).fold(Bounds::EMPTY, Bounds::union)
    }

    pub fn in_cells(&self, at: Vec2) -> Vec2 {
        (at - self.position.xz().as_vec2()) / self.spacing
    }

    /// The height in the world and the normal at an X and a Z. None outside it and in holes.
    pub fn surface(&self, at: Vec2) -> Option<(f32, Vec3)> {
        let (place, cells) = (self.in_cells(at), self.cells());
        if !(place.cmpge(Vec2::ZERO) & place.cmple(cells.as_vec2())).all() {
            return None;
        }
        let cell = place.as_uvec2().min(cells - 1);
        let (chunk, own) = (&self.chunks[(cell.y / CELLS * self.columns + cell.x / CELLS) as usize], cell % CELLS);
        let height = |offset: UVec2| chunk.at(own + offset).height();
        let (within, east, south) = (place - cell.as_vec2(), height(UVec2::X), height(UVec2::Y));
        // The diagonal runs between the corners toward +X and toward +Z, as rapier's does.
        let slope = if within.element_sum() <= 1.0 {
            Vec2::new(east, south) - height(UVec2::ZERO)
        } else {
            height(UVec2::ONE) - Vec2::new(south, east)
        };
        let y = self.position.y as f32 + east + slope.dot(within - Vec2::X);
        (chunk.at(own).hole == 0).then(|| (y, Vec3::new(-slope.x, self.spacing, -slope.y).normalize()))
    }

    /// How far along a ray it is first met from above, and its normal there.
    pub fn cast(&self, origin: Vec3, direction: Vec3) -> Option<(f32, Vec3)> {
        let bounds = self.bounds().grown(self.spacing);
        let [one, other] = [bounds.min, bounds.max].map(|corner| (corner - origin) / direction);
        let (entry, exit) = (one.min(other).max_element().max(0.0), one.max(other).min_element());
        let clearance = |distance: f32| {
            let point = origin + direction * distance;
            self.surface(point.xz()).map(|(height, normal)| (point.y - height, normal))
        };
        let is_below = |distance: f32| clearance(distance).map(|(gap, _)| gap < 0.0);
        let stride = self.spacing / 2.0;
        let mut stops = (0..=((exit - entry).clamp(0.0, 1e5) / stride) as u32).map(|step| entry + step as f32 * stride);
        let mut above = stops.find(|at| is_below(*at) == Some(false) && is_below(at + stride) == Some(true))?;
        for halving in 1..16 {
            let middle = above + stride / (1 << halving) as f32;
            above = if is_below(middle) == Some(false) { middle } else { above };
        }
        Some((above, clearance(above)?.1))
    }

    /// Changes the samples between two corners, given with their places and their X and Z. `change` must answer alike
    /// when asked twice, since borders are stored twice.
    pub fn change(&mut self, area: [Vec2; 2], change: impl Fn(UVec2, Vec2, &mut Sample)) {
        // The margin renews the chunks whose normals are affected.
        let (first, last) = ((self.in_cells(area[0]) - 1.0).as_uvec2(), (self.in_cells(area[1]) + 2.0).as_uvec2());
        for index in 0..self.chunks.len() {
            let corner = self.corner_of(index);
            let (from, to) = (first.max(corner), last.min(corner + CELLS));
            if from.cmple(to).all() {
                let mut samples = self.chunks[index].samples.clone();
                for place in (from.y..=to.y).flat_map(|z| (from.x..=to.x).map(move |x| UVec2::new(x, z))) {
                    let own = place - corner;
                    change(place, self.point(place, 0.0).xz(), &mut samples[(own.y * SIDE + own.x) as usize]);
                }
                self.chunks[index] = Chunk::new(samples);
            }
        }
    }

    /// Sample by sample, so that borders stay alike. Where the three differ in size, only one side may have changed.
    pub(crate) fn merge_chunks(&mut self, sides: [&Self; 3], at_odds: &mut Vec<String>) {
        if sides.iter().any(|side| side.cells() != sides[0].cells()) {
            let picked = pick(sides.map(|side| (side.columns, &side.chunks)));
            at_odds.extend(picked.is_none().then(|| "chunks".into()));
            let (columns, chunks) = picked.unwrap_or((sides[1].columns, &sides[1].chunks));
            return (self.columns, self.chunks) = (columns, chunks.clone());
        }
        let chunk = |index: usize| {
            let (chunks, mut is_at_odds) = (sides.map(|side| &side.chunks[index]), false);
            let sample = |place: usize| {
                let all = chunks.map(|chunk| chunk.samples[place]);
                let picked = (
                    pick(all.map(|sample| sample.steps)),
                    pick(all.map(|sample| sample.weights)),
                    pick(all.map(|sample| sample.hole)),
                );
                is_at_odds |= picked.0.is_none() || picked.1.is_none();
                Sample {
                    steps: picked.0.unwrap_or(all[1].steps),
                    weights: picked.1.unwrap_or(all[1].weights),
                    hole: picked.2.unwrap_or(all[1].hole),
                }
            };
            let merged =
                pick(chunks).cloned().unwrap_or_else(|| Chunk::new((0..(SIDE * SIDE) as usize).map(sample).collect()));
            at_odds.extend(is_at_odds.then(|| format!("chunks.{index}")));
            merged
        };
        self.chunks = (0..sides[0].chunks.len()).map(chunk).collect();
    }

    pub fn change_all(&mut self, change: impl Fn(UVec2, Vec2, &mut Sample)) {
        self.change([Vec2::MIN, Vec2::splat(1e7)], change);
    }
}
