//! Translucent shapes that reach into each other have no right order, so their triangles are sorted instead. Each is
//! cut where the plane of a larger one passes through it, as in a BSP tree that is walked while it is built.

use glam::{Affine3A, Mat3, Vec3, Vec4};
use transom_core::Bounds;
use transom_core::model::{Mesh, Vertex};

/// Of one view. Any beyond, which are the farthest, are sorted as wholes.
const MAX_TRIANGLES: usize = 8192;
/// How many of the nearest shapes are looked at.
const MAX_SHAPES: usize = 256;
/// Of a triangle against a plane, for each of a group's. Those that are left then are small, and go by their middles.
const TESTS_A_TRIANGLE: usize = 48;
/// In metres.
const THICKNESS: f32 = 2e-3;

pub(super) struct Shape<'a> {
    pub mesh: &'a Mesh,
    pub indices: &'a [u32],
    pub transform: Affine3A,
    /// In the world. None for one that cannot be cut.
    pub bounds: Option<Bounds>,
}

/// Boxes that only touch do not, unless one is flat there.
fn overlap(one: Bounds, other: Bounds) -> bool {
    let depth = one.max.min(other.max) - one.min.max(other.min);
    let is_flat = one.size().min(other.size()).cmplt(Vec3::splat(THICKNESS * 2.0));
    (depth.cmpgt(Vec3::splat(THICKNESS)) | is_flat & depth.cmpgt(Vec3::splat(-THICKNESS))).all()
        && depth.cmpgt(Vec3::splat(THICKNESS)).any()
}

/// Of shapes from far to near: the indices of those that overlap, group by group.
pub(super) fn groups(shapes: &[Shape]) -> Vec<Vec<usize>> {
    let nearest = shapes.iter().enumerate().rev().filter_map(|(index, shape)| Some((index, shape.bounds?)));
    let mut left = Vec::from_iter(nearest.take(MAX_SHAPES));
    let (mut groups, mut room) = (Vec::new(), MAX_TRIANGLES);
    while !left.is_empty() {
        let (mut group, mut next) = (vec![left.remove(0)], 0);
        while let Some(&(_, bounds)) = group.get(next) {
            group.extend(left.extract_if(.., |(_, other)| overlap(bounds, *other)));
            next += 1;
        }
        let triangles: usize = group.iter().map(|(index, _)| shapes[*index].indices.len() / 3).sum();
        if group.len() > 1 && triangles <= room {
            room -= triangles;
            group.sort_by_key(|(index, _)| *index);
            groups.push(group.into_iter().map(|(index, _)| index).collect());
        }
    }
    groups
}

/// A triangle of a shape, or a piece of one.
#[derive(Clone, Copy)]
struct Triangle {
    shape: usize,
    /// The vertices of the whole.
    vertices: [u32; 3],
    /// Each as its place in the world, and its shares of those vertices.
    corners: [[Vec3; 2]; 3],
}

impl Triangle {
    /// As long as twice its area.
    fn normal(&self) -> Vec3 {
        let [[a, _], [b, _], [c, _]] = self.corners;
        (b - a).cross(c - a)
    }

    /// What lies where the heights of its corners are positive.
    fn clipped(&self, heights: [f32; 3], out: &mut Vec<Self>) {
        let (mut outline, mut count) = ([self.corners[0]; 4], 0);
        for (from, to) in [(0, 1), (1, 2), (2, 0)] {
            let share = heights[from] / (heights[from] - heights[to]);
            let crossing = [0, 1].map(|part| self.corners[from][part].lerp(self.corners[to][part], share));
            let kept = [(heights[from] >= 0.0, self.corners[from]), (heights[from] * heights[to] < 0.0, crossing)];
            for (_, corner) in kept.into_iter().filter(|(is_kept, _)| *is_kept) {
                outline[count] = corner;
                count += 1;
            }
        }
        out.extend((2..count).map(|last| Self { corners: [outline[0], outline[last - 1], outline[last]], ..*self }));
    }
}

/// Those beyond the plane of the largest as seen from the eye, those in it, and those before it.
fn divide(triangles: &[Triangle], eye: Vec3) -> Option<[Vec<Triangle>; 3]> {
    let area = |triangle: &&Triangle| triangle.normal().length_squared();
    let largest = triangles.iter().max_by(|one, other| area(one).total_cmp(&area(other)))?;
    let (normal, origin) = (largest.normal().try_normalize()?, largest.corners[0][0]);
    let toward_eye = normal * 1f32.copysign(normal.dot(eye - origin));
    let [mut far, mut within, mut near] = [const { Vec::new() }; 3];
    for triangle in triangles {
        let heights = triangle.corners.map(|[at, _]| toward_eye.dot(at - origin));
        let heights = heights.map(|height| if height.abs() > THICKNESS { height } else { 0.0 });
        if heights == [0.0; 3] {
            within.push(*triangle);
        } else {
            triangle.clipped(heights, &mut near);
            triangle.clipped(heights.map(|height| -height), &mut far);
        }
    }
    Some([far, within, near])
}

