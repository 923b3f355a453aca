use glam::DVec3;
use transom_core::{ClassSchema, Component, Outline, Placing, Transform};

use crate::sim::registry::Class;

pub(super) fn class() -> Class {
    let help = "No plant shows in its box. Those that were painted there come back when it is moved.";
    let transform = Transform { scale: DVec3::new(12.0, 8.0, 12.0), ..Transform::default() };
    let schema = ClassSchema {
        outline: Outline::Box,
        placing: Placing { transform, clearance: 1.0, ..Placing::default() },
        ..ClassSchema::new("foliage_exclusion", "Foliage exclusion", "land-plot", help)
    };
    Class::new(schema, &[Component::FoliageExclusion])
}
