//! The properties of a species of plant: their schema, and their typed form.

use std::sync::LazyLock;

use glam::{FloatExt, Vec2, Vec3};
use transom_core::{AssetKind, AssetPath, ClassSchema, PropertySchema, Resolved};

use crate::foliage::{Footing, Sapling};

pub static SCHEMA: LazyLock<ClassSchema> = LazyLock::new(|| {
    let number = PropertySchema::number;
    let model = |name, label, default| PropertySchema::asset(name, label, AssetKind::Model, default);
    let plant = [
        PropertySchema::choice("kind", "Kind", &[("tree", "Tree or bush"), ("grass", "Grass")])
            .help("Grass has one model, and shrinks away with distance."),
        model("model", "Model", "starter/plants/pine.dse").help("For the first band."),
        model("middle", "Middle LOD", "").help("With none, the model's own first LOD, or a simplified one."),
        model("far", "Far LOD", "").help("With none, an impostor."),
        PropertySchema::asset("shader", "Shader", AssetKind::Shader, "")
            .help("With none, the built-in one for its kind."),
        number("trunk", "Trunk", 0.0, 0.0..=20.0, "m")
            .zero_means("none")
            .help("The radius that the player collides with; 0 for none."),
        number("align", "Align", 0.0, 0.0..=1.0, "").help("0 stands upright, and 1 square to the ground."),
        PropertySchema::flag(Species::KEEPS_OUT, "Avoids brushes", false)
            .help("None shows inside a brush or under water. A species that is added in the editor has this on."),
    ];
    let painting = [
        number("density", "Density", 0.02, 0.0001..=50.0, "/m²").help("Painted at full strength."),
        number("spacing", "Spacing", 2.5, 0.05..=50.0, "m")
            .help("No tree is planted nearer to another of any species."),
        number("min_scale", "Smallest", 0.8, 0.05..=20.0, "×").help("Each plant's scale lies between these."),
        number("max_scale", "Largest", 1.25, 0.05..=20.0, "×").help("Each plant's scale lies between these."),
        number("yaw", "Turn", 360.0, 0.0..=360.0, "°").help("The range of each plant's yaw, about 0."),
        number("min_slope", "Flattest", 0.0, 0.0..=90.0, "°").help("Nothing is painted on flatter ground."),
        number("max_slope", "Steepest", 40.0, 0.0..=90.0, "°").help("Nothing is painted on steeper ground."),
        number("min_height", "Lowest", -10000.0, -1e5..=1e5, "m").help("Nothing is painted below this."),
        number("max_height", "Highest", 10000.0, -1e5..=1e5, "m").help("Nothing is painted above this."),
        number("layer", "Terrain layer", 0.0, 0.0..=8.0, "")
            .whole()
            .zero_means("any")
            .help("It is painted only on terrain that wears this layer."),
    ];
    let properties = plant
        .map(|property| property.group("Plant"))
        .into_iter()
        .chain(painting.map(|property| property.group("Painting")));
    ClassSchema { label: "Species".into(), properties: properties.collect(), ..ClassSchema::default() }
});

#[derive(Clone, Debug, PartialEq)]
pub struct Species {
    pub is_grass: bool,
    /// By band. Grass has only the first.
    pub models: [Option<AssetPath>; 3],
    pub shader: AssetPath,
    pub trunk: f32,
    pub align: f32,
    pub density: f32,
    pub spacing: f32,
    pub keeps_out: bool,
    /// The index of the terrain's layer that it is painted on.
    pub layer: Option<usize>,
    scales: [f32; 2],
    yaw: f32,
    /// The least and the greatest Y of the ground's normal.
    upward: [f32; 2],
    heights: [f32; 2],
}

impl Species {
    pub const KEEPS_OUT: &str = "keeps_out";

    pub(crate) fn new(values: &Resolved) -> Self {
        let (kind, number) = (values.text("kind"), |name| values.number(name));
        Self {
            is_grass: kind == "grass",
            models: ["model", "middle", "far"]
                .map(|name| if kind != "grass" || name == "model" { values.path(name) } else { None }),
            shader: values.path("shader").unwrap_or_else(|| format!("starter/shaders/mtrlgreen/{kind}.wgsl").into()),
            trunk: number("trunk"),
            align: number("align"),
            density: number("density"),
            spacing: number("spacing"),
            scales: ["min_scale", "max_scale"].map(number),
            yaw: number("yaw").to_radians(),
            keeps_out: values.flag(Self::KEEPS_OUT),
            layer: (number("layer").round() as usize).checked_sub(1),
            upward: [("max_slope", -1e-6), ("min_slope", 1e-6)]
                .map(|(name, slack)| number(name).to_radians().cos() + slack),
            heights: ["min_height", "max_height"].map(number),
        }
    }

    pub fn grows_on(&self, height: f32, normal: Vec3) -> bool {
        (self.upward[0]..=self.upward[1]).contains(&normal.y) && (self.heights[0]..=self.heights[1]).contains(&height)
    }

    /// Two numbers from 0 to 1 choose its scale and its yaw.
    pub fn sapling(&self, at: Vec2, footing: Footing, normal: Vec3, [scale, yaw]: [f32; 2]) -> Sapling {
        Sapling { at, footing, normal, scale: self.scales[0].lerp(self.scales[1], scale), yaw: (yaw - 0.5) * self.yaw }
    }
}
