//! Moving, duplicating and deleting the selection, and doing so again.

use std::sync::Arc;

use rayon::prelude::*;
use transom_core::Id;
use transom_interop::map::move_linked_group;
use transom_level::{Kind, Motion, Object};

use super::clipboard;
use super::riders::Riders;
use crate::document::Transaction;
use crate::error::EditError;
use crate::index::Indexes;
use crate::model::history::Repeatable;
use crate::query;

/// Changes every selected object but not what is in it.
pub fn change_selected(tx: &mut Transaction, change: impl FnMut(&mut Object)) -> Result<(), EditError> {
    tx.change(tx.selection().clone(), change)
}

/// An entity has a scale only if its class is a box or has a model. One whose meaning lies along its X axis is
/// turned round where a model would be flipped.
pub(crate) fn moved_object(
    indexes: &Indexes,
    object: &Object,
    motion: &Motion,
    locks_textures: bool,
) -> Result<Object, EditError> {
    let mut moved = motion.try_apply(object, locks_textures).map_err(EditError::Invalid)?;
    moved.group_mut().into_iter().for_each(|group| move_linked_group(group, motion));
    let Kind::Entity(entity) = &mut moved.kind else { return Ok(moved) };
    let class = indexes.schemas.class(&entity.class);
    entity.transform.scale = if indexes.has_scale(object) { entity.transform.scale.abs() } else { glam::DVec3::ONE };
    if class.and_then(|class| class.pointer).is_some_and(|pointer| pointer.x != 0.0)
        && motion.affine().matrix3.determinant() < 0.0
    {
        let about_turn = glam::DQuat::from_rotation_y(std::f64::consts::PI);
        entity.transform.set_orientation(entity.transform.orientation() * about_turn);
    }
    Ok(moved)
}

/// Moves objects with all that is in them or follows them.
pub fn apply_motion(tx: &mut Transaction, ids: impl IntoIterator<Item = Id>, motion: Motion) -> Result<(), EditError> {
    move_families(tx, ids, motion, tx.texture_lock)
}

/// As pulling its faces would: whatever the texture lock says, no texture stretches.
pub fn resize(tx: &mut Transaction, id: Id, scaling: Motion) -> Result<(), EditError> {
    move_families(tx, [id], scaling, false)
}

fn move_families(
    tx: &mut Transaction,
    ids: impl IntoIterator<Item = Id>,
    motion: Motion,
    locks_textures: bool,
) -> Result<(), EditError> {
    let family = tx.indexes().with_followers(ids);
    let (riders, indexes) = (Riders::on(tx, &family), tx.indexes());
    let own = Vec::from_iter(family.into_iter().filter_map(|id| Some((id, tx.level().get(id)?))));
    let move_one =
        |(id, object): &(Id, &Arc<Object>)| Ok((*id, moved_object(indexes, object, &motion, locks_textures)?));
    let moved: Vec<Result<_, EditError>> = own.par_iter().with_min_len(256).map(move_one).collect();
    let moved = moved.into_iter().chain(riders.after(&motion).map(Ok));
    tx.put(moved.collect::<Result<Vec<_>, _>>()?)
}

pub fn move_selected(tx: &mut Transaction, label: &str, motion: Motion) -> Result<(), EditError> {
    tx.name_step(label);
    apply_motion(tx, tx.selection().clone(), motion)?;
    tx.note_repeatable(false, motion);
    Ok(())
}

pub fn duplicate_selected(tx: &mut Transaction, offset: glam::DVec3) -> Result<(), EditError> {
    tx.name_step("Duplicate");
    let copies = clipboard::add_copies_of_selected(tx)?;
    apply_motion(tx, copies, Motion::Move(offset))?;
    tx.note_repeatable(true, Motion::Move(offset));
    Ok(())
}

pub fn repeat_last(tx: &mut Transaction) -> Result<(), EditError> {
    let run = tx.history().done.iter().rev().find_map(|step| step.repeatable.clone());
    let run = run.ok_or(EditError::NothingToRepeat)?;
    tx.name_step("Repeat");
    if run.duplicates {
        clipboard::add_copies_of_selected(tx)?;
    }
    run.motions.iter().try_for_each(|motion| apply_motion(tx, tx.selection().clone(), *motion))?;
    tx.set_repeatable(Repeatable { subject: tx.selection().clone(), ..run });
    Ok(())
}

pub fn delete_selected(tx: &mut Transaction) -> Result<(), EditError> {
    tx.name_step("Delete");
    delete(tx, query::selection_roots(tx))
}

/// Removes objects with all that is in them.
pub(crate) fn delete(tx: &mut Transaction, ids: Vec<Id>) -> Result<(), EditError> {
    let parents = tx.indexes().parents_of(&ids);
    let own: Vec<Id> = tx.tree().families(ids).into_iter().filter(|id| tx.owns(*id)).collect();
    for id in own {
        tx.remove(id)?;
    }
    remove_emptied(tx, parents)
}

/// A group or a brush entity goes with the last thing in it. A layer, an open prefab or a model stays.
pub(crate) fn remove_emptied(tx: &mut Transaction, mut parents: Vec<Id>) -> Result<(), EditError> {
    while let Some(id) = parents.pop() {
        let stays = |object: &Object| match &object.kind {
            Kind::Group(group) => group.layer || group.editing.is_some(),
            kind => matches!(kind, Kind::Model(_)),
        };
        if let Some(object) = tx.level().get(id).filter(|object| !stays(object) && !tx.tree().has_children(id)) {
            parents.extend(object.parent);
            tx.remove(id)?;
        }
    }
    Ok(())
}
