use transom_formats::{Depth, Overlay};
use transom_world::{Frame, View};
use wgpu::BindingResource::{Sampler, TextureView};
use wgpu::BufferUsages;

use crate::draws::{Draw, DrawBuilder, FrameData, Geometry};
use crate::gpu::Stream;
use crate::overlay::OverlayData;
use crate::pipelines::{Pipelines, SHADOW_FORMAT, Style};
use crate::resources::Resources;
use crate::uniforms::ViewUniform;
use crate::{Gpu, Target};

/// What shows where no sky is drawn.
const BACKDROP: wgpu::Color = wgpu::Color { r: 0.1, g: 0.11, b: 0.13, a: 1.0 };

/// What one picture took, over all its views.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Stats {
    pub draw_calls: usize,
    /// Of meshes.
    pub triangles: usize,
    pub particles: usize,
    /// Meshes, materials, textures and sprites sent to the GPU.
    pub uploads: usize,
}

pub struct Renderer {
    gpu: Gpu,
    resources: Resources,
    pipelines: Pipelines,
    /// For the main view and the shadow view.
    views: [Stream; 2],
    instances: Stream,
    poses: Stream,
    quads: Stream,
    lines: Stream,
    corners: Stream,
    shadow_map: wgpu::TextureView,
    /// Bound in the shadow map's place while that is drawn.
    no_shadow_map: wgpu::TextureView,
    shadow_sampler: wgpu::Sampler,
    stats: Stats,
}

/// The draw calls of one picture, by pass.
struct Passes {
    shadow: Vec<Draw>,
    mask: Vec<Draw>,
    color: Vec<Draw>,
}

impl Renderer {
    pub fn new(gpu: &Gpu) -> Self {
        let shadow_map = |side| {
            gpu.texture([side; 2], SHADOW_FORMAT, 1, wgpu::TextureUsages::TEXTURE_BINDING)
                .create_view(&Default::default())
        };
        Self {
            gpu: gpu.clone(),
            resources: Resources::new(gpu),
            pipelines: Pipelines::default(),
            views: [(); 2].map(|()| Stream::new(gpu, BufferUsages::UNIFORM)),
            instances: Stream::new(gpu, BufferUsages::VERTEX),
            poses: Stream::new(gpu, BufferUsages::STORAGE),
            quads: Stream::new(gpu, BufferUsages::VERTEX),
            lines: Stream::new(gpu, BufferUsages::VERTEX),
            corners: Stream::new(gpu, BufferUsages::VERTEX),
            shadow_map: shadow_map(Frame::SHADOW_SIZE),
            no_shadow_map: shadow_map(1),
            shadow_sampler: gpu.device.create_sampler(&wgpu::SamplerDescriptor {
                mag_filter: wgpu::FilterMode::Linear,
                min_filter: wgpu::FilterMode::Linear,
                compare: Some(wgpu::CompareFunction::GreaterEqual),
                ..Default::default()
            }),
            stats: Stats::default(),
        }
    }

    pub fn gpu(&self) -> &Gpu {
        &self.gpu
    }

    /// Draws and submits. `output` has the target's size and format.
    pub fn draw(&mut self, frame: &Frame, overlay: &Overlay, target: &Target, output: &wgpu::TextureView) -> Stats {
        let passes = self.prepare(frame, overlay, target);
        let mut encoder = self.gpu.device.create_command_encoder(&Default::default());
        let main = self.bind_view(0, &ViewUniform::new(&frame.main, frame, overlay, target), self.shadow_map.clone());

        if let Some(view) = &frame.shadow {
            let group = self.bind_view(1, &ViewUniform::new(view, frame, overlay, target), self.no_shadow_map.clone());
            let depth = wgpu::RenderPassDepthStencilAttachment {
                view: &self.shadow_map,
                depth_ops: Some(cleared(0.0, true)),
                stencil_ops: None,
            };
            let descriptor = wgpu::RenderPassDescriptor { depth_stencil_attachment: Some(depth), ..Default::default() };
            self.record(&mut encoder.begin_render_pass(&descriptor), view, &group, &passes.shadow, target);
        }
        if !passes.mask.is_empty() {
            let descriptor = wgpu::RenderPassDescriptor {
                color_attachments: &[attach(&target.mask, None, wgpu::Color::BLACK)],
                ..Default::default()
            };
            self.record(&mut encoder.begin_render_pass(&descriptor), &frame.main, &main, &passes.mask, target);
        }
        let descriptor = wgpu::RenderPassDescriptor {
            color_attachments: &[target
                .multisampled
                .as_ref()
                .map_or_else(|| attach(output, None, BACKDROP), |it| attach(it, Some(output), BACKDROP))],
            depth_stencil_attachment: Some(wgpu::RenderPassDepthStencilAttachment {
                view: &target.depth,
                depth_ops: Some(cleared(0.0, false)),
                stencil_ops: Some(cleared(0, false)),
            }),
            ..Default::default()
        };
        self.record(&mut encoder.begin_render_pass(&descriptor), &frame.main, &main, &passes.color, target);

        self.gpu.queue.submit([encoder.finish()]);
        Stats { uploads: self.resources.sweep(), ..std::mem::take(&mut self.stats) }
    }

