//! Storage boxes, and what lies in them.

use std::collections::BTreeSet;

use glam::Vec3;
use transom_core::{Body, ClassSchema, Id, PropertyKind, PropertySchema};

use super::Indexes;

pub(crate) fn template_property(class: &ClassSchema) -> Option<(&PropertySchema, &str)> {
    class.properties.iter().find_map(|property| {
        if let PropertyKind::Stored(class) = &property.kind { Some((property, class.as_str())) } else { None }
    })
}

pub(crate) fn storage_boxes(indexes: &Indexes) -> impl Iterator<Item = Id> {
    let classes = indexes.schemas.classes.iter().filter(|class| class.body == Body::Storage);
    classes.filter_map(|class| indexes.usage.classes.get(&class.name)).flatten().copied()
}

pub(crate) fn box_holds(indexes: &Indexes, storage: Id, point: Vec3) -> bool {
    let local = indexes.entity(storage).map(|entity| entity.transform.matrix().inverse().transform_point3(point));
    local.is_some_and(Body::stores)
}

/// By where it lies, as the world tells it.
pub fn is_stored(indexes: &Indexes, id: Id) -> bool {
    let origin = || Some(indexes.object(id)?.transform()?.position.as_vec3());
    let anchor = || if indexes.tree.has_children(id) { indexes.center_of(id) } else { origin() };
    indexes.class_of(id).is_none_or(|class| class.body != Body::Storage)
        && storage_boxes(indexes).any(|storage| anchor().is_some_and(|point| box_holds(indexes, storage, point)))
}

/// Whether a spawner can copy it.
pub(crate) fn can_be_copied(indexes: &Indexes, id: Id) -> bool {
    indexes.entity(id).is_some() || indexes.is_model(id) && is_stored(indexes, id)
}

/// The entities and models in storage boxes.
pub fn stored_objects(indexes: &Indexes) -> BTreeSet<Id> {
    let places = storage_boxes(indexes).filter_map(|id| indexes.shapes.surfaces.get(id));
    let near = places
        .flat_map(|place| indexes.shapes.entities.overlapping(place).chain(indexes.shapes.surfaces.overlapping(place)));
    near.filter_map(|id| if indexes.is_model(id) { Some(id) } else { indexes.entity_of(id) })
        .filter(|id| is_stored(indexes, *id))
        .collect()
}
