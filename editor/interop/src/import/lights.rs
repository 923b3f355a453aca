//! A map's lights as Transom's, by the formulas of ericw-tools and of Source's compiler. The keys are kept for export.

use glam::{DVec3, Vec3};
use transom_codecs::map::{self, MapDialect, MapEntity, MapFile, UNITS_PER_METRE};
use transom_core::component::{BRIGHTNESS, COLOR, CONE, FALLOFF, ON, PATTERN_OF_LIGHT, RADIUS, RANGE, SOFTNESS};
use transom_core::texture::{linear_to_srgb, srgb_to_linear};
use transom_core::{Falloff, Pattern, Properties, ReadError, Transform, Value};
use transom_geometry::Camera;
use transom_level::Entity;
use transom_scene::lighting::{
    AMBIENT, BOUNCE, GROUND_COLOR, HORIZON_COLOR, LIGHTING, LightModel, MIN_LIGHT, SKY_COLOR,
};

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
pub(super) fn with_light(entity: Entity, light: Vec3) -> Entity {
    let (most, brightness) = (if entity.class == "sun" { 10.0 } else { 10_000.0 }, light.max_element().max(1e-6));
    entity
        .with(COLOR.name(), stored_color(light / brightness))
        .with(BRIGHTNESS.name(), thousandths(brightness.min(most)))
}

fn stored_color(linear: Vec3) -> Value {
    Value::from_iter(linear.to_array().map(|channel| thousandths(linear_to_srgb(channel.clamp(0.0, 1.0)))))
}

pub(super) fn number(source: &MapEntity, key: &str) -> Option<f64> {
    source.get(key).and_then(map::numbers).map(|[number]| number)
}

pub(super) fn is_set(source: &MapEntity, key: &str) -> bool {
    number(source, key).is_some_and(|number| number != 0.0)
}

/// From 0 to 1 or from 0 to 255. Quake's light stays in displayed values.
fn color(rgb: Option<[f64; 3]>, model: LightModel) -> Vec3 {
    let rgb = rgb.map(|rgb| DVec3::from(rgb).as_vec3()).filter(|rgb| rgb.max_element() > 0.0).unwrap_or(Vec3::ONE);
    let displayed = (rgb / if rgb.max_element() > 1.0 { 255.0 } else { 1.0 }).max(Vec3::ZERO);
    if model == LightModel::Quake { displayed } else { displayed.map(srgb_to_linear) }
}

/// A colour and a strength in one key, as Valve's tools have them.
fn valve_light(source: &MapEntity, key: &str, model: LightModel) -> Option<(Vec3, f64)> {
    let [red, green, blue, strength] = map::numbers(source.get(key)?)?;
    Some((if [red, green, blue] == [0.0; 3] { Vec3::ZERO } else { color(Some([red, green, blue]), model) }, strength))
}

/// Its colour and its strength.
fn light_of(source: &MapEntity, map: &MapFile, model: LightModel) -> (Vec3, f64) {
    valve_light(source, "_light", model).unwrap_or_else(|| {
        let tint = color(source.get("_color").and_then(map::numbers), model);
        // Quake 3's compiler takes only the hue.
        let tint = if map.dialect == MapDialect::Quake3 { tint / tint.max_element() } else { tint };
        (tint, number(source, "light").or(number(source, "_light")).unwrap_or(300.0))
    })
}

/// The light at which Quake shows a texture as it is, once its compiler has halved it.
const QUAKE_WHITE: f64 = 256.0;
/// The distance at which Quake's inverse falloffs give a light's own strength, in units. Source's is the next.
const QUAKE_UNIT: f64 = 128.0;
const SOURCE_UNIT: f64 = 100.0;
/// A lamp's range ends where it gives less.
const SOURCE_FAINTEST: f64 = 0.003;

fn world_of(map: &MapFile) -> Option<&MapEntity> {
    map.entities.iter().find(|entity| entity.class() == "worldspawn")
}

fn is_light(source: &MapEntity) -> bool {
    source.class() == "light" || source.class().starts_with("light_")
}

