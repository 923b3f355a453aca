//! Records a frame's render passes, and counts what they draw.

use glam::{UVec2, Vec2};
use wgpu::util::DrawIndexedIndirectArgs;
use wgpu::{LoadOp, Operations, StoreOp};

use crate::buffers::{VertexArena, VertexSlice};
use crate::gpu::Gpu;
use crate::pipelines::{PassFormat, PipelineState, Pipelines};
use crate::target::ColorBuffer;
use crate::timer::GpuTimer;

/// Fewer draws are quicker one by one.
const FEWEST_INDIRECT: usize = 8;

/// What one picture took, over all its views.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Stats {
    pub draw_calls: usize,
    /// Of meshes.
    pub triangles: usize,
    pub particles: usize,
    /// The tiles of shadow maps that had to be drawn anew.
    pub shadows: usize,
    /// Meshes, materials, textures and sprites sent to the GPU.
    pub uploads: usize,
    /// Pipelines that are kept for projects' own shaders.
    pub shader_pipelines: usize,
    /// The longest side that textures have on the GPU, if they had to shrink to fit its budget.
    pub map_side_limit: Option<u32>,
    /// A shader in the picture reads the time, so it would look different a moment later.
    pub is_animated: bool,
}

/// Of a picture that may be drawn in two render passes.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Part {
    Whole,
    First,
    Last,
}

pub(crate) struct Encoder<'a> {
    raw: wgpu::CommandEncoder,
    gpu: &'a Gpu,
    vertices: &'a mut VertexArena,
    stats: Stats,
    timer: Option<&'a mut GpuTimer>,
    /// The index of the pass that is being recorded.
    pub pass: usize,
}

impl<'a> Encoder<'a> {
    pub fn new(gpu: &'a Gpu, vertices: &'a mut VertexArena, timer: Option<&'a mut GpuTimer>) -> Self {
        let raw = gpu.device.create_command_encoder(&Default::default());
        Self { raw, gpu, vertices, stats: Stats::default(), timer, pass: 0 }
    }

    /// Takes up to two colour attachments. `depth` is cleared, and kept afterwards only if there are none.
    pub fn begin(
        &mut self,
        view_layout: &wgpu::BindGroupLayout,
        colors: &[Option<wgpu::RenderPassColorAttachment>],
        depth: Option<&wgpu::TextureView>,
    ) -> RenderPass<'_> {
        let store = if colors.is_empty() { StoreOp::Store } else { StoreOp::Discard };
        self.begin_with(view_layout, colors, depth, Operations { load: LoadOp::Clear(0.0), store })
    }

    /// Each buffer comes with the colour that it is cleared to. Any part leaves it resolved.
    pub fn begin_scene(
        &mut self,
        view_layout: &wgpu::BindGroupLayout,
        colors: [(&ColorBuffer, wgpu::Color); 2],
        depth: &wgpu::TextureView,
        part: Part,
    ) -> RenderPass<'_> {
        fn operations<T>(part: Part, blank: T, is_read: bool) -> Operations<T> {
            let load = if part == Part::Last { LoadOp::Load } else { LoadOp::Clear(blank) };
            Operations { load, store: if is_read || part == Part::First { StoreOp::Store } else { StoreOp::Discard } }
        }
        let colors = colors.map(|(ColorBuffer { resolved, multisampled }, blank)| {
            Some(wgpu::RenderPassColorAttachment {
                view: multisampled.as_ref().unwrap_or(resolved),
                depth_slice: None,
                resolve_target: multisampled.as_ref().map(|_| resolved),
                ops: operations(part, blank, multisampled.is_none()),
            })
        });
        self.begin_with(view_layout, &colors, Some(depth), operations(part, 0.0, false))
    }

    /// Draws only depth, over what is there.
    pub fn resume_depth(&mut self, view_layout: &wgpu::BindGroupLayout, depth: &wgpu::TextureView) -> RenderPass<'_> {
        self.begin_with(view_layout, &[], Some(depth), Operations { load: LoadOp::Load, store: StoreOp::Store })
    }

    fn begin_with(
        &mut self,
        view_layout: &wgpu::BindGroupLayout,
        colors: &[Option<wgpu::RenderPassColorAttachment>],
        depth: Option<&wgpu::TextureView>,
        depth_ops: Operations<f32>,
    ) -> RenderPass<'_> {
        let color = |index: usize| Some(colors.get(index)?.as_ref()?.view.texture());
        let any = color(0).or(depth.map(wgpu::TextureView::texture)).expect("a pass has an attachment");
        let format = PassFormat {
            view_layout: view_layout.clone(),
            colors: [0, 1].map(|index| color(index).map(wgpu::Texture::format)),
            depth: depth.map(|depth| depth.texture().format()),
            samples: any.sample_count(),
        };
        let stencil_ops = Operations { load: LoadOp::Clear(0), store: StoreOp::Discard };
        let depth_stencil_attachment = depth.map(|view| wgpu::RenderPassDepthStencilAttachment {
            view,
            depth_ops: Some(depth_ops),
            stencil_ops: view.texture().format().has_stencil_aspect().then_some(stencil_ops),
        });
        let descriptor = wgpu::RenderPassDescriptor {
            color_attachments: colors,
            depth_stencil_attachment,
            timestamp_writes: self.timer.as_mut().and_then(|timer| timer.writes(self.pass)),
            ..Default::default()
        };
        RenderPass {
            raw: self.raw.begin_render_pass(&descriptor),
            vertices: self.vertices,
            stats: &mut self.stats,
            gpu: self.gpu,
            size: UVec2::new(any.width(), any.height()),
            format,
        }
    }

    pub fn submit(mut self) -> Stats {
        if let Some(timer) = self.timer {
            timer.resolve(&mut self.raw);
        }
        self.vertices.flush();
        self.gpu.queue.submit([self.raw.finish()]);
        self.stats
    }
}

