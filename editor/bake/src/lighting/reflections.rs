//! Reflection probes: where they go, and what they see of the lit level and its still models.

use std::sync::{Arc, LazyLock};

use foldhash::HashMap;
use glam::{UVec2, Vec2, Vec3, Vec4};
use rayon::prelude::*;
use transom_core::{Bounds, Id};
use transom_level::{Kind, Placement};
use transom_scene::Lighting;
use transom_scene::lighting::{
    LightModel, NONE, ProbeLight, REFLECTION_SIDES, Received, Reflection, Rgb9e5, Span, cube_light, facing_of,
};

use super::bvh::{Bvh, Quad};
use super::chart::{Chart, Site};
use super::direct::SIDES;
use super::inputs::{Inputs, Lights, Paint};
use super::meshes;
use super::rays::Rays;
use super::solve::LitChart;
use super::tracer::{FAR, Fan, Seen, Tracer};

const MAX_PLACED: usize = 96;
/// So many rooms get one even if nothing in them is glossy, for what may be carried in.
const ALWAYS_PLACED: usize = 4;
/// One that is placed by itself serves no further than this, in metres.
const REACH: f32 = 16.0;
/// Of still models. The rest do not show.
const MAX_TRIANGLES: usize = 100_000;
/// Of the cosine by which the blurred map is filtered.
const LOBE_POWER: i32 = 40;

#[derive(Clone, Copy, PartialEq)]
struct Place {
    position: Vec3,
    bounds: Bounds,
    /// What it serves.
    influence: Bounds,
}

#[derive(Clone, Copy)]
enum Sight {
    Sky,
    Black,
    /// By the chart's index among all.
    Chart(usize, Site),
    Model(usize, Paint, Site),
}

/// What the probes see, which holds until the geometry changes.
#[derive(Default)]
pub(super) struct Reflections {
    places: Vec<Place>,
    sights: Vec<Vec<Sight>>,
    /// The middles of the models that are seen.
    models: Vec<Vec3>,
}

/// The still models that have no charts.
pub(super) fn small_models(inputs: &Inputs, large: impl Fn(&Id) -> bool) -> Vec<&Placement> {
    let small = inputs.items.iter().filter(|(id, _)| !large(id));
    let models =
        small.filter_map(|(_, item)| if let Kind::Model(model) = &item.object.kind { Some(model) } else { None });
    models.filter(|model| !inputs.is_stored(model.transform.position.as_vec3())).collect()
}

impl Reflections {
    pub fn new(inputs: &Inputs, tracer: &Tracer, charts: &[LitChart], models: &[&Placement]) -> Self {
        let mut known = HashMap::default();
        let mut describe = |placement: &Placement| {
            let (model, is_glossy) = known.entry(placement.model.clone()).or_insert_with(|| {
                let model = inputs.assets.model(&placement.model);
                let is_glossy = model.skins.iter().flatten().any(|material| Paint::of(material).is_glossy);
                (model, is_glossy)
            });
            let triangles = model.triangle_count();
            (
                placement.transform.matrix().transform_point3(Arc::as_ref(model).bounds(None).center()),
                *is_glossy,
                triangles,
            )
        };
        let described = Vec::from_iter(models.iter().map(|model| describe(model)));
        let is_glossy = |own: &&LitChart| own.chart.polygons.iter().any(|polygon| polygon.paint.is_glossy);
        let glossy = charts.iter().filter(is_glossy).map(|own| own.chart.middle().position);
        let glossy = Vec::from_iter(glossy.chain(described.iter().filter(|model| model.1).map(|model| model.0)));
        let places = place(&inputs.lights, tracer, charts, &glossy);

        let (mut quads, mut owners, mut middles) = (Vec::new(), Vec::new(), Vec::new());
        for (model, (middle, _, triangles)) in models.iter().zip(described) {
            if owners.len() + triangles > MAX_TRIANGLES || nearest_place(&places, middle).is_none() {
                continue;
            }
            for triangle in meshes::of_model(model, &inputs.assets).iter().filter(|own| own.paint.is_opaque) {
                let (corners, normal) =
                    (triangle.corners.map(|own| own.as_vec3()), triangle.cross().normalize_or_zero());
                quads.extend(Quad::fan(&corners, normal.as_vec3(), owners.len() as u32));
                owners.push((middles.len(), triangle.paint));
            }
            middles.push(middle);
        }
        let (of_models, side) = (Bvh::new(quads), REFLECTION_SIDES[0]);
        let look = |origin: Vec3, texel: u32| {
            let direction = direction_of(texel, side);
            let site = |distance: f32, normal| Site { position: origin + direction * distance, normal };
            let (sight, distance) = match tracer.look(origin, direction) {
                Seen::Sky { .. } => (Sight::Sky, FAR),
                Seen::Face { distance, is_front: false, .. } => (Sight::Black, distance),
                Seen::Face { chart, distance, normal, .. } => (Sight::Chart(chart, site(distance, normal)), distance),
            };
            let model =
                of_models.cast(origin, direction, distance).map(|hit| (hit, of_models.quads[hit.quad as usize]));
            // From inside a model, the probe sees through it.
            model.filter(|(_, quad)| quad.normal.dot(direction.into()) < 0.0).map_or(sight, |(hit, quad)| {
                let (model, paint) = owners[quad.owner as usize];
                Sight::Model(model, paint, site(hit.distance, quad.normal.into()))
            })
        };
        let sights = places.par_iter().map(|own| (0..side * side).map(|texel| look(own.position, texel)).collect());
        Self { sights: sights.collect(), places, models: middles }
    }

