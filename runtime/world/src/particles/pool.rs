//! The particles of one type, of all emitters.

use glam::{Vec3, Vec4};
use serde::{Deserialize, Serialize};
use transom_core::Bounds;

use crate::clock::TICK;

pub(super) const NEVER: u32 = u32::MAX;

/// One sprite on a particle's quad.
#[derive(Clone, Copy, Debug)]
pub struct Layer {
    /// An index of the script's types.
    pub kind: usize,
    pub frame: f32,
    pub color: Vec4,
}

/// A layer at birth, and its change a second.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub(super) struct Shade {
    pub frame: [f32; 2],
    pub color: [[f32; 4]; 2],
}

/// What a step seldom needs of a particle.
#[derive(Clone, Serialize, Deserialize)]
pub(super) struct Record {
    /// In order of birth, within its system.
    pub serial: u64,
    pub born: u32,
    /// Each at birth, and its change a second.
    pub size: [f32; 2],
    pub angle: [f32; 2],
    pub shade: Shade,
    pub overlays: Box<[Shade]>,
    /// 0 if collisions never kill it.
    pub hits_left: u32,
    /// The step of its last bounce, and where it was before that.
    pub bounced: (u32, Vec3),
    /// Up to which step its way has been looked at, and whether that is clear.
    pub ahead: (u32, bool),
}

#[derive(Clone, Copy, Serialize, Deserialize)]
pub(super) struct Timer {
    pub due: u32,
    /// Of an exact rate, the part of a particle that is left over.
    pub owed: f32,
}

pub(super) struct Row {
    pub position: Vec3,
    pub velocity: Vec3,
    /// Each step multiplies the velocity by the one, and adds the other: drag, wind and gravity together.
    pub keep: f32,
    pub push: Vec3,
    pub dies: u32,
    pub system: u32,
    pub record: Record,
}

#[derive(Clone, Default, Serialize, Deserialize)]
pub(super) struct Pool {
    /// An index of the script's types.
    pub kind: usize,
    position: [Vec<f32>; 3],
    velocity: [Vec<f32>; 3],
    push: [Vec<f32>; 3],
    keep: Vec<f32>,
    /// The step in which each dies.
    pub dies: Vec<u32>,
    pub systems: Vec<u32>,
    pub records: Vec<Record>,
    /// For each of the type's sprays.
    pub timers: Vec<Vec<Timer>>,
}

fn at(axes: &[Vec<f32>; 3], index: usize) -> Vec3 {
    Vec3::new(axes[0][index], axes[1][index], axes[2][index])
}

impl Pool {
    pub fn new(kind: usize, sprays: usize) -> Self {
        Self { kind, timers: vec![Vec::new(); sprays], ..Self::default() }
    }

    pub fn len(&self) -> usize {
        self.dies.len()
    }

    pub fn position(&self, index: usize) -> Vec3 {
        at(&self.position, index)
    }

    pub fn velocity(&self, index: usize) -> Vec3 {
        at(&self.velocity, index)
    }

    pub fn place(&mut self, index: usize, position: Vec3, velocity: Vec3) {
        for axis in 0..3 {
            (self.position[axis][index], self.velocity[axis][index]) = (position[axis], velocity[axis]);
        }
    }

    /// Around where it was a step ago and can get in so many more, unless it hits something. Drag only shortens the way.
    pub fn way_of(&self, index: usize, steps: u32) -> Option<Bounds> {
        let (position, step, steps) = (self.position(index), self.velocity(index) * TICK, steps as f32);
        let pushed = at(&self.push, index) * TICK * steps * (steps + 1.0) / 2.0;
        let [low, high] = [Vec3::min, Vec3::max].map(|pick| pick(-step, step * steps) + pick(Vec3::ZERO, pushed));
        let way = Bounds { min: position + low, max: position + high };
        ((0.0..=1.0).contains(&self.keep[index]) && way.size().is_finite()).then_some(way)
    }

