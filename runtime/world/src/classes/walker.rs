//! What the AI grid grows from, and what patrols on it.

use std::collections::VecDeque;

use glam::Vec3;
use serde::{Deserialize, Serialize};
use transom_core::component::{CLIP, ENABLED, MODEL, NEXT, PATH, REACH, SPEED};
use transom_core::{AssetKind, ClassSchema, Component, PropertyKind, PropertySchema, Signal};
use transom_geometry::Camera;

use super::common::enabled;
use super::mover::{LIFT, WAIT};
use crate::api::{Behaviour, Context, Entity, Pose, Property, save_with_serde};
use crate::clock::TICK;
use crate::sim::navigation::paths::{Doors, Waypoint};
use crate::sim::registry::Class;

/// The share of the way to its heading that it turns in a tick.
const STEERING: f32 = 0.12;
/// With no path, it looks for one again after this many seconds.
const RETRY_SECONDS: f64 = 1.0;

/// Off a ledge, in metres a second.
const FALLING: f32 = 5.0;

/// How near to the middle of a lift it counts as riding, in metres.
const ABOARD: f32 = 0.6;

const WALK_CLIP: Property<String> = Property::new("walk_clip");

fn reach() -> PropertySchema {
    REACH
        .number("Reach", 40.0, 1.0..=1000.0, "m")
        .help("The AI grid spreads from here, and no further than this from every seed and walker.")
}

pub(super) fn seed() -> Class {
    let help = "The AI grid floods outwards from the floor under it.";
    let schema = ClassSchema {
        needs_room: true,
        properties: vec![reach()],
        ..ClassSchema::new("ai_seed", "AI seed", "grid-3x3", help)
    };
    Class::new(schema, &[Component::NavSeed])
}

pub(super) fn class() -> Class {
    let help = "Patrols from point to point on the AI grid, which it is a seed of. Connect it to its first path point.";
    let clip = |key: Property<String>, label, default| key.text(label, PropertyKind::Clip, default);
    let schema = ClassSchema {
        pointer: Some(Vec3::NEG_Z),
        needs_room: true,
        properties: vec![
            MODEL.asset("Model", AssetKind::Model, "starter/models/figure.dse").help("How it looks."),
            PATH.object("First point", &["path_point"]).help("Link the last point to the first for a round."),
            SPEED.number("Speed", 1.4, 0.05..=50.0, "m/s").help("Along its path."),
            clip(CLIP, "Standing", "idle").help("The clip that it plays while it waits."),
            clip(WALK_CLIP, "Walking", "walk").help("The clip that it plays on its way."),
            reach(),
            enabled("Whether it walks."),
        ],
        outputs: vec![
            Signal::new("arrived", "It is at the last point."),
            Signal::new("stuck", "It has found no path to its next point, and waits for one."),
        ],
        ..ClassSchema::new("walker", "Walker", "footprints", help)
    };
    Class::new(
        schema,
        &[
            Component::Model,
            Component::Collider(None),
            Component::Switch(ENABLED),
            Component::NavSeed,
            Component::NavAgent,
            Component::PathFollower,
        ],
    )
    .behaviour(Walker::default)
}

#[derive(Default, Serialize, Deserialize)]
struct Walker {
    goal: Option<Entity>,
    path: VecDeque<Waypoint>,
    leaves_at: f64,
    is_stuck: bool,
}

/// Sends a lift to a stop, or keeps it there. Gives how far it is from that, unless it is there.
fn call_lift(context: &mut Context, lift: Entity, stop: usize) -> Option<Vec3> {
    context.notify(lift, LIFT.0.get(stop)?[0]);
    let lift = context.get(lift)?.instance;
    let away = lift.poses()[0].translation - (lift.pose * *lift.mover.stops.get(stop)?).translation;
    (away.length() > 0.01).then_some(away)
}

impl Walker {
    fn plan(&mut self, context: &mut Context, from: Vec3, to: Vec3) {
        let path = context.find_path(from, to, Doors::AndLifts);
        if !std::mem::replace(&mut self.is_stuck, path.is_none()) && self.is_stuck {
            context.fire("stuck", "");
        }
        self.leaves_at = context.time() + if self.is_stuck { RETRY_SECONDS } else { 0.0 };
        self.path = path.unwrap_or_default().into();
    }

