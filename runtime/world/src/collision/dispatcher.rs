//! Picks how two shapes are tested: cropped, part by part, or as parry would.

use glam::Vec3;
use rapier3d::parry::bounding_volume::{Aabb, BoundingVolume};
use rapier3d::parry::query::details::{self, NormalConstraints, NormalConstraintsPair};
use rapier3d::parry::query::{
    ClosestPoints, Contact, ContactManifold, ContactManifoldsWorkspace, DefaultQueryDispatcher as Parry,
    NonlinearRigidMotion, PersistentQueryDispatcher, QueryDispatcher, ShapeCastHit, ShapeCastOptions, ShapeDistance,
    ShapeIntersection, TrackedContact, Unsupported,
};
use rapier3d::parry::shape::{PackedFeatureId, PolygonalFeature, SupportMap};
use rapier3d::prelude::{Pose, Shape, ShapeType};
use transom_core::MAX_COORDINATE;

use super::inner_edges::is_on_inner_edge;
use super::{Crop, Hull, LARGE};

/// In metres: how far a crop reaches beyond what it is for.
const MARGIN: f32 = 1.0;
/// In metres. Rapier's sweeps leave what is this near to its contacts.
const SLOP: f32 = 0.005;
/// In metres from a shape's origin: where `f32` is still good to a hundredth of a millimetre.
const PRECISE_WITHIN: f32 = 128.0;
const FURTHEST: f32 = MAX_COORDINATE as f32 * 4.0;

pub(crate) struct Dispatcher;

/// How wide a shape is, if it is one to crop.
fn croppable_width(shape: &dyn Shape) -> Option<f32> {
    let width = || shape.compute_local_aabb().extents().max_element();
    match shape.shape_type() {
        ShapeType::Custom => Some(width()),
        ShapeType::Triangle => Some(width()).filter(|width| *width > LARGE),
        _ => None,
    }
}

/// Whether it is the second of two convex shapes that is to be cropped.
fn is_flipped(shape1: &dyn Shape, shape2: &dyn Shape) -> bool {
    shape1.as_support_map().is_some() && croppable_width(shape2) > croppable_width(shape1)
}

/// A pair of convex shapes, the first cropped to where the second is.
struct Pair<'a> {
    crop: Crop,
    /// Of the crop, in the first's axes.
    origin: Vec3,
    other: &'a dyn SupportMap,
    /// Of the second, from that origin.
    pose: Pose,
}

impl<'a> Pair<'a> {
    /// The second moves by `travel`, and counts within `reach`. None if the pair needs no cropping.
    fn new(pose: &Pose, shape1: &dyn Shape, shape2: &'a dyn Shape, travel: Vec3, reach: f32) -> Option<Self> {
        let (_, other) = (croppable_width(shape1)?, shape2.as_support_map()?);
        let start = shape2.compute_aabb(pose).loosened(reach.clamp(0.0, FURTHEST) + MARGIN);
        let swept = start.merged(&start.translated(travel));
        let near = swept.intersection(&shape1.compute_local_aabb().loosened(MARGIN)).unwrap_or(start);
        let (crop, origin) = (crop_to(shape1, &near), near.center());
        (!crop.is_buried()).then(|| Self { crop, origin, other, pose: pose.append_translation(-origin) })
    }

    fn is_apart(&self) -> bool {
        self.crop.corners.is_empty()
    }

    /// From the crop's origin.
    fn contact(&self, reach: f32) -> Option<Contact> {
        if self.is_apart() {
            return None;
        }
        details::contact_support_map_support_map(&self.pose, &self.crop, self.other, reach)
    }
}

fn crop_to(shape: &dyn Shape, near: &Aabb) -> Crop {
    let of_hull = shape.as_shape::<Hull>().into_iter().flat_map(Hull::faces);
    let triangles = of_hull.chain(shape.as_triangle().map(|triangle| [triangle.a, triangle.b, triangle.c]));
    let origin = near.center().as_dvec3();
    Crop::new(triangles.map(|corners| corners.map(|corner| corner.as_dvec3() - origin)), near.half_extents())
}

