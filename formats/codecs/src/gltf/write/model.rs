//! Models in a GLB, with their skeletons, morph targets and clips.

use std::collections::BTreeSet;

use glam::{Mat4, Quat, Vec3};
use serde_json::{Value, json};
use transom_core::model::{Channel, Clip, Interpolation, Mesh, MorphDelta, Target};
use transom_core::{Bounds, Model};

use super::{FLOAT, Primitive, Writer};
use crate::gltf::extensions::INSTANCING;

/// Of one clip's weights.
const MAX_KEYS: u32 = 3600;

/// What all copies of a model share.
pub struct Written {
    /// Of its rigid parts, and of its skinned ones.
    meshes: [Option<usize>; 2],
    inverse_binds: Option<usize>,
    /// By clip and channel.
    samplers: Vec<Vec<(Value, &'static str)>>,
    /// By clip, the sampler of its morph targets. Empty if it has none.
    weights: Vec<Value>,
}

fn speed_of(clip: &Clip) -> f32 {
    if clip.direction == 0.0 { 1.0 } else { clip.direction.abs() }
}

impl Writer {
    /// The sampler, and the path of what it drives.
    fn sampler(&mut self, channel: &Channel, speed: f32) -> (Value, &'static str) {
        let input = self.accessor(channel.times.iter().map(|time| time / speed), FLOAT, "SCALAR");
        self.limit(input, &[channel.times[0] / speed], &[channel.times[channel.times.len() - 1] / speed]);
        let output = match channel.target {
            Target::Rotation => self.accessor(channel.values.iter().copied(), FLOAT, "VEC4"),
            _ => self.accessor(channel.values.iter().map(|value| value.truncate()), FLOAT, "VEC3"),
        };
        let interpolation = match channel.interpolation {
            Interpolation::Step => "STEP",
            Interpolation::Linear => "LINEAR",
            Interpolation::Cubic => "CUBICSPLINE",
        };
        (
            json!({ "input": input, "output": output, "interpolation": interpolation }),
            ["translation", "rotation", "scale"][channel.target as usize],
        )
    }

    fn morph_target(&mut self, mesh: &Mesh, deltas: &[MorphDelta], joint: u32) -> Value {
        let own =
            mesh.influences.iter().map(|influence| influence.deltas(deltas).iter().find(|own| own.joint == joint));
        let (positions, normals): (Vec<_>, Vec<_>) =
            own.map(|delta| delta.map(|delta| (delta.position, delta.normal)).unwrap_or_default()).unzip();
        let (bounds, accessor) =
            (Bounds::of(positions.iter().copied()), self.accessor(positions.into_iter(), FLOAT, "VEC3"));
        self.limit(accessor, bounds.min.as_ref(), bounds.max.as_ref());
        json!({ "POSITION": accessor, "NORMAL": self.accessor(normals.into_iter(), FLOAT, "VEC3") })
    }

    /// Adds them to the mesh of a model's skinned parts. Gives the sampler of their weights in each clip.
    fn morph_targets(&mut self, mesh: usize, model: &Model) -> Vec<Value> {
        let joints = BTreeSet::from_iter(model.morphs.iter().map(|delta| delta.joint));
        if joints.is_empty() {
            return Vec::new();
        }
        let parts = model.parts.iter().filter(|part| part.mesh.is_skinned() && !part.mesh.indices.is_empty());
        for (at, part) in parts.enumerate() {
            let targets =
                Value::from_iter(joints.iter().map(|joint| self.morph_target(&part.mesh, &model.morphs, *joint)));
            self.meshes[mesh]["primitives"][at]["targets"] = targets;
        }
        let sampler = |clip: &Clip| {
            let last = (clip.frames.saturating_sub(1)).min(MAX_KEYS);
            let times = (0..=last).map(|key| clip.duration * key as f32 / last.max(1) as f32);
            let poses = times.clone().map(|time| model.skeleton.pose(Some((clip, time))));
            let weights = poses.flat_map(|pose| joints.iter().map(move |joint| MorphDelta::weight(*joint, &pose)));
            let times = Vec::from_iter(times.map(|time| time / speed_of(clip)));
            let input = self.accessor(times.iter().copied(), FLOAT, "SCALAR");
            self.limit(input, &times[..1], &times[times.len() - 1..]);
            json!({ "input": input, "output": self.accessor(weights, FLOAT, "SCALAR") })
        };
        model.clips.iter().map(sampler).collect()
    }

