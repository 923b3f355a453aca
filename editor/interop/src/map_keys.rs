//! Between a map's keys and an entity's properties, in both directions, so that a round trip changes nothing.

use glam::{DQuat, DVec3, EulerRot};
use transom_codecs::map::{MapEntity, UNITS_PER_METRE, Z_UP_TO_Y_UP, numbers};
use transom_core::{Properties, ReadError, Transform, Value};
use transom_level::Entity;

/// The level setting that holds the world's keys.
pub const WORLD: &str = "worldspawn";
/// The level setting that says how many units above the feet the game puts a player start's origin.
pub const START_HEIGHT: &str = "map_start_height";
/// Marks an entity that the import added, and that an export therefore leaves out.
pub const ADDED: &str = "added_by_import";
/// The property that holds all the keys of an entity that the import turned into one of Transom's classes.
pub const IMPORTED: &str = "imported";
/// The field of a face that holds Quake 2's contents, flags and value.
pub const FLAGS: &str = "flags";
pub const DETAIL_BIT: i64 = 0x800_0000;
const CONNECTIONS: &str = "connections";

/// A key that repeats becomes a list.
pub fn properties(source: &MapEntity, left_out: &[&str]) -> Properties {
    let mut properties = Properties::new();
    for (key, value) in source.keys.iter().filter(|(key, _)| !left_out.contains(&key.as_str())) {
        match properties.get_mut(key) {
            Some(Value::Array(values)) => values.push(value.as_str().into()),
            Some(first) => *first = vec![first.take(), value.as_str().into()].into(),
            None => drop(properties.insert(key.clone(), value.as_str().into())),
        }
    }
    if !source.connections.is_empty() {
        properties.insert(
            CONNECTIONS.into(),
            source.connections.iter().map(|(output, value)| vec![output.as_str(), value]).collect(),
        );
    }
    properties
}

pub fn of_properties(class: &str, properties: &Properties) -> MapEntity {
    let text = |value: &Value| value.as_str().map_or_else(|| value.to_string(), str::to_owned);
    let mut entity = MapEntity { keys: vec![("classname".into(), class.into())], ..MapEntity::default() };
    for (key, value) in properties {
        match value.as_array() {
            Some(pairs) if key == CONNECTIONS => {
                entity.connections.extend(pairs.iter().map(|pair| (text(&pair[0]), text(&pair[1]))))
            }
            Some(values) if values.iter().all(Value::is_string) => {
                entity.keys.extend(values.iter().map(|value| (key.clone(), text(value))))
            }
            Some(values) => entity.keys.push((key.clone(), values.iter().map(text).collect::<Vec<_>>().join(" "))),
            None => entity.keys.push((key.clone(), text(value))),
        }
    }
    entity
}

/// Pitch, yaw and roll as a turn of Transom's axes.
pub fn turn_of([pitch, yaw, roll]: [f64; 3]) -> DQuat {
    let axes = DQuat::from_mat3(&Z_UP_TO_Y_UP);
    axes * DQuat::from_euler(EulerRot::ZYX, yaw.to_radians(), pitch.to_radians(), roll.to_radians()) * axes.inverse()
}

/// An entity faces its own -Z in Transom, and +X in a map.
fn facing() -> DQuat {
    DQuat::from_rotation_y(-std::f64::consts::FRAC_PI_2)
}

/// The rotation that the keys `angles` and `angle` give.
pub fn rotation_of(properties: &Properties) -> DVec3 {
    let text = |key: &str| properties.get(key).and_then(Value::as_str);
    let yaw = text("angle").and_then(numbers).map(|[angle]| match angle {
        -1.0 => [-90.0, 0.0, 0.0],
        -2.0 => [90.0, 0.0, 0.0],
        yaw => [0.0, yaw, 0.0],
    });
    let mut transform = Transform::default();
    transform.set_orientation(turn_of(text("angles").and_then(numbers).or(yaw).unwrap_or_default()) * facing());
    transform.rotation
}

pub fn position_of(origin: [f64; 3]) -> DVec3 {
    Z_UP_TO_Y_UP * DVec3::from(origin) / UNITS_PER_METRE + 0.0
}

