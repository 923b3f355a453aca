//! A tree of planes with its cells and the polygons between them, in double precision.

use std::sync::Arc;

use glam::DVec3;
use transom_core::Bounds;
use transom_geometry::Plane;
use transom_scene::visibility::{self, Cells, Link};

use super::polygon::{self, Extent, Polygon};

/// A wall that faces up more than this is a floor.
const FLOOR_SLOPE: f64 = 0.6;

#[derive(Clone, Copy)]
pub struct Split {
    pub plane: Plane,
    /// In front and behind.
    pub sides: [Link; 2],
}

#[derive(Clone, Copy)]
pub struct Cell {
    pub extent: Extent,
    pub center: DVec3,
}

/// At least one side is a cell.
#[derive(Clone)]
pub struct Border {
    pub sides: [Link; 2],
    shape: Arc<Shape>,
}

/// What every bake asks of a border, worked out once.
pub struct Shape {
    pub plane: Plane,
    pub corners: Polygon,
    pub extent: Extent,
    pub width: f64,
    /// It fills its extent.
    pub is_rectangle: bool,
    pub key: u64,
}

impl std::ops::Deref for Border {
    type Target = Shape;

    fn deref(&self) -> &Shape {
        &self.shape
    }
}

impl Border {
    fn new(plane: Plane, sides: [Link; 2], corners: Polygon) -> Self {
        let is_square = |(from, to): (DVec3, DVec3)| from.cmpne(to).bitmask().count_ones() <= 1;
        let is_rectangle = plane.normal.max_element() == 1.0 && polygon::edges(&corners).all(is_square);
        let (extent, width, key) =
            (polygon::extent_of(corners.iter().copied()), polygon::width(&corners), polygon::key_of(&corners));
        Self { sides, shape: Shape { plane, corners, extent, width, is_rectangle, key }.into() }
    }

    pub fn between(&self, sides: [Link; 2]) -> Self {
        Self { sides, shape: self.shape.clone() }
    }

    pub fn is_floor(&self) -> bool {
        self.cells().is_none()
            && self.plane.normal.y * if self.sides[0] == Link::SOLID { -1.0 } else { 1.0 } > FLOOR_SLOPE
    }

    /// Those of an opening.
    pub fn cells(&self) -> Option<[usize; 2]> {
        Some([self.sides[0].cell()?, self.sides[1].cell()?])
    }
}

pub struct Space {
    pub root: Link,
    pub splits: Vec<Split>,
    pub cells: Vec<Cell>,
    pub borders: Vec<Border>,
    /// What dividing it took.
    pub work: usize,
}

pub fn bounds([min, max]: Extent) -> Bounds {
    Bounds { min: min.as_vec3(), max: max.as_vec3() }
}

impl Space {
    pub const SOLID: Self =
        Self { root: Link::SOLID, splits: Vec::new(), cells: Vec::new(), borders: Vec::new(), work: 0 };

    pub fn cell_at(&self, point: DVec3) -> Option<usize> {
        let mut link = self.root;
        while let Some(Split { plane, sides }) = link.split().map(|index| &self.splits[index]) {
            link = sides[usize::from(plane.height_of(point) < 0.0)];
        }
        link.cell()
    }

    /// Joins two parts that are in it already, and shares out the polygon between them among their cells.
    pub fn join(&mut self, plane: Plane, section: Polygon, sides: [Link; 2]) -> Link {
        if sides == [Link::SOLID; 2] {
            return Link::SOLID;
        }
        add_borders([0, 1].map(|side| (&self.splits[..], sides[side])), plane, section, &mut self.borders);
        self.splits.push(Split { plane, sides });
        Link::to_split(self.splits.len() - 1)
    }

    /// Where two spaces meet. Each side of a border is a link of its own space.
    pub fn seam(spaces: [&Self; 2], plane: Plane, section: Polygon) -> Vec<Border> {
        let mut borders = Vec::new();
        add_borders(spaces.map(|space| (&space.splits[..], space.root)), plane, section, &mut borders);
        borders
    }

