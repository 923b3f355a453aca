//! Wires, and the properties by which entities name one another.

mod checks;
mod connecting;
mod following;
mod key_links;
mod storing;

use std::collections::HashMap;

use glam::Vec3;
use transom_formats::level::{Entity, Kind, Object, Target, Wire};
use transom_formats::{Body, ClassSchema, Id, Value};

pub use self::connecting::Connection;
use crate::{Document, Refusal};

impl Document {
    pub fn entity(&self, id: Id) -> Option<&Entity> {
        self.object(id)?.entity()
    }

    pub fn class_of(&self, id: Id) -> Option<&ClassSchema> {
        self.schemas().class(&self.entity(id)?.class)
    }

    pub fn label_of(&self, id: Id) -> &str {
        self.object(id).map_or("(missing)", |object| object.label(self.schemas()))
    }

    /// Of known classes, the members of prefab instances included.
    pub fn entities(&self) -> impl Iterator<Item = (Id, &ClassSchema)> {
        let of_class = |class| self.checks.classes.get(class).into_iter().flatten();
        self.schemas().classes.iter().flat_map(move |class| of_class(&class.name).map(move |id| (*id, class)))
    }

    /// The entity that an object is, or is tied to.
    pub fn entity_of(&self, id: Id) -> Option<Id> {
        self.tree.lineage(id).find(|(_, object)| object.entity().is_some()).map(|(id, _)| id)
    }

    /// Whether it is a brush that an entity senses with.
    pub(crate) fn is_sensing(&self, id: Id) -> bool {
        self.entity_of(id).and_then(|id| self.class_of(id)).is_some_and(|it| matches!(it.body, Body::Volume(_)))
    }

    /// The middle of an object and all that is in it.
    pub fn center_of(&self, id: Id) -> Option<Vec3> {
        Some(self.bounds_of(self.tree.families([id]))?.center())
    }

    fn linked(&self) -> impl Iterator<Item = (Id, &Entity)> {
        self.checks.linked.iter().filter_map(|id| Some((*id, self.entity(*id)?)))
    }

    /// Those of a wire's receivers that are known before Play.
    pub fn receivers(&self, sender: Id, wire: &Wire) -> Vec<Id> {
        match &wire.to {
            Target::Id(id) => Vec::from_iter(self.entity(*id).map(|_| *id)),
            Target::Name(pattern) => self.checks.names.matching(pattern),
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

    /// For a member of one of the level's own prefab instances: that instance.
    fn instance_holding(&self, id: Id) -> Result<Id, Refusal> {
        let holder = self.tree.lineage(id).skip(1).find(|(_, object)| object.instance().is_some());
        let own = holder.map(|(id, _)| id).filter(|id| self.owns(*id));
        Ok(own.ok_or("That is in a prefab within a prefab; open the outer one to wire it")?)
    }

    /// How many of an entity's wires, from the first, are its prefab's and cannot be changed from here.
    pub fn inherited_wire_count(&self, id: Id) -> usize {
        let all = self.entity(id).filter(|_| !self.owns(id)).map_or(0, |entity| entity.wires.len());
        let added = || {
            let holder = self.instance_holding(id).ok()?;
            Some(self.object(holder)?.instance()?.wires.get(&holder.member(id))?.len())
        };
        all.saturating_sub(added().unwrap_or(0))
    }

    /// Changes the wires that are not inherited, within the open transaction.
    pub fn change_wires(&mut self, id: Id, mut change: impl FnMut(&mut Vec<Wire>)) -> Result<(), Refusal> {
        let holder = if self.owns(id) { id } else { self.instance_holding(id)? };
        self.change([holder], |object| match &mut object.kind {
            Kind::Entity(entity) => change(&mut entity.wires),
            Kind::Prefab(instance) => {
                change(instance.wires.entry(holder.member(id)).or_default());
                instance.wires.retain(|_, wires| !wires.is_empty());
            }
            _ => {}
        })
    }

    /// Of one of the level's entities, or as an override of a prefab's, within the open transaction.
    pub fn set_property(&mut self, id: Id, key: &str, value: Value) -> Result<(), Refusal> {
        if !self.owns(id) {
            let holder = self.instance_holding(id)?;
            return self.set_override(holder, holder.member(id), key, Some(value));
        }
        let property = self.class_of(id).and_then(|class| class.property(key)).cloned();
        self.change([id], |object: &mut Object| {
            property.iter().zip(object.properties_mut()).for_each(|(it, stored)| it.store(stored, value.clone()))
        })
    }

    pub(crate) fn retarget_all(&mut self, renamed: &HashMap<Id, Id>) -> Result<(), Refusal> {
        self.change(self.checks.linked.clone(), |object| object.retarget(renamed))
    }
}
