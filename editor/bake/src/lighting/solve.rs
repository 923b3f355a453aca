//! Bounces light between patches along the hits that were kept, one layer at a time.

use std::collections::BTreeMap;

use glam::{Vec3, Vec3A, Vec4};
use rayon::prelude::*;
use transom_core::Bounds;
use transom_scene::lighting::LightModel;

use super::chart::Chart;
use super::direct::{SIDES, Shadows, Shape, Sources};
use super::inputs::Lights;
use super::rays::{BURIED, ProbeRays, Rays, SKY_ABOVE, SKY_BELOW, Target};

const MAX_BOUNCES: usize = 40;
/// A chart that gives off less than this in a bounce is left out of it. The second is for Quake's displayed values.
const CUTOFFS: [f32; 2] = [2e-4, 2e-3];

/// A chart that takes light.
pub(super) struct LitChart<'a> {
    /// Among all charts.
    pub index: usize,
    pub chart: &'a Chart,
    pub first: Target,
    pub rays: &'a Rays,
    pub shadows: &'a Shadows,
}

/// One layer's light on one chart.
#[derive(Default)]
pub(super) struct Solved {
    /// What rays bring to each patch, and in W the standard error of the sum of its channels. Empty if they bring nothing.
    pub bounced: Vec<Vec4>,
    /// What comes straight from glowing faces. Empty if nothing does.
    pub glow: Vec<Vec4>,
    /// Both together, for each probe.
    pub probes: Vec<[Vec3; 6]>,
}

pub(super) struct Solver<'a> {
    charts: &'a [LitChart<'a>],
    sources: &'a Sources,
    lights: &'a Lights,
    /// By target: the share that it bounces.
    albedos: Vec<Vec3A>,
    /// By layer: the charts that its lamps reach.
    reached: Vec<Vec<usize>>,
}

/// What a surface of this colour bounces. Quake's light is in displayed values, so its colours are too.
pub(super) fn albedo(color: Vec3, lights: &Lights) -> Vec3 {
    let color = if lights.model == LightModel::Quake { color.map(f32::sqrt) } else { color };
    (color * lights.bounce).min(Vec3::splat(0.9))
}

impl<'a> Solver<'a> {
    pub fn new(charts: &'a [LitChart<'a>], sources: &'a Sources, lights: &'a Lights) -> Self {
        let (mut albedos, mut reached) = (Vec::new(), vec![Vec::new(); lights.layers.len()]);
        for (place, LitChart { chart, first, shadows, .. }) in charts.iter().enumerate() {
            albedos.resize(*first as usize, Vec3A::ZERO);
            albedos.extend(chart.patches().iter().map(|patch| Vec3A::from(albedo(patch.albedo, lights))));
            let layers = shadows.reaching.iter().map(|(source, _)| sources.all[*source as usize].layer);
            for layer in layers.chain([0]) {
                let list = &mut reached[layer as usize];
                list.extend((list.last() != Some(&place)).then_some(place));
            }
        }
        albedos.resize(albedos.len().max(super::rays::FIRST_PATCH as usize), Vec3A::ZERO);
        Self { charts, sources, lights, albedos, reached }
    }

    /// By place among the lit charts. Each bounce reads only the one before, so threads change nothing.
    pub fn solve(&self, layer: u32) -> BTreeMap<usize, Solved> {
        let cutoff = CUTOFFS[usize::from(self.lights.model == LightModel::Quake)];
        let (mut solved, mut leaving) = (BTreeMap::<usize, Solved>::new(), Vec::new());
        for &place in &self.reached[layer as usize] {
            let (own, light) = self.first_light(&self.charts[place], layer);
            solved.insert(place, own);
            leaving.push((place, light));
        }
        let (mut bounce, mut total) = (vec![Vec3A::ZERO; self.albedos.len()], vec![Vec3A::ZERO; self.albedos.len()]);
        let mut has_sky = layer == 0 && self.lights.sky != [Vec3::ZERO; 2];
        if has_sky {
            for (target, light) in [SKY_ABOVE, SKY_BELOW].into_iter().zip(self.lights.sky) {
                (bounce[target as usize], total[target as usize]) = (light.into(), light.into());
            }
        }
        let mut all_lit = if has_sky { Bounds::around(Vec3::ZERO, f32::MAX) } else { Bounds::EMPTY };
        for _ in 0..MAX_BOUNCES {
            leaving.retain(|(_, light)| light.iter().any(|own| own.max_element() > cutoff));
            let mut lit = if std::mem::take(&mut has_sky) { all_lit } else { Bounds::EMPTY };
            for (place, light) in &leaving {
                let LitChart { chart, first, .. } = &self.charts[*place];
                bounce[*first as usize..][..light.len()].copy_from_slice(light);
                total[*first as usize..].iter_mut().zip(light).for_each(|(sum, own)| *sum += *own);
                lit = lit.union(chart.bounds.grown(0.1));
            }
            if lit == Bounds::EMPTY {
                break;
            }
            all_lit = all_lit.union(lit);
            let near = self.charts.par_iter().enumerate().filter(|(_, own)| own.rays.reach.touches(lit));
            let arriving: Vec<_> = near.filter_map(|(place, own)| Some((place, gather(own.rays, &bounce)?))).collect();
            bounce[..super::rays::FIRST_PATCH as usize].fill(Vec3A::ZERO);
            for (place, light) in std::mem::replace(&mut leaving, arriving) {
                bounce[self.charts[place].first as usize..][..light.len()].fill(Vec3A::ZERO);
            }
            for (place, light) in &mut leaving {
                solved.entry(*place).or_default();
                let albedos = &self.albedos[self.charts[*place].first as usize..];
                light.iter_mut().zip(albedos).for_each(|(own, albedo)| *own *= *albedo);
            }
        }
        solved.par_iter_mut().for_each(|(place, own)| {
            let probes = &self.charts[*place].rays.probes;
            own.bounced = gather_with_error(self.charts[*place].rays, &total);
            own.probes.resize(probes.len(), [Vec3::ZERO; 6]);
            for (cube, probe) in own.probes.iter_mut().zip(probes) {
                add_gathered(cube, probe, &total);
            }
        });
        solved
    }

    /// What glowing faces give a chart, and what leaves it before anything has bounced.
    fn first_light(
        &self,
        LitChart { index, chart, first, rays, shadows }: &LitChart,
        layer: u32,
    ) -> (Solved, Vec<Vec3A>) {
        let (mut solved, mut leaving) = (Solved::default(), vec![Vec3A::ZERO; chart.patch_count()]);
        for (source, direct) in &shadows.reaching {
            let source = &self.sources.all[*source as usize];
            if source.layer != layer {
                continue;
            }
            leaving.iter_mut().zip(&direct.patches).for_each(|(sum, share)| *sum += Vec3A::from(source.light) * *share);
            if let Shape::Glow(_) = source.shape {
                solved.glow.resize(leaving.len(), Vec4::ZERO);
                solved.probes.resize(rays.probes.len(), [Vec3::ZERO; 6]);
                solved
                    .glow
                    .iter_mut()
                    .zip(&direct.patches)
                    .for_each(|(sum, share)| *sum += source.light.extend(0.0) * *share);
                for (probe, sides) in &direct.probes {
                    solved.probes[*probe].iter_mut().zip(sides).for_each(|(sum, share)| *sum += source.light * *share);
                }
            }
        }
        let glows = layer == 0 && !self.sources.is_sampled[*index];
        for ((light, albedo), patch) in leaving.iter_mut().zip(&self.albedos[*first as usize..]).zip(chart.patches()) {
            *light = *light * *albedo + if glows { patch.glow.into() } else { Vec3A::ZERO };
        }
        (solved, leaving)
    }
}

