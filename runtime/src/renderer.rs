use transom_core::Overlay;
use transom_core::screen::{Hud, ScreenShape};
use transom_render::{Gpu, Target};
use transom_world::{Quality, ViewSettings};
use wgpu::TextureFormat::{Bgra8Unorm, Rgba8Unorm};

use crate::{Error, Game};

/// Draws games with a wgpu device of yours.
pub struct Renderer {
    inner: transom_render::Renderer,
    target: Option<Target>,
    quality: Option<Quality>,
    is_antialiased: bool,
    shows_hud: bool,
    shows_captions: bool,
    use_key: Option<String>,
}

impl Renderer {
    /// The device needs no optional feature. wgpu's default limits are enough; one with its downlevel limits is
    /// refused. With `TEXTURE_COMPRESSION_BC`, large textures take a quarter or an eighth of the memory.
    pub fn new(device: &wgpu::Device, queue: &wgpu::Queue) -> Result<Self, Error> {
        let gpu = Gpu { device: device.clone(), queue: queue.clone() }.checked().map_err(Error::new)?;
        Ok(Self {
            inner: transom_render::Renderer::new(&gpu),
            target: None,
            quality: None,
            is_antialiased: true,
            shows_hud: true,
            shows_captions: true,
            use_key: None,
        })
    }

    /// None, as at first, is high on a GPU and low on a software adapter.
    pub fn set_quality(&mut self, quality: Option<Quality>) {
        self.quality = quality;
    }

    /// Whether edges are smoothed with 4x MSAA, as they are at first.
    pub fn set_antialiasing(&mut self, is_on: bool) {
        self.is_antialiased = is_on;
    }

    /// Whether the crosshair, health, items, objectives, prompts and messages are drawn, as they are at first.
    pub fn set_hud(&mut self, is_on: bool) {
        self.shows_hud = is_on;
    }

    /// Whether the captions of sounds are drawn, as they are at first.
    pub fn set_captions(&mut self, is_on: bool) {
        self.shows_captions = is_on;
    }

    /// What prompts call the key or button that sets [`Input::interact`](crate::Input::interact). At first it is "E".
    pub fn set_use_key(&mut self, name: &str) {
        self.use_key = Some(name.into());
    }

    /// Fills a texture with what the game's camera sees, HUD included, sRGB-encoded, and submits the work to the queue.
    ///
    /// The texture must be a single-sampled render attachment in `Rgba8Unorm` or `Bgra8Unorm`.
    pub fn draw(&mut self, game: &Game, texture: &wgpu::Texture) -> Result<(), Error> {
        self.draw_under(Vec::new(), game, texture)
    }

    pub(crate) fn draw_under(
        &mut self,
        shapes: Vec<ScreenShape>,
        game: &Game,
        texture: &wgpu::Texture,
    ) -> Result<(), Error> {
        let (size, format) = ([texture.width(), texture.height()], texture.format());
        let attachable =
            texture.usage().contains(wgpu::TextureUsages::RENDER_ATTACHMENT) && texture.sample_count() == 1;
        if !attachable || !matches!(format, Rgba8Unorm | Bgra8Unorm) {
            return Err(Error::new(
                "the texture must be a single-sampled render attachment in Rgba8Unorm or Bgra8Unorm",
            ));
        }
        self.inner.set_block_cache(game.pack.blocks.clone());
        let camera = game.eye();
        let frame = game.world.frame(&ViewSettings {
            quality: self.quality.unwrap_or_else(|| self.inner.gpu().default_quality()),
            ..ViewSettings::new(camera, size[0] as f32 / size[1] as f32)
        });
        let first_image = wgpu::TextureViewDescriptor {
            dimension: Some(wgpu::TextureViewDimension::D2),
            mip_level_count: Some(1),
            ..Default::default()
        };
        let overlay = Overlay { shapes, ..self.overlay(game) };
        self.target.take_if(|target| target.size() != size || target.is_antialiased() != self.is_antialiased);
        let gpu = self.inner.gpu().clone();
        let draw = || {
            let target = self.target.get_or_insert_with(|| Target::new(&gpu, size, self.is_antialiased));
            self.inner.draw(&frame, &overlay, target, &texture.create_view(&first_image));
        };
        gpu.catching(draw).map_err(Error::new)
    }

    fn overlay(&self, game: &Game) -> Overlay {
        let mut overlay = Overlay::default();
        game.world.draw_hud(Some(game.pack.presentation()), &mut overlay);
        if let Some(name) = &self.use_key {
            overlay.hud.use_key.clone_from(name);
        }
        if !self.shows_captions {
            overlay.captions.clear();
        }
        if !self.shows_hud {
            overlay.hud = Hud::default();
        } else if game.view.camera.is_none() {
            game.world.draw_sights(&game.eye(), &mut overlay);
        }
        overlay
    }
}
