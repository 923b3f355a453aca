//! The player's cutter. Its blade is a line across the view, and cuts through every part that it lies on.

use std::collections::BTreeSet;

use glam::{Vec2, Vec3};
use serde::{Deserialize, Serialize};
use transom_geometry::{Camera, Plane};

use super::elements::{Element, Thing};
use super::{PartId, bodies, cutting, elements};
use crate::entities::{Entities, PLAYER};
use crate::scene::StaticScene;
use crate::sim::{Simulation, cameras, effects, voices};

/// In metres, as are the next two.
pub(crate) const REACH: f32 = 12.0;
pub(crate) const HALF_WIDTH: f32 = 0.6;
/// What lies further behind the part that is aimed at is spared.
pub(crate) const DEPTH: f32 = 0.8;
pub(crate) const RAYS_A_SIDE: i8 = 8;
/// How fast the two sides of a cut drift apart, in metres a second.
pub(crate) const PARTING: f32 = 0.35;

#[derive(Clone, Copy, Default, Serialize, Deserialize)]
pub struct Cutter {
    pub is_owned: bool,
    /// And not the portal gun.
    pub is_in_hand: bool,
    /// In eighths of a turn from level.
    pub(crate) roll: u8,
}

impl Cutter {
    pub fn grant(&mut self, is_owned: bool) {
        (self.is_owned, self.is_in_hand) = (is_owned, is_owned);
    }

    pub(crate) fn blade(&self, eyes: &Camera) -> Vec3 {
        eyes.orientation * Vec2::from_angle(f32::from(self.roll) * std::f32::consts::FRAC_PI_4).extend(0.0)
    }
}

pub struct Aim {
    pub(crate) plane: Plane,
    pub(crate) point: Vec3,
    pub(crate) parts: BTreeSet<PartId>,
}

pub(crate) fn aim_cutter(entities: &Entities, sim: &Simulation, eyes: &Camera) -> Option<Aim> {
    let (forward, blade) = (eyes.forward(), sim.cutter.blade(eyes));
    let rays = |distance: f32| {
        let steps = (0..=RAYS_A_SIDE).flat_map(|step| [step, -step]).skip(1);
        let spacing = blade * HALF_WIDTH.min(distance) / f32::from(RAYS_A_SIDE);
        steps.map(move |step| forward * distance + spacing * f32::from(step))
    };
    let hit = |ray: Vec3, beyond| {
        bodies::part_along(
            entities,
            &sim.physics,
            &sim.destruction,
            eyes.position,
            ray.normalize_or(forward),
            ray.length() + beyond,
        )
    };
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
pub(crate) fn use_cutter(scene: &StaticScene, entities: &mut Entities, sim: &mut Simulation, button: u8) {
    sim.cutter.roll = (sim.cutter.roll + u8::from(button == 2)) % 4;
    let eyes = cameras::eyes(scene, entities, sim);
    let Some(Aim { plane, point, parts }) = (button == 1).then(|| aim_cutter(entities, sim, &eyes)).flatten() else {
        return;
    };
    let pieces = Vec::from_iter(parts.iter().flat_map(|part| cutting::slice_part(scene, entities, sim, *part, &plane)));
    parts
        .iter()
        .chain(&pieces)
        .for_each(|part| elements::expose(scene, entities, sim, Thing::Part(*part), Element::Burning));
    bodies::regroup(scene, entities, sim);
    cutting::scatter(entities, sim, &pieces, |center| {
        plane.normal.as_vec3() * plane.height_of(center.as_dvec3()).signum() as f32 * PARTING
    });
    voices::play_setting_sound(
        scene,
        entities,
        sim,
        PLAYER,
        if pieces.is_empty() { "miss_sound" } else { "cut_sound" },
    );
    effects::fire_setting_effect(
        scene,
        entities,
        sim,
        "cut_effect",
        point - eyes.forward() * 0.05,
        -eyes.forward(),
        0.1,
    );
}
