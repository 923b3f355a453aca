//! The player's cutter. Its blade is a line across the view, and cuts through every part that it lies on.

use std::collections::BTreeSet;

use glam::{Vec2, Vec3};
use transom_formats::{Depth, Overlay};
use transom_geometry::{Camera, Plane};

use super::cutting::moved;
use super::{Element, PartId, Thing};
use crate::{PLAYER, World};

/// In metres, as are the next two.
const REACH: f32 = 12.0;
const HALF_WIDTH: f32 = 0.6;
/// What lies further behind the part that is aimed at is spared.
const DEPTH: f32 = 0.8;
const RAYS_A_SIDE: i8 = 8;
/// How fast the two sides of a cut drift apart, in metres a second.
const PARTING: f32 = 0.35;
const GLOW: [u8; 4] = [255, 170, 40, 255];

#[derive(Clone, Copy, Default)]
pub(crate) struct Cutter {
    pub is_owned: bool,
    /// And not the portal gun.
    pub is_in_hand: bool,
    /// In eighths of a turn from level.
    roll: u8,
}

impl Cutter {
    pub fn grant(&mut self, is_owned: bool) {
        (self.is_owned, self.is_in_hand) = (is_owned, is_owned);
    }

    fn blade(&self, eyes: &Camera) -> Vec3 {
        eyes.orientation * Vec2::from_angle(f32::from(self.roll) * std::f32::consts::FRAC_PI_4).extend(0.0)
    }
}

struct Aim {
    plane: Plane,
    point: Vec3,
    parts: BTreeSet<PartId>,
}

impl World {
    pub fn holds_cutter(&self) -> bool {
        let cutter = self.play.cutter;
        cutter.is_owned && (cutter.is_in_hand || self.play.gun.colours == 0)
    }

    fn aim(&self, eyes: &Camera) -> Option<Aim> {
        let (forward, blade) = (eyes.forward(), self.play.cutter.blade(eyes));
        let rays = |distance: f32| {
            let steps = (0..=RAYS_A_SIDE).flat_map(|step| [step, -step]).skip(1);
            let spacing = blade * HALF_WIDTH.min(distance) / f32::from(RAYS_A_SIDE);
            steps.map(move |step| forward * distance + spacing * f32::from(step))
        };
        let hit = |ray: Vec3, beyond| self.part_along(eyes.position, ray.normalize_or(forward), ray.length() + beyond);
        // The blade rests on what is nearest to its middle.
        let (first, distance) = rays(REACH).find_map(|ray| hit(ray, 0.0))?;
        let hits = rays(distance).filter_map(|ray| hit(ray, DEPTH));
        Some(Aim {
            plane: Plane::at(eyes.position.as_dvec3(), forward.cross(blade).as_dvec3().normalize()),
            point: eyes.position + forward * distance,
            parts: hits.map(|(part, _)| part).chain([first]).collect(),
        })
    }

    /// 1 cuts, and 2 turns the blade.
    pub(crate) fn use_cutter(&mut self, button: u8) {
        self.play.cutter.roll = (self.play.cutter.roll + u8::from(button == 2)) % 4;
        let eyes = self.eyes();
        let Some(Aim { plane, point, parts }) = (button == 1).then(|| self.aim(&eyes)).flatten() else { return };
        let pieces = Vec::from_iter(parts.iter().flat_map(|part| self.slice_part(*part, &plane)));
        parts.iter().chain(&pieces).for_each(|part| self.expose(Thing::Part(*part), Element::Burning));
        self.regroup();
        self.scatter(&pieces, |center| {
            plane.normal.as_vec3() * plane.height_of(center.as_dvec3()).signum() as f32 * PARTING
        });
        self.play_setting_sound(PLAYER, if pieces.is_empty() { "miss_sound" } else { "cut_sound" });
        self.fire_setting_effect("cut_effect", point - eyes.forward() * 0.05, -eyes.forward(), 0.1);
    }

    /// The blade, and the line that it would cut along on each part.
    pub(crate) fn draw_blade(&self, eyes: &Camera, overlay: &mut Overlay) {
        let (aim, blade) = (self.aim(eyes), self.play.cutter.blade(eyes));
        let distance = aim.as_ref().map_or(REACH, |aim| aim.point.distance(eyes.position));
        let (middle, half) = (eyes.position + eyes.forward() * distance, blade * HALF_WIDTH.min(distance));
        overlay.line(middle - half, middle + half, [255, 255, 255, 170], 1.5, Depth::OnTop);
        let Some(Aim { plane, parts, .. }) = aim else { return };
        for part in parts.iter().filter_map(|id| self.play.matter.parts.get(id)).filter(|it| it.stock.can_be_cut) {
            let motion = self.motion_of(part);
            for ends in part.shell.section(&moved(&plane, &motion.inverse())) {
                let [from, to] = ends.map(|end| motion.transform_point(end.as_vec3()));
                overlay.line(from, to, GLOW, 3.0, Depth::OnTop);
            }
        }
    }
}