    /// Takes in the splits and the cells of another, and gives what becomes of that one's links.
    pub fn append(&mut self, other: &Self) -> impl Fn(Link) -> Link + use<> {
        let (splits, cells) = (self.splits.len(), self.cells.len());
        let moved = move |link: Link| match (link.split(), link.cell()) {
            (Some(split), _) => Link::to_split(split + splits),
            (_, Some(cell)) => Link::to_cell(cell + cells),
            _ => link,
        };
        self.splits.extend(other.splits.iter().map(|split| Split { sides: split.sides.map(moved), ..*split }));
        self.cells.extend(&other.cells);
        moved
    }

    /// From first to last as most lines in about this direction meet them.
    pub fn cells_along(&self, direction: DVec3) -> Vec<u32> {
        let (mut order, mut waiting) = (Vec::with_capacity(self.cells.len()), vec![self.root]);
        while let Some(link) = waiting.pop() {
            order.extend(link.cell().map(|cell| cell as u32));
            if let Some(&Split { plane, sides: [front, back] }) = link.split().map(|index| &self.splits[index]) {
                waiting.extend(if plane.normal.dot(direction) > 0.0 { [front, back] } else { [back, front] });
            }
        }
        order
    }

    pub fn baked(&self, extent: Extent, is_open: bool) -> Cells {
        let split = |plane: Plane, sides| visibility::Split {
            normal: plane.normal.as_vec3(),
            distance: plane.distance as f32,
            sides,
        };
        let (mut openings, mut floors, mut all) = (Vec::new(), Vec::new(), Vec::new());
        for Border { sides: [front, back], shape } in &self.borders {
            let Shape { plane, corners, .. } = &**shape;
            let between = match *front {
                Link::SOLID => split(plane.flipped(), [*back, *front]),
                _ => split(*plane, [*front, *back]),
            };
            let list = if between.sides[1] == Link::SOLID { &mut floors } else { &mut openings };
            list.push(visibility::Border {
                between,
                corners: [all.len(), all.len() + corners.len()].map(|index| index as u32),
            });
            all.extend(corners.iter().map(|corner| corner.as_vec3()));
        }
        Cells {
            extent: bounds(extent),
            root: self.root,
            splits: self.splits.iter().map(|node| split(node.plane, node.sides)).collect(),
            bounds: self.cells.iter().map(|cell| bounds(cell.extent)).collect(),
            corners: all,
            is_open,
            openings,
            floors,
        }
    }
}

fn add_borders([front, back]: [(&[Split], Link); 2], plane: Plane, section: Polygon, borders: &mut Vec<Border>) {
    share_out(front.0, front.1, section, plane.normal, &mut |ahead, piece| {
        share_out(back.0, back.1, piece, -plane.normal, &mut |behind, piece| {
            borders.extend(([ahead, behind] != [Link::SOLID; 2]).then(|| Border::new(plane, [ahead, behind], piece)));
        })
    });
}

/// Gives each cell or wall under `link` its piece of a polygon, which borders on them in the direction `toward`.
fn share_out(splits: &[Split], mut link: Link, mut piece: Polygon, toward: DVec3, give: &mut dyn FnMut(Link, Polygon)) {
    while let Some(Split { plane, sides }) = link.split().map(|index| &splits[index]) {
        link = match polygon::sides_of(&piece, plane) {
            [true, true] => {
                let [front, back] = polygon::cut(piece, plane).map(Option::unwrap_or_default);
                share_out(splits, sides[0], front, toward, give);
                piece = back;
                sides[1]
            }
            [false, false] => sides[usize::from(plane.normal.dot(toward) < 0.0)],
            [_, is_behind] => sides[usize::from(is_behind)],
        };
    }
    give(link, piece);
}
