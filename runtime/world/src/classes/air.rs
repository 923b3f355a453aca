//! Air volumes, and the valves between them.

use glam::Vec3;
use serde::{Deserialize, Serialize};
use transom_core::component::PRESSURE;
use transom_core::{ClassSchema, Component, Placing, Signal, parse_number};

use super::common::{model, sound, volume};
use super::mover::SOUND;
use crate::api::{Behaviour, Context, save_with_serde};
use crate::sim::registry::Class;

pub(super) fn class() -> Class {
    let help = "Air at a pressure of its own, which a hole in its walls lets out. Fit it to the inside of a room.";
    let schema = ClassSchema {
        properties: vec![
            PRESSURE.number("Pressure", 100.0, 0.0..=1000.0, "kPa").help("That of the outside is a level setting."),
        ],
        inputs: vec![Signal::new("fill", "Sets its pressure to the value, or else to what it began with.")],
        outputs: vec![
            Signal::new("levelled", "Air has stopped flowing in or out."),
            Signal::new("breached", "Air is flowing through a broken wall, for the first time."),
        ],
        ..volume(ClassSchema::new("air", "Air volume", "wind", help), [140, 220, 255], [3.0, 2.5, 3.0])
    };
    Class::new(schema, &[Component::Air]).behaviour(|| Air)
}

struct Air;

impl Behaviour for Air {
    fn begin(&mut self, context: &mut Context) {
        self.receive(context, "fill", "");
    }

    fn receive(&mut self, context: &mut Context, _: &str, value: &str) {
        context.set_pressure(parse_number(value).unwrap_or(context.property(PRESSURE)).clamp(0.0, 1000.0));
    }

    fn is_awake(&self) -> bool {
        false
    }
}

pub(super) fn valve() -> Class {
    let help = "Open, it safely levels the air before it with that behind its wall. The use key turns it.";
    let schema = ClassSchema {
        pointer: Some(Vec3::Z),
        placing: Placing { faces_surface: true, ..Placing::default() },
        properties: vec![model("valve"), sound(SOUND, "Sound", "hiss", "On being opened.")],
        inputs: vec![Signal::new("open", "Opens it.").opposite("close"), Signal::new("close", "Closes it.")],
        outputs: vec![
            Signal::new("opened", "It has been opened.").opposite("closed"),
            Signal::new("closed", "It has been closed."),
        ],
        ..ClassSchema::new("valve", "Valve", "circle-gauge", help)
    };
    Class::new(schema, &[Component::Model, Component::Collider(None)]).behaviour(Valve::default)
}

#[derive(Default, Serialize, Deserialize)]
struct Valve {
    is_open: bool,
}

impl Behaviour for Valve {
    save_with_serde!();

    fn begin(&mut self, context: &mut Context) {
        context.set_prompt(Some("Turn".into()));
    }

    fn used(&mut self, context: &mut Context) {
        self.receive(context, if self.is_open { "close" } else { "open" }, "");
    }

    fn receive(&mut self, context: &mut Context, input: &str, _: &str) {
        if std::mem::replace(&mut self.is_open, input == "open") != self.is_open {
            context.set_skin(self.is_open.into());
            context.fire(if self.is_open { "opened" } else { "closed" }, "");
            if self.is_open {
                context.play_sound(&context.property(SOUND));
            }
        }
    }

    fn is_awake(&self) -> bool {
        self.is_open
    }

    fn tick(&mut self, context: &mut Context) {
        let pose = context.rigid_pose();
        if context.vent([0.3, -0.8].map(|ahead| pose.transform_point(Vec3::Z * ahead)))
            && context.ticks().is_multiple_of(32)
        {
            context.fire_setting_effect(
                "air_effect",
                pose.transform_point(Vec3::NEG_Y * 0.2),
                pose.rotation * Vec3::NEG_Y,
                0.25,
            );
        }
    }

    fn state(&self) -> String {
        if self.is_open { "open" } else { "closed" }.into()
    }
}
