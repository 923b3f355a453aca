//! What the game is seen from.

use glam::Vec2;
use rapier3d::prelude::Pose;
use transom_formats::Id;
use transom_geometry::Camera;

use crate::World;

/// How far behind the eyes the camera is in third person, in metres.
const BOOM: f32 = 3.2;

impl World {
    /// What the game is seen from, or where the player would start.
    pub fn player_camera(&self) -> Option<Camera> {
        if !self.play.is_on {
            return self.start().map(|start| start.camera(&self.settings));
        }
        let turn = if self.play.died_at.is_none() { self.play.pending.turn } else { Vec2::ZERO };
        let mut camera = self.through_portals(self.play.player.camera(self.blend(), turn, &self.settings));
        if self.play.third_person {
            let back = (camera.up() * 0.15 + camera.right() * 0.2 - camera.forward()).normalize();
            let room = (self.trace(camera.position, back, BOOM + 0.3).distance - 0.3).max(0.0);
            let passage = self.trace(camera.position, back, room).passage;
            camera = Camera { position: camera.position + back * room, ..camera }
                .moved(passage.rotation, passage.translation);
        }
        Some(self.play.cutscene.and_then(|id| self.camera_of(id)).unwrap_or(camera))
    }

    /// What the player aims with, at the last tick.
    pub(crate) fn eyes(&self) -> Camera {
        self.through_portals(self.play.player.camera(1.0, Vec2::ZERO, &self.settings))
    }

    pub(crate) fn camera_of(&self, id: Id) -> Option<Camera> {
        let actor = self.actors.get(id).filter(|actor| actor.number("field_of_view") > 0.0)?;
        let Pose { translation, rotation, .. } = actor.shown_poses(self.blend())[0];
        let target = actor.entity().link("look_at").and_then(|id| self.actors.get(id));
        let aimed = target.map(|it| {
            Camera::looking_at(translation, it.shown_poses(self.blend())[0].transform_point(it.bounds.center()))
        });
        Some(Camera {
            position: translation,
            orientation: aimed.map_or(rotation, |camera| camera.orientation),
            field_of_view: actor.number("field_of_view").to_radians(),
            flat_height: None,
        })
    }

    pub fn is_third_person(&self) -> bool {
        self.play.third_person
    }

    pub fn set_third_person(&mut self, on: bool) {
        self.play.third_person = on;
    }
}