/// An attachment that keeps what it holds.
pub(crate) fn load(view: &wgpu::TextureView) -> Option<wgpu::RenderPassColorAttachment<'_>> {
    let ops = Operations { load: LoadOp::Load, store: StoreOp::Store };
    Some(wgpu::RenderPassColorAttachment { view, depth_slice: None, resolve_target: None, ops })
}

pub(crate) fn clear(view: &wgpu::TextureView, color: wgpu::Color) -> Option<wgpu::RenderPassColorAttachment<'_>> {
    let ops = Operations { load: LoadOp::Clear(color), store: StoreOp::Store };
    Some(wgpu::RenderPassColorAttachment { view, depth_slice: None, resolve_target: None, ops })
}

pub(crate) struct RenderPass<'a> {
    pub raw: wgpu::RenderPass<'a>,
    pub vertices: &'a mut VertexArena,
    pub stats: &'a mut Stats,
    gpu: &'a Gpu,
    size: UVec2,
    format: PassFormat,
}

impl RenderPass<'_> {
    pub fn has_color(&self) -> bool {
        self.format.colors[0].is_some()
    }

    pub fn set_pipeline(&mut self, pipelines: &mut Pipelines, state: PipelineState) {
        self.raw.set_pipeline(pipelines.get(self.gpu, state, &self.format));
    }

    /// Sets group 1.
    pub fn set_inputs(&mut self, pipelines: &Pipelines, inputs: &[wgpu::BindingResource]) {
        self.raw.set_bind_group(1, pipelines.bind(self.gpu, inputs).as_ref(), &[]);
    }

    /// The corners are shares of the attachment, from the top left. False if they enclose no pixel.
    pub fn set_scissor(&mut self, [min, max]: [Vec2; 2]) -> bool {
        let corners = [(min * self.size.as_vec2()).floor(), (max * self.size.as_vec2()).ceil()];
        let [min, max] = corners.map(|corner| corner.as_uvec2().min(self.size));
        let has_area = min.cmplt(max).all();
        if has_area {
            self.raw.set_scissor_rect(min.x, min.y, max.x - min.x, max.y - min.y);
        }
        has_area
    }

    pub fn set_vertex_slice(&mut self, slot: u32, slice: &VertexSlice) {
        self.raw.set_vertex_buffer(slot, slice.buffer.slice(slice.offset..));
    }

    /// Draws `corners` vertices for each of the instances.
    pub fn draw_instances<T: bytemuck::Pod>(&mut self, corners: u32, instances: &[T]) {
        if let Some(slice) = self.vertices.push(instances) {
            self.set_vertex_slice(0, &slice);
            self.draw(corners, slice.count);
        }
    }

    /// In one call, if they are many and the adapter can.
    pub fn draw_indexed(&mut self, draws: &[DrawIndexedIndirectArgs]) {
        let is_indirect = draws.len() >= FEWEST_INDIRECT && self.gpu.draws_indirectly();
        if let Some(list) = is_indirect.then(|| self.vertices.push(draws)).flatten() {
            self.raw.multi_draw_indexed_indirect(&list.buffer, list.offset, list.count);
            self.stats.draw_calls += 1;
            return;
        }
        for &DrawIndexedIndirectArgs { index_count, instance_count, first_index, first_instance, .. } in draws {
            self.raw.draw_indexed(
                first_index..first_index + index_count,
                0,
                first_instance..first_instance + instance_count,
            );
        }
        self.stats.draw_calls += draws.len();
    }

    pub fn draw(&mut self, vertices: u32, instances: u32) {
        self.raw.draw(0..vertices, 0..instances);
        self.stats.draw_calls += 1;
    }
}
