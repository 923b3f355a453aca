//! Starting and stopping Play: as the player, or simulated under the editor's camera.

use tracing::info;
use transom_audio::Speakers;
use transom_jobs::Cancelled;
use transom_level::replay::Input;
use transom_world::TICK;

use crate::session::{Purpose, level_loader};
use crate::ui::camera;
use crate::ui::context::{EditorContext, Failure, Playing};
use crate::ui::layout::PanelId;

#[derive(Clone, Copy, PartialEq)]
pub enum Start {
    AtSpawn,
    AtCamera,
    Simulating,
}

pub fn start(ctx: &mut EditorContext, how: Start) {
    ctx.document_mut().commit();
    ctx.sync();
    if let Some(wait_for_bake) = ctx.session().bake_completion() {
        return ctx.start_job(
            "Play",
            |progress| {
                progress.begin_stage("Updating the view…", 0.1)?;
                wait_for_bake();
                Ok(())
            },
            move |ctx, ()| {
                start(ctx, how);
                Ok(())
            },
        );
    }
    let from_camera = how == Start::AtCamera || ctx.session().world().player_camera().is_none();
    let build = ctx.session().play_world_builder(from_camera.then(|| ctx.level.viewpoint.camera()));
    ctx.start_job(
        "Play",
        |progress| {
            progress.begin_stage("Building the world…", 0.4)?;
            Ok(build())
        },
        move |ctx, world| {
            ctx.level.session.begin_play(world);
            ctx.viewport.playing = Playing::default();
            ctx.reveal(PanelId::Viewport);
            if how == Start::Simulating {
                switch_camera(ctx);
            }
            Ok(())
        },
    );
}

pub fn stop(ctx: &mut EditorContext) {
    ctx.level.session.stop();
    ctx.viewport.playing.is_paused = false;
}

pub fn toggle_simulating(ctx: &mut EditorContext) {
    if !ctx.session().is_playing() {
        return start(ctx, Start::Simulating);
    }
    if ctx.is_in_player() {
        let player = camera::in_3d(ctx);
        ctx.level.viewpoint.go_to(&player);
    }
    switch_camera(ctx);
}

/// Between the player's and the editor's.
fn switch_camera(ctx: &mut EditorContext) {
    ctx.viewport.playing.is_outside ^= true;
    ctx.viewport.navigation = None;
    ctx.reveal(PanelId::Events);
}

pub fn step_once(ctx: &mut EditorContext) {
    ctx.viewport.playing.is_paused = true;
    advance(ctx, TICK, &Input::default());
}

/// Lets time pass in the world that the viewport shows.
pub fn advance(ctx: &mut EditorContext, seconds: f32, input: &Input) {
    ctx.level.session.world_mut().advance(seconds, input);
    ctx.viewport.advances += 1;
    if ctx.session().world().sim.next_level.as_deref().is_some() {
        ctx.update(change_level);
    }
}

fn change_level(ctx: &mut EditorContext) {
    let Some(name) = ctx.session().world().sim.next_level.as_deref() else { return };
    let (title, load) = (format!("Go on to {name}"), level_loader(ctx.document(), name, Purpose::Picture));
    ctx.start_job(
        &title,
        |_| Ok(load()?),
        |ctx, level| {
            ctx.level.session.world_mut().change_level(|_| Ok(level));
            Ok(())
        },
    );
    ctx.catch(Ok(()), |ctx, failure| {
        let cause = match failure {
            Failure::Cancelled => Cancelled.to_string(),
            Failure::Refused(refusal) => refusal.to_string(),
        };
        ctx.level.session.world_mut().change_level(|_| Err(cause));
    });
}

/// Plays what the player hears.
#[derive(Default)]
pub struct Sound {
    /// Opened when there is first something to hear. Holds None if that failed.
    speakers: Option<Option<Speakers>>,
}

impl Sound {
    pub fn follow(&mut self, ctx: &EditorContext) {
        let is_running = ctx.session().is_playing() && !ctx.viewport.playing.is_paused;
        let world = is_running.then(|| ctx.session().world());
        let is_audible =
            || world.is_some_and(|world| world.player_camera().is_some_and(|ears| !world.heard(&ears).is_empty()));
        if self.speakers.is_none() && is_audible() {
            let speakers =
                Speakers::open().map_err(|cause| info!("Play is silent, for want of an audio device: {cause}"));
            self.speakers = Some(speakers.ok());
        }
        self.speakers.iter().flatten().for_each(|speakers| speakers.follow(world));
    }
}

/// What the buttons and keys do in Play.
pub fn hint(ctx: &EditorContext) -> &'static str {
    if ctx.is_steering() && ctx.session().world().holds_cutter() && ctx.session().world().sim.gun.colours == 0 {
        "Left click: cut  ·  Right click: turn the blade  ·  W A S D, Space, Ctrl: move  ·  E: use or carry  ·  \
             F6: leave the player  ·  Esc: stop"
    } else if ctx.is_steering() && ctx.session().world().holds_cutter() {
        "Left click: cut  ·  Right click: turn the blade  ·  W A S D, Space, Ctrl: move  ·  E: use or carry  ·  Q: \
             other tool  ·  F6: leave the player  ·  Esc: stop"
    } else if ctx.is_steering() && ctx.session().world().sim.gun.colours > 0 {
        "Left and right click: portals  ·  W A S D: walk  ·  Space: jump  ·  E: use  ·  V: third person  ·  F6: \
             leave the player  ·  F7: pause  ·  Esc: stop"
    } else if ctx.is_steering() {
        "W A S D: walk  ·  Space: jump  ·  Ctrl: crouch  ·  E: use  ·  N: noclip  ·  V: third person  ·  4, 5: \
             triggers, wires  ·  F6: leave the player  ·  F7: pause  ·  Esc: stop"
    } else {
        "Click: watch an entity, and send it inputs from the Inspector  ·  F6: leave or enter the player  ·  F7: \
             pause  ·  F8: step  ·  Esc: stop"
    }
}