    pub fn rays(&self) -> usize {
        self.sights.iter().map(Vec::len).sum()
    }

    /// `slots` has each chart's index in the lighting.
    pub fn add_to(&self, lighting: &mut Lighting, lights: &Lights, tracer: &Tracer, slots: &[u32]) {
        let mut strengths = vec![Vec3::ZERO; lighting.layers.len()];
        for still in &lights.lamps {
            let layer = lighting.layers[still.layer as usize];
            strengths[still.layer as usize] += still.lamp.light * layer.at_start / layer.brightness;
        }
        strengths[0] = Vec3::ONE;
        let models = self.models.iter().map(|middle| lighting.light_at(*middle).unwrap_or_default()).collect();
        let shader = Shader { lighting, lights, strengths, models };
        let shade = |sight: &Sight| match *sight {
            Sight::Sky => None,
            Sight::Chart(index, site) if slots[index] != NONE => {
                Some(shader.chart(&tracer.charts[index], slots[index], site))
            }
            Sight::Model(model, paint, site) => Some(shader.model(model, paint, site)),
            Sight::Black | Sight::Chart(..) => Some(Vec3::ZERO),
        };
        let maps: Vec<_> = self.sights.par_iter().map(|own| encode(&Vec::from_iter(own.iter().map(shade)))).collect();
        for (&Place { position, bounds, .. }, texels) in self.places.iter().zip(maps) {
            let first_texel = Span::push(&mut lighting.texels, texels).first;
            lighting.reflections.push(Reflection { position, bounds, first_texel });
        }
        let assign = |light: &mut Received, point: Vec3| {
            if matches!(light.state, Received::LIT | Received::DARK) {
                light.reflection = nearest_place(&self.places, point).map_or(NONE, |index| index as u32);
            }
        };
        for (chart, slot) in tracer.charts.iter().zip(slots) {
            if let Some(baked) = lighting.charts.get_mut(*slot as usize) {
                let Site { position, normal } = chart.middle();
                assign(&mut baked.light, position + normal * 0.05);
            }
        }
        lighting.probes.all.iter_mut().for_each(|probe| assign(&mut probe.light, probe.position));
    }
}

/// The first that serves a point, since those that matter most come first.
fn nearest_place(places: &[Place], point: Vec3) -> Option<usize> {
    places.iter().position(|place| place.influence.distance_to(point) == 0.0)
}

/// Those placed by hand, the smallest first, and then one over the most open floor that none serves yet, and so on.
fn place(lights: &Lights, tracer: &Tracer, charts: &[LitChart], glossy: &[Vec3]) -> Vec<Place> {
    let by_hand = lights.reflections.iter().take(MAX_PLACED);
    let mut places = Vec::from_iter(by_hand.map(|&bounds| Place {
        position: bounds.center(),
        bounds,
        influence: bounds.grown(0.01),
    }));
    places.sort_by(|a, b| a.bounds.size().element_product().total_cmp(&b.bounds.size().element_product()));
    let floors = charts.iter().filter(|own| own.chart.facing == facing_of(Vec3::Y));
    let probes = floors.flat_map(|own| &own.rays.probes).filter(|probe| !probe.is_buried);
    // In the open there is only the sky to mirror.
    let mut candidates = Vec::from_iter(probes.filter(|probe| Rays::openness(&probe.hits) < 0.45));
    candidates.sort_by(|a, b| b.clearance.total_cmp(&a.clearance));
    let mut tried = places.clone();
    for probe in candidates {
        if places.len() >= MAX_PLACED || tried.len() >= MAX_PLACED * 16 {
            break;
        } else if nearest_place(&tried, probe.position).is_some() {
            continue;
        }
        let position = probe.position + Vec3::Y * (tracer.room(probe.position, Vec3::Y, 2.5) - 0.6).max(0.0) / 2.0;
        let bounds = room_around(tracer, position);
        let influence = bounds.overlap(Bounds::around(position, REACH)).union(Bounds::around(probe.position, 0.0));
        let own = Place { position, bounds, influence: influence.grown(0.01) };
        let is_wanted =
            |point: &Vec3| own.influence.distance_to(*point) == 0.0 && nearest_place(&places, *point).is_none();
        places.extend((tried.len() < ALWAYS_PLACED || glossy.iter().any(is_wanted)).then_some(own));
        tried.push(own);
    }
    places
}

