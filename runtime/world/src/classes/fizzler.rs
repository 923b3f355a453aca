use glam::DVec3;
use transom_core::component::ENABLED;
use transom_core::{Body, ClassSchema, Component, Outline, Placing, Signal, Transform};

use super::common::{enabled, frame, model, sound};
use super::mover::SOUND;
use crate::api::{Behaviour, Context, Entity, Senses};
use crate::sim::registry::Class;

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
            sound(SOUND, "Sound", "fizzle", "When it dissolves something."),
        ],
        outputs: vec![
            Signal::new("fizzled", "It has dissolved something."),
            Signal::new("player_passed", "The player has walked into it."),
        ],
        ..ClassSchema::new("fizzler", "Fizzler", "fence", help)
    };
    Class::new(
        schema,
        &[
            Component::Model,
            Component::Frame,
            Component::Switch(ENABLED),
            Component::HiddenWhenOff,
            Component::PortalBlocker,
        ],
    )
    .behaviour(|| Fizzler)
}

struct Fizzler;

impl Behaviour for Fizzler {
    fn spawned(&mut self, context: &mut Context) {
        context.set_senses(Senses { balls: true, ..Senses::PLAYER_AND_PROPS });
    }

    fn touched(&mut self, context: &mut Context, visitor: Entity, entered: bool) {
        if entered && visitor == Entity::PLAYER {
            context.close_gun_portals();
            context.fire("player_passed", "");
        } else if entered {
            context.dissolve(visitor);
            context.play_sound(&context.property(SOUND));
            context.fire("fizzled", "");
        }
    }

    fn is_awake(&self) -> bool {
        false
    }
}
