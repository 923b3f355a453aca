//! The charts of a level in one order, and rays against them.

use std::sync::{Arc, LazyLock};

use glam::{Vec2, Vec3};
use transom_core::Bounds;

use super::bvh::{Bvh, Quad};
use super::chart::{Chart, Site, Surface};
use super::cutting::sort_key;

/// Beyond any level, in metres.
pub(super) const FAR: f32 = 1e6;

pub(super) enum Seen {
    /// With `is_void`, through no face at all.
    Sky {
        is_void: bool,
    },
    Face {
        chart: usize,
        distance: f32,
        normal: Vec3,
        is_front: bool,
    },
}

#[derive(Default)]
pub(super) struct Tracer {
    pub charts: Vec<Arc<Chart>>,
    pub bvh: Bvh,
    has_sky_faces: bool,
}

impl Tracer {
    pub fn new<'a>(charts: impl Iterator<Item = &'a Arc<Chart>>) -> Self {
        let mut charts = Vec::from_iter(charts.cloned());
        charts.sort_by_cached_key(|chart| sort_key(chart));
        charts.dedup_by_key(|chart| chart.key);
        let mut quads = Vec::new();
        for (index, chart) in (0..).zip(&charts) {
            for polygon in chart.polygons.iter().filter(|polygon| polygon.blocks) {
                let corners = Vec::from_iter(polygon.corners.iter().map(|corner| chart.point(polygon, *corner)));
                quads.extend(Quad::fan(&corners, polygon.normal, index));
            }
        }
        let has_sky_faces = charts.iter().any(|chart| chart.surface == Surface::Sky);
        Self { bvh: Bvh::new(quads), charts, has_sky_faces }
    }

    /// Along a unit direction.
    #[inline]
    pub fn look(&self, origin: Vec3, direction: Vec3) -> Seen {
        let Some(hit) = self.bvh.cast(origin, direction, FAR) else { return Seen::Sky { is_void: true } };
        let quad = &self.bvh.quads[hit.quad as usize];
        let (chart, normal) = (quad.owner as usize, Vec3::from(quad.normal));
        if self.has_sky_faces && self.charts[chart].surface == Surface::Sky {
            return Seen::Sky { is_void: false };
        }
        Seen::Face { chart, distance: hit.distance, normal, is_front: normal.dot(direction) < 0.0 }
    }

    /// How far a ray goes, up to a limit.
    pub fn room(&self, origin: Vec3, direction: Vec3, limit: f32) -> f32 {
        self.bvh.cast(origin, direction, limit).map_or(limit, |hit| hit.distance)
    }

    /// `last` is as in [`Bvh::blocks`].
    pub fn sees_sky(&self, origin: Vec3, direction: Vec3, last: &mut u32) -> bool {
        match self.has_sky_faces {
            true => matches!(self.look(origin, direction), Seen::Sky { .. }),
            false => !self.bvh.blocks(origin, origin + direction * FAR, last),
        }
    }
}

/// Mixes two numbers into one that looks random.
pub(super) fn mix(key: u64, index: usize) -> u64 {
    xxhash_rust::xxh3::xxh3_64_with_seed(&(index as u64).to_le_bytes(), key)
}

/// Unit vectors, each turned from the one before by the golden angle. Made by arithmetic alone, which is the same on
/// every machine.
static SPIRAL: LazyLock<[Vec2; 256]> = LazyLock::new(|| {
    let (step, mut next) = (glam::DVec2::new(-0.737_368_878_078_319_7, 0.675_490_294_261_523_8), glam::DVec2::X);
    std::array::from_fn(|_| {
        next = next.rotate(step);
        next.as_vec2()
    })
});

/// Up to 256 directions that are spread evenly, and turned by a seed.
#[derive(Clone, Copy)]
pub(super) struct Fan {
    spiral: &'static [Vec2; 256],
    turn: Vec2,
    shift: f32,
    pub count: usize,
}

impl Fan {
    pub fn new(seed: u64, count: usize) -> Self {
        let shift = ((seed >> 8 & 255) as f32 + 0.5) / 256.0;
        Self { spiral: &SPIRAL, turn: SPIRAL[(seed & 255) as usize], shift, count }
    }

    fn polar(&self, index: usize) -> (Vec2, f32) {
        (self.spiral[index & 255].rotate(self.turn), (index as f32 + self.shift) / self.count as f32)
    }

    /// Denser toward the normal, by the cosine.
    #[inline]
    pub fn above(&self, site: &Site, index: usize) -> Vec3 {
        let ((around, share), (right, up)) = (self.polar(index), site.normal.any_orthonormal_pair());
        (right * around.x + up * around.y) * share.sqrt() + site.normal * (1.0 - share).sqrt()
    }

    pub fn around(&self, index: usize) -> Vec3 {
        let (around, share) = self.polar(index);
        let (height, across) = (1.0 - 2.0 * share, 2.0 * (share * (1.0 - share)).sqrt());
        Vec3::new(around.x * across, height, around.y * across)
    }
}

/// Where charts have come or gone since the last run.
#[derive(Default)]
pub(super) struct Changed(Vec<Bounds>);

impl Changed {
    const MOST_BOXES: usize = 8;

    pub fn new(all: impl Iterator<Item = Bounds>) -> Self {
        let mut boxes = Vec::<Bounds>::new();
        for bounds in all.map(|bounds| bounds.grown(0.01 + 8.0 * super::chart::rounding_at(bounds.max))) {
            let growth = |other: &Bounds| other.union(bounds).size().element_sum() - other.size().element_sum();
            let is_full = boxes.len() == Self::MOST_BOXES;
            match boxes.iter_mut().min_by(|a, b| growth(a).total_cmp(&growth(b))) {
                Some(nearest) if is_full || nearest.touches(bounds) => *nearest = nearest.union(bounds),
                _ => boxes.push(bounds),
            }
        }
        Self(boxes)
    }

    pub fn touches(&self, bounds: Bounds) -> bool {
        self.0.iter().any(|changed| changed.touches(bounds))
    }

    /// Whether a box of this half size may meet one on its way from `from` to `from + path`.
    pub fn crossed(&self, from: Vec3, path: Vec3, half: Vec3) -> bool {
        let inverse = Vec3::select(path.abs().cmplt(Vec3::splat(1e-12)), Vec3::splat(1e12), path.recip());
        self.0.iter().any(|changed| {
            let [low, high] = [changed.min - half, changed.max + half].map(|corner| (corner - from) * inverse);
            low.min(high).max_element().max(0.0) <= low.max(high).min_element().min(1.0)
        })
    }
}
