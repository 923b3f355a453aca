//! What a mover does to the player and the props in its way, and to those behind them.

use std::collections::BTreeMap;

use glam::Vec3;
use rapier3d::parry::bounding_volume::BoundingVolume;
use rapier3d::prelude::{Collider, ColliderHandle, Pose, QueryFilter, Shape};
use transom_core::Id;

use super::physics::{AS_PLAYER, NOT_PLAYER, id_of};
use super::player::{Body, SKIN, pose_at};
use super::{Simulation, riding};
use crate::collision::{between, overlaps};
use crate::entities::components::BodyCategory;
use crate::entities::{Entities, PLAYER};
use crate::scene::StaticScene;

/// How deep a mover may press into props that cannot give way, in metres.
const GIVE: f32 = 0.015;
/// A lighter push is not passed on.
const TOUCH: f32 = 0.001;
/// A move is made in steps of about this length, in metres, so that it can skip nothing.
const STRIDE: f32 = 0.07;
const MAX_STEPS: f32 = 256.0;
/// The least cosine between a push and a contact's normal at which the one is passed on through the other.
const HEAD_ON: f32 = 0.7;
/// Of bodies that one step passes a push on to. Beyond that, physics alone sorts out a heap.
const MAX_PUSHES: u32 = 256;

/// What comes of a move.
#[derive(Default)]
pub(super) struct Push {
    /// How much of it there is room for.
    pub share: f32,
    pub blocker: Option<Id>,
    /// How far the player and each prop have to go.
    pub shifts: BTreeMap<Id, Vec3>,
    /// Too fast for contacts alone to keep props ahead of it.
    pub is_fast: bool,
    /// It has met the player's feet from below.
    pub catches_player: bool,
}

struct Pusher<'a> {
    scene: &'a StaticScene,
    entities: &'a Entities,
    sim: &'a Simulation,
    mover: Id,
    solid: &'a dyn Shape,
    push: Push,
    pushes_left: u32,
}

/// Works out a move of an entity's moving part, and changes nothing. One that is not swept is a jump.
pub(super) fn plan_push(
    scene: &StaticScene,
    entities: &Entities,
    sim: &Simulation,
    mover: Id,
    to: &Pose,
    is_swept: bool,
) -> Push {
    let whole = Push { share: 1.0, ..Push::default() };
    let Some(entity) = entities.get(mover).filter(|entity| entity.bodies[0].is_some()) else { return whole };
    let (from, Some(solid)) = (entity.poses()[0], entity.solids(&scene.objects)[0].as_deref()) else { return whole };
    let [start, middle, end] = [0.0, 0.5, 1.0].map(|share| solid.compute_aabb(&between(&from, to, share)));
    let turn = from.rotation.angle_between(to.rotation);
    let reach = start.merged(&middle).merged(&end).loosened(0.1 + entity.bounds.radius() * turn * turn / 8.0);

    let near = sim.physics.world.intersect_aabb_conservative(reach, QueryFilter::only_dynamic());
    let mut props = Vec::from_iter(
        near.map(|(_, prop)| prop).filter(|prop| gives_way(entities, sim, prop) && Some(id_of(prop)) != entity.carrier),
    );
    props.sort_by_key(|prop| id_of(prop));
    let (pose, hull) = sim.player.hull(&scene.settings);
    let meets_player = sim.is_player_about() && reach.intersects(&hull.aabb(&pose));
    let places = props.iter().map(|prop| prop.translation()).chain(meets_player.then_some(pose.translation));
    let travel = places.map(|place| carried(&from, to, place).length()).fold(0.0, f32::max);
    let steps = if is_swept { (travel / STRIDE).ceil().clamp(1.0, MAX_STEPS) } else { 1.0 };

    let push = Push { is_fast: steps > 1.0, ..Push::default() };
    let mut pusher = Pusher { scene, entities, sim, mover, solid, push, pushes_left: 0 };
    for step in 1..=steps as u32 {
        let (share, shifts) = (step as f32 / steps, pusher.push.shifts.clone());
        let poses = [pusher.push.share, share].map(|share| between(&from, to, share));
        pusher.pushes_left = MAX_PUSHES;
        let pinned = props.iter().filter(|prop| !pusher.meet_prop(&poses, prop)).map(|prop| id_of(prop)).min();
        let blocker = pinned.or_else(|| (meets_player && !pusher.meet_player(&poses)).then_some(PLAYER));
        if blocker.is_some() {
            return Push { blocker, shifts, ..pusher.push };
        }
        pusher.push.share = share;
    }
    pusher.push
}

/// Whether a collider is a prop that a mover pushes, and can be stopped by.
fn gives_way(entities: &Entities, sim: &Simulation, collider: &Collider) -> bool {
    let (id, physics) = (id_of(collider), &sim.physics);
    physics.is_loose(collider)
        && !physics.carvings.zones.contains_key(&id)
        && (entities.get(id)).is_some_and(|entity| {
            entity.is_present() && entity.loose().is_some_and(|loose| loose.kind == BodyCategory::Prop)
        })
}

/// How far a point goes with a body that moves from one pose to another.
pub(super) fn carried(from: &Pose, to: &Pose, point: Vec3) -> Vec3 {
    let arm = point - from.translation;
    let swing = if from.rotation == to.rotation { arm } else { to.rotation * (from.rotation.inverse() * arm) };
    (to.translation - from.translation) + (swing - arm)
}

