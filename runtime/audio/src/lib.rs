//! Internal to Transom: mixes what a world's listener hears. Without the feature `device`, or without a device, it is
//! silent.

#[cfg(feature = "device")]
mod device;

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use transom_world::{AudibleSound, SoundReader, World};

/// Frames a second, in stereo.
pub const RATE: u32 = 48_000;
/// The share of the way to a new gain that a frame goes, so that no change clicks.
const GLIDE: f32 = 0.002;

struct Channel {
    heard: AudibleSound,
    reader: SoundReader,
    /// In the sound's own frames.
    cursor: f64,
    gains: [f32; 2],
}

#[derive(Default)]
pub struct Mixer {
    channels: Vec<Channel>,
}

impl Mixer {
    /// Goes on with what is still heard, starts what is new, and fades out the rest.
    pub fn follow(&mut self, heard: Vec<AudibleSound>) {
        for channel in &mut self.channels {
            channel.heard.gains = [0.0; 2];
        }
        for heard in heard {
            // Another world numbers its sounds anew.
            let is_same = |old: &AudibleSound| {
                old.serial == heard.serial && old.age <= heard.age && Arc::ptr_eq(&old.sound, &heard.sound)
            };
            match self.channels.iter_mut().find(|channel| is_same(&channel.heard)) {
                Some(channel) => channel.heard = heard,
                None => {
                    // One that has only just begun must not lose its attack to a slow frame.
                    let skipped = if heard.age < 0.25 { 0.0 } else { heard.age };
                    self.channels.push(Channel {
                        cursor: skipped * f64::from(heard.sound.rate),
                        gains: heard.gains,
                        reader: SoundReader::new(&heard.sound),
                        heard,
                    });
                }
            }
        }
        self.channels.retain(|channel| channel.heard.gains != [0.0; 2] || channel.gains[0] + channel.gains[1] > 1e-3);
    }

    pub fn fill(&mut self, frames: &mut [[f32; 2]]) {
        frames.fill([0.0; 2]);
        for Channel { heard: AudibleSound { sound, gains: wanted, looped, .. }, reader, cursor, gains } in
            &mut self.channels
        {
            let length = sound.frames();
            let mut read = |frame: usize| {
                let samples = reader.frame(if *looped { frame % length.max(1) } else { frame });
                samples.map(|sample| f32::from(sample) / 32768.0)
            };
            for frame in frames.iter_mut() {
                let ([before, after], share) =
                    ([0, 1].map(|step| read(*cursor as usize + step)), cursor.fract() as f32);
                for side in 0..2 {
                    gains[side] += (wanted[side] - gains[side]) * GLIDE;
                    frame[side] += (before[side] * (1.0 - share) + after[side] * share) * gains[side];
                }
                *cursor += f64::from(sound.rate) / f64::from(RATE);
            }
        }
        for sample in frames.as_flattened_mut().iter_mut() {
            *sample = sample.tanh();
        }
    }
}

fn lock(mixer: &Mutex<Mixer>) -> MutexGuard<'_, Mixer> {
    mixer.lock().unwrap_or_else(PoisonError::into_inner)
}

/// A mixer on the system's device, for as long as this lives.
pub struct Speakers {
    mixer: Arc<Mutex<Mixer>>,
    #[cfg(feature = "device")]
    _sink: rodio::MixerDeviceSink,
}

impl Speakers {
    /// The error says why there will be no sound.
    #[cfg(feature = "device")]
    pub fn open() -> Result<Self, String> {
        let mixer = Arc::default();
        device::open(&mixer).map(|sink| Self { mixer, _sink: sink })
    }

    #[cfg(not(feature = "device"))]
    pub fn open() -> Result<Self, String> {
        Err("this build lacks the feature \"sound\"".into())
    }

    /// None is silence, as while paused.
    pub fn follow(&self, world: Option<&World>) {
        let heard = world.and_then(|world| Some(world.heard(&world.player_camera()?)));
        self.play(heard.unwrap_or_default());
    }

    pub fn play(&self, heard: Vec<AudibleSound>) {
        lock(&self.mixer).follow(heard);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn mono(rate: u32, samples: &[i16], looped: bool, age: f64) -> AudibleSound {
        let sound = Arc::new(transom_world::Sound::new(rate, 1, samples.to_vec()));
        AudibleSound { serial: 1, sound, gains: [1.0; 2], looped, age }
    }

    /// The next frames, as they were before the limiter.
    #[track_caller]
    fn assert_plays(mixer: &mut Mixer, expected: &[f32]) {
        let mut frames = vec![[0.0; 2]; expected.len()];
        mixer.fill(&mut frames);
        for (frame, level) in frames.iter().zip(expected) {
            assert!(frame.iter().all(|side| (side.atanh() - level).abs() < 1e-5), "{frames:?}");
        }
    }

    #[test]
    fn a_sound_of_half_the_rate_is_interpolated_and_then_ends_or_loops() {
        for (looped, last) in [(false, 0.0), (true, 0.25)] {
            let mut mixer = Mixer::default();
            mixer.follow(vec![mono(RATE / 2, &[0, 16384], looped, 0.0)]);
            assert_plays(&mut mixer, &[0.0, 0.25, 0.5, 0.25, 0.0, last]);
        }
    }

    #[test]
    fn a_sound_just_begun_keeps_its_attack_and_an_older_one_is_joined_midway() {
        for (age, first) in [(0.2, 0.25), (0.5, -0.5)] {
            let mut mixer = Mixer::default();
            mixer.follow(vec![mono(4, &[8192, 0, -16384, 0], false, age)]);
            assert_plays(&mut mixer, &[first]);
        }
    }

    #[test]
    fn a_sound_that_is_no_longer_heard_fades_before_it_is_dropped() {
        let mut mixer = Mixer::default();
        mixer.follow(vec![mono(RATE, &[16384], true, 0.0)]);
        mixer.follow(Vec::new());
        assert_plays(&mut mixer, &[0.499, 0.498002]);
        mixer.fill(&mut [[0.0; 2]; 4800]);
        mixer.follow(Vec::new());
        assert!(mixer.channels.is_empty());
    }
}
