//! Turning shapes, splines and arrays into the objects that they make.

use std::collections::HashSet;

use transom_core::Id;
use transom_level::{Group, Kind, Object, renaming};

use crate::document::{Document, Transaction};
use crate::error::EditError;
use crate::query;

fn generates(document: &Document, id: Id) -> bool {
    let kind = document.level().get(id).map(|object| &object.kind);
    matches!(kind, Some(Kind::Shape(_) | Kind::Spline(_) | Kind::Array(_))) && document.tree().has_children(id)
}

pub fn can_make_plain(document: &Document) -> bool {
    query::selection_summary(document).affected.iter().any(|id| generates(document, *id))
}

/// The selected arrays become groups of their copies, and shapes and splines the brushes or models that they make.
pub fn make_plain(tx: &mut Transaction) -> Result<(), EditError> {
    tx.name_step("Make plain");
    let arrays =
        tx.affected().into_iter().filter(|id| tx.owns(*id) && tx.object(*id).and_then(Object::array).is_some());
    let arrays = Vec::from_iter(arrays);
    if !arrays.is_empty() {
        return keep_copies(tx, arrays);
    }
    Vec::from_iter(tx.affected().into_iter().filter(|id| generates(tx, *id)))
        .into_iter()
        .try_for_each(|id| keep_parts(tx, id))
}

/// For the commands that work on plain brushes alone.
pub(crate) fn make_shapes_plain(tx: &mut Transaction) -> Result<(), EditError> {
    let shapes = tx.affected().into_iter().filter(|id| tx.level().get(*id).is_some_and(|own| own.shape().is_some()));
    Vec::from_iter(shapes).into_iter().try_for_each(|id| keep_parts(tx, id))
}

fn as_group(document: &Document, object: &Object) -> Object {
    Object::new(object.label(document.schemas()), Kind::Group(Group::default())).under(object.parent)
}

/// A single part takes its maker's place.
fn keep_parts(tx: &mut Transaction, id: Id) -> Result<(), EditError> {
    let Some(object) = tx.object(id).cloned() else { return Ok(()) };
    let mut parts = Vec::from_iter(object.parts(id).map_err(EditError::Invalid)?.into_iter().map(|(_, part)| part));
    let whole = match parts.len() {
        1 => Object { kind: parts.remove(0).kind, ..object },
        _ => as_group(tx, &object),
    };
    let parts = Vec::from_iter(parts.into_iter().map(|part| (tx.new_id(), part)));
    tx.put(std::iter::once((id, whole)).chain(parts))
}

fn keep_copies(tx: &mut Transaction, arrays: Vec<Id>) -> Result<(), EditError> {
    let family = tx.tree().families(arrays.iter().copied());
    // A copy of a shape or of a prefab instance makes its own members.
    let has_members = |object: &Object| matches!(object.kind, Kind::Shape(_) | Kind::Spline(_) | Kind::Prefab(_));
    let is_copy = |id: &Id| !tx.owns(*id) && !tx.tree().lineage(*id).skip(1).any(|(_, above)| has_members(above));
    let copies = family.into_iter().filter(is_copy).filter_map(|id| Some((id, tx.object(id)?.clone())));
    let mut copies = Vec::from_iter(Vec::from_iter(copies).into_iter().map(|(old, copy)| (old, tx.new_id(), copy)));
    let (renamed, mut names) =
        (renaming(copies.iter().map(|(old, new, copy)| (*old, *new, copy)), tx.assets()), HashSet::new());
    for (_, _, copy) in &mut copies {
        if copy.array().is_some() {
            *copy = as_group(tx, copy);
        } else if copy.entity().is_none() && !copy.name.is_empty() {
            copy.name = tx.indexes().usage.unused_name(&copy.name, &mut names);
        }
        copy.parent = copy.parent.map(|parent| renamed.get(&parent).copied().unwrap_or(parent));
        copy.retarget(&renamed);
    }
    let groups = Vec::from_iter(arrays.into_iter().filter_map(|id| Some((id, as_group(tx, tx.object(id)?)))));
    tx.put(groups.into_iter().chain(copies.into_iter().map(|(_, id, copy)| (id, copy))))
}
