//! Buffers whose contents change from frame to frame.

use bytemuck::Pod;
use wgpu::BufferUsages;

use crate::gpu::Gpu;

/// A buffer that grows to fit what is written to it.
pub(crate) struct DynamicBuffer(pub wgpu::Buffer);

impl DynamicBuffer {
    pub fn new(gpu: &Gpu, usage: BufferUsages) -> Self {
        Self::with_size(gpu, usage, 1024)
    }

    pub fn with_size(gpu: &Gpu, usage: BufferUsages, size: u64) -> Self {
        let usage = usage | BufferUsages::COPY_DST;
        Self(gpu.device.create_buffer(&wgpu::BufferDescriptor { label: None, size, usage, mapped_at_creation: false }))
    }

    pub fn write<T: Pod>(&mut self, gpu: &Gpu, items: &[T]) {
        let size = size_of_val(items) as u64;
        if size > self.0.size() {
            *self = Self::with_size(gpu, self.0.usage(), size.next_power_of_two());
        }
        gpu.queue.write_buffer(&self.0, 0, bytemuck::cast_slice(items));
    }

    pub fn binding(&self) -> wgpu::BindingResource<'_> {
        self.0.as_entire_binding()
    }
}

/// Vertices or instances somewhere in a buffer.
#[derive(Clone)]
pub(crate) struct VertexSlice {
    pub buffer: wgpu::Buffer,
    pub offset: u64,
    pub count: u32,
}

/// A bump allocator for a frame's vertex data, which is uploaded in one write.
pub(crate) struct VertexArena {
    gpu: Gpu,
    buffer: DynamicBuffer,
    staged: Vec<u8>,
}

impl VertexArena {
    pub fn new(gpu: &Gpu) -> Self {
        Self { gpu: gpu.clone(), buffer: DynamicBuffer::new(gpu, BufferUsages::VERTEX), staged: Vec::new() }
    }

    /// None if there are no items.
    pub fn push<T: Pod>(&mut self, items: &[T]) -> Option<VertexSlice> {
        if items.is_empty() {
            return None;
        }
        let needed = (self.staged.len() + size_of_val(items)) as u64;
        if needed > self.buffer.0.size() {
            // Earlier slices keep the old buffer alive.
            self.flush();
            self.buffer = DynamicBuffer::with_size(&self.gpu, BufferUsages::VERTEX, needed.next_power_of_two());
        }
        let offset = self.staged.len() as u64;
        self.staged.extend_from_slice(bytemuck::cast_slice(items));
        Some(VertexSlice { buffer: self.buffer.0.clone(), offset, count: items.len() as u32 })
    }

    /// Must come before the submit.
    pub fn flush(&mut self) {
        self.buffer.write(&self.gpu, &self.staged);
        self.staged.clear();
    }
}
