//! The level settings: their schema, and their typed form.

use glam::Vec3;
use transom_core::component::{PORTAL_HEIGHT, PORTAL_WIDTH};
use transom_core::{AssetKind, ClassSchema, Dialect, PropertyKind, PropertySchema, Resolved, Value};
use transom_scene::lighting::{self, LightModel};
use transom_scene::{grid, visibility};

use super::foliage::Bands;

pub(crate) fn schema() -> ClassSchema {
    let player = [
        PropertySchema::number("player_height", "Height", 1.8, 0.2..=20.0, "m")
            .help("Standing; crouching is 60% of it."),
        PropertySchema::number("player_radius", "Radius", 0.3, 0.05..=5.0, "m")
            .help("Half the narrowest gap that the player fits."),
        PropertySchema::number("step_height", "Step height", 0.5, 0.0..=5.0, "m")
            .help("The tallest step climbed without a jump."),
        PropertySchema::number("walk_speed", "Walk speed", 5.0, 0.1..=100.0, "m/s").help("Crouching is half as fast."),
        PropertySchema::number("jump_height", "Jump height", 1.1, 0.0..=50.0, "m")
            .help("How far a jump lifts the feet."),
        PropertySchema::number("gravity", "Gravity", 18.0, 0.0..=200.0, "m/s²")
            .help("For the player and props. With 0 the player flies. Particle scripts have their own."),
        PropertySchema::number("field_of_view", "Field of view", 70.0, 20.0..=130.0, "°").help("Vertical, in Play."),
        PropertySchema::number("player_health", "Health", 100.0, 1.0..=100_000.0, "")
            .help("With none left, the player starts again."),
        PropertySchema::asset("player_model", "Body", AssetKind::Model, "starter/models/figure.dse")
            .help("Seen in third person. It plays its clips idle, walk and jump."),
    ];
    let sky = [
        lighting::SKY_COLOR.color("Sky", [0.33, 0.52, 0.8]).help("Straight up."),
        lighting::HORIZON_COLOR.color("Horizon", [0.76, 0.82, 0.88]).help("Where sky meets ground."),
        lighting::GROUND_COLOR.color("Ground", [0.3, 0.31, 0.34]).help("Below the horizon."),
        lighting::AMBIENT
            .number("Ambient light", 1.0, 0.0..=5.0, "")
            .help("How strongly the sky lights what it can reach."),
        PropertySchema::number("fog", "Haze", 0.0, 0.0..=100.0, "%/m")
            .help("How much each metre outdoors fades toward the horizon's colour."),
    ];
    let light = [
        lighting::LIGHTING.choice("Lighting", &LightModel::CHOICES).help(
            "Flat bakes nothing, and lets the sky light even a sealed room. Quake's adds lamps up as its compilers do.",
        ),
        lighting::TEXEL_SIZE.number("Texel size", 0.0, 0.0..=64.0, "m").zero_means("Automatic").help(
            "Of bounced light. Baked shadows are four times as fine. 0 gives 0.5 m in a small level, and else 1 m.",
        ),
        lighting::BOUNCE
            .number("Bounce", 1.0, 0.0..=4.0, "")
            .help("Multiplies the share of light that surfaces pass on."),
        lighting::MIN_LIGHT.number("Minimum light", 0.0, 0.0..=2.0, "").help("Nothing is lit less than this."),
        PropertySchema::number("exposure", "Exposure", 1.0, 0.05..=20.0, "").help("Multiplies all light."),
        lighting::ADAPTATION
            .number("Adaptation", 0.0, 0.0..=1.0, "")
            .zero_means("Off")
            .help("How far the exposure follows the light around the eye."),
        PropertySchema::number("bloom", "Bloom", 1.0, 0.0..=5.0, "").help("How much the brightest things glare."),
    ];
    let foliage = [
        PropertySchema::number("wind_speed", "Wind", 3.0, 0.0..=30.0, "m/s").help("What foliage sways in."),
        PropertySchema::number("wind_yaw", "Wind toward", 60.0, -360.0..=360.0, "°").help("As a yaw: 0 is toward -Z."),
        PropertySchema::number("grass_whole", "Whole grass", 30.0, 1.0..=200.0, "m")
            .help("Grass shrinks from here to the end of the first band."),
        PropertySchema::number("first_band", "First band", 50.0, 2.0..=200.0, "m")
            .help("Trees have their own model, and there is grass, up to here."),
        PropertySchema::number("second_band", "Second band", 100.0, 2.0..=1000.0, "m")
            .help("Trees have their middle LOD up to here."),
        PropertySchema::number("last_band", "Last band", 2000.0, 100.0..=20000.0, "m")
            .help("Trees have their far LOD up to about here."),
    ];
    let guns = [("none", "None"), ("one", "One colour"), ("two", "Both colours")];
    let portals = [
        PropertySchema::choice("portal_gun", "Gun", &guns).help("What the player starts with."),
        PORTAL_WIDTH
            .number("Portal width", 1.25, 0.25..=20.0, "m")
            .help("Of the gun's, and of those with no size of their own."),
        PORTAL_HEIGHT.number("Portal height", 2.25, 0.25..=20.0, "m").help("The player must fit through upright."),
        PropertySchema::asset("gun_model", "In the hand", AssetKind::Model, "starter/kit/portal_gun.dse")
            .help("The gun as the player sees it. Its second skin shows after a shot of the second colour."),
        PropertySchema::asset("portal_sound", "Shot", AssetKind::Sound, "starter/sounds/portal.wav")
            .help("When the gun opens one."),
        PropertySchema::asset("miss_sound", "Miss", AssetKind::Sound, "starter/sounds/miss.wav")
            .help("When it fails to."),
        PropertySchema::number("portal_depth", "Depth", 9.0, 0.0..=32.0, "")
            .help("How many views may lie within one another."),
        PropertySchema::number("portal_views", "Views", 32.0, 0.0..=256.0, "")
            .help("How many a frame may have. The largest come first."),
    ];
    let effect = |name, label, file: &str, help| {
        PropertySchema::asset(name, label, AssetKind::Effect(Dialect::Spirit), &format!("starter/effects/{file}.aur"))
            .help(help)
    };
    let sound = |name, label, file: &str, help| {
        PropertySchema::asset(name, label, AssetKind::Sound, &format!("starter/sounds/{file}.wav")).help(help)
    };
    let cutting = [
        PropertySchema::flag("cutter", "Cutter", false).help("Whether the player starts with it."),
        PropertySchema::number("outside_pressure", "Outside air", 100.0, 0.0..=1000.0, "kPa")
            .help("Beyond all air volumes. 0 is a vacuum."),
        PropertySchema::number("most_pieces", "Most pieces", 300.0, 0.0..=1500.0, "")
            .help("How many that cuts have added may be there at once. Beyond that, the lightest make room."),
        PropertySchema::number("small_mass", "Small piece", 2.0, 0.0..=10_000.0, "kg")
            .help("A loose piece that weighs less is small."),
        PropertySchema::number("small_lasts", "Small lasts", 0.0, 0.0..=3600.0, "s")
            .help("After this a small piece dissolves. 0 leaves it lying."),
        PropertySchema::asset("cutter_model", "In the hand", AssetKind::Model, "starter/kit/cutter.dse")
            .help("The cutter as the player sees it."),
        sound("cut_sound", "Cut sound", "cut", "When the cutter cuts."),
        sound("blast_sound", "Blast sound", "blast", "Of an explosion."),
        sound("air_sound", "Air sound", "hiss", "Of a breach."),
        effect("cut_effect", "Cut", "impact", "Where the cutter strikes."),
        effect("blast_effect", "Blast", "explosion", "Of an explosion."),
        effect("air_effect", "Air", "steam", "At a breach or an open valve."),
        effect("burning_effect", "Burning", "fire", "On what burns."),
        effect("freezing_effect", "Freezing", "frost", "On what is frozen."),
        effect("current_effect", "Current", "arc", "On what is electrified."),
    ];
    let painted =
        |name, label, help| PropertySchema::new(name, label, PropertyKind::Points, Value::Array(Vec::new())).help(help);
    let walking = [
        PropertySchema::number(grid::CELL, "Cell", 0.7, 0.2..=5.0, "m").help("How wide the AI grid's cells are."),
        PropertySchema::number("grid_step", "AI step", 0.6, 0.0..=5.0, "m")
            .help("The tallest step that a walker takes."),
        PropertySchema::number("grid_drop", "AI drop", 2.0, 0.0..=50.0, "m")
            .help("How far it jumps down from a ledge."),
        PropertySchema::number("grid_slope", "AI slope", 46.0, 0.0..=80.0, "°")
            .help("The steepest floor that it walks on."),
        PropertySchema::number("grid_height", "AI height", 1.5, 0.2..=20.0, "m")
            .help("The room that it needs above the floor."),
        painted(
            transom_level::PAINTED[0],
            "Painted in",
            "Cells that are walkable whatever is there. The AI grid tool paints them.",
        ),
        painted(transom_level::PAINTED[1], "Painted out", "Cells that are not."),
    ];
    let enclosures = [("guess", "By its looks"), (visibility::INDOOR, "Indoor"), (visibility::OUTDOOR, "Outdoor")];
    let enclosure = PropertySchema::choice(visibility::ENCLOSURE, "Enclosure", &enclosures).group("Visibility").help(
        "Indoors, any way from an entity to the outside is a leak; outdoors none is. By its looks, only one from a \
         room is.",
    );
    let grouped = player
        .map(|property| property.group("Player"))
        .into_iter()
        .chain(portals.map(|property| property.group("Portals")))
        .chain([enclosure])
        .chain(light.map(|property| property.group("Light")))
        .chain(sky.map(|property| property.group("Sky")))
        .chain(foliage.map(|property| property.group("Foliage")))
        .chain(cutting.map(|property| property.group("Cutting")))
        .chain(walking.map(|property| property.group("AI grid")))
        .chain(transom_core::Presentation::settings());
    ClassSchema { label: "Level settings".into(), properties: grouped.collect(), ..ClassSchema::default() }
}

