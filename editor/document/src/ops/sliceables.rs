//! Marking brushes and models as things to cut.

use transom_core::component::{MODEL, PATTERN, PIECES};
use transom_core::{Id, Property};
use transom_level::{Entity, Kind, Object};

use super::{grouping, objects, wiring};
use crate::document::Transaction;
use crate::error::EditError;
use crate::query;

const PRECUT_PIECES: f64 = 8.0;

/// Each selected model becomes a sliceable, and the selected brushes together become one. Gives all that are
/// selected now.
fn mark_sliceable(tx: &mut Transaction) -> Result<Vec<Id>, EditError> {
    let class = &tx.schemas().built_in_name("sliceable").to_owned();
    let is_sliceable = |object: &Object| object.entity().is_some_and(|entity| entity.class == *class);
    objects::change_selected(tx, |object| {
        if let Kind::Model(placement) = &object.kind {
            if object.name.is_empty() {
                object.name = placement.model.stem().into();
            }
            object.kind =
                Kind::Entity(Entity::new(class, placement.transform).with(MODEL.name(), placement.model.as_str()));
        }
    })?;
    let mut marked = Vec::from_iter(tx.selected().filter(|(_, object)| is_sliceable(object)).map(|(id, _)| id));
    let brushes =
        Vec::from_iter(query::selected_brushes(tx).into_iter().filter(|id| tx.indexes().entity_of(*id).is_none()));
    if let Some([min, max]) = tx.shapes().extent_of(brushes.iter().copied()) {
        let entity = Entity::new(class, transom_core::Transform::at(min.midpoint(max))).with(MODEL.name(), "");
        grouping::gather(tx, brushes, Object::new("", Kind::Entity(entity)))?;
        marked.extend(tx.selection());
    }
    tx.select(marked.iter().copied());
    if marked.is_empty() { Err(EditError::NothingToSlice) } else { Ok(marked) }
}

pub fn make_selected_sliceable(tx: &mut Transaction) -> Result<(), EditError> {
    tx.name_step("Make sliceable");
    mark_sliceable(tx).map(drop)
}

/// Each time in another pattern.
pub fn precut_selected(tx: &mut Transaction) -> Result<(), EditError> {
    tx.name_step("Pre-cut");
    mark_sliceable(tx)?.into_iter().try_for_each(|id| {
        let number = |key: Property<f32>| tx.indexes().entity(id)?.properties.get(key.name())?.as_f64();
        match number(PIECES).filter(|count| *count > 1.0) {
            Some(_) => {
                wiring::set_property(tx, id, PATTERN.name(), ((number(PATTERN).unwrap_or(0.0) + 1.0) % 1e4).into())
            }
            None => wiring::set_property(tx, id, PIECES.name(), PRECUT_PIECES.into()),
        }
    })
}
