//! What each lamp, the sun and each glowing face gives a chart straight away, and the masks of their shadows.
//!
//! All is kept for a source of brightness 1, so changing a colour traces nothing.

use std::sync::Arc;

use glam::{UVec2, Vec2, Vec3};
use transom_core::{Bounds, Lamp};
use transom_geometry::SpatialIndex;
use transom_scene::lighting::{LightModel, MASK_SCALE, MAX_LAMPS_LISTED, NONE, mask_share};
use xxhash_rust::xxh3::xxh3_64_with_seed;

use super::chart::{Chart, Site};
use super::glow::Glow;
use super::inputs::Lights;
use super::polygon;
use super::rays::{PROBE_LIFT, Rays};
use super::tracer::{Changed, FAR, Tracer, mix};

/// Of those in range of a chart, the strongest this many are tried.
const MAX_SOURCES_TRIED: usize = 320;
/// The brightest. Bounced rays pick up the rest.
const MAX_GLOWS: usize = 1024;
/// A probe lists a lamp from this far beyond its range, in metres, since it stands for what is around it.
const PROBE_MARGIN: f32 = 2.0;
/// How often the way between two samples is halved to find a shadow's edge.
const EDGE_HALVINGS: i32 = 4;

pub(super) enum Shape {
    /// With its index among the lamps.
    Lamp(Lamp, u32),
    /// The way to it.
    Sun(Vec3),
    Glow(Glow),
}

pub(super) struct Source {
    /// Of all that its [`Direct`]s depend on.
    key: u64,
    pub shape: Shape,
    /// What goes into its layer.
    pub light: Vec3,
    pub layer: u32,
}

impl Source {
    /// What the lists of charts call it. None for a glow, which is in the lightmap.
    pub fn listed_as(&self) -> Option<u32> {
        match self.shape {
            Shape::Lamp(_, index) => Some(index),
            Shape::Sun(_) => Some(NONE),
            Shape::Glow(_) => None,
        }
    }

    /// The most that it may give anything in a box.
    fn estimate(&self, bounds: Bounds) -> f32 {
        let share = match &self.shape {
            Shape::Lamp(lamp, _) => lamp.falloff_at(bounds.distance_to(lamp.position)),
            Shape::Sun(_) => f32::INFINITY,
            Shape::Glow(glow) => 1.0 / (1.0 + bounds.distance_to(glow.bounds.center()).powi(2)),
        };
        share * self.light.max_element().max(1e-9)
    }

    fn may_pass(&self, changed: &Changed, bounds: Bounds) -> bool {
        let (center, half) = (bounds.center(), bounds.size() / 2.0);
        match &self.shape {
            Shape::Lamp(lamp, _) => changed.crossed(center, lamp.position - center, half),
            Shape::Sun(direction) => changed.crossed(center, *direction * FAR, half),
            Shape::Glow(glow) => {
                changed.crossed(center, glow.bounds.center() - center, half.max(glow.bounds.size() / 2.0))
            }
        }
    }
}

pub(super) struct Sources {
    pub all: Vec<Source>,
    /// For each chart, whether its glow is one of these.
    pub is_sampled: Vec<bool>,
    pub model: LightModel,
    index: SpatialIndex<u32>,
}

impl Sources {
    pub fn new(lights: &Lights, tracer: &Tracer, is_lit: impl Fn(usize) -> bool) -> Self {
        let key = |numbers: &[f32]| xxh3_64_with_seed(bytemuck::cast_slice(numbers), lights.model as u64);
        let mut all = Vec::from_iter(lights.sun.map(|sun| Source {
            key: key(&sun.direction.to_array()),
            shape: Shape::Sun(-sun.direction),
            light: sun.light,
            layer: 0,
        }));
        all.extend((0..).zip(&lights.lamps).map(|(index, still)| {
            let lamp = still.lamp;
            let rest = [lamp.range, lamp.radius, lamp.falloff as u8 as f32];
            let key =
                key(&[&lamp.position.to_array()[..], &lamp.direction.to_array(), &lamp.cone_cosines(), &rest].concat());
            let light = if still.layer == 0 { lamp.light } else { Vec3::splat(lamp.light.max_element()) };
            Source { key, shape: Shape::Lamp(lamp, index), light, layer: still.layer }
        }));
        let lit = tracer.charts.iter().enumerate().filter(|(index, _)| is_lit(*index));
        let mut glows = Vec::from_iter(lit.filter_map(|(index, chart)| Some((index, Glow::of(chart)?))));
        let power = |(index, glow): &(usize, Glow)| glow.radiance.max_element() * tracer.charts[*index].area;
        glows.sort_by(|a, b| power(b).total_cmp(&power(a)));
        let mut is_sampled = vec![false; tracer.charts.len()];
        for (index, glow) in glows.into_iter().take(MAX_GLOWS) {
            let (key, light) = (tracer.charts[index].key ^ key(&[glow.radiance.max_element()]), glow.radiance);
            is_sampled[index] = true;
            all.push(Source { key, shape: Shape::Glow(glow), light, layer: 0 });
        }
        let mut index = SpatialIndex::default();
        for (number, source) in (0..).zip(&all) {
            let reach = match &source.shape {
                Shape::Lamp(lamp, _) => lamp.bounds().grown(PROBE_MARGIN),
                Shape::Sun(_) => Bounds::around(Vec3::ZERO, FAR),
                Shape::Glow(glow) => glow.reach,
            };
            index.set(number, Some(reach.into()));
        }
        Self { all, is_sampled, model: lights.model, index }
    }
}