    /// Makes a node show a model's rigid parts at each of some roots, rotations and scales.
    pub fn show_instances(&mut self, node: usize, written: &Written, instances: &[(Vec3, Quat, f32)]) {
        let Some(mesh) = written.meshes[0].filter(|_| !instances.is_empty()) else { return };
        let attributes = json!({
            "TRANSLATION": self.accessor(instances.iter().map(|instance| instance.0), FLOAT, "VEC3"),
            "ROTATION": self.accessor(instances.iter().map(|instance| instance.1.normalize()), FLOAT, "VEC4"),
            "SCALE": self.accessor(instances.iter().map(|instance| Vec3::splat(instance.2)), FLOAT, "VEC3"),
        });
        self.nodes[node]["mesh"] = mesh.into();
        Self::extend(&mut self.extensions, &mut self.nodes[node], INSTANCING, json!({ "attributes": attributes }));
    }

    pub fn model(&mut self, model: &Model, name: &str, skin: u32) -> Written {
        let meshes = [false, true].map(|is_skinned| {
            let parts = model.parts.iter().filter(|part| part.mesh.is_skinned() == is_skinned);
            let parts = Vec::from_iter(parts.map(|part| (part, part.flattened())));
            let primitives = parts.iter().map(|(part, mesh)| Primitive {
                mesh,
                material: model.material(part, skin),
                material_name: model.material_names.get(part.material).map_or("", String::as_str),
                is_lightmapped: false,
            });
            self.mesh(name, primitives)
        });
        let weights = meshes[1].map(|mesh| self.morph_targets(mesh, model)).unwrap_or_default();
        let binds = model.skeleton.joints.iter().map(|joint| Mat4::from(joint.inverse_bind));
        let inverse_binds = meshes[1].map(|_| self.accessor(binds, FLOAT, "MAT4"));
        let samplers = model
            .clips
            .iter()
            .map(|clip| clip.channels.iter().map(|channel| self.sampler(channel, speed_of(clip))).collect());
        Written { meshes, inverse_binds, samplers: samplers.collect(), weights }
    }

    /// Makes a node a copy of a model. One with a skeleton gets bones of its own, and clips whose names start with
    /// `prefix`.
    pub fn show(&mut self, node: usize, model: &Model, written: &Written, prefix: &str) {
        if let Some(mesh) = written.meshes[0] {
            self.nodes[node]["mesh"] = mesh.into();
        }
        let (bones, first) = (&model.skeleton.bones, self.nodes.len());
        self.nodes.extend(bones.iter().map(|bone| {
            json!({
                "name": bone.name,
                "translation": bone.rest.translation,
                "rotation": bone.rest.rotation.normalize(),
                "scale": bone.rest.scale,
            })
        }));
        // A skin's joints need one root, and it may list a node only once, so twins get a child.
        let root = (!bones.is_empty()).then(|| self.node(Some(node), json!({ "name": "root" })));
        bones
            .iter()
            .enumerate()
            .for_each(|(index, bone)| self.adopt(bone.parent.map(|parent| first + parent).or(root), first + index));
        let mut skinned = None;
        if let Some((mesh, binds)) = written.meshes[1].zip(written.inverse_binds) {
            let mut joints = Vec::new();
            for bone in model.skeleton.joints.iter().map(|joint| first + joint.bone) {
                joints.push(if joints.contains(&bone) { self.node(Some(bone), json!({})) } else { bone });
            }
            let own = json!({ "name": format!("{prefix}skin"), "mesh": mesh, "skin": self.skins.len() });
            skinned = Some(self.node(None, own));
            self.skins.push(json!({ "joints": joints, "inverseBindMatrices": binds }));
        }
        for (at, clip) in model.clips.iter().enumerate().filter(|(_, clip)| !clip.channels.is_empty()) {
            let of_bones = clip.channels.iter().zip(&written.samplers[at]);
            let of_bones = of_bones.map(|(channel, (sampler, path))| (sampler, first + channel.bone, *path));
            let of_morphs = written.weights.get(at).zip(skinned).map(|(sampler, node)| (sampler, node, "weights"));
            let (samplers, channels): (Vec<_>, Vec<_>) = (of_bones.chain(of_morphs).enumerate())
                .map(|(at, (sampler, node, path))| {
                    (sampler, json!({ "sampler": at, "target": { "node": node, "path": path } }))
                })
                .unzip();
            self.animations
                .push(json!({ "name": format!("{prefix}{}", clip.name), "samplers": samplers, "channels": channels }));
        }
    }
}
