//! The properties that shapes, splines and arrays share.

use transom_core::{AssetKind, ClassSchema, Property, PropertySchema};

pub const MATERIAL: Property<String> = Property::new("material");
pub const TILING: Property<f32> = Property::new("tiling");
pub const SMOOTH: Property<f32> = Property::new("smooth");
pub const DETAIL: Property<bool> = Property::new("detail");
pub const SIDES: Property<f32> = Property::new("sides");
pub const THICKNESS: Property<f32> = Property::new("thickness");
pub const TURN: Property<f32> = Property::new("turn");

pub(crate) fn schema(name: &str, label: &str, help: &str, own: Vec<PropertySchema>) -> ClassSchema {
    let grouped = |property: PropertySchema| if property.group.is_empty() { property.group(label) } else { property };
    ClassSchema { properties: own.into_iter().map(grouped).collect(), ..ClassSchema::new(name, label, "", help) }
}

/// Of the brushes that are generated.
pub(crate) fn surface(smooth: f64, detail: bool) -> Vec<PropertySchema> {
    let all = [
        MATERIAL.asset("Material", AssetKind::Material, "starter/materials/measure_grey.png").help("Of every face."),
        TILING.number("Tiling", 1.0, 0.01..=100.0, "").help("The texture's scale."),
        SMOOTH
            .number("Smooth", smooth, 0.0..=crate::Brush::MAX_SMOOTH, "°")
            .zero_means("flat")
            .help("Faces that meet at up to this angle are shaded as one."),
        DETAIL.flag("Detail", detail).help("Detail neither seals the level nor divides it for visibility."),
    ];
    all.into_iter().map(|property| property.group("Surface")).collect()
}

pub(crate) fn sides(default: f64) -> PropertySchema {
    SIDES.number("Sides", default, 3.0..=64.0, "").whole().help("Of its outline.")
}
