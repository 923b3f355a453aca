//! Moving entities: by their behaviours, by physics and by teleports.

use glam::Vec3;
use rapier3d::prelude::Pose;
use transom_core::{Id, ProblemKind};

use super::physics::Physics;
use super::player::{Ground, Player, Start};
use super::pushing::{self, Push, carried};
use super::{Simulation, behaviour, carrying, life, spawning};
use crate::clock::TICK;
use crate::collision::between;
use crate::entities::components::{BodyCategory, BodyType};
use crate::entities::{Entities, PLAYER, following};
use crate::scene::StaticScene;

/// The player pushes a prop of up to this many kilograms at half the walking speed, and heavier ones more slowly.
const STRENGTH: f32 = 25.0;
/// In kilograms a cubic metre.
const WATER_DENSITY: f32 = 1000.0;

/// Moves an entity's moving part, and with it what rides it or is in its way. If something cannot give way, it
/// stops there, and gives that with the share of the move that it has made.
pub(super) fn travel(
    scene: &StaticScene,
    entities: &mut Entities,
    sim: &mut Simulation,
    id: Id,
    offset: Pose,
) -> (Option<Id>, f32) {
    let Some((pose, from)) = entities.get(id).map(|entity| (entity.pose, entity.offset)) else {
        return (None, 1.0);
    };
    let push = pushing::plan_push(scene, entities, sim, id, &(pose * offset), true);
    if push.share > 0.0 {
        move_pushing(entities, sim, id, pose, between(&from, &offset, push.share), &push);
    }
    (push.blocker, push.share)
}

/// As [`travel`], but whatever is in the way.
pub(super) fn force(
    scene: &StaticScene,
    entities: &mut Entities,
    sim: &mut Simulation,
    id: Id,
    pose: Pose,
    offset: Pose,
) {
    let push = pushing::plan_push(scene, entities, sim, id, &(pose * offset), true);
    move_pushing(entities, sim, id, pose, offset, &push);
}

/// As [`force`], but it meets nothing on the way there.
pub(super) fn put(
    scene: &StaticScene,
    entities: &mut Entities,
    sim: &mut Simulation,
    id: Id,
    pose: Pose,
    offset: Pose,
) {
    let push = pushing::plan_push(scene, entities, sim, id, &(pose * offset), false);
    move_pushing(entities, sim, id, pose, offset, &push);
}

/// Puts an entity's moving part somewhere at once, with all that follows it.
pub(super) fn jump_to(scene: &StaticScene, entities: &mut Entities, physics: &mut Physics, id: Id, offset: Pose) {
    let Some(entity) = entities.get_mut(id).filter(|entity| entity.offset != offset) else { return };
    entity.offset = offset;
    for member in entities.family(id) {
        let carried = entities
            .get(member)
            .filter(|entity| !entity.stored)
            .and_then(|entity| following::followed_pose(scene, entities, entity));
        if let Some((entity, pose)) = entities.get_mut(member).zip(carried) {
            entity.pose = pose;
        }
        settle(entities, physics, member);
    }
}

fn move_pushing(entities: &mut Entities, sim: &mut Simulation, id: Id, pose: Pose, offset: Pose, push: &Push) {
    let Some((from, body)) = entities.get(id).map(|entity| (entity.poses()[0], entity.bodies[0])) else { return };
    let velocity_at = |point: Vec3| carried(&from, &(pose * offset), point) / TICK;
    let (player, physics) = (&mut sim.player, &mut sim.physics);
    for (&pushed, &shift) in &push.shifts {
        if pushed == PLAYER {
            // A prop that it stands on will do the lifting.
            let is_lifted = player.ground.is_some_and(|ground| push.shifts.contains_key(&ground.id));
            player.carry_to(player.feet + if is_lifted { shift.with_y(0.0) } else { shift });
        } else if push.is_fast
            && let Some(prop) = entities.get(pushed)
        {
            let direction = shift.normalize_or_zero();
            physics.drive(pushed, prop, direction * velocity_at(prop.center()).dot(direction).max(0.0));
        }
    }
    if let Some(body) = body
        && push.catches_player
        && player.ground.is_none()
        && player.velocity.y <= velocity_at(player.feet).y
    {
        let floor = &physics.world.colliders[physics.world.bodies[body].colliders()[0]];
        player.stand_on(Some((Ground::of(floor), velocity_at(player.feet))));
    }
    let Some(entity) = entities.get_mut(id) else { return };
    let has_moved = entity.pose != pose;
    (entity.pose, entity.offset) = (pose, offset);
    for (body, pose) in entity.bodies.into_iter().zip(entity.poses()) {
        if let Some(body) = body {
            sim.physics.world.bodies[body].set_next_kinematic_position(pose);
        }
    }
    if has_moved {
        entities.refresh(id);
    }
}

/// False if there is no room, and the player stays where it is.
pub(super) fn teleport_player(scene: &StaticScene, entities: &mut Entities, sim: &mut Simulation, to: Pose) -> bool {
    let Player { health, noclip, crouched, .. } = sim.player;
    let (start, queries) = (Start::at(&to), sim.physics.for_player());
    let arrived = match Player::arriving(start, crouched, queries, &scene.settings) {
        Some(arrived) => arrived,
        None if noclip => Player::new(start, queries, &scene.settings),
        None => return false,
    };
    (sim.player, sim.player.health, sim.player.noclip) = (arrived, health, noclip);
    life::follow_player(entities, sim);
    settle(entities, &mut sim.physics, PLAYER);
    carrying::bring_held(scene, entities, sim);
    true
}

