//! `MODEL.setup`: what a designer has decided about a model, for every copy of it in every level.

use std::collections::BTreeMap;
use std::sync::Arc;

use glam::{Affine3A, Vec3};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Model, Part, Target};
use crate::json::{self, is_default};
use crate::{AssetPath, Collider, ReadError, Unknown};

const FORMAT: &str = "transom-model-setup";
const FORMAT_VERSION: u32 = 1;
pub const MAX_LODS: usize = 6;
/// Where the first lower level of detail takes over, in radii of the model. It is then 40 pixels across in 1080.
const FIRST_SWITCH: f32 = 50.0;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Setup {
    /// Metres for each unit of the file. None has not been decided, and counts as 1.
    #[serde(skip_serializing_if = "is_default")]
    pub scale: Option<f32>,
    /// The lower levels of detail, nearest first. None takes the file's own.
    #[serde(skip_serializing_if = "is_default")]
    pub lods: Option<Vec<Lod>>,
    #[serde(skip_serializing_if = "is_default")]
    pub physics: Physics,
    /// None has not been decided, and counts as no.
    #[serde(skip_serializing_if = "is_default")]
    pub segmented: Option<bool>,
    /// Replacements, by the names that the file gives its materials.
    #[serde(skip_serializing_if = "is_default")]
    pub materials: BTreeMap<String, AssetPath>,
    /// Models whose clips it plays too, matched by the names of bones.
    #[serde(skip_serializing_if = "is_default")]
    pub clip_files: Vec<AssetPath>,
    /// By the names that the files give them.
    #[serde(skip_serializing_if = "is_default")]
    pub clips: BTreeMap<String, ClipSetup>,
    #[serde(flatten)]
    pub unknown: Unknown,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Lod {
    /// In metres.
    pub from: f32,
    #[serde(flatten)]
    pub source: LodSource,
    #[serde(flatten)]
    pub unknown: Unknown,
}

impl Lod {
    pub fn new(from: f32, source: LodSource) -> Self {
        Self { from, source, unknown: Unknown::default() }
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum LodSource {
    /// One of the file's own, counted from 1.
    Own(usize),
    Model(AssetPath),
    /// Simplified to this share of the triangles.
    Generated(f32),
}

impl LodSource {
    pub fn is_generated(&self) -> bool {
        matches!(self, Self::Generated(_))
    }
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Physics {
    /// The file's own shapes. With none, its triangles, or for an animated model the hull of its first frame.
    #[default]
    Own,
    Triangles,
    Model(AssetPath),
    Box,
    Hull,
    Decomposition,
    /// To this share of the triangles.
    Simplified(f32),
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct ClipSetup {
    #[serde(skip_serializing_if = "is_default")]
    pub name: Option<String>,
    #[serde(skip_serializing_if = "is_default")]
    pub speed: Option<f32>,
    #[serde(skip_serializing_if = "is_default")]
    pub looped: Option<bool>,
    #[serde(skip_serializing_if = "is_default")]
    pub activity: Option<String>,
    #[serde(flatten)]
    pub unknown: Unknown,
}

pub fn path_of(model: &AssetPath) -> AssetPath {
    format!("{model}.setup").into()
}

impl Setup {
    pub fn read(bytes: &[u8]) -> Result<Self, ReadError> {
        let mut setup: Self = json::read_versioned(bytes, FORMAT, FORMAT_VERSION)?;
        setup.unknown.retain(|key, _| key != "format" && key != "format_version");
        setup.check().map(|()| setup).map_err(ReadError::new)
    }

    pub fn write(&self) -> Vec<u8> {
        json::write_versioned(self, FORMAT, FORMAT_VERSION)
    }

    pub fn check(&self) -> Result<(), &'static str> {
        let lods = self.lods.as_deref().unwrap_or_default();
        let is_share = |share: &f32| *share > 0.0 && *share <= 1.0;
        let faults = [
            (
                self.scale.is_some_and(|scale| !(1e-4..=1e4).contains(&scale)),
                "a scale must be between 0.0001 and 10,000",
            ),
            (lods.len() > MAX_LODS, "a model may have at most 6 lower levels of detail"),
            (
                !lods.iter().all(|lod| (0.0..=1e6).contains(&lod.from)) || !lods.is_sorted_by_key(|lod| lod.from),
                "each level of detail must start further away than the one before",
            ),
            (
                lods.iter().any(|lod| matches!(&lod.source, LodSource::Generated(share) if !is_share(share)))
                    || matches!(&self.physics, Physics::Simplified(share) if !is_share(share)),
                "a share of the triangles must be above 0 and at most 1",
            ),
            (
                self.clips.values().filter_map(|clip| clip.speed).any(|speed| !(0.01..=100.0).contains(&speed.abs())),
                "a clip's speed must be between 0.01 and 100, or the negative of that",
            ),
        ];
        faults.into_iter().find(|(is_present, _)| *is_present).map_or(Ok(()), |(_, cause)| Err(cause))
    }
}

impl Model {
    /// Where its first lower level of detail takes over unless its setup says, in metres. Each further one takes twice that.
    pub fn first_switch(&self) -> f32 {
        (self.bounds(None).valid().map_or(0.0, |bounds| bounds.radius()) * FIRST_SWITCH / 5.0).ceil().clamp(2.0, 200.0)
            * 5.0
    }

    /// As its setup lists them, or else its file's own.
    pub fn lod_list(&self) -> Vec<Lod> {
        let own = |index: usize| Lod::new(self.first_switch() * 2f32.powi(index as i32), LodSource::Own(index + 1));
        self.setup.lods.clone().unwrap_or_else(|| (0..self.lods.len().min(MAX_LODS)).map(own).collect())
    }

    /// `load` gives another model as its own file has it, in the same units. Afterwards `lods` has an entry for each
    /// of the setup's, which for one that is left to baking repeats the one before.
    pub fn set_up(
        mut self,
        setup: Setup,
        mut load: impl FnMut(&AssetPath) -> Result<Arc<Model>, ReadError>,
    ) -> Result<Self, ReadError> {
        for path in &setup.clip_files {
            self = self
                .include(&*load(path)?, false)
                .map_err(|error| ReadError::new(format!("{path}: {}", error.cause)))?;
        }
        for clip in &mut self.clips {
            let Some(changes) = setup.clips.get(&clip.name).cloned() else { continue };
            clip.direction *= changes.speed.unwrap_or(1.0);
            clip.looped = changes.looped.unwrap_or(clip.looped);
            clip.name = changes.name.unwrap_or(std::mem::take(&mut clip.name));
            clip.activity = changes.activity.unwrap_or(std::mem::take(&mut clip.activity));
        }
        if let Some(wanted) = &setup.lods {
            let mut lods: Vec<Vec<Part>> = Vec::new();
            for lod in wanted {
                lods.push(match &lod.source {
                    LodSource::Model(path) => self.adopt_parts(&*load(path)?)?,
                    LodSource::Own(level) if *level <= self.lods.len() => self.lod(*level).cloned().unwrap_or_default(),
                    LodSource::Own(_) | LodSource::Generated(_) => lods.last().unwrap_or(&self.parts).clone(),
                });
            }
            self.lods = lods;
        }
        self.shapes = match &setup.physics {
            Physics::Own => std::mem::take(&mut self.shapes),
            Physics::Triangles => vec![self.as_collider()],
            Physics::Model(path) => load(path)
                .map(|model| if model.shapes.is_empty() { vec![model.as_collider()] } else { model.shapes.clone() })?,
            Physics::Box => Vec::from_iter(
                self.bounds(None).valid().map(|bounds| Collider::hull(bounds.grown(1e-3).corners().to_vec())),
            ),
            Physics::Hull | Physics::Decomposition | Physics::Simplified(_) => Vec::new(),
        };
        if let Some(factor) = setup.scale {
            self.scale(factor);
        }
        self.setup = Arc::new(setup);
        self.checked()
    }

    pub fn as_collider(&self) -> Collider {
        let (points, triangles) = self.triangles(&self.pose(None, 0.0));
        Collider { points, triangles }
    }

    fn scale(&mut self, factor: f32) {
        for part in self.parts.iter_mut().chain(self.lods.iter_mut().flatten()) {
            Arc::make_mut(&mut part.mesh).transform(&Affine3A::from_scale(Vec3::splat(factor)));
            part.instances.iter_mut().flat_map(Arc::make_mut).for_each(|instance| instance.translation *= factor);
        }
        Arc::make_mut(&mut self.morphs).iter_mut().for_each(|delta| delta.position *= factor);
        self.cameras.iter_mut().for_each(|camera| camera.position *= factor);
        self.lights.iter_mut().for_each(|light| light.position *= factor);
        self.shapes.iter_mut().flat_map(|shape| &mut shape.points).for_each(|point| *point *= factor);
        for hitbox in &mut self.hitboxes {
            (hitbox.size, hitbox.center) = (hitbox.size * factor, hitbox.center * factor);
        }
        for bone in &mut self.skeleton.bones {
            bone.rest.translation *= factor;
        }
        for joint in &mut self.skeleton.joints {
            joint.inverse_bind.translation *= factor;
        }
        let channels = self
            .clips
            .iter_mut()
            .flat_map(|clip| &mut clip.channels)
            .filter(|channel| channel.target == Target::Translation);
        channels.flat_map(|channel| &mut channel.values).for_each(|value| *value *= factor);
    }

    /// The scale that a figure seems to need, and the unit that it is then in. Nothing can be told of a still model.
    pub fn suggested_scale(&self) -> Option<(f32, &'static str)> {
        if !self.is_skinned() || self.setup.scale.is_some() {
            return None;
        }
        let size = self.bounds(None).valid()?.size().max_element();
        (size > 15.0).then_some(if size > 100.0 { (0.01, "centimetres") } else { (0.0254, "inches") })
    }

    /// Large enough that most of it is often out of view, and heavy enough that this matters.
    pub fn wants_segments(&self) -> bool {
        let triangles: usize =
            self.parts.iter().filter(|part| part.instances.is_none()).map(Part::triangle_count).sum();
        self.setup.segmented.is_none()
            && !self.is_skinned()
            && triangles >= 20_000
            && self.bounds(None).size().max_element() >= 30.0
    }
}
