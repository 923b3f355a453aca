//! The lines that pass through one box and then another, rising along every axis.
//!
//! Such a line is at b + s(b - a) for some a in the first box, b in the second, and s ≥ 0. Along each axis that is an
//! interval whose ends move linearly with s, so clipping takes a few SIMD operations and builds no planes.

use glam::Vec3A;

/// Lines through a narrower slit, in metres, only graze a wall.
const GRAZE: f32 = 2e-4;

#[derive(Clone, Copy)]
pub struct Span {
    pub min: Vec3A,
    pub max: Vec3A,
}

/// The points p with dot(normal, p) ≥ distance.
#[derive(Clone, Copy)]
pub struct HalfSpace {
    pub normal: Vec3A,
    pub distance: f32,
}

impl HalfSpace {
    pub fn flipped(self) -> Self {
        Self { normal: -self.normal, distance: -self.distance }
    }

    /// How far the deepest corner of a box is inside.
    pub fn depth_of(&self, span: &Span) -> f32 {
        self.normal.dot(Vec3A::select(self.normal.cmpgt(Vec3A::ZERO), span.max, span.min)) - self.distance
    }

    /// Whether a box does more than touch it.
    pub fn meets(&self, span: &Span) -> bool {
        self.depth_of(span) > GRAZE
    }
}

impl Span {
    pub fn union(&self, other: &Self) -> Self {
        Self { min: self.min.min(other.min), max: self.max.max(other.max) }
    }

    pub fn size(&self) -> Vec3A {
        self.max - self.min
    }

    pub fn holds(&self, other: &Self) -> bool {
        (self.min.cmple(other.min + GRAZE / 8.0) & self.max.cmpge(other.max - GRAZE / 8.0)).all()
    }

    /// The box around its part in a half-space. If there is none, it is inside out.
    pub fn within(&self, half: &HalfSpace) -> Self {
        let reach = (half.depth_of(self) + GRAZE / 8.0) / half.normal.abs().max(Vec3A::splat(1e-12));
        let rises = half.normal.cmpgt(Vec3A::ZERO);
        Self {
            min: Vec3A::select(rises, self.min.max(self.max - reach), self.min),
            max: Vec3A::select(rises, self.max, self.max.min(self.min + reach)),
        }
    }

    /// How large a part of this must be to count, along each axis. It is negative where this is flat.
    pub fn least_part(&self) -> Vec3A {
        (self.size() / 2.0 - GRAZE).min(Vec3A::splat(GRAZE))
    }

    pub fn exceeds(&self, least: Vec3A) -> bool {
        self.size().cmpgt(least).all()
    }

    /// Rounding may have turned it inside out where it is flat.
    pub fn mended(&self) -> Self {
        Self { min: self.min.min(self.max), max: self.max.max(self.min) }
    }
}

/// The lines through part of a source opening and then part of a later one.
#[derive(Clone, Copy)]
pub struct Beam {
    pub source: Span,
    pub pass: Span,
}

impl Beam {
    /// Between two openings of one cell.
    pub fn between(source: &Span, pass: &Span) -> Self {
        Self {
            source: Span { min: source.min, max: source.max.min(pass.max) },
            pass: Span { min: pass.min.max(source.min), max: pass.max },
        }
    }

    /// Whether its lines can do more than run along a plane.
    pub fn rises(&self) -> bool {
        (self.pass.max - self.source.min).cmpgt(Vec3A::splat(GRAZE)).all()
    }

    pub fn holds(&self, other: &Self) -> bool {
        self.source.holds(&other.source) && self.pass.holds(&other.pass)
    }

    pub fn union(&self, other: &Self) -> Self {
        Self { source: self.source.union(&other.source), pass: self.pass.union(&other.pass) }
    }
}

/// A beam, made ready to meet many openings.
pub struct Shaft {
    beam: Beam,
    /// The least and the greatest b - a, and their reciprocals.
    strides: [Vec3A; 2],
    inverses: [Vec3A; 2],
}

impl Shaft {
    pub fn new(beam: Beam) -> Self {
        let strides = [beam.pass.min - beam.source.max, beam.pass.max - beam.source.min]
            .map(|reach| reach.max(Vec3A::splat(1e-9)));
        Self { beam, strides, inverses: strides.map(Vec3A::recip) }
    }

    /// The part of a box that its lines reach, or else a box that is inside out.
    pub fn reach(&self, target: &Span) -> Span {
        let pass = &self.beam.pass;
        let [first, last] = self.range(target);
        Span {
            min: target.min.max(pass.min + self.strides[0] * first),
            max: target.max.min(pass.max + self.strides[1] * last),
        }
    }

    /// The part of its source from which lines reach a box.
    pub fn source_for(&self, target: &Span) -> Span {
        let (Beam { source, pass }, [first, last]) = (&self.beam, self.range(target));
        Span {
            min: source.min.max(pass.min - (target.max - pass.min).max(Vec3A::splat(1e-9)) / first.max(1e-20)),
            max: source.max.min(pass.max - (target.min - pass.max).max(Vec3A::ZERO) / last.max(1e-20)),
        }
    }

    /// Of s.
    fn range(&self, target: &Span) -> [f32; 2] {
        let pass = &self.beam.pass;
        [
            ((target.min - pass.max) * self.inverses[1]).max_element().max(0.0),
            ((target.max - pass.min + GRAZE / 8.0) * self.inverses[0]).min_element(),
        ]
    }
}
