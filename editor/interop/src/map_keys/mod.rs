//! Between a map's keys and an entity's properties, in both directions, so that a round trip changes nothing.

mod facing;

use glam::DVec3;
use transom_codecs::map::{MapEntity, UNITS_PER_METRE, Z_UP_TO_Y_UP, numbers};
use transom_core::{Properties, ReadError, Transform, Value};
use transom_level::{Entity, Placement};

pub use self::facing::{Facing, turn_of};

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
/// The property that holds Source's outputs, each with its value.
pub const CONNECTIONS: &str = "connections";
/// The class that a placed model goes by.
pub const MODEL_CLASS: &str = "misc_model";

/// In any letter case. Of a key that repeats, the last, as compilers take it.
pub fn text_of<'a>(keys: &'a Properties, key: &str) -> Option<&'a str> {
    let value = keys.get(key).or_else(|| Some(keys.iter().find(|(name, _)| name.eq_ignore_ascii_case(key))?.1))?;
    value.as_array().map_or(Some(value), |values| values.last())?.as_str()
}

pub fn spaced<const N: usize>(numbers: [f64; N]) -> String {
    numbers.map(|number| (number + 0.0).to_string()).join(" ")
}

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

/// The rotation that the keys `angles` and `angle` give.
pub fn rotation_of(keys: &Properties) -> DVec3 {
    Facing::Angles.rotation(keys)
}

pub fn position_of(origin: [f64; 3]) -> DVec3 {
    Z_UP_TO_Y_UP * DVec3::from(origin) / UNITS_PER_METRE + 0.0
}

pub fn origin_of(position: DVec3) -> DVec3 {
    Z_UP_TO_Y_UP.transpose() * position * UNITS_PER_METRE
}

/// A decimal comma is understood.
fn position_in(keys: &Properties) -> Option<DVec3> {
    text_of(keys, "origin").and_then(|text| numbers(&text.replace(',', "."))).map(position_of)
}

/// After one of its keys has been edited: those for facing and for a pivot say the same as its transform.
pub fn follow_key(entity: &mut Entity, key: &str) {
    if ["angle", "angles", "mangle", "pitch", "movedir", "pushdir"].contains(&key) {
        entity.transform.rotation = Facing::of(&entity.class, &entity.properties).rotation(&entity.properties);
    } else if let Some(position) = position_in(&entity.properties).filter(|_| key == "origin") {
        entity.transform.position = position;
    }
}

/// The other way round. A point's origin is no key of it.
pub fn follow_transform(entity: &mut Entity, has_brushes: bool) {
    let Entity { class, transform, properties: keys, .. } = entity;
    let facing = Facing::of(class, keys);
    if facing.rotation(keys) != transform.rotation && facing.can_turn(class, keys, has_brushes) {
        facing.store(keys, transform, has_brushes);
    }
    if position_in(keys).is_some_and(|position| position != transform.position) {
        keys.insert("origin".into(), spaced(origin_of(transform.position).into()).into());
    }
}

pub fn entity_of_model(placement: &Placement) -> Entity {
    let (transform, scale) = (Transform { scale: DVec3::ONE, ..placement.transform }, placement.transform.scale);
    let entity = Entity::new(MODEL_CLASS, transform).with("model", placement.model.as_str());
    match scale {
        DVec3::ONE => entity,
        _ if scale == DVec3::splat(scale.x) => entity.with("modelscale", spaced([scale.x])),
        _ => entity.with("modelscale_vec", spaced([scale.x, scale.z, scale.y])),
    }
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
    entity.transform = Transform {
        rotation: Facing::of(&entity.class, &entity.properties).rotation(&entity.properties),
        ..Transform::at(position_in(&entity.properties).unwrap_or_default())
    };
    let is_point = source.brushes.is_empty() && source.patches.is_empty();
    if is_point && source.get("origin").and_then(numbers::<3>).is_some() {
        entity.properties.retain(|key, _| !key.eq_ignore_ascii_case("origin"));
    }
    let name = source.get("targetname").unwrap_or_default();
    let is_held =
        |key: &str| key.eq_ignore_ascii_case("classname") || key.eq_ignore_ascii_case("targetname") && !name.is_empty();
    entity.properties.retain(|key, _| !is_held(key));
    (name.into(), entity)
}

/// An entity with brushes has no origin of its own, since those are in world coordinates.
pub fn of_entity(entity: &Entity, name: &str, is_point: bool, settings: &Properties) -> MapEntity {
    if let Some(imported) = entity.properties.get(IMPORTED).and_then(Value::as_object) {
        let mut properties: Properties = imported.clone().into_iter().filter(|(key, _)| key != IMPORTED).collect();
        let class = properties.remove("classname");
        let class = class.as_ref().and_then(Value::as_str).unwrap_or(&entity.class);
        let transform =
            Transform { rotation: Facing::of(class, &properties).rotation(&properties), ..entity.transform };
        return of_entity(&Entity { properties, ..Entity::new(class, transform) }, name, is_point, settings);
    }
    let (mut properties, is_start) = (entity.properties.clone(), entity.class == "player_start");
    properties.retain(|_, value| transom_core::Id::of_value(value).is_none());
    if !name.is_empty() {
        properties.insert("targetname".into(), name.into());
    }
    let is_as_kept =
        properties.contains_key("origin") && position_in(&properties).unwrap_or_default() == entity.transform.position;
    if is_point && !is_as_kept {
        let lift = if is_start { settings.get(START_HEIGHT).and_then(Value::as_f64).unwrap_or(24.0) } else { 0.0 };
        properties
            .insert("origin".into(), spaced((origin_of(entity.transform.position) + DVec3::Z * lift).into()).into());
    }
    let facing = Facing::of(&entity.class, &properties);
    let is_told =
        [facing, Facing::Angles].iter().any(|facing| facing.rotation(&properties) == entity.transform.rotation);
    // Brushes that were only tied together face nowhere, and an angle would make a trigger one-way.
    let faces_nowhere = !is_point
        && entity.transform.rotation == DVec3::ZERO
        && facing.rotation(&properties) == facing.rotation(&Properties::new());
    if !is_told && !faces_nowhere {
        facing.store(&mut properties, &entity.transform, !is_point);
    }
    of_properties(if is_start { "info_player_start" } else { &entity.class }, &properties)
}
