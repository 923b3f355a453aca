//! What a road or a river does to the ground. The level keeps the ground as it was, so moving one gives that back.

use std::collections::{BTreeSet, HashSet};
use std::sync::Arc;

use foldhash::HashMap;
use glam::{FloatExt, IVec2, UVec2, Vec2, Vec3, Vec3Swizzles};

use super::{CELLS, Chunk, SIDE, Sample, Terrain, noise, smoothstep};
use crate::spline::{Curve, DEPTH, LAYER, SHOULDER, Spline, VERGE, WIDTH};

/// The side of the squares that stretches are filed by, in metres.
const SQUARE: f32 = 32.0;
/// How far a river's bank rises over its water, in metres, and how far from the edge it gets there.
const BANK: [f32; 2] = [0.3, 0.7];

/// The least and the greatest X and Z.
pub type Area = [Vec2; 2];

/// A straight piece.
#[derive(Clone, Copy, Debug, PartialEq, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
pub struct Stretch {
    ends: [Vec3; 2],
    half_widths: [f32; 2],
}

/// The middle of a stretch, where that is nearest a place.
#[derive(Clone, Copy)]
struct Nearest {
    distance: f32,
    half_width: f32,
    height: f32,
}

impl Stretch {
    fn nearest(&self, at: Vec2) -> Nearest {
        let [from, to] = self.ends;
        let share =
            ((at - from.xz()).dot((to - from).xz()) / (to - from).xz().length_squared().max(1e-9)).clamp(0.0, 1.0);
        let (point, half_width) = (from.lerp(to, share), self.half_widths[0].lerp(self.half_widths[1], share));
        Nearest { distance: point.xz().distance(at), half_width, height: point.y }
    }

    /// Negative on it.
    pub fn distance_to_edge(&self, at: Vec2) -> f32 {
        let nearest = self.nearest(at);
        nearest.distance - nearest.half_width
    }

    /// As if it had its greater width all along.
    pub(crate) fn comes_within(&self, at: Vec2, distance: f32) -> bool {
        self.nearest(at).distance < self.half_widths[0].max(self.half_widths[1]) + distance
    }

    fn area(&self, margin: f32) -> Area {
        let ([from, to], reach) = (self.ends.map(Vec3::xz), self.half_widths[0].max(self.half_widths[1]) + margin);
        [from.min(to) - reach, from.max(to) + reach]
    }
}

/// Across a corridor, in metres.
#[derive(Clone, Copy, PartialEq)]
struct Section {
    shoulder: f32,
    /// 0 for a road.
    depth: f32,
    verge: f32,
    layer: Option<usize>,
}

pub struct Corridor {
    section: Section,
    stretches: Vec<Stretch>,
    by_square: HashMap<IVec2, Vec<usize>>,
    extent: Area,
}

fn squares(area: Area) -> impl Iterator<Item = IVec2> {
    let [first, last] = area.map(|corner| (corner / SQUARE).floor().as_ivec2());
    (first.y..=last.y).flat_map(move |z| (first.x..=last.x).map(move |x| IVec2::new(x, z)))
}

impl Corridor {
    pub(crate) fn curve_of(spline: &Spline) -> Curve {
        spline.sampled(6.0, 6.0)
    }

    /// None for a spline that is neither a road nor a river.
    pub fn new(spline: &Spline) -> Option<Self> {
        let values = spline.purpose.shapes_ground().then(|| spline.purpose.schema().resolve(&spline.properties))?;
        let section = Section {
            shoulder: values.get(SHOULDER),
            depth: spline.purpose.schema().get(DEPTH, &spline.properties),
            verge: values.get(VERGE),
            layer: (values.get(LAYER).round() as usize).checked_sub(1),
        };
        let stretches = Vec::from_iter(Self::curve_of(spline).pieces().map(|ends| Stretch {
            ends: ends.map(|end| end.position.as_vec3()),
            half_widths: ends.map(|end| end.width as f32 * values.get(WIDTH) / 2.0),
        }));
        let mut corridor = Self { section, stretches, by_square: HashMap::default(), extent: [Vec2::MAX, Vec2::MIN] };
        for (index, stretch) in corridor.stretches.iter().enumerate() {
            let area = stretch.area(corridor.reach());
            corridor.extent = [corridor.extent[0].min(area[0]), corridor.extent[1].max(area[1])];
            squares(area).for_each(|square| corridor.by_square.entry(square).or_default().push(index));
        }
        Some(corridor)
    }

    /// Beyond its edge, in metres.
    fn reach(&self) -> f32 {
        self.section.shoulder.max(self.section.verge) + 2.0
    }

