use std::sync::Arc;
use std::time::{Duration, Instant};

use transom_core::texture::BlockCache;
use transom_core::{Overlay, Shading};
use transom_world::{Copies, Frame, Quality};

use crate::buffers::VertexArena;
use crate::context::{Context, Pass};
use crate::encoder::{Encoder, Stats};
use crate::gpu::Gpu;
use crate::gpu_scene::GpuScene;
use crate::passes;
use crate::target::Target;
use crate::timer::GpuTimer;
use crate::views::ViewBuffers;

pub struct Renderer {
    gpu: Gpu,
    scene: GpuScene,
    views: ViewBuffers,
    vertices: VertexArena,
    passes: Vec<(&'static str, Box<dyn Pass>)>,
    /// Made when first needed.
    timer: Option<GpuTimer>,
    /// Whether the next picture is timed on the GPU.
    pub is_timed: bool,
    times: Vec<PassTime>,
}

/// What a pass took, or the work before or after all of them.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct PassTime {
    pub name: &'static str,
    /// Wall time of the calling thread.
    pub cpu: Duration,
    pub gpu: Option<Duration>,
}

impl Renderer {
    pub fn new(gpu: &Gpu) -> Self {
        let (scene, views, vertices) = (GpuScene::new(gpu), ViewBuffers::new(gpu), VertexArena::new(gpu));
        let passes = passes::all(gpu, &scene.layouts);
        let names = ["uploads"].into_iter().chain(passes.iter().map(|(name, _)| *name)).chain(["submitting"]);
        let times = names.map(|name| PassTime { name, cpu: Duration::ZERO, gpu: None }).collect();
        Self { gpu: gpu.clone(), passes, scene, views, vertices, timer: None, is_timed: false, times }
    }

    /// Of the last picture, and on the GPU of the last that was timed and has been finished.
    pub fn pass_times(&mut self) -> &[PassTime] {
        let arrived = self.timer.as_mut().and_then(|timer| timer.take(&self.gpu, self.passes.len()));
        self.times[1..].iter_mut().zip(arrived.into_iter().flatten()).for_each(|(pass, time)| pass.gpu = Some(time));
        &self.times
    }

    /// Whether [`Self::pass_times`] will soon know more.
    pub fn awaits_times(&self) -> bool {
        self.timer.as_ref().is_some_and(GpuTimer::is_waiting)
    }

    /// On the GPU, in bytes by kind.
    pub fn memory(&self, target: &Target) -> [(&'static str, u64); 6] {
        let [meshes, textures, light, instances] = self.scene.bytes();
        [
            ("meshes", meshes),
            ("textures", textures),
            ("baked light", light),
            ("instances", instances),
            ("shadow maps", self.views.shadow_bytes()),
            ("render targets", target.bytes()),
        ]
    }

    pub fn gpu(&self) -> &Gpu {
        &self.gpu
    }

    /// Where large maps are found block-compressed, and are kept so.
    pub fn set_block_cache(&mut self, cache: Arc<dyn BlockCache>) {
        self.scene.set_block_cache(cache);
    }

    /// Uploads the meshes and materials of a frame for about this long, and tells whether all are there.
    /// [`Self::draw`] uploads whatever is not, however long that takes.
    pub fn preload(&mut self, frame: &Frame, time_budget: Duration) -> bool {
        self.scene.preload(frame, time_budget)
    }

    /// Draws and submits. `output` has the target's size and format.
    pub fn draw(&mut self, frame: &Frame, overlay: &Overlay, target: &Target, output: &wgpu::TextureView) -> Stats {
        let (gpu, scene, mut start) = (&self.gpu, &mut self.scene, Instant::now());
        let mut times = self.times.iter_mut();
        let mut lap = || {
            let began = std::mem::replace(&mut start, Instant::now());
            times.next().into_iter().for_each(|time| time.cpu = start - began);
        };
        let has_effects = frame.quality > Quality::Low && overlay.shading == Shading::Lit && !frame.flat;
        let effects = has_effects.then(|| target.effects(gpu));
        let layer = effects.map_or_else(|| target.layer(gpu), |effects| &effects.layer);
        let is_water = |copies: &Copies| copies.piece.parts.iter().any(|part| copies.material(part).water.is_some());
        let has_water = overlay.shading == Shading::Lit && !frame.flat && frame.main.copies.iter().any(is_water);
        let backdrop = has_water.then(|| target.backdrop(gpu, effects)).flatten();
        scene.plan_maps(frame);
        scene.instances.update(gpu, frame, overlay.tint);
        let bindings = self.views.update(scene, frame, overlay, target, effects, backdrop);

        let views = frame.views().collect();
        let mut context = Context {
            gpu,
            frame,
            overlay,
            scene,
            views,
            bindings,
            target,
            effects,
            backdrop,
            layer,
            output,
            has_mask: false,
        };
        if self.is_timed && self.timer.is_none() {
            self.timer = GpuTimer::new(gpu);
        }
        let timer = self.timer.as_mut().filter(|timer| self.is_timed && !timer.is_waiting());
        let mut encoder = Encoder::new(gpu, &mut self.vertices, timer);
        lap();
        for (_, pass) in &mut self.passes {
            pass.encode(&mut context, &mut encoder);
            encoder.pass += 1;
            lap();
        }
        let stats = encoder.submit();
        lap();
        Stats {
            uploads: scene.sweep(),
            shader_pipelines: scene.shader_pipeline_count(),
            map_side_limit: scene.map_side_limit(),
            ..stats
        }
    }
}