/// Half-Life's maps are in Quake's dialects, and are told by their lights.
pub(super) fn model_of(map: &MapFile) -> LightModel {
    let is_valves = |source: &MapEntity| source.get("_light").and_then(map::numbers::<4>).is_some();
    let mut lights = map.entities.iter().filter(|source| is_light(source)).peekable();
    let is_own = |source: &MapEntity| ["point_light", "spot_light", "sun"].contains(&source.class());
    match map.dialect {
        _ if lights.peek().is_none() && map.entities.iter().any(is_own) => LightModel::Bounced,
        _ if lights.peek().is_none() && world_of(map).is_none_or(|world| world.get("_sunlight").is_none()) => {
            LightModel::Flat
        }
        MapDialect::Source | MapDialect::Quake3 => LightModel::Bounced,
        _ if lights.any(is_valves) => LightModel::Bounced,
        _ => LightModel::Quake,
    }
}

/// The level settings that make its lights look as its compiler would.
pub(super) fn settings(map: &MapFile) -> Properties {
    let (model, of_world) = (model_of(map), |key: &str| number(world_of(map)?, key));
    let mut numbers = Vec::new();
    if model == LightModel::Quake {
        let least = of_world("_minlight").or(of_world("light")).unwrap_or(0.0);
        // Without `_bounce` the compiler has none. A quarter adds a few percent, which only softens the black.
        let bounce = if of_world("_bounce").is_some_and(|count| count > 0.0) { 1.0 } else { 0.25 };
        // The default sky gives about 0.45.
        let domes = map.entities.iter().filter(|source| is_light(source) && is_set(source, "_sunlight2"));
        let domes: f64 = domes.map(|dome| light_of(dome, map, model).1).sum();
        let ambient = (of_world("_sunlight2").unwrap_or(0.0) + domes) / QUAKE_WHITE / 0.45;
        numbers = vec![
            (MIN_LIGHT, (least / QUAKE_WHITE).clamp(0.0, 2.0)),
            (BOUNCE, bounce),
            (AMBIENT, ambient.clamp(0.0, 5.0)),
        ];
    } else if map.dialect == MapDialect::Quake3 && model == LightModel::Bounced {
        // It stands in for the shaders that give light, which are not read.
        numbers.push((MIN_LIGHT, 0.2));
    }
    let numbers = numbers.into_iter().map(|(key, number)| (key.name().into(), ((number * 1e3).round() / 1e3).into()));
    let lighting = (model != LightModel::Bounced).then(|| (LIGHTING.name().into(), model.name().into()));
    numbers.chain(lighting).chain(source_sky(map, model).into_iter().flatten()).collect()
}

/// Source's sky gives the `_ambient` of the first `light_environment` from all around, or else half of the sun's light.
fn source_sky(map: &MapFile, model: LightModel) -> Option<Properties> {
    let sun = map.entities.iter().find(|source| source.class() == "light_environment");
    let sun = sun.filter(|_| map.dialect == MapDialect::Source)?;
    let (sun_tint, sun_strength) = light_of(sun, map, model);
    let (tint, strength) = valve_light(sun, "_ambient", model).unwrap_or((sun_tint, sun_strength / 2.0));
    let light = tint * (strength as f32 / 255.0).max(0.0);
    // The sky is drawn in its colour too, so that is kept below white.
    let ambient = (light.max_element() * 2.0).clamp(1.0, 5.0);
    let colors = [SKY_COLOR, HORIZON_COLOR, GROUND_COLOR].map(|key| (key.name().into(), stored_color(light / ambient)));
    Some(colors.into_iter().chain([(AMBIENT.name().into(), thousandths(ambient).into())]).collect())
}

