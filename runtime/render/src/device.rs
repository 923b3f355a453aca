//! Opens a device, and checks that the renderer can use it.

use crate::gpu::{Gpu, GpuError};
use crate::layouts::Layouts;
use crate::target::Target;

/// Asks for what makes the picture better or quicker, where the adapter has it. A default device works too.
pub fn device_descriptor(adapter: &wgpu::Adapter) -> wgpu::DeviceDescriptor<'static> {
    use wgpu::Features;
    let mut wanted = Features::DEPTH32FLOAT_STENCIL8 | Features::TEXTURE_COMPRESSION_BC | Features::TIMESTAMP_QUERY;
    let has_indirect = adapter.get_downlevel_capabilities().flags.contains(wgpu::DownlevelFlags::INDIRECT_EXECUTION);
    wanted.set(Features::INDIRECT_FIRST_INSTANCE, has_indirect);
    wgpu::DeviceDescriptor {
        label: Some("transom"),
        required_features: adapter.features() & wanted,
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
            Target::new(&self, [1, 1], true).effects(&self);
            Layouts::new(&self);
        })?;
        Ok(self)
    }
}