#[derive(Clone, Copy, Debug)]
pub struct Settings {
    pub player_height: f32,
    pub player_radius: f32,
    pub step_height: f32,
    pub walk_speed: f32,
    pub jump_height: f32,
    pub gravity: f32,
    pub player_health: f32,
    /// In radians.
    pub field_of_view: f32,
    /// How many colours it has.
    pub portal_gun: u8,
    /// The width and the height of a portal that has none of its own.
    pub portal_size: [f32; 2],
    pub portal_depth: u8,
    pub portal_views: usize,
    pub sky: Sky,
    pub light_model: LightModel,
    pub min_light: f32,
    pub adaptation: f32,
    /// In metres a second.
    pub wind: Vec3,
    pub bands: Bands,
    pub cutting: Cutting,
    pub walking: Walking,
}

#[derive(Clone, Copy, Debug)]
pub struct Cutting {
    pub has_cutter: bool,
    pub outside_pressure: f32,
    pub most_pieces: usize,
    pub small_mass: f32,
    pub small_lasts: f32,
}

/// In linear light.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Sky {
    pub zenith: Vec3,
    pub horizon: Vec3,
    pub ground: Vec3,
    /// How strongly it lights the shade.
    pub ambient: f32,
    /// For each metre.
    pub fog: f32,
    pub exposure: f32,
    pub bloom: f32,
}

