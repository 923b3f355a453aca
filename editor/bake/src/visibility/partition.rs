//! Divides a box of space along walls, until each part is all open or all solid.

use glam::DVec3;
use transom_geometry::Plane;
use transom_scene::visibility::Link;

use super::budget::Budget;
use super::polygon::{self, Extent, Polygon, Region};
use super::space::{Cell, Space};

/// In choosing a plane, against 1 for being all wall: cutting every other, and being square to an axis.
const CUT_COST: f64 = 4.0;
const SQUARE_WORTH: f64 = 1.5;
/// Of cutting a region and making its borders, against 1 for testing a polygon against a plane.
const STEP_WORK: usize = 100;

/// A polygon that must end up between cells, and not within one.
pub struct Wall {
    plane: Plane,
    corners: Polygon,
    is_hint: bool,
}

impl Wall {
    pub fn new(plane: Plane, corners: Polygon, is_hint: bool) -> Self {
        let axis = plane.normal.abs().max_position();
        let plane = if plane.normal[axis] < 0.0 { plane.flipped() } else { plane };
        let is_square = plane.normal[axis] > 1.0 - 1e-14;
        let plane = if is_square { Plane::at(corners[0], DVec3::AXES[axis]) } else { plane };
        Self { plane, corners, is_hint }
    }

    /// The same for walls in one plane, however each was rounded.
    fn key(&self) -> [i64; 4] {
        (self.plane.normal.extend(self.plane.distance) * 1e6).round().as_i64vec4().into()
    }
}

pub trait Contents {
    /// How many planes are weighed for each split.
    const CANDIDATES: usize;

    /// Whether a region is certainly solid throughout. With `is_last`, no wall runs through it.
    fn is_solid(&self, region: &Region, cell: &Cell, is_last: bool) -> bool;

    /// Where to cut a cell that is so large that it would see too much.
    fn further_cut(&self, _: &Cell) -> Option<Plane> {
        None
    }
}

/// None if the budget runs out.
pub fn partition(
    extent: Extent,
    walls: impl Iterator<Item = Wall>,
    contents: &impl Contents,
    budget: &Budget,
) -> Option<Space> {
    let region = Region::new(extent);
    let mut walls: Vec<Wall> =
        walls.filter_map(|wall| Some(Wall { corners: region.clip(wall.corners)?, ..wall })).collect();
    walls.sort_by_cached_key(Wall::key);
    let mut planes = Vec::<Sheet>::new();
    for wall in walls {
        match planes.last_mut().filter(|last| last.key == wall.key()) {
            Some(last) => {
                last.is_hint |= wall.is_hint;
                last.pieces.push(wall.corners);
            }
            None => planes.push(Sheet {
                key: wall.key(),
                plane: wall.plane,
                is_hint: wall.is_hint,
                pieces: vec![wall.corners],
                area: 0.0,
            }),
        }
    }
    planes.iter_mut().for_each(Sheet::measure);
    let mut space = Space::SOLID;
    space.root = divide(&mut space, region, planes, contents, budget)?;
    Some(space)
}

/// The walls in one plane.
struct Sheet {
    key: [i64; 4],
    plane: Plane,
    pieces: Vec<Polygon>,
    area: f64,
    is_hint: bool,
}

impl Sheet {
    fn measure(&mut self) {
        self.area = self.pieces.iter().map(|piece| polygon::area(piece)).sum();
    }

    fn sides(&self, plane: &Plane) -> [bool; 2] {
        let each = self.pieces.iter().map(|piece| polygon::sides_of(piece, plane));
        each.fold([false; 2], |all, own| [all[0] | own[0], all[1] | own[1]])
    }

    fn cut(self, plane: &Plane) -> [Option<Self>; 2] {
        match self.sides(plane) {
            [false, false] => [None, None],
            [true, false] => [Some(self), None],
            [false, true] => [None, Some(self)],
            [true, true] => {
                let mut parts = [(); 2].map(|()| Self { pieces: Vec::new(), ..self });
                for piece in self.pieces {
                    parts.iter_mut().zip(polygon::cut(piece, plane)).for_each(|(part, cut)| part.pieces.extend(cut));
                }
                parts.iter_mut().for_each(Self::measure);
                parts.map(Some)
            }
        }
    }
}

fn divide<C: Contents>(
    space: &mut Space,
    region: Region,
    mut sheets: Vec<Sheet>,
    contents: &C,
    budget: &Budget,
) -> Option<Link> {
    let (sum, count) = region.corners().fold((DVec3::ZERO, 0.0), |(sum, count), corner| (sum + corner, count + 1.0));
    let cell = Cell { extent: polygon::extent_of(region.corners()), center: sum / count };
    sheets.sort_by(|a, b| b.is_hint.cmp(&a.is_hint).then(b.area.total_cmp(&a.area)));
    loop {
        let was_last = sheets.is_empty();
        let work =
            STEP_WORK + sheets.iter().map(|sheet| sheet.pieces.len()).sum::<usize>() * C::CANDIDATES.min(sheets.len());
        space.work += work;
        budget.spend(work)?;
        if contents.is_solid(&region, &cell, was_last) {
            return Some(Link::SOLID);
        }
        let cut = match was_last {
            true => contents.further_cut(&cell),
            false => Some(sheets.remove(choose(&region, &cell, &sheets, C::CANDIDATES)).plane),
        };
        let Some((plane, section)) = cut.and_then(|plane| Some((plane, region.section(&plane, cell.extent)?))) else {
            if was_last {
                space.cells.push(cell);
                return Some(Link::to_cell(space.cells.len() - 1));
            }
            continue;
        };
        let [mut front, mut back] = [Vec::new(), Vec::new()];
        for [ahead, behind] in sheets.into_iter().map(|sheet| sheet.cut(&plane)) {
            front.extend(ahead);
            back.extend(behind);
        }
        let [ahead, behind] = region.cut(&plane, &section);
        let sides = [divide(space, ahead, front, contents, budget)?, divide(space, behind, back, contents, budget)?];
        return Some(space.join(plane, section, sides));
    }
}

/// A plane that is mostly wall leaves small openings, and one that cuts few others leaves few cells.
fn choose(region: &Region, cell: &Cell, sheets: &[Sheet], candidates: usize) -> usize {
    if candidates == 1 || sheets.len() == 1 || sheets[0].is_hint {
        return 0;
    }
    let worth = |sheet: &Sheet| {
        let whole = region.section(&sheet.plane, cell.extent).map_or(0.0, |section| polygon::area(&section));
        let cut = sheets.iter().filter(|other| other.sides(&sheet.plane) == [true; 2]).count();
        let is_square = sheet.plane.normal.max_element() == 1.0;
        sheet.area / whole.max(1e-9) - CUT_COST * cut as f64 / sheets.len() as f64
            + if is_square { SQUARE_WORTH } else { 0.0 }
    };
    let weighed = sheets.iter().take(candidates).map(worth).enumerate();
    weighed.max_by(|a, b| a.1.total_cmp(&b.1).then(b.0.cmp(&a.0))).map_or(0, |(index, _)| index)
}
