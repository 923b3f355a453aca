use glam::DVec3;
use transom_core::component::ENABLED;
use transom_core::{Body, ClassSchema, Component, Outline, Placing, Signal, Transform};

use super::common::{enabled, model};
use crate::api::{Behaviour, Context, Entity, Senses};
use crate::sim::registry::Class;

pub(super) fn class() -> Class {
    let help = "In its box, or in any brushes that are tied to it, walking into a wall or looking up climbs, and \
                looking down descends.";
    let transform = Transform { scale: DVec3::new(0.75, 4.0, 0.5), ..Transform::default() };
    let schema = ClassSchema {
        body: Body::Volume([200, 190, 120]),
        outline: Outline::Box,
        placing: Placing { transform, clearance: 0.25, faces_surface: true, ..Placing::default() },
        properties: vec![model("ladder"), enabled("Disabled, it cannot be climbed.")],
        outputs: vec![
            Signal::new("enter", "The player is at it.").opposite("leave"),
            Signal::new("leave", "The player has left it."),
        ],
        ..ClassSchema::new("ladder", "Ladder", "rows-4", help)
    };
    Class::new(schema, &[Component::Model, Component::Switch(ENABLED), Component::Ladder]).behaviour(|| Ladder)
}

struct Ladder;

impl Behaviour for Ladder {
    fn spawned(&mut self, context: &mut Context) {
        context.set_senses(Senses { player: true, ..Senses::NOTHING });
    }

    fn touched(&mut self, context: &mut Context, _: Entity, entered: bool) {
        context.fire(if entered { "enter" } else { "leave" }, "");
    }

    fn is_awake(&self) -> bool {
        false
    }
}