fn far_to_near(all: Vec<Triangle>, eye: Vec3) -> Vec<Triangle> {
    // Each with the tests that it may take, which its parts share. The farthest is last.
    let (mut sorted, mut pending) = (Vec::new(), vec![(all.len().max(100) * TESTS_A_TRIANGLE, all)]);
    while let Some((tests, mut triangles)) = pending.pop() {
        if triangles.iter().any(|triangle| triangle.shape != triangles[0].shape) && tests > 0 {
            if let Some(left) = tests.checked_sub(triangles.len())
                && let Some([far, within, near]) = divide(&triangles, eye)
            {
                let total = (far.len() + near.len()).max(1);
                let share = |part: Vec<Triangle>| ((left * part.len() / total).max(1), part);
                pending.extend([share(near), (0, within), share(far)]);
                continue;
            }
            let distance =
                |triangle: &Triangle| triangle.corners.iter().map(|[at, _]| *at - eye).sum::<Vec3>().length();
            triangles.sort_by(|one, other| distance(other).total_cmp(&distance(one)));
        }
        sorted.append(&mut triangles);
    }
    sorted
}

fn add_corner(out: &mut Mesh, source: &Mesh, vertices: [u32; 3], shares: Vec3) {
    let corners = vertices.map(|index| index as usize);
    let blend = |of: &dyn Fn(usize) -> Vec4| (0..3).map(|corner| of(corners[corner]) * shares[corner]).sum::<Vec4>();
    let [a, b, c] = corners.map(|index| source.vertices[index]);
    let color = blend(&|index| source.vertices[index].color.map(f32::from).into());
    out.vertices.push(Vertex {
        position: Mat3::from_cols(a.position, b.position, c.position) * shares,
        normal: Mat3::from_cols(a.normal, b.normal, c.normal) * shares,
        uv: a.uv * shares.x + b.uv * shares.y + c.uv * shares.z,
        color: color.to_array().map(|channel| channel.round() as u8),
    });
    if !source.second_uvs.is_empty() {
        out.second_uvs.push((0..3).map(|corner| source.second_uvs[corners[corner]] * shares[corner]).sum());
    }
    if !source.tangents.is_empty() {
        out.tangents.push(blend(&|index| source.tangents[index]));
    }
}

/// From far to near: runs of triangles, each with its shape. They have no indices, and are in that shape's own axes.
pub(super) fn fragments(shapes: &[Shape], group: &[usize], eye: Vec3) -> Vec<(usize, Mesh)> {
    let triangles = group.iter().flat_map(|&shape| {
        let Shape { mesh, indices, transform, .. } = shapes[shape];
        indices.as_chunks::<3>().0.iter().map(move |&vertices| {
            let place = |corner: usize| transform.transform_point3(mesh.vertices[vertices[corner] as usize].position);
            Triangle { shape, vertices, corners: [0, 1, 2].map(|corner| [place(corner), Vec3::AXES[corner]]) }
        })
    });
    let fragment = |run: &[Triangle]| {
        let mut mesh = Mesh::default();
        for Triangle { shape, vertices, corners } in run {
            corners.iter().for_each(|[_, shares]| add_corner(&mut mesh, shapes[*shape].mesh, *vertices, *shares));
        }
        (run[0].shape, mesh)
    };
    far_to_near(triangles.collect(), eye).chunk_by(|one, other| one.shape == other.shape).map(fragment).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn boxes_that_only_touch_are_left_whole_and_those_that_cross_lose_no_area() {
        let cube = Mesh::cuboid(Bounds::around(Vec3::ZERO, 0.5));
        let at = |position: Vec3| Shape {
            mesh: &cube,
            indices: &cube.indices,
            transform: Affine3A::from_translation(position),
            bounds: Some(Bounds::around(position, 0.5)),
        };
        let shapes = [Vec3::NEG_X, Vec3::ZERO, Vec3::new(0.3, 0.4, 0.5)].map(at);
        assert_eq!(groups(&shapes), [[1, 2]]);
        let runs = fragments(&shapes, &[1, 2], Vec3::new(3.0, 1.0, 9.0));
        let triangles = runs.iter().flat_map(|(_, mesh)| mesh.vertices.as_chunks::<3>().0);
        let area: f32 =
            triangles.map(|[a, b, c]| (b.position - a.position).cross(c.position - a.position).length()).sum();
        assert!(runs.len() > 2 && (area / 2.0 - 12.0).abs() < 1e-4, "{area}");
    }
}
