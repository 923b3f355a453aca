use glam::{Quat, Vec3};
use serde::{Deserialize, Serialize};
use transom_core::component::{ENABLED, SPEED};
use transom_core::{Body, ClassSchema, Component, Parameter, Signal, parse_number};

use super::common::{enabled, model};
use super::doors::when_blocked;
use super::mover::{WHEN_BLOCKED, handle_blocker};
use crate::api::{Behaviour, Context, Moved, Pose, Property, save_with_serde};
use crate::clock::TICK;
use crate::sim::registry::Class;

const AXIS: Property<String> = Property::new("axis");

const MAX_SPEED: f32 = 3600.0;

pub(super) fn class() -> Class {
    let help = "Turns about its origin without end. It is its model, or any brushes that are tied to it.";
    let schema = ClassSchema {
        body: Body::Solid,
        properties: vec![
            model("platform"),
            AXIS.choice("Axis", &[("y", "Y, upright"), ("x", "X"), ("z", "Z")]).help("Its own."),
            SPEED.number("Speed", 45.0, (-MAX_SPEED).into()..=MAX_SPEED.into(), "°/s").help("Counter-clockwise."),
            when_blocked(),
            enabled("Whether it turns."),
        ],
        inputs: vec![
            Signal::new("enable", "Starts it.").opposite("disable"),
            Signal::new("disable", "Stops it."),
            Signal::new("reverse", "Turns it the other way."),
            Signal::new("set_speed", "Makes the value its speed.").takes(Parameter::Number),
        ],
        outputs: vec![Signal::new("blocked", "Something is in its way, and is the activator.")],
        ..ClassSchema::new("rotator", "Rotator", "fan", help)
    };
    Class::new(schema, &[Component::Model, Component::Switch(ENABLED)]).behaviour(Rotator::default)
}

#[derive(Default, Serialize, Deserialize)]
struct Rotator {
    axis: Vec3,
    degrees: f32,
    speed: f32,
    is_blocked: bool,
}

impl Behaviour for Rotator {
    save_with_serde!();

    fn spawned(&mut self, context: &mut Context) {
        let axis = Vec3::AXES["xyz".find(&context.property(AXIS)).unwrap_or(1)];
        // A mirror image is the original flipped left for right, and so turns the other way.
        let side = context.own().map_or(1.0, |own| own.scale()[0].signum());
        (self.axis, self.speed) = (axis.with_x(axis.x * side) * side, context.property(SPEED));
    }

    fn tick(&mut self, context: &mut Context) {
        if !context.is_enabled() {
            return;
        }
        let turn = Quat::from_axis_angle(self.axis, (self.degrees + self.speed * TICK).to_radians());
        let Moved { blocker, share } = context.move_to(Pose { rotation: turn.into(), ..Pose::IDENTITY });
        self.degrees = (self.degrees + self.speed * TICK * share) % 360.0;
        if blocker.is_some() && !self.is_blocked && context.property(WHEN_BLOCKED) == "reverse" {
            self.speed = -self.speed;
        }
        handle_blocker(context, blocker, &mut self.is_blocked);
    }

    fn receive(&mut self, _: &mut Context, input: &str, value: &str) {
        match input {
            "reverse" => self.speed = -self.speed,
            "set_speed" => self.speed = parse_number(value).unwrap_or(self.speed).clamp(-MAX_SPEED, MAX_SPEED),
            _ => {}
        }
    }

    fn state(&self) -> String {
        format!("at {:.0}°", self.degrees)
    }
}
