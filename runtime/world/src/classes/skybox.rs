use glam::Vec3;
use transom_core::component::{BRIGHTNESS, IMAGE, TINT};
use transom_core::{AssetKind, ClassSchema, Component};

use crate::sim::registry::Class;

pub(super) fn class() -> Class {
    let schema = ClassSchema {
        name: "skybox".into(),
        label: "Sky box".into(),
        help: "Replaces or tints the sky, which lights the level. Turning it turns the sky.".into(),
        icon: "mountain-snow".into(),
        pointer: Some(Vec3::NEG_Z),
        properties: vec![
            IMAGE
                .asset("Image", AssetKind::Sky, "starter/sky/dusk.png")
                .help("A DDS cube map, or a 2:1 panorama. With none, the sky has the colours in Level Settings."),
            TINT.color("Tint", [1.0; 3]).help("Multiplies the sky."),
            BRIGHTNESS.number("Brightness", 1.0, 0.0..=20.0, "").help("Multiplies it too."),
        ],
        ..ClassSchema::default()
    };
    Class::new(schema, &[Component::SkyBox])
}
