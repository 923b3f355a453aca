use gltf::json::Animation;
use gltf::json::animation::{Interpolation as Stored, Property};
use gltf::json::validation::Checked;
use transom_core::ReadError;
use transom_core::model::{Channel, Clip, Interpolation, Target};

use super::data::{Data, valid};
use super::morph::Morphs;

pub(super) fn read(data: &Data, animation: &Animation, index: usize, morphs: &Morphs) -> Result<Clip, ReadError> {
    let mut channels = Vec::new();
    for channel in &animation.channels {
        let target = match channel.target.path {
            Checked::Valid(Property::Translation) => Target::Translation,
            Checked::Valid(Property::Rotation) => Target::Rotation,
            Checked::Valid(Property::Scale | Property::MorphTargetWeights) => Target::Scale,
            _ => continue,
        };
        let sampler = animation.samplers.get(channel.sampler.value());
        let sampler = sampler.ok_or_else(|| ReadError::new(format!("animation {index} lacks a sampler")))?;
        data.get(channel.target.node)?;
        let keys = Channel {
            bone: channel.target.node.value(),
            target,
            interpolation: match valid(&sampler.interpolation, "interpolation")? {
                Stored::Step => Interpolation::Step,
                Stored::Linear => Interpolation::Linear,
                Stored::CubicSpline => Interpolation::Cubic,
            },
            times: data.numbers(sampler.input)?.0.into_iter().map(|time| time as f32).collect(),
            values: data.vectors(sampler.output)?,
        };
        match channel.target.path {
            Checked::Valid(Property::MorphTargetWeights) => channels.extend(morphs.channels(data, &keys)),
            _ => channels.push(keys),
        }
    }
    let duration = channels.iter().filter_map(|channel| channel.times.last().copied()).fold(0.0, f32::max);
    let name = animation.name.clone().filter(|name| !name.is_empty()).unwrap_or_else(|| format!("clip {}", index + 1));
    Ok(Clip::of_keys(name, duration, channels))
}
