//! Physics in a saved game: how each body moves, which any build can use, and rapier's insides for the same build.

use std::collections::{BTreeMap, BTreeSet};
use std::io::Write;

use glam::Vec3;
use rapier3d::prelude::*;
use serde::{Deserialize, Serialize};
use transom_core::Id;
use xxhash_rust::xxh3::Xxh3;

use super::trunks::Trunks;
use super::{Physics, StaticCollider};
use crate::collision::shapes::steadied;
use crate::collision::{Dispatcher, Hull};
use crate::entities::instance::EntityInstance;
use crate::scene::StaticScene;
use crate::sim::portals::carving::Carvings;

/// What a run has done to the body of an entity's moving part, beside its pose.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub(crate) struct Motion {
    velocity: Vec3,
    spin: Vec3,
    gravity_scale: f32,
    /// Linear and angular.
    damping: [f32; 2],
    is_asleep: bool,
    /// The memberships and the filter, of collisions and of the solver.
    groups: [[u32; 2]; 2],
}

impl Motion {
    pub fn of(physics: &Physics, entity: &EntityInstance) -> Option<Self> {
        let body = physics.body(entity)?;
        let collider = &physics.world.colliders[*body.colliders().first()?];
        Some(Self {
            velocity: body.linvel(),
            spin: body.angvel(),
            gravity_scale: body.gravity_scale(),
            damping: [body.linear_damping(), body.angular_damping()],
            is_asleep: body.is_sleeping(),
            groups: [collider.collision_groups(), collider.solver_groups()]
                .map(|groups| [groups.memberships.bits(), groups.filter.bits()]),
        })
    }

    pub fn is_usable(&self) -> bool {
        let [linear, angular] = self.damping;
        [self.velocity, self.spin, Vec3::new(self.gravity_scale, linear, angular)].iter().all(|three| three.is_finite())
    }

    pub fn keep_speed(&self, physics: &mut Physics, entity: &EntityInstance) {
        if let Some(body) = physics.body_mut(entity).filter(|body| body.is_dynamic()) {
            body.set_linvel(self.velocity, true);
            body.set_angvel(self.spin, true);
        }
    }

    pub fn apply(&self, physics: &mut Physics, entity: &EntityInstance) {
        self.keep_speed(physics, entity);
        let Some(body) = physics.body_mut(entity) else { return };
        body.set_gravity_scale(self.gravity_scale, false);
        body.set_linear_damping(self.damping[0]);
        body.set_angular_damping(self.damping[1]);
        if self.is_asleep && body.is_dynamic() {
            body.sleep();
        }
        let [collision, solver] = self.groups.map(|bits| bits.map(Group::from_bits_retain));
        for handle in body.colliders().to_vec() {
            let collider = &mut physics.world.colliders[handle];
            collider.set_collision_groups(super::groups(collision[0], collision[1]));
            collider.set_solver_groups(super::groups(solver[0], solver[1]));
        }
    }
}

/// A shape that may have a [`Hull`] in it, which rapier cannot write.
#[derive(Serialize, Deserialize)]
pub(crate) enum SavedShape {
    Plain(SharedShape),
    Hull(Hull),
    Compound(Vec<(Pose, SavedShape)>),
}

pub(super) fn has_hull(shape: &SharedShape) -> bool {
    shape.as_shape::<Hull>().is_some()
        || shape.as_compound().is_some_and(|compound| compound.shapes().iter().any(|(_, part)| has_hull(part)))
}

impl From<&SharedShape> for SavedShape {
    fn from(shape: &SharedShape) -> Self {
        match (shape.as_shape::<Hull>(), shape.as_compound().filter(|_| has_hull(shape))) {
            (Some(hull), _) => Self::Hull(hull.clone()),
            (_, Some(all)) => Self::Compound(all.shapes().iter().map(|(pose, part)| (*pose, part.into())).collect()),
            _ => Self::Plain(shape.clone()),
        }
    }
}

impl From<SavedShape> for SharedShape {
    fn from(saved: SavedShape) -> Self {
        match saved {
            SavedShape::Plain(shape) => shape,
            SavedShape::Hull(hull) => Self::new(hull),
            SavedShape::Compound(all) => {
                Self::compound(all.into_iter().map(|(pose, part)| (pose, part.into())).collect())
            }
        }
    }
}

