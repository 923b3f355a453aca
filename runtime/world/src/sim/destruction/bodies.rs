//! Keeps one rigid body for each set of parts that hang together.

use std::collections::BTreeSet;

use glam::Vec3;
use rapier3d::parry::bounding_volume::Aabb;
use rapier3d::prelude::{MassProperties, Pose, QueryFilter, SharedShape};
use serde::{Deserialize, Serialize};
use transom_core::{Bounds, Id, Transform};
use transom_level::Entity;
use transom_scene::{SceneKind, SceneObject};

use super::parts::Part;
use super::{Destruction, PartId, joints, meshes, motion};
use crate::entities::Entities;
use crate::entities::components::{BodyCategory, BodyType, DynamicBody};
use crate::entities::instance::{self, EntityInstance, affine};
use crate::scene::StaticScene;
use crate::sim::physics::{Physics, id_of};
use crate::sim::{Simulation, carrying, destruction, moving, spawning};

/// The heaviest that the player picks up, in kilograms: under gravity, and without.
const MAX_CARRIED: [f64; 2] = [80.0, 1000.0];

/// Without gravity, what is too heavy to carry loses its speed at this rate, so that a nudge does not send a ship off.
const STATION_KEEPING: f32 = 3.0;

#[derive(Clone, Serialize, Deserialize)]
pub struct Body {
    /// Each with its bounds, so that a search stays in one run of memory.
    pub parts: Vec<(PartId, Bounds)>,
    made_at: f64,
    /// It has lost parts or joints since its strain was worked out.
    pub is_weakened: bool,
    /// What pressed on it then, in newtons.
    pub load: f32,
}

/// How a body moves. Its pieces go on so.
#[derive(Clone, Copy)]
struct Movement {
    now: Pose,
    previous: Pose,
    /// At `center`.
    velocity: Vec3,
    center: Vec3,
    spin: Vec3,
}

impl Destruction {
    fn modules_among(&self, parts: &[PartId]) -> BTreeSet<Id> {
        parts.iter().filter_map(|id| self.parts.get(id)).map(|part| part.source_solid.module).collect()
    }

    fn mass_of(&self, parts: &[PartId]) -> f64 {
        parts.iter().filter_map(|id| self.parts.get(id)).map(|part| part.mass).sum()
    }

    fn choose_body_of(&mut self, module: Id) {
        if let Some(module) = self.modules.get_mut(&module) {
            let parts = module.parts.iter().filter_map(|id| self.parts.get(id));
            module.body = parts.max_by(|a, b| a.mass.total_cmp(&b.mass)).map(|part| part.body);
        }
    }

    fn is_anchored(&self, parts: &[PartId]) -> bool {
        let mut parts = parts.iter().filter_map(|id| self.parts.get(id));
        parts.any(|part| part.is_pinned || part.joints.iter().any(|joint| joint.other.is_none()))
    }
}

/// A module that has parts is seen and touched through those alone.
pub(crate) fn assemble_waiting(scene: &StaticScene, entities: &mut Entities, sim: &mut Simulation) {
    if sim.destruction.waiting.is_empty() {
        return;
    }
    let mut destruction = std::mem::take(&mut sim.destruction);
    let modules = std::mem::take(&mut destruction.waiting);
    let parts = joints::join_parts(scene, entities, &modules, &mut destruction);
    let islands = destruction.islands(parts);
    sim.destruction = destruction;
    for island in &islands {
        let members = sim.destruction.modules_among(island);
        let Some(first) = members.first().copied() else { continue };
        for module in &members {
            sim.destruction.modules.entry(*module).or_default().structure.get_or_insert(first);
        }
        let (id, movement) = (spawning::fresh_id(sim), movement_of(entities, &sim.physics, first));
        build_body(scene, entities, sim, id, island, movement);
    }
    for id in modules.into_iter().filter(|id| sim.destruction.modules.contains_key(id)).collect::<Vec<_>>() {
        if let Some(entity) = entities.get_mut(id) {
            sim.physics.remove_bodies(entity);
            (entity.body_type, entity.appearance.hidden, entity.carrier) = (BodyType::None, true, None);
        }
        sim.destruction.choose_body_of(id);
    }
    for follower in entities.followers.iter().filter_map(|id| entities.get(*id)) {
        let mut carriers = std::iter::successors(follower.carrier, |id| entities.get(*id)?.carrier).take(32);
        if carriers.any(|id| sim.destruction.modules.contains_key(&id)) {
            sim.physics.spare_pieces(follower);
        }
    }
}