    fn prepare(&mut self, frame: &Frame, overlay: &Overlay, target: &Target) -> Passes {
        let mut builder = DrawBuilder {
            resources: &mut self.resources,
            editing: frame.editing,
            hidden: &overlay.hidden,
            data: FrameData::default(),
        };
        let shadow = frame.shadow.as_ref().map(|view| builder.shadow(view)).unwrap_or_default();
        let mask = builder.mask(&frame.main, &overlay.outlined);
        let (mut color, translucent) = builder.color(&frame.main);
        let data = builder.data;

        let mut shapes = OverlayData::default();
        if !frame.flat {
            color.push(Draw::generated(Style::Sky, 3));
            color.extend(overlay.grid.map(|_| Draw::generated(Style::Grid, 6)));
        }
        color.extend(shapes.draws(overlay, Depth::Tested));
        color.extend(translucent);
        if !mask.is_empty() {
            let group = self.gpu.bind(&self.resources.layouts.mask, &[TextureView(&target.mask)]);
            color.push(Draw { group: Some(group), ..Draw::generated(Style::Outline, 3) });
        }
        color.extend(shapes.draws(overlay, Depth::OnTop));

        self.instances.write(&self.gpu, &data.instances);
        self.poses.write(&self.gpu, &data.poses);
        self.quads.write(&self.gpu, &data.quads);
        self.lines.write(&self.gpu, &shapes.lines);
        self.corners.write(&self.gpu, &shapes.corners);
        Passes { shadow, mask, color }
    }

    fn bind_view(&mut self, slot: usize, uniform: &ViewUniform, shadow_map: wgpu::TextureView) -> wgpu::BindGroup {
        self.views[slot].write(&self.gpu, &[*uniform]);
        let buffers = [&self.views[slot], &self.poses].map(|stream| stream.buffer.as_entire_binding());
        let [view, poses] = buffers;
        self.gpu
            .bind(&self.resources.layouts.view, &[view, poses, TextureView(&shadow_map), Sampler(&self.shadow_sampler)])
    }

    fn record(
        &mut self,
        pass: &mut wgpu::RenderPass,
        view: &View,
        group: &wgpu::BindGroup,
        draws: &[Draw],
        target: &Target,
    ) {
        pass.set_bind_group(0, group, &[]);
        pass.set_stencil_reference(view.stencil_level.into());
        if let Some([left, top, width, height]) = view.scissor {
            pass.set_scissor_rect(left, top, width, height);
        }
        let mut style = None;
        for draw in draws {
            if style.replace(draw.style) != Some(draw.style) {
                pass.set_pipeline(self.pipelines.get(&self.gpu, &self.resources.layouts, draw.style, target));
            }
            if let Some(group) = &draw.group {
                pass.set_bind_group(1, group, &[]);
            }
            self.stats.draw_calls += 1;
            self.submit(pass, &draw.geometry);
        }
    }

    fn submit(&mut self, pass: &mut wgpu::RenderPass, geometry: &Geometry) {
        match geometry {
            Geometry::Mesh { mesh, indices, instances } => {
                pass.set_vertex_buffer(0, mesh.vertices.slice(..));
                pass.set_vertex_buffer(1, self.instances.buffer.slice(..));
                if let Some(influences) = &mesh.influences {
                    pass.set_vertex_buffer(2, influences.slice(..));
                }
                pass.set_index_buffer(mesh.indices.slice(..), wgpu::IndexFormat::Uint32);
                pass.draw_indexed(indices.clone(), 0, instances.clone());
                self.stats.triangles += indices.len() / 3 * instances.len();
            }
            Geometry::Quads(quads) => {
                pass.set_vertex_buffer(0, self.quads.buffer.slice(..));
                pass.draw(0..6, quads.clone());
                self.stats.particles += quads.len();
            }
            Geometry::Lines(lines) => {
                pass.set_vertex_buffer(0, self.lines.buffer.slice(..));
                pass.draw(0..6, lines.clone());
            }
            Geometry::Corners(corners) => {
                pass.set_vertex_buffer(0, self.corners.buffer.slice(..));
                pass.draw(corners.clone(), 0..1);
            }
            Geometry::Generated(vertices) => pass.draw(0..*vertices, 0..1),
        }
    }
}

fn cleared<T>(value: T, keep: bool) -> wgpu::Operations<T> {
    wgpu::Operations {
        load: wgpu::LoadOp::Clear(value),
        store: if keep { wgpu::StoreOp::Store } else { wgpu::StoreOp::Discard },
    }
}

fn attach<'a>(
    view: &'a wgpu::TextureView,
    resolve_target: Option<&'a wgpu::TextureView>,
    background: wgpu::Color,
) -> Option<wgpu::RenderPassColorAttachment<'a>> {
    let ops = cleared(background, resolve_target.is_none());
    Some(wgpu::RenderPassColorAttachment { view, depth_slice: None, resolve_target, ops })
}
