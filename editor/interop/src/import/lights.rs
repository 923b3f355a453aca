//! A map's lights as Transom's. Its compiler's formulas are only approached, and the keys are kept for export.

use glam::{DVec3, Vec3};
use transom_codecs::map::{self, MapDialect, MapEntity, MapFile, UNITS_PER_METRE};
use transom_core::Transform;
use transom_core::texture::{linear_to_srgb, srgb_to_linear};
use transom_geometry::Camera;
use transom_level::Entity;

use crate::map_keys;

/// Sets its colour and brightness from linear light.
pub(super) fn with_light(entity: Entity, light: Vec3) -> Entity {
    let (round, brightness) = (|number: f32| (f64::from(number) * 1e3).round() / 1e3, light.max_element().max(1e-6));
    let color = (light / brightness).to_array().map(|channel| round(linear_to_srgb(channel.max(0.0))));
    entity.with("color", color.to_vec()).with("brightness", round(brightness.min(10.0)))
}

fn number(source: &MapEntity, key: &str) -> Option<f64> {
    source.get(key).and_then(map::numbers).map(|[number]| number)
}

/// From 0 to 1 or from 0 to 255, with its brightest channel at 1.
fn color(rgb: Option<[f64; 3]>) -> Vec3 {
    let rgb = rgb.map(|rgb| DVec3::from(rgb).as_vec3()).filter(|rgb| rgb.max_element() > 0.0).unwrap_or(Vec3::ONE);
    (rgb / rgb.max_element()).max(Vec3::ZERO).map(srgb_to_linear)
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
pub(super) fn convert(source: &MapEntity, map: &MapFile, position: DVec3) -> Option<Entity> {
    let (class, is_special) = (source.class(), ["_surface", "_sun"].iter().any(|key| source.get(key).is_some()));
    if !(class == "light" || class.starts_with("light_")) || !source.brushes.is_empty() || is_special {
        return None;
    }
    let valve = source.get("_light").and_then(map::numbers::<4>);
    let strength =
        valve.map(|numbers| numbers[3]).or(number(source, "light")).or(number(source, "_light")).unwrap_or(300.0);
    let tint = color(valve.map(|[r, g, b, _]| [r, g, b]).or(source.get("_color").and_then(map::numbers)));
    let [pitch, yaw, _] =
        source.get("angles").and_then(map::numbers).unwrap_or([0.0, number(source, "angle").unwrap_or(0.0), 0.0]);
    let as_valve = direction(yaw, number(source, "pitch").filter(|pitch| *pitch != 0.0).unwrap_or(pitch));
    if class == "light_environment" {
        return Some(with_light(
            Entity::new("sun", facing(position, as_valve)),
            tint * (strength as f32 / 300.0).clamp(0.3, 1.5),
        ));
    }
    // The range in units, and the brightness beside the light.
    let (range, brightness) = match (map.dialect, number(source, "delay").unwrap_or(0.0) as i64) {
        _ if strength <= 0.0 => return None,
        _ if valve.is_some() => (48.0 * strength.sqrt(), (strength / 120.0).sqrt()),
        (MapDialect::Quake3, _) => (40.0 * strength.sqrt(), (strength / 100.0).sqrt()),
        (_, 1) => ((strength * 4.0).min(1200.0), strength / 70.0),
        (_, 2 | 5) => (40.0 * strength.sqrt(), strength / 70.0),
        (_, 3 | 4) => (1000.0, (strength / 128.0).powi(2)),
        _ => (strength * 1.3, (strength / 140.0).powi(2)),
    };
    let range = range / number(source, "wait").filter(|wait| *wait > 0.0).unwrap_or(1.0) / UNITS_PER_METRE;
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
    let entity = with_light(entity, tint * brightness.min(6.0) as f32)
        .with("range", ((range * 100.0).round() / 100.0).clamp(0.1, 500.0));
    let starts_dark =
        source.get("targetname").is_some() && number(source, "spawnflags").is_some_and(|flags| flags as i64 & 1 != 0);
    Some(if starts_dark { entity.with("on", false) } else { entity })
}

/// The sun that ericw-tools' keys on the world describe.
pub(super) fn sun_of_world(world: &MapEntity, position: DVec3) -> Option<Entity> {
    let strength = number(world, "_sunlight").filter(|strength| *strength > 0.0)?;
    let mangle = ["_sunlight_mangle", "_sun_mangle"].iter().find_map(|key| map::numbers(world.get(key)?));
    let [yaw, pitch, _] = mangle.unwrap_or([0.0, -90.0, 0.0]);
    let light = color(world.get("_sunlight_color").and_then(map::numbers)) * (strength as f32 / 150.0).clamp(0.3, 2.5);
    Some(with_light(Entity::new("sun", facing(position, direction(yaw, pitch))), light))
}
