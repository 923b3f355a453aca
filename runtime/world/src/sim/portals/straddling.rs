//! Loose bodies that are partly through a portal: which they are, and what acts on their far parts.

use glam::{UVec3, Vec3};
use rapier3d::prelude::*;
use transom_core::{Bounds, Id};

use super::{PortalEnd, passing};
use crate::clock::TICK;
use crate::entities::instance::EntityInstance;
use crate::entities::{Entities, PLAYER};
use crate::scene::StaticScene;
use crate::sim::physics::Physics;
use crate::sim::player::TERMINAL_SPEED;
use crate::sim::{Simulation, portals};

/// A body's box is weighed at this many points along each axis.
const SAMPLES: u32 = 4;

/// A proxy as it was set before a step.
pub struct Proxy {
    id: Id,
    portal: PortalEnd,
    center: Vec3,
    velocities: [Vec3; 2],
}

/// The portal that a ball of some radius is in, or may reach within a tick.
pub(super) fn zone_of(sim: &Simulation, id: Id, center: Vec3, radius: f32, velocity: Vec3) -> Option<&PortalEnd> {
    let known = sim.physics.carvings.zones.get(&id);
    let nearness = |portal: &PortalEnd| {
        let (from, to) = (portal.previous[0].inverse_transform_point(center), portal.local(center + velocity * TICK));
        let least = if known == Some(&portal.id) { -radius } else { 0.0 };
        let is_near = from.z >= least && from.z.min(to.z) < radius + 0.1;
        (is_near && (portal.spans(from) || portal.spans(to) || portal.entered_locally(from, to).is_some()))
            .then_some(from.z)
    };
    sim.portals
        .iter()
        .filter_map(|portal| Some((nearness(portal)?, portal)))
        .min_by(|a, b| a.0.total_cmp(&b.0))
        .map(|nearest| nearest.1)
}

/// Before physics steps: carves what has opened, and frees what was in a portal that has gone.
pub(crate) fn open_portals(scene: &StaticScene, entities: &mut Entities, sim: &mut Simulation) {
    portals::refresh_portals(scene, entities, sim);
    if sim.portals.is_empty() && sim.physics.carvings.is_empty() {
        return;
    }
    let carvings = &sim.physics.carvings;
    let has_lasted =
        |old: &PortalEnd| sim.portal(old.id).is_some_and(|now| now.exit == old.exit && now.previous == old.poses);
    let zones = carvings.zones.iter().filter_map(|(id, portal)| Some((*id, *carvings.portal(*portal)?)));
    for (id, old) in zones.filter(|(_, old)| !has_lasted(old)).collect::<Vec<_>>() {
        expel(scene, entities, sim, id, &old);
    }
    let carriers: Vec<Id> = sim.portals.iter().filter_map(|portal| entities.get(portal.id)?.carrier).collect();
    let physics = &mut sim.physics;
    physics.carvings.follow(&mut physics.world, &sim.portals, |id| carriers.contains(&id));
}

/// Before physics steps.
pub(crate) fn straddle(entities: &Entities, sim: &mut Simulation) -> Vec<Proxy> {
    let (mut sent, carvings) = (Vec::new(), &sim.physics.carvings);
    if carvings.is_empty() && carvings.zones.is_empty() && carvings.proxies.is_empty() {
        return sent;
    }
    let ids: std::collections::BTreeSet<Id> =
        entities.loose.iter().chain(carvings.zones.keys()).chain(carvings.proxies.keys()).copied().collect();
    for id in ids.into_iter().filter(|id| *id != PLAYER) {
        let zone = entities.get(id).filter(|entity| entity.is_present()).and_then(|entity| {
            zone_of(sim, id, entity.center(), entity.bounds.radius(), sim.physics.body(entity)?.linvel()).copied()
        });
        set_zone(entities, &mut sim.physics, id, zone.map(|portal| portal.id));
        sent.extend(send_proxy(entities, sim, id, zone));
        if let Some(body) = entities
            .get(id)
            .and_then(|entity| sim.physics.body_mut(entity))
            .filter(|body| body.linvel().y < -TERMINAL_SPEED)
        {
            body.set_linvel(body.linvel().with_y(-TERMINAL_SPEED), false);
        }
    }
    sent
}

pub(super) fn set_zone(entities: &Entities, physics: &mut Physics, id: Id, portal: Option<Id>) {
    let before = match portal {
        Some(portal) => physics.carvings.zones.insert(id, portal),
        None => physics.carvings.zones.remove(&id),
    };
    if before == portal {
        return;
    }
    let Some(body) = entities.get(id).and_then(|entity| physics.body_mut(entity)) else {
        return;
    };
    body.wake_up(true);
    for handle in body.colliders().to_vec() {
        let hooks = if portal.is_some() { ActiveHooks::FILTER_CONTACT_PAIRS } else { ActiveHooks::empty() };
        physics.world.colliders[handle].set_active_hooks(hooks | ActiveHooks::MODIFY_SOLVER_CONTACTS);
    }
}

