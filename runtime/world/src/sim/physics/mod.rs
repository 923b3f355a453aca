//! The bodies and colliders of a world in Play.

pub(crate) mod saving;
mod trunks;

use std::collections::BTreeSet;
use std::sync::Arc;

use foldhash::HashMap;
use glam::Vec3;
use rapier3d::prelude::*;
use transom_assets::Assets;
use transom_core::{Id, Material};
use transom_geometry::RayHit;
use transom_scene::{SceneKind, SceneObject};

use self::trunks::Trunks;
use super::portals::carving::{CARVED, Carvings};
use crate::clock::TICK;
use crate::collision::Dispatcher;
use crate::collision::shapes::steadied;
use crate::entities::PLAYER;
use crate::entities::components::{BodyCategory, BodyType, DynamicBody};
use crate::entities::instance::EntityInstance;
use crate::scene::StaticScene;
use crate::scene::objects::StaticObjects;
use crate::scene::pieces::Pieces;

/// Above the id in the user data of the player's collider, while it has ground under it.
const STANDS: u128 = 1 << 64;
const OF_PLAYER: Group = Group::GROUP_2;
/// Among solver groups, of bodies of parts.
const OF_PIECES: Group = Group::GROUP_4;
const OF_SHARDS: Group = Group::GROUP_5;
/// Of the player's collider and queries.
pub(crate) const AS_PLAYER: InteractionGroups = groups(OF_PLAYER, OF_PLAYER.union(CARVED).complement());
/// Of rays that meet every body, the player and what it holds included.
pub(crate) const ALL_BODIES: InteractionGroups = groups(Group::ALL, CARVED.complement());
/// Of what the player passes through.
pub(crate) const NOT_PLAYER: InteractionGroups = groups(OF_PLAYER.complement(), OF_PLAYER.complement());

const fn groups(memberships: Group, filter: Group) -> InteractionGroups {
    InteractionGroups::new(memberships, filter, InteractionTestMode::And)
}

/// Of what is loose, and not held.
pub(crate) fn groups_of(kind: BodyCategory) -> InteractionGroups {
    match kind {
        BodyCategory::Shard => groups(OF_SHARDS, OF_SHARDS.complement()),
        BodyCategory::Prop => InteractionGroups::all(),
        _ => NOT_PLAYER,
    }
}

/// Of a brush, a model or terrain, with what it was made from.
#[derive(Clone)]
struct StaticCollider {
    handle: ColliderHandle,
    pose: Pose,
    shape: SharedShape,
}

/// The rapier side of a world in Play. A collider's user data is its object's id.
pub struct Physics {
    pub world: PhysicsWorld,
    pub carvings: Carvings,
    colliders: HashMap<Id, StaticCollider>,
    /// What props bump into. The player itself moves by queries.
    player: Option<ColliderHandle>,
    pub(crate) trunks: Trunks,
    /// The props that a fast mover drives ahead of it in this tick.
    driven: BTreeSet<Id>,
}

/// Shapes are shared. What rapier only works in during a step is left out.
impl Clone for Physics {
    fn clone(&self) -> Self {
        let own = &self.world;
        let world = PhysicsWorld {
            gravity: own.gravity,
            integration_parameters: own.integration_parameters,
            islands: own.islands.clone(),
            broad_phase: own.broad_phase.clone(),
            narrow_phase: own.narrow_phase.clone(),
            bodies: own.bodies.clone(),
            colliders: own.colliders.clone(),
            impulse_joints: own.impulse_joints.clone(),
            multibody_joints: own.multibody_joints.clone(),
            soft_bodies: own.soft_bodies.clone(),
            ..PhysicsWorld::new()
        };
        Self {
            world,
            carvings: self.carvings.clone(),
            colliders: self.colliders.clone(),
            trunks: self.trunks.clone(),
            driven: self.driven.clone(),
            player: self.player,
        }
    }
}

