use std::path::Path;
use std::sync::Arc;
use std::time::Duration;

use eframe::egui_wgpu::RenderState;
use egui::TextureId;
use transom_bake::BlockFolder;
use transom_core::Overlay;
use transom_render::{Canvas, Gpu, Renderer, Stats, Target};
use transom_world::Frame;

use crate::setup::cache_folder;

/// The runtime's renderer, on the window's own device.
pub struct Graphics {
    state: RenderState,
    pub renderer: Renderer,
    /// How long uploads may hold up a frame.
    pub time_budget: Duration,
    /// Something could not be drawn since this was last cleared, for want of an upload or a bake.
    pub is_loading: bool,
}

/// A canvas that egui can show.
pub struct Picture {
    canvas: Canvas,
    wanted_size: [u32; 2],
    pub texture: TextureId,
}

impl Picture {
    pub fn target(&self) -> &Target {
        &self.canvas.target
    }
}

impl Graphics {
    pub fn new(state: &RenderState, home: &Path) -> Self {
        let gpu = Gpu { device: state.device.clone(), queue: state.queue.clone() };
        let mut renderer = Renderer::new(&gpu);
        renderer.set_block_cache(Arc::new(BlockFolder(cache_folder(home))));
        Self { state: state.clone(), renderer, time_budget: Duration::MAX, is_loading: false }
    }

    /// Keeps the picture in `slot` if it suits, and replaces it if not.
    pub fn picture<'a>(&self, slot: &'a mut Option<Picture>, size: [u32; 2], antialias: bool) -> &'a mut Picture {
        let mut textures = self.state.renderer.write();
        if let Some(old) =
            slot.take_if(|picture| picture.wanted_size != size || picture.canvas.target.is_antialiased() != antialias)
        {
            textures.free_texture(&old.texture);
        }
        slot.get_or_insert_with(|| {
            let canvas = Canvas::new(self.renderer.gpu(), size, antialias);
            let texture = textures.register_native_texture(&self.state.device, &canvas.view, wgpu::FilterMode::Nearest);
            Picture { canvas, wanted_size: size, texture }
        })
    }

    /// Whether all that the frame needs is on the GPU. Until it is, the old picture should stay.
    pub fn is_ready_for(&mut self, frame: &Frame) -> bool {
        let is_ready = self.renderer.preload(frame, self.time_budget);
        self.is_loading |= !is_ready;
        is_ready
    }

    pub fn draw(&mut self, picture: &mut Picture, frame: &Frame, overlay: &Overlay, pixels_per_point: f32) -> Stats {
        picture.canvas.target.scale = pixels_per_point;
        self.renderer.draw(frame, overlay, &picture.canvas.target, &picture.canvas.view)
    }
}
