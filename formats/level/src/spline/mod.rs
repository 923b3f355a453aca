//! A curve through points, and what it is used for.

mod curve;

use std::sync::LazyLock;

use glam::{DVec2, DVec3};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use transom_core::json::is_default;
use transom_core::{AssetKind, ClassSchema, Properties, Property, Role, Unknown, check_point};

pub use self::curve::{Curve, Station};
use crate::parameters::{self, MATERIAL};

pub const PROFILE: Property<String> = Property::new("profile");
pub const WIDTH: Property<f32> = Property::new("width");
pub const HEIGHT: Property<f32> = Property::new("height");
pub const ASIDE: Property<f32> = Property::new("aside");
pub const LIFT: Property<f32> = Property::new("lift");
pub const BOTH_SIDES: Property<bool> = Property::new("both_sides");
pub const FLIPPED: Property<bool> = Property::new("flipped");
pub const BEND: Property<f32> = Property::new("bend");
pub const MODEL: Property<String> = Property::new("model");
pub const SPACING: Property<f32> = Property::new("spacing");
pub const YAW: Property<f32> = Property::new("yaw");
pub const SCALE: Property<f32> = Property::new("scale");
pub const VARIATION: Property<f32> = Property::new("variation");
pub const TILTS: Property<bool> = Property::new("tilts");
pub const SHOULDER: Property<f32> = Property::new("shoulder");
pub const DEPTH: Property<f32> = Property::new("depth");
pub const LAYER: Property<f32> = Property::new("layer");
pub const VERGE: Property<f32> = Property::new("verge");

