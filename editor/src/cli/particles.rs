use std::collections::BTreeMap;
use std::path::PathBuf;
use std::sync::Arc;
use std::time::Instant;

use clap::{Args, value_parser};
use serde_json::json;
use transom_formats::aurora::{self, Dialect, Effect};
use transom_formats::read_file;
use transom_formats::sprite::Sprite;
use transom_world::TICK;
use transom_world::particles::{Sampler, Source, System, Void};

use super::{Outcome, Report, number, numbers};

#[derive(Args)]
pub(super) struct Particles {
    script: PathBuf,
    /// Steps of 1/64 s
    #[arg(long, value_name = "N", default_value_t = 128)]
    steps: u32,
    /// spirit (as Spirit of Half-Life 1.8) or xash (as Paranoia 2)
    #[arg(long, default_value = "spirit")]
    dialect: Dialect,
    /// Ranges give their middle
    #[arg(long)]
    midpoint: bool,
    /// Ignore the top-level lifetime and killcondition
    #[arg(long)]
    endless: bool,
    /// Run this many side by side; the counts are their sum
    #[arg(long, value_name = "N", default_value_t = 1, value_parser = value_parser!(u64).range(1..=100_000))]
    copies: u64,
}

impl Particles {
    pub fn run(self) -> Outcome {
        let file = self.script.display();
        let script = aurora::read(&read_file(&self.script)?, self.dialect).map_err(|error| error.in_file(&file))?;
        script
            .damage
            .iter()
            .chain(&script.warnings)
            .for_each(|warning| eprintln!("warning: {}", warning.clone().in_file(&file)));
        let effect = Arc::new(Effect::link(script, |_| Sprite::placeholder()));
        let system = |seed| {
            let system =
                System::new(effect.clone(), if self.midpoint { Sampler::Midpoint } else { Sampler::seeded(seed) });
            if self.endless { system.endless() } else { system }
        };
        let mut systems: Vec<_> = (0..self.copies).map(system).collect();

        let (started, mut updates) = (Instant::now(), 0);
        for _ in 0..self.steps {
            for system in &mut systems {
                system.step(TICK, &Source::AT_ORIGIN, &Void);
                updates += system.slots_used();
            }
        }
        let ns_per_particle = started.elapsed().as_nanos() as f32 / updates.max(1) as f32;

        let types = &effect.script.types;
        let mut live = BTreeMap::<&str, usize>::new();
        for layer in systems.iter().flat_map(System::particles).flat_map(|particle| particle.layers()) {
            *live.entry(&types[layer.kind].name).or_default() += 1;
        }
        let oldest =
            systems[0].particles().iter().find(|particle| types[particle.layer.kind].sprite.is_some()).map(|it| {
                json!({
                    "type": types[it.layer.kind].name,
                    "age": number(it.age),
                    "pos": numbers(it.position.as_ref()),
                    "vel": numbers(it.velocity.as_ref()),
                    "size": number(it.size),
                    "angle": number(it.angle),
                    "frame": number(it.layer.frame),
                    "rgba": numbers(it.layer.color.as_ref()),
                })
            });
        Ok(Report::table(json!({ "live": live, "oldest": oldest, "ns_per_particle": number(ns_per_particle) })))
    }
}
