//! A map's lights as Transom's, by the formulas of ericw-tools and of Source's compiler.

use std::collections::{BTreeMap, BTreeSet};

use glam::{DVec3, Vec3};
use transom_codecs::map::UNITS_PER_METRE;
use transom_core::component::{BRIGHTNESS, COLOR, CONE, FALLOFF, ON, PATTERN_OF_LIGHT, RADIUS, RANGE, SOFTNESS};
use transom_core::texture::{linear_to_srgb, srgb_to_linear};
use transom_core::{Falloff, Id, Pattern, Problem, ProblemKind, Properties, Severity, Transform, Value};
use transom_geometry::Camera;
use transom_level::{Brush, Entity, Kind, Object};
use transom_scene::lighting::{
    AMBIENT, BOUNCE, GROUND_COLOR, HORIZON_COLOR, LIGHTING, LightModel, MIN_LIGHT, SKY_COLOR,
};

use super::Converted;
use super::surface_lights::{MAX_PIECES, Surfaces};
use crate::game::Engine;
use crate::map::Map;
use crate::map::keys::Keys;
use crate::map_keys;

/// The keys for ericw-tools and Source's compiler that change the light, and have no counterpart here.
const IGNORED_KEYS: [&str; 12] = [
    "_anglescale",
    "_anglesense",
    "_bouncescale",
    "_deviance",
    "_dirt",
    "_gamma",
    "_phong",
    "_project_texture",
    "_shadow",
    "_sunlight2_color",
    "_sunlight3",
    "_sunlight_penumbra",
];

fn thousandths(number: f32) -> f64 {
    (f64::from(number) * 1e3).round() / 1e3
}

/// Sets its colour and brightness from linear light.
pub(crate) fn with_light(entity: Entity, light: Vec3) -> Entity {
    let (most, brightness) = (if entity.class == "sun" { 10.0 } else { 10_000.0 }, light.max_element().max(1e-6));
    entity
        .with(COLOR.name(), stored_color(light / brightness))
        .with(BRIGHTNESS.name(), thousandths(brightness.min(most)))
}

fn stored_color(linear: Vec3) -> Value {
    Value::from_iter(linear.to_array().map(|channel| thousandths(linear_to_srgb(channel.clamp(0.0, 1.0)))))
}

/// From 0 to 1 or from 0 to 255. Quake's light stays in displayed values.
fn color(rgb: Option<[f64; 3]>, model: LightModel) -> Vec3 {
    let rgb = rgb.map(|rgb| DVec3::from(rgb).as_vec3()).filter(|rgb| rgb.max_element() > 0.0).unwrap_or(Vec3::ONE);
    let displayed = (rgb / if rgb.max_element() > 1.0 { 255.0 } else { 1.0 }).max(Vec3::ZERO);
    if model == LightModel::Quake { displayed } else { displayed.map(srgb_to_linear) }
}

/// A colour and a strength in one key, as Valve's tools have them.
fn valve_light(source: &Keys, key: &str, model: LightModel) -> Option<(Vec3, f64)> {
    let [red, green, blue, strength] = source.numbers(key)?;
    Some((if [red, green, blue] == [0.0; 3] { Vec3::ZERO } else { color(Some([red, green, blue]), model) }, strength))
}

/// The light at which Quake shows a texture as it is, once its compiler has halved it.
const QUAKE_WHITE: f64 = 256.0;
/// The distance at which Quake's inverse falloffs give a light's own strength, in units. Source's is the next.
const QUAKE_UNIT: f64 = 128.0;
const SOURCE_UNIT: f64 = 100.0;
/// A lamp's range ends where it gives less.
const SOURCE_FAINTEST: f64 = 0.003;

pub(super) fn is_light(source: &Keys) -> bool {
    source.class() == "light" || source.class().starts_with("light_")
}

/// The texture over whose faces a light is to be copied.
pub(super) fn surface_of(source: &Keys) -> Option<&str> {
    Some(source.text("_surface")).filter(|texture| is_light(source) && !texture.is_empty())
}

fn mangle(source: &Keys) -> Option<DVec3> {
    source.numbers("mangle").map(|[yaw, pitch, _]| direction(yaw, pitch))
}

