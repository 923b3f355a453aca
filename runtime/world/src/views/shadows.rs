//! Which shadows a frame has, and where each goes in the one texture that holds them all.

use std::f32::consts::FRAC_PI_2;

use glam::dcamera::rh::proj::directx;
use glam::dcamera::rh::view::look_to_mat4;
use glam::{DMat4, DVec3, Vec3};
use transom_geometry::{Camera, Frustum};

use super::View;
use crate::scene::components::{Light, Sun};

/// How far toward the sun something may be and still cast a shadow, in metres.
const SUN_DEPTH: f64 = 400.0;
const LIGHT_NEAR: f64 = 0.05;
/// The lights' quarter of the texture has this many tiles a side.
const TILES: u32 = 6;
/// Where there is baked light, no lamp further than this has a shadow map, and one fades over so many metres.
pub(crate) const FURTHEST_LIGHT: f32 = 48.0;
const FADE: f32 = 1.0;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Quality {
    /// For software adapters: no HDR, bloom or ambient occlusion.
    #[default]
    Low,
    Medium,
    High,
}

impl Quality {
    pub const ALL: [Self; 3] = [Self::Low, Self::Medium, Self::High];

    pub fn name(self) -> &'static str {
        ["low", "medium", "high"][self as usize]
    }

    /// Of the shadow texture, in texels.
    pub fn shadow_side(self) -> u32 {
        [2048, 3072, 6144][self as usize]
    }

    /// The radius of each of the sun's cascades, in metres.
    pub(crate) fn cascades(self) -> &'static [f32] {
        [&[12.0, 64.0][..], &[7.0, 24.0, 100.0], &[8.0, 32.0, 160.0]][self as usize]
    }

    /// A point light takes six, and a spot light one.
    fn light_tiles(self) -> usize {
        [8, 20, 36][self as usize]
    }
}

pub struct Shadow {
    pub view: View,
    /// Left, top and side of its square, in texels.
    pub tile: [u32; 3],
    /// How wide a texel is in the world: in metres for the sun, and for a light, for each metre from it.
    pub texel: f32,
}

/// A shadow before its view is filled.
pub struct Plan {
    pub world_to_clip: DMat4,
    pub frustum: Frustum,
    pub tile: [u32; 3],
    pub texel: f32,
}

/// Each moves in whole texels, so that the edges of shadows do not crawl as the camera moves. Depth is reversed.
pub(crate) fn of_sun(sun: &Sun, camera: &Camera, quality: Quality) -> Vec<Plan> {
    let (direction, side) = (sun.direction.as_dvec3(), quality.shadow_side() / 2);
    let view = look_to_mat4(DVec3::ZERO, direction, direction.any_orthonormal_vector());
    let cascade = |(index, radius): (u32, &f32)| {
        let (radius, ahead) = (f64::from(*radius), camera.forward() * radius * 0.7);
        let texel = 2.0 * radius / f64::from(side);
        let center = (view.transform_point3(camera.position.as_dvec3() + ahead.as_dvec3()) / texel).round() * texel;
        let (min, max) = (center - radius, center + radius);
        let world_to_clip =
            directx::orthographic(min.x, max.x, min.y, max.y, -center.z + radius * 2.0, -center.z - SUN_DEPTH) * view;
        Plan {
            world_to_clip,
            frustum: Frustum::new(world_to_clip),
            tile: [index % 2 * side, index / 2 * side, side],
            texel: texel as f32,
        }
    };
    (0..).zip(quality.cascades()).map(cascade).collect()
}

/// The nearest come first. One that is not baked has no other shadows, and counts as nearer.
fn rank(light: &Light, eye: Vec3) -> f32 {
    light.lamp.position.distance(eye) * if light.baked.is_some() { 1.0 } else { 0.25 }
}

