//! Kinds of binding, and the bind group layouts that passes share.

use wgpu::TextureViewDimension::{Cube, D2, D2Array};
use wgpu::{BindingType, BufferBindingType, SamplerBindingType, ShaderStages, TextureSampleType};

use crate::gpu::Gpu;

const COLOR: TextureSampleType = TextureSampleType::Float { filterable: true };
const UNIFORM: BindingType = buffer(BufferBindingType::Uniform);
const STORAGE: BindingType = buffer(BufferBindingType::Storage { read_only: true });
const DATA: BindingType = texture(TextureSampleType::Uint, D2);
pub(crate) const IMAGE: BindingType = texture(COLOR, D2);
pub(crate) const SAMPLER: BindingType = BindingType::Sampler(SamplerBindingType::Filtering);
/// OpenGL can only compare with a depth texture, so depths that are read are bound as plain numbers.
pub(crate) const DEPTHS: BindingType = texture(TextureSampleType::Float { filterable: false }, D2);

const fn buffer(ty: BufferBindingType) -> BindingType {
    BindingType::Buffer { ty, has_dynamic_offset: false, min_binding_size: None }
}

const fn texture(sample_type: TextureSampleType, view_dimension: wgpu::TextureViewDimension) -> BindingType {
    BindingType::Texture { sample_type, view_dimension, multisampled: false }
}

pub(crate) struct Layouts {
    /// Group 0 of passes that light nothing: the view, and the instances.
    pub unlit_view: wgpu::BindGroupLayout,
    /// The same, followed by the bindings of `environment.wgsl` and `lighting.wgsl`, the prepass's depths, and those of `baked.wgsl` and `water.wgsl`.
    pub lit_view: wgpu::BindGroupLayout,
    pub material: wgpu::BindGroupLayout,
    pub sprite: wgpu::BindGroupLayout,
}

impl Layouts {
    pub fn new(gpu: &Gpu) -> Self {
        let (both, vertex) = (ShaderStages::VERTEX_FRAGMENT, ShaderStages::VERTEX);
        let view = [(both, UNIFORM), (vertex, STORAGE), (vertex, STORAGE)];
        let environment = [UNIFORM, texture(COLOR, Cube), IMAGE, SAMPLER];
        let (shadow_map, comparison) =
            (texture(TextureSampleType::Depth, D2), BindingType::Sampler(SamplerBindingType::Comparison));
        let lighting =
            [DATA, STORAGE, UNIFORM, shadow_map, comparison, IMAGE, STORAGE, DEPTHS, DATA, DATA, UNIFORM, IMAGE];
        let lit = environment.into_iter().chain(lighting).map(|binding| (ShaderStages::FRAGMENT, binding));
        Self {
            unlit_view: gpu.staged_layout(view),
            lit_view: gpu.staged_layout(view.into_iter().chain(lit)),
            material: gpu.staged_layout(
                [UNIFORM]
                    .into_iter()
                    .chain([SAMPLER; 5])
                    .chain([IMAGE; 5])
                    .chain([texture(COLOR, D2Array); 2])
                    .chain([UNIFORM])
                    .map(|binding| (both, binding)),
            ),
            sprite: gpu.layout(&[texture(COLOR, D2Array), SAMPLER]),
        }
    }
}
