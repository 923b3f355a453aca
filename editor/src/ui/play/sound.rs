//! The sound of Play.

use tracing::info;
use transom_audio::Speakers;

use crate::ui::context::EditorContext;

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
