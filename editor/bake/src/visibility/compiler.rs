//! From structure to visibility, reusing all that an earlier run has left which still holds.

use foldhash::HashSet;
use transom_core::Id;
use transom_jobs::Progress;
use transom_scene::Visibility;
use transom_scene::visibility::{self, Cells, Leak, TooComplex};

use super::detail::{self, Dividers};
use super::flood::{Flood, flood};
use super::rows::Rows;
use super::space::Space;
use super::structure::Structure;
use super::tiles::{Memory, Tiling};

/// In the open nearly every cell sees nearly every other, so only this many of the largest brushes occlude there.
const MAX_IN_THE_OPEN: usize = 500;
/// Each leaves out more brushes than the one before.
const ATTEMPTS: usize = 4;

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

/// None if nothing occludes.
fn dividers_of(structure: &Structure) -> Option<Dividers<'_>> {
    let dividers = Vec::from_iter(structure.dividers.iter().map(|(id, divider)| (*id, &**divider)));
    dividers.iter().any(|(_, divider)| !divider.is_hint()).then_some(dividers)
}

fn without<'a>(dividers: &Dividers<'a>, left_out: impl IntoIterator<Item = Id>) -> Dividers<'a> {
    let left_out = HashSet::from_iter(left_out);
    dividers.iter().filter(|(id, _)| !left_out.contains(id)).copied().collect()
}

pub fn leak(structure: &Structure) -> Option<Leak> {
    Division::of_level(&dividers_of(structure)?, structure, &mut Memory::default())?.flood.leak
}

/// Space divided along every face of some brushes, and what entities can reach of it.
struct Division<'a> {
    dividers: Dividers<'a>,
    tiling: Tiling<'a>,
    rough: Space,
    flood: Flood,
}

impl<'a> Division<'a> {
    /// None if it takes too much work.
    fn new(dividers: Dividers<'a>, structure: &Structure, memory: &mut Memory) -> Option<Self> {
        let tiling = Tiling::new(dividers.iter().map(|(_, divider)| *divider).collect(), memory)?;
        let rough = tiling.rough(memory)?;
        Some(Self { flood: flood(&rough, tiling.tight, structure), dividers, tiling, rough })
    }

    /// Without the rubble that seals nothing.
    fn of_level(all: &Dividers<'a>, structure: &Structure, memory: &mut Memory) -> Option<Self> {
        let rubble = detail::rubble(all);
        let rest = without(all, rubble.iter().copied());
        if rubble.is_empty() || rest.iter().all(|(_, divider)| divider.is_hint()) {
            return Self::new(all.clone(), structure, memory);
        }
        let cleared = Self::new(rest, structure, memory)?;
        if cleared.flood.leak.is_none() {
            return Some(cleared);
        }
        let Some(whole) = Self::new(all.clone(), structure, memory) else { return Some(cleared) };
        if whole.flood.is_open {
            return Some(Self { flood: Flood { leak: whole.flood.leak, ..cleared.flood }, ..cleared });
        }
        let loose = whole.loose().into_iter().map(|(id, _)| id).filter(|id| rubble.binary_search(id).is_ok());
        whole.leaving_out(loose, structure, memory).or(Some(whole))
    }

    /// Those that seal nothing.
    fn loose(&self) -> Dividers<'a> {
        self.dividers.iter().filter(|(_, brush)| !detail::seals(brush, &self.rough, &self.flood)).copied().collect()
    }

    /// None if that changes nothing, leaves nothing or opens the level.
    fn leaving_out(
        &self,
        ids: impl IntoIterator<Item = Id>,
        structure: &Structure,
        memory: &mut Memory,
    ) -> Option<Self> {
        let rest = Some(without(&self.dividers, ids)).filter(|rest| (1..self.dividers.len()).contains(&rest.len()))?;
        Self::new(rest, structure, memory).filter(|simpler| self.flood.is_open || !simpler.flood.is_open)
    }

    fn in_the_open(self, structure: &Structure, memory: &mut Memory) -> Option<Self> {
        if !self.flood.is_open || self.dividers.len() <= MAX_IN_THE_OPEN {
            return Some(self);
        }
        let mut largest = self.dividers;
        // Hints and doors all stay.
        largest.sort_by_key(|(_, divider)| std::cmp::Reverse((divider.is_hint(), divider.largest_face.to_bits())));
        largest.truncate(MAX_IN_THE_OPEN + largest.partition_point(|(_, divider)| divider.is_hint()));
        Self::new(largest, structure, memory)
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
        let all = dividers_of(structure)?;
        self.tiles.age();
        let mut division = Division::of_level(&all, structure, &mut self.tiles).or_else(|| {
            let rest = without(&all, detail::least_worth(all.clone()));
            Division::new(Some(rest).filter(|rest| !rest.is_empty())?, structure, &mut self.tiles)
        });
        let leak = division.as_mut().and_then(|division| division.flood.leak.take());
        division = division.and_then(|division| division.in_the_open(structure, &mut self.tiles));
        let (mut effort, mut cells, mut advice) = (Effort::default(), Cells::default(), None);
        for _ in 0..ATTEMPTS {
            let Some(tried) = division else { break };
            if let Some(space) = tried.tiling.fine(&tried.flood, &mut self.tiles) {
                cells = space.baked(tried.tiling.extent, tried.flood.is_open);
                self.rows.carry_over(&space);
                effort = Effort { tiles: self.tiles.divided(), rows: self.rows.missing() };
                if let Some(early) = early.filter(|_| effort.rows > 0 && !progress.is_cancelled()) {
                    let mut loose = Visibility::new(cells.clone(), self.rows.matrix(), leak.clone()).ok()?;
                    loose.is_refined = false;
                    early(loose);
                }
                if self.rows.fill(&space, tried.dividers.len(), progress) {
                    let rows = (self.rows.missing() == 0).then(|| self.rows.matrix())?;
                    return Some((Visibility::new(cells, rows, leak).ok()?, effort));
                }
            }
            let left_out = advice.insert(detail::least_worth(tried.loose()));
            division = tried.leaving_out(left_out.iter().copied(), structure, &mut self.tiles);
        }
        let mut given_up = Visibility::new(cells, visibility::Rows::default(), leak).ok()?;
        given_up.too_complex = Some(TooComplex { brushes: advice.unwrap_or_else(|| detail::least_worth(all)) });
        Some((given_up, effort))
    }
}