fn lights_of(all: &BTreeMap<Id, Converted>) -> impl Iterator<Item = &Keys> + Clone {
    all.values().map(|converted| &converted.keys).filter(|keys| is_light(keys))
}

/// What a map as a whole says of its light.
#[derive(Default)]
pub(super) struct Lighting {
    engine: Engine,
    pub model: LightModel,
    pub world: Keys,
    /// The level settings that make its lights look as its compiler would.
    pub settings: Properties,
    /// The textures that have surface lights.
    surfaces: Vec<String>,
    /// Those asked for more than can be had.
    is_over_limit: bool,
}

impl Lighting {
    /// Half-Life's maps are in Quake's dialects, and may be told only by their lights.
    pub fn update(&mut self, engine: Engine, world: Keys, all: &BTreeMap<Id, Converted>) {
        let is_own = |converted: &Converted| ["point_light", "spot_light", "sun"].contains(&converted.keys.class());
        let has_lights = lights_of(all).next().is_some();
        self.model = match engine {
            _ if !has_lights && all.values().any(is_own) => LightModel::Bounced,
            _ if !has_lights && world.text("_sunlight").is_empty() => LightModel::Flat,
            Engine::Source | Engine::Quake3 => LightModel::Bounced,
            _ if lights_of(all).any(|light| light.numbers::<4>("_light").is_some()) => LightModel::Bounced,
            _ => LightModel::Quake,
        };
        (self.engine, self.world) = (engine, world);
        self.surfaces = lights_of(all).filter_map(surface_of).map(str::to_owned).collect();
        self.settings = self.derived_settings(all);
    }

    /// Its colour and its strength.
    fn light_of(&self, source: &Keys) -> (Vec3, f64) {
        valve_light(source, "_light", self.model).unwrap_or_else(|| {
            let tint = color(source.numbers("_color"), self.model);
            // Quake 3's compiler takes only the hue.
            let tint = if self.engine == Engine::Quake3 { tint / tint.max_element() } else { tint };
            (tint, source.get("light").or(source.get("_light")).unwrap_or(300.0))
        })
    }

    fn derived_settings(&self, all: &BTreeMap<Id, Converted>) -> Properties {
        let (Self { model, world, .. }, mut numbers) = (self, Vec::new());
        if *model == LightModel::Quake {
            let least = world.get("_minlight").or(world.get("light")).unwrap_or(0.0);
            // Without `_bounce` the compiler has none. A quarter adds a few percent, which only softens the black.
            let bounce = if world.positive("_bounce").is_some() { 1.0 } else { 0.25 };
            // The default sky gives about 0.45.
            let domes: f64 =
                lights_of(all).filter(|light| light.is_set("_sunlight2")).map(|dome| self.light_of(dome).1).sum();
            let ambient = (world.get("_sunlight2").unwrap_or(0.0) + domes) / QUAKE_WHITE / 0.45;
            numbers = vec![
                (MIN_LIGHT, (least / QUAKE_WHITE).clamp(0.0, 2.0)),
                (BOUNCE, bounce),
                (AMBIENT, ambient.clamp(0.0, 5.0)),
            ];
        } else if self.engine == Engine::Quake3 && *model == LightModel::Bounced {
            // It stands in for the shaders that give light, which are not read.
            numbers.push((MIN_LIGHT, 0.2));
        }
        let numbers =
            numbers.into_iter().map(|(key, number)| (key.name().into(), ((number * 1e3).round() / 1e3).into()));
        let lighting = (*model != LightModel::Bounced).then(|| (LIGHTING.name().into(), model.name().into()));
        numbers.chain(lighting).chain(self.source_sky(all).into_iter().flatten()).collect()
    }

