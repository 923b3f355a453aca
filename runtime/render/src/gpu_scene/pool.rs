//! One vertex buffer and one index buffer that small meshes share, so that many are drawn with no change of state.

use std::ops::Range;
use std::sync::{Arc, Mutex, PoisonError};

use bytemuck::cast_slice;
use range_alloc::RangeAllocator;
use transom_core::model::Vertex;
use wgpu::BufferUsages;

use crate::buffers::DynamicBuffer;
use crate::gpu::Gpu;

/// In items.
const FIRST_CAPACITY: u32 = 1 << 15;

type FreeList = Arc<Mutex<RangeAllocator<u32>>>;

/// Some items of a pool, which are free again when it is dropped.
pub(crate) struct Allocation {
    pub range: Range<u32>,
    free: FreeList,
}

impl Drop for Allocation {
    fn drop(&mut self) {
        self.free.lock().unwrap_or_else(PoisonError::into_inner).free_range(self.range.clone());
    }
}

struct Pool {
    buffer: wgpu::Buffer,
    item_size: u64,
    free: FreeList,
}

impl Pool {
    fn new<T>(gpu: &Gpu, usage: BufferUsages) -> Self {
        let item_size = size_of::<T>() as u64;
        let buffer =
            DynamicBuffer::with_size(gpu, usage | BufferUsages::COPY_SRC, u64::from(FIRST_CAPACITY) * item_size).0;
        Self { buffer, item_size, free: Arc::new(RangeAllocator::new(0..FIRST_CAPACITY).into()) }
    }

    /// None if the device allows no buffer so large.
    fn push(&mut self, gpu: &Gpu, bytes: &[u8]) -> Option<Allocation> {
        let count = (bytes.len() as u64 / self.item_size) as u32;
        let mut free = self.free.lock().unwrap_or_else(PoisonError::into_inner);
        let range = free.allocate_range(count).ok().or_else(|| {
            let capacity = (free.initial_range().end / 2).checked_mul(3)?.checked_add(count)?;
            let size = Some(u64::from(capacity) * self.item_size)
                .filter(|size| *size <= gpu.device.limits().max_buffer_size)?;
            let (larger, mut encoder) = (
                DynamicBuffer::with_size(gpu, self.buffer.usage(), size).0,
                gpu.device.create_command_encoder(&Default::default()),
            );
            // Draws that are recorded already go on reading the old one.
            encoder.copy_buffer_to_buffer(&self.buffer, 0, &larger, 0, self.buffer.size());
            gpu.queue.submit([encoder.finish()]);
            self.buffer = larger;
            free.grow_to(capacity);
            free.allocate_range(count).ok()
        })?;
        gpu.queue.write_buffer(&self.buffer, u64::from(range.start) * self.item_size, bytes);
        Some(Allocation { range, free: self.free.clone() })
    }
}

pub(crate) struct MeshPool {
    vertices: Pool,
    indices: Pool,
}

impl MeshPool {
    pub fn new(gpu: &Gpu) -> Self {
        Self {
            vertices: Pool::new::<Vertex>(gpu, BufferUsages::VERTEX),
            indices: Pool::new::<u32>(gpu, BufferUsages::INDEX),
        }
    }

    /// The indices are made to count from the pool's first vertex, since not every adapter can add a base.
    pub fn push(&mut self, gpu: &Gpu, vertices: &[Vertex], indices: &[u32]) -> Option<[Allocation; 2]> {
        let vertices = self.vertices.push(gpu, cast_slice(vertices))?;
        let indices = Vec::from_iter(indices.iter().map(|index| index + vertices.range.start));
        Some([vertices, self.indices.push(gpu, cast_slice(&indices))?])
    }

    /// Of vertices, and of indices.
    pub fn buffers(&self) -> [&wgpu::Buffer; 2] {
        [&self.vertices.buffer, &self.indices.buffer]
    }
}
