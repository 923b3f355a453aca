//! Any model as a DSE, whose bones cannot scale and whose frames are evenly spaced.

use std::collections::HashSet;

use glam::{Affine3A, Vec3};
use transom_core::Model;
use transom_core::model::{Bone, Clip, Influence, Interpolation, LocalPose, Mesh, Part};

use super::{Animation, Dse, NAME_BYTES, WriteError};

/// The first on which all of a clip's keys fall is taken, so that it plays the same between frames too.
const FRAME_RATES: [f32; 9] = [30.0, 24.0, 25.0, 20.0, 48.0, 50.0, 60.0, 100.0, 120.0];
const MAX_POSES: f32 = 2e7;

fn rigid(transform: Affine3A) -> Affine3A {
    let (_, rotation, translation) = transform.to_scale_rotation_translation();
    Affine3A::from_rotation_translation(
        if rotation.is_finite() { rotation.normalize() } else { glam::Quat::IDENTITY },
        translation,
    )
}

/// A name that fits a DSE's field, and is not yet among `taken`.
fn fitted(name: &str, taken: &mut HashSet<String>) -> String {
    let is_mappable = |letter: &char| !encoding_rs::WINDOWS_1251.encode(letter.encode_utf8(&mut [0; 4])).2;
    let letters = || name.chars().map(|letter| if is_mappable(&letter) { letter } else { '_' });
    let numbered = (2..).map(|number| format!("{}_{number}", String::from_iter(letters().take(NAME_BYTES - 7))));
    let mut names = std::iter::once(letters().take(NAME_BYTES - 1).collect()).chain(numbered);
    names.find(|name: &String| !name.is_empty() && taken.insert(name.to_lowercase())).unwrap_or_default()
}

/// A DSE bone for each of a model's joints.
struct Rig<'a> {
    model: &'a Model,
    parents: Vec<Option<usize>>,
}

impl<'a> Rig<'a> {
    fn new(model: &'a Model) -> Self {
        let (bones, joints) = (&model.skeleton.bones, &model.skeleton.joints);
        let parent = |bone: usize| {
            let mut above = std::iter::successors(bones[bone].parent, |bone| bones[*bone].parent);
            above.find_map(|bone| joints.iter().position(|joint| joint.bone == bone))
        };
        Self { model, parents: joints.iter().map(|joint| parent(joint.bone)).collect() }
    }

    fn globals(&self, clip: Option<(&Clip, f32)>) -> Vec<Affine3A> {
        let skeleton = &self.model.skeleton;
        let globals = skeleton.globals(&skeleton.locals(clip));
        skeleton.joints.iter().map(|joint| rigid(globals[joint.bone])).collect()
    }

    fn locals(&self, globals: &[Affine3A]) -> Vec<LocalPose> {
        let local = |(global, parent): (&Affine3A, &Option<usize>)| {
            let (_, rotation, translation) =
                parent.map_or(*global, |parent| globals[parent].inverse() * *global).to_scale_rotation_translation();
            LocalPose::rigid(translation, rotation.normalize())
        };
        globals.iter().zip(&self.parents).map(local).collect()
    }

    /// The bind pose, and for each joint what takes a vertex there. That is the rest pose, unless vertices would be
    /// blended in it and so lose their places.
    fn bind(&self) -> (Vec<Affine3A>, Vec<Affine3A>) {
        let (rest, skinning) = (self.globals(None), self.model.pose(None, 0.0));
        let slack = self.model.bounds(None).radius().max(1.0) * 1e-4;
        let agrees = |influence: &Influence| {
            influence
                .used()
                .all(|(joint, _)| skinning[joint].abs_diff_eq(skinning[usize::from(influence.joints[0])], slack))
        };
        if self.model.parts.iter().flat_map(|part| &part.mesh.influences).all(agrees) {
            return (rest, skinning);
        }
        let upright = rigid(skinning[0]);
        let to_bone = rest.iter().zip(&skinning).map(|(rest, skinning)| rest.inverse() * *skinning);
        to_bone
            .map(|to_bone| (upright * rigid(to_bone).inverse(), to_bone))
            .map(|(bind, to_bone)| (bind, bind * to_bone))
            .unzip()
    }

