//! Which cells a line can reach from a cell.
//!
//! Lines are taken one octant of directions at a time, so that they only ever move forward through the cells. From
//! each opening a sweep carries one beam for each later opening, merging those that arrive by different routes.
//! A merged beam holds all the lines of its parts, so nothing visible is lost, and no route is ever listed.

use std::ops::Range;

use glam::{DVec3, Vec3A};

use super::budget::Budget;
use super::polygon;
use super::shaft::{Beam, HalfSpace, Shaft, Span};
use super::space::{Border, Space};

/// The other four hold the same lines, backwards.
pub const OCTANTS: [DVec3; 4] =
    [DVec3::new(1.0, 1.0, 1.0), DVec3::new(-1.0, 1.0, 1.0), DVec3::new(1.0, 1.0, -1.0), DVec3::new(-1.0, 1.0, -1.0)];

/// An opening, in a direction that the octant's lines can cross it in.
#[derive(Clone)]
struct Passage {
    span: Span,
    least: Vec3A,
    ahead: HalfSpace,
    /// In [`Octant::limits`]: what its box leaves unsaid about its shape.
    limits: Range<u32>,
    is_slanted: bool,
    /// The rank of the cell that it leads to.
    to: u32,
}

/// A space, mirrored so that the octant's lines rise along every axis. Its cells are ranked from first to last.
pub struct Octant {
    cells: Vec<u32>,
    ranks: Vec<u32>,
    /// In order of the rank that they lead from.
    passages: Vec<Passage>,
    /// By rank, where its passages start.
    starts: Vec<u32>,
    limits: Vec<HalfSpace>,
}

impl Octant {
    pub fn new(space: &Space, signs: DVec3) -> Self {
        let cells = space.cells_along(signs);
        let mut ranks = vec![0; cells.len()];
        (0..).zip(&cells).for_each(|(rank, cell)| ranks[*cell as usize] = rank);
        let mut ways = Vec::new();
        for (border, [front, back]) in space.borders.iter().filter_map(|border| Some((border, border.cells()?))) {
            let both = [(back, front, 1.0), (front, back, -1.0)].into_iter();
            let forward = both.filter(|(.., sign)| (border.plane.normal * signs * *sign).max_element() > 1e-9);
            ways.extend(forward.map(|(from, to, sign)| (ranks[from], ranks[to], border, sign)));
        }
        // Those in one side of a cell come together.
        ways.sort_by_key(|way| (way.0, way.2.plane.normal.to_array().map(f64::to_bits)));
        let mut starts = vec![0; cells.len() + 1];
        for way in &ways {
            starts[way.0 as usize + 1] += 1;
        }
        (1..starts.len()).for_each(|rank| starts[rank] += starts[rank - 1]);
        let mut limits = Vec::new();
        let passages =
            ways.iter().map(|&(_, to, border, sign)| Passage::new(border, sign, signs, to, &mut limits)).collect();
        Self { cells, ranks, passages, starts, limits }
    }

    fn exits(&self, rank: u32) -> Range<usize> {
        self.starts[rank as usize] as usize..self.starts[rank as usize + 1] as usize
    }

    fn trimmed(&self, span: Span, passage: &Passage) -> Option<Span> {
        let limits = &self.limits[passage.limits.start as usize..passage.limits.end as usize];
        let counts = |span: &Span| span.exceeds(passage.least);
        limits
            .iter()
            .try_fold(Some(span).filter(counts)?, |span, limit| Some(span.within(limit)).filter(counts))
            .map(|opening| opening.mended())
    }

    /// What is left of a beam from `source` to `exit`, once the shapes of both are counted.
    fn narrowed(&self, mut beam: Beam, source: &Passage, exit: &Passage) -> Option<Beam> {
        if !source.ahead.meets(&beam.pass) || !exit.ahead.flipped().meets(&beam.source) {
            return None;
        }
        if source.is_slanted {
            beam.pass = beam.pass.within(&source.ahead);
        }
        if exit.is_slanted {
            beam.source = beam.source.within(&exit.ahead.flipped());
        }
        Some(Beam { source: self.trimmed(beam.source, source)?, pass: self.trimmed(beam.pass, exit)? })
            .filter(Beam::rises)
    }
}

impl Passage {
    fn new(border: &Border, sign: f64, signs: DVec3, to: u32, limits: &mut Vec<HalfSpace>) -> Self {
        let half = |normal: DVec3, on: DVec3| HalfSpace {
            normal: (normal * signs).as_vec3a(),
            distance: normal.dot(on) as f32,
        };
        let is_slanted = |normal: DVec3| normal.abs().max_element() < 1.0 - 1e-10;
        let (normal, middle, first) =
            (border.plane.normal * sign, polygon::center(&border.corners), limits.len() as u32);
        let ahead = half(normal, middle);
        for (from, to) in polygon::edges(if border.is_rectangle { &[] } else { &border.corners })
            .filter(|(from, to)| from.distance_squared(*to) > 1e-4)
        {
            let inward = (to - from).cross(normal).normalize();
            if is_slanted((to - from).normalize()) && (!is_slanted(normal) || is_slanted(inward)) {
                limits.push(half(inward * inward.dot(middle - from).signum(), from));
            }
        }
        if is_slanted(normal) {
            limits.extend([ahead, ahead.flipped()]);
        }
        let [min, max] = border.extent.map(|corner| (corner * signs).as_vec3a());
        let span = Span { min, max }.mended();
        Self {
            span,
            least: span.least_part(),
            ahead,
            limits: first..limits.len() as u32,
            is_slanted: is_slanted(normal),
            to,
        }
    }

