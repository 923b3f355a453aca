//! The render pipelines of one shader, each built when first needed.

use std::collections::HashMap;

use transom_core::shader::Shader;
use wgpu::{CompareFunction, StencilOperation};

use crate::gpu::Gpu;
use crate::shaders;

pub(crate) type VertexLayout = Option<wgpu::VertexBufferLayout<'static>>;

pub(crate) const fn per_vertex<T>(attributes: &'static [wgpu::VertexAttribute]) -> VertexLayout {
    let step_mode = wgpu::VertexStepMode::Vertex;
    Some(wgpu::VertexBufferLayout { array_stride: size_of::<T>() as u64, step_mode, attributes })
}

pub(crate) const fn per_instance<T>(attributes: &'static [wgpu::VertexAttribute]) -> VertexLayout {
    let step_mode = wgpu::VertexStepMode::Instance;
    Some(wgpu::VertexBufferLayout { array_stride: size_of::<T>() as u64, step_mode, attributes })
}

/// For light drawn over both the HDR target and the sRGB layer, with `over` in `color.wgsl`.
///
/// The HDR target's alpha is 1, so there it is premultiplied blending. In the layer it covers only what the layer
/// already holds, and leaves the layer's coverage alone. So glass sorts with particles, in one render pass.
pub(crate) const BLEND_LIGHT: wgpu::BlendState = {
    use wgpu::BlendFactor::{DstAlpha, One, OneMinusSrcAlpha, Zero};
    let operation = wgpu::BlendOperation::Add;
    wgpu::BlendState {
        color: wgpu::BlendComponent { src_factor: DstAlpha, dst_factor: OneMinusSrcAlpha, operation },
        alpha: wgpu::BlendComponent { src_factor: Zero, dst_factor: One, operation },
    }
};

/// The part of a pipeline that a draw chooses.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) struct PipelineState {
    pub vertex: &'static str,
    pub fragment: Option<&'static str>,
    pub buffers: &'static [VertexLayout],
    pub primitive: wgpu::PrimitiveState,
    pub blend: Option<wgpu::BlendState>,
    pub color_writes: wgpu::ColorWrites,
    pub depth_write: bool,
    pub depth_test: bool,
    /// Drawn a little nearer, as a decal is.
    pub depth_bias: bool,
    /// For pixels that pass the tests. The stencil test is always for equality.
    pub stencil: StencilOperation,
    /// The fragment shader's override with the id 0, if it has one.
    pub constant: Option<u8>,
}

impl PipelineState {
    /// Tests depth, and replaces the colour.
    pub fn new(vertex: &'static str, fragment: &'static str) -> Self {
        Self {
            vertex,
            fragment: Some(fragment),
            buffers: &[],
            primitive: Default::default(),
            blend: None,
            color_writes: wgpu::ColorWrites::ALL,
            depth_write: false,
            depth_test: true,
            depth_bias: false,
            stencil: StencilOperation::Keep,
            constant: None,
        }
    }

    /// The same, with premultiplied blending.
    pub fn blended(vertex: &'static str, fragment: &'static str) -> Self {
        Self { blend: Some(wgpu::BlendState::PREMULTIPLIED_ALPHA_BLENDING), ..Self::new(vertex, fragment) }
    }
}

/// The part of a pipeline that its render pass dictates.
#[derive(Clone, PartialEq, Eq, Hash)]
pub(crate) struct PassFormat {
    pub view_layout: wgpu::BindGroupLayout,
    pub colors: [Option<wgpu::TextureFormat>; 2],
    pub depth: Option<wgpu::TextureFormat>,
    pub samples: u32,
}

pub(crate) struct Pipelines {
    source: &'static str,
    /// Compiled with the first pipeline.
    module: Option<wgpu::ShaderModule>,
    /// Of group 1. Group 0 is the view.
    layout: Option<wgpu::BindGroupLayout>,
    built: HashMap<(PipelineState, PassFormat), wgpu::RenderPipeline>,
}

impl Pipelines {
    pub fn new(source: &'static str, layout: Option<wgpu::BindGroupLayout>) -> Self {
        Self { source, module: None, layout, built: HashMap::new() }
    }

