//! The textures that a picture is drawn into.

use std::sync::OnceLock;

use transom_core::Texture;

use crate::gpu::{Gpu, GpuError, texture_bytes, texture_descriptor};

pub(crate) const MASK_FORMAT: wgpu::TextureFormat = wgpu::TextureFormat::R8Unorm;

pub(crate) fn depth_format(gpu: &Gpu) -> wgpu::TextureFormat {
    if gpu.device.features().contains(wgpu::Features::DEPTH32FLOAT_STENCIL8) {
        wgpu::TextureFormat::Depth32FloatStencil8
    } else {
        wgpu::TextureFormat::Depth24PlusStencil8
    }
}

const HDR_FORMAT: wgpu::TextureFormat = wgpu::TextureFormat::Rgba16Float;
pub(crate) const PLAIN_DEPTH_FORMAT: wgpu::TextureFormat = wgpu::TextureFormat::Depth32Float;
const SAMPLES: u32 = 4;
const BLOOM_LEVELS: u32 = 5;

/// The working textures for pictures of one size, which must be 8-bit and not sRGB.
pub struct Target {
    pub(crate) size: [u32; 2],
    /// Linear light, with exposure applied. Its alpha is always 1.
    pub(crate) hdr: ColorBuffer,
    /// The sRGB layer of pictures without effects.
    layer: OnceLock<ColorBuffer>,
    effects: OnceLock<Effects>,
    backdrop: OnceLock<Backdrop>,
    pub(crate) depth: wgpu::TextureView,
    /// Where outlined objects cover the picture.
    pub(crate) mask: wgpu::TextureView,
    /// Pixels for each interface point, which overlays are measured in.
    pub scale: f32,
}

pub(crate) struct ColorBuffer {
    pub resolved: wgpu::TextureView,
    pub multisampled: Option<wgpu::TextureView>,
}

impl ColorBuffer {
    fn new(gpu: &Gpu, size: [u32; 2], format: wgpu::TextureFormat, antialias: bool) -> Self {
        let multisampled = antialias.then(|| gpu.attachment(size, format, SAMPLES));
        Self { resolved: gpu.attachment(size, format, 1), multisampled }
    }
}

/// What all but the lowest quality needs.
pub(crate) struct Effects {
    /// An sRGB layer that keeps values above white, so that particles can bloom.
    pub layer: ColorBuffer,
    /// Each half as large as the one before.
    pub bloom: Vec<wgpu::TextureView>,
    /// These two are half as large as the picture.
    pub depth: wgpu::TextureView,
    pub occlusion: wgpu::TextureView,
    /// The first of those, for shaders to read.
    pub depths: wgpu::TextureView,
}

/// What water reflects and refracts.
pub(crate) struct Backdrop {
    /// The light of all that is opaque, and in alpha how far ahead it is.
    pub image: wgpu::TextureView,
    /// What that is read from.
    pub depths: wgpu::TextureView,
}

fn depths_of(depth: &wgpu::TextureView) -> wgpu::TextureView {
    depth
        .texture()
        .create_view(&wgpu::TextureViewDescriptor { aspect: wgpu::TextureAspect::DepthOnly, ..Default::default() })
}

fn readable(gpu: &Gpu, size: [u32; 2], halvings: u32, format: wgpu::TextureFormat) -> wgpu::TextureView {
    gpu.attachment(size.map(|side| (side >> halvings).max(1)), format, 1)
}

impl Target {
    pub fn new(gpu: &Gpu, size: [u32; 2], antialias: bool) -> Self {
        Self {
            size,
            hdr: ColorBuffer::new(gpu, size, HDR_FORMAT, antialias),
            layer: OnceLock::new(),
            effects: OnceLock::new(),
            backdrop: OnceLock::new(),
            depth: gpu.attachment(size, depth_format(gpu), if antialias { SAMPLES } else { 1 }),
            mask: readable(gpu, size, 0, MASK_FORMAT),
            scale: 1.0,
        }
    }

    pub fn size(&self) -> [u32; 2] {
        self.size
    }

    pub(crate) fn bytes(&self) -> u64 {
        let effects = self.effects.get();
        let colors = [&self.hdr].into_iter().chain(self.layer.get()).chain(effects.map(|effects| &effects.layer));
        let of_effects = effects.into_iter().flat_map(|own| own.bloom.iter().chain([&own.depth, &own.occlusion]));
        let all = colors.flat_map(|color| color.multisampled.iter().chain([&color.resolved])).chain(of_effects);
        all.chain([&self.depth, &self.mask]).chain(self.backdrop.get().map(|own| &own.image)).map(texture_bytes).sum()
    }

