//! What a dab does to terrain.

use glam::{FloatExt, UVec2, Vec3, Vec3Swizzles};
use transom_core::Id;
use transom_level::Terrain;
use transom_level::terrain::{noise, smoothstep};

use super::landscape::{self, Dab};
use crate::document::Transaction;
use crate::error::EditError;
use crate::model::erosion::Heights;

/// How far a dab at full strength raises its middle, as a share of its radius.
const RISE: f32 = 0.15;
/// Of rain, on each cell under a dab of erosion.
const DROPS: f32 = 0.15;
/// The share of a ramp's radius that is level from side to side.
const RAMP_CORE: f32 = 0.5;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Sculpt {
    Raise,
    Lower,
    Smooth,
    Flatten,
    Noise,
    Erode,
    Ramp,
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
            Self::Erode => "Erode terrain",
            Self::Ramp => "Make a ramp",
            Self::Layer(_) => "Paint terrain",
            Self::CutHole => "Cut hole",
            Self::FillHole => "Fill hole",
        }
    }
}

fn mean_around(terrain: &Terrain, place: UVec2, reach: u32) -> f32 {
    let around =
        [UVec2::X, UVec2::Y].into_iter().flat_map(|axis| [place.saturating_sub(axis * reach), place + axis * reach]);
    around.chain([place]).map(|place| terrain.sample(place).height()).sum::<f32>() / 5.0
}

/// The heights under a dab, after some drops for each cell.
fn eroded(terrain: &Terrain, dab: Dab, drops: f32) -> impl Fn(UVec2) -> f32 {
    let [first, last] = dab.area().map(|corner| terrain.in_cells(corner).as_uvec2().min(terrain.cells()));
    let size = if drops > 0.0 { last - first + 1 } else { UVec2::ONE };
    let places = (0..size.y).flat_map(|z| (0..size.x).map(move |x| first + UVec2::new(x, z)));
    let mut heights = Heights { size, values: places.map(|place| terrain.sample(place).height()).collect() };
    // A dab at rest must not repeat its rain.
    let seed = heights.values.iter().fold(0u64, |sum, height| sum.wrapping_add(height.to_bits().into()));
    heights.rain((heights.values.len() as f32 * drops) as usize, seed);
    move |place| {
        let own = place.saturating_sub(first).min(size - 1);
        heights.values[(own.y * size.x + own.x) as usize]
    }
}

/// Gives `terrain` with an even slope between two points, within a radius of the line.
pub(crate) fn with_ramp(terrain: &Terrain, [from, to]: [Vec3; 2], radius: f32) -> Terrain {
    let (mut ramped, run) = (terrain.clone(), (to - from).xz());
    ramped.change([from.min(to).xz() - radius, from.max(to).xz() + radius], |_, at, sample| {
        let share = ((at - from.xz()).dot(run) / run.length_squared().max(1e-6)).clamp(0.0, 1.0);
        let nearest = from.lerp(to, share);
        let amount = smoothstep(radius, radius * RAMP_CORE, at.distance(nearest.xz()));
        sample.set_height(sample.height().lerp(nearest.y - terrain.position.y as f32, amount));
    });
    ramped
}

/// `level` is the height in the world that flattening goes toward.
pub fn sculpt(tx: &mut Transaction, id: Id, sculpt: Sculpt, dab: Dab, level: f32) -> Result<(), EditError> {
    landscape::change_terrain(tx, id, |terrain| {
        let (before, reach) = (terrain.clone(), (dab.radius / terrain.spacing / 8.0).max(1.0) as u32);
        let eroded = eroded(&before, dab, if sculpt == Sculpt::Erode { DROPS } else { 0.0 });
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
                Sculpt::Erode => sample.set_height(height.lerp(eroded(place), (amount * 3.0).min(1.0))),
                Sculpt::Layer(layer) if layer < before.layers.len() => sample.paint(layer, (amount * 2.0).min(1.0)),
                Sculpt::Layer(_) | Sculpt::Ramp => {}
            }
        })
    })
}