/// Each of these is false if there is no room.
impl Pusher<'_> {
    fn shift_of(&self, id: Id) -> Vec3 {
        self.push.shifts.get(&id).copied().unwrap_or_default()
    }

    fn pose_of(&self, collider: &Collider) -> Pose {
        collider.position().append_translation(self.shift_of(id_of(collider)))
    }

    fn meet_prop(&mut self, [from, to]: &[Pose; 2], prop: &Collider) -> bool {
        let pose = self.pose_of(prop);
        let center = pose.transform_point(prop.shape().compute_local_aabb().center());
        let presses = |(normal, _): &(Vec3, f32)| carried(from, to, center).dot(*normal) > 1e-5;
        let pressed = overlaps(to, self.solid, &pose, prop.shape()).into_iter().filter(presses);
        pressed.max_by(|a, b| a.1.total_cmp(&b.1)).is_none_or(|(normal, depth)| self.push_prop(prop, normal, depth))
    }

    fn push_prop(&mut self, prop: &Collider, direction: Vec3, distance: f32) -> bool {
        if distance < TOUCH || self.pushes_left == 0 {
            return true;
        }
        self.pushes_left -= 1;
        let id = id_of(prop);
        *self.push.shifts.entry(id).or_default() += direction * distance;
        let pose = self.pose_of(prop);
        let depth_in =
            |place: &Pose, shape: &dyn Shape| depth_along(direction, overlaps(&pose, prop.shape(), place, shape));
        if !self.clear_ahead(id, &pose, prop.shape(), direction) {
            return false;
        }
        if !self.sim.is_player_about() || self.sim.held.is_some_and(|held| held.id == id) {
            return true;
        }
        let (place, hull) = self.sim.player.hull(&self.scene.settings);
        let depth = depth_in(&place.append_translation(self.shift_of(PLAYER)), &hull);
        depth == 0.0 || self.push_player(direction * (depth + SKIN))
    }

    /// Passes a push on to the props that a body has been moved into.
    fn clear_ahead(&mut self, id: Id, pose: &Pose, shape: &dyn Shape, direction: Vec3) -> bool {
        let filter = QueryFilter::default().groups(if id == PLAYER {
            AS_PLAYER
        } else {
            NOT_PLAYER.with_filter(AS_PLAYER.filter)
        });
        // The props are still filed where they were before the move.
        let here = shape.compute_aabb(pose);
        let near = here.merged(&here.translated(-self.shift_of(id)));
        let others = self.sim.physics.world.intersect_aabb_conservative(near, filter).map(|(_, other)| other);
        for other in others {
            let (is_firm, gives_way) =
                (id != PLAYER && !self.sim.physics.is_loose(other), gives_way(self.entities, self.sim, other));
            let is_behind =
                gives_way && (other.compute_aabb().center() - here.center() + self.shift_of(id)).dot(direction) < 0.0;
            if is_behind || [id, self.mover].contains(&id_of(other)) || !is_firm && !gives_way {
                continue;
            }
            let depth = depth_along(direction, overlaps(pose, shape, &self.pose_of(other), other.shape()));
            if !if is_firm { depth < GIVE } else { self.push_prop(other, direction, depth) } {
                return false;
            }
        }
        true
    }

    fn player_fits(&self, shift: Vec3) -> bool {
        let (player, physics) = (&self.sim.player, &self.sim.physics);
        let is_firm = |_: ColliderHandle, other: &Collider| id_of(other) != self.mover && !physics.is_loose(other);
        let filter = QueryFilter::default().groups(AS_PLAYER).predicate(&is_firm);
        let queries = physics.world.query_pipeline_with_filter(filter);
        Body { shape: player.hull(&self.scene.settings).1, queries }.fits(player.feet + shift)
    }

    fn push_player(&mut self, by: Vec3) -> bool {
        let (player, shift) = (&self.sim.player, self.shift_of(PLAYER) + by);
        let hull = player.hull(&self.scene.settings).1;
        self.push.shifts.insert(PLAYER, shift);
        self.player_fits(shift)
            && self.clear_ahead(PLAYER, &pose_at(player.feet + shift, &hull), &hull, by.normalize_or_zero())
    }

    fn meet_player(&mut self, [from, to]: &[Pose; 2]) -> bool {
        let player = &self.sim.player;
        let rides = player
            .ground
            .is_some_and(|ground| ground.id == self.mover && riding::is_on_moving_part(self.entities, &ground));
        let portal = self.sim.physics.carvings.zones.get(&PLAYER).and_then(|portal| self.entities.get(*portal));
        // In a portal on the mover, the mover is no obstacle.
        if !rides && portal.is_some_and(|portal| portal.carrier == Some(self.mover)) {
            return true;
        }
        if rides {
            let shift = self.shift_of(PLAYER);
            let ridden = shift + carried(from, to, player.feet + shift);
            if self.player_fits(ridden) {
                self.push.shifts.insert(PLAYER, ridden);
            }
        }
        let (hull, feet, mut by) =
            (player.hull(&self.scene.settings).1, player.feet + self.shift_of(PLAYER), Vec3::ZERO);
        for _ in 0..3 {
            let ways = overlaps(to, self.solid, &pose_at(feet + by, &hull), &hull);
            let Some((normal, depth)) = ways.into_iter().max_by(|a, b| a.1.total_cmp(&b.1)) else { break };
            by += normal * (SKIN * 1.5 + depth);
            self.push.catches_player |= normal.y > HEAD_ON;
        }
        by == Vec3::ZERO || self.push_player(by)
    }
}

/// How far along a direction a body has to go to be out of all that pushes it that way.
fn depth_along(direction: Vec3, overlaps: Vec<(Vec3, f32)>) -> f32 {
    let ahead = overlaps.into_iter().filter(|(normal, _)| normal.dot(direction) > HEAD_ON);
    ahead.map(|(normal, depth)| depth / normal.dot(direction)).fold(0.0, f32::max)
}