/// What an object of the level collides as.
fn solid_of(props: &StaticObjects, id: Id) -> Option<&(Pose, SharedShape)> {
    props.get(id).filter(|prop| !matches!(prop.source.kind, SceneKind::Water(_))).and_then(|_| props.collider(id))
}

pub(crate) fn id_of(collider: &Collider) -> Id {
    Id(collider.user_data as u64)
}

pub(crate) fn collider(id: Id, shape: &SharedShape, [friction, bounce]: [f32; 2]) -> ColliderBuilder {
    (ColliderBuilder::new(shape.clone()).user_data(id.0.into()))
        .friction(friction)
        .friction_combine_rule(CoefficientCombineRule::Min)
        .restitution(bounce)
        .restitution_combine_rule(CoefficientCombineRule::Max)
}

/// Where two brushes meet in a level floor, the edge of the second would trip what slides onto it.
pub(crate) fn smooth_seams(pair: &mut ContactModificationContext) {
    const LIP: f32 = 0.01;
    let is_loose = |body: Option<RigidBodyHandle>| body.is_some_and(|body| pair.bodies[body].is_dynamic());
    let (loose, floor) = match [pair.rigid_body1, pair.rigid_body2].map(is_loose) {
        [true, false] => (pair.collider1, pair.collider2),
        [false, true] => (pair.collider2, pair.collider1),
        _ => return,
    };
    let [loose, floor] = [loose, floor].map(|handle| &pair.colliders[handle]);
    if let Some(contacts) = pair.rigid_mut().filter(|contacts| contacts.normal.y.abs() < 0.999)
        && (loose.compute_aabb().mins.y - floor.compute_aabb().maxs.y).abs() < LIP
    {
        contacts.solver_contacts.clear();
    }
}

/// The player's collider is immovable, so a prop that rises under it must not meet it. The player is carried instead.
pub(crate) fn lift_player(pair: &mut ContactModificationContext) {
    let upward = match [pair.collider1, pair.collider2].map(|handle| id_of(&pair.colliders[handle])) {
        [_, PLAYER] => 1.0,
        [PLAYER, _] => -1.0,
        _ => return,
    };
    let stands = [pair.collider1, pair.collider2].iter().any(|handle| pair.colliders[*handle].user_data & STANDS != 0);
    if let Some(contacts) = pair.rigid_mut().filter(|contacts| stands && contacts.normal.y * upward > 0.7) {
        contacts.solver_contacts.clear();
    }
}

/// That of its brushes, or its model's first.
pub(crate) fn material(source: &SceneObject, model: Option<&Pieces>, assets: &Assets) -> Option<Arc<Material>> {
    source.surface.as_ref().map(|path| assets.material(path)).or_else(|| model?.model.skins.first()?.first().cloned())
}

/// Friction and bounce.
fn surface(source: &SceneObject, model: Option<&Pieces>, assets: &Assets) -> [f32; 2] {
    material(source, model, assets).map_or([Material::FRICTION, 0.0], |material| [material.friction, material.bounce])
}

impl Physics {
    pub fn new(gravity: f32) -> Self {
        let mut world = PhysicsWorld::new();
        world.narrow_phase = NarrowPhase::with_query_dispatcher(Dispatcher);
        world.gravity = Vec3::NEG_Y * gravity;
        world.integration_parameters.dt = TICK;
        // Rapier numbers its islands anew in its first step, and panics there if a body has come and gone already.
        world.step();
        Self {
            world,
            carvings: Carvings::default(),
            colliders: HashMap::default(),
            player: None,
            trunks: Trunks::default(),
            driven: BTreeSet::new(),
        }
    }

    pub fn step(&mut self) {
        self.world.step_with_events(&self.carvings, &());
    }

    /// With what the player collides with, which in a portal is not what others do.
    pub fn as_player<T>(&self, query: impl FnOnce(QueryPipeline) -> T) -> T {
        let meets = |handle: ColliderHandle, collider: &Collider| self.carvings.meets(PLAYER, handle, collider);
        let filter = QueryFilter::default().groups(groups(OF_PLAYER, OF_PLAYER.complement()));
        query(self.world.query_pipeline_with_filter(if self.carvings.is_empty() {
            filter
        } else {
            filter.predicate(&meets)
        }))
    }

