//! Space is first cut along a fixed grid, so that an edit changes only the tiles that it touches.

use std::collections::HashMap;
use std::sync::Arc;

use glam::DVec3;
use rayon::prelude::*;
use transom_geometry::Plane;
use transom_scene::visibility::Link;
use xxhash_rust::xxh3::{Xxh3, xxh3_64_with_seed};

use super::budget::Budget;
use super::flood::Flood;
use super::partition::{Contents, Wall, partition};
use super::polygon::{self, Extent, ON_PLANE, Region};
use super::space::{Border, Cell, Space, Split};
use super::structure::Divider;

/// A tile in which more brushes have corners is cut in two.
const MAX_BRUSHES: usize = 10;
/// The finest grid that tiles are cut along is 2 to this power, in metres.
const FINEST: i32 = 1;
/// In a sealed level a longer cell, in metres, is cut in two, unless that would make many more cells than the second.
const LONGEST_CELL: f64 = 6.0;
const MAX_SLICES: f64 = 500.0;
/// Of the space around the structure, in metres.
const MARGIN: f64 = 32.0;
/// What dividing all tiles once may take: a few seconds, and ten times what a real map takes for each brush.
const MAX_WORK: usize = 40_000_000;
const MAX_WORK_A_BRUSH: usize = 10_000;

struct Tile<'a> {
    extent: Extent,
    dividers: Vec<&'a Divider>,
    key: u64,
}

enum Plan {
    Tile(usize),
    /// The halves in front and behind.
    Cut {
        extent: Extent,
        axis: usize,
        at: f64,
        halves: Box<[Plan; 2]>,
    },
}

/// Where two tiles meet: the one in front, and the one behind.
struct Seam {
    tiles: [usize; 2],
    axis: usize,
    section: Extent,
}

/// What has been made, by a hash of all that went into each.
struct Kept<T> {
    now: HashMap<u64, Arc<T>>,
    before: HashMap<u64, Arc<T>>,
    made: usize,
}

impl<T> Default for Kept<T> {
    fn default() -> Self {
        Self { now: HashMap::new(), before: HashMap::new(), made: 0 }
    }
}

impl<T: Send + Sync> Kept<T> {
    fn age(&mut self) {
        std::mem::swap(&mut self.now, &mut self.before);
        self.now.clear();
        self.made = 0;
    }

    fn get(&self, key: &u64) -> Option<&Arc<T>> {
        self.before.get(key).or_else(|| self.now.get(key))
    }

    /// None if any cannot be made.
    fn get_all(&mut self, keys: &[u64], make: impl Fn(usize) -> Option<T> + Sync) -> Option<Vec<Arc<T>>> {
        let mut all = Vec::from_iter(keys.iter().map(|key| self.get(key).cloned()));
        let missing = Vec::from_iter(all.iter_mut().enumerate().filter(|(_, slot)| slot.is_none()));
        self.made += missing.len();
        missing.into_par_iter().with_max_len(2).try_for_each(|(index, slot)| {
            *slot = Some(make(index)?.into());
            Some(())
        })?;
        let all = Vec::from_iter(all.into_iter().flatten());
        self.now.extend(keys.iter().copied().zip(all.iter().cloned()));
        Some(all)
    }
}

#[derive(Default)]
pub struct Memory {
    tiles: Kept<Space>,
    seams: Kept<Vec<Border>>,
}

impl Memory {
    /// Forgets what has not been used since the last time.
    pub fn age(&mut self) {
        self.tiles.age();
        self.seams.age();
    }

    /// None if that takes more work than `limit`, with the tiles that are kept.
    fn divide_all(
        &mut self,
        keys: &[u64],
        limit: usize,
        divide: impl Fn(usize, &Budget) -> Option<Space> + Sync,
    ) -> Option<Vec<Arc<Space>>> {
        let budget = Budget::new(limit);
        budget.spend(keys.iter().filter_map(|key| self.tiles.get(key)).map(|tile| tile.work).sum())?;
        self.tiles.get_all(keys, |index| divide(index, &budget))
    }

    /// How many tiles were divided since then.
    pub fn divided(&self) -> usize {
        self.tiles.made
    }
}

pub struct Tiling<'a> {
    /// Around the structure itself, and around all the tiles.
    pub tight: Extent,
    pub extent: Extent,
    plan: Plan,
    tiles: Vec<Tile<'a>>,
    seams: Vec<Seam>,
    /// Each tile divided along every face, whether or not that can be seen.
    rough: Vec<Arc<Space>>,
    max_work: usize,
}

