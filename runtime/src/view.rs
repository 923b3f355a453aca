//! How the player is doing, and what the game is seen from.

use glam::{Quat, Vec3};
use transom_world::sim::context::types::checked;
use transom_world::views::hud;

use crate::{Error, Game, Pose};

/// A point of view. Unturned, it looks along -Z with Y up.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Camera {
    /// Where it is, and how it is turned.
    pub pose: Pose,
    /// Vertical, in degrees.
    pub field_of_view: f32,
}

impl Camera {
    /// Upright, with a field of view of 70°.
    pub fn looking_at(position: [f32; 3], target: [f32; 3]) -> Self {
        let rotation = transom_geometry::Camera::looking_at(position.into(), target.into()).orientation.into();
        Self { pose: Pose { position, rotation }, field_of_view: 70.0 }
    }
}

impl Game {
    /// From 0 to [`Game::max_health`].
    pub fn health(&self) -> f32 {
        self.world.sim.player.health
    }

    /// As the level's settings have it.
    pub fn max_health(&self) -> f32 {
        self.world.scene.settings.player_health
    }

    /// A dead player starts again after 1.5 seconds.
    pub fn is_dead(&self) -> bool {
        hud::seconds_dead(&self.world.entities, &self.world.sim).is_some()
    }

    /// What the player carries, by name, each with how many.
    pub fn items(&self) -> impl Iterator<Item = (&str, u32)> {
        self.world.sim.player_state.items.iter().map(|(name, count)| (name.as_str(), *count))
    }

    /// In the order in which they were given, each with whether it is done.
    pub fn objectives(&self) -> impl Iterator<Item = (&str, bool)> {
        self.world.sim.player_state.objectives.iter().map(|objective| (objective.text.as_str(), objective.is_done))
    }

    /// What the game is seen and heard from.
    pub fn camera(&self) -> Camera {
        let seen = self.eye();
        let pose = Pose { position: seen.position.into(), rotation: seen.orientation.into() };
        Camera { pose, field_of_view: seen.field_of_view.to_degrees() }
    }

    /// Shows the game from there, until None gives the view back. The player still aims with their own eyes.
    ///
    /// Fails for a position beyond 100 km, a rotation that is none, or a field of view outside 1° to 170°.
    pub fn set_camera(&mut self, camera: Option<Camera>) -> Result<(), Error> {
        let convert = |Camera { pose, field_of_view }| {
            let position = checked(pose.position)?;
            let rotation = glam::Vec4::from(pose.rotation).try_normalize();
            let rotation = rotation.ok_or_else(|| Error::new("a camera's rotation must be a unit quaternion"))?;
            if !(1.0..=170.0).contains(&field_of_view) {
                return Err(Error::new("a camera's field of view must be from 1 to 170 degrees"));
            }
            let (orientation, field_of_view) = (Quat::from_vec4(rotation), f32::to_radians(field_of_view));
            Ok(transom_geometry::Camera { position, orientation, field_of_view, flat_height: None })
        };
        self.view.camera = camera.map(convert).transpose()?;
        Ok(())
    }

    pub(crate) fn eye(&self) -> transom_geometry::Camera {
        self.view.camera.unwrap_or_else(|| {
            let camera = self.world.player_camera().unwrap_or(transom_geometry::Camera::new(Vec3::ZERO, 0.0, 0.0));
            let chosen = self.view.field_of_view.filter(|_| !hud::is_in_cutscene(&self.world.sim));
            transom_geometry::Camera { field_of_view: chosen.map_or(camera.field_of_view, f32::to_radians), ..camera }
        })
    }
}
