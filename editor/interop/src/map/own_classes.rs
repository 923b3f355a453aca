//! Transom's and a project's own classes in a map, which holds only text. Wires are written as Source's outputs are.

use glam::DVec3;
use transom_codecs::map::numbers;
use transom_core::{ClassSchema, Id, Properties, PropertyKind, Value};
use transom_level::{Entity, Level, MAX_DELAY, Names, Target, Wire};

use crate::map_keys::{self, Facing};

/// In metres, along its own axes.
const SCALE: &str = "_scale";
/// Of an entity with brushes. A compiler would move those by an `origin`.
const PIVOT: &str = "_pivot";
const SPECIAL_TARGETS: [(&str, Target); 3] =
    [("!self", Target::Itself), ("!activator", Target::Activator), ("!player", Target::Player)];

/// With its wires, its links and all of its transform among its properties.
pub(super) fn spelt_out(entity: &Entity, is_point: bool, level: &Level) -> Entity {
    let name_of = |id: Id| level.get(id).map_or("", |object| &object.name);
    let (mut keys, transform) = (entity.properties.clone(), entity.transform);
    keys.extend(entity.links().map(|(key, id)| (key.into(), name_of(id).into())));
    let output = |Wire { output, to, input, value, delay, limit, .. }: &Wire| {
        let special = SPECIAL_TARGETS.iter().find(|(_, target)| target == to).map_or("", |(name, _)| name);
        let target = match to {
            Target::Id(id) => name_of(*id),
            Target::Name(name) => name,
            _ => special,
        };
        let times = if *limit == 0 { -1 } else { i64::from(*limit) };
        let separator = if target.contains(',') { "\x1b" } else { "," };
        Value::from([output.clone(), [target, input, value, &delay.to_string(), &times.to_string()].join(separator)])
    };
    if !entity.wires.is_empty() {
        keys.insert(map_keys::CONNECTIONS.into(), entity.wires.iter().map(output).collect());
    }
    // An `angle` would lose its roll.
    let facing = Facing::of(&entity.class, &keys);
    if !is_point && ![DVec3::ZERO, facing.rotation(&keys)].contains(&transform.rotation) {
        facing.store(&mut keys, &transform, false);
    }
    if transform.scale != DVec3::ONE {
        keys.insert(SCALE.into(), map_keys::spaced(transform.scale.into()).into());
    }
    if !is_point && transform.position != DVec3::ZERO && !keys.contains_key("origin") {
        keys.insert(PIVOT.into(), map_keys::spaced(map_keys::origin_of(transform.position).into()).into());
    }
    Entity { properties: keys, ..Entity::new(&entity.class, transform) }
}

/// Target, input, value, delay and times.
pub(super) fn connection_fields(text: &str) -> Option<[String; 5]> {
    let fields = Vec::from_iter(text.split(if text.contains('\x1b') { '\x1b' } else { ',' }));
    let [target, input, value @ .., delay, times] = &fields[..] else { return None };
    Some([target, input, value.join(",").as_str(), delay, times].map(str::to_owned))
}

fn wire(output: &str, text: &str) -> Option<Wire> {
    let [target, input, value, delay, times] = connection_fields(text)?;
    let special = SPECIAL_TARGETS.into_iter().find(|(name, _)| *name == target);
    let delay = numbers(&delay).map_or(0.0, |[seconds]| seconds.clamp(0.0, MAX_DELAY));
    let to = special.map_or(Target::Name(target), |(_, target)| target);
    Some(Wire { value, delay, limit: times.parse().unwrap_or(0), ..Wire::new(output, to, &input) })
}

/// The other way round.
pub(crate) fn restore(entity: &mut Entity, class: &ClassSchema, names: &Names, is_point: bool) {
    let Entity { properties: keys, transform, wires, .. } = entity;
    let mut take = |key: &str| numbers::<3>(keys.remove(key)?.as_str()?);
    let scale = take(SCALE).map_or(DVec3::ONE, DVec3::from);
    let position = take(PIVOT).map_or(transform.position, map_keys::position_of);
    let is_turned =
        ["angle", "angles"].iter().filter(|key| class.property(key).is_none() && keys.remove(**key).is_some());
    let rotation = if is_turned.count() > 0 || is_point { transform.rotation } else { DVec3::ZERO };
    *transform = Some(transom_core::Transform { position, rotation, scale })
        .filter(|own| own.check().is_ok())
        .unwrap_or(*transform);
    for output in class.outputs.iter().map(|output| &output.name) {
        let is_wire = |value: &Value| value.as_str().and_then(|text| wire(output, text));
        let found = keys.get(output).map(|value| value.as_array().map_or(std::slice::from_ref(value), Vec::as_slice));
        if let Some(found) = found.and_then(|values| values.iter().map(is_wire).collect::<Option<Vec<_>>>()) {
            wires.extend(found);
            keys.remove(output);
        }
    }
    restore_types(keys, class, names);
}

pub(crate) fn restore_types(keys: &mut Properties, class: &ClassSchema, names: &Names) {
    for property in &class.properties {
        let Some(text) = keys.get(&property.name).and_then(Value::as_str) else { continue };
        let typed = match property.kind {
            PropertyKind::Object(_) | PropertyKind::Stored(_) => {
                Some(names.matching(text).first().map_or(Value::Null, |id| id.to_value()))
            }
            PropertyKind::Flag if ["0", "1"].contains(&text) => Some((text == "1").into()),
            _ => [text.parse().ok(), numbers::<3>(text).map(|numbers| numbers.to_vec().into())]
                .into_iter()
                .flatten()
                .find(|value: &Value| !value.is_string() && property.accepts(value)),
        };
        keys.extend(typed.map(|value| (property.name.clone(), value)));
    }
}
