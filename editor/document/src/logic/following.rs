//! Entities that move with another object, or with one of its bones.

use std::collections::BTreeSet;
use std::sync::Arc;

use glam::DVec3;
use transom_formats::level::Kind;
use transom_formats::model::Model;
use transom_formats::{ClassSchema, Id, Transform};

use crate::{Document, Motion, Refusal};

impl Document {
    /// Each follower, with what it follows.
    fn followers(&self) -> Vec<(Id, Id)> {
        self.linked().filter_map(|(id, it)| Some((id, it.link(ClassSchema::FOLLOWS)?))).collect()
    }

    /// The objects, all that is in them, and all that follows any of those.
    pub(crate) fn with_followers(&self, ids: impl IntoIterator<Item = Id>) -> BTreeSet<Id> {
        let (mut waiting, mut found) = (self.followers(), self.tree.families(ids));
        while let Some(index) = waiting.iter().position(|(_, carrier)| found.contains(carrier)) {
            found.extend(self.tree.families([waiting.swap_remove(index).0]));
        }
        found
    }

    /// Within the open transaction. What follows an object keeps its place on it, unless it is changed too.
    pub fn change_transforms(&mut self, ids: BTreeSet<Id>, change: impl Fn(&mut Transform)) -> Result<(), Refusal> {
        let is_carried = |(follower, carrier): &(Id, Id)| ids.contains(carrier) && !ids.contains(follower);
        let models = ids.iter().filter(|id| self.object(**id).is_some_and(|it| matches!(it.kind, Kind::Model(_))));
        let occluders = models.flat_map(|model| self.tree.children(*model).map(|child| (child, *model)));
        let carried = Vec::from_iter(self.followers().into_iter().chain(occluders).filter(is_carried));
        for (follower, carrier) in carried {
            let Some(&before) = self.object(carrier).and_then(|it| it.transform()) else { continue };
            let mut after = before;
            change(&mut after);
            steps_between(&before, &after).try_for_each(|motion| self.apply_motion([follower], motion))?;
        }
        self.change(ids, |object| object.transform_mut().into_iter().for_each(&change))
    }

    /// Of a placed model, or the first of an entity's.
    pub fn model_of(&self, id: Id) -> Option<Arc<Model>> {
        let path = match &self.object(id)?.kind {
            Kind::Model(placement) => placement.model.clone(),
            _ => self.class_of(id)?.model(&self.entity(id)?.properties)?,
        };
        Some(self.assets.model(&path))
    }

    /// From an entity to the bone that it follows, in the rest pose.
    pub fn way_to_bone(&self, id: Id) -> Option<DVec3> {
        let entity = self.entity(id)?;
        let (carrier, name) = (entity.link(ClassSchema::FOLLOWS)?, entity.properties.get(ClassSchema::BONE)?.as_str()?);
        let (model, placed) = (self.model_of(carrier)?, self.object(carrier)?.transform()?.matrix());
        let index = model.skeleton.bones.iter().position(|bone| bone.name == name)?;
        Some((placed * model.skeleton.rest()[index]).translation.as_dvec3() - entity.transform.position)
    }

    pub fn move_to_bone(&mut self, id: Id) -> Result<(), Refusal> {
        let way = self.way_to_bone(id).ok_or("It follows no bone")?;
        self.edit("Move to the bone", |document| document.apply_motion([id], Motion::Move(way)))
    }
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
