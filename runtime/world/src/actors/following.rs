//! Actors that move with another, or with one of its bones.

use glam::Affine3A;
use rapier3d::prelude::Pose;
use transom_formats::{ClassSchema, Id};

use super::{Actor, affine};
use crate::World;

/// A longer chain is taken for a circle, and stays still.
const MAX_CHAIN: usize = 32;

impl World {
    /// From where the level has what an actor follows to where that is now.
    fn carried_by(&self, actor: &Actor) -> Option<Pose> {
        let (id, bone) = (actor.carrier?, actor.text(ClassSchema::BONE));
        let (moved, rest, pieces, animator) = match (self.actors.get(id), self.props.get(id)) {
            (Some(it), _) => {
                let rest = affine(&it.rest) * Affine3A::from_scale(it.scale);
                (it.poses()[0] * it.rest.inverse(), rest, &it.looks.models[0], &it.looks.animator)
            }
            (None, prop) => (Pose::IDENTITY, prop?.transform, &prop?.pieces, &prop?.animator),
        };
        let by_bone = || {
            let model = &pieces.as_ref()?.model;
            let index = model.skeleton.bones.iter().position(|it| it.name == bone).filter(|_| !bone.is_empty())?;
            let now = model.skeleton.globals(&animator.as_ref()?.locals(model, self.time()))[index];
            let bent = rest * now * model.skeleton.rest()[index].inverse() * rest.inverse();
            let (origin, (_, rotation, _)) = (actor.rest.translation, bent.to_scale_rotation_translation());
            let rotation = rotation.normalize();
            Some(Pose::from_parts(bent.transform_point3(origin) - rotation * origin, rotation)).filter(Pose::is_finite)
        };
        Some(by_bone().map_or(moved, |bent| moved * bent))
    }

    /// Where what an actor follows has taken it.
    pub(crate) fn followed_pose(&self, actor: &Actor) -> Option<Pose> {
        Some(self.carried_by(actor)? * actor.rest)
    }

    pub(crate) fn move_followers(&mut self) {
        let depth =
            |id: Id| std::iter::successors(Some(id), |id| self.actors.get(*id)?.carrier).take(MAX_CHAIN).count();
        let mut order: Vec<_> = self.actors.followers.iter().map(|id| (depth(*id), *id)).collect();
        order.sort_unstable();
        for (_, id) in order.into_iter().filter(|(depth, _)| *depth < MAX_CHAIN) {
            let Some(actor) = self.actors.get(id).filter(|actor| !actor.stored) else { continue };
            let Some(pose) = self.followed_pose(actor) else { continue };
            if !is_same(&pose, &actor.pose) {
                self.force(id, pose, actor.offset);
            }
        }
    }
}

/// But for rounding.
fn is_same(one: &Pose, other: &Pose) -> bool {
    one.translation.abs_diff_eq(other.translation, 1e-4) && one.rotation.abs_diff_eq(other.rotation, 1e-5)
}