/// Every key is kept but for those that the transform and the name now hold. One that should be numbers and is
/// not leaves a warning, and keeps its text.
pub fn entity(source: &MapEntity, left_out: &[&str], warnings: &mut Vec<ReadError>) -> (String, Entity) {
    let mut entity =
        Entity { properties: properties(source, left_out), ..Entity::new(source.class(), Transform::default()) };
    let counts =
        [("origin", 3), ("angles", 3), ("angle", 1), ("delay", 1), ("wait", 1), ("speed", 1), ("spawnflags", 1)];
    for (key, count, text) in counts.into_iter().filter_map(|(key, count)| Some((key, count, source.get(key)?))) {
        if !text.is_empty()
            && !text.contains('$')
            && transom_codecs::map::all_numbers(text).is_none_or(|numbers| numbers.len() != count)
        {
            let wanted = if count == 1 { "a number" } else { "three numbers" };
            warnings.push(ReadError::at_line(
                source.line,
                format!("{key} \"{text:.80}\" of {} is not {wanted}; the text is kept", entity.class),
            ));
        }
    }
    let origin = source.get("origin").and_then(|text| numbers(&text.replace(',', ".")));
    entity.transform = Transform {
        rotation: rotation_of(&entity.properties),
        ..Transform::at(origin.map_or(DVec3::ZERO, position_of))
    };
    if source.brushes.is_empty() && source.get("origin").and_then(numbers::<3>).is_some() {
        entity.properties.remove("origin");
    }
    entity.properties.remove("classname");
    let is_single = entity.properties.get("targetname").and_then(Value::as_str).is_some_and(|name| !name.is_empty());
    let name = is_single.then(|| entity.properties.remove("targetname")).flatten();
    (name.as_ref().and_then(Value::as_str).unwrap_or_default().into(), entity)
}

/// An entity with brushes has no origin of its own, since those are in world coordinates.
pub fn of_entity(entity: &Entity, name: &str, is_point: bool, settings: &Properties) -> MapEntity {
    if let Some(imported) = entity.properties.get(IMPORTED).and_then(Value::as_object) {
        let mut properties: Properties = imported.clone().into_iter().filter(|(key, _)| key != IMPORTED).collect();
        let class = properties.remove("classname");
        let transform = Transform { rotation: rotation_of(&properties), ..entity.transform };
        let original = Entity {
            properties,
            ..Entity::new(class.as_ref().and_then(Value::as_str).unwrap_or(&entity.class), transform)
        };
        return of_entity(&original, name, is_point, settings);
    }
    let (mut properties, is_start) = (entity.properties.clone(), entity.class == "player_start");
    properties.retain(|_, value| transom_core::Id::of_value(value).is_none());
    let spaced = |numbers: DVec3| Value::from((numbers + 0.0).to_array().map(|number| number.to_string()).join(" "));
    if !name.is_empty() {
        properties.insert("targetname".into(), name.into());
    }
    let kept_origin =
        properties.get("origin").and_then(Value::as_str).and_then(|text| numbers(&text.replace(',', ".")));
    let is_as_kept =
        properties.contains_key("origin") && kept_origin.map_or(DVec3::ZERO, position_of) == entity.transform.position;
    if is_point && !is_as_kept {
        let lift = if is_start { settings.get(START_HEIGHT).and_then(Value::as_f64).unwrap_or(24.0) } else { 0.0 };
        properties.insert(
            "origin".into(),
            spaced(Z_UP_TO_Y_UP.transpose() * entity.transform.position * UNITS_PER_METRE + DVec3::Z * lift),
        );
    }
    // Brushes that were only tied together face nowhere, and an angle would make a trigger one-way.
    let faces_nowhere = !is_point
        && entity.transform.rotation == DVec3::ZERO
        && rotation_of(&properties) == rotation_of(&Properties::new());
    if rotation_of(&properties) != entity.transform.rotation && !faces_nowhere {
        let axes = DQuat::from_mat3(&Z_UP_TO_Y_UP);
        let (yaw, pitch, roll) =
            (axes.inverse() * entity.transform.orientation() * facing().inverse() * axes).to_euler(EulerRot::ZYX);
        let angles = DVec3::new(pitch, yaw, roll).map(|angle| (angle.to_degrees() * 1e4).round() / 1e4);
        let is_level = angles.x == 0.0 && angles.z == 0.0 && !properties.contains_key("angles");
        properties.remove("angle");
        match is_level {
            true => properties.insert("angle".into(), angles.y.rem_euclid(360.0).to_string().into()),
            false => properties.insert("angles".into(), spaced(angles)),
        };
    }
    of_properties(if is_start { "info_player_start" } else { &entity.class }, &properties)
}