const MAX_POINTS: usize = 2000;
/// In metres, from point to point.
const MAX_LENGTH: f64 = 20_000.0;
const MAX_PROFILE_CORNERS: usize = 256;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Purpose {
    Path,
    Sweep,
    Models,
    Road,
    River,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[schemars(rename = "SplinePoint")]
pub struct Point {
    #[schemars(with = "[f64; 3]")]
    pub position: DVec3,
    /// Multiplies a road's or a river's width.
    #[serde(default = "one", skip_serializing_if = "is_one")]
    pub width: f64,
    /// The curve turns sharply here.
    #[serde(default, skip_serializing_if = "is_default")]
    pub corner: bool,
    #[serde(flatten)]
    pub unknown: Unknown,
}

fn one() -> f64 {
    1.0
}

fn is_one(width: &f64) -> bool {
    *width == 1.0
}

impl Point {
    pub const WIDTHS: std::ops::RangeInclusive<f64> = 0.1..=8.0;

    pub fn at(position: DVec3) -> Self {
        Self { position, width: 1.0, corner: false, unknown: Unknown::new() }
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Spline {
    pub purpose: Purpose,
    #[serde(default, skip_serializing_if = "is_default")]
    pub closed: bool,
    /// Of a sweep's faces.
    #[serde(default, skip_serializing_if = "is_default")]
    pub role: Role,
    /// A sweep's own profile: convex polygons, in metres to the right and up.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    #[schemars(with = "Vec<Vec<[f64; 2]>>")]
    pub outline: Vec<Vec<DVec2>>,
    #[serde(default, skip_serializing_if = "Properties::is_empty")]
    pub properties: Properties,
    #[serde(flatten)]
    pub unknown: Unknown,
    pub points: Vec<Point>,
}

impl Spline {
    /// What a property that may name a spline lists among its classes.
    pub const CLASS: &str = "spline";

    pub fn new(purpose: Purpose, positions: impl IntoIterator<Item = DVec3>) -> Self {
        let (points, outline, properties, unknown) =
            (positions.into_iter().map(Point::at).collect(), Vec::new(), Properties::new(), Unknown::new());
        Self { purpose, closed: false, role: Role::Solid, outline, properties, unknown, points }
    }

    /// Two points make no loop.
    pub fn is_loop(&self) -> bool {
        self.closed && self.points.len() > 2
    }

    pub(crate) fn check(&self) -> Result<(), &'static str> {
        if !(1..=MAX_POINTS).contains(&self.points.len()) {
            return Err("a spline must have from 1 to 2,000 points");
        }
        self.points.iter().try_for_each(|point| check_point(point.position))?;
        if !self.points.iter().all(|point| Point::WIDTHS.contains(&point.width)) {
            return Err("a point's width must be from 0.1 to 8");
        }
        if self.spans().map(|[from, to]| from.position.distance(to.position)).sum::<f64>() > MAX_LENGTH {
            return Err("a spline may be at most 20 km long");
        }
        let corners = || self.outline.iter().flatten();
        if corners().count() > MAX_PROFILE_CORNERS || !corners().all(|corner| corner.length() < 1000.0) {
            return Err("a profile may have at most 256 corners, within 1 km");
        }
        Ok(())
    }

    fn spans(&self) -> impl Iterator<Item = [&Point; 2]> {
        let onward = self.points.iter().skip(1).chain(self.points.first().filter(|_| self.is_loop()));
        self.points.iter().zip(onward).map(Into::into)
    }
}

impl Purpose {
    pub const ALL: [Self; 5] = [Self::Path, Self::Sweep, Self::Models, Self::Road, Self::River];

    pub fn schema(self) -> &'static ClassSchema {
        static ALL: LazyLock<[ClassSchema; 5]> = LazyLock::new(|| Purpose::ALL.map(schema));
        &ALL[self as usize]
    }

    pub fn shapes_ground(self) -> bool {
        matches!(self, Self::Road | Self::River)
    }
}

fn schema(purpose: Purpose) -> ClassSchema {
    let beside = || {
        vec![
            ASIDE.number("Aside", 0.0, -100.0..=100.0, "m").help("To the right of the spline."),
            LIFT.number("Lift", 0.0, -100.0..=100.0, "m").help("Above the spline."),
            BOTH_SIDES.flag("Both sides", false).help("Adds its mirror image, as for rails or kerbs."),
        ]
    };
    let ground = |width, layer| {
        vec![
            WIDTH.number("Width", width, 0.5..=64.0, "m").help("Each point can widen it."),
            SHOULDER.number("Shoulder", 5.0, 0.5..=64.0, "m").help("Over which it meets the ground on each side."),
            LAYER
                .number("Terrain layer", layer, 0.0..=8.0, "")
                .whole()
                .zero_means("none")
                .help("The one that it paints."),
            VERGE.number("Verge", 1.5, 0.0..=32.0, "m").help("No tree stands nearer to its edge."),
        ]
    };
    let (name, label, help, own) = match purpose {
        Purpose::Path => ("path", "Path", "A train, a camera or an array can follow it.", Vec::new()),
        Purpose::Sweep => {
            let profiles = [
                ("pipe", "Pipe"),
                ("beam", "Beam or wall"),
                ("rail", "Rail"),
                ("kerb", "Kerb"),
                ("cornice", "Cornice"),
                ("own", "From a face"),
            ];
            let own = vec![
                PROFILE.choice("Profile", &profiles).help("Brush > Sweep faces makes one from any faces."),
                WIDTH.number("Width", 0.25, 0.01..=64.0, "m").help("Of the profile."),
                HEIGHT.number("Height", 0.25, 0.01..=64.0, "m").help("Of the profile, unless it is a pipe."),
                parameters::sides(10.0),
                FLIPPED.flag("Flipped", false).help("Mirrors the profile."),
                BEND.number("Bend", 10.0, 2.0..=45.0, "°").help("The most that it turns at one joint of a curve."),
            ];
            let all = [own, beside(), parameters::surface(40.0, true)].concat();
            ("sweep", "Sweep", "A profile that is drawn out along it, as brushes.", all)
        }
        Purpose::Models => {
            let own = vec![
                MODEL.asset("Model", AssetKind::Model, "starter/models/pillar.dse").help("Its -Z faces along."),
                SPACING.number("Spacing", 3.0, 0.05..=1000.0, "m").help("Stretched a little, to end at the end."),
                YAW.number("Turn", 0.0, -360.0..=360.0, "°").help("Of each copy, to the left."),
                SCALE.number("Scale", 1.0, 0.01..=100.0, "×").help("Of each copy."),
                VARIATION.number("Variation", 0.0, 0.0..=1.0, "").help("Of each copy's turn, scale and place."),
                TILTS.flag("Tilts", false).help("Whether copies lean with its slope."),
            ];
            ("models", "Models", "Copies of a model at even steps.", [own, beside()].concat())
        }
        Purpose::Road => ("road", "Road", "It levels and paints the terrain, and clears its plants.", ground(5.0, 2.0)),
        Purpose::River => {
            let own = vec![
                DEPTH.number("Depth", 1.5, 0.1..=32.0, "m").help("Of its bed, under the spline."),
                MATERIAL.asset("Water", AssetKind::Material, "starter/materials/river.material").help("Its surface."),
            ];
            let help = "It digs a bed in the terrain, and flows from its first point to its last.";
            ("river", "River", help, [ground(6.0, 2.0), own].concat())
        }
    };
    parameters::schema(name, label, help, own)
}
