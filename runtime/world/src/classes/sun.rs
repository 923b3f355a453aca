use glam::{DVec3, Vec3};
use transom_core::component::{BRIGHTNESS, COLOR, SHADOWS};
use transom_core::{ClassSchema, Component, Placing, Transform};

use crate::sim::registry::Class;

pub(super) fn class() -> Class {
    let schema = ClassSchema {
        name: "sun".into(),
        label: "Sun".into(),
        help: "Lights the whole level along the arrow, wherever it stands. Of several, the brightest shines.".into(),
        icon: "sun".into(),
        pointer: Some(Vec3::NEG_Z),
        placing: Placing {
            transform: Transform { rotation: DVec3::new(-50.0, 35.0, 0.0), ..Transform::default() },
            ..Placing::default()
        },
        properties: vec![
            COLOR.color("Colour", [1.0, 0.95, 0.86]).help("The colour of its light."),
            BRIGHTNESS.number("Brightness", 1.0, 0.0..=10.0, "").help("0 turns it off."),
            SHADOWS.flag("Shadows", true).help("Off, it shines through everything and does not bounce."),
        ],
        ..ClassSchema::default()
    };
    Class::new(schema, &[Component::Sun])
}
