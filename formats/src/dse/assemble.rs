//! From a DSE file, and those it includes, to a [`Model`].

use std::sync::Arc;

use glam::Vec4;

use super::{Animation, Dse};
use crate::model::{Bone, Channel, Clip, Interpolation, Joint, MAX_VERTICES, Part, Skeleton, Target};
use crate::{Collider, Material, Model, ReadError};

/// What exporters mean when they write an animation with no name and no rate.
const RAW_FRAME_RATE: i32 = 30;

impl Dse {
    /// `file_stem` names the animation of an animation-only file.
    pub(crate) fn into_model(
        self,
        file_stem: &str,
        mut material: impl FnMut(&str) -> Arc<Material>,
    ) -> Result<Model, ReadError> {
        let mut lods = self.lods.into_iter();
        let (parts, lods): (_, Vec<_>) = (lods.next().unwrap_or_default(), lods.collect());
        let mut used = vec![false; self.skins.first().map_or(0, Vec::len)];
        for part in parts.iter().chain(lods.iter().flatten()) {
            if let Some(used) = used.get_mut(part.material) {
                *used = true;
            }
        }
        let skins = self.skins.iter().map(|skin| {
            let names = skin.iter().zip(&self.skins[0]).map(|(name, first)| if name.is_empty() { first } else { name });
            // Unused names are common and often lead nowhere, so they are not looked up.
            let slots = names.zip(&used).map(|(name, used)| match name.rsplit('/').next() {
                Some(name) if *used && !name.is_empty() => material(name),
                _ => Arc::default(),
            });
            slots.collect()
        });

        let mut skeleton = Skeleton::new(self.bones)?;
        let binds = skeleton.rest().into_iter().enumerate();
        skeleton.joints = binds.map(|(bone, bind)| Joint { bone, inverse_bind: bind.inverse() }).collect();
        let mut model = Model {
            stored_triangles: parts.iter().map(|part| part.mesh.triangle_count()).sum(),
            skins: skins.collect(),
            clips: self.animations.into_iter().map(|animation| animation.into_clip(file_stem)).collect(),
            material_names: self.skins.first().cloned().unwrap_or_default(),
            shapes: self.hulls.into_iter().map(Collider::hull).collect(),
            hitboxes: self.hitboxes,
            parts,
            lods,
            skeleton,
            ..Model::default()
        };
        if model.skeleton.bones.is_empty() {
            // Skinned vertices with no bones to follow simply stay where they are.
            model
                .parts
                .iter_mut()
                .chain(model.lods.iter_mut().flatten())
                .for_each(|part| Arc::make_mut(&mut part.mesh).influences.clear());
        }
        model.checked()
    }
}

impl Animation {
    fn into_clip(mut self, file_stem: &str) -> Clip {
        if self.name.is_empty() {
            self.name = file_stem.into();
            if self.frames_per_second == 0 {
                self.frames_per_second = RAW_FRAME_RATE;
            }
        }
        let frame_rate = self.frames_per_second.unsigned_abs().max(1) as f32;
        // A looped clip has one more key, where the last frame has blended into the first.
        let keys = || self.frames.iter().chain(self.frames.first().filter(|_| self.looped));
        let times: Arc<[f32]> = (0..keys().count()).map(|key| key as f32 / frame_rate).collect();
        let channels = (0..self.frames.first().map_or(0, Vec::len)).flat_map(|bone| {
            let translations = keys().map(|frame| frame[bone].translation.extend(0.0)).collect();
            let rotations = keys().map(|frame| Vec4::from(frame[bone].rotation)).collect();
            [(Target::Translation, translations), (Target::Rotation, rotations)].map(|(target, values)| Channel {
                bone,
                target,
                interpolation: Interpolation::Linear,
                times: times.clone(),
                values,
            })
        });
        Clip {
            channels: channels.collect(),
            duration: times.last().copied().unwrap_or(0.0),
            frames: self.frames.len() as u32,
            direction: self.frames_per_second.signum() as f32,
            frame_rate,
            looped: self.looped,
            name: self.name,
            activity: self.activity,
            weight: self.weight,
        }
    }
}

impl Model {
    /// Unites the skeletons by bone name, and takes the other's clips and, if wanted, its meshes.
    pub(crate) fn include(mut self, other: &Model, with_mesh: bool) -> Result<Self, ReadError> {
        let places = self.unite_bones(&other.skeleton.bones)?;
        for clip in &other.clips {
            let mut clip = clip.clone();
            for channel in &mut clip.channels {
                channel.bone = places[channel.bone];
            }
            match self.clips.iter_mut().find(|twin| twin.name.to_lowercase() == clip.name.to_lowercase()) {
                Some(twin) if twin.frames == clip.frames => {
                    clip.channels.retain(|new| twin.channels.iter().all(|old| old.bone != new.bone));
                    twin.channels.append(&mut clip.channels);
                }
                Some(_) => {}
                None => self.clips.push(clip),
            }
        }
        if with_mesh && !other.parts.is_empty() {
            let parts = self.adopt_parts(other)?;
            self.parts.extend(parts);
            self.stored_triangles += other.stored_triangles;
        }
        self.checked()
    }

    /// Gives the index that each of `others` has in the united skeleton.
    fn unite_bones(&mut self, others: &[Bone]) -> Result<Vec<usize>, ReadError> {
        let mut bones = std::mem::take(&mut self.skeleton.bones);
        let own = bones.len();
        let mut place = |bone: &Bone| {
            bones[..own].iter().position(|it| it.name.eq_ignore_ascii_case(&bone.name)).unwrap_or_else(|| {
                bones.push(bone.clone());
                bones.len() - 1
            })
        };
        let places: Vec<usize> = others.iter().map(&mut place).collect();
        for (bone, &place) in others.iter().zip(&places) {
            let parent = bone.parent.map(|parent| places[parent]);
            if place >= own {
                bones[place].parent = parent;
            } else if bones[place].parent != parent {
                return Err(ReadError::new(format!("bone \"{}\" has another parent in an included file", bone.name)));
            }
        }
        let joints = std::mem::take(&mut self.skeleton.joints);
        self.skeleton = Skeleton::new(bones)?;
        self.skeleton.joints = joints;
        Ok(places)
    }

    /// Another's parts, made to follow this one's skeleton and to use materials of this one's.
    pub(crate) fn adopt_parts(&mut self, other: &Model) -> Result<Vec<Part>, ReadError> {
        let places = self.unite_bones(&other.skeleton.bones)?;
        let first_joint = self.skeleton.joints.len();
        self.skeleton
            .joints
            .extend(other.skeleton.joints.iter().map(|joint| Joint { bone: places[joint.bone], ..*joint }));
        let vertices: usize =
            self.parts.iter().chain(&other.parts).map(|part| part.mesh.vertices.len().max(1000)).sum();
        if self.skeleton.joints.len() > usize::from(u16::MAX) || vertices > MAX_VERTICES {
            return Err(ReadError::new("the included files add up to too many bones or vertices"));
        }
        let first_material = self.add_materials_of(other);
        let adopt = |Part { mut mesh, material }| {
            if mesh.is_skinned() {
                let influences = &mut Arc::make_mut(&mut mesh).influences;
                for it in influences.iter_mut() {
                    it.joints = it.joints.map(|joint| joint + first_joint as u16);
                }
            }
            Part { mesh, material: first_material + material }
        };
        Ok(other.parts.iter().cloned().map(adopt).collect())
    }
}
