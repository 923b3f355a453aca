//! Entities that move with another object, or with one of its bones.

use std::collections::BTreeSet;
use std::sync::Arc;

use glam::DVec3;
use transom_formats::Id;
use transom_formats::level::{Entity, Kind};
use transom_formats::model::Model;

use crate::{Document, Motion, Refusal};

impl Document {
    /// The objects, all that is in them, and all that follows any of those.
    pub(crate) fn with_followers(&self, ids: impl IntoIterator<Item = Id>) -> BTreeSet<Id> {
        let mut waiting: Vec<_> = self.linked().filter_map(|(id, it)| Some((id, it.link(Entity::FOLLOWS)?))).collect();
        let mut found = self.tree.families(ids);
        while let Some(index) = waiting.iter().position(|(_, carrier)| found.contains(carrier)) {
            found.extend(self.tree.families([waiting.swap_remove(index).0]));
        }
        found
    }

    /// Of a placed model, or the first of an entity's.
    pub fn model_of(&self, id: Id) -> Option<Arc<Model>> {
        let path = match &self.object(id)?.kind {
            Kind::Model(placement) => placement.model.clone(),
            _ => self.class_of(id)?.models(&self.entity(id)?.properties).into_iter().next()??,
        };
        Some(self.assets.model(&path))
    }

    /// From an entity to the bone that it follows, in the rest pose.
    pub fn way_to_bone(&self, id: Id) -> Option<DVec3> {
        let entity = self.entity(id)?;
        let (carrier, name) = (entity.link(Entity::FOLLOWS)?, entity.properties.get(Entity::BONE)?.as_str()?);
        let (model, placed) = (self.model_of(carrier)?, self.object(carrier)?.transform()?.matrix());
        let index = model.skeleton.bones.iter().position(|bone| bone.name == name)?;
        Some((placed * model.skeleton.rest()[index]).translation.as_dvec3() - entity.transform.position)
    }

    pub fn move_to_bone(&mut self, id: Id) -> Result<(), Refusal> {
        let way = self.way_to_bone(id).ok_or("It follows no bone")?;
        self.edit("Move to the bone", |document| document.apply_motion([id], Motion::Move(way)))
    }
}
