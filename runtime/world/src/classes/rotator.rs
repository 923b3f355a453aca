use glam::{Quat, Vec3};
use rapier3d::prelude::Pose;
use transom_formats::{Body, ClassSchema, PropertySchema, Signal};

use super::mover::{handle_blocker, when_blocked};
use super::{enabled, model, number_in};
use crate::TICK;
use crate::class::{Behaviour, Class, Spawn};
use crate::play::Act;

const MAX_SPEED: f32 = 3600.0;

pub(super) fn class() -> Class {
    let help = "Turns about its origin without end. It is its model, or any brushes that are tied to it.";
    let schema = ClassSchema {
        body: Body::Solid,
        properties: vec![
            model("platform"),
            PropertySchema::choice("axis", "Axis", &[("y", "Y, upright"), ("x", "X"), ("z", "Z")]).help("Its own."),
            PropertySchema::number("speed", "Speed", 45.0, (-MAX_SPEED).into()..=MAX_SPEED.into(), "°/s")
                .help("Counter-clockwise."),
            when_blocked(),
            enabled("Whether it turns."),
        ],
        inputs: vec![
            Signal::new("enable", "Starts it.").opposite("disable"),
            Signal::new("disable", "Stops it."),
            Signal::new("reverse", "Turns it the other way."),
            Signal::new("set_speed", "Makes the value its speed."),
        ],
        outputs: vec![Signal::new("blocked", "Something is in its way, and is the activator.")],
        ..ClassSchema::new("rotator", "Rotator", "fan", help)
    };
    let spawn = |spawn: &Spawn| -> Box<dyn Behaviour> {
        let axis = spawn.mirrored_axis(Vec3::AXES["xyz".find(spawn.properties.text("axis")).unwrap_or(1)]);
        Box::new(Rotator { axis, degrees: 0.0, speed: spawn.properties.number("speed"), is_blocked: false })
    };
    Class { schema, spawn }
}

struct Rotator {
    axis: Vec3,
    degrees: f32,
    speed: f32,
    is_blocked: bool,
}

impl Behaviour for Rotator {
    fn is_awake(&self) -> bool {
        true
    }

    fn tick(&mut self, act: &mut Act) {
        if !act.is_enabled() {
            return;
        }
        let turn = Quat::from_axis_angle(self.axis, (self.degrees + self.speed * TICK).to_radians());
        let (blocker, share) = act.world.travel(act.id, Pose::from_rotation(turn));
        self.degrees = (self.degrees + self.speed * TICK * share) % 360.0;
        if blocker.is_some() && !self.is_blocked && act.text("when_blocked") == "reverse" {
            self.speed = -self.speed;
        }
        handle_blocker(act, blocker, &mut self.is_blocked);
    }

    fn receive(&mut self, _: &mut Act, input: &str, value: &str) {
        match input {
            "reverse" => self.speed = -self.speed,
            "set_speed" => self.speed = number_in(value).unwrap_or(self.speed).clamp(-MAX_SPEED, MAX_SPEED),
            _ => {}
        }
    }

    fn state(&self) -> String {
        format!("at {:.0}°", self.degrees)
    }
}
