//! Going through a portal, which a body does when its centre does.

use glam::Vec3;
use rapier3d::prelude::*;
use transom_core::Id;
use transom_level::replay::Input;

use super::{PortalEnd, straddling};
use crate::clock::TICK;
use crate::entities::{Entities, PLAYER};
use crate::scene::StaticScene;
use crate::sim::physics::Physics;
use crate::sim::player::{Body, Ground, Medium, Player, SKIN};
use crate::sim::{Simulation, carrying, life, portals};

/// The portal that a body is in, if its centre is now behind that.
fn crossed(sim: &Simulation, id: Id, center: Vec3) -> Option<PortalEnd> {
    let portal = sim.portal(*sim.physics.carvings.zones.get(&id)?)?;
    let local = portal.local(center);
    // What is fast may be far to the side by now, so it is enough that no wall has stopped it.
    (local.z < 0.0).then_some(*portal)
}

fn note_crossing(entities: &mut Entities, sim: &mut Simulation, id: Id, portal: &PortalEnd) {
    straddling::set_zone(entities, &mut sim.physics, id, Some(portal.exit));
    entities.fire(portal.id, "entered", "", Some(id));
    entities.fire(portal.exit, "exited", "", Some(id));
    let Some(held) = sim.held.as_mut().filter(|held| id == PLAYER || id == held.id) else { return };
    let [leaves, rejoins] = if id == PLAYER { [portal.exit, portal.id] } else { [portal.id, portal.exit] };
    match held.through.take() {
        None => held.through = Some(leaves),
        Some(between) if between == rejoins => {}
        Some(_) => carrying::drop_held(entities, sim),
    }
}

/// For all that is drawn between two ticks, and swept from one to the next.
fn carry_past(entities: &mut Entities, id: Id, passage: &Pose) {
    for member in entities.family(id) {
        if let Some(entity) = entities.get_mut(member) {
            (entity.pose, entity.previous) = (*passage * entity.pose, entity.previous.map(|pose| *passage * pose));
        }
    }
}

/// After physics has stepped.
pub(crate) fn pass_props(entities: &mut Entities, sim: &mut Simulation) {
    for id in sim.physics.carvings.zones.keys().copied().filter(|id| *id != PLAYER).collect::<Vec<_>>() {
        let Some((entity, portal)) =
            entities.get(id).and_then(|entity| Some((entity, crossed(sim, id, entity.center())?)))
        else {
            continue;
        };
        let Some(body) = sim.physics.body_mut(entity) else { continue };
        let passage = portal.passage();
        body.set_position(passage * entity.pose, true);
        body.set_linvel(portal.carry_velocity(entity.center(), body.linvel()), true);
        body.set_angvel(passage.rotation * body.angvel(), true);
        carry_past(entities, id, &passage);
        note_crossing(entities, sim, id, &portal);
    }
}

fn player_center(scene: &StaticScene, player: &Player) -> Vec3 {
    player.hull(&scene.settings).0.translation
}