    fn animation(&self, clip: &Clip, name: String) -> Result<Animation, WriteError> {
        let is_on_frames = |rate: &f32| {
            clip.channels.iter().all(|channel| {
                channel.interpolation == Interpolation::Linear
                    && channel.times.iter().all(|time| (time * rate - (time * rate).round()).abs() < 0.01)
            })
        };
        let rate = std::iter::once(clip.frame_rate).chain(FRAME_RATES).find(is_on_frames).unwrap_or(120.0);
        let last = (clip.duration * rate).round();
        if last * self.parents.len() as f32 > MAX_POSES {
            return Err(WriteError::TooLong(name));
        }
        let frame = |index: u32| self.locals(&self.globals(Some((clip, index as f32 / rate))));
        let mut frames: Vec<_> = (0..=last as u32).map(frame).collect();
        // A DSE's loop blends back into its first frame by itself.
        let is_same = |(a, b): (&LocalPose, &LocalPose)| {
            a.translation.abs_diff_eq(b.translation, 1e-5 + a.translation.length() * 1e-4)
                && [b.rotation, -b.rotation].iter().any(|rotation| a.rotation.abs_diff_eq(*rotation, 1e-4))
        };
        if clip.looped && frames.len() > 1 && frames[0].iter().zip(&frames[frames.len() - 1]).all(is_same) {
            frames.pop();
        }
        let frames_per_second = (rate * clip.direction).round() as i32;
        Ok(Animation {
            name,
            looped: clip.looped,
            frames_per_second,
            activity: clip.activity.clone(),
            weight: clip.weight,
            frames,
        })
    }
}

fn bound(mesh: &Mesh, to_bind: &[Affine3A], still: u16) -> Mesh {
    let mut mesh = mesh.clone();
    for (vertex, influence) in mesh.vertices.iter_mut().zip(&mesh.influences) {
        let blend = |apply: &dyn Fn(&Affine3A) -> Vec3| {
            influence.used().map(|(joint, weight)| apply(&to_bind[joint]) * weight).sum::<Vec3>()
        };
        let normal = blend(&|matrix| matrix.matrix3.inverse().transpose() * vertex.normal);
        (vertex.position, vertex.normal) =
            (blend(&|matrix| matrix.transform_point3(vertex.position)), normal.normalize_or(Vec3::Y));
    }
    if !to_bind.is_empty() && !mesh.is_skinned() {
        mesh.influences = vec![Influence::rigid(still); mesh.vertices.len()];
    }
    mesh
}

impl Dse {
    /// Scale that does not change is baked in; scale that a clip changes is lost. `skins` name its materials.
    pub fn of_model(model: &Model, skins: Vec<Vec<String>>) -> Result<Self, WriteError> {
        if model.skeleton.joints.len() > 256 {
            return Err(WriteError::TooManyBones);
        }
        let (rig, mut names) = (Rig::new(model), HashSet::new());
        let (bind, to_bind) = rig.bind();
        let named =
            model.skeleton.joints.iter().map(|joint| fitted(&model.skeleton.bones[joint.bone].name, &mut names));
        let mut bones: Vec<Bone> = named
            .zip(&rig.parents)
            .zip(rig.locals(&bind))
            .map(|((name, parent), rest)| Bone { name, parent: *parent, rest })
            .collect();
        let levels = || std::iter::once(&model.parts).chain(&model.lods);
        let part = |part: &Part| Part::new(bound(&part.flattened(), &to_bind, bind.len() as u16), part.material);
        let mut clip_names = HashSet::new();
        let clips = model.clips.iter().map(|clip| rig.animation(clip, fitted(&clip.name, &mut clip_names)));
        let mut animations = if bind.is_empty() { Vec::new() } else { clips.collect::<Result<Vec<_>, _>>()? };
        // In a skinned file every vertex follows a bone, so parts that stay put get one that does.
        if !bind.is_empty() && levels().flatten().any(|part| !part.mesh.is_skinned()) {
            let rest = LocalPose::rigid(Vec3::ZERO, glam::Quat::IDENTITY);
            bones.push(Bone { name: fitted("still", &mut names), parent: None, rest });
            animations.iter_mut().flat_map(|animation| &mut animation.frames).for_each(|frame| frame.push(rest));
        }
        Ok(Self {
            lods: levels().filter(|parts| !parts.is_empty()).map(|parts| parts.iter().map(part).collect()).collect(),
            hulls: model
                .shapes
                .iter()
                .filter(|shape| shape.triangles.is_empty())
                .map(|shape| shape.points.clone())
                .collect(),
            hitboxes: model.hitboxes.clone(),
            dependencies: Vec::new(),
            skins,
            bones,
            animations,
        })
    }
}
