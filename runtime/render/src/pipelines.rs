//! Render pipelines, each built when first needed.

use std::collections::HashMap;
use std::sync::Arc;

use transom_formats::Depth;
use transom_formats::model::{Influence, Vertex};
use transom_formats::shader::{self, Family, Shader};
use wgpu::VertexStepMode::{Instance, Vertex as PerVertex};
use wgpu::{CompareFunction, vertex_attr_array};

use crate::Gpu;
use crate::layouts::Layouts;
use crate::target::{MASK_FORMAT, PLAIN_DEPTH_FORMAT, depth_format};
use crate::uniforms::{CornerData, InstanceData, LineData, QuadData, WindowData};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) enum Pass {
    /// For shadows.
    Depth,
    /// Depth for ambient occlusion, through windows too.
    Prepass,
    Mask,
    Color,
}

/// How a mesh is drawn. Opaque ones sort by it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct MeshStyle {
    pub pass: Pass,
    pub family: Family,
    /// The hash of the material's own shader, or 0.
    pub shader: u64,
    pub wireframe: bool,
    /// Drawn a little nearer, as a decal is.
    pub lifted: bool,
    /// Only pipelines that need `discard` have it, since it costs the early depth test.
    pub discards: bool,
    pub blended: bool,
    pub two_sided: bool,
    pub clockwise: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Style {
    Mesh(MeshStyle),
    Window(Pass, Stage),
    Particles,
    Sky,
    Grid,
    Outline,
    Lines {
        on_top: bool,
    },
    Triangles {
        on_top: bool,
    },
    /// A pass over the whole picture, by its entry point.
    Post(&'static str),
}

/// The steps of drawing a window, in order. Its view comes after the second.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Stage {
    /// Raises the stencil where it shows.
    Mark,
    Clear,
    /// Lowers the stencil again, and leaves its own depth.
    Seal,
    Dress,
}

impl Style {
    pub fn lines(depth: Depth) -> Self {
        Self::Lines { on_top: depth == Depth::OnTop }
    }

    pub fn triangles(depth: Depth) -> Self {
        Self::Triangles { on_top: depth == Depth::OnTop }
    }
}

/// What a pass draws into.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) struct Output {
    pub format: wgpu::TextureFormat,
    pub samples: u32,
}

#[derive(Default)]
pub(crate) struct Pipelines {
    modules: HashMap<(&'static str, u64), wgpu::ShaderModule>,
    built: HashMap<(Style, Output), wgpu::RenderPipeline>,
}

/// What differs from one pipeline to another.
struct Recipe<'a> {
    source: &'static str,
    entries: [&'static str; 2],
    group: Option<&'a wgpu::BindGroupLayout>,
    buffers: Vec<Option<wgpu::VertexBufferLayout<'static>>>,
}

fn buffer<T>(
    step_mode: wgpu::VertexStepMode,
    attributes: &'static [wgpu::VertexAttribute],
) -> Option<wgpu::VertexBufferLayout<'static>> {
    Some(wgpu::VertexBufferLayout { array_stride: size_of::<T>() as u64, step_mode, attributes })
}

