//! What each kind of bind group holds.

use crate::Gpu;

pub(crate) struct Layouts {
    /// For passes that light nothing.
    pub plain_view: wgpu::BindGroupLayout,
    pub view: wgpu::BindGroupLayout,
    pub post: wgpu::BindGroupLayout,
    pub material: wgpu::BindGroupLayout,
    pub sprite: wgpu::BindGroupLayout,
    pub mask: wgpu::BindGroupLayout,
}

impl Layouts {
    pub fn new(gpu: &Gpu) -> Self {
        use wgpu::BindingType::{Buffer, Sampler, Texture};
        use wgpu::TextureViewDimension::{Cube, D2, D2Array};
        let layout = |types: &[wgpu::BindingType]| {
            let visibility = wgpu::ShaderStages::VERTEX_FRAGMENT;
            let entry = |(binding, ty): (u32, &wgpu::BindingType)| wgpu::BindGroupLayoutEntry {
                binding,
                visibility,
                ty: *ty,
                count: None,
            };
            let entries: Vec<_> = (0..).zip(types).map(entry).collect();
            gpu.device.create_bind_group_layout(&wgpu::BindGroupLayoutDescriptor { label: None, entries: &entries })
        };
        let buffer = |ty| Buffer { ty, has_dynamic_offset: false, min_binding_size: None };
        let uniform = buffer(wgpu::BufferBindingType::Uniform);
        let poses = buffer(wgpu::BufferBindingType::Storage { read_only: true });
        let texture = |sample_type, view_dimension| Texture { sample_type, view_dimension, multisampled: false };
        let (color, filter) =
            (wgpu::TextureSampleType::Float { filterable: true }, Sampler(wgpu::SamplerBindingType::Filtering));
        let (image, depths) = (texture(color, D2), texture(wgpu::TextureSampleType::Depth, D2));
        // OpenGL can only compare with a depth texture, so depths that are read are bound as plain numbers.
        let readable_depths = texture(wgpu::TextureSampleType::Float { filterable: false }, D2);
        let (list, comparison) = (poses, Sampler(wgpu::SamplerBindingType::Comparison));
        Self {
            plain_view: layout(&[uniform, poses]),
            view: layout(&[
                uniform,
                poses,
                list,
                texture(color, Cube),
                image,
                filter,
                list,
                list,
                list,
                depths,
                comparison,
                image,
                list,
                readable_depths,
            ]),
            post: layout(&[image, image, filter, readable_depths]),
            material: layout(&[uniform, filter, image, image, image, image]),
            sprite: layout(&[texture(color, D2Array), filter]),
            mask: layout(&[image]),
        }
    }
}
