use transom_core::{ClassSchema, Component, Parameter, Signal, parse_number};

use super::common::model;
use crate::api::{Behaviour, Context};
use crate::scene::settings::colours_in;
use crate::sim::registry::Class;

/// No level holds one: Play adds it.
pub(crate) fn class() -> Class {
    let schema = ClassSchema {
        properties: vec![model("")],
        inputs: vec![
            Signal::new("hurt", "Takes the value from its health, or else 10.").takes(Parameter::Number),
            Signal::new("heal", "Adds the value to its health, or else restores all of it.").takes(Parameter::Number),
            Signal::new("kill", "It starts again, from the last checkpoint."),
            Signal::new("drop", "It lets go of what it carries."),
            Signal::new("give_gun", "Gives it a portal gun of as many colours as the value says: 0, 1 or else 2."),
            Signal::new("close_portals", "Closes the gun's portals."),
            Signal::new("give_cutter", "Gives it the cutter, or with the value 0, takes that away."),
        ],
        ..ClassSchema::new("player", "Player", "person-standing", "Wires can go to the player too.")
    };
    Class::new(schema, &[Component::Model]).behaviour(|| Player)
}

struct Player;

impl Behaviour for Player {
    fn receive(&mut self, context: &mut Context, input: &str, value: &str) {
        match input {
            "hurt" => context.hurt_player(parse_number(value).unwrap_or(10.0)),
            "heal" => context.hurt_player(-parse_number(value).unwrap_or(f32::INFINITY)),
            "kill" => context.hurt_player(f32::INFINITY),
            "give_gun" => context.gun().colours = colours_in(value),
            "give_cutter" => context.cutter().grant(parse_number(value) != Some(0.0)),
            "close_portals" => context.close_gun_portals(),
            _ => context.drop_held(),
        }
    }

    fn is_awake(&self) -> bool {
        false
    }
}
