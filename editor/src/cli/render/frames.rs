//! `render --frames`: what frames cost.

use std::time::Duration;

use serde_json::{Map, Value, json};
use transom_world::World;

use crate::profile::{Cost, Profile};

/// For each frame, the CPU time of the calling thread, its tick included, and its profile.
#[derive(Default)]
pub(super) struct Timings {
    cpu: Vec<Duration>,
    profiles: Vec<Profile>,
}

fn milliseconds(time: Duration) -> f64 {
    (time.as_secs_f64() * 1e6).round() / 1e3
}

/// Null if there are none.
fn summary(times: impl Iterator<Item = Duration>) -> Value {
    let mut times = Vec::from_iter(times);
    times.sort();
    let both = times.get(times.len() / 2).zip(times.last());
    json!(both.map(|(median, worst)| json!({ "median": milliseconds(*median), "worst": milliseconds(*worst) })))
}

fn table<T: Into<Value> + Copy>(rows: &[(&str, T)]) -> Map<String, Value> {
    rows.iter().map(|(name, value)| (name.to_lowercase().replace(' ', "_"), (*value).into())).collect()
}

impl Timings {
    pub fn push(&mut self, cpu: Duration, profile: Profile) {
        self.cpu.push(cpu);
        self.profiles.push(profile);
    }

    /// For people.
    pub fn lines(&self, world: &World) -> Vec<String> {
        let (json, mut lines) = (self.json(), Vec::new());
        let Some(last) = self.profiles.last() else { return lines };
        let row = |name: &str, cpu: &Value, gpu: &Value| {
            let [cpu, gpu] = [cpu, gpu].map(|time| time.as_f64().map_or("-".into(), |time| format!("{time:.2}")));
            format!("{name:<20}{cpu:>10}{gpu:>10}")
        };
        lines.push(format!("{:<20}{:>10}{:>10}", "", "CPU ms", "GPU ms"));
        for key in ["median", "worst"] {
            lines.push(row(&format!("{key} frame"), &json["cpu_ms"][key], &json["gpu_ms"][key]));
        }
        for pass in json["passes"].as_array().into_iter().flatten() {
            lines.push(row(
                &format!("  {}", pass["name"].as_str().unwrap_or_default()),
                &pass["cpu_ms"],
                &pass["gpu_ms"],
            ));
        }
        lines.extend(last.counts.iter().map(|(name, count)| format!("{name:<20}{count:>10}")));
        for (place, kinds) in [("GPU", &last.gpu_memory), ("main", &last.cpu_memory)] {
            lines.extend(
                kinds
                    .iter()
                    .map(|(name, bytes)| format!("{name:<20}{:>10.1} MB of {place} memory", *bytes as f64 / 1e6)),
            );
        }
        let cost = |Cost { id, triangles, particles }: &Cost| {
            let name = world.baked().objects.get(id).map_or("", |object| &object.name);
            format!("{}: {triangles} triangles, {particles} particles", format!("object {id} {name}").trim_end())
        };
        lines.extend(last.costliest.iter().take(5).map(cost));
        lines
    }

    /// Empty if no frame was timed.
    pub fn json(&self) -> Map<String, Value> {
        let Some(last) = self.profiles.last() else { return Map::new() };
        let pass = |index: usize| {
            let all = || self.profiles.iter().map(move |profile| profile.passes[index]);
            let (cpu, gpu) = (summary(all().map(|pass| pass.cpu)), summary(all().filter_map(|pass| pass.gpu)));
            json!({ "name": last.passes[index].name, "cpu_ms": cpu["median"], "gpu_ms": gpu["median"] })
        };
        let cost = |Cost { id, triangles, particles }: &Cost| json!({ "id": id, "triangles": triangles, "particles": particles });
        let keys = [
            ("cpu_ms", summary(self.cpu.iter().copied())),
            ("gpu_ms", summary(self.profiles.iter().filter_map(Profile::gpu_time))),
            ("passes", (0..last.passes.len()).map(pass).collect()),
            ("counts", table(&last.counts).into()),
            ("memory", json!({ "gpu": table(&last.gpu_memory), "cpu": table(&last.cpu_memory) })),
            ("costliest", last.costliest.iter().map(cost).collect()),
        ];
        keys.into_iter().map(|(key, value)| (key.into(), value)).collect()
    }
}
