use std::sync::Arc;
use std::time::Duration;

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
use crate::views::ViewBuffers;

pub struct Renderer {
    gpu: Gpu,
    scene: GpuScene,
    views: ViewBuffers,
    vertices: VertexArena,
    passes: Vec<Box<dyn Pass>>,
}

impl Renderer {
    pub fn new(gpu: &Gpu) -> Self {
        let (scene, views, vertices) = (GpuScene::new(gpu), ViewBuffers::new(gpu), VertexArena::new(gpu));
        Self { gpu: gpu.clone(), passes: passes::all(gpu, &scene.layouts), scene, views, vertices }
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
        let Self { gpu, scene, .. } = self;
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
        let mut encoder = Encoder::new(gpu, &mut self.vertices);
        for pass in &mut self.passes {
            pass.encode(&mut context, &mut encoder);
        }
        let stats = encoder.submit();
        Stats {
            uploads: scene.sweep(),
            shader_pipelines: scene.shader_pipeline_count(),
            map_side_limit: scene.map_side_limit(),
            ..stats
        }
    }
}