    /// Source's sky gives the `_ambient` of the first `light_environment` from all around, or else half of the sun's light.
    fn source_sky(&self, all: &BTreeMap<Id, Converted>) -> Option<Properties> {
        let sun = lights_of(all)
            .find(|light| light.class() == "light_environment")
            .filter(|_| self.engine == Engine::Source)?;
        let (sun_tint, sun_strength) = self.light_of(sun);
        let (tint, strength) = valve_light(sun, "_ambient", self.model).unwrap_or((sun_tint, sun_strength / 2.0));
        let light = tint * (strength as f32 / 255.0).max(0.0);
        // The sky is drawn in its colour too, so that is kept below white.
        let ambient = (light.max_element() * 2.0).clamp(1.0, 5.0);
        let colors =
            [SKY_COLOR, HORIZON_COLOR, GROUND_COLOR].map(|key| (key.name().into(), stored_color(light / ambient)));
        Some(colors.into_iter().chain([(AMBIENT.name().into(), thousandths(ambient).into())]).collect())
    }

    /// Names what the map asks of its light compiler and does not get.
    pub fn omissions(&self, all: &BTreeMap<Id, Converted>) -> Option<Problem> {
        let everything = all.values().map(|converted| &converted.keys).chain([&self.world]).flat_map(|keys| &keys.0);
        let asked =
            everything.filter(|(key, value)| IGNORED_KEYS.contains(&key.as_str()) && *value != "" && *value != "0");
        let ignored = BTreeSet::from_iter(asked.map(|(key, _)| key));
        let suns = lights_of(all).filter(|light| light.class() == "light_environment" || light.is_set("_sun")).count();
        let others = [
            (
                all.values().any(|converted| converted.bounds.is_some() && converted.keys.is_set("_minlight")),
                "_minlight on brushes".into(),
            ),
            (lights_of(all).any(|light| self.light_of(light).1 < 0.0), "negative lights".into()),
            (suns + usize::from(self.world.is_set("_sunlight")) > 1, "all suns but the brightest".into()),
            (self.is_over_limit, format!("surface lights past the first {MAX_PIECES}")),
        ];
        let others = others.into_iter().filter(|(is_used, _)| *is_used).map(|(_, name)| name);
        let names = Vec::from_iter(ignored.into_iter().cloned().chain(others));
        let message = format!("The map's light is baked here without these: {}", names.join(", "));
        (!names.is_empty()).then(|| Problem::new(Severity::Warning, ProblemKind::Import, message))
    }

    /// None for what is no light, or gives none where it stands. `target` is where the entity that it targets is.
    pub fn convert(&self, source: &Keys, is_named: bool, position: DVec3, target: Option<DVec3>) -> Option<Entity> {
        let is_elsewhere =
            surface_of(source).is_some() || ["_sunlight2", "_sunlight3"].iter().any(|key| source.is_set(key));
        if !is_light(source) || is_elsewhere {
            return None;
        }
        let [pitch, yaw, _] = source.numbers("angles").unwrap_or([0.0, source.number("angle", 0.0), 0.0]);
        let as_valve = direction(yaw, source.number("pitch", pitch));
        let sun = |toward: DVec3, white: f64| {
            let (tint, strength) = self.light_of(source);
            with_light(Entity::new("sun", facing(position, toward)), tint * (strength / white).max(0.0) as f32)
        };
        let aimed = target.map(|target| target - position);
        let as_quake = aimed.or(mangle(source));
        match source.class() {
            "light_environment" => Some(sun(as_valve, 255.0)),
            _ if source.is_set("_sun") => Some(sun(as_quake.unwrap_or(DVec3::NEG_Y), QUAKE_WHITE)),
            "light_spot" | "light_dynamic" => self.lamp(source, is_named, position, Some(aimed.unwrap_or(as_valve))),
            _ => self.lamp(source, is_named, position, as_quake),
        }
    }

