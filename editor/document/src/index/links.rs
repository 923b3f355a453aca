//! Wires, and the properties by which entities name one another.

use std::collections::{BTreeMap, HashSet};
use std::sync::Arc;

use transom_core::{ClassSchema, Id, Schemas};
use transom_level::{Entity, Names, Object, Target, Wire};

use super::set_entry;

#[derive(Default)]
pub struct LinkIndex {
    entities: HashSet<Id>,
    /// Of entities.
    pub names: Names,
    /// The objects that have wires or name others.
    linked: BTreeMap<Id, Arc<Object>>,
    /// The names that each entity's keys target, as a map means them.
    pub(crate) key_targets: BTreeMap<Id, Vec<String>>,
}

impl LinkIndex {
    pub(super) fn update(&mut self, id: Id, before: Option<&Object>, now: Option<&Arc<Object>>, schemas: &Schemas) {
        if let Some(entity) = before.filter(|object| object.entity().is_some()) {
            self.names.set(&entity.name, id, false);
            self.entities.remove(&id);
        }
        if let Some(entity) = now.filter(|object| object.entity().is_some()) {
            self.names.set(&entity.name, id, true);
            self.entities.insert(id);
        }
        set_entry(&mut self.linked, id, now.filter(|object| object.has_links()).cloned());
        let targets = now.map(|object| transom_interop::map::targets_in_keys(object, schemas));
        set_entry(&mut self.key_targets, id, targets.filter(|names| !names.is_empty()));
    }

    /// The objects that have wires or name others.
    pub(crate) fn ids(&self) -> impl Iterator<Item = Id> {
        self.linked.keys().copied()
    }

    pub(crate) fn linked(&self) -> impl Iterator<Item = (Id, &Entity)> {
        self.linked.iter().filter_map(|(id, object)| Some((*id, object.entity()?)))
    }

    /// Those of a wire's receivers that are known before Play.
    pub fn receivers(&self, sender: Id, wire: &Wire) -> Vec<Id> {
        match &wire.to {
            Target::Id(id) => Vec::from_iter(self.entities.get(id).copied()),
            Target::Name(pattern) => self.names.matching(pattern),
            Target::Itself => vec![sender],
            Target::Activator | Target::Player => Vec::new(),
        }
    }

    /// The wires that come to an entity, each with its sender.
    pub fn drivers(&self, id: Id) -> Vec<(Id, &Wire)> {
        let all = self.linked().flat_map(|(sender, entity)| entity.wires.iter().map(move |wire| (sender, wire)));
        all.filter(|(sender, wire)| self.receivers(*sender, wire).contains(&id)).collect()
    }

    /// The entities whose properties name an object, each with that property.
    pub fn namers(&self, id: Id) -> Vec<(Id, &str)> {
        let all = self.linked().flat_map(|(namer, entity)| entity.links().map(move |(key, named)| (namer, key, named)));
        all.filter(|(.., named)| *named == id).map(|(namer, key, _)| (namer, key)).collect()
    }

    /// Each follower, with what it follows.
    pub(crate) fn followers(&self) -> Vec<(Id, Id)> {
        self.linked().filter_map(|(id, entity)| Some((id, entity.link(ClassSchema::FOLLOWS)?))).collect()
    }
}