/// The side of a convex shape that faces a direction.
fn side_toward(shape: &dyn Shape, direction: Vec3) -> Vec<PolygonalFeature> {
    if shape.as_shape::<Hull>().is_some() {
        let whole = shape.compute_local_aabb();
        let half = whole.mins.abs().max(whole.maxs.abs()) + MARGIN;
        return crop_to(shape, &Aabb::new(-half, half)).side_toward(direction);
    }
    let mut feature = PolygonalFeature::default();
    if let Some((features, _)) = shape.as_polygonal_feature_map() {
        features.local_support_feature(direction, &mut feature);
    }
    vec![feature]
}

fn flip<M, C>(manifold: &mut ContactManifold<M, C>) {
    std::mem::swap(&mut manifold.local_n1, &mut manifold.local_n2);
    for point in &mut manifold.points {
        std::mem::swap(&mut point.local_p1, &mut point.local_p2);
        std::mem::swap(&mut point.fid1, &mut point.fid2);
    }
}

impl QueryDispatcher for Dispatcher {
    fn intersection_test(
        &self,
        pose: &Pose,
        shape1: &dyn Shape,
        shape2: &dyn Shape,
    ) -> Result<ShapeIntersection, Unsupported> {
        if is_flipped(shape1, shape2) {
            Ok(self.intersection_test(&pose.inverse(), shape2, shape1)?.swapped())
        } else if let Some(pair) = Pair::new(pose, shape1, shape2, Vec3::ZERO, 0.0) {
            let test = || details::intersection_test_support_map_support_map(&pair.pose, &pair.crop, pair.other);
            Ok((!pair.is_apart() && test()).into())
        } else if let Some(parts) = shape1.as_composite_shape() {
            Ok(details::intersection_test_composite_shape_shape(self, pose, parts, shape2))
        } else if let Some(parts) = shape2.as_composite_shape() {
            Ok(details::intersection_test_shape_composite_shape(self, pose, shape1, parts))
        } else {
            Parry.intersection_test(pose, shape1, shape2)
        }
    }

    fn distance(&self, pose: &Pose, shape1: &dyn Shape, shape2: &dyn Shape) -> Result<ShapeDistance, Unsupported> {
        Parry.distance(pose, shape1, shape2)
    }

    fn contact(
        &self,
        pose: &Pose,
        shape1: &dyn Shape,
        shape2: &dyn Shape,
        reach: f32,
    ) -> Result<Option<Contact>, Unsupported> {
        if is_flipped(shape1, shape2) {
            Ok(self.contact(&pose.inverse(), shape2, shape1, reach)?.map(Contact::flipped))
        } else if let Some(pair) = Pair::new(pose, shape1, shape2, Vec3::ZERO, reach) {
            Ok(pair.contact(reach).map(|contact| Contact { point1: contact.point1 + pair.origin, ..contact }))
        } else if let Some(parts) = shape1.as_composite_shape() {
            Ok(details::contact_composite_shape_shape(self, pose, parts, shape2, reach))
        } else if let Some(parts) = shape2.as_composite_shape() {
            Ok(details::contact_shape_composite_shape(self, pose, shape1, parts, reach))
        } else {
            Parry.contact(pose, shape1, shape2, reach)
        }
    }

    fn closest_points(
        &self,
        pose: &Pose,
        shape1: &dyn Shape,
        shape2: &dyn Shape,
        reach: f32,
    ) -> Result<ClosestPoints, Unsupported> {
        Parry.closest_points(pose, shape1, shape2, reach)
    }