impl<'a> Tiling<'a> {
    /// None if it takes too much work, as for the others here.
    pub fn new(dividers: Vec<&'a Divider>, memory: &mut Memory) -> Option<Self> {
        let max_work = MAX_WORK + MAX_WORK_A_BRUSH * dividers.len();
        let tight = polygon::extent_of(dividers.iter().flat_map(|divider| divider.extent));
        let extent =
            [(tight[0] / MARGIN).floor() - 1.0, (tight[1] / MARGIN).ceil() + 1.0].map(|corner| corner * MARGIN);
        let mut tiles = Vec::new();
        let plan = Plan::new(extent, dividers, &mut tiles);
        let rough =
            memory.divide_all(&Vec::from_iter(tiles.iter().map(|tile| tile.key)), max_work, |index, budget| {
                let tile = &tiles[index];
                partition(tile.extent, tile.dividers.iter().flat_map(|divider| divider.walls()), tile, budget)
            })?;
        let mut seams = Vec::new();
        plan.add_seams(&mut seams);
        Some(Self { tight, extent, plan, tiles, seams, rough, max_work })
    }

    /// All open space, for finding what can be reached.
    pub fn rough(&self, memory: &mut Memory) -> Option<Space> {
        self.assemble(&self.rough, &Vec::from_iter(self.tiles.iter().map(|tile| tile.key)), false, memory)
    }

    /// The cells of each tile follow those of the tile before. Of the borders with walls it has only floors, if any.
    fn assemble(&self, tiles: &[Arc<Space>], keys: &[u64], has_floors: bool, memory: &mut Memory) -> Option<Space> {
        let key = |seam: &Seam| xxh3_64_with_seed(&keys[seam.tiles[0]].to_le_bytes(), keys[seam.tiles[1]]);
        let seams = memory.seams.get_all(&Vec::from_iter(self.seams.iter().map(key)), |index| {
            let Seam { tiles: pair, axis, section } = self.seams[index];
            let plane = Plane::at(section[0], DVec3::AXES[axis]);
            Some(Space::seam(pair.map(|tile| &*tiles[tile]), plane, polygon::rectangle(section, axis, plane.distance)))
        })?;
        let mut space = Space::SOLID;
        let moves = Vec::from_iter(tiles.iter().map(|tile| space.append(tile)));
        let within = tiles.iter().enumerate().map(|(index, tile)| ([index; 2], &tile.borders));
        for (pair, borders) in
            within.chain(self.seams.iter().zip(&seams).map(|(seam, borders)| (seam.tiles, &**borders)))
        {
            let wanted = borders.iter().filter(|border| border.cells().is_some() || has_floors && border.is_floor());
            space
                .borders
                .extend(wanted.map(|border| border.between([0, 1].map(|side| moves[pair[side]](border.sides[side])))));
        }
        space.root = self.plan.add_splits(&mut space.splits, &|index| moves[index](tiles[index].root));
        Some(space)
    }

    /// The space that fills the reached cells of [`Self::rough`], divided only along the walls that bound it.
    pub fn fine(&self, Flood { reached, is_open, .. }: &Flood, memory: &mut Memory) -> Option<Space> {
        let mut rest = &reached[..];
        let cells = self.rough.iter().flat_map(|rough| &rough.cells).zip(reached).filter(|(_, reached)| **reached);
        let volume: f64 = cells.map(|(cell, _)| (cell.extent[1] - cell.extent[0]).element_product()).sum();
        // In steps, so that an edit seldom changes it.
        let longest =
            if *is_open { f64::MAX } else { (volume / MAX_SLICES).cbrt().log2().ceil().exp2().max(LONGEST_CELL) };
        let fills = self.rough.iter().map(|rough| Fill {
            rough,
            longest,
            reached: rest.split_off(..rough.cells.len()).unwrap_or_default(),
        });
        let fills = Vec::from_iter(fills);
        let key = |(fill, tile): (&Fill, &Tile)| {
            xxh3_64_with_seed(bytemuck::cast_slice(fill.reached), tile.key ^ fill.longest.to_bits())
        };
        let keys = Vec::from_iter(fills.iter().zip(&self.tiles).map(key));
        let fine = memory.divide_all(&keys, self.max_work, |index, budget| {
            let (fill, tile) = (&fills[index], &self.tiles[index]);
            let hints = tile.dividers.iter().filter(|divider| divider.is_hint()).flat_map(|divider| divider.walls());
            partition(tile.extent, fill.walls().chain(hints), fill, budget)
        })?;
        self.assemble(&fine, &keys, true, memory)
    }
}

