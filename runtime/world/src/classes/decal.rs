use glam::{DVec3, Vec3};
use transom_core::component::{MATERIAL, ON, OPACITY, TINT};
use transom_core::{AssetKind, ClassSchema, Component, Outline, Placing, Transform};

use crate::sim::registry::Class;

pub(super) fn class() -> Class {
    let transform = Transform { scale: DVec3::new(1.5, 1.5, 0.75), ..Transform::default() };
    let schema = ClassSchema {
        name: "decal".into(),
        label: "Decal".into(),
        help: "Projects a material along the arrow onto the brushes and still models in its box.".into(),
        icon: "stamp".into(),
        pointer: Some(Vec3::NEG_Z),
        outline: Outline::Box,
        placing: Placing { transform, faces_surface: true, ..Placing::default() },
        properties: vec![
            MATERIAL
                .asset("Material", AssetKind::Material, "starter/decals/stain.png")
                .help("It is blended by its alpha."),
            TINT.color("Tint", [1.0; 3]).help("Multiplies it."),
            OPACITY.number("Opacity", 1.0, 0.0..=1.0, "").help("Multiplies its alpha."),
            ON.flag("Applied", true).help("Off, it appears when a wire enables it."),
        ],
        ..ClassSchema::default()
    };
    Class::new(schema, &[Component::Decal, Component::Switch(ON)])
}
