//! Quickhull on a fine integer grid. Which side of a triangle a point is on is then exact, however thin the cloud.

use foldhash::{HashMap, HashMapExt};
use glam::{DVec3, Vec3};

use crate::extent_of;

/// Of the grid, across the cloud. A product of three such numbers fits in 127 bits.
const STEPS: f64 = (1u64 << 40) as f64;
/// In steps. A point that stands out by less is off its face by the rounding of an `f32`, and would only add slivers.
const ROUNDING: f64 = (1 << 18) as f64;

type Point = [i64; 3];
type Normal = [i128; 3];

fn minus(a: Point, b: Point) -> Point {
    [0, 1, 2].map(|axis| a[axis] - b[axis])
}

fn length(vector: Normal) -> f64 {
    DVec3::from(vector.map(|part| part as f64)).length()
}

struct Triangle {
    corners: [usize; 3],
    origin: Point,
    normal: Normal,
    /// Points in front of it that are not yet in the hull.
    outside: Vec<usize>,
}

impl Triangle {
    fn new(corners: [usize; 3], points: &[Point]) -> Self {
        let origin = points[corners[0]];
        let [u, v] = [1, 2].map(|corner| minus(points[corners[corner]], origin).map(i128::from));
        let normal = [(1, 2), (2, 0), (0, 1)].map(|(a, b)| u[a] * v[b] - u[b] * v[a]);
        Self { corners, origin, normal, outside: Vec::new() }
    }

    /// Times the length of its normal.
    fn height_of(&self, point: Point) -> i128 {
        let offset = minus(point, self.origin);
        (0..3).map(|axis| self.normal[axis] * i128::from(offset[axis])).sum()
    }

    fn edges(&self) -> [[usize; 2]; 3] {
        [0, 1, 2].map(|side| [self.corners[side], self.corners[(side + 1) % 3]])
    }
}

/// Four points far apart, the last behind the first three.
fn tetrahedron(points: &[Point]) -> Option<[usize; 4]> {
    let furthest = |measure: &dyn Fn(usize) -> i128| (0..points.len()).max_by_key(|index| measure(*index));
    let a = (0..points.len()).min_by_key(|index| points[*index])?;
    let b = furthest(&|index| length(minus(points[index], points[a]).map(i128::from)) as i128)?;
    let c = furthest(&|index| length(Triangle::new([a, b, index], points).normal) as i128)?;
    let base = Triangle::new([a, b, c], points);
    let d = furthest(&|index| base.height_of(points[index]).abs())?;
    match base.height_of(points[d]) {
        0 => None,
        ..0 => Some([a, b, c, d]),
        _ => Some([a, c, b, d]),
    }
}

/// The convex hull of any number of points, as corners and triangles. None if they enclose nothing.
pub fn hull_mesh(cloud: &[Vec3]) -> Option<(Vec<Vec3>, Vec<[u32; 3]>)> {
    let [min, max] = extent_of(cloud.iter().map(|point| point.as_dvec3()));
    // A power of two, so that what lies in a plane still does.
    let scale = STEPS / (max - min).max_element().log2().ceil().exp2();
    let on_grid = |point: &Vec3| ((point.as_dvec3() - min) * scale).as_i64vec3().to_array();
    if !cloud.iter().all(|point| point.is_finite()) {
        return None;
    }
    let points = Vec::from_iter(cloud.iter().map(on_grid));
    let [a, b, c, d] = tetrahedron(&points)?;
    let base = Triangle::new([a, b, c], &points);
    let thickness = -base.height_of(points[d]) as f64 / length(base.normal);
    let tolerance = ROUNDING.min(thickness / 1024.0);

    let (mut triangles, mut by_edge) = (Vec::<Option<Triangle>>::with_capacity(32), HashMap::with_capacity(96));
    let mut fresh = vec![[a, b, c], [b, a, d], [c, b, d], [a, c, d]];
    let (mut unplaced, mut seen, mut next) = (Vec::from_iter(0..points.len()), Vec::new(), 0);
    loop {
        for corners in fresh.drain(..) {
            let mut triangle = Triangle::new(corners, &points);
            let least = (length(triangle.normal) * tolerance) as i128;
            triangle.outside = unplaced.extract_if(.., |index| triangle.height_of(points[*index]) > least).collect();
            by_edge.extend(triangle.edges().map(|edge| (edge, triangles.len())));
            triangles.push(Some(triangle));
        }
        unplaced.clear();
        let Some(slot) = triangles.get(next) else { break };
        let apex = slot.as_ref().and_then(|triangle| {
            triangle.outside.iter().copied().max_by_key(|index| (triangle.height_of(points[*index]), points[*index]))
        });
        if let Some(apex) = apex {
            seen.extend(triangles[next].take());
            while let Some(mut triangle) = seen.pop() {
                unplaced.append(&mut triangle.outside);
                for [from, to] in triangle.edges() {
                    let neighbour = &mut triangles[by_edge[&[to, from]]];
                    seen.extend(neighbour.take_if(|neighbour| neighbour.height_of(points[apex]) > 0));
                    fresh.extend(neighbour.is_some().then_some([from, to, apex]));
                }
            }
        }
        next += 1;
    }

    let (mut corners, mut renumbered) = (Vec::new(), vec![None; cloud.len()]);
    let mut renumber = |index: usize| {
        *renumbered[index].get_or_insert_with(|| {
            corners.push(cloud[index]);
            corners.len() as u32 - 1
        })
    };
    let indices = triangles.into_iter().flatten().map(|triangle| triangle.corners.map(&mut renumber)).collect();
    Some((corners, indices))
}
