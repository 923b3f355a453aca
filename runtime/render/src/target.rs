use transom_formats::Texture;

use crate::{Gpu, GpuError};

pub(crate) const MASK_FORMAT: wgpu::TextureFormat = wgpu::TextureFormat::R8Unorm;

pub(crate) fn depth_format(gpu: &Gpu) -> wgpu::TextureFormat {
    if gpu.device.features().contains(wgpu::Features::DEPTH32FLOAT_STENCIL8) {
        wgpu::TextureFormat::Depth32FloatStencil8
    } else {
        wgpu::TextureFormat::Depth24PlusStencil8
    }
}

/// The working textures for pictures of one size and format.
pub struct Target {
    pub(crate) size: [u32; 2],
    pub(crate) format: wgpu::TextureFormat,
    pub(crate) samples: u32,
    pub(crate) multisampled: Option<wgpu::TextureView>,
    pub(crate) depth: wgpu::TextureView,
    /// Where outlined objects cover the picture.
    pub(crate) mask: wgpu::TextureView,
    /// Pixels for each interface point, which overlays are measured in.
    pub scale: f32,
}

impl Target {
    /// `format` must be 8-bit and not sRGB.
    pub fn new(gpu: &Gpu, size: [u32; 2], format: wgpu::TextureFormat, antialias: bool) -> Self {
        let samples = if antialias { 4 } else { 1 };
        let view = |format, samples, usage| gpu.texture(size, format, samples, usage).create_view(&Default::default());
        Self {
            size,
            format,
            samples,
            multisampled: antialias.then(|| view(format, samples, wgpu::TextureUsages::empty())),
            depth: view(depth_format(gpu), samples, wgpu::TextureUsages::empty()),
            mask: view(MASK_FORMAT, 1, wgpu::TextureUsages::TEXTURE_BINDING),
            scale: 1.0,
        }
    }

    pub fn size(&self) -> [u32; 2] {
        self.size
    }

    pub fn is_antialiased(&self) -> bool {
        self.samples > 1
    }
}

/// A target with a picture of its own, which can be shown or read back.
pub struct Canvas {
    pub target: Target,
    pub view: wgpu::TextureView,
}

impl Canvas {
    /// The size is clamped to what the device allows.
    pub fn new(gpu: &Gpu, size: [u32; 2], antialias: bool) -> Self {
        let size = size.map(|side| side.clamp(1, gpu.device.limits().max_texture_dimension_2d));
        let format = wgpu::TextureFormat::Rgba8Unorm;
        let texture =
            gpu.texture(size, format, 1, wgpu::TextureUsages::TEXTURE_BINDING | wgpu::TextureUsages::COPY_SRC);
        Self { target: Target::new(gpu, size, format, antialias), view: texture.create_view(&Default::default()) }
    }

    /// Waits for the GPU.
    pub fn read(&self, gpu: &Gpu) -> Result<Texture, GpuError> {
        let [width, height] = self.target.size;
        let row = (width * 4).next_multiple_of(wgpu::COPY_BYTES_PER_ROW_ALIGNMENT);
        let buffer = gpu.device.create_buffer(&wgpu::BufferDescriptor {
            label: Some("read back"),
            size: u64::from(row) * u64::from(height),
            usage: wgpu::BufferUsages::MAP_READ | wgpu::BufferUsages::COPY_DST,
            mapped_at_creation: false,
        });
        let mut encoder = gpu.device.create_command_encoder(&Default::default());
        let layout = wgpu::TexelCopyBufferLayout { offset: 0, bytes_per_row: Some(row), rows_per_image: None };
        let texture = self.view.texture();
        encoder.copy_texture_to_buffer(
            texture.as_image_copy(),
            wgpu::TexelCopyBufferInfo { buffer: &buffer, layout },
            texture.size(),
        );
        gpu.queue.submit([encoder.finish()]);
        buffer.map_async(wgpu::MapMode::Read, .., |_| {});
        gpu.device.poll(wgpu::PollType::wait_indefinitely()).map_err(|error| GpuError(error.to_string()))?;
        let bytes = buffer.get_mapped_range(..).map_err(|error| GpuError(error.to_string()))?;
        let rows = bytes.chunks(row as usize).flat_map(|row| &row.as_chunks::<4>().0[..width as usize]);
        Ok(Texture { width, height, texels: rows.copied().collect() })
    }
}
