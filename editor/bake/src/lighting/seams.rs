//! Lightmaps hold light at the corners of patches. Where charts meet in one surface they share those corners, so each
//! is the mean of all the patches around it and no seam shows.

use std::collections::BTreeMap;

use glam::{UVec2, Vec2, Vec3, Vec4};
use rayon::prelude::*;
use transom_geometry::Islands;

use super::polygon;
use super::solve::{LitChart, Solved};

/// Two outlines this near, in metres, touch.
const TOUCH: f32 = 0.002;
/// They must do so along at least this much. Floors that meet only at a point may have two walls between them.
const SHARED_EDGE: f32 = 0.02;
const BLURS: usize = 4;
/// Of a corner, to that of one patch with rays at random: it has four, and their rays are spread evenly.
const CORNER_NOISE: f32 = 0.35;

#[derive(Default)]
pub(super) struct Seams {
    /// For each lit chart, its first corner.
    firsts: Vec<usize>,
    /// For each corner, the one that stands for all that it is joined to.
    roots: Vec<u32>,
    /// For each of those, the weight of all its patches.
    weights: Vec<f32>,
}

fn corners_of(own: &LitChart) -> impl Iterator<Item = UVec2> + use<> {
    let cells = own.chart.cells;
    (0..=cells.y).flat_map(move |y| (0..=cells.x).map(move |x| UVec2::new(x, y)))
}

fn corners_of_patch(index: usize, width: usize) -> [usize; 4] {
    [0, 1, width + 1, width + 2].map(|offset| index + index / width + offset)
}

/// Each patch's index, weight and corners. One that is mostly buried hardly counts.
fn patches_of(own: &LitChart) -> impl Iterator<Item = (usize, f32, [usize; 4])> {
    let width = own.chart.cells.x as usize;
    own.chart.patches().iter().zip(&own.rays.counts).enumerate().filter_map(move |(index, (patch, [all, counted]))| {
        let weight = patch.coverage.min(1.0) * (f32::from(*counted) / f32::from(*all).max(1.0)).powi(4);
        (weight > 1e-9).then(|| (index, weight, corners_of_patch(index, width)))
    })
}

impl Seams {
    pub fn new(charts: &[LitChart]) -> Self {
        let (mut firsts, mut count, mut borders) = (Vec::new(), 0, Vec::new());
        let outlines: Vec<_> = charts.par_iter().map(|own| own.chart.outline()).collect();
        for (place, own @ LitChart { chart, .. }) in charts.iter().enumerate() {
            let (edges, (normal, distance, thickness)) =
                (Vec::from_iter(polygon::edges(&outlines[place])), chart.slab());
            firsts.push(count);
            for corner in corners_of(own) {
                let at = corner.as_vec2() * chart.texel;
                let outside = edges.iter().map(|edge| edge.dot(at.extend(1.0))).fold(f32::MIN, f32::max);
                if outside.abs() < chart.texel * 1.42 {
                    let across = Vec2::from(super::chart::uv_axes(chart.axis()).map(|axis| normal[axis]));
                    let height = (distance - across.dot(chart.origin + at)) / normal[chart.axis()];
                    let lattice = (chart.corner + corner.as_ivec2()).to_array();
                    let key = (lattice, chart.facing as u8, chart.texel.to_bits(), chart.is_flat());
                    borders.push((key, [height - thickness, height + thickness], place, count, at));
                }
                count += 1;
            }
        }
        borders.par_sort_unstable_by(|a, b| a.0.cmp(&b.0).then(a.1[0].total_cmp(&b.1[0])).then(a.3.cmp(&b.3)));
        let touches = |one: usize, other: usize, at: Vec2| {
            let (a, b) = (charts[one].chart, charts[other].chart);
            if !a.bounds.grown(0.01 + a.slack).touches(b.bounds) || a.slab().0.dot(b.slab().0) < 0.999 {
                return false;
            }
            let shift = (a.corner - b.corner).as_vec2() * a.texel;
            let theirs =
                polygon::edges(&outlines[other]).map(|edge| edge + Vec3::Z * (edge.truncate().dot(shift) - TOUCH));
            let square = polygon::box_edges([at - a.texel * 0.99, at + a.texel * 0.99]);
            let [min, max] = polygon::extent(polygon::clipped(&outlines[one], theirs.chain(square)));
            (max - min).max_element() > SHARED_EDGE
        };
        let joins: Vec<(usize, usize)> = (borders.par_chunk_by(|a, b| a.0 == b.0))
            .flat_map_iter(|group| {
                group.iter().enumerate().flat_map(move |(index, &(_, [_, top], one, corner, at))| {
                    let level = group[index + 1..].iter().take_while(move |other| other.1[0] <= top + 0.01).take(32);
                    level.filter(move |other| touches(one, other.2, at)).map(move |other| (corner, other.3))
                })
            })
            .collect();
        let mut islands = Islands::new(count);
        joins.into_iter().for_each(|(one, other)| islands.join(one, other));
        let (roots, mut weights) =
            (Vec::from_iter((0..count).map(|corner| islands.root(corner) as u32)), vec![0.0; count]);
        for (own, first) in charts.iter().zip(&firsts) {
            for (_, weight, corners) in patches_of(own) {
                corners.iter().for_each(|corner| weights[roots[first + corner] as usize] += weight);
            }
        }
        Self { firsts, roots, weights }
    }

