//! Starting and stopping Play: as the player, or simulated under the editor's camera.

use std::path::PathBuf;

use tracing::info;
use transom_core::FileError;
use transom_scene::saved_game::SavedGame;
use transom_world::World;

use super::keeping::keep_dialog;
use crate::ui::camera;
use crate::ui::context::{EditorContext, Playing};
use crate::ui::layout::PanelId;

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
    let before = ctx.session().play_in_progress().map(|play| play.before.clone());
    stop(ctx);
    if let Some(before) = before.filter(|before| before.level != *ctx.document().level()) {
        ctx.open_dialog(keep_dialog(ctx, before));
    }
}

pub fn toggle_simulating(ctx: &mut EditorContext) {
    match (ctx.session().is_playing(), ctx.is_in_player()) {
        (false, _) => start(ctx, Start::Simulating),
        (true, true) => leave_player(ctx),
        (true, false) => switch_camera(ctx),
    }
}

/// For the editor's camera, which starts from the player's eyes.
pub fn leave_player(ctx: &mut EditorContext) {
    if ctx.is_in_player() {
        let player = camera::in_3d(ctx);
        ctx.level.viewpoint.go_to(&player);
        switch_camera(ctx);
    }
}

/// Between the player's and the editor's.
fn switch_camera(ctx: &mut EditorContext) {
    ctx.viewport.playing.is_outside ^= true;
    ctx.cancel_gesture();
    ctx.reveal(PanelId::Events);
}
