//! One model's levels of detail, pieces and physics shapes.

use std::collections::{HashMap, HashSet};

use glam::Vec3;
use meshopt::{SimplifyOptions, SimplifyVertex, VertexDataAdapter};
use transom_core::model::setup::{LodSource, Physics};
use transom_core::model::{BakedLod, BakedModel, Mesh, Part, Subset};
use transom_core::{Collider, Model};
use transom_geometry::{convex_parts, hull_mesh};
use xxhash_rust::xxh3::Xxh3;

use super::pieces;

/// Changing how anything here is built needs a new one, or caches would answer with the old result.
const VERSION: u8 = 2;

/// Whether it has to be built in the background.
pub(super) fn is_slow(model: &Model) -> bool {
    let is_generated = model.lod_list().iter().any(|lod| lod.source.is_generated());
    is_generated || matches!(model.setup.physics, Physics::Hull | Physics::Decomposition | Physics::Simplified(_))
}

/// Over all that [`build`] reads.
pub(super) fn key(model: &Model) -> u128 {
    let mut hasher = Xxh3::new();
    let sources: Vec<_> = model.lod_list().into_iter().map(|lod| lod.source).collect();
    hasher.update(format!("{VERSION} {sources:?} {:?} {:?}", model.setup.physics, model.setup.segmented).as_bytes());
    hasher.update(bytemuck::cast_slice(&Vec::from_iter(model.positions(&model.pose(None, 0.0)))));
    for (level, parts) in std::iter::once(&model.parts).chain(&model.lods).enumerate() {
        for part in parts {
            hasher.update(&[level as u8, pieces::is_translucent(model, part).into(), part.mesh.is_skinned().into()]);
            hasher.update(bytemuck::cast_slice(&part.mesh.vertices));
            hasher.update(bytemuck::cast_slice(&part.mesh.indices));
        }
    }
    hasher.digest128()
}

/// None if baking would add nothing. Without `is_final` it leaves out what is slow, and gives a stand-in.
pub fn build(model: &Model, is_final: bool) -> Option<BakedModel> {
    let is_translucent =
        model.parts.iter().chain(model.lods.iter().flatten()).any(|part| pieces::is_translucent(model, part));
    if !(is_translucent || model.setup.segmented == Some(true) || is_final && is_slow(model)) {
        return None;
    }
    let sources = std::iter::once(LodSource::Own(0)).chain(model.lod_list().into_iter().map(|lod| lod.source));
    let lods = sources.enumerate().filter_map(|(level, source)| {
        let (source, share) = match source {
            LodSource::Generated(share) if is_final => (0, Some(share)),
            _ => (level, None),
        };
        let parts = model.lod(source)?;
        let borders = if share.is_some() { borders(parts) } else { HashSet::new() };
        let subset = |(part, Part { mesh, .. }): (u32, &Part)| Subset {
            part,
            indices: share.map_or_else(|| mesh.indices.clone(), |share| simplified(mesh, share, &borders)),
        };
        Some(BakedLod {
            source: source as u32,
            pieces: pieces::split(model, parts, (0..).zip(parts).map(subset).collect()),
        })
    });
    Some(BakedModel { lods: lods.collect(), shapes: if is_final { shapes(model) } else { Vec::new() } })
}

/// A position's bits.
type Place = [u32; 3];

fn place_of(position: Vec3) -> Place {
    (position + 0.0).to_array().map(f32::to_bits)
}

/// Where parts meet. Each is simplified by itself, so moving these would open a crack.
fn borders(parts: &[Part]) -> HashSet<Place> {
    let mut owners = HashMap::new();
    let places = parts.iter().enumerate().flat_map(|(index, part)| {
        part.mesh.indices.iter().map(move |corner| (place_of(part.mesh.vertices[*corner as usize].position), index))
    });
    places.filter(|(place, part)| owners.entry(*place).or_insert(*part) != part).map(|(place, _)| place).collect()
}

/// Gives up hard edges, and then the seams of its texture, only if there is no other way down. The `locked` places stay.
pub(crate) fn simplified(mesh: &Mesh, share: f32, locked: &HashSet<Place>) -> Vec<u32> {
    let mut first = HashMap::new();
    let twins: Vec<u32> = mesh
        .vertices
        .iter()
        .zip(0..)
        .map(|(vertex, index)| *first.entry(bytemuck::bytes_of(vertex)).or_insert(index))
        .collect();
    let indices: Vec<u32> = mesh.indices.iter().map(|index| twins[*index as usize]).collect();
    let positions: Vec<Vec3> = mesh.vertices.iter().map(|vertex| vertex.position).collect();
    let mut uvs = HashMap::new();
    let seams =
        mesh.vertices.iter().filter(|vertex| *uvs.entry(place_of(vertex.position)).or_insert(vertex.uv) != vertex.uv);
    simplify(&positions, &indices, share, locked, &seams.map(|vertex| place_of(vertex.position)).collect())
}

fn simplify(
    positions: &[Vec3],
    indices: &[u32],
    share: f32,
    locked: &HashSet<Place>,
    seams: &HashSet<Place>,
) -> Vec<u32> {
    let Ok(vertices) = VertexDataAdapter::new(bytemuck::cast_slice(positions), size_of::<Vec3>(), 0) else {
        return indices.to_vec();
    };
    let target = ((indices.len() / 3) as f32 * share).ceil() as usize * 3;
    let attempt = |options, on_seams: SimplifyVertex| {
        let flags = positions.iter().map(|position| match place_of(*position) {
            place if locked.contains(&place) => SimplifyVertex::Lock,
            place if seams.contains(&place) => on_seams,
            _ => SimplifyVertex::None,
        });
        meshopt::simplify_with_locks(indices, &vertices, &Vec::from_iter(flags), target, 0.25, options, None)
    };
    let result = Some(attempt(SimplifyOptions::None, SimplifyVertex::None))
        .filter(|kept| kept.len() <= target * 5 / 4)
        .or_else(|| {
            Some(attempt(SimplifyOptions::Permissive, SimplifyVertex::Protect))
                .filter(|kept| kept.len() <= target * 3 / 2)
        })
        .unwrap_or_else(|| attempt(SimplifyOptions::Permissive, SimplifyVertex::None));
    if result.is_empty() { indices.to_vec() } else { result }
}

fn shapes(model: &Model) -> Vec<Collider> {
    let Collider { points, triangles } = model.as_collider();
    match model.setup.physics {
        _ if triangles.is_empty() => Vec::new(),
        Physics::Hull => Vec::from_iter(hull_mesh(&points).map(|(corners, _)| Collider::hull(corners))),
        // Something flat has no inside to divide.
        Physics::Decomposition if model.bounds(None).size().min_element() > 1e-3 => {
            convex_parts(&points, &triangles).into_iter().map(Collider::hull).collect()
        }
        Physics::Simplified(share) => {
            let welded = pieces::welded(points.iter().copied());
            let indices = simplify(
                &points,
                &Vec::from_iter(triangles.iter().flatten().map(|corner| welded[*corner as usize])),
                share,
                &HashSet::new(),
                &HashSet::new(),
            );
            let used = Vec::from_iter(std::collections::BTreeSet::from_iter(indices.iter().copied()));
            let renumbered =
                |corners: &[u32; 3]| corners.map(|corner| used.partition_point(|other| *other < corner) as u32);
            vec![Collider {
                points: used.iter().map(|corner| points[*corner as usize]).collect(),
                triangles: indices.as_chunks().0.iter().map(renumbered).collect(),
            }]
        }
        _ => Vec::new(),
    }
}
