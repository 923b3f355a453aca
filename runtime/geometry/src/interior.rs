//! Boxes that fit inside the solid parts of a mesh.

use std::collections::BTreeMap;

use glam::{USizeVec3, Vec3};

/// Of the grid along each axis: at the largest faces that are square to it, and evenly spaced for the rest.
const MAX_FACE_LINES: usize = 80;
const EVEN_LINES: usize = 32;
/// Coordinates nearer than this are the same.
const SAME: f32 = 1e-3;
/// Where in a cell it is sampled: off every diagonal, so that no sample lies on a triangle's edge.
const SAMPLE: Vec3 = Vec3::new(0.4713, 0.5381, 0.4129);

/// A lattice whose cells differ in size.
struct Grid {
    lines: [Vec<f32>; 3],
    size: USizeVec3,
    is_inside: Vec<bool>,
}

/// Of cells: the first, and the end.
type Block = [USizeVec3; 2];

fn cells([first, end]: Block) -> impl Iterator<Item = USizeVec3> {
    (first.x..end.x)
        .flat_map(move |x| (first.y..end.y).flat_map(move |y| (first.z..end.z).map(move |z| USizeVec3::new(x, y, z))))
}

fn extent([a, b, c]: [Vec3; 3]) -> [Vec3; 2] {
    [a.min(b).min(c), a.max(b).max(c)]
}

fn lines(triangles: &[[Vec3; 3]], axis: usize) -> Vec<f32> {
    let (mut areas, mut low, mut high) = (BTreeMap::<i64, (f32, f32)>::new(), f32::MAX, f32::MIN);
    for &corners @ [a, b, c] in triangles {
        let [min, max] = extent(corners).map(|corner| corner[axis]);
        (low, high) = (low.min(min), high.max(max));
        if max - min < SAME {
            areas.entry((min / SAME).round() as i64).or_insert((0.0, min)).0 += (b - a).cross(c - a).length();
        }
    }
    let mut faces = Vec::from_iter(areas.into_values());
    faces.sort_by(|a, b| b.0.total_cmp(&a.0));
    let even = (0..=EVEN_LINES).map(|step| low + (high - low) * step as f32 / EVEN_LINES as f32);
    let mut lines = Vec::<f32>::new();
    for line in faces.into_iter().take(MAX_FACE_LINES).map(|face| face.1).chain(even) {
        if lines.iter().all(|other| (line - other).abs() > SAME * 4.0) {
            lines.push(line);
        }
    }
    lines.sort_by(f32::total_cmp);
    lines
}

impl Grid {
    fn enclosed_by(triangles: &[[Vec3; 3]], lines: [Vec<f32>; 3]) -> Self {
        let size = USizeVec3::from(lines.each_ref().map(|along| along.len() - 1));
        let mut grid = Self { lines, size, is_inside: vec![true; size.element_product()] };
        (0..3).for_each(|axis| grid.keep_enclosed(triangles, axis));
        for triangle in triangles {
            grid.drop_crossed(*triangle);
        }
        grid
    }

    fn index(&self, cell: USizeVec3) -> usize {
        (cell.x * self.size.y + cell.y) * self.size.z + cell.z
    }

    fn extent(&self, block: Block) -> [Vec3; 2] {
        block.map(|corner| Vec3::from([0, 1, 2].map(|axis| self.lines[axis][corner[axis]])))
    }

    /// The cells that a triangle's box does more than touch.
    fn block_around(&self, triangle: [Vec3; 3]) -> Block {
        let [min, max] = extent(triangle);
        let first =
            [0, 1, 2].map(|axis| self.lines[axis].partition_point(|line| *line <= min[axis] + SAME).saturating_sub(1));
        let end = [0, 1, 2].map(|axis| self.lines[axis].partition_point(|line| *line < max[axis] - SAME));
        [first, end].map(|cell| USizeVec3::from(cell).min(self.size))
    }

    fn sample(&self, cell: USizeVec3) -> Vec3 {
        let [min, max] = self.extent([cell, cell + 1]);
        min + (max - min) * SAMPLE
    }

