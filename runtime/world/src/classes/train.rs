use glam::Vec3;
use serde::{Deserialize, Serialize};
use transom_core::component::{ENABLED, NEXT, PATH, SPEED};
use transom_core::{Body, ClassSchema, Component, Parameter, Signal, parse_number};
use transom_geometry::Camera;
use transom_level::Spline;

use super::common::{enabled, model, seconds};
use super::doors::when_blocked;
use super::mover::{WAIT, WHEN_BLOCKED, handle_blocker};
use crate::api::{Behaviour, Context, Entity, Pose, Property, save_with_serde};
use crate::clock::TICK;
use crate::sim::registry::Class;

const SNAPS: Property<bool> = Property::new("snaps");
const TURNS: Property<bool> = Property::new("turns");
const STOPS: Property<bool> = Property::new("stops");

/// The share of the way to its heading that it turns in a tick.
const STEERING: f32 = 0.06;

pub(super) fn class() -> Class {
    let help =
        "Goes from point to point, carrying what stands on it. It is its model, or any brushes that are tied to it.";
    let schema = ClassSchema {
        body: Body::Solid,
        properties: vec![
            model("platform"),
            PATH.object("First point", &["path_point", Spline::CLASS])
                .help("Its origin goes there first, and along a spline."),
            SPEED.number("Speed", 2.0, 0.01..=200.0, "m/s").help("Until a point or a wire says otherwise."),
            SNAPS.flag("Starts there", false).help("It begins at the first point, wherever it was built."),
            TURNS.flag("Turns", false).help("It faces the way that it goes."),
            when_blocked(),
            enabled("Whether it goes."),
        ],
        inputs: vec![
            Signal::new("enable", "Starts it.").opposite("disable"),
            Signal::new("disable", "Stops it where it is."),
            Signal::new("set_speed", "Makes the value its speed.").takes(Parameter::Number),
        ],
        outputs: vec![
            Signal::new("arrived", "It is at the last point."),
            Signal::new("blocked", "Something is in its way, and is the activator."),
        ],
        ..ClassSchema::new("train", "Train", "train-front", help)
    };
    Class::new(schema, &[Component::Model, Component::Switch(ENABLED), Component::PathFollower])
        .behaviour(Train::default)
}

pub(super) fn point() -> Class {
    let schema = ClassSchema {
        properties: vec![
            NEXT.object("Next point", &["path_point"]).help("With none, the path ends here."),
            seconds(WAIT, "Wait", 0.0).help("How long a train or a walker stays."),
            STOPS.flag("Stops", false).help("It disables a train that arrives."),
            SPEED
                .number("New speed", 0.0, 0.0..=200.0, "m/s")
                .zero_means("unchanged")
                .help("0 leaves a train's speed as it is."),
        ],
        outputs: vec![Signal::new("reached", "A train or a walker has arrived, and is the activator.")],
        ..ClassSchema::new(
            "path_point",
            "Path point",
            "waypoints",
            "A point of a train's or a walker's path. Connect each to the next.",
        )
    };
    Class::new(schema, &[])
}

#[derive(Default, Serialize, Deserialize)]
struct Train {
    next: Option<Entity>,
    last: Option<Entity>,
    speed: f32,
    leaves_at: f64,
    is_blocked: bool,
    /// While it is on the spline that `next` names: how far along, in metres.
    #[serde(default)]
    along: Option<f32>,
    #[serde(default)]
    is_reversing: bool,
}

impl Train {
    fn arrive(&mut self, context: &mut Context, reached: Entity) {
        let Some(point) = context.get(reached) else { return };
        if point.spline_length().is_some() && self.along.take().is_none() {
            self.along = Some(0.0);
            return;
        }
        let [speed, wait] = [SPEED, WAIT].map(|key| point.property(key).unwrap_or_default());
        let stops = point.property(STOPS) == Some(true);
        (self.last, self.next, self.leaves_at) =
            (Some(reached), point.link(NEXT.name()), context.time() + f64::from(wait));
        self.speed = if speed > 0.0 { speed } else { self.speed };
        context.fire_from(reached, "reached");
        if stops {
            context.set_enabled(false);
        }
        if self.next.is_none() {
            context.fire("arrived", "");
        }
    }
}

impl Behaviour for Train {
    save_with_serde!();

    fn spawned(&mut self, context: &mut Context) {
        (self.next, self.speed) = (context.link(PATH.name()), context.property(SPEED));
    }

    fn begin(&mut self, context: &mut Context) {
        if context.property(SNAPS)
            && let Some(first) = self.next.and_then(|next| Some(context.get(next)?.pose().position))
        {
            context.jump_to(Pose::at(context.rigid_pose().inverse_transform_point(first.into()).into()));
        }
    }

    fn is_awake(&self) -> bool {
        self.next.is_some()
    }

    fn tick(&mut self, context: &mut Context) {
        let (Some(next), Some(own)) = (self.next, context.own()) else { return };
        if !own.is_enabled() || context.time() < self.leaves_at {
            return;
        }
        let Some(point) = context.get(next) else { return };
        let step = if self.is_reversing { -self.speed } else { self.speed } * TICK;
        let length = point.spline_length().unwrap_or_default();
        let along =
            self.along.map(|along| if length.is_finite() { (along + step).clamp(0.0, length) } else { along + step });
        let on_spline = along.and_then(|along| point.spline_pose(along));
        let goal = Vec3::from(on_spline.unwrap_or(point.pose()).position);
        let now = context.rigid_pose() * own.offset().rigid();
        let (position, way) = (now.translation.move_towards(goal, self.speed * TICK), goal - now.translation);
        let heading = Camera::looking_at(Vec3::ZERO, way.with_y(0.0)).orientation;
        let rotation = match on_spline {
            _ if !context.property(TURNS) => now.rotation,
            Some(pose) => now.rotation.slerp(pose.rigid().rotation, STEERING * 4.0),
            None if way.with_y(0.0).length() > 0.01 => now.rotation.slerp(heading, STEERING),
            None => now.rotation,
        };
        let to = Pose { position: position.into(), rotation: rotation.into() };
        let blocker = context.move_to(Pose::of(context.rigid_pose().inv_mul(&to.rigid()))).blocker;
        handle_blocker(context, blocker, &mut self.is_blocked);
        let reverses = blocker.is_some() && context.property(WHEN_BLOCKED) == "reverse";
        match along {
            Some(_) if blocker.is_some() => self.is_reversing ^= reverses,
            // It waits for itself, should the spline have been moved.
            Some(_) if position.distance(goal) > self.speed * TICK => {}
            Some(metres) if metres < length => {
                (self.along, self.is_reversing) = (along, self.is_reversing && metres > 0.0)
            }
            _ if reverses => self.next = self.last.take().or(self.next),
            _ if blocker.is_none() && position == goal => self.arrive(context, next),
            _ => {}
        }
    }

    fn receive(&mut self, _: &mut Context, input: &str, value: &str) {
        if let ("set_speed", Some(speed)) = (input, parse_number(value)) {
            self.speed = speed.clamp(0.0, 200.0);
        }
    }

    fn state(&self) -> String {
        if self.is_blocked {
            "blocked"
        } else if self.next.is_none() {
            "at the end"
        } else {
            "on its way"
        }
        .into()
    }
}
