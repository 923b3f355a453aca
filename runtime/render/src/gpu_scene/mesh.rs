use std::borrow::Cow;
use std::sync::{Arc, OnceLock};

use bytemuck::cast_slice;
use glam::Vec2;
use transom_core::Material;
use transom_core::model::{Mesh, Vertex};
use transom_world::Source;
use wgpu::BufferUsages;
use xxhash_rust::xxh3::xxh3_64;

use super::pool::{Allocation, MeshPool};
use crate::gpu::Gpu;

/// A mesh with more has buffers of its own.
const MAX_POOLED_VERTICES: usize = 1 << 15;
/// A face's UVs are brought this near to zero, in repeats of its texture. Larger ones lose too much to rounding.
const UV_RANGE: f32 = 64.0;

pub(crate) struct GpuMesh {
    pub storage: Storage,
    edges: OnceLock<wgpu::Buffer>,
    /// Sorting by this instead of by address makes overlapping faces look the same in every run. The brushes of one
    /// material come together.
    pub order: [u64; 2],
    /// The size of the texture that its UVs were shifted by, if they were.
    pub shifted_by: Option<Vec2>,
}

pub(crate) enum Storage {
    /// Its vertices, and its indices.
    Pooled([Allocation; 2]),
    Own(Buffers),
}

pub(crate) struct Buffers {
    pub vertices: wgpu::Buffer,
    /// The same buffer, unless the mesh has two sets. So one pipeline draws either kind.
    pub with_second_uvs: wgpu::Buffer,
    pub tangents: Option<wgpu::Buffer>,
    pub influences: Option<wgpu::Buffer>,
    pub indices: wgpu::Buffer,
}

/// Of a brush's material in texels, if shifting it by whole repeats changes nothing.
pub(super) fn period_of(source: &Source, material: &Material) -> Option<Vec2> {
    let repeats = material.mappings.iter().all(|mapping| mapping.is_direct() && mapping.sampler == Default::default());
    (matches!(source, Source::Region(_)) && repeats && material.shader.is_none() && material.water.is_none())
        .then(|| material.image_size().as_vec2())
}

/// Each face by itself, which is a run of triangles that share no vertex with those before.
fn with_small_uvs(mesh: &Mesh, period: Vec2) -> Cow<'_, [Vertex]> {
    let (mut vertices, step) = (Cow::from(&mesh.vertices), period * UV_RANGE);
    let mut faces = Vec::<[usize; 2]>::new();
    for corners in mesh.triangles() {
        let mut face = [u32::min, u32::max].map(|pick| corners.into_iter().fold(corners[0], pick) as usize);
        while let Some([first, last]) = faces.pop_if(|[_, last]| *last >= face[0]) {
            face = [face[0].min(first), face[1].max(last)];
        }
        faces.push(face);
    }
    for [first, last] in faces {
        let shift = (vertices[first].uv / step).trunc() * step;
        if shift != Vec2::ZERO && shift.is_finite() {
            vertices.to_mut()[first..=last].iter_mut().for_each(|vertex| vertex.uv -= shift);
        }
    }
    vertices
}

impl GpuMesh {
    /// None for a mesh that is empty, or too large for the device.
    pub fn upload(
        gpu: &Gpu,
        pool: Option<&mut MeshPool>,
        mesh: &Arc<Mesh>,
        source: &Source,
        period: Option<Vec2>,
    ) -> Option<Self> {
        let largest = size_of_val(&mesh.vertices[..]).max(size_of_val(&mesh.indices[..]) * 2);
        if mesh.indices.is_empty()
            || largest.max(size_of_val(&mesh.influences[..])) as u64 > gpu.device.limits().max_buffer_size
        {
            return None;
        }
        let vertices = period.map_or(Cow::from(&mesh.vertices), |period| with_small_uvs(mesh, period));
        let is_plain = mesh.second_uvs.is_empty() && mesh.tangents.is_empty() && !mesh.is_skinned();
        let pooled = pool.filter(|_| is_plain && vertices.len() <= MAX_POOLED_VERTICES);
        let pooled = pooled.and_then(|pool| pool.push(gpu, &vertices, &mesh.indices));
        let batches = if let Source::Region(region) = source { &region.batches[..] } else { &[] };
        let batch = batches.iter().find(|batch| Arc::ptr_eq(&batch.mesh, mesh));
        let material = batch.map_or(0, |batch| xxh3_64(batch.key.material.as_str().as_bytes()) ^ batch.key.role as u64);
        Some(Self {
            storage: pooled.map_or_else(|| Storage::Own(Buffers::upload(gpu, &vertices, mesh)), Storage::Pooled),
            edges: OnceLock::new(),
            order: [material, xxh3_64(cast_slice(&mesh.vertices))],
            shifted_by: period.filter(|_| matches!(vertices, Cow::Owned(_))),
        })
    }

