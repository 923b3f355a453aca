//! Moving actors: by their behaviours, by physics and by teleports.

use glam::Vec3;
use rapier3d::prelude::Pose;
use transom_formats::Id;

use super::Play;
use super::pushing::{Push, carried};
use crate::actors::PLAYER;
use crate::class::{Physique, Visitor};
use crate::collision::between;
use crate::player::Ground;
use crate::{Player, Start, TICK, World};

/// The player pushes a prop of up to this many kilograms at half the walking speed, and heavier ones more slowly.
const STRENGTH: f32 = 25.0;
/// In kilograms a cubic metre.
const WATER_DENSITY: f32 = 1000.0;

impl World {
    /// Moves an actor's moving part, and with it what rides it or is in its way. If something cannot give way, it
    /// stops there, and gives that with the share of the move that it has made.
    pub(crate) fn travel(&mut self, id: Id, offset: Pose) -> (Option<Id>, f32) {
        let Some((pose, from)) = self.actors.get(id).map(|actor| (actor.pose, actor.offset)) else {
            return (None, 1.0);
        };
        let push = self.plan_push(id, &(pose * offset), true);
        if push.share > 0.0 {
            self.move_pushing(id, pose, between(&from, &offset, push.share), &push);
        }
        (push.blocker, push.share)
    }

    /// As [`Self::travel`], but whatever is in the way.
    pub(crate) fn force(&mut self, id: Id, pose: Pose, offset: Pose) {
        self.move_pushing(id, pose, offset, &self.plan_push(id, &(pose * offset), true));
    }

    /// As [`Self::force`], but it meets nothing on the way there.
    pub(crate) fn put(&mut self, id: Id, pose: Pose, offset: Pose) {
        self.move_pushing(id, pose, offset, &self.plan_push(id, &(pose * offset), false));
    }

    /// Puts an actor's moving part somewhere at once, with all that follows it.
    pub(crate) fn jump_to(&mut self, id: Id, offset: Pose) {
        let Some(actor) = self.actors.get_mut(id).filter(|actor| actor.offset != offset) else { return };
        actor.offset = offset;
        for member in self.actors.family(id) {
            let carried =
                self.actors.get(member).filter(|actor| !actor.stored).and_then(|actor| self.followed_pose(actor));
            if let Some((actor, pose)) = self.actors.get_mut(member).zip(carried) {
                actor.pose = pose;
            }
            self.settle(member);
        }
    }

