//! What a dab does to terrain.

use glam::{FloatExt, IVec2, UVec2, Vec2, Vec4};
use transom_core::Id;
use transom_level::Terrain;
use transom_level::foliage::chance;

use super::landscape::{self, Dab};
use crate::document::Transaction;
use crate::error::EditError;

/// How far a dab at full strength raises its middle, as a share of its radius.
const RISE: f32 = 0.15;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Sculpt {
    Raise,
    Lower,
    Smooth,
    Flatten,
    Noise,
    Layer(usize),
    CutHole,
    FillHole,
}

impl Sculpt {
    pub(crate) fn label(self) -> &'static str {
        match self {
            Self::Raise => "Raise terrain",
            Self::Lower => "Lower terrain",
            Self::Smooth => "Smooth terrain",
            Self::Flatten => "Flatten terrain",
            Self::Noise => "Roughen terrain",
            Self::Layer(_) => "Paint terrain",
            Self::CutHole => "Cut hole",
            Self::FillHole => "Fill hole",
        }
    }
}

/// Smooth, from -1 to 1, with features about a unit wide.
fn noise(at: Vec2) -> f32 {
    let (cell, blend) = (at.floor().as_ivec2(), at.fract_gl().map(|share| share * share * (3.0 - 2.0 * share)));
    let row = |z| chance(1, cell + IVec2::new(0, z))[0].lerp(chance(1, cell + IVec2::new(1, z))[0], blend.x);
    row(0).lerp(row(1), blend.y) * 2.0 - 1.0
}

fn mean_around(terrain: &Terrain, place: UVec2, reach: u32) -> f32 {
    let around =
        [UVec2::X, UVec2::Y].into_iter().flat_map(|axis| [place.saturating_sub(axis * reach), place + axis * reach]);
    around.chain([place]).map(|place| terrain.sample(place).height()).sum::<f32>() / 5.0
}

/// `level` is the height in the world that flattening goes toward.
pub fn sculpt(tx: &mut Transaction, id: Id, sculpt: Sculpt, dab: Dab, level: f32) -> Result<(), EditError> {
    landscape::change_terrain(tx, id, |terrain| {
        let (before, reach) = (terrain.clone(), (dab.radius / terrain.spacing / 8.0).max(1.0) as u32);
        terrain.change(dab.area(), |place, at, sample| {
            let (height, amount) = (sample.height(), dab.falloff(at) * dab.strength);
            let rise = amount * dab.radius * RISE;
            match sculpt {
                Sculpt::CutHole | Sculpt::FillHole if dab.falloff(at + before.spacing / 2.0) > 0.0 => {
                    sample.hole = (sculpt == Sculpt::CutHole).into();
                }
                Sculpt::CutHole | Sculpt::FillHole => {}
                _ if amount == 0.0 => {}
                Sculpt::Raise => sample.set_height(height + rise),
                Sculpt::Lower => sample.set_height(height - rise),
                Sculpt::Smooth => {
                    sample.set_height(height.lerp(
                        mean_around(&before, place, reach).midpoint(mean_around(&before, place, 1)),
                        amount.sqrt(),
                    ))
                }
                Sculpt::Flatten => {
                    sample.set_height(height.lerp(level - before.position.y as f32, (amount * 3.0).min(1.0)))
                }
                Sculpt::Noise => sample.set_height(
                    height + rise * 0.5 * (noise(at * 2.5 / dab.radius) + noise(at * 6.0 / dab.radius) * 0.4),
                ),
                Sculpt::Layer(layer) => {
                    let weights = Vec4::from(sample.weights.map(f32::from))
                        .lerp(Vec4::AXES[layer] * 255.0, (amount * 2.0).min(1.0));
                    sample.weights = weights.round().to_array().map(|weight| weight as u8);
                }
            }
        })
    })
}
