use glam::DVec3;
use transom_formats::{Body, ClassSchema, Id, Outline, Placing, Signal, Transform};

use super::{enabled, frame, model, sound};
use crate::actors::PLAYER;
use crate::class::{Behaviour, Class, Visitor};
use crate::play::Act;

pub(super) fn class() -> Class {
    let help = "Dissolves the props and energy balls that touch it, closes the player's portals and blocks shots. It \
                is its box, or any brushes that are tied to it.";
    let transform = Transform { scale: DVec3::new(3.0, 3.0, 0.25), ..Transform::default() };
    let schema = ClassSchema {
        body: Body::Volume([90, 170, 255]),
        outline: Outline::Box,
        placing: Placing { transform, clearance: 1.5, ..Placing::default() },
        properties: vec![
            model("fizzler_field"),
            frame("fizzler_frame"),
            enabled("Disabled, its field is gone and all passes."),
            sound("sound", "Sound", "fizzle", "When it dissolves something."),
        ],
        outputs: vec![
            Signal::new("fizzled", "It has dissolved something."),
            Signal::new("player_passed", "The player has walked into it."),
        ],
        ..ClassSchema::new("fizzler", "Fizzler", "fence", help)
    };
    Class { schema, spawn: |_| Box::new(Fizzler) }
}

struct Fizzler;

impl Behaviour for Fizzler {
    fn senses(&self, _: Visitor, _: &str) -> bool {
        true
    }

    fn stops_portals(&self) -> bool {
        true
    }

    fn begin(&mut self, act: &mut Act) {
        let is_off = !act.is_enabled();
        act.change_looks(|looks| looks.hidden = is_off);
    }

    fn receive(&mut self, act: &mut Act, _: &str, _: &str) {
        self.begin(act);
    }

    fn touched(&mut self, act: &mut Act, visitor: Id, entered: bool) {
        if entered && visitor == PLAYER {
            act.world.close_gun_portals();
            act.fire("player_passed");
        } else if entered {
            act.world.dissolve(visitor);
            act.sound("sound");
            act.fire("fizzled");
        }
    }
}
