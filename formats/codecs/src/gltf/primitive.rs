//! One primitive as a mesh, whether it is plain or compressed with Draco.

use draco_core::{DecodeLimits, DecoderBuffer, FaceIndex, MeshDecoder};
use glam::{Vec2, Vec3, Vec4, Vec4Swizzles};
use gltf::json::Index;
use gltf::json::mesh::{Mode, Primitive};
use serde_json::Value;
use transom_core::ReadError;
use transom_core::model::{Influence, MAX_VERTICES, Mesh, Vertex, unroll_strip};

use super::Result;
use super::data::{Data, valid};
use super::extensions::{DRACO, extension, index};
use super::material::UvSets;

/// A Draco stream of flat or regular geometry packs many points into a byte, but not more.
const MAX_POINTS_A_BYTE: u64 = 500;
/// Of joints and weights, four to a set.
const MAX_SETS: usize = 8;

pub(super) struct Source<'a> {
    data: &'a Data,
    primitive: &'a Primitive,
    json: &'a Value,
    draco: Option<draco_core::Mesh>,
}

impl<'a> Source<'a> {
    pub fn new(data: &'a Data, primitive: &'a Primitive, json: &'a Value) -> Result<Self> {
        let view = index(&extension(json, DRACO)["bufferView"]).map(|view| data.view(Index::new(view as u32)));
        Ok(Self { data, primitive, json, draco: view.map(|bytes| decompress(bytes?)).transpose()? })
    }

    fn attribute(&self, name: &str) -> Result<Option<Vec<Vec4>>> {
        let Some(accessor) = index(&self.json["attributes"][name]).map(|at| Index::new(at as u32)) else {
            return Ok(None);
        };
        let Some((mesh, id)) = self.draco.as_ref().zip(index(&extension(self.json, DRACO)["attributes"][name])) else {
            return self.data.vectors(accessor).map(Some);
        };
        let lacking = || ReadError::new(format!("its Draco data lacks {name}"));
        let (attribute, layout) =
            (mesh.attribute_by_unique_id(id as u32).ok_or_else(lacking)?, self.data.layout(accessor)?);
        self.data.spend(mesh.num_points())?;
        let numbers = attribute.read_f32s(mesh.num_points(), layout.width.min(4));
        let pad = |element: &[f32]| {
            std::array::from_fn(|at| {
                element.get(at).map_or(Vec4::W[at], |number| layout.scaled((*number).into()) as f32)
            })
        };
        Ok(Some(numbers.chunks_exact(layout.width.min(4)).map(pad).map(Vec4::from_array).collect()))
    }

    /// What a morph target adds to an attribute. Empty if nothing.
    pub fn target(&self, target: usize, name: &str) -> Result<Vec<Vec4>> {
        index(&self.json["targets"][target][name]).map_or(Ok(Vec::new()), |at| self.data.vectors(Index::new(at as u32)))
    }

    /// With the morph targets added, each by its weight.
    fn morphed(&self, name: &str, weights: &[f32]) -> Result<Vec<Vec4>> {
        let mut values = self.attribute(name)?.unwrap_or_default();
        for (target, weight) in weights.iter().enumerate().filter(|(_, weight)| **weight != 0.0) {
            for (value, shift) in values.iter_mut().zip(self.target(target, name)?) {
                *value += shift.with_w(0.0) * *weight;
            }
        }
        Ok(values)
    }

    pub fn lacks_normals(&self) -> bool {
        self.json["attributes"]["NORMAL"].is_null()
    }

    /// None for points and lines.
    fn indices(&self, vertices: usize) -> Result<Option<Vec<u32>>> {
        if let Some(mesh) = &self.draco {
            self.data.spend(mesh.num_faces() * 3)?;
            return Ok(Some(
                (0..mesh.num_faces() as u32).flat_map(|face| mesh.face(FaceIndex(face)).map(|point| point.0)).collect(),
            ));
        }
        let order: Vec<u32> = match self.primitive.indices {
            Some(indices) => self.data.numbers(indices)?.0.into_iter().map(|index| index as u32).collect(),
            None => (0..vertices as u32).collect(),
        };
        Ok(match valid(&self.primitive.mode, "primitive mode")? {
            Mode::Triangles => Some(order),
            Mode::TriangleStrip => Some(unroll_strip(&order)),
            Mode::TriangleFan => Some(order.windows(2).skip(1).flat_map(|edge| [order[0], edge[0], edge[1]]).collect()),
            _ => None,
        })
    }

    fn influences(&self, first_joint: u16) -> Result<Vec<Influence>> {
        let mut sets = Vec::new();
        for set in 0..MAX_SETS {
            let Some(both) = self.attribute(&format!("JOINTS_{set}"))?.zip(self.attribute(&format!("WEIGHTS_{set}"))?)
            else {
                break;
            };
            sets.push(both);
        }
        let influence = |vertex: usize| {
            Influence::new(sets.iter().flat_map(|(joints, weights)| {
                joints[vertex]
                    .to_array()
                    .map(|joint| first_joint.saturating_add(joint as u16))
                    .into_iter()
                    .zip(weights[vertex].to_array())
            }))
        };
        let count = sets.iter().map(|(joints, weights)| joints.len().min(weights.len())).min();
        Ok((0..count.unwrap_or(0)).map(influence).collect())
    }

    /// None for points, lines and primitives without positions.
    pub fn mesh(&self, sets: UvSets, morph_weights: &[f32], first_joint: Option<u16>) -> Result<Option<Mesh>> {
        let positions = self.morphed("POSITION", morph_weights)?;
        let Some(indices) = self.indices(positions.len())?.filter(|_| !positions.is_empty()) else { return Ok(None) };
        let normals = self.morphed("NORMAL", morph_weights)?;
        let uvs = self.attribute(&format!("TEXCOORD_{}", sets.first))?.unwrap_or_default();
        let colors = self.attribute("COLOR_0")?.unwrap_or_default();
        let vertices = positions.iter().enumerate().map(|(index, position)| Vertex {
            position: position.xyz(),
            normal: normals.get(index).map_or(Vec3::Y, |normal| normal.xyz().normalize_or(Vec3::Y)),
            uv: uvs.get(index).map_or(Vec2::ZERO, |point| point.xy()),
            color: colors.get(index).map_or([255; 4], |color| color.to_array().map(|c| (c * 255.0).round() as u8)),
        });
        let mut mesh = Mesh::new(vertices.collect(), indices);
        if let Some(set) = sets.second {
            mesh.second_uvs =
                self.attribute(&format!("TEXCOORD_{set}"))?.iter().flatten().map(|point| point.xy()).collect();
        }
        if let Some(first) = first_joint {
            mesh.influences = self.influences(first)?;
        }
        mesh.tangents = self.morphed("TANGENT", morph_weights)?;
        mesh.check_indices()?;
        Ok(Some(mesh))
    }
}

fn decompress(bytes: &[u8]) -> Result<draco_core::Mesh> {
    let most = (bytes.len() as u64 * MAX_POINTS_A_BYTE).min(MAX_VERTICES as u64);
    let limits = DecodeLimits::default()
        .with_max_points(most)
        .with_max_faces(most * 2)
        .with_max_decoded_bytes((most * 128).min(1 << 30));
    let mut mesh = draco_core::Mesh::new();
    let decoded = MeshDecoder::new().decode(&mut DecoderBuffer::new(bytes).with_limits(limits), &mut mesh);
    decoded.map(|()| mesh).map_err(|error| ReadError::new(format!("its Draco data is damaged ({error})")))
}
