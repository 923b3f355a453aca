//! Stairs, arches and round solids that keep their parameters.

use std::sync::LazyLock;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use transom_core::json::is_default;
use transom_core::{ClassSchema, Properties, Property, Role, Transform, Unknown};

use crate::parameters::{self, THICKNESS, TURN};

pub const STEP_HEIGHT: Property<f32> = Property::new("step_height");
pub const SEGMENTS: Property<f32> = Property::new("segments");
pub const FILLED: Property<bool> = Property::new("filled");
pub const INNER_RADIUS: Property<f32> = Property::new("inner_radius");
pub const COLUMN: Property<bool> = Property::new("column");
pub const TOP: Property<f32> = Property::new("top");
pub const RINGS: Property<f32> = Property::new("rings");

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Form {
    Stairs,
    SpiralStairs,
    Arch,
    Cylinder,
    Cone,
    Dome,
}

/// It fills a box. The position is the middle of the box's base, and the scale its size in metres.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Shape {
    pub form: Form,
    #[serde(flatten)]
    pub transform: Transform,
    #[serde(default, skip_serializing_if = "is_default")]
    pub role: Role,
    #[serde(default, skip_serializing_if = "Properties::is_empty")]
    pub properties: Properties,
    #[serde(flatten)]
    pub unknown: Unknown,
}

impl Shape {
    pub fn new(form: Form, transform: Transform) -> Self {
        Self { form, transform, role: Role::Solid, properties: Properties::new(), unknown: Unknown::new() }
    }
}

impl Form {
    pub const ALL: [Self; 6] = [Self::Stairs, Self::SpiralStairs, Self::Arch, Self::Cylinder, Self::Cone, Self::Dome];

    pub fn schema(self) -> &'static ClassSchema {
        static ALL: LazyLock<[ClassSchema; 6]> = LazyLock::new(|| Form::ALL.map(schema));
        &ALL[self as usize]
    }
}

fn schema(form: Form) -> ClassSchema {
    let step = STEP_HEIGHT.number("Step", 0.25, 0.02..=64.0, "m").help("No step is higher.");
    let thickness =
        |default, help| THICKNESS.number("Thickness", default, 0.0..=64.0, "m").zero_means("solid").help(help);
    let (name, label, help, own) = match form {
        Form::Stairs => ("stairs", "Stairs", "They rise along their X.", vec![step, thickness(0.0, "Of each tread.")]),
        Form::SpiralStairs => (
            "spiral_stairs",
            "Spiral stairs",
            "They wind up about their Y.",
            vec![
                step,
                thickness(0.25, "Of each tread."),
                TURN.number("Turn", 360.0, -3600.0..=3600.0, "°").help("Counter-clockwise from above."),
                INNER_RADIUS.number("Inner radius", 0.25, 0.02..=64.0, "m").help("Where the treads begin."),
                COLUMN.flag("Column", true).help("Whether the middle is filled."),
            ],
        ),
        Form::Arch => (
            "arch",
            "Arch",
            "It spans its X.",
            vec![
                SEGMENTS.number("Segments", 8.0, 2.0..=64.0, "").whole().help("Each is a brush."),
                THICKNESS.number("Thickness", 0.5, 0.02..=64.0, "m").help("From the opening to the outside."),
                FILLED.flag("Filled", false).help("Square outside, to fit a wall."),
            ],
        ),
        Form::Cylinder => {
            ("cylinder", "Cylinder", "About its Y.", vec![parameters::sides(12.0), thickness(0.0, "Of a tube's wall.")])
        }
        Form::Cone => (
            "cone",
            "Cone",
            "It points along its Y.",
            vec![
                parameters::sides(12.0),
                TOP.number("Top", 0.0, 0.0..=1.0, "×").help("Its width, against the base's."),
            ],
        ),
        Form::Dome => (
            "dome",
            "Dome",
            "Half an ellipsoid, about its Y.",
            vec![
                parameters::sides(16.0),
                RINGS.number("Rings", 4.0, 2.0..=7.0, "").whole().help("From the base to the top."),
                thickness(0.0, "Of a hollow one's shell."),
            ],
        ),
    };
    let smooth = if form == Form::Stairs { 0.0 } else { 40.0 };
    parameters::schema(name, label, help, [own, parameters::surface(smooth, false)].concat())
}
