use std::collections::BTreeSet;

use glam::Vec3;
use transom_core::model::{Influence, LocalPose, Part};

use super::{Dse, MAGIC, NAME_BYTES, VERSION, flag, mirror, mirror_angles, mirror_rotation};

/// Why a model has no DSE form.
#[derive(Debug, PartialEq, thiserror::Error)]
pub enum WriteError {
    #[error("the name \"{0}\" is too long for a DSE file, or has letters outside Windows-1251")]
    Name(String),
    #[error("a DSE model has at most 256 bones")]
    TooManyBones,
    #[error("the clip \"{0}\" is too long to store frame by frame")]
    TooLong(String),
}

const FIRST_HEADER_BYTES: usize = 88;
const SECOND_HEADER_BYTES: usize = 104;

/// Writes version 7, without tangents. A model without bones or included files is written as static.
pub fn write(dse: &Dse) -> Result<Vec<u8>, WriteError> {
    let skinned = !dse.bones.is_empty() || !dse.dependencies.is_empty();
    let mut out = Writer(vec![0; FIRST_HEADER_BYTES + SECOND_HEADER_BYTES]);
    let flags = flag::FINISHED | flag::LONG_DEPENDENCIES | flag::LONG_ANIMATION_HEADERS | flag::UNIT_NORMALS;
    out.set(0, MAGIC);
    out.set(8, &VERSION.to_le_bytes());
    out.set(12, &(if skinned { flags } else { flags | flag::STATIC }).to_le_bytes());
    out.set(80, &(FIRST_HEADER_BYTES as u64).to_le_bytes());

    out.begin_block(16, dse.skins.len().max(1));
    out.set(20, &(dse.skins.first().map_or(0, Vec::len) as u32).to_le_bytes());
    dse.skins.iter().flatten().try_for_each(|name| out.name(name, NAME_BYTES))?;

    out.begin_block(32, dse.lods.len());
    for lod in &dse.lods {
        out.integers(&[lod.len() as u32]);
        lod.iter().try_for_each(|part| out.subset(part, skinned))?;
    }

    out.begin_block(FIRST_HEADER_BYTES + 32, dse.bones.len());
    for (index, bone) in dse.bones.iter().enumerate() {
        out.pose(index, bone.parent, &bone.rest);
        out.name(&bone.name, NAME_BYTES)?;
    }

    let activities: BTreeSet<&str> = dse
        .animations
        .iter()
        .map(|animation| animation.activity.as_str())
        .filter(|activity| !activity.is_empty())
        .collect();
    out.begin_block(FIRST_HEADER_BYTES + 48, activities.len());
    activities.iter().try_for_each(|name| out.name(name, NAME_BYTES))?;

    out.begin_block(64, dse.animations.len());
    for animation in &dse.animations {
        out.name(&animation.name, NAME_BYTES)?;
        out.integers(&[
            animation.looped.into(),
            animation.frames_per_second as u32,
            activities.iter().position(|activity| *activity == animation.activity).map_or(0, |index| index as u32 + 1),
            animation.frames.len() as u32,
            animation.weight,
        ]);
        for frame in &animation.frames {
            for (index, (pose, bone)) in frame.iter().zip(&dse.bones).enumerate() {
                out.pose(index, bone.parent, pose);
            }
        }
    }

    out.begin_block(FIRST_HEADER_BYTES + 16, dse.dependencies.len());
    for dependency in &dse.dependencies {
        out.integers(&[0, if dependency.with_mesh { u32::MAX } else { u32::MAX - 1 }, 1, 1]);
        out.0.extend([0; 76]);
        out.name(&dependency.path, 128)?;
    }
    out.hitboxes(dse)?;
    out.hulls(&dse.hulls);
    Ok(out.0)
}

struct Writer(Vec<u8>);

impl Writer {
    fn set(&mut self, at: usize, bytes: &[u8]) {
        self.0[at..at + bytes.len()].copy_from_slice(bytes);
    }

    /// Fills in a header's count at `field` and, eight bytes on, the offset of what is written next.
    fn begin_block(&mut self, field: usize, count: usize) {
        if count > 0 {
            self.set(field, &(count as u32).to_le_bytes());
            self.set(field + 8, &(self.0.len() as u64).to_le_bytes());
        }
    }

