use glam::{DVec3, Vec3};
use transom_formats::{ClassSchema, PropertyKind, PropertySchema};

use crate::Sun;
use crate::class::{Behaviour, Class};

pub(super) fn class() -> Class {
    let schema = ClassSchema {
        name: "sun".into(),
        label: "Sun".into(),
        help: "Lights the whole level along the arrow, wherever it stands. Of several, the brightest shines.".into(),
        icon: "sun".into(),
        pointer: Some(Vec3::NEG_Z),
        placed_rotation: DVec3::new(-50.0, 35.0, 0.0),
        properties: vec![
            PropertySchema::color("color", "Colour", [1.0, 0.95, 0.86]).help("The colour of its light."),
            PropertySchema::number("brightness", "Brightness", 1.0, 0.0..=10.0, "").help("0 turns it off."),
            PropertySchema::new("shadows", "Shadows", PropertyKind::Flag, true)
                .help("Whether it casts shadows near the camera."),
        ],
        ..ClassSchema::default()
    };
    Class {
        schema,
        spawn: |spawn| {
            Box::new(Sun {
                direction: spawn.orientation * Vec3::NEG_Z,
                light: spawn.properties.color("color") * spawn.properties.number("brightness"),
                casts_shadows: spawn.properties.flag("shadows"),
            })
        },
    }
}

impl Behaviour for Sun {
    fn sun(&self) -> Option<Sun> {
        Some(*self)
    }
}