/// What one source gives one chart.
#[derive(Default)]
pub(super) struct Direct {
    /// The mean on each patch. Empty if none of the chart is reached.
    pub patches: Vec<f32>,
    /// Empty if nothing is in shadow.
    pub mask: Vec<u8>,
    /// For each probe that is reached, its index and what each side gets from a glow.
    pub probes: Vec<(usize, [f32; 6])>,
}

#[derive(Default)]
pub(super) struct Shadows {
    /// By the source's key. None for one that gives nothing.
    known: Vec<(u64, Option<Arc<Direct>>)>,
    /// Those that give something, each with its index among the sources.
    pub reaching: Vec<(u32, Arc<Direct>)>,
    /// Some were left out.
    pub is_crowded: bool,
}

impl Shadows {
    /// Gives how many rays it traced.
    pub fn update(
        &mut self,
        chart: &Chart,
        rays: &Rays,
        sources: &Sources,
        tracer: &Tracer,
        changed: &Changed,
    ) -> usize {
        let around = chart.bounds.grown(PROBE_LIFT * 2.0 + chart.texel);
        let mut near = Vec::from_iter(sources.index.overlapping(chart.bounds.into()));
        let source = |index: u32| &sources.all[index as usize];
        near.retain(|index| match &source(*index).shape {
            Shape::Lamp(lamp, _) => chart.bounds.distance_to(lamp.position) < lamp.range + PROBE_MARGIN,
            _ => true,
        });
        near.sort_unstable();
        if near.len() > MAX_LAMPS_LISTED {
            near.sort_by_cached_key(|index| std::cmp::Reverse(source(*index).estimate(chart.bounds).to_bits()));
        }
        let before = std::mem::take(self);
        let mut shader = Shader { chart, rays, tracer, model: sources.model, lattice: None, traced: 0 };
        let mut listed = 0;
        for (tried, index) in near.into_iter().enumerate() {
            let own = source(index);
            if tried == MAX_SOURCES_TRIED || listed == MAX_LAMPS_LISTED {
                self.is_crowded = own.listed_as().is_some() && own.estimate(chart.bounds) > 0.0;
                break;
            }
            let direct = match before.known.binary_search_by_key(&own.key, |(key, _)| *key) {
                Ok(known) if !own.may_pass(changed, around) => before.known[known].1.clone(),
                _ => shader.direct(own).map(Arc::new),
            };
            listed += usize::from(direct.is_some() && own.listed_as().is_some());
            self.reaching.extend(direct.clone().map(|direct| (index, direct)));
            self.known.push((own.key, direct));
        }
        self.known.sort_unstable_by_key(|(key, _)| *key);
        self.known.shrink_to_fit();
        shader.traced
    }
}

/// A point of a mask.
#[derive(Clone, Copy)]
struct Sample {
    site: Site,
    /// The square of how far outside the chart it lies.
    outside: f32,
}

struct Shader<'a> {
    chart: &'a Chart,
    rays: &'a Rays,
    tracer: &'a Tracer,
    model: LightModel,
    /// Made when first needed. None for a point that no pixel reads.
    lattice: Option<Vec<Option<Sample>>>,
    traced: usize,
}

pub(super) fn mask_size(chart: &Chart) -> UVec2 {
    chart.cells * MASK_SCALE + 1
}

