//! From structure to visibility, reusing all that an earlier run has left which still holds.

use std::sync::Arc;

use transom_formats::Visibility;
use transom_formats::visibility::Leak;

use super::Progress;
use super::flood::flood;
use super::rows::Rows;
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
    let memory = &mut Memory::default();
    let tiling = dividers.iter().any(|it| !it.is_hint()).then(|| Tiling::new(dividers, memory))?;
    flood(&tiling.rough(memory), tiling.tight, structure).leak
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
        if dividers.iter().all(|it| it.is_hint()) {
            return None;
        }
        self.tiles.age();
        let mut tiling = Tiling::new(dividers.clone(), &mut self.tiles);
        let mut found = flood(&tiling.rough(&mut self.tiles), tiling.tight, structure);
        let leak = found.leak.take();
        if found.is_open && dividers.len() > MAX_IN_THE_OPEN {
            let worth = |it: &&Divider| if it.is_hint() { u64::MAX } else { it.largest_face().to_bits() };
            dividers.sort_by_cached_key(|it| std::cmp::Reverse(worth(it)));
            dividers.truncate(MAX_IN_THE_OPEN);
            tiling = Tiling::new(dividers, &mut self.tiles);
            found = flood(&tiling.rough(&mut self.tiles), tiling.tight, structure);
        }
        let space = tiling.fine(&found, &mut self.tiles);
        let cells = space.baked(tiling.extent, found.is_open);
        let answer = |rows| Visibility::new(cells.clone(), rows, leak.clone()).ok();
        if space.cells.len() > MAX_CELLS {
            return Some((answer(Vec::new())?, Effort { tiles: self.tiles.divided(), rows: 0 }));
        }
        self.rows.carry_over(&space);
        let effort = Effort { tiles: self.tiles.divided(), rows: self.rows.missing() };
        if effort.rows > 0 {
            if let Some(early) = early.filter(|_| !progress.is_cancelled()) {
                let mut loose = answer(self.rows.bits(&space))?;
                loose.is_refined = false;
                early(loose);
            }
            if !self.rows.fill(&space, progress) {
                return Some((answer(Vec::new())?, effort));
            }
        }
        (self.rows.missing() == 0).then(|| Some((answer(self.rows.bits(&space))?, effort)))?
    }
}
