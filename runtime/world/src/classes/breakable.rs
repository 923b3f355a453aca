use glam::Vec3;
use serde::{Deserialize, Serialize};
use transom_core::component::MODEL;
use transom_core::{AssetKind, Body, ClassSchema, Component, Parameter, PropertySchema, Signal, parse_number};

use super::common::{model, seconds, sound};
use super::mover::SOUND;
use crate::api::{Behaviour, Context, Property, save_with_serde};
use crate::sim::registry::Class;

const LASTS: Property<f32> = Property::new("lasts");
const STRENGTH: Property<f32> = Property::new("strength");

fn lasts() -> PropertySchema {
    seconds(LASTS, "Debris lasts", 6.0).zero_means("for ever").help("0 leaves it lying.")
}

pub(super) fn class() -> Class {
    let help = "Collapses when told: each brush that is tied to it falls as a piece, or else its model does.";
    let crate_model = MODEL.asset("Model", AssetKind::Model, "starter/models/crate.dse").help(&model("").help);
    let schema = ClassSchema {
        body: Body::Solid,
        properties: vec![
            crate_model,
            lasts(),
            STRENGTH.number("Strength", 50.0, 0.0..=1e6, "").help("The damage that breaks it, as from a laser."),
            sound(SOUND, "Sound", "collapse", "When it breaks."),
        ],
        inputs: vec![
            Signal::new("break", "Breaks it."),
            Signal::new("hurt", "Takes the value from its strength, or else 10.").takes(Parameter::Number),
        ],
        outputs: vec![Signal::new("broken", "It has broken.")],
        ..ClassSchema::new("breakable", "Breakable", "brick-wall", help)
    };
    Class::new(schema, &[Component::Model]).behaviour(Breakable::default)
}

#[derive(Default, Serialize, Deserialize)]
struct Breakable {
    damage: f32,
}

impl Behaviour for Breakable {
    save_with_serde!();

    fn receive(&mut self, context: &mut Context, input: &str, value: &str) {
        if input == "hurt" {
            self.damage += parse_number(value).unwrap_or(10.0).max(0.0);
            if self.damage < context.property(STRENGTH) {
                return;
            }
        }
        context.fire("broken", "");
        context.play_sound(&context.property(SOUND));
        let mut random = fastrand::Rng::with_seed(context.seed());
        let mut jolt = || Vec3::new(random.f32(), random.f32(), random.f32()) * 2.0 - 1.0;
        context.shatter(|| [jolt(), jolt() * 1.5]);
    }

    fn is_awake(&self) -> bool {
        false
    }

    fn state(&self) -> String {
        if self.damage > 0.0 { format!("damaged by {}", self.damage) } else { String::new() }
    }
}

/// No level holds one: breaking makes them.
pub(crate) fn debris() -> Class {
    let schema = ClassSchema {
        body: Body::Solid,
        properties: vec![model(""), lasts()],
        ..ClassSchema::new("debris", "Debris", "", "")
    };
    Class::new(schema, &[Component::Model, Component::Debris]).behaviour(Debris::default)
}

#[derive(Default, Serialize, Deserialize)]
struct Debris {
    ends_at: Option<f64>,
}

impl Behaviour for Debris {
    save_with_serde!();

    fn begin(&mut self, context: &mut Context) {
        self.ends_at =
            Some(context.property(LASTS)).filter(|lasts| *lasts > 0.0).map(|lasts| context.time() + f64::from(lasts));
    }

    fn is_awake(&self) -> bool {
        self.ends_at.is_some()
    }

    fn tick(&mut self, context: &mut Context) {
        if self.ends_at.take_if(|time| context.time() >= *time).is_some() {
            context.dissolve(context.entity());
        }
    }
}
