//! Where a portal that is shot at a surface comes to lie. The editor's ghost and the gun both ask here.

use glam::{Mat3, Quat, Vec2, Vec3};
use rapier3d::prelude::{Pose, SharedShape};
use serde::{Deserialize, Serialize};
use transom_core::{Bounds, Component, Id};
use transom_geometry::Ray;
use transom_scene::{SceneKind, SceneObject};

use super::half_size;
use crate::entities::Entities;
use crate::entities::components::BodyType;
use crate::entities::instance::affine;
use crate::scene::StaticScene;

const RANGE: f32 = 1000.0;
/// How far from flat a surface may be, in metres.
const ROUGHNESS: f32 = 0.003;
/// Between the points at which a surface is felt, and from one try to the next, in metres.
const SPACING: f32 = 0.125;
const NUDGE: f32 = 0.08;
/// So that a portal fits a wall that is exactly its size.
const SLACK: f32 = 0.001;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum PlacementError {
    NotPortalable,
    TooSmall,
    Obstructed,
    OtherPortal,
    Fizzled,
}

impl std::fmt::Display for PlacementError {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str(match self {
            Self::NotPortalable => "That surface is not portalable",
            Self::TooSmall => "That surface is too small, or not flat",
            Self::Obstructed => "Something is in the way",
            Self::OtherPortal => "Another portal is in the way",
            Self::Fizzled => "A fizzler blocks the shot",
        })
    }
}

/// Where a portal would be, or where the shot ends if it fails.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Fit {
    pub position: Vec3,
    pub orientation: Quat,
    /// The entity that it would move with.
    pub carrier: Option<Id>,
    pub error: Option<PlacementError>,
}

struct Surface<'a> {
    id: Id,
    source: &'a SceneObject,
    pose: Pose,
    shape: &'a SharedShape,
    /// For a mover, from where it is to where the level has it.
    to_rest: Option<Pose>,
}

impl Surface<'_> {
    fn is_portalable(&self, point: Vec3, normal: Vec3) -> bool {
        let to_rest = self.to_rest.unwrap_or(Pose::IDENTITY);
        let (point, normal) = (to_rest.transform_point(point), to_rest.rotation * normal);
        let is_playing = |plane: &glam::Vec4| {
            plane.truncate().dot(normal) > 0.999 && (plane.truncate().dot(point) - plane.w).abs() < 0.02
        };
        matches!(&self.source.kind, SceneKind::Model(model) if model.portalable)
            || self.source.portalable.iter().any(is_playing)
    }
}

fn cast<'a, 'b>(
    surfaces: &'a [Surface<'b>],
    origin: Vec3,
    direction: Vec3,
    reach: f32,
) -> Option<(f32, Vec3, &'a Surface<'b>)> {
    let ray = rapier3d::prelude::Ray::new(origin, direction);
    let hits = surfaces.iter().filter_map(|surface| {
        Some((surface.shape.cast_ray_and_get_normal(&surface.pose, &ray, reach, true)?, surface))
    });
    hits.map(|(hit, surface)| (hit.time_of_impact, hit.normal, surface)).min_by(|a, b| a.0.total_cmp(&b.0))
}

/// Upright on a wall. On a floor or a ceiling its top points along the shot, or along an axis that is near that.
fn orientation(normal: Vec3, direction: Vec3) -> Quat {
    let heading = direction.with_y(0.0).try_normalize().unwrap_or(Vec3::NEG_Z);
    let axis = Vec3::AXES[heading.abs().max_position()];
    let heading = if heading.dot(axis).abs() > 0.9 { axis * heading.dot(axis).signum() } else { heading };
    let up = if normal.y.abs() > 0.98 { heading * normal.y.signum() } else { Vec3::Y };
    let right = up.cross(normal).normalize();
    Quat::from_mat3(&Mat3::from_cols(right, normal.cross(right), normal)).normalize()
}

struct Site<'a> {
    surfaces: Vec<Surface<'a>>,
    pose: Pose,
    half: Vec2,
    /// What was hit, if that moves: a portal lies on one mover, or on none.
    carrier: Option<Id>,
    /// Each with half its size.
    others: Vec<(Pose, Vec2)>,
    any_surface: bool,
}