impl Plan {
    fn new<'a>(extent @ [min, max]: Extent, dividers: Vec<&'a Divider>, tiles: &mut Vec<Tile<'a>>) -> Self {
        // Counting corners keeps a stack of large brushes from being tiled finely all over.
        let holds = |corner: &DVec3| corner.cmpge(min).all() && corner.cmple(max).all();
        let mut cornered = dividers.iter().filter(|divider| divider.corners().any(holds));
        let Some((axis, at)) = cornered.nth(MAX_BRUSHES).and_then(|_| coarsest_grid_line(extent)) else {
            let mut hasher = Xxh3::new();
            hasher.update(bytemuck::cast_slice(&extent));
            for divider in &dividers {
                hasher.update(&divider.key.to_le_bytes());
            }
            tiles.push(Tile { extent, dividers, key: hasher.digest() });
            return Self::Tile(tiles.len() - 1);
        };
        let halves = [0, 1].map(|end| {
            let mut half = extent;
            half[end][axis] = at;
            let reaches =
                |divider: &&Divider| divider.extent[1][axis] > half[0][axis] && divider.extent[0][axis] < half[1][axis];
            Self::new(half, dividers.iter().copied().filter(reaches).collect(), tiles)
        });
        Self::Cut { extent, axis, at, halves: halves.into() }
    }

    fn add_seams(&self, seams: &mut Vec<Seam>) {
        let Self::Cut { extent, axis, at, halves } = self else { return };
        let mut whole = *extent;
        (whole[0][*axis], whole[1][*axis]) = (*at, *at);
        halves[0].share_out(whole, &mut |front, piece| {
            halves[1]
                .share_out(piece, &mut |back, section| seams.push(Seam { tiles: [front, back], axis: *axis, section }))
        });
        for half in halves.iter() {
            half.add_seams(seams);
        }
    }

    /// Gives each tile its part of a rectangle on the outside of them all.
    fn share_out(&self, piece: Extent, give: &mut dyn FnMut(usize, Extent)) {
        match *self {
            Self::Tile(index) => give(index, piece),
            Self::Cut { axis, at, ref halves, .. } => {
                let [mut front, mut back] = [piece; 2];
                (front[0][axis], back[1][axis]) = (piece[0][axis].max(at), piece[1][axis].min(at));
                let parts = [(piece[1][axis] > at).then_some(front), (piece[0][axis] < at).then_some(back)];
                halves
                    .iter()
                    .zip(parts)
                    .for_each(|(half, part)| part.into_iter().for_each(|piece| half.share_out(piece, give)));
            }
        }
    }

    fn add_splits(&self, splits: &mut Vec<Split>, root_of: &impl Fn(usize) -> Link) -> Link {
        let (plane, sides) = match self {
            Self::Tile(index) => return root_of(*index),
            Self::Cut { axis, at, halves, .. } => (
                Plane { normal: DVec3::AXES[*axis], distance: *at },
                halves.each_ref().map(|half| half.add_splits(splits, root_of)),
            ),
        };
        if sides == [Link::SOLID; 2] {
            return Link::SOLID;
        }
        splits.push(Split { plane, sides });
        Link::to_split(splits.len() - 1)
    }
}

/// It depends on the box so little that a level can grow without its inner tiles changing.
fn coarsest_grid_line([min, max]: Extent) -> Option<(usize, f64)> {
    let lines = (FINEST..20).rev().flat_map(|power| [0, 2, 1].map(|axis| (axis, 2f64.powi(power))));
    lines.map(|(axis, step)| (axis, ((min[axis] / step).floor() + 1.0) * step)).find(|(axis, at)| *at < max[*axis])
}

impl Contents for Tile<'_> {
    const CANDIDATES: usize = 1;

    fn is_solid(&self, region: &Region, cell: &Cell, _: bool) -> bool {
        const SLACK: f64 = ON_PLANE * 4.0;
        let [min, max] = [cell.extent[0] + SLACK, cell.extent[1] - SLACK];
        let mut around = self
            .dividers
            .iter()
            .filter(|divider| divider.extent[0].cmple(min).all() && divider.extent[1].cmpge(max).all());
        around.any(|divider| region.corners().all(|corner| divider.holds(corner, SLACK)))
    }
}

/// Which cells of a roughly divided tile are part of the level.
struct Fill<'a> {
    rough: &'a Space,
    reached: &'a [bool],
    /// Of a cell, along any axis.
    longest: f64,
}

impl Fill<'_> {
    fn has(&self, cell: Option<usize>) -> bool {
        cell.is_some_and(|cell| self.reached[cell])
    }

    fn walls(&self) -> impl Iterator<Item = Wall> {
        let walls = self
            .rough
            .borders
            .iter()
            .filter(|border| self.has(border.sides[0].cell()) != self.has(border.sides[1].cell()));
        walls.map(|border| Wall::new(border.plane, border.corners.to_vec(), false))
    }
}

impl Contents for Fill<'_> {
    const CANDIDATES: usize = 16;

    fn further_cut(&self, &Cell { extent: [min, max], .. }: &Cell) -> Option<Plane> {
        let axis = (max - min).max_position();
        (max[axis] - min[axis] > self.longest).then(|| Plane::at(min.midpoint(max).round(), DVec3::AXES[axis]))
    }

    fn is_solid(&self, region: &Region, cell: &Cell, is_last: bool) -> bool {
        // A vote, since one point might lie in a sliver that rounding has left behind.
        let shares = [0.0, 0.31, 0.43, 0.57, 0.69];
        let points = region.corners().step_by(3).zip(shares).map(|(corner, share)| cell.center.lerp(corner, share));
        is_last && points.map(|point| if self.has(self.rough.cell_at(point)) { 1 } else { -1 }).sum::<i32>() < 0
    }
}
