//! Outdoors, where cells hide little: terrain and the nearest brushes, drawn into a small depth buffer on the CPU.
//!
//! A pixel counts only if one occluder covers all of it, and then at its furthest, so nothing that shows is hidden.

use std::ops::Range;

use glam::{Mat3A, Vec2, Vec3, Vec3A, Vec3Swizzles, Vec4};
use transom_core::Bounds;
use transom_geometry::{Camera, Frustum};

use super::occlusion::{EYE_RADIUS, SLACK};
use crate::scene::StaticScene;

const WIDTH: usize = 128;
const HEIGHT: usize = 64;
/// An occluder is at least this large, against its distance.
const LEAST_BRUSH: f32 = 0.1;
const LEAST_GROUND: f32 = 0.05;
const MAX_BRUSHES: usize = 96;
/// In pixels. Less is taken or left whole.
const WIDEST_WHOLE: usize = 12;

/// Columns and rows of pixels.
type Area = [Range<usize>; 2];

pub struct Occluders {
    eye: Vec3,
    /// To pixels times the distance ahead, and that distance.
    to_screen: Mat3A,
    /// One over the distance ahead, beyond which each pixel shows nothing.
    nearness: Vec<f32>,
}

impl Occluders {
    /// None if nothing is hidden.
    pub(super) fn of(scene: &StaticScene, camera: &Camera, aspect: f32, sides: &Frustum) -> Option<Self> {
        let (half, eye) = (Vec2::new(WIDTH as f32, HEIGHT as f32) / 2.0, camera.position);
        // From within a brush one sees into its neighbours, since the faces that it covers are not drawn.
        let near = scene.objects.index.overlapping(Bounds::around(eye, EYE_RADIUS).into());
        let mut near = near.filter_map(|id| scene.objects.get(id)).filter(|brush| brush.source.is_opaque);
        if near.any(|brush| brush.planes().iter().all(|plane| plane.dot(eye.extend(1.0)) < EYE_RADIUS)) {
            return None;
        }
        let focal = half / (Vec2::new(aspect, 1.0) * (camera.field_of_view / 2.0).tan());
        let projection = Mat3A::from_cols(Vec3A::X * focal.x, Vec3A::Y * focal.y, half.extend(1.0).to_vec3a() * -1.0);
        let to_screen = projection * Mat3A::from_quat(camera.orientation.inverse());
        let mut buffer = Self { eye, to_screen, nearness: vec![0.0; WIDTH * HEIGHT] };
        let (grounds, holes) = scene.terrains.occluders(eye, LEAST_GROUND, |bounds| sides.touches(bounds));
        for ground in grounds {
            buffer.draw(ground, &ground.planes());
        }
        // What lies under the ground may show through a hole.
        for hole in holes {
            let ([columns, rows], ..) = buffer.project(hole);
            rows.for_each(|row| buffer.nearness[row * WIDTH..][columns.clone()].fill(0.0));
        }
        let size = |[min, max]: [Vec3; 2]| min.distance(max) / Bounds { min, max }.distance_to(eye);
        let large = scene.objects.index.matching(|bounds| size(bounds) > LEAST_BRUSH && sides.touches(bounds));
        let mut brushes = Vec::from_iter(large.filter_map(|id| Some((id, scene.objects.get(id)?))));
        brushes.retain(|(_, brush)| brush.source.is_opaque);
        brushes.sort_by_cached_key(|(id, brush)| (std::cmp::Reverse(size(brush.bounds.into()).to_bits()), *id));
        for (_, brush) in brushes.into_iter().take(MAX_BRUSHES) {
            buffer.draw(brush.bounds, brush.planes());
        }
        buffer.nearness.iter().any(|nearness| *nearness > 0.0).then_some(buffer)
    }