/// The rank from which lights get no tiles. It goes by all lights around the eye, whichever way that looks, so it
/// changes smoothly and a shadow can fade before it is lost.
pub(crate) fn cutoff(around: impl Iterator<Item = Light>, eye: Vec3, quality: Quality) -> f32 {
    let casters = around.filter(|light| light.lamp.casts_shadows);
    let mut needs =
        Vec::from_iter(casters.map(|light| (rank(&light, eye), if light.lamp.cone.is_some() { 1 } else { 6 })));
    needs.sort_by(|a, b| a.0.total_cmp(&b.0));
    let mut used = 0;
    let first_left_out = needs.into_iter().find(|(_, tiles)| {
        used += tiles;
        used > quality.light_tiles()
    });
    first_left_out.map_or(FURTHEST_LIGHT, |(rank, _)| rank.min(FURTHEST_LIGHT))
}

/// Gives shadows to the nearest lights that want them, for as long as there are tiles, and adds those to `plans`.
pub(crate) fn of_lights(lights: &mut [Light], eye: Vec3, cutoff: f32, quality: Quality, plans: &mut Vec<Plan>) {
    let mut order =
        Vec::from_iter(lights.iter_mut().filter(|light| light.lamp.casts_shadows && rank(light, eye) < cutoff));
    order.sort_by(|a, b| rank(a, eye).total_cmp(&rank(b, eye)));
    let (first, corner) = (plans.len(), quality.shadow_side() / 2);
    for shadowed in order {
        let light = shadowed.lamp;
        // A little wider than the light, so that filtering never reads a neighbour's tile.
        let (directions, angle) = match light.cone {
            Some([_, outer]) => (vec![light.direction], outer * 2.0 + 0.08),
            None => (Vec3::AXES.into_iter().flat_map(|axis| [axis, -axis]).collect(), FRAC_PI_2 + 0.08),
        };
        if plans.len() - first + directions.len() > quality.light_tiles() {
            continue;
        }
        (shadowed.first_shadow, shadowed.shadow_share) =
            (Some(plans.len()), ((cutoff - rank(shadowed, eye)) / FADE).min(1.0));
        for direction in directions {
            let (index, side) = ((plans.len() - first) as u32, corner / TILES);
            let view = look_to_mat4(
                light.position.as_dvec3(),
                direction.as_dvec3(),
                direction.any_orthonormal_vector().as_dvec3(),
            );
            let world_to_clip = directx::perspective_infinite_reverse(angle.into(), 1.0, LIGHT_NEAR) * view;
            let mut frustum = Frustum::new(world_to_clip);
            frustum.0.push((-direction).extend(direction.dot(light.position) + light.range));
            let tile = [corner + index % TILES * side, corner + index / TILES * side, side];
            plans.push(Plan { world_to_clip, frustum, tile, texel: 2.0 * (angle / 2.0).tan() / side as f32 });
        }
    }
}

#[cfg(test)]
mod tests {
    use transom_core::{Id, Lamp};

    use super::*;

    fn light(distance: f32, cone: Option<[f32; 2]>) -> Light {
        let lamp = Lamp {
            position: Vec3::X * distance,
            direction: Vec3::NEG_Y,
            range: 5.0,
            cone,
            casts_shadows: true,
            ..Lamp::default()
        };
        Light { baked: Some(0), ..Light::new(Id(1), &lamp, 0.0, None) }
    }

    #[test]
    fn the_nearest_lights_get_the_tiles_that_there_are() {
        let (mut lights, mut plans) = ([light(9.0, None), light(1.0, None), light(20.0, Some([0.1, 0.2]))], Vec::new());
        of_lights(&mut lights, Vec3::ZERO, f32::INFINITY, Quality::Low, &mut plans);
        assert_eq!((lights.map(|light| light.first_shadow), plans.len()), ([None, Some(0), Some(6)], 7));
    }

    #[test]
    fn a_shadow_fades_out_before_another_light_takes_its_tiles() {
        let shares = |x: f32| {
            let (mut lights, eye) = ([light(0.0, None), light(10.0, None)], Vec3::X * x);
            let cutoff = cutoff(lights.into_iter(), eye, Quality::Low);
            of_lights(&mut lights, eye, cutoff, Quality::Low, &mut Vec::new());
            lights.map(|light| light.shadow_share)
        };
        assert_eq!([4.0, 4.75, 5.0, 5.25].map(shares), [[1.0, 0.0], [0.5, 0.0], [0.0, 0.0], [0.0, 0.5]]);
    }
}
