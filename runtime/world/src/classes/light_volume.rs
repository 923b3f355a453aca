use glam::DVec3;
use transom_core::component::{AMBIENT, BOUNCE, COLOR, FOG, FOG_COLOR, REFLECTIONS, SOFT_EDGE};
use transom_core::{ClassSchema, Component, Outline, Placing, Transform};

use crate::sim::registry::Class;

pub(super) fn class() -> Class {
    let transform = Transform { scale: DVec3::new(6.0, 4.0, 6.0), ..Transform::default() };
    let schema = ClassSchema {
        name: "light_volume".into(),
        label: "Light volume".into(),
        help: "A box with fog and ambient light of its own. With flat lighting it shuts out the sky too. Of several, \
               the smallest wins."
            .into(),
        icon: "square-dashed".into(),
        outline: Outline::Box,
        placing: Placing { transform, clearance: 1.75, ..Placing::default() },
        properties: vec![
            COLOR.color("Colour", [1.0; 3]).help("Of its ambient light."),
            AMBIENT.number("Ambient light", 0.0, 0.0..=5.0, "").help("What it has even with no lights in it."),
            BOUNCE
                .number("Bounce", 1.0, 0.0..=5.0, "")
                .help("With flat lighting, how much the lights in it fill its corners."),
            REFLECTIONS
                .number("Reflections", 1.5, 0.0..=10.0, "")
                .help("With flat lighting, how bright its surroundings look in metal."),
            FOG_COLOR.color("Fog colour", [0.4, 0.42, 0.46]).help("What far things fade to."),
            FOG.number("Fog", 0.0, 0.0..=100.0, "%/m").help("How much each metre hides."),
            SOFT_EDGE.number("Soft edge", 0.0, 0.0..=20.0, "m").help("How far in the outside still reaches."),
        ],
        ..ClassSchema::default()
    };
    Class::new(schema, &[Component::LightVolume])
}
