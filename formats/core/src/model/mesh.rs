use bytemuck::{Pod, Zeroable};
use glam::{Affine3A, Vec2, Vec3, Vec4};

use super::MorphDelta;
use crate::{Bounds, ReadError};

#[repr(C)]
#[derive(Clone, Copy, Debug, PartialEq, Pod, Zeroable)]
pub struct Vertex {
    pub position: Vec3,
    pub normal: Vec3,
    pub uv: Vec2,
    /// Linear.
    pub color: [u8; 4],
}

impl Vertex {
    pub fn new(position: Vec3, normal: Vec3, uv: Vec2) -> Self {
        Self { position, normal, uv, color: [255; 4] }
    }
}

/// The joints that move a vertex. An unused slot has weight 0 and joint 0.
#[repr(C)]
#[derive(Clone, Copy, Debug, PartialEq, Pod, Zeroable)]
pub struct Influence {
    pub joints: [u16; Influence::SLOTS],
    pub weights: [f32; Influence::SLOTS],
    /// The first and the end of its deltas, among its model's.
    pub morphs: [u32; 2],
}

impl Influence {
    pub const SLOTS: usize = 8;

    pub fn rigid(joint: u16) -> Self {
        let mut rigid = Self::zeroed();
        (rigid.joints[0], rigid.weights[0]) = (joint, 1.0);
        rigid
    }

    /// Of the heaviest, with weights that sum to one. With none, the vertex follows its first joint.
    pub fn new(weighted: impl IntoIterator<Item = (u16, f32)>) -> Self {
        Self::of_at_most(Self::SLOTS, weighted)
    }

    /// The same, in the first few slots.
    pub fn of_at_most(slots: usize, weighted: impl IntoIterator<Item = (u16, f32)>) -> Self {
        let usable = |(joint, weight): (u16, f32)| (joint, if weight > 0.0 { weight.min(1e6) } else { 0.0 });
        let mut all = Vec::from_iter(weighted.into_iter().map(usable));
        if all.len() > slots {
            all.sort_by(|one, other| other.1.total_cmp(&one.1));
            all.truncate(slots);
        }
        let sum: f32 = all.iter().map(|(_, weight)| weight).sum();
        if sum < 1e-6 {
            return Self::rigid(all.first().map_or(0, |(joint, _)| *joint));
        }
        let mut influence = Self::zeroed();
        for (slot, (joint, weight)) in all.into_iter().enumerate().filter(|(_, (_, weight))| *weight > 0.0) {
            (influence.joints[slot], influence.weights[slot]) = (joint, weight / sum);
        }
        influence
    }

    /// Whether four slots are too few for it.
    pub fn has_over_four(&self) -> bool {
        self.weights[4..].iter().any(|weight| *weight > 0.0)
    }

    pub fn used(&self) -> impl Iterator<Item = (usize, f32)> {
        self.joints.map(usize::from).into_iter().zip(self.weights).filter(|(_, weight)| *weight > 0.0)
    }
}

/// A triangle list, counter-clockwise from the front.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Mesh {
    pub vertices: Vec<Vertex>,
    /// One for each vertex, or none.
    pub influences: Vec<Influence>,
    /// The same.
    pub second_uvs: Vec<Vec2>,
    /// The same. W is the sign of the bitangent, as in glTF.
    pub tangents: Vec<Vec4>,
    pub indices: Vec<u32>,
}

pub fn is_sane(position: Vec3) -> bool {
    position.abs().cmplt(Vec3::splat(1e8)).all()
}

impl Mesh {
    pub fn new(vertices: Vec<Vertex>, indices: Vec<u32>) -> Self {
        Self { vertices, indices, ..Self::default() }
    }

    pub fn with_capacity(vertices: usize, indices: usize) -> Self {
        Self::new(Vec::with_capacity(vertices), Vec::with_capacity(indices))
    }

