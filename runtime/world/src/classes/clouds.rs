use glam::Vec3;
use transom_core::component::{IMAGE, OPACITY, SIZE, SPEED, TINT};
use transom_core::{AssetKind, ClassSchema, Component};

use crate::sim::registry::Class;

pub(super) fn class() -> Class {
    let schema = ClassSchema {
        name: "clouds".into(),
        label: "Sky clouds".into(),
        help: "A layer of cloud over the whole sky, which drifts along the arrow.".into(),
        icon: "cloud".into(),
        pointer: Some(Vec3::NEG_Z),
        properties: vec![
            IMAGE
                .asset("Image", AssetKind::Texture, "starter/sky/clouds.png")
                .help("It must tile, and its alpha is the cover."),
            TINT.color("Tint", [1.0; 3]).help("Multiplies the image."),
            OPACITY.number("Opacity", 0.9, 0.0..=1.0, "").help("Multiplies its alpha."),
            SIZE.number("Size", 1.0, 0.05..=20.0, "").help("How large the clouds look."),
            SPEED.number("Speed", 1.0, 0.0..=100.0, "").help("At 1, the image passes in four minutes."),
        ],
        ..ClassSchema::default()
    };
    Class::new(schema, &[Component::Clouds])
}
