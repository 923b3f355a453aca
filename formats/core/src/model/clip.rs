use std::sync::Arc;

use glam::{Quat, Vec4};

use super::LocalPose;
use crate::ReadError;

#[derive(Clone, Debug)]
pub struct Clip {
    pub name: String,
    pub looped: bool,
    /// In seconds. For a looped clip, its period.
    pub duration: f32,
    pub frames: u32,
    /// Positive.
    pub frame_rate: f32,
    /// Its speed: 1 plays it forward, -1 backward, and 0 holds its first frame.
    pub direction: f32,
    /// The group of clips that it is picked from at random; empty for none.
    pub activity: String,
    /// Its share of those picks.
    pub weight: u32,
    pub channels: Vec<Channel>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Target {
    Translation,
    Rotation,
    Scale,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Interpolation {
    Step,
    Linear,
    /// Each key has three values: in-tangent, value, out-tangent.
    Cubic,
}

#[derive(Clone, Debug)]
pub struct Channel {
    pub bone: usize,
    pub target: Target,
    pub interpolation: Interpolation,
    pub times: Arc<[f32]>,
    pub values: Vec<Vec4>,
}

impl Clip {
    /// A looped one, of a format that has keys and no frames. Its frame numbers count at 30 a second.
    pub fn of_keys(name: String, duration: f32, channels: Vec<Channel>) -> Self {
        let frame_rate = 30.0;
        let frames = ((duration * frame_rate).round() as u32).saturating_add(1);
        Self {
            name,
            looped: true,
            duration,
            frames,
            frame_rate,
            direction: 1.0,
            activity: String::new(),
            weight: 1,
            channels,
        }
    }

    /// The time within the clip after it has played for `seconds`.
    pub fn time_after(&self, seconds: f64) -> f32 {
        let duration = f64::from(self.duration);
        let played = seconds * f64::from(self.direction.abs());
        let played = if self.looped && duration > 0.0 { played.rem_euclid(duration) } else { played.min(duration) };
        (if self.direction < 0.0 { duration - played } else { played }) as f32
    }

    /// How many seconds it takes to play once.
    pub fn length(&self) -> f64 {
        f64::from(self.duration / self.direction.abs())
    }

    pub fn is_moving_after(&self, seconds: f64) -> bool {
        self.direction != 0.0 && self.frames > 1 && (self.looped || seconds < self.length())
    }

    pub(crate) fn sample(&self, time: f32, locals: &mut [LocalPose]) {
        for channel in &self.channels {
            let (value, local) = (channel.sample(time), &mut locals[channel.bone]);
            match channel.target {
                Target::Translation => local.translation = value.truncate(),
                Target::Rotation => local.rotation = unit(value),
                Target::Scale => local.scale = value.truncate(),
            }
        }
    }

    pub fn check(&self, bones: usize) -> Result<(), ReadError> {
        let sound = |channel: &Channel| {
            let per_key = if channel.interpolation == Interpolation::Cubic { 3 } else { 1 };
            channel.bone < bones
                && !channel.times.is_empty()
                && channel.values.len() == channel.times.len() * per_key
                && channel.times.is_sorted()
                && channel.values.iter().all(|value| super::mesh::is_sane(value.truncate()) && value.is_finite())
        };
        if (0.0..1e6).contains(&self.duration) && self.channels.iter().all(sound) {
            return Ok(());
        }
        Err(ReadError::new(format!("the keys of animation \"{}\" are missing, out of order or not numbers", self.name)))
    }
}

fn unit(value: Vec4) -> Quat {
    Quat::from_vec4(value.normalize_or(Vec4::W))
}

impl Channel {
    fn sample(&self, time: f32) -> Vec4 {
        let value =
            |key: usize| self.values[if self.interpolation == Interpolation::Cubic { key * 3 + 1 } else { key }];
        let next = self.times.partition_point(|key| *key <= time);
        if next == 0 || next == self.times.len() {
            return value(next.saturating_sub(1));
        }
        let span = self.times[next] - self.times[next - 1];
        let (from, to, t) = (value(next - 1), value(next), (time - self.times[next - 1]) / span);
        match self.interpolation {
            Interpolation::Step => from,
            Interpolation::Linear if self.target == Target::Rotation => unit(from).slerp(unit(to), t).into(),
            Interpolation::Linear => from.lerp(to, t),
            Interpolation::Cubic => {
                let (leaving, arriving) = (self.values[next * 3 - 1] * span, self.values[next * 3] * span);
                from.lerp(to, t * t * (3.0 - 2.0 * t))
                    + leaving * (t * (t - 1.0) * (t - 1.0))
                    + arriving * (t * t * (t - 1.0))
            }
        }
    }
}
