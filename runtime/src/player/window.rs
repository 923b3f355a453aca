//! The event loop: it passes the system's events to the shell, and draws what that shows.

use std::time::{Duration, Instant};

use glam::Vec2;
use transom_audio::Speakers;
use transom_core::screen::ScreenShape;
use winit::application::ApplicationHandler;
use winit::event::{DeviceEvent, DeviceId, KeyEvent, MouseButton, WindowEvent};
use winit::event_loop::{ActiveEventLoop, ControlFlow, EventLoop};
use winit::keyboard::PhysicalKey;
use winit::window::WindowId;

use super::controls::{Event, Key};
use super::screen::Screen;
use super::shell::Shell;
use crate::{Error, Game, sound};

/// Between the frames of a menu, which draw nothing unless it has changed.
const MENU_FRAME: Duration = Duration::from_millis(16);

pub(super) fn run(shell: Shell, each_frame: &mut dyn FnMut(&mut Game)) -> Result<(), Error> {
    let no_display =
        |error| Error::new(format!("cannot open a window, for which a desktop or Xvfb is needed ({error})"));
    let event_loop = EventLoop::new().map_err(no_display)?;
    let mut application = Application {
        shell,
        each_frame,
        screen: None,
        speakers: Speakers::open().ok(),
        #[cfg(feature = "gamepad")]
        gamepads: super::gamepad::Gamepads::open(),
        has_focus: false,
        last_frame: None,
        shown_menu: None,
        outcome: Ok(()),
    };
    event_loop.run_app(&mut application).map_err(Error::new)?;
    application.outcome
}

struct Application<'a> {
    shell: Shell,
    each_frame: &'a mut dyn FnMut(&mut Game),
    screen: Option<Screen>,
    speakers: Option<Speakers>,
    #[cfg(feature = "gamepad")]
    gamepads: super::gamepad::Gamepads,
    has_focus: bool,
    last_frame: Option<Instant>,
    /// What the window shows, if the game stands still.
    shown_menu: Option<Vec<ScreenShape>>,
    outcome: Result<(), Error>,
}

impl Application<'_> {
    fn handle(&mut self, event: Event) {
        let (was_playing, is_press) = (self.shell.is_playing(), matches!(event, Event::Key { .. } | Event::Pad(_)));
        let time = self.shell.game.world.time();
        self.shell.handle(event);
        // The game is not owed the time that loading took.
        if is_press && (was_playing != self.shell.is_playing() || time != self.shell.game.world.time()) {
            self.last_frame = None;
        }
    }

    /// `is_exposed` is whether the system has asked for a picture.
    fn frame(&mut self, is_exposed: bool) -> Result<(), Error> {
        #[cfg(feature = "gamepad")]
        for pad in self.gamepads.poll() {
            self.handle(Event::Pad(if self.has_focus { pad } else { Default::default() }));
        }
        let (shell, Some(screen)) = (&mut self.shell, &mut self.screen) else { return Ok(()) };
        shell.advance(self.last_frame.replace(Instant::now()).map_or(0.0, |last| last.elapsed().as_secs_f32()));
        (self.each_frame)(&mut shell.game);
        let is_playing = shell.is_playing();
        if let Some(speakers) = &self.speakers {
            speakers.play(sound::heard(is_playing.then_some(&shell.game), shell.settings.gain()));
        }
        screen.apply(&shell.settings);
        screen.grab_pointer(is_playing && self.has_focus);
        shell.size = screen.picture_size();
        let shapes = shell.shapes();
        if is_playing || is_exposed || self.shown_menu.as_ref() != Some(&shapes) {
            screen.renderer.set_hud(is_playing);
            screen.renderer.set_captions(is_playing && shell.settings.captions);
            screen.renderer.set_use_key(&shell.use_key());
            let is_drawn = screen.draw(&shell.game, shapes.clone())?;
            self.shown_menu = (is_drawn && !is_playing).then_some(shapes);
        }
        Ok(())
    }

    fn stop_on_error(&mut self, event_loop: &ActiveEventLoop, result: Result<(), Error>) {
        if result.is_err() {
            self.outcome = result;
            event_loop.exit();
        }
    }

    fn note_monitor(&mut self) {
        if let Some(monitor) = self.screen.as_ref().and_then(|screen| screen.window.current_monitor()) {
            self.shell.monitor = monitor.size().into();
        }
    }
}

