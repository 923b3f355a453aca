//! Going to another moment of the run.

use std::time::{Duration, Instant};

use transom_world::TICK;

use crate::ui::context::{EditorContext, Playing};

/// How long a frame steps toward a moment that has been asked for.
const SEEKING_A_FRAME: Duration = Duration::from_millis(60);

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

/// Minutes, seconds and tenths.
pub fn clock(seconds: f32) -> String {
    let tenths = (seconds * 10.0) as u64;
    format!("{}:{:02}.{}", tenths / 600, tenths / 10 % 60, tenths % 10)
}
