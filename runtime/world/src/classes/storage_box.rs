use glam::DVec3;
use transom_core::{Body, ClassSchema, Outline, Placing, Transform};

use crate::sim::registry::Class;

pub(super) fn class() -> Class {
    let help = "A sealed room that the game does not draw, to keep outside the level. What is in it \
                is stored: not drawn, simulated or heard. A spawner copies a stored entity, and a destination brings it.";
    let transform = Transform { scale: DVec3::new(4.0, 3.0, 4.0), ..Transform::default() };
    let schema = ClassSchema {
        body: Body::Storage,
        outline: Outline::Box,
        placing: Placing { transform, clearance: 1.5, ..Placing::default() },
        ..ClassSchema::new("storage_box", "Storage box", "archive", help)
    };
    Class::new(schema, &[])
}
