//! Morph targets that clips move. Each has a bone of its own, whose scale is one more than the weight that a clip adds
//! to the rest pose's. So they are sampled, blended and saved as any pose is.

use bytemuck::{Pod, Zeroable};
use glam::{Affine3A, Vec3};

use super::{Influence, Interpolation, Model, Target};
use crate::ReadError;

/// What one target does to one vertex at a weight of 1.
#[repr(C)]
#[derive(Clone, Copy, Debug, PartialEq, Pod, Zeroable)]
pub struct MorphDelta {
    pub position: Vec3,
    pub normal: Vec3,
    /// Of the target's bone.
    pub joint: u32,
}

impl MorphDelta {
    pub fn weight(joint: u32, pose: &[Affine3A]) -> f32 {
        pose[joint as usize].matrix3.x_axis.x - 1.0
    }
}

impl Influence {
    /// Its own, among a model's. None if they are not there.
    pub fn deltas<'a>(&self, all: &'a [MorphDelta]) -> &'a [MorphDelta] {
        all.get(self.morphs[0] as usize..self.morphs[1] as usize).unwrap_or_default()
    }
}

impl Model {
    /// For each joint, the least and the greatest weight that any clip gives it as a target's.
    pub(super) fn morph_weight_ranges(&self) -> Vec<[f32; 2]> {
        let mut by_bone = vec![[0.0f32; 2]; self.skeleton.bones.len()];
        let channels = self.clips.iter().flat_map(|clip| &clip.channels);
        for channel in channels.filter(|channel| channel.target == Target::Scale && !self.morphs.is_empty()) {
            let (first, step) = if channel.interpolation == Interpolation::Cubic { (1, 3) } else { (0, 1) };
            for weight in channel.values.iter().skip(first).step_by(step).map(|scale| scale.x - 1.0) {
                let [least, greatest] = &mut by_bone[channel.bone];
                (*least, *greatest) = (least.min(weight), greatest.max(weight));
            }
        }
        self.skeleton.joints.iter().map(|joint| by_bone[joint.bone]).collect()
    }

    pub(super) fn check_morphs(&self) -> Result<(), ReadError> {
        let is_sound = |delta: &MorphDelta| {
            (delta.joint as usize) < self.skeleton.joints.len()
                && [delta.position, delta.normal].into_iter().all(super::is_sane)
        };
        match self.morphs.iter().all(is_sound) {
            true => Ok(()),
            false => Err(ReadError::new("a morph target has a number that is not usable")),
        }
    }
}
