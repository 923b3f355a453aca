use glam::Vec3;
use serde::{Deserialize, Serialize};
use transom_core::component::ENABLED;
use transom_core::{Body, ClassSchema, Component, Signal};

use super::common::{enabled, frame, model, sound};
use super::mover::SOUND;
use super::trigger::{apply_filter, filter_properties};
use crate::api::{Behaviour, Context, Entity, Pose, Property, save_with_serde};
use crate::clock::TICK;
use crate::sim::registry::Class;

const THRESHOLD: Property<f32> = Property::new("threshold");
const RELEASE_SOUND: Property<String> = Property::new("release_sound");

const PLAYER_MASS: f32 = 80.0;
/// How far it sinks, in metres, and how fast, in metres a second.
const DEPTH: f32 = 0.06;
const SINK_SPEED: f32 = 0.5;
/// How far above its top it feels weight.
const FEEL: f32 = 0.08;
/// How long the top of a stack may bounce, in seconds, before its weight is missed.
const BOUNCE_SECONDS: f64 = 0.25;

pub(super) fn class() -> Class {
    let own = [
        model("floor_button"),
        frame("floor_button_frame"),
        THRESHOLD
            .number("Needs", 5.0, 0.0..=100_000.0, "kg")
            .help("Of all that is on it together. The player weighs 80 kg."),
    ];
    let rest = [
        enabled("Disabled, it is released and feels nothing."),
        sound(SOUND, "Sound", "press", "When pressed."),
        sound(RELEASE_SOUND, "On release", "release", "When released."),
    ];
    let help = "Pressed for as long as enough weight is on it. It is its model, or any brushes that are tied to it.";
    let schema = ClassSchema {
        body: Body::Solid,
        needs_wires: true,
        properties: own.into_iter().chain(filter_properties("both")).chain(rest).collect(),
        outputs: vec![
            Signal::new("pressed", "Enough weight is on it.").opposite("released"),
            Signal::new("released", "It no longer is."),
        ],
        ..ClassSchema::new("floor_button", "Floor button", "disc", help)
    };
    Class::new(schema, &[Component::Model, Component::Frame, Component::Switch(ENABLED)])
        .behaviour(FloorButton::default)
}

#[derive(Default, Serialize, Deserialize)]
struct FloorButton {
    is_pressed: bool,
    is_loaded: bool,
    /// When it last bore enough.
    borne_at: f64,
    sunk: f32,
}

impl FloorButton {
    fn wanted(&self) -> f32 {
        DEPTH * f32::from(self.is_pressed)
    }

    /// It stays pressed for `grace` seconds after the weight has gone.
    fn weigh(&mut self, context: &mut Context, grace: f64) {
        let mass = |entity| Some(context.get(entity)?.mass().unwrap_or(PLAYER_MASS));
        let weight: f32 = context.load().into_iter().filter_map(mass).sum();
        self.is_loaded = weight > 0.0;
        let is_enough = self.is_loaded && weight >= context.property(THRESHOLD);
        if is_enough {
            self.borne_at = context.time();
        }
        let is_pressed = is_enough || self.is_pressed && self.is_loaded && context.time() < self.borne_at + grace;
        if std::mem::replace(&mut self.is_pressed, is_pressed) != is_pressed {
            context.fire(&self.state(), "");
            context.play_sound(&context.property(if is_pressed { SOUND } else { RELEASE_SOUND }));
            context.set_skin(is_pressed.into());
        }
    }
}

impl Behaviour for FloorButton {
    save_with_serde!();

    fn spawned(&mut self, context: &mut Context) {
        let [min, max] = context.own().map(|own| own.bounds()).unwrap_or_default().map(Vec3::from);
        // Clear of its rim, so that what leans on it from the side does not count.
        let inset = (max - min) * 0.12;
        context.set_sensor((min + inset).with_y(max.y - DEPTH).into(), (max - inset).with_y(max.y + FEEL).into());
        apply_filter(context);
    }

    fn touched(&mut self, context: &mut Context, _: Entity, _: bool) {
        self.weigh(context, 0.0);
    }

    fn is_awake(&self) -> bool {
        self.is_loaded || self.sunk != self.wanted()
    }

    fn tick(&mut self, context: &mut Context) {
        self.weigh(context, BOUNCE_SECONDS);
        if self.sunk != self.wanted() {
            self.sunk = self.wanted().clamp(self.sunk - SINK_SPEED * TICK, self.sunk + SINK_SPEED * TICK);
            context.force(context.entity(), Pose::of(context.rigid_pose()), Pose::at((Vec3::NEG_Y * self.sunk).into()));
        }
    }

    fn state(&self) -> String {
        if self.is_pressed { "pressed" } else { "released" }.into()
    }
}