    /// Takes on the triangles of one that has the same attributes.
    pub fn append(&mut self, other: &Self) {
        let first = self.vertices.len() as u32;
        self.indices.extend(other.indices.iter().map(|index| first + index));
        self.vertices.extend(&other.vertices);
        self.influences.extend(&other.influences);
        self.second_uvs.extend(&other.second_uvs);
        self.tangents.extend(&other.tangents);
    }

    /// Each side shows the whole texture, upright.
    pub fn cuboid(bounds: Bounds) -> Self {
        let mut mesh = Self::default();
        for normal in [Vec3::X, Vec3::NEG_X, Vec3::Y, Vec3::NEG_Y, Vec3::Z, Vec3::NEG_Z] {
            let down = if normal.y == 0.0 { Vec3::NEG_Y } else { Vec3::Z };
            let right = normal.cross(down);
            mesh.push_polygon([Vec2::ZERO, Vec2::Y, Vec2::ONE, Vec2::X].map(|uv| {
                let corner = normal * 0.5 + right * (uv.x - 0.5) + down * (uv.y - 0.5);
                Vertex::new(bounds.center() + corner * bounds.size(), normal, uv)
            }));
        }
        mesh
    }

    /// Adds a convex polygon as a fan.
    pub fn push_polygon(&mut self, corners: impl IntoIterator<Item = Vertex>) {
        let first = self.vertices.len() as u32;
        self.vertices.extend(corners);
        self.indices.extend((first + 2..self.vertices.len() as u32).flat_map(|corner| [first, corner - 1, corner]));
    }

    pub fn is_skinned(&self) -> bool {
        !self.influences.is_empty()
    }

    pub fn triangle_count(&self) -> usize {
        self.indices.len() / 3
    }

    pub fn triangles(&self) -> impl Iterator<Item = [u32; 3]> {
        self.indices.as_chunks().0.iter().copied()
    }

    pub fn positions<'a>(&'a self, pose: &'a [Affine3A]) -> impl Iterator<Item = Vec3> + 'a {
        self.morphed_positions(pose, &[])
    }