fn recipe(style: Style, layouts: &Layouts) -> Recipe<'_> {
    const VERTEX: &[wgpu::VertexAttribute] =
        &vertex_attr_array![0 => Float32x3, 1 => Float32x3, 2 => Float32x2, 3 => Unorm8x4];
    const INSTANCE: &[wgpu::VertexAttribute] =
        &vertex_attr_array![4 => Float32x4, 5 => Float32x4, 6 => Float32x4, 7 => Float32x4, 8 => Uint32x4];
    const INFLUENCE: &[wgpu::VertexAttribute] = &vertex_attr_array![9 => Uint16x4, 10 => Float32x4];
    const QUAD: &[wgpu::VertexAttribute] =
        &vertex_attr_array![0 => Float32x4, 1 => Float32x4, 2 => Float32, 3 => Uint32];
    const LINE: &[wgpu::VertexAttribute] =
        &vertex_attr_array![0 => Float32x3, 1 => Float32x3, 2 => Unorm8x4, 3 => Float32];
    const CORNER: &[wgpu::VertexAttribute] = &vertex_attr_array![0 => Float32x3, 1 => Unorm8x4];
    let overlay =
        |entries, group, buffers| Recipe { source: include_str!("shaders/overlay.wgsl"), entries, group, buffers };
    match style {
        Style::Mesh(mesh) => {
            const PLANT: &[wgpu::VertexAttribute] =
                &vertex_attr_array![4 => Float32x4, 5 => Snorm16x4, 6 => Float32, 7 => Uint32];
            let (vertices, instances) =
                (buffer::<Vertex>(PerVertex, VERTEX), buffer::<InstanceData>(Instance, INSTANCE));
            let (vertex, buffers) = match mesh.family {
                Family::Static => ("rigid", vec![vertices, instances]),
                Family::Skinned => ("skinned", vec![vertices, instances, buffer::<Influence>(PerVertex, INFLUENCE)]),
                Family::Foliage => ("planted", vec![vertices, buffer::<transom_world::Plant>(Instance, PLANT)]),
            };
            let fragment = match (mesh.pass, mesh.discards) {
                (Pass::Color, false) => "shade",
                (Pass::Color, true) => "shade_clipped",
                (Pass::Mask, _) => "cover",
                (Pass::Depth | Pass::Prepass, _) => "occlude",
            };
            let source = concat!(
                include_str!("shaders/environment.wgsl"),
                include_str!("shaders/lighting.wgsl"),
                include_str!("shaders/mesh.wgsl")
            );
            Recipe { source, entries: [vertex, fragment], group: Some(&layouts.material), buffers }
        }
        Style::Window(pass, stage) => {
            const WINDOW: &[wgpu::VertexAttribute] =
                &vertex_attr_array![0 => Float32x4, 1 => Float32x4, 2 => Float32x4, 3 => Float32x4, 4 => Float32x4];
            let fragment =
                if pass == Pass::Color { ["mark", "clear", "seal", "dress"][stage as usize] } else { "mark_depth" };
            Recipe {
                source: include_str!("shaders/window.wgsl"),
                entries: ["corner", fragment],
                group: None,
                buffers: vec![buffer::<WindowData>(Instance, WINDOW)],
            }
        }
        Style::Particles => Recipe {
            source: include_str!("shaders/particles.wgsl"),
            entries: ["corner", "shade"],
            group: Some(&layouts.sprite),
            buffers: vec![buffer::<QuadData>(Instance, QUAD)],
        },
        Style::Sky => Recipe {
            source: concat!(include_str!("shaders/environment.wgsl"), include_str!("shaders/sky.wgsl")),
            entries: ["corner", "shade"],
            group: None,
            buffers: Vec::new(),
        },
        Style::Post(entry) => Recipe {
            source: include_str!("shaders/post.wgsl"),
            entries: ["corner", entry],
            group: Some(&layouts.post),
            buffers: Vec::new(),
        },
        Style::Grid => overlay(["grid_corner", "grid"], None, Vec::new()),
        Style::Outline => overlay(["screen_corner", "outline"], Some(&layouts.mask), Vec::new()),
        Style::Lines { .. } => overlay(["line_corner", "line"], None, vec![buffer::<LineData>(Instance, LINE)]),
        Style::Triangles { .. } => {
            overlay(["triangle_corner", "line"], None, vec![buffer::<CornerData>(PerVertex, CORNER)])
        }
    }
}

impl Pipelines {
    pub fn get(
        &mut self,
        gpu: &Gpu,
        layouts: &Layouts,
        style: Style,
        own: Option<&Arc<Shader>>,
        output: Output,
    ) -> &wgpu::RenderPipeline {
        self.built.entry((style, output)).or_insert_with(|| {
            let recipe = recipe(style, layouts);
            let module = self.modules.entry((recipe.source, own.map_or(0, |own| own.hash))).or_insert_with(|| {
                let hooks = match style {
                    Style::Mesh(_) => {
                        shader::INTERFACE.to_owned() + &own.map_or_else(shader::plain_code, |own| own.code.clone())
                    }
                    _ => String::new(),
                };
                let source = wgpu::ShaderSource::Wgsl(
                    [include_str!("shaders/common.wgsl"), recipe.source, &hooks].concat().into(),
                );
                gpu.device.create_shader_module(wgpu::ShaderModuleDescriptor { label: None, source })
            });
            build(gpu, layouts, style, &recipe, module, output)
        })
    }
}

