//! Light for what has no lightmap, blended from the nearest probes that no wall cuts off.

use std::collections::BTreeMap;

use bytemuck::{Pod, Zeroable};
use glam::{Vec3, Vec4};
use transom_core::Bounds;

use super::{Lighting, MAX_LAMPS_LISTED, Received, Span};

const NEAREST: usize = 24;
/// A probe fades out within this many metres behind one of its walls, which is less than the thinnest wall in use.
const WALL_MARGIN: f32 = 0.05;

/// An ambient cube. Each of its layers has six texels, in the order of [`facing_of`](super::facing_of).
#[repr(C)]
#[derive(Clone, Copy, Debug, PartialEq, Pod, Zeroable)]
pub struct Probe {
    pub position: Vec3,
    /// What it splits its part of the tree along.
    pub axis: u32,
    /// The planes of the faces around it, about its position. It lights only what is in front of them all.
    pub walls: Span,
    pub light: Received,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Probes {
    /// An implicit k-d tree: the middle of each range splits it.
    pub all: Vec<Probe>,
    pub walls: Vec<Vec4>,
    /// Around the inside of a sealed level, beyond which none counts.
    pub within: Option<Bounds>,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct ProbeLight {
    /// Of the probe that counts most, as is the next.
    pub state: u32,
    pub reflection: u32,
    pub openness: f32,
    pub layers: Vec<(u32, [Vec3; 6])>,
    /// Each with how much of it is seen.
    pub lamps: Vec<(u32, f32)>,
}

impl ProbeLight {
    /// The sum of its layers, each times its strength.
    pub fn cube(&self, strengths: &[Vec3]) -> [Vec3; 6] {
        std::array::from_fn(|side| {
            self.layers.iter().map(|(layer, cube)| cube[side] * strengths[*layer as usize]).sum()
        })
    }
}

/// What a surface with this normal takes from an ambient cube.
pub fn cube_light(cube: &[Vec3; 6], normal: Vec3) -> Vec3 {
    (0..3).map(|axis| cube[axis * 2 + usize::from(normal[axis] < 0.0)] * normal[axis].powi(2)).sum()
}

impl Probes {
    pub fn new(mut all: Vec<Probe>, walls: Vec<Vec4>, within: Option<Bounds>) -> Self {
        fn sort(probes: &mut [Probe]) {
            if probes.is_empty() {
                return;
            }
            let axis = Bounds::of(probes.iter().map(|probe| probe.position)).size().max_position();
            let by_axis = |a: &Probe, b: &Probe| a.position[axis].total_cmp(&b.position[axis]);
            let (below, middle, above) = probes.select_nth_unstable_by(probes.len() / 2, by_axis);
            middle.axis = axis as u32;
            sort(below);
            sort(above);
        }
        sort(&mut all);
        Self { all, walls, within }
    }

    /// Each with its share. Empty if there are none, or the point is outside the level.
    fn weights(&self, point: Vec3) -> Vec<(f32, &Probe)> {
        let mut near = Vec::with_capacity(NEAREST + 1);
        if self.within.is_none_or(|within| within.distance_to(point) == 0.0) {
            find_nearest(&self.all, point, &mut near);
        }
        let depth = |probe: &Probe| {
            let offset = (point - probe.position).extend(1.0);
            self.walls[probe.walls.range()].iter().fold(0.0, |depth: f32, wall| depth.max(-wall.dot(offset)))
        };
        // Inside a wall, every probe is cut off. Those that are least so then count.
        let least = near.iter().map(|(_, probe)| depth(probe)).fold(f32::MAX, f32::min);
        // A probe has faded out by the time that it is no longer among the nearest.
        let edge = near.get(NEAREST - 1).map_or(0.0, |(squared, _)| 0.999 / (squared.sqrt() + 0.1));
        for (weight, probe) in &mut near {
            let open = (1.0 - (depth(probe) - least) / WALL_MARGIN).max(0.0);
            *weight = (1.0 / (weight.sqrt() + 0.1) - edge).powi(2) * open;
        }
        let sum: f32 = near.iter().map(|(weight, _)| weight).sum();
        near.into_iter().map(|(weight, probe)| (weight / sum, probe)).filter(|(weight, _)| *weight > 0.0).collect()
    }
}

/// Keeps `near` sorted by the square of the distance.
fn find_nearest<'a>(probes: &'a [Probe], point: Vec3, near: &mut Vec<(f32, &'a Probe)>) {
    let (below, [middle, above @ ..]) = probes.split_at(probes.len() / 2) else { return };
    let furthest = |near: &[(f32, &Probe)]| near.get(NEAREST - 1).map_or(f32::INFINITY, |(squared, _)| *squared);
    let height = (point - middle.position)[middle.axis as usize];
    let [first, second] = if height < 0.0 { [below, above] } else { [above, below] };
    find_nearest(first, point, near);
    let squared = middle.position.distance_squared(point);
    if squared < furthest(near) {
        near.insert(near.partition_point(|(other, _)| *other <= squared), (squared, middle));
        near.truncate(NEAREST);
    }
    if height * height < furthest(near) {
        find_nearest(second, point, near);
    }
}

impl Lighting {
    /// None where nothing is baked.
    pub fn light_at(&self, point: Vec3) -> Option<ProbeLight> {
        let weights = self.probes.weights(point);
        let Received { state, reflection, .. } = weights.iter().max_by(|a, b| a.0.total_cmp(&b.0))?.1.light;
        let (mut layers, mut lamps, mut openness) = (BTreeMap::new(), BTreeMap::new(), 0.0);
        for (weight, Probe { light, .. }) in weights {
            for layer in &self.entries[light.layers.range()] {
                let cube: &mut [Vec3; 6] = layers.entry(layer.index).or_default();
                for (side, texel) in cube.iter_mut().zip(&self.texels[layer.first as usize..]) {
                    *side += texel.light() * weight;
                }
            }
            for lamp in &self.entries[light.lamps.range()] {
                *lamps.entry(lamp.index).or_insert(0.0) += weight;
            }
            openness += light.openness * weight;
        }
        let mut lamps: Vec<(u32, f32)> = lamps.into_iter().collect();
        lamps.sort_by(|a, b| b.1.total_cmp(&a.1));
        lamps.truncate(MAX_LAMPS_LISTED);
        Some(ProbeLight { state, reflection, openness, layers: layers.into_iter().collect(), lamps })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_probe_behind_a_wall_does_not_count_however_near_it_is() {
        let probe = |x: f32, first| Probe {
            position: Vec3::X * x,
            axis: 0,
            walls: Span { first, count: 1 },
            light: Received::default(),
        };
        // A wall from 0 to 1/16.
        let walls = vec![Vec4::new(-1.0, 0.0, 0.0, 0.1), Vec4::new(1.0, 0.0, 0.0, 3.0 - 0.0625)];
        let probes = Probes::new(vec![probe(3.0, 1), probe(-0.1, 0)], walls, None);
        let seen =
            |x: f32| Vec::from_iter(probes.weights(Vec3::X * x).iter().map(|(share, own)| (*share, own.position.x)));
        assert_eq!([seen(0.07), seen(-2.0)], [[(1.0, 3.0)], [(1.0, -0.1)]]);
    }
}
