use glam::{Vec2, Vec3};
use transom_formats::{AssetKind, ClassSchema, PropertySchema};

use crate::Clouds;
use crate::class::Class;
use crate::fixtures::Fixture;

pub(super) fn class() -> Class {
    let schema = ClassSchema {
        name: "clouds".into(),
        label: "Sky clouds".into(),
        help: "A layer of cloud over the whole sky, which drifts along the arrow.".into(),
        icon: "cloud".into(),
        pointer: Some(Vec3::NEG_Z),
        properties: vec![
            PropertySchema::asset("image", "Image", AssetKind::Texture, "starter/sky/clouds.png")
                .help("It must tile, and its alpha is the cover."),
            PropertySchema::color("tint", "Tint", [1.0; 3]).help("Multiplies the image."),
            PropertySchema::number("opacity", "Opacity", 0.9, 0.0..=1.0, "").help("Multiplies its alpha."),
            PropertySchema::number("size", "Size", 1.0, 0.05..=20.0, "").help("How large the clouds look."),
            PropertySchema::number("speed", "Speed", 1.0, 0.0..=100.0, "")
                .help("At 1, the image passes in four minutes."),
        ],
        ..ClassSchema::default()
    };
    Class {
        schema,
        spawn: |spawn| {
            let (values, forward) = (&spawn.properties, spawn.forward());
            Box::new(values.path("image").map(|path| {
                Fixture::Clouds(Clouds {
                    image: spawn.assets.texture(&path),
                    color: values.color("tint").extend(values.number("opacity")),
                    size: values.number("size"),
                    drift: Vec2::new(forward.x, forward.z).normalize_or(Vec2::X) * values.number("speed") / 240.0,
                })
            }))
        },
    }
}
