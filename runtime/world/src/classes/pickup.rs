//! The tools that the player takes by walking up to them.

use glam::Vec3;
use transom_formats::{Bounds, ClassSchema, Id, PropertySchema, Signal};

use super::{frame, model, sound};
use crate::class::{Behaviour, Class, Visitor};
use crate::play::Act;
use crate::portals::colours_in;

fn on_stand(base: ClassSchema, own: Option<PropertySchema>) -> ClassSchema {
    let looks = [model(&base.name), frame("gun_stand")];
    ClassSchema {
        needs_room: true,
        properties: looks.into_iter().chain(own).chain([sound("sound", "Sound", "catch", "On being taken.")]).collect(),
        outputs: vec![Signal::new("taken", "The player has it.")],
        ..base
    }
}

pub(super) fn gun() -> Class {
    let help = "The player takes it by walking up to it. The mouse buttons then shoot portals.";
    let colours = PropertySchema::choice("colours", "Colours", &[("two", "Both"), ("one", "Only the first")])
        .help("Which portals it shoots.");
    let schema = on_stand(ClassSchema::new("portal_gun", "Portal gun", "crosshair", help), Some(colours));
    Class { schema, spawn: |_| Box::new(Pickup(Some(grant_gun))) }
}

fn grant_gun(act: &mut Act) {
    act.world.play.gun.colours = act.world.play.gun.colours.max(colours_in(&act.text("colours")));
    act.world.play.cutter.is_in_hand = false;
}

pub(super) fn cutter() -> Class {
    let help =
        "The player takes it by walking up to it. The left mouse button then cuts, and the right turns the blade.";
    let schema = on_stand(ClassSchema::new("cutter", "Cutter", "scissors-line-dashed", help), None);
    Class { schema, spawn: |_| Box::new(Pickup(Some(|act| act.world.play.cutter.grant(true)))) }
}

/// What it grants, until it has been taken.
struct Pickup(Option<fn(&mut Act)>);

impl Behaviour for Pickup {
    fn sensor(&self) -> Option<Bounds> {
        Some(Bounds { min: Vec3::new(-0.5, 0.0, -0.5), max: Vec3::new(0.5, 1.5, 0.5) })
    }

    fn senses(&self, kind: Visitor, _: &str) -> bool {
        kind == Visitor::Player && self.0.is_some()
    }

    fn touched(&mut self, act: &mut Act, _: Id, entered: bool) {
        if let Some(grant) = self.0.take_if(|_| entered) {
            grant(act);
            act.change_looks(|looks| looks.hidden = true);
            act.sound("sound");
            act.fire("taken");
        }
    }
}
