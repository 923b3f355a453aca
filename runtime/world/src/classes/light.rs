use glam::{DVec3, Vec3};
use transom_core::component::{BRIGHTNESS, COLOR, CONE, ON, RANGE, SHADOWS, SOFTNESS};
use transom_core::{ClassSchema, Component, Outline, Placing, PropertySchema, Transform};

use crate::sim::registry::Class;

fn shared_properties(range: f64) -> Vec<PropertySchema> {
    vec![
        COLOR.color("Colour", [1.0, 0.92, 0.8]).help("The colour of its light."),
        BRIGHTNESS.number("Brightness", 2.0, 0.0..=100.0, "").help("Right beside it, 1 is as bright as the sun."),
        RANGE.number("Range", range, 0.1..=500.0, "m").help("Where it has faded to nothing."),
        SHADOWS.flag("Shadows", true).help("Of those that may, the nearest to the camera cast shadows."),
        ON.flag("On", true).help("Whether it shines."),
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
    Class::new(schema, &[Component::PointLight, Component::Switch(ON)])
}

pub(super) fn spot() -> Class {
    let cone = [
        CONE.number("Cone", 70.0, 1.0..=160.0, "°").help("From one edge of the beam to the other."),
        SOFTNESS.number("Softness", 0.4, 0.0..=1.0, "").help("How much of the cone is its fading edge."),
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
    Class::new(schema, &[Component::SpotLight, Component::Switch(ON)])
}
