//! Outdoors, where cells hide little: terrain and the nearest brushes, drawn into a small depth buffer on the CPU.
//!
//! A pixel counts only if one occluder covers all of it, and then at its furthest, so nothing that shows is hidden.

use std::ops::Range;

use glam::{Mat3A, Vec2, Vec3, Vec3A, Vec3Swizzles, Vec4};
use smallvec::SmallVec;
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
/// Linear functions of (column, row, 1).
type Slopes = SmallVec<[Vec3A; 8]>;

pub struct Occluders {
    eye: Vec3,
    /// To pixels times the distance ahead, and that distance.
    to_screen: Mat3A,
    /// The same for normals.
    to_slopes: Mat3A,
    /// One over the distance ahead, beyond which each pixel shows nothing.
    nearness: Vec<f32>,
}

/// From a linear function of a pixel's first corner to its least value anywhere in that pixel.
fn least_in_pixel(slope: Vec3A) -> Vec3A {
    slope.with_z(slope.z + slope.x.min(0.0) + slope.y.min(0.0))
}

impl Occluders {
    fn new(camera: &Camera, aspect: f32) -> Self {
        let half = Vec2::new(WIDTH as f32, HEIGHT as f32) / 2.0;
        let focal = half / (Vec2::new(aspect, 1.0) * (camera.field_of_view / 2.0).tan());
        let projection = Mat3A::from_cols(Vec3A::X * focal.x, Vec3A::Y * focal.y, half.extend(1.0).to_vec3a() * -1.0);
        let to_screen = projection * Mat3A::from_quat(camera.orientation.inverse());
        let to_slopes = to_screen.inverse().transpose();
        Self { eye: camera.position, to_screen, to_slopes, nearness: vec![0.0; WIDTH * HEIGHT] }
    }

    /// None if nothing is hidden.
    pub(super) fn of(scene: &StaticScene, camera: &Camera, aspect: f32, sides: &Frustum) -> Option<Self> {
        let eye = camera.position;
        // From within a brush one sees into its neighbours, since the faces that it covers are not drawn.
        let near = scene.objects.index.overlapping(Bounds::around(eye, EYE_RADIUS).into());
        let mut near = near.filter_map(|id| scene.objects.get(id)).filter(|brush| brush.source.is_opaque);
        if near.any(|brush| brush.planes().iter().all(|plane| plane.dot(eye.extend(1.0)) < EYE_RADIUS)) {
            return None;
        }
        let mut buffer = Self::new(camera, aspect);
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
        // The near plane might cut it open.
        if planes.is_empty() || bounds.distance_to(self.eye) < EYE_RADIUS || self.hides(bounds) {
            return;
        }
        // For each plane, one over how far ahead a ray meets it is linear in the pixel. A ray is inside from the last plane
        // that faces the eye to the first that does not.
        let (mut entries, mut exits) = (Slopes::new(), Slopes::from_slice(&[Vec3A::ZERO]));
        for plane in planes {
            let (height, slope) = (plane.dot(self.eye.extend(1.0)), self.to_slopes * Vec3A::from_vec4(*plane));
            if height > -1e-3 {
                entries.push(slope / -height.max(1e-3));
            } else {
                exits.push(slope / -height);
            }
        }
        if entries.is_empty() {
            return;
        }
        // A pixel is covered if its rays meet every entry before every exit, which bounds a span in each row.
        let ([columns, rows], ..) = self.project(bounds);
        let mut spans = [[columns.start as f32, columns.end as f32]; HEIGHT];
        for lead in entries.iter().flat_map(|entry| exits.iter().map(move |exit| least_in_pixel(entry - exit))) {
            for (row, [from, to]) in rows.clone().zip(&mut spans[rows.clone()]) {
                let at_start = lead.y * row as f32 + lead.z;
                if lead.x > 0.0 {
                    *from = from.max(-at_start / lead.x);
                } else if lead.x < 0.0 {
                    *to = to.min(-at_start / lead.x);
                } else if at_start <= 0.0 {
                    *to = 0.0;
                }
            }
        }
        entries.iter_mut().for_each(|entry| *entry = least_in_pixel(*entry));
        let mut furthest = [0.0; WIDTH];
        for (row, [from, to]) in rows.clone().zip(&spans[rows]) {
            let span = from.ceil() as usize..to.ceil() as usize;
            if span.is_empty() {
                continue;
            }
            let furthest = &mut furthest[span.clone()];
            furthest.fill(f32::MAX);
            for entry in &entries {
                let at_start = entry.y * row as f32 + entry.z;
                for (nearness, column) in furthest.iter_mut().zip(span.start as i32..) {
                    *nearness = nearness.min(entry.x * column as f32 + at_start);
                }
            }
            for (pixel, nearness) in self.nearness[row * WIDTH..][span].iter_mut().zip(furthest) {
                *pixel = pixel.max(*nearness);
            }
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

#[cfg(test)]
mod tests {
    use glam::Quat;

    use super::*;

    /// How far ahead a ray enters a solid.
    fn entry(planes: &[Vec4], ray: Vec3A) -> Option<f32> {
        let (mut from, mut to) = (0.0f32, f32::MAX);
        for plane in planes {
            let speed = Vec3A::from_vec4(*plane).dot(ray);
            if speed < 0.0 {
                from = from.max(-plane.w / speed);
            } else {
                to = to.min(-plane.w / speed);
            }
        }
        (from < to).then_some(from)
    }

    #[test]
    fn a_pixel_holds_the_furthest_of_its_corners_if_all_of_them_meet_the_solid() {
        let (mut random, mut covered) = (fastrand::Rng::with_seed(5), 0);
        let mut within = |reach: f32| Vec3::from_array([(); 3].map(|()| (random.f32() * 2.0 - 1.0) * reach));
        for _ in 0..40 {
            let (center, half) = (within(6.0) - Vec3::Z * 6.0, within(3.0).abs() + 0.1);
            let (turn, bounds) = (Quat::from_scaled_axis(within(2.0)), Bounds::around(center, half.length()));
            let side = |axis: Vec3| (turn * axis).extend(-(turn * axis).dot(center) - axis.abs().dot(half));
            let planes = Vec::from_iter(Vec3::AXES.into_iter().flat_map(|axis| [side(axis), side(-axis)]));
            let mut buffer = Occluders::new(&Camera::new(Vec3::ZERO, 0.0, 0.0), 2.0);
            buffer.draw(bounds, &planes);
            let (to_ray, is_drawn) = (buffer.to_screen.inverse(), bounds.distance_to(Vec3::ZERO) >= EYE_RADIUS);
            for (index, nearness) in buffer.nearness.iter().enumerate() {
                let furthest = |grown: f32| {
                    let middle = Vec2::new((index % WIDTH) as f32, (index / WIDTH) as f32) + 0.5;
                    let corners = [Vec2::ONE, -Vec2::ONE, Vec2::ONE.perp(), -Vec2::ONE.perp()];
                    let rays = corners.map(|corner| to_ray * (middle + corner * grown).extend(1.0).to_vec3a());
                    rays.into_iter().try_fold(0.0f32, |most, ray| Some(most.max(entry(&planes, ray)?)))
                };
                if *nearness > 0.0 {
                    assert!(furthest(0.499).is_some_and(|depth| (depth * nearness - 1.0).abs() < 0.01));
                    covered += 1;
                } else {
                    assert!(!is_drawn || furthest(0.501).is_none());
                }
            }
        }
        assert!(covered > 10_000);
    }
}
