//! Which species a ray meets. Trees are too many to have shapes of their own, so they are found on demand.

use glam::{Vec3, Vec3Swizzles};
use transom_core::{Bounds, Id};
use transom_geometry::Ray;
use transom_level::foliage::Sapling;
use transom_level::{Clearing, Foliage, Species};

use crate::document::Document;
use crate::index::shapes::nearest_hit;

/// In metres. A click means no tree that is further away.
const REACH: f32 = 100.0;

/// That of the nearest tree before `limit`.
pub(crate) fn species_along(document: &Document, ray: &Ray, limit: f32) -> Option<Id> {
    let editable = document.indexes().landscape.species().filter(|(id, _)| document.is_editable(*id));
    let hits = editable.filter_map(|(id, foliage)| Some((nearest_tree(document, foliage, ray, limit.min(REACH))?, id)));
    hits.min_by(|a, b| a.0.total_cmp(&b.0)).map(|(_, id)| id)
}

/// False if a road, a brush or an exclusion volume has cleared its place.
pub(crate) fn is_standing(document: &Document, species: &Species, tree: &Sapling) -> bool {
    let Some((root, _)) = document.indexes().landscape.pose_of(tree, 0.0) else { return false };
    let (near, shapes) = (Bounds::around(root, 3.0), document.shapes());
    let volumes = shapes.entities.overlapping(near.into());
    let objects =
        shapes.surfaces.overlapping(near.into()).chain(volumes).filter(|id| !document.tree().is_excluded(*id));
    let objects =
        objects.filter_map(|id| document.object(id)).filter(|object| species.keeps_out || object.brush().is_none());
    let roads = document.tree().corridors().values().flat_map(|corridor| Clearing::along(corridor, [tree.at; 2]));
    let mut clearings = objects.filter_map(|object| Clearing::of(object, document.schemas())).chain(roads);
    !clearings.any(|clearing| clearing.holds(false, tree.at, tree.footing, || Some(root.y)))
}

fn nearest_tree(document: &Document, foliage: &Foliage, ray: &Ray, limit: f32) -> Option<f32> {
    let species = foliage.species();
    if species.is_grass {
        return None;
    }
    let model = document.assets().model(species.models[0].as_ref()?);
    let (points, triangles) = model.triangles(&model.pose(None, 0.0));
    let radius = points.iter().map(|point| point.length()).fold(0.0, f32::max);
    let (from, to, margin) = (ray.origin.xz(), ray.at(limit).xz(), radius * 2.0);
    let hits = foliage.saplings([from.min(to) - margin, from.max(to) + margin]).filter_map(|tree| {
        let (root, rotation) = document.indexes().landscape.pose_of(&tree, species.align)?;
        let is_near = (root - ray.origin).reject_from(ray.direction).length() <= radius * tree.scale;
        let to_own = |vector: Vec3| rotation.inverse() * vector / tree.scale;
        let own = is_near.then(|| Ray { origin: to_own(ray.origin - root), direction: to_own(ray.direction) })?;
        nearest_hit(&own, &points, &triangles)
            .filter(|_| is_standing(document, &species, &tree))
            .map(|(hit, _)| hit.distance)
    });
    hits.filter(|distance| *distance < limit).min_by(f32::total_cmp)
}
