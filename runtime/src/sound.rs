//! Sound for a game that has its own loop.

use transom_world::AudibleSound;

use crate::Game;

/// What is heard from a game's camera. None is silence.
pub(crate) fn heard(game: Option<&Game>, volume: f32) -> Vec<AudibleSound> {
    let volume = if volume.is_nan() { 0.0 } else { volume.clamp(0.0, 1.0) };
    let mut heard = game.map(|game| game.world.heard(&game.eye())).unwrap_or_default();
    for sound in &mut heard {
        sound.gains = sound.gains.map(|gain| gain * volume);
    }
    heard
}

/// Mixes what a game's camera hears into samples, for an audio output of your own.
#[derive(Default)]
pub struct Mixer(transom_audio::Mixer);

impl Mixer {
    /// Frames a second.
    pub const RATE: u32 = transom_audio::RATE;

    /// Call it after each [`Game::advance`], with a volume from 0 to 1. None fades out, as for a pause.
    pub fn follow(&mut self, game: Option<&Game>, volume: f32) {
        self.0.follow(heard(game, volume));
    }

    /// Writes the next frames: left and right, each from -1 to 1.
    pub fn fill(&mut self, frames: &mut [[f32; 2]]) {
        self.0.fill(frames);
    }
}

/// A [`Mixer`] that plays on the system's device, for as long as this lives.
#[cfg(feature = "sound")]
pub struct Speakers(transom_audio::Speakers);

#[cfg(feature = "sound")]
impl Speakers {
    /// Fails if there is no device.
    pub fn open() -> Result<Self, crate::Error> {
        transom_audio::Speakers::open().map(Self).map_err(crate::Error::new)
    }

    /// As [`Mixer::follow`].
    pub fn follow(&self, game: Option<&Game>, volume: f32) {
        self.0.play(heard(game, volume));
    }
}
