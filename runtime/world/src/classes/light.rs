use glam::{DVec3, Vec3};
use transom_formats::{ClassSchema, Outline, Placing, PropertySchema, Transform};

use crate::Light;
use crate::class::{Behaviour, Class, Spawn};
use crate::fixtures::Fixture;

fn shared_properties(range: f64) -> Vec<PropertySchema> {
    vec![
        PropertySchema::color("color", "Colour", [1.0, 0.92, 0.8]).help("The colour of its light."),
        PropertySchema::number("brightness", "Brightness", 2.0, 0.0..=100.0, "")
            .help("Right beside it, 1 is as bright as the sun."),
        PropertySchema::number("range", "Range", range, 0.1..=500.0, "m").help("Where it has faded to nothing."),
        PropertySchema::flag("shadows", "Shadows", true)
            .help("Of those that may, the nearest to the camera cast shadows."),
        PropertySchema::flag("on", "On", true).help("Whether it shines."),
    ]
}

pub(super) fn point() -> Class {
    let schema = ClassSchema {
        name: "point_light".into(),
        label: "Point light".into(),
        help: "Shines every way.".into(),
        icon: "lightbulb".into(),
        outline: Outline::Sphere,
        needs_room: true,
        placing: Placing { clearance: 1.0, ..Placing::default() },
        properties: shared_properties(8.0),
        ..ClassSchema::default()
    };
    Class { schema, spawn: |spawn| lit(spawn, None) }
}

pub(super) fn spot() -> Class {
    let cone = [
        PropertySchema::number("cone", "Cone", 70.0, 1.0..=160.0, "°").help("From one edge of the beam to the other."),
        PropertySchema::number("softness", "Softness", 0.4, 0.0..=1.0, "")
            .help("How much of the cone is its fading edge."),
    ];
    let transform = Transform { rotation: DVec3::X * -90.0, ..Transform::default() };
    let schema = ClassSchema {
        name: "spot_light".into(),
        label: "Spot light".into(),
        help: "Shines along the arrow.".into(),
        icon: "lamp-ceiling".into(),
        pointer: Some(Vec3::NEG_Z),
        outline: Outline::Cone,
        needs_room: true,
        placing: Placing { transform, clearance: 2.0, ..Placing::default() },
        properties: shared_properties(12.0).into_iter().chain(cone).collect(),
        ..ClassSchema::default()
    };
    Class {
        schema,
        spawn: |spawn| {
            let outer = spawn.properties.number("cone").to_radians() / 2.0;
            lit(spawn, Some([outer * (1.0 - spawn.properties.number("softness")).min(0.99), outer]))
        },
    }
}

fn lit(spawn: &Spawn, cone: Option<[f32; 2]>) -> Box<dyn Behaviour> {
    let values = &spawn.properties;
    let light = Light {
        position: spawn.position,
        direction: spawn.forward(),
        light: values.color("color") * values.number("brightness"),
        range: values.number("range"),
        cone,
        casts_shadows: values.flag("shadows"),
        first_shadow: None,
        cell: None,
    };
    Box::new((light.light != Vec3::ZERO).then_some(Fixture::Light(light)))
}
