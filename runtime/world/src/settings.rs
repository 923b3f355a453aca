//! The level settings: their schema, and their typed form.

use glam::Vec3;
use transom_formats::visibility;
use transom_formats::{AssetKind, ClassSchema, PropertySchema, Resolved};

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
        PropertySchema::number("gravity", "Gravity", 18.0, 0.1..=200.0, "m/s²")
            .help("For the player and props. Particle scripts have their own."),
        PropertySchema::number("field_of_view", "Field of view", 70.0, 20.0..=130.0, "°").help("Vertical, in Play."),
        PropertySchema::number("player_health", "Health", 100.0, 1.0..=100_000.0, "")
            .help("With none left, the player starts again."),
        PropertySchema::asset("player_model", "Body", AssetKind::Model, "starter/models/figure.dse")
            .help("Seen in third person. It plays its clips idle, walk and jump."),
    ];
    let sky = [
        PropertySchema::color("sky_color", "Sky", [0.33, 0.52, 0.8]).help("Straight up."),
        PropertySchema::color("horizon_color", "Horizon", [0.76, 0.82, 0.88]).help("Where sky meets ground."),
        PropertySchema::color("ground_color", "Ground", [0.3, 0.31, 0.34]).help("Below the horizon."),
        PropertySchema::number("ambient", "Ambient light", 1.0, 0.0..=5.0, "")
            .help("How strongly the sky lights the shade."),
        PropertySchema::number("fog", "Haze", 0.0, 0.0..=100.0, "%/m")
            .help("How much each metre outdoors fades toward the horizon's colour."),
        PropertySchema::number("exposure", "Exposure", 1.0, 0.05..=20.0, "").help("Multiplies all light."),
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
        PropertySchema::number("portal_width", "Portal width", 1.25, 0.25..=20.0, "m").help("Of every portal."),
        PropertySchema::number("portal_height", "Portal height", 2.25, 0.25..=20.0, "m")
            .help("The player must fit through upright."),
        PropertySchema::asset("portal_sound", "Shot", AssetKind::Sound, "starter/sounds/portal.wav")
            .help("When the gun opens one."),
        PropertySchema::asset("miss_sound", "Miss", AssetKind::Sound, "starter/sounds/miss.wav")
            .help("When it fails to."),
        PropertySchema::number("portal_depth", "Depth", 9.0, 0.0..=32.0, "")
            .help("How many views may lie within one another."),
        PropertySchema::number("portal_views", "Views", 32.0, 0.0..=256.0, "")
            .help("How many a frame may have. The largest come first."),
    ];
    let enclosures = [("guess", "By its looks"), (visibility::INDOOR, "Indoor"), (visibility::OUTDOOR, "Outdoor")];
    let enclosure = PropertySchema::choice(visibility::ENCLOSURE, "Enclosure", &enclosures).group("Visibility")
        .help("Indoors, any way from an entity to the outside is a leak; outdoors none is. By its looks, only one from a room is.");
    let grouped = player
        .map(|it| it.group("Player"))
        .into_iter()
        .chain(portals.map(|it| it.group("Portals")))
        .chain([enclosure])
        .chain(sky.map(|it| it.group("Sky")))
        .chain(foliage.map(|it| it.group("Foliage")));
    ClassSchema { label: "Level settings".into(), properties: grouped.collect(), ..ClassSchema::default() }
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Settings {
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
    /// Half the width and the height.
    pub portal_half: glam::Vec2,
    pub portal_depth: u8,
    pub portal_views: usize,
    pub sky: Sky,
    /// In metres a second.
    pub wind: Vec3,
    pub bands: crate::Bands,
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
    pub fn new(values: &Resolved) -> Self {
        let [zenith, horizon, ground] = ["sky_color", "horizon_color", "ground_color"].map(|name| values.color(name));
        let [ambient, fog, exposure, bloom] = ["ambient", "fog", "exposure", "bloom"].map(|name| values.number(name));
        let near = values.number("first_band");
        Self {
            player_height: values.number("player_height"),
            player_radius: values.number("player_radius"),
            step_height: values.number("step_height"),
            walk_speed: values.number("walk_speed"),
            jump_height: values.number("jump_height"),
            gravity: values.number("gravity"),
            portal_gun: crate::portals::colours_in(values.text("portal_gun")),
            portal_half: glam::Vec2::new(values.number("portal_width"), values.number("portal_height")) / 2.0,
            portal_depth: values.number("portal_depth").round() as u8,
            portal_views: values.number("portal_views").round() as usize,
            player_health: values.number("player_health"),
            field_of_view: values.number("field_of_view").to_radians(),
            wind: glam::Quat::from_rotation_y(values.number("wind_yaw").to_radians())
                * Vec3::NEG_Z
                * values.number("wind_speed"),
            bands: crate::Bands {
                grass_whole: values.number("grass_whole").min(near - 0.1),
                borders: [near, values.number("second_band").max(near)],
                end: values.number("last_band"),
            },
            sky: Sky { zenith, horizon, ground, ambient, fog: fog / 100.0, exposure, bloom },
        }
    }
}
