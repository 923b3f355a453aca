//! glTF 2.0 and GLB models.
//!
//! Nodes become bones. In a file with animations or skins every mesh follows its node as if skinned to it; in one
//! without, a mesh is moved to its node for good, or is instanced if many nodes share it.

mod animation;
mod data;
mod extensions;
mod glossiness;
mod material;
mod meshopt;
mod morph;
mod nodes;
mod primitive;
mod transmission;
mod write;

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use glam::{Affine3A, Mat4, Quat, Vec3, Vec4};
use gltf::json::{Index, Node, Skin};
use serde_json::Value;
use transom_core::model::{Bone, Influence, Joint, Links, LocalPose, Part, Skeleton};
use transom_core::{Model, ReadError};

use self::data::Data;
use self::extensions::{extension, index, items};
use self::material::{Materials, UvSets};
use self::morph::Morphs;
pub use self::write::{Primitive, Shape, Writer, Written, write};

type Result<T> = std::result::Result<T, ReadError>;

const MAX_VARIANTS: usize = 255;

pub fn read(bytes: &[u8], links: &mut dyn Links) -> Result<Model> {
    let data = Data::read(bytes, links)?;
    let mut model = Model { skeleton: read_skeleton(&data)?, ..Model::default() };
    let (shown, rest) = (shown_nodes(&data, &model.skeleton)?, model.skeleton.rest());
    let morphs = Morphs::new(&data, &mut model.skeleton)?;
    let clips = data.root.animations.iter().enumerate().map(|(at, source)| animation::read(&data, source, at, &morphs));
    model.clips = clips.collect::<Result<_>>()?;
    // The modes below 4 are those of points and lines.
    let mut primitives = items(&data.json["meshes"]).iter().flat_map(|mesh| items(&mesh["primitives"]));
    if primitives.any(|primitive| index(&primitive["mode"]).is_some_and(|mode| mode < 4)) {
        links.warn(ReadError::new("it is shown without its points and lines"));
    }
    let mut slots = Slots::new(&data, links, &mut model)?;

    let is_still = model.clips.is_empty() && data.root.skins.is_empty();
    let (mut counted, mut shared, mut still) = (HashSet::new(), HashMap::<_, Vec<Part>>::new(), Vec::new());
    for at in shown {
        let (node, json) = (&data.root.nodes[at], &data.json["nodes"][at]);
        nodes::add_light_and_camera(&data, json, &rest[at], &mut model);
        let Some(mesh) = node.mesh else { continue };
        let is_shared = is_still && node.weights.is_none();
        let parts = match shared.get(&mesh).filter(|_| is_shared) {
            Some(known) => known.clone(),
            None => read_parts(&data, at, &mut slots, &morphs, &mut model)?,
        };
        shared.extend(is_shared.then(|| (mesh, parts.clone())));
        model.stored_triangles += if counted.insert(mesh) { parts.iter().map(Part::triangle_count).sum() } else { 0 };
        let instances = nodes::instances(&data, json)?;
        for part in parts {
            data.spend(instances.len() * 8)?;
            if is_still {
                still.extend(instances.iter().map(|instance| (part.clone(), rest[at] * *instance)));
            } else {
                model.parts.push(following(&data, part, at, &instances, &rest, &mut model.skeleton)?);
            }
        }
    }
    model.add_nodes(&still)?;
    if model.skeleton.joints.is_empty() && model.clips.is_empty() {
        model.skeleton = Skeleton::default();
    }
    model.apply_color_transforms();
    model.checked()
}

/// In the axes of its node.
fn read_parts(data: &Data, at: usize, slots: &mut Slots, morphs: &Morphs, model: &mut Model) -> Result<Vec<Part>> {
    let (node, mut parts) = (&data.root.nodes[at], Vec::new());
    let Some(mesh) = node.mesh else { return Ok(parts) };
    let (stored, json) = (data.get(mesh)?, &data.json["meshes"][mesh.value()]);
    let first_joint = node.skin.map(|skin| add_skin(data, skin, &mut model.skeleton)).transpose()?;
    for (primitive, json) in stored.primitives.iter().zip(items(&json["primitives"])) {
        let ((material, sets), source) = (slots.of(json, model)?, primitive::Source::new(data, primitive, json)?);
        let Some(mut mesh) = source.mesh(sets, morph::rest_weights(data, at), first_joint)? else { continue };
        morphs.add_deltas(at, &source, &mut mesh, model)?;
        if source.lacks_normals() {
            mesh.shade_flat();
        }
        parts.push(Part::new(mesh, material));
    }
    Ok(parts)
}

/// As a part that moves with its node, unless it has bones of its own.
fn following(
    data: &Data,
    mut part: Part,
    node: usize,
    instances: &[Affine3A],
    rest: &[Affine3A],
    skeleton: &mut Skeleton,
) -> Result<Part> {
    if instances != [Affine3A::IDENTITY] {
        data.spend(instances.len().saturating_mul(part.mesh.vertices.len() * 8 + part.mesh.indices.len()))?;
        part =
            Part::new(Part { instances: Some(instances.to_vec().into()), ..part.clone() }.flattened(), part.material);
    }
    let mesh = Arc::make_mut(&mut part.mesh);
    if !mesh.is_skinned() {
        let joint = skeleton.add_joints([Joint { bone: node, inverse_bind: Affine3A::IDENTITY }])?;
        mesh.influences = vec![Influence::rigid(joint); mesh.vertices.len()];
    }
    if data.root.nodes[node].skin.is_none() && rest[node].matrix3.determinant() < 0.0 {
        mesh.flip_winding();
    }
    Ok(part)
}

