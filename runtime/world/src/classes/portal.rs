//! What is seen through.

use glam::{DVec3, Vec3};
use transom_core::component::{CAMERA, COLOR, ENABLED, HEIGHT, LINKED, PAIRS_WITH_GUN, WIDTH};
use transom_core::{ClassSchema, Component, Outline, Placing, PropertySchema, Signal, Transform};

use super::common::enabled;
use crate::api::{Behaviour, Context};
use crate::sim::portals::gun::Gun;
use crate::sim::registry::Class;

const SIZE_HELP: &str = "0 takes the level's setting. A pair opens as far as the smaller of the two.";

pub(super) fn class() -> Class {
    let help = "Seen and walked through while it and its partner are enabled. Connect two to link them.";
    let schema = ClassSchema {
        pointer: Some(Vec3::Z),
        placing: Placing { faces_surface: true, fits_surface: true, ..Placing::default() },
        properties: vec![
            LINKED.object("Linked to", &["portal"]).help("It is enough that one of the two names the other."),
            PAIRS_WITH_GUN
                .flag("Pairs with gun", false)
                .help("It stands in for the gun's second portal, while that is not there."),
            WIDTH.number("Width", 0.0, 0.0..=100.0, "m").zero_means("The level's").help(SIZE_HELP),
            HEIGHT.number("Height", 0.0, 0.0..=100.0, "m").zero_means("The level's").help(SIZE_HELP),
            COLOR.color("Colour", Gun::COLORS[0]).help("Of its rim and its swirl."),
            enabled("Disabled, it is gone, and its partner shows a swirl."),
        ],
        inputs: vec![Signal::new("enable", "Opens it.").opposite("disable"), Signal::new("disable", "Closes it.")],
        outputs: vec![
            Signal::new("entered", "Something has gone in, and is the activator."),
            Signal::new("exited", "Something has come out, and is the activator."),
        ],
        ..ClassSchema::new("portal", "Portal", "rectangle-vertical", help)
    };
    Class::new(schema, &[Component::Portal, Component::Switch(ENABLED)]).behaviour(|| Portal)
}

struct Portal;

impl Behaviour for Portal {
    fn receive(&mut self, context: &mut Context, input: &str, _: &str) {
        if input == "enable" {
            context.reopen_portal();
        }
    }

    fn is_awake(&self) -> bool {
        false
    }
}

fn screen(base: ClassSchema, size: [f64; 2], properties: Vec<PropertySchema>) -> ClassSchema {
    let transform = Transform { scale: DVec3::new(size[0], size[1], 0.03125), ..Transform::default() };
    let placing = Placing { transform, clearance: 0.015625, faces_surface: true, ..Placing::default() };
    ClassSchema { outline: Outline::Box, pointer: Some(Vec3::Z), placing, properties, ..base }
}

pub(super) fn mirror() -> Class {
    let base =
        ClassSchema::new("mirror", "Mirror", "flip-horizontal-2", "A true reflection, as wide and as tall as its box.");
    Class::new(
        screen(base, [1.5, 2.0], vec![enabled("Disabled, it is dark.")]),
        &[Component::Mirror, Component::Switch(ENABLED)],
    )
}

pub(super) fn monitor() -> Class {
    let base =
        ClassSchema::new("monitor", "Monitor", "monitor", "Shows what a camera sees, as wide and as tall as its box.");
    let camera = CAMERA.object("Camera", &["camera"]).help("With none, it is dark.");
    Class::new(
        screen(base, [2.0, 1.25], vec![camera, enabled("Disabled, it is dark.")]),
        &[Component::Monitor, Component::Switch(ENABLED)],
    )
}
