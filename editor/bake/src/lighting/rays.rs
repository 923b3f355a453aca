//! What each patch and probe sees. Hits are kept, so light is solved again with no tracing, and after an edit only the
//! rays that it may have changed are traced.

use glam::{IVec2, Vec3, Vec4};
use transom_core::Bounds;

use super::chart::{Chart, Patch, Site};
use super::tracer::{Changed, FAR, Fan, Seen, Tracer, mix};

/// What a ray has met: one of these, or from [`FIRST_PATCH`] on, a patch.
pub(super) type Target = u32;
pub(super) const BLACK: Target = 0;
/// The ray started inside something, and does not count.
pub(super) const BURIED: Target = 1;
pub(super) const SKY_ABOVE: Target = 2;
pub(super) const SKY_BELOW: Target = 3;
pub(super) const FIRST_PATCH: Target = 4;
/// In a renumbering, what must be traced again.
pub(super) const GONE: Target = u32::MAX;

const RAYS_A_PATCH: f32 = 48.0;
const FEWEST_RAYS_A_PATCH: usize = 12;
/// A small chart has few neighbours to average with.
const FEWEST_RAYS_A_CHART: usize = 96;
pub(super) const RAYS_A_PROBE: usize = 96;
/// How far a probe stands from its surface, in metres, where there is room.
pub(super) const PROBE_LIFT: f32 = 0.6;
const MAX_WALLS: usize = 8;
/// A back face nearer than this, in metres, has the ray's start inside it.
const BURIED_WITHIN: f32 = 1.0;

/// The level as rays see it.
pub(super) struct Targets<'a> {
    pub tracer: &'a Tracer,
    /// For each chart its first patch, or [`BLACK`] if it is not lit.
    pub firsts: &'a [Target],
    /// Multiplies the number of rays.
    pub quality: f32,
}

impl Targets<'_> {
    #[inline]
    pub fn of(&self, seen: &Seen, origin: Vec3, direction: Vec3) -> Target {
        match *seen {
            Seen::Sky { .. } => SKY_ABOVE + u32::from(direction.y < 0.0),
            Seen::Face { is_front: false, distance, .. } if distance < BURIED_WITHIN => BURIED,
            Seen::Face { is_front: true, chart, distance, .. } if self.firsts[chart] != BLACK => {
                self.firsts[chart] + self.tracer.charts[chart].patch_at(origin + direction * distance)
            }
            Seen::Face { .. } => BLACK,
        }
    }
}

pub(super) struct ProbeRays {
    pub position: Vec3,
    pub fan: Fan,
    pub hits: Vec<Target>,
    /// The planes of the nearest faces, about its position.
    pub walls: Vec<Vec4>,
    /// How far the nearest upright face is.
    pub clearance: f32,
    /// It is inside something, and is left out.
    pub is_buried: bool,
}

pub(super) struct Rays {
    /// Patch by patch.
    pub hits: Vec<Target>,
    /// For each patch, how many those are, and how many of them count.
    pub counts: Vec<[u8; 2]>,
    pub probes: Vec<ProbeRays>,
    /// Around the faces that they have met, and around where they start. Loose after an edit.
    pub reach: Bounds,
    has_sky: bool,
}

impl Rays {
    /// Gives how many rays it traced too.
    pub fn new(chart: &Chart, targets: &Targets) -> (Self, usize) {
        let patches = chart.patches();
        let fewest = FEWEST_RAYS_A_CHART / patches.iter().filter(|patch| patch.coverage > 0.0).count().max(1);
        let count = |patch: &Patch| {
            let rays = ((patch.coverage.min(1.0) * RAYS_A_PATCH) as usize).max(fewest).max(FEWEST_RAYS_A_PATCH);
            [if patch.coverage > 0.0 { ((rays as f32 * targets.quality) as u8).next_multiple_of(4) } else { 0 }; 2]
        };
        let counts = Vec::from_iter(patches.iter().map(count));
        let mut rays = Self {
            hits: vec![GONE; counts.iter().map(|[all, _]| usize::from(*all)).sum()],
            counts,
            probes: Vec::new(),
            reach: chart.bounds.grown(PROBE_LIFT * 2.0),
            has_sky: false,
        };
        let traced = rays.trace(chart, targets, None);
        (rays, traced)
    }

    /// After an edit. `renumbered` has what each target is called now.
    pub fn update(&mut self, chart: &Chart, targets: &Targets, renumbered: &[Target], changed: &Changed) -> usize {
        let of_probes = self.probes.iter_mut().flat_map(|probe| &mut probe.hits);
        let mut has_gone = false;
        for hit in self.hits.iter_mut().chain(of_probes) {
            *hit = renumbered[*hit as usize];
            has_gone |= *hit == GONE;
        }
        if has_gone || self.has_sky || changed.touches(self.reach) {
            self.trace(chart, targets, Some(changed))
        } else {
            0
        }
    }