fn build(
    gpu: &Gpu,
    layouts: &Layouts,
    style: Style,
    recipe: &Recipe,
    module: &wgpu::ShaderModule,
    output: Output,
) -> wgpu::RenderPipeline {
    let mesh = if let Style::Mesh(mesh) = style { Some(mesh) } else { None };
    let (pass, stage) = match style {
        Style::Window(pass, stage) => (pass, Some(stage)),
        _ => (mesh.map_or(Pass::Color, |mesh| mesh.pass), None),
    };
    let (lifted, wireframe) = mesh.map_or((false, false), |mesh| (mesh.lifted && !mesh.wireframe, mesh.wireframe));
    // Ambient occlusion wants the depths of what is seen through a window.
    let solid = mesh.is_some_and(|mesh| !mesh.blended)
        || stage == Some(Stage::Clear)
        || (pass, stage) == (Pass::Color, Some(Stage::Seal));
    let on_top = matches!(
        style,
        Style::Window(_, Stage::Clear | Stage::Seal)
            | Style::Outline
            | Style::Lines { on_top: true }
            | Style::Triangles { on_top: true }
    );
    let pass_op = match stage {
        Some(Stage::Mark) => wgpu::StencilOperation::IncrementClamp,
        Some(Stage::Seal) => wgpu::StencilOperation::DecrementClamp,
        _ => wgpu::StencilOperation::Keep,
    };
    let in_view = wgpu::StencilFaceState { compare: CompareFunction::Equal, pass_op, ..wgpu::StencilFaceState::IGNORE };
    let stencil = wgpu::StencilState { front: in_view, back: in_view, read_mask: 0xff, write_mask: 0xff };
    let write_mask = if matches!(stage, Some(Stage::Mark | Stage::Seal)) {
        wgpu::ColorWrites::empty()
    } else {
        wgpu::ColorWrites::ALL
    };
    let depth = |format, stencil| wgpu::DepthStencilState {
        format,
        depth_write_enabled: Some(solid),
        depth_compare: Some(if on_top { CompareFunction::Always } else { CompareFunction::GreaterEqual }),
        stencil,
        bias: wgpu::DepthBiasState { constant: 64 * i32::from(lifted), slope_scale: lifted.into(), clamp: 0.0 },
    };
    let blend = (!solid && style != Style::Sky && (style == Style::Post("grow") || !matches!(style, Style::Post(_))))
        .then_some(wgpu::BlendState::PREMULTIPLIED_ALPHA_BLENDING);
    let color = |format, blend| vec![Some(wgpu::ColorTargetState { format, blend, write_mask })];
    let (targets, depth_stencil, samples) = match pass {
        _ if matches!(style, Style::Post(_)) => (color(output.format, blend), None, 1),
        Pass::Depth => (Vec::new(), Some(depth(PLAIN_DEPTH_FORMAT, Default::default())), 1),
        Pass::Mask => (color(MASK_FORMAT, None), None, 1),
        Pass::Prepass => (Vec::new(), Some(depth(depth_format(gpu), stencil)), 1),
        Pass::Color => (color(output.format, blend), Some(depth(depth_format(gpu), stencil)), output.samples),
    };
    let groups: Vec<_> = [
        Some(if pass == Pass::Color && !matches!(style, Style::Post(_)) { &layouts.view } else { &layouts.plain_view }),
        recipe.group,
    ]
    .into_iter()
    .filter(Option::is_some)
    .collect();
    let layout = wgpu::PipelineLayoutDescriptor { label: None, bind_group_layouts: &groups, immediate_size: 0 };
    let [vertex, fragment] = recipe.entries.map(Some);
    let shades = !matches!(pass, Pass::Depth | Pass::Prepass)
        || mesh.is_some_and(|mesh| mesh.discards)
        || stage == Some(Stage::Mark);
    gpu.device.create_render_pipeline(&wgpu::RenderPipelineDescriptor {
        label: Some(&format!("{style:?}")),
        layout: Some(&gpu.device.create_pipeline_layout(&layout)),
        vertex: wgpu::VertexState {
            module,
            entry_point: vertex,
            compilation_options: Default::default(),
            buffers: &recipe.buffers,
        },
        fragment: shades.then(|| wgpu::FragmentState {
            module,
            entry_point: fragment,
            compilation_options: Default::default(),
            targets: &targets,
        }),
        primitive: wgpu::PrimitiveState {
            front_face: if mesh.is_some_and(|mesh| mesh.clockwise) {
                wgpu::FrontFace::Cw
            } else {
                wgpu::FrontFace::Ccw
            },
            topology: if wireframe { wgpu::PrimitiveTopology::LineList } else { wgpu::PrimitiveTopology::TriangleList },
            cull_mode: mesh.filter(|mesh| !mesh.two_sided).map(|_| wgpu::Face::Back),
            ..Default::default()
        },
        depth_stencil,
        multisample: wgpu::MultisampleState { count: samples, ..Default::default() },
        multiview_mask: None,
        cache: None,
    })
}
