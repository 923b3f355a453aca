//! Hydraulic erosion: drops of rain run downhill, dig where they speed up, and silt where they slow.

use glam::{IVec2, UVec2, Vec2};

/// How many cells a drop runs.
const LIFE: usize = 24;
/// How much of its direction a drop keeps.
const INERTIA: f32 = 0.3;
/// What a drop can carry, against its fall in one cell.
const CAPACITY: f32 = 2.5;
/// The share of the difference from that which it digs or drops at each step.
const RATE: f32 = 0.2;

pub(crate) struct Heights {
    pub size: UVec2,
    /// Row by row.
    pub values: Vec<f32>,
}

impl Heights {
    /// The four samples around a point, each with its weight. None outside.
    fn around(&self, at: Vec2) -> Option<[(usize, f32); 4]> {
        let (cell, within) = (at.floor().as_ivec2(), at.fract_gl());
        let is_inside = cell.cmpge(IVec2::ZERO).all() && (cell + 1).cmplt(self.size.as_ivec2()).all();
        let corner = |offset: IVec2| {
            let place = (cell + offset).as_uvec2();
            ((place.y * self.size.x + place.x) as usize, (1.0 - (within - offset.as_vec2()).abs()).element_product())
        };
        is_inside.then(|| [IVec2::ZERO, IVec2::X, IVec2::Y, IVec2::ONE].map(corner))
    }

    fn at(&self, at: Vec2) -> Option<f32> {
        Some(self.around(at)?.into_iter().map(|(index, weight)| self.values[index] * weight).sum())
    }

    pub fn rain(&mut self, drops: usize, seed: u64) {
        let mut random = fastrand::Rng::with_seed(seed);
        for _ in 0..drops {
            self.run(Vec2::new(random.f32(), random.f32()) * self.size.as_vec2());
        }
    }

    /// It ends early at the edge or on level ground.
    fn run(&mut self, mut at: Vec2) -> Option<()> {
        let (mut direction, mut load) = (Vec2::ZERO, 0.0);
        for _ in 0..LIFE {
            let fall_along = |axis: Vec2| Some(self.at(at - axis / 2.0)? - self.at(at + axis / 2.0)?);
            let downhill = Vec2::new(fall_along(Vec2::X)?, fall_along(Vec2::Y)?).normalize_or_zero();
            direction = downhill.lerp(direction, INERTIA).try_normalize()?;
            let fall = self.at(at)? - self.at(at + direction)?;
            // Never deeper than the next place, which would make a pit.
            let dug = ((fall.max(0.0) * CAPACITY - load) * RATE).min(fall.max(0.0) * RATE);
            for (index, weight) in self.around(at)? {
                self.values[index] -= dug * weight;
            }
            (at, load) = (at + direction, load + dug);
        }
        Some(())
    }
}