fn movement_of(entities: &Entities, physics: &Physics, id: Id) -> Movement {
    let entity = entities.get(id);
    let body = entity.and_then(|entity| physics.body(entity)).filter(|body| body.is_dynamic());
    Movement {
        now: entity.map_or(Pose::IDENTITY, motion),
        previous: entity.map_or(Pose::IDENTITY, |entity| entity.previous[1] * entity.rest.inverse()),
        velocity: body.map_or(Vec3::ZERO, |body| body.linvel()),
        center: body.map_or(Vec3::ZERO, |body| body.position().translation),
        spin: body.map_or(Vec3::ZERO, |body| body.angvel()),
    }
}

/// After cuts. Of the pieces of a body, the one that is anchored or else the heaviest goes on being that entity.
pub(super) fn regroup(scene: &StaticScene, entities: &mut Entities, sim: &mut Simulation) {
    while let Some(id) = sim.destruction.stale.pop_first() {
        let destruction = &sim.destruction;
        let Some(body) = destruction.bodies.get(&id) else { continue };
        let left = body.parts.iter().map(|(part, _)| *part).filter(|part| destruction.parts.contains_key(part));
        let ranked = destruction
            .islands(left.collect())
            .into_iter()
            .map(|island| (sim.destruction.is_anchored(&island), sim.destruction.mass_of(&island), island));
        let mut islands = Vec::from_iter(ranked);
        islands.sort_by(|a, b| b.0.cmp(&a.0).then(b.1.total_cmp(&a.1)));
        let (movement, was_loose) = (movement_of(entities, &sim.physics, id), entities.loose.contains(&id));
        let (mut touched, mut freed) = (BTreeSet::new(), BTreeSet::new());
        for (rank, (is_anchored, _, island)) in islands.iter().enumerate() {
            let (own, modules) =
                (if rank == 0 { id } else { spawning::fresh_id(sim) }, sim.destruction.modules_among(island));
            build_body(scene, entities, sim, own, island, movement);
            if let Some(body) = sim.destruction.bodies.get_mut(&own) {
                body.is_weakened = true;
            }
            if !is_anchored && (rank > 0 || !was_loose) {
                freed.extend(&modules);
            }
            touched.extend(modules);
        }
        if islands.is_empty() {
            spawning::remove(scene, entities, sim, id);
        }
        for module in touched {
            sim.destruction.choose_body_of(module);
        }
        for module in freed {
            entities.fire(module, "freed", "", None);
        }
    }
}

/// Makes the entity of a body look and collide as its parts do. There must be some.
pub(super) fn give_shape(entity: &mut EntityInstance, parts: &[&Part]) {
    let origin = entity.rest.translation;
    let to_own = Pose::from_translation(-origin);
    let place = |part: &Part| Pose::from_translation(part.center - origin);
    let inertia: MassProperties = parts.iter().map(|part| part.solid().inertia.transform_by(&place(part))).sum();
    let hulls = parts.iter().flat_map(|part| part.hulls(&to_own)).map(|(pose, hull)| (pose, hull.clone()));
    let shape = match Vec::from_iter(hulls) {
        hulls if hulls.len() == 1 && hulls[0].0.translation.length() < 1e-4 => hulls[0].1.clone(),
        hulls => SharedShape::compound(hulls),
    };
    entity.take_shape(shape, inertia);
    entity.bounds =
        parts.iter().map(|part| part.bounds).fold(Bounds::EMPTY, Bounds::union).transformed(&affine(&to_own));
    entity.appearance.faces = Some(meshes::piece_of(parts.iter().copied()).into());
}

