use glam::DVec3;
use transom_core::{ClassSchema, Component, Outline, Placing, Transform};

use crate::sim::registry::Class;

pub(super) fn class() -> Class {
    let help = "Glossy things in its box mirror what is seen from its middle. Fit it to a room's walls. Of several, the \
                smallest wins.";
    let transform = Transform { scale: DVec3::new(6.0, 4.0, 6.0), ..Transform::default() };
    let schema = ClassSchema {
        outline: Outline::Box,
        placing: Placing { transform, clearance: 2.0, ..Placing::default() },
        ..ClassSchema::new("reflection_probe", "Reflection probe", "orbit", help)
    };
    Class::new(schema, &[Component::ReflectionProbe])
}
