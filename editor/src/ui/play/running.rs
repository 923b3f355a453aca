//! Letting time pass, and going on to the next level.

use transom_assets::Assets;
use transom_jobs::Cancelled;
use transom_level::replay::Input;
use transom_scene::Scene;
use transom_world::TICK;

use crate::session::{Purpose, level_loader};
use crate::ui::context::{EditorContext, Failure};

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
