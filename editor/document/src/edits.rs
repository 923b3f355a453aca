//! Moving, duplicating and deleting the selection, and doing so again.

use transom_formats::Id;
use transom_formats::level::{Kind, Motion, Object};

use crate::history::Repeatable;
use crate::{Document, Refusal};

impl Document {
    /// Changes every selected object but not what is in it, within the open transaction.
    pub fn change_selected(&mut self, change: impl FnMut(&mut Object)) -> Result<(), Refusal> {
        self.change(self.selection().clone(), change)
    }

    /// An entity has a scale only if its class is a box or has a model. One whose meaning lies along its X axis is
    /// turned round where a model would be flipped.
    pub(crate) fn moved(&self, object: &Object, motion: &Motion, locks_textures: bool) -> Result<Object, Refusal> {
        let mut moved =
            motion.try_apply(object, locks_textures).map_err(|cause| Refusal(format!("Refused: {cause}")))?;
        let Kind::Entity(entity) = &mut moved.kind else { return Ok(moved) };
        let class = self.schemas().class(&entity.class);
        entity.transform.scale = if self.has_scale(object) { entity.transform.scale.abs() } else { glam::DVec3::ONE };
        if class.and_then(|class| class.pointer).is_some_and(|it| it.x != 0.0)
            && motion.affine().matrix3.determinant() < 0.0
        {
            let about_turn = glam::DQuat::from_rotation_y(std::f64::consts::PI);
            entity.transform.set_orientation(entity.transform.orientation() * about_turn);
        }
        Ok(moved)
    }

    pub fn has_scale(&self, object: &Object) -> bool {
        object.entity().is_none_or(|entity| self.schemas().class(&entity.class).is_some_and(|class| class.has_scale()))
    }

    /// Moves objects with all that is in them or follows them, within the open transaction.
    pub fn apply_motion(&mut self, ids: impl IntoIterator<Item = Id>, motion: Motion) -> Result<(), Refusal> {
        self.move_families(ids, motion, self.texture_lock)
    }

    /// As pulling its faces would: whatever the texture lock says, no texture stretches.
    pub fn resize(&mut self, id: Id, scaling: Motion) -> Result<(), Refusal> {
        self.move_families([id], scaling, false)
    }

    fn move_families(
        &mut self,
        ids: impl IntoIterator<Item = Id>,
        motion: Motion,
        locks_textures: bool,
    ) -> Result<(), Refusal> {
        let family = self.with_followers(ids).into_iter();
        let own = family.filter_map(|id| Some((id, self.level.get(id)?)));
        let moved = own.map(|(id, object)| Ok((id, self.moved(object, &motion, locks_textures)?)));
        self.put(moved.collect::<Result<Vec<_>, Refusal>>()?)
    }

    pub fn move_selected(&mut self, label: &str, motion: Motion) -> Result<(), Refusal> {
        self.edit(label, |document| {
            document.apply_motion(document.selection().clone(), motion)?;
            document.note_repeatable(false, motion);
            Ok(())
        })
    }

    pub fn duplicate_selected(&mut self, offset: glam::DVec3) -> Result<(), Refusal> {
        self.edit("Duplicate", |document| {
            let copies = document.add_copies_of_selected()?;
            document.apply_motion(copies, Motion::Move(offset))?;
            document.note_repeatable(true, Motion::Move(offset));
            Ok(())
        })
    }

    /// Says what the open transaction does, in a form that can be done to something else.
    pub(crate) fn note_repeatable(&mut self, duplicates: bool, motion: Motion) {
        let earlier = self.history.done.last().and_then(|last| last.repeatable.as_ref());
        let mut run =
            earlier.filter(|run| !duplicates && run.subject == *self.selection()).cloned().unwrap_or_default();
        run.duplicates |= duplicates;
        run.motions.push(motion);
        run.subject = self.selection().clone();
        self.transaction_mut().repeatable = Some(run);
    }

    pub fn repeat_last(&mut self) -> Result<(), Refusal> {
        let run = self.history.done.iter().rev().find_map(|transaction| transaction.repeatable.clone());
        let run = run.ok_or("There is no duplicate or transform to repeat")?;
        self.edit("Repeat", |document| {
            if run.duplicates {
                document.add_copies_of_selected()?;
            }
            run.motions.iter().try_for_each(|motion| document.apply_motion(document.selection().clone(), *motion))?;
            document.transaction_mut().repeatable = Some(Repeatable { subject: document.selection().clone(), ..run });
            Ok(())
        })
    }

    pub fn delete_selected(&mut self) -> Result<(), Refusal> {
        self.edit("Delete", |document| document.delete(document.selection_roots()))
    }

    /// Removes objects with all that is in them, within the open transaction.
    pub(crate) fn delete(&mut self, ids: Vec<Id>) -> Result<(), Refusal> {
        let parents = self.parents_of(&ids);
        let own: Vec<Id> = self.tree.families(ids).into_iter().filter(|id| self.owns(*id)).collect();
        for (done, id) in own.iter().enumerate() {
            self.progress.reach(done, own.len())?;
            self.remove(*id)?;
        }
        self.remove_emptied(parents)
    }

    pub(crate) fn parents_of(&self, ids: &[Id]) -> Vec<Id> {
        ids.iter().filter_map(|id| self.object(*id)?.parent).collect()
    }

    /// A group or a brush entity goes with the last thing in it. A layer, an open prefab or a model stays.
    pub(crate) fn remove_emptied(&mut self, mut parents: Vec<Id>) -> Result<(), Refusal> {
        while let Some(id) = parents.pop() {
            let stays = |object: &Object| match &object.kind {
                Kind::Group(group) => group.layer || group.editing.is_some(),
                kind => matches!(kind, Kind::Model(_)),
            };
            if let Some(object) = self.level.get(id).filter(|object| !stays(object) && !self.tree.has_children(id)) {
                parents.extend(object.parent);
                self.remove(id)?;
            }
        }
        Ok(())
    }
}