    pub fn is_antialiased(&self) -> bool {
        self.hdr.multisampled.is_some()
    }

    pub(crate) fn layer(&self, gpu: &Gpu) -> &ColorBuffer {
        let format = wgpu::TextureFormat::Rgba8Unorm;
        self.layer.get_or_init(|| ColorBuffer::new(gpu, self.size, format, self.is_antialiased()))
    }

    /// OpenGL cannot read a multisampled depth, so an antialiased picture has none without the prepass of its effects.
    pub(crate) fn backdrop(&self, gpu: &Gpu, effects: Option<&Effects>) -> Option<&Backdrop> {
        let depth = if self.is_antialiased() { &effects?.depth } else { &self.depth };
        Some(
            self.backdrop
                .get_or_init(|| Backdrop { image: readable(gpu, self.size, 0, HDR_FORMAT), depths: depths_of(depth) }),
        )
    }

    pub(crate) fn effects(&self, gpu: &Gpu) -> &Effects {
        self.effects.get_or_init(|| {
            let depth = readable(gpu, self.size, 1, depth_format(gpu));
            Effects {
                depths: depths_of(&depth),
                layer: ColorBuffer::new(gpu, self.size, HDR_FORMAT, self.is_antialiased()),
                bloom: (1..=BLOOM_LEVELS).map(|halvings| readable(gpu, self.size, halvings, HDR_FORMAT)).collect(),
                depth,
                occlusion: readable(gpu, self.size, 1, MASK_FORMAT),
            }
        })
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
        let mut descriptor = texture_descriptor(size, wgpu::TextureFormat::Rgba8Unorm);
        descriptor.usage |= wgpu::TextureUsages::RENDER_ATTACHMENT | wgpu::TextureUsages::COPY_SRC;
        let texture = gpu.device.create_texture(&descriptor);
        Self { target: Target::new(gpu, size, antialias), view: texture.create_view(&Default::default()) }
    }

    /// Waits for the GPU, as does the next.
    pub fn read(&self, gpu: &Gpu) -> Result<Texture, GpuError> {
        let [width, height] = self.target.size;
        Ok(Texture::new(width, height, read_back(gpu, self.view.texture())?))
    }

    /// The linear light, with exposure but before bloom and tone mapping. Particles and overlays are not in it.
    pub fn read_light(&self, gpu: &Gpu) -> Result<Vec<[f32; 3]>, GpuError> {
        let pixels: Vec<[u16; 4]> = read_back(gpu, self.target.hdr.resolved.texture())?;
        Ok(pixels
            .into_iter()
            .map(|[red, green, blue, _]| [red, green, blue].map(|bits| half::f16::from_bits(bits).into()))
            .collect())
    }
}

fn read_back<T: bytemuck::Pod>(gpu: &Gpu, texture: &wgpu::Texture) -> Result<Vec<T>, GpuError> {
    let used = texture.width() * size_of::<T>() as u32;
    let row = used.next_multiple_of(wgpu::COPY_BYTES_PER_ROW_ALIGNMENT);
    let buffer = gpu.device.create_buffer(&wgpu::BufferDescriptor {
        label: Some("read back"),
        size: u64::from(row) * u64::from(texture.height()),
        usage: wgpu::BufferUsages::MAP_READ | wgpu::BufferUsages::COPY_DST,
        mapped_at_creation: false,
    });
    let mut encoder = gpu.device.create_command_encoder(&Default::default());
    let layout = wgpu::TexelCopyBufferLayout { offset: 0, bytes_per_row: Some(row), rows_per_image: None };
    encoder.copy_texture_to_buffer(
        texture.as_image_copy(),
        wgpu::TexelCopyBufferInfo { buffer: &buffer, layout },
        texture.size(),
    );
    gpu.queue.submit([encoder.finish()]);
    buffer.map_async(wgpu::MapMode::Read, .., |_| {});
    gpu.wait()?;
    let bytes = buffer.get_mapped_range(..).map_err(|error| GpuError(error.to_string()))?;
    Ok(bytes.chunks(row as usize).flat_map(|row| bytemuck::pod_collect_to_vec(&row[..used as usize])).collect())
}