impl Shader<'_> {
    fn direct(&mut self, source: &Source) -> Option<Direct> {
        let (tracer, model, mut last) = (self.tracer, self.model, NONE);
        let probes = self.rays.probes.iter().map(|own| own.position).enumerate();
        self.traced += self.rays.probes.len();
        let direct = match &source.shape {
            Shape::Lamp(lamp, _) => {
                let mut sees = |point: Vec3| !tracer.bvh.blocks(point, lamp.position, &mut last);
                let near = probes.filter(|(_, at)| at.distance(lamp.position) < lamp.range + PROBE_MARGIN && sees(*at));
                let probes = near.map(|(index, _)| (index, [0.0; 6])).collect();
                let strength = |site: &Site| {
                    let cosine = site.normal.dot((lamp.position - site.position).normalize_or_zero());
                    model.incidence(cosine) * lamp.strength_at(site.position)
                };
                let is_in_range = self.chart.bounds.distance_to(lamp.position) < lamp.range;
                let faces = |site: &Site| site.normal.dot(lamp.position - site.position) > -0.01;
                Direct { probes, ..if is_in_range { self.masked(faces, sees, strength) } else { Direct::default() } }
            }
            Shape::Sun(direction) => {
                let mut sees = |point: Vec3| tracer.sees_sky(point, *direction, &mut last);
                let probes = probes.filter(|(_, at)| sees(*at)).map(|(index, _)| (index, [0.0; 6])).collect();
                let faces = |site: &Site| site.normal.dot(*direction) > 0.0;
                let mut direct = self.masked(faces, &mut sees, |site| model.incidence(site.normal.dot(*direction)));
                // A beam that falls between the samples still shows in the shadow map, if the sun is listed.
                let mut sites =
                    self.chart.patches().iter().filter(|patch| patch.coverage > 0.0).flat_map(|own| own.sites);
                if direct.patches.is_empty() && sites.any(|site| faces(&site) && sees(site.position)) {
                    direct.patches = vec![0.0; self.chart.patch_count()];
                    direct.mask = vec![0; mask_size(self.chart).element_product() as usize];
                }
                Direct { probes, ..direct }
            }
            Shape::Glow(glow) => self.glowing(glow, probes.collect()),
        };
        (!direct.patches.is_empty() || !direct.probes.is_empty()).then_some(direct)
    }

    fn glowing(&mut self, glow: &Glow, probes: Vec<(usize, Vec3)>) -> Direct {
        let (chart, mut last, mut sampled) = (self.chart, NONE, 0);
        let mut share = |site: Site| {
            let form_factor = glow.form_factor(site);
            sampled += 1;
            if form_factor == 0.0 {
                return 0.0;
            }
            let (seen, rays) = glow.visibility(self.tracer, site, form_factor, mix(chart.key, sampled), &mut last);
            self.traced += rays;
            form_factor * seen
        };
        let mut patches = Vec::from_iter(chart.patches().iter().map(|patch| {
            // From afar it changes little across a patch.
            let is_near = glow.bounds.distance_to(patch.sites[0].position) < chart.texel * 8.0;
            let sites = &patch.sites[..if is_near { 4 } else { 1 }];
            if patch.coverage > 0.0 {
                sites.iter().map(|site| share(*site)).sum::<f32>() / sites.len() as f32
            } else {
                0.0
            }
        }));
        if patches.iter().all(|share| *share == 0.0) {
            patches = Vec::new();
        }
        let sides = |(index, position)| (index, SIDES.map(|normal| share(Site { position, normal })));
        let probes = probes.into_iter().map(sides).filter(|(_, sides)| *sides != [0.0; 6]).collect();
        Direct { patches, mask: Vec::new(), probes }
    }

    /// Every second sample is traced, then those between that differ, and then more to find where the shadow's edge lies.
    fn masked(
        &mut self,
        faces: impl Fn(&Site) -> bool,
        mut sees: impl FnMut(Vec3) -> bool,
        strength: impl Fn(&Site) -> f32,
    ) -> Direct {
        let chart = self.chart;
        if !chart.polygons.iter().any(|own| own.corners.iter().any(|corner| faces(&chart.site(own, *corner)))) {
            return Direct::default();
        }
        let (size, traced) = (mask_size(chart), &mut self.traced);
        let lattice = self.lattice.get_or_insert_with(|| lattice(chart, self.tracer, traced));
        let mut sees = |point: Vec3| {
            *traced += 1;
            u8::from(sees(point))
        };
        let index = |x: u32, y: u32| (y * size.x + x) as usize;
        let places = || (0..size.y).flat_map(|y| (0..size.x).map(move |x| (x, y)));
        let mut seen = vec![None; lattice.len()];
        for (x, y) in places().filter(|(x, y)| (x | y) & 1 == 0) {
            seen[index(x, y)] = lattice[index(x, y)].map(|sample| sees(sample.site.position));
        }
        for (x, y) in places().filter(|(x, y)| (x | y) & 1 == 1) {
            let Some(sample) = &lattice[index(x, y)] else { continue };
            let ([left, right], [below, above]) = ([x & !1, (x + 1) & !1], [y & !1, (y + 1) & !1]);
            let corners = [index(left, below), index(right, below), index(left, above), index(right, above)];
            let agreed = seen[corners[0]].filter(|first| corners.iter().all(|corner| seen[*corner] == Some(*first)));
            seen[index(x, y)] = Some(agreed.unwrap_or_else(|| sees(sample.site.position)));
        }
        if !seen.contains(&Some(1)) {
            return Direct::default();
        }
        let mask = if seen.contains(&Some(0)) { distance_mask(size, lattice, &seen, sees) } else { Vec::new() };
        let lit_at = |x: u32, y: u32| {
            let share = mask.get(index(x, y)).map_or(1.0, |byte| mask_share(*byte));
            lattice[index(x, y)].map(|sample| if share > 0.0 { share * strength(&sample.site) } else { 0.0 })
        };
        let lit = Vec::from_iter(places().map(|(x, y)| lit_at(x, y)));
        let mean = |cell: UVec2| {
            let (mut sum, mut all) = (0.0, 1e-6);
            for (x, y) in (0..=MASK_SCALE).flat_map(|y| (0..=MASK_SCALE).map(move |x| (x, y))) {
                let Some(light) = lit[index(cell.x * MASK_SCALE + x, cell.y * MASK_SCALE + y)] else { continue };
                // The trapezoid rule.
                let weight: f32 = [x, y].map(|at| if at % MASK_SCALE == 0 { 0.5 } else { 1.0 }).iter().product();
                (sum, all) = (sum + light * weight, all + weight);
            }
            sum / all
        };
        let cells = (0..chart.cells.y).flat_map(|y| (0..chart.cells.x).map(move |x| UVec2::new(x, y)));
        Direct { patches: cells.map(mean).collect(), mask, probes: Vec::new() }
    }
}

