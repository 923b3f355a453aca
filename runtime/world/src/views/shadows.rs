//! Which shadows a frame has, and where each goes in the one texture that holds them all.

use std::f32::consts::FRAC_PI_2;

use glam::camera::rh::proj::directx;
use glam::camera::rh::view::look_to_mat4;
use glam::{Mat4, Vec3};
use transom_geometry::{Camera, Frustum};

use super::View;
use crate::scene::components::{Light, Sun};

/// How far toward the sun something may be and still cast a shadow, in metres.
const SUN_DEPTH: f32 = 400.0;
const LIGHT_NEAR: f32 = 0.05;
/// The lights' quarter of the texture has this many tiles a side.
const TILES: u32 = 6;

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
    pub world_to_clip: Mat4,
    pub frustum: Frustum,
    pub tile: [u32; 3],
    pub texel: f32,
}

/// Each moves in whole texels, so that the edges of shadows do not crawl as the camera moves. Depth is reversed.
pub(crate) fn of_sun(sun: &Sun, camera: &Camera, quality: Quality) -> Vec<Plan> {
    let (view, side) =
        (look_to_mat4(Vec3::ZERO, sun.direction, sun.direction.any_orthonormal_vector()), quality.shadow_side() / 2);
    let cascade = |(index, radius): (u32, &f32)| {
        let texel = 2.0 * radius / side as f32;
        let center = (view.transform_point3(camera.position + camera.forward() * radius * 0.7) / texel).round() * texel;
        let (min, max) = (center - radius, center + radius);
        let world_to_clip =
            directx::orthographic(min.x, max.x, min.y, max.y, -center.z + radius * 2.0, -center.z - SUN_DEPTH) * view;
        Plan {
            world_to_clip,
            frustum: Frustum::new(world_to_clip),
            tile: [index % 2 * side, index / 2 * side, side],
            texel,
        }
    };
    (0..).zip(quality.cascades()).map(cascade).collect()
}

/// Gives shadows to the nearest lights that want them, for as long as there are tiles, and adds those to `plans`.
pub(crate) fn of_lights(lights: &mut [Light], eye: Vec3, quality: Quality, plans: &mut Vec<Plan>) {
    let mut order: Vec<&mut Light> = lights.iter_mut().filter(|light| light.casts_shadows).collect();
    order.sort_by(|a, b| a.position.distance_squared(eye).total_cmp(&b.position.distance_squared(eye)));
    let (first, corner) = (plans.len(), quality.shadow_side() / 2);
    for light in order {
        // A little wider than the light, so that filtering never reads a neighbour's tile.
        let (directions, angle) = match light.cone {
            Some([_, outer]) => (vec![light.direction], outer * 2.0 + 0.08),
            None => (Vec3::AXES.into_iter().flat_map(|axis| [axis, -axis]).collect(), FRAC_PI_2 + 0.08),
        };
        if plans.len() - first + directions.len() > quality.light_tiles() {
            continue;
        }
        light.first_shadow = Some(plans.len());
        for direction in directions {
            let (index, side) = ((plans.len() - first) as u32, corner / TILES);
            let view = look_to_mat4(light.position, direction, direction.any_orthonormal_vector());
            let world_to_clip = directx::perspective_infinite_reverse(angle, 1.0, LIGHT_NEAR) * view;
            let mut frustum = Frustum::new(world_to_clip);
            frustum.0.push((-direction).extend(direction.dot(light.position) + light.range));
            let tile = [corner + index % TILES * side, corner + index / TILES * side, side];
            plans.push(Plan { world_to_clip, frustum, tile, texel: 2.0 * (angle / 2.0).tan() / side as f32 });
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_nearest_lights_get_the_tiles_that_there_are() {
        let light = |distance: f32| Light {
            position: Vec3::X * distance,
            direction: Vec3::NEG_Y,
            light: Vec3::ONE,
            range: 5.0,
            cone: None,
            casts_shadows: true,
            first_shadow: None,
            cell: None,
        };
        let (mut lights, mut plans) =
            ([light(9.0), light(1.0), Light { cone: Some([0.1, 0.2]), ..light(20.0) }], Vec::new());
        of_lights(&mut lights, Vec3::ZERO, Quality::Low, &mut plans);
        assert_eq!((lights.map(|light| light.first_shadow), plans.len()), ([None, Some(0), Some(6)], 7));
    }
}
