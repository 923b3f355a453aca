//! Putting things into storage boxes.

use std::collections::HashSet;

use glam::{DVec3, Vec3};
use transom_core::{Body, ClassSchema, Id, Transform};
use transom_level::{Entity, Kind, Motion, Object};

use super::placing::{self, Placeable};
use super::{objects, wiring};
use crate::document::Transaction;
use crate::error::EditError;
use crate::index::storage_boxes;
use crate::query;

/// Between a new box and the level, in metres.
const GAP: f64 = 3.0;

/// Beside all that there is. Gives it, and the middle of its floor.
fn add_storage_box(tx: &mut Transaction, to_hold: DVec3) -> Result<(Id, DVec3), EditError> {
    let class = tx.schemas().classes.iter().find(|class| class.body == Body::Storage);
    let class = class.ok_or(EditError::NoStorageClass)?;
    let size = (to_hold + 1.0).ceil().max(class.placing.transform.scale);
    let beside = tx
        .shapes()
        .level_bounds()
        .map_or(Vec3::ZERO, |bounds| bounds.center().with_x(bounds.max.x).with_y(bounds.min.y.max(0.0)));
    let floor = beside.as_dvec3().ceil() + DVec3::X * (GAP + size.x / 2.0);
    let entity = Entity::new(&class.name, Transform { scale: size, ..Transform::at(floor + DVec3::Y * size.y / 2.0) });
    let (id, name) = (tx.new_id(), tx.indexes().usage.unused_name("Store", &mut HashSet::new()));
    tx.put([(id, Object::new(&name, Kind::Entity(entity)).under(tx.home()))])?;
    Ok((id, floor))
}

/// Makes a box outside the level, moves the selection into it if there is one, and selects both.
pub fn store_selected(tx: &mut Transaction) -> Result<(), EditError> {
    let is_storable =
        |id: Id| tx.indexes().entity_of(id).is_some() || tx.object(id).is_some_and(|object| object.brush().is_none());
    if !tx.affected().into_iter().all(is_storable) {
        return Err(EditError::BrushesNotStorable);
    }
    let ids = query::selection_roots(tx);
    let extent = tx.shapes().extent_of(tx.indexes().with_followers(ids.iter().copied()));
    tx.name_step("Store");
    let [min, max] = extent.unwrap_or_default();
    let (storage, floor) = add_storage_box(tx, max - min)?;
    let base = min.midpoint(max).round().with_y(min.y);

    objects::apply_motion(tx, ids.iter().copied(), Motion::Move(floor - base))?;
    tx.select(ids.iter().copied().chain([storage]));
    Ok(())
}

/// Gives a spawner that has none something to copy: for a plain spawner, whatever
/// is stored and unused; else a stored entity of the class that it is meant for, which is made if there is none.
pub(crate) fn supply_template(tx: &mut Transaction, spawner: Id) -> Result<(), EditError> {
    let Some((property, class)) = tx.indexes().class_of(spawner).and_then(storage_boxes::template_property) else {
        return Ok(());
    };
    let (key, class) = (property.name.clone(), class.to_owned());
    let known = tx
        .indexes()
        .usage
        .classes
        .get(&class)
        .into_iter()
        .flatten()
        .copied()
        .find(|id| storage_boxes::is_stored(tx.indexes(), *id));
    let is_plain =
        tx.indexes().entity(spawner).is_some_and(|entity| entity.class == tx.schemas().built_in_name("spawner"));
    let is_unused = |id: &Id| {
        tx.indexes().entity(*id).is_none_or(|entity| entity.link(ClassSchema::FOLLOWS).is_none())
            && tx.indexes().links.namers(*id).iter().all(|(_, key)| *key == ClassSchema::FOLLOWS)
    };
    let unused = if is_plain {
        storage_boxes::stored_objects(tx.indexes()).into_iter().filter(|id| *id != spawner).find(is_unused)
    } else {
        None
    };
    let template = unused.or(known).map_or_else(|| store_new(tx, class), Ok)?;
    wiring::set_property(tx, spawner, &key, template.to_value())
}

fn store_new(tx: &mut Transaction, class: String) -> Result<Id, EditError> {
    let floor_of =
        |id: Id| tx.indexes().entity(id).map(|entity| entity.transform.matrix().transform_point3(Vec3::NEG_Y * 0.5));
    let places = storage_boxes::storage_boxes(tx.indexes()).filter_map(|id| Some((id, floor_of(id)?)));
    let mut places = places.flat_map(|(id, floor)| [0.0, 1.25, -1.25].map(|x| (id, floor + Vec3::X * x)));
    let is_free = |point: Vec3| {
        tx.shapes()
            .entities
            .overlapping([point, point + Vec3::Y * 0.5])
            .all(|other| !storage_boxes::is_stored(tx.indexes(), other))
    };
    let free = places
        .find(|(id, point)| storage_boxes::box_holds(tx.indexes(), *id, *point) && is_free(*point))
        .map(|place| place.1.as_dvec3());
    drop(places);
    let floor = free.map_or_else(|| add_storage_box(tx, DVec3::ZERO).map(|(_, floor)| floor), Ok)?;
    let lift = tx.schemas().class(&class).map_or(0.0, |class| class.placing.clearance);
    let object =
        Motion::Move(floor + DVec3::Y * lift).applied_to(&placing::instantiate(tx, &Placeable::Class(class))?, true);
    let id = tx.new_id();
    tx.put([(id, object.under(tx.home()))]).map(|()| id)
}
