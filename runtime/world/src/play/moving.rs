//! Moving actors: by their behaviours, by physics and by teleports.

use glam::Vec3;
use rapier3d::parry::query::{ShapeCastOptions, contact};
use rapier3d::prelude::{Collider, ColliderHandle, Pose, QueryFilter, Shape};
use transom_formats::Id;

use super::Play;
use crate::actors::PLAYER;
use crate::class::{Physique, Visitor};
use crate::physics::{AS_PLAYER, NOT_PLAYER, id_of};
use crate::player::{Body, SKIN, pose_at};
use crate::{Player, Start, TICK, World};

/// How deep a mover may press into a prop that cannot give way, in metres.
const GIVE: f32 = 0.015;
/// The player pushes a prop of up to this many kilograms at half the walking speed, and heavier ones more slowly.
const STRENGTH: f32 = 25.0;
/// In kilograms a cubic metre.
const WATER_DENSITY: f32 = 1000.0;

impl World {
    /// Moves an actor's moving part, and with it the player who rides it or is in its way. If something is in the
    /// way that cannot give way, it stays where it is, and gives that.
    pub(crate) fn travel(&mut self, id: Id, offset: Pose) -> Option<Id> {
        let pose = self.actors.get(id)?.pose;
        let blocker =
            self.pinned_by(id, &(pose * offset)).or(self.shoved(id, &(pose * offset)).is_none().then_some(PLAYER));
        if blocker.is_none() {
            self.force(id, pose, offset);
        }
        blocker
    }

    /// As [`Self::travel`], but whatever is in the way.
    pub(crate) fn force(&mut self, id: Id, pose: Pose, offset: Pose) {
        if let Some(feet) = self.shoved(id, &(pose * offset)) {
            self.play.player.carry_to(feet);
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

    fn solid_of(&self, id: Id) -> Option<(Pose, &dyn Shape)> {
        let actor = self.actors.get(id).filter(|actor| actor.bodies[0].is_some())?;
        Some((actor.poses()[0], actor.solids(&self.props)[0].as_deref()?))
    }

    /// Where the player's feet are once an actor has moved. None if there is no room.
    fn shoved(&self, id: Id, to: &Pose) -> Option<Vec3> {
        let Play { player, physics, .. } = &self.play;
        let Some((from, solid)) = self.solid_of(id).filter(|_| self.is_player_about()) else {
            return Some(player.feet);
        };
        let is_other = |_: ColliderHandle, collider: &Collider| id_of(collider) != id && !physics.is_loose(collider);
        let queries =
            physics.world.query_pipeline_with_filter(QueryFilter::default().groups(AS_PLAYER).predicate(&is_other));
        let body = Body { shape: player.hull(&self.settings).1, queries };
        // In a portal on the mover, the mover is no obstacle.
        if physics
            .carvings
            .zones
            .get(&PLAYER)
            .and_then(|gate| self.actors.get(*gate))
            .is_some_and(|it| it.carrier == Some(id))
            && player.ground.is_none_or(|it| it.0 != id)
        {
            return Some(player.feet);
        }
        let ridden = player
            .ground
            .filter(|(ground, _)| *ground == id)
            .map(|_| (*to * from.inverse()).transform_point(player.feet));
        let mut feet = ridden.filter(|feet| body.fits(*feet)).unwrap_or(player.feet);
        let before = feet;
        for _ in 0..3 {
            let touch = contact(to, solid, &pose_at(feet, &body.shape), &body.shape, 0.0).ok().flatten();
            let Some(touch) = touch.filter(|touch| touch.dist < 0.0) else { break };
            feet += touch.normal1 * (SKIN * 1.5 - touch.dist);
        }
        (feet == before || body.fits(feet)).then_some(feet)
    }

    /// A prop that the actor would press into something that does not move.
    fn pinned_by(&self, id: Id, to: &Pose) -> Option<Id> {
        let ((from, solid), physics) = (self.solid_of(id)?, &self.play.physics);
        let is_other = |_: ColliderHandle, collider: &Collider| id_of(collider) != id;
        let firm = QueryFilter::exclude_dynamic().groups(NOT_PLAYER.with_filter(AS_PLAYER.filter)).predicate(&is_other);
        let is_pinned = |prop: &Collider| {
            let touch = contact(to, solid, prop.position(), prop.shape(), 0.0).ok().flatten()?;
            let presses =
                (touch.point1 - (from * to.inverse()).transform_point(touch.point1)).dot(touch.normal1) > 1e-5;
            let options = ShapeCastOptions {
                stop_at_penetration: false,
                ..ShapeCastOptions::with_max_time_of_impact(-touch.dist)
            };
            let (_, hit) = physics.world.cast_shape(prop.position(), touch.normal1, prop.shape(), options, firm)?;
            Some(presses && touch.dist < -GIVE && hit.normal1.dot(touch.normal1) < -0.7)
        };
        let is_prop = |id: &Id| {
            !physics.carvings.zones.contains_key(id)
                && self
                    .actors
                    .get(*id)
                    .is_some_and(|it| it.is_present() && it.loose().is_some_and(|it| it.kind == Visitor::Prop))
        };
        let near = physics.world.intersect_aabb_conservative(solid.compute_aabb(to), QueryFilter::only_dynamic());
        near.filter(|(_, prop)| is_pinned(prop) == Some(true)).map(|(_, prop)| id_of(prop)).filter(is_prop).min()
    }

    /// Puts an actor somewhere at once, and takes it out of storage.
    pub(crate) fn teleport(&mut self, id: Id, to: Pose) {
        if id == PLAYER {
            let Player { health, noclip, .. } = self.play.player;
            let arrived = Player::new(Start::at(&to), self.play.physics.for_player(), &self.settings);
            (self.play.player, self.play.player.health, self.play.player.noclip) = (arrived, health, noclip);
            self.follow_player();
            self.settle(PLAYER);
            return self.bring_held();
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