/// Each side is where most of the rays that way end, so that a pillar or a doorway does not count.
fn room_around(tracer: &Tracer, position: Vec3) -> Bounds {
    let fan = Fan::new(0, 9);
    Bounds::of(SIDES.map(|side| {
        let mut depths = Vec::from_iter((0..fan.count).map(|ray| {
            let direction = (side + fan.around(ray) * 0.4).normalize();
            tracer.room(position, direction, 1000.0) * direction.dot(side)
        }));
        depths.sort_by(f32::total_cmp);
        position + side * depths[fan.count * 2 / 3]
    }))
}

/// From the unit square, with up in its middle. `baked.wgsl` has the way back.
/// In an octahedral map.
fn direction_of(texel: u32, side: u32) -> Vec3 {
    let at = (UVec2::new(texel % side, texel / side).as_vec2() + 0.5) / side as f32 * 2.0 - 1.0;
    let height = 1.0 - at.abs().element_sum();
    let across = if height < 0.0 { (1.0 - Vec2::new(at.y, at.x).abs()) * at.signum() } else { at };
    Vec3::new(across.x, height, across.y).normalize()
}

/// The sharp map, in which None is the sky; the blurred one without the sky; and how much of that is the sky.
fn encode(sharp: &[Option<Vec3>]) -> Vec<Rgb9e5> {
    let [large, small, _] = REFLECTION_SIDES.map(|side| side as usize);
    let (scale, mut blocks) = (large / small, vec![Vec4::ZERO; small * small]);
    for (texel, seen) in sharp.iter().enumerate() {
        let block = texel / large / scale * small + texel % large / scale;
        blocks[block] += seen.map_or(Vec4::W, |light| light.extend(0.0)) / (scale * scale) as f32;
    }
    let blurred = LOBES.iter().map(|lobe| lobe.iter().map(|(block, weight)| blocks[*block] * *weight).sum::<Vec4>());
    let (light, sky): (Vec<_>, Vec<_>) = blurred.map(|own| (own.truncate(), Vec3::splat(own.w))).unzip();
    let sharp = sharp.iter().map(|texel| texel.map_or(Rgb9e5::SKY, Rgb9e5::new));
    sharp.chain(light.into_iter().chain(sky).map(Rgb9e5::new)).collect()
}

/// For each texel of the blurred map, those around its direction with their weights. The map's folds do not show so.
static LOBES: LazyLock<Vec<Vec<(usize, f32)>>> = LazyLock::new(|| {
    let side = REFLECTION_SIDES[1];
    let directions = Vec::from_iter((0..side * side).map(|texel| direction_of(texel, side)));
    let lobe = |middle: &Vec3| {
        let weights = directions.iter().map(|direction| direction.dot(*middle).max(0.0).powi(LOBE_POWER)).enumerate();
        let weights = Vec::from_iter(weights.filter(|(_, weight)| *weight > 0.02));
        let sum: f32 = weights.iter().map(|(_, weight)| weight).sum();
        weights.into_iter().map(|(texel, weight)| (texel, weight / sum)).collect()
    };
    directions.iter().map(lobe).collect()
});

/// Lights a point as the renderer would at the start of a game, with no gloss.
struct Shader<'a> {
    lighting: &'a Lighting,
    lights: &'a Lights,
    strengths: Vec<Vec3>,
    models: Vec<ProbeLight>,
}

impl Shader<'_> {
    fn direct(&self, lamp: u32, Site { position, normal }: Site) -> Vec3 {
        let incidence = |toward: Vec3| self.lights.model.incidence(normal.dot(toward.normalize_or_zero()));
        match (self.lights.lamps.get(lamp as usize), self.lights.sun) {
            (Some(still), _) => {
                let share = still.lamp.strength_at(position) * incidence(still.lamp.position - position);
                still.lamp.light * share * self.lighting.layers[still.layer as usize].at_start
            }
            (None, sun) => sun.map_or(Vec3::ZERO, |sun| sun.light * incidence(-sun.direction)),
        }
    }

    fn leaving(&self, arriving: Vec3, albedo: Vec3, glow: Vec3) -> Vec3 {
        let is_displayed = self.lights.model == LightModel::Quake;
        albedo * if is_displayed { arriving.min(Vec3::splat(2.0)) * arriving.min(Vec3::splat(2.0)) } else { arriving }
            + glow
    }

    fn model(&self, model: usize, paint: Paint, site: Site) -> Vec3 {
        let light = &self.models[model];
        let direct: Vec3 = light.lamps.iter().map(|(lamp, seen)| self.direct(*lamp, site) * *seen).sum();
        self.leaving(direct + cube_light(&light.cube(&self.strengths), site.normal), paint.albedo, paint.glow)
    }

    fn chart(&self, chart: &Chart, slot: u32, site: Site) -> Vec3 {
        let baked = &self.lighting.charts[slot as usize];
        if baked.light.state == Received::OUTSIDE {
            return Vec3::ZERO;
        }
        let arriving = self.lighting.on_chart(baked, site.position, &self.strengths, |lamp| self.direct(lamp, site));
        let patch = &chart.patches()[chart.patch_at(site.position) as usize];
        self.leaving(arriving, patch.albedo, patch.glow)
    }
}
