//! Splitting a model into what is culled or sorted by itself. No triangle is ever cut.

use std::collections::{BTreeMap, HashMap};

use glam::Vec3;
use transom_core::model::{Mesh, Part, Subset};
use transom_core::{Bounds, Model, Opacity};

/// Fewer would cost more in draw calls than culling saves.
const SEGMENT_TRIANGLES: usize = 1000;
const MAX_SEGMENTS: usize = 512;
/// A part with more translucent shapes, such as a tree's leaves, is sorted in this many segments instead.
const MAX_SHAPES: usize = 256;

/// A part's index, a triangle, and its middle.
type Triangle = (u32, [u32; 3], Vec3);

pub(super) fn is_translucent(model: &Model, part: &Part) -> bool {
    !part.mesh.is_skinned() && model.skins.iter().any(|skin| skin[part.material].opacity == Opacity::Blended)
}

/// `subsets` are over `parts`. What is opaque comes first, whole or in segments; then each translucent shape.
pub(super) fn split(model: &Model, parts: &[Part], subsets: Vec<Subset>) -> Vec<Vec<Subset>> {
    let triangles = |subset: &Subset| -> Vec<Triangle> {
        let vertices = &parts[subset.part as usize].mesh.vertices;
        let middle = |corners: [u32; 3]| {
            corners.map(|corner| vertices[corner as usize].position).into_iter().sum::<Vec3>() / 3.0
        };
        subset.indices.as_chunks().0.iter().map(|corners| (subset.part, *corners, middle(*corners))).collect()
    };
    let (translucent, opaque): (Vec<_>, Vec<_>) =
        subsets.into_iter().partition(|subset| is_translucent(model, &parts[subset.part as usize]));
    let mut pieces = Vec::new();
    if model.setup.segmented == Some(true) && !model.is_skinned() {
        let (instanced, plain): (Vec<_>, Vec<_>) =
            opaque.into_iter().partition(|subset| parts[subset.part as usize].instances.is_some());
        pieces.extend(instanced.into_iter().map(|subset| vec![subset]));
        let mut all: Vec<Triangle> = plain.iter().flat_map(triangles).collect();
        let limit = SEGMENT_TRIANGLES.max(2 * all.len() / MAX_SEGMENTS);
        segment(&mut all, limit, &mut pieces);
    } else {
        pieces.push(opaque);
    }
    for subset in &translucent {
        match shapes(&parts[subset.part as usize].mesh, subset) {
            shapes if shapes.len() <= MAX_SHAPES => pieces.extend(shapes.into_iter().map(|shape| vec![shape])),
            _ => segment(&mut triangles(subset), 2 * subset.indices.len() / 3 / MAX_SHAPES + 1, &mut pieces),
        }
    }
    pieces.retain(|piece| !piece.is_empty());
    pieces
}

/// Halves across the longest side until each piece is small enough.
fn segment(triangles: &mut [Triangle], limit: usize, pieces: &mut Vec<Vec<Subset>>) {
    if triangles.len() > limit {
        let axis = Bounds::of(triangles.iter().map(|(.., middle)| *middle)).size().max_position();
        triangles.sort_by(|a, b| a.2[axis].total_cmp(&b.2[axis]));
        let (low, high) = triangles.split_at_mut(triangles.len() / 2);
        return [low, high].into_iter().for_each(|half| segment(half, limit, pieces));
    }
    let mut by_part = BTreeMap::<u32, Vec<u32>>::new();
    for (part, corners, _) in triangles.iter() {
        by_part.entry(*part).or_default().extend(corners);
    }
    pieces.push(by_part.into_iter().map(|(part, indices)| Subset { part, indices }).collect());
}

/// For each vertex, the first that lies at the same place.
pub(super) fn welded(positions: impl Iterator<Item = Vec3>) -> Vec<u32> {
    let mut first = HashMap::new();
    positions
        .zip(0..)
        .map(|(at, index)| *first.entry((at.as_dvec3() * 1e4).round().as_i64vec3()).or_insert(index))
        .collect()
}

/// Triangles that are joined through corners at the same place, so that a hard-edged box stays one shape.
fn shapes(mesh: &Mesh, subset: &Subset) -> Vec<Subset> {
    let triangles = subset.indices.as_chunks::<3>().0;
    let corners =
        Vec::from_iter(triangles.iter().map(|triangle| triangle.map(|corner| mesh.vertices[corner as usize].position)));
    let shape = |members: Vec<usize>| Subset {
        part: subset.part,
        indices: members.into_iter().flat_map(|member| triangles[member]).collect(),
    };
    transom_geometry::connected_shapes(&corners).into_iter().map(shape).collect()
}
