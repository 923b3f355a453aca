//! A device and its queue, with shorthands for making resources.

use wgpu::util::DeviceExt;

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

impl Gpu {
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

    /// Until all that was submitted is done.
    pub fn wait(&self) -> Result<(), GpuError> {
        self.device.poll(wgpu::PollType::wait_indefinitely()).map(drop).map_err(|error| GpuError(error.to_string()))
    }

    pub fn is_software(&self) -> bool {
        self.device.adapter_info().device_type == wgpu::DeviceType::Cpu
    }

    /// Whether many draws can be one call.
    pub(crate) fn draws_indirectly(&self) -> bool {
        self.device.features().contains(wgpu::Features::INDIRECT_FIRST_INSTANCE)
    }

    pub fn default_quality(&self) -> transom_world::Quality {
        if self.is_software() { transom_world::Quality::Low } else { transom_world::Quality::High }
    }

    /// A texture to draw into. Shaders can read it unless it is multisampled.
    pub(crate) fn attachment(&self, size: [u32; 2], format: wgpu::TextureFormat, samples: u32) -> wgpu::TextureView {
        let mut usage = wgpu::TextureUsages::empty();
        usage.set(wgpu::TextureUsages::TEXTURE_BINDING, samples == 1);
        usage.set(wgpu::TextureUsages::COPY_SRC, samples == 1 && format.has_color_aspect());
        let descriptor = wgpu::TextureDescriptor {
            sample_count: samples,
            usage: usage | wgpu::TextureUsages::RENDER_ATTACHMENT,
            ..texture_descriptor(size, format)
        };
        self.device.create_texture(&descriptor).create_view(&Default::default())
    }

    pub(crate) fn buffer(&self, contents: &[u8], usage: wgpu::BufferUsages) -> wgpu::Buffer {
        self.device.create_buffer_init(&wgpu::util::BufferInitDescriptor { label: None, contents, usage })
    }

    /// A layout with these bindings in consecutive slots, for fragment shaders.
    pub(crate) fn layout(&self, bindings: &[wgpu::BindingType]) -> wgpu::BindGroupLayout {
        self.staged_layout(bindings.iter().map(|binding| (wgpu::ShaderStages::FRAGMENT, *binding)))
    }

    pub(crate) fn staged_layout(
        &self,
        bindings: impl IntoIterator<Item = (wgpu::ShaderStages, wgpu::BindingType)>,
    ) -> wgpu::BindGroupLayout {
        let entry = |(binding, (visibility, ty))| wgpu::BindGroupLayoutEntry { binding, visibility, ty, count: None };
        let entries = &Vec::from_iter((0..).zip(bindings).map(entry));
        self.device.create_bind_group_layout(&wgpu::BindGroupLayoutDescriptor { label: None, entries })
    }

    /// Binds resources to consecutive slots.
    pub(crate) fn bind(&self, layout: &wgpu::BindGroupLayout, resources: &[wgpu::BindingResource]) -> wgpu::BindGroup {
        let entry = |(binding, resource)| wgpu::BindGroupEntry { binding, resource };
        let entries = &Vec::from_iter((0..).zip(resources.iter().cloned()).map(entry));
        self.device.create_bind_group(&wgpu::BindGroupDescriptor { label: None, layout, entries })
    }
}

/// A sampled texture with one layer and no mipmaps.
pub(crate) fn texture_descriptor(
    [width, height]: [u32; 2],
    format: wgpu::TextureFormat,
) -> wgpu::TextureDescriptor<'static> {
    wgpu::TextureDescriptor {
        label: None,
        size: wgpu::Extent3d { width, height, depth_or_array_layers: 1 },
        mip_level_count: 1,
        sample_count: 1,
        dimension: wgpu::TextureDimension::D2,
        format,
        usage: wgpu::TextureUsages::TEXTURE_BINDING,
        view_formats: &[],
    }
}

/// With all its levels, layers and samples.
pub(crate) fn texture_bytes(view: &wgpu::TextureView) -> u64 {
    let texture = view.texture();
    let level = |level| {
        texture.format().theoretical_memory_footprint(texture.size().mip_level_size(level, texture.dimension()))
    };
    (0..texture.mip_level_count()).map(level).sum::<u64>() * u64::from(texture.sample_count())
}
