//! Space as convex cells joined by openings, and which cells may see which.

pub(crate) mod file;
mod rows;

use std::ops::Range;

use bytemuck::{Pod, Zeroable};
use glam::{Vec3, Vec4};
use serde::{Deserialize, Serialize};
use transom_core::{Bounds, Id, Problem, ProblemKind, ReadError, Severity};

pub use self::rows::Rows;

/// The level setting that says whether a way out of the level is a leak, and its values.
pub const ENCLOSURE: &str = "enclosure";
pub const INDOOR: &str = "indoor";
pub const OUTDOOR: &str = "outdoor";

/// What lies on one side of a plane: a further split, a cell, or nothing that can be seen from a cell.
#[repr(transparent)]
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Pod, Zeroable, Serialize, Deserialize)]
pub struct Link(u32);

impl Link {
    pub const SOLID: Self = Self(u32::MAX);
    const CELL: u32 = 1 << 31;

    pub fn to_split(index: usize) -> Self {
        Self(index as u32)
    }

    pub fn to_cell(index: usize) -> Self {
        Self(index as u32 | Self::CELL)
    }

    pub fn split(self) -> Option<usize> {
        (self.0 & Self::CELL == 0).then_some(self.0 as usize)
    }

    pub fn cell(self) -> Option<usize> {
        (self.0 & Self::CELL != 0 && self != Self::SOLID).then_some((self.0 & !Self::CELL) as usize)
    }
}

#[repr(C)]
#[derive(Clone, Copy, Debug, PartialEq, Pod, Zeroable)]
pub struct Split {
    pub normal: Vec3,
    pub distance: f32,
    /// In front and behind. A split comes after those that it leads to.
    pub sides: [Link; 2],
}

impl Split {
    pub fn height_of(&self, point: Vec3) -> f32 {
        self.normal.dot(point) - self.distance
    }

    pub fn plane(&self) -> Vec4 {
        self.normal.extend(-self.distance)
    }
}

/// A convex polygon between two cells, or between a cell and a wall.
#[repr(C)]
#[derive(Clone, Copy, Debug, PartialEq, Pod, Zeroable)]
pub struct Border {
    pub between: Split,
    /// The first and the end of its corners in [`Cells::corners`].
    pub corners: [u32; 2],
}

#[derive(Clone, Debug, PartialEq)]
pub struct Cells {
    /// Well beyond all structure. No cell reaches outside.
    pub extent: Bounds,
    /// The space around the structure is made of cells too, as it is outdoors or in a level that leaks.
    pub is_open: bool,
    pub root: Link,
    pub splits: Vec<Split>,
    /// Of each cell.
    pub bounds: Vec<Bounds>,
    pub openings: Vec<Border>,
    /// With a cell in front.
    pub floors: Vec<Border>,
    pub corners: Vec<Vec3>,
}

/// No cells at all, so that nothing is culled.
impl Default for Cells {
    fn default() -> Self {
        let (splits, bounds, openings, floors, corners) = Default::default();
        let extent = Bounds::around(Vec3::ZERO, 0.0);
        Self { extent, is_open: false, root: Link::SOLID, splits, bounds, openings, floors, corners }
    }
}

/// The PVS was given up, since it would take too much work.
#[derive(Clone, Debug, PartialEq)]
pub struct TooComplex {
    /// Those that are best marked as detail, the smallest first.
    pub brushes: Vec<Id>,
}

impl TooComplex {
    const MOST_NAMED: usize = 3;

