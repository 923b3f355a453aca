//! Who is in which volume. The moves of both are swept, so that nothing is too fast for a thin trigger.

use std::collections::BTreeSet;

use rapier3d::parry::bounding_volume::BoundingVolume;
use rapier3d::prelude::{Pose, Shape};
use transom_formats::Id;
use transom_geometry::SpatialIndex;

use crate::World;
use crate::actors::{Actor, PLAYER};
use crate::class::Visitor;
use crate::collision::{intersects, time_of_impact};

#[derive(Default)]
pub(crate) struct Sensing {
    /// Of the actors that have volumes.
    pub index: SpatialIndex<Id>,
    /// Each a volume, and a visitor.
    touches: BTreeSet<(Id, Id)>,
}

impl Sensing {
    pub fn inside(&self, volume: Id) -> impl Iterator<Item = Id> {
        self.touches.range((volume, Id(0))..=(volume, Id(u64::MAX))).map(|(_, visitor)| *visitor)
    }

    pub fn around(&self, visitor: Id) -> impl Iterator<Item = Id> {
        self.touches.iter().filter(move |(_, it)| *it == visitor).map(|(volume, _)| *volume)
    }
}

struct Move<'a> {
    id: Id,
    kind: Visitor,
    name: &'a str,
    shape: &'a dyn Shape,
    to: Pose,
    by: glam::Vec3,
}

impl Move<'_> {
    /// How far through the move it first touches a volume. One that it was in already counts only if it still is.
    fn touches(&self, actor: &Actor, was_inside: bool) -> Option<f32> {
        let volume = actor.volume()?.as_ref();
        let is_inside = intersects(&actor.pose, volume, &self.to, self.shape);
        if was_inside || self.by == glam::Vec3::ZERO && actor.previous[1] == actor.pose {
            return is_inside.then_some(0.0);
        }
        // As the volume sees it, so that it does not matter which of the two moves.
        let seen =
            |(share, pose): (f32, Pose)| (share, pose.inv_mul(&self.to.append_translation(self.by * (share - 1.0))));
        let path = Vec::from_iter(actor.path().map(seen));
        let hit = path.iter().zip(&path[1..]).find_map(|((start, from), (end, to))| {
            Some(start + (end - start) * time_of_impact(volume, from, to.translation - from.translation, self.shape)?)
        });
        hit.filter(|time| is_inside || *time > 0.0).or(is_inside.then_some(1.0))
    }
}

impl World {
    /// Alive, and not flying through everything.
    pub(crate) fn is_player_about(&self) -> bool {
        !self.play.player.noclip && self.play.died_at.is_none()
    }

    /// Every touch of this tick, with how far through the tick it began.
    fn find_touches(&self) -> Vec<(f32, Id, Id)> {
        let (pose, hull) = self.play.player.hull(&self.settings);
        let moved = |actor: &Actor| actor.pose.translation - actor.previous[1].translation;
        let player = self.actors.get(PLAYER).filter(|_| self.is_player_about());
        let player = player.map(|it| Move {
            id: PLAYER,
            kind: Visitor::Player,
            name: "player",
            shape: &hull,
            to: pose,
            by: moved(it),
        });
        let loose = self.actors.loose.iter().filter_map(|id| {
            let actor = self.actors.get(*id).filter(|actor| actor.is_present())?;
            let (kind, shape) = (actor.loose()?.sensed_as(), actor.solids(&self.props)[0].as_deref()?);
            Some(Move { id: *id, kind, name: &actor.source.name, shape, to: actor.pose, by: moved(actor) })
        });
        let mut found = Vec::new();
        for it in player.into_iter().chain(loose).filter(|it| it.kind != Visitor::Debris) {
            let swept = it.shape.compute_aabb(&it.to).merged(&it.shape.compute_aabb(&it.to.append_translation(-it.by)));
            for id in self.sensing.index.overlapping([swept.mins, swept.maxs]) {
                let senses = |actor: &&Actor| {
                    actor.enabled && actor.behaviour.as_ref().is_some_and(|own| own.senses(it.kind, it.name))
                };
                let was_inside = self.sensing.touches.contains(&(id, it.id));
                found.extend(
                    self.actors
                        .get(id)
                        .filter(senses)
                        .and_then(|actor| it.touches(actor, was_inside))
                        .map(|time| (time, id, it.id)),
                );
            }
        }
        found.sort_by(|a, b| a.0.total_cmp(&b.0).then((a.1, a.2).cmp(&(b.1, b.2))));
        found
    }

    /// Tells volumes one by one, so that each sees its visitors as they are at that moment.
    pub(super) fn sense(&mut self) {
        let (found, now) = (self.find_touches(), self.time());
        let all: BTreeSet<_> = found.iter().map(|(_, volume, visitor)| (*volume, *visitor)).collect();
        let left: Vec<_> = self.sensing.touches.difference(&all).copied().collect();
        // Those that enter come first, so that a volume is not told that it is empty when it never was.
        for (_, volume, visitor) in found {
            let is_there = self.actors.get(visitor).is_some_and(Actor::is_present);
            let Some(actor) = self.actors.get_mut(volume).filter(|actor| is_there && actor.enabled) else { continue };
            actor.touched_at = now;
            if self.sensing.touches.insert((volume, visitor)) {
                self.act(volume, Some(visitor), |behaviour, act| behaviour.touched(act, visitor, true));
            }
        }
        for (volume, visitor) in left {
            self.sensing.touches.remove(&(volume, visitor));
            self.act(volume, Some(visitor), |behaviour, act| behaviour.touched(act, visitor, false));
        }
    }
}