/// Puts an entity somewhere at once, and takes it out of storage.
pub(super) fn teleport(scene: &StaticScene, entities: &mut Entities, sim: &mut Simulation, id: Id, to: Pose) {
    if id == PLAYER {
        if !teleport_player(scene, entities, sim, to) {
            entities.faults.add(
                ProblemKind::NoRoom,
                None,
                format!("There is no room for the player at {:.2}", to.translation),
            );
        }
        return;
    }
    let Some(entity) = entities.get(id) else { return };
    let (moved, family) = (to * entity.pose.inverse(), entities.family(id));
    let mut woken = Vec::new();
    for member in family {
        let Some(entity) = entities.get_mut(member) else { continue };
        entity.pose = moved * entity.pose;
        woken.extend(std::mem::take(&mut entity.stored).then_some(member));
        settle(entities, &mut sim.physics, member);
    }
    for member in woken {
        spawning::create_bodies(scene, entities, &mut sim.physics, member);
        behaviour::begin(scene, entities, sim, member);
    }
}

/// After a jump that is neither drawn nor swept.
pub(super) fn settle(entities: &mut Entities, physics: &mut Physics, id: Id) {
    physics.carvings.zones.remove(&id);
    let Some(entity) = entities.get_mut(id) else { return };
    entity.previous = entity.poses();
    for (body, pose) in entity.bodies.into_iter().zip(entity.poses()) {
        let Some(body) = body.and_then(|body| physics.world.bodies.get_mut(body)) else { continue };
        body.set_position(pose, true);
        body.set_linvel(Vec3::ZERO, true);
        body.set_angvel(Vec3::ZERO, true);
    }
    entities.refresh(id);
}

pub(super) fn change_velocity(
    entities: &Entities,
    physics: &mut Physics,
    player: &mut Player,
    id: Id,
    change: impl FnOnce(Vec3) -> Vec3,
) {
    if id == PLAYER {
        player.velocity = change(player.velocity);
        player.grounded &= player.velocity.y < 0.5;
    } else if let Some(body) = entities.get(id).and_then(|entity| physics.body_mut(entity)) {
        body.set_linvel(change(body.linvel()), true);
    }
}

pub(super) fn follow_bodies(entities: &mut Entities, physics: &mut Physics) {
    for id in entities.loose.clone() {
        let Some(entity) = entities.get_mut(id) else { continue };
        physics.keep_out_of_walls(id, entity);
        let moved = physics.body(entity).map(|body| *body.position());
        entity.pose = moved.filter(Pose::is_finite).unwrap_or(entity.pose);
    }
}

pub(super) fn push_props(scene: &StaticScene, entities: &Entities, physics: &mut Physics, player: &mut Player) {
    for (id, normal) in player.walls.clone() {
        let Some(BodyType::Dynamic(loose)) = entities.get(id).map(|entity| entity.body_type) else { continue };
        let (away, speed) = (
            -normal.with_y(0.0).normalize_or_zero(),
            scene.settings.walk_speed / 2.0 * (STRENGTH / loose.mass).min(1.0),
        );
        change_velocity(entities, physics, player, id, |velocity| {
            velocity + away * (speed - velocity.dot(away)).max(0.0)
        });
    }
}

/// Water slows a prop, and lifts one that is lighter than its box of water.
pub(super) fn float_props(scene: &StaticScene, entities: &Entities, sim: &mut Simulation) {
    let held = sim.held.map(|held| held.id);
    for entity in entities.loose.iter().filter(|id| Some(**id) != held).filter_map(|id| entities.get(*id)) {
        let (Some(loose), size) = (entity.loose().filter(|body| body.kind != BodyCategory::Ball), entity.bounds.size())
        else {
            continue;
        };
        let is_wet = |share: &f32| scene.objects.is_water_at(entity.center() + Vec3::Y * size.y * share);
        let depth = [-0.4, -0.2, 0.0, 0.2, 0.4].into_iter().take_while(is_wet).count() as f32 / 5.0;
        if depth == 0.0 {
            continue;
        }
        let Some(body) = sim.physics.body_mut(entity) else { continue };
        let lift = (WATER_DENSITY * size.element_product() / loose.mass).min(1.8) * scene.settings.gravity * depth;
        let drag = 1.0 - 4.0 * TICK;
        body.set_linvel(body.linvel() * drag + Vec3::Y * lift * TICK, false);
        body.set_angvel(body.angvel() * drag, false);
    }
}

/// A longer chain is taken for a circle, and stays still.
const MAX_CHAIN: usize = 32;

/// But for rounding.
fn is_same(one: &Pose, other: &Pose) -> bool {
    one.translation.abs_diff_eq(other.translation, 1e-4) && one.rotation.abs_diff_eq(other.rotation, 1e-5)
}

pub(super) fn move_followers(scene: &StaticScene, entities: &mut Entities, sim: &mut Simulation) {
    let depth = |id: Id| std::iter::successors(Some(id), |id| entities.get(*id)?.carrier).take(MAX_CHAIN).count();
    let mut order: Vec<_> = entities.followers.iter().map(|id| (depth(*id), *id)).collect();
    order.sort_unstable();
    for (_, id) in order.into_iter().filter(|(depth, _)| *depth < MAX_CHAIN) {
        let Some(entity) = entities.get(id).filter(|entity| !entity.stored) else { continue };
        let Some(pose) = following::followed_pose(scene, entities, entity) else { continue };
        if !is_same(&pose, &entity.pose) {
            force(scene, entities, sim, id, pose, entity.offset);
        }
    }
}