    /// No tree stands nearer to its edge, in metres.
    pub fn verge(&self) -> f32 {
        self.section.verge
    }

    /// Those that may affect an area, in order.
    pub fn stretches_in(&self, [min, max]: Area) -> impl Iterator<Item = &Stretch> {
        let near = squares([min.max(self.extent[0]), max.min(self.extent[1])]);
        let filed = near.filter_map(|square| self.by_square.get(&square)).flatten();
        BTreeSet::from_iter(filed).into_iter().map(|index| &self.stretches[*index])
    }

    /// Where the two may treat the ground differently.
    pub fn differences(both: [Option<&Self>; 2]) -> Vec<Area> {
        let mut areas = Vec::new();
        for (own, other) in [(both[0], both[1]), (both[1], both[0])] {
            let Some(own) = own else { continue };
            let shared =
                other.filter(|other| other.section == own.section).into_iter().flat_map(|other| &other.stretches);
            let shared = HashSet::<&[u8]>::from_iter(shared.map(bytemuck::bytes_of));
            let changed = own.stretches.iter().filter(|stretch| !shared.contains(bytemuck::bytes_of(*stretch)));
            areas.extend(changed.map(|stretch| stretch.area(own.reach())));
        }
        areas
    }

    fn shape(&self, terrain: &Terrain, chunk: usize, samples: &mut Option<Vec<Sample>>) {
        let (corner, bounds) = (terrain.corner_of(chunk), terrain.chunk_bounds(chunk));
        let mut nearest = Vec::<Option<Nearest>>::new();
        for stretch in self.stretches_in([bounds.min.xz(), bounds.max.xz()]) {
            let [min, max] = stretch.area(self.reach()).map(|at| terrain.in_cells(at) - corner.as_vec2());
            let (first, last) =
                (min.ceil().as_ivec2().max(IVec2::ZERO), max.floor().as_ivec2().min(IVec2::splat(CELLS as i32)));
            nearest.resize((SIDE * SIDE) as usize, None);
            for own in (first.y..=last.y).flat_map(|z| (first.x..=last.x).map(move |x| UVec2::new(x as u32, z as u32)))
            {
                let (found, known) = (
                    stretch.nearest(terrain.point(corner + own, 0.0).xz()),
                    &mut nearest[(own.y * SIDE + own.x) as usize],
                );
                let is_reached = found.distance < found.half_width + self.reach();
                if is_reached && known.is_none_or(|known| found.distance < known.distance) {
                    *known = Some(found);
                }
            }
        }
        for (index, found) in (0..).zip(nearest).filter_map(|(index, found)| Some((index, found?))) {
            let samples = samples.get_or_insert_with(|| terrain.chunks[chunk].samples.clone());
            let at = terrain.point(corner + UVec2::new(index % SIDE, index / SIDE), 0.0).xz();
            self.section.apply(found, at, terrain, &mut samples[index as usize]);
        }
    }
}

impl Section {
    fn apply(
        &self,
        Nearest { distance, half_width, height }: Nearest,
        at: Vec2,
        terrain: &Terrain,
        sample: &mut Sample,
    ) {
        let beyond = distance - half_width;
        let (rise, rim) = match self.depth {
            0.0 => (0.0, 0.0),
            depth if beyond < 0.0 => (-depth * (1.0 - (distance / half_width).powi(2)), BANK[1]),
            _ => (BANK[0] * (beyond / BANK[1]).min(1.0), BANK[1]),
        };
        let (wanted, ground) = (height + rise - terrain.position.y as f32, sample.height());
        // A bed that is deeper already, as at a lake, is neither filled nor banked.
        let is_submerged = self.depth > 0.0 && ground < wanted - rise - self.depth;
        if !is_submerged {
            sample.set_height(wanted.lerp(ground, smoothstep(rim, rim + self.shoulder, beyond)));
        }
        if let Some(layer) = self.layer.filter(|layer| *layer < terrain.layers.len()) {
            let share = smoothstep(rim + 0.7, rim - 0.7, beyond + noise(at * 0.6) * 0.4);
            sample.paint(layer, share);
        }
    }
}

impl Terrain {
    /// One of its chunks, as the corridors leave it one after another. Rivers come last, so that they keep their banks.
    pub(crate) fn shaped_chunk<'a>(&self, index: usize, corridors: impl Iterator<Item = &'a Corridor>) -> Arc<Chunk> {
        let (mut samples, mut corridors) = (None, Vec::from_iter(corridors));
        corridors.sort_by_key(|corridor| corridor.section.depth > 0.0);
        corridors.into_iter().for_each(|corridor| corridor.shape(self, index, &mut samples));
        samples.map_or_else(|| self.chunks[index].clone(), Chunk::new)
    }
}