    /// Keeps the cells that lines along an axis find inside. Where a line goes in more often than out, the mesh is
    /// open.
    fn keep_enclosed(&mut self, triangles: &[[Vec3; 3]], axis: usize) {
        let (mut steps, mut totals) = (vec![0i32; self.is_inside.len()], vec![0i32; self.is_inside.len()]);
        for &triangle @ [a, b, c] in triangles {
            let (normal, mut columns) = ((b - a).cross(c - a), self.block_around(triangle));
            if normal[axis] == 0.0 {
                continue;
            }
            (columns[0][axis], columns[1][axis]) = (0, 1);
            for column in cells(columns) {
                let point = self.sample(column);
                if [(a, b), (b, c), (c, a)]
                    .iter()
                    .all(|(from, to)| (to - from).cross(point - from)[axis] * normal[axis] > 0.0)
                {
                    let (at, step) =
                        (point[axis] + normal.dot(a - point) / normal[axis], if normal[axis] < 0.0 { 1 } else { -1 });
                    let mut cell = column;
                    cell[axis] = self.lines[axis].partition_point(|line| *line < at - SAME);
                    totals[self.index(column)] += step;
                    if cell[axis] < self.size[axis] {
                        steps[self.index(cell)] += step;
                    }
                }
            }
        }
        for cell in cells([USizeVec3::ZERO, self.size]) {
            let (index, mut column) = (self.index(cell), cell);
            column[axis] = 0;
            if cell[axis] > 0 {
                steps[index] += steps[self.index(cell - USizeVec3::AXES[axis])];
            }
            let is_closed = totals[self.index(column)] == 0;
            self.is_inside[index] &= is_closed && steps[index] > 0;
        }
    }

    fn drop_crossed(&mut self, triangle @ [a, b, c]: [Vec3; 3]) {
        let normal = (b - a).cross(c - a);
        for cell in cells(self.block_around(triangle)) {
            let ([min, max], index) = (self.extent([cell, cell + 1]), self.index(cell));
            self.is_inside[index] &= normal.dot(min.midpoint(max) - a).abs() > normal.abs().dot(max - min) / 2.0;
        }
    }

    /// As far as it will go every way, a layer at a time.
    fn grown(&self, mut block: Block) -> Block {
        let mut ways = Vec::from_iter((0..3).flat_map(|axis| [(axis, 0), (axis, 1)]));
        while !ways.is_empty() {
            ways.retain(|&(axis, end)| {
                let Some(at) = (block[end][axis] + end).checked_sub(1).filter(|at| *at < self.size[axis]) else {
                    return false;
                };
                let mut layer = block;
                (layer[0][axis], layer[1][axis]) = (at, at + 1);
                let fits = cells(layer).all(|cell| self.is_inside[self.index(cell)]);
                if fits {
                    block[end][axis] = at + end;
                }
                fits
            });
        }
        block
    }
}

/// Each is as large as it can be, so they overlap where walls meet, and still do once they are shrunk by `margin`.
/// The triangles wind counter-clockwise seen from outside. Nothing is found behind a surface that is not closed.
pub fn inner_boxes(triangles: &[[Vec3; 3]], margin: f32) -> Vec<[Vec3; 2]> {
    if triangles.is_empty() {
        return Vec::new();
    }
    let lines = [0, 1, 2].map(|axis| lines(triangles, axis));
    let is_flat = lines.iter().any(|along| along.len() < 2);
    if is_flat {
        return Vec::new();
    }
    let mut grid = Grid::enclosed_by(triangles, lines);
    let size = grid.size;
    // A shape that is sunk into a wall crosses its cells, but takes nothing from it.
    for shape in crate::connected_shapes(triangles).into_iter().filter(|shape| shape.len() < triangles.len()) {
        let own = Vec::from_iter(shape.into_iter().map(|index| triangles[index]));
        let [min, max] = own
            .iter()
            .map(|triangle| extent(*triangle))
            .fold([Vec3::MAX, Vec3::MIN], |all, bounds| [all[0].min(bounds[0]), all[1].max(bounds[1])]);
        let [first, end] = grid.block_around([min, max, max]);
        if first.cmplt(end).all() {
            let part =
                Grid::enclosed_by(&own, [0, 1, 2].map(|axis| grid.lines[axis][first[axis]..=end[axis]].to_vec()));
            for cell in cells([USizeVec3::ZERO, part.size]).filter(|cell| part.is_inside[part.index(*cell)]) {
                let index = grid.index(first + cell);
                grid.is_inside[index] = true;
            }
        }
    }
    let (mut is_left, mut boxes) = (grid.is_inside.clone(), Vec::new());
    for cell in cells([USizeVec3::ZERO, size]) {
        if is_left[grid.index(cell)] {
            let block = grid.grown([cell, cell + 1]);
            cells(block).for_each(|cell| is_left[grid.index(cell)] = false);
            let [min, max] = grid.extent(block);
            boxes.extend(Some([min + margin, max - margin]).filter(|[min, max]| (max - min).min_element() > margin));
        }
    }
    boxes
}
