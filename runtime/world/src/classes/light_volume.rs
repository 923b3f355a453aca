use glam::DVec3;
use transom_formats::{ClassSchema, Outline, Placing, PropertySchema, Transform};

use crate::Volume;
use crate::class::Class;
use crate::fixtures::Fixture;

pub(super) fn class() -> Class {
    let transform = Transform { scale: DVec3::new(6.0, 4.0, 6.0), ..Transform::default() };
    let schema = ClassSchema {
        name: "light_volume".into(),
        label: "Light volume".into(),
        help: "A box that is indoors: the sky's light, reflections and fog give way to its own. Of several, the \
               smallest wins."
            .into(),
        icon: "square-dashed".into(),
        outline: Outline::Box,
        placing: Placing { transform, clearance: 1.75, ..Placing::default() },
        properties: vec![
            PropertySchema::color("color", "Colour", [1.0; 3]).help("Of its ambient light."),
            PropertySchema::number("ambient", "Ambient light", 0.0, 0.0..=5.0, "")
                .help("What it has even with no lights in it."),
            PropertySchema::number("bounce", "Bounce", 1.0, 0.0..=5.0, "")
                .help("How much the lights in it fill its corners."),
            PropertySchema::number("reflections", "Reflections", 1.5, 0.0..=10.0, "")
                .help("How bright its surroundings look in metal, beside its ambient light."),
            PropertySchema::color("fog_color", "Fog colour", [0.4, 0.42, 0.46]).help("What far things fade to."),
            PropertySchema::number("fog", "Fog", 0.0, 0.0..=100.0, "%/m").help("How much each metre hides."),
            PropertySchema::number("soft_edge", "Soft edge", 0.0, 0.0..=20.0, "m")
                .help("How far in the outside still reaches."),
        ],
        ..ClassSchema::default()
    };
    Class {
        schema,
        spawn: |spawn| {
            let values = &spawn.properties;
            Box::new(Some(Fixture::Volume(Volume {
                placement: spawn.placement(),
                ambient: values.color("color") * values.number("ambient"),
                bounce: values.number("bounce"),
                reflections: values.number("reflections"),
                fog: values.color("fog_color").extend(values.number("fog") / 100.0),
                soft_edge: values.number("soft_edge"),
            })))
        },
    }
}