    /// A step that takes no time, after which queries see all colliders.
    pub fn catch_up(&mut self) {
        self.world.integration_parameters.dt = 0.0;
        self.step();
        self.world.integration_parameters.dt = TICK;
    }

    pub fn place_player(&mut self, (pose, shape): (Pose, Cuboid), is_solid: bool, stands: bool) {
        let make = || collider(PLAYER, &SharedShape::new(shape), [0.0; 2]).collision_groups(AS_PLAYER);
        let handle = *self.player.get_or_insert_with(|| self.world.insert_collider(make(), None));
        let (known, data) = (&self.world.colliders[handle], u128::from(PLAYER.0) | if stands { STANDS } else { 0 });
        let state = (known.position(), known.shape().as_cuboid(), known.is_enabled(), known.user_data);
        if state != (&pose, Some(&shape), is_solid, data) {
            let own = &mut self.world.colliders[handle];
            own.user_data = data;
            own.set_position(pose);
            own.set_enabled(is_solid);
            if own.shape().as_cuboid() != Some(&shape) {
                own.set_shape(SharedShape::new(shape));
            }
        }
    }

    /// Gives an object the collider that its prop now has, or none. Queries see it after the next step.
    pub fn sync(&mut self, id: Id, props: &StaticObjects, assets: &Assets) {
        self.trunks.forget(&mut self.world);
        self.carvings.forget();
        if let Some(old) = self.colliders.remove(&id) {
            self.world.remove_collider(old.handle);
        }
        if let Some((prop, (pose, shape))) = props.get(id).zip(solid_of(props, id)) {
            let collider = collider(id, &steadied(shape, false), surface(&prop.source, prop.pieces.as_deref(), assets))
                .position(*pose);
            let handle = self.world.insert_collider(collider, None);
            self.colliders.insert(id, StaticCollider { handle, pose: *pose, shape: shape.clone() });
        }
    }

    /// The same for every object whose collider is not as the level now has it. False if there was none.
    pub(crate) fn follow_level(&mut self, scene: &StaticScene) -> bool {
        let is_stale = |id: &Id| match (self.colliders.get(id), solid_of(&scene.objects, *id)) {
            (Some(known), Some((pose, shape))) => known.pose != *pose || !Arc::ptr_eq(&known.shape.0, &shape.0),
            (known, now) => known.is_some() != now.is_some(),
        };
        let stale =
            BTreeSet::from_iter(scene.baked.objects.keys().chain(self.colliders.keys()).copied().filter(is_stale));
        stale.iter().for_each(|id| self.sync(*id, &scene.objects, &scene.assets));
        !stale.is_empty()
    }

    pub fn add_bodies(&mut self, id: Id, entity: &mut EntityInstance, props: &StaticObjects, assets: &Assets) {
        self.remove_bodies(entity);
        if entity.body_type == BodyType::None {
            return;
        }
        entity.bodies = [0, 1].map(|part| {
            let (plain, kind) = (entity.solids(props)[part].as_ref()?, entity.loose().map(|loose| loose.kind));
            let shape =
                &if kind == Some(BodyCategory::Shard) { plain.clone() } else { steadied(plain, kind.is_some()) };
            let (body, collider) = match entity.loose() {
                Some(DynamicBody { kind, mass, friction, bounce, .. }) if part == 0 => {
                    let hooks = if kind == BodyCategory::Shard {
                        ActiveHooks::empty()
                    } else {
                        ActiveHooks::MODIFY_SOLVER_CONTACTS
                    };
                    let body =
                        RigidBodyBuilder::dynamic().ccd_enabled(kind != BodyCategory::Shard).angular_damping(0.2);
                    let collider =
                        collider(id, shape, [friction, bounce]).collision_groups(groups_of(kind)).active_hooks(hooks);
                    let collider = match entity.inertia {
                        Some(inertia) => collider
                            .mass_properties(inertia)
                            .solver_groups(InteractionGroups::all().with_memberships(OF_PIECES)),
                        None => collider.mass(mass),
                    };
                    (body.gravity_scale(f32::from(kind != BodyCategory::Ball)), collider)
                }
                _ => {
                    let surface = surface(&entity.source, entity.appearance.models[part].as_deref(), assets);
                    (RigidBodyBuilder::kinematic_position_based(), collider(id, shape, surface))
                }
            };
            Some(self.world.insert(body.pose(entity.poses()[part]), collider).0)
        });
    }

