use gltf::json::Animation;
use gltf::json::animation::{Interpolation as Stored, Property};
use gltf::json::validation::Checked;
use transom_core::ReadError;
use transom_core::model::{Channel, Clip, Interpolation, Target};

use super::data::{Data, valid};

/// glTF has keys and no frames; frame numbers count at this rate.
const FRAME_RATE: f32 = 30.0;

pub(super) fn read(data: &Data, animation: &Animation, index: usize) -> Result<Clip, ReadError> {
    let mut channels = Vec::new();
    for channel in &animation.channels {
        let target = match channel.target.path {
            Checked::Valid(Property::Translation) => Target::Translation,
            Checked::Valid(Property::Rotation) => Target::Rotation,
            Checked::Valid(Property::Scale) => Target::Scale,
            _ => continue,
        };
        let sampler = animation.samplers.get(channel.sampler.value());
        let sampler = sampler.ok_or_else(|| ReadError::new(format!("animation {index} lacks a sampler")))?;
        channels.push(Channel {
            bone: channel.target.node.value(),
            target,
            interpolation: match valid(&sampler.interpolation, "interpolation")? {
                Stored::Step => Interpolation::Step,
                Stored::Linear => Interpolation::Linear,
                Stored::CubicSpline => Interpolation::Cubic,
            },
            times: data.numbers(sampler.input)?.0.into_iter().map(|time| time as f32).collect(),
            values: data.vectors(sampler.output)?,
        });
    }
    let duration = channels.iter().filter_map(|channel| channel.times.last().copied()).fold(0.0, f32::max);
    Ok(Clip {
        name: animation.name.clone().filter(|name| !name.is_empty()).unwrap_or_else(|| format!("clip {}", index + 1)),
        looped: true,
        duration,
        frames: ((duration * FRAME_RATE).round() as u32).saturating_add(1),
        frame_rate: FRAME_RATE,
        direction: 1.0,
        activity: String::new(),
        weight: 1,
        channels,
    })
}
