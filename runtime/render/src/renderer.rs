use std::sync::{Arc, Weak};
use std::time::Duration;

use transom_formats::shader::Family;
use transom_formats::{Depth, Overlay, Shading, Visibility};
use transom_world::{Frame, Quality, View};
use wgpu::BindingResource::{Sampler, TextureView};
use wgpu::BufferUsages;

use crate::draws::{Draw, DrawBuilder, FrameData, Geometry};
use crate::gpu::Stream;
use crate::overlay::OverlayData;
use crate::pipelines::{Output, Pass, Pipelines, Style};
use crate::resources::Resources;
use crate::steps::Step;
use crate::target::{Effects, MASK_FORMAT, PLAIN_DEPTH_FORMAT};
use crate::text::Lettering;
use crate::uniforms::{LightData, ShadowData, ViewUniform, VolumeData};
use crate::{Gpu, Target, clusters};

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
    /// A shader in the picture reads the time, so it would look different a moment later.
    pub is_animated: bool,
}

pub struct Renderer {
    gpu: Gpu,
    resources: Resources,
    pipelines: Pipelines,
    /// One for each view of a frame.
    views: Vec<Stream>,
    instances: Stream,
    plants: Stream,
    poses: Stream,
    quads: Stream,
    lines: Stream,
    corners: Stream,
    windows: Stream,
    /// For each view that is lit: its volumes, lights, clusters and shadows.
    lighting: Vec<[Stream; 4]>,
    /// With what it was last filled from.
    cells: (Stream, Weak<Visibility>),
    /// For each quality and each of a frame's two sets, made when first needed.
    shadow_maps: [[Option<wgpu::TextureView>; 2]; 3],
    /// Bound where there is no depth to read.
    no_depths: wgpu::TextureView,
    shadow_sampler: wgpu::Sampler,
    lettering: Lettering,
    stats: Stats,
}

/// The draw calls of one picture, by pass.
struct Passes {
    shadows: Vec<Vec<Draw>>,
    depth: Vec<Step>,
    mask: Vec<Draw>,
    color: Vec<Step>,
}

/// What passes that draw no colours are filed under.
const NO_COLOR: Output = Output { format: MASK_FORMAT, samples: 1 };

fn depth_texture(gpu: &Gpu, side: u32) -> wgpu::TextureView {
    gpu.texture([side; 2], PLAIN_DEPTH_FORMAT, 1, wgpu::TextureUsages::TEXTURE_BINDING).create_view(&Default::default())
}

impl Renderer {
    pub fn new(gpu: &Gpu) -> Self {
        let [instances, plants, quads, lines, corners, windows] =
            [(); 6].map(|()| Stream::new(gpu, BufferUsages::VERTEX));
        Self {
            gpu: gpu.clone(),
            resources: Resources::new(gpu),
            pipelines: Pipelines::default(),
            views: Vec::new(),
            poses: Stream::new(gpu, BufferUsages::STORAGE),
            lighting: Vec::new(),
            cells: (Stream::new(gpu, BufferUsages::STORAGE), Weak::new()),
            windows,
            shadow_maps: Default::default(),
            no_depths: depth_texture(gpu, 1),
            shadow_sampler: gpu.device.create_sampler(&wgpu::SamplerDescriptor {
                mag_filter: wgpu::FilterMode::Linear,
                min_filter: wgpu::FilterMode::Linear,
                compare: Some(wgpu::CompareFunction::GreaterEqual),
                ..Default::default()
            }),
            stats: Stats::default(),
            lettering: Lettering::default(),
            instances,
            plants,
            quads,
            lines,
            corners,
        }
    }

    pub fn gpu(&self) -> &Gpu {
        &self.gpu
    }

    /// Uploads the meshes and materials of a frame for about this long, and tells whether all are there.
    /// [`Self::draw`] uploads whatever is not, however long that takes.
    pub fn preload(&mut self, frame: &Frame, patience: Duration) -> bool {
        self.resources.preload(frame, patience)
    }

