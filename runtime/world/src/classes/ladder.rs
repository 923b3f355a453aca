use glam::DVec3;
use transom_formats::{Body, ClassSchema, Id, Outline, Placing, Signal, Transform};

use super::{enabled, model};
use crate::class::{Behaviour, Class, Visitor};
use crate::play::Act;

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
    Class { schema, spawn: |_| Box::new(Ladder) }
}

struct Ladder;

impl Behaviour for Ladder {
    fn is_ladder(&self) -> bool {
        true
    }

    fn senses(&self, kind: Visitor, _: &str) -> bool {
        kind == Visitor::Player
    }

    fn touched(&mut self, act: &mut Act, _: Id, entered: bool) {
        act.fire(if entered { "enter" } else { "leave" });
    }
}