    /// A spot light if it has a direction. None for one that adds no light.
    fn lamp(&self, source: &Keys, is_named: bool, position: DVec3, toward: Option<DVec3>) -> Option<Entity> {
        let (tint, strength) = self.light_of(source);
        let (falloff, brightness, range, radius) = match self.model {
            _ if strength <= 0.0 || source.is_set("_nostaticlight") => return None,
            LightModel::Quake => quake_curve(source, &self.world, strength),
            _ => source_curve(source, self.engine, strength),
        };
        let entity = match toward {
            Some(toward) => with_cone(Entity::new("spot_light", facing(position, toward)), source),
            None => Entity::new("point_light", Transform::at(position)),
        };
        let round = |metres: f64| (metres * 100.0).round() / 100.0;
        let mut entity = with_light(entity, tint * brightness as f32)
            .with(RANGE.name(), round(range).clamp(0.1, 500.0))
            .with(FALLOFF.name(), falloff.name());
        if radius > 0.0 {
            entity = entity.with(RADIUS.name(), round(radius).min(100.0));
        }
        let pattern = source.get("style").and_then(|style| Pattern::of_style(style as usize));
        if let Some(pattern) = pattern.filter(|pattern| *pattern != Pattern::STEADY) {
            entity = entity.with(PATTERN_OF_LIGHT.name(), pattern.name());
        }
        Some(if is_named && source.has_flag(1) { entity.with(ON.name(), false) } else { entity })
    }

    /// The sun that ericw-tools' keys on the world describe.
    pub fn sun_of_world(&self, position: DVec3) -> Option<Entity> {
        let strength = self.world.positive("_sunlight")?;
        let mangle = ["_sunlight_mangle", "_sun_mangle"].iter().find_map(|key| self.world.numbers(key));
        let [yaw, pitch, _] = mangle.unwrap_or([0.0, -90.0, 0.0]);
        let light = color(self.world.numbers("_sunlight_color"), self.model) * (strength / QUAKE_WHITE) as f32;
        Some(with_light(Entity::new("sun", facing(position, direction(yaw, pitch))), light))
    }

    pub fn has_surface_lights(&self) -> bool {
        !self.surfaces.is_empty()
    }

    pub fn shines_from(&self, brush: &Brush) -> bool {
        self.surfaces
            .iter()
            .any(|texture| brush.faces.iter().any(|face| face.material.as_str().eq_ignore_ascii_case(texture)))
    }

    /// The copies of those that have `_surface`. An export leaves them out, and has the light itself.
    pub fn surface_lights(&mut self, map: Map, all: &BTreeMap<Id, Converted>) -> Vec<Object> {
        let brushes = map.level.objects.values().filter_map(|object| object.brush());
        let (mut surfaces, mut copies) = (Surfaces::new(brushes.take_while(|_| self.has_surface_lights())), Vec::new());
        for Converted { keys, object, .. } in all.values() {
            let Some((texture, template)) = surface_of(keys).zip(object.transform()) else { continue };
            let offset = keys.number("_surface_offset", 2.0) / UNITS_PER_METRE;
            for [place, normal] in surfaces.places(texture, offset, template.position) {
                let toward = keys.is_set("_surface_spotlight").then_some(normal).or(mangle(keys));
                let Some(mut lamp) = self.lamp(keys, !object.name.is_empty(), place, toward) else { continue };
                lamp.class = map.rules.schemas.built_in_name(&lamp.class).into();
                let copy =
                    Object::new(&object.name, Kind::Entity(lamp.with(map_keys::ADDED, true))).under(object.parent);
                copies.extend(copy.check().is_ok().then_some(copy));
            }
        }
        self.is_over_limit = surfaces.is_over_limit();
        copies
    }
}

/// A falloff with its brightness, and in metres its range and its radius.
type Curve = (Falloff, f64, f64, f64);

/// One that is 1 at `unit` metres, and ends where it has fallen to `faintest`.
fn inverse_curve(falloff: Falloff, strength: f64, unit: f64, faintest: f64) -> Curve {
    match falloff {
        Falloff::InverseSquare => (falloff, strength * unit * unit, unit * (strength / faintest).sqrt(), 0.0),
        Falloff::Inverse => (falloff, strength * unit, (unit * strength / faintest).min(100.0), 0.0),
        _ => (Falloff::None, strength, 100.0, 0.0),
    }
}