    /// Compiles it at once, with a project's shader as `transom::material`.
    pub fn with_material(self, gpu: &Gpu, material: Option<&Shader>) -> Self {
        Self { module: Some(compile(gpu, self.source, material)), ..self }
    }

    pub fn count(&self) -> usize {
        self.built.len()
    }

    /// Makes a group 1. None if the shader has none.
    pub fn bind(&self, gpu: &Gpu, resources: &[wgpu::BindingResource]) -> Option<wgpu::BindGroup> {
        self.layout.as_ref().map(|layout| gpu.bind(layout, resources))
    }

    pub fn get(&mut self, gpu: &Gpu, state: PipelineState, format: &PassFormat) -> &wgpu::RenderPipeline {
        let module = self.module.get_or_insert_with(|| compile(gpu, self.source, None));
        let build = || build(gpu, module, self.layout.as_ref(), state, format);
        self.built.entry((state, format.clone())).or_insert_with(build)
    }
}

fn compile(gpu: &Gpu, source: &str, material: Option<&Shader>) -> wgpu::ShaderModule {
    let source = wgpu::ShaderSource::Naga(std::borrow::Cow::Owned(shaders::compose(source, material)));
    gpu.device.create_shader_module(wgpu::ShaderModuleDescriptor { label: None, source })
}

fn build(
    gpu: &Gpu,
    module: &wgpu::ShaderModule,
    layout: Option<&wgpu::BindGroupLayout>,
    state: PipelineState,
    format: &PassFormat,
) -> wgpu::RenderPipeline {
    let groups = Vec::from_iter([&format.view_layout].into_iter().chain(layout).map(Some));
    let layout = wgpu::PipelineLayoutDescriptor { label: None, bind_group_layouts: &groups, immediate_size: 0 };
    let target = |format| Some(wgpu::ColorTargetState { format, blend: state.blend, write_mask: state.color_writes });
    let targets = Vec::from_iter(format.colors.into_iter().flatten().map(target));
    let constant = state.constant.map(|value| ("0", f64::from(value)));
    gpu.device.create_render_pipeline(&wgpu::RenderPipelineDescriptor {
        label: Some(state.fragment.unwrap_or(state.vertex)),
        layout: Some(&gpu.device.create_pipeline_layout(&layout)),
        vertex: wgpu::VertexState {
            module,
            entry_point: Some(state.vertex),
            compilation_options: Default::default(),
            buffers: state.buffers,
        },
        fragment: state.fragment.map(|entry_point| wgpu::FragmentState {
            module,
            entry_point: Some(entry_point),
            compilation_options: wgpu::PipelineCompilationOptions {
                constants: constant.as_slice(),
                ..Default::default()
            },
            targets: &targets,
        }),
        primitive: state.primitive,
        depth_stencil: format.depth.map(|format| depth_stencil(state, format)),
        multisample: wgpu::MultisampleState { count: format.samples, ..Default::default() },
        multiview_mask: None,
        cache: None,
    })
}

/// Depth is reversed: 1 at the near plane.
fn depth_stencil(state: PipelineState, format: wgpu::TextureFormat) -> wgpu::DepthStencilState {
    let PipelineState { depth_test, depth_bias, stencil: pass_op, .. } = state;
    let face = wgpu::StencilFaceState { compare: CompareFunction::Equal, pass_op, ..wgpu::StencilFaceState::IGNORE };
    let stencil = wgpu::StencilState { front: face, back: face, read_mask: 0xff, write_mask: 0xff };
    // In pixels' worth of depth: a few times what snapping vertices to 1/256 of one can cost. A whole pixel's is metres
    // at a grazing angle, and would bring a decal through a wall.
    let bias = wgpu::DepthBiasState { constant: 64, slope_scale: 1.0 / 64.0, clamp: 0.0 };
    wgpu::DepthStencilState {
        format,
        depth_write_enabled: Some(state.depth_write),
        depth_compare: Some(if depth_test { CompareFunction::GreaterEqual } else { CompareFunction::Always }),
        stencil: if format.has_stencil_aspect() { stencil } else { Default::default() },
        bias: if depth_bias { bias } else { Default::default() },
    }
}
