//! Changing entities' wires and properties.

use std::collections::HashMap;

use glam::Vec3;
use transom_core::component::{BRIGHTNESS, FALLOFF};
use transom_core::{Falloff, Id, Lamp, Value};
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

/// Changes a lamp's brightness too, since the same number would give many times the light, or a fraction of it.
pub fn set_falloff(tx: &mut Transaction, id: Id, falloff: Falloff) -> Result<(), EditError> {
    let Some((entity, class)) = tx.indexes().entity(id).zip(tx.indexes().class_of(id)) else { return Ok(()) };
    let values = class.resolve(&entity.properties);
    let Some(lamp) = Lamp::of(class, &values, Vec3::ZERO, Vec3::NEG_Z).filter(|lamp| lamp.falloff != falloff) else {
        return Ok(());
    };
    let brightness = (f64::from(values.get(BRIGHTNESS) * lamp.gain_for(falloff)) * 1e3).round() / 1e3;
    let brightness = class.property(BRIGHTNESS.name()).and_then(|property| property.clamped(&brightness.into()));
    set_property(tx, id, FALLOFF.name(), falloff.name().into())?;
    brightness.map_or(Ok(()), |brightness| set_property(tx, id, BRIGHTNESS.name(), brightness))
}

pub(crate) fn retarget_all(tx: &mut Transaction, renamed: &HashMap<Id, Id>) -> Result<(), EditError> {
    tx.change(tx.indexes().links.ids().collect::<Vec<_>>(), |object| object.retarget(renamed))
}
