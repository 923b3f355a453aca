//! The tools that the player takes by walking up to them.

use transom_core::{ClassSchema, Component, PropertySchema, Signal};

use super::common::{frame, model, sound};
use super::mover::SOUND;
use crate::api::{Behaviour, Context, Entity, Error, Property, SavedState, Senses};
use crate::scene::settings::colours_in;
use crate::sim::registry::Class;

const COLOURS: Property<String> = Property::new("colours");

fn on_stand(base: ClassSchema, own: Option<PropertySchema>) -> ClassSchema {
    let looks = [model(&base.name), frame("gun_stand")];
    ClassSchema {
        needs_room: true,
        properties: looks.into_iter().chain(own).chain([sound(SOUND, "Sound", "catch", "On being taken.")]).collect(),
        outputs: vec![Signal::new("taken", "The player has it.")],
        ..base
    }
}

pub(super) fn gun() -> Class {
    let help = "The player takes it by walking up to it. The mouse buttons then shoot portals.";
    let colours =
        COLOURS.choice("Colours", &[("two", "Both"), ("one", "Only the first")]).help("Which portals it shoots.");
    let schema = on_stand(ClassSchema::new("portal_gun", "Portal gun", "crosshair", help), Some(colours));
    Class::new(schema, &[Component::Model, Component::Frame]).behaviour(|| Pickup(grant_gun))
}

fn grant_gun(context: &mut Context) {
    let colours = colours_in(&context.property(COLOURS));
    context.gun().colours = context.gun().colours.max(colours);
    context.cutter().is_in_hand = false;
}

pub(super) fn cutter() -> Class {
    let help =
        "The player takes it by walking up to it. The left mouse button then cuts, and the right turns the blade.";
    let schema = on_stand(ClassSchema::new("cutter", "Cutter", "scissors-line-dashed", help), None);
    Class::new(schema, &[Component::Model, Component::Frame])
        .behaviour(|| Pickup(|context| context.cutter().grant(true)))
}

/// With what it grants.
struct Pickup(fn(&mut Context));

impl Behaviour for Pickup {
    fn spawned(&mut self, context: &mut Context) {
        context.set_sensor([-0.5, 0.0, -0.5], [0.5, 1.5, 0.5]);
        context.set_senses(Senses { player: true, ..Senses::NOTHING });
    }

    fn touched(&mut self, context: &mut Context, _: Entity, entered: bool) {
        if entered {
            self.0(context);
            context.set_senses(Senses::NOTHING);
            context.set_hidden(true);
            context.play_sound(&context.property(SOUND));
            context.fire("taken", "");
        }
    }

    fn save(&self) -> Result<SavedState, Error> {
        Ok(SavedState::NONE)
    }

    fn is_awake(&self) -> bool {
        false
    }
}
