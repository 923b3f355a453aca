use std::collections::BTreeMap;
use std::path::PathBuf;
use std::sync::Arc;
use std::time::{Duration, Instant};

use clap::{Args, value_parser};
use serde_json::json;
use tracing::warn;
use transom_codecs::aurora::{self, Effect};
use transom_codecs::sprite::Sprite;
use transom_core::{Dialect, read_file};
use transom_world::particles::{ParticleSimulation, Sampler, Source, Void};

use super::scene::MAX_TICKS;
use super::{Outcome, Report, number, numbers};

const MAX_PARTICLES: usize = 5_000_000;

#[derive(Args)]
pub(super) struct Particles {
    script: PathBuf,
    /// Steps of 1/64 s
    #[arg(long, value_name = "N", default_value_t = 128, value_parser = value_parser!(u32).range(..=i64::from(MAX_TICKS)))]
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
        script.damage.iter().chain(&script.warnings).for_each(|warning| warn!("{}", warning.clone().in_file(&file)));
        let effect = Arc::new(Effect::link(script, |_| Sprite::placeholder()));
        let too_many = || format!("{file}: the copies have over {MAX_PARTICLES} particles between them");
        let sampler = |seed| if self.midpoint { Sampler::Midpoint } else { Sampler::seeded(seed) };
        let start = |copies| {
            let mut swarm = ParticleSimulation::new(effect.clone());
            swarm.is_endless = self.endless;
            (Vec::from_iter((0..copies).map(|seed| swarm.add(sampler(seed), Source::AT_ORIGIN, &Void))), swarm)
        };
        // One copy tells how many they will have, before their first burst has filled the memory.
        let (_, mut scout) = start(1);
        for _ in (0..self.steps).take_while(|_| self.copies > 1) {
            scout.step(&Void);
            if scout.count() as u64 * self.copies > MAX_PARTICLES as u64 {
                return Err(too_many().into());
            }
        }
        let (systems, mut swarm) = start(self.copies);
        let (mut time, mut updates) = (Duration::ZERO, 0);
        for _ in 0..self.steps {
            let started = Instant::now();
            swarm.step(&Void);
            time += started.elapsed();
            updates += systems.iter().map(|system| swarm.slots_used(*system)).sum::<usize>();
            if swarm.count() > MAX_PARTICLES {
                return Err(too_many().into());
            }
        }
        let ns_per_particle = time.as_nanos() as f32 / updates.max(1) as f32;

        let types = &effect.script.types;
        let live =
            BTreeMap::from_iter(types.iter().map(|kind| &kind.name).zip(swarm.live()).filter(|(_, count)| *count > 0));
        let drawn =
            swarm.particles().filter(|particle| particle.system == systems[0] && types[particle.kind].sprite.is_some());
        let oldest = drawn
            .min_by_key(|particle| particle.serial())
            .and_then(|particle| Some((particle, particle.layers(&effect.script).next()?)))
            .map(|(particle, layer)| {
                json!({
                    "type": types[layer.kind].name,
                    "age": number(particle.age),
                    "pos": numbers(particle.position.as_ref()),
                    "vel": numbers(particle.velocity.as_ref()),
                    "size": number(particle.size),
                    "angle": number(particle.angle),
                    "frame": number(layer.frame),
                    "rgba": numbers(layer.color.as_ref()),
                })
            });
        Ok(Report::table(json!({ "live": live, "oldest": oldest, "ns_per_particle": number(ns_per_particle) })))
    }
}
