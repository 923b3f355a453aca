//! Joining one model to another by their bones' names.

use super::*;
use crate::ReadError;

impl Model {
    /// Unites the skeletons by bone name, and takes the other's clips and, if wanted, its meshes.
    pub fn include(mut self, other: &Model, with_mesh: bool) -> Result<Self, ReadError> {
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
            bones[..own].iter().position(|known| known.name.eq_ignore_ascii_case(&bone.name)).unwrap_or_else(|| {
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
        let first_delta = self.morphs.len() as u32;
        let deltas = other.morphs.iter().map(|delta| MorphDelta { joint: delta.joint + first_joint as u32, ..*delta });
        Arc::make_mut(&mut self.morphs).extend(deltas);
        let adopt = |mut part: Part| {
            if part.mesh.is_skinned() {
                for influence in &mut Arc::make_mut(&mut part.mesh).influences {
                    influence.joints = influence.joints.map(|joint| joint + first_joint as u16);
                    influence.morphs = influence.morphs.map(|delta| delta + first_delta);
                }
            }
            Part { material: first_material + part.material, ..part }
        };
        Ok(other.parts.iter().cloned().map(adopt).collect())
    }
}
