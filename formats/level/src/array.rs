//! A group that repeats what is in it.

use std::sync::LazyLock;

use glam::DVec3;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use transom_core::{ClassSchema, Id, Properties, Property, Unknown, check_point};

use crate::parameters::{self, TURN};
use crate::spline::Spline;

pub const COUNT: Property<f32> = Property::new("count");
pub const RISE: Property<f32> = Property::new("rise");
pub const SPLINE: Property<Option<Id>> = Property::new("spline");
pub const TURNS: Property<bool> = Property::new("turns");

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
#[schemars(rename = "ArrayLayout")]
pub enum Layout {
    Line,
    Circle,
    Spline,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Array {
    pub layout: Layout,
    /// Where its source stands.
    #[schemars(with = "[f64; 3]")]
    pub origin: DVec3,
    /// From the origin to the first copy along a line, or to the centre of a circle.
    #[schemars(with = "[f64; 3]")]
    pub offset: DVec3,
    /// That a circle turns about.
    #[serde(default = "upright", skip_serializing_if = "is_upright")]
    #[schemars(with = "[f64; 3]")]
    pub axis: DVec3,
    #[serde(default, skip_serializing_if = "Properties::is_empty")]
    pub properties: Properties,
    #[serde(flatten)]
    pub unknown: Unknown,
}

fn upright() -> DVec3 {
    DVec3::Y
}

fn is_upright(axis: &DVec3) -> bool {
    *axis == DVec3::Y
}

impl Array {
    pub fn new(layout: Layout, origin: DVec3, offset: DVec3) -> Self {
        Self { layout, origin, offset, axis: DVec3::Y, properties: Properties::new(), unknown: Unknown::new() }
    }

    /// With the source.
    pub fn count(&self) -> usize {
        self.layout.schema().get(COUNT, &self.properties).round() as usize
    }

    pub fn spline(&self) -> Option<Id> {
        self.layout.schema().get(SPLINE, &self.properties)
    }

    pub(crate) fn check(&self) -> Result<(), &'static str> {
        if self.axis.try_normalize().is_none() {
            return Err("an array's axis must have a direction");
        }
        check_point(self.origin).and(check_point(self.offset))
    }
}

impl Layout {
    pub const ALL: [Self; 3] = [Self::Line, Self::Circle, Self::Spline];

    pub fn schema(self) -> &'static ClassSchema {
        static ALL: LazyLock<[ClassSchema; 3]> = LazyLock::new(|| Layout::ALL.map(schema));
        &ALL[self as usize]
    }
}

fn schema(layout: Layout) -> ClassSchema {
    let count = |default| COUNT.number("Count", default, 1.0..=1000.0, "").whole().help("With the source.");
    let (name, label, help, own) = match layout {
        Layout::Line => ("line", "Line array", "Each copy lies one offset further.", vec![count(4.0)]),
        Layout::Circle => (
            "circle",
            "Circle array",
            "Its copies turn about a centre.",
            vec![
                count(8.0),
                TURN.number("Turn", 360.0, -3600.0..=3600.0, "°").help("Counter-clockwise, to the last copy."),
                RISE.number("Rise", 0.0, -100.0..=100.0, "m").help("Along the axis, for each copy."),
            ],
        ),
        Layout::Spline => (
            "spline",
            "Spline array",
            "Its copies lie beside a spline as the source does, from there to the further end.",
            vec![
                SPLINE.object("Spline", &[Spline::CLASS]).help("The one that it follows."),
                count(8.0),
                TURNS.flag("Turns", true).help("Whether copies turn with the spline."),
            ],
        ),
    };
    parameters::schema(name, label, help, own)
}