/// Turns the weight of a body's far part the way that it hangs at the exit, and puts a proxy there for what moves.
fn send_proxy(entities: &Entities, sim: &mut Simulation, id: Id, zone: Option<PortalEnd>) -> Option<Proxy> {
    let (physics, entity) = (&mut sim.physics, entities.get(id));
    let far: Vec<Vec3> = entity
        .zip(zone)
        .into_iter()
        .flat_map(|(entity, portal)| samples(entity).filter(move |sample| portal.local(*sample).z < 0.0))
        .collect();
    let reaches = |(entity, portal): (&EntityInstance, PortalEnd)| {
        let ahead = physics.body(entity).map_or(Vec3::ZERO, |body| body.linvel() * TICK);
        entity.bounds.corners().iter().any(|corner| portal.local(entity.pose.transform_point(*corner) + ahead).z < 0.0)
    };
    let is_through = !far.is_empty() || entity.zip(zone).is_some_and(reaches);
    if !is_through
        || physics.carvings.proxies.get(&id).is_some_and(|(_, exit)| zone.is_none_or(|end| end.exit != *exit))
    {
        physics.carvings.remove_proxy(&mut physics.world, id);
    }
    if !is_through {
        return None;
    }
    let (entity, portal, gravity) = (entity?, zone?, physics.world.gravity);
    let (body, passage) = (physics.body_mut(entity)?, portal.passage());
    let change = (passage.rotation.inverse() * gravity - gravity) * body.gravity_scale();
    if change.length() > 0.01 && !far.is_empty() && !body.is_sleeping() {
        let middle = far.iter().sum::<Vec3>() / far.len() as f32;
        body.apply_impulse_at_point(
            change * body.mass() * TICK * far.len() as f32 / SAMPLES.pow(3) as f32,
            middle,
            false,
        );
    }
    let velocities = [portal.carry_velocity(entity.center(), body.linvel()), passage.rotation * body.angvel()];
    let (pose, own) = (passage * *body.position(), *body.colliders().first()?);
    if !physics.carvings.proxies.contains_key(&id) {
        let mut copy = physics.world.colliders[own].clone();
        copy.set_position(Pose::IDENTITY);
        let (proxy, _) =
            physics.world.insert(RigidBodyBuilder::dynamic().gravity_scale(0.0).can_sleep(false).pose(pose), copy);
        physics.carvings.add_proxy(id, proxy, portal.exit);
    }
    let (groups, proxy) =
        (physics.world.colliders[own].collision_groups(), &mut physics.world.bodies[physics.carvings.proxies[&id].0]);
    proxy.set_position(pose, false);
    proxy.set_linvel(velocities[0], false);
    proxy.set_angvel(velocities[1], false);
    let (handle, center) = (proxy.colliders()[0], pose.transform_point(entity.bounds.center()));
    physics.world.colliders[handle].set_collision_groups(groups);
    Some(Proxy { id, portal, center, velocities })
}

/// After physics has stepped: what a proxy has run into, its body has.
pub(crate) fn recall_proxies(entities: &Entities, sim: &mut Simulation, sent: Vec<Proxy>) {
    for Proxy { id, portal, center, velocities } in sent {
        let (physics, back) = (&mut sim.physics, portal.passage().rotation.inverse());
        let Some((entity, (proxy, _))) = entities.get(id).zip(physics.carvings.proxies.get(&id)) else {
            continue;
        };
        let proxy = &physics.world.bodies[*proxy];
        if !physics.world.contact_pairs_with(proxy.colliders()[0]).any(|pair| pair.has_any_active_contact()) {
            continue;
        }
        let shift = proxy.position().transform_point(entity.bounds.center()) - center - velocities[0] * TICK;
        let [linear, angular] =
            [proxy.linvel() - velocities[0], proxy.angvel() - velocities[1]].map(|change| back * change);
        if let Some(body) = physics.body_mut(entity) {
            body.set_translation(body.translation() + back * shift, true);
            body.set_linvel(body.linvel() + linear, true);
            body.set_angvel(body.angvel() + angular, true);
        }
    }
}

/// Puts what is in a portal that has gone in front of where that was.
fn expel(scene: &StaticScene, entities: &mut Entities, sim: &mut Simulation, id: Id, old: &PortalEnd) {
    set_zone(entities, &mut sim.physics, id, None);
    if id == PLAYER {
        return passing::expel_player(scene, entities, sim, old);
    }
    let Some(entity) = entities.get(id) else { return };
    let own = Bounds::of(entity.bounds.corners().map(|corner| old.local(entity.pose.transform_point(corner))));
    let (pose, physics) = (entity.pose.append_translation(old.normal() * (0.01 - own.min.z)), &mut sim.physics);
    if own.min.z < 0.0
        && let Some(body) = physics.body_mut(entity)
    {
        body.set_position(pose, true);
        body.set_linvel(body.linvel() - old.normal() * body.linvel().dot(old.normal()).min(0.0), true);
        if let Some(entity) = entities.get_mut(id) {
            (entity.pose, entity.previous) = (pose, [pose; 2]);
        }
    }
}

fn samples(entity: &EntityInstance) -> impl Iterator<Item = Vec3> {
    (0..SAMPLES.pow(3)).map(|index| {
        let cell = UVec3::new(index, index / SAMPLES, index / SAMPLES / SAMPLES) % SAMPLES;
        entity.pose.transform_point(entity.bounds.min + entity.bounds.size() * (cell.as_vec3() + 0.5) / SAMPLES as f32)
    })
}
