//! Play in the viewport: as the player, or simulated under the editor's camera.

use glam::Vec2;
use transom_audio::Speakers;
use transom_document::Refusal;
use transom_formats::replay::Input;
use transom_world::TICK;

use crate::ui::App;
use crate::ui::panels::Panel;

#[derive(Default)]
pub(in crate::ui) struct Playing {
    pub is_paused: bool,
    /// Keys that went down since the last frame.
    pub pressed: Input,
    /// The player stands still, and the camera is the editor's.
    is_outside: bool,
    /// Opened when there is first something to hear.
    speakers: Option<Option<Speakers>>,
}

impl App {
    pub(in crate::ui) fn play(&mut self, from_camera: bool) -> Result<(), Refusal> {
        self.document_mut().commit();
        self.sync();
        self.level.session.wait_for_bake()?;
        let from_camera = from_camera || self.session().world().player_camera().is_none();
        self.level.session.play(from_camera.then_some(&self.level.viewpoint.camera()))?;
        (self.viewport.motion, self.viewport.last_time) = ([Vec2::ZERO; 2], self.context.time());
        self.viewport.playing = Playing { speakers: self.viewport.playing.speakers.take(), ..Playing::default() };
        self.reveal(Panel::Viewport);
        Ok(())
    }

    pub(in crate::ui) fn stop_playing(&mut self) {
        self.level.session.stop();
        self.viewport.playing.is_paused = false;
        self.follow_sound();
    }

    /// Whether the picture is the player's.
    pub fn is_in_player(&self) -> bool {
        self.session().is_playing() && !self.viewport.playing.is_outside
    }

    /// Whether the mouse is the player's too.
    pub(in crate::ui) fn is_steering(&self) -> bool {
        self.is_in_player() && !self.viewport.playing.is_paused
    }

    pub(in crate::ui) fn toggle_simulating(&mut self) -> Result<(), Refusal> {
        if !self.session().is_playing() {
            self.play(false)?;
        } else if let Some(camera) = self.session().world().player_camera().filter(|_| self.is_in_player()) {
            self.level.viewpoint.go_to(&camera);
        }
        self.viewport.playing.is_outside ^= true;
        self.viewport.navigation = None;
        self.reveal(Panel::Events);
        Ok(())
    }

    pub(in crate::ui) fn step_once(&mut self) {
        self.viewport.playing.is_paused = true;
        self.level.session.advance(TICK, &Input::default());
        self.viewport.advances += 1;
    }

    /// `held` has the keys that are down, and how far the mouse has turned.
    pub(super) fn advance_world(&mut self, seconds: f32, held: Input) {
        let pressed = std::mem::take(&mut self.viewport.playing.pressed);
        let input =
            Input { jump: held.jump || pressed.jump, walk: held.walk, turn: held.turn, crouch: held.crouch, ..pressed };
        let input = if self.is_steering() { input } else { Input::default() };
        let session = &mut self.level.session;
        let is_lively =
            self.preferences.animate && (session.world().is_moving() || self.viewport.measured.drawn.is_animated);
        if (session.is_playing() || is_lively) && !self.viewport.playing.is_paused {
            session.world_mut().advance(seconds, &input);
            if let Some(name) = session.world().sim.next_level.as_deref().map(str::to_owned) {
                self.errand(&format!("Go on to {name}"), |app| {
                    app.level.session.change_level();
                    Ok(())
                });
            }
            self.viewport.advances += 1;
            self.context.request_repaint();
        }
        self.follow_sound();
    }

    fn follow_sound(&mut self) {
        let (session, playing) = (&self.level.session, &mut self.viewport.playing);
        let world = Some(session.world()).filter(|_| session.is_playing() && !playing.is_paused);
        let is_audible = || world.is_some_and(|it| it.player_camera().is_some_and(|ears| !it.heard(&ears).is_empty()));
        if playing.speakers.is_none() && is_audible() {
            playing.speakers = Some(
                Speakers::open()
                    .map_err(|cause| self.log.info(format!("Play is silent, for want of an audio device: {cause}")))
                    .ok(),
            );
        }
        playing.speakers.iter().flatten().for_each(|speakers| speakers.follow(world));
    }

    pub(super) fn play_hint(&self) -> &'static str {
        if self.is_steering() && self.session().world().holds_cutter() && self.session().world().sim.gun.colours == 0 {
            "Left click: cut  ·  Right click: turn the blade  ·  W A S D, Space, Ctrl: move  ·  E: use or carry  ·  \
             F6: leave the player  ·  Esc: stop"
        } else if self.is_steering() && self.session().world().holds_cutter() {
            "Left click: cut  ·  Right click: turn the blade  ·  W A S D, Space, Ctrl: move  ·  E: use or carry  ·  Q: \
             other tool  ·  F6: leave the player  ·  Esc: stop"
        } else if self.is_steering() && self.session().world().sim.gun.colours > 0 {
            "Left and right click: portals  ·  W A S D: walk  ·  Space: jump  ·  E: use  ·  V: third person  ·  F6: \
             leave the player  ·  F7: pause  ·  Esc: stop"
        } else if self.is_steering() {
            "W A S D: walk  ·  Space: jump  ·  Ctrl: crouch  ·  E: use  ·  N: noclip  ·  V: third person  ·  4, 5: \
             triggers, wires  ·  F6: leave the player  ·  F7: pause  ·  Esc: stop"
        } else {
            "Click: watch an entity, and send it inputs from the Inspector  ·  F6: leave or enter the player  ·  F7: \
             pause  ·  F8: step  ·  Esc: stop"
        }
    }
}
