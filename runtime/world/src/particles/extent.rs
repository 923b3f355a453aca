//! How far and for how long an effect's particles can fly, worked out from its script alone.

use glam::Vec3;
use transom_codecs::aurora::{Occasion, ParticleType, Ramp, Range, Script, Spray};
use transom_core::Bounds;

use crate::clock::TICK;

/// Longer chains of sprays are taken to be circles.
const MAX_DEPTH: usize = 6;
/// Of types that are looked at, over all chains.
const MAX_VISITS: usize = 256;
/// Beyond either, running an effect again from nothing would hold up a frame.
const MAX_SECONDS: f32 = 60.0;
const MAX_WORK: f32 = 4e6;
/// What stepping and drawing a particle that collides costs, against 1 for one that does not.
const COLLIDING_COST: f32 = 4.0;

/// Of an effect that looks alike at any time, once it has run for a while.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Extent {
    /// Around all that it shows, about its source, in the script's space.
    pub bounds: Bounds,
    /// No particle outlives the spray of a root that led to it by more ticks.
    pub life: u32,
    /// The longest wait between two sprays of a root, in ticks.
    pub period: u32,
    /// Of its largest particle.
    pub size: f32,
    /// Of a tick, in plain particles.
    pub cost: f32,
}

/// The most that a particle can have when it is born.
#[derive(Clone, Copy)]
struct Birth {
    place: Bounds,
    speed: f32,
    seconds: f32,
    /// How many are born in a second.
    rate: f32,
}

fn most(range: Range) -> f32 {
    range.0.abs().max(range.1.abs())
}

fn is_constant(ramp: &Ramp) -> bool {
    ramp.end.map_or(ramp.rate.is_zero(), |end| end == ramp.start && end.0 == end.1)
}

fn largest_size(Ramp { start, end, rate }: Ramp, life: f32) -> f32 {
    most(start).max(end.map_or(most(start) + most(rate) * life, most))
}

/// In a second.
fn sprays_of(spray: &Spray) -> f32 {
    if spray.rate.least() < 0.0 { most(spray.rate).max(1.0 / TICK) } else { spray.rate.greatest() }
}

impl Extent {
    /// None for one that ends, changes for ever or knows no bounds, and so must really run.
    pub fn of(script: &Script) -> Option<Self> {
        if script.lifetime.is_some() || script.kill_condition.is_some() {
            return None;
        }
        let mut extent = Self { bounds: Bounds::around(Vec3::ZERO, 0.0), life: 1, period: 1, size: 0.0, cost: 1.0 };
        let mut visits = 0;
        for &root in &script.roots {
            let (kind, layers) = (&script.types[root], || script.layers(root).map(|layer| &script.types[layer]));
            if layers().any(|layer| layer.sprite.is_some()) {
                let ramps = layers().flat_map(|layer| &layer.color).chain([&kind.size]);
                ramps.into_iter().all(is_constant).then_some(())?;
                extent.size = extent.size.max(most(kind.size.start));
            }
            for (child, spray) in kind.children() {
                if spray.occasion == Occasion::Life && spray.rate.least() >= 0.0 && !spray.rate.is_zero() {
                    extent.period = extent.period.max(((1.0 / spray.rate.least() / TICK) as u32).saturating_add(1));
                }
                let birth = Birth { place: Bounds::around(Vec3::ZERO, 0.0), speed: 0.0, seconds: 0.0, rate: 1.0 };
                extent.add(script, child, birth.by(spray, sprays_of(spray).max(1.0)), 0, &mut visits)?;
            }
        }
        extent.bounds = extent.bounds.grown(extent.size).valid()?;
        extent.cost = extent.cost.min(script.pool as f32 * COLLIDING_COST);
        let ticks = extent.life as f32 + extent.period as f32;
        (ticks * TICK <= MAX_SECONDS && ticks * extent.cost <= MAX_WORK && extent.bounds.size().is_finite())
            .then_some(extent)
    }

