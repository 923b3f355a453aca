//! What a body in a portal collides with.
//!
//! Such a body meets none of the colliders around the portal. It meets copies: what lies in front of the portal, what
//! lies in front of the exit as if it stood behind the portal, and a thin rim between the two. So the wall is gone only
//! within the outline and only for that body, and what sticks out of the exit collides there.

use std::collections::{BTreeMap, HashMap, HashSet};

use glam::{Vec3, Vec4};
use rapier3d::parry::bounding_volume::{Aabb, BoundingVolume};
use rapier3d::prelude::*;
use serde::{Deserialize, Serialize};
use transom_core::Id;
use transom_geometry::Frustum;

use super::{PortalEnd, front_of};
use crate::collision::convex;
use crate::collision::shapes::convex_mesh;
use crate::entities::PLAYER;
use crate::sim::physics::{collider, id_of, lift_player, smooth_seams};

/// No ordinary query sees it.
pub(crate) const CARVED: Group = Group::GROUP_3;
/// How far around a portal its copies reach, in metres. It limits what can go through to about twice that in size.
const REACH: f32 = 2.5;
const RIM_DEPTH: f32 = 0.04;
/// What stands out from the wall by less is part of it.
const FLUSH: f32 = 0.004;

#[derive(Clone, Serialize, Deserialize)]
struct Carving {
    /// As it was when the copies were made.
    portal: PortalEnd,
    /// It holds the copies, and moves with the portal.
    body: RigidBodyHandle,
    replaced: HashSet<ColliderHandle>,
}

/// What a collider is, beside the id of its object.
#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
enum Part {
    Whole,
    CopyFor(Id),
    /// What a loose body sticks out of this portal with.
    ProxyAt(Id),
}

#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Carvings {
    all: BTreeMap<Id, Carving>,
    /// By body, the portal that it is in or about to enter.
    pub zones: BTreeMap<Id, Id>,
    /// By body.
    pub(super) proxies: BTreeMap<Id, (RigidBodyHandle, Id)>,
    parts: HashMap<RigidBodyHandle, Part>,
}

fn surroundings(portal: &PortalEnd, pose: &Pose) -> Aabb {
    Aabb::from_half_extents(Vec3::ZERO, (portal.half + REACH).extend(REACH + 1.0)).transform_by(pose)
}

/// The parts of a shape that lie in front of a plane, in the world.
fn front_parts(shape: &dyn Shape, pose: &Pose, plane: Vec4, near: &Aabb, parts: &mut Vec<(Pose, SharedShape)>) {
    let (front, height) = (Frustum(vec![plane]), |point: &Vec3| plane.dot(point.extend(1.0)));
    let stands_out = |points: &[Vec3]| points.iter().any(|point| height(point) > FLUSH);
    let (local, mut triangles) = (near.transform_by(&pose.inverse()), Vec::new());
    let mut add = |triangle: &Triangle| {
        triangles.push([triangle.a, triangle.b, triangle.c].map(|corner| pose.transform_point(corner)))
    };
    match shape.as_typed_shape() {
        TypedShape::Compound(all) => {
            for (own, part) in all.shapes().iter().filter(|(own, part)| part.compute_aabb(own).intersects(&local)) {
                front_parts(&**part, &(*pose * *own), plane, near, parts);
            }
        }
        TypedShape::TriMesh(mesh) => mesh.bvh().intersect_aabb(&local).for_each(|index| add(&mesh.triangle(index))),
        TypedShape::HeightField(field) => field.map_elements_in_local_aabb(&local, &mut |_, triangle| add(triangle)),
        _ => {
            let (mut points, indices) =
                convex_mesh(shape).unwrap_or_else(|| (shape.compute_local_aabb().vertices().into(), Vec::new()));
            for point in &mut points {
                *point = pose.transform_point(*point);
            }
            if stands_out(&points) && (indices.is_empty() || points.iter().all(|point| height(point) > -FLUSH)) {
                parts.push((*pose, SharedShape(shape.clone_dyn().into())));
            } else if stands_out(&points) {
                // The ends of its edges that are in front, and where those cross the plane.
                let edges =
                    indices.iter().flat_map(|[a, b, c]| [[a, b], [b, c], [c, a]]).filter(|[from, to]| from < to);
                let kept = edges.flat_map(|ends| front.clip(ends.map(|end| points[*end as usize]).into()));
                let mut distinct: Vec<Vec3> = Vec::new();
                for point in kept.map(|point| point - near.center()) {
                    distinct.extend(distinct.iter().all(|known| !known.abs_diff_eq(point, 1e-3)).then_some(point));
                }
                let hull = (distinct.len() > 3).then(|| convex(&distinct)).flatten();
                parts.extend(hull.map(|hull| (Pose::from_translation(near.center()), hull)));
            }
        }
    }
    let polygons =
        triangles.into_iter().filter(|corners| stands_out(corners)).map(|corners| front.clip(corners.into()));
    let fans = polygons
        .flat_map(|polygon| Vec::from_iter((2..polygon.len()).map(|at| [polygon[0], polygon[at - 1], polygon[at]])));
    let points: Vec<Vec3> = fans.flatten().collect();
    let indices = (0..points.len() as u32 / 3).map(|at| [0, 1, 2].map(|corner| at * 3 + corner)).collect();
    parts.extend(SharedShape::trimesh(points, indices).ok().map(|mesh| (Pose::IDENTITY, mesh)));
}