/// As [`mask_share`] reads it. `seen` is 1 for each sample that is lit.
fn distance_mask(
    size: UVec2,
    lattice: &[Option<Sample>],
    seen: &[Option<u8>],
    mut sees: impl FnMut(Vec3) -> u8,
) -> Vec<u8> {
    // For each sample, the way to the edge along each axis.
    let (mut ways, width) = (vec![Vec2::INFINITY; seen.len()], size.x as usize);
    for (index, own) in seen.iter().enumerate().filter_map(|(index, own)| Some((index, (*own)?))) {
        let right = ((index + 1) % width > 0).then_some((0, index + 1));
        for (axis, next) in right.into_iter().chain([(1, index + width)]) {
            if seen.get(next) != Some(&Some(1 - own)) {
                continue;
            }
            let (Some(from), Some(to)) = (lattice[index], lattice[next]) else { continue };
            let edge = (2..2 + EDGE_HALVINGS).fold(0.5, |share: f32, halving| {
                let is_alike = sees(from.site.position.lerp(to.site.position, share)) == own;
                share + if is_alike { 1.0 } else { -1.0 } / (1 << halving) as f32
            });
            ways[index][axis] = ways[index][axis].min(edge);
            ways[next][axis] = ways[next][axis].min(1.0 - edge);
        }
    }
    let sample = |(seen, ways): (&Option<u8>, Vec2)| {
        let distance = ways.recip().length_recip().min(1.0);
        seen.map_or(0, |seen| (127.5 + if seen == 1 { 127.5 } else { -127.5 } * distance).round() as u8)
    };
    seen.iter().zip(ways).map(sample).collect()
}

pub(super) const SIDES: [Vec3; 6] = [Vec3::X, Vec3::NEG_X, Vec3::Y, Vec3::NEG_Y, Vec3::Z, Vec3::NEG_Z];

/// A sample beyond a chart's edge stays there if nothing is in between, so that the next chart has the same one and
/// no seam shows. Else it is pulled in.
fn lattice(chart: &Chart, tracer: &Tracer, traced: &mut usize) -> Vec<Option<Sample>> {
    let (size, step) = (mask_size(chart), chart.texel / MASK_SCALE as f32);
    let mut samples: Vec<Option<Sample>> = vec![None; size.element_product() as usize];
    for own in &chart.polygons {
        for place in Chart::lattice_around(own, step, size - 1) {
            let wanted = place.as_vec2() * step;
            let at = polygon::nearest(&own.inner, wanted);
            let outside = if chart.is_flat() { at.distance_squared(wanted) } else { own.miss(wanted) };
            let slot = &mut samples[(place.y * size.x + place.x) as usize];
            if outside > (step * 1.5 + 0.02).powi(2) || slot.is_some_and(|known| known.outside <= outside) {
                continue;
            }
            let mut site = chart.site(own, at);
            if chart.is_flat() && at != wanted {
                let further = chart.site(own, wanted + (wanted - at).normalize_or(Vec2::ZERO) * 0.01).position;
                *traced += 1;
                if !tracer.bvh.blocks(site.position, further, &mut { NONE }) {
                    site = chart.site(own, wanted);
                }
            }
            *slot = Some(Sample { site, outside });
        }
    }
    samples
}
