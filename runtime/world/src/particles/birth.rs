//! Sampling a new particle, and where and how fast a spray sends it.

use glam::{Quat, Vec2, Vec3};
use transom_codecs::aurora::{Occasion, ParticleType, Ramp, Range, Script, Shape, Spray};
use transom_core::Dialect;

use super::pool::{NEVER, Record, Row, Shade, Timer};
use super::{Sampler, Source, direction};
use crate::clock::TICK;

/// The first step after which something born in step `born` is older than `age`.
fn step_after(born: u32, age: f32) -> u32 {
    born.saturating_add((age / TICK) as u32).saturating_add(1)
}

impl Sampler {
    /// Its starting value and its change a second.
    fn ramp(&mut self, ramp: &Ramp, per_life: f32) -> [f32; 2] {
        let start = self.sample(ramp.start);
        [start, if let Some(end) = ramp.end { (self.sample(end) - start) * per_life } else { self.sample(ramp.rate) }]
    }

    fn shade(&mut self, kind: &ParticleType, per_life: f32) -> Shade {
        let (frame, color) =
            (self.ramp(&kind.frame, per_life), kind.color.each_ref().map(|ramp| self.ramp(ramp, per_life)));
        Shade { frame, color: [0, 1].map(|part| color.map(|channel| channel[part])) }
    }

    /// At the origin and at rest, with as many of its overlays as `spare_slots` allows.
    pub(super) fn particle(
        &mut self,
        script: &Script,
        index: usize,
        born: u32,
        spare_slots: usize,
        emitter: Quat,
    ) -> Row {
        let kind = &script.types[index];
        let lifetime = self.sample(kind.lifetime);
        let per_life =
            if lifetime > 0.0 || lifetime < 0.0 && script.dialect == Dialect::Spirit { 1.0 / lifetime } else { 1.0 };
        let record = Record {
            serial: 0,
            born,
            size: self.ramp(&kind.size, per_life),
            angle: [kind.angle, kind.angle_rate].map(|range| self.sample(range)),
            shade: self.shade(kind, per_life),
            overlays: script
                .layers(index)
                .skip(1)
                .take(spare_slots)
                .map(|layer| self.shade(&script.types[layer], per_life))
                .collect(),
            hits_left: self.sample(kind.hits).round() as u32,
            bounced: (NEVER, Vec3::ZERO),
            ahead: (0, false),
        };
        let (drag, strength) = (self.sample(kind.drag) * TICK, self.sample(kind.wind_strength));
        let wind = if strength == 0.0 {
            Vec3::ZERO
        } else {
            direction::wind(script.dialect, self.sample(kind.wind_yaw), emitter) * strength
        };
        let pull = Vec3::from(kind.acceleration.map(|range| self.sample(range))) + Vec3::Z * self.sample(kind.gravity);
        let dies = if lifetime < 0.0 { NEVER } else { step_after(born, lifetime) };
        Row {
            position: Vec3::ZERO,
            velocity: Vec3::ZERO,
            keep: 1.0 - drag,
            push: wind * drag + pull * TICK,
            dies,
            system: 0,
            record,
        }
    }

    /// When a spray first goes off.
    pub(super) fn timer(&mut self, spray: &Spray, born: u32) -> Timer {
        let due = match spray {
            Spray { child: None, .. } | Spray { occasion: Occasion::Collision | Occasion::Death, .. } => NEVER,
            _ if spray.is_exact || spray.is_one_off() => born + 1,
            _ => self.next_due(spray, born, born),
        };
        Timer { due, owed: 0.0 }
    }

    fn next_due(&mut self, spray: &Spray, born: u32, now: u32) -> u32 {
        // A rate of 0 gives infinity: never.
        step_after(born, (now - born) as f32 * TICK + 1.0 / (self.sample(spray.rate) + 0.0)).max(now + 1)
    }