    /// Draws and submits. `output` has the target's size and format.
    pub fn draw(&mut self, frame: &Frame, overlay: &Overlay, target: &Target, output: &wgpu::TextureView) -> Stats {
        let (gpu, is_lit) = (self.gpu.clone(), overlay.shading == Shading::Lit);
        let effects = (frame.quality > Quality::Low && is_lit && !frame.flat).then(|| target.effects(&gpu));
        let passes = self.prepare(frame, overlay, target, effects.is_some());
        let uniforms = frame.views().map(|view| ViewUniform::new(view, frame, overlay, target, effects.is_some()));
        let plain: Vec<_> = uniforms.enumerate().map(|(slot, uniform)| self.bind_plainly(slot, uniform)).collect();
        let mut encoder = gpu.device.create_command_encoder(&Default::default());

        let (lit_count, mut shadow_maps) = (1 + frame.through.len(), [(); 2].map(|()| self.no_depths.clone()));
        let mut of_shadows = passes.shadows.iter().zip(&plain[lit_count..]);
        for (set, shadows) in
            [&frame.shadows, &frame.further_shadows].into_iter().enumerate().filter(|(_, it)| is_lit && !it.is_empty())
        {
            let make = || depth_texture(&gpu, frame.quality.shadow_side());
            shadow_maps[set] = self.shadow_maps[frame.quality as usize][set].get_or_insert_with(make).clone();
            let mut pass = depth_pass(&mut encoder, &shadow_maps[set]);
            for (shadow, (draws, group)) in shadows.iter().zip(&mut of_shadows) {
                let [left, top, side] = shadow.tile.map(|texels| texels as f32);
                pass.set_viewport(left, top, side, side, 0.0, 1.0);
                self.record(&mut pass, group, draws, NO_COLOR);
            }
        }
        if let Some(effects) = effects {
            self.follow(
                &mut depth_pass(&mut encoder, &effects.depth),
                &passes.depth,
                &plain,
                effects.depth.texture(),
                NO_COLOR,
            );

            self.post(
                &mut encoder,
                &plain[0],
                "occlusion",
                ([&effects.hdr; 2], Some(&effects.depths)),
                &effects.occlusion,
            );
        }
        if !passes.mask.is_empty() {
            let descriptor = wgpu::RenderPassDescriptor {
                color_attachments: &[attach(&target.mask, None, cleared(wgpu::Color::BLACK, true))],
                ..Default::default()
            };
            self.record(&mut encoder.begin_render_pass(&descriptor), &plain[0], &passes.mask, NO_COLOR);
        }
        let bind = |(slot, view): (usize, &View)| {
            self.bind_lighting(frame, (slot, view), &shadow_maps[usize::from(view.has_further_shadows)], effects)
        };
        let lit: Vec<_> = frame.views().take(lit_count).enumerate().map(bind).collect();
        self.color_pass(&mut encoder, (&lit, &passes.color), target, effects.map_or(output, |it| &it.hdr));
        if let Some(effects) = effects {
            self.finish(&mut encoder, &plain[0], effects, output);
        }
        self.lettering.draw(&gpu, &mut encoder, overlay, &frame.main, output);
        gpu.queue.submit([encoder.finish()]);
        Stats { uploads: self.resources.sweep(), ..std::mem::take(&mut self.stats) }
    }

    fn prepare(&mut self, frame: &Frame, overlay: &Overlay, target: &Target, has_effects: bool) -> Passes {
        let mut builder =
            DrawBuilder { resources: &mut self.resources, editing: frame.editing, overlay, data: FrameData::default() };
        let wanted = frame.shadows.iter().chain(&frame.further_shadows).filter(|_| overlay.shading == Shading::Lit);
        let shadows = wanted.map(|shadow| builder.draws(&shadow.view, Pass::Depth).opaque).collect();
        let (mut depth, mut color, mut shapes) = (Vec::new(), Vec::new(), OverlayData::default());
        if has_effects {
            builder.steps(frame, 0, Pass::Prepass, &mut shapes, &mut depth);
        }
        let mask = if overlay.outlined.is_empty() { Vec::new() } else { builder.draws(&frame.main, Pass::Mask).opaque };
        builder.steps(frame, 0, Pass::Color, &mut shapes, &mut color);
        let data = builder.data;
        let outline = (!mask.is_empty()).then(|| {
            let group = self.gpu.bind(&self.resources.layouts.mask, &[TextureView(&target.mask)]);
            Draw { group: Some(group), ..Draw::generated(Style::Outline, 3) }
        });
        color.push(Step::of(0, &frame.main, outline.into_iter().chain(shapes.draws(overlay, Depth::OnTop)).collect()));
        if let Some(cells) = frame.cells.as_ref().filter(|it| Arc::as_ptr(it) != self.cells.1.as_ptr()) {
            self.cells.0.write(&self.gpu, &crate::uniforms::cell_words(cells));
            self.cells.1 = Arc::downgrade(cells);
        }
        self.windows.write(&self.gpu, &data.windows);
        self.stats.is_animated = data.is_animated;
        self.instances.write(&self.gpu, &data.instances);
        self.plants.write(&self.gpu, &data.plants);
        self.poses.write(&self.gpu, &data.poses);
        self.quads.write(&self.gpu, &data.quads);
        self.lines.write(&self.gpu, &shapes.lines);
        self.corners.write(&self.gpu, &shapes.corners);
        Passes { shadows, depth, mask, color }
    }