    /// The caller adds its timers.
    pub fn push(&mut self, row: Row) {
        for axis in 0..3 {
            self.position[axis].push(row.position[axis]);
            self.velocity[axis].push(row.velocity[axis]);
            self.push[axis].push(row.push[axis]);
        }
        self.keep.push(row.keep);
        self.dies.push(row.dies);
        self.systems.push(row.system);
        self.records.push(row.record);
    }

    /// The last takes its place.
    pub fn remove(&mut self, index: usize) -> Row {
        let take = |axes: &mut [Vec<f32>; 3]| Vec3::from(axes.each_mut().map(|axis| axis.swap_remove(index)));
        for timers in &mut self.timers {
            timers.swap_remove(index);
        }
        Row {
            position: take(&mut self.position),
            velocity: take(&mut self.velocity),
            push: take(&mut self.push),
            keep: self.keep.swap_remove(index),
            dies: self.dies.swap_remove(index),
            system: self.systems.swap_remove(index),
            record: self.records.swap_remove(index),
        }
    }

    /// Written so that the compiler vectorises it.
    pub fn integrate(&mut self) {
        for ((positions, velocities), pushes) in self.position.iter_mut().zip(&mut self.velocity).zip(&self.push) {
            for (((position, velocity), push), keep) in positions.iter_mut().zip(velocities).zip(pushes).zip(&self.keep)
            {
                *velocity = *velocity * keep + push;
                *position += *velocity * TICK;
            }
        }
    }

    /// Those whose time has come. Most chunks have none, which one vectorised test shows.
    pub fn dying(&self, now: u32) -> impl Iterator<Item = usize> {
        const CHUNK: usize = 16;
        let chunks = self
            .dies
            .chunks(CHUNK)
            .enumerate()
            .filter(move |(_, chunk)| chunk.iter().fold(false, |any, due| any | (*due <= now)));
        chunks.flat_map(move |(at, chunk)| {
            (at * CHUNK..).zip(chunk).filter(move |(_, due)| **due <= now).map(|(index, _)| index)
        })
    }

    pub fn particle(&self, index: usize, now: u32) -> Particle<'_> {
        let (record, position, velocity) = (&self.records[index], self.position(index), self.velocity(index));
        let age = (now - record.born) as f32 * TICK;
        let previous_position = match record.bounced {
            (step, before) if step == now => before,
            _ if age == 0.0 => position,
            _ => position - velocity * TICK,
        };
        let angle = record.angle[0] + record.angle[1] * age;
        let angle = if record.angle[1] == 0.0 || age == 0.0 || (0.0..=360.0).contains(&angle) {
            angle
        } else {
            angle.rem_euclid(360.0)
        };
        let (size, system) = (record.size[0] + record.size[1] * age, super::SystemId(self.systems[index]));
        Particle { system, kind: self.kind, position, previous_position, velocity, age, size, angle, record }
    }
}

/// A particle as it is now.
#[derive(Clone, Copy)]
pub struct Particle<'a> {
    pub system: super::SystemId,
    /// An index of the script's types.
    pub kind: usize,
    pub position: Vec3,
    pub previous_position: Vec3,
    pub velocity: Vec3,
    pub age: f32,
    /// From the centre to a corner.
    pub size: f32,
    pub angle: f32,
    record: &'a Record,
}

impl Particle<'_> {
    /// Less is older, within a system.
    pub fn serial(&self) -> u64 {
        self.record.serial
    }

    /// Its own, then its overlays.
    pub fn layers(&self, script: &transom_codecs::aurora::Script) -> impl Iterator<Item = Layer> {
        let shades = std::iter::once(&self.record.shade).chain(&self.record.overlays);
        shades.zip(script.layers(self.kind)).map(|(Shade { frame, color }, kind)| Layer {
            kind,
            frame: frame[0] + frame[1] * self.age,
            color: Vec4::from(color[0]) + Vec4::from(color[1]) * self.age,
        })
    }
}
