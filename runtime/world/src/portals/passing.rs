//! Going through a portal, which a body does when its centre does.

use glam::Vec3;
use rapier3d::prelude::*;
use transom_formats::Id;
use transom_formats::replay::Input;

use super::Gate;
use crate::player::{Body, Ground, Medium, SKIN};
use crate::{PLAYER, TICK, World};

impl World {
    /// The portal that a body is in, if its centre is now behind that.
    fn crossed(&self, id: Id, center: Vec3) -> Option<Gate> {
        let gate = self.gate(*self.play.physics.carvings.zones.get(&id)?)?;
        let local = gate.local(center);
        // What is fast may be far to the side by now, so it is enough that no wall has stopped it.
        (local.z < 0.0).then_some(*gate)
    }

    fn note_crossing(&mut self, id: Id, gate: &Gate) {
        self.set_zone(id, Some(gate.exit));
        self.fire(gate.id, "entered", "", Some(id));
        self.fire(gate.exit, "exited", "", Some(id));
        let Some(held) = self.play.held.as_mut().filter(|held| id == PLAYER || id == held.id) else { return };
        let [leaves, rejoins] = if id == PLAYER { [gate.exit, gate.id] } else { [gate.id, gate.exit] };
        match held.through.take() {
            None => held.through = Some(leaves),
            Some(between) if between == rejoins => {}
            Some(_) => self.drop_held(),
        }
    }

    /// For all that is drawn between two ticks, and swept from one to the next.
    fn carry_past(&mut self, id: Id, passage: &Pose) {
        for member in self.actors.family(id) {
            if let Some(actor) = self.actors.get_mut(member) {
                (actor.pose, actor.previous) = (*passage * actor.pose, actor.previous.map(|pose| *passage * pose));
            }
        }
    }

    /// After physics has stepped.
    pub(crate) fn pass_props(&mut self) {
        for id in self.play.physics.carvings.zones.keys().copied().filter(|id| *id != PLAYER).collect::<Vec<_>>() {
            let Some((actor, gate)) = self.actors.get(id).and_then(|it| Some((it, self.crossed(id, it.center())?)))
            else {
                continue;
            };
            let Some(body) = self.play.physics.body_mut(actor) else { continue };
            let passage = gate.passage();
            body.set_position(passage * actor.pose, true);
            body.set_linvel(gate.carry_velocity(actor.center(), body.linvel()), true);
            body.set_angvel(passage.rotation * body.angvel(), true);
            self.carry_past(id, &passage);
            self.note_crossing(id, &gate);
        }
    }

    fn player_center(&self) -> Vec3 {
        self.play.player.hull(&self.settings).0.translation
    }

    pub(crate) fn step_player(&mut self, input: &Input, medium: Medium) {
        let (before, player) = (self.play.player.feet, &self.play.player);
        let radius = player.hull(&self.settings).1.half_extents.length() + self.settings.walk_speed * TICK;
        let zone = self.zone_of(PLAYER, self.player_center(), radius, player.velocity).map(|gate| gate.id);
        self.set_zone(PLAYER, zone);
        let crate::play::Play { physics, player, .. } = &mut self.play;
        let ground_velocity = |ground: &Ground, point| self.actors.carriage(ground, point) / TICK;
        physics.as_player(|queries| {
            player.step(
                input,
                queries,
                Medium { in_portal: zone.is_some(), ..medium },
                &ground_velocity,
                &self.settings,
            )
        });
        let Some(gate) = self.crossed(PLAYER, self.player_center()) else { return };
        if self.play.player.noclip && !gate.spans(gate.local(self.player_center())) {
            return self.set_zone(PLAYER, None);
        }
        let (passage, center) = (gate.passage(), self.player_center());
        self.set_zone(PLAYER, Some(gate.exit));
        let Some(feet) =
            self.gate(gate.exit).and_then(|exit| self.room_in(exit, passage.transform_point(center), false))
        else {
            self.set_zone(PLAYER, zone);
            return (self.play.player.feet, self.play.player.velocity) = (before, Vec3::ZERO);
        };
        let velocity = gate.carry_velocity(center, self.play.player.world_velocity());
        self.play.player.pass(&passage, feet, velocity, &self.settings);
        self.carry_past(PLAYER, &passage);
        self.note_crossing(PLAYER, &gate);
        // What is held out ahead would land on the rim of a portal in the floor.
        if gate.normal().y > 0.7 && self.play.held.is_some_and(|held| held.through.is_some()) {
            self.bring_held();
        }
    }

    /// Feet for an upright player whose centre is near a point: within a portal's outline, or else clear of its wall.
    fn room_in(&self, gate: &Gate, center: Vec3, must_be_clear: bool) -> Option<Vec3> {
        let (shape, pose) = (self.play.player.hull(&self.settings).1, &gate.poses[0]);
        let reach =
            Vec3::from(Vec3::AXES.map(|axis| (pose.rotation * axis).abs().dot(shape.half_extents))) + SKIN * 1.5;
        let (local, room) = (gate.local(center), (gate.half - reach.truncate()).max(glam::Vec2::ZERO));
        let inside = local.truncate().clamp(-room, room).extend(local.z);
        let clear =
            (0..40).flat_map(|notch| [local, inside].map(|it| it.with_z(it.z.max(reach.z) + notch as f32 * 0.05)));
        let places = [local, inside].into_iter().filter(|_| !must_be_clear).chain(clear);
        let feet = places.map(|place| pose.transform_point(place) - Vec3::Y * (shape.half_extents.y + SKIN));
        let mut lifted = feet.flat_map(|feet| [0.0, 0.05, 0.25].map(|lift| feet + Vec3::Y * lift));
        self.play
            .physics
            .as_player(|queries| lifted.find(|feet| self.play.player.noclip || Body { shape, queries }.fits(*feet)))
    }

    pub(super) fn expel_player(&mut self, old: &Gate) {
        let (player, shape) = (&self.play.player, self.play.player.hull(&self.settings).1);
        if player.noclip || self.play.physics.as_player(|queries| Body { shape, queries }.fits(player.feet)) {
            return;
        }
        let Some(feet) = self.room_in(old, self.player_center(), true) else { return self.respawn() };
        self.play.player.velocity -= old.normal() * self.play.player.velocity.dot(old.normal()).min(0.0);
        self.play.player.carry_to(feet);
        self.play.player.begin_tick(glam::Vec2::ZERO);
    }

    /// A camera whose place is given from the player's side of a portal, on whichever side it really is.
    pub(crate) fn through_portals(&self, camera: transom_geometry::Camera) -> transom_geometry::Camera {
        let gate =
            self.play.physics.carvings.zones.get(&PLAYER).and_then(|id| self.gate(*id)).map(|it| self.shown_gate(it));
        let Some(passage) = gate.filter(|gate| gate.local(camera.position).z < 0.0).map(|gate| gate.passage()) else {
            return camera;
        };
        camera.moved(passage.rotation, passage.translation)
    }
}
