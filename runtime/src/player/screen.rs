//! The window and its surface.

use std::sync::Arc;

use glam::{UVec2, Vec2};
use transom_core::screen::ScreenShape;
use transom_render::Gpu;
use wgpu::util::{TextureBlitter, TextureBlitterBuilder};
use winit::dpi::{LogicalSize, PhysicalSize, Size};
use winit::event_loop::ActiveEventLoop;
use winit::raw_window_handle::{HasDisplayHandle, RawDisplayHandle};
use winit::window::{CursorGrabMode, Fullscreen, Window};

use super::settings::Settings;
use crate::{Error, Game, Renderer};

pub(super) struct Screen {
    pub window: Arc<Window>,
    pub renderer: Renderer,
    surface: wgpu::Surface<'static>,
    config: wgpu::SurfaceConfiguration,
    gpu: Gpu,
    /// The settings of these names that the window has been given.
    resolution: Option<[u32; 2]>,
    full_screen: bool,
    has_pointer: bool,
    /// On X11, winit reports each movement of a confined mouse twice (its issue 2846).
    pub doubles_motion: bool,
    /// What is drawn into when that is smaller than the window, and what enlarges it.
    small: Option<wgpu::Texture>,
    blitter: TextureBlitter,
}

fn window_size(resolution: Option<[u32; 2]>) -> Size {
    resolution.map_or(LogicalSize::new(1280, 720).into(), |size| PhysicalSize::<u32>::from(size).into())
}

fn borderless(full_screen: bool) -> Option<Fullscreen> {
    full_screen.then_some(Fullscreen::Borderless(None))
}

impl Screen {
    pub fn open(event_loop: &ActiveEventLoop, title: &str, settings: &Settings) -> Result<Self, Error> {
        let (resolution, full_screen) = (settings.resolution, settings.full_screen);
        let attributes = Window::default_attributes()
            .with_title(title.replace(char::is_control, " "))
            .with_inner_size(window_size(resolution))
            .with_fullscreen(borderless(full_screen));
        let window = Arc::new(event_loop.create_window(attributes).map_err(Error::new)?);
        let display = Box::new(event_loop.owned_display_handle());
        let instance = wgpu::Instance::new(wgpu::InstanceDescriptor::new_with_display_handle_from_env(display));
        let surface = instance
            .create_surface(window.clone())
            .map_err(|error| Error::new(transom_render::GpuError(error.to_string())))?;
        let (gpu, adapter) = Gpu::open(&instance, Some(&surface)).map_err(Error::new)?;
        let plain = [wgpu::TextureFormat::Bgra8Unorm, wgpu::TextureFormat::Rgba8Unorm];
        let format = surface.get_capabilities(&adapter).formats.into_iter().find(|format| plain.contains(format));
        let (format, config) = format
            .zip(surface.get_default_config(&adapter, 1, 1))
            .ok_or_else(|| Error::new("the window offers no 8-bit format"))?;
        let config = wgpu::SurfaceConfiguration { format, present_mode: wgpu::PresentMode::AutoVsync, ..config };
        surface.configure(&gpu.device, &config);
        Ok(Self {
            renderer: Renderer::new(&gpu.device, &gpu.queue)?,
            blitter: TextureBlitterBuilder::new(&gpu.device, format).sample_type(wgpu::FilterMode::Linear).build(),
            window,
            surface,
            config,
            gpu,
            resolution,
            full_screen,
            has_pointer: false,
            doubles_motion: false,
            small: None,
        })
    }

    pub fn apply(&mut self, settings: &Settings) {
        self.renderer.set_quality(settings.quality());
        self.renderer.set_antialiasing(settings.antialiasing);
        if (self.resolution, self.full_screen) != (settings.resolution, settings.full_screen) {
            (self.resolution, self.full_screen) = (settings.resolution, settings.full_screen);
            self.window.set_fullscreen(borderless(self.full_screen));
            if !self.full_screen {
                // Each frame asks for the size that it got.
                let _granted = self.window.request_inner_size(window_size(self.resolution));
            }
        }
    }

    pub fn window_size(&self) -> UVec2 {
        UVec2::from(<[u32; 2]>::from(self.window.inner_size())).max(UVec2::ONE)
    }

    /// In full screen, the chosen height in the monitor's own shape.
    pub fn picture_size(&self) -> Vec2 {
        let whole = self.window_size().as_vec2();
        let height = self.resolution.filter(|_| self.full_screen).map_or(whole.y, |[_, height]| height as f32);
        (whole * (height / whole.y).min(1.0)).round().max(Vec2::ONE)
    }

    /// False if the window took no picture.
    pub fn draw(&mut self, game: &Game, shapes: Vec<ScreenShape>) -> Result<bool, Error> {
        let size = self.window_size();
        if size != UVec2::new(self.config.width, self.config.height) {
            (self.config.width, self.config.height) = size.into();
            self.surface.configure(&self.gpu.device, &self.config);
        }
        match self.surface.get_current_texture() {
            wgpu::CurrentSurfaceTexture::Success(picture) | wgpu::CurrentSurfaceTexture::Suboptimal(picture) => {
                self.fill(&picture.texture, game, shapes)?;
                self.window.pre_present_notify();
                self.gpu.queue.present(picture);
                return Ok(true);
            }
            wgpu::CurrentSurfaceTexture::Timeout | wgpu::CurrentSurfaceTexture::Occluded => {}
            _ => self.surface.configure(&self.gpu.device, &self.config),
        }
        Ok(false)
    }

    fn fill(&mut self, output: &wgpu::Texture, game: &Game, shapes: Vec<ScreenShape>) -> Result<(), Error> {
        let UVec2 { x: width, y: height } = self.picture_size().as_uvec2();
        let size = wgpu::Extent3d { width, height, depth_or_array_layers: 1 };
        self.small.take_if(|small| small.size() != size);
        if size == output.size() {
            return self.renderer.draw_under(shapes, game, output);
        }
        let small = self.small.get_or_insert_with(|| {
            self.gpu.device.create_texture(&wgpu::TextureDescriptor {
                label: Some("small picture"),
                size,
                mip_level_count: 1,
                sample_count: 1,
                dimension: wgpu::TextureDimension::D2,
                format: output.format(),
                usage: wgpu::TextureUsages::RENDER_ATTACHMENT | wgpu::TextureUsages::TEXTURE_BINDING,
                view_formats: &[],
            })
        });
        self.renderer.draw_under(shapes, game, small)?;
        let [from, to] = [&*small, output].map(|texture| texture.create_view(&Default::default()));
        let mut encoder = self.gpu.device.create_command_encoder(&Default::default());
        self.blitter.copy(&self.gpu.device, &mut encoder, &from, &to);
        self.gpu.queue.submit([encoder.finish()]);
        Ok(())
    }

    pub fn grab_pointer(&mut self, grab: bool) {
        if std::mem::replace(&mut self.has_pointer, grab) == grab {
            return;
        }
        // Each platform has only one of the two modes, and the game is playable with neither.
        let modes: &[_] =
            if grab { &[CursorGrabMode::Locked, CursorGrabMode::Confined] } else { &[CursorGrabMode::None] };
        let grabbed = modes.iter().any(|mode| self.window.set_cursor_grab(*mode).is_ok());
        self.window.set_cursor_visible(!(grab && grabbed));
        let display = self.window.display_handle().map(|display| display.as_raw());
        let is_on_x11 = matches!(display, Ok(RawDisplayHandle::Xlib(_) | RawDisplayHandle::Xcb(_)));
        self.doubles_motion = grab && grabbed && is_on_x11;
    }
}