impl Site<'_> {
    /// `center` and `offset` are across the surface.
    fn fault_at(&self, center: Vec2, offset: Vec2) -> Option<PlacementError> {
        const LIFT: f32 = 0.02;
        let ([middle, point], normal) = (
            [center, center + offset].map(|across| self.pose.transform_point(across.extend(LIFT))),
            self.pose.rotation * Vec3::Z,
        );
        let is_on_other = |(other, half): &(Pose, Vec2)| {
            other.inverse_transform_point(point).abs().cmplt((*half - SLACK).extend(0.1)).all()
        };
        if offset != Vec2::ZERO && cast(&self.surfaces, middle, point - middle, 1.0).is_some() {
            return Some(PlacementError::Obstructed);
        }
        match cast(&self.surfaces, point, -normal, LIFT + ROUGHNESS) {
            Some((distance, ..)) if distance < LIFT - ROUGHNESS => Some(PlacementError::Obstructed),
            Some((.., surface)) if surface.to_rest.map(|_| surface.id) != self.carrier => {
                Some(PlacementError::TooSmall)
            }
            Some((.., surface)) if !self.any_surface && !surface.is_portalable(point - normal * LIFT, normal) => {
                Some(PlacementError::TooSmall)
            }
            Some(_) => self.others.iter().any(is_on_other).then_some(PlacementError::OtherPortal),
            None => Some(PlacementError::TooSmall),
        }
    }

    /// Of the outline, or of all within it too.
    fn faults(&self, center: Vec2, whole: bool) -> impl Iterator<Item = (Vec2, PlacementError)> {
        let (half, steps) = (self.half - SLACK, (self.half / SPACING).ceil().min(Vec2::splat(12.0)).as_ivec2());
        let cells = (-steps.x..=steps.x).flat_map(move |x| (-steps.y..=steps.y).map(move |y| glam::IVec2::new(x, y)));
        let offsets = cells
            .filter(move |cell| whole || cell.abs().cmpeq(steps).any())
            .map(move |cell| cell.as_vec2() / steps.as_vec2());
        offsets.filter_map(move |share| Some((share, self.fault_at(center, share * half)?)))
    }

    fn fits(&self, center: Vec2) -> bool {
        self.faults(center, false).next().is_none()
    }

    /// A large portal takes longer steps, so that it gets as far for its size.
    fn nudge(&self) -> Vec2 {
        (self.half / 24.0).max(Vec2::splat(NUDGE))
    }

    /// Away from whatever part of the outline does not fit, and then back until it is flush.
    fn nudged(&self) -> Result<Vec2, PlacementError> {
        let (mut center, mut step, mut last, mut first) = (Vec2::ZERO, self.nudge(), Vec2::ZERO, None);
        for _ in 0..64 {
            let faults: Vec<_> = self.faults(center, false).collect();
            let Some((_, error)) = faults.first() else { return self.settled(center) };
            first = first.or(Some(*error));
            let push = faults.iter().map(|(share, _)| -*share).sum::<Vec2>();
            // A portal that is shot at the very middle of another has no side to prefer.
            let push = if push.abs().max_element() < 0.01 && center == Vec2::ZERO { Vec2::X } else { push };
            let away = Vec2::select(
                push.abs().cmpgt(Vec2::splat(push.abs().max_element() * 0.5 + 0.01)),
                push.signum(),
                Vec2::ZERO,
            );
            step = Vec2::select((away * last).cmplt(Vec2::ZERO), step / 2.0, step);
            (center, last) = (center + away * step, Vec2::select(away.cmpeq(Vec2::ZERO), last, away));
            if away == Vec2::ZERO || center.abs().cmpgt(self.half * 2.0 + NUDGE).any() {
                break;
            }
        }
        Err(first.unwrap_or(PlacementError::TooSmall))
    }

    fn settled(&self, mut center: Vec2) -> Result<Vec2, PlacementError> {
        for (axis, halving) in (0..2).flat_map(|axis| (0..12).map(move |halving| (axis, halving))) {
            let mut nearer = center;
            nearer[axis] -=
                center[axis].signum() * (self.nudge()[axis] * 8.0 / (1 << halving) as f32).min(center[axis].abs());
            center = if nearer != center && self.fits(nearer) { nearer } else { center };
        }
        self.faults(center, true).next().map_or(Ok(center), |(_, error)| Err(error))
    }
}