/// Names what the map asks of its light compiler and does not get.
pub(super) fn omissions(map: &MapFile, model: LightModel) -> Option<ReadError> {
    let has = |test: &dyn Fn(&MapEntity) -> bool| map.entities.iter().any(test);
    let has_key = |key: &str| has(&|source| source.get(key).is_some_and(|value| !["", "0"].contains(&value)));
    let is_sun = |source: &&MapEntity| match source.class() {
        "worldspawn" => is_set(source, "_sunlight"),
        class => class == "light_environment" || is_light(source) && is_set(source, "_sun"),
    };
    let others = [
        (
            has(&|source| !source.brushes.is_empty() && source.class() != "worldspawn" && is_set(source, "_minlight")),
            "_minlight on brushes",
        ),
        (has(&|source| is_light(source) && light_of(source, map, model).1 < 0.0), "negative lights"),
        (map.entities.iter().filter(is_sun).count() > 1, "all suns but the brightest"),
    ];
    let others = others.into_iter().filter(|(is_used, _)| *is_used).map(|(_, name)| name);
    let names = Vec::from_iter(IGNORED_KEYS.into_iter().filter(|key| has_key(key)).chain(others));
    (!names.is_empty()).then(|| ReadError::new(format!("light is baked without these: {}", names.join(", "))))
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

fn quake_curve(source: &MapEntity, world: Option<&MapEntity>, light: f64) -> Curve {
    let of_world = |key: &str| number(world?, key).filter(|number| *number > 0.0);
    let wait = number(source, "wait").filter(|wait| *wait > 0.0).unwrap_or(1.0) * of_world("_dist").unwrap_or(1.0);
    let (strength, metres) =
        (light / QUAKE_WHITE * of_world("_range").unwrap_or(0.5) * 2.0, 1.0 / wait / UNITS_PER_METRE);
    let inverse = |falloff| inverse_curve(falloff, strength, QUAKE_UNIT * metres, 0.015);
    match number(source, "delay").unwrap_or(0.0) as i64 {
        1 => inverse(Falloff::Inverse),
        2 => inverse(Falloff::InverseSquare),
        3 | 4 => inverse(Falloff::None),
        5 => {
            let (falloff, brightness, range, _) = inverse(Falloff::InverseSquare);
            (falloff, brightness, range, QUAKE_UNIT * metres)
        }
        _ => {
            let own = number(source, "_falloff").filter(|units| *units > 0.0);
            (Falloff::Linear, strength, own.map_or(light * metres, |units| units / UNITS_PER_METRE), 0.0)
        }
    }
}

/// Source's compiler fits a quadratic that halves the light at one distance. It leaves a 256th at the other only if
/// that is over 11 times as far, and else is close to the plain inverse square.
fn fitted_curve(source: &MapEntity, half_at: f64, strength: f64) -> Curve {
    let zero_at = number(source, "_zero_percent_distance").map(|units| units / UNITS_PER_METRE);
    let (zero_at, ratio) = (zero_at.filter(|zero_at| *zero_at >= half_at).unwrap_or(half_at * 2.0), 128f64.sqrt());
    // With more, it would start above its own strength.
    let radius = ((zero_at - ratio * half_at) / (ratio - 1.0)).clamp(0.0, half_at / (2f64.sqrt() - 1.0));
    let (falloff, brightness, range, _) =
        inverse_curve(Falloff::InverseSquare, strength / 2.0, half_at + radius, SOURCE_FAINTEST);
    (falloff, brightness, if is_set(source, "_hardfalloff") { zero_at } else { range }, radius)
}

/// By its distances, or else by the term of its attenuation that counts most where it has its own strength.
fn source_curve(source: &MapEntity, dialect: MapDialect, light: f64) -> Curve {
    if let Some(units) = number(source, "_fifty_percent_distance").filter(|units| *units > 0.0) {
        return fitted_curve(source, units / UNITS_PER_METRE, light / 255.0);
    }
    let term = |key: &str, scale: f64| number(source, key).unwrap_or(0.0) * scale;
    let [constant, linear] = [term("_constant_attn", 1.0), term("_linear_attn", SOURCE_UNIT)];
    let quadratic = term("_quadratic_attn", SOURCE_UNIT * SOURCE_UNIT);
    let falloff = match () {
        _ if dialect != MapDialect::Source || quadratic >= linear.max(constant) => Falloff::InverseSquare,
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

/// None for what is no light, or gives none where it stands.
pub(super) fn convert(source: &MapEntity, map: &MapFile, model: LightModel, position: DVec3) -> Option<Entity> {
    let is_elsewhere =
        surface_of(source).is_some() || ["_sunlight2", "_sunlight3"].iter().any(|key| is_set(source, key));
    if !is_light(source) || !source.brushes.is_empty() || is_elsewhere {
        return None;
    }
    let [pitch, yaw, _] =
        source.get("angles").and_then(map::numbers).unwrap_or([0.0, number(source, "angle").unwrap_or(0.0), 0.0]);
    let as_valve = direction(yaw, number(source, "pitch").filter(|pitch| *pitch != 0.0).unwrap_or(pitch));
    let sun = |toward: DVec3, white: f64| {
        let (tint, strength) = light_of(source, map, model);
        with_light(Entity::new("sun", facing(position, toward)), tint * (strength / white).max(0.0) as f32)
    };
    let target =
        source.get("target").and_then(|name| map.entities.iter().find(|other| other.get("targetname") == Some(name)));
    let aimed = target
        .and_then(|target| map::numbers(target.get("origin")?))
        .map(|origin| map_keys::position_of(origin) - position);
    let as_quake = aimed.or(mangle(source));
    match source.class() {
        "light_environment" => Some(sun(as_valve, 255.0)),
        _ if is_set(source, "_sun") => Some(sun(as_quake.unwrap_or(DVec3::NEG_Y), QUAKE_WHITE)),
        "light_spot" | "light_dynamic" => lamp(source, map, model, position, Some(aimed.unwrap_or(as_valve))),
        _ => lamp(source, map, model, position, as_quake),
    }
}

/// The texture over whose faces a light is to be copied.
pub(super) fn surface_of(source: &MapEntity) -> Option<&str> {
    source.get("_surface").filter(|texture| !texture.is_empty() && is_light(source))
}

pub(super) fn mangle(source: &MapEntity) -> Option<DVec3> {
    source.get("mangle").and_then(map::numbers).map(|[yaw, pitch, _]| direction(yaw, pitch))
}

/// A spot light if it has a direction. None for one that adds no light.
pub(super) fn lamp(
    source: &MapEntity,
    map: &MapFile,
    model: LightModel,
    position: DVec3,
    toward: Option<DVec3>,
) -> Option<Entity> {
    let (tint, strength) = light_of(source, map, model);
    let (falloff, brightness, range, radius) = match model {
        _ if strength <= 0.0 || is_set(source, "_nostaticlight") => return None,
        LightModel::Quake => quake_curve(source, world_of(map), strength),
        _ => source_curve(source, map.dialect, strength),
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
    let pattern = number(source, "style").and_then(|style| Pattern::of_style(style as usize));
    if let Some(pattern) = pattern.filter(|pattern| *pattern != Pattern::STEADY) {
        entity = entity.with(PATTERN_OF_LIGHT.name(), pattern.name());
    }
    let starts_dark =
        source.get("targetname").is_some() && number(source, "spawnflags").is_some_and(|flags| flags as i64 & 1 != 0);
    Some(if starts_dark { entity.with(ON.name(), false) } else { entity })
}

/// Valve's angles are from the axis, and Quake's from edge to edge.
fn with_cone(spot: Entity, source: &MapEntity) -> Entity {
    let angle = |key: &str| number(source, key).filter(|angle| *angle > 0.0);
    let (outer, inner) = match source.class() {
        "light_spot" | "light_dynamic" => {
            (angle("_cone").unwrap_or(45.0) * 2.0, angle("_inner_cone").map(|half| half * 2.0))
        }
        _ => (angle("angle").unwrap_or(40.0), angle("_softangle")),
    };
    let spot = spot.with(CONE.name(), outer.clamp(1.0, 160.0));
    match inner {
        Some(inner) => spot.with(SOFTNESS.name(), thousandths((1.0 - inner / outer).max(0.0) as f32)),
        None => spot,
    }
}

/// The sun that ericw-tools' keys on the world describe.
pub(super) fn sun_of_world(world: &MapEntity, model: LightModel, position: DVec3) -> Option<Entity> {
    let strength = number(world, "_sunlight").filter(|strength| *strength > 0.0)?;
    let mangle = ["_sunlight_mangle", "_sun_mangle"].iter().find_map(|key| map::numbers(world.get(key)?));
    let [yaw, pitch, _] = mangle.unwrap_or([0.0, -90.0, 0.0]);
    let light = color(world.get("_sunlight_color").and_then(map::numbers), model) * (strength / QUAKE_WHITE) as f32;
    Some(with_light(Entity::new("sun", facing(position, direction(yaw, pitch))), light))
}