    /// Winds up a timer that is due, and gives how many particles that makes.
    pub(super) fn rewind(&mut self, spray: &Spray, timer: &mut Timer, born: u32, now: u32) -> usize {
        if spray.is_exact && spray.rate.least() >= 0.0 && !spray.is_one_off() {
            let owed = timer.owed + self.sample(spray.rate) * TICK;
            *timer = Timer { due: now + 1, owed: owed.fract() };
            return (owed as usize).saturating_mul(self.count(spray));
        }
        timer.due = self.next_due(spray, born, now);
        self.count(spray)
    }

    pub(super) fn count(&mut self, spray: &Spray) -> usize {
        spray.burst.map_or(1, |burst| self.sample(burst).round() as usize)
    }

    /// Spread evenly over the part of the unit sphere within an angle of +X.
    fn within(&mut self, degrees: f32) -> Vec3 {
        let along = 1.0 - self.share() * (1.0 - degrees.clamp(0.0, 180.0).to_radians().cos());
        let across = Vec2::from_angle(self.share() * std::f32::consts::TAU) * (1.0 - along * along).max(0.0).sqrt();
        Vec3::new(along, across.x, across.y)
    }

    fn point_in(&mut self, spray: &Spray) -> Vec3 {
        let unit = match spray.shape {
            Shape::Point => return Vec3::ZERO,
            Shape::Box => Vec3::from([(); 3].map(|()| self.sample(Range(-1.0, 1.0)))),
            Shape::Sphere => self.within(180.0) * self.share().cbrt(),
            Shape::Disc => (Vec2::from_angle(self.share() * std::f32::consts::TAU) * self.share().sqrt()).extend(0.0),
        };
        let width = spray.size[0].map_or(0.0, |range| self.sample(range));
        let [depth, height] = [1, 2].map(|axis| spray.size[axis].map_or(width, |range| self.sample(range)));
        unit * Vec3::new(width, depth, height)
    }

    /// A child's position and velocity.
    pub(super) fn launch(&mut self, dialect: Dialect, spray: &Spray, parent: &Parent, emitter: Quat) -> (Vec3, Vec3) {
        let [force, pitch, yaw] = [spray.force, spray.pitch, spray.yaw].map(|range| self.sample(range));
        let own = || parent.heading.and_then(Vec3::try_normalize).map_or(emitter, direction::facing);
        let (frame, mut direction) = match spray.in_parent_space.then(own) {
            Some(frame) => (frame, direction::spray(Dialect::Xash, -pitch, yaw, frame)),
            None => (emitter, direction::spray(dialect, pitch, yaw, emitter)),
        };
        if !spray.cone.is_zero() {
            let degrees = self.sample(spray.cone);
            direction = direction::facing(direction) * self.within(degrees);
        }
        let inherited = match spray.inherit {
            Some(share) => parent.velocity * self.sample(share),
            // Those games multiply by the step where they should divide.
            None if parent.is_root && dialect == Dialect::Xash => {
                emitter * Vec3::X * parent.velocity.length() * TICK * TICK
            }
            None => parent.velocity,
        };
        (parent.position + frame * self.point_in(spray), inherited + direction * force)
    }
}

#[derive(Clone, Copy)]
pub(super) struct Parent {
    pub position: Vec3,
    pub velocity: Vec3,
    /// Its own +X, if that is not the emitter's.
    pub heading: Option<Vec3>,
    pub is_root: bool,
}

/// Some of the ways in which a script's roots spray: each an offset from the source, and a velocity.
pub fn fan(script: &Script, source: &Source) -> Vec<[Vec3; 2]> {
    let (mut sampler, parent) =
        (Sampler::seeded(0), Parent { position: Vec3::ZERO, velocity: Vec3::ZERO, heading: None, is_root: true });
    let sprays = script.roots.iter().flat_map(|root| script.types[*root].children()).flat_map(|(_, spray)| [spray; 24]);
    sprays.map(|spray| sampler.launch(script.dialect, spray, &parent, source.rotation).into()).collect()
}
