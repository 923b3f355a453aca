//! A ready-made window that plays a pack.

use std::collections::HashSet;
use std::sync::Arc;
use std::time::Instant;

use transom_audio::Speakers;
use transom_render::Gpu;
use winit::application::ApplicationHandler;
use winit::event::{DeviceEvent, DeviceId, KeyEvent, MouseButton, WindowEvent};
use winit::event_loop::{ActiveEventLoop, EventLoop};
use winit::keyboard::{KeyCode, PhysicalKey};
use winit::window::{CursorGrabMode, Window, WindowId};

use crate::{Error, Game, Input, Renderer};

const DEGREES_PER_COUNT: f32 = 0.12;

/// Plays a game in a window until Esc is pressed or the window is closed. Call it once, on the main thread.
///
/// `each_frame` is called after the game has advanced, and before it is drawn.
pub fn play(game: Game, mut each_frame: impl FnMut(&mut Game)) -> Result<(), Error> {
    let no_display =
        |error| Error::new(format!("cannot open a window, for which a desktop or Xvfb is needed ({error})"));
    let mut player = Player {
        title: game.level().to_owned(),
        game,
        each_frame: &mut each_frame,
        screen: None,
        speakers: Speakers::open().ok(),
        held: HashSet::new(),
        input: Input::default(),
        looking: false,
        last_frame: None,
        outcome: Ok(()),
    };
    EventLoop::new().map_err(no_display)?.run_app(&mut player).map_err(Error::new)?;
    player.outcome
}

struct Screen {
    window: Arc<Window>,
    surface: wgpu::Surface<'static>,
    config: wgpu::SurfaceConfiguration,
    gpu: Gpu,
    renderer: Renderer,
}

impl Screen {
    fn open(event_loop: &ActiveEventLoop, title: &str) -> Result<Self, Error> {
        let attributes =
            Window::default_attributes().with_title(title).with_inner_size(winit::dpi::LogicalSize::new(1280, 720));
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
        Ok(Self { renderer: Renderer::new(&gpu.device, &gpu.queue)?, window, surface, config, gpu })
    }

    fn draw(&mut self, game: &Game) -> Result<(), Error> {
        let size = self.window.inner_size();
        let size = (size.width.max(1), size.height.max(1));
        if size != (self.config.width, self.config.height) {
            (self.config.width, self.config.height) = size;
            self.surface.configure(&self.gpu.device, &self.config);
        }
        match self.surface.get_current_texture() {
            wgpu::CurrentSurfaceTexture::Success(picture) | wgpu::CurrentSurfaceTexture::Suboptimal(picture) => {
                self.renderer.draw(game, &picture.texture)?;
                self.window.pre_present_notify();
                self.gpu.queue.present(picture);
            }
            wgpu::CurrentSurfaceTexture::Timeout | wgpu::CurrentSurfaceTexture::Occluded => {}
            _ => self.surface.configure(&self.gpu.device, &self.config),
        }
        self.window.request_redraw();
        Ok(())
    }

    fn grab_pointer(&self, grab: bool) {
        // Each platform has only one of the two modes, and the game is playable with neither.
        let modes: &[_] =
            if grab { &[CursorGrabMode::Locked, CursorGrabMode::Confined] } else { &[CursorGrabMode::None] };
        let grabbed = modes.iter().any(|mode| self.window.set_cursor_grab(*mode).is_ok());
        self.window.set_cursor_visible(!(grab && grabbed));
    }
}

struct Player<'a> {
    each_frame: &'a mut dyn FnMut(&mut Game),
    title: String,
    game: Game,
    screen: Option<Screen>,
    speakers: Option<Speakers>,
    held: HashSet<KeyCode>,
    /// Turning and key presses since the last frame.
    input: Input,
    looking: bool,
    last_frame: Option<Instant>,
    outcome: Result<(), Error>,
}

impl Player<'_> {
    fn frame(&mut self) -> Result<(), Error> {
        let held = |keys: [KeyCode; 2]| keys.iter().any(|key| self.held.contains(key));
        let axis = |more, less| f32::from(held(more)) - f32::from(held(less));
        let walk = [
            axis([KeyCode::KeyD, KeyCode::ArrowRight], [KeyCode::KeyA, KeyCode::ArrowLeft]),
            axis([KeyCode::KeyW, KeyCode::ArrowUp], [KeyCode::KeyS, KeyCode::ArrowDown]),
        ];
        let input = Input {
            walk,
            jump: self.input.jump || self.held.contains(&KeyCode::Space),
            crouch: held([KeyCode::ControlLeft, KeyCode::ControlRight]),
            ..std::mem::take(&mut self.input)
        };
        let seconds = self.last_frame.replace(Instant::now()).map_or(0.0, |last| last.elapsed().as_secs_f32());
        self.game.advance(seconds, &input);
        (self.each_frame)(&mut self.game);
        if let Some(speakers) = &self.speakers {
            speakers.follow(Some(&self.game.world));
        }
        self.screen.as_mut().map_or(Ok(()), |screen| screen.draw(&self.game))
    }

    fn stop_on_error(&mut self, event_loop: &ActiveEventLoop, result: Result<(), Error>) {
        if result.is_err() {
            self.outcome = result;
            event_loop.exit();
        }
    }
}

impl ApplicationHandler for Player<'_> {
    fn resumed(&mut self, event_loop: &ActiveEventLoop) {
        if self.screen.is_none() {
            let opened =
                Screen::open(event_loop, &self.title).map(|screen| self.screen.insert(screen).window.request_redraw());
            self.stop_on_error(event_loop, opened);
        }
    }

    fn window_event(&mut self, event_loop: &ActiveEventLoop, _: WindowId, event: WindowEvent) {
        match event {
            WindowEvent::CloseRequested => event_loop.exit(),
            WindowEvent::Focused(focused) => {
                self.held.clear();
                self.looking = focused;
                if let Some(screen) = &self.screen {
                    screen.grab_pointer(focused);
                }
            }
            WindowEvent::KeyboardInput {
                event: KeyEvent { physical_key: PhysicalKey::Code(key), state, repeat: false, .. },
                ..
            } => match (key, state.is_pressed()) {
                (KeyCode::Escape, true) => event_loop.exit(),
                (KeyCode::KeyE, true) => self.input.interact = true,
                (KeyCode::KeyQ, true) => self.input.swap = true,
                (_, true) => {
                    self.input.jump |= key == KeyCode::Space;
                    self.held.insert(key);
                }
                (_, false) => drop(self.held.remove(&key)),
            },
            WindowEvent::MouseInput { state, button: button @ (MouseButton::Left | MouseButton::Right), .. } => {
                self.input.shoot[usize::from(button == MouseButton::Right)] |= state.is_pressed()
            }
            WindowEvent::RedrawRequested => {
                let drawn = self.frame();
                self.stop_on_error(event_loop, drawn);
            }
            _ => {}
        }
    }

    fn device_event(&mut self, _: &ActiveEventLoop, _: DeviceId, event: DeviceEvent) {
        if let DeviceEvent::MouseMotion { delta: (right, down) } = event
            && self.looking
        {
            self.input.turn[0] += right as f32 * DEGREES_PER_COUNT;
            self.input.turn[1] -= down as f32 * DEGREES_PER_COUNT;
        }
    }

    fn exiting(&mut self, _: &ActiveEventLoop) {
        // The surface must go before the display connection does.
        self.screen = None;
    }
}
