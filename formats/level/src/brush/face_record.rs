//! A face as its file has it.
//!
//! An axis is small and `Copy`, so its unknown fields are kept among its face's, under the axis's own key.

use std::sync::Arc;

use glam::DVec3;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::Value;
use transom_core::json::is_default;
use transom_core::{AssetPath, Role, Unknown, UvAxis};

use crate::{Blend, Face};

const AXES: [&str; 2] = ["u", "v"];

#[derive(Serialize, Deserialize, JsonSchema)]
#[schemars(rename = "Face")]
pub(crate) struct FaceRecord {
    /// Three points of its plane, counter-clockwise seen from outside.
    #[schemars(with = "[[f64; 3]; 3]")]
    points: [DVec3; 3],
    material: AssetPath,
    #[serde(default, skip_serializing_if = "is_default")]
    role: Role,
    /// A portal can be shot onto it.
    #[serde(default, skip_serializing_if = "is_default")]
    portalable: bool,
    /// The size of its lightmap's texels, in metres. 0 is the level's.
    #[serde(default, skip_serializing_if = "is_default")]
    light_texel: f64,
    u: AxisRecord,
    v: AxisRecord,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    blend: Option<Arc<Blend>>,
    #[serde(flatten)]
    unknown: Unknown,
}

/// A Valve 220 texture axis: the texel at point p is dot(p, axis) / scale + offset.
#[derive(Serialize, Deserialize, JsonSchema)]
#[schemars(rename = "UvAxis")]
pub(crate) struct AxisRecord {
    #[schemars(with = "[f64; 3]")]
    axis: DVec3,
    /// In texels.
    #[serde(default, skip_serializing_if = "is_default")]
    offset: f64,
    /// Metres a texel.
    #[serde(default = "default_scale", skip_serializing_if = "is_default_scale")]
    scale: f64,
    #[serde(flatten)]
    unknown: Unknown,
}

fn default_scale() -> f64 {
    UvAxis::DEFAULT_SCALE
}

fn is_default_scale(scale: &f64) -> bool {
    *scale == UvAxis::DEFAULT_SCALE
}

impl From<FaceRecord> for Face {
    fn from(
        FaceRecord { points, material, role, portalable, light_texel, u, v, blend, mut unknown }: FaceRecord,
    ) -> Self {
        let [u, v] = [(AXES[0], u), (AXES[1], v)].map(|(key, record)| {
            if !record.unknown.is_empty() {
                unknown.insert(key.into(), record.unknown.into_iter().collect());
            }
            UvAxis { axis: record.axis, offset: record.offset, scale: record.scale }
        });
        Self { points, material, role, portalable, light_texel, u, v, blend, unknown }
    }
}

impl From<Face> for FaceRecord {
    fn from(Face { points, material, role, portalable, light_texel, u, v, blend, mut unknown }: Face) -> Self {
        let [u, v] = [(AXES[0], u), (AXES[1], v)].map(|(key, UvAxis { axis, offset, scale })| {
            let unknown = if let Some(Value::Object(fields)) = unknown.remove(key) {
                fields.into_iter().collect()
            } else {
                Unknown::new()
            };
            AxisRecord { axis, offset, scale, unknown }
        });
        Self { points, material, role, portalable, light_texel, u, v, blend, unknown }
    }
}

impl Face {
    pub(crate) fn unknown_keys_of_axes(&self) -> impl Iterator<Item = &String> {
        AXES.iter().filter_map(|key| self.unknown.get(*key)?.as_object()).flat_map(|fields| fields.keys())
    }
}