    fn cast_shapes(
        &self,
        pose: &Pose,
        velocity: Vec3,
        shape1: &dyn Shape,
        shape2: &dyn Shape,
        options: ShapeCastOptions,
    ) -> Result<Option<ShapeCastHit>, Unsupported> {
        let travel = velocity * options.max_time_of_impact.min(FURTHEST);
        if is_flipped(shape1, shape2) {
            let hit =
                self.cast_shapes(&pose.inverse(), pose.rotation.inverse() * -velocity, shape2, shape1, options)?;
            Ok(hit.map(ShapeCastHit::swapped))
        } else if let Some(pair) = Pair::new(pose, shape1, shape2, travel, options.target_distance) {
            if pair.is_apart() {
                return Ok(None);
            }
            let hit =
                details::cast_shapes_support_map_support_map(&pair.pose, velocity, &pair.crop, pair.other, options);
            Ok(hit.map(|hit| ShapeCastHit { witness1: hit.witness1 + pair.origin, ..hit }))
        } else if let Some(parts) = shape1.as_composite_shape() {
            Ok(details::cast_shapes_composite_shape_shape(self, pose, velocity, parts, shape2, options))
        } else if let Some(parts) = shape2.as_composite_shape() {
            Ok(details::cast_shapes_shape_composite_shape(self, pose, velocity, shape1, parts, options))
        } else {
            Parry.cast_shapes(pose, velocity, shape1, shape2, options)
        }
    }

    /// Rapier sweeps a fast body against a [`Hull`] with this. A straight sweep is enough to keep it out.
    fn cast_shapes_nonlinear(
        &self,
        motion1: &NonlinearRigidMotion,
        shape1: &dyn Shape,
        motion2: &NonlinearRigidMotion,
        shape2: &dyn Shape,
        start: f32,
        end: f32,
        stop_at_penetration: bool,
    ) -> Result<Option<ShapeCastHit>, Unsupported> {
        let [from1, from2] = [motion1, motion2].map(|motion| motion.position_at_time(start));
        let velocity = from2.rotation.inverse() * (motion1.linvel - motion2.linvel);
        let options = ShapeCastOptions {
            target_distance: SLOP,
            stop_at_penetration,
            ..ShapeCastOptions::with_max_time_of_impact(end - start)
        };
        let hit = self.cast_shapes(&from2.inv_mul(&from1), velocity, shape2, shape1, options)?;
        // A little further, so that it is left within the slop and not on its border.
        let late = |hit: &ShapeCastHit| if hit.time_of_impact > 0.0 { SLOP / 2.0 / velocity.length() } else { 0.0 };
        Ok(hit.map(|hit| ShapeCastHit { time_of_impact: start + hit.time_of_impact + late(&hit), ..hit.swapped() }))
    }
}

