//! What is seen through.

use glam::{DVec3, Vec3};
use transom_formats::{ClassSchema, Outline, Placing, PropertySchema, Signal, Transform};

use super::enabled;
use crate::class::{Behaviour, Class};
use crate::play::Act;
use crate::portals::{Gun, Pane};

impl Behaviour for Pane {
    fn pane(&self) -> Option<Pane> {
        Some(*self)
    }

    fn receive(&mut self, act: &mut Act, input: &str, _: &str) {
        let now = act.now();
        if let Some(it) = act.world.actors.get_mut(act.id).filter(|_| input == "enable") {
            it.touched_at = now;
        }
    }
}

pub(super) fn class() -> Class {
    let help = "Seen and walked through while it and its partner are enabled. Connect two to link them. Its size is a \
                level setting.";
    let schema = ClassSchema {
        pointer: Some(Vec3::Z),
        placing: Placing { faces_surface: true, fits_surface: true, ..Placing::default() },
        properties: vec![
            PropertySchema::object("linked", "Linked to", &["portal"])
                .help("It is enough that one of the two names the other."),
            PropertySchema::flag("pairs_with_gun", "Pairs with gun", false)
                .help("It stands in for the gun's second portal, while that is not there."),
            PropertySchema::color("color", "Colour", Gun::COLORS[0]).help("Of its rim and its swirl."),
            enabled("Disabled, it is gone, and its partner shows a swirl."),
        ],
        inputs: vec![Signal::new("enable", "Opens it.").opposite("disable"), Signal::new("disable", "Closes it.")],
        outputs: vec![
            Signal::new("entered", "Something has gone in, and is the activator."),
            Signal::new("exited", "Something has come out, and is the activator."),
        ],
        ..ClassSchema::new("portal", "Portal", "rectangle-vertical", help)
    };
    Class { schema, spawn: |spawn| Box::new(Pane::Portal { color: spawn.properties.color("color") }) }
}

fn screen(base: ClassSchema, size: [f64; 2], properties: Vec<PropertySchema>) -> ClassSchema {
    let transform = Transform { scale: DVec3::new(size[0], size[1], 0.03125), ..Transform::default() };
    let placing = Placing { transform, clearance: 0.015625, faces_surface: true, ..Placing::default() };
    ClassSchema { outline: Outline::Box, pointer: Some(Vec3::Z), placing, properties, ..base }
}

pub(super) fn mirror() -> Class {
    let base =
        ClassSchema::new("mirror", "Mirror", "flip-horizontal-2", "A true reflection, as wide and as tall as its box.");
    Class {
        schema: screen(base, [1.5, 2.0], vec![enabled("Disabled, it is dark.")]),
        spawn: |_| Box::new(Pane::Mirror),
    }
}

pub(super) fn monitor() -> Class {
    let base =
        ClassSchema::new("monitor", "Monitor", "monitor", "Shows what a camera sees, as wide and as tall as its box.");
    let camera = PropertySchema::object("camera", "Camera", &["camera"]).help("With none, it is dark.");
    Class {
        schema: screen(base, [2.0, 1.25], vec![camera, enabled("Disabled, it is dark.")]),
        spawn: |_| Box::new(Pane::Monitor),
    }
}
