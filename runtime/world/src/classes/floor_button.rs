use glam::Vec3;
use rapier3d::prelude::Pose;
use transom_formats::{Body, Bounds, ClassSchema, Id, PropertySchema, Signal};

use super::trigger::Filter;
use super::{enabled, frame, model, sound};
use crate::TICK;
use crate::class::{Behaviour, Class, Visitor};
use crate::play::Act;

const PLAYER_MASS: f32 = 80.0;
/// How far it sinks, in metres, and how fast, in metres a second.
const DEPTH: f32 = 0.06;
const SPEED: f32 = 0.5;
/// How far above its top it feels weight.
const FEEL: f32 = 0.08;
/// How long the top of a stack may bounce, in seconds, before its weight is missed.
const BOUNCE: f64 = 0.25;

pub(super) fn class() -> Class {
    let own = [
        model("floor_button"),
        frame("floor_button_frame"),
        PropertySchema::number("threshold", "Needs", 5.0, 0.0..=100_000.0, "kg")
            .help("Of all that is on it together. The player weighs 80 kg."),
    ];
    let rest = [
        enabled("Disabled, it is released and feels nothing."),
        sound("sound", "Sound", "press", "When pressed."),
        sound("release_sound", "On release", "release", "When released."),
    ];
    let help = "Pressed for as long as enough weight is on it. It is its model, or any brushes that are tied to it.";
    let schema = ClassSchema {
        body: Body::Solid,
        needs_wires: true,
        properties: own.into_iter().chain(Filter::properties("both")).chain(rest).collect(),
        outputs: vec![
            Signal::new("pressed", "Enough weight is on it.").opposite("released"),
            Signal::new("released", "It no longer is."),
        ],
        ..ClassSchema::new("floor_button", "Floor button", "disc", help)
    };
    Class {
        schema,
        spawn: |spawn| {
            Box::new(FloorButton {
                filter: Filter::new(spawn),
                top: spawn.bounds,
                is_pressed: false,
                is_loaded: false,
                borne_at: 0.0,
                sunk: 0.0,
            })
        },
    }
}

struct FloorButton {
    filter: Filter,
    top: Bounds,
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

    /// It stays pressed for `patience` seconds after the weight has gone.
    fn weigh(&mut self, act: &mut Act, patience: f64) {
        let mass = |id: Id| {
            let actor = act.world.actors.get(id)?;
            let (kind, mass) =
                actor.loose().map_or((Visitor::Player, PLAYER_MASS), |loose| (loose.sensed_as(), loose.mass));
            self.filter.accepts(kind, &actor.source.name).then_some(mass)
        };
        let weight: f32 = act.world.load_on(act.visitors()).into_iter().filter_map(mass).sum();
        self.is_loaded = weight > 0.0;
        let is_enough = self.is_loaded && weight >= act.number("threshold");
        if is_enough {
            self.borne_at = act.now();
        }
        let is_pressed = is_enough || self.is_pressed && self.is_loaded && act.now() < self.borne_at + patience;
        if std::mem::replace(&mut self.is_pressed, is_pressed) != is_pressed {
            act.fire(&self.state());
            act.sound(if is_pressed { "sound" } else { "release_sound" });
            act.light_up(is_pressed);
        }
    }
}

impl Behaviour for FloorButton {
    fn sensor(&self) -> Option<Bounds> {
        // Clear of its rim, so that what leans on it from the side does not count.
        let (Bounds { min, max }, inset) = (self.top, self.top.size() * 0.12);
        Some(Bounds { min: (min + inset).with_y(max.y - DEPTH), max: (max - inset).with_y(max.y + FEEL) })
    }

    fn senses(&self, kind: Visitor, name: &str) -> bool {
        self.filter.accepts(kind, name)
    }

    fn touched(&mut self, act: &mut Act, _: Id, _: bool) {
        self.weigh(act, 0.0);
    }

    fn is_awake(&self) -> bool {
        self.is_loaded || self.sunk != self.wanted()
    }

    fn tick(&mut self, act: &mut Act) {
        self.weigh(act, BOUNCE);
        if self.sunk != self.wanted() {
            self.sunk = self.wanted().clamp(self.sunk - SPEED * TICK, self.sunk + SPEED * TICK);
            act.world.force(act.id, act.pose(), Pose::from_translation(Vec3::NEG_Y * self.sunk));
        }
    }

    fn state(&self) -> String {
        if self.is_pressed { "pressed" } else { "released" }.into()
    }
}
