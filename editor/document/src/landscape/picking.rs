//! Which species a ray meets. Trees are too many to have shapes of their own, so they are found on demand.

use glam::{Quat, Vec3, Vec3Swizzles};
use transom_formats::Id;
use transom_formats::level::Foliage;
use transom_formats::level::foliage::Sapling;
use transom_geometry::Ray;

use crate::Document;
use crate::shapes::nearest_hit;

/// In metres. A click means no tree that is further away.
const REACH: f32 = 100.0;

impl Document {
    /// That of the nearest tree before `limit`.
    pub(crate) fn species_along(&self, ray: &Ray, limit: f32) -> Option<Id> {
        let editable = self.species().filter(|(id, _)| self.is_editable(*id));
        let hits = editable.filter_map(|(id, foliage)| Some((self.nearest_tree(foliage, ray, limit.min(REACH))?, id)));
        hits.min_by(|a, b| a.0.total_cmp(&b.0)).map(|(_, id)| id)
    }

    pub(crate) fn pose_of(&self, tree: &Sapling, align: f32) -> Option<(Vec3, Quat)> {
        tree.pose(align, |at| self.terrains().find_map(|(_, it)| it.surface(at)))
    }

    fn nearest_tree(&self, foliage: &Foliage, ray: &Ray, limit: f32) -> Option<f32> {
        let species = foliage.species();
        let model = self.assets.model(species.models[0].as_ref().filter(|_| !species.is_grass)?);
        let (points, triangles) = model.triangles(&model.pose(None, 0.0));
        let radius = points.iter().map(|point| point.length()).fold(0.0, f32::max);
        let (from, to, margin) = (ray.origin.xz(), ray.at(limit).xz(), radius * 2.0);
        let hits = foliage.saplings([from.min(to) - margin, from.max(to) + margin]).filter_map(|tree| {
            let (root, rotation) = self.pose_of(&tree, species.align)?;
            let is_near = (root - ray.origin).reject_from(ray.direction).length() <= radius * tree.scale;
            let to_own = |vector: Vec3| rotation.inverse() * vector / tree.scale;
            let own = is_near.then(|| Ray { origin: to_own(ray.origin - root), direction: to_own(ray.direction) })?;
            nearest_hit(&own, &points, &triangles).map(|(hit, _)| hit.distance)
        });
        hits.filter(|distance| *distance < limit).min_by(f32::total_cmp)
    }
}
