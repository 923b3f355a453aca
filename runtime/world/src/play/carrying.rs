//! The use key, and the prop in the player's hands. It stays a loose body, so it cannot be pushed through a wall.

use glam::{Quat, Vec3};
use rapier3d::prelude::Pose;
use transom_formats::Id;

use crate::actors::{Actor, PLAYER};
use crate::class::Visitor;
use crate::physics::{NOT_PLAYER, groups_of};
use crate::{TICK, World};

/// In metres, as is the next.
const REACH: f32 = 2.6;
/// A prop that is kept this far from where it should be is let go of.
const TEAR: f32 = 2.2;
/// The share of the way to its place that it goes in a tick.
const PULL: f32 = 0.3;
/// The most speed, beyond the player's own, with which it is let go of.
const THROW: f32 = 4.0;

#[derive(Clone, Copy)]
pub(crate) struct Held {
    pub id: Id,
    /// From its own axes to the player's heading.
    pub grip: Quat,
    /// The portal on the player's side that it is held through.
    pub through: Option<Id>,
}

impl World {
    pub(super) fn interact(&mut self) {
        if self.play.held.is_some() {
            return self.drop_held();
        }
        let (player, eyes) = (&self.play.player, self.eyes());
        let aimed = self.trace(eyes.position, eyes.forward(), REACH);
        let Some((id, actor)) = aimed.hit.and_then(|id| Some((id, self.actors.get(id)?))) else { return };
        // Of a prop that is in a portal either part may have been hit, and the eyes may be through one already.
        let ahead = player.eye + player.aim() * aimed.distance;
        let ways = aimed.entries.iter().copied().chain(
            [PLAYER, id]
                .into_iter()
                .filter_map(|id| self.play.physics.carvings.zones.get(&id))
                .filter_map(|gate| self.gate(*gate))
                .flat_map(|gate| [gate.id, gate.exit]),
        );
        let gap = |through: &Option<Id>| {
            self.passage_to(*through).map_or(f32::MAX, |it| it.transform_point(ahead).distance(actor.center()))
        };
        let through = std::iter::once(None).chain(ways.map(Some)).min_by(|a, b| gap(a).total_cmp(&gap(b))).flatten();
        let back = self.passage_to(through).unwrap_or_default().rotation.inverse();
        if actor.loose().is_some_and(|loose| loose.can_be_carried) {
            // Upright, and with a side toward the player.
            let ahead = Quat::from_rotation_y(-self.play.player.yaw) * back * actor.pose.rotation * Vec3::NEG_Z;
            let quarters = ((-ahead.x).atan2(-ahead.z) / std::f32::consts::FRAC_PI_2).round();
            self.hold(Held { id, through, grip: Quat::from_rotation_y(quarters * std::f32::consts::FRAC_PI_2) });
            self.fire(id, "picked_up", "", Some(PLAYER));
        } else {
            self.act(id, Some(PLAYER), |behaviour, act| behaviour.used(act));
        }
    }

    /// None if that portal has closed.
    fn passage_to(&self, through: Option<Id>) -> Option<Pose> {
        through.map_or(Some(Pose::IDENTITY), |id| Some(self.gate(id)?.passage()))
    }

    pub(crate) fn hold(&mut self, held: Held) {
        let Some(actor) = self.actors.get(held.id) else { return };
        self.play.physics.set_groups(actor, NOT_PLAYER);
        if let Some(body) = self.play.physics.body_mut(actor) {
            body.set_gravity_scale(0.0, true);
        }
        self.play.held = Some(held);
    }

    pub(crate) fn drop_held(&mut self) {
        let Some(Held { id, through, .. }) = self.play.held.take() else { return };
        let own = self.passage_to(through).map_or(Vec3::ZERO, |it| it.rotation * self.play.player.world_velocity());
        let Some(actor) = self.actors.get(id) else { return };
        self.play.physics.set_groups(actor, groups_of(actor.loose().map_or(Visitor::Prop, |it| it.kind)));
        if let Some(body) = self.play.physics.body_mut(actor) {
            body.set_gravity_scale(1.0, true);
        }
        self.change_velocity(id, |velocity| own + (velocity - own).clamp_length_max(THROW));
        self.fire(id, "dropped", "", Some(PLAYER));
    }

    /// The entity of the level that the player holds, or holds a copy of.
    pub fn held(&self) -> Option<Id> {
        Some(self.actors.get(self.play.held?.id)?.original)
    }

    /// Never under the player, however steeply that looks down.
    fn place_in_hands(&self, actor: &Actor, grip: Quat) -> Pose {
        let (player, heading) = (&self.play.player, Quat::from_rotation_y(self.play.player.yaw));
        let distance = self.settings.player_radius + actor.bounds.radius() + 0.55;
        let pitch = player.pitch.clamp(-0.9, 1.2);
        let center = player.eye + heading * Vec3::new(0.0, pitch.sin() * distance - 0.3, -pitch.cos() * distance);
        Pose::from_parts(center - heading * grip * actor.bounds.center(), heading * grip)
    }

    pub(super) fn steer_held(&mut self) {
        let Some((held, actor)) = self.play.held.and_then(|held| Some((held, self.actors.get(held.id)?))) else {
            return;
        };
        let Some(passage) = self.passage_to(held.through) else { return self.drop_held() };
        let (wanted, own) =
            (passage * self.place_in_hands(actor, held.grip), passage.rotation * self.play.player.world_velocity());
        let away = wanted.translation - actor.pose.translation;
        if away.length() > TEAR + actor.bounds.radius()
            && actor.center().distance(passage.transform_point(self.play.player.eye)) > REACH
        {
            return self.drop_held();
        }
        let turn = wanted.rotation * actor.pose.rotation.inverse();
        if let Some(body) = self.play.physics.body_mut(actor) {
            body.set_linvel(own + (away * PULL / TICK).clamp_length_max(14.0), true);
            body.set_angvel((if turn.w < 0.0 { -turn } else { turn }).to_scaled_axis() * PULL / TICK, true);
        }
    }

    /// Into the player's hands at once, or as near as walls allow.
    pub(crate) fn bring_held(&mut self) {
        if let Some(held) = &mut self.play.held {
            held.through = None;
        }
        let Some((held, actor)) = self.play.held.and_then(|held| Some((held, self.actors.get(held.id)?))) else {
            return;
        };
        let (mut place, eye, radius) =
            (self.place_in_hands(actor, held.grip), self.play.player.eye, actor.bounds.radius());
        let (toward, distance) = (place.transform_point(actor.bounds.center()) - eye).normalize_and_length();
        let room = self
            .play
            .physics
            .cast(eye, toward, distance + radius)
            .map_or(distance, |(_, room)| (room - radius).max(0.0));
        place.translation -= toward * (distance - room);
        self.teleport(held.id, place);
    }
}
