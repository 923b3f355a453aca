//! Wires between entities, and the other ways in which one object names another.

use std::collections::HashMap;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use transom_core::json::is_default;
use transom_core::{Id, Properties, Unknown};

use crate::tree::{MAX_DEPTH, MAX_MEMBERS};
use crate::{Entity, Kind, Object, Prefabs};

pub const MAX_DELAY: f64 = 86_400.0;

/// When its entity fires `output`, it sends `input` to `to`.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Wire {
    pub output: String,
    pub to: Target,
    pub input: String,
    /// Empty passes on the output's own value.
    #[serde(default, skip_serializing_if = "is_default")]
    pub value: String,
    /// In seconds.
    #[serde(default, skip_serializing_if = "is_default")]
    pub delay: f64,
    /// How often it may fire; 0 for no limit.
    #[serde(default, skip_serializing_if = "is_default")]
    pub limit: u32,
    #[serde(flatten)]
    pub unknown: Unknown,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Target {
    Id(Id),
    /// Every entity of this name, in any letter case. A `*` stands for any text.
    Name(String),
    #[serde(rename = "self")]
    Itself,
    /// Whoever set off the chain of events, such as the prop that entered a trigger.
    Activator,
    Player,
}

impl Wire {
    pub fn new(output: &str, to: Target, input: &str) -> Self {
        let (value, unknown) = Default::default();
        Self { output: output.into(), to, input: input.into(), value, delay: 0.0, limit: 0, unknown }
    }

    pub(crate) fn check(&self) -> Result<(), &'static str> {
        if (0.0..=MAX_DELAY).contains(&self.delay) { Ok(()) } else { Err("a wire's delay must be from 0 to a day") }
    }
}

impl Entity {
    pub fn wired(mut self, wire: Wire) -> Self {
        self.wires.push(wire);
        self
    }

    /// The objects that its properties name, by property.
    pub fn links(&self) -> impl Iterator<Item = (&str, Id)> {
        self.properties.iter().filter_map(|(key, value)| Some((key.as_str(), Id::of_value(value)?)))
    }

    pub fn link(&self, property: &str) -> Option<Id> {
        Id::of_value(self.properties.get(property)?)
    }

    pub fn retarget(&mut self, renamed: &HashMap<Id, Id>) {
        retarget(&mut self.wires, [&mut self.properties], renamed);
    }
}

fn retarget<'a>(
    wires: impl IntoIterator<Item = &'a mut Wire>,
    properties: impl IntoIterator<Item = &'a mut Properties>,
    renamed: &HashMap<Id, Id>,
) {
    for wire in wires {
        if let Target::Id(id) = &mut wire.to {
            *id = *renamed.get(id).unwrap_or(id);
        }
    }
    for value in properties.into_iter().flat_map(Properties::values_mut) {
        if let Some(id) = Id::of_value(value).and_then(|id| renamed.get(&id)) {
            *value = id.to_value();
        }
    }
}

impl Object {
    /// Whether it has wires or properties that may name other objects.
    pub fn has_links(&self) -> bool {
        match &self.kind {
            Kind::Entity(entity) => !entity.wires.is_empty() || entity.links().next().is_some(),
            Kind::Prefab(instance) => !instance.wires.is_empty() || !instance.overrides.is_empty(),
            _ => false,
        }
    }

    /// Makes its wires and properties name the new ids of objects.
    pub fn retarget(&mut self, renamed: &HashMap<Id, Id>) {
        match &mut self.kind {
            Kind::Entity(entity) => entity.retarget(renamed),
            Kind::Prefab(it) => retarget(it.wires.values_mut().flatten(), it.overrides.values_mut(), renamed),
            _ => {}
        }
    }
}

/// From old ids to new ones, for some objects and for the members of the prefab instances among them.
pub fn renaming<'a>(
    objects: impl IntoIterator<Item = (Id, Id, &'a Object)>,
    prefabs: &impl Prefabs,
) -> HashMap<Id, Id> {
    fn add(old: Id, new: Id, object: &Object, depth: usize, prefabs: &impl Prefabs, into: &mut HashMap<Id, Id>) {
        into.insert(old, new);
        let Some(instance) = object.instance() else { return };
        // Such an instance is never expanded, so nothing can name its members.
        if depth == MAX_DEPTH || prefabs.prefab_size(&instance.prefab) > MAX_MEMBERS {
            return;
        }
        for (own, member) in &prefabs.prefab(&instance.prefab).objects {
            add(old.member(*own), new.member(*own), member, depth + 1, prefabs, into);
        }
    }
    let mut renamed = HashMap::new();
    for (old, new, object) in objects {
        add(old, new, object, 0, prefabs, &mut renamed);
    }
    renamed
}
