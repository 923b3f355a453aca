use glam::{DVec3, Vec3};
use transom_formats::{AssetKind, ClassSchema, Outline, Placing, PropertySchema, Transform};

use crate::class::Class;
use crate::decals::Decal;
use crate::fixtures::Fixture;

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
            PropertySchema::asset("material", "Material", AssetKind::Material, "starter/decals/stain.png")
                .help("It is blended by its alpha."),
            PropertySchema::color("tint", "Tint", [1.0; 3]).help("Multiplies it."),
            PropertySchema::number("opacity", "Opacity", 1.0, 0.0..=1.0, "").help("Multiplies its alpha."),
            PropertySchema::flag("on", "Applied", true).help("Off, it appears when a wire enables it."),
        ],
        ..ClassSchema::default()
    };
    Class {
        schema,
        spawn: |spawn| {
            let color = spawn.properties.color("tint").extend(spawn.properties.number("opacity"));
            let decal =
                |path| Fixture::Decal(Decal::new(spawn.placement(), &spawn.assets.material(&path), color).into());
            Box::new(spawn.properties.path("material").map(decal))
        },
    }
}