fn surfaces<'a>(scene: &'a StaticScene, entities: &'a Entities, ids: impl Iterator<Item = Id>) -> Vec<Surface<'a>> {
    let still = ids.filter_map(|id| {
        let ((pose, shape), prop) = (scene.objects.collider(id)?, scene.objects.get(id)?);
        Some(Surface { id, source: &prop.source, pose: *pose, shape, to_rest: None })
    });
    let movers = entities.drawn.iter().filter_map(|id| Some((*id, entities.get(*id)?)));
    let movers = movers.filter(|(_, mover)| mover.is_present() && mover.body_type == BodyType::Kinematic).flat_map(
        |(id, mover)| {
            let (parts, to_rest) =
                (mover.solids(&scene.objects).iter().zip(mover.poses()), Some(mover.rest * mover.poses()[0].inverse()));
            parts.filter_map(move |(shape, pose)| {
                Some(Surface { id, source: &mover.source, pose, shape: shape.as_ref()?, to_rest })
            })
        },
    );
    still.chain(movers).collect()
}

/// None if the ray hits nothing. `replaced` gives the size, and is no obstacle. A designer's portal may lie on `any_surface`.
pub(crate) fn fit_portal(
    scene: &StaticScene,
    entities: &Entities,
    ray: &Ray,
    replaced: Option<Id>,
    any_surface: bool,
) -> Option<Fit> {
    let along = surfaces(scene, entities, scene.objects.index.along(ray, RANGE).into_iter().map(|(_, id)| id));
    let hit = cast(&along, ray.origin, ray.direction, RANGE).filter(|(distance, ..)| *distance > 0.0);
    if !any_surface && let Some(distance) = fizzler_along(entities, ray, hit.map_or(RANGE, |hit| hit.0)) {
        let orientation = orientation(-ray.direction, ray.direction);
        return Some(Fit {
            position: ray.at(distance),
            orientation,
            carrier: None,
            error: Some(PlacementError::Fizzled),
        });
    }
    let (distance, rough, surface) = hit?;
    // A ray finds the normal of a hull only roughly.
    let near = cast(std::slice::from_ref(surface), ray.at(distance) + rough * 0.05, -rough, 0.1);
    let (point, normal) =
        near.map_or((ray.at(distance), rough), |(depth, found, _)| (ray.at(distance) + rough * (0.05 - depth), found));
    let normal = Vec3::select(normal.abs().cmplt(Vec3::splat(2e-3)), Vec3::ZERO, normal).try_normalize()?;
    let pose = Pose::from_parts(point, orientation(normal, ray.direction));
    let half = half_size(scene, replaced.and_then(|id| entities.get(id)));
    let mut fit =
        Fit { position: point, orientation: pose.rotation, carrier: surface.to_rest.map(|_| surface.id), error: None };
    if !any_surface && !surface.is_portalable(point, normal) {
        return Some(Fit { error: Some(PlacementError::NotPortalable), ..fit });
    }
    let around =
        Bounds { min: (half * -3.2).extend(-0.05), max: (half * 3.2).extend(0.05) }.transformed(&affine(&pose));
    let mut surfaces = surfaces(scene, entities, scene.objects.index.overlapping(around.into()));
    surfaces.retain(|surface| {
        Some(surface.shape.compute_aabb(&surface.pose))
            .is_some_and(|aabb| around.touches(Bounds { min: aabb.mins, max: aabb.maxs }))
    });
    let others = entities.portals.iter().filter(|id| Some(**id) != replaced).filter_map(|id| entities.get(*id));
    let others =
        others.filter(|other| other.is_present() && other.enabled && (other.pose.rotation * Vec3::Z).dot(normal) > 0.9);
    match (Site {
        surfaces,
        pose,
        half,
        carrier: fit.carrier,
        others: others.map(|other| (other.pose, half_size(scene, Some(other)))).collect(),
        any_surface,
    })
    .nudged()
    {
        Ok(center) => fit.position = pose.transform_point(center.extend(0.0)),
        Err(error) => fit.error = Some(error),
    }
    Some(fit)
}

fn fizzler_along(entities: &Entities, ray: &Ray, reach: f32) -> Option<f32> {
    let volumes = entities.volumes.along(ray, reach).into_iter().filter_map(|(_, id)| entities.get(id));
    let blocking = volumes.filter(|blocker| blocker.enabled && blocker.has(Component::PortalBlocker));
    let query = rapier3d::prelude::Ray::new(ray.origin, ray.direction);
    blocking.filter_map(|blocker| blocker.volume()?.cast_ray(&blocker.pose, &query, reach, true)).min_by(f32::total_cmp)
}