    pub fn problem(&self) -> Problem {
        let named = Vec::from_iter(self.brushes.iter().take(Self::MOST_NAMED).map(Id::to_string)).join(", ");
        let advice = match self.brushes.len() {
            0 => "Give its walls simpler shapes".into(),
            1..=Self::MOST_NAMED => format!("Mark these brushes as Detail: {named}"),
            count => format!("Mark {count} brushes as Detail: {named} and {} more", count - Self::MOST_NAMED),
        };
        let message = format!("The level is too complex for a PVS, so less is culled. {advice}");
        Problem {
            object: self.brushes.first().copied(),
            ..Problem::new(Severity::Warning, ProblemKind::PvsTooComplex, message)
        }
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Leak {
    pub entity: Id,
    /// From the entity, through the hole, to the outside.
    pub trail: Vec<Vec3>,
}

impl Leak {
    pub fn problem(&self, entity_label: &str) -> Problem {
        let message = format!("The level leaks: {entity_label} can reach the outside, so little is culled");
        Problem::new(Severity::Warning, ProblemKind::Leak, message).on(self.entity)
    }
}

#[derive(Clone, Debug, PartialEq)]
pub struct Visibility {
    pub cells: Cells,
    /// A sees B whenever B sees A.
    pub rows: Rows,
    /// Otherwise it is safe, but looser than it will be.
    pub is_refined: bool,
    pub leak: Option<Leak>,
    /// Why it has no rows. Packs do not keep this.
    pub too_complex: Option<TooComplex>,
    /// For each cell, its openings.
    exits: Vec<Vec<u32>>,
    /// For each cell and then for each split, the split that leads to it.
    parents: Vec<Option<u32>>,
    /// For each split, how many cells it leads to.
    cell_counts: Vec<u32>,
}

impl Visibility {
    /// Refuses what a query could not follow to an end.
    pub fn new(cells: Cells, rows: Rows, leak: Option<Leak>) -> Result<Self, ReadError> {
        let count = cells.bounds.len();
        // Were a split reached in two ways, a query could take exponential time.
        let mut is_reached = vec![false; cells.splits.len() + count];
        let links = cells.splits.iter().enumerate().flat_map(|(index, split)| split.sides.map(|link| (index, link)));
        let is_tree = links.chain([(cells.splits.len(), cells.root)]).all(|(from, link)| match link.split() {
            Some(to) => to < from && !std::mem::replace(&mut is_reached[to], true),
            None => link.cell().is_none_or(|cell| {
                cell < count && !std::mem::replace(&mut is_reached[cells.splits.len() + cell], true)
            }),
        });
        let is_sound = |border: &Border, sides: usize| {
            border.between.sides[..sides].iter().all(|side| side.cell().is_some_and(|cell| cell < count))
                && cells.corners.get(border.range()).is_some_and(|corners| corners.len() > 2)
        };
        let trail = leak.iter().flat_map(|leak| &leak.trail);
        if !(is_tree
            && cells.openings.iter().all(|opening| is_sound(opening, 2))
            && cells.floors.iter().all(|floor| is_sound(floor, 1))
            && cells.corners.iter().chain(trail).all(|corner| corner.is_finite())
            && rows.fit(count))
        {
            return Err(ReadError::new("its cells, openings and rows do not fit together"));
        }
        let mut exits = vec![Vec::new(); count];
        for (index, opening) in (0..).zip(&cells.openings) {
            opening.between.sides.iter().filter_map(|side| side.cell()).for_each(|cell| exits[cell].push(index));
        }
        let (mut parents, mut cell_counts) = (vec![None; count + cells.splits.len()], Vec::<u32>::new());
        for (index, split) in (0..).zip(&cells.splits) {
            for place in split.sides.iter().filter_map(|side| side.cell().or(side.split().map(|split| count + split))) {
                parents[place] = Some(index);
            }
            let under = |side: Link| side.split().map_or(side.cell().is_some().into(), |split| cell_counts[split]);
            cell_counts.push(split.sides.map(under).iter().sum());
        }
        Ok(Self { cells, rows, is_refined: true, leak, too_complex: None, exits, parents, cell_counts })
    }

    /// The splits that lead to a cell, from the last to the root.
    pub fn splits_above(&self, cell: usize) -> impl Iterator<Item = usize> {
        let above = |place: usize| self.parents[place].map(|split| split as usize);
        std::iter::successors(above(cell), move |split| above(self.count() + split))
    }

    pub fn cells_under(&self, split: usize) -> u32 {
        self.cell_counts[split]
    }

    pub fn count(&self) -> usize {
        self.exits.len()
    }

    pub fn corners(&self, border: &Border) -> &[Vec3] {
        &self.cells.corners[border.range()]
    }

    /// Each opening of a cell, by index, with the cell beyond it.
    pub fn exits(&self, cell: usize) -> impl Iterator<Item = (usize, usize)> {
        self.exits[cell].iter().filter_map(move |index| {
            let [front, back] = self.cells.openings[*index as usize].between.sides.map(Link::cell);
            Some((*index as usize, if front == Some(cell) { back? } else { front? }))
        })
    }

    /// None in a wall, outside a sealed level, and in a pocket that holds no entity.
    pub fn cell_at(&self, point: Vec3) -> Option<usize> {
        if self.cells.extent.distance_to(point) != 0.0 {
            return None;
        }
        let mut link = self.cells.root;
        while let Some(split) = link.split().map(|index| &self.cells.splits[index]) {
            link = split.sides[usize::from(split.height_of(point) < 0.0)];
        }
        link.cell()
    }

    /// Whether `test` passes any cell or wall that a box may touch. Only splits that pass it are looked into.
    pub fn any_touched(&self, bounds: Bounds, mut test: impl FnMut(Link) -> bool) -> bool {
        let (center, half) = (bounds.center(), bounds.size() / 2.0);
        let (mut next, mut waiting) = (Some(self.cells.root), Vec::new());
        while let Some(link) = next.take().or_else(|| waiting.pop()) {
            match (test(link), link.split()) {
                (true, None) => return true,
                (true, Some(index)) => {
                    let split = &self.cells.splits[index];
                    let (height, reach) = (split.height_of(center), half.dot(split.normal.abs()));
                    next = Some(split.sides[usize::from(height < 0.0)]);
                    waiting.extend((height.abs() <= reach).then(|| split.sides[usize::from(height >= 0.0)]));
                }
                (false, _) => {}
            }
        }
        false
    }

    /// The cells and walls that a box may touch.
    pub fn touched(&self, bounds: Bounds) -> Vec<Link> {
        let mut found = Vec::new();
        self.any_touched(bounds, |link| {
            found.extend(link.split().is_none().then_some(link));
            link.split().is_some()
        });
        found
    }

    pub fn count_seen_from(&self, cell: usize) -> usize {
        let row = self.rows.row(cell);
        if row.is_empty() { self.count() } else { row.iter().map(|[_, bits]| bits.count_ones() as usize).sum() }
    }

    pub fn sees(&self, from: usize, to: usize) -> bool {
        self.rows.sees(from, to)
    }

    /// Nothing is proved about a point that is in no cell.
    pub fn may_see(&self, from: Vec3, to: Vec3) -> bool {
        self.cell_at(from).zip(self.cell_at(to)).is_none_or(|(from, to)| self.sees(from, to))
    }
}

impl Border {
    fn range(&self) -> Range<usize> {
        self.corners[0] as usize..self.corners[1] as usize
    }
}
