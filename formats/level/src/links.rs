//! The ways in which one object names another, and following them to new ids.

use std::collections::HashMap;

use transom_core::{Id, Properties};

use crate::{Entity, Kind, Object, Target, Wire};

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
        retarget(&mut self.wires, [&mut self.properties], &|id| *renamed.get(&id).unwrap_or(&id));
    }
}

fn retarget<'a>(
    wires: impl IntoIterator<Item = &'a mut Wire>,
    properties: impl IntoIterator<Item = &'a mut Properties>,
    renamed: &dyn Fn(Id) -> Id,
) {
    for wire in wires {
        if let Target::Id(id) = &mut wire.to {
            *id = renamed(*id);
        }
    }
    for value in properties.into_iter().flat_map(Properties::values_mut) {
        if let Some(id) = Id::of_value(value).and_then(|id| Some(renamed(id)).filter(|new| *new != id)) {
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
            Kind::Array(array) => array.spline().is_some(),
            _ => false,
        }
    }

    /// Makes its wires and properties name the new ids of objects.
    pub fn retarget(&mut self, renamed: &HashMap<Id, Id>) {
        self.retarget_by(&|id| *renamed.get(&id).unwrap_or(&id));
    }

    pub(crate) fn retarget_by(&mut self, renamed: &dyn Fn(Id) -> Id) {
        match &mut self.kind {
            Kind::Entity(entity) => retarget(&mut entity.wires, [&mut entity.properties], renamed),
            Kind::Array(array) => retarget([], [&mut array.properties], renamed),
            Kind::Prefab(instance) => {
                retarget(instance.wires.values_mut().flatten(), instance.overrides.values_mut(), renamed)
            }
            _ => {}
        }
    }
}
