//! What physics moves: props and energy balls.

use glam::Vec3;
use transom_formats::{Body, ClassSchema, Material, Placing, PropertySchema, Signal};

use super::elements::{element_inputs, element_outputs, receive_element};
use super::{model, number_in, seconds};
use crate::class::{Behaviour, Class, Loose, Physique, Spawn, Visitor};
use crate::play::Act;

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
            PropertySchema::number("mass", "Mass", 20.0, 0.01..=100_000.0, "kg").help("What floor buttons weigh."),
            PropertySchema::number("friction", "Friction", Material::FRICTION.into(), 0.0..=2.0, "")
                .help("Of two that touch, the lesser counts."),
            PropertySchema::number("bounce", "Bounce", 0.1, 0.0..=1.0, "")
                .help("Of two that touch, the greater counts."),
            PropertySchema::flag("carried", "Can be carried", true).help("Whether the use key picks it up."),
        ],
        inputs: [dissolve(), Signal::new("launch", "Sends it along its own -Z, at the value in metres a second.")]
            .into_iter()
            .chain(element_inputs())
            .collect(),
        outputs: handling.into_iter().chain(ends()).chain(element_outputs()).collect(),
        ..ClassSchema::new("prop", "Cube", "package", help)
    };
    let spawn = |spawn: &Spawn| -> Box<dyn Behaviour> {
        let [mass, friction, bounce] = ["mass", "friction", "bounce"].map(|name| spawn.properties.number(name));
        Box::new(Prop(Loose {
            kind: Visitor::Prop,
            mass,
            friction,
            bounce,
            can_be_carried: spawn.properties.flag("carried"),
        }))
    };
    Class { schema, spawn }
}

struct Prop(Loose);

impl Behaviour for Prop {
    fn physique(&self) -> Option<Physique> {
        Some(Physique::Loose(self.0))
    }

    fn receive(&mut self, act: &mut Act, input: &str, value: &str) {
        let velocity = act.pose().rotation * Vec3::NEG_Z * number_in(value).unwrap_or(10.0).clamp(-200.0, 200.0);
        match input {
            "dissolve" => act.world.dissolve(act.id),
            "launch" => act.world.change_velocity(act.id, |_| velocity),
            _ => receive_element(act, input),
        }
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
            seconds("lasts", "Lasts", 12.0).zero_means("for ever").help("0 is for ever."),
            PropertySchema::number("damage", "Damage", 50.0, 0.0..=1e6, "")
                .help("To a player whom it touches. It dissolves then."),
        ],
        inputs: vec![dissolve()],
        outputs: ends().into(),
        ..ClassSchema::new("energy_ball", "Energy ball", "atom", help)
    };
    Class { schema, spawn: |_| Box::new(Ball { speed: 0.0, age: 0.0, is_caught: false }) }
}

struct Ball {
    /// The first that it had.
    speed: f32,
    age: f32,
    is_caught: bool,
}

/// Not in its schema, so that only a catcher can send it.
pub(super) const CATCH: &str = "catch";

impl Behaviour for Ball {
    fn physique(&self) -> Option<Physique> {
        Some(Physique::Loose(Loose {
            kind: Visitor::Ball,
            mass: 1.0,
            friction: 0.0,
            bounce: 1.0,
            can_be_carried: false,
        }))
    }

    fn is_awake(&self) -> bool {
        !self.is_caught
    }

    fn tick(&mut self, act: &mut Act) {
        if !act.actor().is_some_and(|actor| actor.is_present()) {
            return;
        }
        self.age += crate::TICK;
        act.world.change_velocity(act.id, |velocity| {
            self.speed = if self.speed == 0.0 { velocity.length() } else { self.speed };
            velocity.normalize_or_zero() * self.speed
        });
        let hits_player = act.has_player_within(&rapier3d::prelude::Pose::IDENTITY, Vec3::ZERO);
        if hits_player {
            act.world.hurt(act.number("damage"));
        }
        if hits_player || (f32::MIN_POSITIVE..self.age).contains(&act.number("lasts")) {
            act.world.dissolve(act.id);
        }
    }

    fn receive(&mut self, act: &mut Act, input: &str, _: &str) {
        if input != CATCH {
            return act.world.dissolve(act.id);
        }
        self.is_caught = true;
        if let Some(actor) = act.world.actors.get_mut(act.id) {
            act.world.play.physics.remove_bodies(actor);
        }
    }

    fn state(&self) -> String {
        if self.is_caught { "caught" } else { "flying" }.into()
    }
}
