//! How a surface looks, and the `.material` file that says so.

use std::sync::{Arc, LazyLock};

use glam::{DVec2, Vec3, Vec4};

use crate::shader::Shader;
use crate::texture::{MapUse, Mapping};
use crate::{
    AssetKind, AssetPath, ClassSchema, Properties, PropertyKind, PropertySchema, ReadError, Resolved, Role, Texture,
    UvAxis, json,
};

pub const EXTENSION: &str = "material";
const FORMAT: &str = "transom-material";
const FORMAT_VERSION: u32 = 2;
/// A build that reads only version 1 would draw a material with any of these wrongly.
const SINCE_VERSION_2: [&str; 2] = ["size", "water"];
/// The property that lists a trim sheet's strips and rectangles.
pub const TRIMS: &str = "trims";
/// The built-in image that makes a brush water.
const WATER_TOOL: &str = "starter/tools/water.png";

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Opacity {
    Opaque,
    /// Texels with less alpha than this are not drawn.
    Cutout(f32),
    Blended,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Water {
    /// The depth that hides most of the bed, in metres.
    pub clarity: f32,
    /// How steep they are, from 0 to 1.
    pub waves: f32,
    /// Of the longest, in metres.
    pub wavelength: f32,
    /// Along the texture's U, in metres a second.
    pub flow: f32,
}

impl Water {
    const STILL: Self = Self { clarity: 3.0, waves: 0.3, wavelength: 2.0, flow: 0.0 };
}

#[derive(Clone, Debug)]
pub struct Material {
    /// Linear; multiplies the texture and the vertex colour.
    pub color: Vec4,
    pub texture: Option<Arc<Texture>>,
    /// In tangent space, with green pointing up the image.
    pub normal_map: Option<Arc<Texture>>,
    pub normal_strength: f32,
    pub roughness: f32,
    pub metal: f32,
    /// As in glTF: green multiplies the roughness, and blue the metal.
    pub surface_map: Option<Arc<Texture>>,
    /// The light that it gives off, which may exceed 1.
    pub glow: Vec3,
    pub glow_map: Option<Arc<Texture>>,
    /// Red is how much of the ambient light reaches it.
    pub occlusion_map: Option<Arc<Texture>>,
    pub occlusion_strength: f32,
    /// For each of [`Self::maps`].
    pub mappings: [Mapping; 5],
    /// Of terrain, in place of all else. Its mesh has their weights.
    pub layers: Option<Arc<Vec<Arc<Material>>>>,
    /// Across one repeat on a brush or on terrain, in metres. 0 leaves that to the image's texels.
    pub size: f32,
    /// Of a trim sheet: the corners of each trim, as shares of the image. One of its whole width repeats that way.
    pub trims: Vec<[DVec2; 2]>,
    pub water: Option<Water>,
    /// It is painted over another, and the vertex colour's alpha says how strongly.
    pub is_blend: bool,
    pub shader: Option<Arc<Shader>>,
    pub opacity: Opacity,
    pub two_sided: bool,
    pub unlit: bool,
    /// Drawn while editing, and not in Play.
    pub editor_only: bool,
    pub friction: f32,
    pub bounce: f32,
    /// How far beneath the surface the colour map's darkest parts seem to lie, in metres.
    pub parallax: f32,
    /// For each of [`NATURES`].
    pub natures: [bool; 3],
}

impl Default for Material {
    fn default() -> Self {
        Self {
            color: Vec4::ONE,
            texture: None,
            normal_map: None,
            normal_strength: 1.0,
            roughness: 0.85,
            metal: 0.0,
            surface_map: None,
            glow: Vec3::ZERO,
            glow_map: None,
            occlusion_map: None,
            occlusion_strength: 1.0,
            mappings: Default::default(),
            layers: None,
            size: 0.0,
            trims: Vec::new(),
            water: None,
            is_blend: false,
            shader: None,
            opacity: Opacity::Opaque,
            two_sided: false,
            unlit: false,
            editor_only: false,
            friction: Self::FRICTION,
            bounce: 0.0,
            parallax: 0.0,
            natures: [false; 3],
        }
    }
}

impl Material {
    pub const FRICTION: f32 = 0.75;

    pub fn textured(texture: Arc<Texture>) -> Self {
        Self { texture: Some(texture), ..Self::default() }
    }

    /// The colour, normal, surface, glow and occlusion maps.
    pub fn maps(&self) -> [Option<&Arc<Texture>>; 5] {
        [&self.texture, &self.normal_map, &self.surface_map, &self.glow_map, &self.occlusion_map].map(Option::as_ref)
    }

    /// Those, each with what its channels mean.
    pub fn maps_with_uses(&self) -> [(Option<&Arc<Texture>>, MapUse); 5] {
        let of_color = match self.opacity {
            Opacity::Opaque => MapUse::Color,
            Opacity::Blended => MapUse::Blended,
            Opacity::Cutout(cutoff) => MapUse::Cutout((cutoff / self.color.w * 255.0).ceil() as u8),
        };
        let [color, normal, surface, glow, occlusion] = self.maps();
        [
            (color, of_color),
            (normal, MapUse::Normals),
            (surface, MapUse::Data),
            (glow, MapUse::Color),
            (occlusion, MapUse::Data),
        ]
    }

    /// How many texels of a brush's alignment make one repeat.
    pub fn image_size(&self) -> DVec2 {
        let first = self.maps().into_iter().flatten().next();
        let texels = first.map_or(DVec2::splat(256.0), |image| image.full_size().as_dvec2());
        if self.size > 0.0 { texels / texels.x * f64::from(self.size) / UvAxis::DEFAULT_SCALE } else { texels }
    }

    /// How many of its image's own pixels make one of those texels.
    pub fn pixels_per_texel(&self) -> f64 {
        let first = self.maps().into_iter().flatten().next();
        first.map_or(1.0, |image| f64::from(image.full_size().x) / self.image_size().x)
    }

    /// `map` and `shader` load what a property names.
    pub fn from_properties(
        values: &Resolved,
        shader: Option<Arc<Shader>>,
        mut map: impl FnMut(AssetPath) -> Arc<Texture>,
    ) -> Self {
        let [texture, normal_map, surface_map, glow_map, occlusion_map] =
            MAPS.map(|name| values.path(name).map(&mut map));
        let [clarity, waves, wavelength, flow] =
            ["clarity", "waves", "wavelength", "flow"].map(|name| values.number(name));
        let water = values.flag("water").then_some(Water { clarity, waves, wavelength, flow });
        Self {
            layers: None,
            size: values.number("size"),
            trims: values.rectangles(TRIMS),
            water,
            is_blend: false,
            mappings: Default::default(),
            color: values.color("color").extend(values.number("alpha")),
            opacity: match values.text("opacity") {
                _ if water.is_some() => Opacity::Blended,
                "cutout" => Opacity::Cutout(values.number("cutoff")),
                "blend" => Opacity::Blended,
                _ => Opacity::Opaque,
            },
            normal_strength: values.number("normal_strength"),
            roughness: values.number("roughness"),
            metal: values.number("metal"),
            glow: values.color("glow_color") * values.number("glow"),
            two_sided: values.flag("two_sided") || water.is_some(),
            unlit: values.flag("unlit"),
            editor_only: false,
            friction: values.number("friction"),
            bounce: values.number("bounce"),
            parallax: values.number("parallax"),
            natures: NATURES.map(|name| values.flag(name)),
            texture,
            normal_map,
            surface_map,
            glow_map,
            occlusion_map,
            occlusion_strength: values.number("occlusion_strength"),
            shader,
        }
    }

    /// What a file must say to give this material. `name` gives a map its path, and is told which property it is for.
    pub fn to_properties(&self, mut name: impl FnMut(&str, &Arc<Texture>) -> AssetPath) -> Properties {
        let round = |number: f32| (f64::from(number) * 1e3).round() / 1e3;
        let color = |linear: Vec3| {
            linear
                .to_array()
                .map(|channel| round(crate::texture::linear_to_srgb(channel.clamp(0.0, 1.0))))
                .to_vec()
                .into()
        };
        let (glow, (opacity, cutoff)) = (
            self.glow.max_element(),
            match self.opacity {
                Opacity::Opaque => ("opaque", 0.5),
                Opacity::Cutout(cutoff) => ("cutout", cutoff),
                Opacity::Blended => ("blend", 0.5),
            },
        );
        let water = self.water.unwrap_or(Water::STILL);
        let numbers = [
            ("alpha", self.color.w),
            ("cutoff", cutoff),
            ("normal_strength", self.normal_strength),
            ("occlusion_strength", self.occlusion_strength),
            ("roughness", self.roughness),
            ("metal", self.metal),
            ("glow", glow),
            ("friction", self.friction),
            ("bounce", self.bounce),
            ("parallax", self.parallax),
            ("size", self.size),
            ("clarity", water.clarity),
            ("waves", water.waves),
            ("wavelength", water.wavelength),
            ("flow", water.flow),
        ];
        let others = [
            ("color", color(self.color.truncate())),
            ("glow_color", color(if glow > 0.0 { self.glow / glow } else { Vec3::ONE })),
            ("opacity", opacity.into()),
            ("two_sided", self.two_sided.into()),
            ("unlit", self.unlit.into()),
            ("water", self.water.is_some().into()),
            (TRIMS, Self::trims_value(&self.trims)),
        ];
        let maps = MAPS.into_iter().zip(self.maps());
        let maps = maps.filter_map(|(key, map)| Some((key, name(key, map?).as_str().into())));
        let natures = NATURES.into_iter().zip(self.natures.map(Into::into));
        // Another format's material may have any.
        let within = |key: &str, number: f32| match SCHEMA.property(key).map(|property| &property.kind) {
            Some(PropertyKind::Number { min, max, .. }) => number.clamp(*min as f32, *max as f32),
            _ => number,
        };
        let all = numbers
            .into_iter()
            .map(|(key, number)| (key, round(within(key, number)).into()))
            .chain(others)
            .chain(natures)
            .chain(maps);
        all.filter(|(key, value)| SCHEMA.property(key).is_some_and(|property| property.default != *value))
            .map(|(key, value)| (key.into(), value))
            .collect()
    }

    /// As the property [`TRIMS`] holds them.
    pub fn trims_value(trims: &[[DVec2; 2]]) -> crate::Value {
        trims.iter().map(|[min, max]| vec![min.x, min.y, max.x, max.y]).collect()
    }

    /// For the faces of a missing material: quieter than the placeholder and tinted by name, since a whole
    /// imported map may lack its textures and must still be readable.
    pub fn stand_in(name: &AssetPath) -> Self {
        static CHEQUERS: LazyLock<Arc<Texture>> = LazyLock::new(|| {
            Texture::from_fn(64, 64, |x, y| {
                if (x / 32 + y / 32) % 2 == 0 { [225, 225, 225, 255] } else { [185, 185, 185, 255] }
            })
            .into()
        });
        let [r, g, b, ..] = xxhash_rust::xxh3::xxh3_64(name.as_str().to_lowercase().as_bytes()).to_le_bytes();
        let tint = glam::Vec3::from([r, g, b].map(|byte| 0.35 + f32::from(byte) / 255.0 * 0.4));
        Self { color: tint.extend(1.0), ..Self::textured(CHEQUERS.clone()) }
    }

    /// Stands in for a material that is missing or broken.
    pub fn placeholder() -> Arc<Self> {
        static SHARED: LazyLock<Arc<Material>> = LazyLock::new(|| Material::textured(Texture::placeholder()).into());
        SHARED.clone()
    }
}

impl Material {
    /// As a face in some role wears it. A missing one gets its stand-in.
    pub fn on_face(self: &Arc<Self>, name: &AssetPath, role: Role) -> Self {
        let base = &if Arc::ptr_eq(self, &Self::placeholder()) { Self::stand_in(name) } else { Self::clone(self) };
        let faint = |alpha: f32| Material {
            opacity: Opacity::Blended,
            color: base.color.with_w(base.color.w * alpha),
            ..base.clone()
        };
        match role {
            Role::Solid => base.clone(),
            Role::Cutout | Role::Glass | Role::Water if base.opacity != Opacity::Opaque => base.clone(),
            Role::Cutout => Material { opacity: Opacity::Cutout(0.5), ..base.clone() },
            Role::Glass => Material { roughness: 0.08, ..faint(0.4) },
            Role::Water if name.as_str() == WATER_TOOL => Material {
                water: Some(Water::STILL),
                color: Vec4::new(0.2, 0.3, 0.25, 0.7),
                two_sided: true,
                ..faint(1.0)
            },
            Role::Water => Material { two_sided: true, roughness: 0.15, ..faint(0.7) },
            Role::Nodraw => Material { editor_only: true, ..base.clone() },
            Role::Sky | Role::Clip | Role::Trigger | Role::Hint | Role::Skip => {
                Material { editor_only: true, unlit: true, ..faint(1.0) }
            }
        }
    }
}

/// The flags that let a material burn, freeze and carry current.
pub const NATURES: [&str; 3] = ["flammable", "freezable", "conductive"];
const MAPS: [&str; 5] = ["color_map", "normal_map", "surface_map", "glow_map", "occlusion_map"];

/// The properties of a `.material` file.
pub static SCHEMA: LazyLock<ClassSchema> = LazyLock::new(|| {
    let map = |name, label| PropertySchema::asset(name, label, AssetKind::Texture, "");
    let share = |name, label, default| PropertySchema::number(name, label, default, 0.0..=1.0, "");
    let groups = [
        (
            "Colour",
            vec![
                PropertySchema::color("color", "Colour", [1.0; 3]).help("Multiplies the colour map."),
                map("color_map", "Colour map").help("Its alpha counts for cut-out and blended materials."),
                PropertySchema::number("size", "Size", 0.0, 0.0..=1000.0, "m")
                    .zero_means("by texels")
                    .help("Across one repeat on a brush or on terrain. 0 gives 128 texels a metre."),
                PropertySchema::new(TRIMS, "Trims", PropertyKind::Rectangles, crate::Value::Array(Vec::new()))
                    .help("The strips and rectangles of a trim sheet. Mark them in the UV panel."),
            ],
        ),
        (
            "Surface",
            vec![
                share("roughness", "Roughness", 0.85).help("0 is a mirror, and 1 is chalk."),
                share("metal", "Metal", 0.0).help("A metal has only reflections, in its own colour."),
                map("surface_map", "Surface map").help("Green multiplies the roughness, and blue the metal."),
                map("normal_map", "Normal map").help("With green pointing up the image."),
                PropertySchema::number("normal_strength", "Relief", 1.0, 0.0..=8.0, "")
                    .help("How strongly the normal map counts."),
                map("occlusion_map", "Occlusion map").help("Red is how much of the ambient light reaches it."),
                share("occlusion_strength", "Occlusion", 1.0).help("How strongly that map counts."),
                PropertySchema::number("parallax", "Parallax", 0.0, 0.0..=0.5, "m")
                    .help("How far beneath the surface the colour map's dark parts seem to lie."),
            ],
        ),
        (
            "Glow",
            vec![
                PropertySchema::number("glow", "Glow", 0.0, 0.0..=100.0, "")
                    .help("Above 1 it blooms. On a brush, a mesh or a large model it lights the room."),
                PropertySchema::color("glow_color", "Glow colour", [1.0; 3]).help("Multiplies the glow map."),
                map("glow_map", "Glow map").help("Where it glows."),
            ],
        ),
        (
            "Drawing",
            vec![
                PropertySchema::choice(
                    "opacity",
                    "Opacity",
                    &[("opaque", "Opaque"), ("cutout", "Cut-out"), ("blend", "Blended")],
                )
                .help("What alpha does."),
                share("alpha", "Alpha", 1.0).help("Multiplies the colour map's alpha."),
                share("cutoff", "Cut below", 0.5).help("A cut-out has holes where alpha is less."),
                PropertySchema::flag("two_sided", "Two-sided", false).help("Whether its back is drawn."),
                PropertySchema::flag("unlit", "Unlit", false).help("Whether it ignores light."),
                PropertySchema::asset("shader", "Shader", AssetKind::Shader, "").help("A WGSL file of your own."),
            ],
        ),
        (
            "Water",
            vec![
                PropertySchema::flag("water", "Water", false)
                    .help("It reflects and refracts. The colour is that of its depths."),
                PropertySchema::number("clarity", "Clarity", Water::STILL.clarity.into(), 0.05..=100.0, "m")
                    .help("The depth that hides most of the bed."),
                share("waves", "Waves", 0.3).help("How steep they are."),
                PropertySchema::number("wavelength", "Wavelength", Water::STILL.wavelength.into(), 0.1..=100.0, "m")
                    .help("Of the longest waves."),
                PropertySchema::number("flow", "Flow", 0.0, -20.0..=20.0, "m/s")
                    .help("Along the texture's U, which on a river is downstream."),
            ],
        ),
        (
            "Physics",
            vec![
                PropertySchema::number("friction", "Friction", Material::FRICTION.into(), 0.0..=2.0, "")
                    .help("0 is ice. Of two that touch, the lesser counts."),
                share("bounce", "Bounce", 0.0)
                    .help("1 gives a prop all its speed back. Of two that touch, the greater counts."),
            ],
        ),
        (
            "Elements",
            vec![
                PropertySchema::flag(NATURES[0], "Flammable", false).help("A sliceable or a prop of it catches fire."),
                PropertySchema::flag(NATURES[1], "Freezable", false)
                    .help("It freezes, and then shatters when it is cut."),
                PropertySchema::flag(NATURES[2], "Conductive", false).help("Current runs along it."),
            ],
        ),
    ];
    let properties = groups.into_iter().flat_map(|(group, all)| all.into_iter().map(|property| property.group(group)));
    ClassSchema { label: "Material".into(), properties: properties.collect(), ..ClassSchema::default() }
});

pub fn read(bytes: &[u8]) -> Result<Properties, ReadError> {
    let mut properties: Properties = json::read_versioned(bytes, FORMAT, FORMAT_VERSION)?;
    properties.retain(|key, _| key != "format" && key != "format_version");
    match SCHEMA
        .properties
        .iter()
        .find(|property| properties.get(&property.name).is_some_and(|value| !property.accepts(value)))
    {
        Some(property) => Err(ReadError::new(format!("\"{}\" must be {}", property.name, property.expectation()))),
        None => Ok(properties),
    }
}

pub fn write(properties: &Properties) -> Vec<u8> {
    let is_new = SINCE_VERSION_2.iter().any(|key| properties.contains_key(*key));
    json::write_versioned(properties, FORMAT, if is_new { FORMAT_VERSION } else { 1 })
}