impl Settings {
    pub fn is_weightless(&self) -> bool {
        self.gravity == 0.0
    }

    pub fn new(values: &Resolved) -> Self {
        let [zenith, horizon, ground] =
            [lighting::SKY_COLOR, lighting::HORIZON_COLOR, lighting::GROUND_COLOR].map(|key| values.color(key.name()));
        let [ambient, fog, exposure, bloom] =
            [lighting::AMBIENT.name(), "fog", "exposure", "bloom"].map(|name| values.number(name));
        let near = values.number("first_band");
        Self {
            player_height: values.number("player_height"),
            player_radius: values.number("player_radius"),
            step_height: values.number("step_height"),
            walk_speed: values.number("walk_speed"),
            jump_height: values.number("jump_height"),
            gravity: values.number("gravity"),
            portal_gun: colours_in(values.text("portal_gun")),
            portal_size: [PORTAL_WIDTH, PORTAL_HEIGHT].map(|key| values.get(key)),
            portal_depth: values.number("portal_depth").round() as u8,
            portal_views: values.number("portal_views").round() as usize,
            player_health: values.number("player_health"),
            field_of_view: values.number("field_of_view").to_radians(),
            wind: glam::Quat::from_rotation_y(values.number("wind_yaw").to_radians())
                * Vec3::NEG_Z
                * values.number("wind_speed"),
            bands: Bands {
                grass_whole: values.number("grass_whole").min(near - 0.1),
                borders: [near, values.number("second_band").max(near)],
                end: values.number("last_band"),
            },
            cutting: Cutting {
                has_cutter: values.flag("cutter"),
                outside_pressure: values.number("outside_pressure"),
                most_pieces: values.number("most_pieces") as usize,
                small_mass: values.number("small_mass"),
                small_lasts: values.number("small_lasts"),
            },
            walking: Walking::new(values),
            light_model: LightModel::of(values),
            min_light: values.get(lighting::MIN_LIGHT),
            adaptation: values.get(lighting::ADAPTATION),
            sky: Sky { zenith, horizon, ground, ambient, fog: fog / 100.0, exposure, bloom },
        }
    }
}

/// What the AI grid is made for.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Walking {
    /// In metres, as are the next three.
    pub cell: f32,
    pub step: f32,
    pub drop: f32,
    pub height: f32,
    /// The least upward share of a floor's normal.
    pub level: f32,
}

impl Walking {
    pub fn new(values: &Resolved) -> Self {
        let [cell, step, height, slope] =
            [grid::CELL, "grid_step", "grid_height", "grid_slope"].map(|name| values.number(name));
        Self { cell, step, drop: values.number("grid_drop"), height, level: slope.to_radians().cos() - 1e-4 }
    }
}

/// How many colours a gun has, from a choice or an input's value.
pub(crate) fn colours_in(text: &str) -> u8 {
    match text.trim() {
        "none" | "0" => 0,
        "one" | "1" => 1,
        _ => 2,
    }
}