    fn integers(&mut self, values: &[u32]) {
        self.0.extend(values.iter().flat_map(|value| value.to_le_bytes()));
    }

    fn floats(&mut self, values: &[f32]) {
        self.0.extend(values.iter().flat_map(|value| value.to_le_bytes()));
    }

    fn name(&mut self, name: &str, size: usize) -> Result<(), WriteError> {
        let (bytes, _, unmappable) = encoding_rs::WINDOWS_1251.encode(name);
        if unmappable || bytes.len() >= size {
            return Err(WriteError::Name(name.into()));
        }
        self.0.extend(bytes.iter().copied().chain(std::iter::repeat(0)).take(size));
        Ok(())
    }

    fn pose(&mut self, index: usize, parent: Option<usize>, pose: &LocalPose) {
        self.integers(&[index as u32, parent.map_or(u32::MAX, |parent| parent as u32)]);
        self.floats(&mirror_rotation(pose.rotation).to_array());
        self.floats(&mirror(pose.translation).to_array());
    }

    /// Counts here have no padding after them.
    fn hitboxes(&mut self, dse: &Dse) -> Result<(), WriteError> {
        if !dse.hitboxes.is_empty() {
            self.set(FIRST_HEADER_BYTES + 76, &(dse.hitboxes.len() as u32).to_le_bytes());
            self.set(FIRST_HEADER_BYTES + 80, &(self.0.len() as u64).to_le_bytes());
        }
        for hitbox in &dse.hitboxes {
            self.integers(&[hitbox.kind, hitbox.body_part]);
            self.floats(
                [hitbox.size, mirror(hitbox.center), mirror_angles(hitbox.angles)]
                    .map(|vector| vector.to_array())
                    .as_flattened(),
            );
            self.name(hitbox.bone.and_then(|bone| dse.bones.get(bone)).map_or("", |bone| &bone.name), NAME_BYTES)?;
            self.integers(&[hitbox.bone.map_or(u32::MAX, |bone| bone as u32)]);
            self.name(&hitbox.name, NAME_BYTES)?;
        }
        Ok(())
    }

    fn hulls(&mut self, hulls: &[Vec<Vec3>]) {
        if hulls.is_empty() {
            return;
        }
        let mut offsets = Vec::new();
        for points in hulls {
            offsets.push(self.0.len() as u64);
            self.integers(&[points.len() as u32]);
            for point in points {
                self.floats(&mirror(*point).to_array());
            }
        }
        self.set(FIRST_HEADER_BYTES + 64, &(self.0.len() as u64).to_le_bytes());
        self.integers(&[0, hulls.len() as u32]);
        self.0.extend((self.0.len() as u64 + 8).to_le_bytes());
        for offset in offsets {
            self.integers(&[4]);
            self.floats(&[0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 1.0]);
            self.0.extend([[0; 32].as_slice(), &[0xff; 4], &[0; 32], &offset.to_le_bytes()].concat());
        }
    }

    fn subset(&mut self, Part { mesh, material, .. }: &Part, skinned: bool) -> Result<(), WriteError> {
        self.integers(&[*material as u32, mesh.vertices.len() as u32, mesh.indices.len() as u32]);
        for (index, vertex) in mesh.vertices.iter().enumerate() {
            self.floats(&mirror(vertex.position).to_array());
            self.floats(&vertex.uv.to_array());
            self.floats(&mirror(vertex.normal).to_array());
            if skinned {
                let influence = mesh.influences.get(index).copied().unwrap_or(Influence::rigid(0));
                let influence = if influence.has_over_four() {
                    Influence::of_at_most(4, influence.joints.into_iter().zip(influence.weights))
                } else {
                    influence
                };
                for &joint in &influence.joints[..4] {
                    self.0.push(joint.try_into().map_err(|_| WriteError::TooManyBones)?);
                }
                self.floats(&influence.weights[..4]);
            }
        }
        mesh.triangles().for_each(|[a, b, c]| self.integers(&[a, c, b]));
        Ok(())
    }
}
