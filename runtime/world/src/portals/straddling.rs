//! Loose bodies that are partly through a portal: which they are, and what acts on their far parts.

use glam::{UVec3, Vec3};
use rapier3d::prelude::*;
use transom_formats::{Bounds, Id};

use super::Gate;
use crate::actors::Actor;
use crate::player::TERMINAL_SPEED;
use crate::{PLAYER, TICK, World};

/// A body's box is weighed at this many points along each axis.
const SAMPLES: u32 = 4;

/// A proxy as it was set before a step.
pub(crate) struct Sent {
    id: Id,
    gate: Gate,
    center: Vec3,
    velocities: [Vec3; 2],
}

impl World {
    /// The portal that a ball of some radius is in, or may reach within a tick.
    pub(super) fn zone_of(&self, id: Id, center: Vec3, radius: f32, velocity: Vec3) -> Option<&Gate> {
        let known = self.play.physics.carvings.zones.get(&id);
        let nearness = |gate: &Gate| {
            let (from, to) = (gate.previous[0].inverse_transform_point(center), gate.local(center + velocity * TICK));
            let least = if known == Some(&gate.id) { -radius } else { 0.0 };
            let is_near = from.z >= least && from.z.min(to.z) < radius + 0.1;
            (is_near && (gate.spans(from) || gate.spans(to) || gate.entered_locally(from, to).is_some()))
                .then_some(from.z)
        };
        self.gates
            .iter()
            .filter_map(|gate| Some((nearness(gate)?, gate)))
            .min_by(|a, b| a.0.total_cmp(&b.0))
            .map(|it| it.1)
    }

    /// Before physics steps: carves what has opened, and frees what was in a portal that has gone.
    pub(crate) fn open_portals(&mut self) {
        self.refresh_gates();
        if self.gates.is_empty() && self.play.physics.carvings.is_empty() {
            return;
        }
        let carvings = &self.play.physics.carvings;
        let has_lasted =
            |old: &Gate| self.gate(old.id).is_some_and(|it| it.exit == old.exit && it.previous == old.poses);
        let zones = carvings.zones.iter().filter_map(|(id, gate)| Some((*id, *carvings.gate(*gate)?)));
        for (id, old) in zones.filter(|(_, old)| !has_lasted(old)).collect::<Vec<_>>() {
            self.expel(id, &old);
        }
        let carriers: Vec<Id> = self.gates.iter().filter_map(|gate| self.actors.get(gate.id)?.carrier).collect();
        let physics = &mut self.play.physics;
        physics.carvings.follow(&mut physics.world, &self.gates, |id| carriers.contains(&id));
    }

    /// Before physics steps.
    pub(crate) fn straddle(&mut self) -> Vec<Sent> {
        let (mut sent, carvings) = (Vec::new(), &self.play.physics.carvings);
        if carvings.is_empty() && carvings.zones.is_empty() && carvings.proxies.is_empty() {
            return sent;
        }
        let ids: std::collections::BTreeSet<Id> =
            self.actors.loose.iter().chain(carvings.zones.keys()).chain(carvings.proxies.keys()).copied().collect();
        for id in ids.into_iter().filter(|id| *id != PLAYER) {
            let zone = self.actors.get(id).filter(|actor| actor.is_present()).and_then(|actor| {
                self.zone_of(id, actor.center(), actor.bounds.radius(), self.play.physics.body(actor)?.linvel())
                    .copied()
            });
            self.set_zone(id, zone.map(|gate| gate.id));
            sent.extend(self.send_proxy(id, zone));
            if let Some(body) = self
                .actors
                .get(id)
                .and_then(|it| self.play.physics.body_mut(it))
                .filter(|it| it.linvel().y < -TERMINAL_SPEED)
            {
                body.set_linvel(body.linvel().with_y(-TERMINAL_SPEED), false);
            }
        }
        sent
    }

    pub(super) fn set_zone(&mut self, id: Id, gate: Option<Id>) {
        let physics = &mut self.play.physics;
        let before = match gate {
            Some(gate) => physics.carvings.zones.insert(id, gate),
            None => physics.carvings.zones.remove(&id),
        };
        let Some(body) = self.actors.get(id).filter(|_| before != gate).and_then(|actor| physics.body_mut(actor))
        else {
            return;
        };
        body.wake_up(true);
        for handle in body.colliders().to_vec() {
            let hooks = if gate.is_some() { ActiveHooks::FILTER_CONTACT_PAIRS } else { ActiveHooks::empty() };
            physics.world.colliders[handle].set_active_hooks(hooks | ActiveHooks::MODIFY_SOLVER_CONTACTS);
        }
    }

