//! Point and spot lights, which wires can fade, dim and recolour.

use glam::{DVec3, Vec3};
use serde::{Deserialize, Serialize};
use transom_core::component::{
    BRIGHTNESS, COLOR, CONE, FALLOFF, ON, PATTERN_OF_LIGHT, RADIUS, RANGE, SHADOWS, SOFTNESS,
};
use transom_core::{
    ClassSchema, Component, Falloff, Outline, Parameter, Pattern, Placing, PropertySchema, Signal, Transform,
    parse_color, parse_number,
};

use super::common::seconds;
use crate::api::{Behaviour, Context, Property, save_with_serde};
use crate::sim::registry::Class;

const FADE_TIME: Property<f32> = Property::new("fade_time");

fn shared_properties(range: f64) -> Vec<PropertySchema> {
    vec![
        COLOR.color("Colour", [1.0, 0.92, 0.8]).help("The colour of its light."),
        BRIGHTNESS
            .number("Brightness", 2.0, 0.0..=10_000.0, "")
            .help("1 is as bright as the sun: right beside it, or with an inverse falloff, a metre away."),
        RANGE.number("Range", range, 0.1..=500.0, "m").help("Where it has faded to nothing."),
        FALLOFF.choice("Falloff", &Falloff::CHOICES).help("How it fades. Real lamps go by the inverse square."),
        RADIUS
            .number("Radius", 0.0, 0.0..=100.0, "m")
            .help("An inverse falloff starts this far along its curve, which softens the glare beside it."),
        PATTERN_OF_LIGHT
            .choice("Pattern", &Pattern::choices())
            .help("How it flickers or pulses: Quake's styles 0 to 11."),
        seconds(FADE_TIME, "Fade time", 1.0).help("How long its inputs take to fade, dim and recolour it."),
        SHADOWS
            .flag("Shadows", true)
            .help("Whether props and doors cast shadows too, near the camera. Walls always do."),
        ON.flag("On", true).help("Whether it shines."),
    ]
}

fn inputs() -> Vec<Signal> {
    vec![
        Signal::new("enable", "Turns it on.").opposite("disable"),
        Signal::new("disable", "Turns it off."),
        Signal::new("fade_in", "Turns it on gradually. A value is the seconds that it takes.")
            .takes(Parameter::Number)
            .opposite("fade_out"),
        Signal::new("fade_out", "Turns it off gradually. A value is the seconds that it takes.")
            .takes(Parameter::Number),
        Signal::new("dim", "Fades it to a share of its brightness, such as 0.5.").takes(Parameter::Number),
        Signal::new("recolor", "Fades it to a colour, such as 1 0.2 0 or #ff3300. With no value, to its own.")
            .takes(Parameter::Color),
        Signal::new("set_pattern", "Makes it flicker or pulse as the value says, such as candle or steady.")
            .takes(Parameter::Pattern),
    ]
}

/// A share of its brightness, and an sRGB colour.
#[derive(Clone, Copy, Default, Serialize, Deserialize)]
struct Level {
    share: f32,
    color: Vec3,
}

#[derive(Default, Serialize, Deserialize)]
struct Dimmer {
    now: Level,
    goal: Level,
    seconds_left: f32,
    /// It goes off when it gets there, and is at `goal` when it next comes on.
    is_fading_out: bool,
}

impl Dimmer {
    fn show(&self, context: &mut Context) {
        context.set_light(self.now.color.into(), context.property(BRIGHTNESS) * self.now.share);
    }
}

impl Behaviour for Dimmer {
    save_with_serde!();

    fn spawned(&mut self, context: &mut Context) {
        self.goal = Level { share: 1.0, color: context.property(COLOR).into() };
        self.now = self.goal;
    }

    fn receive(&mut self, context: &mut Context, input: &str, value: &str) {
        let mut seconds = context.property(FADE_TIME);
        match input {
            "enable" | "disable" => {
                (self.now, self.seconds_left, self.is_fading_out) = (self.goal, 0.0, false);
                return self.show(context);
            }
            "fade_in" | "fade_out" => {
                self.now.share = if context.is_enabled() { self.now.share } else { 0.0 };
                (self.is_fading_out, seconds) = (input == "fade_out", parse_number(value).unwrap_or(seconds));
                context.set_enabled(true);
                self.show(context);
            }
            "dim" => self.goal.share = parse_number(value).unwrap_or(1.0).clamp(0.0, 100.0),
            "recolor" => self.goal.color = parse_color(value).unwrap_or(context.property(COLOR).into()),
            _ => {
                context.set_light_pattern(value.trim());
                return;
            }
        }
        self.seconds_left = seconds.max(Context::TICK);
    }

    fn tick(&mut self, context: &mut Context) {
        let (step, share) =
            ((Context::TICK / self.seconds_left).min(1.0), if self.is_fading_out { 0.0 } else { self.goal.share });
        self.now = Level {
            share: self.now.share + (share - self.now.share) * step,
            color: self.now.color.lerp(self.goal.color, step),
        };
        self.seconds_left -= Context::TICK;
        if !self.is_awake() && std::mem::take(&mut self.is_fading_out) {
            self.now = self.goal;
            context.set_enabled(false);
        }
        self.show(context);
    }

    fn is_awake(&self) -> bool {
        self.seconds_left > 0.0
    }
}

pub(super) fn point() -> Class {
    let schema = ClassSchema {
        name: "point_light".into(),
        label: "Point light".into(),
        help: "Shines every way.".into(),
        icon: "lightbulb".into(),
        outline: Outline::Sphere,
        needs_room: true,
        placing: Placing { clearance: 1.0, ..Placing::default() },
        properties: shared_properties(8.0),
        inputs: inputs(),
        ..ClassSchema::default()
    };
    Class::new(schema, &[Component::PointLight, Component::Switch(ON)]).behaviour(Dimmer::default)
}

pub(super) fn spot() -> Class {
    let cone = [
        CONE.number("Cone", 70.0, 1.0..=160.0, "°").help("From one edge of the beam to the other."),
        SOFTNESS.number("Softness", 0.4, 0.0..=1.0, "").help("How much of the cone is its fading edge."),
    ];
    let transform = Transform { rotation: DVec3::X * -90.0, ..Transform::default() };
    let schema = ClassSchema {
        name: "spot_light".into(),
        label: "Spot light".into(),
        help: "Shines along the arrow.".into(),
        icon: "lamp-ceiling".into(),
        pointer: Some(Vec3::NEG_Z),
        outline: Outline::Cone,
        needs_room: true,
        placing: Placing { transform, clearance: 2.0, ..Placing::default() },
        properties: shared_properties(12.0).into_iter().chain(cone).collect(),
        inputs: inputs(),
        ..ClassSchema::default()
    };
    Class::new(schema, &[Component::SpotLight, Component::Switch(ON)]).behaviour(Dimmer::default)
}
