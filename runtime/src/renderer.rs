use transom_core::Overlay;
use transom_render::{Gpu, Target};
use transom_world::ViewSettings;
use wgpu::TextureFormat::{Bgra8Unorm, Rgba8Unorm};

use crate::{Error, Game};

/// Draws games with a wgpu device of yours.
pub struct Renderer {
    inner: transom_render::Renderer,
    target: Option<Target>,
}

impl Renderer {
    /// The device needs no optional feature. wgpu's default limits are enough; one with its downlevel limits is
    /// refused.
    pub fn new(device: &wgpu::Device, queue: &wgpu::Queue) -> Result<Self, Error> {
        let gpu = Gpu { device: device.clone(), queue: queue.clone() }.checked().map_err(Error::new)?;
        Ok(Self { inner: transom_render::Renderer::new(&gpu), target: None })
    }

    /// Fills a texture with what the player sees, captions included, sRGB-encoded, and submits the work to the queue.
    ///
    /// The texture must be a single-sampled render attachment in `Rgba8Unorm` or `Bgra8Unorm`.
    pub fn draw(&mut self, game: &Game, texture: &wgpu::Texture) -> Result<(), Error> {
        let (size, format) = ([texture.width(), texture.height()], texture.format());
        let attachable =
            texture.usage().contains(wgpu::TextureUsages::RENDER_ATTACHMENT) && texture.sample_count() == 1;
        if !attachable || !matches!(format, Rgba8Unorm | Bgra8Unorm) {
            return Err(Error::new(
                "the texture must be a single-sampled render attachment in Rgba8Unorm or Bgra8Unorm",
            ));
        }
        let camera = game.world.player_camera().ok_or_else(|| Error::new("the game has no player"))?;
        let frame = game.world.frame(&ViewSettings {
            quality: self.inner.gpu().default_quality(),
            ..ViewSettings::new(camera, size[0] as f32 / size[1] as f32)
        });
        let first_image = wgpu::TextureViewDescriptor {
            dimension: Some(wgpu::TextureViewDimension::D2),
            mip_level_count: Some(1),
            ..Default::default()
        };
        let mut overlay = Overlay { captions: game.world.messages(), ..Overlay::default() };
        game.world.draw_sights(&camera, &mut overlay);
        self.target.take_if(|target| target.size() != size);
        let gpu = self.inner.gpu().clone();
        let draw = || {
            let target = self.target.get_or_insert_with(|| Target::new(&gpu, size, true));
            self.inner.draw(&frame, &overlay, target, &texture.create_view(&first_image));
        };
        gpu.catching(draw).map_err(Error::new)
    }
}
