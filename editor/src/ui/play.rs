//! Starting and stopping Play: as the player, or simulated under the editor's camera.

use std::path::PathBuf;
use std::time::{Duration, Instant};

use tracing::info;
use transom_assets::Assets;
use transom_audio::Speakers;
use transom_core::{FileError, Schemas};
use transom_document::ops;
use transom_jobs::Cancelled;
use transom_level::replay::Input;
use transom_level::{Level, Object};
use transom_scene::Scene;
use transom_scene::saved_game::SavedGame;
use transom_world::{TICK, World};

use crate::session::{Purpose, level_loader};
use crate::ui::context::{Dialog, EditorContext, Failure, Playing};
use crate::ui::layout::PanelId;
use crate::ui::{camera, dialogs, widgets};

/// How long a frame steps toward a moment that has been asked for.
const SEEKING_A_FRAME: Duration = Duration::from_millis(60);

#[derive(Clone, Copy, PartialEq)]
pub enum Start {
    AtSpawn,
    AtCamera,
    Simulating,
}

/// Once the worlds show every edit.
fn after_baking(ctx: &mut EditorContext, then: impl FnOnce(&mut EditorContext) + Send + 'static) {
    ctx.document_mut().commit();
    ctx.sync();
    let Some(wait_for_bake) = ctx.session().bake_completion() else { return then(ctx) };
    ctx.start_job(
        "Play",
        |progress| {
            progress.begin_stage("Updating the view…", 0.1)?;
            wait_for_bake();
            Ok(())
        },
        move |ctx, ()| {
            after_baking(ctx, then);
            Ok(())
        },
    );
}

/// `is_outside` leaves the camera the editor's.
fn begin(ctx: &mut EditorContext, is_outside: bool, build: impl FnOnce() -> Result<World, FileError> + Send + 'static) {
    ctx.start_job(
        "Play",
        |progress| {
            progress.begin_stage("Building the world…", 0.4)?;
            Ok(build()?)
        },
        move |ctx, world| {
            ctx.level.session.begin_play(world);
            (ctx.viewport.playing, ctx.viewport.invalidations) = (Playing::default(), ctx.viewport.invalidations + 1);
            ctx.viewport.show_3d();
            ctx.reveal(PanelId::Viewport);
            if is_outside {
                switch_camera(ctx);
            }
            Ok(())
        },
    );
}

pub fn start(ctx: &mut EditorContext, how: Start) {
    after_baking(ctx, move |ctx| {
        let from_camera = how == Start::AtCamera || ctx.session().world().player_camera().is_none();
        let build = ctx.session().play_world_builder(from_camera.then(|| ctx.level.viewpoint.camera()));
        begin(ctx, how == Start::Simulating, || Ok(build()));
    });
}

/// From a saved game that has been read from a file.
pub fn resume(ctx: &mut EditorContext, saved: SavedGame, file: PathBuf) {
    after_baking(ctx, move |ctx| {
        let (build, is_outside) =
            (ctx.session().saved_world_builder(saved), ctx.session().is_playing() && !ctx.is_in_player());
        begin(ctx, is_outside, move || {
            let world = build().map_err(|cause| FileError::new(file.display(), cause))?;
            info!("The saved game was loaded");
            Ok(world)
        });
    });
}

/// What was edited meanwhile stays.
pub fn stop(ctx: &mut EditorContext) {
    ctx.level.session.stop();
    (ctx.viewport.playing.is_paused, ctx.viewport.playing.seeking) = (false, None);
}

pub fn stop_and_ask(ctx: &mut EditorContext) {
    ctx.cancel_gesture();
    let before = ctx.session().play_in_progress().map(|play| play.level_before.clone());
    stop(ctx);
    if let Some(before) = before.filter(|before| before != ctx.document().level()) {
        ctx.open_dialog(keep_dialog(ctx, before));
    }
}