    pub(super) fn morphed_positions<'a>(
        &'a self,
        pose: &'a [Affine3A],
        morphs: &'a [MorphDelta],
    ) -> impl Iterator<Item = Vec3> + 'a {
        self.vertices.iter().enumerate().map(move |(index, vertex)| {
            let Some(influence) = self.influences.get(index) else { return vertex.position };
            let shifts =
                influence.deltas(morphs).iter().map(|delta| delta.position * MorphDelta::weight(delta.joint, pose));
            let position = vertex.position + shifts.sum::<Vec3>();
            influence.used().map(|(joint, weight)| pose[joint].transform_point3(position) * weight).sum()
        })
    }

    /// As a pose has it, with no bones any more.
    pub fn posed(&self, pose: &[Affine3A]) -> Self {
        let mut posed = Self { influences: Vec::new(), ..self.clone() };
        for (index, (influence, position)) in self.influences.iter().zip(self.positions(pose)).enumerate() {
            let turned = |way: Vec3| {
                influence
                    .used()
                    .map(|(joint, weight)| pose[joint].transform_vector3(way) * weight)
                    .sum::<Vec3>()
                    .normalize_or(way)
            };
            let vertex = &mut posed.vertices[index];
            (vertex.position, vertex.normal) = (position, turned(vertex.normal));
            if let Some(tangent) = posed.tangents.get_mut(index) {
                *tangent = turned(tangent.truncate()).extend(tangent.w);
            }
        }
        posed
    }

    /// Some of its triangles, with only the vertices that they use. None if an index is out of range.
    pub fn subset(&self, indices: &[u32]) -> Option<Self> {
        let (mut subset, mut places) = (Self::default(), std::collections::HashMap::new());
        for &index in indices.as_chunks::<3>().0.as_flattened() {
            let vertex = *self.vertices.get(index as usize)?;
            subset.indices.push(*places.entry(index).or_insert_with(|| {
                subset.vertices.push(vertex);
                subset.influences.extend(self.influences.get(index as usize));
                subset.second_uvs.extend(self.second_uvs.get(index as usize));
                subset.tangents.extend(self.tangents.get(index as usize));
                subset.vertices.len() as u32 - 1
            }));
        }
        Some(subset)
    }

    pub fn flip_winding(&mut self) {
        self.indices.as_chunks_mut::<3>().0.iter_mut().for_each(|triangle| triangle.swap(1, 2));
    }

    /// Applies a transform for good, mirroring included.
    pub fn transform(&mut self, by: &Affine3A) {
        let normals = by.matrix3.inverse().transpose();
        for vertex in &mut self.vertices {
            vertex.position = by.transform_point3(vertex.position);
            vertex.normal = (normals * vertex.normal).normalize_or(Vec3::Y);
        }
        for tangent in &mut self.tangents {
            let sign = tangent.w * by.matrix3.determinant().signum();
            *tangent = by.transform_vector3(tangent.truncate()).normalize_or(Vec3::X).extend(sign);
        }
        if by.matrix3.determinant() < 0.0 {
            self.flip_winding();
        }
    }

    /// Gives each triangle its own corners and its own normal. The indices must be in range.
    pub fn shade_flat(&mut self) {
        let corners = self.indices.iter().map(|index| *index as usize);
        self.influences = corners.clone().filter_map(|corner| self.influences.get(corner).copied()).collect();
        self.second_uvs = corners.clone().filter_map(|corner| self.second_uvs.get(corner).copied()).collect();
        self.tangents.clear();
        self.vertices = corners.map(|corner| self.vertices[corner]).collect();
        self.indices = (0..self.vertices.len() as u32).collect();
        for triangle in self.vertices.as_chunks_mut::<3>().0 {
            let [a, b, c] = triangle.map(|vertex| vertex.position);
            let normal = (b - a).cross(c - a).normalize_or(Vec3::Y);
            for vertex in triangle.iter_mut() {
                vertex.normal = normal;
            }
        }
    }

    pub fn check_indices(&self) -> Result<(), ReadError> {
        if !self.indices.len().is_multiple_of(3) {
            return Err(ReadError::new(format!("{} indices do not make whole triangles", self.indices.len())));
        }
        match self.indices.iter().find(|index| **index as usize >= self.vertices.len()) {
            Some(index) => Err(ReadError::new(format!("a triangle uses vertex {index} of {}", self.vertices.len()))),
            None => Ok(()),
        }
    }

    pub fn check(&self, joints: usize) -> Result<(), ReadError> {
        self.check_indices()?;
        if !self.vertices.iter().all(|vertex| is_sane(vertex.position)) {
            return Err(ReadError::new("a vertex position is not a usable number"));
        }
        if self.is_skinned() && self.influences.len() != self.vertices.len() {
            return Err(ReadError::new("only some vertices of a mesh have bone weights"));
        }
        if [self.second_uvs.len(), self.tangents.len()].iter().any(|count| ![0, self.vertices.len()].contains(count)) {
            return Err(ReadError::new("only some vertices of a mesh have a second UV or a tangent"));
        }
        match self.influences.iter().flat_map(|influence| influence.joints).find(|joint| usize::from(*joint) >= joints)
        {
            Some(joint) => Err(ReadError::new(format!("a vertex follows bone {joint} of {joints}"))),
            None => Ok(()),
        }
    }
}

/// Turns a triangle strip into a list, dropping the degenerate triangles that join strips.
pub fn unroll_strip(strip: &[u32]) -> Vec<u32> {
    let triangles =
        strip.windows(3).enumerate().map(|(i, w)| if i % 2 == 0 { [w[0], w[1], w[2]] } else { [w[1], w[0], w[2]] });
    triangles.filter(|[a, b, c]| a != b && b != c && a != c).flatten().collect()
}
