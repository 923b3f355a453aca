//! How a map's entities name one another: connecting two, and following a new name.

use std::collections::{BTreeMap, BTreeSet, HashSet};
use std::sync::Arc;

use transom_core::{Id, Properties, Value};
use transom_level::{Entity, Level, Object, Target};

use super::keys::Keys;
use super::{Map, Rules};
use crate::game::Engine;
use crate::map_keys;

/// Beside those that a class's definition says name an entity.
const NAMING_KEYS: [&str; 11] = [
    "target",
    "target2",
    "target3",
    "target4",
    "killtarget",
    "pathtarget",
    "combattarget",
    "deathtarget",
    "master",
    "parentname",
    "filtername",
];
/// Half-Life's. Each of its keys is a name, with a delay.
pub(super) const MULTI_MANAGER: &str = "multi_manager";

/// What connecting two of a map's entities changes.
#[derive(Clone, Debug, PartialEq)]
pub struct KeyConnection {
    /// The sender first.
    pub objects: [(Id, Object); 2],
    pub label: String,
}

/// One that no entity has or targets.
fn unused_name(level: &Level, taken: &HashSet<String>) -> String {
    let texts = level.objects.values().filter_map(|object| Some((&object.name, object.entity()?)));
    let texts =
        texts.flat_map(|(name, entity)| entity.properties.values().filter_map(Value::as_str).chain([name.as_str()]));
    let used = HashSet::<&str>::from_iter(texts);
    (1..)
        .map(|number| format!("t{number}"))
        .find(|name| !used.contains(name.as_str()) && !taken.contains(name))
        .unwrap_or_default()
}

/// None unless the first is one of the game's entities, and the second an entity too.
pub fn plan_connection(Map { level, rules, .. }: Map, from: Id, to: Id) -> Option<KeyConnection> {
    let [mut sender, mut receiver] = [Object::clone(level.get(from)?), Object::clone(level.get(to)?)];
    let (keys, receiving_class) = (Keys::of(&sender), receiver.entity()?.class.clone());
    let entity = sender.entity_mut().filter(|entity| rules.own_class(&entity.class).is_none())?;
    let is_source = rules.format.engine == Engine::Source;
    if receiver.name.is_empty() {
        // All that share a name are fired together, so what it fires already stays connected.
        let shared = Some(keys.text("target")).filter(|name| !name.is_empty() && !is_source);
        receiver.name = shared.map_or_else(|| unused_name(level, &HashSet::new()), str::to_owned);
    }
    let (name, definition) = (receiver.name.as_str(), rules.definitions.class(&entity.class));
    let output = definition.and_then(|class| class.outputs().first().copied()).filter(|_| is_source);
    let label = if let Some(output) = output {
        let input = rules.definitions.class(&receiving_class).and_then(|class| class.inputs().first().copied());
        let input = input.map_or("Use", |input| &input.name);
        let all = entity.properties.entry(map_keys::CONNECTIONS.into()).or_insert(Value::Array(Vec::new()));
        all.as_array_mut()?.push([output.name.clone(), format!("{name},{input},,0,-1")].into());
        format!("{} → {input}", output.name)
    } else if entity.class == MULTI_MANAGER {
        entity.properties.entry(name.into()).or_insert("0".into());
        format!("fires {name}")
    } else {
        let is_defined = |key: &&str| *key == "target" || definition.is_some_and(|class| class.key(key).is_some());
        let is_free = |key: &&str| ["", name].contains(&keys.text(key));
        let key = NAMING_KEYS[..4].iter().copied().filter(is_defined).find(is_free).unwrap_or("target");
        entity.properties.insert(key.into(), name.into());
        format!("{key} → {name}")
    };
    Some(KeyConnection { objects: [(from, sender), (to, receiver)], label })
}

fn rename_targets(entity: &mut Entity, rules: &Rules, renamed: &BTreeMap<&str, &str>) {
    let definition = rules.definitions.class(&entity.class);
    let names_entity = |key: &str| {
        NAMING_KEYS.contains(&key.to_lowercase().as_str())
            || definition.and_then(|class| class.key(key)).is_some_and(|key| key.value_type.starts_with("target_d"))
    };
    // The name may be followed by more: an input, or the number that tells two keys apart.
    let follow = |text: &str, ends: &[char]| {
        let (name, rest) = text.split_at(text.find(ends).unwrap_or(text.len()));
        renamed.get(name).map_or_else(|| text.to_owned(), |new| format!("{new}{rest}"))
    };
    let follow_value = |value: &mut Value, ends: &[char]| {
        if let Value::String(text) = value {
            *text = follow(text, ends);
        }
    };
    for (key, value) in &mut entity.properties {
        match value {
            Value::Array(pairs) if key == map_keys::CONNECTIONS => {
                pairs
                    .iter_mut()
                    .filter_map(|pair| pair.get_mut(1))
                    .for_each(|value| follow_value(value, &[',', '\x1b']));
            }
            Value::Array(values) if names_entity(key) => values.iter_mut().for_each(|value| follow_value(value, &[])),
            _ if names_entity(key) => follow_value(value, &[]),
            _ => {}
        }
    }
    if entity.class == MULTI_MANAGER {
        let keys = std::mem::take(&mut entity.properties).into_iter();
        entity.properties = Properties::from_iter(keys.map(|(key, value)| (follow(&key, &['#']), value)));
    }
    for wire in &mut entity.wires {
        if let Target::Name(name) = &mut wire.to {
            *name = follow(name, &[]);
        }
    }
}

/// What else must change after a step that has replaced these objects. Keys follow a name that no entity has any
/// more, and an entity that a wire or a link reaches gets a name, since a map has no ids.
pub fn follow_names(Map { level, rules, .. }: Map, before: &[(Id, Option<Arc<Object>>)]) -> Vec<(Id, Object)> {
    let entities = || level.objects.iter().filter(|(_, object)| object.entity().is_some());
    let (mut renamed, mut reached) = (BTreeMap::new(), BTreeSet::new());
    for (id, old) in before {
        let Some((object, entity)) = level.get(*id).and_then(|object| Some((object, object.entity()?))) else {
            continue;
        };
        let old_name = old.as_ref().map(|old| old.name.as_str());
        renamed.extend(
            old_name
                .filter(|old| *old != object.name && !old.is_empty() && !object.name.is_empty())
                .zip(Some(object.name.as_str())),
        );
        let wired = entity.wires.iter().filter_map(|wire| if let Target::Id(id) = wire.to { Some(id) } else { None });
        reached.extend(wired.chain(entity.links().map(|(_, id)| id)));
    }
    let mut changed = BTreeMap::new();
    if !renamed.is_empty() {
        for (_, object) in entities() {
            renamed.remove(object.name.as_str());
        }
        for (id, old) in entities() {
            let mut object = Object::clone(old);
            object.entity_mut().into_iter().for_each(|entity| rename_targets(entity, rules, &renamed));
            changed.extend((object != **old).then_some((*id, object)));
        }
    }
    let mut taken = HashSet::new();
    for (id, old) in reached.into_iter().filter_map(|id| Some((id, level.get(id)?))) {
        if old.name.is_empty() && rules.format.alignment.is_some() {
            let name = unused_name(level, &taken);
            changed.entry(id).or_insert_with(|| Object::clone(old)).name.clone_from(&name);
            taken.insert(name);
        }
    }
    changed.into_iter().collect()
}