    fn trace(&mut self, chart: &Chart, targets: &Targets, changed: Option<&Changed>) -> usize {
        let (mut traced, mut rest, before) = (0, &mut self.hits[..], self.reach);
        let mut look = |origin: Vec3, direction: Vec3| {
            let seen = targets.tracer.look(origin, direction);
            match seen {
                Seen::Face { distance, .. } => {
                    self.reach = self.reach.union(Bounds::around(origin + direction * distance, 0.0))
                }
                Seen::Sky { .. } => self.has_sky = true,
            }
            traced += 1;
            seen
        };
        let is_stale = |hit: Target, origin: Vec3, direction: Vec3| {
            let length = if matches!(hit, SKY_ABOVE | SKY_BELOW) { FAR } else { before.size().length() };
            hit == GONE || changed.is_none_or(|changed| changed.crossed(origin, direction * length, Vec3::ZERO))
        };
        for (index, (patch, [all, counted])) in chart.patches().iter().zip(&mut self.counts).enumerate() {
            let (hits, fan);
            ((hits, rest), fan) =
                (rest.split_at_mut(usize::from(*all)), Fan::new(mix(chart.key, index), usize::from(*all)));
            for (ray, hit) in hits.iter_mut().enumerate() {
                let site = &patch.sites[ray % 4];
                let direction = fan.above(site, ray);
                if is_stale(*hit, site.position, direction) {
                    *hit = targets.of(&look(site.position, direction), site.position, direction);
                }
            }
            *counted = hits.iter().filter(|hit| **hit != BURIED).count() as u8;
        }
        let mut known = std::mem::take(&mut self.probes).into_iter();
        for (index, site) in probe_sites(chart).into_iter().enumerate() {
            let holds = |probe: &ProbeRays| {
                changed.is_some_and(|changed| !changed.touches(Bounds::around(site.position, PROBE_LIFT * 2.0)))
                    && !probe
                        .hits
                        .iter()
                        .enumerate()
                        .any(|(ray, hit)| is_stale(*hit, probe.position, probe.fan.around(ray)))
            };
            let trace = || ProbeRays::new(site, Fan::new(mix(!chart.key, index), RAYS_A_PROBE), targets, &mut look);
            self.probes.push(known.next().filter(holds).unwrap_or_else(trace));
        }
        traced
    }

    /// The share of its rays that reach the sky.
    pub fn openness(hits: &[Target]) -> f32 {
        hits.iter().filter(|hit| matches!(**hit, SKY_ABOVE | SKY_BELOW)).count() as f32 / hits.len().max(1) as f32
    }
}

/// Floors have a probe at every second texel each way, and walls and ceilings at every fourth.
fn probe_sites(chart: &Chart) -> Vec<Site> {
    let stride = if chart.facing == transom_scene::lighting::facing_of(Vec3::Y) && chart.is_flat() { 2 } else { 4 };
    let is_chosen = |(index, patch): &(usize, &Patch)| {
        let cell =
            chart.corner + IVec2::new(*index as i32 % chart.cells.x as i32, *index as i32 / chart.cells.x as i32);
        cell.rem_euclid(IVec2::splat(stride)) == IVec2::ONE && patch.coverage > 0.4
    };
    let mut sites =
        Vec::from_iter(chart.patches().iter().enumerate().filter(is_chosen).map(|(_, patch)| patch.sites[0]));
    if sites.is_empty() && chart.area > (chart.texel * stride as f32).powi(2) / 4.0 {
        sites.push(chart.middle());
    }
    sites
}

impl ProbeRays {
    fn new(site: Site, fan: Fan, targets: &Targets, look: &mut impl FnMut(Vec3, Vec3) -> Seen) -> Self {
        let position =
            site.position + site.normal * targets.tracer.room(site.position, site.normal, PROBE_LIFT * 2.0) / 2.0;
        let (mut hits, mut faces, mut backs) = (Vec::with_capacity(fan.count), Vec::new(), 0);
        for direction in (0..fan.count).map(|ray| fan.around(ray)) {
            let seen = look(position, direction);
            hits.push(targets.of(&seen, position, direction));
            if let Seen::Face { distance, normal, is_front, .. } = seen {
                backs += usize::from(!is_front);
                faces.push((distance, direction * distance, if is_front { normal } else { -normal }));
            }
        }
        faces.sort_by(|a, b| a.0.total_cmp(&b.0));
        let clearance = faces.iter().find(|(.., normal)| normal.y.abs() < 0.5).map_or(FAR, |(distance, ..)| *distance);
        let mut walls = Vec::<Vec4>::new();
        for (_, offset, normal) in faces {
            if walls.len() < MAX_WALLS && walls.iter().all(|wall| wall.dot(offset.extend(1.0)) > 0.02) {
                walls.push(normal.extend(-normal.dot(offset)));
            }
        }
        Self { position, fan, hits, walls, clearance, is_buried: backs * 3 >= fan.count }
    }
}
