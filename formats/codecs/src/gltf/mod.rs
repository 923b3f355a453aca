//! glTF 2.0 and GLB models.
//!
//! Nodes become bones. In a file with animations every mesh follows its node as if skinned to it; in one
//! without, node transforms are applied to the vertices once.

mod animation;
mod data;
mod material;
mod write;

use std::collections::HashSet;

use glam::{Affine3A, Mat4, Quat, Vec2, Vec3, Vec4, Vec4Swizzles};
use gltf::json::mesh::{Mode, Primitive, Semantic};
use gltf::json::validation::Checked;
use gltf::json::{Index, Node, Skin};

use self::data::{Data, valid};
use self::material::UvSource;
pub use self::write::{Writer, Written, write};
use transom_core::model::{Bone, Influence, Joint, Links, LocalPose, Mesh, Part, Skeleton, Vertex, unroll_strip};
use transom_core::{Model, ReadError};

type Result<T> = std::result::Result<T, ReadError>;

pub fn read(bytes: &[u8], links: &mut dyn Links) -> Result<Model> {
    let data = Data::read(bytes, links)?;
    let compressed = ["KHR_draco_mesh_compression", "EXT_meshopt_compression", "KHR_meshopt_compression"];
    if let Some(name) = data.root.extensions_required.iter().find(|name| compressed.contains(&name.as_str())) {
        return Err(ReadError::new(format!("its meshes are compressed with {name}; export it without compression")));
    }
    let (materials, uv_sources): (Vec<_>, Vec<_>) = material::read_all(&data, links)?.into_iter().unzip();
    let mut model = Model {
        skeleton: read_skeleton(&data)?,
        clips: data
            .root
            .animations
            .iter()
            .enumerate()
            .map(|(i, source)| animation::read(&data, source, i))
            .collect::<Result<_>>()?,
        skins: vec![materials],
        material_names: data.root.materials.iter().map(|material| material.name.clone().unwrap_or_default()).collect(),
        ..Model::default()
    };

    let rest = model.skeleton.rest();
    let mut counted = HashSet::new();
    for index in shown_nodes(&data, &model.skeleton)? {
        let node = &data.root.nodes[index];
        let Some(mesh_index) = node.mesh else { continue };
        let is_new = counted.insert(mesh_index.value());
        let first_joint = node.skin.map(|skin| add_skin(&data, skin, &mut model.skeleton)).transpose()?;
        for primitive in &data.get(mesh_index)?.primitives {
            let material = primitive.material.map_or(uv_sources.len() - 1, |material| material.value());
            let uv_source = uv_sources.get(material).copied().unwrap_or_default();
            let Some(mut mesh) = read_primitive(&data, primitive, uv_source, first_joint)? else { continue };
            model.stored_triangles += if is_new { mesh.triangle_count() } else { 0 };
            if !mesh.is_skinned() && model.clips.is_empty() {
                mesh.transform(&rest[index]);
            } else if !mesh.is_skinned() {
                let joint = add_joints(&mut model.skeleton, [Joint { bone: index, inverse_bind: Affine3A::IDENTITY }])?;
                mesh.influences = vec![Influence::rigid(joint); mesh.vertices.len()];
                if rest[index].matrix3.determinant() < 0.0 {
                    mesh.flip_winding();
                }
            }
            model.parts.push(Part { mesh: mesh.into(), material });
        }
    }
    if model.skeleton.joints.is_empty() && model.clips.is_empty() {
        model.skeleton = Skeleton::default();
    }
    model.checked()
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

/// Gives the index of the first.
fn add_joints(skeleton: &mut Skeleton, joints: impl IntoIterator<Item = Joint>) -> Result<u16> {
    let joints: Vec<_> = joints.into_iter().collect();
    // Meshes that share a skin, and the primitives of one node, come one after another.
    if !skeleton.joints.ends_with(&joints) {
        skeleton.joints.extend(&joints);
    }
    let end =
        u16::try_from(skeleton.joints.len()).map_err(|_| ReadError::new("more than the limit of 65,535 joints"))?;
    Ok(end - joints.len() as u16)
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
    add_joints(skeleton, joints.collect::<Result<Vec<_>>>()?)
}

/// None for points, lines and primitives without positions.
fn read_primitive(data: &Data, primitive: &Primitive, uv: UvSource, first_joint: Option<u16>) -> Result<Option<Mesh>> {
    let attribute = |semantic| {
        primitive.attributes.get(&Checked::Valid(semantic)).map(|accessor| data.vectors(*accessor)).transpose()
    };
    let Some(positions) = attribute(Semantic::Positions)? else { return Ok(None) };
    let order: Vec<u32> = match primitive.indices {
        Some(indices) => data.numbers(indices)?.0.into_iter().map(|index| index as u32).collect(),
        None => (0..positions.len() as u32).collect(),
    };
    let indices = match valid(&primitive.mode, "primitive mode")? {
        Mode::Triangles => order,
        Mode::TriangleStrip => unroll_strip(&order),
        Mode::TriangleFan => order.windows(2).skip(1).flat_map(|edge| [order[0], edge[0], edge[1]]).collect(),
        _ => return Ok(None),
    };
    let normals = attribute(Semantic::Normals)?.unwrap_or_default();
    let uvs = attribute(Semantic::TexCoords(uv.set))?.unwrap_or_default();
    let colors = attribute(Semantic::Colors(0))?.unwrap_or_default();
    let vertices = positions.iter().enumerate().map(|(index, position)| Vertex {
        position: position.xyz(),
        normal: normals.get(index).map_or(Vec3::Y, |normal| normal.xyz().normalize_or(Vec3::Y)),
        uv: uvs.get(index).map_or(Vec2::ZERO, |point| uv.transform.transform_point2(point.xy())),
        color: colors.get(index).map_or([255; 4], |color| color.to_array().map(|c| (c * 255.0).round() as u8)),
    });
    let mut mesh = Mesh { vertices: vertices.collect(), influences: Vec::new(), indices };
    if let (Some(first), Some(joints), Some(weights)) =
        (first_joint, attribute(Semantic::Joints(0))?, attribute(Semantic::Weights(0))?)
    {
        let influence = |(joints, weights): (&Vec4, &Vec4)| {
            Influence::new(joints.to_array().map(|joint| first.saturating_add(joint as u16)), weights.to_array())
        };
        mesh.influences = joints.iter().zip(&weights).map(influence).collect();
    }
    mesh.check_indices()?;
    if normals.is_empty() {
        mesh.shade_flat();
    }
    Ok(Some(mesh))
}