/// Such as ": Position, Mass". Empty if the change is to something else.
fn changed_parts(old: &Object, new: &Object, schemas: &Schemas) -> String {
    let (Some(old), Some(new)) = (old.entity(), new.entity()) else { return String::new() };
    let own = [
        (old.transform.position != new.transform.position, "Position"),
        (old.transform.rotation != new.transform.rotation, "Rotation"),
        (old.transform.scale != new.transform.scale, "Scale"),
        (old.wires != new.wires, "Wires"),
    ];
    let properties = schemas.class(&new.class).into_iter().flat_map(|class| &class.properties).map(|property| {
        (old.properties.get(&property.name) != new.properties.get(&property.name), property.label.as_str())
    });
    let parts = Vec::from_iter(own.into_iter().chain(properties).filter_map(|(differs, part)| differs.then_some(part)));
    if parts.is_empty() { String::new() } else { format!(": {}", parts.join(", ")) }
}

fn keep_dialog(ctx: &EditorContext, before: Level) -> Dialog {
    let (now, schemas) = (ctx.document().level(), ctx.document().schemas());
    let line = |id| match (before.get(id), now.get(id)) {
        (None, Some(object)) => Some(format!("Added {}", object.label(schemas))),
        (Some(object), None) => Some(format!("Deleted {}", object.label(schemas))),
        (old, new) => Some(format!("Changed {}{}", new?.label(schemas), changed_parts(old?, new?, schemas))),
    };
    let mut lines = Vec::from_iter(ops::differences(&before, now).into_iter().filter_map(line));
    lines.extend((before.settings != now.settings).then(|| "Changed the level's settings".into()));
    Dialog::new("Keep what you changed in Play?", 440.0, move |ctx, ui| {
        ui.label(format!(
            "{} while the game ran:",
            widgets::counted(lines.len(), "change was made", "changes were made")
        ));
        dialogs::some_lines(ui, &lines);
        let chosen = dialogs::buttons(ui, &["Keep", "Discard"]);
        if chosen == Some(1) {
            let before = before.clone();
            ctx.edit(move |document| document.edit("Discard changes made in Play", |tx| ops::revert_to(tx, &before)));
        }
        dialogs::closed_if(chosen.is_some())
    })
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
    ctx.cancel_gesture();
    ctx.reveal(PanelId::Events);
}

pub fn step_once(ctx: &mut EditorContext) {
    ctx.viewport.playing.is_paused = true;
    advance(ctx, TICK, &Input::default());
}

/// Lets time pass in the world that the viewport shows. After a rewind, moving or clicking takes over.
pub fn advance(ctx: &mut EditorContext, seconds: f32, input: &Input) {
    ctx.viewport.advances += 1;
    let is_in_player = ctx.is_in_player();
    let Some(play) = ctx.level.session.play_in_progress_mut() else {
        return ctx.level.session.advance(seconds, input);
    };
    if (Input { turn: glam::Vec2::ZERO, ..*input }) != Input::default() {
        play.take_over();
    }
    let was_replaying = play.is_replaying();
    play.advance(seconds, input);
    // Nobody's hands are on the keys yet.
    ctx.viewport.playing.is_paused |= was_replaying && !play.is_replaying() && is_in_player;
    if play.world.sim.next_level.is_some() {
        ctx.update(change_level);
    }
}

/// Pauses there.
pub fn rewind_to(ctx: &mut EditorContext, tick: u64) {
    (ctx.viewport.playing.is_paused, ctx.viewport.playing.seeking) = (true, Some(tick));
    ctx.egui.request_repaint();
}

pub fn rewind_by(ctx: &mut EditorContext, seconds: f32) {
    let now = ctx.viewport.playing.seeking.unwrap_or(ctx.session().world().entities.clock.ticks);
    rewind_to(ctx, now.saturating_sub((seconds / TICK) as u64));
}

