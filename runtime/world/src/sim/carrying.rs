//! The use key, and the prop in the player's hands. It stays a loose body, so it cannot be pushed through a wall.

use glam::{Quat, Vec3};
use rapier3d::prelude::Pose;
use serde::{Deserialize, Serialize};
use transom_core::Id;

use super::physics::{NOT_PLAYER, groups_of};
use super::{Simulation, behaviour, cameras, moving, portals};
use crate::clock::TICK;
use crate::entities::components::BodyCategory;
use crate::entities::instance::EntityInstance;
use crate::entities::{Entities, PLAYER};
use crate::scene::StaticScene;

/// In metres, as is the next.
const REACH: f32 = 2.6;
/// A prop that is kept this far from where it should be is let go of.
const TEAR: f32 = 2.2;
/// The share of the way to its place that it goes in a tick.
const PULL: f32 = 0.3;
/// The most speed, beyond the player's own, with which it is let go of.
const THROW: f32 = 4.0;

#[derive(Clone, Copy, Serialize, Deserialize)]
pub struct Held {
    pub id: Id,
    /// From its own axes to the player's heading.
    pub grip: Quat,
    /// The portal on the player's side that it is held through.
    pub through: Option<Id>,
}

/// What the use key would reach.
pub(super) fn aim(scene: &StaticScene, entities: &Entities, sim: &Simulation) -> portals::Traced {
    let eyes = cameras::eyes(scene, entities, sim);
    portals::trace(sim, eyes.position, eyes.forward(), REACH)
}

pub(super) fn interact(scene: &StaticScene, entities: &mut Entities, sim: &mut Simulation) {
    if sim.held.is_some() {
        return drop_held(entities, sim);
    }
    let (player, aimed) = (&sim.player, aim(scene, entities, sim));
    let Some((id, entity)) = aimed.hit.and_then(|id| Some((id, entities.get(id)?))) else { return };
    // Of a prop that is in a portal either part may have been hit, and the eyes may be through one already.
    let ahead = player.eye + player.aim() * aimed.distance;
    let ways = aimed.entries.iter().copied().chain(
        [PLAYER, id]
            .into_iter()
            .filter_map(|id| sim.physics.carvings.zones.get(&id))
            .filter_map(|portal| sim.portal(*portal))
            .flat_map(|portal| [portal.id, portal.exit]),
    );
    let gap = |through: &Option<Id>| {
        passage_to(sim, *through).map_or(f32::MAX, |passage| passage.transform_point(ahead).distance(entity.center()))
    };
    let through = std::iter::once(None).chain(ways.map(Some)).min_by(|a, b| gap(a).total_cmp(&gap(b))).flatten();
    let back = passage_to(sim, through).unwrap_or_default().rotation.inverse();
    if entity.loose().is_some_and(|loose| loose.can_be_carried) {
        // Upright, and with a side toward the player.
        let ahead = Quat::from_rotation_y(-sim.player.yaw) * back * entity.pose.rotation * Vec3::NEG_Z;
        let quarters = ((-ahead.x).atan2(-ahead.z) / std::f32::consts::FRAC_PI_2).round();
        hold(entities, sim, Held { id, through, grip: Quat::from_rotation_y(quarters * std::f32::consts::FRAC_PI_2) });
        entities.fire(id, "picked_up", "", Some(PLAYER));
    } else {
        behaviour::dispatch(scene, entities, sim, id, Some(PLAYER), |behaviour, context| behaviour.used(context));
    }
}

/// None if that portal has closed.
fn passage_to(sim: &Simulation, through: Option<Id>) -> Option<Pose> {
    through.map_or(Some(Pose::IDENTITY), |id| Some(sim.portal(id)?.passage()))
}

pub(super) fn hold(entities: &Entities, sim: &mut Simulation, held: Held) {
    let Some(entity) = entities.get(held.id) else { return };
    sim.physics.set_groups(entity, NOT_PLAYER);
    if let Some(body) = sim.physics.body_mut(entity) {
        body.set_gravity_scale(0.0, true);
    }
    sim.held = Some(held);
}

pub(super) fn drop_held(entities: &mut Entities, sim: &mut Simulation) {
    let Some(Held { id, through, .. }) = sim.held.take() else { return };
    let own = passage_to(sim, through).map_or(Vec3::ZERO, |passage| passage.rotation * sim.player.world_velocity());
    let Some(entity) = entities.get(id) else { return };
    sim.physics.set_groups(entity, groups_of(entity.loose().map_or(BodyCategory::Prop, |body| body.kind)));
    if let Some(body) = sim.physics.body_mut(entity) {
        body.set_gravity_scale(1.0, true);
    }
    moving::change_velocity(entities, &mut sim.physics, &mut sim.player, id, |velocity| {
        own + (velocity - own).clamp_length_max(THROW)
    });
    entities.fire(id, "dropped", "", Some(PLAYER));
}

/// The entity of the level that the player holds, or holds a copy of.
pub(crate) fn held(entities: &Entities, sim: &Simulation) -> Option<Id> {
    Some(entities.get(sim.held?.id)?.original)
}

/// Never under the player, however steeply that looks down.
fn place_in_hands(scene: &StaticScene, sim: &Simulation, entity: &EntityInstance, grip: Quat) -> Pose {
    let (player, heading) = (&sim.player, Quat::from_rotation_y(sim.player.yaw));
    let distance = scene.settings.player_radius + entity.bounds.radius() + 0.55;
    let pitch = player.pitch.clamp(-0.9, 1.2);
    let center = player.eye + heading * Vec3::new(0.0, pitch.sin() * distance - 0.3, -pitch.cos() * distance);
    Pose::from_parts(center - heading * grip * entity.bounds.center(), heading * grip)
}

pub(super) fn steer_held(scene: &StaticScene, entities: &mut Entities, sim: &mut Simulation) {
    let Some((held, entity)) = sim.held.and_then(|held| Some((held, entities.get(held.id)?))) else {
        return;
    };
    let Some(passage) = passage_to(sim, held.through) else { return drop_held(entities, sim) };
    let (wanted, own) =
        (passage * place_in_hands(scene, sim, entity, held.grip), passage.rotation * sim.player.world_velocity());
    let away = wanted.translation - entity.pose.translation;
    if away.length() > TEAR + entity.bounds.radius()
        && entity.center().distance(passage.transform_point(sim.player.eye)) > REACH
    {
        return drop_held(entities, sim);
    }
    let turn = wanted.rotation * entity.pose.rotation.inverse();
    if let Some(body) = sim.physics.body_mut(entity) {
        body.set_linvel(own + (away * PULL / TICK).clamp_length_max(14.0), true);
        body.set_angvel((if turn.w < 0.0 { -turn } else { turn }).to_scaled_axis() * PULL / TICK, true);
    }
}

/// Into the player's hands at once, or as near as walls allow.
pub(super) fn bring_held(scene: &StaticScene, entities: &mut Entities, sim: &mut Simulation) {
    if let Some(held) = &mut sim.held {
        held.through = None;
    }
    let Some((held, entity)) = sim.held.and_then(|held| Some((held, entities.get(held.id)?))) else {
        return;
    };
    let (mut place, eye, radius) =
        (place_in_hands(scene, sim, entity, held.grip), sim.player.eye, entity.bounds.radius());
    let (toward, distance) = (place.transform_point(entity.bounds.center()) - eye).normalize_and_length();
    let room = sim.physics.cast(eye, toward, distance + radius).map_or(distance, |(_, room)| (room - radius).max(0.0));
    place.translation -= toward * (distance - room);
    moving::teleport(scene, entities, sim, held.id, place);
}
