//! A map's lights as Transom's, by the formulas of ericw-tools and of Source's compiler. The keys are kept for export.

use glam::{DVec3, Vec3};
use transom_codecs::map::{self, MapDialect, MapEntity, MapFile, UNITS_PER_METRE};
use transom_core::component::{FALLOFF, ON, PATTERN_OF_LIGHT, RADIUS, RANGE};
use transom_core::texture::{linear_to_srgb, srgb_to_linear};
use transom_core::{Falloff, Pattern, Properties, Transform};
use transom_geometry::Camera;
use transom_level::Entity;
use transom_scene::lighting::{AMBIENT, BOUNCE, LIGHTING, LightModel, MIN_LIGHT};

use crate::map_keys;

/// Sets its colour and brightness from linear light.
pub(super) fn with_light(entity: Entity, light: Vec3) -> Entity {
    let most = if entity.class == "sun" { 10.0 } else { 10_000.0 };
    let (round, brightness) = (|number: f32| (f64::from(number) * 1e3).round() / 1e3, light.max_element().max(1e-6));
    let color = (light / brightness).to_array().map(|channel| round(linear_to_srgb(channel.max(0.0))));
    entity.with("color", color.to_vec()).with("brightness", round(brightness.min(most)))
}

fn number(source: &MapEntity, key: &str) -> Option<f64> {
    source.get(key).and_then(map::numbers).map(|[number]| number)
}

/// From 0 to 1 or from 0 to 255, with its brightest channel at 1. Quake's light stays in displayed values.
fn color(rgb: Option<[f64; 3]>, model: LightModel) -> Vec3 {
    let rgb = rgb.map(|rgb| DVec3::from(rgb).as_vec3()).filter(|rgb| rgb.max_element() > 0.0).unwrap_or(Vec3::ONE);
    let displayed = (rgb / rgb.max_element()).max(Vec3::ZERO);
    if model == LightModel::Quake { displayed } else { displayed.map(srgb_to_linear) }
}

/// The light at which Quake shows a texture as it is, once its compiler has halved it.
const QUAKE_WHITE: f64 = 256.0;
/// The distance at which Quake's inverse falloffs give a light's own strength, in units. Source's is the next.
const QUAKE_UNIT: f64 = 128.0;
const SOURCE_UNIT: f64 = 100.0;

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
        let ambient = of_world("_sunlight2").unwrap_or(0.0) / QUAKE_WHITE / 0.45;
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
    numbers.chain((model != LightModel::Bounced).then(|| (LIGHTING.name().into(), model.name().into()))).collect()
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

/// Of the three terms of its attenuation, the one that counts most where it has its own strength.
fn source_curve(source: &MapEntity, dialect: MapDialect, light: f64) -> Curve {
    let term = |key: &str, scale: f64| number(source, key).unwrap_or(0.0) * scale;
    let [constant, linear] = [term("_constant_attn", 1.0), term("_linear_attn", SOURCE_UNIT)];
    let quadratic = term("_quadratic_attn", SOURCE_UNIT * SOURCE_UNIT);
    let falloff = match () {
        _ if dialect != MapDialect::Source || quadratic >= linear.max(constant) => Falloff::InverseSquare,
        _ if linear >= constant => Falloff::Inverse,
        _ => Falloff::None,
    };
    inverse_curve(falloff, light / 255.0, SOURCE_UNIT / UNITS_PER_METRE, 0.003)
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

/// None for what is no light, or is a kind that has no likeness here.
pub(super) fn convert(source: &MapEntity, map: &MapFile, model: LightModel, position: DVec3) -> Option<Entity> {
    let (class, is_special) = (source.class(), ["_surface", "_sun"].iter().any(|key| source.get(key).is_some()));
    if !is_light(source) || !source.brushes.is_empty() || is_special {
        return None;
    }
    let valve = source.get("_light").and_then(map::numbers::<4>);
    let strength =
        valve.map(|numbers| numbers[3]).or(number(source, "light")).or(number(source, "_light")).unwrap_or(300.0);
    let tint = color(valve.map(|[r, g, b, _]| [r, g, b]).or(source.get("_color").and_then(map::numbers)), model);
    let [pitch, yaw, _] =
        source.get("angles").and_then(map::numbers).unwrap_or([0.0, number(source, "angle").unwrap_or(0.0), 0.0]);
    let as_valve = direction(yaw, number(source, "pitch").filter(|pitch| *pitch != 0.0).unwrap_or(pitch));
    if class == "light_environment" {
        return Some(with_light(
            Entity::new("sun", facing(position, as_valve)),
            tint * (strength as f32 / 255.0).max(0.0),
        ));
    }
    let (falloff, brightness, range, radius) = match model {
        _ if strength <= 0.0 => return None,
        LightModel::Quake => quake_curve(source, world_of(map), strength),
        _ => source_curve(source, map.dialect, strength),
    };
    let target =
        source.get("target").and_then(|name| map.entities.iter().find(|other| other.get("targetname") == Some(name)));
    let aimed = target
        .and_then(|target| map::numbers(target.get("origin")?))
        .map(|origin| map_keys::position_of(origin) - position);
    let beam = match class {
        "light_spot" | "light_dynamic" => {
            Some((aimed.unwrap_or(as_valve), number(source, "_cone").unwrap_or(45.0) * 2.0))
        }
        _ => {
            let mangle = source.get("mangle").and_then(map::numbers).map(|[yaw, pitch, _]| direction(yaw, pitch));
            aimed
                .or(mangle)
                .map(|toward| (toward, number(source, "angle").filter(|angle| *angle > 0.0).unwrap_or(40.0)))
        }
    };
    let entity = match beam {
        Some((toward, cone)) => {
            Entity::new("spot_light", facing(position, toward)).with("cone", cone.clamp(1.0, 160.0))
        }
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

/// The sun that ericw-tools' keys on the world describe.
pub(super) fn sun_of_world(world: &MapEntity, model: LightModel, position: DVec3) -> Option<Entity> {
    let strength = number(world, "_sunlight").filter(|strength| *strength > 0.0)?;
    let mangle = ["_sunlight_mangle", "_sun_mangle"].iter().find_map(|key| map::numbers(world.get(key)?));
    let [yaw, pitch, _] = mangle.unwrap_or([0.0, -90.0, 0.0]);
    let light = color(world.get("_sunlight_color").and_then(map::numbers), model) * (strength / QUAKE_WHITE) as f32;
    Some(with_light(Entity::new("sun", facing(position, direction(yaw, pitch))), light))
}