/// Goes on toward the moment that has been asked for. After an edit, a later one must be played up to.
pub fn seek(ctx: &mut EditorContext) {
    let Some((tick, play)) = ctx.viewport.playing.seeking.zip(ctx.level.session.play_in_progress_mut()) else { return };
    let start = Instant::now();
    while ctx.viewport.playing.seeking.is_some() && start.elapsed() < SEEKING_A_FRAME {
        ctx.viewport.playing.seeking.take_if(|_| play.seek(tick, 8));
    }
    play.world.sim.has_reached_checkpoint = false;
    ctx.viewport.advances += 1;
    ctx.egui.request_repaint();
}

pub fn take_over(ctx: &mut EditorContext) {
    if let Some(play) = ctx.level.session.play_in_progress_mut() {
        play.take_over();
    }
    ctx.cancel_gesture();
    ctx.viewport.playing = Playing::default();
}

fn change_level(ctx: &mut EditorContext) {
    let Some(name) = ctx.session().world().sim.next_level.as_deref() else { return };
    let (title, load) = (format!("Go on to {name}"), level_loader(ctx.document(), name, Purpose::Picture));
    ctx.start_job(
        &title,
        |_| Ok(load()?),
        |ctx, level| {
            enter(ctx, Ok(level));
            Ok(())
        },
    );
    ctx.catch(Ok(()), |ctx, failure| {
        let cause = match failure {
            Failure::Cancelled => Cancelled.to_string(),
            Failure::Refused(refusal) => refusal.to_string(),
        };
        enter(ctx, Err(cause));
    });
}

fn enter(ctx: &mut EditorContext, level: Result<(Scene, Assets), String>) {
    if let Some(play) = ctx.level.session.play_in_progress_mut() {
        play.change_level(|_| level);
    }
}

/// Minutes, seconds and tenths.
pub fn clock(seconds: f32) -> String {
    let tenths = (seconds * 10.0) as u64;
    format!("{}:{:02}.{}", tenths / 600, tenths / 10 % 60, tenths % 10)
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
    if ctx.is_steering() && ctx.session().play_in_progress().is_some_and(|play| play.is_replaying()) {
        "Your recorded input is playing  ·  Move or click: take over  ·  R: rewind  ·  F7: pause  ·  Esc: stop"
    } else if ctx.is_steering() && ctx.session().world().holds_cutter() && ctx.session().world().sim.gun.colours == 0 {
        "Left click: cut  ·  Right click: turn the blade  ·  W A S D, Space, Ctrl: move  ·  E: use or carry  ·  \
             R: rewind  ·  F6: leave the player  ·  Esc: stop"
    } else if ctx.is_steering() && ctx.session().world().holds_cutter() {
        "Left click: cut  ·  Right click: turn the blade  ·  W A S D, Space, Ctrl: move  ·  E: use or carry  ·  Q: \
             other tool  ·  R: rewind  ·  F6: leave the player  ·  Esc: stop"
    } else if ctx.is_steering() && ctx.session().world().sim.gun.colours > 0 {
        "Left and right click: portals  ·  W A S D: walk  ·  Space: jump  ·  E: use  ·  R: rewind  ·  F6: \
             leave the player and edit  ·  F7: pause  ·  Esc: stop"
    } else if ctx.is_steering() {
        "W A S D: walk  ·  Space: jump  ·  Ctrl: crouch  ·  E: use  ·  N: noclip  ·  R: rewind  ·  F6: leave the \
             player and edit  ·  F7: pause  ·  Esc: stop"
    } else if ctx.is_in_player() {
        "Drag the timeline: rewind  ·  F6: leave the player and edit  ·  F7: play on  ·  F8: step  ·  Esc: stop"
    } else if ctx.viewport.playing.is_paused {
        "Edit as ever  ·  Drag the timeline: rewind  ·  F6: enter the player  ·  F7: play on  ·  F8: step  ·  Esc: stop"
    } else {
        "Edit as ever, and the game takes it at once  ·  Drag the timeline: rewind  ·  F6: enter the player  ·  F7: \
             pause  ·  Esc: stop"
    }
}