    pub fn remove_bodies(&mut self, entity: &mut EntityInstance) {
        for body in std::mem::take(&mut entity.bodies).into_iter().flatten() {
            self.world.remove_body(body);
        }
    }

    /// Of the moving part.
    pub fn body(&self, entity: &EntityInstance) -> Option<&RigidBody> {
        self.world.bodies.get(entity.bodies[0]?)
    }

    pub fn body_mut(&mut self, entity: &EntityInstance) -> Option<&mut RigidBody> {
        self.world.bodies.get_mut(entity.bodies[0]?)
    }

    pub fn set_groups(&mut self, entity: &EntityInstance, groups: InteractionGroups) {
        for handle in self.body(entity).map(|body| body.colliders().to_vec()).unwrap_or_default() {
            let collider = &mut self.world.colliders[handle];
            collider.set_collision_groups(groups);
            // A saved game puts such a shape back with this same call, and so gives the same next step.
            if saving::has_hull(collider.shared_shape()) {
                collider.set_shape(collider.shared_shape().clone());
            }
        }
    }

    /// For what rides on a body of parts, which would else push its own carrier along for ever.
    pub fn spare_pieces(&mut self, rider: &EntityInstance) {
        for handle in rider.bodies.iter().flatten().flat_map(|body| self.world.bodies[*body].colliders()) {
            self.world.colliders[*handle]
                .set_solver_groups(InteractionGroups::all().with_filter(OF_PIECES.complement()));
        }
    }

    /// Gives a prop at least this velocity. Sweeps see a mover where its step ends, which may be ahead of where the
    /// prop's begins, so for this tick they look only at the level.
    pub fn drive(&mut self, id: Id, entity: &EntityInstance, velocity: Vec3) {
        let Some(body) = self.body_mut(entity) else { return };
        let (direction, speed) = velocity.normalize_and_length();
        body.set_linvel(body.linvel() + direction * (speed - body.linvel().dot(direction)).max(0.0), true);
        body.enable_ccd(false);
        self.driven.insert(id);
    }

    /// The loose bodies that lie on one, or on any of its parts.
    pub fn resting_on(&self, entity: &EntityInstance) -> Vec<Id> {
        let mut resting = Vec::new();
        for &own in self.body(entity).map_or(&[][..], |body| body.colliders()) {
            for pair in self.world.contact_pairs_with(own) {
                let (other, upward) =
                    if pair.collider1 == own { (pair.collider2, 1.0) } else { (pair.collider1, -1.0) };
                let bears = |manifold: &ContactManifold| {
                    !manifold.data.solver_contacts.is_empty() && manifold.data.normal.y * upward > 0.5
                };
                let other = self.world.colliders.get(other).filter(|other| self.is_loose(other));
                if pair.solver_manifolds().iter().any(bears) {
                    resting.extend(other.map(id_of));
                }
            }
        }
        resting
    }

