//! What physics moves: props and energy balls.

use glam::Vec3;
use serde::{Deserialize, Serialize};
use transom_core::component::{BOUNCE, CARRIED, FRICTION, MASS};
use transom_core::{Body, ClassSchema, Component, Material, Parameter, Placing, Signal, parse_number};

use super::common::{model, seconds};
use super::elements::{element_inputs, element_outputs, receive_element};
use crate::api::{Behaviour, Context, Pose, Property, save_with_serde};
use crate::clock::TICK;
use crate::sim::registry::Class;

const DAMAGE: Property<f32> = Property::new("damage");
const LASTS: Property<f32> = Property::new("lasts");

fn ends() -> [Signal; 2] {
    [Signal::new("dissolved", "It has begun to dissolve."), Signal::new("removed", "It is gone, in whatever way.")]
}

fn dissolve() -> Signal {
    Signal::new("dissolve", "It shrinks away, as in a fizzler.")
}

pub(super) fn class() -> Class {
    let help = "A physics prop, which the use key picks up. It is its model, or any brushes that are tied to it.";
    let handling = [
        Signal::new("picked_up", "The player has picked it up.").opposite("dropped"),
        Signal::new("dropped", "The player has let go."),
    ];
    let schema = ClassSchema {
        body: Body::Solid,
        needs_room: true,
        properties: vec![
            model("cube"),
            MASS.number("Mass", 20.0, 0.01..=100_000.0, "kg").help("What floor buttons weigh."),
            FRICTION
                .number("Friction", Material::FRICTION.into(), 0.0..=2.0, "")
                .help("Of two that touch, the lesser counts."),
            BOUNCE.number("Bounce", 0.1, 0.0..=1.0, "").help("Of two that touch, the greater counts."),
            CARRIED.flag("Can be carried", true).help("Whether the use key picks it up."),
        ],
        inputs: [
            dissolve(),
            Signal::new("launch", "Sends it along its own -Z, at the value in metres a second.")
                .takes(Parameter::Number),
        ]
        .into_iter()
        .chain(element_inputs())
        .collect(),
        outputs: handling.into_iter().chain(ends()).chain(element_outputs()).collect(),
        ..ClassSchema::new("prop", "Cube", "package", help)
    };
    Class::new(schema, &[Component::Model, Component::Prop]).behaviour(|| PhysicsProp)
}

struct PhysicsProp;

impl Behaviour for PhysicsProp {
    fn receive(&mut self, context: &mut Context, input: &str, value: &str) {
        let velocity =
            context.rigid_pose().rotation * Vec3::NEG_Z * parse_number(value).unwrap_or(10.0).clamp(-200.0, 200.0);
        match input {
            "dissolve" => context.dissolve(context.entity()),
            "launch" => context.change_velocity(context.entity(), |_| velocity.into()),
            _ => receive_element(context, input),
        }
    }

    fn is_awake(&self) -> bool {
        false
    }
}

pub(super) fn energy_ball() -> Class {
    let help =
        "Flies straight, bounces without slowing, and hurts the player. Keep it in a storage box for a launcher.";
    let schema = ClassSchema {
        needs_room: true,
        placing: Placing { clearance: 0.25, ..Placing::default() },
        properties: vec![
            model("energy_ball"),
            seconds(LASTS, "Lasts", 12.0).zero_means("for ever").help("0 is for ever."),
            DAMAGE.number("Damage", 50.0, 0.0..=1e6, "").help("To a player whom it touches. It dissolves then."),
        ],
        inputs: vec![dissolve()],
        outputs: ends().into(),
        ..ClassSchema::new("energy_ball", "Energy ball", "atom", help)
    };
    Class::new(schema, &[Component::Model, Component::Ball]).behaviour(Ball::default)
}

#[derive(Default, Serialize, Deserialize)]
struct Ball {
    /// The first that it had.
    speed: f32,
    age: f32,
    is_caught: bool,
}

/// Not in its schema, so that only a catcher can send it.
pub(super) const CATCH: &str = "catch";

impl Behaviour for Ball {
    save_with_serde!();

    fn is_awake(&self) -> bool {
        !self.is_caught
    }

    fn tick(&mut self, context: &mut Context) {
        if !context.own().is_some_and(|own| own.is_present()) {
            return;
        }
        self.age += TICK;
        context.change_velocity(context.entity(), |velocity| {
            let velocity = Vec3::from(velocity);
            self.speed = if self.speed == 0.0 { velocity.length() } else { self.speed };
            (velocity.normalize_or_zero() * self.speed).into()
        });
        let hits_player = context.is_player_within(Pose::IDENTITY, [0.0; 3]);
        if hits_player {
            context.hurt_player(context.property(DAMAGE));
        }
        if hits_player || (f32::MIN_POSITIVE..self.age).contains(&context.property(LASTS)) {
            context.dissolve(context.entity());
        }
    }

    fn receive(&mut self, context: &mut Context, input: &str, _: &str) {
        if input != CATCH {
            return context.dissolve(context.entity());
        }
        self.is_caught = true;
        context.set_solid(false);
    }

    fn state(&self) -> String {
        if self.is_caught { "caught" } else { "flying" }.into()
    }
}