/// Gives primitives their places among a model's materials. Each variant of the file is a further skin.
struct Slots<'a> {
    materials: Materials<'a>,
    /// For the file's materials, and then for the one that a primitive gets if it names none.
    plain: Vec<UvSets>,
    /// By the plain slot that is worn in each skin.
    varied: HashMap<Vec<usize>, (usize, UvSets)>,
}

impl<'a> Slots<'a> {
    fn new(data: &'a Data, links: &'a mut dyn Links, model: &mut Model) -> Result<Self> {
        let mut materials = Materials::new(data, links);
        let plain = Vec::from_iter((0..=data.root.materials.len()).map(|at| materials.sets_for(&[at])));
        let own = (0..data.root.materials.len()).map(|at| materials.read(at, plain[at]));
        let skin = own.chain([Ok(Arc::default())]).collect::<Result<Vec<_>>>()?;
        let variants = items(&extension(&data.json, extensions::VARIANTS)["variants"]).len();
        model.material_names =
            data.root.materials.iter().map(|material| material.name.clone().unwrap_or_default()).collect();
        model.material_names.push(String::new());
        model.skins = vec![skin; variants.min(MAX_VARIANTS) + 1];
        Ok(Self { materials, plain, varied: HashMap::new() })
    }

    fn of(&mut self, primitive: &Value, model: &mut Model) -> Result<(usize, UvSets)> {
        let unnamed = self.plain.len() - 1;
        let usual = index(&primitive["material"]).unwrap_or(unnamed);
        let mut worn = vec![usual; model.skins.len()];
        for mapping in items(&extension(primitive, extensions::VARIANTS)["mappings"]) {
            for variant in items(&mapping["variants"]).iter().filter_map(index) {
                worn[1..]
                    .get_mut(variant)
                    .into_iter()
                    .for_each(|slot| *slot = index(&mapping["material"]).unwrap_or(usual));
            }
        }
        if let Some(lacking) = worn.iter().find(|slot| **slot > unnamed) {
            return Err(ReadError::new(format!("a mesh uses material {lacking}, which does not exist")));
        } else if worn.iter().all(|slot| *slot == usual) {
            return Ok((usual, self.plain[usual]));
        } else if let Some(known) = self.varied.get(&worn) {
            return Ok(*known);
        }
        let sets = self.materials.sets_for(&worn);
        for (skin, slot) in model.skins.iter_mut().zip(&worn) {
            skin.push(if *slot == unnamed { Arc::default() } else { self.materials.read(*slot, sets)? });
        }
        model.material_names.push(model.material_names[usual].clone());
        Ok(*self.varied.entry(worn).or_insert((model.material_names.len() - 1, sets)))
    }
}

fn read_skeleton(data: &Data) -> Result<Skeleton> {
    let bone = |node: &Node| Bone { name: node.name.clone().unwrap_or_default(), parent: None, rest: rest_pose(node) };
    let mut bones: Vec<_> = data.root.nodes.iter().map(bone).collect();
    for (parent, node) in data.root.nodes.iter().enumerate() {
        for child in node.children.iter().flatten() {
            data.get(*child)?;
            bones[child.value()].parent = Some(parent);
        }
    }
    Skeleton::new(bones)
}

fn rest_pose(node: &Node) -> LocalPose {
    let (scale, rotation, translation) = match &node.matrix {
        Some(matrix) => Affine3A::from_mat4(Mat4::from_cols_array(matrix)).to_scale_rotation_translation(),
        None => (
            node.scale.map_or(Vec3::ONE, Vec3::from),
            node.rotation.map_or(Quat::IDENTITY, |rotation| Quat::from_array(rotation.0)),
            node.translation.map_or(Vec3::ZERO, Vec3::from),
        ),
    };
    LocalPose { translation, rotation: Quat::from_vec4(Vec4::from(rotation).normalize_or(Vec4::W)), scale }
}

/// The nodes of the default scene, or all if there is no scene.
fn shown_nodes(data: &Data, skeleton: &Skeleton) -> Result<Vec<usize>> {
    let scene = data.root.scene.map(|scene| data.get(scene)).transpose()?.or(data.root.scenes.first());
    let mut shown = vec![scene.is_none(); skeleton.bones.len()];
    let mut pending: Vec<Index<Node>> = scene.map(|scene| scene.nodes.clone()).unwrap_or_default();
    while let Some(index) = pending.pop() {
        let node = data.get(index)?;
        if !std::mem::replace(&mut shown[index.value()], true) {
            pending.extend(node.children.iter().flatten());
        }
    }
    Ok((0..shown.len()).filter(|index| shown[*index]).collect())
}

fn add_skin(data: &Data, index: Index<Skin>, skeleton: &mut Skeleton) -> Result<u16> {
    let skin = data.get(index)?;
    let numbers = skin.inverse_bind_matrices.map(|accessor| data.numbers(accessor)).transpose()?.unwrap_or_default().0;
    let matrices = numbers
        .as_chunks::<16>()
        .0
        .iter()
        .map(|columns| Affine3A::from_mat4(Mat4::from_cols_array(&columns.map(|n| n as f32))));
    let joints = skin.joints.iter().zip(matrices.chain(std::iter::repeat(Affine3A::IDENTITY)));
    let joints = joints.map(|(node, inverse_bind)| data.get(*node).map(|_| Joint { bone: node.value(), inverse_bind }));
    skeleton.add_joints(joints.collect::<Result<Vec<_>>>()?)
}