fn key_event(event: &KeyEvent) -> Option<Event> {
    let PhysicalKey::Code(code) = event.physical_key else { return None };
    let text = event.logical_key.to_text().filter(|text| text.chars().all(char::is_alphabetic));
    let key = Key { code: format!("{code:?}"), letter: text.map(str::to_uppercase) };
    Some(Event::Key { key, is_down: event.state.is_pressed(), is_repeat: event.repeat })
}

fn mouse_key(button: MouseButton) -> Key {
    Key::mouse(match button {
        MouseButton::Left => 1,
        MouseButton::Right => 2,
        MouseButton::Middle => 3,
        MouseButton::Back => 4,
        MouseButton::Forward => 5,
        MouseButton::Other(number) => number.saturating_add(6),
    })
}

impl ApplicationHandler for Application<'_> {
    fn resumed(&mut self, event_loop: &ActiveEventLoop) {
        if self.screen.is_none() {
            let opened = Screen::open(event_loop, self.shell.game.pack.title(), &self.shell.settings);
            let opened = opened.map(|screen| self.screen.insert(screen).window.request_redraw());
            self.stop_on_error(event_loop, opened);
            self.note_monitor();
        }
    }

    fn window_event(&mut self, event_loop: &ActiveEventLoop, _: WindowId, event: WindowEvent) {
        match event {
            WindowEvent::CloseRequested => self.shell.quit(),
            WindowEvent::Moved(_) => self.note_monitor(),
            WindowEvent::Focused(true) => self.has_focus = true,
            WindowEvent::Focused(false) if self.has_focus => {
                self.has_focus = false;
                self.handle(Event::FocusLost);
            }
            WindowEvent::KeyboardInput { event, is_synthetic: false, .. } => {
                key_event(&event).into_iter().for_each(|event| self.handle(event));
            }
            WindowEvent::MouseInput { state, button, .. } => {
                self.handle(Event::Key { key: mouse_key(button), is_down: state.is_pressed(), is_repeat: false });
            }
            WindowEvent::CursorMoved { position, .. } => {
                let window = self.screen.as_ref().map_or(self.shell.size, |screen| screen.window_size().as_vec2());
                self.handle(Event::Pointer(Vec2::new(position.x as f32, position.y as f32) * self.shell.size / window));
            }
            WindowEvent::RedrawRequested => {
                let drawn = self.frame(true);
                self.stop_on_error(event_loop, drawn);
            }
            _ => {}
        }
    }

    fn device_event(&mut self, _: &ActiveEventLoop, _: DeviceId, event: DeviceEvent) {
        if let DeviceEvent::MouseMotion { delta: (right, down) } = event
            && self.has_focus
        {
            let reports = if self.screen.as_ref().is_some_and(|screen| screen.doubles_motion) { 2.0 } else { 1.0 };
            self.handle(Event::Look(Vec2::new(right as f32, down as f32) / reports));
        }
    }

    fn about_to_wait(&mut self, event_loop: &ActiveEventLoop) {
        if !self.shell.is_playing() && !self.shell.has_quit {
            let drawn = self.frame(false);
            self.stop_on_error(event_loop, drawn);
        }
        match &self.screen {
            _ if self.shell.has_quit => event_loop.exit(),
            Some(screen) if self.shell.is_playing() => screen.window.request_redraw(),
            _ => {}
        }
        event_loop.set_control_flow(ControlFlow::wait_duration(MENU_FRAME));
    }

    fn exiting(&mut self, _: &ActiveEventLoop) {
        // The surface must go before the display connection does.
        self.screen = None;
    }
}
