use wgpu::util::DeviceExt;

use crate::Target;
use crate::layouts::Layouts;
use crate::target::HDR_FORMAT;

#[derive(Debug, thiserror::Error)]
#[error(
    "no usable graphics adapter ({0}). Install your graphics driver; on Debian or Ubuntu, the packages \
     mesa-vulkan-drivers and libvulkan1 also work without a GPU"
)]
pub struct GpuError(pub String);

#[derive(Clone)]
pub struct Gpu {
    pub device: wgpu::Device,
    pub queue: wgpu::Queue,
}

/// Asks for what makes the picture better, where the adapter has it. A default device works too.
pub fn device_descriptor(adapter: &wgpu::Adapter) -> wgpu::DeviceDescriptor<'static> {
    wgpu::DeviceDescriptor {
        label: Some("transom"),
        required_features: adapter.features() & wgpu::Features::DEPTH32FLOAT_STENCIL8,
        required_limits: adapter.limits(),
        ..Default::default()
    }
}

impl Gpu {
    /// A device that draws to textures only.
    pub fn headless() -> Result<Self, GpuError> {
        let instance = wgpu::Instance::new(wgpu::InstanceDescriptor::new_without_display_handle_from_env());
        Self::open(&instance, None).map(|(gpu, _)| gpu)
    }

    pub fn open(instance: &wgpu::Instance, surface: Option<&wgpu::Surface>) -> Result<(Self, wgpu::Adapter), GpuError> {
        let options = wgpu::RequestAdapterOptions {
            power_preference: wgpu::PowerPreference::HighPerformance,
            compatible_surface: surface,
            ..Default::default()
        };
        let adapter =
            pollster::block_on(instance.request_adapter(&options)).map_err(|error| GpuError(error.to_string()))?;
        let device = pollster::block_on(adapter.request_device(&device_descriptor(&adapter)));
        let (device, queue) = device.map_err(|error| GpuError(error.to_string()))?;
        Ok((Self { device, queue }.checked()?, adapter))
    }

    /// Refuses a device on which drawing would fail.
    pub fn checked(self) -> Result<Self, GpuError> {
        let limits = self.device.limits();
        let needs = [
            ("storage buffers a shader stage", limits.max_storage_buffers_per_shader_stage, 6),
            ("texels a side", limits.max_texture_dimension_2d, 8192),
        ];
        if let Some((what, allowed, needed)) = needs.into_iter().find(|(_, allowed, needed)| allowed < needed) {
            return Err(GpuError(format!("it allows {allowed} {what}, and {needed} are needed")));
        }
        // A device does not tell which formats and kinds of binding it lacks.
        self.catching(|| {
            let target = Target::new(&self, [1, 1], true);
            target.effects(&self);
            target.multisampled(&self, HDR_FORMAT);
            Layouts::new(&self);
        })?;
        Ok(self)
    }

    /// Gives what the device refuses during some work on this thread as an error, where wgpu would panic.
    pub fn catching<T>(&self, work: impl FnOnce() -> T) -> Result<T, GpuError> {
        use wgpu::ErrorFilter::{Internal, OutOfMemory, Validation};
        let scopes = [Validation, Internal, OutOfMemory].map(|filter| self.device.push_error_scope(filter));
        let outcome = work();
        let errors = Vec::from_iter(scopes.into_iter().rev().filter_map(|scope| pollster::block_on(scope.pop())));
        match errors.first() {
            Some(error) => Err(GpuError(Vec::from_iter(error.to_string().split_whitespace()).join(" "))),
            None => Ok(outcome),
        }
    }

    pub fn is_software(&self) -> bool {
        self.device.adapter_info().device_type == wgpu::DeviceType::Cpu
    }

    pub fn default_quality(&self) -> transom_world::Quality {
        if self.is_software() { transom_world::Quality::Low } else { transom_world::Quality::High }
    }

    pub(crate) fn texture(
        &self,
        [width, height]: [u32; 2],
        format: wgpu::TextureFormat,
        sample_count: u32,
        usage: wgpu::TextureUsages,
    ) -> wgpu::Texture {
        self.device.create_texture(&wgpu::TextureDescriptor {
            label: None,
            size: wgpu::Extent3d { width, height, depth_or_array_layers: 1 },
            mip_level_count: 1,
            sample_count,
            dimension: wgpu::TextureDimension::D2,
            format,
            usage: usage | wgpu::TextureUsages::RENDER_ATTACHMENT,
            view_formats: &[],
        })
    }

    pub(crate) fn buffer(&self, contents: &[u8], usage: wgpu::BufferUsages) -> wgpu::Buffer {
        self.device.create_buffer_init(&wgpu::util::BufferInitDescriptor { label: None, contents, usage })
    }

    /// Binds resources to consecutive slots.
    pub(crate) fn bind(&self, layout: &wgpu::BindGroupLayout, resources: &[wgpu::BindingResource]) -> wgpu::BindGroup {
        let entries: Vec<_> =
            (0..).zip(resources).map(|(binding, it)| wgpu::BindGroupEntry { binding, resource: it.clone() }).collect();
        self.device.create_bind_group(&wgpu::BindGroupDescriptor { label: None, layout, entries: &entries })
    }
}

/// A buffer that is rewritten every frame, and grows to fit.
pub(crate) struct Stream {
    pub buffer: wgpu::Buffer,
}

impl Stream {
    pub fn new(gpu: &Gpu, usage: wgpu::BufferUsages) -> Self {
        Self::with_size(gpu, usage | wgpu::BufferUsages::COPY_DST, 1024)
    }

    fn with_size(gpu: &Gpu, usage: wgpu::BufferUsages, size: u64) -> Self {
        Self {
            buffer: gpu.device.create_buffer(&wgpu::BufferDescriptor {
                label: None,
                size,
                usage,
                mapped_at_creation: false,
            }),
        }
    }

    pub fn write<T: bytemuck::Pod>(&mut self, gpu: &Gpu, items: &[T]) {
        let bytes: &[u8] = bytemuck::cast_slice(items);
        if bytes.len() as u64 > self.buffer.size() {
            *self = Self::with_size(gpu, self.buffer.usage(), (bytes.len() as u64).next_power_of_two());
        }
        gpu.queue.write_buffer(&self.buffer, 0, bytes);
    }
}
