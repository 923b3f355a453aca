//! What the game is seen from.

use glam::Vec2;
use rapier3d::prelude::Pose;
use transom_core::component::{FIELD_OF_VIEW, LOOK_AT};
use transom_core::{Component, Id};
use transom_geometry::Camera;

use super::portals::{self, passing};
use super::{Simulation, start};
use crate::entities::Entities;
use crate::scene::StaticScene;
use crate::sim::player::Start;

/// How far behind the eyes the camera is in third person, in metres.
const BOOM: f32 = 3.2;

/// What the game is seen from, or where the player would start.
pub(crate) fn player_camera(scene: &StaticScene, entities: &Entities, sim: &Simulation) -> Option<Camera> {
    if !sim.is_playing {
        let unburied = |start: Start| Start { feet: scene.unburied(start.feet), ..start };
        return start::player_start(entities).map(|start| unburied(start).camera(&scene.settings));
    }
    let turn = if sim.died_at.is_none() { sim.pending.turn } else { Vec2::ZERO };
    let mut camera =
        passing::through_portals(entities, sim, sim.player.camera(entities.clock.blend(), turn, &scene.settings));
    if sim.third_person {
        let back = (camera.up() * 0.15 + camera.right() * 0.2 - camera.forward()).normalize();
        let room = (portals::trace(sim, camera.position, back, BOOM + 0.3).distance - 0.3).max(0.0);
        let passage = portals::trace(sim, camera.position, back, room).passage;
        camera =
            Camera { position: camera.position + back * room, ..camera }.moved(passage.rotation, passage.translation);
    }
    Some(sim.cutscene.and_then(|id| camera_of(entities, id)).unwrap_or(camera))
}

/// What the player aims with, at the last tick.
pub(super) fn eyes(scene: &StaticScene, entities: &Entities, sim: &Simulation) -> Camera {
    passing::through_portals(entities, sim, sim.player.camera(1.0, Vec2::ZERO, &scene.settings))
}

/// None for an entity that is no camera.
pub fn camera_of(entities: &Entities, id: Id) -> Option<Camera> {
    let entity = entities.get(id).filter(|entity| entity.has(Component::Camera))?;
    let Pose { translation, rotation, .. } = entity.shown_poses(entities.clock.blend())[0];
    let target = entity.get(LOOK_AT).and_then(|id| entities.get(id));
    let aimed = target.map(|target| {
        Camera::looking_at(
            translation,
            target.shown_poses(entities.clock.blend())[0].transform_point(target.bounds.center()),
        )
    });
    Some(Camera {
        position: translation,
        orientation: aimed.map_or(rotation, |camera| camera.orientation),
        field_of_view: entity.get(FIELD_OF_VIEW).to_radians(),
        flat_height: None,
    })
}
