//! What collides, as spans of height in narrow columns. It is made tile by tile, and kept until an edit touches a tile.

use glam::{IVec2, Vec2, Vec3};
use transom_core::Bounds;

/// Columns along the side of a cell. Steps are taken from column to column, so stairs may be steeper than a step a
/// cell.
pub(super) const FINE: i32 = 3;
/// Columns along the side of a tile.
pub(super) const TILE: i32 = 16 * FINE;
/// Tops that are nearer than this, in metres, are one floor.
const FLUSH: f32 = 0.08;

#[derive(Clone, Copy)]
struct Span {
    bottom: f32,
    top: f32,
    is_floor: bool,
}

/// Free height above a span.
#[derive(Clone, Copy)]
pub(super) struct Gap {
    pub floor: f32,
    pub ceiling: f32,
    pub is_walkable: bool,
}

pub(super) struct Tile {
    /// Where each column's spans begin, and the end of the last.
    starts: Vec<u32>,
    spans: Vec<Span>,
}

/// A triangle, clipped by up to four planes.
#[derive(Clone, Copy, Default)]
struct Clipped {
    corners: [Vec3; 8],
    count: usize,
}

impl Clipped {
    fn corners(&self) -> &[Vec3] {
        &self.corners[..self.count]
    }

    fn push(&mut self, corner: Vec3) {
        if let Some(place) = self.corners.get_mut(self.count) {
            (*place, self.count) = (corner, self.count + 1);
        }
    }

    /// What lies before a coordinate, and what does not.
    fn split(&self, axis: usize, at: f32) -> [Self; 2] {
        let mut sides = [Self::default(); 2];
        for (from, to) in self.corners().iter().zip(self.corners().iter().cycle().skip(1)) {
            sides[usize::from(from[axis] >= at)].push(*from);
            if (from[axis] >= at) != (to[axis] >= at) {
                let crossing = from.lerp(*to, (at - from[axis]) / (to[axis] - from[axis]));
                for side in &mut sides {
                    side.push(crossing);
                }
            }
        }
        sides
    }

    /// What lies in each of a tile's rows along an axis.
    fn rows(&self, axis: usize, mut visit: impl FnMut(i32, &Self)) {
        let bounds = Bounds::of(self.corners().iter().copied());
        let first = (bounds.min[axis].floor() as i32).max(0);
        let [_, mut rest] = self.split(axis, first as f32);
        for row in first..=(bounds.max[axis].floor() as i32).min(TILE - 1) {
            let [own, beyond] = rest.split(axis, (row + 1) as f32);
            rest = beyond;
            if own.count > 2 {
                visit(row, &own);
            }
        }
    }
}

impl Tile {
    /// Of any height.
    pub fn bounds(place: IVec2, width: f32) -> Bounds {
        let [min, max] = [place, place + 1].map(|corner| corner.as_vec2() * TILE as f32 * width);
        Bounds { min: Vec3::new(min.x, -1e6, min.y), max: Vec3::new(max.x, 1e6, max.y) }
    }

    /// `width` is a column's, and `level` the least upward share of a floor's normal.
    pub fn new(
        place: IVec2,
        width: f32,
        level: f32,
        triangles: impl FnOnce(Bounds, &mut dyn FnMut([Vec3; 3])),
    ) -> Self {
        let (bounds, mut found) = (Self::bounds(place, width), Vec::new());
        let (origin, scale) = (bounds.min.with_y(0.0), Vec3::new(width.recip(), 1.0, width.recip()));
        triangles(bounds, &mut |corners @ [a, b, c]| {
            let (is_floor, mut whole) = ((b - a).cross(c - a).normalize_or_zero().y >= level, Clipped::default());
            for corner in corners {
                whole.push((corner - origin) * scale);
            }
            whole.rows(2, |z, row| {
                row.rows(0, |x, piece| {
                    let heights = piece.corners().iter().fold(Vec2::new(f32::MAX, f32::MIN), |range, at| {
                        Vec2::new(range.x.min(at.y), range.y.max(at.y))
                    });
                    found.push((z * TILE + x, Span { bottom: heights.x, top: heights.y, is_floor }));
                });
            });
        });
        found.sort_unstable_by(|a, b| {
            a.0.cmp(&b.0)
                .then(a.1.bottom.total_cmp(&b.1.bottom))
                .then(a.1.top.total_cmp(&b.1.top))
                .then(a.1.is_floor.cmp(&b.1.is_floor))
        });
        let (mut tile, mut found) = (Self { starts: vec![0], spans: Vec::new() }, found.into_iter().peekable());
        for column in 0..TILE * TILE {
            let first = tile.spans.len();
            while let Some((_, span)) = found.next_if(|(own, _)| *own == column) {
                match tile.spans[first..].last_mut().filter(|last| span.bottom <= last.top + 1e-3) {
                    Some(last) => {
                        let top = last.top.max(span.top);
                        last.is_floor = [*last, span].iter().any(|span| span.is_floor && span.top > top - FLUSH);
                        last.top = top;
                    }
                    None => tile.spans.push(span),
                }
            }
            tile.starts.push(tile.spans.len() as u32);
        }
        tile
    }

    /// From the bottom up.
    pub fn gaps(&self, column: IVec2) -> impl Iterator<Item = Gap> {
        let index = (column.y * TILE + column.x) as usize;
        let spans = &self.spans[self.starts[index] as usize..self.starts[index + 1] as usize];
        let ceilings = spans.iter().skip(1).map(|span| span.bottom).chain([f32::MAX]);
        spans.iter().zip(ceilings).map(|(span, ceiling)| Gap { floor: span.top, ceiling, is_walkable: span.is_floor })
    }
}
