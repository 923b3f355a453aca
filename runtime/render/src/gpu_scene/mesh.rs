use std::sync::OnceLock;

use bytemuck::cast_slice;
use transom_core::model::{Mesh, Vertex};
use wgpu::BufferUsages;
use xxhash_rust::xxh3::xxh3_64;

use crate::gpu::Gpu;

pub(crate) struct GpuMesh {
    pub vertices: wgpu::Buffer,
    /// The same buffer, unless the mesh has two sets. So one pipeline draws either kind.
    pub with_second_uvs: wgpu::Buffer,
    pub tangents: Option<wgpu::Buffer>,
    pub influences: Option<wgpu::Buffer>,
    pub indices: wgpu::Buffer,
    edges: OnceLock<wgpu::Buffer>,
    /// Sorting by this instead of by address makes overlapping faces look the same in every run.
    pub content_hash: u64,
}

impl GpuMesh {
    /// None for a mesh that is empty, or too large for the device.
    pub fn upload(gpu: &Gpu, mesh: &Mesh) -> Option<Self> {
        let (vertices, indices): (&[u8], &[u8]) = (cast_slice(&mesh.vertices), cast_slice(&mesh.indices));
        let largest = vertices.len().max(indices.len() * 2).max(size_of_val(&mesh.influences[..]));
        if indices.is_empty() || largest as u64 > gpu.device.limits().max_buffer_size {
            return None;
        }
        let first = gpu.buffer(vertices, BufferUsages::VERTEX);
        let second = Self::with_second_uvs(mesh);
        Some(Self {
            with_second_uvs: if second.is_empty() {
                first.clone()
            } else {
                gpu.buffer(cast_slice(&second), BufferUsages::VERTEX)
            },
            vertices: first,
            tangents: (!mesh.tangents.is_empty()).then(|| gpu.buffer(cast_slice(&mesh.tangents), BufferUsages::VERTEX)),
            influences: mesh.is_skinned().then(|| gpu.buffer(cast_slice(&mesh.influences), BufferUsages::VERTEX)),
            indices: gpu.buffer(indices, BufferUsages::INDEX),
            edges: OnceLock::new(),
            content_hash: xxh3_64(vertices),
        })
    }

    /// Empty if it has none.
    pub fn with_second_uvs(mesh: &Mesh) -> Vec<Vertex> {
        mesh.vertices.iter().zip(&mesh.second_uvs).map(|(vertex, uv)| Vertex { uv: *uv, ..*vertex }).collect()
    }

    /// A line list with two indices for each of the mesh's, made when a wireframe first needs it.
    pub fn edges(&self, gpu: &Gpu, mesh: &Mesh) -> &wgpu::Buffer {
        self.edges.get_or_init(|| {
            let indices = Vec::from_iter(mesh.triangles().flat_map(|[a, b, c]| [a, b, b, c, c, a]));
            gpu.buffer(cast_slice(&indices), BufferUsages::INDEX)
        })
    }
}
