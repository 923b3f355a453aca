//! Half-Life's `.mdl`, with its bones and sequences. Of each body part, the first model is read.

use std::collections::HashMap;
use std::sync::Arc;

use glam::{Affine3A, EulerRot, Quat, Vec2, Vec3};
use transom_core::bytes::Reader;
use transom_core::model::{
    Bone, Channel, Clip, Influence, Interpolation, Joint, Links, LocalPose, Mesh, Part, Skeleton, Target, Vertex,
};
use transom_core::{AssetPath, Material, Model, ReadError};

use super::{Budget, TO_OUR_AXES, counts, item, name, paletted, pixels, u16s};
use crate::map::UNITS_PER_METRE;
use crate::sprite::with_hole;

/// Where the header has the count and the offset of each list.
const BONES: u64 = 140;
const SEQUENCES: u64 = 164;
const TEXTURES: u64 = 180;
const SKINS: u64 = 192;
const BODY_PARTS: u64 = 204;
/// Flags of a texture.
const FULL_BRIGHT: u64 = 0x04;
const MASKED: u64 = 0x40;
/// Of all bones in all sequences together.
const MAX_KEYS: usize = 4_000_000;

/// The records of a list, each read from a cursor at its start.
fn records<'a, T>(
    file: &Reader<'a>,
    [count, start]: [u64; 2],
    size: usize,
    mut read: impl FnMut(&mut Reader<'a>) -> Result<T, ReadError>,
) -> Result<Vec<T>, ReadError> {
    file.seek(start, "records")?.list(count, size, "records", |all| {
        let mut own = *all;
        all.take(size)?;
        read(&mut own)
    })
}

fn list_at(file: &Reader, offset: u64) -> Result<[u64; 2], ReadError> {
    counts(&mut file.seek(offset, "header")?)
}

/// A position and three angles: as they are by default, and what a step of a sequence's samples adds.
struct StoredBone {
    name: String,
    parent: Option<usize>,
    values: [f32; 6],
    steps: [f32; 6],
}

impl StoredBone {
    fn read(bone: &mut Reader) -> Result<Self, ReadError> {
        let (name, parent, _flags_and_controllers) = (name(bone, 32)?, bone.i32()?.try_into().ok(), bone.take(28)?);
        let mut six = || Ok::<_, ReadError>(bytemuck::cast([bone.vec3()?, bone.vec3()?]));
        Ok(Self { name, parent, values: six()?, steps: six()? })
    }

    fn pose(&self, samples: [i16; 6]) -> LocalPose {
        let [x, y, z, roll, pitch, yaw] =
            std::array::from_fn(|at| self.values[at] + self.steps[at] * f32::from(samples[at]));
        let turn = if self.parent.is_none() { Quat::from_mat3(&TO_OUR_AXES) } else { Quat::IDENTITY };
        LocalPose::rigid(
            turn * Vec3::new(x, y, z) / UNITS_PER_METRE as f32,
            turn * Quat::from_euler(EulerRot::ZYX, yaw, pitch, roll),
        )
    }
}

/// They lie in runs, each of some samples of which the last repeats.
fn samples(mut runs: Reader, frames: usize) -> Result<Vec<i16>, ReadError> {
    let mut samples = Vec::new();
    while samples.len() < frames {
        let [stored, length] = runs.array::<2>()?.map(usize::from);
        let own = runs.list(stored as u64, 2, "samples", |sample| sample.array().map(i16::from_le_bytes))?;
        let last = own.last().filter(|_| length > 0).ok_or_else(|| runs.error("a run of samples is empty"))?;
        samples.extend(own.iter().chain(std::iter::repeat(last)).take(length));
    }
    Ok(samples)
}

struct Sequence {
    name: String,
    frame_rate: f32,
    looped: bool,
    frames: u64,
    /// The file that has its samples, of which the first is the model's own, and where they begin there.
    group: u64,
    start: u64,
}

impl Sequence {
    fn read(record: &mut Reader) -> Result<Self, ReadError> {
        let (name, frame_rate, fields) = (name(record, 32)?, record.f32()?, counts::<31>(record)?);
        let frame_rate = if frame_rate > 0.0 { frame_rate.clamp(0.1, 1000.0) } else { 30.0 };
        Ok(Self {
            name,
            frame_rate,
            looped: fields[0] & 1 == 1,
            frames: fields[5].max(1),
            start: fields[22],
            group: fields[30],
        })
    }