    fn move_pushing(&mut self, id: Id, pose: Pose, offset: Pose, push: &Push) {
        let Some((from, body)) = self.actors.get(id).map(|actor| (actor.poses()[0], actor.bodies[0])) else { return };
        let velocity_at = |point: Vec3| carried(&from, &(pose * offset), point) / TICK;
        let Play { player, physics, .. } = &mut self.play;
        for (&pushed, &shift) in &push.shifts {
            if pushed == PLAYER {
                // A prop that it stands on will do the lifting.
                let is_lifted = player.ground.is_some_and(|ground| push.shifts.contains_key(&ground.id));
                player.carry_to(player.feet + if is_lifted { shift.with_y(0.0) } else { shift });
            } else if push.is_fast
                && let Some(prop) = self.actors.get(pushed)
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
        let Some(actor) = self.actors.get_mut(id) else { return };
        let has_moved = actor.pose != pose;
        (actor.pose, actor.offset) = (pose, offset);
        for (body, pose) in actor.bodies.into_iter().zip(actor.poses()) {
            if let Some(body) = body {
                self.play.physics.world.bodies[body].set_next_kinematic_position(pose);
            }
        }
        if has_moved {
            self.refresh_actor(id);
        }
    }

    /// False if there is no room, and the player stays where it is.
    pub(crate) fn teleport_player(&mut self, to: Pose) -> bool {
        let Player { health, noclip, crouched, .. } = self.play.player;
        let (start, queries) = (Start::at(&to), self.play.physics.for_player());
        let arrived = match Player::arriving(start, crouched, queries, &self.settings) {
            Some(arrived) => arrived,
            None if noclip => Player::new(start, queries, &self.settings),
            None => return false,
        };
        (self.play.player, self.play.player.health, self.play.player.noclip) = (arrived, health, noclip);
        self.follow_player();
        self.settle(PLAYER);
        self.bring_held();
        true
    }

    /// Puts an actor somewhere at once, and takes it out of storage.
    pub(crate) fn teleport(&mut self, id: Id, to: Pose) {
        if id == PLAYER {
            if !self.teleport_player(to) {
                self.play.fault("no-room", None, format!("There is no room for the player at {:.2}", to.translation));
            }
            return;
        }
        let Some(actor) = self.actors.get(id) else { return };
        let (moved, family) = (to * actor.pose.inverse(), self.actors.family(id));
        let mut woken = Vec::new();
        for member in family {
            let Some(actor) = self.actors.get_mut(member) else { continue };
            actor.pose = moved * actor.pose;
            woken.extend(std::mem::take(&mut actor.stored).then_some(member));
            self.settle(member);
        }
        for member in woken {
            self.embody(member);
            self.act(member, None, |behaviour, act| behaviour.begin(act));
        }
    }

    /// After a jump that is neither drawn nor swept.
    pub(crate) fn settle(&mut self, id: Id) {
        self.play.physics.carvings.zones.remove(&id);
        let Some(actor) = self.actors.get_mut(id) else { return };
        actor.previous = actor.poses();
        for (body, pose) in actor.bodies.into_iter().zip(actor.poses()) {
            let Some(body) = body.and_then(|body| self.play.physics.world.bodies.get_mut(body)) else { continue };
            body.set_position(pose, true);
            body.set_linvel(Vec3::ZERO, true);
            body.set_angvel(Vec3::ZERO, true);
        }
        self.refresh_actor(id);
    }

    pub(crate) fn change_velocity(&mut self, id: Id, change: impl FnOnce(Vec3) -> Vec3) {
        let Play { player, physics, .. } = &mut self.play;
        if id == PLAYER {
            player.velocity = change(player.velocity);
            player.grounded &= player.velocity.y < 0.5;
        } else if let Some(body) = self.actors.get(id).and_then(|actor| physics.body_mut(actor)) {
            body.set_linvel(change(body.linvel()), true);
        }
    }

    pub(super) fn follow_bodies(&mut self) {
        for id in self.actors.loose.clone() {
            let Some(actor) = self.actors.get_mut(id) else { continue };
            self.play.physics.keep_out_of_walls(id, actor);
            let moved = self.play.physics.body(actor).map(|body| *body.position());
            actor.pose = moved.filter(Pose::is_finite).unwrap_or(actor.pose);
        }
    }

    pub(super) fn push_props(&mut self) {
        for (id, normal) in self.play.player.walls.clone() {
            let Some(Physique::Loose(loose)) = self.actors.get(id).map(|actor| actor.physique) else { continue };
            let (away, speed) = (
                -normal.with_y(0.0).normalize_or_zero(),
                self.settings.walk_speed / 2.0 * (STRENGTH / loose.mass).min(1.0),
            );
            self.change_velocity(id, |velocity| velocity + away * (speed - velocity.dot(away)).max(0.0));
        }
    }

    /// Water slows a prop, and lifts one that is lighter than its box of water.
    pub(super) fn float_props(&mut self) {
        let held = self.play.held.map(|held| held.id);
        for actor in self.actors.loose.iter().filter(|id| Some(**id) != held).filter_map(|id| self.actors.get(*id)) {
            let (Some(loose), size) = (actor.loose().filter(|it| it.kind != Visitor::Ball), actor.bounds.size()) else {
                continue;
            };
            let is_wet = |share: &f32| self.props.is_water_at(actor.center() + Vec3::Y * size.y * share);
            let depth = [-0.4, -0.2, 0.0, 0.2, 0.4].into_iter().take_while(is_wet).count() as f32 / 5.0;
            let Some(body) = self.play.physics.body_mut(actor).filter(|_| depth > 0.0) else { continue };
            let lift = (WATER_DENSITY * size.element_product() / loose.mass).min(1.8) * self.settings.gravity * depth;
            let drag = 1.0 - 4.0 * TICK;
            body.set_linvel(body.linvel() * drag + Vec3::Y * lift * TICK, false);
            body.set_angvel(body.angvel() * drag, false);
        }
    }
}