/// None if all is dark.
fn gather(rays: &Rays, light: &[Vec3A]) -> Option<Vec<Vec3A>> {
    let mut rest = rays.hits.as_chunks::<4>().0;
    let patches = Vec::from_iter(rays.counts.iter().map(|[all, counted]| {
        let hits;
        (hits, rest) = rest.split_at(usize::from(*all) / 4);
        let sum = hits.iter().fold(Vec3A::ZERO, |sum, four| {
            let [a, b, c, d] = four.map(|hit| light[hit as usize]);
            sum + ((a + b) + (c + d))
        });
        sum / f32::from(*counted).max(1.0)
    }));
    patches.iter().any(|own| *own != Vec3A::ZERO).then_some(patches)
}

fn gather_with_error(rays: &Rays, light: &[Vec3A]) -> Vec<Vec4> {
    let mut rest = &rays.hits[..];
    let patches = Vec::from_iter(rays.counts.iter().map(|[all, counted]| {
        let (hits, count);
        ((hits, rest), count) = (rest.split_at(usize::from(*all)), f32::from(*counted).max(1.0));
        let seen = hits.iter().map(|hit| light[*hit as usize]);
        let (sum, squares) =
            seen.fold((Vec3A::ZERO, Vec3A::ZERO), |(sum, squares), own| (sum + own, squares + own * own));
        let variance = (squares / count - sum * sum / (count * count)).max(Vec3A::ZERO) / count;
        (sum / count).extend(variance.map(f32::sqrt).element_sum())
    }));
    if patches.iter().any(|own| *own != Vec4::ZERO) { patches } else { Vec::new() }
}

fn add_gathered(cube: &mut [Vec3; 6], probe: &ProbeRays, light: &[Vec3A]) {
    let mut sums = [(Vec3A::ZERO, 1e-6); 6];
    for (ray, hit) in probe.hits.iter().enumerate().filter(|(_, hit)| **hit != BURIED) {
        let direction = probe.fan.around(ray);
        for ((sum, all), side) in sums.iter_mut().zip(SIDES) {
            let weight = side.dot(direction).max(0.0);
            (*sum, *all) = (*sum + light[*hit as usize] * weight, *all + weight);
        }
    }
    cube.iter_mut().zip(sums).for_each(|(side, (sum, all))| *side += Vec3::from(sum / all));
}
