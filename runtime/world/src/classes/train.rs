use glam::Vec3;
use rapier3d::prelude::Pose;
use transom_formats::{Body, ClassSchema, Id, PropertySchema, Signal};
use transom_geometry::Camera;

use super::mover::{handle_blocker, when_blocked};
use super::{enabled, model, number_in, seconds};
use crate::actors::Actor;
use crate::class::{Behaviour, Class};
use crate::play::Act;
use crate::{TICK, World};

const MAX_GHOSTS: usize = 64;
/// The share of the way to its heading that it turns in a tick.
const STEERING: f32 = 0.06;

pub(super) fn class() -> Class {
    let help =
        "Goes from point to point, carrying what stands on it. It is its model, or any brushes that are tied to it.";
    let schema = ClassSchema {
        body: Body::Solid,
        properties: vec![
            model("platform"),
            PropertySchema::object("path", "First point", &["path_point"]).help("Its origin goes there first."),
            PropertySchema::number("speed", "Speed", 2.0, 0.01..=200.0, "m/s")
                .help("Until a point or a wire says otherwise."),
            PropertySchema::flag("snaps", "Starts there", false)
                .help("It begins at the first point, wherever it was built."),
            PropertySchema::flag("turns", "Turns", false).help("It faces the way that it goes."),
            when_blocked(),
            enabled("Whether it goes."),
        ],
        inputs: vec![
            Signal::new("enable", "Starts it.").opposite("disable"),
            Signal::new("disable", "Stops it where it is."),
            Signal::new("set_speed", "Makes the value its speed."),
        ],
        outputs: vec![
            Signal::new("arrived", "It is at the last point."),
            Signal::new("blocked", "Something is in its way, and is the activator."),
        ],
        ..ClassSchema::new("train", "Train", "train-front", help)
    };
    let spawn = |spawn: &crate::class::Spawn| -> Box<dyn Behaviour> {
        let values = &spawn.properties;
        Box::new(Train {
            next: values.object("path"),
            last: None,
            speed: values.number("speed"),
            leaves_at: 0.0,
            is_blocked: false,
        })
    };
    Class { schema, spawn }
}

pub(super) fn point() -> Class {
    let schema = ClassSchema {
        properties: vec![
            PropertySchema::object("next", "Next point", &["path_point"]).help("With none, the path ends here."),
            seconds("wait", "Wait", 0.0).help("How long a train or a walker stays."),
            PropertySchema::flag("stops", "Stops", false).help("It disables a train that arrives."),
            PropertySchema::number("speed", "New speed", 0.0, 0.0..=200.0, "m/s")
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
    Class { schema, spawn: |_| Box::new(()) }
}

struct Train {
    next: Option<Id>,
    last: Option<Id>,
    speed: f32,
    leaves_at: f64,
    is_blocked: bool,
}

impl Train {
    fn arrive(&mut self, act: &mut Act, id: Id) {
        let Some(point) = act.world.actors.get(id) else { return };
        let (stops, speed) = (point.flag("stops"), point.number("speed"));
        (self.last, self.next, self.leaves_at) =
            (Some(id), point.entity().link("next"), act.now() + f64::from(point.number("wait")));
        self.speed = if speed > 0.0 { speed } else { self.speed };
        act.world.fire(id, "reached", "", Some(act.id));
        if stops {
            act.set_enabled(false);
        }
        if self.next.is_none() {
            act.fire("arrived");
        }
    }
}

impl Behaviour for Train {
    fn ghosts(&self, actor: &Actor, world: &World) -> Vec<Pose> {
        let (mut seen, find) = (Vec::new(), |id: Option<Id>| world.actors.get(id?));
        let points =
            std::iter::successors(find(actor.entity().link("path")), |point| find(point.entity().link("next")));
        for point in points.take(MAX_GHOSTS).map(|point| Pose::from_parts(point.pose.translation, actor.pose.rotation))
        {
            seen.extend((!seen.contains(&point) && point != actor.poses()[0]).then_some(point));
        }
        seen
    }

    fn begin(&mut self, act: &mut Act) {
        let first =
            self.next.filter(|_| act.flag("snaps")).and_then(|id| Some(act.world.actors.get(id)?.pose.translation));
        if let Some(point) = first {
            act.world.jump_to(act.id, Pose::from_translation(act.pose().inverse_transform_point(point)));
        }
    }

    fn is_awake(&self) -> bool {
        self.next.is_some()
    }

    fn tick(&mut self, act: &mut Act) {
        let Some((id, actor)) = self.next.zip(act.actor()).filter(|(_, it)| it.enabled && act.now() >= self.leaves_at)
        else {
            return;
        };
        let Some(goal) = act.world.actors.get(id).map(|point| point.pose.translation) else { return };
        let now = actor.poses()[0];
        let (position, way) = (now.translation.move_towards(goal, self.speed * TICK), goal - now.translation);
        let heading = Camera::looking_at(Vec3::ZERO, way.with_y(0.0)).orientation;
        let turns = actor.flag("turns") && way.with_y(0.0).length() > 0.01;
        let to = Pose::from_parts(position, if turns { now.rotation.slerp(heading, STEERING) } else { now.rotation });
        let (blocker, _) = act.world.travel(act.id, actor.pose.inv_mul(&to));
        handle_blocker(act, blocker, &mut self.is_blocked);
        if blocker.is_none() && position == goal {
            self.arrive(act, id);
        } else if blocker.is_some() && act.text("when_blocked") == "reverse" {
            self.next = self.last.take().or(self.next);
        }
    }

    fn receive(&mut self, _: &mut Act, input: &str, value: &str) {
        self.speed =
            number_in(value).filter(|_| input == "set_speed").map_or(self.speed, |speed| speed.clamp(0.0, 200.0));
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
