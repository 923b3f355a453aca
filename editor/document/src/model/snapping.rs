//! Rounding to the grid.

use glam::DVec3;

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Snapping {
    /// A power of two, in metres.
    pub grid: f64,
    pub on: bool,
}

impl Snapping {
    /// About a millimetre: what lengths are rounded to with snapping off.
    pub const FINE: Self = Self { grid: 1.0 / 1024.0, on: true };

    pub fn step(self) -> f64 {
        if self.on { self.grid } else { Self::FINE.grid }
    }

    pub fn length(self, length: f64) -> f64 {
        (length / self.step()).round() * self.step() + 0.0
    }

    pub fn point(self, point: DVec3) -> DVec3 {
        point.map(|coordinate| self.length(coordinate))
    }

    pub fn scale_grid(&mut self, factor: f64) {
        self.grid = (self.grid * factor).clamp(1.0 / 64.0, 64.0);
    }
}
