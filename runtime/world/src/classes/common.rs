//! Properties and helpers that several classes share.

use glam::DVec3;
use transom_core::component::{ENABLED, FRAME, MODEL};
use transom_core::{AssetKind, Body, ClassSchema, Outline, Placing, PropertySchema, Transform};

use crate::api::Property;

fn from_kit(folder: &str, name: &str, extension: &str) -> String {
    if name.is_empty() { String::new() } else { format!("starter/{folder}/{name}.{extension}") }
}

/// Each of these takes the name of a starter file, or "" for none.
pub(super) fn model(file: &str) -> PropertySchema {
    MODEL
        .asset("Model", AssetKind::Model, &from_kit("kit", file, "dse"))
        .help("How it looks, beside any brushes that are tied to it.")
}

pub(super) fn frame(file: &str) -> PropertySchema {
    FRAME.asset("Frame", AssetKind::Model, &from_kit("kit", file, "dse")).help("A model that stays put around it.")
}

pub(super) fn sound(key: Property<String>, label: &str, file: &str, help: &str) -> PropertySchema {
    key.asset(label, AssetKind::Sound, &from_kit("sounds", file, "wav")).help(help)
}

pub(super) fn enabled(help: &str) -> PropertySchema {
    ENABLED.flag("Enabled", true).help(help)
}

pub(super) fn seconds(key: Property<f32>, label: &str, default: f64) -> PropertySchema {
    key.number(label, default, 0.0..=86_400.0, "s")
}

pub(super) fn volume(base: ClassSchema, tint: [u8; 3], size: [f64; 3]) -> ClassSchema {
    let transform = Transform { scale: DVec3::from(size), ..Transform::default() };
    ClassSchema {
        help: format!("{} It is its box, or any brushes that are tied to it.", base.help),
        body: Body::Volume(tint),
        outline: Outline::Box,
        placing: Placing { transform, clearance: size[1] / 2.0, ..Placing::default() },
        ..base
    }
}
