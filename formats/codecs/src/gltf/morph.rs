//! The morph targets that clips move. Those that none does are added to the vertices for good.

use std::collections::BTreeMap;
use std::ops::Range;
use std::sync::Arc;

use glam::{Affine3A, Quat, Vec3, Vec4, Vec4Swizzles};
use gltf::json::animation::Property;
use gltf::json::validation::Checked;
use transom_core::model::{
    Bone, Channel, Influence, Interpolation, Joint, LocalPose, Mesh, MorphDelta, Skeleton, Target,
};
use transom_core::{Model, ReadError};

use super::Result;
use super::data::Data;
use super::extensions::items;
use super::primitive::Source;

/// Of a model, which take 48 bytes each on the GPU.
const MAX_DELTAS: usize = 2_000_000;

pub(super) fn rest_weights(data: &Data, node: usize) -> &[f32] {
    let own = &data.root.nodes[node];
    let of_mesh = || data.get(own.mesh?).ok()?.weights.as_deref();
    own.weights.as_deref().or_else(of_mesh).unwrap_or_default()
}

/// By node: the bones of its targets, and the joint of the first.
pub(super) struct Morphs(BTreeMap<usize, (Range<usize>, u16)>);

impl Morphs {
    /// Gives each target its bone and its joint. The skeleton has no joints yet.
    pub fn new(data: &Data, skeleton: &mut Skeleton) -> Result<Self> {
        let targets =
            data.root.animations.iter().flat_map(|animation| &animation.channels).map(|channel| &channel.target);
        let (mut bones, mut all) = (skeleton.bones.clone(), BTreeMap::new());
        for target in targets.filter(|target| matches!(target.path, Checked::Valid(Property::MorphTargetWeights))) {
            let node = data.get(target.node)?;
            let Some(mesh) = node.mesh.filter(|_| !all.contains_key(&target.node.value())) else { continue };
            let (mesh, first) = (&data.json["meshes"][mesh.value()], bones.len());
            let count = items(&mesh["primitives"][0]["targets"]).len();
            data.spend(count * 1000)?;
            bones.extend((0..count).map(|at| {
                let name = mesh["extras"]["targetNames"][at].as_str().map_or_else(|| at.to_string(), str::to_owned);
                let name = format!("{} morph {name}", node.name.as_deref().unwrap_or_default()).trim().to_owned();
                Bone { name, parent: None, rest: LocalPose::rigid(Vec3::ZERO, Quat::IDENTITY) }
            }));
            all.insert(target.node.value(), (first..bones.len(), 0));
        }
        *skeleton = Skeleton::new(bones)?;
        for (bones, first_joint) in all.values_mut() {
            *first_joint =
                skeleton.add_joints(bones.clone().map(|bone| Joint { bone, inverse_bind: Affine3A::IDENTITY }))?;
        }
        Ok(Self(all))
    }

    /// One for each target of a node, from keys that hold the weights of all in turn.
    pub fn channels(&self, data: &Data, keys: &Channel) -> Vec<Channel> {
        let bones = self.0.get(&keys.bone).map_or(0..0, |(bones, _)| bones.clone());
        let channel = |(target, bone): (usize, usize)| {
            let rest = rest_weights(data, keys.bone).get(target).copied().unwrap_or(0.0);
            let own = keys.values.iter().skip(target).step_by(bones.len()).enumerate();
            let is_tangent = |at: usize| keys.interpolation == Interpolation::Cubic && at % 3 != 1;
            let values = own.map(|(at, weight)| Vec4::splat(weight.x + if is_tangent(at) { 0.0 } else { 1.0 - rest }));
            let (interpolation, times) = (keys.interpolation, keys.times.clone());
            Channel { bone, target: Target::Scale, interpolation, times, values: values.collect() }
        };
        bones.clone().enumerate().map(channel).collect()
    }

    /// A mesh with no bones then follows its node.
    pub fn add_deltas(&self, node: usize, source: &Source, mesh: &mut Mesh, model: &mut Model) -> Result<()> {
        let Some((bones, first_joint)) = self.0.get(&node) else { return Ok(()) };
        let (all, mut by_vertex) = (Arc::make_mut(&mut model.morphs), vec![Vec::new(); mesh.vertices.len()]);
        let mut count = all.len();
        for (target, joint) in (0..bones.len()).zip(u32::from(*first_joint)..) {
            let (positions, normals) = (source.target(target, "POSITION")?, source.target(target, "NORMAL")?);
            for (at, own) in by_vertex.iter_mut().enumerate().take(positions.len().max(normals.len())) {
                let [position, normal] =
                    [&positions, &normals].map(|list| list.get(at).map_or(Vec3::ZERO, |by| by.xyz()));
                if [position, normal] != [Vec3::ZERO; 2] {
                    own.push(MorphDelta { position, normal, joint });
                    count += 1;
                }
            }
            if count > MAX_DELTAS {
                return Err(ReadError::new("its morph targets move more than the limit of 2 million vertices"));
            }
        }
        if !mesh.is_skinned() {
            let joint = model.skeleton.add_joints([Joint { bone: node, inverse_bind: Affine3A::IDENTITY }])?;
            mesh.influences = vec![Influence::rigid(joint); mesh.vertices.len()];
        }
        for (influence, own) in mesh.influences.iter_mut().zip(by_vertex) {
            influence.morphs = [all.len(), all.len() + own.len()].map(|at| at as u32);
            all.extend(own);
        }
        Ok(())
    }
}