    fn bind_plainly(&mut self, slot: usize, uniform: ViewUniform) -> wgpu::BindGroup {
        self.views.resize_with(self.views.len().max(slot + 1), || Stream::new(&self.gpu, BufferUsages::UNIFORM));
        self.views[slot].write(&self.gpu, &[uniform]);
        self.gpu.bind(
            &self.resources.layouts.plain_view,
            &[&self.views[slot], &self.poses].map(|it| it.buffer.as_entire_binding()),
        )
    }

    fn bind_lighting(
        &mut self,
        frame: &Frame,
        (slot, view): (usize, &View),
        shadow_map: &wgpu::TextureView,
        effects: Option<&Effects>,
    ) -> wgpu::BindGroup {
        self.lighting.resize_with(self.lighting.len().max(slot + 1), || {
            [(); 4].map(|()| Stream::new(&self.gpu, BufferUsages::STORAGE))
        });
        let (gpu, [volumes, lights, clusters, shadows]) = (&self.gpu, &mut self.lighting[slot]);
        let own = if view.has_further_shadows { &frame.further_shadows } else { &frame.shadows };
        volumes.write(gpu, &Vec::from_iter(view.volumes.iter().map(VolumeData::from)));
        lights.write(gpu, &Vec::from_iter(view.lights.iter().map(LightData::from)));
        clusters.write(gpu, &clusters::table(view));
        shadows.write(gpu, &Vec::from_iter(own.iter().map(|it| ShadowData::new(it, frame.quality.shadow_side()))));
        let sky = self.resources.sky(frame.skybox.as_ref().and_then(|skybox| skybox.image.as_ref()));
        let clouds = self.resources.texture(frame.clouds.as_ref().map(|clouds| &clouds.image), true);
        let occlusion =
            effects.map_or_else(|| self.resources.texture(None, false), |effects| effects.occlusion.clone());
        let buffers: [&Stream; 6] = [&self.views[slot], &self.poses, volumes, lights, clusters, shadows];
        let [view, poses, volumes, lights, clusters, shadows] = buffers.map(|it| it.buffer.as_entire_binding());
        let environment =
            [view, poses, volumes, TextureView(&sky), TextureView(&clouds), Sampler(&self.resources.repeating)];
        let lighting = [
            lights,
            clusters,
            shadows,
            TextureView(shadow_map),
            Sampler(&self.shadow_sampler),
            TextureView(&occlusion),
            self.cells.0.buffer.as_entire_binding(),
            TextureView(effects.map_or(&self.no_depths, |it| &it.depths)),
        ];
        gpu.bind(&self.resources.layouts.view, &[&environment[..], &lighting].concat())
    }

    fn color_pass(
        &mut self,
        encoder: &mut wgpu::CommandEncoder,
        (groups, steps): (&[wgpu::BindGroup], &[Step]),
        target: &Target,
        into: &wgpu::TextureView,
    ) {
        let format = into.texture().format();
        let color = match target.multisampled(&self.gpu, format) {
            Some(multisampled) => attach(multisampled, Some(into), cleared(BACKDROP, false)),
            None => attach(into, None, cleared(BACKDROP, true)),
        };
        let depth = wgpu::RenderPassDepthStencilAttachment {
            view: &target.depth,
            depth_ops: Some(cleared(0.0, false)),
            stencil_ops: Some(cleared(0, false)),
        };
        let descriptor = wgpu::RenderPassDescriptor {
            color_attachments: &[color],
            depth_stencil_attachment: Some(depth),
            ..Default::default()
        };
        let mut pass = encoder.begin_render_pass(&descriptor);
        self.follow(&mut pass, steps, groups, into.texture(), Output { format, samples: target.samples });
    }

    /// `groups` has one for each view.
    fn follow(
        &mut self,
        pass: &mut wgpu::RenderPass,
        steps: &[Step],
        groups: &[wgpu::BindGroup],
        into: &wgpu::Texture,
        output: Output,
    ) {
        let size = glam::UVec2::new(into.width(), into.height());
        for Step { view, stencil, scissor: [min, max], draws } in steps {
            let [min, max] =
                [(*min * size.as_vec2()).floor(), (*max * size.as_vec2()).ceil()].map(|it| it.as_uvec2().min(size));
            if min.cmplt(max).all() {
                pass.set_scissor_rect(min.x, min.y, max.x - min.x, max.y - min.y);
                pass.set_stencil_reference((*stencil).into());
                self.record(pass, &groups[*view], draws, output);
            }
        }
    }

