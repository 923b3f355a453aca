//! What can be seen and reached: the ray-cast view, sight lines and the AI grid.

mod editing;
mod meeting;
mod paths;
mod rays;

use glam::Vec3;
use transom_core::{Id, Transform};
use transom_level::Entity;
use transom_world::World;

use crate::support::pilot::Pilot;
use crate::support::scenes::*;
use crate::support::yard::*;
use crate::support::*;

impl Yard {
    /// One on a wall that faces +Z at the origin, linked to one that faces -X at (30, 0, 0).
    fn portals(&mut self) -> [Id; 2] {
        let turned = Transform { rotation: glam::DVec3::Y * -90.0, ..Transform::at([30.0, 1.125, 0.0].into()) };
        let far = self.add("Far", Entity::new("portal", turned));
        [self.add("Near", at("portal", [0.0, 1.125, 0.0]).with("linked", far.to_value())), far]
    }

    /// Across the whole floor at Z = 0, and behind that, with a doorway of 2.5 m in the middle if asked for.
    fn partition(&mut self, has_doorway: bool) {
        let gap = if has_doorway { 1.25 } else { 0.0 };
        self.brush([-20.0, 0.0, -0.25], [-gap, 4.0, 0.0], GREY);
        self.brush([gap, 0.0, -0.25], [20.0, 4.0, 0.0], GREY);
    }
}
