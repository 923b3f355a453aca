//! Quake-family `.map` and Source `.vmf` files, in their own units and axes (Z up).
//!
//! Both readers keep whatever they can: a fault costs the brush or the value that it is in, and leaves a warning.

mod alignment;
mod quake;
mod text;
mod tokens;
mod vmf;
mod words;

pub use alignment::Alignment;
use glam::{DMat3, DVec2, DVec3};
pub use quake::read_map;
pub use text::{Draft, EntityDraft, MapText, Place, SolidDraft};
pub use vmf::read_vmf;

use transom_core::{ReadError, UvAxis};

/// A power of two, so that what was on a map's grid is on Transom's.
pub const UNITS_PER_METRE: f64 = 32.0;
/// From a map's axes to Transom's.
pub const Z_UP_TO_Y_UP: DMat3 = DMat3::from_cols(DVec3::X, DVec3::NEG_Z, DVec3::Y);

#[derive(Clone, Debug, Default, PartialEq)]
pub struct MapFile {
    pub dialect: MapDialect,
    /// That of its brushes, or failing those the one that it declares.
    pub alignment: Option<Alignment>,
    /// As its `// Game:` line has it.
    pub game: Option<String>,
    /// The world is one of them.
    pub entities: Vec<MapEntity>,
    /// Hammer's visgroups: id and name.
    pub visgroups: Vec<(String, String)>,
    /// Hammer's groups, by id.
    pub groups: Vec<(String, Filing)>,
    pub warnings: Vec<ReadError>,
    /// Brushes and patches that could not be read.
    pub skipped: usize,
}

/// The latest kind of which anything was seen.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum MapDialect {
    #[default]
    Standard,
    Valve220,
    Quake2,
    Quake3,
    Source,
}

impl MapDialect {
    pub fn name(self) -> &'static str {
        ["Quake (Standard)", "Valve 220", "Quake 2", "Quake 3", "Source"][self as usize]
    }
}

/// Where Hammer files a solid, an entity or a group.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Filing {
    pub hidden: bool,
    pub group: Option<String>,
    pub visgroup: Option<String>,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct MapEntity {
    pub line: u32,
    /// In order; a key may repeat.
    pub keys: Vec<(String, String)>,
    /// Source's outputs, each with its value.
    pub connections: Vec<(String, String)>,
    pub brushes: Vec<MapBrush>,
    pub patches: Vec<MapPatch>,
    pub filing: Filing,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct MapBrush {
    pub line: u32,
    pub faces: Vec<MapFace>,
    pub filing: Filing,
}

#[derive(Clone, Debug, PartialEq)]
pub struct MapFace {
    /// Clockwise seen from outside.
    pub points: [DVec3; 3],
    pub material: String,
    /// With scales in units a texel.
    pub axes: [UvAxis; 2],
    /// The axes give whole images instead of texels, as `brushDef` has them.
    pub in_images: bool,
    /// Quake 2's contents, flags and value.
    pub flags: Option<[i64; 3]>,
    pub displacement: Option<Box<Displacement>>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Displacement {
    /// Points along each edge.
    pub side: usize,
    pub start: DVec3,
    pub elevation: f64,
    /// Row by row: how far each point lies from the flat face.
    pub shifts: Vec<DVec3>,
}

/// A grid of biquadratic Bézier pieces.
#[derive(Clone, Debug, PartialEq)]
pub struct MapPatch {
    pub line: u32,
    pub material: String,
    /// Of equal, odd length, and odd in number. UVs count whole images.
    pub rows: Vec<Vec<(DVec3, DVec2)>>,
}

impl MapEntity {
    /// The last value of a key.
    pub fn get(&self, key: &str) -> Option<&str> {
        self.keys.iter().rev().find(|(name, _)| name.eq_ignore_ascii_case(key)).map(|(_, value)| value.as_str())
    }

    pub fn class(&self) -> &str {
        self.get("classname").unwrap_or_default()
    }
}

/// Exactly N finite numbers, among spaces and brackets.
pub fn numbers<const N: usize>(text: &str) -> Option<[f64; N]> {
    all_numbers(text)?.try_into().ok()
}

pub fn all_numbers(text: &str) -> Option<Vec<f64>> {
    let words = text.split(|c: char| c.is_whitespace() || "()[]".contains(c)).filter(|word| !word.is_empty());
    words.map(|word| word.parse().ok().filter(|number: &f64| number.is_finite())).collect()
}

/// A scale of 0 means 1.
fn uv_axis([x, y, z, offset]: [f64; 4], scale: f64) -> UvAxis {
    UvAxis { axis: DVec3::new(x, y, z), offset, scale: if scale == 0.0 { 1.0 } else { scale } }
}