    fn clip(self, file: &Reader, bones: &[StoredBone], keys: &mut Budget) -> Result<Clip, ReadError> {
        let (Self { name, frame_rate, looped, frames, start, .. }, mut channels) = (self, Vec::new());
        keys.spend((frames as usize).saturating_mul(bones.len().max(1)))?;
        let times: Arc<[f32]> = (0..frames).map(|frame| frame as f32 / frame_rate).collect();
        for (index, bone) in bones.iter().enumerate() {
            let (own, mut all) = (start + index as u64 * 12, vec![[0; 6]; frames as usize]);
            let offsets = u16s::<6>(&mut file.seek(own, "sequences")?)?;
            for (axis, offset) in offsets.into_iter().enumerate().filter(|(_, offset)| *offset > 0) {
                let samples = samples(file.seek(own + u64::from(offset), "samples")?, all.len())?;
                all.iter_mut().zip(samples).for_each(|(frame, sample)| frame[axis] = sample);
            }
            for (target, offsets) in [Target::Translation, Target::Rotation].into_iter().zip(offsets.chunks(3)) {
                let times = if offsets == [0; 3] { times[..1].into() } else { times.clone() };
                let values = all.iter().take(times.len()).map(|frame| bone.pose(*frame)).map(|pose| match target {
                    Target::Rotation => pose.rotation.into(),
                    _ => pose.translation.extend(0.0),
                });
                channels.push(Channel {
                    bone: index,
                    target,
                    interpolation: Interpolation::Linear,
                    values: values.collect(),
                    times,
                });
            }
        }
        let (duration, frames) = (times[times.len() - 1], frames as u32);
        Ok(Clip {
            name,
            looped,
            duration,
            frames,
            frame_rate,
            direction: 1.0,
            activity: String::new(),
            weight: 1,
            channels,
        })
    }
}

fn clips(file: &Reader, bones: &[StoredBone], path: &AssetPath, links: &mut dyn Links) -> Result<Vec<Clip>, ReadError> {
    let (mut clips, mut keys, mut groups) = (Vec::new(), Budget(MAX_KEYS), HashMap::new());
    for sequence in records(file, list_at(file, SEQUENCES)?, 176, Sequence::read)? {
        if sequence.group == 0 {
            clips.push(sequence.clip(file, bones, &mut keys)?);
            continue;
        }
        let name = format!("{}{:02}.mdl", path.stem(), sequence.group);
        let load = || links.file(&name).map_err(|missing| links.warn(missing)).ok();
        if let Some(bytes) = groups.entry(sequence.group).or_insert_with(load) {
            let clip = sequence.clip(&Reader::new(bytes), bones, &mut keys);
            clips.push(clip.map_err(|error| ReadError::new(error.in_file(&name)))?);
        }
    }
    Ok(clips)
}

/// Each skin has a material for each of the meshes' references.
struct Skins {
    all: Vec<Vec<Arc<Material>>>,
    names: Vec<String>,
}

impl Skins {
    fn read(file: &Reader) -> Result<Self, ReadError> {
        let mut budget = Budget(file.remaining());
        let textures = records(file, list_at(file, TEXTURES)?, 80, |record| {
            let (name, [flags, width, height, start]) = (name(record, 64)?, counts(record)?);
            let mut data = file.seek(start, "pixels")?;
            let (pixels, colors) = (pixels(&mut data, [width, height])?, data.take(768)?.as_chunks::<3>().0);
            budget.spend(pixels.len())?;
            let palette = std::array::from_fn(|index| [colors[index][0], colors[index][1], colors[index][2], 255]);
            let material = paletted(pixels, width, &if flags & MASKED == 0 { palette } else { with_hole(palette) });
            Ok((name, Arc::new(Material { unlit: flags & FULL_BRIGHT != 0, ..material })))
        })?;
        let (textures, [references, skins, start]) =
            (Vec::from_iter(&textures), counts(&mut file.seek(SKINS, "header")?)?);
        let table =
            records(file, [references * skins, start], 2, |entry| item(&textures, u16s::<1>(entry)?[0], "texture"))?;
        let skins = || table.chunks(references.max(1) as usize);
        Ok(Self {
            all: skins().map(|skin| skin.iter().map(|(_, material)| material.clone()).collect()).collect(),
            names: skins().next().into_iter().flatten().map(|(name, _)| name.clone()).collect(),
        })
    }
}