    /// Openings in one side of a cell see much the same, so one sweep does for them all.
    fn is_swept_with(&self, other: &Self) -> bool {
        !self.is_slanted && (self.ahead.normal, self.ahead.distance) == (other.ahead.normal, other.ahead.distance)
    }

    /// No line crosses both.
    fn opposes(&self, other: &Self) -> bool {
        self.ahead.normal.dot(other.ahead.normal) < -1.0 + 1e-7
    }
}

/// All the memory that sweeps need, so that none allocates.
#[derive(Default)]
pub struct Sweep {
    /// By passage, as is the next: a bit for each whose beam has yet to be carried on.
    beams: Vec<Option<Beam>>,
    waiting: Vec<u64>,
    /// No earlier word of `waiting` has a bit set, and none from the second on.
    words: [usize; 2],
    used: Vec<u32>,
    /// By rank, and as a list.
    is_seen: Vec<bool>,
    seen: Vec<u32>,
    work: usize,
}

/// The cells that an octant's lines may reach from a cell, itself included.
#[derive(Clone)]
pub struct Row {
    pub cells: Vec<u32>,
    /// How many times a beam was clipped to find them.
    pub work: usize,
}

impl Sweep {
    /// None if the budget runs out, after which the sweep is of no more use.
    pub fn row(&mut self, octant: &Octant, cell: usize, budget: &Budget) -> Option<Row> {
        self.beams.resize(self.beams.len().max(octant.passages.len()), None);
        self.waiting.resize(self.beams.len().div_ceil(64), 0);
        self.is_seen.resize(octant.cells.len(), false);
        self.see(octant.ranks[cell]);
        let mut work = 0;
        let exits = &octant.passages[octant.exits(octant.ranks[cell])];
        for side in exits.chunk_by(Passage::is_swept_with) {
            self.run(octant, side);
            work += self.work;
            budget.spend(std::mem::take(&mut self.work))?;
        }
        self.seen.iter().for_each(|rank| self.is_seen[*rank as usize] = false);
        Some(Row { cells: self.seen.drain(..).map(|rank| octant.cells[rank as usize]).collect(), work })
    }

    fn see(&mut self, rank: u32) {
        if !std::mem::replace(&mut self.is_seen[rank as usize], true) {
            self.seen.push(rank);
        }
    }

    fn run(&mut self, octant: &Octant, sources: &[Passage]) {
        self.words = [usize::MAX, 0];
        for source in sources {
            self.see(source.to);
            for index in octant.exits(source.to) {
                let exit = &octant.passages[index];
                if let Some(beam) = octant.narrowed(Beam::between(&source.span, &exit.span), source, exit)
                    && !exit.opposes(source)
                {
                    self.arrive(index, exit, beam);
                }
            }
        }
        let merged = |all: Passage, next: &Passage| Passage { least: all.least.min(next.least), limits: 0..0, ..all };
        let source = &sources[1..].iter().fold(sources[0].clone(), merged);
        while let Some(index) = self.next_waiting() {
            let Some(shaft) = self.beams[index].map(Shaft::new) else { continue };
            let entry = &octant.passages[index];
            self.work += octant.exits(entry.to).len();
            for next in octant.exits(entry.to) {
                let exit = &octant.passages[next];
                let Some(mut pass) = octant.trimmed(shaft.reach(&exit.span), exit) else { continue };
                if exit.opposes(entry) || exit.opposes(source) || !entry.ahead.meets(&pass) {
                    continue;
                }
                if entry.is_slanted {
                    pass = pass.within(&entry.ahead).mended();
                }
                if let Some(beam) = octant.narrowed(Beam { source: shaft.source_for(&pass), pass }, source, exit) {
                    self.arrive(next, exit, beam);
                }
            }
        }
        self.used.drain(..).for_each(|index| self.beams[index as usize] = None);
    }

    fn arrive(&mut self, index: usize, passage: &Passage, beam: Beam) {
        match &mut self.beams[index] {
            Some(known) if known.holds(&beam) => return,
            Some(known) => *known = known.union(&beam),
            unknown => {
                *unknown = Some(beam);
                self.used.push(index as u32);
                self.see(passage.to);
            }
        }
        self.waiting[index / 64] |= 1 << (index % 64);
        self.words = [self.words[0].min(index / 64), self.words[1].max(index / 64 + 1)];
    }

    /// The earliest, so that most beams are whole by the time that they are carried on.
    fn next_waiting(&mut self) -> Option<usize> {
        self.words[0] = (self.words[0]..self.words[1]).find(|word| self.waiting[*word] != 0)?;
        let word = &mut self.waiting[self.words[0]];
        let bit = word.trailing_zeros() as usize;
        *word &= *word - 1;
        Some(self.words[0] * 64 + bit)
    }
}
