//! Which layers the ground wears: those that are painted, and those that rules give by slope and height.

use glam::{FloatExt, IVec2, UVec2, Vec2, Vec3, Vec3Swizzles};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use transom_core::Unknown;

use super::{MAX_HEIGHT, MAX_LAYERS, Sample, Terrain};
use crate::foliage::chance;

/// To either side of a rule's limits, in degrees and in metres.
const SOFTNESS: [f32; 2] = [5.0, 2.0];

/// Ground that is painted with the first layer wears this one in its place, wherever it fits.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct LayerRule {
    /// Its index.
    pub layer: usize,
    /// The least and the greatest, in degrees.
    pub slope: [f32; 2],
    /// The same, in metres above the terrain's position.
    pub height: [f32; 2],
    #[serde(flatten)]
    pub unknown: Unknown,
}

impl LayerRule {
    pub fn for_cliffs(layer: usize) -> Self {
        Self { layer, slope: [40.0, 90.0], height: [-MAX_HEIGHT, MAX_HEIGHT], unknown: Unknown::new() }
    }

    fn share(&self, slope: f32, height: f32) -> f32 {
        let within = |[least, most]: [f32; 2], value: f32, soft: f32| {
            smoothstep(least - soft, least + soft, value) * smoothstep(most + soft, most - soft, value)
        };
        // Level and upright ground are wholly within a range that ends there.
        let [least, most] = self.slope;
        let slopes = [if least <= 0.0 { -90.0 } else { least }, if most >= 90.0 { 180.0 } else { most }];
        within(slopes, slope, SOFTNESS[0]) * within(self.height, height, SOFTNESS[1])
    }
}

/// From 0 at `from` to 1 at `to`, either way round.
pub fn smoothstep(from: f32, to: f32, value: f32) -> f32 {
    let share = ((value - from) / (to - from)).clamp(0.0, 1.0);
    share * share * (3.0 - 2.0 * share)
}

/// Smooth, from -1 to 1, with features about a unit wide.
pub fn noise(at: Vec2) -> f32 {
    let (cell, blend) = (at.floor().as_ivec2(), at.fract_gl().map(|share| smoothstep(0.0, 1.0, share)));
    let row = |z| chance(1, cell + IVec2::new(0, z))[0].lerp(chance(1, cell + IVec2::new(1, z))[0], blend.x);
    row(0).lerp(row(1), blend.y) * 2.0 - 1.0
}

impl Sample {
    /// Gives a layer that share of the weight that it lacks.
    pub fn paint(&mut self, layer: usize, share: f32) {
        for (index, weight) in self.weights.iter_mut().enumerate() {
            *weight = f32::from(*weight).lerp(if index == layer { 255.0 } else { 0.0 }, share).round() as u8;
        }
    }
}

impl Terrain {
    pub fn normal(&self, place: UVec2) -> Vec3 {
        let fall = |axis| self.sample(place.saturating_sub(axis)).height() - self.sample(place + axis).height();
        Vec3::new(fall(UVec2::X), 2.0 * self.spacing, fall(UVec2::Y)).normalize()
    }

    /// Of a sample with this normal, by paint and by the rules. A later rule lies over an earlier one.
    pub fn weights(&self, place: UVec2, normal: Vec3) -> [u8; MAX_LAYERS] {
        let Sample { mut weights, .. } = self.sample(place);
        if self.rules.is_empty() || weights[0] == 0 {
            return weights;
        }
        // Or every border would be a contour line.
        let ragged = noise(self.point(place, 0.0).xz() * 0.15);
        let slope = normal.y.clamp(-1.0, 1.0).acos().to_degrees() + ragged * SOFTNESS[0] * 0.6;
        let height = self.sample(place).height() + ragged * SOFTNESS[1] * 0.6;
        for rule in self.rules.iter().rev() {
            let taken = (f32::from(weights[0]) * rule.share(slope, height)).round() as u8;
            weights[0] -= taken;
            weights[rule.layer] = weights[rule.layer].saturating_add(taken);
        }
        weights
    }

    /// A layer's share of the ground at an X and a Z, from 0 to 1.
    pub fn share_of(&self, layer: usize, at: Vec2) -> f32 {
        let place = self.in_cells(at).round().as_uvec2().min(self.cells());
        let weights = self.weights(place, self.normal(place)).map(f32::from);
        weights.get(layer).map_or(0.0, |weight| weight / weights.iter().sum::<f32>().max(1.0))
    }

    /// What was painted with it goes to the first.
    pub fn remove_last_layer(&mut self) {
        self.layers.pop();
        let last = self.layers.len();
        self.rules.retain(|rule| rule.layer != last);
        self.change_all(|_, _, Sample { weights, .. }| {
            weights[0] = weights[0].saturating_add(std::mem::take(&mut weights[last]));
        });
    }
}
