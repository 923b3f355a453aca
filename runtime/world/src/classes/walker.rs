//! What the AI grid grows from, and what patrols on it.

use std::collections::VecDeque;

use glam::Vec3;
use rapier3d::prelude::Pose;
use transom_formats::{AssetKind, ClassSchema, Id, PropertyKind, PropertySchema, Signal};
use transom_geometry::Camera;

use super::enabled;
use crate::TICK;
use crate::class::{Behaviour, Class, Physique};
use crate::navigation::{Doors, OnGrid, Waypoint};
use crate::play::Act;

/// The share of the way to its heading that it turns in a tick.
const STEERING: f32 = 0.12;
/// With no path, it looks for one again after this many seconds.
const PATIENCE: f64 = 1.0;

fn reach() -> PropertySchema {
    PropertySchema::number("reach", "Reach", 40.0, 1.0..=1000.0, "m")
        .help("The AI grid spreads from here, and no further than this from every seed and walker.")
}

pub(super) fn seed() -> Class {
    let help = "The AI grid floods outwards from the floor under it.";
    let schema = ClassSchema {
        needs_room: true,
        properties: vec![reach()],
        ..ClassSchema::new("ai_seed", "AI seed", "grid-3x3", help)
    };
    Class { schema, spawn: |_| Box::new(Seed) }
}

struct Seed;

impl Behaviour for Seed {
    fn is_seed(&self) -> bool {
        true
    }
}

pub(super) fn class() -> Class {
    let help = "Patrols from point to point on the AI grid, which it is a seed of. Connect it to its first path point.";
    let clip = |name, label, default| PropertySchema::new(name, label, PropertyKind::Clip, default);
    let schema = ClassSchema {
        pointer: Some(Vec3::NEG_Z),
        needs_room: true,
        properties: vec![
            PropertySchema::asset("model", "Model", AssetKind::Model, "starter/models/figure.dse")
                .help("How it looks."),
            PropertySchema::object("path", "First point", &["path_point"])
                .help("Link the last point to the first for a round."),
            PropertySchema::number("speed", "Speed", 1.4, 0.05..=50.0, "m/s").help("Along its path."),
            clip("clip", "Standing", "idle").help("The clip that it plays while it waits."),
            clip("walk_clip", "Walking", "walk").help("The clip that it plays on its way."),
            reach(),
            enabled("Whether it walks."),
        ],
        outputs: vec![
            Signal::new("arrived", "It is at the last point."),
            Signal::new("stuck", "It has found no path to its next point, and waits for one."),
        ],
        ..ClassSchema::new("walker", "Walker", "footprints", help)
    };
    Class {
        schema,
        spawn: |spawn| {
            Box::new(Walker {
                goal: spawn.properties.object("path"),
                path: VecDeque::new(),
                leaves_at: 0.0,
                is_stuck: false,
            })
        },
    }
}

struct Walker {
    goal: Option<Id>,
    path: VecDeque<Waypoint>,
    leaves_at: f64,
    is_stuck: bool,
}

impl Walker {
    fn plan(&mut self, act: &mut Act, from: Vec3, to: Vec3) {
        let path = act.world.find_path(from, to, Doors::AsTheyAre);
        if !std::mem::replace(&mut self.is_stuck, path.is_none()) && self.is_stuck {
            act.fire("stuck");
        }
        self.leaves_at = act.now() + if self.is_stuck { PATIENCE } else { 0.0 };
        self.path = path.unwrap_or_default().into();
    }

    /// Whether it has moved.
    fn walk(&mut self, act: &mut Act) -> Option<bool> {
        let (goal, actor) = (self.goal?, act.actor().filter(|it| it.enabled && act.now() >= self.leaves_at)?);
        let (now, home, point) = (actor.poses()[0], actor.pose, act.world.actors.get(goal)?);
        let (target, onward, wait) = (point.pose.translation, point.entity().link("next"), point.number("wait"));
        if self.path.is_empty() {
            self.plan(act, now.translation, target);
        }
        let Waypoint { position, jump, door } = *self.path.front()?;
        if let Some(door) = door.filter(|door| !act.world.is_door_open(*door)) {
            // It may have been locked since the path was found.
            if act.world.ticks.is_multiple_of(16) {
                self.plan(act, now.translation, target);
                self.path.retain(|it| it.position.distance(now.translation) > 0.01);
                if self.path.iter().take(3).any(|it| it.door == Some(door)) {
                    act.world.act(door, Some(act.id), |behaviour, act| behaviour.receive(act, "open", ""));
                }
            }
            return None;
        }
        let reached =
            if jump.is_some() { position } else { now.translation.move_towards(position, act.number("speed") * TICK) };
        let way = Some((position - now.translation).with_y(0.0)).filter(|way| jump.is_none() && way.length() > 0.01);
        let heading = way
            .map_or(now.rotation, |way| now.rotation.slerp(Camera::looking_at(Vec3::ZERO, way).orientation, STEERING));
        let offset = home.inv_mul(&Pose::from_parts(reached, heading));
        if jump.is_some() {
            act.world.jump_to(act.id, offset);
        } else if act.has_player_within(&offset, Vec3::splat(0.05)) || act.world.travel(act.id, offset).0.is_some() {
            return None;
        }
        if reached == position && self.path.pop_front().is_some() && self.path.is_empty() {
            (self.goal, self.leaves_at) = (onward, act.now() + f64::from(wait));
            act.world.fire(goal, "reached", "", Some(act.id));
            if onward.is_none() {
                act.fire("arrived");
            }
        }
        Some(self.goal.is_some())
    }
}

impl Behaviour for Walker {
    fn physique(&self) -> Option<Physique> {
        Some(Physique::Driven)
    }

    fn on_grid(&self) -> OnGrid {
        OnGrid::Ignored
    }

    fn is_seed(&self) -> bool {
        true
    }

    fn is_awake(&self) -> bool {
        self.goal.is_some()
    }

    fn tick(&mut self, act: &mut Act) {
        let property = if self.walk(act) == Some(true) { "walk_clip" } else { "clip" };
        let (clip, now) = (act.text(property), act.now());
        act.change_looks(|looks| {
            if let Some((animator, model)) = looks.animated_mut() {
                animator.play(model, &clip, now);
            }
        });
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