/// In the portal's own axes. It is a little wide, so that it is no lip on a floor that the portal is flush with.
fn rim(portal: &PortalEnd) -> impl Iterator<Item = (Pose, SharedShape)> {
    [(0, -1.0), (0, 1.0), (1, -1.0), (1, 1.0)].into_iter().map(|(axis, side)| {
        let (mut center, mut half) = (Vec3::NEG_Z * RIM_DEPTH / 2.0, (portal.half + REACH).extend(RIM_DEPTH / 2.0));
        (center[axis], half[axis]) = (side * (portal.half[axis] + FLUSH + REACH / 2.0), REACH / 2.0);
        (Pose::from_translation(center), SharedShape::cuboid(half.x, half.y, half.z))
    })
}

impl Carvings {
    fn part(&self, collider: &Collider) -> Part {
        collider.parent().and_then(|body| self.parts.get(&body)).copied().unwrap_or(Part::Whole)
    }

    /// As it was when it was last carved.
    pub fn portal(&self, id: Id) -> Option<&PortalEnd> {
        self.all.get(&id).map(|carving| &carving.portal)
    }

    pub fn is_empty(&self) -> bool {
        self.all.is_empty()
    }

    /// Makes the copies anew for the portals that have moved. `is_firm` tells what of the movers belongs to a wall.
    pub(super) fn follow(&mut self, world: &mut PhysicsWorld, portals: &[PortalEnd], is_firm: impl Fn(Id) -> bool) {
        let is_current = |carving: &Carving| {
            portals.iter().any(|portal| {
                (portal.id, portal.poses, portal.previous)
                    == (carving.portal.id, carving.portal.poses, carving.portal.previous)
            })
        };
        for (_, old) in self.all.extract_if(.., |_, carving| !is_current(carving)) {
            self.parts.remove(&old.body);
            world.remove_body(old.body);
        }
        for portal in portals.iter().filter(|portal| !self.all.contains_key(&portal.id)).collect::<Vec<_>>() {
            let carving = self.carve(world, portal, &is_firm);
            self.parts.insert(carving.body, Part::CopyFor(portal.id));
            self.all.insert(portal.id, carving);
        }
    }

    /// After the level itself has changed.
    pub fn forget(&mut self) {
        self.all.values_mut().for_each(|carving| carving.portal.previous[0].translation = Vec3::NAN);
    }