fn build_body(
    scene: &StaticScene,
    entities: &mut Entities,
    sim: &mut Simulation,
    id: Id,
    members: &[PartId],
    movement: Movement,
) -> Option<()> {
    let parts = Vec::from_iter(members.iter().filter_map(|id| sim.destruction.parts.get(id)));
    let source_solid = parts.iter().max_by(|a, b| a.mass.total_cmp(&b.mass))?.source_solid.clone();
    let mass = sim.destruction.mass_of(members);
    let origin = (parts.iter().map(|part| part.center.as_dvec3() * part.mass).sum::<glam::DVec3>() / mass).as_vec3();
    let kind = if parts.iter().all(|part| part.is_shard) { BodyCategory::Shard } else { BodyCategory::Prop };
    let body = Body {
        parts: members.iter().copied().zip(parts.iter().map(|part| part.bounds)).collect(),
        made_at: entities.clock.time(),
        is_weakened: false,
        load: 0.0,
    };

    let module = entities.get(source_solid.module)?;
    let (original, class) = (module.original, sim.registry.piece.clone());
    let entity = Entity::new(&class.schema.name, Transform::at(origin.as_dvec3()));
    let source = SceneObject::new(&module.source.name, SceneKind::Entity(entity));
    let mut instance = instance::instantiate(scene, entities, id, &source.into(), &class.schema)?;
    let loose = DynamicBody {
        kind,
        mass: mass as f32,
        friction: source_solid.surface.friction,
        bounce: source_solid.surface.bounce,
        can_be_carried: mass <= MAX_CARRIED[usize::from(scene.settings.is_weightless())],
    };
    instance.body_type =
        if sim.destruction.is_anchored(members) { BodyType::Kinematic } else { BodyType::Dynamic(loose) };
    (instance.pose, instance.previous) = (movement.now * instance.rest, [movement.previous * instance.rest; 2]);
    instance.original = original;
    give_shape(&mut instance, &parts);
    sim.physics.add_bodies(id, &mut instance, &scene.objects, &scene.assets);
    if let Some(body) = sim.physics.body_mut(&instance).filter(|body| body.is_dynamic()) {
        body.set_linvel(movement.velocity + movement.spin.cross(instance.pose.translation - movement.center), true);
        body.set_angvel(movement.spin, true);
        if scene.settings.is_weightless() && !loose.can_be_carried {
            body.set_linear_damping(STATION_KEEPING);
            body.set_angular_damping(STATION_KEEPING);
        }
    }
    match entities.remove(id) {
        Some(mut old) => {
            sim.physics.remove_bodies(&mut old);
            entities.insert(id, instance);
        }
        None => spawning::add_copy(scene, entities, sim, id, instance, &class),
    }
    if let Some(held) = sim.held.filter(|held| held.id == id) {
        carrying::hold(entities, sim, held);
    }
    let destruction = &mut sim.destruction;
    for member in members {
        if let Some(part) = destruction.parts.get_mut(member) {
            part.body = id;
        }
    }
    destruction.bodies.insert(id, body);
    Some(())
}

/// After physics has stepped: modules and air move with their bodies.
pub(crate) fn follow_parts(scene: &StaticScene, entities: &mut Entities, sim: &mut Simulation) {
    let destruction = &sim.destruction;
    let riders = destruction
        .modules
        .iter()
        .map(|(id, module)| (*id, module.body))
        .chain(destruction.rooms.iter().map(|(id, room)| (*id, room.hull)));
    let moved = |(id, body): (Id, Option<Id>)| {
        let (rider, body) = (entities.get(id)?, entities.get(body?).filter(|body| body.pose != body.previous[1])?);
        Some((id, motion(body) * rider.rest))
    };
    for (id, pose) in Vec::from_iter(riders.filter_map(moved)) {
        moving::force(scene, entities, sim, id, pose, Pose::IDENTITY);
    }
}

pub(super) fn clear_small_pieces(scene: &StaticScene, entities: &mut Entities, sim: &mut Simulation) {
    let (now, settings) = (entities.clock.time(), &scene.settings.cutting);
    let is_due = |(id, body): &(&Id, &Body)| {
        now - body.made_at > settings.small_lasts.into()
            && body.parts.iter().all(|(id, _)| sim.destruction.parts.get(id).is_some_and(|part| part.has_kerf))
            && entities
                .get(**id)
                .and_then(|entity| entity.loose())
                .is_some_and(|loose| loose.mass < settings.small_mass)
    };
    let bodies = (settings.small_lasts > 0.0).then_some(&sim.destruction.bodies).into_iter().flatten();
    for id in Vec::from_iter(bodies.filter(is_due).map(|(id, _)| *id)) {
        spawning::dissolve(entities, sim, id);
    }
}