impl<M, C> PersistentQueryDispatcher<M, C> for Dispatcher
where
    M: Default + Clone + Send + Sync,
    C: Default + Copy + Send + Sync,
{
    fn contact_manifolds(
        &self,
        pose: &Pose,
        shape1: &dyn Shape,
        shape2: &dyn Shape,
        reach: f32,
        manifolds: &mut Vec<ContactManifold<M, C>>,
        workspace: &mut Option<ContactManifoldsWorkspace>,
    ) -> Result<(), Unsupported> {
        let either = |kind: ShapeType| [shape1, shape2].iter().position(|shape| shape.shape_type() == kind);
        match (shape1.as_composite_shape(), shape2.as_composite_shape()) {
            _ if either(ShapeType::HeightField).is_some() => {
                Parry.contact_manifolds(pose, shape1, shape2, reach, manifolds, workspace)?
            }
            (Some(parts1), Some(parts2)) => details::contact_manifolds_composite_shape_composite_shape(
                self, pose, parts1, parts2, reach, manifolds, workspace,
            ),
            _ if either(ShapeType::TriMesh).is_some() => {
                details::contact_manifolds_trimesh_shape_shapes(self, pose, shape1, shape2, reach, manifolds, workspace)
            }
            (Some(parts), None) => details::contact_manifolds_composite_shape_shape(
                self, pose, parts, shape2, reach, manifolds, workspace, false,
            ),
            (None, Some(parts)) => {
                let pose = &pose.inverse();
                details::contact_manifolds_composite_shape_shape(
                    self, pose, parts, shape1, reach, manifolds, workspace, true,
                )
            }
            (None, None) => {
                manifolds.resize_with(1, ContactManifold::new);
                self.contact_manifold_convex_convex(pose, shape1, shape2, None, None, reach, &mut manifolds[0])?
            }
        }
        let Some(side) = either(ShapeType::TriMesh).or(either(ShapeType::HeightField)) else { return Ok(()) };
        let (mesh, other, place) = if side == 0 { (shape1, shape2, *pose) } else { (shape2, shape1, pose.inverse()) };
        let body = place.transform_point(other.compute_local_aabb().center());
        for manifold in manifolds {
            let normal = [manifold.local_n1, manifold.local_n2][side];
            let point = manifold.find_deepest_contact().map(|contact| [contact.local_p1, contact.local_p2][side]);
            if point.is_some_and(|point| is_on_inner_edge(mesh, point, normal, body)) {
                manifold.clear();
            }
        }
        Ok(())
    }

    fn contact_manifold_convex_convex(
        &self,
        pose: &Pose,
        shape1: &dyn Shape,
        shape2: &dyn Shape,
        normals1: Option<&dyn NormalConstraints>,
        normals2: Option<&dyn NormalConstraints>,
        reach: f32,
        manifold: &mut ContactManifold<M, C>,
    ) -> Result<(), Unsupported> {
        if is_flipped(shape1, shape2) {
            flip(manifold);
            let result = self.contact_manifold_convex_convex(
                &pose.inverse(),
                shape2,
                shape1,
                normals2,
                normals1,
                reach,
                manifold,
            );
            flip(manifold);
            return result;
        }
        // As parry does, a pair that has hardly moved keeps its contacts.
        let is_unconstrained = normals1.is_none() && normals2.is_none();
        if is_unconstrained && pose.translation.length() < PRECISE_WITHIN && manifold.try_update_contacts(pose) {
            return Ok(());
        }
        let has_flat_sides = shape2.as_polygonal_feature_map().is_some_and(|(_, rounding)| rounding == 0.0);
        let Some(pair) = has_flat_sides.then(|| Pair::new(pose, shape1, shape2, Vec3::ZERO, reach)).flatten() else {
            return Parry.contact_manifold_convex_convex(pose, shape1, shape2, normals1, normals2, reach, manifold);
        };
        let old = std::mem::take(&mut manifold.points);
        manifold.clear();
        let Some(contact) = pair.contact(reach) else { return Ok(()) };
        let trued = pair.crop.trued(contact.normal1);
        let (mut normal1, mut normal2) = (trued, pose.rotation.inverse() * -trued);
        if !(normals1, normals2).project_local_normals(pose, &mut normal1, &mut normal2) {
            return Ok(());
        }
        let (back, side2) = (pair.pose.inverse(), side_toward(shape2, normal2));
        for piece1 in pair.crop.side_toward(normal1) {
            for piece2 in &side2 {
                PolygonalFeature::contacts(&pair.pose, &back, normal1, normal2, &piece1, piece2, manifold, false);
            }
        }
        let unknown = PackedFeatureId::UNKNOWN;
        let nearest = TrackedContact::new(contact.point1, contact.point2, unknown, unknown, contact.dist);
        if normal1 == trued && manifold.points.iter().all(|point| point.dist > contact.dist + SLOP / 5.0) {
            manifold.points.push(nearest);
        }
        for point in &mut manifold.points {
            point.local_p1 += pair.origin;
        }
        (manifold.local_n1, manifold.local_n2) = (normal1, normal2);
        manifold.match_contacts(&old);
        Ok(())
    }
}
