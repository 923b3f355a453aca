use glam::{Affine3A, Quat, Vec3};

use super::Clip;
use crate::ReadError;

/// A bone's transform relative to its parent.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct LocalPose {
    pub translation: Vec3,
    pub rotation: Quat,
    pub scale: Vec3,
}

impl LocalPose {
    pub fn rigid(translation: Vec3, rotation: Quat) -> Self {
        Self { translation, rotation, scale: Vec3::ONE }
    }
}

#[derive(Clone, Debug, PartialEq)]
pub struct Bone {
    pub name: String,
    pub parent: Option<usize>,
    pub rest: LocalPose,
}

/// What a vertex's joint index means.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Joint {
    pub bone: usize,
    pub inverse_bind: Affine3A,
}

#[derive(Clone, Debug, Default)]
pub struct Skeleton {
    pub bones: Vec<Bone>,
    pub joints: Vec<Joint>,
    /// Parents before their children.
    order: Vec<usize>,
}

impl Skeleton {
    /// Takes bones in any order, with any number of roots. It has no joints yet.
    pub fn new(bones: Vec<Bone>) -> Result<Self, ReadError> {
        let mut children = vec![Vec::new(); bones.len()];
        let mut order = Vec::with_capacity(bones.len());
        for (index, bone) in bones.iter().enumerate() {
            match bone.parent.map(|parent| children.get_mut(parent)) {
                None => order.push(index),
                Some(Some(siblings)) => siblings.push(index),
                Some(None) => {
                    return Err(ReadError::new(format!("the parent of bone \"{}\" does not exist", bone.name)));
                }
            }
        }
        let mut next = 0;
        while let Some(&bone) = order.get(next) {
            order.append(&mut children[bone]);
            next += 1;
        }
        if order.len() < bones.len() {
            return Err(ReadError::new("a bone is its own ancestor"));
        }
        Ok(Self { bones, joints: Vec::new(), order })
    }

    /// Each bone's transform in model space, at a time within a clip or at rest.
    pub fn globals(&self, clip: Option<(&Clip, f32)>) -> Vec<Affine3A> {
        let mut locals: Vec<_> = self.bones.iter().map(|bone| bone.rest).collect();
        if let Some((clip, time)) = clip {
            clip.sample(time, &mut locals);
        }
        let mut globals = vec![Affine3A::IDENTITY; locals.len()];
        for &index in &self.order {
            let LocalPose { translation, rotation, scale } = locals[index];
            let local = Affine3A::from_scale_rotation_translation(scale, rotation, translation);
            globals[index] = self.bones[index].parent.map_or(local, |parent| globals[parent] * local);
        }
        globals
    }

    /// The skinning matrix of each joint.
    pub fn pose(&self, clip: Option<(&Clip, f32)>) -> Vec<Affine3A> {
        if self.joints.is_empty() {
            return Vec::new();
        }
        let globals = self.globals(clip);
        self.joints.iter().map(|joint| globals[joint.bone] * joint.inverse_bind).collect()
    }
}