/// Tells a level from one whose brushes, models or terrain collide in any other way.
pub(crate) fn hash_of_level(scene: &StaticScene) -> u64 {
    struct Hashing(Xxh3);

    impl Write for Hashing {
        fn write(&mut self, bytes: &[u8]) -> std::io::Result<usize> {
            self.0.update(bytes);
            Ok(bytes.len())
        }

        fn flush(&mut self) -> std::io::Result<()> {
            Ok(())
        }
    }

    let (mut hashing, mut seen) = (Hashing(Xxh3::new()), foldhash::HashSet::default());
    for (id, (pose, shape)) in scene.baked.objects.keys().filter_map(|id| Some((id, scene.objects.collider(*id)?))) {
        // Copies of a model share a shape.
        let first = seen.insert(std::sync::Arc::as_ptr(&shape.0).addr()).then(|| SavedShape::from(shape));
        _ = rmp_serde::encode::write(&mut hashing, &(id, pose, shape.compute_local_aabb(), first));
    }
    hashing.0.digest()
}

/// All of [`Physics`]. The level's own shapes are left out, so that it does not grow with terrain and models.
#[derive(Serialize, Deserialize)]
pub(crate) struct ExactPhysics {
    /// With stand-ins for the level's shapes and for `hulls`.
    world: PhysicsWorld,
    hulls: Vec<(ColliderHandle, SavedShape)>,
    /// Those that have changed since the last step, in the order in which the next takes them.
    changed: Vec<ColliderHandle>,
    of_level: BTreeMap<Id, ColliderHandle>,
    carvings: Carvings,
    player: Option<ColliderHandle>,
    trunks: Trunks,
    driven: BTreeSet<Id>,
}

impl ExactPhysics {
    pub fn of(physics: Physics) -> Self {
        let Physics { mut world, carvings, colliders, player, trunks, driven } = physics;
        let changed = world.colliders.clone().take_modified().to_vec();
        let of_level = BTreeMap::from_iter(colliders.into_iter().map(|(id, collider)| (id, collider.handle)));
        let stand_in = SharedShape::ball(1e-3);
        of_level.values().for_each(|handle| world.colliders[*handle].set_shape(stand_in.clone()));
        let with_hulls = world.colliders.iter().filter(|(_, collider)| has_hull(collider.shared_shape()));
        let hulls = Vec::from_iter(with_hulls.map(|(handle, collider)| (handle, collider.shared_shape().into())));
        hulls.iter().for_each(|(handle, _)| world.colliders[*handle].set_shape(stand_in.clone()));
        Self { world, hulls, changed, of_level, carvings, player, trunks, driven }
    }

    /// None if it is not of this level.
    pub fn into_physics(self, scene: &StaticScene) -> Option<Physics> {
        let Self { mut world, hulls, changed, of_level, carvings, player, trunks, driven } = self;
        let mut settled_bodies = world.bodies.clone();
        settle(&mut settled_bodies, &mut world.colliders.clone());
        let mut colliders = foldhash::HashMap::default();
        for (id, handle) in of_level {
            let (pose, shape) = scene.objects.collider(id)?.clone();
            world.colliders.get_mut(handle)?.set_shape(steadied(&shape, false));
            colliders.insert(id, StaticCollider { handle, pose, shape });
        }
        for (handle, shape) in hulls {
            world.colliders.get_mut(handle)?.set_shape(shape.into());
        }
        unmark(&mut world.colliders, &changed, &mut settled_bodies);
        world.narrow_phase.set_query_dispatcher(Dispatcher);
        Some(Physics { world, carvings, colliders, player, trunks, driven })
    }
}

/// A step that is thrown away, which is the only way to clear rapier's marks of change.
fn settle(bodies: &mut RigidBodySet, colliders: &mut ColliderSet) {
    let (mut islands, mut broad) = (IslandManager::new(), BroadPhaseBvh::new());
    let mut narrow = NarrowPhase::with_query_dispatcher(Dispatcher);
    colliders.take_removed();
    // A contact would be filed under islands that this step does not have.
    colliders.iter_mut().for_each(|(_, collider)| collider.set_active_collision_types(ActiveCollisionTypes::empty()));
    CollisionPipeline::new().step(0.0, &mut islands, &mut broad, &mut narrow, bodies, colliders, &(), &());
}

/// Leaves only some colliders marked as changed. The next step would otherwise wake the others and drop their contacts.
fn unmark(colliders: &mut ColliderSet, changed: &[ColliderHandle], settled_bodies: &mut RigidBodySet) {
    let mut settled = colliders.clone();
    settle(settled_bodies, &mut settled);
    let marked = Vec::from_iter(changed.iter().filter_map(|handle| Some((*handle, colliders.get(*handle)?.clone()))));
    for (handle, collider) in settled.iter() {
        let mut unmarked = collider.clone();
        unmarked.set_active_collision_types(colliders[handle].active_collision_types());
        colliders[handle] = unmarked;
    }
    colliders.take_modified();
    for (handle, collider) in marked {
        colliders[handle] = collider;
    }
}
