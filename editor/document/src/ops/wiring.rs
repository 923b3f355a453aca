//! Changing entities' wires and properties.

use std::collections::HashMap;

use transom_core::{Id, Value};
use transom_level::{Kind, Object, Wire};

use super::prefabs;
use crate::document::{Document, Transaction};
use crate::error::EditError;

/// For a member of one of the level's own prefab instances: that instance.
fn instance_holding(document: &Document, id: Id) -> Result<Id, EditError> {
    let holder = document.tree().lineage(id).skip(1).find(|(_, object)| object.instance().is_some());
    let own = holder.map(|(id, _)| id).filter(|id| document.owns(*id));
    own.ok_or(EditError::InNestedPrefab)
}

/// How many of an entity's wires, from the first, are its prefab's and cannot be changed from here.
pub fn inherited_wire_count(document: &Document, id: Id) -> usize {
    if document.owns(id) {
        return 0;
    }
    let all = document.indexes().entity(id).map_or(0, |entity| entity.wires.len());
    let added = || {
        let holder = instance_holding(document, id).ok()?;
        Some(document.object(holder)?.instance()?.wires.get(&holder.member(id))?.len())
    };
    all.saturating_sub(added().unwrap_or(0))
}

/// Changes the wires that are not inherited.
pub fn change_wires(tx: &mut Transaction, id: Id, mut change: impl FnMut(&mut Vec<Wire>)) -> Result<(), EditError> {
    let holder = if tx.owns(id) { id } else { instance_holding(tx, id)? };
    tx.change([holder], |object| match &mut object.kind {
        Kind::Entity(entity) => change(&mut entity.wires),
        Kind::Prefab(instance) => {
            change(instance.wires.entry(holder.member(id)).or_default());
            instance.wires.retain(|_, wires| !wires.is_empty());
        }
        _ => {}
    })
}

/// Of one of the level's entities, or as an override of a prefab's.
pub fn set_property(tx: &mut Transaction, id: Id, key: &str, value: Value) -> Result<(), EditError> {
    if !tx.owns(id) {
        let holder = instance_holding(tx, id)?;
        return prefabs::set_override(tx, holder, holder.member(id), key, Some(value));
    }
    let property = tx.indexes().class_of(id).and_then(|class| class.property(key)).cloned();
    tx.change([id], |object: &mut Object| {
        property
            .iter()
            .zip(object.properties_mut())
            .for_each(|(property, stored)| property.store(stored, value.clone()))
    })
}

pub(crate) fn retarget_all(tx: &mut Transaction, renamed: &HashMap<Id, Id>) -> Result<(), EditError> {
    tx.change(tx.indexes().links.ids().collect::<Vec<_>>(), |object| object.retarget(renamed))
}