/// The meshes of one model, in the rest pose.
fn parts(
    file: &Reader,
    start: u64,
    rest: &[Affine3A],
    skins: &Skins,
    budget: &mut Budget,
) -> Result<Vec<Part>, ReadError> {
    let [meshes, meshes_at, count, bones_at, positions_at, normals, _, normals_at] =
        counts(&mut file.seek(start + 72, "models")?)?;
    let bones = records(file, [count, bones_at], 1, Reader::u8)?;
    let positions = records(file, [count, positions_at], 12, Reader::vec3)?;
    let normals = records(file, [normals, normals_at], 12, Reader::vec3)?;
    budget.spend(positions.len() + normals.len())?;
    records(file, [meshes, meshes_at], 20, |record| {
        let [_triangles, commands_at, material] = counts(record)?;
        let own = skins.all.first().and_then(|skin| skin.get(material as usize));
        let size = own.map_or(Vec2::ONE, |material| material.image_size().as_vec2());
        let (mut commands, mut mesh) = (file.seek(commands_at, "triangles")?, Mesh::default());
        budget.spend(1)?;
        // Each is a strip, or with a negative count a fan.
        while let command @ (..=-1 | 1..) = u16s::<1>(&mut commands)?[0] as i16 {
            let (first, count) = (mesh.vertices.len() as u32, u32::from(command.unsigned_abs()));
            budget.spend(count as usize)?;
            for _ in 0..count {
                let [vertex, normal, s, t] = u16s(&mut commands)?;
                let bone = item(&bones, vertex, "vertex")?;
                let (place, position) = (item(rest, bone, "bone")?, item(&positions, vertex, "vertex")?);
                mesh.vertices.push(Vertex::new(
                    place.transform_point3(position / UNITS_PER_METRE as f32),
                    place.transform_vector3(item(&normals, normal, "normal")?).normalize_or(Vec3::Y),
                    Vec2::from([s, t].map(|texel| f32::from(texel as i16))) / size,
                ));
                mesh.influences.push(Influence::rigid(bone.into()));
            }
            mesh.indices.extend((first + 2..first + count).flat_map(|last| match (command < 0, (last - first) % 2) {
                (true, _) => [first, last, last - 1],
                (false, 0) => [last - 2, last, last - 1],
                (false, _) => [last - 2, last - 1, last],
            }));
        }
        Ok(Part::new(mesh, material as usize))
    })
}

pub(super) fn read(file: Reader, path: &AssetPath, links: &mut dyn Links) -> Result<Model, ReadError> {
    let body_parts =
        records(&file, list_at(&file, BODY_PARTS)?, 76, |part| part.take(64).and_then(|_| counts::<3>(part)))?;
    if body_parts.is_empty() {
        return Err(ReadError::new("it holds only textures: use the model whose name lacks the T"));
    }
    let skins = if list_at(&file, TEXTURES)?[0] > 0 {
        Skins::read(&file)?
    } else {
        let name = format!("{}T.mdl", path.stem());
        Skins::read(&Reader::new(&links.file(&name)?)).map_err(|error| ReadError::new(error.in_file(&name)))?
    };
    let stored = records(&file, list_at(&file, BONES)?, 112, StoredBone::read)?;
    let clips = clips(&file, &stored, path, links)?;
    let bone =
        |stored: &StoredBone| Bone { name: stored.name.clone(), parent: stored.parent, rest: stored.pose([0; 6]) };
    let mut skeleton = Skeleton::new(stored.iter().map(bone).collect())?;
    // The game never shows a model without a sequence, and many lie on their side without one.
    let first = skeleton.locals(clips.first().map(|clip| (clip, 0.0)));
    skeleton.bones.iter_mut().zip(first).for_each(|(bone, pose)| bone.rest = pose);
    let (rest, mut budget, mut all) = (skeleton.rest(), Budget(file.remaining()), Vec::new());
    skeleton.joints =
        rest.iter().enumerate().map(|(bone, place)| Joint { bone, inverse_bind: place.inverse() }).collect();
    for [_, _, start] in body_parts.into_iter().filter(|[models, ..]| *models > 0) {
        all.extend(parts(&file, start, &rest, &skins, &mut budget)?);
    }
    Ok(Model { parts: all, skins: skins.all, material_names: skins.names, skeleton, clips, ..Model::default() })
}
