//! Who is in which volume. The moves of both are swept, so that nothing is too fast for a thin trigger.

use std::collections::BTreeSet;

use rapier3d::parry::bounding_volume::BoundingVolume;
use rapier3d::prelude::{Pose, Shape};
use serde::{Deserialize, Serialize};
use transom_core::Id;

use super::{Simulation, behaviour};
use crate::collision::{intersects, time_of_impact};
use crate::entities::components::BodyCategory;
use crate::entities::instance::EntityInstance;
use crate::entities::{Entities, PLAYER};
use crate::scene::StaticScene;

#[derive(Clone, Default, Serialize, Deserialize)]
pub struct TriggerSystem {
    /// Each a volume, and a visitor.
    touches: BTreeSet<(Id, Id)>,
}

impl TriggerSystem {
    pub fn inside(&self, volume: Id) -> impl Iterator<Item = Id> {
        self.touches.range((volume, Id(0))..=(volume, Id(u64::MAX))).map(|(_, visitor)| *visitor)
    }

    pub fn around(&self, visitor: Id) -> impl Iterator<Item = Id> {
        self.touches.iter().filter(move |(_, inside)| *inside == visitor).map(|(volume, _)| *volume)
    }
}

struct Move<'a> {
    id: Id,
    kind: BodyCategory,
    name: &'a str,
    shape: &'a dyn Shape,
    to: Pose,
    by: glam::Vec3,
}

impl Move<'_> {
    /// How far through the move it first touches a volume. One that it was in already counts only if it still is.
    fn touches(&self, entity: &EntityInstance, was_inside: bool) -> Option<f32> {
        let volume = entity.volume()?.as_ref();
        let is_inside = intersects(&entity.pose, volume, &self.to, self.shape);
        if was_inside || self.by == glam::Vec3::ZERO && entity.previous[1] == entity.pose {
            return is_inside.then_some(0.0);
        }
        // As the volume sees it, so that it does not matter which of the two moves.
        let seen =
            |(share, pose): (f32, Pose)| (share, pose.inv_mul(&self.to.append_translation(self.by * (share - 1.0))));
        let path = Vec::from_iter(entity.path().map(seen));
        let hit = path.iter().zip(&path[1..]).find_map(|((start, from), (end, to))| {
            Some(start + (end - start) * time_of_impact(volume, from, to.translation - from.translation, self.shape)?)
        });
        hit.filter(|time| is_inside || *time > 0.0).or(is_inside.then_some(1.0))
    }
}

/// Every touch of this tick, with how far through the tick it began.
fn find_touches(scene: &StaticScene, entities: &Entities, sim: &Simulation) -> Vec<(f32, Id, Id)> {
    let (pose, hull) = sim.player.hull(&scene.settings);
    let moved = |entity: &EntityInstance| entity.pose.translation - entity.previous[1].translation;
    let player = if sim.is_player_about() { entities.get(PLAYER) } else { None };
    let player = player.map(|entity| Move {
        id: PLAYER,
        kind: BodyCategory::Player,
        name: "player",
        shape: &hull,
        to: pose,
        by: moved(entity),
    });
    let loose = entities.loose.iter().filter_map(|id| {
        let entity = entities.get(*id).filter(|entity| entity.is_present())?;
        let (kind, shape) = (entity.loose()?.kind, entity.solids(&scene.objects)[0].as_deref()?);
        Some(Move { id: *id, kind, name: &entity.source.name, shape, to: entity.pose, by: moved(entity) })
    });
    let mut found = Vec::new();
    for mover in player.into_iter().chain(loose).filter(|mover| mover.kind != BodyCategory::Debris) {
        let swept = mover
            .shape
            .compute_aabb(&mover.to)
            .merged(&mover.shape.compute_aabb(&mover.to.append_translation(-mover.by)));
        for id in entities.volumes.overlapping([swept.mins, swept.maxs]) {
            let senses = |entity: &&EntityInstance| entity.enabled && entity.senses.accepts(mover.kind, mover.name);
            let was_inside = sim.triggers.touches.contains(&(id, mover.id));
            found.extend(
                entities
                    .get(id)
                    .filter(senses)
                    .and_then(|entity| mover.touches(entity, was_inside))
                    .map(|time| (time, id, mover.id)),
            );
        }
    }
    found.sort_by(|a, b| a.0.total_cmp(&b.0).then((a.1, a.2).cmp(&(b.1, b.2))));
    found
}

/// Tells volumes one by one, so that each sees its visitors as they are at that moment.
pub(super) fn sense(scene: &StaticScene, entities: &mut Entities, sim: &mut Simulation) {
    let (found, now) = (find_touches(scene, entities, sim), entities.clock.time());
    let all: BTreeSet<_> = found.iter().map(|(_, volume, visitor)| (*volume, *visitor)).collect();
    let left: Vec<_> = sim.triggers.touches.difference(&all).copied().collect();
    // Those that enter come first, so that a volume is not told that it is empty when it never was.
    for (_, volume, visitor) in found {
        let is_there = entities.get(visitor).is_some_and(EntityInstance::is_present);
        let Some(entity) = entities.get_mut(volume).filter(|entity| is_there && entity.enabled) else { continue };
        entity.touched_at = now;
        if sim.triggers.touches.insert((volume, visitor)) {
            behaviour::dispatch(scene, entities, sim, volume, Some(visitor), |behaviour, context| {
                behaviour.touched(context, context.entities.handle(visitor), true)
            });
        }
    }
    for (volume, visitor) in left {
        sim.triggers.touches.remove(&(volume, visitor));
        behaviour::dispatch(scene, entities, sim, volume, Some(visitor), |behaviour, context| {
            behaviour.touched(context, context.entities.handle(visitor), false)
        });
    }
}