/// Dissolves the lightest pieces until so many more may be cut. Not the one that is held, nor `spared`.
pub(super) fn make_room(scene: &StaticScene, entities: &mut Entities, sim: &mut Simulation, count: usize, spared: Id) {
    let is_full = |sim: &Simulation| sim.destruction.offcuts + count > scene.settings.cutting.most_pieces;
    if !is_full(sim) {
        return;
    }
    let destruction = &sim.destruction;
    let piece = |(id, body): (&Id, &Body)| {
        let parts = || body.parts.iter().filter_map(|(part, _)| destruction.parts.get(part));
        let is_spare = *id != spared && sim.held.is_none_or(|held| held.id != *id);
        let is_piece = parts().all(|part| part.has_kerf) && parts().any(|part| part.is_offcut);
        (is_spare && is_piece).then(|| (!entities.loose.contains(id), parts().map(|part| part.mass).sum::<f64>(), *id))
    };
    let mut pieces = Vec::from_iter(destruction.bodies.iter().filter_map(piece));
    pieces.sort_by(|a, b| a.0.cmp(&b.0).then(a.1.total_cmp(&b.1)));
    for (.., id) in pieces {
        if !is_full(sim) {
            return;
        }
        let Destruction { bodies, parts, offcuts, .. } = &mut sim.destruction;
        for (part, _) in &bodies[&id].parts {
            *offcuts -= usize::from(parts.get_mut(part).is_some_and(|part| std::mem::take(&mut part.is_offcut)));
        }
        spawning::dissolve(entities, sim, id);
    }
}

/// The entities whose colliders may reach into a box of the world.
pub(super) fn entities_near(entities: &Entities, physics: &Physics, reach: Bounds) -> BTreeSet<Id> {
    let near = physics.world.intersect_aabb_conservative(Aabb::new(reach.min, reach.max), QueryFilter::default());
    near.map(|(_, collider)| id_of(collider))
        .filter(|id| entities.get(*id).is_some_and(|entity| entity.is_present()))
        .collect()
}

/// The same of one body's parts.
pub(super) fn parts_near<'a>(
    entities: &'a Entities,
    destruction: &'a Destruction,
    body: Id,
    reach: Bounds,
) -> impl Iterator<Item = (PartId, &'a Part)> {
    let found = destruction.bodies.get(&body).zip(entities.get(body)).into_iter().flat_map(move |(body, entity)| {
        let reach = reach.transformed(&affine(&motion(entity).inverse()));
        body.parts.iter().filter(move |(_, bounds)| bounds.touches(reach))
    });
    found.filter_map(|(id, _)| Some((*id, destruction.parts.get(id)?)))
}

/// The part of a body that has a point of the world on its surface.
pub(super) fn part_at(entities: &Entities, destruction: &Destruction, body: Id, point: Vec3) -> Option<PartId> {
    let distance = |part: &Part| {
        let hulls = part.hulls(&destruction::motion_of(entities, part));
        hulls.map(|(pose, hull)| hull.project_point(&pose, point, true).point.distance(point)).fold(f32::MAX, f32::min)
    };
    let near =
        parts_near(entities, destruction, body, Bounds::around(point, 0.02)).map(|(id, part)| (distance(part), id));
    near.min_by(|a, b| a.0.total_cmp(&b.0)).map(|(_, id)| id)
}

/// The part that a ray meets before anything else, and how far along.
pub(super) fn part_along(
    entities: &Entities,
    physics: &Physics,
    destruction: &Destruction,
    origin: Vec3,
    direction: Vec3,
    reach: f32,
) -> Option<(PartId, f32)> {
    let (body, distance) = physics.cast(origin, direction, reach)?;
    Some((part_at(entities, destruction, body, origin + direction * distance)?, distance))
}
