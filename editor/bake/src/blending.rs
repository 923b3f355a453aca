//! A blend's triangles: those under it, cut along its grid, with its weights as their alpha.

use std::collections::BTreeSet;

use glam::{DVec2, IVec2};
use transom_core::model::{Mesh, Vertex};
use transom_level::Blend;
use transom_level::foliage::span;

/// With its place on the grid.
pub(crate) type Corner = (Vertex, DVec2);

/// `triangles` are those of its face or its mesh.
pub(crate) fn add_blend(mesh: &mut Mesh, blend: &Blend, triangles: impl Iterator<Item = [Corner; 3]>) {
    let around = |node: &[i16; 2]| {
        [[0, 0], [0, 1], [1, 0], [1, 1]].map(|[x, y]| [i32::from(node[0]) - x, i32::from(node[1]) - y])
    };
    let painted = BTreeSet::from_iter(blend.weights.keys().flat_map(around));
    for triangle in triangles {
        let [a, b, c] = triangle.map(|(_, place)| place.clamp(DVec2::splat(-1e5), DVec2::splat(1e5)));
        let [first, last] = [a.min(b).min(c), a.max(b).max(c)].map(|corner| corner.floor().as_ivec2());
        let cells = if (last - first + 1).as_i64vec2().element_product() < painted.len() as i64 {
            Vec::from_iter(span([first, last]).filter(|cell| painted.contains(&cell.to_array())))
        } else {
            Vec::from_iter(
                painted.iter().map(|cell| IVec2::from(*cell)).filter(|cell| cell.clamp(first, last) == *cell),
            )
        };
        for cell in cells.into_iter().map(|cell| cell.as_dvec2()) {
            let mut polygon = triangle.to_vec();
            for axis in 0..2 {
                polygon = clipped(&polygon, |place| cell[axis] - place[axis]);
                polygon = clipped(&polygon, |place| place[axis] - cell[axis] - 1.0);
            }
            let weighted = |(vertex, place): Corner| Vertex {
                color: [255, 255, 255, (blend.share_at(place) * 255.0).round() as u8],
                ..vertex
            };
            if polygon.len() > 2 {
                mesh.push_polygon(polygon.into_iter().map(weighted));
            }
        }
    }
}

/// The part where `outside` is not positive.
fn clipped(polygon: &[Corner], outside: impl Fn(DVec2) -> f64) -> Vec<Corner> {
    let mut kept = Vec::with_capacity(polygon.len() + 1);
    for (&(from, start), &(to, end)) in polygon.iter().zip(polygon.iter().cycle().skip(1)) {
        let (leaving, arriving) = (outside(start), outside(end));
        if leaving <= 0.0 {
            kept.push((from, start));
        }
        if leaving * arriving < 0.0 {
            let share = leaving / (leaving - arriving);
            let (position, normal) =
                (from.position.lerp(to.position, share as f32), from.normal.lerp(to.normal, share as f32));
            kept.push((Vertex::new(position, normal, from.uv.lerp(to.uv, share as f32)), start.lerp(end, share)));
        }
    }
    kept
}