    /// Looks for another way if a prop has come to lie just ahead.
    fn avoid_props(&mut self, context: &mut Context, from: Vec3, to: Vec3) {
        if context.ticks().is_multiple_of(32)
            && self.path.front().is_some_and(|next| next.lift.is_none() && (next.position.y - from.y).abs() < 0.1)
            && context.is_obstructed(&Vec::from_iter(self.path.iter().take(4).map(|step| step.position)))
            && let Some(path) = context.find_path(from, to, Doors::AndLifts).filter(|path| path.len() > 1)
        {
            // The first step is to the cell that it is in.
            self.path = path.into_iter().skip(1).collect();
        }
    }

    /// Whether it has moved.
    fn walk(&mut self, context: &mut Context) -> Option<bool> {
        if !context.is_enabled() || context.time() < self.leaves_at {
            return None;
        }
        let (goal, home) = (self.goal?, context.rigid_pose());
        let (now, point) = (home * context.own()?.offset().rigid(), context.get(goal)?);
        let (target, onward) = (Vec3::from(point.pose().position), point.link(NEXT.name()));
        let wait = point.property(WAIT).unwrap_or_default();
        if self.path.is_empty() {
            self.plan(context, now.translation, target);
        }
        self.avoid_props(context, now.translation, target);
        let Waypoint { position, jump, door, lift } = *self.path.front()?;
        if let Some(ride) = lift.and_then(|(lift, stop)| call_lift(context, context.handle(lift), stop)) {
            // It stands on the lift, or else waits beside it.
            let on_top = position + ride;
            if now.translation.distance(on_top) < ABOARD {
                let offset = home.inv_mul(&Pose { position: on_top.into(), rotation: now.rotation.into() }.rigid());
                context.move_to(Pose::of(offset));
            }
            return None;
        }
        if let Some(door) = door.filter(|door| context.get(context.handle(*door)).is_some_and(|door| !door.is_open())) {
            // It may have been locked since the path was found.
            if context.ticks().is_multiple_of(16) {
                self.plan(context, now.translation, target);
                self.path.retain(|step| step.position.distance(now.translation) > 0.01);
                if self.path.iter().take(3).any(|step| step.door == Some(door)) {
                    context.notify(context.handle(door), "open");
                }
            }
            return None;
        }
        let is_falling = (position - now.translation).normalize_or_zero().y < -0.99;
        let speed = if is_falling { FALLING } else { context.property(SPEED) };
        let reached = if jump.is_some() { position } else { now.translation.move_towards(position, speed * TICK) };
        let way = Some((position - now.translation).with_y(0.0)).filter(|way| jump.is_none() && way.length() > 0.01);
        let heading = way
            .map_or(now.rotation, |way| now.rotation.slerp(Camera::looking_at(Vec3::ZERO, way).orientation, STEERING));
        let offset = Pose::of(home.inv_mul(&Pose { position: reached.into(), rotation: heading.into() }.rigid()));
        if jump.is_some() {
            context.jump_to(offset);
        } else if context.is_player_within(offset, [0.05; 3]) || context.move_to(offset).blocker.is_some() {
            return None;
        }
        if reached == position && self.path.pop_front().is_some() && self.path.is_empty() {
            (self.goal, self.leaves_at) = (onward, context.time() + f64::from(wait));
            context.fire_from(goal, "reached");
            if onward.is_none() {
                context.fire("arrived", "");
            }
        }
        Some(self.goal.is_some())
    }
}

impl Behaviour for Walker {
    save_with_serde!();

    fn spawned(&mut self, context: &mut Context) {
        self.goal = context.link(PATH.name());
    }

    fn is_awake(&self) -> bool {
        self.goal.is_some()
    }

    fn tick(&mut self, context: &mut Context) {
        let clip = if self.walk(context) == Some(true) { WALK_CLIP } else { CLIP };
        context.play_clip(&context.property(clip));
    }

    fn state(&self) -> String {
        match () {
            _ if self.is_stuck => "stuck",
            _ if self.path.is_empty() => "standing",
            _ => "walking",
        }
        .into()
    }
}