pub(crate) fn step_player(
    scene: &StaticScene,
    entities: &mut Entities,
    sim: &mut Simulation,
    input: &Input,
    medium: Medium,
) {
    let (before, player) = (sim.player.feet, &sim.player);
    let radius = player.hull(&scene.settings).1.half_extents.length() + scene.settings.walk_speed * TICK;
    let zone = straddling::zone_of(sim, PLAYER, player_center(scene, &sim.player), radius, player.velocity)
        .map(|portal| portal.id);
    straddling::set_zone(entities, &mut sim.physics, PLAYER, zone);
    let (physics, player) = (&sim.physics, &mut sim.player);
    let ground_velocity = |ground: &Ground, point| entities.carriage(ground, point) / TICK;
    physics.as_player(|queries| {
        player.step(input, queries, Medium { in_portal: zone.is_some(), ..medium }, &ground_velocity, &scene.settings)
    });
    let Some(portal) = crossed(sim, PLAYER, player_center(scene, &sim.player)) else { return };
    if sim.player.noclip && !portal.spans(portal.local(player_center(scene, &sim.player))) {
        return straddling::set_zone(entities, &mut sim.physics, PLAYER, None);
    }
    let (passage, center) = (portal.passage(), player_center(scene, &sim.player));
    straddling::set_zone(entities, &mut sim.physics, PLAYER, Some(portal.exit));
    let Some(feet) = sim
        .portal(portal.exit)
        .and_then(|exit| room_in(scene, &sim.physics, &sim.player, exit, passage.transform_point(center), false))
    else {
        straddling::set_zone(entities, &mut sim.physics, PLAYER, zone);
        return (sim.player.feet, sim.player.velocity) = (before, Vec3::ZERO);
    };
    let velocity = portal.carry_velocity(center, sim.player.world_velocity());
    sim.player.pass(&passage, feet, velocity, &scene.settings);
    carry_past(entities, PLAYER, &passage);
    note_crossing(entities, sim, PLAYER, &portal);
    // What is held out ahead would land on the rim of a portal in the floor.
    if portal.normal().y > 0.7 && sim.held.is_some_and(|held| held.through.is_some()) {
        carrying::bring_held(scene, entities, sim);
    }
}

/// Feet for an upright player whose centre is near a point: within a portal's outline, or else clear of its wall.
fn room_in(
    scene: &StaticScene,
    physics: &Physics,
    player: &Player,
    portal: &PortalEnd,
    center: Vec3,
    must_be_clear: bool,
) -> Option<Vec3> {
    let (shape, pose) = (player.hull(&scene.settings).1, &portal.poses[0]);
    let reach = Vec3::from(Vec3::AXES.map(|axis| (pose.rotation * axis).abs().dot(shape.half_extents))) + SKIN * 1.5;
    let (local, room) = (portal.local(center), (portal.half - reach.truncate()).max(glam::Vec2::ZERO));
    let inside = local.truncate().clamp(-room, room).extend(local.z);
    let clear =
        (0..40).flat_map(|notch| [local, inside].map(|place| place.with_z(place.z.max(reach.z) + notch as f32 * 0.05)));
    let places = (!must_be_clear).then_some([local, inside]).into_iter().flatten().chain(clear);
    let feet = places.map(|place| pose.transform_point(place) - Vec3::Y * (shape.half_extents.y + SKIN));
    let mut lifted = feet.flat_map(|feet| [0.0, 0.05, 0.25].map(|lift| feet + Vec3::Y * lift));
    physics.as_player(|queries| lifted.find(|feet| player.noclip || Body { shape, queries }.fits(*feet)))
}

pub(super) fn expel_player(scene: &StaticScene, entities: &mut Entities, sim: &mut Simulation, old: &PortalEnd) {
    let (player, shape) = (&sim.player, sim.player.hull(&scene.settings).1);
    if player.noclip || sim.physics.as_player(|queries| Body { shape, queries }.fits(player.feet)) {
        return;
    }
    let Some(feet) = room_in(scene, &sim.physics, &sim.player, old, player_center(scene, &sim.player), true) else {
        return life::respawn(scene, entities, sim);
    };
    sim.player.velocity -= old.normal() * sim.player.velocity.dot(old.normal()).min(0.0);
    sim.player.carry_to(feet);
    sim.player.begin_tick(glam::Vec2::ZERO);
}

/// A camera whose place is given from the player's side of a portal, on whichever side it really is.
pub(crate) fn through_portals(
    entities: &Entities,
    sim: &Simulation,
    camera: transom_geometry::Camera,
) -> transom_geometry::Camera {
    let portal = sim
        .physics
        .carvings
        .zones
        .get(&PLAYER)
        .and_then(|id| sim.portal(*id))
        .map(|portal| portals::shown_portal(entities, portal));
    let Some(passage) = portal.filter(|portal| portal.local(camera.position).z < 0.0).map(|portal| portal.passage())
    else {
        return camera;
    };
    camera.moved(passage.rotation, passage.translation)
}
