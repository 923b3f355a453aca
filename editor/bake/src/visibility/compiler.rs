//! From structure to visibility, reusing all that an earlier run has left which still holds.

use std::sync::Arc;

use transom_jobs::Progress;
use transom_scene::Visibility;
use transom_scene::visibility::{Leak, TooComplex};

use super::budget::best_as_detail;
use super::flood::{Flood, flood};
use super::rows::Rows;
use super::space::Space;
use super::structure::{Divider, Structure};
use super::tiles::{Memory, Tiling};

/// In the open nearly every cell sees nearly every other, so only this many of the largest brushes occlude there.
const MAX_IN_THE_OPEN: usize = 500;
/// With more there are no rows, and a view has only its own walk through the openings to go by.
const MAX_CELLS: usize = 20_000;

/// What a run had to do anew.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Effort {
    pub tiles: usize,
    /// There are four for each cell.
    pub rows: usize,
}

#[derive(Default)]
pub struct Compiler {
    tiles: Memory,
    rows: Rows,
}

pub fn leak(structure: &Structure) -> Option<Leak> {
    let dividers = Vec::from_iter(structure.dividers.values().map(Arc::as_ref));
    if dividers.iter().all(|divider| divider.is_hint()) {
        return None;
    }
    Division::new(dividers, structure, &mut Memory::default())?.flood.leak
}

/// Space divided along every face of some brushes, and what entities can reach of it.
struct Division<'a> {
    tiling: Tiling<'a>,
    rough: Space,
    flood: Flood,
}

impl<'a> Division<'a> {
    /// None if it takes too much work.
    fn new(dividers: Vec<&'a Divider>, structure: &Structure, memory: &mut Memory) -> Option<Self> {
        let tiling = Tiling::new(dividers, memory)?;
        let rough = tiling.rough(memory)?;
        Some(Self { flood: flood(&rough, tiling.tight, structure), tiling, rough })
    }
}

impl Compiler {
    /// None if it was cancelled, or nothing occludes. If refining takes any work, `early` first gets a safe answer.
    pub fn run(
        &mut self,
        structure: &Structure,
        progress: &Progress,
        early: Option<&dyn Fn(Visibility)>,
    ) -> Option<(Visibility, Effort)> {
        let mut dividers = Vec::from_iter(structure.dividers.values().map(Arc::as_ref));
        if dividers.iter().all(|divider| divider.is_hint()) {
            return None;
        }
        self.tiles.age();
        let mut division = Division::new(dividers.clone(), structure, &mut self.tiles);
        let leak = division.as_mut().and_then(|division| division.flood.leak.take());
        if division.as_ref().is_some_and(|division| division.flood.is_open) && dividers.len() > MAX_IN_THE_OPEN {
            let worth =
                |divider: &&Divider| if divider.is_hint() { u64::MAX } else { divider.largest_face().to_bits() };
            dividers.sort_by_cached_key(|divider| std::cmp::Reverse(worth(divider)));
            dividers.truncate(MAX_IN_THE_OPEN);
            division = Division::new(dividers, structure, &mut self.tiles);
        }
        let space = division.as_ref().and_then(|division| division.tiling.fine(&division.flood, &mut self.tiles));
        let cells = (division.as_ref().zip(space.as_ref()))
            .map(|(division, space)| space.baked(division.tiling.extent, division.flood.is_open))
            .unwrap_or_default();
        let answer = |rows| Visibility::new(cells.clone(), rows, leak.clone()).ok();
        let mut effort = Effort { tiles: self.tiles.divided(), rows: 0 };
        let give_up = |effort| {
            let divided = division.as_ref().map(|division| (&division.rough, &division.flood));
            let mut without_rows = answer(Vec::new())?;
            without_rows.too_complex = Some(TooComplex { brushes: best_as_detail(structure, divided) });
            Some((without_rows, effort))
        };
        let Some(space) = space.filter(|space| space.cells.len() <= MAX_CELLS) else { return give_up(effort) };
        self.rows.carry_over(&space);
        effort.rows = self.rows.missing();
        if let Some(early) = early
            && effort.rows > 0
            && !progress.is_cancelled()
        {
            let mut loose = answer(self.rows.bits(&space))?;
            loose.is_refined = false;
            early(loose);
        }
        if !self.rows.fill(&space, progress) {
            return give_up(effort);
        }
        (self.rows.missing() == 0).then(|| Some((answer(self.rows.bits(&space))?, effort)))?
    }
}
