//! The player's portal gun. Its two portals are actors like any that a level holds.

use glam::{Vec2, Vec3};
use rapier3d::prelude::Pose;
use transom_formats::level::Entity;
use transom_formats::{Depth, Id, Overlay, SceneKind, SceneObject, Transform};
use transom_geometry::{Camera, Ray};

use super::Fit;
use crate::{PLAYER, World};

#[derive(Clone, Copy, Default)]
pub(crate) struct Gun {
    /// None, one or two.
    pub colours: u8,
    /// The last shot, if it failed: where, in which colour, and when.
    pub miss: Option<(Fit, usize, f64)>,
}

impl Gun {
    pub const PORTALS: [Id; 2] = [Id(u64::MAX - 1), Id(u64::MAX - 2)];
    /// In sRGB.
    pub const COLORS: [[f64; 3]; 2] = [[0.2, 0.6, 1.0], [1.0, 0.55, 0.12]];
    /// How long a failed shot shows, in seconds.
    pub const MISS_SECONDS: f64 = 1.2;
}

pub(crate) fn colours_in(text: &str) -> u8 {
    match text.trim() {
        "none" | "0" => 0,
        "one" | "1" => 1,
        _ => 2,
    }
}

impl World {
    /// 1 or 2.
    pub(crate) fn shoot(&mut self, portal: u8) {
        let Some(camera) = (1..=self.play.gun.colours).contains(&portal).then(|| self.eyes()) else { return };
        let (index, ray) = (usize::from(portal) - 1, Ray { origin: camera.position, direction: camera.forward() });
        let (id, fit) = (Gun::PORTALS[index], self.fit_portal(&ray, Some(Gun::PORTALS[index]), false));
        self.play.gun.miss = fit.filter(|fit| fit.misfit.is_some()).map(|fit| (fit, index, self.time()));
        let fit = fit.filter(|fit| fit.misfit.is_none());
        self.play_setting_sound(PLAYER, if fit.is_some() { "portal_sound" } else { "miss_sound" });
        let Some((fit, class)) = fit.zip(self.registry.class("portal").cloned()) else { return };
        let entity = Entity::new("portal", Transform::default()).with("color", Gun::COLORS[index].to_vec());
        let source = SceneObject::new(["First portal", "Second portal"][index], SceneKind::Entity(entity));
        let Some(mut actor) = self.make_actor(id, &source.into(), &class, None) else { return };
        let (pose, carrier) =
            (Pose::from_parts(fit.position, fit.orientation), fit.carrier.and_then(|id| self.actors.get(id)));
        actor.rest = carrier.map_or(pose, |it| it.rest * it.poses()[0].inverse() * pose);
        (actor.pose, actor.previous, actor.carrier, actor.touched_at) = (pose, [pose; 2], fit.carrier, self.time());
        self.actors.remove(id);
        self.actors.insert(id, actor);
    }

    pub(crate) fn close_gun_portals(&mut self) {
        for id in Gun::PORTALS {
            self.actors.remove(id);
        }
    }

    pub(crate) fn last_miss(&self) -> Option<(Fit, usize, f32)> {
        let (fit, index, time) = self.play.gun.miss?;
        let age = ((self.shown_time() - time) / Gun::MISS_SECONDS).max(0.0);
        (age < 1.0).then_some((fit, index, age as f32))
    }

    /// How many colours the player's gun has.
    pub fn gun_colours(&self) -> u8 {
        self.play.gun.colours
    }

    /// A dot, and for each colour of the gun an arc, which is bold while that portal is there.
    pub fn draw_sights(&self, camera: &Camera, overlay: &mut Overlay) {
        let size = (camera.field_of_view / 2.0).tan() * 0.04;
        let at = |offset: Vec2| camera.position + camera.orientation * (offset * size).extend(-1.0);
        if !self.play.is_on || self.play.cutscene.is_some() {
            return;
        }
        for (radius, color) in [(0.3, [0, 0, 0, 170]), (0.18, [255; 4])] {
            overlay.polygon(&Overlay::circle(at(Vec2::ZERO), camera.forward(), radius * size, 10), color, Depth::OnTop);
        }
        if self.holds_cutter() {
            return self.draw_blade(camera, overlay);
        }
        for index in 0..self.play.gun.colours.into() {
            let [r, g, b] = Gun::COLORS[index].map(|it: f64| (it * 255.0) as u8);
            let width = if self.actors.get(Gun::PORTALS[index]).is_some() { 4.0 } else { 1.5 };
            let arc: Vec<Vec3> =
                (0..=10).map(|step| at(Vec2::from_angle(1.9 + step as f32 * 0.25) * [1.0, -1.0][index])).collect();
            arc.windows(2).for_each(|ends| overlay.line(ends[0], ends[1], [r, g, b, 230], width, Depth::OnTop));
        }
    }
}