    /// After a step. Rapier's own sweep passes over what a body nearly touched already, so its middle is traced too.
    pub fn keep_out_of_walls(&mut self, id: Id, entity: &EntityInstance) {
        let is_driven = self.driven.remove(&id);
        if is_driven && let Some(body) = self.body_mut(entity) {
            body.enable_ccd(true);
        }
        let Some(to) = self.body(entity).map(|body| body.position().transform_point(entity.bounds.center())) else {
            return;
        };
        let ((direction, length), core) =
            ((to - entity.center()).normalize_and_length(), entity.bounds.size().min_element() / 4.0);
        let meets =
            |handle: ColliderHandle, other: &Collider| id_of(other) != PLAYER && self.carvings.meets(id, handle, other);
        let filter =
            if is_driven { QueryFilter::only_fixed() } else { QueryFilter::exclude_dynamic() }.predicate(&meets);
        let hit = (length > core && entity.is_present())
            .then(|| self.world.cast_ray(&Ray::new(entity.center(), direction), length + core, true, filter));
        if let Some(((_, free), body)) = hit.flatten().filter(|(_, free)| *free > 0.0).zip(self.body_mut(entity)) {
            body.set_translation(body.translation() - direction * (length + core - free).min(length), true);
        }
    }

    pub fn is_loose(&self, collider: &Collider) -> bool {
        collider.parent().and_then(|body| self.world.bodies.get(body)).is_some_and(RigidBody::is_dynamic)
    }

    /// The first thing that would stop the player, along a ray: whose it is, and how far.
    pub fn cast(&self, origin: Vec3, direction: Vec3, reach: f32) -> Option<(Id, f32)> {
        let filter = QueryFilter::default().groups(AS_PLAYER);
        let (handle, distance) = self.world.cast_ray(&Ray::new(origin, direction), reach, true, filter)?;
        Some((id_of(&self.world.colliders[handle]), distance))
    }

    /// As [`Self::cast`], but past whatever it starts in.
    pub(crate) fn cast_from_outside(&self, ray: &transom_geometry::Ray, reach: f32) -> Option<RayHit> {
        let queries = self.for_player();
        let hits = queries.intersect_ray(Ray::new(ray.origin, ray.direction), reach, true).map(|(.., hit)| hit);
        let nearest =
            hits.filter(|hit| hit.time_of_impact > 0.0).min_by(|a, b| a.time_of_impact.total_cmp(&b.time_of_impact));
        nearest.map(|hit| RayHit { distance: hit.time_of_impact, normal: hit.normal })
    }

    /// Whether a trunk is the first thing along a ray.
    pub(crate) fn meets_trunk(&self, ray: &transom_geometry::Ray, reach: f32) -> bool {
        let hit = self.for_player().cast_ray(&Ray::new(ray.origin, ray.direction), reach, true);
        hit.is_some_and(|(handle, _)| self.trunks.has(handle))
    }

    /// Whether a wall or a door lies between two points. Props are too small to count, and so are trunks.
    pub(crate) fn is_wall_between(&self, from: Vec3, to: Vec3, ignored: Id) -> bool {
        let is_wall = |handle, collider: &Collider| id_of(collider) != ignored && !self.trunks.has(handle);
        let filter = QueryFilter::exclude_dynamic().groups(AS_PLAYER).predicate(&is_wall);
        self.world.cast_ray(&Ray::new(from, to - from), 1.0, true, filter).is_some()
    }

    /// The same among any groups, with the normal of the surface.
    pub fn cast_among(
        &self,
        groups: InteractionGroups,
        ignored: Option<Id>,
        ray: &Ray,
        reach: f32,
    ) -> Option<(Id, f32, Vec3)> {
        let meets = |_, collider: &Collider| Some(id_of(collider)) != ignored;
        let queries = self.world.query_pipeline_with_filter(QueryFilter::default().groups(groups).predicate(&meets));
        let (handle, hit) = queries.cast_ray_and_get_normal(ray, reach, true)?;
        // From inside there is no surface.
        Some((id_of(&self.world.colliders[handle]), hit.time_of_impact, hit.normal.normalize_or(-ray.dir)))
    }
}

impl Physics {
    pub fn for_player(&self) -> QueryPipeline<'_> {
        self.world.query_pipeline_with_filter(QueryFilter::default().groups(AS_PLAYER))
    }
}