    /// The pixels that a box may touch, and how far ahead its nearest and its furthest corner are.
    fn project(&self, Bounds { min, max }: Bounds) -> (Area, f32, f32) {
        let (first, size) = (self.to_screen * Vec3A::from(min - self.eye), max - min);
        let [x, y, z] = [0, 1, 2].map(|axis| self.to_screen.col(axis) * size[axis]);
        let (mut low, mut high) = (Vec3A::INFINITY, Vec3A::NEG_INFINITY);
        for corner in [Vec3A::ZERO, x, y, x + y].into_iter().flat_map(|step| [first + step, first + step + z]) {
            let pixel = (corner / corner.z).with_z(corner.z);
            (low, high) = (low.min(pixel), high.max(pixel));
        }
        let size = Vec2::new(WIDTH as f32, HEIGHT as f32);
        let corners = if low.z > SLACK { [low.xy().floor(), high.xy().ceil()] } else { [Vec2::ZERO, size] };
        let [from, to] = corners.map(|corner| corner.clamp(Vec2::ZERO, size).as_usizevec2());
        ([from.x..to.x, from.y..to.y], low.z, high.z)
    }

    /// A convex solid: the points p with dot(plane, (p, 1)) <= 0.
    fn draw(&mut self, bounds: Bounds, planes: &[Vec4]) {
        let ([columns, rows], ..) = self.project(bounds);
        // The near plane might cut it open.
        if columns.is_empty() || planes.is_empty() || bounds.distance_to(self.eye) < EYE_RADIUS {
            return;
        }
        // For each plane, one over how far ahead a ray meets it is linear in the pixel. A ray is inside from the last plane
        // that faces the eye to the first that does not.
        let to_pixels = self.to_screen.inverse().transpose();
        let crossings = Vec::from_iter(planes.iter().map(|plane| {
            let height = plane.dot(self.eye.extend(1.0));
            let faces_eye = height > -1e-3;
            (faces_eye, to_pixels * Vec3A::from_vec4(*plane) / -if faces_eye { height.max(1e-3) } else { height })
        }));
        let (count, first) = (columns.len() + 1, columns.start as f32);
        let [mut above, mut entries, mut exits] = [[0.0f32; WIDTH + 1]; 3];
        for row in rows.start..=rows.end {
            entries[..count].fill(f32::MAX);
            exits[..count].fill(0.0);
            for (faces_eye, slope) in &crossings {
                let at = |column: i32| slope.x * (first + column as f32) + slope.y * row as f32 + slope.z;
                if *faces_eye {
                    entries[..count].iter_mut().zip(0..).for_each(|(entry, column)| *entry = entry.min(at(column)));
                } else {
                    exits[..count].iter_mut().zip(0..).for_each(|(exit, column)| *exit = exit.max(at(column)));
                }
            }
            for (entry, exit) in entries[..count].iter_mut().zip(&exits) {
                *entry = if *entry > *exit && *entry < f32::MAX { *entry } else { 0.0 };
            }
            if row > rows.start {
                let pixels = self.nearness[(row - 1) * WIDTH..][columns.clone()].iter_mut();
                for (pixel, (top, foot)) in pixels.zip(above.array_windows().zip(entries.array_windows())) {
                    let ([a, b], [c, d]): (&[f32; 2], &[f32; 2]) = (top, foot);
                    *pixel = pixel.max(a.min(*b).min(c.min(*d)));
                }
            }
            above[..count].copy_from_slice(&entries[..count]);
        }
    }

    fn pixels(&self, [columns, rows]: Area) -> impl Iterator<Item = &[f32]> {
        rows.map(move |row| &self.nearness[row * WIDTH..][columns.clone()])
    }

    pub fn hides(&self, bounds: Bounds) -> bool {
        let (area, nearest, _) = self.project(bounds.grown(SLACK));
        let own = 1.001 / nearest;
        nearest > SLACK && self.pixels(area).all(|row| row.iter().all(|nearness| *nearness > own))
    }

    /// Whether it is worth testing what is in a box piece by piece.
    pub fn hides_part_of(&self, bounds: Bounds) -> bool {
        let (area, _, furthest) = self.project(bounds);
        area[0].len() > WIDEST_WHOLE
            && self.pixels(area).any(|row| row.iter().any(|nearness| nearness * furthest > 1.0))
    }
}