    fn carve(&self, world: &mut PhysicsWorld, portal: &PortalEnd, is_firm: &impl Fn(Id) -> bool) -> Carving {
        let (mut copies, mut replaced) = (Vec::new(), HashSet::new());
        let about_turn = Pose::from_rotation(glam::Quat::from_xyzw(0.0, 1.0, 0.0, 0.0));
        for (end, pose) in portal.poses.iter().enumerate() {
            let (near, to_own) = (surroundings(portal, pose), [Pose::IDENTITY, about_turn][end] * pose.inverse());
            let stays = |collider: &Collider| {
                self.part(collider) == Part::Whole
                    && id_of(collider) != PLAYER
                    && (collider.parent().is_none() || is_firm(id_of(collider)))
            };
            let mut found: Vec<_> = world
                .intersect_aabb_conservative(near, QueryFilter::default())
                .filter(|(_, collider)| stays(collider))
                .collect();
            found.sort_by_key(|(handle, _)| handle.into_raw_parts());
            for (handle, original) in found {
                let place = original.parent().map_or(*original.position(), |body| *world.bodies[body].next_position());
                let mut parts = Vec::new();
                front_parts(original.shape(), &place, front_of(pose), &near, &mut parts);
                let surface = [original.friction(), original.restitution()];
                copies.extend(parts.into_iter().map(|(own, shape)| (id_of(original), to_own * own, shape, surface)));
                replaced.extend((end == 0).then_some(handle));
            }
        }
        copies
            .extend(rim(portal).map(|(pose, shape)| (portal.id, pose, shape, [transom_core::Material::FRICTION, 0.0])));
        let body = world.insert_body(RigidBodyBuilder::kinematic_position_based().pose(portal.previous[0]));
        world.bodies[body].set_next_kinematic_position(portal.poses[0]);
        for (id, pose, shape, surface) in copies {
            let copy = collider(id, &shape, surface).position(pose).active_hooks(ActiveHooks::FILTER_CONTACT_PAIRS);
            world.insert_collider(copy.collision_groups(InteractionGroups::all().with_memberships(CARVED)), Some(body));
        }
        Carving { portal: *portal, body, replaced }
    }

    pub(super) fn add_proxy(&mut self, id: Id, body: RigidBodyHandle, exit: Id) {
        self.parts.insert(body, Part::ProxyAt(exit));
        self.proxies.insert(id, (body, exit));
    }

    pub(super) fn remove_proxy(&mut self, world: &mut PhysicsWorld, id: Id) {
        if let Some((body, _)) = self.proxies.remove(&id) {
            self.parts.remove(&body);
            world.remove_body(body);
        }
    }

    /// The one rule, for contacts and for queries: whether a body meets a collider.
    pub fn meets(&self, body: Id, handle: ColliderHandle, other: &Collider) -> bool {
        let zone = self.zones.get(&body).and_then(|portal| self.all.get(portal));
        match (self.part(other), zone) {
            (Part::CopyFor(portal), _) => zone.is_some_and(|zone| zone.portal.id == portal),
            (Part::ProxyAt(exit), _) => id_of(other) != body && self.is_before(exit, body, None),
            (Part::Whole, None) => true,
            (Part::Whole, Some(zone)) if other.parent().is_none() && id_of(other) != PLAYER => {
                !zone.replaced.contains(&handle)
            }
            (Part::Whole, Some(zone)) => {
                !zone.replaced.contains(&handle) && self.is_before(zone.portal.id, id_of(other), Some(other))
            }
        }
    }

    /// Whether something that moves is on a portal's own side of the wall.
    fn is_before(&self, portal: Id, id: Id, collider: Option<&Collider>) -> bool {
        let is_in_front = |collider: &Collider| {
            self.portal(portal).is_some_and(|end| end.local(collider.compute_aabb().center()).z > 0.0)
        };
        self.zones.get(&id) == Some(&portal) || collider.is_none_or(is_in_front)
    }

    fn touches(&self, one: &Collider, handle: ColliderHandle, other: &Collider) -> bool {
        match self.part(one) {
            Part::Whole => self.meets(id_of(one), handle, other),
            Part::CopyFor(_) => self.part(other) == Part::Whole,
            // The copies stand in for all that does not move.
            Part::ProxyAt(exit) => {
                let moves = other.parent().is_some() || id_of(other) == PLAYER;
                let is_copied = self.all.get(&exit).is_some_and(|carving| carving.replaced.contains(&handle));
                self.part(other) == Part::Whole
                    && moves
                    && !is_copied
                    && self.is_before(exit, id_of(other), Some(other))
            }
        }
    }
}

impl PhysicsHooks for Carvings {
    fn modify_solver_contacts(&self, pair: &mut ContactModificationContext) {
        smooth_seams(pair);
        lift_player(pair);
    }

    fn filter_contact_pair(&self, pair: &PairFilterContext) -> Option<SolverFlags> {
        let [one, other] = [pair.collider1, pair.collider2].map(|handle| &pair.colliders[handle]);
        (self.touches(one, pair.collider2, other) && self.touches(other, pair.collider1, one))
            .then_some(SolverFlags::COMPUTE_RIGID_IMPULSES)
    }
}