    /// None if it is in the pool.
    pub fn buffers(&self) -> Option<&Buffers> {
        if let Storage::Own(buffers) = &self.storage { Some(buffers) } else { None }
    }

    /// Where its vertices and its indices begin in their buffers.
    pub fn firsts(&self) -> [u32; 2] {
        if let Storage::Pooled(parts) = &self.storage { parts.each_ref().map(|part| part.range.start) } else { [0; 2] }
    }

    /// Beside the pool.
    pub fn own_bytes(&self) -> u64 {
        let Some(own) = self.buffers() else { return 0 };
        let second = Some(&own.with_second_uvs).filter(|second| **second != own.vertices);
        let all = [&own.vertices, &own.indices].into_iter().chain(second).chain(&own.tangents).chain(&own.influences);
        all.map(wgpu::Buffer::size).sum()
    }

    /// Empty if it has none.
    pub fn with_second_uvs(mesh: &Mesh) -> Vec<Vertex> {
        mesh.vertices.iter().zip(&mesh.second_uvs).map(|(vertex, uv)| Vertex { uv: *uv, ..*vertex }).collect()
    }

    /// A line list with two indices for each of the mesh's, made when a wireframe first needs it.
    pub fn edges(&self, gpu: &Gpu, mesh: &Mesh) -> &wgpu::Buffer {
        self.edges.get_or_init(|| {
            let ends = mesh.triangles().flat_map(|[a, b, c]| [a, b, b, c, c, a]);
            gpu.buffer(cast_slice(&Vec::from_iter(ends.map(|end| end + self.firsts()[0]))), BufferUsages::INDEX)
        })
    }
}

impl Buffers {
    fn upload(gpu: &Gpu, vertices: &[Vertex], mesh: &Mesh) -> Self {
        let stream = |bytes: &[u8]| (!bytes.is_empty()).then(|| gpu.buffer(bytes, BufferUsages::VERTEX));
        let first = gpu.buffer(cast_slice(vertices), BufferUsages::VERTEX);
        Self {
            with_second_uvs: stream(cast_slice(&GpuMesh::with_second_uvs(mesh))).unwrap_or_else(|| first.clone()),
            vertices: first,
            tangents: stream(cast_slice(&mesh.tangents)),
            influences: stream(cast_slice(&mesh.influences)),
            indices: gpu.buffer(cast_slice(&mesh.indices), BufferUsages::INDEX),
        }
    }
}

#[cfg(test)]
mod tests {
    use glam::Vec3;

    use super::*;

    #[test]
    fn a_far_face_is_shifted_whole_and_by_whole_repeats() {
        let mut mesh = Mesh::default();
        for first in [10.0, 6399.0, -1e6] {
            mesh.push_polygon(
                (0..4u8).map(|corner| Vertex::new(Vec3::ZERO, Vec3::Y, Vec2::X * (first + f32::from(corner)))),
            );
        }
        let shifted = with_small_uvs(&mesh, Vec2::splat(100.0));
        assert_eq!([0, 4, 7, 8, 11].map(|vertex| shifted[vertex].uv.x), [10.0, 6399.0, 6402.0, -1600.0, -1597.0]);
    }
}