    /// Blooms the HDR picture, and tone-maps it into the output.
    fn finish(
        &mut self,
        encoder: &mut wgpu::CommandEncoder,
        group: &wgpu::BindGroup,
        effects: &Effects,
        output: &wgpu::TextureView,
    ) {
        let mut step =
            |entry, from: [&wgpu::TextureView; 2], into| self.post(encoder, group, entry, (from, None), into);
        step("threshold", [&effects.hdr; 2], &effects.bloom[0]);
        effects.bloom.windows(2).for_each(|pair| step("shrink", [&pair[0]; 2], &pair[1]));
        effects.bloom.windows(2).rev().for_each(|pair| step("grow", [&pair[1]; 2], &pair[0]));
        step("present", [&effects.hdr, &effects.bloom[0]], output);
    }

    fn post(
        &mut self,
        encoder: &mut wgpu::CommandEncoder,
        group: &wgpu::BindGroup,
        entry: &'static str,
        ([first, second], depths): ([&wgpu::TextureView; 2], Option<&wgpu::TextureView>),
        into: &wgpu::TextureView,
    ) {
        let inputs = [
            TextureView(first),
            TextureView(second),
            Sampler(&self.resources.clamped),
            TextureView(depths.unwrap_or(&self.no_depths)),
        ];
        let draw = Draw {
            group: Some(self.gpu.bind(&self.resources.layouts.post, &inputs)),
            ..Draw::generated(Style::Post(entry), 3)
        };
        let descriptor = wgpu::RenderPassDescriptor {
            color_attachments: &[attach(
                into,
                None,
                wgpu::Operations { load: wgpu::LoadOp::Load, store: wgpu::StoreOp::Store },
            )],
            ..Default::default()
        };
        self.record(
            &mut encoder.begin_render_pass(&descriptor),
            group,
            &[draw],
            Output { format: into.texture().format(), samples: 1 },
        );
    }

    fn record(&mut self, pass: &mut wgpu::RenderPass, group: &wgpu::BindGroup, draws: &[Draw], output: Output) {
        pass.set_bind_group(0, group, &[]);
        let mut style = None;
        for draw in draws {
            if style.replace(draw.style) != Some(draw.style) {
                pass.set_pipeline(self.pipelines.get(
                    &self.gpu,
                    &self.resources.layouts,
                    draw.style,
                    draw.shader.as_ref(),
                    output,
                ));
            }
            if let Some(group) = &draw.group {
                pass.set_bind_group(1, group, &[]);
            }
            self.stats.draw_calls += 1;
            self.issue(pass, draw);
        }
    }

    fn issue(&mut self, pass: &mut wgpu::RenderPass, draw: &Draw) {
        let style = if let Style::Mesh(style) = draw.style { Some(style) } else { None };
        match &draw.geometry {
            Geometry::Mesh { mesh, indices, instances, lasting } => {
                let is_foliage = style.is_some_and(|style| style.family == Family::Foliage);
                pass.set_vertex_buffer(0, mesh.vertices.slice(..));
                let stream = if is_foliage { &self.plants } else { &self.instances };
                pass.set_vertex_buffer(1, lasting.as_ref().unwrap_or(&stream.buffer).slice(..));
                if let Some(influences) = &mesh.influences {
                    pass.set_vertex_buffer(2, influences.slice(..));
                }
                let edges = mesh.edges.get().filter(|_| style.is_some_and(|style| style.wireframe));
                let (buffer, each) = edges.map_or((&mesh.indices, 1), |edges| (edges, 2));
                pass.set_index_buffer(buffer.slice(..), wgpu::IndexFormat::Uint32);
                pass.draw_indexed(indices.start * each..indices.end * each, 0, instances.clone());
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
            Geometry::Window(index) => {
                pass.set_vertex_buffer(0, self.windows.buffer.slice(..));
                pass.draw(0..3, *index..index + 1);
            }
            Geometry::Generated(vertices) => pass.draw(0..*vertices, 0..1),
        }
    }
}

fn depth_pass<'a>(encoder: &'a mut wgpu::CommandEncoder, view: &wgpu::TextureView) -> wgpu::RenderPass<'a> {
    let depth = wgpu::RenderPassDepthStencilAttachment {
        view,
        depth_ops: Some(cleared(0.0, true)),
        stencil_ops: view.texture().format().has_stencil_aspect().then(|| cleared(0, false)),
    };
    encoder
        .begin_render_pass(&wgpu::RenderPassDescriptor { depth_stencil_attachment: Some(depth), ..Default::default() })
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
    ops: wgpu::Operations<wgpu::Color>,
) -> Option<wgpu::RenderPassColorAttachment<'a>> {
    Some(wgpu::RenderPassColorAttachment { view, depth_slice: None, resolve_target, ops })
}