    /// By root: the mean of the patches around it, for values that `of_patch` gives by a chart's place and an index.
    fn averaged(&self, charts: &[LitChart], places: &[usize], of_patch: impl Fn(usize, usize) -> Vec4) -> Vec<Vec4> {
        let mut means = vec![Vec4::ZERO; self.roots.len()];
        for &place in places {
            for (patch, weight, corners) in patches_of(&charts[place]) {
                let value = of_patch(place, patch) * weight;
                for root in corners.map(|corner| self.roots[self.firsts[place] + corner] as usize) {
                    means[root] += value / self.weights[root];
                }
            }
        }
        means
    }

    /// The light at the corners of each chart that has any. What has bounced is blurred along the surface, but changed
    /// by no more than its noise, so real edges stay.
    pub fn spread(&self, charts: &[LitChart], solved: &BTreeMap<usize, Solved>) -> Vec<(usize, Vec<Vec3>)> {
        let (mut places, mut by_place) = (Vec::new(), vec![None; charts.len()]);
        for (place, own) in solved.iter().filter(|(_, own)| !own.bounced.is_empty() || !own.glow.is_empty()) {
            places.push(*place);
            by_place[*place] = Some(own);
        }
        let read = |list: fn(&Solved) -> &Vec<Vec4>| {
            let has_any = Vec::from_iter(
                places.iter().copied().filter(|place| by_place[*place].is_some_and(|own| !list(own).is_empty())),
            );
            self.averaged(charts, &has_any, |place, patch| by_place[place].map_or(Vec4::ZERO, |own| list(own)[patch]))
        };
        let (bounced, glow) = rayon::join(|| read(|own| &own.bounced), || read(|own| &own.glow));
        let blur = |values: Vec<Vec4>| {
            (0..BLURS).fold(values, |before, _| {
                self.averaged(charts, &places, |place, patch| {
                    let corners = corners_of_patch(patch, charts[place].chart.cells.x as usize);
                    corners.iter().map(|corner| before[self.roots[self.firsts[place] + corner] as usize]).sum::<Vec4>()
                        / 4.0
                })
            })
        };
        // Blurring flattens slopes and peaks. Adding back the blur of what it took restores those, and little noise.
        let blurred = blur(bounced.clone());
        let restored = blur(bounced.iter().zip(&blurred).map(|(own, blurred)| *own - *blurred).collect());
        let light = |root: usize| {
            let change = (blurred[root] + restored[root] - bounced[root]).truncate();
            let share = (blurred[root].w * CORNER_NOISE / change.element_sum().abs().max(1e-12)).min(1.0);
            (bounced[root] + glow[root]).truncate() + change * share
        };
        let of_chart = |&place: &usize| {
            let roots = &self.roots[self.firsts[place]..][..(charts[place].chart.cells + 1).element_product() as usize];
            let weighted = || roots.iter().map(|root| (light(*root as usize), self.weights[*root as usize]));
            let (sum, all) =
                weighted().fold((Vec3::ZERO, 1e-12), |(sum, all), (own, weight)| (sum + own * weight, all + weight));
            // A corner with no patch of its own takes the chart's mean.
            (place, weighted().map(|(own, weight)| if weight > 0.0 { own } else { sum / all }).collect())
        };
        places.par_iter().map(of_chart).collect()
    }
}
