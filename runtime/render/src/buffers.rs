//! Buffers whose contents change from frame to frame.

use bytemuck::Pod;
use wgpu::BufferUsages;

use crate::gpu::{Gpu, texture_descriptor};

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

/// Words that a fragment shader reads at any index, four a texel. A software adapter fetches texels several times as
/// fast as it reads a storage buffer.
pub(crate) struct DataTexture(pub wgpu::TextureView);

impl DataTexture {
    /// As in `data.wgsl`.
    const WIDTH: u32 = 1024;
    const ROW_WORDS: usize = Self::WIDTH as usize * 4;
    /// What every device allows.
    pub const MAX_WORDS: usize = Self::ROW_WORDS * 8192;

    pub fn new(gpu: &Gpu, rows: u32) -> Self {
        let mut descriptor = texture_descriptor([Self::WIDTH, rows], wgpu::TextureFormat::Rgba32Uint);
        descriptor.usage |= wgpu::TextureUsages::COPY_DST;
        Self(gpu.device.create_texture(&descriptor).create_view(&Default::default()))
    }

    /// It has the first `unchanged` of them already. Any beyond [`Self::MAX_WORDS`] are left out.
    pub fn write(&mut self, gpu: &Gpu, words: &[u32], mut unchanged: usize) {
        let words = &words[..words.len().min(Self::MAX_WORDS)];
        let rows = words.len().div_ceil(Self::ROW_WORDS) as u32;
        if rows > self.0.texture().height() {
            (*self, unchanged) = (Self::new(gpu, rows.next_power_of_two()), 0);
        }
        let first = (unchanged.min(words.len()) / Self::ROW_WORDS) as u32;
        let mut fresh = words[first as usize * Self::ROW_WORDS..].to_vec();
        fresh.resize(fresh.len().next_multiple_of(Self::ROW_WORDS), 0);
        gpu.queue.write_texture(
            wgpu::TexelCopyTextureInfo {
                origin: wgpu::Origin3d { x: 0, y: first, z: 0 },
                ..self.0.texture().as_image_copy()
            },
            bytemuck::cast_slice(&fresh),
            wgpu::TexelCopyBufferLayout { offset: 0, bytes_per_row: Some(Self::WIDTH * 16), rows_per_image: None },
            wgpu::Extent3d { width: Self::WIDTH, height: rows - first, depth_or_array_layers: 1 },
        );
    }

    pub fn binding(&self) -> wgpu::BindingResource<'_> {
        wgpu::BindingResource::TextureView(&self.0)
    }
}

/// Vertices or instances somewhere in a buffer.
#[derive(Clone, PartialEq)]
pub(crate) struct VertexSlice {
    pub buffer: wgpu::Buffer,
    pub offset: u64,
    pub count: u32,
}

/// A bump allocator for a frame's vertex data and indirect draws, which are uploaded in one write.
pub(crate) struct VertexArena {
    gpu: Gpu,
    buffer: DynamicBuffer,
    staged: Vec<u8>,
}

impl VertexArena {
    pub fn new(gpu: &Gpu) -> Self {
        let mut usage = BufferUsages::VERTEX;
        usage.set(BufferUsages::INDIRECT, gpu.draws_indirectly());
        Self { gpu: gpu.clone(), buffer: DynamicBuffer::new(gpu, usage), staged: Vec::new() }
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
            self.buffer = DynamicBuffer::with_size(&self.gpu, self.buffer.0.usage(), needed.next_power_of_two());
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
