use glam::Vec3;
use transom_formats::{AssetKind, ClassSchema, PropertySchema};
use transom_geometry::Camera;

use crate::SkyBox;
use crate::class::Class;
use crate::fixtures::Fixture;

pub(super) fn class() -> Class {
    let schema = ClassSchema {
        name: "skybox".into(),
        label: "Sky box".into(),
        help: "Replaces or tints the sky, which lights the level. Turning it turns the sky.".into(),
        icon: "mountain-snow".into(),
        pointer: Some(Vec3::NEG_Z),
        properties: vec![
            PropertySchema::asset("image", "Image", AssetKind::Sky, "starter/sky/dusk.png")
                .help("A DDS cube map, or a 2:1 panorama. With none, the sky has the colours in Level Settings."),
            PropertySchema::color("tint", "Tint", [1.0; 3]).help("Multiplies the sky."),
            PropertySchema::number("brightness", "Brightness", 1.0, 0.0..=20.0, "").help("Multiplies it too."),
        ],
        ..ClassSchema::default()
    };
    Class {
        schema,
        spawn: |spawn| {
            Box::new(Some(Fixture::SkyBox(SkyBox {
                image: spawn.properties.path("image").and_then(|path| spawn.assets.sky(&path)),
                yaw: Camera::angles_of(spawn.forward()).0,
                tint: spawn.properties.color("tint") * spawn.properties.number("brightness"),
            })))
        },
    }
}