fn quake_curve(source: &Keys, world: &Keys, light: f64) -> Curve {
    let of_world = |key: &str| world.positive(key);
    let wait = source.positive("wait").unwrap_or(1.0) * of_world("_dist").unwrap_or(1.0);
    let (strength, metres) =
        (light / QUAKE_WHITE * of_world("_range").unwrap_or(0.5) * 2.0, 1.0 / wait / UNITS_PER_METRE);
    let inverse = |falloff| inverse_curve(falloff, strength, QUAKE_UNIT * metres, 0.015);
    match source.get("delay").unwrap_or(0.0) as i64 {
        1 => inverse(Falloff::Inverse),
        2 => inverse(Falloff::InverseSquare),
        3 | 4 => inverse(Falloff::None),
        5 => {
            let (falloff, brightness, range, _) = inverse(Falloff::InverseSquare);
            (falloff, brightness, range, QUAKE_UNIT * metres)
        }
        _ => {
            let own = source.positive("_falloff");
            (Falloff::Linear, strength, own.map_or(light * metres, |units| units / UNITS_PER_METRE), 0.0)
        }
    }
}

/// Source's compiler fits a quadratic that halves the light at one distance. It leaves a 256th at the other only if
/// that is over 11 times as far, and else is close to the plain inverse square.
fn fitted_curve(source: &Keys, half_at: f64, strength: f64) -> Curve {
    let zero_at = source.get("_zero_percent_distance").map(|units| units / UNITS_PER_METRE);
    let (zero_at, ratio) = (zero_at.filter(|zero_at| *zero_at >= half_at).unwrap_or(half_at * 2.0), 128f64.sqrt());
    // With more, it would start above its own strength.
    let radius = ((zero_at - ratio * half_at) / (ratio - 1.0)).clamp(0.0, half_at / (2f64.sqrt() - 1.0));
    let (falloff, brightness, range, _) =
        inverse_curve(Falloff::InverseSquare, strength / 2.0, half_at + radius, SOURCE_FAINTEST);
    (falloff, brightness, if source.is_set("_hardfalloff") { zero_at } else { range }, radius)
}

/// By its distances, or else by the term of its attenuation that counts most where it has its own strength.
fn source_curve(source: &Keys, engine: Engine, light: f64) -> Curve {
    if let Some(units) = source.positive("_fifty_percent_distance") {
        return fitted_curve(source, units / UNITS_PER_METRE, light / 255.0);
    }
    let term = |key: &str, scale: f64| source.get(key).unwrap_or(0.0) * scale;
    let [constant, linear] = [term("_constant_attn", 1.0), term("_linear_attn", SOURCE_UNIT)];
    let quadratic = term("_quadratic_attn", SOURCE_UNIT * SOURCE_UNIT);
    let falloff = match () {
        _ if engine != Engine::Source || quadratic >= linear.max(constant) => Falloff::InverseSquare,
        _ if linear >= constant => Falloff::Inverse,
        _ => Falloff::None,
    };
    inverse_curve(falloff, light / 255.0, SOURCE_UNIT / UNITS_PER_METRE, SOURCE_FAINTEST)
}

fn facing(position: DVec3, direction: DVec3) -> Transform {
    let mut transform = Transform::at(position);
    transform.set_orientation(Camera::looking_at(Vec3::ZERO, direction.as_vec3()).orientation.as_dquat());
    transform
}

/// A pitch below zero points down.
fn direction(yaw: f64, pitch: f64) -> DVec3 {
    map_keys::turn_of([-pitch, yaw, 0.0]) * DVec3::X
}

/// Valve's angles are from the axis, and Quake's from edge to edge.
fn with_cone(spot: Entity, source: &Keys) -> Entity {
    let angle = |key: &str| source.positive(key);
    let (outer, inner) = match source.class() {
        "light_spot" | "light_dynamic" => {
            // Half-Life has the outer angle in `_cone2`, and the inner in `_cone`.
            let [outer, inner] = if angle("_cone2").is_some() { ["_cone2", "_cone"] } else { ["_cone", "_inner_cone"] };
            (angle(outer).unwrap_or(45.0) * 2.0, angle(inner).map(|half| half * 2.0))
        }
        _ => (angle("angle").unwrap_or(40.0), angle("_softangle")),
    };
    let spot = spot.with(CONE.name(), outer.clamp(1.0, 160.0));
    match inner {
        Some(inner) => spot.with(SOFTNESS.name(), thousandths((1.0 - inner / outer).max(0.0) as f32)),
        None => spot,
    }
}
