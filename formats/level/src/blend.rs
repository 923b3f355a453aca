//! A second material that is painted over a face or a mesh, as weights on a grid.

use std::collections::BTreeMap;
use std::sync::Arc;

use glam::{DAffine3, DVec2, DVec3, DVec4, FloatExt, IVec2};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use transom_core::{AssetPath, Unknown};

use crate::packed::{pack, unpack_within};

/// Of one face or mesh.
pub const MAX_WEIGHTS: usize = 1 << 17;
const TOO_MANY: &str = "a face or a mesh may have at most 131,072 painted points";

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Blend {
    pub material: AssetPath,
    /// A point p lies at dot(p, XYZ) + W along each of the grid's axes. On a mesh, p is its column, its row and 0.
    #[schemars(with = "[[f64; 4]; 2]")]
    pub grid: [DVec4; 2],
    /// Out of 255, at the grid's points. The rest have none.
    #[serde(with = "as_text")]
    #[schemars(with = "String")]
    pub weights: Arc<BTreeMap<[i16; 2], u8>>,
    #[serde(flatten)]
    pub unknown: Unknown,
}

mod as_text {
    use super::*;

    type Weights = Arc<BTreeMap<[i16; 2], u8>>;

    pub fn serialize<S: serde::Serializer>(weights: &Weights, to: S) -> Result<S::Ok, S::Error> {
        to.serialize_str(&pack(&Vec::from_iter(weights.iter().map(|([x, y], weight)| [*x, *y, i16::from(*weight)]))))
    }

    pub fn deserialize<'de, D: serde::Deserializer<'de>>(from: D) -> Result<Weights, D::Error> {
        let records = unpack_within::<[i16; 3]>(&String::deserialize(from)?, MAX_WEIGHTS, TOO_MANY);
        let weights = records.map_err(serde::de::Error::custom)?.into_iter();
        Ok(Arc::new(weights.map(|[x, y, weight]| ([x, y], weight.clamp(0, 255) as u8)).collect()))
    }
}

impl Blend {
    pub fn new(material: &AssetPath, grid: [DVec4; 2]) -> Self {
        Self { material: material.clone(), grid, weights: Arc::default(), unknown: Unknown::new() }
    }

    pub fn place_of(&self, point: DVec3) -> DVec2 {
        self.grid.map(|axis| axis.dot(point.extend(1.0))).into()
    }

    pub fn weight(&self, node: IVec2) -> u8 {
        glam::I16Vec2::try_from(node).ok().and_then(|node| self.weights.get(&node.to_array())).copied().unwrap_or(0)
    }

    pub fn set_weight(&mut self, node: IVec2, weight: u8) {
        if let Some(key) = glam::I16Vec2::try_from(node).ok().filter(|_| self.weight(node) != weight) {
            let weights = Arc::make_mut(&mut self.weights);
            if weight == 0 {
                weights.remove(&key.to_array())
            } else {
                weights.insert(key.to_array(), weight)
            };
        }
    }

    /// From 0 to 1, between the grid's points.
    pub fn share_at(&self, place: DVec2) -> f64 {
        let (cell, within) = (place.floor().as_ivec2(), place.fract_gl());
        let weight = |x, y| f64::from(self.weight(cell.saturating_add(IVec2::new(x, y)))) / 255.0;
        weight(0, 0).lerp(weight(1, 0), within.x).lerp(weight(0, 1).lerp(weight(1, 1), within.x), within.y)
    }

    /// Keeps the paint on points that have moved.
    pub(crate) fn follow(&mut self, affine: &DAffine3) {
        for axis in &mut self.grid {
            let moved = affine.matrix3.inverse().transpose() * axis.truncate();
            *axis = moved.extend(axis.w - moved.dot(affine.translation));
        }
    }

    pub(crate) fn check(&self) -> Result<(), &'static str> {
        if self.weights.len() > MAX_WEIGHTS {
            return Err(TOO_MANY);
        }
        self.grid.iter().all(|axis| axis.length() < 1e12).then_some(()).ok_or("a blend's grid is out of range")
    }
}
