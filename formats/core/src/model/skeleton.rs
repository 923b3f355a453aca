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

    pub fn blended(self, other: Self, share: f32) -> Self {
        Self {
            translation: self.translation.lerp(other.translation, share),
            rotation: self.rotation.slerp(other.rotation, share),
            scale: self.scale.lerp(other.scale, share),
        }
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

    /// Gives the index of the first.
    pub fn add_joints(&mut self, joints: impl IntoIterator<Item = Joint>) -> Result<u16, ReadError> {
        let joints = Vec::from_iter(joints);
        // Meshes that share a skin, and the parts of one node, come one after another.
        if !self.joints.ends_with(&joints) {
            self.joints.extend(&joints);
        }
        let end =
            u16::try_from(self.joints.len()).map_err(|_| ReadError::new("more than the limit of 65,535 joints"))?;
        Ok(end - joints.len() as u16)
    }

    /// Each bone's transform relative to its parent, at a time within a clip or at rest.
    pub fn locals(&self, clip: Option<(&Clip, f32)>) -> Vec<LocalPose> {
        let mut locals: Vec<_> = self.bones.iter().map(|bone| bone.rest).collect();
        if let Some((clip, time)) = clip {
            clip.sample(time, &mut locals);
        }
        locals
    }

    /// Each bone's transform in model space.
    pub fn globals(&self, locals: &[LocalPose]) -> Vec<Affine3A> {
        let mut globals = vec![Affine3A::IDENTITY; locals.len()];
        for &index in &self.order {
            let LocalPose { translation, rotation, scale } = locals[index];
            let local = Affine3A::from_scale_rotation_translation(scale, rotation, translation);
            globals[index] = self.bones[index].parent.map_or(local, |parent| globals[parent] * local);
        }
        globals
    }

    pub fn rest(&self) -> Vec<Affine3A> {
        self.globals(&self.locals(None))
    }

    /// The skinning matrix of each joint.
    pub fn skinning(&self, locals: &[LocalPose]) -> Vec<Affine3A> {
        let globals = self.globals(locals);
        self.joints.iter().map(|joint| globals[joint.bone] * joint.inverse_bind).collect()
    }

    pub fn pose(&self, clip: Option<(&Clip, f32)>) -> Vec<Affine3A> {
        if self.joints.is_empty() { Vec::new() } else { self.skinning(&self.locals(clip)) }
    }
}

/// A part of a figure that a shot can hit, as a DSE file has it, in our axes.
#[derive(Clone, Debug, PartialEq)]
pub struct Hitbox {
    pub name: String,
    /// 0 is a box, 1 a cylinder, 2 a capsule and 3 a sphere.
    pub kind: u32,
    pub body_part: u32,
    pub size: Vec3,
    /// In the bind pose.
    pub center: Vec3,
    /// Radians about X, then Y, then Z.
    pub angles: Vec3,
    /// It moves with this one's parent.
    pub bone: Option<usize>,
}

impl Hitbox {
    /// From the unit cube about the origin to the box around it, in a pose.
    pub fn placed(&self, skeleton: &Skeleton, pose: &[Affine3A]) -> Affine3A {
        let size = match self.kind {
            2 => Vec3::new(self.size.y, self.size.y + self.size.z, self.size.y),
            3 => Vec3::splat(self.size.x * 2.0),
            _ => self.size,
        };
        let turn = Quat::from_euler(glam::EulerRot::ZYX, self.angles.z, self.angles.y, self.angles.x);
        let carrier = self.bone.and_then(|bone| pose.get(skeleton.bones.get(bone)?.parent?));
        carrier.copied().unwrap_or_default() * Affine3A::from_scale_rotation_translation(size, turn, self.center)
    }
}