    fn add(&mut self, script: &Script, index: usize, birth: Birth, depth: usize, visits: &mut usize) -> Option<()> {
        let kind = &script.types[index];
        *visits += 1;
        (depth < MAX_DEPTH && *visits <= MAX_VISITS && gains_no_energy(kind)).then_some(())?;
        let life = kind.lifetime.greatest() + 2.0 * TICK;
        let (speed, sideways) = (birth.speed + most(kind.wind_strength), Vec3::from(kind.acceleration.map(most)));
        let pull = sideways.length() + most(kind.gravity);
        let [flown, fallen] = [speed * life, pull * life * life / 2.0];
        let falls = kind.gravity.greatest() < 0.0 && sideways == Vec3::ZERO;
        let rise = if falls && kind.wind_strength.is_zero() {
            flown.min(speed * speed / (-2.0 * kind.gravity.greatest()) + speed * TICK)
        } else {
            flown + fallen
        };
        // A slope turns some of a fall aside.
        let aside = flown + sideways.length() * life * life / 2.0 + if kind.collides { fallen / 2.0 } else { 0.0 };
        let place = Bounds {
            min: birth.place.min - Vec3::new(aside, aside, flown + fallen),
            max: birth.place.max + Vec3::new(aside, aside, rise),
        };
        self.bounds = self.bounds.union(place);
        self.life = self.life.max(((birth.seconds + life) / TICK).ceil() as u32);
        let layers = script.layers(index).filter(|layer| script.types[*layer].sprite.is_some()).count();
        if layers > 0 {
            self.size = self.size.max(largest_size(kind.size, life));
        }
        let each = if kind.collides { COLLIDING_COST } else { 1.0 } + layers.saturating_sub(1) as f32 / 2.0;
        self.cost += birth.rate * kind.lifetime.at(0.5) * each;
        let last = Birth { place, speed: speed + pull * life, seconds: birth.seconds + life, ..birth };
        kind.children().try_for_each(|(child, spray)| {
            let times = if spray.occasion == Occasion::Life { sprays_of(spray) * life } else { 1.0 };
            self.add(script, child, last.by(spray, times.max(1.0)), depth + 1, visits)
        })
    }
}

/// And it dies.
fn gains_no_energy(kind: &ParticleType) -> bool {
    let within = |range: Range, greatest: f32| range.least() >= 0.0 && range.greatest() <= greatest;
    within(kind.lifetime, f32::MAX)
        && within(kind.drag, 1.0 / TICK)
        && (!kind.collides || within(kind.bounce, 1.0) && within(kind.bounce_friction, 2.0))
}

impl Birth {
    /// Of the children that a spray gives, if it goes off so many times.
    fn by(self, spray: &Spray, times: f32) -> Self {
        let width = spray.size[0].map_or(0.0, most);
        let shape = Vec3::from(spray.size.map(|size| size.map_or(width, most))).length();
        Self {
            place: self.place.grown(shape),
            speed: self.speed * spray.inherit.map_or(1.0, most) + most(spray.force),
            rate: self.rate * times * spray.burst.map_or(1.0, most),
            ..self
        }
    }
}

#[cfg(test)]
mod tests {
    use std::sync::Arc;

    use transom_codecs::aurora::{Effect, read};
    use transom_core::Dialect;

    use super::*;
    use crate::particles::{Ground, ParticleSimulation, Sampler, Source};

    fn script(text: &str) -> Script {
        read(text.as_bytes(), Dialect::Xash).expect("it is a script")
    }

    #[test]
    fn no_particle_leaves_the_extent_or_outlives_it() {
        for seed in 0..40 {
            let mut random = fastrand::Rng::with_seed(seed);
            let mut kind = |name: &str, child: &str| {
                let (gravity, force, wind) = (random.i32(-400..100), random.u8(..), random.u8(..60) * random.u8(..2));
                format!(
                    "{{ name {name} sprite a lifetime 0.2..0.7 startsize 3 gravity {gravity} drag {} windstrength {wind} \
                     bounce 0.9 {child} sprayrate 9 sprayforce {force} spraypitch -90..90 sprayyaw 0..360 }}",
                    random.u8(..4)
                )
            };
            let kinds = [kind("a", "spraytype b"), kind("b", "spraytype c"), kind("c", "")].join(" ");
            let script = script(&format!("particles 500 maintype a {}", kinds.replacen("sprite a", "", 1)));
            let extent = Extent::of(&script).expect("it is steady");
            let mut simulation = ParticleSimulation::new(Arc::new(Effect { script, sprites: Vec::new() }));
            let system = simulation.add(Sampler::seeded(seed), Source::AT_ORIGIN, &Ground(-20.0));
            for tick in 0..200 + extent.life {
                simulation.drive(system, Source { on: tick < 200, ..Source::AT_ORIGIN }, false);
                simulation.step(&Ground(-20.0));
                assert!(
                    simulation.particles().all(|own| extent.bounds.distance_to(own.position) == 0.0),
                    "seed {seed}"
                );
            }
            assert_eq!(simulation.count(), 0, "seed {seed}");
        }
    }

    #[test]
    fn what_ends_never_dies_or_sprays_itself_has_none() {
        let with = |top: &str, own: &str| {
            Extent::of(&script(&format!("{top} maintype a {{ name a spraytype b sprayrate 9 }} {{ name b {own} }}")))
        };
        assert!(with("", "lifetime 1").is_some());
        assert!(with("lifetime 2", "lifetime 1").is_none() && with("", "lifetime -1").is_none());
        assert!(with("", "lifetime 1 spraytype b sprayrate 1").is_none());
    }
}
