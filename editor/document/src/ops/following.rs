//! Entities that move with another object, or with one of its bones.

use std::collections::BTreeSet;

use glam::DVec3;
use transom_core::{Id, Transform};
use transom_level::{Kind, Motion};

use super::objects;
use crate::document::Transaction;
use crate::error::EditError;

/// What follows an object keeps its place on it, unless it is changed too.
pub fn change_transforms(
    tx: &mut Transaction,
    ids: BTreeSet<Id>,
    change: impl Fn(&mut Transform),
) -> Result<(), EditError> {
    let is_carried = |(follower, carrier): &(Id, Id)| ids.contains(carrier) && !ids.contains(follower);
    let models = ids.iter().filter(|id| tx.object(**id).is_some_and(|object| matches!(object.kind, Kind::Model(_))));
    let occluders = models.flat_map(|model| tx.tree().children(*model).map(|child| (child, *model)));
    let carried = Vec::from_iter(tx.indexes().links.followers().into_iter().chain(occluders).filter(is_carried));
    for (follower, carrier) in carried {
        let Some(&before) = tx.object(carrier).and_then(|object| object.transform()) else { continue };
        let mut after = before;
        change(&mut after);
        steps_between(&before, &after).try_for_each(|motion| objects::apply_motion(tx, [follower], motion))?;
    }
    tx.change(ids, |object| object.transform_mut().into_iter().for_each(&change))
}

pub fn move_to_bone(tx: &mut Transaction, id: Id) -> Result<(), EditError> {
    let way = tx.indexes().way_to_bone(id).ok_or(EditError::NoBone)?;
    tx.name_step("Move to the bone");
    objects::apply_motion(tx, [id], Motion::Move(way))
}

fn steps_between(before: &Transform, after: &Transform) -> impl Iterator<Item = Motion> + use<> {
    let (pivot, frame, factors) = (before.position, before.orientation(), after.scale / before.scale);
    let (axis, radians) = (after.orientation() * frame.inverse()).to_axis_angle();
    let is_scaled = factors != DVec3::ONE && factors.is_finite() && factors.element_product() != 0.0;
    let steps = [
        is_scaled.then_some(Motion::Scale { pivot, frame, factors }),
        (after.rotation != before.rotation).then(|| Motion::Turn { pivot, axis, degrees: radians.to_degrees() }),
        (after.position != pivot).then(|| Motion::Move(after.position - pivot)),
    ];
    steps.into_iter().flatten()
}