    /// Turns the weight of a body's far part the way that it hangs at the exit, and puts a proxy there for what moves.
    fn send_proxy(&mut self, id: Id, zone: Option<Gate>) -> Option<Sent> {
        let (physics, actor) = (&mut self.play.physics, self.actors.get(id));
        let far: Vec<Vec3> = actor
            .zip(zone)
            .into_iter()
            .flat_map(|(actor, gate)| samples(actor).filter(move |it| gate.local(*it).z < 0.0))
            .collect();
        let reaches = |(actor, gate): (&Actor, Gate)| {
            let ahead = physics.body(actor).map_or(Vec3::ZERO, |body| body.linvel() * TICK);
            actor.bounds.corners().iter().any(|it| gate.local(actor.pose.transform_point(*it) + ahead).z < 0.0)
        };
        let is_through = !far.is_empty() || actor.zip(zone).is_some_and(reaches);
        if !is_through
            || physics.carvings.proxies.get(&id).is_some_and(|(_, exit)| zone.is_none_or(|it| it.exit != *exit))
        {
            physics.carvings.remove_proxy(&mut physics.world, id);
        }
        let (actor, gate, gravity) = (actor.filter(|_| is_through)?, zone?, physics.world.gravity);
        let (body, passage) = (physics.body_mut(actor)?, gate.passage());
        let change = (passage.rotation.inverse() * gravity - gravity) * body.gravity_scale();
        if change.length() > 0.01 && !far.is_empty() && !body.is_sleeping() {
            let middle = far.iter().sum::<Vec3>() / far.len() as f32;
            body.apply_impulse_at_point(
                change * body.mass() * TICK * far.len() as f32 / SAMPLES.pow(3) as f32,
                middle,
                false,
            );
        }
        let velocities = [gate.carry_velocity(actor.center(), body.linvel()), passage.rotation * body.angvel()];
        let (pose, own) = (passage * *body.position(), *body.colliders().first()?);
        if !physics.carvings.proxies.contains_key(&id) {
            let mut copy = physics.world.colliders[own].clone();
            copy.set_position(Pose::IDENTITY);
            let (proxy, _) =
                physics.world.insert(RigidBodyBuilder::dynamic().gravity_scale(0.0).can_sleep(false).pose(pose), copy);
            physics.carvings.add_proxy(id, proxy, gate.exit);
        }
        let (groups, proxy) = (
            physics.world.colliders[own].collision_groups(),
            &mut physics.world.bodies[physics.carvings.proxies[&id].0],
        );
        proxy.set_position(pose, false);
        proxy.set_linvel(velocities[0], false);
        proxy.set_angvel(velocities[1], false);
        let (handle, center) = (proxy.colliders()[0], pose.transform_point(actor.bounds.center()));
        physics.world.colliders[handle].set_collision_groups(groups);
        Some(Sent { id, gate, center, velocities })
    }

    /// After physics has stepped: what a proxy has run into, its body has.
    pub(crate) fn recall_proxies(&mut self, sent: Vec<Sent>) {
        for Sent { id, gate, center, velocities } in sent {
            let (physics, back) = (&mut self.play.physics, gate.passage().rotation.inverse());
            let Some((actor, (proxy, _))) = self.actors.get(id).zip(physics.carvings.proxies.get(&id)) else {
                continue;
            };
            let proxy = &physics.world.bodies[*proxy];
            if !physics.world.contact_pairs_with(proxy.colliders()[0]).any(|pair| pair.has_any_active_contact()) {
                continue;
            }
            let shift = proxy.position().transform_point(actor.bounds.center()) - center - velocities[0] * TICK;
            let [linear, angular] =
                [proxy.linvel() - velocities[0], proxy.angvel() - velocities[1]].map(|it| back * it);
            if let Some(body) = physics.body_mut(actor) {
                body.set_translation(body.translation() + back * shift, true);
                body.set_linvel(body.linvel() + linear, true);
                body.set_angvel(body.angvel() + angular, true);
            }
        }
    }

    /// Puts what is in a portal that has gone in front of where that was.
    fn expel(&mut self, id: Id, old: &Gate) {
        self.set_zone(id, None);
        if id == PLAYER {
            return self.expel_player(old);
        }
        let Some(actor) = self.actors.get(id) else { return };
        let own = Bounds::of(actor.bounds.corners().map(|corner| old.local(actor.pose.transform_point(corner))));
        let (pose, physics) =
            (actor.pose.append_translation(old.normal() * (0.01 - own.min.z)), &mut self.play.physics);
        if let Some(body) = physics.body_mut(actor).filter(|_| own.min.z < 0.0) {
            body.set_position(pose, true);
            body.set_linvel(body.linvel() - old.normal() * body.linvel().dot(old.normal()).min(0.0), true);
            if let Some(actor) = self.actors.get_mut(id) {
                (actor.pose, actor.previous) = (pose, [pose; 2]);
            }
        }
    }
}

fn samples(actor: &Actor) -> impl Iterator<Item = Vec3> {
    (0..SAMPLES.pow(3)).map(|index| {
        let cell = UVec3::new(index, index / SAMPLES, index / SAMPLES / SAMPLES) % SAMPLES;
        actor.pose.transform_point(actor.bounds.min + actor.bounds.size() * (cell.as_vec3() + 0.5) / SAMPLES as f32)
    })
}
